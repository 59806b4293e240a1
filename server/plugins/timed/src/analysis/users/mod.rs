//! User models from logs: learning them, adapting them, and telling when they no longer fit.

mod distance;
mod evidence;
mod heads;
mod merging;
mod tracker;

pub use self::distance::Distance;
pub use self::evidence::Evidence;
pub use self::heads::{Census, DEFAULT_CONFIDENCE, Pyramids};
pub use self::merging::{MAX_MERGED_STEPS, merge_states};
pub use self::tracker::Tracker;

#[cfg(test)]
mod tests;
