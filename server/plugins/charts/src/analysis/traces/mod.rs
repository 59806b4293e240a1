//! Questions about the runs that participants can have together.

mod alphabet;
mod asides;
mod automaton;
mod builder;
mod ending;
mod explanation;
mod forbidden;
mod lanes;
mod lowering;
mod node_set;
mod queues;
mod rivals;
mod scenarios;
mod shortcut;
mod suspects;
mod views;
mod walk;

pub(super) use self::asides::without_asides;
pub use self::ending::{Ending, implied_ending};
pub use self::forbidden::forbidden_run;
pub use self::scenarios::{Belief, Scenario, Scenarios, implied_scenarios};
pub(super) use self::scenarios::{ends_none, is_executable};

/// The outcome of a search for one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search<T> {
    Found(T),
    /// Proven absent.
    Absent,
    /// There is none shorter than `depth` steps.
    Undecided {
        depth: usize,
        ran_out: bool,
    },
}

impl<T> Search<T> {
    pub fn ran_out(&self) -> bool {
        matches!(self, Self::Undecided { ran_out: true, .. })
    }
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin;
