//! What is unusual about a machine's shape.

use fixedbitset::FixedBitSet;

use crate::model::{InputId, Machine, StateId};

#[derive(Debug, PartialEq, Eq)]
pub struct Shape {
    /// The first reachable state that lacks an input, that input, and the number of such pairs.
    pub gap: Option<(StateId, InputId, usize)>,
    /// The first two reachable transitions that share their state and input, and the number of
    /// pairs of a state and an input with several transitions.
    pub fork: Option<(usize, usize, usize)>,
}

pub fn shape(machine: &Machine) -> Shape {
    let mut shape = Shape { gap: None, fork: None };
    for state in machine.reachable.ones() {
        for choice in machine.choices(state).filter(|choice| choice.len() > 1) {
            shape.fork.get_or_insert((choice.start, choice.start + 1, 0)).2 += 1;
        }
        let missing = machine.inputs.count() - machine.choices(state).count();
        if missing > 0 {
            shape.gap.get_or_insert_with(|| (state, first_missing_input(machine, state), 0)).2 +=
                missing;
        }
    }
    shape
}

fn first_missing_input(machine: &Machine, state: StateId) -> InputId {
    let mut accepted = FixedBitSet::with_capacity(machine.inputs.count());
    accepted.extend(machine.leaving(state).map(|transition| machine.label_of(transition).input));
    accepted.zeroes().next().unwrap_or_default()
}
