//! Steps that share a time in a file that has its newest row first.
//!
//! Some exports reverse such steps with the rest, and others keep them as they happened. Nothing in
//! the file tells which.

use rustc_hash::FxHashSet;

use super::batch::Event;
use super::fingerprint::fingerprint;
use crate::analysis::observer::{Moment, Place};

#[derive(Default)]
pub(super) struct Ties {
    /// The file and the time of the last row.
    last: Option<(u32, Moment)>,
    has_fallen: bool,
    has_risen: bool,
    /// Those that have a row at the last time.
    sessions: FxHashSet<u128>,
    in_this_file: Option<Place>,
    in_earlier_file: Option<Place>,
}

impl Ties {
    pub(super) fn see(&mut self, event: &Event, key: &[u8]) {
        match self.last {
            Some((file, _)) if file != event.file => {
                *self = Self { in_earlier_file: self.first(), ..Self::default() }
            }
            Some((_, time)) if time > event.time => {
                self.has_fallen = true;
                self.sessions.clear();
            }
            Some((_, time)) => self.has_risen |= time < event.time,
            None => {}
        }
        self.last = Some((event.file, event.time));
        if !self.has_risen && self.in_this_file.is_none() && !self.sessions.insert(fingerprint(key))
        {
            self.in_this_file = Some(Place { file: event.file, line: event.line });
        }
    }

    /// The second row of the first such tie.
    pub(super) fn first(&self) -> Option<Place> {
        self.in_earlier_file.or(self.in_this_file.filter(|_| self.has_fallen && !self.has_risen))
    }
}
