//! Results in words: diagnostics, lenses and actions.

mod actions;
mod findings;
mod layout;
mod machines;
mod pictures;
mod refinement;
mod scenarios;
mod targets;
mod wording;

#[cfg(test)]
mod tests;

pub use actions::actions;
pub use findings::{Finding, Findings};
pub use machines::{check_machines, machine_lenses};
pub use pictures::pictures;
pub use refinement::Refinement;
pub use scenarios::{check_scenarios, scenario_lenses};
pub use targets::{Obstacle, Target};
pub use wording::{bounds_data, bounds_phrase, summary};
