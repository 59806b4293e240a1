//! `user` blocks that no longer fit the logs.

use serde_json::json;
use tacit_engine::{Action, Db, Diagnostic, Report, wording};

use super::{Watched, words};
use crate::analysis::users::DEFAULT_CONFIDENCE;
use crate::codes;
use crate::present::rewriting_user;
use crate::queries::Scope;
use crate::studies::Fitting;

/// Only a machine's first user is held to its logs, since the others are there to be different.
pub(super) fn check(db: &dyn Db, scope: &Scope<'_>, watched: &Watched<'_>, report: &mut Report) {
    let (file, machine) = (scope.file(), scope.whole_machine(watched.system));
    let Some(&(_, user)) =
        scope.users(db, watched.system).first().filter(|(home, _)| *home == file)
    else {
        return;
    };
    let Some(block) = user.block.clone().filter(|_| machine.is_some() == watched.system.is_some())
    else {
        return;
    };
    let Some(Ok(fit)) = watched.listings.study(db, Fitting { machine, block }, &mut report.jobs)
    else {
        return;
    };

    // A log that the machine refuses outright is reported as that, and is nothing to adapt to.
    if !fit.evidence.has_moves() && fit.evidence.lost > 0 {
        return;
    }
    let cause = match fit.pyramids.filter(|pyramids| !pyramids.conforms(DEFAULT_CONFIDENCE)) {
        _ if fit.distance.is_stale() => words::distance(&fit.distance),
        Some(pyramids) => words::pyramids(&pyramids),
        None => return,
    };
    let name = wording::name(&user.subject.name.text);
    let message = format!(
        "{name} no longer fits the logs\n{cause}\nCoverage and suggestions follow this model, so adapt it."
    );
    let correlation = fit.pyramids.map(|pyramids| pyramids.correlation());
    let edit = rewriting_user(db, file, user, &fit.adapted);
    report.diagnostics.push(
        Diagnostic::new(codes::USER_MODEL_STALE, file.at(user.place(user.subject.name.span)), message)
            .with_data(json!({ "user": user.subject.name.text, "distance": fit.distance.mean, "correlation": correlation }))
            .with_fix(Action::fix(format!("Adapt {name} to the logs"), file, [edit]).preferred())
            .in_declaration(user.span),
    );
}
