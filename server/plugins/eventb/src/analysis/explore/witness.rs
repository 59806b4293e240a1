//! The shortest way to a state, worked out again from the chain of its parents.

use std::ops::ControlFlow;

use tacit_engine::jobs::Budget;

use super::search::{NO_PARENT, Search};
use crate::analysis::value::Value;
use crate::model::Slot;

/// Of a longer trace, only the end is kept.
const MAX_FIRINGS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub constants: Vec<(Slot, Value)>,
    /// How many events come between the initialisation and `firings`.
    pub omitted: usize,
    pub firings: Vec<Firing>,
    /// Empty before the initialisation.
    pub variables: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Firing {
    pub event: usize,
    pub arguments: Vec<Value>,
}

impl Search {
    pub(super) fn witness_before_initialisation(&self, valuation: usize) -> Witness {
        let constants = self.animator.constants(valuation);
        Witness { constants, omitted: 0, firings: Vec::new(), variables: Vec::new() }
    }

    pub(super) fn witness(&mut self, number: usize) -> Witness {
        let state = self.states.get(number);
        let mut witness = self.witness_before_initialisation(state[0] as usize);
        let variables = 0..self.animator.system.variable_count;
        witness.variables = variables.map(|it| self.animator.variable(state, it)).collect();

        let mut child = number;
        while self.parents[child] != NO_PARENT {
            let parent = self.parents[child] as usize;
            if witness.firings.len() < MAX_FIRINGS {
                witness.firings.extend(self.firing(parent, child));
            } else {
                witness.omitted += 1;
            }
            child = parent;
        }
        witness.firings.reverse();
        witness
    }

    /// This repeats work that was done within the budget, so it needs none.
    fn firing(&mut self, parent: usize, child: usize) -> Option<Firing> {
        self.animator.load(self.states.get(parent));
        self.animator.vm.max_bytes = usize::MAX;
        self.events.iter().enumerate().find_map(|(event, compiled)| {
            let mut found = None;
            let mut visit = |arguments: &[_], next: &[_]| {
                found = (next == self.states.get(child)).then(|| arguments.to_vec());
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let flow =
                self.animator.fire(&compiled.routine, &mut Budget::new(u64::MAX), &mut visit);
            flow.ok()?.break_value()?;
            let arguments = self.animator.arguments(&self.animator.system.events[event], &found?);
            Some(Firing { event, arguments })
        })
    }
}
