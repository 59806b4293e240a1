//! `tacit monitor` and `tacit simulate`.

use serde_json::json;

use super::{DOOR, counts, output, report, run};
use crate::support::Project;

const LOG: &str = "\
session,input,output,duration,time
s1,push,creak,3,0
s2,push,creak,4,1
s1,pull,slam,20,10
s2,pull,<rattle>,1,900
s3,push,creak,9,950
";

fn door(rules: &str) -> Project {
    Project::new(&[("door.tfsm", &format!("{DOOR}{rules}")), ("a.csv", LOG)])
}

#[test]
fn violations_and_departures_are_counted_and_placed() {
    let project = door("invariant shuts: push/creak, pull -> {slam}");
    let found = report(&project, "monitor door.tfsm a.csv");
    assert_eq!([&found["sessions"], &found["steps"], &found["nonconforming"]], [3, 5, 2]);
    assert_eq!(counts(&found), [2, 1]);
    let example = json!({ "file": "a.csv", "line": 5, "session": "s2", "message": "`pull` answered `\"<rattle>\"`" });
    assert_eq!(found["invariants"][0]["examples"], json!([example]));
    let text = run(&project, "monitor door.tfsm a.csv");
    assert_eq!(text.code, 1);
    assert!(text.stdout.contains(
        "a.csv:6, session `s3`: in `Shut`, `push` took 9ms, but the machine takes [2, 5]"
    ));

    let junit = run(&project, "monitor door.tfsm a.csv --format junit").stdout;
    assert!(
        junit.contains(r#"tests="2" failures="2""#) && junit.contains("&lt;rattle&gt;"),
        "{junit}"
    );
}

#[test]
fn a_share_is_compared_exactly() {
    let rows = (0..1000).map(|number| format!("a,x,{}\n", if number < 7 { 9 } else { 1 }));
    let project = Project::new(&[(
        "a.csv",
        &("input,output,duration\n".to_owned() + &rows.collect::<String>()),
    )]);
    project.write("spec.tfsm", "invariant quick: a -> {x}/[0, 5]");
    assert!(run(&project, "monitor spec.tfsm a.csv").stdout.contains(" and 4 more\n"));
    for (share, code) in [("99.3", 0), ("99.31", 1)] {
        project.write("spec.tfsm", format!("invariant quick in {share}%: a -> {{x}}/[0, 5]"));
        assert_eq!(run(&project, "monitor spec.tfsm a.csv").code, code);
    }
}

#[test]
fn a_deadline_is_met_late_missed_or_pending() {
    let project = door(
        "deadline closes: push leads to pull within 10\ndeadline slams: push leads to pull/slam within 500",
    );
    let found = report(&project, "monitor door.tfsm a.csv");
    let outcomes = |index: usize| {
        ["in_time", "late", "missing", "pending"].map(|key| found["invariants"][index][key].clone())
    };
    assert_eq!(outcomes(0), [1, 1, 0, 1]);
    assert_eq!(outcomes(1), [1, 0, 1, 1]);
}

#[test]
fn what_was_not_checked_is_a_warning_and_never_a_pass() {
    let project = Project::new(&[("a.csv", "input,output\na,x\n")]);
    for (rule, cause) in [
        ("invariant i: b -> {x}", "no step in the logs matches it"),
        ("invariant i: a -> {x}/[0, 5]", "no `duration`"),
        ("deadline d: a leads to b within 5", "no `time`"),
    ] {
        project.write("spec.tfsm", format!("log L from \"a.csv\"\n{rule}"));
        let text = output(&project, "monitor spec.tfsm");
        assert!(text.starts_with("warning") && text.contains(cause), "{text}");
        assert_eq!(run(&project, "monitor spec.tfsm --strict").code, 1);
        assert!(output(&project, "monitor spec.tfsm --format junit").contains("<skipped"));
        assert_eq!(project.check("spec.tfsm").codes(), ["unchecked-on-logs"]);
    }
    project.write("spec.tfsm", "invariant i: a -> {y}/[0, 5]");
    assert_eq!(run(&project, "monitor spec.tfsm a.csv").code, 1);
}

#[test]
fn a_simulated_log_is_one_that_its_spec_reads_and_passes() {
    let machine = r#"machine M { initial A  A -> A: "GET /a,b" / "=1+1" / [0.0001, 2s]  A -> A: "PUT" / "-" }"#;
    for options in [
        "",
        "session id  input method, path  output code  duration took min  time at  where env = prod",
    ] {
        let spec = format!(
            "{machine}\nlog L from \"sim.csv\" {{ {options} }}\ninvariant i: \"GET /a,b\" -> {{\"=1+1\"}}/[0.0001, 2s]"
        );
        let project = Project::new(&[("spec.tfsm", &spec)]);
        let log = output(&project, "simulate spec.tfsm --sessions 20");
        assert!(
            log.contains(",'=1+1,")
                && log != output(&project, "simulate spec.tfsm --sessions 20 --seed 1")
        );
        output(&project, "simulate spec.tfsm --sessions 20 -o sim.csv");
        assert_eq!(project.read("sim.csv"), log);
        assert!(output(&project, "monitor spec.tfsm --strict").contains("Read 20 sessions"));
        assert_eq!(run(&project, "simulate spec.tfsm -o sim.csv").code, 2);
    }
}

#[test]
fn the_example_passes_on_its_own_log() {
    let project = Project::example("shop");
    assert!(output(&project, "monitor shop.tfsm --strict").ends_with("5 passed.\n"));
    assert_eq!(project.check("shop.tfsm").codes(), [""; 0]);
}

#[test]
fn no_log_is_simulated_that_would_read_back_with_other_names() {
    let project = Project::new(&[("a.tfsm", r#"machine M { initial A  A -> A: "go " / done }"#)]);
    let refused = run(&project, "simulate a.tfsm");
    assert_eq!((refused.code, &*refused.stdout), (2, ""));
    assert!(refused.stderr.contains(r#"cannot hold the name `"go "`"#), "{}", refused.stderr);
}
