//! Mines rules from sessions alone, with no machine to prove them on.
//!
//! Two thirds of the sessions propose rules, which are ranked by gain. The rest are held out, and a
//! rule stays only if it passes on them too. A step can be checked in its output, in its duration
//! and by a deadline. For each it scores a/b, where b is how loose the tightest rule checked there
//! is, and a how loose the tightest that was found.

mod caution;
mod deadlines;
mod search;
mod trial;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tacit_engine::jobs::{Budget, Exhausted};

use self::search::{Aspect, Candidate, Search};
use self::trial::{Split, Tried};
use super::Request;
use crate::analysis::excerpt::Excerpt;
use crate::analysis::monitor::Monitor;
use crate::model::{Claim, Outputs, Rule, Share, Time};

/// A longer log is sampled.
pub const MAX_MINED_STEPS: usize = 1 << 19;
/// A gain below this is not worth a line.
const LEAST_GAIN: f64 = 5e-4;
/// The share of its gain that a candidate forfeits for each unit of its size.
const COST_OF_SIZE: f64 = 0.01;
/// How many candidates are tried on all the sessions for each rule that is wanted.
const TRIALS_PER_RULE: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct LogMined {
    /// Of the accepted rules alone.
    pub coverage: f64,
    pub sessions: f64,
    /// Best first, each with its gain.
    pub rules: Vec<(Rule, f64)>,
}

/// For each aspect and sampled step.
struct Scores {
    tightest: [Vec<f32>; 3],
    scores: [Vec<f32>; 3],
    possible: f64,
}

impl Scores {
    fn new(search: &Search<'_>) -> Self {
        let count = search.steps.len();
        let mut tightest = [(); 3].map(|()| vec![f32::INFINITY; count]);
        for candidate in &search.candidates {
            let tightest = &mut tightest[candidate.aspect as usize];
            search
                .checks(candidate)
                .for_each(|at| tightest[at] = tightest[at].min(candidate.looseness));
        }
        let steps = || search.steps.iter();
        let counts = [
            steps().filter(|step| step.output.is_some()).count(),
            steps().filter(|step| step.duration.is_some()).count(),
            tightest[Aspect::Deadline as usize].iter().filter(|it| it.is_finite()).count(),
        ];
        let possible =
            Aspect::ALL.into_iter().map(|it| it.weight() * counts[it as usize] as f64).sum::<f64>();
        Self { tightest, scores: [(); 3].map(|()| vec![0.0; count]), possible: possible.max(1.0) }
    }

    fn rise(&self, aspect: Aspect, at: usize, looseness: f32) -> f32 {
        ((self.tightest[aspect as usize][at] / looseness).min(1.0)
            - self.scores[aspect as usize][at])
            .max(0.0)
    }

    fn gain(&self, search: &Search<'_>, candidate: &Candidate) -> f64 {
        let mut gain = 0.0;
        search
            .checks(candidate)
            .for_each(|at| gain += f64::from(self.rise(candidate.aspect, at, candidate.looseness)));
        gain * candidate.aspect.weight() / self.possible
    }

    fn raise(&mut self, aspect: Aspect, at: usize, looseness: f32) {
        self.scores[aspect as usize][at] += self.rise(aspect, at, looseness);
    }

    fn coverage(&self) -> f64 {
        let sum = |aspect: Aspect| {
            self.scores[aspect as usize].iter().map(|&it| f64::from(it)).sum::<f64>()
        };
        (Aspect::ALL.into_iter().map(|it| it.weight() * sum(it)).sum::<f64>() / self.possible)
            .min(1.0)
    }

