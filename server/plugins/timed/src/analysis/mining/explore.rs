//! Grows premises from their start, the most promising first, until a set effort is spent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use tacit_engine::jobs::Exhausted;

use super::fence::fences;
use super::miner::{Context, Miner};
use super::premise::{Guard, Part, Premise};
use super::regions::RegionId;
use crate::model::InputId;

// Guesses. On learnt models of real protocols, mean coverage hardly moved with effort or breadth.
const BASE_EFFORT: usize = 6_000_000;
const EFFORT_PER_TRANSITION: usize = 1000;
const MAX_EFFORT: usize = 100_000_000;
/// How many steps are tried as the first of a premise, and after any other.
const BREADTH: (usize, usize) = (256, 24);
const MAX_STARS: usize = 2;
const MAX_PARTS: usize = 64;
/// How much a premise's frequency makes it worth extending, beside what it already tells.
const WEIGHT_OF_FREQUENCY: f32 = 0.01;

/// The tightest conclusion about an input, or about any, after one of [`Found::contexts`].
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) context: usize,
    pub(super) input: Option<InputId>,
    pub(super) gain: f32,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) contexts: Vec<Context>,
    pub(super) candidates: Vec<Candidate>,
}

struct Explorer<'a, 'b> {
    miner: &'a mut Miner<'b>,
    found: Found,
    /// What each input's conclusion admits with no premise.
    baseline: Vec<u32>,
    by_region: FxHashMap<RegionId, Vec<usize>>,
    /// A promise, as the bits of a positive float, and a context.
    queue: BinaryHeap<(u32, Reverse<usize>)>,
}

pub(super) fn explore(miner: &mut Miner<'_>) -> Result<Found, Exhausted> {
    let effort = BASE_EFFORT + EFFORT_PER_TRANSITION * miner.machine.transitions.len();
    let starts =
        [false, true].map(|is_anchored| miner.context(&Premise { is_anchored, parts: Vec::new() }));
    let baseline = miner.regions.answers(starts[0].region).by_input.clone();
    let (found, by_region, queue) = Default::default();
    let mut explorer = Explorer { miner, found, baseline, by_region, queue };
    for start in starts {
        explorer.consider(start);
    }
    while let Some((_, Reverse(index))) = explorer.queue.pop() {
        let context = explorer.found.contexts[index].clone();
        for part in explorer.continuations(&context) {
            if explorer.miner.work > effort.min(MAX_EFFORT) {
                return Ok(explorer.found);
            }
            let longer = explorer.miner.extend(&context, part);
            explorer.consider(longer);
            explorer.miner.charge()?;
        }
    }
    Ok(explorer.found)
}

impl Explorer<'_, '_> {
    fn consider(&mut self, context: Context) {
        // Another premise that tells as much wherever this one matches makes it pointless.
        let alike = self.by_region.entry(context.region).or_default();
        self.miner.work += 8 * alike.len();
        let covers = |other: &Context| {
            let can_take_star = |it: &Context| !it.premise.parts.last().is_some_and(Part::is_star);
            context.matches.is_subset(&other.matches)
                && (can_take_star(other) || !can_take_star(&context))
        };
        if alike.iter().any(|&other| covers(&self.found.contexts[other])) {
            return;
        }
        let index = self.found.contexts.len();
        alike.push(index);

        let answers = self.miner.regions.answers(context.region);
        let sample = &self.miner.sample;
        let mut gains = vec![0.0; answers.by_input.len()];
        let (mut news, mut frequency) = (0.0, 0);
        context.matches.and(&sample.open).for_each(|at| {
            let step = sample.steps[at];
            let gain = step.gain(&answers.by_input);
            gains[step.input as usize] += gain;
            news += gain - step.gain(&self.baseline);
            frequency += 1;
        });
        self.miner.work += 3 * frequency + gains.len();

        let is_empty = context.premise == Premise::default();
        let tells_more =
            |input: InputId| is_empty || answers.by_input[input] < self.baseline[input];
        let mut gains: Vec<_> = (gains.into_iter().enumerate())
            .filter(|&(input, _)| tells_more(input))
            .map(|(input, gain)| (Some(input), gain))
            .collect();
        if answers.for_any_input.is_some() {
            gains.push((None, self.miner.gain(&context, None)));
        }
        let useful = gains.into_iter().filter(|&(_, gain)| gain > 0.0);
        self.found.candidates.extend(useful.map(|(input, gain)| Candidate {
            context: index,
            input,
            gain,
        }));

        let promise = match context.premise.parts.len() {
            0 => f32::MAX,
            // What a step cannot improve may still lead to one that can be.
            length => (news + WEIGHT_OF_FREQUENCY * (frequency + 1) as f32) / length as f32,
        };
        if context.premise.parts.len() < MAX_PARTS {
            self.queue.push((promise.to_bits(), Reverse(index)));
        }
        self.found.contexts.push(context);
    }

    fn continuations(&mut self, context: &Context) -> Vec<Part> {
        let parts = &context.premise.parts;
        let is_empty = context.premise == Premise::default();
        let stars = parts.iter().filter(|part| part.is_star()).count();
        let mut continuations = Vec::new();
        if !is_empty && stars < MAX_STARS && !parts.last().is_some_and(Part::is_star) {
            continuations
                .extend(fences(self.miner, context, &self.baseline).into_iter().map(Part::Except));
        }
        let steps = self.frequent_steps(context).into_iter().map(Part::Step);
        continuations.extend(steps.take(if is_empty { BREADTH.0 } else { BREADTH.1 }));
        continuations
    }

    /// The steps that follow a premise in the sample, the most frequent first.
    fn frequent_steps(&mut self, context: &Context) -> Vec<Guard> {
        let (labels, sample) = (&self.miner.machine.labels, &self.miner.sample);
        let mut by_label = vec![0; labels.len()];
        context
            .matches
            .and(&sample.followed)
            .for_each(|at| by_label[sample.steps[at].label as usize] += 1);
        let total: usize = by_label.iter().sum();
        self.miner.work += total + 4 * labels.len();

        let mut counts = FxHashMap::<Guard, usize>::default();
        for (label, count) in labels.iter().zip(by_label).filter(|&(_, count)| count > 0) {
            for guard in Guard::all_for(label) {
                *counts.entry(guard).or_default() += count;
            }
        }
        counts.extend((total > 0).then_some((Guard::ANY, total)));
        let mut guards: Vec<_> = counts.into_iter().collect();
        let vagueness = |guard: Guard| (guard.output.is_some(), guard.input.is_none());
        guards.sort_unstable_by_key(|&(guard, count)| (Reverse(count), vagueness(guard), guard));
        guards.into_iter().map(|(guard, _)| guard).collect()
    }
}
