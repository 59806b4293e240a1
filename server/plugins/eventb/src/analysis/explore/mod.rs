//! Searches a machine's states breadth first.

mod search;
#[cfg(test)]
mod tests;
mod witness;

use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Job};

pub use witness::{Firing, Witness};

use super::Unsatisfiable;
use super::animator::{Animator, Assumptions, Limits, Mishap};
use crate::model::{Bounds, System, Trouble};

#[derive(Clone, Debug, Hash)]
pub struct Explore {
    pub system: Shared<System>,
    pub bounds: Bounds,
    pub limits: Limits,
    pub budget: u64,
}

#[derive(Debug, Default)]
pub struct Exploration {
    pub valuations: usize,
    pub states: usize,
    /// The initialisations included.
    pub transitions: usize,
    /// The most events after the initialisation that led to a state that was checked.
    pub depth: usize,
    /// What stopped the search before its end.
    pub limit: Option<Limit>,
    pub unsatisfiable: Option<Unsatisfiable>,
    /// By the index of the invariant.
    pub violations: Vec<(usize, Witness)>,
    /// The invariants that came out false, but only because some integers were left out.
    pub doubts: Vec<usize>,
    /// The theorems that could not be checked everywhere. The search does not rest on them.
    pub open_theorems: Vec<usize>,
    pub deadlock: Option<Witness>,
    /// One in an axiom has no witness.
    pub mishaps: Vec<(Mishap, Option<Witness>)>,
    /// Empty unless the search is complete.
    pub dead_events: Vec<usize>,
    /// Whether some state leads on only through integers that were left out.
    pub is_cut_short: bool,
    pub assumptions: Assumptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Work,
    States,
    Memory,
    /// Not every valuation of the constants was found.
    Constants,
}

impl Exploration {
    /// Whether a larger budget would change nothing.
    pub fn is_beyond_doubt(&self) -> bool {
        let was_probed = self.deadlock.is_some() && !self.assumptions.unbounded.is_empty();
        self.limit.is_none()
            && self.unsatisfiable.is_none()
            && self.open_theorems.is_empty()
            && !was_probed
    }

    /// Whether some firing was left out because it rests on a guess.
    pub fn has_guesses(&self) -> bool {
        self.mishaps.iter().any(|(mishap, _)| mishap.trouble == Trouble::Guessed)
    }

    fn fault_count(&self) -> usize {
        let mishaps = self.mishaps.iter().filter(|it| it.0.trouble != Trouble::Guessed);
        self.violations.len() + usize::from(self.deadlock.is_some()) + mishaps.count()
    }

    pub fn cannot_start(&self) -> bool {
        self.unsatisfiable.is_some() || self.states == 0 && self.is_complete()
    }

    /// Whether every state within the assumptions was reached and checked.
    pub fn is_complete(&self) -> bool {
        let is_evaluated = self.mishaps.iter().all(|(mishap, _)| mishap.trouble.is_ill_defined());
        self.limit.is_none() && is_evaluated && self.doubts.is_empty() && !self.is_cut_short
    }
}

impl Explore {
    /// `progress` is told now and then how many states have been checked, and how many found.
    pub fn run_with(&self, budget: &mut Budget, progress: &dyn Fn(usize, usize)) -> Exploration {
        let mut search = |trusts_guesses| {
            let mut animator = Animator::new(&self.system, &self.bounds, self.limits, budget);
            animator.trusts_guesses = trusts_guesses;
            search::explore(animator, self.limits, budget, progress)
        };
        let mut sure = search(false);
        if sure.limit.is_some() || !sure.has_guesses() {
            return sure;
        }
        // A guess may stand within the stated bounds, as long as no fault rests on it.
        let trusting = search(true);
        if trusting.fault_count() != sure.fault_count() || trusting.limit.is_some() {
            return Exploration { limit: trusting.limit, ..sure };
        }
        sure.mishaps.retain(|(mishap, _)| mishap.trouble != Trouble::Guessed);
        let Exploration { violations, deadlock, mishaps, .. } = sure;
        Exploration { violations, deadlock, mishaps, ..trusting }
    }
}

impl Job for Explore {
    type Output = Exploration;

    fn title(&self) -> String {
        format!("Exploring {}", self.system.name)
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn run(&self, budget: &mut Budget) -> Exploration {
        self.run_with(budget, &|_, _| {})
    }

    fn bytes(found: &Exploration) -> usize {
        let witnesses = found.violations.iter().map(|(_, witness)| witness);
        let witnesses =
            witnesses.chain(&found.deadlock).chain(found.mishaps.iter().flat_map(|it| &it.1));
        512 + witnesses.map(|it| 256 * (it.firings.len() + it.variables.len())).sum::<usize>()
    }
}
