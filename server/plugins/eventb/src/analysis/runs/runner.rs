//! The moves that each step allows from each state, worked out when first needed.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Stage;
use crate::analysis::animator::{Animator, Limits, Mishap, Routine};
use crate::analysis::states::States;
use crate::analysis::vm::{Half, Word};
use crate::model::{Clause, Event, Op, Step};

const LIMITS: Limits = Limits { valuations: 100_000, states: 2_000_000, bytes: 256 << 20 };
/// How many moves of one step are tried from one state, in turn. A few nearly always do.
const WIDTHS: [usize; 3] = [64, 4096, 1 << 20];

const SAMPLED_STATES: usize = 256;

pub struct Move {
    pub arguments: Box<[Word]>,
    pub state: usize,
}

pub enum Outcome<T> {
    Found(T),
    Impossible,
    Undecided(Option<Mishap>),
}

struct Known {
    moves: Rc<[Move]>,
    /// The width at which they were cut off.
    cut_at: Option<usize>,
    mishap: Option<Box<Mishap>>,
}

pub struct Runner {
    pub animator: Animator,
    pub states: States,
    /// The initialisation, then each distinct step as an event whose first guards fix its values.
    events: Vec<(Event, Option<Routine>)>,
    /// For each step, an index into those.
    event_of: Vec<usize>,
    known: FxHashMap<(usize, usize), Known>,
    move_count: usize,
    width: usize,
    /// Whether the current search has been denied some moves.
    is_cut: bool,
    beyond_evaluator: Option<Mishap>,
}

impl Runner {
    pub fn new(stage: &Stage, budget: &mut Budget) -> Self {
        let mut animator = Animator::new(&stage.system, &stage.bounds, LIMITS, budget);
        // A path ends, so no search can run away after the state.
        animator.vm.is_probing = true;
        let mut events = vec![(stage.system.initialisation.clone(), None)];
        let mut numbers = FxHashMap::default();
        let event_of = stage.steps.iter().map(|step| {
            *numbers.entry((step.event, &step.fixed, &step.conditions)).or_insert_with(|| {
                events.push((with_fixed_values(&stage.system.events[step.event], step), None));
                events.len() - 1
            })
        });
        Self {
            event_of: event_of.collect(),
            events,
            states: States::new(animator.width()),
            animator,
            known: FxHashMap::default(),
            move_count: 0,
            width: WIDTHS[0],
            is_cut: false,
            beyond_evaluator: None,
        }
    }

    pub fn valuation_count(&self) -> usize {
        self.animator.valuations.len()
    }

    pub fn origin(&mut self, valuation: usize) -> usize {
        self.states.add(&self.animator.origin(valuation)).0
    }

    /// `None` is the initialisation, here and below.
    fn number(&self, step: Option<usize>) -> usize {
        step.map_or(0, |step| self.event_of[step])
    }

    pub fn event(&self, step: Option<usize>) -> &Event {
        &self.events[self.number(step)].0
    }

    pub fn mishap(&self, step: Option<usize>, state: usize) -> Option<&Mishap> {
        self.known.get(&(self.number(step), state))?.mishap.as_deref()
    }

    /// Those that change the most variables come first, since they make the better tests.
    pub fn moves(
        &mut self,
        step: Option<usize>,
        state: usize,
        budget: &mut Budget,
    ) -> Result<Rc<[Move]>, Exhausted> {
        let key = (self.number(step), state);
        let is_enough = |known: &Known| known.cut_at.is_none_or(|width| width >= self.width);
        if !self.known.get(&key).is_some_and(is_enough) {
            let known = self.work_out(key.0, state, budget)?;
            self.known.insert(key, known);
        }
        let known = &self.known[&key];
        self.is_cut |= known.cut_at.is_some();
        if let Some(mishap) = known.mishap.as_deref().filter(|it| !it.trouble.is_ill_defined()) {
            self.beyond_evaluator.get_or_insert_with(|| mishap.clone());
        }
        Ok(known.moves.clone())
    }

    fn size(&self) -> usize {
        self.move_count + self.known.len()
    }

