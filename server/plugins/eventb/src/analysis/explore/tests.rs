use tacit_engine::jobs::{Budget, Job};

use super::{Exploration, Explore, Limit};
use crate::analysis::animator::Limits;
use crate::analysis::twin::system;
use crate::model::{Bounds, Trouble};

const LIMITS: Limits = Limits { valuations: 1000, states: 5000, bytes: 1 << 24 };

fn explore(text: &str) -> Exploration {
    let job =
        Explore { system: system(text), bounds: Bounds::default(), limits: LIMITS, budget: 0 };
    job.run(&mut Budget::new(50_000_000))
}

/// A machine with no variables, which sees a context with this text.
fn with_context(context: &str, invariant: &str) -> Exploration {
    explore(&format!("context C {context} end machine M sees C invariants @i {invariant} end"))
}

/// A machine whose integer `x` starts at 0.
fn with_events(events: &str) -> Exploration {
    explore(&format!(
        "machine M variables x invariants @t x ∈ ℤ events event INITIALISATION then @x x ≔ 0 end {events} end"
    ))
}

fn troubles(found: &Exploration) -> Vec<Trouble> {
    found.mishaps.iter().map(|(mishap, _)| mishap.trouble).collect()
}

#[test]
fn infinite_and_vast_sets_are_not_listed() {
    let context = "constants double Even Big axioms @d double = (λx·x ∈ ℕ ∣ 2 ∗ x) \
        @e Even = {x·x ∈ ℕ ∧ x mod 2 = 0 ∣ x} @b Big = 0‥4000000000";
    for fact in [
        "double(double(21)) = 84",
        "1000000 ∈ Even ∧ 7 ∉ Even ∧ Even ∩ 3‥8 = {4, 6, 8}",
        "card(Big) = 4000000001 ∧ {5, −1} ∩ Big = {5} ∧ {1 ↦ 9} ∈ Big ⇸ Big",
        "double[{1, 5}] = {2, 10} ∧ (double <+ {1 ↦ 0})(1) = 0 ∧ (double ; succ)(4) = 9",
        "¬finite(ℕ) ∧ ℕ1 ⊆ ℕ ∧ ℕ ⊈ {0, 1, 2, 3} ∧ ℕ ≠ ℕ1 ∧ {1 ↦ 1} ∉ ℕ → ℕ ∧ min(ℕ1) = 1",
        "(∃x·x > 1000 ∧ x mod 4 = 3) ∧ ¬(∀x·x ∈ ℕ ⇒ x < 2)",
        "1001 ∈ {y·y ∈ ℕ ∣ 2 ∗ y + 1} ∧ 1000 ∉ {y·y ∈ ℕ ∣ 2 ∗ y + 1}",
        "(−7) ÷ 2 = −3 ∧ 2 ^ 62 > 0 ∧ 1 ^ 5000000000 = 1",
        "{2 ^ 40 ↦ −(2 ^ 40)}∼(−(2 ^ 40)) = 2 ^ 40 ∧ max({2 ^ 40, 2 ^ 35, 1}) = 2 ^ 40",
    ] {
        let found = with_context(context, fact);
        assert!(found.is_complete() && found.violations.is_empty(), "{fact}: {found:?}");
        assert_eq!(troubles(&found), [], "{fact}");
        assert_eq!(with_context(context, &format!("¬({fact})")).violations.len(), 1, "{fact}");
    }
}

#[test]
fn a_term_with_no_value_is_never_given_one() {
    for (term, trouble) in [
        ("{1 ↦ 2}(3)", Trouble::OutsideDomain),
        ("(λx·x ∈ ℕ ∣ x)(−1)", Trouble::OutsideDomain),
        ("{1 ↦ 2, 1 ↦ 3}(1)", Trouble::SeveralImages),
        ("1 ÷ 0", Trouble::DivisionByZero),
        ("(−1) mod 2", Trouble::InvalidModulo),
        ("2 ^ (−1)", Trouble::InvalidPower),
        ("max(1‥0)", Trouble::EmptySet),
        ("card(ℕ)", Trouble::InfiniteCard),
        ("2 ^ 63", Trouble::Overflow),
        ("9223372036854775807 + 1", Trouble::Overflow),
        ("99999999999999999999", Trouble::Overflow),
        ("card({x·x ∈ ℕ ∧ x ∗ x < 50 ∣ x})", Trouble::InfiniteSet),
        ("card((1‥5000) × (1‥5000))", Trouble::TooLarge),
    ] {
        let found = with_context("", &format!("{term} = 0"));
        assert_eq!(troubles(&found), [trouble], "{term}");
        assert!(found.violations.is_empty(), "{term}");
        assert_eq!(found.is_complete(), trouble.is_ill_defined(), "{term}");
    }
}

