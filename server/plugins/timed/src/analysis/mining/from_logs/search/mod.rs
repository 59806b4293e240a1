//! Searches for premises after which an input has fewer outputs, or is quicker, than elsewhere.

mod start;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};

pub(super) use self::start::alphabet;
use super::super::premise::{Guard, Part, Premise};
use super::super::sample::{Sample, Steps};
use super::caution::{credible, upper_bound};
use super::deadlines::pairs;
use super::trial::{MAX_OUTPUTS, Split};
use crate::analysis::excerpt::Stretch;
use crate::analysis::observer::Observed;
use crate::model::{Claim, Deadline, InputId, Machine, OutputId, Time};

/// How many premises are grown further in each round after the first.
const BEAMS: [usize; 3] = [16, 8, 8];
const LEAST_CHECKS: u32 = 6;
/// A premise earns a time bound of its own if that is at most this share of the input's.
const QUICKER: f32 = 0.5;
const LEAST_TIMED_CHECKS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aspect {
    Output,
    Duration,
    Deadline,
}

impl Aspect {
    pub(super) const ALL: [Self; 3] = [Self::Output, Self::Duration, Self::Deadline];

    pub(super) fn weight(self) -> f64 {
        [4.0, 2.0, 1.0][self as usize]
    }
}

pub(super) struct Candidate {
    pub(super) aspect: Aspect,
    /// How many outputs it admits, or its bound.
    pub(super) looseness: f32,
    pub(super) size: usize,
    context: usize,
    /// The step that is checked, or a deadline's trigger.
    guard: Guard,
    response: Option<InputId>,
}

/// What one input does after a premise.
#[derive(Clone, Copy, Default)]
struct Conclusion {
    checks: u32,
    outputs: Option<usize>,
    /// The mean of the logarithms of its durations, which outliers hardly move.
    pace: f32,
    bound: Option<Time>,
}

pub(super) struct Search<'a> {
    alphabet: &'a Machine,
    sample: Sample<'a>,
    pub(super) sessions: &'a [Stretch],
    pub(super) steps: Vec<Observed>,
    paces: Vec<f32>,
    /// For each input, its labels with a known output, and how often each comes.
    labels_of: Vec<Vec<(usize, u32)>>,
    baseline: FxHashMap<InputId, Conclusion>,
    contexts: Vec<(Premise, Steps)>,
    /// The steps of each guard that a candidate has.
    guarded: FxHashMap<Guard, Steps>,
    pub(super) candidates: Vec<Candidate>,
}

impl<'a> Search<'a> {
    pub(super) fn run(
        split: &'a Split<'_>,
        alphabet: &'a Machine,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let mut search = Self::new(split, alphabet);
        let guards = search.commonest_guards();
        let (floating, anchored) =
            (Premise::default(), Premise { is_anchored: true, parts: Vec::new() });
        search.baseline = search.conclusions(&search.sample.all.clone()).into_iter().collect();
        let step = |guard: &Guard| Part::Step(*guard);
        let mut starts = vec![anchored.clone()];
        starts.extend(guards.iter().map(|guard| floating.followed_by(step(guard))));
        let fenced = starts.iter().flat_map(|start| {
            guards.iter().map(|guard| start.followed_by(Part::Except(vec![*guard])))
        });
        let mut round: Vec<_> =
            [floating].into_iter().chain(starts.clone()).chain(fenced).collect();

        let (mut tried, mut best) = (FxHashSet::default(), vec![0.0; search.steps.len()]);
        for beam in BEAMS.into_iter().chain([0]) {
            let mut promising = Vec::new();
            for premise in round.drain(..).filter(|premise| tried.insert(premise.clone())) {
                budget.spend(search.steps.len())?;
                promising.push((search.consider(&premise, &mut best), premise));
            }
            promising.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, premise) in promising.iter().take(beam) {
                round.extend(guards.iter().flat_map(|&guard| grown(premise, guard)));
            }
            // Two steps may tell what neither does alone.
            round.extend(
                starts
                    .drain(..)
                    .take(12)
                    .flat_map(|start| guards.iter().map(move |it| start.followed_by(step(it)))),
            );
        }

