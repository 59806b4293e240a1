//! Whether a machine can make a session's steps.

use super::Findings;
use crate::analysis::follower::{Follower, States, Translated};
use crate::analysis::observer::{Observed, Scene};
use crate::model::{Interval, Machine, StateId, Time};

/// A step that the machine cannot make.
#[derive(Clone, Debug)]
pub struct Departure {
    /// Where the machine could be.
    pub states: Vec<StateId>,
    pub input: String,
    pub output: Option<String>,
    pub duration: Option<Time>,
    /// The transitions that it has for the input.
    pub transitions: Vec<usize>,
    /// If only the duration is wrong, those that the output allows.
    pub durations: Vec<Interval>,
}

pub(super) struct Conformance<'a> {
    pub(super) follower: Follower<'a>,
}

impl<'a> Conformance<'a> {
    pub(super) fn new(machine: &'a Machine) -> Self {
        Self { follower: Follower::new(machine) }
    }

    /// A session that has left the machine has no states, and is followed no further.
    #[inline(never)]
    pub(super) fn step(
        &mut self,
        states: &mut States,
        step: &Observed,
        scene: Scene<'_>,
        findings: &mut Findings,
    ) {
        if states.is_empty() {
            return;
        }
        let translated = self.follower.translate(step, scene.vocabulary);
        let next = self.follower.after(states, translated);
        if next.is_empty() {
            findings.nonconforming += 1;
            findings.departures.offer(step.place, || {
                (scene.session(), self.departure(states, translated, step, scene))
            });
        }
        *states = next;
    }

    #[cold]
    fn departure(
        &self,
        states: &[u32],
        translated: Translated,
        step: &Observed,
        scene: Scene<'_>,
    ) -> Departure {
        let (follower, mut transitions, mut durations) = (&self.follower, Vec::new(), Vec::new());
        follower.for_each_fit(states, translated.input_alone(), |index| transitions.push(index));
        follower.for_each_fit(states, translated.untimed(), |index| {
            durations.push(follower.machine.label_of(index).durations());
        });
        durations.sort_unstable();
        durations.dedup();
        Departure {
            states: states.iter().map(|&state| state as usize).collect(),
            input: scene.input(step).to_owned(),
            output: scene.output(step).map(str::to_owned),
            duration: step.duration,
            transitions,
            durations,
        }
    }
}
