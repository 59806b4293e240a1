//! Rules mined from logs, for a spec that has no machine.

use tacit_engine::jobs::Jobs;
use tacit_engine::{Action, Db, File, Lens, Suggestion, Suggestions};

use super::{Watched, watched};
use crate::analysis::mining::LogMined;
use crate::present::{Namer, appending, percent};
use crate::queries::{DEFAULT_REQUEST, MINING_BUDGET, Scope};
use crate::studies::LogMining;

fn mined<'db>(
    db: &'db dyn Db,
    scope: &Scope<'_>,
    watched: &Watched<'_>,
    jobs: &mut Jobs,
) -> Option<&'db LogMined> {
    let accepted = watched
        .system
        .is_none()
        .then(|| watched.rules.iter().map(|it| it.rule.clone()).collect())?;
    let study = LogMining {
        accepted,
        request: DEFAULT_REQUEST,
        budget: MINING_BUDGET.value_for(db, scope.file()),
    };
    watched.listings.study(db, study, jobs)?.as_ref().ok()?.mined.as_ref().ok()
}

fn items(db: &dyn Db, scope: &Scope<'_>, mined: &LogMined) -> impl Iterator<Item = Suggestion> {
    let mut namer = Namer::in_scope(scope, None);
    mined.rules.iter().map(move |&(ref rule, gain)| {
        let title = format!("Insert {} (+{} coverage)", rule.claim, percent(gain));
        let insertion = Action::refactor(
            title,
            scope.file(),
            [appending(db, scope, &[namer.declare_rule(rule)])],
        );
        Suggestion { statement: rule.claim.to_string(), gain, insertion }
    })
}

pub fn log_suggestions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Option<Suggestions> {
    let scope = Scope::of(db, file);
    let mined = mined(db, &scope, watched(db, &scope).first()?, jobs)?;
    let (subject, basis) = ("Logs".to_owned(), "of their steps".to_owned());
    Some(Suggestions {
        subject,
        basis,
        coverage: Some(mined.coverage),
        items: items(db, &scope, mined).collect(),
    })
}

pub(super) fn lenses(
    db: &dyn Db,
    scope: &Scope<'_>,
    watched: &Watched<'_>,
    jobs: &mut Jobs,
) -> Vec<Lens> {
    let Some(mined) = mined(db, scope, watched, jobs) else { return Vec::new() };
    let (span, title) =
        (watched.anchor.span, format!("Coverage {} of the logs", percent(mined.coverage)));
    let best = items(db, scope, mined).next().map(|Suggestion { insertion: it, .. }| Lens {
        span,
        title: it.title.clone(),
        action: Some(it),
    });
    [Lens { span, title, action: None }].into_iter().chain(best).collect()
}
