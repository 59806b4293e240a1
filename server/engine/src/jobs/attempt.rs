//! Work that is usually cheap: tried at once on a small budget, and made a job only if that fails.

use super::{Budget, Job, Jobs};
use crate::Db;

/// What may be spent between a keystroke and its answer: a millisecond or two.
const INLINE_BUDGET: u64 = 400_000;

/// Make one inside a query, so that the first try is memoised.
#[derive(Debug)]
pub struct Attempt<J: Job> {
    job: J,
    first: J::Output,
    is_final: bool,
}

pub enum Answer<'a, T> {
    Final(&'a T),
    /// What the small budget gave. The job is running.
    SoFar(&'a T),
}

impl<J: Job + Clone> Attempt<J> {
    /// `ran_out` says whether more budget could improve a result.
    pub fn new(job: J, ran_out: impl FnOnce(&J::Output) -> bool) -> Self {
        let first = job.run(&mut Budget::new(job.budget().min(INLINE_BUDGET)));
        let is_final = !ran_out(&first) || job.budget() <= INLINE_BUDGET;
        Self { job, first, is_final }
    }

    pub fn answer<'a>(&'a self, db: &'a dyn Db, jobs: &mut Jobs) -> Answer<'a, J::Output> {
        if self.is_final {
            return Answer::Final(&self.first);
        }
        let result = jobs.result(db, self.job.clone());
        result.map_or(Answer::SoFar(&self.first), Answer::Final)
    }
}
