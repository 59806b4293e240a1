//! The machines that a file's scenarios can be carried to.

use indexmap::{IndexMap, IndexSet};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, Diagnostic, File, Shared, wording};

use crate::model::System;
use crate::queries::{Bound, Loaded, headings, model_files_beside};

/// A machine that refines the scenarios' own.
pub struct Target {
    /// The file, folder or archive that has it.
    pub model: File,
    pub system: Shared<System>,
}

/// Why a machine cannot be a target.
pub enum Obstacle {
    Error(Box<Diagnostic>),
    /// One that has no place in a file.
    Other(String),
}

impl Target {
    /// By name. A name means the machine in the scenarios' own model, even a broken one, before
    /// any in the files beside it.
    pub fn all(
        db: &dyn Db,
        bound: &Bound<'_>,
        jobs: &mut Jobs,
    ) -> IndexMap<String, Result<Self, Obstacle>> {
        let own = &bound.suite.system.name;
        let mut rivals = IndexMap::<_, Vec<_>>::new();
        for model in models(db, bound) {
            let Ok(Some(loaded)) = Loaded::of(db, model, jobs) else { continue };
            let project = loaded.project;
            for machine in &project.machines {
                if model != bound.model && bound.loaded.project.machine(&machine.name).is_some() {
                    continue;
                }
                let target = match &machine.system {
                    Ok(system) if !system.ancestors.contains(own) => continue,
                    Ok(system) => Ok(Self { model, system: system.clone() }),
                    Err(index) => {
                        let problem = &project.problems[*index];
                        let entry = &project.documents[problem.place.document].name;
                        Err(loaded.diagnostic(problem).map_or_else(
                            || {
                                Obstacle::Other(format!(
                                    "`{entry}` has an error: {}",
                                    problem.message
                                ))
                            },
                            |error| Obstacle::Error(error.into()),
                        ))
                    }
                };
                // A file with its own copy of the abstract machine may be an old version.
                let is_named = model.path(db).file_stem().is_some_and(|it| *it == *machine.name);
                let distance = (project.machine(own).is_some(), !is_named);
                rivals.entry(&machine.name).or_default().push((distance, model, target));
            }
        }
        let nearest = rivals.into_iter().map(|(name, mut rivals)| {
            let least = rivals.iter().map(|it| it.0).min();
            rivals.retain(|it| Some(it.0) == least);
            if rivals.len() == 1 {
                return (name.clone(), rivals.remove(0).2);
            }
            let files = wording::list(rivals.iter().map(|it| format!("`{}`", it.1.name(db))), "or");
            let message = format!(
                "`{name}` could be the one in {files}; name the file that you mean `{name}.eventb`"
            );
            (name.clone(), Err(Obstacle::Other(message)))
        });
        nearest.collect()
    }
}

/// The scenarios' own model, then the files beside it that name a machine down its chain.
fn models(db: &dyn Db, bound: &Bound<'_>) -> IndexSet<File> {
    let is_file = bound.loaded.files.first() == Some(&bound.model);
    let beside = if is_file { &model_files_beside(db, bound.model)[..] } else { &[] };
    let machines =
        || beside.iter().flat_map(|&file| headings(db, file).iter().map(move |it| (file, it)));
    let mut lineage = IndexSet::from([&bound.suite.system.name]);
    let mut models = IndexSet::from([bound.model]);
    let mut index = 0;
    while let Some(&parent) = lineage.get_index(index) {
        for (file, heading) in
            machines().filter(|(_, it)| it.needs.iter().any(|need| need.0 == *parent))
        {
            models.insert(file);
            lineage.insert(&heading.name);
        }
        index += 1;
    }
    models
}
