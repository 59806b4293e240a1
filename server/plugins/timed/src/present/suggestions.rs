//! Coverage and mined invariants, as lenses and actions.

use tacit_engine::jobs::Jobs;
use tacit_engine::{Action, Db, File, Lens, Span, Suggestions, TextEdit, wording};

use super::Namer;
use crate::analysis::mining::{Mined, Suggestion};
use crate::queries::{DEFAULT_REQUEST, MiningError, Scope, Target, UserOrigin, targets};

/// A whole percentage, except where that would claim nothing or everything.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
        percent if percent > 0.0 && percent < 0.95 => format!("{percent:.1}%"),
        percent if (99.5..99.999).contains(&percent) => format!("{:.1}%", percent.min(99.9)),
        percent => format!("{percent:.0}%"),
    }
}

pub fn user_in_words(target: &Target) -> String {
    match &target.origin {
        UserOrigin::Block(name) => format!("user {}", tacit_engine::names::spell(name)),
        UserOrigin::Logs => "a user learnt from the logs".to_owned(),
        UserOrigin::Uniform => "a uniform user".to_owned(),
    }
}

/// Adds lines at the end of a spec: next to its last invariant if that is the end, else set apart.
pub fn appending(db: &dyn Db, scope: &Scope<'_>, lines: &[String]) -> TextEdit {
    let spec = scope.spec();
    let rules = [spec.invariants.last().map(|it| it.span), spec.deadlines.last().map(|it| it.span)];
    TextEdit::append(db, scope.file(), rules.into_iter().flatten(), lines)
}

fn insertion(
    db: &dyn Db,
    scope: &Scope<'_>,
    namer: &mut Namer<'_>,
    suggestion: &Suggestion,
) -> Action {
    let Suggestion { invariant, gain, .. } = suggestion;
    let edit = appending(db, scope, &[namer.declare(invariant)]);
    Action::refactor(
        format!("Insert {invariant} (+{} coverage)", percent(*gain)),
        scope.file(),
        [edit],
    )
}

/// Visits each machine of interest whose mining has finished, or with why it has no result.
fn for_each_mined(
    db: &dyn Db,
    scope: &Scope<'_>,
    jobs: &mut Jobs,
    mut visit: impl FnMut(usize, Result<(&Target, &Mined), &str>),
) {
    for machine in targets(scope) {
        match Target::with_logs(db, scope, machine, jobs) {
            Ok(target) => match target.mine(db, DEFAULT_REQUEST, jobs) {
                Some(Ok(mined)) => visit(machine, Ok((&target, mined))),
                Some(Err(_)) => {
                    visit(machine, Err("undecided: raise the `mining` budget in tacit.toml"))
                }
                None => {}
            },
            Err(MiningError::Pending) => {}
            // A lens that came and went would make the text jump while a machine is being typed.
            Err(_) => visit(machine, Err("unknown while the machine or its user has an error")),
        }
    }
}

pub fn suggestions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Suggestions> {
    let (scope, mut all) = (Scope::of(db, file), Vec::new());
    for_each_mined(db, &scope, jobs, |machine, mined| {
        let mut namer = Namer::in_scope(&scope, Some(machine));
        let item = |it: &Suggestion| tacit_engine::Suggestion {
            statement: it.invariant.to_string(),
            gain: it.gain,
            insertion: insertion(db, &scope, &mut namer, it),
        };
        all.push(Suggestions {
            subject: scope.machines[machine].name().to_owned(),
            basis: mined
                .map_or_else(str::to_owned, |(target, _)| format!("for {}", user_in_words(target))),
            coverage: mined.ok().map(|(_, mined)| mined.coverage),
            items: mined.into_iter().flat_map(|(_, mined)| &mined.suggestions).map(item).collect(),
        });
    });
    all
}

pub fn lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let scope = Scope::of(db, file);
    let mut lenses = Vec::new();
    for_each_mined(db, &scope, jobs, |machine, mined| {
        let declared = &scope.machines[machine];
        let (span, subject) = if declared.file == file {
            (
                Span::empty(declared.declaration.span.start()).cover(declared.name_location().span),
                "Coverage".to_owned(),
            )
        } else {
            let import = scope.spec().imports.first().map_or(Span::default(), |import| import.span);
            (import, format!("Coverage of {}", wording::name(declared.name())))
        };
        let (target, mined) = match mined {
            Ok(mined) => mined,
            Err(reason) => {
                return lenses.push(Lens {
                    span,
                    title: format!("{subject} {reason}"),
                    action: None,
                });
            }
        };
        let title = format!("{subject} {} for {}", percent(mined.coverage), user_in_words(target));
        lenses.push(Lens { span, title, action: None });
        lenses.extend(mined.suggestions.first().map(|best| {
            let action = insertion(db, &scope, &mut Namer::in_scope(&scope, Some(machine)), best);
            Lens { span, title: action.title.clone(), action: Some(action) }
        }));
    });
    lenses
}
