use super::{DOOR, door, project};

const INVARIANTS: &str = "\
invariant a: push -> {creak, nothing}
# A comment.
invariant b: pull -> {slam}
invariant c: ^ pull -> {rattle}
";

#[test]
fn editing_one_invariant_reruns_one_check() {
    let mut fixture = door(INVARIANTS);
    assert_eq!(fixture.runs_of("invariant_check"), 3);
    fixture.edit("spec.tfsm", "{slam}", "{slam, rattle}");
    assert_eq!(fixture.runs_of("invariant_check"), 1);
    fixture.edit("spec.tfsm", "[2, 5]", "[2, 6]");
    assert_eq!(fixture.runs_of("invariant_check"), 3);
}

#[test]
fn comments_layout_and_names_rerun_nothing() {
    for query in ["invariant_check", "shape_of_machine"] {
        let mut fixture = door(INVARIANTS);
        assert!(fixture.runs_of(query) > 0);
        for (old, new) in [
            ("A comment.", "Another,\n# and longer."),
            ("initial Shut", "initial   Shut # inside the machine"),
            ("pull -> {slam}", "\"pull\" ↦ # inside an invariant\n{slam}"),
            ("invariant c", "invariant renamed"),
        ] {
            fixture.edit("spec.tfsm", old, new);
            assert_eq!(fixture.runs_of(query), 0, "{new}");
        }
    }
}

#[test]
fn editing_a_spec_does_not_read_its_dot_file_again() {
    let mut fixture = project(
        "//- spec.tfsm\nmachine M from \"m.dot\"\ninvariant i: a -> {x}\n//- m.dot\ndigraph { s -> s [label=\"a/x\"] }",
    );
    assert_eq!(fixture.runs_of("dot_file"), 1);
    fixture.edit("spec.tfsm", "invariant i", "\ninvariant j");
    assert_eq!(fixture.runs_of("dot_file"), 0);
    fixture.edit("m.dot", "digraph", "// redrawn\ndigraph");
    assert_eq!(fixture.runs_of("invariant_check"), 0);
}

#[test]
fn typing_keeps_the_key_of_the_mining_job() {
    let mut fixture = door(INVARIANTS);
    let jobs = fixture.pending_jobs();
    assert_eq!(jobs.len(), 1);
    let line = "invariant d: push -> {creak} # violated, so it adds no coverage";
    for end in 0..=line.len() {
        fixture.write("spec.tfsm", &format!("{DOOR}{}\n{INVARIANTS}", &line[..end]));
        assert_eq!(fixture.pending_jobs(), jobs, "{}", &line[..end]);
    }
    fixture.edit("spec.tfsm", "{slam}", "{slam, rattle}");
    assert_ne!(fixture.pending_jobs(), jobs);
}
