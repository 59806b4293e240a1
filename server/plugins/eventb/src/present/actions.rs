//! The actions of a scenario file: refining it, and generating its Java.

use tacit_engine::jobs::Jobs;
use tacit_engine::{Action, ActionKind, Change, Db, File, ReadError, Span, TextEdit};

use super::{Refinement, Target};
use crate::analysis::runs::Verdict;
use crate::java::{Generate, Junit, Standing};
use crate::queries::bind;

/// None while any is being worked out, since a menu that lacked the wanted one would mislead.
pub fn actions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Action> {
    let ready = ready_actions(db, file, jobs);
    if jobs.is_pending() { Vec::new() } else { ready }
}

fn ready_actions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Action> {
    let Ok(Some(bound)) = bind(db, file, jobs) else { return Vec::new() };
    let is_sound = bound.written.diagnostics.is_empty() && bound.suite.diagnostics.is_empty();
    let verdicts = is_sound.then(|| bound.verdicts(db, jobs)).flatten();
    if !verdicts.is_some_and(|found| found.verdicts.iter().all(|it| matches!(it, Verdict::Runs))) {
        return Vec::new();
    }
    let is_missing = |file: File| file.read_error(db) == Some(&ReadError::Missing);
    let create = |title, new: File, text| {
        Action::new(ActionKind::Refactor, title, Change::Create { path: new.path(db).into(), text })
    };

    let mut actions = Vec::new();
    let stem = file.path(db).file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.strip_suffix(&format!("-{}", bound.suite.system.name)).unwrap_or(&stem);
    for target in Target::all(db, &bound, jobs).into_values().flatten() {
        let machine = &target.system.name;
        let numbers = (1..100).map(|it| if it == 1 { String::new() } else { format!("-{it}") });
        let mut files =
            numbers.map(|number| file.resolve(db, &format!("{stem}-{machine}{number}.scenario")));
        let refinement = Refinement::of(db, &bound, &target, file.folder(db), jobs);
        if let Some((refinement, new)) = refinement.zip(files.find(|&it| is_missing(it))) {
            actions.push(create(
                format!("Refine the scenarios to {machine}"),
                new,
                refinement.annotated(),
            ));
        }
    }

    let Some(Ok(sources)) = jobs.result(db, Generate::new(db, &bound, Junit::Five)) else {
        return actions;
    };
    for (source, kind) in [(&sources.template, "Java template"), (&sources.tests, "JUnit tests")] {
        let target = file.resolve(db, &source.name);
        let (title, old) = (format!("Generate the {kind} {}", source.name), target.text(db));
        if is_missing(target) {
            actions.push(create(title, target, source.text.clone()));
        } else if source.standing_of(old) == Standing::Outdated {
            let edit = TextEdit::replace(Span::new(0, old.len()), &source.text);
            actions.push(Action::refactor(format!("{title} again"), target, [edit]));
        }
    }
    actions
}
