use super::{DOOR, door, fix, found, project, spec};

const NONE: [&str; 0] = [];

#[test]
fn keywords_and_numbers_can_be_names() {
    let mut fixture = spec(
        r#"machine machine {
          initial initial
          inputs user, log, "import", not
          initial -> inputs: user / 200 / 3
          inputs -> initial:
            log / invariant
          inputs -> 404: import / 6A82 / 1
          404 -> "404": not / not
        }
        invariant for for machine:
          user / 200 / 3,
          log -> {invariant}
        invariant "in": not/not, not -> not {200}
        user user { initial weight  weight 3  weight -> weight: user / 200 @ 1 }"#,
    );
    assert_eq!(found(&mut fixture), NONE);
}

#[test]
fn forms_for_logs_are_read() {
    let mut fixture = door(
        r#"deadline closes in 95%: push/creak leads to pull within 1h
        log Production for Door from "logs/*.csv" {
          session trace_id
          input http.method, "concept:name"
          output next
          duration latency s
          user account  time stamp  lifecycle phase
          where env = prod
          timeout 30min
          partial
        }"#,
    );
    assert_eq!(found(&mut fixture), [r#"missing-log "logs/*.csv""#]);
    assert_eq!(
        found(&mut door("log L from \"a\" { session a  time b s  session c }")),
        ["missing-log \"a\"", "duplicate-name session c"]
    );
    assert_eq!(
        found(&mut door("deadline d: shove leads to pull within 1")),
        ["unknown-name shove"]
    );
    assert_eq!(found(&mut spec("log L from \"a\"\ninvariant i: a -> {b}")), ["missing-log \"a\""]);
    assert_eq!(found(&mut spec("invariant i: a -> {b}")), ["nothing-to-check i"]);
}

#[test]
fn mistakes_in_one_declaration_have_codes_of_their_own() {
    for (text, expected) in [
        ("invariant i: *, *, push -> {?}", "misplaced-star *"),
        ("invariant i: *, ?/slam, push -> {?}", "misplaced-star *"),
        ("invariant i: push -> {?}/[5, 2]", "invalid-time [5, 2]"),
        ("invariant i: push -> {?}/3sec", "invalid-time 3sec"),
        ("invariant i in 101%: push -> {?}", "invalid-chance 101"),
        ("invariant i for Dor: push -> {?}", "unknown-name Dor"),
        ("invariant i: push -> {?}\ninvariant \"i\": pull -> {?}", "duplicate-name \"i\""),
        ("machine Door { initial A }", "duplicate-name Door"),
        ("machine M { A -> A: a / b }", "invalid-initial-state M"),
        ("machine M { initial A  inputs go  A -> A: og / b }", "unknown-name og"),
        ("machine M { initial A  B -> A: a / b }", "unreachable-state B"),
        ("user U { initial a  a -> a: push @ 0.6  a -> a: pull @ 0.5 }", "invalid-chance 0.5"),
        (
            "user U { initial a  a -> a: push / creak @ 0.6  a -> a: push @ 0.4 }",
            "invalid-chance 0.4",
        ),
        (
            "user U { initial a  a -> a: push @ 0.6  a -> b: push @ 0.6 }",
            "ambiguous-user a -> b: push @ 0.6",
        ),
        ("user U { initial a  a -> a: push / squeak @ 0.6 }", "unknown-name squeak"),
    ] {
        assert_eq!(found(&mut door(text)), [expected], "{text}");
    }
}

#[test]
fn partial_and_nondeterministic_machines_get_hints() {
    let mut fixture = spec("machine M { initial A  A -> A: a / x  A -> B: a / y }");
    assert_eq!(fixture.codes(), ["incomplete-machine", "nondeterministic-machine"]);
    assert_eq!(door("").codes(), NONE);
}

#[test]
fn several_machines_need_a_for() {
    let mut fixture = door("machine M { initial A }\ninvariant i: push -> {?}");
    assert_eq!(found(&mut fixture), ["ambiguous-machine i"]);
    assert_eq!(fix(&mut fixture, "i:").1, "invariant i for Door: push -> {?}");
}

#[test]
fn imports_are_transitive_relative_and_may_form_cycles() {
    let mut fixture = project(&format!(
        "//- spec.tfsm\nimport \"lib/a.tfsm\"\nimport \"lib/b.tfsm\"\ninvariant i: push -> {{creak}}\n\
         //- lib/a.tfsm\nimport \"b.tfsm\"\nimport \"../spec.tfsm\"\n//- lib/b.tfsm\nimport \"a.tfsm\"\n{DOOR}"
    ));
    assert_eq!(found(&mut fixture), ["invariant-violated {creak}"]);
    assert_eq!(fixture.diagnostics()[0].related[0].location.file, fixture.file("lib/b.tfsm"));
    fixture.edit("lib/b.tfsm", "nothing", "creak");
    assert_eq!(found(&mut fixture), NONE);
}

#[test]
fn a_broken_import_is_reported_once() {
    let invariant = "invariant i for M: a -> {x}";
    for (declaration, other) in [
        ("import \"gone.tfsm\"", ""),
        ("import \"m.dot\"", "//- m.dot\ndigraph { a -> a [label=\"a/x\"] }"),
        ("import \"m.tfsm\"", "//- m.tfsm\nmachine M from"),
        ("import \"m.tfsm\"", "//- m.tfsm\nmachine M from \"gone.dot\""),
        ("machine M from \"gone.dot\"", ""),
        ("machine M from \"m.dot\"", "//- m.dot\ndigraph { a -> b -> a }"),
    ] {
        let mut fixture = project(&format!("//- spec.tfsm\n{declaration}\n{invariant}\n{other}"));
        assert_eq!(fixture.diagnostics().len(), 1, "{declaration} {other}");
        assert_eq!(fixture.codes(), ["broken-import"]);
    }
}

#[test]
fn a_dot_file_is_checked_only_if_it_is_a_machine() {
    let machine = "//- m.dot\ndigraph { __start0 -> a; a -> a [label=\"x/y\"]; b -> a }";
    assert_eq!(found(&mut project(machine)), ["invalid-label b -> a"]);
    assert_eq!(project("//- flow.dot\ndigraph { a -> b; b -> [ }").codes(), NONE);
}

#[test]
fn allow_comments_silence_a_line_or_a_file() {
    let mut fixture = door(
        "invariant a: push -> {creak} # tacit: allow(invariant-violated)\n\
         # tacit: allow(undecided, invariant-violated)\n\
         invariant b:\n  push -> {creak}\n\
         invariant c: push -> {nothing} # tacit: allow(invariant-vacuous)\n\
         invariant \"# tacit: allow(invariant-violated)\": pull -> {slam}\n",
    );
    assert_eq!(found(&mut fixture), ["invariant-violated {nothing}", "invariant-violated {slam}"]);
    fixture.edit("spec.tfsm", "machine", "# tacit: allow-file(invariant-violated)\nmachine");
    assert_eq!(found(&mut fixture), NONE);
}
