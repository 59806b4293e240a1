//! The coverage of one invariant by itself.

use tacit_engine::jobs::{Answer, Attempt, Budget, Job, Jobs};
use tacit_engine::{Db, File, Shared};

use super::{MINING_BUDGET, Target};
use crate::analysis::coverage::{Walk, profile};
use crate::model::{Invariant, Machine, User};

/// The invariant must hold. `None` until its job has run, or if that ran out of budget.
pub fn coverage_of(
    db: &dyn Db,
    file: File,
    target: &Target,
    invariant: &Shared<Invariant>,
    jobs: &mut Jobs,
) -> Option<f64> {
    let (machine, user, invariant) =
        (target.machine.clone(), target.user.clone(), invariant.clone());
    let job = CoverageJob { machine, user, invariant, budget: MINING_BUDGET.value_for(db, file) };
    let attempt = Attempt::new(job, Option::is_none);
    let (Answer::Final(coverage) | Answer::SoFar(coverage)) = attempt.answer(db, jobs);
    *coverage
}

#[derive(Clone, Hash)]
struct CoverageJob {
    machine: Shared<Machine>,
    user: Option<Shared<User>>,
    invariant: Shared<Invariant>,
    budget: u64,
}

impl Job for CoverageJob {
    type Output = Option<f64>;

    fn title(&self) -> String {
        "Measuring coverage".to_owned()
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn run(&self, budget: &mut Budget) -> Option<f64> {
        let walk = Walk::new(&self.machine, self.user.as_deref(), budget).ok()?;
        Some(profile(&walk, &[&self.invariant], &[], 0, budget).ok()?.coverage())
    }

    fn bytes(_: &Option<f64>) -> usize {
        0
    }
}
