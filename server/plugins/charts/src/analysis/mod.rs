//! Pure functions of a system of charts.

mod group;
mod repair;
mod shape;
mod traces;

pub use self::repair::{Insertion, RepairTask};
pub use self::shape::{Check, Flaw, Flaws, flaws};
pub use self::traces::{
    Belief, Ending, Scenario, Scenarios, Search, forbidden_run, implied_ending, implied_scenarios,
};

#[cfg(test)]
pub mod samples;
