//! Connects files to the analyses, so that those run again only when a system's model changes.

mod imports;
mod jobs;
mod system;

pub use self::imports::{chart_files, imported, importing_nodes, pick, standing_alone, target};
pub use self::jobs::{RepairJob, SCENARIO_BUDGET};
pub use self::system::{CHANNELS, DrawnSystem};
