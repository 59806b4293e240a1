//! Monitoring by looking at every stretch of every session.

use super::excluded;
use crate::model::{Deadline, Element, Interval, Invariant, Machine, Step, Time};

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub input: &'static str,
    pub output: &'static str,
    pub duration: u64,
    pub time: u64,
}

fn is_in(time: u64, interval: Interval) -> bool {
    interval.contains(Interval::exactly(Time(time)))
}

fn fits(step: &Step, row: &Row) -> bool {
    step.input.matches(row.input)
        && step.outputs.matches(row.output)
        && is_in(row.duration, step.time)
}

fn sum(rows: &[Row]) -> u64 {
    rows.iter().map(|row| row.duration).sum()
}

/// Whether the premise, from an element on, matches exactly these rows.
fn matches(invariant: &Invariant, index: usize, rows: &[Row]) -> bool {
    match invariant.premise.get(index) {
        None => rows.is_empty(),
        Some(Element::Step(step)) => {
            rows.first().is_some_and(|row| fits(step, row))
                && matches(invariant, index + 1, &rows[1..])
        }
        Some(Element::Star { except, time }) => {
            let excluded = excluded(invariant, index, except);
            let passable =
                rows.iter().take_while(|row| !excluded.iter().any(|step| fits(step, row))).count();
            (0..=passable).any(|taken| {
                is_in(sum(&rows[..taken]), *time) && matches(invariant, index + 1, &rows[taken..])
            })
        }
    }
}

/// For each step at which an invariant is checked, whether it is violated.
pub fn checks(invariant: &Invariant, session: &[Row]) -> Vec<bool> {
    let check = |(at, row): (usize, &Row)| {
        let starts = 0..=if invariant.is_anchored { 0 } else { at };
        let starts: Vec<_> =
            starts.filter(|&start| matches(invariant, 0, &session[start..at])).collect();
        let is_right = invariant.outputs.matches(row.output)
            && is_in(row.duration, invariant.last)
            && starts.iter().all(|&start| is_in(sum(&session[start..=at]), invariant.total));
        (invariant.input.matches(row.input) && !starts.is_empty()).then_some(!is_right)
    };
    session.iter().enumerate().filter_map(check).collect()
}

/// How many triggers are answered in time, late, never, and not yet.
pub fn outcomes(deadline: &Deadline, sessions: &[Vec<Row>]) -> [u64; 4] {
    let end = sessions.iter().flatten().map(|row| row.time).max().unwrap_or(0);
    let mut counts = [0; 4];
    for session in sessions {
        for (at, trigger) in
            session.iter().enumerate().filter(|(_, row)| fits(&deadline.trigger, row))
        {
            let due = trigger.time + deadline.within.0;
            counts[match session[at + 1..].iter().find(|row| fits(&deadline.response, row)) {
                Some(response) => usize::from(response.time > due),
                None => 2 + usize::from(end <= due),
            }] += 1;
        }
    }
    counts
}

pub fn can_make(machine: &Machine, state: usize, rows: &[Row]) -> bool {
    let Some((row, rest)) = rows.split_first() else { return true };
    machine.leaving(state).any(|index| {
        let label = machine.label_of(index);
        (&machine.inputs[label.input], &machine.outputs[label.output]) == (row.input, row.output)
            && is_in(row.duration, label.durations())
            && can_make(machine, machine.transitions[index].to(), rest)
    })
}
