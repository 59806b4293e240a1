//! A slip must not turn into a pass, and what users have silenced stays so.

use super::{assert_says, run};
use crate::LAMP;
use crate::support::Project;

#[test]
fn a_comment_that_only_speaks_of_allowing_silences_nothing() {
    for (comment, code) in
        [("Never add tacit:", 1), ("Not `tacit:", 1), ("TODO tacit:", 0), ("Known; tacit:", 0)]
    {
        let after = if code == 1 { "here" } else { "" };
        let spec = format!(
            "# {comment} allow-file(invariant-violated) {after}\n{LAMP}invariant i: press -> {{light}}"
        );
        assert_says(&run(&Project::new(&[("a.tfsm", &spec)]), "check"), code, "Checked 1 file");
    }
}

#[test]
fn a_mistyped_extension_is_no_pass() {
    let project = Project::new(&[("a.tfms", "machine"), ("b.tfsm", LAMP)]);
    assert_says(&run(&project, "check a.tfms"), 2, "reads is in `a.tfms`");
    assert_says(&run(&project, "check a.tfms b.tfsm"), 0, "reads is in `a.tfms`");
}

#[test]
fn no_command_passes_over_broken_settings_or_a_doubtful_share() {
    let model = "machine m events event INITIALISATION end end";
    let project = Project::new(&[("a.tfsm", LAMP), ("m.eventb", model)]);
    assert_says(&run(&project, "suggest a.tfsm --slack 10"), 2, "such as 0.1 or 10%");
    project.write("tacit.toml", "[budgets]\nmining = 1\n[levels");
    for line in ["suggest a.tfsm", "explore m.eventb"] {
        assert_says(&run(&project, line), 2, "tacit.toml:3:");
    }
}

#[test]
fn explore_heeds_what_is_allowed() {
    let model = "machine m events event INITIALISATION end end";
    assert_says(&run(&Project::new(&[("m.eventb", model)]), "explore m.eventb"), 1, "[deadlock]");
    for (comment, settings) in
        [("// tacit: allow-file(deadlock)\n", ""), ("", "[levels]\ndeadlock = \"off\"")]
    {
        let project =
            Project::new(&[("m.eventb", &format!("{comment}{model}")), ("tacit.toml", settings)]);
        let explored = run(&project, "explore m.eventb --strict");
        assert!(
            explored.code == 0 && !explored.stdout.contains("[deadlock]"),
            "{}",
            explored.stdout
        );
    }
}

#[test]
fn a_dot_edge_goes_the_way_that_it_is_drawn() {
    let project = Project::new(&[
        (
            "m.dot",
            "digraph { a -> b [label=\"open/ok\"]  a -> b [label=\"close/ok\", dir=back]  b -> a [style=invis] }",
        ),
        ("a.tfsm", "machine M from \"m.dot\"\ninvariant i: open, close -> not {ok}"),
    ]);
    assert_says(&run(&project, "check"), 1, "invariant-violated]");
    assert!(!project.check(".").codes().contains(&"invalid-label".into()));
}
