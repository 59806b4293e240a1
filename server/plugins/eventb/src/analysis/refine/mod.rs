//! Carries the paths of scenarios down a refinement chain.
//!
//! A path grows one abstract step at a time. Each event that refines the step is a branch, and so
//! is each different set of new events that lets the machine get that far.

mod insertion;

use tacit_engine::jobs::{Budget, Job};

use super::runs::{Outcome, Runner, Stage};
use crate::model::{Path, Role};

/// Of the branches of one abstract path.
const MAX_BRANCHES: usize = 256;

#[derive(Clone, Debug, Hash)]
pub struct Refine {
    /// Of the refined machine.
    pub stage: Stage,
    /// One for each of its events.
    pub roles: Vec<Role>,
    /// For each abstract step, the steps that refine it.
    pub refinements: Vec<Vec<usize>>,
    /// The steps of the events that refine nothing.
    pub new_steps: Vec<usize>,
    /// Of abstract steps.
    pub paths: Vec<Path>,
}

/// What became of one abstract path.
#[derive(Debug, Default)]
pub struct Refined {
    pub paths: Vec<Path>,
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Dropped {
    /// No event refines this abstract step.
    Unrefined(usize),
    /// The last step of this branch cannot follow the others, whatever is put between them.
    Impossible(Path),
    /// The same, as far as the search went.
    Undecided(Path),
    /// This branch could run only if this new internal step came before its first input.
    Unopened(Path, usize),
    /// This many branches were over the limit.
    Surplus(usize),
}

impl Refine {
    fn carry(&self, path: &[usize], runner: &mut Runner, budget: &mut Budget) -> Refined {
        let mut refined = Refined { paths: vec![Path::new()], dropped: Vec::new() };
        for &abstract_step in path {
            let steps = &self.refinements[abstract_step];
            if steps.is_empty() {
                refined.dropped.push(Dropped::Unrefined(abstract_step));
            }
            let branches = refined
                .paths
                .iter()
                .flat_map(|it| steps.iter().map(|&step| [&it[..], &[step]].concat()));
            let (mut grown, mut failed) = (Vec::new(), Vec::new());
            for branch in branches {
                match budget.with_share(4, |budget| self.completions(&branch, runner, budget)) {
                    Outcome::Found(paths) => grown.extend(paths),
                    Outcome::Impossible => failed.push((branch, true)),
                    Outcome::Undecided(_) => failed.push((branch, false)),
                }
            }
            for (branch, is_sure) in failed {
                // The new events chosen for earlier steps may be all that is in the way.
                let bare = self.without_new_steps(&branch);
                if bare != branch
                    && grown.iter().all(|other| self.without_new_steps(other) != bare)
                    && let Outcome::Found(paths) =
                        budget.with_share(4, |budget| self.completions(&bare, runner, budget))
                {
                    grown.extend(paths);
                    continue;
                }
                let opening = |budget: &mut Budget| self.missing_opening(&branch, runner, budget);
                refined.dropped.push(match is_sure.then(|| budget.with_share(16, opening)) {
                    Some(Some(step)) => Dropped::Unopened(branch, step),
                    Some(None) => Dropped::Impossible(branch),
                    None => Dropped::Undecided(branch),
                });
            }
            refined.paths =
                grown.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
            if refined.paths.len() > MAX_BRANCHES {
                refined.dropped.push(Dropped::Surplus(refined.paths.split_off(MAX_BRANCHES).len()));
            }
        }
        refined
    }

    fn without_new_steps(&self, path: &[usize]) -> Path {
        path.iter().copied().filter(|step| !self.new_steps.contains(step)).collect()
    }
}

impl Job for Refine {
    type Output = Vec<Refined>;

    fn title(&self) -> String {
        format!("Refining scenarios to {}", self.stage.system.name)
    }

    fn budget(&self) -> u64 {
        self.stage.budget
    }

    fn run(&self, budget: &mut Budget) -> Vec<Refined> {
        let mut runner = Runner::new(&self.stage, budget);
        self.paths.iter().map(|path| self.carry(path, &mut runner, budget)).collect()
    }

    fn bytes(refined: &Vec<Refined>) -> usize {
        refined.iter().flat_map(|it| &it.paths).map(|path| 64 + 8 * path.len()).sum()
    }
}
