//! The traffic and the coverage of each transition, as a job.

use std::hash::{Hash, Hasher};

use tacit_engine::Db;
use tacit_engine::jobs::{Budget, Exhausted, Job, Jobs};

use super::{DEFAULT_REQUEST, Target};
use crate::analysis::coverage::{Traffic, Walk, traffic};

type Outcome = Result<Vec<Traffic>, Exhausted>;

impl Target {
    /// `None` until its job has run.
    pub fn traffic<'db>(&self, db: &'db dyn Db, jobs: &mut Jobs) -> Option<&'db Outcome> {
        jobs.result(db, TrafficJob(self.clone()))
    }
}

struct TrafficJob(Target);

impl Hash for TrafficJob {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Target { machine, user, accepted, budget, .. } = &self.0;
        (machine, user, accepted, budget).hash(hasher);
    }
}

impl Job for TrafficJob {
    type Output = Outcome;

    fn title(&self) -> String {
        "Measuring coverage".to_owned()
    }

    fn budget(&self) -> u64 {
        self.0.budget
    }

    fn run(&self, budget: &mut Budget) -> Outcome {
        let walk = Walk::new(&self.0.machine, self.0.user.as_deref(), budget)?;
        let accepted: Vec<_> = self.0.accepted.iter().map(|invariant| &**invariant).collect();
        traffic(&walk, &accepted, DEFAULT_REQUEST.seed, budget)
    }

    fn bytes(outcome: &Outcome) -> usize {
        outcome.as_ref().map_or(0, |traffic| size_of_val(&**traffic))
    }
}
