//! `tacit rules test`.

use serde_json::json;

use super::{error, output, run, verdicts};
use crate::support::Project;

#[test]
fn classic_tests_need_just_the_rows_input_and_then_vote() {
    let rules = "observations Users { inputs ext, agr  outputs siz, bet, den  method classic }
        expect {ext} => {siz}
        expect {ext} => {siz, bet}
        expect {ext} => not {bet, den}
        expect {ext, agr} => {bet}";
    let rows = "ext siz bet\next siz\next den\next siz bet den\next agr bet\next agr siz\nagr siz\next other siz bet\n";
    let project = Project::new(&[("a.tacit-rules", rules), ("a.dat", rows)]);
    assert_eq!(verdicts(&project, "a.tacit-rules a.dat"), "pssspsup");
    assert_eq!(verdicts(&project, "a.tacit-rules a.dat --vote majority"), "ppsppsup");
    assert_eq!(verdicts(&project, "a.tacit-rules a.dat --method calibrated"), "psssssup");
}

#[test]
fn weights_add_up_against_the_threshold_with_no_training_data() {
    let rules = "observations Gone from \"gone.csv\" { cut age at 42  threshold 0.3 }
        expect {plan=free} => {age=low} weight 0.1
        expect {plan=free} => not {pays=yes} weight 0.2
        expect {plan=free} => {ads=yes} weight 0.3
        expect {plan=gold} => {pays=yes}";
    let rows = "plan,age,pays,ads\nfree,42,no,yes\n\nfree,42.5,yes,yes\nfree,50,no,no\ngold,1,no,no\nnone,1,no,no\n";
    let project = Project::new(&[("a.tacit-rules", rules), ("a.csv", rows)]);
    let tested = run(&project, "test a.tacit-rules a.csv --format json");
    assert_eq!(tested.code, 1);
    assert_eq!(
        tested.json()["verdicts"],
        json!([
            {"line": 2, "verdict": "plausible", "broken": [], "score": 0.0},
            {"line": 4, "verdict": "plausible", "broken": [], "score": 0.3},
            {"line": 5, "verdict": "suspicious", "broken": ["{plan=free} => {ads=yes}", "{plan=free} => {age=low}"], "score": 0.4},
            {"line": 6, "verdict": "suspicious", "broken": ["{plan=gold} => {pays=yes}"], "score": 0.0},
            {"line": 7, "verdict": "untested", "broken": [], "score": 0.0},
        ])
    );
    assert_eq!(verdicts(&project, "a.tacit-rules a.csv --threshold 0"), "psssu");
    project.write("a.csv", "ADS;Pays;AGE;Plan\nYes;NO;41,5;Free\n");
    assert_eq!(
        output(&project, "test a.tacit-rules a.csv"),
        "1 row: 1 plausible, 0 suspicious (0%), 0 untested\n"
    );
}

#[test]
fn a_number_matches_however_it_is_written() {
    let project = Project::new(&[
        ("a.tacit-rules", "expect {rate=1.0} => {fee=2.5}"),
        ("a.csv", "rate;fee\n1;2,50\n1,00;25\n10;2,5\n"),
    ]);
    assert_eq!(verdicts(&project, "a.tacit-rules a.csv"), "psu");
}

#[test]
fn data_that_cannot_meet_the_rules_gets_no_verdict() {
    let project = Project::new(&[("a.csv", "plan,age\nfree,30\n"), ("a.jsonl", "{\"x\": 1}\n")]);
    for (rules, data, message) in [
        (
            "expect {plan=free} => {pays=no}",
            "a.csv",
            "a.csv:1: there is no column `pays`; the columns are `plan` and `age`",
        ),
        ("expect {plan=free} => {pays=no}", "a.jsonl", "there is no column `plan`"),
        ("expect {plan=free} => {age=low}", "a.csv", "Add `cut age at NUMBER`"),
        ("expect {plan=free} => {age}", "a.csv", "which no row can have"),
        ("expect {plan=free} -> {age=30}", "a.csv", "expected `=>`"),
        ("expect {plan=free} => {age=30} weight heavy", "a.csv", "expected a number"),
    ] {
        project.write("a.tacit-rules", rules);
        let actual = error(&project, &format!("test a.tacit-rules {data}"));
        assert!(actual.contains(message), "{actual}");
    }
    assert!(error(&project, "test a.csv a.tacit-rules").contains("the rules come first"));
}

#[test]
fn each_session_of_a_log_is_one_observation() {
    let session = |number: usize| match number % 2 {
        0 => format!("s{number},login,ok\ns{number},pay,receipt\n"),
        _ => format!("s{number},browse,page\n"),
    };
    let header = "session,input,output\n";
    let new = format!("{header}a,login,ok\nb,pay,receipt\na,pay,receipt\nb,browse,page\n");
    let project = Project::new(&[
        ("a.csv", &(header.to_owned() + &String::from_iter((0..600).map(session)))),
        ("new.csv", &new),
    ]);
    output(&project, "mine a.csv -o a.tacit-rules");
    let rules = project.read("a.tacit-rules");
    assert!(
        rules.contains("600 sessions") && rules.contains("expect {input=pay} => {input=login}"),
        "{rules}"
    );
    assert_eq!(verdicts(&project, "a.tacit-rules new.csv"), "ps");
    assert!(
        run(&project, "test a.tacit-rules new.csv")
            .stdout
            .starts_with("new.csv:3: suspicious session `b`")
    );
}
