//! Follows observed steps through a machine, which may be in any of several states.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::observer::{Observed, PerName, Vocabulary};
use crate::model::{InputId, Interval, Machine, OutputId, Time};

/// Sorted and distinct.
pub type States = SmallVec<u32, 4>;

/// A step in the machine's own numbers. A name that it lacks has a number that it does not use.
#[derive(Clone, Copy)]
pub struct Translated {
    input: InputId,
    pub output: Option<OutputId>,
    pub duration: Option<Time>,
}

impl Translated {
    pub fn untimed(self) -> Self {
        Self { duration: None, ..self }
    }

    pub fn input_alone(self) -> Self {
        Self { output: None, duration: None, ..self }
    }
}

pub struct Follower<'a> {
    pub machine: &'a Machine,
    /// The transitions for each state and input.
    choices: FxHashMap<(u32, u32), Range<u32>>,
    inputs: PerName<u32>,
    outputs: PerName<u32>,
}

impl<'a> Follower<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let mut choices = FxHashMap::default();
        for state in machine.reachable.ones() {
            choices.extend(machine.choices(state).map(|choice| {
                let input = machine.label_of(choice.start).input;
                ((state as u32, input as u32), choice.start as u32..choice.end as u32)
            }));
        }
        Self { machine, choices, inputs: PerName::default(), outputs: PerName::default() }
    }

    pub fn start(&self, is_partial: bool) -> States {
        let Machine { reachable, initial, .. } = self.machine;
        if is_partial {
            reachable.ones().map(|state| state as u32).collect()
        } else {
            SmallVec::from([*initial as u32])
        }
    }

    #[inline]
    pub fn translate(&mut self, step: &Observed, vocabulary: &Vocabulary) -> Translated {
        let Machine { inputs, outputs, .. } = self.machine;
        let number = |found: Option<usize>| found.map_or(u32::MAX, |id| id as u32);
        let input =
            self.inputs.get(step.input, &vocabulary.inputs, |name| number(inputs.find(name)));
        let output = |id| {
            self.outputs.get(id, &vocabulary.outputs, |name| number(outputs.find(name))) as usize
        };
        Translated {
            input: input as usize,
            output: step.output.map(output),
            duration: step.duration,
        }
    }

    /// Visits the transitions that can make a step.
    #[inline]
    pub fn for_each_fit(&self, states: &[u32], step: Translated, mut visit: impl FnMut(usize)) {
        for &state in states {
            for index in self.choices.get(&(state, step.input as u32)).cloned().unwrap_or_default()
            {
                let label = self.machine.label_of(index as usize);
                if step.output.is_none_or(|output| output == label.output)
                    && step
                        .duration
                        .is_none_or(|time| label.durations().contains(Interval::exactly(time)))
                {
                    visit(index as usize);
                }
            }
        }
    }

    /// Empty if the machine cannot make the step.
    #[inline]
    pub fn after(&self, states: &[u32], step: Translated) -> States {
        let mut next = States::new();
        self.for_each_fit(states, step, |index| {
            next.push(self.machine.transitions[index].to() as u32)
        });
        if next.len() > 1 {
            next.sort_unstable();
            next.dedup();
        }
        next
    }
}
