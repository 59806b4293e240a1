//! Tries premises on the machine and on the sample.

use tacit_engine::jobs::{Budget, Exhausted};

use super::premise::{Guard, Part, Premise};
use super::regions::{RegionId, Regions};
use super::sample::{Sample, SampledStep, Steps};
use crate::analysis::coverage::Walk;
use crate::model::{InputId, Machine};

/// A premise, where it can leave the machine, and the sampled steps that it matches just before.
#[derive(Clone)]
pub(super) struct Context {
    pub(super) premise: Premise,
    pub(super) region: RegionId,
    pub(super) matches: Steps,
}

pub(super) struct Miner<'a> {
    pub(super) machine: &'a Machine,
    pub(super) sample: Sample<'a>,
    pub(super) regions: Regions<'a>,
    /// In units of budget.
    pub(super) work: usize,
    charged: usize,
    budget: &'a mut Budget,
}

impl SampledStep {
    /// What a conclusion that admits so many outcomes of each input would add to its score.
    pub(super) fn gain(self, admitted: &[u32]) -> f32 {
        (self.own / admitted[self.input as usize] as f32 - self.score).max(0.0)
    }
}

impl<'a> Miner<'a> {
    pub(super) fn new(walk: &'a Walk<'_>, sample: Sample<'a>, budget: &'a mut Budget) -> Self {
        Self {
            machine: walk.machine,
            sample,
            regions: Regions::new(walk),
            work: 0,
            charged: 0,
            budget,
        }
    }

    /// Pays for the work done since the last call.
    pub(super) fn charge(&mut self) -> Result<(), Exhausted> {
        self.budget.spend(self.work - std::mem::replace(&mut self.charged, self.work))
    }

    pub(super) fn context(&mut self, premise: &Premise) -> Context {
        let is_anchored = premise.is_anchored;
        let start = Context {
            premise: Premise { is_anchored, parts: Vec::new() },
            region: self.regions.start(is_anchored, &mut self.work),
            matches: if is_anchored { &self.sample.firsts } else { &self.sample.all }.clone(),
        };
        premise.parts.iter().fold(start, |context, part| self.extend(&context, part.clone()))
    }

    pub(super) fn extend(&mut self, context: &Context, part: Part) -> Context {
        self.work += 2 * context.matches.words();
        Context {
            region: self.regions.after(context.region, &part, &mut self.work),
            matches: self.sample.after(&context.matches, &part),
            premise: context.premise.followed_by(part),
        }
    }

    /// The sampled steps that an invariant checks and whose score can still rise.
    fn open_checks(&mut self, context: &Context, input: Option<InputId>) -> Steps {
        self.work += 2 * context.matches.words();
        context
            .matches
            .and(&self.sample.open)
            .and(self.sample.matching(Guard { input, output: None }))
    }

    /// The sampled gain of the tightest conclusion about `input`, or about any.
    pub(super) fn gain(&mut self, context: &Context, input: Option<InputId>) -> f32 {
        let checks = self.open_checks(context, input);
        let Some(admitted) = self.regions.answers(context.region).admitted(input) else {
            return 0.0;
        };
        let mut gain = 0.0;
        checks.for_each(|at| gain += self.sample.steps[at].gain(admitted));
        gain
    }

    /// Counts that conclusion in from now on.
    pub(super) fn accept(&mut self, context: &Context, input: Option<InputId>) {
        let checks = self.open_checks(context, input);
        let Some(admitted) = self.regions.answers(context.region).admitted(input) else { return };
        checks.for_each(|at| {
            let step = &mut self.sample.steps[at];
            step.score = step.score.max(step.own / admitted[step.input as usize] as f32);
            if step.score >= 1.0 {
                self.sample.open.remove(at);
            }
        });
    }
}
