//! Why a step cannot be taken.

use tacit_engine::jobs::{Budget, Exhausted};

use super::{Frontier, Runner};
use crate::analysis::animator::Mishap;
use crate::analysis::value::Value;
use crate::model::{Slot, Term};

#[derive(Clone, Debug)]
pub struct Stuck {
    /// In the path. `None` if the machine cannot even be initialised.
    pub position: Option<usize>,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// The first guard that cannot hold with those before it in any state that the path reaches,
    /// and the values that it reads in one of those states.
    Guard {
        guard: usize,
        values: Vec<(Slot, Value)>,
    },
    Mishap(Mishap),
    Unknown,
}

impl Runner {
    pub(super) fn blame(
        &mut self,
        path: &[usize],
        frontier: &Frontier,
        budget: &mut Budget,
    ) -> Stuck {
        let position = frontier.taken.checked_sub(1);
        let step = position.map(|position| path[position]);
        let origins = (0..self.valuation_count().min(1)).map(|it| self.origin(it));
        let states = if step.is_some() { frontier.states.clone() } else { origins.collect() };
        let mishap = states.iter().find_map(|&state| self.mishap(step, state)).cloned();
        let guard = || self.failing_guard(step?, &states, budget).ok()?;
        Stuck {
            position,
            cause: mishap.map(Cause::Mishap).or_else(guard).unwrap_or(Cause::Unknown),
        }
    }

    fn failing_guard(
        &mut self,
        step: usize,
        states: &[usize],
        budget: &mut Budget,
    ) -> Result<Option<Cause>, Exhausted> {
        let event = self.event(Some(step)).clone();
        let guards = event.guard_terms();
        let fixed = event.guards.iter().take_while(|guard| guard.label.is_empty()).count();
        let earlier_faults = std::mem::take(&mut self.animator.faults);
        // Longest first, since the later guards may be what bounds a parameter.
        let mut passed = None;
        'prefixes: for count in (fixed..=guards.len()).rev() {
            let prefix = Term::all(guards[..count].iter().cloned());
            let used: Vec<_> =
                event.parameters.iter().filter(|it| prefix.mentions(it)).cloned().collect();
            let start = self.animator.compile_term(&Term::exists(&used, prefix));
            for &state in states {
                self.animator.load(self.states.get(state));
                if self.animator.evaluate(start, budget)? == Some(1) {
                    passed = Some((count, state));
                    break 'prefixes;
                }
            }
        }
        self.animator.faults = earlier_faults;
        Ok(passed.filter(|(count, _)| *count < guards.len()).map(|(count, state)| {
            let (animator, state) = (&self.animator, self.states.get(state));
            let read = animator.system.variables_in(&guards[count]);
            let variables =
                read.map(|it| (animator.system.constant_count + it, animator.variable(state, it)));
            let constants = animator.constants(state[0] as usize).into_iter();
            let constants = constants.filter(|(slot, _)| guards[count].free.contains(slot));
            Cause::Guard { guard: count - fixed, values: variables.chain(constants).collect() }
        }))
    }
}
