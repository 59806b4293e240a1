//! Actions and lenses from all the plugins that claim a file.

use std::cmp::Reverse;

use crate::check::{contain, is_checked};
use crate::jobs::Jobs;
use crate::plugin::claimants;
use crate::{Action, Db, Diagnostic, File, Lens, Location, Plugin, Span, Suggestions};

/// The actions at a place, without the fixes.
pub fn actions(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<Action> {
    with_own_line_breaks(db, gather(db, file, |plugin| plugin.actions(db, file, span, jobs)))
}

/// The fixes at a place that its diagnostics do not carry.
pub fn dear_fixes(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<Action> {
    with_own_line_breaks(db, gather(db, file, |plugin| plugin.dear_fixes(db, file, span, jobs)))
}

fn with_own_line_breaks(db: &dyn Db, mut actions: Vec<Action>) -> Vec<Action> {
    actions.iter_mut().for_each(|action| action.use_line_breaks_of_file(db));
    actions
}

pub fn lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let mut lenses = gather(db, file, |plugin| plugin.lenses(db, file, jobs));
    for action in lenses.iter_mut().filter_map(|lens| lens.action.as_mut()) {
        action.use_line_breaks_of_file(db);
    }
    lenses
}

pub fn suggestions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Suggestions> {
    let mut all = gather(db, file, |plugin| plugin.suggestions(db, file, jobs));
    for item in all.iter_mut().flat_map(|it| &mut it.items) {
        item.insertion.use_line_breaks_of_file(db);
    }
    all
}

fn gather<T>(db: &dyn Db, file: File, mut ask: impl FnMut(&dyn Plugin) -> Vec<T>) -> Vec<T> {
    if !is_checked(db, file) {
        return Vec::new();
    }
    claimants(db, file).flat_map(|plugin| contain(|| ask(plugin)).unwrap_or_default()).collect()
}

/// The fixes on offer at a place: those of the diagnostics there, gravest first, then those of others in the same
/// declaration.
pub fn fixes_at<'a>(
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    Location { file, span }: Location,
) -> impl Iterator<Item = (&'a Action, &'a Diagnostic)> {
    let is_near = |found: &&Diagnostic| {
        found.location.file == file
            && found.declaration.unwrap_or(found.location.span).touches(span)
    };
    let mut near: Vec<_> = diagnostics.into_iter().filter(is_near).collect();
    near.sort_by_key(|found| (!found.location.span.touches(span), Reverse(found.severity)));
    near.into_iter().flat_map(|found| found.fixes.iter().map(move |fix| (fix, found)))
}
