//! Runs the wanted jobs in the background, and stops those that are no longer wanted.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::{Budget, Fingerprint, Finished, Jobs, Progress};

pub struct Workers {
    running: FxHashMap<Fingerprint, Running>,
    capacity: usize,
    deliver: Arc<dyn Fn(Finished) + Send + Sync>,
}

#[derive(Debug)]
pub struct Running {
    pub title: String,
    pub started: Instant,
    pub progress: Arc<Progress>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Workers {
    /// `deliver` is called on a worker's thread, and never for a cancelled job.
    pub fn new(deliver: impl Fn(Finished) + Send + Sync + 'static) -> Self {
        let capacity = rayon::current_num_threads();
        Self { running: FxHashMap::default(), capacity, deliver: Arc::new(deliver) }
    }

    /// Makes the running jobs the first of those that are pending. One that is already running
    /// carries on. Call it again after handing in each result.
    pub fn want(&mut self, jobs: &Jobs) {
        self.running.retain(|key, _| jobs.pending.contains_key(key));
        for job in jobs.pending.values() {
            if self.running.len() == self.capacity {
                break;
            }
            self.running.entry(job.key).or_insert_with(|| {
                let progress = Arc::<Progress>::default();
                let title = job.title.clone();
                let (job, deliver, own) = (job.clone(), self.deliver.clone(), progress.clone());
                rayon::spawn(move || {
                    let finished = job.run(Budget::watched(job.budget, own.clone()));
                    if !own.is_cancelled() {
                        deliver(finished);
                    }
                });
                Running { title, started: Instant::now(), progress }
            });
        }
    }

    /// The job that has been running for longest.
    pub fn oldest(&self) -> Option<&Running> {
        self.running.values().min_by_key(|running| running.started)
    }
}
