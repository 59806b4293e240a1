//! Connects files to analyses, so that each is run again only when its model changes.

mod coverage;
mod logs;
mod mining;
mod scope;
mod traffic;
mod verdicts;

pub use coverage::coverage_of;
pub use logs::{DeclaredRule, Listings, System, log_of};
pub use mining::{DEFAULT_REQUEST, MINING_BUDGET, MiningError, Target, UserOrigin, targets};
pub use scope::{MachineSource, Resolution, Scope, ScopedMachine};
pub use verdicts::{Unknown, VERDICT_BUDGET, checks, machine_shape, unknown};
