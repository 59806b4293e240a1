use super::{DOOR, door, found, spec};

const BEFORE: &str = "invariant before: push -> {creak}";
const AFTER: &str = "invariant after: pull -> {slam}";

/// Every way to stop typing a line.
fn prefixes(line: &str) -> impl Iterator<Item = &str> {
    line.char_indices().skip(1).map(|(end, _)| &line[..end])
}

fn assert_neighbours_are_checked(text: &str) {
    let mut fixture = spec(text);
    let found = found(&mut fixture);
    for neighbour in ["invariant-violated {creak}", "invariant-violated {slam}"] {
        assert!(found.iter().any(|it| it == neighbour), "{text}\n{found:?}");
    }
    let is_broken = crate::syntax::TFSM.grammar.unwrap().parse(text, None).root_node().has_error();
    let errors: Vec<_> =
        fixture.diagnostics().into_iter().filter(|it| it.code == "syntax").collect();
    assert!(
        errors.len() == usize::from(is_broken)
            && errors.iter().all(|it| it.message.starts_with("expected ")),
        "{text}\n{errors:?}"
    );
}

#[test]
fn a_half_typed_declaration_costs_only_itself() {
    for line in [
        r#"invariant x for Door in 99%: ^ push/~"é"/[1, 2s], * except {pull/slam}/3, ? -> not {slam}/[0, inf] |> 5"#,
        r#"deadline d: push/creak leads to pull within 1h"#,
        r#"user U for Door { initial a  a -> a: push / creak @ 0.5 }"#,
        r#"log L from "a.csv" { session id  duration took s }"#,
        r#"import "other.tfsm""#,
    ] {
        for typed in prefixes(line) {
            assert_neighbours_are_checked(&format!("{DOOR}{BEFORE}\n{typed}\n{AFTER}\n"));
            assert_neighbours_are_checked(&format!("{typed}\n{DOOR}{BEFORE}\r\n{AFTER}"));
            assert_neighbours_are_checked(&format!("{DOOR}{BEFORE}\n{AFTER}\n{typed}"));
        }
    }
}

#[test]
fn a_half_typed_transition_costs_only_itself() {
    for typed in prefixes("logged_in -> Open: \"kick\" / creak / [1, 2]") {
        for place in ["  initial", "  Open -> Open", "}"] {
            let machine = DOOR.replace(place, &format!("  {typed}\n{place}"));
            assert_neighbours_are_checked(&format!("{machine}{BEFORE}\n{AFTER}\n"));
        }
    }
    assert_neighbours_are_checked(&format!("{}{BEFORE}\n{AFTER}\n", DOOR.replace('}', "")));
}

#[test]
fn a_half_typed_machine_is_not_blamed_for_what_it_lacks() {
    let machine = DOOR.replace("slam / [10, 1.5s]", "");
    assert_eq!(
        spec(&format!("{machine}invariant i: pull/slam, push -> {{creak}}")).codes(),
        ["syntax"]
    );
}

#[test]
fn errors_say_what_could_come_next() {
    for (typed, message) in [
        ("invariant x", "expected `:`, `for` or `in` after this"),
        ("invariant x: push/creak", "expected `,` or `/` after this"),
        ("invariant x: push -> creak", "expected `not`, `{` or `?`, found `creak`"),
        ("invariant x: push -> {creak}/[1, # soon", "expected `inf` or a time after this"),
        ("invariant x: \"push -> {creak}", "expected a closing `\"` on this line"),
        ("machine M { initial A", "expected `}` to close this"),
        ("inv", "expected a declaration such as `machine` or `invariant`, found `inv`"),
    ] {
        assert_eq!(door(typed).diagnostics().pop().unwrap().message, message);
    }
}
