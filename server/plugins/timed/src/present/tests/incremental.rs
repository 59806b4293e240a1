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

#[test]
fn what_was_kept_of_earlier_versions_changes_no_finding() {
    const SCRAPS: [&str; 12] =
        ["", "", "{", "}", "\n", "\"", "#", "/", "->", ",", "é", "\nmachine N {"];
    let transitions = (0..60).map(|n| {
        format!("  s{n} ->{}s{}: a / x{n}\n", if n % 7 == 0 { "\n" } else { " " }, (n + 1) % 60)
    });
    let invariants =
        (0..20).map(|n| format!("invariant i{n}: a/x{n},\n  a -> {{x{}}}\n", n + 1 + n % 2));
    let log = "log L from \"none.csv\" {\nuser who\n}\n";
    let original = format!(
        "machine M {{\n  initial s0\n{}}}\n{log}{}",
        String::from_iter(transitions),
        String::from_iter(invariants)
    );
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), original.clone());
    let mut edited =
        tacit_engine::testing::Fixture::new(&[&crate::Timed], &format!("//- a.tfsm\n{text}"));
    for _ in 0..600 {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..2) * random.usize(..30));
        text.replace_range(start..end, random.choice(SCRAPS).unwrap());
        if random.u8(..4) == 0 {
            text.clone_from(&original);
        }
        edited.write("a.tfsm", &text);
        let mut fresh =
            tacit_engine::testing::Fixture::new(&[&crate::Timed], &format!("//- a.tfsm\n{text}"));
        assert_eq!(edited.render(), fresh.render(), "{text}");
    }
}
