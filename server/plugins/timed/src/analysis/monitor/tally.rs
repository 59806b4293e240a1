//! How one rule has fared.

use crate::analysis::observer::Place;
use crate::model::{Interval, Share, Time};

pub(super) const MAX_EXAMPLES: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub checked: u64,
    pub violated: u64,
    /// Steps at which nothing was wrong, but the log did not tell all that the rule asks.
    pub unjudged: u64,
    /// Of a deadline's violations, those whose response did come.
    pub late: u64,
    /// A deadline's triggers whose time was not up when the log ended.
    pub pending: u64,
    pub examples: Examples<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Output { input: String, output: String },
    Last { input: String, time: Time, bound: Interval },
    Total { time: Time, bound: Interval },
    Late(Time),
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Failed,
    /// It was never checked, or not wherever it should have been.
    Unsure,
}

#[derive(Clone, Debug)]
pub struct Example<T> {
    pub place: Place,
    pub session: String,
    pub what: T,
}

/// The first few in the files, in whatever order they were found.
#[derive(Clone, Debug)]
pub struct Examples<T>(Vec<Example<T>>);

impl<T> Default for Examples<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> std::ops::Deref for Examples<T> {
    type Target = [Example<T>];

    fn deref(&self) -> &[Example<T>] {
        &self.0
    }
}

impl<T> Examples<T> {
    /// `describe` gives the session and what happened.
    #[inline]
    pub(super) fn offer(&mut self, place: Place, describe: impl FnOnce() -> (String, T)) {
        if self.0.get(MAX_EXAMPLES - 1).is_none_or(|last| place < last.place) {
            let (session, what) = describe();
            let index = self.0.partition_point(|example| example.place <= place);
            self.0.insert(index, Example { place, session, what });
            self.0.truncate(MAX_EXAMPLES);
        }
    }
}

impl Tally {
    #[inline]
    pub(super) fn violate(&mut self, place: Place, describe: impl FnOnce() -> (String, Fault)) {
        self.violate_many(1);
        self.examples.offer(place, describe);
    }

    pub(super) fn violate_many(&mut self, count: u64) {
        self.checked += count;
        self.violated += count;
    }

    /// It has failed only if it would have whatever the unjudged steps did, and passed likewise.
    pub fn standing(&self, share: Share) -> Standing {
        let all = self.checked + self.unjudged;
        if !share.tolerates(self.violated, all) {
            Standing::Failed
        } else if self.checked > 0 && share.tolerates(self.violated + self.unjudged, all) {
            Standing::Passed
        } else {
            Standing::Unsure
        }
    }
}
