//! Carries a set of states across a star.
//!
//! Paths are explored in order of their least duration. Two things keep that finite and short,
//! however long the star's interval:
//!
//! - A path that meets a cycle stands for itself with any number of rounds, so a state needs one
//!   path for each remainder of the cycle's duration and not one for each duration.
//! - A path that can already take long enough closes its state to all slower ones. With no lower
//!   bound that is every path, and the search is Dijkstra's.
//!
//! What remains is subset sum, and costs budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::cycles::Cycles;
use super::durations::Durations;
use super::search::{Arrival, Arrivals, Edge, Goal, LINK_COST, Link, Search, Trail};
use crate::analysis::matcher::StarMatcher;
use crate::model::{Interval, Machine, StateId, Time};

/// What a path costs in units of budget when one state may have very many.
const PATH_COST: usize = 96;

/// The transitions that a star can pass over.
pub(super) struct Passable<'a> {
    pub(super) machine: &'a Machine,
    by_label: Vec<SmallVec<[Interval; 1]>>,
}

impl Passable<'_> {
    pub(super) fn edges_from(&self, state: StateId) -> impl Iterator<Item = (Edge, StateId)> {
        self.machine.leaving(state).flat_map(|index| {
            let transition = self.machine.transitions[index];
            let edge = move |&durations| (Edge { transition: index, durations }, transition.to());
            self.by_label[transition.label()].iter().map(edge)
        })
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
    let passes =
        |label| search.durations(label).map(|all| star.passes(label, all)).unwrap_or_default();
    let passable = Passable { machine, by_label: machine.labels.iter().map(passes).collect() };

    let enough = if search.goal == Goal::Most { window.high } else { window.low };
    let mut cycles = (enough > Time::ZERO).then(|| Cycles::new(&passable, budget)).transpose()?;
    let mut ends = Arrivals::new(machine);

    // A bound is on the star's own time, so paths compare only if they set out with the same total.
    let mut arrivals = arrivals.to_vec();
    let head_start =
        |arrival: &Arrival| if window == Interval::ANY { Time::ZERO } else { arrival.total };
    arrivals.sort_by_key(head_start);
    for group in arrivals.chunk_by(|a, b| head_start(a) == head_start(b)) {
        budget.spend(machine.states.count() / 4)?;
        let mut sweep = Sweep {
            window,
            enough,
            ignores_low: window.high == Time::INFINITE && search.goal != Goal::Least,
            head_start: head_start(&group[0]),
            closed_from: vec![(Time::INFINITE, u32::MAX); machine.states.count()],
            search,
            passable: &passable,
            cycles: cycles.as_mut(),
            budget,
            paths: Vec::new(),
            queue: BinaryHeap::new(),
            widest: FxHashMap::default(),
        };
        sweep.run(group, &mut ends)?;
    }
    Ok(ends.list)
}

#[derive(Clone, Copy)]
struct Path {
    state: StateId,
    durations: Durations,
    steps: u32,
    trail: Trail,
}

/// Least duration, topological rank, greatest duration, steps, and the index of the path.
type Priority = Reverse<(Time, u32, Reverse<Time>, u32, u32)>;

struct Sweep<'a, 'machine> {
    search: &'a mut Search<'machine>,
    passable: &'a Passable<'machine>,
    cycles: Option<&'a mut Cycles>,
    budget: &'a mut Budget,
    window: Interval,
    /// Being able to take longer than this gains a path nothing.
    enough: Time,
    /// Whether no path can be too slow. If so, all count as able to take no time.
    ignores_low: bool,
    /// The total before the star, where it is not part of the paths' durations.
    head_start: Time,
    paths: Vec<Path>,
    queue: BinaryHeap<Priority>,
    /// For each state, the least duration and steps from which a further path adds nothing.
    closed_from: Vec<(Time, u32)>,
    /// By state, cycle and remainder.
    widest: FxHashMap<(StateId, Option<Interval>, u64), Time>,
}

