//! The events that can come next.

use tacit_engine::jobs::{Budget, Exhausted};

use super::{Runner, Stage};
use crate::model::{Path, Step};

/// For each event, whether it was seen to be enabled after one of some paths. States are sampled, so
/// one that was not may still be.
pub fn next_events(mut stage: Stage, paths: &[Path]) -> Vec<bool> {
    let (first, count) = (stage.steps.len(), stage.system.events.len());
    stage.steps.extend((0..count).map(|event| Step { event, ..Step::default() }));
    let (budget, mut is_enabled) = (&mut Budget::new(stage.budget), vec![false; count]);
    let mut runner = Runner::new(&stage, budget);
    let mut search = || {
        for path in paths {
            for state in runner.some_states_after(path, budget)? {
                for (event, is_enabled) in
                    is_enabled.iter_mut().enumerate().filter(|(_, is_enabled)| !**is_enabled)
                {
                    *is_enabled = !runner.moves(Some(first + event), state, budget)?.is_empty();
                }
            }
        }
        Ok::<_, Exhausted>(())
    };
    // What was seen before the budget ran out still stands.
    search().ok();
    is_enabled
}
