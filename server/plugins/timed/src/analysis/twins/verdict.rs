//! Verdicts by trying every transition with every duration.

use std::collections::BTreeSet;

use super::{excluded, has_names};
use crate::model::{Element, Interval, Invariant, Label, Machine, Time};

/// Longer than any finite time in the random models, and so it stands for all longer ones.
pub const LONG: u64 = 30;

fn is_in(time: u64, interval: Interval) -> bool {
    interval.contains(Interval::exactly(Time(time)))
}

/// A step at which an invariant is checked, with the durations of the step and of the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Checked {
    pub transition: usize,
    pub time: u64,
    pub total: u64,
}

/// All the checks, and how many elements of the premise can match. `untimed` is what transitions
/// with no time may take.
pub fn checks(
    machine: &Machine,
    invariant: &Invariant,
    untimed: Option<Interval>,
) -> (BTreeSet<Checked>, usize) {
    let steps_from = |state| {
        machine.leaving(state).flat_map(move |transition| {
            let durations = machine.label_of(transition).time.or(untimed);
            let times = (0..=LONG).filter(move |&time| durations.is_some_and(|it| is_in(time, it)));
            times.map(move |time| (transition, time))
        })
    };
    let starts =
        machine.reachable.ones().filter(|&it| !invariant.is_anchored || it == machine.initial);
    // A state, the element to match next, the time in that element, and the time in all.
    let mut todo: Vec<(usize, usize, u64, u64)> = starts.map(|state| (state, 0, 0, 0)).collect();
    let (mut seen, mut checks, mut furthest) = (BTreeSet::new(), BTreeSet::new(), 0);
    while let Some(here @ (state, index, elapsed, so_far)) = todo.pop() {
        if !seen.insert(here) {
            continue;
        }
        furthest = furthest.max(index);
        let element = invariant.premise.get(index);
        if matches!(element, Some(Element::Star { time, .. }) if is_in(elapsed, *time)) {
            todo.push((state, index + 1, 0, so_far));
        }
        for (transition, time) in steps_from(state) {
            let (label, to) = (machine.label_of(transition), machine.transitions[transition].to());
            let total = LONG.min(so_far + time);
            match element {
                None if invariant.input.matches(&machine.inputs[label.input]) => {
                    checks.insert(Checked { transition, time, total });
                }
                Some(Element::Step(_)) if accepts(machine, invariant, index, label, time) => {
                    todo.push((to, index + 1, 0, total));
                }
                Some(Element::Star { .. }) if accepts(machine, invariant, index, label, time) => {
                    todo.push((to, index, LONG.min(elapsed + time), total));
                }
                _ => {}
            }
        }
    }
    (checks, furthest)
}

/// Whether an element matches, or passes over, a step.
fn accepts(
    machine: &Machine,
    invariant: &Invariant,
    index: usize,
    label: &Label,
    time: u64,
) -> bool {
    let matches = |step| has_names(machine, step, label) && is_in(time, step.time);
    match &invariant.premise[index] {
        Element::Step(step) => matches(step),
        Element::Star { except, .. } => {
            let excluded = excluded(invariant, index, except);
            !excluded.iter().any(|step| has_names(machine, step, label) && is_in(time, step.time))
        }
    }
}

/// Whether the premise, from an element on, matches exactly these timed transitions.
pub fn matches(
    machine: &Machine,
    invariant: &Invariant,
    index: usize,
    run: &[(usize, u64)],
) -> bool {
    let accepted = |&(transition, time): &(usize, u64)| {
        accepts(machine, invariant, index, machine.label_of(transition), time)
    };
    let rest_matches = |taken: usize| matches(machine, invariant, index + 1, &run[taken..]);
    match invariant.premise.get(index) {
        None => run.is_empty(),
        Some(Element::Step(_)) => run.first().is_some_and(accepted) && rest_matches(1),
        Some(Element::Star { time, .. }) => (0..=run.iter().take_while(|it| accepted(it)).count())
            .any(|taken| {
                is_in(run[..taken].iter().map(|it| it.1).sum(), *time) && rest_matches(taken)
            }),
    }
}
