//! The durations that a machine's transitions were seen to take.

use super::follower::{Follower, States};
use super::observer::{Observed, Observer, Scene};
use crate::model::{Interval, Machine};

pub struct Stopwatch<'a> {
    follower: Follower<'a>,
    /// For each transition. A step that several can make counts for each of them.
    pub hulls: Vec<Option<Interval>>,
    /// The sessions that had a step which the machine cannot make, and counted only up to it.
    pub lost: u64,
}

impl<'a> Stopwatch<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self {
            follower: Follower::new(machine),
            hulls: vec![None; machine.transitions.len()],
            lost: 0,
        }
    }
}

impl Observer for Stopwatch<'_> {
    /// Where the machine can be, and whether that has ever been known.
    type Session = (States, bool);

    fn begin(&mut self, is_partial: bool) -> Self::Session {
        (self.follower.start(is_partial), false)
    }

    fn step(&mut self, (states, is_placed): &mut Self::Session, step: &Observed, scene: Scene<'_>) {
        let translated = self.follower.translate(step, scene.vocabulary).untimed();
        let next = self.follower.after(states, translated);
        let mut fits = 0;
        self.follower.for_each_fit(states, translated, |_| fits += 1);
        *is_placed |= states.len() == 1 || fits == 1;
        if let Some(seen) = step.duration.filter(|_| *is_placed).map(Interval::exactly) {
            self.follower.for_each_fit(states, translated, |index| {
                self.hulls[index] = Some(self.hulls[index].map_or(seen, |hull| hull.hull(seen)));
            });
        }
        self.lost += u64::from(next.is_empty() && !states.is_empty());
        *states = next;
    }
}
