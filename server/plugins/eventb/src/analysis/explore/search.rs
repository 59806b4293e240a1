//! The search itself.
//!
//! States that are neighbours in the queue are much alike. So an invariant is evaluated, and an
//! event that was disabled is tried, only when a variable that it reads differs from the last state.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tacit_engine::jobs::{Budget, Exhausted};

use super::{Exploration, Limit};
use crate::analysis::animator::{Animator, CONSTANTS, Limits, Routine, mask};
use crate::analysis::states::States;
use crate::analysis::vm::{Address, Fault, Half};
use crate::model::{Site, Term, Trouble};

pub(super) const NO_PARENT: u32 = u32::MAX;
/// A theorem is given up once one state takes this fraction of the budget.
const THEOREM_SHARE: u64 = 256;
/// How far past the usual integers, and on what fraction of the budget, a way out of a deadlock
/// is looked for.
const PROBE_REACH: i64 = 1000;
const PROBE_SHARE: u64 = 64;
const PROGRESS_INTERVAL: usize = 1 << 10;

pub(super) struct Search {
    pub animator: Animator,
    pub states: States,
    pub parents: Vec<u32>,
    pub events: Vec<CompiledEvent>,
    invariants: Vec<CompiledInvariant>,
    limits: Limits,
    /// The first place of each fault.
    faults: BTreeMap<(Site, Trouble), (Fault, Place)>,
    deadlock: Option<usize>,
    found: Exploration,
}

pub(super) struct CompiledEvent {
    pub routine: Routine,
    guard_reads: u64,
    was_disabled: bool,
    has_fired: bool,
}

struct CompiledInvariant {
    start: Address,
    reads: u64,
    is_theorem: bool,
    /// In the last state, if it had a value there.
    holds: Option<bool>,
    violation: Option<usize>,
    is_doubted: bool,
}

#[derive(Clone, Copy)]
enum Place {
    Axioms,
    Valuation(usize),
    State(usize),
}

pub(super) fn explore(
    mut animator: Animator,
    limits: Limits,
    budget: &mut Budget,
    progress: &dyn Fn(usize, usize),
) -> Exploration {
    let system = animator.system.clone();
    let reads = |term: &Term| mask(system.variables_in(term)) | CONSTANTS;
    let events = system.events.iter().map(|event| CompiledEvent {
        routine: animator.compile_with_abstraction(event),
        guard_reads: reads(&Term::all(event.guard_terms())),
        was_disabled: false,
        has_fired: false,
    });
    let events = events.collect();
    let invariants = system.invariants.iter().map(|invariant| CompiledInvariant {
        start: animator.compile_term(&invariant.clause.predicate),
        reads: reads(&invariant.clause.predicate),
        is_theorem: invariant.is_theorem,
        holds: None,
        violation: None,
        is_doubted: false,
    });
    let mut search = Search {
        invariants: invariants.collect(),
        states: States::new(animator.width()),
        parents: Vec::new(),
        faults: BTreeMap::new(),
        deadlock: None,
        found: Exploration::default(),
        animator,
        events,
        limits,
    };
    if search.run(budget, progress).is_err() {
        let is_full = search.animator.vm.is_full();
        search.found.limit.get_or_insert(if is_full { Limit::Memory } else { Limit::Work });
    }
    search.finish()
}

impl Search {
    fn run(
        &mut self,
        budget: &mut Budget,
        progress: &dyn Fn(usize, usize),
    ) -> Result<(), Exhausted> {
        self.keep_faults(Place::Axioms, true);
        // The states that a vast choice has given are still checked.
        if budget.with_share(2, |budget| self.initialise(budget)).is_err() {
            self.found.limit = Some(Limit::Work);
        }
        let (mut number, mut level_end) = (0, self.states.len());
        while number < self.states.len() {
            if number == level_end {
                level_end = self.states.len();
                self.found.depth += 1;
            }
            if number % PROGRESS_INTERVAL == 0 {
                progress(number, self.states.len());
            }
            let changed = self.animator.load(self.states.get(number));
            let changed = if number == 0 { u64::MAX } else { changed };
            budget.spend(self.animator.width() + self.events.len() + self.invariants.len())?;
            let is_sound = self.check(number, changed, budget)?;
            if self.found.limit.is_none() {
                self.expand(number, changed, budget)?;
                self.keep_faults(Place::State(number), is_sound);
            }
            number += 1;
        }
        Ok(())
    }

