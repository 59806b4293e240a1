//! What a search starts from: its steps, their labels, and the guards that a premise may have.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Search;
use crate::analysis::excerpt::Stretch;
use crate::analysis::mining::from_logs::trial::Split;
use crate::analysis::mining::premise::Guard;
use crate::analysis::mining::sample::{Sample, SampledStep, Steps};
use crate::analysis::observer::Observed;
use crate::model::{Label, Machine, MachineBuilder, OutputId};

/// How many training steps the search looks at.
const MAX_STEPS: usize = 1 << 16;
/// How many of the commonest steps may stand in a premise.
const MAX_GUARDS: usize = 40;
/// Stands for an output that the log does not tell. No name in a log has a control character.
const UNKNOWN: &str = "\0";

fn searched<'a>(split: &'a Split<'_>) -> &'a [Stretch] {
    let before = split
        .training
        .iter()
        .scan(0, |sum, it| Some(std::mem::replace(sum, *sum + it.steps.len())));
    &split.training[..before.take_while(|&steps| steps < MAX_STEPS).count()]
}

/// A machine of one state, whose labels are the steps that the search sees.
pub(in crate::analysis::mining::from_logs) fn alphabet(split: &Split<'_>) -> Machine {
    let mut builder = MachineBuilder::default();
    (builder.inputs, builder.outputs) =
        (split.excerpt.vocabulary.inputs.clone(), split.excerpt.vocabulary.outputs.clone());
    let (state, unknown) = (builder.states.add(""), builder.outputs.add(UNKNOWN));
    for step in searched(split).iter().flat_map(|session| split.excerpt.steps_of(session)) {
        builder.add(state, label(&step.observed(), unknown), state, ());
    }
    builder.finish(state).0
}

fn label(step: &Observed, unknown: OutputId) -> Label {
    Label {
        input: step.input as usize,
        output: step.output.map_or(unknown, |id| id as usize),
        time: None,
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(split: &'a Split<'_>, alphabet: &'a Machine) -> Self {
        let (sessions, unknown) = (searched(split), alphabet.outputs.count() - 1);
        let numbers: FxHashMap<_, _> = alphabet.labels.iter().zip(0_u32..).collect();
        let steps: Vec<_> = sessions
            .iter()
            .flat_map(|it| split.excerpt.steps_of(it))
            .map(|it| it.observed())
            .collect();
        let sampled = |step: &Observed| SampledStep {
            label: numbers[&label(step, unknown)],
            input: step.input,
            own: 1.0,
            score: 0.0,
        };
        let firsts = |is_first: fn(&Stretch) -> bool| {
            Vec::from_iter(sessions.iter().flat_map(|it| {
                it.steps.clone().map(move |at| at == it.steps.start && is_first(it))
            }))
        };
        let mut sample = Sample::of(
            alphabet,
            steps.iter().map(sampled).collect(),
            &firsts(|_| true),
            Vec::new(),
        );
        let anchors = firsts(|session| !session.is_partial);
        sample.firsts = Steps::such_that(steps.len(), |at| anchors[at]);

        let (mut counts, mut labels_of) =
            (vec![0; alphabet.labels.len()], vec![Vec::new(); alphabet.inputs.count()]);
        sample.steps.iter().for_each(|step| counts[step.label as usize] += 1);
        for (index, label) in
            alphabet.labels.iter().enumerate().filter(|(_, label)| label.output != unknown)
        {
            labels_of[label.input].push((index, counts[index]));
        }
        let paces = steps
            .iter()
            .map(|step| step.duration.map_or(0.0, |it| (it.0 as f32).ln_1p()))
            .collect();
        let (baseline, contexts, guarded, candidates) = Default::default();
        Self {
            alphabet,
            sample,
            sessions,
            steps,
            paces,
            labels_of,
            baseline,
            contexts,
            guarded,
            candidates,
        }
    }

    pub(super) fn commonest_guards(&self) -> Vec<Guard> {
        // Under `output next` an output only repeats the input that follows.
        let outputs_tell = !self.steps.iter().any(|step| step.is_unanswered);
        let mut counts = FxHashMap::<Guard, u32>::default();
        for (step, sampled) in self.steps.iter().zip(&self.sample.steps) {
            let guards = Guard::all_for(&self.alphabet.labels[sampled.label as usize]);
            let known =
                if outputs_tell && step.output.is_some() { &guards[..] } else { &guards[..1] };
            known.iter().for_each(|guard| *counts.entry(*guard).or_default() += 1);
        }
        // A guard that matches just what a plainer one does adds nothing.
        let is_plainest = |guard: &Guard, count: u32| match (guard.input, guard.output) {
            (Some(_), Some(_)) => counts[&Guard { output: None, ..*guard }] > count,
            (None, output) => counts
                .iter()
                .all(|(other, n)| other.input.is_none() || other.output != output || *n < count),
            _ => true,
        };
        let mut guards: Vec<_> =
            counts.iter().map(|(guard, count)| (Reverse(*count), *guard)).collect();
        guards.sort_unstable();
        guards
            .into_iter()
            .filter(|(count, guard)| is_plainest(guard, count.0))
            .map(|it| it.1)
            .take(MAX_GUARDS)
            .collect()
    }
}
