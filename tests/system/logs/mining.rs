//! Mining from logs, the paper's strategies, and `tacit score`.

use super::{DOOR, output, report, run};
use crate::support::Project;

#[test]
fn a_spec_from_a_log_passes_on_new_sessions_and_fails_on_regressions() {
    let project = Project::example("shop");
    let shop = project.read("shop.tfsm");
    let simulate = |spec: &str, seed: u32| {
        project.write("variant.tfsm", spec);
        project.write(
            "today.csv",
            output(&project, &format!("simulate variant.tfsm --sessions 500 --seed {seed}")),
        );
    };
    simulate(&shop, 1);
    output(&project, "init today.csv -o mined.tfsm");
    assert_eq!(project.check("mined.tfsm").codes(), [""; 0]);
    assert_eq!(output(&project, "suggest today.csv"), project.read("mined.tfsm"));
    assert_eq!(report(&project, "suggest mined.tfsm")["suggestions"].as_array().unwrap().len(), 0);
    for seed in 2..5 {
        simulate(&shop, seed);
        output(&project, "monitor mined.tfsm --strict");
    }
    for (sound, faulty) in [
        ("Cart -> In: pay / receipt", "Cart -> In: pay / empty"),
        ("In -> In: pay / empty / [1, 5]", "In -> In: pay / receipt / [1, 5]"),
        ("In -> Cart: add", "In -> In: add"),
        ("Out -> Out: pay / denied", "Out -> Out: pay / empty"),
        ("page / [5, 120]", "page / [5, 300]"),
    ] {
        simulate(shop.replace(sound, faulty).split("log Monday").next().unwrap(), 9);
        assert_eq!(
            run(&project, "monitor mined.tfsm").code,
            1,
            "{faulty}\n{}",
            project.read("mined.tfsm")
        );
    }
}

#[test]
fn columns_are_guessed_and_can_be_named() {
    let rows =
        (0..60).map(|n| format!("2024-01-01T00:{n:02}:00Z,t{},GET,/{},200,0.{n}\n", n / 3, n % 3));
    let log =
        "ts,traceId,method,route,Status Code,latency_s\n".to_owned() + &rows.collect::<String>();
    let project = Project::new(&[("web log.csv", &log)]);
    let spec = project.run(&["init", "web log.csv"]).stdout;
    for option in [
        "session traceId ",
        "input method, route ",
        "output \"Status Code\" ",
        "duration latency_s s ",
        "time ts ",
    ] {
        assert!(spec.contains(option), "{spec}");
    }
    assert!(
        project
            .run(&["init", "web log.csv", "--column", "input=route"])
            .stdout
            .contains("  input route\n")
    );
}

#[test]
fn suggestions_follow_the_logs_unless_there_is_a_user() {
    let spec = format!("{DOOR}log L from \"a.csv\"\n");
    let project =
        Project::new(&[("door.tfsm", &spec), ("a.csv", "session,input\n1,pull\n2,pull\n")]);
    let found = report(&project, "suggest door.tfsm");
    assert!(
        found["user"] == "learnt"
            && found["suggestions"][0]["text"].as_str().unwrap().contains("pull -> {rattle}"),
        "{found}"
    );
    project.write("door.tfsm", spec + "user Pusher { initial a  a -> b: push @ 1 }");
    assert_eq!(report(&project, "suggest door.tfsm")["user"], "Pusher");
    assert_eq!(report(&project, "suggest door.tfsm a.csv")["user"], "learnt");
}

#[test]
fn the_strategies_of_the_paper_write_traces_in_full() {
    let log = "session,input\n1,push\n2,push\n2,pull\n3,push\n3,pull\n4,pull\n";
    let project = Project::new(&[("door.tfsm", DOOR), ("a.csv", log)]);
    let frequent = report(&project, "suggest door.tfsm a.csv --strategy frequent --relevance 0.7");
    assert_eq!(frequent["frequency"], 0.75);
    let first = frequent["suggestions"][0]["text"].as_str().unwrap();
    assert!(
        first.ends_with(": push/creak/[2, 5], pull -> {slam}/[10, 1.5s] |> [12, 1.505s]"),
        "{first}"
    );
    assert_eq!(
        report(&project, "suggest door.tfsm a.csv --strategy frequent --relevance 1")["frequency"],
        1.0
    );

    let all = report(&project, "suggest door.tfsm --strategy all --length 2 --write");
    assert_eq!(all["suggestions"].as_array().unwrap().len(), 2 + 4 * 2);
    assert_eq!(project.check("door.tfsm").codes(), [""; 0]);
    assert!(
        run(&project, "suggest door.tfsm --strategy all --length 40")
            .stderr
            .contains("over the limit")
    );
}

#[test]
fn score_counts_what_the_invariants_catch() {
    let project =
        Project::new(&[("door.tfsm", &format!("{DOOR}invariant wrong: push -> {{slam}}\n"))]);
    let shares = || {
        let found = report(&project, "score door.tfsm --faults 20 --sessions 20");
        assert_eq!(found["left_out"][0], "wrong");
        ["output", "next_state", "timing"].map(|kind| found[kind]["share"].as_f64().unwrap())
    };
    assert_eq!(shares(), [0.0; 3]);
    output(&project, "suggest door.tfsm --coverage 1 --write");
    assert_eq!(shares(), [1.0; 3]);
}
