//! Timed Mealy machines, which may be partial and nondeterministic.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Interval;

pub type StateId = usize;
pub type InputId = usize;
pub type OutputId = usize;

/// One namespace, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Names(IndexSet<Box<str>, FxBuildHasher>);

impl Names {
    pub fn add(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| self.0.insert_full(name.into()).0)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|name| &**name)
    }
}

impl std::ops::Index<usize> for Names {
    type Output = str;

    fn index(&self, id: usize) -> &str {
        &self.0[id]
    }
}

impl Hash for Names {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.as_slice().hash(hasher);
    }
}

/// What an observer sees of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub input: InputId,
    pub output: OutputId,
    /// `None` if it was written with no time.
    pub time: Option<Interval>,
}

impl Label {
    pub fn durations(&self) -> Interval {
        self.time.unwrap_or(Interval::ANY)
    }
}

/// Narrow, because searches are bound by how fast these can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[repr(C)]
pub struct Transition {
    from: u32,
    label: u32,
    to: u32,
}

impl Transition {
    pub fn from(self) -> StateId {
        self.from as usize
    }

    /// An index into [`Machine::labels`].
    pub fn label(self) -> usize {
        self.label as usize
    }

    pub fn to(self) -> StateId {
        self.to as usize
    }
}

#[derive(Debug)]
pub struct Machine {
    pub states: Names,
    pub inputs: Names,
    pub outputs: Names,
    pub initial: StateId,
    pub labels: Vec<Label>,
    /// Distinct, and sorted by state, then by input.
    pub transitions: Vec<Transition>,
    pub reachable: FixedBitSet,
    first_transitions: Vec<usize>,
    reachable_by_input: Vec<Vec<u32>>,
}

impl Hash for Machine {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.states, &self.inputs, &self.outputs).hash(hasher);
        (self.initial, &self.labels, bytemuck::cast_slice::<_, u8>(&self.transitions)).hash(hasher);
    }
}

impl Machine {
    /// The indices of the transitions from a state.
    pub fn leaving(&self, state: StateId) -> Range<usize> {
        self.first_transitions[state]..self.first_transitions[state + 1]
    }

    /// The transitions from a state, in one group for each input that it accepts.
    pub fn choices(&self, state: StateId) -> impl Iterator<Item = Range<usize>> {
        let leaving = self.leaving(state);
        let input = |transition: &Transition| self.labels[transition.label()].input;
        let groups = self.transitions[leaving.clone()].chunk_by(move |a, b| input(a) == input(b));
        groups.scan(leaving.start, |next, group| {
            let start = std::mem::replace(next, *next + group.len());
            Some(start..*next)
        })
    }

    /// The indices of the reachable transitions with an input.
    pub fn accepting(&self, input: InputId) -> impl ExactSizeIterator<Item = usize> {
        self.reachable_by_input[input].iter().map(|&index| index as usize)
    }

    pub fn label_of(&self, transition: usize) -> &Label {
        &self.labels[self.transitions[transition].label()]
    }

    /// Adds to `states` all that can be reached from them by transitions that are `allowed`.
    /// Returns how many transitions it looked at.
    pub fn close(&self, states: &mut FixedBitSet, mut allowed: impl FnMut(usize) -> bool) -> usize {
        let mut queue: Vec<_> = states.ones().collect();
        let (mut next, mut work) = (0, 0);
        while let Some(&state) = queue.get(next) {
            next += 1;
            work += self.leaving(state).len();
            for index in self.leaving(state) {
                let to = self.transitions[index].to();
                if !states.contains(to) && allowed(index) {
                    states.insert(to);
                    queue.push(to);
                }
            }
        }
        work
    }
}

/// Collects a machine, and for each transition a note of the caller's, such as where it stands.
#[derive(Debug)]
pub struct MachineBuilder<Note> {
    pub states: Names,
    pub inputs: Names,
    pub outputs: Names,
    labels: IndexSet<Label, FxBuildHasher>,
    transitions: Vec<(Transition, Note)>,
}

impl<Note> Default for MachineBuilder<Note> {
    fn default() -> Self {
        let (states, inputs, outputs) = Default::default();
        Self { states, inputs, outputs, labels: IndexSet::default(), transitions: Vec::new() }
    }
}

impl<Note> MachineBuilder<Note> {
    /// Of a transition that is added again, the first note is kept.
    pub fn add(&mut self, from: StateId, label: Label, to: StateId, note: Note) {
        let label = self.labels.insert_full(label).0 as u32;
        self.transitions.push((Transition { from: from as u32, label, to: to as u32 }, note));
    }

    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// The machine, and the notes in the order of its transitions.
    pub fn finish(self, initial: StateId) -> (Machine, Vec<Note>)
    where
        Note: Copy,
    {
        let labels: Vec<_> = self.labels.into_iter().collect();
        // A counting sort by state. Each state's end moves down to its start as it is filled.
        let mut starts = vec![0; self.states.count() + 1];
        self.transitions.iter().for_each(|(transition, _)| starts[transition.from()] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut sorted = self.transitions.clone();
        for &noted in self.transitions.iter().rev() {
            starts[noted.0.from()] -= 1;
            sorted[starts[noted.0.from()]] = noted;
        }
        drop(self.transitions);

        let input = |(transition, _): &(Transition, Note)| labels[transition.label()].input;
        let (mut transitions, mut notes) =
            (Vec::with_capacity(sorted.len()), Vec::with_capacity(sorted.len()));
        let (mut first_transitions, mut forks) = (vec![0], FxHashSet::default());
        for &[start, end] in starts.array_windows() {
            let leaving = &mut sorted[start..end];
            leaving.sort_by_key(input);
            for choice in leaving.chunk_by(|a, b| input(a) == input(b)) {
                for &(transition, note) in
                    choice.iter().filter(|it| choice.len() == 1 || forks.insert(it.0))
                {
                    transitions.push(transition);
                    notes.push(note);
                }
            }
            first_transitions.push(transitions.len());
        }

        let mut machine = Machine {
            first_transitions,
            reachable_by_input: vec![Vec::new(); self.inputs.count()],
            reachable: FixedBitSet::new(),
            states: self.states,
            inputs: self.inputs,
            outputs: self.outputs,
            initial,
            labels,
            transitions,
        };
        let mut reachable = FixedBitSet::with_capacity(machine.states.count());
        reachable.insert(initial);
        machine.close(&mut reachable, |_| true);
        for state in reachable.ones() {
            for index in machine.leaving(state) {
                let input = machine.label_of(index).input;
                machine.reachable_by_input[input].push(index as u32);
            }
        }
        machine.reachable = reachable;
        (machine, notes)
    }
}
