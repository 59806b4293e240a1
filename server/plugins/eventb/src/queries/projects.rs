//! Models, loaded and explored.

use tacit_engine::jobs::{Budget, Job, Jobs};
use tacit_engine::{Db, Diagnostic, File, Location, Shared};

use super::ANIMATION_BUDGET;
use super::sources::gathered;
use crate::analysis::animator::Limits;
use crate::analysis::explore::{Exploration, Explore};
use crate::model::System;
use crate::syntax::machines::{Place, Problem, Project, Sources};

/// A model with more text than this takes over a frame to load, so a job does it.
const MAX_INLINE_BYTES: usize = 16 << 10;
/// A first search on this budget shows the faults that lie near the start within a frame or two.
const GLANCE: u64 = 2_000_000;
const LIMITS: Limits = Limits { valuations: 100_000, states: 2_000_000, bytes: 256 << 20 };

#[derive(Clone, Copy)]
pub struct Loaded<'db> {
    pub project: &'db Project,
    /// One for each document. Empty for an archive.
    pub files: &'db [File],
}

#[derive(Hash)]
struct Load(Shared<Sources>);

impl Job for Load {
    type Output = Project;

    fn title(&self) -> String {
        "Reading an Event-B model".into()
    }

    fn budget(&self) -> u64 {
        1
    }

    fn run(&self, budget: &mut Budget) -> Project {
        // Parsing cannot be stopped, but one that was cancelled while it waited need not start.
        budget.spend(1).map_or_default(|()| Project::load(&self.0))
    }

    fn bytes(project: &Project) -> usize {
        project.documents.iter().map(|it| it.text.len()).sum::<usize>()
            * (1 + 8 * project.machines.len())
    }
}

#[salsa::tracked(no_eq)]
fn small_project(db: &dyn Db, file: File) -> Option<Project> {
    let sources = &gathered(db, file).as_ref().ok()?.sources;
    let bytes: usize = sources.documents.iter().map(|document| document.text.len()).sum();
    (bytes <= MAX_INLINE_BYTES).then(|| Project::load(sources))
}

impl<'db> Loaded<'db> {
    /// `None` while it is being loaded. The error says why a file, folder or archive is unreadable.
    pub fn of(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Result<Option<Self>, &'db str> {
        let gathered = gathered(db, file).as_ref().map_err(String::as_str)?;
        let project = small_project(db, file).as_ref();
        let project = project.or_else(|| jobs.result(db, Load(gathered.sources.clone())));
        Ok(project.map(|project| Self { project, files: &gathered.files }))
    }

    pub fn location(self, place: Place) -> Option<Location> {
        self.files.get(place.document).map(|file| file.at(place.span))
    }

    /// `None` in an archive.
    pub fn diagnostic(self, problem: &Problem) -> Option<Diagnostic> {
        Some(Diagnostic::new(problem.code, self.location(problem.place)?, &problem.message))
    }

    /// The best exploration so far of each of some machines, and whether it is the last.
    pub fn explorations(
        self,
        db: &'db dyn Db,
        systems: &[&Shared<System>],
        jobs: &mut Jobs,
    ) -> Vec<Option<(&'db Exploration, bool)>> {
        let full = ANIMATION_BUDGET.value_for(db, self.files[0]);
        let mut explore = |system: &Shared<System>, budget| {
            let bounds = self.project.bounds.clone();
            jobs.result(db, Explore { system: system.clone(), bounds, limits: LIMITS, budget })
        };
        let glances: Vec<_> =
            systems.iter().map(|system| explore(system, full.min(GLANCE))).collect();
        let results = systems.iter().zip(glances).map(|(system, glance)| match glance? {
            glance if glance.is_beyond_doubt() => Some((glance, true)),
            glance => Some(explore(system, full).map_or((glance, false), |last| (last, true))),
        });
        results.collect()
    }
}