        let mut inputs = Vec::from_iter(search.baseline.keys().copied());
        inputs.sort_by_key(|input| (Reverse(search.baseline[input].checks), *input));
        for (guard, response) in pairs(split.excerpt, search.sessions, inputs) {
            search.add(Candidate {
                aspect: Aspect::Deadline,
                looseness: 1.0,
                size: 0,
                context: 0,
                guard,
                response: Some(response),
            });
        }
        Ok(search)
    }

    fn matches(&mut self, premise: &Premise) -> Steps {
        let start =
            if premise.is_anchored { &self.sample.firsts } else { &self.sample.all }.clone();
        premise.parts.iter().fold(start, |before, part| self.sample.after(&before, part))
    }

    fn conclusions(&mut self, matches: &Steps) -> Vec<(InputId, Conclusion)> {
        let mut counts = vec![(0, 0.0); self.alphabet.labels.len()];
        matches.for_each(|at| {
            let (count, paces) = &mut counts[self.sample.steps[at].label as usize];
            (*count, *paces) = (*count + 1, *paces + self.paces[at]);
        });
        let mut by_input = FxHashMap::<InputId, Conclusion>::default();
        for (label, &(count, paces)) in
            self.alphabet.labels.iter().zip(&counts).filter(|(_, it)| it.0 > 0)
        {
            let sum = by_input.entry(label.input).or_default();
            (sum.checks, sum.pace) = (sum.checks + count, sum.pace + paces);
        }
        let mut conclusions: Vec<_> =
            by_input.into_iter().filter(|(_, it)| it.checks >= LEAST_CHECKS).collect();
        conclusions.sort_by_key(|(input, _)| *input);
        for (input, conclusion) in &mut conclusions {
            let labels = self.labels_of[*input]
                .iter()
                .map(|&(label, anywhere)| ((), counts[label].0, anywhere));
            let is_answered = labels.clone().any(|(_, here, _)| here > 0);
            conclusion.outputs =
                is_answered.then(|| credible(labels).count()).filter(|&it| it <= MAX_OUTPUTS);
            conclusion.pace /= conclusion.checks as f32;
            let is_quicker = |usual: &Conclusion| {
                conclusion.checks >= LEAST_TIMED_CHECKS
                    && conclusion.pace < usual.pace + QUICKER.ln()
            };
            if self.baseline.get(input).is_none_or(is_quicker) {
                let mut times = Vec::new();
                let checks =
                    matches.and(self.sample.matching(Guard { input: Some(*input), output: None }));
                checks.for_each(|at| times.extend(self.steps[at].duration));
                conclusion.bound = upper_bound(&mut times);
            }
        }
        conclusions
    }

    /// Adds a premise's candidates. Gives its promise: mostly what it adds to the `best` that any
    /// step has had so far.
    fn consider(&mut self, premise: &Premise, best: &mut [f32]) -> f32 {
        let (matches, is_empty) = (self.matches(premise), *premise == Premise::default());
        let (context, size, known) = (self.contexts.len(), premise.size(), self.candidates.len());
        let mut worth = vec![0.0; self.labels_of.len()];
        for (input, own) in self.conclusions(&matches) {
            let own = if is_empty { self.baseline[&input] } else { own };
            let (usual, guard) =
                (self.baseline[&input], Guard { input: Some(input), output: None });
            let outputs = own
                .outputs
                .map(|count| (count as f32, usual.outputs.unwrap_or(MAX_OUTPUTS + 1) as f32, 1.0));
            let bound = own
                .bound
                .zip(usual.bound)
                .map(|(own, usual)| (own.0 as f32, usual.0 as f32, QUICKER));
            for (aspect, found) in [(Aspect::Output, outputs), (Aspect::Duration, bound)] {
                if let Some((looseness, usual, _)) =
                    found.filter(|(own, usual, least)| is_empty || *own < usual * least)
                {
                    worth[input] += aspect.weight() as f32 * (1.0 - looseness / usual);
                    self.add(Candidate { aspect, looseness, size, context, guard, response: None });
                }
            }
        }
        if self.candidates.len() == known && !is_empty {
            return 0.0;
        }
        let mut promise = 0.0;
        matches.for_each(|at| {
            let worth = worth[self.steps[at].input as usize];
            promise += (worth - best[at]).max(0.0) + 0.1 * worth;
            best[at] = best[at].max(worth);
        });
        self.contexts.push((premise.clone(), matches));
        promise
    }

    fn add(&mut self, candidate: Candidate) {
        self.guarded.entry(candidate.guard).or_insert_with(|| {
            let steps = self.sample.matching(candidate.guard);
            steps.and(&Steps::such_that(self.steps.len(), |at| !self.steps[at].is_unanswered))
        });
        self.candidates.push(candidate);
    }

    pub(super) fn checks(&self, candidate: &Candidate) -> Steps {
        self.contexts[candidate.context].1.and(&self.guarded[&candidate.guard])
    }

    pub(super) fn outputs_of(&self, input: u32) -> impl Iterator<Item = OutputId> {
        self.labels_of[input as usize].iter().map(|&(label, _)| self.alphabet.labels[label].output)
    }

    /// Takes things out of a candidate's premise for as long as it stays as tight, wherever it was checked.
    pub(super) fn simplify(&mut self, index: usize) {
        'simplify: loop {
            let Candidate { aspect, looseness, context, guard, .. } = self.candidates[index];
            let checks = self.checks(&self.candidates[index]);
            let (simpler, size) = (self.contexts[context].0.simpler(), self.candidates[index].size);
            for premise in simpler.into_iter().filter(|premise| premise.size() < size) {
                let matches = self.matches(&premise);
                let is_as_tight = |(input, own): &(InputId, Conclusion)| {
                    let own = if aspect == Aspect::Output {
                        own.outputs.map(|it| it as f32)
                    } else {
                        own.bound.map(|it| it.0 as f32)
                    };
                    Some(*input) == guard.input && own.is_some_and(|own| own <= looseness)
                };
                if checks.is_subset(&matches) && self.conclusions(&matches).iter().any(is_as_tight)
                {
                    (self.candidates[index].context, self.candidates[index].size) =
                        (self.contexts.len(), premise.size());
                    self.contexts.push((premise, matches));
                    continue 'simplify;
                }
            }
            return;
        }
    }

    /// With a conclusion that admits everything.
    pub(super) fn draft(&self, index: usize) -> Claim {
        let Candidate { context, guard, response, .. } = self.candidates[index];
        if response.is_none() {
            return Claim::Invariant(Shared::new(
                self.contexts[context].0.to_draft(self.alphabet, guard.input),
            ));
        }
        let [trigger, response] =
            [guard, Guard { input: response, output: None }].map(|it| it.to_step(self.alphabet));
        Claim::Deadline(Shared::new(Deadline { trigger, response, within: Time::INFINITE }))
    }
}

/// The premises that say one step more: at the end, at the start, or among the last star's exceptions.
fn grown(premise: &Premise, guard: Guard) -> Vec<Premise> {
    let mut grown = vec![premise.followed_by(Part::Step(guard))];
    if !premise.is_anchored {
        grown.push(Premise {
            parts: [&[Part::Step(guard)], &premise.parts[..]].concat(),
            is_anchored: false,
        });
    }
    let mut fenced = premise.clone();
    match fenced.parts.last_mut() {
        Some(Part::Except(guards)) => {
            guards.push(guard);
            guards.sort_unstable();
            guards.dedup();
        }
        _ => fenced.parts.push(Part::Except(vec![guard])),
    }
    grown.push(fenced);
    grown
}
