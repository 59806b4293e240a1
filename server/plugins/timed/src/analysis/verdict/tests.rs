use std::collections::BTreeSet;

use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::twins::models;
use crate::analysis::twins::verdict::{Checked, LONG, checks, matches};
use crate::model::{Element, Label, MachineBuilder, Outputs, Pattern};

fn verdict(machine: &Machine, invariant: &Invariant) -> Verdict {
    let decision = decide(machine, invariant, &mut Budget::new(10_000_000));
    assert!(!decision.ran_out);
    decision.verdict
}

fn is_in(time: u64, interval: Interval) -> bool {
    interval.contains(Interval::exactly(Time(time)))
}

fn hull(times: impl Iterator<Item = u64> + Clone) -> Option<(u64, u64)> {
    times.clone().min().zip(times.max())
}

fn capped(interval: Interval) -> (u64, u64) {
    (interval.low.0.min(LONG), interval.high.0.min(LONG))
}

/// The part that fails first, by the twin.
fn failing_part(machine: &Machine, invariant: &Invariant, all: &BTreeSet<Checked>) -> Option<Part> {
    let label = |check: &Checked| machine.label_of(check.transition);
    let totals =
        |untimed| checks(machine, invariant, untimed).0.into_iter().map(|check| Time(check.total));
    if all.iter().any(|check| !invariant.outputs.matches(&machine.outputs[label(check).output])) {
        Some(Part::Outputs)
    } else if all
        .iter()
        .any(|check| label(check).time.is_some() && !is_in(check.time, invariant.last))
    {
        Some(Part::Last)
    } else {
        let is_too_long = totals(Some(Interval::ZERO)).any(|total| total > invariant.total.high);
        (is_too_long || totals(None).any(|total| total < invariant.total.low))
            .then_some(Part::Total)
    }
}

/// The witness is a run of the machine that the invariant matches, and its part fails.
fn assert_real(machine: &Machine, invariant: &Invariant, Violation { part, witness }: &Violation) {
    let rounds = |leg: &Leg| leg.steps().repeat(leg.rounds() as usize);
    let run: Vec<_> =
        witness.legs.iter().flat_map(rounds).map(|step| (step.transition, step.time.0)).collect();
    let mut state = machine.transitions[run[0].0].from();
    assert!(machine.reachable[state] && (!invariant.is_anchored || state == machine.initial));
    for &(transition, time) in &run {
        assert_eq!(machine.transitions[transition].from(), state);
        assert!(is_in(time, machine.label_of(transition).durations()));
        state = machine.transitions[transition].to();
    }
    let (&(last, time), before) = run.split_last().unwrap();
    assert!(matches(machine, invariant, 0, before), "{witness:?}");
    assert!(invariant.input.matches(&machine.inputs[machine.label_of(last).input]));
    assert!(match part {
        Part::Outputs =>
            !invariant.outputs.matches(&machine.outputs[machine.label_of(last).output]),
        Part::Last => !is_in(time, invariant.last),
        Part::Total => !is_in(run.iter().map(|step| step.1).sum(), invariant.total),
    });
}

proptest! {
    #![proptest_config(property_config(3000))]

    #[test]
    fn verdicts_and_witnesses_agree_with_trying_everything(
        machine in models::machine(),
        invariant in models::invariant(),
    ) {
        let (all, furthest) = checks(&machine, &invariant, Some(Interval::ANY));
        let failing = failing_part(&machine, &invariant, &all);
        let is_in_time = all.iter().all(|it| is_in(it.time, invariant.last) && is_in(it.total, invariant.total));
        match verdict(&machine, &invariant) {
            Verdict::Vacuous(element) => prop_assert_eq!((element, all.len()), (furthest, 0)),
            Verdict::Violated(violation, _) => {
                prop_assert_eq!(Some(violation.part), failing);
                // A total of zero is overshot by a millisecond, which is too many rounds to unroll.
                if violation.witness.legs.iter().all(|leg| leg.rounds() < 1000) {
                    assert_real(&machine, &invariant, &violation);
                }
            }
            Verdict::LacksTiming(_, transition) => {
                prop_assert!(failing.is_none() && !is_in_time && machine.label_of(transition).time.is_none());
            }
            Verdict::Holds(tightest) => {
                prop_assert!(!all.is_empty() && failing.is_none() && is_in_time);
                let outputs: BTreeSet<_> = all.iter().map(|it| machine.label_of(it.transition).output).collect();
                prop_assert_eq!(tightest.outputs, Vec::from_iter(outputs));
                prop_assert_eq!(tightest.last.map(capped), hull(all.iter().map(|it| it.time)));
                let total = hull(all.iter().map(|it| it.total)).filter(|_| invariant.total != Interval::ANY);
                prop_assert_eq!(tightest.total.map(capped), total);
            }
            Verdict::Undecided => prop_assert!(false, "undecided"),
        }
    }

    #[test]
    fn the_tightest_conclusion_is_not_violated(machine in models::machine(), invariant in models::invariant()) {
        if let Verdict::Violated(_, Tightest { outputs, last, total }) = verdict(&machine, &invariant) {
            let outputs = Outputs::of(outputs.iter().map(|&id| Pattern::Name(machine.outputs[id].into())));
            let (last, total) = (last.unwrap_or(invariant.last), total.unwrap_or(invariant.total));
            let mended = verdict(&machine, &Invariant { outputs, last, total, ..invariant });
            prop_assert!(matches!(mended, Verdict::Holds(_) | Verdict::LacksTiming(..)), "{:?}", mended);
        }
    }

    #[test]
    fn a_small_budget_gives_the_same_verdict_or_none(
        machine in models::machine(),
        invariant in models::invariant(),
        budget in 0..2000_u64,
    ) {
        let kind = std::mem::discriminant::<Verdict>;
        let hurried = decide(&machine, &invariant, &mut Budget::new(budget)).verdict;
        prop_assert!(hurried == Verdict::Undecided || kind(&hurried) == kind(&verdict(&machine, &invariant)));
    }
}

