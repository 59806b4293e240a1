//! The two algorithms of Andrés, Merayo and Núñez: an invariant for every trace, or for the traces
//! of the most frequent sessions. Both write a trace out in full, from any reachable state.

mod behaviours;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub use self::behaviours::Behaviours;
use super::coverage::Outcomes;
use crate::model::{
    Element, InputId, Interval, Invariant, Machine, OutputId, Outputs, Pattern, Step,
};

/// As many as a spec may hold.
pub const MAX_WRITTEN: usize = 100_000;
/// In all invariants together, which bounds memory.
const MAX_ELEMENTS: usize = 2_000_000;

/// There are more invariants than may be written.
#[derive(Debug, PartialEq, Eq)]
pub struct TooMany;

pub struct Written {
    pub invariant: Invariant,
    /// The prefix-closed frequency of its inputs, and of those of all above it.
    pub frequency: f64,
}

/// For each step of a trace, the transitions that can make it after the steps before.
type Layers = Vec<Vec<usize>>;

struct Writer<'a> {
    machine: &'a Machine,
    behaviours: &'a mut Behaviours,
    top: usize,
    elements: usize,
    written: Vec<Written>,
}

/// Figure 2, for the traces of up to `length` steps, the shortest first.
pub fn all_traces(
    machine: &Machine,
    behaviours: &mut Behaviours,
    length: usize,
    top: usize,
) -> Result<Vec<Written>, TooMany> {
    let mut writer = Writer { machine, behaviours, top, elements: 0, written: Vec::new() };
    for length in 1..=length {
        let before = writer.written.len();
        writer.traces(&vec![None; length])?;
        if writer.written.len() == before {
            break;
        }
    }
    Ok(writer.written)
}

/// Figure 3. The paper goes on to lengthen sessions while `relevance` is not reached, but with all
/// of them chosen there is no frequency left to gain.
pub fn frequent_traces(
    machine: &Machine,
    behaviours: &mut Behaviours,
    relevance: f64,
    top: usize,
) -> Result<Vec<Written>, TooMany> {
    let ranked = behaviours.ranked();
    let mut writer = Writer { machine, behaviours, top, elements: 0, written: Vec::new() };
    for session in ranked {
        if writer.behaviours.frequency() >= relevance - 1e-9 || writer.written.len() >= top {
            break;
        }
        let inputs = writer.behaviours.inputs_of(session);
        writer.traces(&inputs.into_iter().map(Some).collect::<Vec<_>>())?;
    }
    Ok(writer.written)
}

impl Writer<'_> {
    /// Writes the traces with these inputs, where `None` is any. Those from the initial state come first.
    fn traces(&mut self, inputs: &[Option<InputId>]) -> Result<(), TooMany> {
        let machine = self.machine;
        let mut starts = Vec::from_iter(machine.reachable.ones());
        starts.sort_by_key(|&state| state != machine.initial);
        let (mut layers, mut choices) = (Layers::new(), vec![self.next_steps(&starts, inputs, 0)]);
        while let Some(options) = choices.last_mut().filter(|_| self.written.len() < self.top) {
            let Some(layer) = options.pop() else {
                choices.pop();
                layers.pop();
                continue;
            };
            layers.push(layer);
            if layers.len() == inputs.len() {
                self.write(&layers)?;
                layers.pop();
                continue;
            }
            let mut seen = FxHashSet::default();
            let ends =
                layers[layers.len() - 1].iter().map(|&index| machine.transitions[index].to());
            let states: Vec<_> = ends.filter(|&state| seen.insert(state)).collect();
            choices.push(self.next_steps(&states, inputs, layers.len()));
            // A nondeterministic machine can have very many traces that lead nowhere.
            self.elements += 1;
            if self.elements > MAX_ELEMENTS {
                return Err(TooMany);
            }
        }
        Ok(())
    }

    /// The transitions from some states, grouped by input and output, or for the last step by
    /// input. The first group comes last.
    fn next_steps(&self, states: &[usize], inputs: &[Option<InputId>], depth: usize) -> Layers {
        let mut groups = BTreeMap::<(InputId, Option<OutputId>), Vec<(usize, usize)>>::new();
        for (order, index) in
            states.iter().flat_map(|&state| self.machine.leaving(state)).enumerate()
        {
            let label = self.machine.label_of(index);
            if inputs[depth].is_none_or(|input| input == label.input) {
                let output = (depth + 1 < inputs.len()).then_some(label.output);
                groups.entry((label.input, output)).or_default().push((order, index));
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group[0].0));
        groups
            .into_iter()
            .map(|group| group.into_iter().map(|(_, index)| index).collect())
            .collect()
    }

    fn write(&mut self, layers: &Layers) -> Result<(), TooMany> {
        self.elements += layers.len();
        if self.written.len() == MAX_WRITTEN || self.elements > MAX_ELEMENTS {
            return Err(TooMany);
        }
        let machine = self.machine;
        let (mut steps, mut inputs, mut onward) =
            (Vec::new(), Vec::new(), None::<FxHashSet<usize>>);
        // From the end, so that a step's times are those of the paths that make the whole trace.
        for layer in layers.iter().rev() {
            let goes_on = |index: &&usize| {
                onward.as_ref().is_none_or(|it| it.contains(&machine.transitions[**index].to()))
            };
            let used: Vec<_> = layer.iter().filter(goes_on).copied().collect();
            let (outputs, time) =
                Outcomes::tightest(used.iter().map(|&index| machine.label_of(index)))
                    .expect("each step of a trace is on a path");
            let input = machine.label_of(used[0]).input;
            let outputs = Outputs::of(
                outputs.into_iter().map(|id| Pattern::Name(machine.outputs[id].into())),
            );
            steps.push(Step { input: Pattern::Name(machine.inputs[input].into()), outputs, time });
            inputs.push(input);
            onward = Some(used.iter().map(|&index| machine.transitions[index].from()).collect());
        }
        let total = steps.iter().fold(Interval::ZERO, |total, step| total + step.time).writable();
        let Step { input, outputs, time: last } = steps.remove(0);
        let premise = steps.into_iter().rev().map(Element::Step).collect();
        self.behaviours.choose(inputs.into_iter().rev());
        let invariant = Invariant { is_anchored: false, premise, input, outputs, last, total };
        self.written.push(Written { invariant, frequency: self.behaviours.frequency() });
        Ok(())
    }
}

#[cfg(test)]
mod tests;
