use tacit_engine::Change;

use super::{fixture, hotel};

/// The file that the action makes, which must check cleanly.
fn refined(mut fixture: tacit_engine::testing::Fixture, machine: &str) -> String {
    let title = format!("Refine the scenarios to {machine}");
    let action = fixture.actions_at("model").into_iter().find(|it| it.title == title).unwrap();
    let Change::Create { text, .. } = action.change else { panic!("it makes no file") };
    fixture.write("a.scenario", &text);
    assert_eq!(fixture.render(), "", "{text}");
    text
}

const PRINTER: &str = "//- printer.eventb
machine Abstract variables pages done
invariants @t pages ∈ 0‥3 ∧ done ∈ BOOL
events
  event INITIALISATION then @a pages, done ≔ 0, FALSE end
  event submit any count where @count count ∈ 1‥3 then @a pages, done ≔ count, FALSE end
  event print where @job pages > 0 then @a done ≔ TRUE end
  event jam where @job pages > 0 end
  event report end
end
machine Paged refines Abstract variables pages done fed ticks
invariants @u fed ∈ 0‥3 ∧ ticks ∈ ℕ
events
  event INITIALISATION extends INITIALISATION then @b fed, ticks ≔ 0, 0 end
  event accept refines submit any colour count where @colour colour ∈ BOOL @count count ∈ 1‥3
    then @a pages, done, fed ≔ count, FALSE, 0 end
  event tick then @t ticks ≔ ticks + 1 end
  event feed where @more fed < pages then @f fed ≔ fed + 1 end
  event print extends print where @all fed = pages end
  event never refines print where @no fed > 3 then @a done ≔ TRUE end
  event report extends report end
end";

#[test]
fn loops_run_as_often_as_the_values_need_and_losses_are_reported() {
    let scenarios = "model Abstract from \"printer.eventb\"\ninputs submit\noutputs report
Job = submit.3 -> (print |~| jam) -> report!done";
    let text = refined(fixture(&format!("//- a.scenario\n{scenarios}\n{PRINTER}")), "Paged");
    assert_eq!(
        text,
        "\
model Paged from \"printer.eventb\"
inputs accept
outputs report

Job =
  accept?colour.3 -> feed -> feed -> feed -> print -> report!done

# `Job` dropped a branch: `never` cannot run after accept.
# `Job` dropped the branch with `jam`, which no event refines.
# No scenario uses these new events: `tick`.
"
    );
}

#[test]
fn a_loop_that_only_some_values_need_is_a_branch() {
    let scenarios = "model Abstract from \"printer.eventb\"\nJob = submit -> print -> report";
    let printer = PRINTER.replace("count ∈ 1‥3", "count ∈ 0‥3").replace("pages > 0", "pages ≥ 0");
    let text = refined(fixture(&format!("//- a.scenario\n{scenarios}\n{printer}")), "Paged");
    assert!(text.contains("accept -> (SKIP |~| feed) -> print -> report\n"), "{text}");
}

#[test]
fn choices_in_a_row_are_not_multiplied_out() {
    let either = "InputForFind.RTYPES1 |~| InputForFind.RTYPES2";
    let scenarios = format!("One = ({either}) -> Find -> OutputForFind\nThree = One ; One ; One");
    assert_eq!(refined(hotel(&scenarios), "BookingSystemRefined1").matches(either).count(), 3);
}

#[test]
fn a_new_unit_goes_between_units_and_only_where_it_is_needed() {
    let stay = "Stay = InputForFind -> Find -> OutputForFind ; InputForReserve -> Reserve -> OutputForReserve ;
        InputForPay -> Pay -> OutputForPay";
    assert_eq!(
        refined(hotel(stay), "BookingSystemRefined1"),
        "\
model BookingSystemRefined1 from \"booking.eventb\"

Stay =
  InputForFind -> Find -> OutputForFind ;
  InputForReserve -> Reserve -> OutputForReserve ;
  (
      InputForPay -> Pay
  |~| InputForCancellation?req -> Cancel -> OutputForCancellation!cancellationCompleted ;
      InputForPay -> NoPayment
  ) -> OutputForPay
"
    );
}

#[test]
fn a_scenario_that_cannot_run_has_no_actions() {
    assert_eq!(hotel("A = InputForPay -> Pay -> OutputForPay").actions_at("model"), []);
}

/// Scenarios for `A`, carried to `R`, which has these variables and events.
fn refined_to(scenarios: &str, machine: &str) -> String {
    let files = format!(
        "//- a.scenario\nmodel A from \"m.eventb\"\n{scenarios}\n//- m.eventb
machine A variables x invariants @t x ∈ 0‥2 events
  event INITIALISATION then @x x ≔ 1 end
  event input end
  event set any k where @k k ∈ 1‥2 then @x x ≔ k end
  event output end
end
machine R refines A {machine} event output extends output end end"
    );
    refined(fixture(&files), "R")
}

const UNCHANGED: &str = "variables x events event INITIALISATION extends INITIALISATION end event input extends input end";

#[test]
fn a_branch_whose_witness_denies_a_value_is_dropped() {
    for [one, two] in [["k = 1", "k = 2"], ["k = x'", "k = x'"]] {
        let machine = format!(
            "{UNCHANGED} event one refines set with @k {one} then @x x ≔ 1 end
            event two refines set with @k {two} then @x x ≔ 2 end"
        );
        let text = refined_to("P = input -> set.2 -> output\nQ = input -> set -> output", &machine);
        let expected = "P =\n  input -> two -> output\n\nQ =\n  input -> (one |~| two) -> output\n\n\
            # `P` dropped a branch: `one` with `k` = 2 cannot run after input.\n";
        assert!(text.ends_with(expected), "{text}");
    }
}

#[test]
fn a_loss_has_its_cause() {
    let text = refined_to(
        "P = input -> set.x -> output",
        "variables y invariants @glue y = x + 10 events event INITIALISATION then @y y ≔ 11 end
        event input extends input end
        event set refines set any k where @k k ∈ 1‥2 then @y y ≔ k + 10 end",
    );
    assert!(text.contains("`set` no longer gets the value x: `R` has no variable `x`."), "{text}");
    let text = refined_to(
        "P = input -> set -> output",
        "variables x up invariants @up up ∈ BOOL events
        event INITIALISATION extends INITIALISATION then @up up ≔ FALSE end
        event boot then @up up ≔ TRUE end
        event input extends input where @on up = TRUE end event set extends set end",
    );
    assert!(text.contains("`input` needs the new event `boot` to come first"), "{text}");
}

#[test]
fn what_a_file_allows_is_carried_over() {
    let machine = format!("{UNCHANGED} event set extends set end");
    let text = refined_to("P = input -> set # tacit: allow-file(io-unit)", &machine);
    assert!(text.contains("\n# tacit: allow-file(io-unit)\n"), "{text}");
}
