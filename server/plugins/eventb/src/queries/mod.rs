//! What is worked out from files, and kept for as long as they do not change.

mod projects;
mod sources;
mod suites;

use tacit_engine::BudgetSetting;

pub use projects::Loaded;
pub use sources::{headings, model_files_beside};
pub use suites::{Bound, bind};

/// For exploring one machine in the editor, and for the scenarios of one file.
pub const ANIMATION_BUDGET: BudgetSetting =
    BudgetSetting { name: "animation", default: 1_000_000_000 };