    /// Counts rules in, and gives the share of sessions that they check at every step.
    fn accept_all(&mut self, search: &Search<'_>, split: &Split<'_>, rules: &[Rule]) -> f64 {
        let (mut monitor, names) = (Monitor::new(rules, None), &split.excerpt.vocabulary);
        monitor.last_checked = Some(Vec::new());
        let (mut at, mut checked_sessions) = (0, 0);
        for session in search.sessions.chunks(1) {
            let mut is_checked = true;
            split.excerpt.replay(session, &mut monitor, |monitor| {
                let (step, checked) =
                    (search.steps[at], monitor.last_checked.as_deref().unwrap_or_default());
                is_checked &= step.is_unanswered || !checked.is_empty();
                for (index, rule) in rules.iter().enumerate() {
                    match &rule.claim {
                        Claim::Invariant(invariant) if checked.contains(&index) => {
                            let seen = search
                                .outputs_of(step.input)
                                .filter(|&id| invariant.outputs.matches(&names.outputs[id]));
                            if step.output.is_some() && invariant.outputs != Outputs::any() {
                                self.raise(Aspect::Output, at, seen.count().max(1) as f32);
                            }
                            if step.duration.is_some() && invariant.last.high != Time::INFINITE {
                                self.raise(
                                    Aspect::Duration,
                                    at,
                                    invariant.last.high.0.max(1) as f32,
                                );
                            }
                        }
                        Claim::Deadline(deadline)
                            if self.tightest[Aspect::Deadline as usize][at].is_finite()
                                && deadline
                                    .trigger
                                    .input
                                    .matches(&names.inputs[step.input as usize]) =>
                        {
                            self.raise(Aspect::Deadline, at, 1.0);
                        }
                        _ => {}
                    }
                }
                at += 1;
            });
            checked_sessions += usize::from(is_checked);
        }
        checked_sessions as f64 / search.sessions.len().max(1) as f64
    }
}

pub fn mine_log(
    excerpt: &Excerpt,
    accepted: &[Rule],
    request: Request,
    budget: &mut Budget,
) -> Result<LogMined, Exhausted> {
    let split = Split::of(excerpt);
    let alphabet = search::alphabet(&split);
    let mut search = Search::run(&split, &alphabet, budget)?;
    let mut scores = Scores::new(&search);
    budget.spend(accepted.len() * search.steps.len())?;
    let sessions = scores.accept_all(&search, &split, accepted);
    let mut mined = LogMined { coverage: scores.coverage(), sessions, rules: Vec::new() };

    // The bits of positive floats sort as the floats do.
    let entry = |index, candidate: &Candidate, gain: f64| {
        ((gain / (1.0 + COST_OF_SIZE * candidate.size as f64)).to_bits(), Reverse(index))
    };
    let all = search.candidates.iter().enumerate();
    let mut queue: BinaryHeap<_> =
        all.map(|(index, it)| entry(index, it, scores.gain(&search, it))).collect();
    let mut tried: Vec<Option<Tried>> = vec![None; search.candidates.len()];
    let (mut picks, mut is_noisy) = (Vec::new(), split.has_rare_outputs());
    let (mut trials, mut coverage) =
        (request.top.max(30).saturating_mul(TRIALS_PER_RULE), mined.coverage);
    // Gains only fall, so one that is up to date and still on top is the best.
    while let Some((_, Reverse(index))) =
        queue.pop().filter(|_| picks.len() < request.top && coverage < request.coverage)
    {
        let candidate = &search.candidates[index];
        let gain = scores.gain(&search, candidate);
        budget.spend(search.steps.len() / 8)?;
        if gain < LEAST_GAIN {
            continue;
        }
        if queue.peek().is_some_and(|next| entry(index, candidate, gain).0 < next.0) {
            queue.push(entry(index, candidate, gain));
        } else if let Some(pick) = tried[index].take() {
            search
                .checks(candidate)
                .for_each(|at| scores.raise(candidate.aspect, at, candidate.looseness));
            is_noisy |= candidate.aspect == Aspect::Output && pick.violated > 0;
            picks.push((pick, candidate.aspect, gain));
            coverage += gain;
        } else if let Some(left) = trials.checked_sub(1) {
            trials = left;
            budget.spend(16 * excerpt.steps.len())?;
            search.simplify(index);
            let Some(result) = split.try_out(&search.draft(index), search.candidates[index].aspect)
            else {
                continue;
            };
            let candidate = &mut search.candidates[index];
            if result.passes {
                candidate.looseness = result.looseness;
                tried[index] = Some(result);
                queue.push((u64::MAX, Reverse(index)));
            } else {
                is_noisy |= candidate.aspect == Aspect::Output;
            }
        }
    }
    mined.rules.extend(picks.into_iter().filter_map(|(pick, aspect, gain)| {
        let share = match aspect == Aspect::Output && !is_noisy {
            true => pick.share.filter(|_| pick.is_thin).unwrap_or(Share::ALL),
            false => pick.share?,
        };
        Some((Rule { claim: pick.claim, share }, gain))
    }));
    Ok(mined)
}
