//! Logs in the language server.

use super::DOOR;
use crate::support::{Client, Project};

const HEADER: &str = "session,input,output,duration\n";

fn titles(client: &mut Client, uri: &str) -> Vec<String> {
    client.lenses(uri).iter().map(|lens| lens["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn findings_link_to_rows_and_follow_the_files() {
    let spec =
        format!("{DOOR}log L from \"logs/**/*.csv\"\ninvariant opens: ^ push -> {{creak}}\n");
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("door.tfsm");
    client.open(uri, "tfsm", &spec);
    client.expect_codes(uri, &["missing-log"]);

    project.write("logs/a.csv", format!("{HEADER}1,push,creak,3\n"));
    client.expect_codes(uri, &[]);
    project.write("logs/late/b.csv", format!("{HEADER}\n2,push,nothing,0\n"));
    let found = client.expect_codes(uri, &["nonconforming-log", "log-violation"]);
    let row = &found[1]["relatedInformation"][0]["location"];
    assert_eq!(
        (&row["uri"], &row["range"]["start"]["line"]),
        (&project.uri("logs/late/b.csv").into(), &2.into())
    );
    let lenses = titles(&mut client, uri);
    for title in ["2 sessions, 2 steps; 1 nonconforming", "Logs: 2 checked, 1 violated"] {
        assert!(lenses.iter().any(|it| it == title), "{lenses:?}");
    }
    assert!(lenses[0].ends_with("for a user learnt from the logs"), "{lenses:?}");

    project.write("logs/late/b.csv", format!("{HEADER}2,push,creak,soon\n"));
    client.expect_codes(uri, &["unreadable-file"]);
    std::fs::remove_file(project.path("logs/late/b.csv")).unwrap();
    client.expect_codes(uri, &[]);
    client.replace(uri, "^ push -> {creak}", "^ pull -> {rattle}");
    client.expect_codes(uri, &["unchecked-on-logs"]);
}

#[test]
fn a_stale_user_is_adapted_by_its_fix() {
    let log: String = (0..200).map(|session| format!("{session},pull,rattle,1\n")).collect();
    let user = "user Visitor { initial out  weight 5000  out -> inside: push @ 0.9 }";
    let (project, mut client) =
        (Project::new(&[("a.csv", &format!("{HEADER}{log}"))]), Client::new());
    let uri = &project.uri("door.tfsm");
    client.open(uri, "tfsm", &format!("{DOOR}log L from \"a.csv\"\n{user}\n"));
    client.expect_codes(uri, &["user-model-stale"]);
    let fix = client.actions(uri, "Visitor", Some("quickfix")).remove(0);
    client.apply(&fix["edit"]);
    project.write("door.tfsm", client.text(uri));
    assert!(client.text(uri).contains("out -> Shut: pull @ 0.9"), "{}", client.text(uri));
    assert_eq!(project.check("door.tfsm").codes(), [""; 0]);
}

#[test]
fn with_no_machine_rules_are_mined_from_the_logs() {
    let (project, mut client) = (Project::example("shop"), Client::new());
    let uri = &project.uri("new.tfsm");
    client.open(uri, "tfsm", "log L from \"monday.csv\"\n");
    let action = client.actions(uri, "log", None).remove(0);
    assert!(
        action["title"].as_str().unwrap().starts_with("Insert browse -> {page} (+"),
        "{action}"
    );
    client.apply(&action["edit"]);
    assert!(titles(&mut client, uri).last().unwrap().ends_with(" checked, 0 violated"));
}
