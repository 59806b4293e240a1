use serde_json::json;
use tacit_engine::{ActionKind, Severity};

use super::{door, fix, found, project, spec};

const NONE: [&str; 0] = [];

#[test]
fn invariants_that_hold_get_silence() {
    let mut fixture = door(
        r#"
        invariant plain: push -> {creak, nothing}
        invariant anchored for Door: ^ push -> {creak}/[2, 5]
        invariant star: push/creak, */[0, 10s], pull -> {slam} |> [12, 1505]
        invariant except: ^ * except {push/creak}, ? -> not {slam, nothing}
        invariant contains: ?/~"a", ~"ul" -> {~"l"}
        invariant negated: pull/not {rattle}, "pull" -> ?/1
        invariant symbols: push, ⋆/[0, ∞], pull ↦ {slam} ▷ [10, inf]
        invariant timed_except: ^ * except {push/?/[2, inf]}, pull -> {rattle}
        "#,
    );
    assert_eq!(found(&mut fixture), NONE);
}

#[test]
fn a_violation_tells_its_run() {
    let mut fixture = door("invariant quiet: push/creak, pull -> {rattle}");
    assert_eq!(
        fixture.render(),
        "\
spec.tfsm:8: error[invariant-violated]: `quiet` does not hold: `pull` can answer `slam`
This run breaks it:
  Shut -> Open: push / creak / 2ms
  Open -> Shut: pull / slam / 10ms
| invariant quiet: push/creak, pull -> {rattle}
|                                      ^^^^^^^^
"
    );
    let diagnostic = fixture.diagnostics().remove(0);
    let witness = json!([
        {"from": "Shut", "input": "push", "output": "creak", "time": 2, "to": "Open"},
        {"from": "Open", "input": "pull", "output": "slam", "time": 10, "to": "Shut"},
    ]);
    assert_eq!(
        diagnostic.data.unwrap().to_value(),
        json!({"invariant": "quiet", "witness": witness})
    );
    let linked: Vec<_> =
        diagnostic.related.iter().map(|it| &fixture.text()[it.location.span.range()]).collect();
    assert_eq!(
        linked,
        ["Shut -> Open: push / creak / [2, 5]", "Open -> Shut: pull / slam / [10, 1.5s]"]
    );
}

#[test]
fn a_long_wait_is_folded() {
    let data = door("invariant i: ^ */1h, push -> {nothing}")
        .diagnostics()
        .remove(0)
        .data
        .unwrap()
        .to_value();
    assert_eq!(data["witness"][0]["repeat"], 3_600_000);
    assert_eq!(data["witness"][0]["steps"][0]["input"], "pull");
}

#[test]
fn the_part_that_fails_is_underlined_and_one_fix_mends_all() {
    for (written, underlined, title, mended) in [
        ("push -> {creak}", "{creak}", "Add `nothing` to the outputs", "push -> {creak, nothing}"),
        ("^ pull -> { }", "{ }", "Add `rattle` to the outputs", "^ pull -> {rattle }"),
        ("pull -> {?}/[0, 1s]", "[0, 1s]", "Widen the time to [1, 1.5s]", "pull -> {?}/[1, 1.5s]"),
        (
            "^ push, pull -> {slam} |> 20",
            "20",
            "Widen the total to [12, 1.505s]",
            "^ push, pull -> {slam} |> [12, 1.505s]",
        ),
        (
            "^ *, push -> {creak} |> [0, 1h]",
            "[0, 1h]",
            "Widen the total to [2, inf]",
            "^ *, push -> {creak} |> [2, inf]",
        ),
        (
            "push -> {creak}/3 |> 3",
            "{creak}",
            "Add `nothing` to the outputs, widen the time to [0, 5] and widen the total to [0, 5]",
            "push -> {creak, nothing}/[0, 5] |> [0, 5]",
        ),
    ] {
        let mut fixture = door(&format!("invariant i: {written}"));
        assert_eq!(found(&mut fixture), [format!("invariant-violated {underlined}")]);
        assert_eq!(
            fix(&mut fixture, "invariant i"),
            (title.to_owned(), format!("invariant i: {mended}"))
        );
        assert_eq!(found(&mut fixture), NONE);
    }
}

