//! A set of states on its way through a premise, with the best way to each.

use tacit_engine::jobs::{Budget, Exhausted};

use super::cycles::Cycle;
use crate::analysis::matcher::StepMatcher;
use crate::model::{Interval, Label, Machine, StateId, Time};

/// Which matches are of interest: any, or those that take the least or the most time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Any,
    Least,
    Most,
}

/// What to make of a transition that was written with no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Untimed {
    AnyDuration,
    Instant,
    Avoided,
}

/// A transition, with the durations that it may take here.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) transition: usize,
    pub(super) durations: Interval,
}

/// The last link of a chain in [`Search::links`].
pub(super) type Trail = Option<u32>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    /// A step that an element matched.
    Matched(Edge),
    /// A step that a star passed over.
    Passed(Edge),
    /// A cycle, by its index, that a star may go round any number of times from this state.
    Cycle(usize, StateId),
    /// The end of a star, with its interval.
    StarEnd(Interval),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub(super) state: StateId,
    /// The time since the start of the match, as the goal would have it. Zero for [`Goal::Any`].
    pub(super) total: Time,
    pub(super) steps: u32,
    pub(super) trail: Trail,
}

pub(super) struct Search<'a> {
    pub(super) machine: &'a Machine,
    pub(super) goal: Goal,
    untimed: Untimed,
    pub(super) links: Vec<(Trail, Link)>,
    pub(super) cycles: Vec<Cycle>,
}

/// The best arrival at each state.
pub(super) struct Arrivals {
    /// For each state, one more than its index in `list`.
    places: Vec<u32>,
    pub(super) list: Vec<Arrival>,
}

impl Arrivals {
    pub(super) fn new(machine: &Machine) -> Self {
        Self { places: vec![0; machine.states.count()], list: Vec::new() }
    }

    fn at(&self, state: StateId) -> Option<Arrival> {
        self.places[state].checked_sub(1).map(|index| self.list[index as usize])
    }

    pub(super) fn set(&mut self, arrival: Arrival) {
        match self.places[arrival.state].checked_sub(1) {
            Some(index) => self.list[index as usize] = arrival,
            None => {
                self.list.push(arrival);
                self.places[arrival.state] = self.list.len() as u32;
            }
        }
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(machine: &'a Machine, goal: Goal, untimed: Untimed) -> Self {
        Self { machine, goal, untimed, links: Vec::new(), cycles: Vec::new() }
    }

    pub(super) fn starts(&self, is_anchored: bool) -> Vec<Arrival> {
        let start = |state| Arrival { state, total: Time::ZERO, steps: 0, trail: None };
        let initial = self.machine.initial;
        // The initial state comes first, so that it wins ties and witnesses start there.
        let others =
            self.machine.reachable.ones().filter(|&state| !is_anchored && state != initial);
        std::iter::once(initial).chain(others).map(start).collect()
    }

    pub(super) fn durations(&self, label: &Label) -> Option<Interval> {
        label.time.or(match self.untimed {
            Untimed::AnyDuration => Some(Interval::ANY),
            Untimed::Instant => Some(Interval::ZERO),
            Untimed::Avoided => None,
        })
    }

    /// Lower is better.
    pub(super) fn rank(&self, total: Time, steps: u32) -> (u64, u32) {
        (if self.goal == Goal::Most { u64::MAX - total.0 } else { total.0 }, steps)
    }

    pub(super) fn improves(
        &self,
        arrivals: &Arrivals,
        state: StateId,
        total: Time,
        steps: u32,
    ) -> bool {
        let known = arrivals.at(state);
        known.is_none_or(|known| self.rank(total, steps) < self.rank(known.total, known.steps))
    }

    pub(super) fn link(&mut self, trail: Trail, link: Link) -> Trail {
        self.links.push((trail, link));
        Some(self.links.len() as u32 - 1)
    }

    fn total_after(&self, arrival: Arrival, durations: Interval) -> Time {
        match self.goal {
            Goal::Any => Time::ZERO,
            Goal::Least => arrival.total + durations.low,
            Goal::Most => arrival.total + durations.high,
        }
    }

    pub(super) fn take(
        &mut self,
        from: Arrival,
        transition: usize,
        durations: Interval,
    ) -> Arrival {
        Arrival {
            state: self.machine.transitions[transition].to(),
            total: self.total_after(from, durations),
            steps: from.steps + 1,
            trail: self.link(from.trail, Link::Matched(Edge { transition, durations })),
        }
    }

    pub(super) fn step(
        &mut self,
        arrivals: &[Arrival],
        step: &StepMatcher,
        budget: &mut Budget,
    ) -> Result<Vec<Arrival>, Exhausted> {
        let machine = self.machine;
        let mut next = Arrivals::new(machine);
        for_each_match(machine, arrivals, step, budget, |arrival, transition| {
            let durations = self.durations(machine.label_of(transition));
            let Some(durations) = durations.and_then(|it| it.intersection(step.time)) else {
                return;
            };
            let to = machine.transitions[transition].to();
            if self.improves(&next, to, self.total_after(arrival, durations), arrival.steps + 1) {
                next.set(self.take(arrival, transition, durations));
            }
        })?;
        budget.spend(next.list.len() * LINK_COST)?;
        Ok(next.list)
    }
}

/// What keeping a link costs in units of budget, which thereby bounds memory too.
pub(super) const LINK_COST: usize = 16;

/// Visits the transitions from `arrivals` whose input and output match. It goes by state or by
/// input, whichever has fewer transitions to look at.
pub(super) fn for_each_match(
    machine: &Machine,
    arrivals: &[Arrival],
    step: &StepMatcher,
    budget: &mut Budget,
    mut visit: impl FnMut(Arrival, usize),
) -> Result<(), Exhausted> {
    let by_state: usize = arrivals.iter().map(|arrival| machine.leaving(arrival.state).len()).sum();
    let by_input: usize = step.inputs.ones().map(|input| machine.accepting(input).len()).sum();
    budget.spend(by_state.min(by_input) + arrivals.len() + machine.states.count() / 16)?;
    let matches = |transition: &usize| step.names(machine.label_of(*transition));
    if by_state <= by_input {
        for &arrival in arrivals {
            machine.leaving(arrival.state).filter(matches).for_each(|it| visit(arrival, it));
        }
        return Ok(());
    }
    let mut sources = Arrivals::new(machine);
    arrivals.iter().for_each(|&arrival| sources.set(arrival));
    for transition in step.inputs.ones().flat_map(|input| machine.accepting(input)).filter(matches)
    {
        if let Some(arrival) = sources.at(machine.transitions[transition].from()) {
            visit(arrival, transition);
        }
    }
    Ok(())
}