/// A machine from `(from, milliseconds, to)` steps on `tick`, whose last state answers `ask`.
fn ticking(steps: &[(usize, u64, usize)]) -> Machine {
    let mut builder = MachineBuilder::default();
    let (tick, ask, output) =
        (builder.inputs.add("tick"), builder.inputs.add("ask"), builder.outputs.add("x"));
    let last = steps.iter().map(|step| step.2).max().unwrap();
    for state in 0..=last {
        builder.states.add(&state.to_string());
    }
    for &(from, time, to) in steps {
        let time = Some(Interval::exactly(Time::MILLISECOND.times(time)));
        builder.add(from, Label { input: tick, output, time }, to, ());
    }
    builder.add(last, Label { input: ask, output, time: Some(Interval::ZERO) }, last, ());
    builder.finish(0).0
}

/// `^ */milliseconds, ask -> {}`, which is violated just if it is ever checked.
fn asked_after(milliseconds: u64) -> Invariant {
    let time = Interval::exactly(Time::MILLISECOND.times(milliseconds));
    Invariant {
        is_anchored: true,
        premise: vec![Element::Star { except: None, time }],
        input: Pattern::Name("ask".into()),
        outputs: Outputs::of([]),
        last: Interval::ANY,
        total: Interval::ANY,
    }
}

#[test]
fn a_day_of_short_cycles_is_decided_and_folded() {
    let machine = ticking(&[(0, 6, 0), (0, 1, 1), (1, 10, 1)]);
    let Verdict::Violated(violation, _) = verdict(&machine, &asked_after(86_400_003)) else {
        panic!()
    };
    assert_eq!(violation.witness.total(), Time::MILLISECOND.times(86_400_003));
    assert!(violation.witness.steps().count() <= 6);
    assert_eq!(verdict(&machine, &asked_after(86_400_000)), Verdict::Vacuous(1));
}

#[test]
fn subset_sum_is_undecided_and_never_a_pass() {
    let mut random = fastrand::Rng::with_seed(1);
    let item = |state| [(state, 0, state + 1), (state, 2 * random.u64(1..1 << 32), state + 1)];
    let machine = ticking(&(0..40).flat_map(item).collect::<Vec<_>>());
    let decision = decide(&machine, &asked_after((20 << 32) + 1), &mut Budget::new(1_000_000));
    assert_eq!(decision, Decision { verdict: Verdict::Undecided, ran_out: true });
}

#[test]
fn exact_times_on_a_dense_machine_are_decided() {
    let mut random = fastrand::Rng::with_seed(2);
    let step = |index: usize| (index / 12, random.u64(1..200), random.usize(..57));
    let machine = ticking(&(0..57 * 12).map(step).collect::<Vec<_>>());
    let an_hour = asked_after(3_600_000);
    let within = Interval { low: Time::ZERO, high: Time::MILLISECOND.times(10_000) };
    let premise = vec![
        Element::Step(Step::with_input(Pattern::Any)),
        Element::Star { except: None, time: within },
    ];
    let total = Invariant {
        is_anchored: false,
        premise,
        outputs: Outputs::any(),
        total: within,
        ..an_hour.clone()
    };
    for invariant in [an_hour, total] {
        let decision = decide(&machine, &invariant, &mut Budget::new(100_000_000));
        std::assert_matches!(decision, Decision { verdict: Verdict::Violated(..), ran_out: false });
    }
}
