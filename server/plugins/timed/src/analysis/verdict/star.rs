//! Carries a set of states across a star.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::cycles::Cycles;
use super::search::{Arrival, Arrivals, Edge, Goal, Search};
use super::sweep::{Sweep, enough};
use crate::analysis::matcher::StarMatcher;
use crate::model::{Interval, Machine, StateId, Time};

/// The transitions that a star can pass over.
pub(super) struct Passable<'a> {
    pub(super) machine: &'a Machine,
    by_label: Vec<SmallVec<Interval, 1>>,
}

impl Passable<'_> {
    pub(super) fn edges_of(&self, transition: usize) -> impl Iterator<Item = Edge> {
        let parts = &self.by_label[self.machine.transitions[transition].label()];
        parts.iter().map(move |&durations| Edge { transition, durations })
    }

    pub(super) fn edges_from(&self, state: StateId) -> impl Iterator<Item = (Edge, StateId)> {
        let edges = self.machine.leaving(state).flat_map(|index| self.edges_of(index));
        edges.map(|edge| (edge, self.machine.transitions[edge.transition].to()))
    }

    /// Where a star could lead from some arrivals, given any time.
    fn reach(&self, arrivals: &[Arrival], budget: &mut Budget) -> Result<FixedBitSet, Exhausted> {
        let mut states = FixedBitSet::with_capacity(self.machine.states.count());
        states.extend(arrivals.iter().map(|arrival| arrival.state));
        let is_passable =
            |index: usize| !self.by_label[self.machine.transitions[index].label()].is_empty();
        budget.spend(self.machine.close(&mut states, is_passable))?;
        Ok(states)
    }
}

pub(super) fn pass(
    search: &mut Search<'_>,
    arrivals: &[Arrival],
    star: &StarMatcher,
    budget: &mut Budget,
) -> Result<Vec<Arrival>, Exhausted> {
    let (machine, window) = (search.machine, star.time);
    budget.spend(machine.labels.len() * star.cost_per_label())?;
    let passes = |label| search.durations(label).map_or_default(|all| star.passes(label, all));
    let passable = Passable { machine, by_label: machine.labels.iter().map(passes).collect() };

    let needs_cycles = enough(search.goal, window) > Time::ZERO;
    let mut cycles = needs_cycles.then(|| Cycles::new(&passable, budget)).transpose()?;
    let mut ends = Arrivals::new(machine);

    // A bound is on the star's own time, so paths compare only if they set out with the same total.
    let head_start =
        |arrival: &Arrival| if window == Interval::ANY { Time::ZERO } else { arrival.total };
    let mut arrivals = arrivals.to_vec();
    arrivals.sort_by_key(|arrival| search.rank(head_start(arrival), 0));
    for group in arrivals.chunk_by(|a, b| head_start(a) == head_start(b)) {
        let head_start = head_start(&group[0]);
        budget.spend(machine.states.count() / 4)?;
        if !ends.list.is_empty() {
            let at_best =
                head_start + if search.goal == Goal::Most { window.high } else { window.low };
            let reach = passable.reach(group, budget)?;
            if !reach.ones().any(|state| search.improves(&ends, state, at_best, u32::MAX)) {
                continue;
            }
        }
        Sweep::new(search, &passable, cycles.as_mut(), window, head_start, budget)
            .run(group, &mut ends)?;
    }
    Ok(ends.list)
}
