//! Gives a draft its conclusion from the training sessions, and tries that on the held-out ones.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tacit_engine::Shared;

use super::caution::{credible, safe_share, upper_bound};
use super::deadlines::delays;
use super::search::Aspect;
use crate::analysis::excerpt::{Excerpt, Stretch};
use crate::analysis::monitor::{Monitor, Tally};
use crate::analysis::observer::Observed;
use crate::model::{Claim, Deadline, Interval, Invariant, Outputs, Pattern, Rule, Share};

/// With fewer sessions than this, they are cut into pieces so that some can be held out.
const LEAST_SESSIONS: usize = 9;
const LEAST_PIECE: usize = 8;
/// More outputs than this are more likely data than answers.
pub(super) const MAX_OUTPUTS: usize = 16;
/// An output that an input gave only this often tells that there are others still to be seen.
const RARE: u32 = 2;

/// An output set that is wrong more often than this says little.
const MAX_SURPRISES: f64 = 0.03;
const AMPLE_CHECKS: u64 = 100;

pub(super) struct Split<'a> {
    pub(super) excerpt: &'a Excerpt,
    pub(super) training: Vec<Stretch>,
    held_out: Vec<Stretch>,
    /// How often each input had each output in training.
    outputs: FxHashMap<u32, BTreeMap<u32, u32>>,
}

#[derive(Clone)]
pub(super) struct Tried {
    pub(super) claim: Claim,
    pub(super) looseness: f32,
    pub(super) violated: u64,
    /// What it can safely promise, if it is not to be exact.
    pub(super) share: Option<Share>,
    /// Whether its premise matched too seldom to show that it has no exceptions.
    pub(super) is_thin: bool,
    /// On the held-out sessions.
    pub(super) passes: bool,
}

fn count_outputs(excerpt: &Excerpt, sessions: &[Stretch]) -> FxHashMap<u32, BTreeMap<u32, u32>> {
    let mut counts = FxHashMap::<u32, BTreeMap<u32, u32>>::default();
    for step in sessions.iter().flat_map(|session| excerpt.steps_of(session)) {
        if let Some(output) = step.observed().output {
            *counts.entry(step.input).or_default().entry(output).or_default() += 1;
        }
    }
    counts
}

impl<'a> Split<'a> {
    pub(super) fn of(excerpt: &'a Excerpt) -> Self {
        let length = match excerpt.sessions.len() {
            ..LEAST_SESSIONS => (excerpt.steps.len() / (3 * LEAST_SESSIONS)).max(LEAST_PIECE),
            _ => usize::MAX / 2,
        };
        let pieces = excerpt.sessions.iter().flat_map(|session| session.pieces(length));
        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for (index, piece) in pieces.enumerate() {
            if index % 3 == 2 { &mut held_out } else { &mut training }.push(piece);
        }
        Self { excerpt, outputs: count_outputs(excerpt, &training), training, held_out }
    }

    pub(super) fn has_rare_outputs(&self) -> bool {
        let counts = count_outputs(self.excerpt, &self.excerpt.sessions);
        counts
            .values()
            .any(|outputs| outputs.len() > 1 && outputs.values().any(|&count| count <= RARE))
    }

    /// `None` if the training sessions support no conclusion.
    pub(super) fn try_out(&self, draft: &Claim, aspect: Aspect) -> Option<Tried> {
        let (claim, looseness, novelty) = match draft {
            Claim::Invariant(draft) => {
                let (invariant, looseness, novelty) = self.conclude(draft, aspect)?;
                (Claim::Invariant(Shared::new(invariant)), looseness, novelty)
            }
            Claim::Deadline(draft) => {
                let within = upper_bound(&mut delays(self.excerpt, &self.training, draft))?;
                (Claim::Deadline(Shared::new(Deadline { within, ..(**draft).clone() })), 1.0, 0.0)
            }
        };
        let rules = [Rule { claim: claim.clone(), share: Share::ALL }];
        let mut sessions = 0;
        let [training, held_out] = [&self.training, &self.held_out].map(|part| {
            let mut monitor = Monitor::new(&rules, None);
            let record = |monitor: &Monitor<'_>| {
                let Tally { checked, violated, unjudged, .. } = monitor.findings.tallies[0];
                (checked + unjudged, violated + unjudged)
            };
            for session in part.chunks(1) {
                let before = record(&monitor);
                self.excerpt.replay(session, &mut monitor, |_| {});
                sessions += u64::from(record(&monitor) != before);
            }
            record(&monitor)
        });
        let (checked, violated) = (training.0 + held_out.0, training.1 + held_out.1);
        // The conclusion was fitted to the training sessions, so they flatter it.
        let rate = |(checked, violated): (u64, u64)| violated as f64 / checked.max(1) as f64;
        let rate = rate(training).max(rate(held_out)).max(novelty);
        let share = safe_share(rate, checked, sessions)
            .filter(|_| aspect != Aspect::Output || rate <= MAX_SURPRISES);
        let is_exact = aspect == Aspect::Output && violated == 0;
        let promised = if is_exact { Some(Share::ALL) } else { share };
        let passes =
            held_out.0 > 0 && promised.is_some_and(|it| it.tolerates(held_out.1, held_out.0));
        let has_premise = matches!(&claim, Claim::Invariant(it) if !it.premise.is_empty());
        let is_thin = has_premise && checked < AMPLE_CHECKS;
        Some(Tried { claim, looseness, violated, share, is_thin, passes })
    }

    /// With how loose it is, and the chance of an output that is new, going by those seen just once.
    fn conclude(&self, draft: &Invariant, aspect: Aspect) -> Option<(Invariant, f32, f64)> {
        let steps = self.checked_steps(draft);
        if aspect == Aspect::Duration {
            let high =
                upper_bound(&mut Vec::from_iter(steps.iter().filter_map(|step| step.duration)))?;
            return Some((
                Invariant { last: Interval { high, ..Interval::ANY }, ..draft.clone() },
                high.0 as f32,
                0.0,
            ));
        }
        let mut here = FxHashMap::<u32, u32>::default();
        steps
            .iter()
            .filter_map(|step| step.output)
            .for_each(|output| *here.entry(output).or_default() += 1);
        let novelty =
            here.values().filter(|&&count| count == 1).count() as f64 / steps.len() as f64;
        let anywhere = self.outputs.get(&steps.first()?.input)?.iter();
        let counts = anywhere.map(|(&id, &count)| (id, here.get(&id).copied().unwrap_or(0), count));
        let mut names: Vec<_> =
            credible(counts).map(|id| &self.excerpt.vocabulary.outputs[id as usize]).collect();
        names.sort_unstable();
        let outputs = Outputs::of(names.iter().map(|&name| Pattern::Name(name.into())));
        (1..=MAX_OUTPUTS)
            .contains(&names.len())
            .then(|| (Invariant { outputs, ..draft.clone() }, names.len() as f32, novelty))
    }

    fn checked_steps(&self, draft: &Invariant) -> Vec<Observed> {
        let rules = [Rule::exact(draft.clone())];
        let (mut monitor, mut checked) = (Monitor::new(&rules, None), Vec::new());
        let mut steps = self.training.iter().flat_map(|session| self.excerpt.steps_of(session));
        self.excerpt.replay(&self.training, &mut monitor, |monitor| {
            let is_checked = monitor.findings.tallies[0].checked > checked.len() as u64;
            checked.extend(steps.next().filter(|_| is_checked).map(|step| step.observed()));
        });
        checked
    }
}