#[test]
fn a_not_set_gets_no_fix() {
    let mut fixture = door("invariant i: pull -> not {slam}/[0, 1]");
    assert_eq!(found(&mut fixture), ["invariant-violated not {slam}"]);
    assert!(fixture.actions_at("not {").iter().all(|action| action.kind == ActionKind::Refactor));
}

#[test]
fn a_loose_invariant_can_be_tightened() {
    let mut fixture = door("invariant i: ^ push -> {creak, nothing} |> [0, 1s]");
    let (title, line) = fix(&mut fixture, "^ push");
    assert_eq!(title, "Tighten the outputs to {creak}, the time to [2, 5] and the total to [2, 5]");
    assert_eq!(line, "invariant i: ^ push -> {creak}/[2, 5] |> [2, 5]");
    assert!(fixture.actions_at("^ push").iter().all(|action| action.kind == ActionKind::Refactor));
}

#[test]
fn a_vacuous_invariant_says_which_element_cannot_match() {
    let mut fixture = door("invariant i: push, push/creak, pull -> {slam}");
    assert_eq!(found(&mut fixture), ["invariant-vacuous push/creak"]);
    assert!(fixture.render().contains("`push/creak` cannot happen after what comes before it"));
    assert_eq!(
        found(&mut door("invariant i: push, */[1, 2], pull -> {slam}")),
        ["invariant-vacuous */[1, 2]"]
    );
}

#[test]
fn bounds_that_fail_only_for_want_of_times_are_hints() {
    let machine = "machine M { initial A  A -> B: a / x / 5  B -> A: b / y }\n";
    for (invariant, expected) in [
        ("b -> {y}/[0, 9]", "no-timing-data [0, 9]"),
        ("a, b -> {y} |> [0, 9]", "no-timing-data [0, 9]"),
        ("a, b -> {y} |> [6, inf]", "no-timing-data [6, inf]"),
        ("a, b -> {y} |> [0, 4]", "invariant-violated [0, 4]"),
        ("b, a -> {x}/[0, 4]", "invariant-violated [0, 4]"),
    ] {
        assert_eq!(found(&mut spec(&format!("{machine}invariant i: {invariant}"))), [expected]);
    }
}

#[test]
fn a_share_gets_a_verdict_on_its_outputs_alone() {
    assert_eq!(found(&mut door("invariant i in 99.5%: pull -> {slam, rattle}/[0, 3] |> 1")), NONE);
    assert_eq!(
        found(&mut door("invariant i in 99%: pull -> {slam}/[0, 3]")),
        ["invariant-violated {slam}"]
    );
}

#[test]
fn an_unknown_name_is_an_error_unless_it_is_excluded() {
    let mut fixture = door("invariant i: psuh -> {creak, nothing}");
    assert_eq!(found(&mut fixture), ["unknown-name psuh"]);
    assert_eq!(fix(&mut fixture, "psuh").1, "invariant i: push -> {creak, nothing}");

    let mut fixture = door(r#"invariant i: * except {kick}, push -> not {bang, ~"zz", creak}"#);
    assert_eq!(
        found(&mut fixture),
        [
            "unknown-name kick",
            r#"invariant-violated not {bang, ~"zz", creak}"#,
            "unknown-name bang",
            r#"unmatched-pattern ~"zz""#
        ]
    );
    assert_eq!(fixture.diagnostics()[0].severity, Severity::Warning);
}

#[test]
fn a_spent_budget_is_undecided() {
    let files = format!(
        "//- spec.tfsm\n{}invariant i: *, push -> {{?}}\n//- tacit.toml\nbudgets.verdict = 3",
        super::DOOR
    );
    assert_eq!(found(&mut project(&files)), ["undecided i"]);
}
