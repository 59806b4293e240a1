use serde_json::{Value, json};

use super::{COUNTER, LAST_LEVEL};
use crate::support::{Client, Project};

#[test]
fn a_violation_comes_and_goes_as_the_user_types() {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("counter.eventb");
    client.open(uri, "eventb", &COUNTER.replace("n < 4", "n ≤ 4"));
    let found = client.expect_codes(uri, &["invariant-violated"]);
    assert_eq!(&client.text(uri)[client.bytes(uri, &found[0]["range"])], "@small n ∈ 0‥4");
    assert_eq!(
        found[0]["data"]["trace"],
        json!(vec![json!({ "event": "up", "parameters": {} }); 5])
    );
    assert_eq!(found[0]["data"]["variables"], json!({ "n": "5" }));
    client.replace(uri, "n ≤ 4", "n ≤ 3");
    client.expect_codes(uri, &[]);
    assert_eq!(
        client.lenses(uri)[0]["title"],
        "5 states, 10 transitions: invariants hold, no deadlock"
    );
}

#[test]
fn a_search_that_never_ends_blocks_no_answer() {
    let project = Project::new(&[("tacit.toml", "[budgets]\nanimation = 1000000000000000000")]);
    let (uri, mut client) = (&project.uri("counter.eventb"), Client::new());
    // The fault near the start shows while the full search is stuck in the guard of `slow`.
    let slow =
        "event slow where @g n = 5 ∧ (∀x·x ∈ 0‥999999999999999 ⇒ x mod 2 < 2) end event reset";
    client.open(uri, "eventb", &COUNTER.replace("n < 4", "n ≤ 4").replace("event reset", slow));
    client.expect_codes(uri, &["invariant-violated"]);
    client.replace(uri, "n ≤ 4", "n ≤ ≤ 4");
    client.expect_codes(uri, &["syntax"]);
    client.replace(uri, "n ≤ ≤ 4", "n < 4");
    client.expect_codes(uri, &["dead-event"]);
}

#[test]
fn a_scenario_follows_its_models_buffer() {
    let (project, mut client) = (Project::example("hotel"), Client::new());
    let (model, scenario) = (&project.uri("booking.eventb"), &project.uri("booking.scenario"));
    client.open(scenario, "scenario", &project.read("booking.scenario"));
    client.open(model, "eventb", &project.read("booking.eventb"));
    client.replace(model, "@held reservedRoom ≠ No_room", "@held reservedRoom = No_room");
    let found = client.expect_codes(scenario, &["scenario-infeasible"; 2]);
    assert_eq!(
        (&found[0]["data"]["event"], &found[0]["data"]["guard"]),
        (&json!("OutputForReserve"), &json!("held"))
    );
}

#[test]
fn actions_write_what_the_commands_do() {
    let project = Project::example("hotel");
    let edits = json!({ "documentChanges": true, "resourceOperations": ["create"] });
    let mut client = Client::initialized_with(
        json!({ "capabilities": { "workspace": { "workspaceEdit": edits } } }),
    );
    let uri = &project.uri("booking.scenario");
    client.open(uri, "scenario", &project.read("booking.scenario"));
    let actions = client.actions(uri, "Search", None);
    let text_of = |title: &str| -> &Value {
        let action = actions.iter().find(|action| action["title"] == title).expect(title);
        &action["edit"]["documentChanges"][1]["edits"][0]["newText"]
    };
    project.run(&["refine", "booking.scenario", "--to", LAST_LEVEL, "-o", "refined.scenario"]);
    assert_eq!(
        text_of(&format!("Refine the scenarios to {LAST_LEVEL}")),
        &project.read("refined.scenario")
    );
    project.run(&["generate", "booking.scenario", "--out", "java"]);
    let template = text_of("Generate the Java template BookingSystemAbstract.java");
    assert_eq!(template, &project.read("java/BookingSystemAbstract.java"));
    assert_eq!(
        text_of("Generate the JUnit tests BookingTest.java"),
        &project.read("java/BookingTest.java")
    );
}
