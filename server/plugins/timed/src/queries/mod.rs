//! Connects files to analyses, so that each is run again only when its model changes.

mod mining;
mod scope;
mod verdicts;

pub use mining::{DEFAULT_REQUEST, MINING_BUDGET, MiningError, Target, targets};
pub use scope::{MachineSource, Resolution, Scope, ScopedMachine};
pub use verdicts::{Unknown, VERDICT_BUDGET, checks, machine_shape, unknown};
