//! Finds the steps that are nearly always followed by some other input.

use rustc_hash::FxHashMap;

use super::super::premise::Guard;
use crate::analysis::excerpt::{Excerpt, Stretch};
use crate::analysis::observer::Moment;
use crate::model::{Deadline, InputId, Time};

/// Only so many of the commonest inputs are tried, as triggers and as responses.
const MAX_INPUTS: usize = 48;
const LEAST_TRIGGERS: u32 = 10;
const LEAST_FOLLOWED: f64 = 0.9;

/// For each response, how often it followed and the sum of the delays.
struct Record {
    count: u32,
    responses: Vec<(u32, f64)>,
}

/// Triggers, each with the response that follows it most often and then soonest. A trigger names
/// an output only if its input alone has none.
pub(super) fn pairs(
    excerpt: &Excerpt,
    sessions: &[Stretch],
    mut inputs: Vec<InputId>,
) -> Vec<(Guard, InputId)> {
    inputs.truncate(MAX_INPUTS);
    let outputs_are_inputs = excerpt.steps.iter().any(|step| step.observed().is_unanswered);
    let mut records = FxHashMap::<Guard, Record>::default();
    for session in sessions {
        let mut next: Vec<Option<Moment>> = vec![None; inputs.len()];
        for step in excerpt.steps_of(session).iter().rev().map(|step| step.observed()) {
            let input = step.input as usize;
            let (Some(own), Some(now)) = (inputs.iter().position(|&it| it == input), step.time)
            else {
                continue;
            };
            let output = step.output.filter(|_| !outputs_are_inputs).map(|id| Some(id as usize));
            next[own] = None;
            for output in [None].into_iter().chain(output) {
                let new = || Record { count: 0, responses: vec![(0, 0.0); inputs.len()] };
                let record =
                    records.entry(Guard { input: Some(input), output }).or_insert_with(new);
                record.count += 1;
                for (response, time) in record.responses.iter_mut().zip(&next) {
                    *response = time.map_or(*response, |time| {
                        (response.0 + 1, response.1 + time.abs_diff(now) as f64)
                    });
                }
            }
            next[own] = Some(now);
        }
    }
    let response = |record: &Record| {
        let all = record.responses.iter().zip(&inputs);
        let ((followed, _), input) =
            all.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)))?;
        let is_regular = f64::from(*followed) >= LEAST_FOLLOWED * f64::from(record.count);
        (is_regular && record.count >= LEAST_TRIGGERS).then_some(*input)
    };
    let is_needed = |guard: &Guard| {
        guard.output.is_none() || response(&records[&Guard { output: None, ..*guard }]).is_none()
    };
    let needed = records.iter().filter(|(guard, _)| is_needed(guard));
    let mut pairs: Vec<_> =
        needed.filter_map(|(guard, record)| Some((*guard, response(record)?))).collect();
    pairs.sort_unstable();
    pairs
}

/// For each session, the longest time from a trigger to its response.
pub(super) fn delays(
    excerpt: &Excerpt,
    sessions: &[Stretch],
    Deadline { trigger, response, .. }: &Deadline,
) -> Vec<Time> {
    let (names, mut delays) = (&excerpt.vocabulary, Vec::new());
    for session in sessions {
        let (mut answer, mut longest) = (None, None);
        for step in excerpt.steps_of(session).iter().rev().map(|step| step.observed()) {
            let input = &names.inputs[step.input as usize];
            if response.input.matches(input) {
                answer = step.time;
            } else if trigger.input.matches(input)
                && trigger.outputs.matches(step.output.map_or("", |id| &names.outputs[id as usize]))
            {
                longest = longest.max(step.time.zip(answer).map(|(asked, it)| it.abs_diff(asked)));
            }
        }
        delays.extend(longest.map(Time));
    }
    delays
}