#[test]
fn a_guard_protects_those_after_it_and_no_others() {
    let with_guards =
        |guards: &str| troubles(&with_events(&format!("event e any p where {guards} end")));
    assert_eq!(with_guards("@a p ∈ 0‥2 @b p ∈ dom({1 ↦ 1}) @c {1 ↦ 1}(p) = 1"), []);
    assert_eq!(
        with_guards("@a p ∈ 0‥2 @c {1 ↦ 1}(p) = 1 @b p ∈ dom({1 ↦ 1})"),
        [Trouble::OutsideDomain]
    );
    // The equation gives `p` its value, ahead of its turn.
    assert_eq!(with_guards("@a p ∗ x = 1 @b p = 1 ÷ x"), []);
    assert_eq!(with_guards("@a p ∗ x = 0 @b p = 1 ÷ x"), [Trouble::DivisionByZero]);
}

#[test]
fn guards_and_actions_give_values_beyond_the_usual_integers() {
    for (event, transitions) in [
        ("any p where @p p ∈ ℕ @q p = 100 @r x = 0 then @x x ≔ p", 1),
        ("any p where @p p > 10 ∧ p ≤ 20 @r x = 0 then @x x ≔ p", 10),
        ("any p q where @p p ∈ ℕ ∧ q ∈ ℕ ∧ p + q = 10 @r x = 0 then @x x ≔ 1", 11),
        ("any p q where @p p ↦ q ∈ {50 ↦ 60, 70 ↦ 80} @r x = 0 then @x x ≔ q", 2),
        ("where @r x = 0 then @x x :∣ x' = x + 50 ∨ x' = x − 50", 2),
        ("where @r x = 0 then @x x :∣ (x > 0 ⇒ x' = 8) ∧ (x ≤ 0 ⇒ x' = 9)", 1),
        ("where @r x = 0 then @x x :∣ ∃y·y ∈ 5‥7 ∧ x' = y ∗ y", 3),
    ] {
        let found = with_events(&format!("event e {event} end"));
        assert_eq!(found.transitions, 1 + transitions, "{event}");
        assert_eq!(found.assumptions.unbounded, [""; 0], "{event}");
    }
    let found = with_events("event e any p where @p p > 100 @r x = 0 then @x x ≔ p end");
    assert_eq!((found.states, &found.assumptions.unbounded[..]), (6, &["p".to_owned()][..]));
}

#[test]
fn what_rests_on_integers_left_out_is_no_fault() {
    let found = with_events("event grow any p where @p p > x then @x x ≔ p end");
    assert!(found.deadlock.is_none() && found.is_cut_short && !found.is_complete());
    let found = with_events("event half any p where @p p ∗ p = 100 end");
    assert!(found.deadlock.is_none() && found.dead_events.is_empty() && !found.is_complete());
    assert!(with_events("event half any p where @p p ∗ p = 101 end").deadlock.is_some());
    let found = with_context("", "∃x·x ∗ x = 49");
    assert!(found.violations.is_empty() && found.doubts == [0] && !found.is_complete());
}

#[test]
fn constants_are_solved_from_the_axioms() {
    for (context, valuations, sizes) in [
        ("constants n axioms @a n ∈ ℕ", 4, vec![]),
        ("constants n m axioms @a m = n + 10 @b n ∈ ℕ1", 3, vec![]),
        ("sets S constants a b axioms @a S = {a, b} @b a ≠ b", 1, vec![]),
        ("sets S constants a b axioms @a a ∈ S ∧ b ∈ S", 2, vec![2]),
        ("sets S constants a b c axioms @a a ∈ S ∧ a ≠ b ∧ b ≠ c ∧ a ≠ c", 1, vec![3]),
        ("sets S T constants f axioms @a card(S) = 4 @b f ∈ S ↣ T", 24, vec![4]),
        ("sets S axioms @a card(S) > 20", 1, vec![21]),
        ("sets S constants A B axioms @a partition(S, A, B)", 4, vec![2]),
        ("constants f axioms @a f ∈ BOOL → ℕ @b f(TRUE) = 100 @c f(FALSE) = 7", 1, vec![]),
        ("constants f axioms @a f ∈ 1‥20 → ℕ @b ∀i·i ∈ 1‥20 ⇒ f(i) = i ∗ i", 1, vec![]),
    ] {
        let found = with_context(context, "⊤");
        let own: Vec<_> = found.assumptions.sizes.iter().map(|(_, size)| *size).collect();
        assert_eq!((found.valuations, own), (valuations, sizes), "{context}");
        assert!(found.is_complete(), "{context}");
    }
    let found = with_context("constants n axioms @a n > 2 @b n < 2 @c n ∈ ℕ", "⊤");
    assert_eq!(found.unsatisfiable.unwrap().axiom, Some(1));
}

