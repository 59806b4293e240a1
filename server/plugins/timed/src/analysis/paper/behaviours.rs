//! The inputs of whole sessions, as a tree of prefixes, with how likely each is.

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::jobs::{Budget, Exhausted};

use crate::analysis::coverage::Walk;
use crate::analysis::excerpt::Excerpt;
use crate::analysis::simulation::Simulator;
use crate::model::{InputId, Machine, User};

/// How many sessions of a user model are drawn, to find its likely ones.
const DRAWN_SESSIONS: usize = 10_000;
const ROOT: usize = 0;
/// Stands for any input that the machine lacks.
const FOREIGN: InputId = InputId::MAX;

#[derive(Clone, Copy, Default)]
struct Prefix {
    /// That a session is just this.
    chance: f64,
    is_session: bool,
    is_chosen: bool,
}

pub struct Behaviours {
    /// By the prefix before and the last input. A prefix comes before those that extend it.
    prefixes: IndexMap<(usize, InputId), Prefix, FxBuildHasher>,
    frequency: f64,
}

impl Behaviours {
    fn new() -> Self {
        Self {
            prefixes: IndexMap::from_iter([((usize::MAX, FOREIGN), Prefix::default())]),
            frequency: 0.0,
        }
    }

    fn add(&mut self, inputs: impl IntoIterator<Item = InputId>) -> &mut Prefix {
        let end = inputs.into_iter().fold(ROOT, |before, input| {
            let entry = self.prefixes.entry((before, input));
            (entry.index(), entry.or_default()).0
        });
        self.prefixes[end].is_session = true;
        &mut self.prefixes[end]
    }

    pub fn of_log(machine: &Machine, excerpt: &Excerpt) -> Self {
        let mut behaviours = Self::new();
        let own = |name| machine.inputs.find(name).unwrap_or(FOREIGN);
        let inputs: Vec<_> = excerpt.vocabulary.inputs.iter().map(own).collect();
        for session in &excerpt.sessions {
            let session = excerpt.steps_of(session).iter().map(|step| inputs[step.input as usize]);
            behaviours.add(session).chance += 1.0 / excerpt.sessions.len() as f64;
        }
        behaviours
    }

    /// The sessions are drawn, and their chances are exact. With no user, the uniform one.
    pub fn of_user(
        machine: &Machine,
        user: Option<&User>,
        seed: u64,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let (simulator, mut random) = (Simulator::new(machine, user), Rng::with_seed(seed));
        let mut behaviours = Self::new();
        for _ in 0..if simulator.chance_of_any() > 0.0 { DRAWN_SESSIONS } else { 0 } {
            let mut inputs = Vec::new();
            simulator.session(None, &mut random, |step| inputs.push(step.input));
            behaviours.add(inputs);
        }
        let walk = Walk::new(machine, user, budget)?;
        // For each prefix, the chance of having made it and being in each place.
        let mut reached: Vec<Vec<(usize, f64)>> = Vec::with_capacity(behaviours.prefixes.len());
        for (&(before, input), prefix) in &mut behaviours.prefixes {
            let mut places = FxHashMap::from_iter(reached.is_empty().then_some((Walk::START, 1.0)));
            for &(place, chance) in reached.get(before).into_iter().flatten() {
                budget.spend(walk.moves(place).len())?;
                for step in walk.moves(place).iter().filter(|step| step.input == input) {
                    *step
                        .next
                        .map_or(&mut prefix.chance, |next| places.entry(next).or_default()) +=
                        chance * step.chance;
                }
            }
            prefix.chance += places
                .iter()
                .map(|(&place, chance)| chance * (1.0 - walk.chance_of_moving(place)))
                .sum::<f64>();
            reached.push(places.into_iter().collect());
        }
        Ok(behaviours)
    }

    /// The sessions by their own prefix-closed frequency, the highest first.
    pub(super) fn ranked(&self) -> Vec<usize> {
        let mut closed = Vec::<f64>::with_capacity(self.prefixes.len());
        for ((before, _), prefix) in &self.prefixes {
            closed.push(closed.get(*before).unwrap_or(&0.0) + prefix.chance);
        }
        let mut sessions =
            Vec::from_iter((0..closed.len()).filter(|&index| self.prefixes[index].is_session));
        sessions.sort_by(|&a, &b| closed[b].total_cmp(&closed[a]));
        sessions
    }

    pub(super) fn inputs_of(&self, prefix: usize) -> Vec<InputId> {
        let key = |index: usize| {
            self.prefixes.get_index(index).map(|(key, _)| *key).filter(|_| index != ROOT)
        };
        let mut inputs: Vec<_> =
            std::iter::successors(key(prefix), |(before, _)| key(*before)).map(|it| it.1).collect();
        inputs.reverse();
        inputs
    }

    /// Counts a sequence of inputs and all its prefixes towards [`Behaviours::frequency`].
    pub(super) fn choose(&mut self, mut inputs: impl Iterator<Item = InputId>) {
        let mut next = Some(ROOT);
        while let Some(index) = next {
            let prefix = &mut self.prefixes[index];
            self.frequency +=
                if std::mem::replace(&mut prefix.is_chosen, true) { 0.0 } else { prefix.chance };
            next = inputs.next().and_then(|input| self.prefixes.get_index_of(&(index, input)));
        }
    }

    pub(super) fn frequency(&self) -> f64 {
        self.frequency.min(1.0)
    }
}
