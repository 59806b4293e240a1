//! Facts to show at the ends of lines: that an invariant holds, and how likely a user is to leave.

use rustc_hash::FxHashMap;
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Span};

use super::hover::tightest_times;
use super::table::table_of;
use crate::analysis::verdict::Verdict;
use crate::present::percent;
use crate::queries::{Scope, checks};

/// Less than this is left over from rounded chances.
const LEAST_CHANCE: f64 = 1e-4;

pub(super) fn hints(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
    let (scope, mut hints) = (Scope::of(db, file), Vec::new());
    for (syntax, check) in
        scope.spec().invariants.iter().zip(checks(db, file)).filter(|(it, _)| it.span.touches(span))
    {
        if let Some(check) = check
            && scope.source(scope.resolve(&syntax.subject)).is_some_and(|it| it.text.is_whole)
            && let Some(Verdict::Holds(tightest)) = check.decision(db, jobs).map(|it| &it.verdict)
        {
            // Times are told only where they are narrower than those that are written.
            let mut news = tightest.clone();
            news.last.take_if(|it| *it == check.invariant.last || syntax.last.is_none());
            news.total.take_if(|it| *it == check.invariant.total);
            let times = tightest_times(&check.invariant, &news)
                .map_or(String::new(), |times| format!(", {times}"));
            hints.push((syntax.span.end(), format!("holds{times}")));
        }
    }
    for user in scope.spec().users.iter().filter(|it| it.span.touches(span)) {
        let Some(block) = &user.block else { continue };
        let moves: FxHashMap<_, _> =
            block.states.iter().map(|name| &**name).zip(&block.model.moves).collect();
        let sections = table_of(db, file).symbols.sections.iter();
        for state in sections.filter(|it| {
            it.span.start() > user.span.start()
                && it.span.end() < user.span.end()
                && it.span.touches(span)
        }) {
            let chances: FxHashMap<_, _> = moves
                .get(&*state.name)
                .into_iter()
                .copied()
                .flatten()
                .map(|it| (&it.input, it.chance))
                .collect();
            let stop = 1.0 - chances.values().sum::<f64>();
            hints.extend(
                (stop >= LEAST_CHANCE).then(|| {
                    (state.span.end(), format!("{} stop in {}", percent(stop), state.name))
                }),
            );
        }
    }
    hints
}
