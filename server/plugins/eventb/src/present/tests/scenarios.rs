use super::{check, fixture, hotel};

const FINDING: &str = "Finding = InputForFind?roomType -> Find -> OutputForFind!roomID";

const BANK: &str = "//- bank.eventb
machine Bank variables balance
invariants @t balance ∈ ℕ
events
  event INITIALISATION then @b balance ≔ 0 end
  event pay_in any sum where @sum sum > 0 then @b balance ≔ balance + sum end
  event pay_out any sum rush where @sum sum ∈ 1‥balance @rush rush ∈ BOOL then @b balance ≔ balance − sum end
end";

fn bank(scenarios: &str) -> tacit_engine::testing::Fixture {
    fixture(&format!("//- a.scenario\nmodel Bank from \"bank.eventb\"\n{scenarios}\n{BANK}"))
}

#[test]
fn only_processes_that_no_other_uses_are_scenarios() {
    let mut fixture = hotel(&format!(
        "{FINDING}\nReserving = InputForReserve -> Reserve -> OutputForReserve\nBooking = Finding ; (SKIP ⊓ Reserving [] Finding)"
    ));
    assert_eq!(fixture.render(), "");
    let titles: Vec<_> = fixture.lenses().into_iter().map(|lens| lens.title).collect();
    assert_eq!(titles, ["Satisfied: 3 paths (with 2 elements in ROOMS, 2 elements in RTYPES)"]);
}

#[test]
fn the_first_event_that_cannot_run_is_marked_with_its_guard() {
    check(
        hotel(&format!("{FINDING}\nEager = Finding ; InputForPay -> Pay -> OutputForPay")),
        "\
a.scenario:3: error[scenario-infeasible]: in `Eager`, `InputForPay` cannot run: its guard `reserved` is false: `reservationCompleted = TRUE ∧ reservationID ≠ No_room`
Values: reservationCompleted = FALSE, reservationID = ROOMS1, No_room = ROOMS1
After: InputForFind → Find → OutputForFind
Bounds: 2 elements in `ROOMS`, 2 elements in `RTYPES`.
| Eager = Finding ; InputForPay -> Pay -> OutputForPay
|                   ^^^^^^^^^^^",
    );
    // A hotel whose one room stands for none has nothing to reserve.
    let booking = format!("{FINDING} ; InputForReserve -> Reserve -> OutputForReserve");
    assert_eq!(hotel(&booking).codes(), [""; 0]);
    assert_eq!(hotel(&format!("size ROOMS = 1\n{booking}")).codes(), ["scenario-infeasible"]);
}

