//! The durations of a path that may go round one cycle any number of times.

use crate::model::{Interval, Time};

/// The union of `path + k × cycle` over all k. A cycle can always take some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Durations {
    pub(super) path: Interval,
    pub(super) cycle: Option<Interval>,
}

impl Durations {
    pub(super) fn after_rounds(self, rounds: u64) -> Interval {
        let cycle = self.cycle.unwrap_or(Interval::ZERO);
        self.path + Interval { low: cycle.low.times(rounds), high: cycle.high.times(rounds) }
    }

    /// The fewest rounds with which the path can take as long as `time`.
    pub(super) fn rounds_to_reach(self, time: Time) -> Option<u64> {
        match time.0.saturating_sub(self.path.high.0) {
            0 => Some(0),
            missing => Some(missing.div_ceil(self.cycle?.high.0)),
        }
    }

    pub(super) fn least_in(self, window: Interval) -> Option<Time> {
        let rounds = self.rounds_to_reach(window.low)?;
        Some(self.after_rounds(rounds).intersection(window)?.low)
    }

    pub(super) fn most_in(self, window: Interval) -> Option<Time> {
        let rounds = match self.cycle {
            None => 0,
            Some(_) if window.high == Time::INFINITE => return Some(Time::INFINITE),
            Some(cycle) => {
                let room = window.high.0.checked_sub(self.path.low.0)?;
                room.checked_div(cycle.low.0).unwrap_or(u64::MAX)
            }
        };
        Some(self.after_rounds(rounds).intersection(window)?.high)
    }

    /// A time from which every longer one is possible too, if there is such a time.
    pub(super) fn gapless_from(self) -> Option<Time> {
        let cycle = self.cycle?;
        let rounds = match cycle.low.0.saturating_sub(self.path.width().0) {
            0 => 0,
            _ if cycle.width() == Time::ZERO => return None,
            gap => gap.div_ceil(cycle.width().0),
        };
        Some(self.after_rounds(rounds).low)
    }
}
