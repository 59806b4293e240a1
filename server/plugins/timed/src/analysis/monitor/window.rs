//! The matches that are inside a star with a bound.
//!
//! Two matches that cross can swap their ends. So one that enters later has begun no earlier, and
//! the first and the last within the bound speak for all.

use crate::model::{Interval, Time};

/// When the matches of a prefix began, on a session's clock of summed durations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Starts {
    pub(super) earliest: Time,
    pub(super) latest: Time,
}

/// Small, since each session has one for each such star.
#[derive(Debug, Default)]
pub(super) struct Window {
    /// As a rule there is just one entry. [`Time::INFINITE`] says that they are in the queue.
    only: (Time, Starts),
    queue: Option<Box<Queue>>,
}

#[derive(Debug, Default)]
struct Queue {
    /// When each entered the star, oldest first.
    entries: Vec<(Time, Starts)>,
    /// Those before this have expired.
    first: usize,
    /// Those from this on have not been inside for long enough.
    unripe: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub(super) time: Interval,
    /// Whether the newest ripe entry can stand for all ripe ones, since either none expires or
    /// nobody asks when they began.
    pub(super) merges: bool,
}

impl Window {
    /// It reads nothing, so it need not wait for memory that has long been unused.
    #[inline]
    pub(super) fn restart(&mut self, now: Time, starts: Starts) {
        self.only = (now, starts);
    }

    #[inline]
    pub(super) fn enter(&mut self, now: Time, starts: Starts, bound: Bound) {
        let queue = self.queue.get_or_insert_default();
        if self.only.0 != Time::INFINITE {
            queue.entries.clear();
            queue.entries.push(self.only);
            (queue.first, queue.unripe, self.only.0) = (0, 0, Time::INFINITE);
        }
        queue.enter(now, starts, bound);
    }

    /// The matches that can leave the star now.
    #[inline]
    pub(super) fn leaving(&mut self, now: Time, bound: Bound) -> Option<Starts> {
        match self.only {
            (Time::INFINITE, _) => self.queue.as_mut()?.leaving(now, bound),
            (entered, starts) => {
                bound.time.contains(Interval::exactly(now.less(entered))).then_some(starts)
            }
        }
    }
}

impl Queue {
    #[inline]
    fn enter(&mut self, now: Time, starts: Starts, bound: Bound) {
        if let Some((_, last)) = self.entries[self.first..].last_mut().filter(|it| it.0 == now) {
            last.latest = starts.latest;
            return;
        }
        self.leaving(now, bound);
        if self.first > 0 && 2 * self.first >= self.entries.len() {
            self.entries.drain(..self.first);
            (self.first, self.unripe) = (0, self.unripe - self.first);
        }
        self.entries.push((now, starts));
    }

    #[inline]
    fn leaving(&mut self, now: Time, Bound { time, merges }: Bound) -> Option<Starts> {
        let (entries, inside) = (&mut *self.entries, |entered: Time| Time(now.0 - entered.0));
        while entries.get(self.unripe).is_some_and(|entry| inside(entry.0) >= time.low) {
            self.unripe += 1;
        }
        if merges && self.first < self.unripe {
            entries[self.unripe - 1].1.earliest = entries[self.first].1.earliest;
            self.first = self.unripe - 1;
        }
        while self.first < self.unripe && inside(entries[self.first].0) > time.high {
            self.first += 1;
        }
        let ripe = &entries[self.first..self.unripe];
        Some(Starts { earliest: ripe.first()?.1.earliest, latest: ripe.last()?.1.latest })
    }
}
