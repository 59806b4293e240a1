//! Scenario files, joined to their machines.

use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, Diagnostic, File, Span, codes, names};

use super::{ANIMATION_BUDGET, Loaded};
use crate::analysis::runs::{Satisfy, Stage, Verdicts};
use crate::model::Path;
use crate::syntax::machines::MachineText;
use crate::syntax::scenario::{Scenario, ScenarioFile, Suite, scenario_file};

pub struct Bound<'db> {
    pub file: File,
    pub written: &'db ScenarioFile,
    /// What the `model` line names: a file, a folder or an archive.
    pub model: File,
    pub loaded: Loaded<'db>,
    pub machine: &'db MachineText,
    pub suite: Suite,
}

/// `None` while the model is being loaded, or if the file has nothing that needs one.
pub fn bind<'db>(
    db: &'db dyn Db,
    file: File,
    jobs: &mut Jobs,
) -> Result<Option<Bound<'db>>, Box<Diagnostic>> {
    let written = scenario_file(db, file);
    let Some((name, path)) = &written.model else {
        if written.definitions.is_empty() || written.lost_words.iter().any(|word| word == "model") {
            return Ok(None);
        }
        let message = "this file names no machine\nStart it with `model MACHINE from \"FILE\"`.";
        let first = written.definitions.first().map_or(Span::default(), |it| it.name.span);
        return Err(Diagnostic::new(crate::codes::INVALID_SCENARIO, file.at(first), message).into());
    };
    let (model, at_path) = (file.resolve(db, &path.text), file.at(path.span));
    let loaded = Loaded::of(db, model, jobs).map_err(|cause| {
        Diagnostic::new(
            codes::BROKEN_IMPORT,
            at_path,
            format!("cannot read `{}`: {cause}", model.name(db)),
        )
    })?;
    let Some(loaded) = loaded else { return Ok(None) };
    let project = loaded.project;
    let problem = match project.machine(&name.text) {
        Some(machine @ MachineText { system: Ok(system), .. }) => {
            let suite = Suite::new(file, written, system, &project.bounds);
            return Ok(Some(Bound { file, written, model, loaded, machine, suite }));
        }
        Some(MachineText { system: Err(problem), .. }) => project.problems.get(*problem),
        None => project.problems.first().filter(|_| project.machines.is_empty()),
    };
    let Some(problem) = problem else {
        let nearest = names::nearest(&name.text, project.machines.iter().map(|it| &it.name[..]));
        let problem = format!("`{}` has no machine `{}`", model.name(db), name.text);
        return Err(codes::unknown_name(file.at(name.span), &problem, nearest).into());
    };
    Err(Box::new(match loaded.diagnostic(problem) {
        Some(cause) => codes::broken_import(db, at_path, &cause),
        None => {
            let entry = &project.documents[problem.place.document].name;
            Diagnostic::new(
                codes::BROKEN_IMPORT,
                at_path,
                format!("`{entry}` has an error: {}", problem.message),
            )
        }
    }))
}

impl Suite {
    pub fn stage(&self, db: &dyn Db, file: File) -> Stage {
        Stage {
            system: self.system.clone(),
            bounds: self.bounds.clone(),
            steps: self.steps.clone(),
            budget: ANIMATION_BUDGET.value_for(db, file),
        }
    }

    /// Of all its scenarios, in order.
    pub fn paths(&self) -> Vec<Path> {
        self.scenarios.iter().flat_map(|scenario| scenario.paths.iter().cloned()).collect()
    }

    /// Shares out results that are in the order of [`Suite::paths`].
    pub fn by_scenario<'a, T>(
        &'a self,
        mut results: &'a [T],
    ) -> impl Iterator<Item = (&'a Scenario, &'a [T])> {
        self.scenarios.iter().filter_map(move |it| Some((it, results.split_off(..it.paths.len())?)))
    }
}

impl<'db> Bound<'db> {
    pub fn verdicts(&self, db: &'db dyn Db, jobs: &mut Jobs) -> Option<&'db Verdicts> {
        if self.suite.scenarios.is_empty() {
            return None;
        }
        jobs.result(
            db,
            Satisfy { stage: self.suite.stage(db, self.file), paths: self.suite.paths() },
        )
    }
}