#[test]
fn dropped_variables_follow_their_witnesses() {
    let refined = |witness: &str, step: &str| {
        explore(&format!(
            "machine A variables n invariants @t n ∈ 0‥4 events event INITIALISATION then @n n ≔ 0 end \
               event add any k where @k k ∈ 1‥2 @room n + k ≤ 4 then @n n ≔ n + k end end \
             machine B refines A variables m invariants @glue m = 10 ∗ n events \
               event INITIALISATION then @m m ≔ 0 end \
               event add refines add where @room m < 30 {witness} then @m m ≔ m + {step} end end"
        ))
    };
    let broken = |found: Exploration| found.violations.iter().map(|it| it.0).collect::<Vec<_>>();
    assert_eq!(broken(refined("with @k k = 2", "20")), [0; 0]);
    assert_eq!(broken(refined("with @k k = 1", "20")), [1]);
    // With no witness, some value of `k` must keep the invariant.
    assert_eq!(broken(refined("", "20")), [0; 0]);
    assert!(broken(refined("", "15")).contains(&1));
}

#[test]
fn each_limit_ends_the_search_undecided() {
    let counter = with_events("event e then @x x ≔ x + 1 end");
    assert_eq!((counter.limit, counter.states), (Some(Limit::States), LIMITS.states));
    let endless = with_events("event e where @g ∀y·y ∈ 0‥9999999999999 ⇒ y mod 2 ≥ x end");
    assert_eq!(endless.limit, Some(Limit::Work));
    let swelling = explore(
        "machine M variables s invariants @t s ⊆ ℤ events event INITIALISATION then @s s ≔ ∅ end \
         event e then @s s ≔ s ∪ {card(s)} end end",
    );
    assert_eq!(swelling.limit, Some(Limit::Memory));
    let open = with_context("constants s axioms @a s ⊆ 1‥40", "⊤");
    assert_eq!(open.limit, Some(Limit::Constants));
    assert!(
        [counter, endless, swelling, open]
            .iter()
            .all(|it| !it.is_complete() && it.dead_events.is_empty())
    );
}

/// `x` must stay 0.
fn with_event(event: &str) -> Exploration {
    explore(&format!(
        "machine M variables x invariants @t x = 0 events event INITIALISATION then @x x ≔ 0 end \
         event idle end event e {event} end end"
    ))
}

#[test]
fn no_fault_rests_on_a_guess_in_a_guard_or_an_action() {
    for event in [
        "where @g ∀k·k ∈ ℕ ⇒ k ∗ k ≠ 100 then @x x ≔ 1",
        "where @g ℕ ⊆ {y·y ≠ 50 ∣ y} then @x x ≔ 1",
        "where @g (∀k·k ∗ k ≠ 100) ∨ x = 5 then @x x ≔ 1",
        "where @g ∀j·j ∈ 1‥3 ⇒ (j > 1 ∨ (∀k·k ∗ k ≠ 100)) then @x x ≔ 1",
        "where @g ∀k·k ∗ k ≠ 100 then @x x ≔ 1 ÷ x",
        "then @x x ≔ {TRUE ↦ 0, FALSE ↦ 1}(bool(∃p·p ∗ p = 100))",
        "then @x x ≔ 2 − card({y·y ∈ {1, 100} ∧ (∃k·k ∗ k = y) ∣ y})",
        "then @x x :∣ x' = 0 ∧ (∃k·k ∗ k = 100)",
    ] {
        let found = with_event(event);
        assert_eq!(troubles(&found), [Trouble::Guessed], "{event}");
        assert!(found.violations.is_empty() && found.deadlock.is_none(), "{event}");
        assert!(!found.is_complete() && found.dead_events.is_empty(), "{event}");
    }
    let found = with_context("", "(∀k·k ∗ k ≠ 100) ⇒ 1 ÷ 0 = 1");
    assert!(found.mishaps.is_empty() && found.doubts == [0]);
}

#[test]
fn a_fault_that_needs_no_guess_stands() {
    for event in [
        "any p where @g p ∗ p = 4 then @x x ≔ p",
        "where @g ∃j, k·j ∗ j + k ∗ k = 13 then @x x ≔ 1",
        "where @g (∃k·k ∗ k = 100) ∨ x ≥ 0 then @x x ≔ 1",
        "where @g ¬((∀k·k ∗ k ≠ 100) ∧ x < 0) then @x x ≔ 1",
        "any p where @p p ∈ 1‥2 @g p = 2 ∨ (∀k·k ∗ k ≠ 100) then @x x ≔ 1",
        "then @x x :∣ x' ∈ 2‥4 ∧ (∃k·k ∗ k = x')",
    ] {
        let found = with_event(event);
        assert!(found.violations.len() == 1 && found.is_complete(), "{event}: {found:?}");
    }
}

#[test]
fn a_guess_that_leads_to_no_fault_stands_within_the_bounds() {
    let found = with_events("event e where @g ∀k·k ∗ k ≥ 0 then @x x ≔ 1 end");
    assert!(found.is_complete() && found.mishaps.is_empty());
    assert_eq!((found.states, &found.assumptions.unbounded[..]), (2, &["k".to_owned()][..]));
}
