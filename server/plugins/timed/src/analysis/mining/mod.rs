//! Finds the invariants that add the most coverage.
//!
//! Each round draws a sample of sessions, searches premises against it ([`explore`]) and picks a
//! few ([`pick`]). The sample only proposes: every pick is proven by the verdict search, and
//! ranked by the coverage that it really adds.

mod explore;
mod fence;
mod from_logs;
mod miner;
mod pick;
mod premise;
mod regions;
mod sample;

use tacit_engine::jobs::{Budget, Exhausted};

pub use self::from_logs::{LogMined, MAX_MINED_STEPS, mine_log};
use self::miner::Miner;
use self::sample::Sample;
use super::coverage::{MAX_OFFERED, Monitor, Profile, Walk, profile};
use super::verdict::{Verdict, decide};
use crate::model::{Interval, Invariant, Machine, Outputs, Pattern, User};

/// Suggestions that one round yields. Fixed, so that asking for fewer gives the first of the same.
const ROUND: usize = 10;
/// A gain below this is taken for rounding.
const LEAST_GAIN: f64 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub top: usize,
    /// Stop on reaching this coverage.
    pub coverage: f64,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Mined {
    /// Of the accepted invariants alone.
    pub coverage: f64,
    pub sessions: f64,
    /// Best first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub invariant: Invariant,
    pub gain: f64,
    /// With this one and those above it.
    pub coverage: f64,
}

/// The `accepted` invariants must hold. With no user, the uniform one.
pub fn mine(
    machine: &Machine,
    user: Option<&User>,
    accepted: &[&Invariant],
    request: Request,
    budget: &mut Budget,
) -> Result<Mined, Exhausted> {
    let walk = Walk::new(machine, user, budget)?;
    let mut random = fastrand::Rng::with_seed(request.seed);
    let mut mined: Option<Mined> = None;
    loop {
        let earlier = mined.as_ref().map_or(&[][..], |mined| &mined.suggestions);
        let known = accepted.iter().copied().chain(earlier.iter().map(|it| &it.invariant));
        let round = round(&walk, &known.collect::<Vec<_>>(), request, &mut random, budget)?;
        let is_dry = round.suggestions.is_empty();
        let all = match &mut mined {
            Some(mined) => {
                mined.suggestions.extend(round.suggestions);
                mined
            }
            None => mined.insert(round),
        };
        if is_dry || request.is_met_by(all.coverage, &all.suggestions) {
            break;
        }
    }
    let mut mined = mined.expect("the loop runs a round before it ends");

    // A later round may find what an earlier one should have.
    if mined.suggestions.len() > ROUND {
        let best = mined.suggestions.drain(..mined.suggestions.len().min(MAX_OFFERED));
        let best: Vec<_> = best.map(|suggestion| suggestion.invariant).collect();
        let profile = profile(&walk, accepted, &Vec::from_iter(&best), request.seed, budget)?;
        mined.suggestions.splice(..0, rank(profile, best));
    }
    let suggestions = &mut mined.suggestions;
    let needed = (0..suggestions.len())
        .find(|&count| request.is_met_by(mined.coverage, &suggestions[..count]));
    suggestions.truncate(needed.unwrap_or(usize::MAX));
    Ok(mined)
}

impl Request {
    fn is_met_by(self, before: f64, suggestions: &[Suggestion]) -> bool {
        let coverage = suggestions.last().map_or(before, |last| last.coverage);
        suggestions.len() >= self.top || coverage + LEAST_GAIN >= self.coverage
    }
}

fn round(
    walk: &Walk<'_>,
    known: &[&Invariant],
    request: Request,
    random: &mut fastrand::Rng,
    budget: &mut Budget,
) -> Result<Mined, Exhausted> {
    let monitor = Monitor::new(walk, known, &[], budget)?;
    let sample = Sample::draw(walk, &monitor, random, budget)?;
    let mut miner = Miner::new(walk, sample, budget);
    let found = explore::explore(&mut miner)?;
    let mut offered = Vec::new();
    for draft in pick::pick(&mut miner, found, ROUND)? {
        offered.extend(with_tightest_conclusion(walk.machine, draft, budget)?);
    }
    let profile = profile(walk, known, &Vec::from_iter(&offered), request.seed, budget)?;
    let (coverage, sessions) = (profile.coverage(), profile.sessions);
    Ok(Mined { coverage, sessions, suggestions: rank(profile, offered).take(ROUND).collect() })
}

/// `draft` has a conclusion that admits everything.
fn with_tightest_conclusion(
    machine: &Machine,
    draft: Invariant,
    budget: &mut Budget,
) -> Result<Option<Invariant>, Exhausted> {
    Ok(match decide(machine, &draft, budget).verdict {
        Verdict::Holds(tightest) => {
            let names =
                tightest.outputs.iter().map(|&id| Pattern::Name(machine.outputs[id].into()));
            let last = tightest.last.unwrap_or(Interval::ANY);
            Some(Invariant { outputs: Outputs::of(names), last, ..draft })
        }
        Verdict::Undecided => return Err(Exhausted),
        _ => None,
    })
}

/// By gain over those ranked above. Ties go to the shorter.
fn rank(mut profile: Profile, offered: Vec<Invariant>) -> impl Iterator<Item = Suggestion> {
    let mut left: Vec<_> = offered.into_iter().enumerate().collect();
    left.sort_by_cached_key(|(_, it)| (it.premise.len(), it.mentions().count(), it.is_anchored));
    std::iter::from_fn(move || {
        let gains: Vec<_> = left.iter().map(|(offer, _)| profile.gain(*offer)).collect();
        let best = gains.iter().copied().fold(0.0, f64::max);
        let place =
            gains.iter().position(|&gain| gain > LEAST_GAIN && gain + LEAST_GAIN >= best)?;
        let (offer, invariant) = left.remove(place);
        profile.accept(offer);
        Some(Suggestion { invariant, gain: gains[place], coverage: profile.coverage() })
    })
}

#[cfg(test)]
mod tests;
