//! The results of jobs, kept under a cap on memory so that undo finds its answer waiting.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Fingerprint, Jobs, Output};

const MAX_BYTES: usize = 16 << 20;
/// Charged for each result, which also caps their number.
const BYTES_PER_ENTRY: usize = 4096;

#[derive(Debug)]
pub struct Finished {
    pub(super) key: Fingerprint,
    pub(super) output: Result<Output, String>,
    pub(super) bytes: usize,
}

/// Oldest first.
#[derive(Debug, Default)]
pub struct Results(IndexMap<Fingerprint, Arc<Finished>, FxBuildHasher>);

impl Results {
    pub(super) fn get(&self, key: Fingerprint) -> Option<&Result<Output, String>> {
        self.0.get(&key).map(|finished| &finished.output)
    }

    pub(crate) fn with(&self, finished: Vec<Finished>, in_use: &Jobs) -> Self {
        let mut results = self.0.clone();
        results.extend(finished.into_iter().map(|finished| (finished.key, Arc::new(finished))));
        let size = |finished: &Arc<Finished>| finished.bytes + BYTES_PER_ENTRY;
        let mut bytes: usize = results.values().map(size).sum();
        results.retain(|key, finished| {
            let is_kept = bytes <= MAX_BYTES || in_use.used.contains(key);
            if !is_kept {
                bytes -= size(finished);
            }
            is_kept
        });
        Self(results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_result_that_is_not_in_use_goes_first() {
        let key = |number: u8| Fingerprint::of(&number);
        let finished = |number| Finished {
            key: key(number),
            output: Ok(Arc::new(())),
            bytes: MAX_BYTES / 3 - BYTES_PER_ENTRY,
        };
        let in_use = Jobs { used: [key(0)].into_iter().collect(), ..Jobs::default() };
        let results = Results::default().with((0..4).map(finished).collect(), &in_use);
        let kept: Vec<_> = (0..4).filter(|&number| results.get(key(number)).is_some()).collect();
        assert_eq!(kept, [0, 2, 3]);
    }
}
