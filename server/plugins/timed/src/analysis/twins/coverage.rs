//! Coverage by scoring whole sessions, each step against its whole past.

use std::collections::BTreeSet;

use super::{excluded, has_names};
use crate::model::{Element, Interval, Invariant, Label, Machine, User};

/// Whether the premise, from an element on, matches exactly these steps whatever their durations.
fn surely_matches(machine: &Machine, invariant: &Invariant, index: usize, run: &[Label]) -> bool {
    let rest_matches = |taken: usize| surely_matches(machine, invariant, index + 1, &run[taken..]);
    match invariant.premise.get(index) {
        None => run.is_empty(),
        Some(Element::Step(step)) => {
            let fits = |label: &Label| {
                has_names(machine, step, label) && step.time.contains(label.durations())
            };
            run.first().is_some_and(fits) && rest_matches(1)
        }
        Some(Element::Star { except, time }) => {
            let excluded = excluded(invariant, index, except);
            let passes = |label: &&Label| {
                let may_match = |step| has_names(machine, step, label);
                !excluded.iter().any(|step| {
                    may_match(step) && step.time.intersection(label.durations()).is_some()
                })
            };
            (0..=run.iter().take_while(passes).count()).any(|taken| {
                let sum =
                    run[..taken].iter().fold(Interval::ZERO, |sum, label| sum + label.durations());
                time.contains(sum) && rest_matches(taken)
            })
        }
    }
}

fn transitions(machine: &Machine, state: usize, input: usize) -> Vec<usize> {
    machine.leaving(state).filter(|&index| machine.label_of(index).input == input).collect()
}

/// The score of a step with an input, from a state, after a past.
fn score(
    machine: &Machine,
    invariants: &[Invariant],
    past: &[Label],
    state: usize,
    input: usize,
) -> f64 {
    let labels =
        |state| transitions(machine, state, input).into_iter().map(|it| machine.label_of(it));
    let outcomes: BTreeSet<_> =
        machine.reachable.ones().flat_map(labels).map(|it| (it.output, it.durations())).collect();
    let hull = labels(state).map(Label::durations).reduce(Interval::hull).unwrap();
    let own = outcomes.iter().filter(|(output, time)| {
        labels(state).any(|it| it.output == *output) && hull.contains(*time)
    });
    let is_checked = |invariant: &&Invariant| {
        let last_start = if invariant.is_anchored { 0 } else { past.len() };
        invariant.input.matches(&machine.inputs[input])
            && (0..=last_start).any(|start| surely_matches(machine, invariant, 0, &past[start..]))
    };
    let admitted = |invariant: &Invariant| {
        let admits = |output: usize| invariant.outputs.matches(&machine.outputs[output]);
        outcomes
            .iter()
            .filter(|(output, time)| admits(*output) && invariant.last.contains(*time))
            .count()
    };
    let tightest = invariants.iter().filter(is_checked).map(admitted).min();
    tightest.map_or(0.0, |admitted| own.count() as f64 / admitted as f64)
}

/// Coverage and the chance of a session that is checked throughout, from every session that a
/// user with no cycle can have.
pub fn by_listing(machine: &Machine, user: &User, invariants: &[Invariant]) -> (f64, f64) {
    let (mut scores, mut length, mut unchecked) = (0.0, 0.0, 0.0);
    let mut todo = vec![(user.initial, machine.initial, Vec::new(), 1.0, true)];
    while let Some((user_state, state, past, chance, was_checked)) = todo.pop() {
        for input in 0..machine.inputs.count() {
            let lines =
                || user.moves[user_state].iter().filter(|it| *it.input == machine.inputs[input]);
            let Some(line) = lines().next() else { continue };
            let choices = transitions(machine, state, input);
            for &index in &choices {
                let chance = chance * line.chance / choices.len() as f64;
                let (label, score) =
                    (*machine.label_of(index), score(machine, invariants, &past, state, input));
                scores += chance * score;
                length += chance;
                unchecked += if was_checked && score == 0.0 { chance } else { 0.0 };
                let listed =
                    lines().find(|it| it.output.as_deref() == Some(&machine.outputs[label.output]));
                if let Some(line) = listed.or(lines().find(|it| it.output.is_none())) {
                    let (to, past) =
                        (machine.transitions[index].to(), [&past[..], &[label]].concat());
                    todo.push((line.to, to, past, chance, was_checked && score > 0.0));
                }
            }
        }
    }
    (if length > 0.0 { scores / length } else { 0.0 }, 1.0 - unchecked)
}

/// The uniform user's coverage, from random sessions.
pub fn by_simulation(machine: &Machine, invariants: &[Invariant], sessions: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut scores, mut length) = (0.0, 0.0);
    for _ in 0..sessions {
        let (mut state, mut past) = (machine.initial, Vec::new());
        while random.f64() >= 0.05 {
            let inputs: BTreeSet<_> =
                machine.leaving(state).map(|it| machine.label_of(it).input).collect();
            let Some(input) = random.choice(inputs) else { break };
            let index = random.choice(transitions(machine, state, input)).unwrap();
            scores += score(machine, invariants, &past, state, input);
            length += 1.0;
            past.push(*machine.label_of(index));
            state = machine.transitions[index].to();
        }
    }
    scores / length
}
