//! Actions and lenses from all the plugins that claim a file.

use crate::check::{contain, is_checked};
use crate::jobs::Jobs;
use crate::plugin::claimants;
use crate::{Action, Db, File, Lens, Plugin, Span};

/// The actions at a place, without the fixes that its diagnostics carry.
pub fn actions(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<Action> {
    let mut actions = gather(db, file, |plugin| plugin.actions(db, file, span, jobs));
    for action in &mut actions {
        action.use_line_breaks_of_file(db);
    }
    actions
}

pub fn lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let mut lenses = gather(db, file, |plugin| plugin.lenses(db, file, jobs));
    for action in lenses.iter_mut().filter_map(|lens| lens.action.as_mut()) {
        action.use_line_breaks_of_file(db);
    }
    lenses
}

fn gather<T>(db: &dyn Db, file: File, mut ask: impl FnMut(&dyn Plugin) -> Vec<T>) -> Vec<T> {
    if !is_checked(db, file) {
        return Vec::new();
    }
    claimants(db, file).flat_map(|plugin| contain(|| ask(plugin)).unwrap_or_default()).collect()
}