    fn work_out(
        &mut self,
        event: usize,
        state: usize,
        budget: &mut Budget,
    ) -> Result<Known, Exhausted> {
        if self.size() > LIMITS.states || self.states.bytes() > LIMITS.bytes {
            return Err(Exhausted);
        }
        budget.spend(100)?;
        let (event, routine) = &mut self.events[event];
        let routine = routine.get_or_insert_with(|| self.animator.compile(event));
        self.animator.load(self.states.get(state));
        let earlier_faults = std::mem::take(&mut self.animator.faults);
        let mut moves = Vec::new();
        let flow = self.animator.fire(routine, budget, &mut |arguments: &[Word], next: &[Half]| {
            moves.push(Move { arguments: arguments.into(), state: self.states.add(next).0 });
            if moves.len() < self.width {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        if moves.is_empty() && self.animator.faults.is_empty() {
            self.animator.note_guess();
        }
        let faults = std::mem::replace(&mut self.animator.faults, earlier_faults);
        let cut_at = flow?.is_break().then_some(self.width);
        moves.sort_by_cached_key(|it| Reverse(self.changes(state, it.state)));
        self.move_count += moves.len();
        let worst = faults.iter().max_by_key(|fault| fault.trouble);
        Ok(Known {
            moves: moves.into(),
            cut_at,
            mishap: worst.map(|it| self.animator.mishap(it).into()),
        })
    }

    /// A spread of the states that some steps can lead to from the initialisation.
    pub fn some_states_after(
        &mut self,
        steps: &[usize],
        budget: &mut Budget,
    ) -> Result<Vec<usize>, Exhausted> {
        let spread = |count: usize| (0..count).step_by(count / SAMPLED_STATES + 1);
        let mut states: Vec<_> = spread(self.valuation_count()).map(|it| self.origin(it)).collect();
        for step in [None].into_iter().chain(steps.iter().copied().map(Some)) {
            let mut next = IndexSet::<_, FxBuildHasher>::default();
            for state in states {
                next.extend(self.moves(step, state, budget)?.iter().map(|it| it.state));
            }
            budget.spend(10 * next.len())?;
            states = spread(next.len()).map(|index| next[index]).collect();
        }
        Ok(states)
    }

    /// How many variables differ between two states.
    pub fn changes(&self, from: usize, to: usize) -> usize {
        self.states.get(from).iter().zip(self.states.get(to)).filter(|(a, b)| a != b).count()
    }

    /// Runs a search again with more moves, for as long as it fails for lack of them. The states
    /// of earlier searches may be forgotten.
    pub fn widening<T>(
        &mut self,
        mut search: impl FnMut(&mut Self) -> Result<Option<T>, Exhausted>,
    ) -> Outcome<T> {
        // One vast search must not leave the next without room.
        if 2 * self.size() > LIMITS.states || 2 * self.states.bytes() > LIMITS.bytes {
            (self.states, self.move_count) = (States::new(self.animator.width()), 0);
            self.known.clear();
        }
        let in_axioms = self.animator.faults.iter().find(|it| !it.trouble.is_ill_defined());
        self.beyond_evaluator = in_axioms.map(|fault| self.animator.mishap(fault));
        for width in WIDTHS {
            (self.width, self.is_cut) = (width, false);
            match search(self) {
                Ok(Some(found)) => return Outcome::Found(found),
                Ok(None) if self.is_cut => {}
                Ok(None) if self.animator.has_all_valuations && self.beyond_evaluator.is_none() => {
                    return Outcome::Impossible;
                }
                _ => break,
            }
        }
        Outcome::Undecided(self.beyond_evaluator.take())
    }
}

fn with_fixed_values(event: &Event, step: &Step) -> Event {
    let clause = |predicate| Clause { label: String::new(), site: event.site, predicate };
    let fixed = step.fixed.iter().map(|(parameter, value)| {
        clause(value.make(Op::Equal, [&event.parameters[*parameter], value]))
    });
    let conditions = step.conditions.iter().cloned().map(clause);
    let guards = fixed.chain(event.guards.iter().cloned()).chain(conditions);
    Event { guards: guards.collect(), ..event.clone() }
}
