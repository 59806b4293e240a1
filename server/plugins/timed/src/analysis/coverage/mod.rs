//! How tightly invariants check the steps that users take.
//!
//! All sessions are followed at once, as chances on triples of the user's state, the machine's and
//! what the invariants have seen. That is exact while the triples are few. When they are many,
//! the faint ones are sampled.

mod monitor;
mod outcomes;
mod walk;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tacit_engine::jobs::{Budget, Exhausted};

pub use self::monitor::{Monitor, Seen};
pub use self::outcomes::Outcomes;
pub use self::walk::{Habit, MAX_SESSION_STEPS, Move, STOP_CHANCE, Walk, habits};
use crate::model::{InputId, Invariant};

/// Up to this many moves in one step of all sessions, none is sampled.
const MAX_EXACT_MOVES: usize = 4096;
/// The chance that one sampled session stands for. The standard error is then at most a fifth of
/// a point, and far less unless single faint moves decide whole sessions.
const SAMPLE_WEIGHT: f64 = 1e-5;
/// Sessions are followed until all that is left could move the result by less than this.
const NEGLIGIBLE: f64 = 1e-5;
/// Sampled sessions are followed in batches whose monitor states take about this much memory.
const BATCH_BYTES: f64 = 8e6;
/// What following one move costs in units of budget.
const MOVE_COST: usize = 16;

/// The most invariants that can be offered at once.
pub const MAX_OFFERED: usize = u64::BITS as usize;

/// The steps that users take, in classes that some invariants treat alike.
#[derive(Debug)]
pub struct Profile {
    classes: Vec<Class>,
    /// For each offered invariant, how many outcomes of each input it admits.
    offered: Vec<Vec<u32>>,
    /// The chance that a whole session is checked at every step, without the offered invariants.
    pub sessions: f64,
}

#[derive(Debug)]
struct Class {
    kind: StepKind,
    /// Its share of all steps.
    share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct StepKind {
    input: InputId,
    /// How many outcomes the state's own behaviour admits.
    own: u32,
    /// How many the tightest accepted invariant that is checked here admits.
    admitted: Option<u32>,
    /// One bit for each offered invariant that is checked here.
    offered: u64,
}

pub fn score(own: u32, admitted: Option<u32>) -> f64 {
    admitted.map_or(0.0, |admitted| f64::from(own) / f64::from(admitted))
}

impl Profile {
    pub fn coverage(&self) -> f64 {
        let scores = self.classes.iter().map(|it| it.share * score(it.kind.own, it.kind.admitted));
        scores.fold(0.0, |sum, score| sum + score).min(1.0)
    }

    /// The coverage that an offered invariant would add.
    pub fn gain(&self, offered: usize) -> f64 {
        let gain = |Class { kind, share }: &Class| {
            let new = score(kind.own, Some(self.offered[offered][kind.input]));
            share * (new - score(kind.own, kind.admitted)).max(0.0)
        };
        self.classes.iter().filter(|class| class.kind.offered >> offered & 1 == 1).map(gain).sum()
    }

