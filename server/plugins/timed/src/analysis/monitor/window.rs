//! The matches that are inside a star with a bound.
//!
//! Two matches that cross can swap their ends. So one that enters later has begun no earlier, and
//! the first and the last within the bound speak for all.

use std::collections::VecDeque;

use crate::model::{Interval, Time};

/// When the matches of a prefix began, on a session's clock of summed durations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Starts {
    pub(super) earliest: Time,
    pub(super) latest: Time,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    /// When each entered the star, oldest first.
    entries: VecDeque<(Time, Starts)>,
    /// How many have been inside for long enough.
    ripe: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub(super) time: Interval,
    /// Whether the newest ripe entry can stand for all ripe ones, since either none expires or
    /// nobody asks when they began.
    pub(super) merges: bool,
}

impl Window {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.ripe = 0;
    }

    #[inline]
    pub(super) fn enter(&mut self, now: Time, starts: Starts, bound: Bound) {
        match self.entries.back_mut() {
            Some((entered, last)) if *entered == now => last.latest = starts.latest,
            _ => {
                self.leaving(now, bound);
                self.entries.push_back((now, starts));
            }
        }
    }

    /// The matches that can leave the star now.
    #[inline]
    pub(super) fn leaving(&mut self, now: Time, Bound { time, merges }: Bound) -> Option<Starts> {
        let inside = |entry: &(Time, Starts)| Time(now.0 - entry.0.0);
        while self.entries.get(self.ripe).is_some_and(|entry| inside(entry) >= time.low) {
            self.ripe += 1;
        }
        while self.ripe > 0 && (merges && self.ripe > 1 || inside(&self.entries[0]) > time.high) {
            let earliest = self.entries.pop_front()?.1.earliest;
            self.ripe -= 1;
            if let Some(next) = self.entries.front_mut().filter(|_| merges) {
                next.1.earliest = earliest;
            }
        }
        let latest = self.entries[self.ripe.checked_sub(1)?].1.latest;
        Some(Starts { earliest: self.entries[0].1.earliest, latest })
    }
}