impl Sweep<'_, '_> {
    fn run(&mut self, starts: &[Arrival], ends: &mut Arrivals) -> Result<(), Exhausted> {
        for &Arrival { state, total, steps, trail } in starts {
            let carried =
                Interval::exactly(if self.window == Interval::ANY { total } else { Time::ZERO });
            let durations = Durations { path: self.relaxed(carried), cycle: None };
            self.push(Path { state, durations, steps, trail })?;
        }
        let passable = self.passable;
        while let Some(Reverse((.., index))) = self.queue.pop() {
            let path = self.paths[index as usize];
            let is_closed = (path.durations.path.low, path.steps) > self.closed_from[path.state];
            if is_closed || !self.is_new(path) {
                continue;
            }
            self.arrive(path, ends);
            self.budget.spend(passable.machine.leaving(path.state).len())?;
            passable.edges_from(path.state).try_for_each(|(edge, state)| {
                let (sum, steps) =
                    (path.durations.path + self.relaxed(edge.durations), path.steps + 1);
                if sum.low > self.window.high || (sum.low, steps) >= self.closed_from[state] {
                    return Ok(());
                }
                let trail = self.search.link(path.trail, Link::Passed(edge));
                self.push(Path {
                    state,
                    durations: Durations { path: sum, ..path.durations },
                    steps,
                    trail,
                })
            })?;
        }
        Ok(())
    }

    fn relaxed(&self, durations: Interval) -> Interval {
        Interval { low: if self.ignores_low { Time::ZERO } else { durations.low }, ..durations }
    }

    fn push(&mut self, mut path: Path) -> Result<(), Exhausted> {
        let is_short = path.durations.path.high < self.enough;
        self.budget.spend(if is_short { PATH_COST } else { LINK_COST })?;
        let mut rank = 0;
        if let Some(cycles) = self.cycles.as_deref_mut() {
            rank = cycles.rank(path.state);
            if is_short
                && path.durations.cycle.is_none()
                && let Some(index) =
                    cycles.through(path.state, self.passable, self.search, self.budget)?
            {
                path.durations.cycle = Some(self.relaxed(self.search.cycles[index].durations));
                path.trail = self.search.link(path.trail, Link::Cycle(index, path.state));
            }
        }
        if let Some(time) = self.closes_from(path.durations) {
            let closed_from = &mut self.closed_from[path.state];
            *closed_from = (time, path.steps).min(*closed_from);
        }
        let Interval { low, high } = path.durations.path;
        let high = if path.durations.cycle.is_some() { self.enough } else { high.min(self.enough) };
        self.queue.push(Reverse((low, rank, Reverse(high), path.steps, self.paths.len() as u32)));
        self.paths.push(path);
        Ok(())
    }

    /// The least duration from which another path to the same state can do nothing that this cannot.
    fn closes_from(&self, durations: Durations) -> Option<Time> {
        let cannot_overshoot = |cycle: Interval| cycle.low <= self.window.width();
        if self.search.goal == Goal::Any && durations.cycle.is_some_and(cannot_overshoot) {
            return Some(durations.path.low);
        }
        let long_enough = durations.rounds_to_reach(self.enough);
        let long_enough = long_enough.map(|rounds| durations.after_rounds(rounds).low);
        long_enough.into_iter().chain(durations.gapless_from()).min()
    }

    /// Whether no earlier path to the state has all of this one's durations.
    fn is_new(&mut self, Path { state, durations, .. }: Path) -> bool {
        if self.enough == Time::ZERO {
            return true;
        }
        let Durations { path, cycle } = durations;
        let remainder = cycle.and_then(|cycle| path.low.0.checked_rem(cycle.low.0));
        let reach = if remainder.is_some() { path.width() } else { path.high };
        let key = (state, cycle, remainder.unwrap_or(0));
        let is_new = self.widest.get(&key).is_none_or(|&widest| reach > widest);
        if is_new {
            self.widest.insert(key, reach);
        }
        is_new
    }

    fn arrive(&mut self, Path { state, durations, steps, trail }: Path, ends: &mut Arrivals) {
        let Some(least) = durations.least_in(self.window) else { return };
        let total = match self.search.goal {
            Goal::Any => Time::ZERO,
            Goal::Least => self.head_start + least,
            Goal::Most => self.head_start + durations.most_in(self.window).unwrap_or(least),
        };
        if self.search.improves(ends, state, total, steps) {
            let trail = self.search.link(trail, Link::StarEnd(self.window));
            ends.set(Arrival { state, total, steps, trail });
        }
    }
}