    /// Counts an offered invariant in from now on.
    pub fn accept(&mut self, offered: usize) {
        for Class { kind, .. } in &mut self.classes {
            if kind.offered >> offered & 1 == 1 {
                let admitted = self.offered[offered][kind.input];
                kind.admitted = Some(kind.admitted.map_or(admitted, |known| known.min(admitted)));
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Chance {
    all: f64,
    /// Of sessions that have been checked at every step so far.
    checked: f64,
}

type Population = IndexMap<(usize, Seen), Chance, FxBuildHasher>;

/// All the invariants must hold on the machine.
pub fn profile(
    walk: &Walk<'_>,
    accepted: &[&Invariant],
    offered: &[&Invariant],
    seed: u64,
    budget: &mut Budget,
) -> Result<Profile, Exhausted> {
    take_census(walk, accepted, offered, seed, &mut [], budget)
}

/// What goes through one transition, as shares of all steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub share: f64,
    /// What it adds to the coverage.
    pub covered: f64,
}

/// One for each transition. All the invariants must hold on the machine.
pub fn traffic(
    walk: &Walk<'_>,
    accepted: &[&Invariant],
    seed: u64,
    budget: &mut Budget,
) -> Result<Vec<Traffic>, Exhausted> {
    let mut traffic = vec![Traffic::default(); walk.machine.transitions.len()];
    take_census(walk, accepted, &[], seed, &mut traffic, budget).map(|_| traffic)
}

/// Also fills `traffic`, unless that is empty.
fn take_census(
    walk: &Walk<'_>,
    accepted: &[&Invariant],
    offered: &[&Invariant],
    seed: u64,
    traffic: &mut [Traffic],
    budget: &mut Budget,
) -> Result<Profile, Exhausted> {
    let monitor = Monitor::new(walk, accepted, offered, budget)?;
    let batches = (monitor.state_bytes() as f64 / SAMPLE_WEIGHT / BATCH_BYTES).ceil().max(1.0);
    let mut census = Census {
        walk,
        monitor: &monitor,
        random: fastrand::Rng::with_seed(seed),
        sample_weight: SAMPLE_WEIGHT * batches * walk.chance_of_moving(Walk::START),
        exact_moves: MAX_EXACT_MOVES,
        has_sampled: false,
        steps: IndexMap::default(),
        checked_sessions: 0.0,
        traffic,
    };
    let mut runs = 0.0;
    while runs == 0.0 || census.has_sampled && runs < batches {
        census.follow_sessions(budget)?;
        // A batch may be smaller than what the first was allowed to follow exactly.
        census.exact_moves = 0;
        runs += 1.0;
    }
    let length: f64 = census.steps.values().sum();
    for own in census.traffic.iter_mut().filter(|own| own.share > 0.0) {
        *own = Traffic { share: own.share / length, covered: own.covered / length };
    }
    let classes = census.steps.iter().map(|(&kind, steps)| Class { kind, share: steps / length });
    let admitted = |invariant: &&Invariant| walk.outcomes.admitted_by(walk.machine, invariant);
    Ok(Profile {
        classes: classes.collect(),
        offered: offered.iter().map(admitted).collect(),
        sessions: (census.checked_sessions / runs).min(1.0),
    })
}

struct Census<'a> {
    walk: &'a Walk<'a>,
    monitor: &'a Monitor<'a>,
    random: fastrand::Rng,
    sample_weight: f64,
    exact_moves: usize,
    has_sampled: bool,
    /// The expected number of steps of each kind in a session.
    steps: IndexMap<StepKind, f64, FxBuildHasher>,
    checked_sessions: f64,
    traffic: &'a mut [Traffic],
}

impl Census<'_> {
    fn follow_sessions(&mut self, budget: &mut Budget) -> Result<(), Exhausted> {
        let (mut now, mut next) = (Population::default(), Population::default());
        now.insert((Walk::START, self.monitor.start()), Chance { all: 1.0, checked: 1.0 });
        let mut length = 0.0;
        for _ in 0..MAX_SESSION_STEPS {
            let going_on = |((place, _), chance): (&(usize, _), &Chance)| {
                chance.all * self.walk.chance_of_moving(*place)
            };
            let moving: f64 = now.iter().map(going_on).sum();
            if moving * self.walk.longest_rest <= NEGLIGIBLE * length {
                break;
            }
            length += moving;
            let moves: usize = now.keys().map(|(place, _)| self.walk.moves(*place).len()).sum();
            let is_sampled = moves > self.exact_moves;
            self.has_sampled |= is_sampled;
            let least = if is_sampled { self.sample_weight } else { 0.0 };
            for ((place, seen), chance) in now.drain(..) {
                self.move_on(place, &seen, chance, least, &mut next, budget)?;
            }
            std::mem::swap(&mut now, &mut next);
        }
        self.checked_sessions += now.values().map(|chance| chance.checked).sum::<f64>();
        Ok(())
    }

    /// Moves fainter than `least` are dropped or raised to it, at random and without bias.
    fn move_on(
        &mut self,
        place: usize,
        seen: &Seen,
        chance: Chance,
        least: f64,
        next: &mut Population,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        self.checked_sessions += chance.checked * (1.0 - self.walk.chance_of_moving(place));
        let checked_share = chance.checked / chance.all;
        let offered = self.monitor.offered_matches(seen);
        let mut credit = self.random.f64() * least;
        let mut work = self.walk.moves(place).len();
        for step in self.walk.moves(place) {
            let mut all = chance.all * step.chance;
            if all <= least {
                credit += all;
                if credit <= least {
                    continue;
                }
                credit -= least;
                all = least;
            }
            let admitted = self.monitor.tightest(seen, step.input);
            let offered = offered & self.monitor.offered_for(step.input);
            let kind = StepKind { input: step.input, own: step.own, admitted, offered };
            *self.steps.entry(kind).or_default() += all;
            if let Some(traffic) = self.traffic.get_mut(step.transition) {
                traffic.share += all;
                traffic.covered += all * score(step.own, admitted);
            }

            let checked = if admitted.is_some() { all * checked_share } else { 0.0 };
            let Some(place) = step.next else {
                self.checked_sessions += checked;
                continue;
            };
            work += MOVE_COST + seen.size();
            let chance = next.entry((place, self.monitor.after(seen, step.label))).or_default();
            chance.all += all;
            chance.checked += checked;
        }
        budget.spend(work)
    }
}

#[cfg(test)]
mod tests;