    fn initialise(&mut self, budget: &mut Budget) -> Result<(), Exhausted> {
        let system = self.animator.system.clone();
        let routine = self.animator.compile_with_abstraction(&system.initialisation);
        for valuation in 0..self.animator.valuations.len() {
            self.animator.load(&self.animator.origin(valuation));
            self.animator.vm.has_guessed = false;
            let (before, room) = (self.found.transitions, self.room());
            let mut visit =
                adder(&mut self.states, &mut self.parents, &mut self.found, NO_PARENT, room);
            let flow = self.animator.fire(&routine, budget, &mut visit)?;
            drop(visit);
            self.found.is_cut_short |=
                self.found.transitions == before && self.animator.vm.has_guessed;
            self.keep_faults(Place::Valuation(valuation), true);
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Checks the invariants, and says whether they all hold.
    fn check(
        &mut self,
        number: usize,
        changed: u64,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        let mut is_sound = true;
        for index in 0..self.invariants.len() {
            let invariant = &mut self.invariants[index];
            let is_known = invariant.holds.is_some() && invariant.reads & changed == 0;
            let is_given_up = invariant.is_theorem && invariant.is_doubted;
            if !is_known && !is_given_up {
                self.animator.vm.has_guessed = false;
                let mut evaluate =
                    |budget: &mut Budget| self.animator.evaluate(invariant.start, budget);
                let value = match invariant.is_theorem {
                    true => budget.with_share(THEOREM_SHARE, evaluate).unwrap_or(None),
                    false => evaluate(budget)?,
                };
                invariant.holds = value.map(|it| it != 0);
                let faults = &mut self.animator.faults;
                match invariant.holds {
                    Some(true) => continue,
                    Some(false) if self.animator.vm.has_guessed => invariant.is_doubted = true,
                    Some(false) => invariant.violation = invariant.violation.or(Some(number)),
                    None if invariant.is_theorem
                        && faults.iter().all(|it| !it.trouble.is_ill_defined()) =>
                    {
                        faults.clear();
                        invariant.is_doubted = true;
                    }
                    None if self.animator.vm.doubt().is_some()
                        && faults.iter().all(|it| it.trouble.is_ill_defined()) =>
                    {
                        faults.clear();
                        invariant.is_doubted = true;
                    }
                    None => self.keep_faults(Place::State(number), is_sound),
                }
            }
            is_sound &=
                self.invariants[index].holds == Some(true) || self.invariants[index].is_theorem;
        }
        Ok(is_sound)
    }

    fn expand(
        &mut self,
        number: usize,
        changed: u64,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let (before, room) = (self.found.transitions, self.room());
        let mut has_guessed = false;
        for event in &mut self.events {
            if event.was_disabled && event.guard_reads & changed == 0 {
                continue;
            }
            self.animator.vm.has_guessed = false;
            let count = self.found.transitions;
            let mut visit =
                adder(&mut self.states, &mut self.parents, &mut self.found, number as u32, room);
            if self.animator.fire(&event.routine, budget, &mut visit)?.is_break() {
                return Ok(());
            }
            drop(visit);
            let has_fired = self.found.transitions > count;
            has_guessed |= self.animator.vm.has_guessed;
            event.has_fired |= has_fired;
            event.was_disabled =
                !has_fired && !self.animator.vm.has_guessed && self.animator.faults.is_empty();
        }
        if self.found.transitions == before
            && self.animator.faults.is_empty()
            && self.deadlock.is_none()
        {
            if has_guessed && self.is_live_beyond_windows(budget) {
                self.found.is_cut_short = true;
            } else {
                self.deadlock = Some(number);
            }
        }
        Ok(())
    }

    /// Whether some event could fire with integers just past the bounds in its guard, or else with
    /// many more of them.
    fn is_live_beyond_windows(&mut self, budget: &mut Budget) -> bool {
        let usual @ (min, max) = self.animator.vm.integers;
        let wide = (min.saturating_sub(PROBE_REACH), max.saturating_add(PROBE_REACH));
        self.animator.vm.is_probing = true;
        let is_live = [usual, wide].into_iter().any(|integers| {
            self.animator.vm.integers = integers;
            self.events.iter().any(|event| {
                let mut stop = |_: &[_], _: &[_]| ControlFlow::Break(());
                let fire =
                    |budget: &mut Budget| self.animator.fire(&event.routine, budget, &mut stop);
                budget.with_share(PROBE_SHARE, fire) == Ok(ControlFlow::Break(()))
            })
        });
        (self.animator.vm.is_probing, self.animator.vm.integers) = (false, usual);
        self.animator.faults.clear();
        is_live
    }

    /// How many states there may be, and what limits them.
    fn room(&self) -> (usize, Limit) {
        let free = self.limits.bytes.saturating_sub(self.animator.vm.values.bytes());
        let fitting = free / (4 * self.animator.width() + 24);
        if fitting < self.limits.states {
            (fitting, Limit::Memory)
        } else {
            (self.limits.states, Limit::States)
        }
    }

    /// A model may rely on its invariants to be well defined, so where one is broken, what is ill
    /// defined is no further fault.
    #[inline]
    fn keep_faults(&mut self, place: Place, is_sound: bool) {
        while let Some(fault) = self.animator.faults.pop() {
            if is_sound || !fault.trouble.is_ill_defined() {
                self.faults.entry((fault.site, fault.trouble)).or_insert((fault, place));
            }
        }
    }

    fn finish(mut self) -> Exploration {
        let mut found = std::mem::take(&mut self.found);
        found.valuations = self.animator.valuations.len();
        found.states = self.states.len();
        found.unsatisfiable = self.animator.unsatisfiable;
        found.assumptions = self.animator.assumptions();
        if !self.animator.has_all_valuations {
            found.limit.get_or_insert(Limit::Constants);
        }
        for index in 0..self.invariants.len() {
            match self.invariants[index] {
                CompiledInvariant { violation: Some(state), .. } => {
                    found.violations.push((index, self.witness(state)));
                }
                CompiledInvariant { is_doubted: true, is_theorem: true, .. } => {
                    found.open_theorems.push(index)
                }
                CompiledInvariant { is_doubted: true, .. } => found.doubts.push(index),
                _ => {}
            }
        }
        found.deadlock = self.deadlock.map(|state| self.witness(state));
        for (fault, place) in std::mem::take(&mut self.faults).into_values() {
            let witness = match place {
                Place::Axioms => None,
                Place::Valuation(valuation) => Some(self.witness_before_initialisation(valuation)),
                Place::State(state) => Some(self.witness(state)),
            };
            found.mishaps.push((self.animator.mishap(&fault), witness));
        }
        if found.is_complete() && found.mishaps.is_empty() && found.states > 0 {
            found.dead_events =
                (0..self.events.len()).filter(|&it| !self.events[it].has_fired).collect();
        }
        found
    }
}

/// Counts each transition and queues the states that are new, until there is no room.
fn adder<'a>(
    states: &'a mut States,
    parents: &'a mut Vec<u32>,
    found: &'a mut Exploration,
    parent: u32,
    (room, limit): (usize, Limit),
) -> impl FnMut(&[i64], &[Half]) -> ControlFlow<()> + 'a {
    move |_, next| {
        if states.len() >= room && !states.contains(next) {
            found.limit = Some(limit);
            return ControlFlow::Break(());
        }
        found.transitions += 1;
        if states.add(next).1 {
            parents.push(parent);
        }
        ControlFlow::Continue(())
    }
}
