//! Dear work, run outside the database.
//!
//! Any edit cancels every running salsa query, so a long query would never finish under steady
//! typing. A query therefore only describes a [`Job`]. A worker runs it with no database handle,
//! and its result comes back as an input, under a key that depends on the job's contents alone.

mod attempt;
mod budget;
mod results;
mod workers;

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

pub use attempt::{Answer, Attempt};
pub use budget::{Budget, Exhausted, Progress};
pub use results::{Finished, Results};
pub use workers::{Running, Workers};

use crate::Db;

/// A pure function of a model. Jobs that hash alike are the same job.
pub trait Job: Hash + Send + Sync + 'static {
    type Output: Send + Sync + 'static;

    /// What a user is waiting for, such as "Mining invariants".
    fn title(&self) -> String;

    /// The work that [`Job::run`] may do.
    fn budget(&self) -> u64;

    /// A cancelled job finds its budget exhausted, and what it then returns is thrown away.
    fn run(&self, budget: &mut Budget) -> Self::Output;

    /// Roughly how much memory a result holds.
    fn bytes(output: &Self::Output) -> usize;
}

/// A hash wide enough to stand for the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

type Output = Arc<dyn Any + Send + Sync>;
/// Gives a result and its size.
type Run = dyn Fn(&mut Budget) -> (Output, usize) + Send + Sync;

/// A job of any type that has no result yet.
#[derive(Clone)]
pub struct Pending {
    key: Fingerprint,
    title: String,
    budget: u64,
    run: Arc<Run>,
}

impl fmt::Debug for Pending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.title)
    }
}

impl Pending {
    pub fn key(&self) -> Fingerprint {
        self.key
    }

    pub(crate) fn run_to_end(&self) -> Finished {
        self.run(Budget::new(self.budget))
    }

    fn run(&self, mut budget: Budget) -> Finished {
        let (output, bytes) = match catch_unwind(AssertUnwindSafe(|| (self.run)(&mut budget))) {
            Ok((output, bytes)) => (Ok(output), bytes),
            Err(payload) => (Err(panic_message(&*payload)), 0),
        };
        Finished { key: self.key, output, bytes }
    }
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> String {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause").to_owned()
}

/// The jobs that an answer rests on.
#[derive(Debug, Default)]
pub struct Jobs {
    pending: IndexMap<Fingerprint, Pending, FxBuildHasher>,
    used: FxHashSet<Fingerprint>,
    failures: Vec<String>,
}

impl Jobs {
    /// The job's result if it has run. If not, it will be run, and the question asked again.
    pub fn result<'db, J: Job>(&mut self, db: &'db dyn Db, job: J) -> Option<&'db J::Output> {
        let key = self.use_key_of(&job);
        match db.workspace().job_results(db).get(key) {
            Some(Ok(output)) => return output.downcast_ref(),
            Some(Err(cause)) => self.failures.push(cause.clone()),
            None => {
                let (title, budget) = (job.title(), job.budget());
                let run = Arc::new(move |budget: &mut Budget| {
                    let output = job.run(budget);
                    let bytes = J::bytes(&output);
                    (Arc::new(output) as Output, bytes)
                });
                self.pending.insert(key, Pending { key, title, budget, run });
            }
        }
        None
    }

    /// The job's result if it has run and is still kept. It will not be run for this.
    pub fn earlier_result<'db, J: Job>(
        &mut self,
        db: &'db dyn Db,
        job: &J,
    ) -> Option<&'db J::Output> {
        db.workspace().job_results(db).get(self.use_key_of(job))?.as_ref().ok()?.downcast_ref()
    }

    fn use_key_of<J: Job>(&mut self, job: &J) -> Fingerprint {
        let key = Fingerprint::of(&(TypeId::of::<J>(), job));
        self.used.insert(key);
        key
    }

    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// In the order in which they were asked for.
    pub fn pending(&self) -> Vec<&Pending> {
        self.pending.values().collect()
    }

    /// The messages of jobs that panicked.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    pub fn extend(&mut self, other: &Self) {
        self.pending.extend(other.pending.iter().map(|(key, job)| (*key, job.clone())));
        self.used.extend(&other.used);
        self.failures.extend_from_slice(&other.failures);
    }
}