#[test]
fn fixed_values_go_to_the_parameters_in_order() {
    assert_eq!(
        bank("A = pay_in.500 -> pay_out.499.TRUE -> pay_out?sum.FALSE!balance").render(),
        ""
    );
    assert_eq!(bank("A = pay_in.1000000000 -> pay_out?any -> pay_out.balance").render(), "");
    check(bank("A = pay_in.500 -> (pay_out.500 |~| pay_out.501)"), "\
a.scenario:2: error[scenario-infeasible]: in `A`, `pay_out` cannot run: its guard `sum` is false: `sum ∈ 1‥balance`
Values: balance = 500
After: pay_in
| A = pay_in.500 -> (pay_out.500 |~| pay_out.501)
|                                    ^^^^^^^");
    for wrong in ["pay_in.TRUE", "pay_in.1.2", "pay_in.{1}", "pay_in.99999999999999999999"] {
        assert_eq!(bank(&format!("A = {wrong}")).codes(), ["invalid-scenario"], "{wrong}");
    }
    let fixed = |value| {
        hotel(&format!("A = InputForFind.RTYPES2 -> Find.{value} -> OutputForFind")).codes()
    };
    assert_eq!(fixed("{ROOMS2}"), [""; 0]);
    assert_eq!(fixed("{No_room}"), ["scenario-infeasible"]);
    assert_eq!(fixed("{ROOMS3}"), ["invalid-scenario"]);
}

#[test]
fn each_rule_of_units_is_enforced() {
    for (process, rule, event) in [
        ("Find -> OutputForFind", "first", "Find"),
        ("InputForFind -> Find", "last", "Find"),
        ("InputForFind -> Find -> InputForFind -> Find -> OutputForFind", "inputs", "InputForFind"),
        (
            "InputForFind -> Find -> OutputForFind -> Find -> OutputForFind",
            "outputs",
            "OutputForFind",
        ),
        ("InputForFind -> (Find |~| SKIP) -> OutputForFind", "internal", "OutputForFind"),
    ] {
        let found = hotel(&format!("A = {process}")).diagnostics();
        let breaches = found.iter().filter(|it| it.code == "io-unit");
        let data: Vec<_> = breaches.map(|it| it.data.as_ref().unwrap().to_value()).collect();
        assert_eq!(data, [serde_json::json!({ "scenario": "A", "event": event, "rule": rule })]);
    }
    let listed = "inputs pay_in\noutputs pay_out\nA = pay_in -> pay_out";
    assert_eq!(bank(listed).codes(), ["io-unit"]);
}

#[test]
fn a_misspelt_name_has_a_fix() {
    for (right, wrong) in [
        ("-> Find", "-> Fnid"),
        ("roomID", "roomId"),
        ("roomType", "roomTyp"),
        ("Abstract", "Abstrct"),
    ] {
        let mut fixture = hotel(FINDING);
        fixture.edit("a.scenario", right, wrong);
        assert_eq!(fixture.codes(), ["unknown-name"], "{wrong}");
        let fix = fixture.diagnostics()[0].fixes[0].clone();
        fixture.apply(&fix);
        assert_eq!(fixture.render(), "", "{wrong}");
    }
}

#[test]
fn a_half_typed_process_costs_no_other() {
    let scenarios = "Out = pay_out\nBoth = pay_in -> Out ->\nLast = Both ; pay_in\nWrong = pay_out";
    check(bank(scenarios), "\
a.scenario:3: error[syntax]: expected `(`, `SKIP`, a name or quoted text after this
| Both = pay_in -> Out ->
|                       ^
a.scenario:5: error[scenario-infeasible]: in `Wrong`, `pay_out` cannot run: its guard `sum` is false: `sum ∈ 1‥balance`
Values: balance = 0
| Wrong = pay_out
|         ^^^^^^^");
}

#[test]
fn a_process_may_share_the_name_of_its_event() {
    assert_eq!(
        hotel("Find = InputForFind -> Find -> OutputForFind\nTwice = Find ; Find").render(),
        ""
    );
}

#[test]
fn what_would_not_end_is_refused() {
    assert_eq!(bank("A = pay_in -> B\nB = pay_out -> A").codes(), ["invalid-scenario"]);
    let doubling = (1..40).map(|it| format!("P{it} = P{0} ; P{0}\n", it - 1)).collect::<String>();
    for first in ["pay_in", "pay_in |~| pay_in.1"] {
        assert_eq!(bank(&format!("P0 = {first}\n{doubling}")).codes(), ["limit-exceeded"]);
    }
    let nested =
        |depth| bank(&format!("A = {}pay_in{}", "(".repeat(depth), ")".repeat(depth))).codes();
    assert_eq!((nested(200), nested(201)), (vec![], vec!["limit-exceeded"]));
}

#[test]
fn a_scenario_needs_a_sound_model() {
    assert_eq!(fixture("//- a.scenario\nA = b").codes(), ["invalid-scenario"]);
    assert_eq!(fixture("//- a.scenario\nmodel M from \"gone.eventb\"").codes(), ["broken-import"]);
    let mut fixture = bank("A = pay_in");
    fixture.edit("bank.eventb", "sum > 0", "sum >");
    assert_eq!(fixture.codes(), ["broken-import"]);
}

#[test]
fn a_process_cannot_be_called_skip() {
    assert_eq!(bank("SKIP = pay_in\nA = pay_in -> SKIP").codes(), ["invalid-scenario"]);
}

#[test]
fn a_path_that_rests_on_a_guess_is_undecided() {
    for (guard, codes) in [
        ("∀q·q ∈ ℕ ⇒ q ∗ q < 50", &["undecided"][..]),
        ("∃q·q ∗ q = 100", &["undecided"]),
        ("∃q·q ∗ q = 4", &[]),
        ("∀q·q ∈ ℕ ⇒ q ∗ q < 4", &["scenario-infeasible"]),
    ] {
        let mut fixture = bank("A = pay_in.1");
        fixture.edit("bank.eventb", "sum > 0", &format!("sum > 0 @guess {guard}"));
        assert_eq!(fixture.codes(), codes, "{guard}");
    }
}

#[test]
fn a_size_that_an_axiom_rules_out_is_marked() {
    let model =
        "//- m.eventb\ncontext C sets R T constants a b axioms @two partition(R, {a}, {b}) end
        machine M sees C events event e end end";
    let scenarios = "model M from \"m.eventb\"\nsize R = 5\nsize T = 3\nA = e\nB = e -> e";
    check(fixture(&format!("//- a.scenario\n{scenarios}\n{model}")), "\
a.scenario:2: error[scenario-infeasible]: with 5 elements in `R`, no values of the constants satisfy the axiom `two`: `partition(R, {a}, {b})`
Change this size, or remove the line to get one that the axioms allow.
| size R = 5
|      ^^^^^");
}

#[test]
fn a_java_type_holds_no_keyword() {
    let with = |class| hotel(&format!("type ROOMS = \"{class}\"\n{FINDING}")).codes();
    for class in ["class", "a.new.Room", "int", "a.record"] {
        assert_eq!(with(class), ["invalid-scenario"], "{class}");
    }
    assert_eq!(with("a.record.Room"), [""; 0]);
}
