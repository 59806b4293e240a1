//! Finds how long a star can take on the way to each state.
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

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::jobs::{Budget, Exhausted};

use super::cycles::Cycles;
use super::durations::Durations;
use super::search::{Arrival, Arrivals, Edge, Goal, LINK_COST, Link, Search, Trail};
use super::star::Passable;
use crate::model::{Interval, StateId, Time};

/// What a path costs in units of budget when one state may have very many.
const PATH_COST: usize = 128;
const NEVER: (Time, u32) = (Time::INFINITE, u32::MAX);

#[derive(Clone, Copy)]
struct Path {
    state: StateId,
    durations: Durations,
    steps: u32,
    trail: Trail,
}

/// Least duration, topological rank, greatest duration, steps, and the index of the path.
type Priority = Reverse<(Time, u32, Reverse<Time>, u32, u32)>;

pub(super) struct Sweep<'a, 'machine> {
    search: &'a mut Search<'machine>,
    passable: &'a Passable<'machine>,
    cycles: Option<&'a mut Cycles>,
    budget: &'a mut Budget,
    window: Interval,
    enough: Time,
    /// Whether no path can be too slow. If so, all count as able to take no time.
    ignores_low: bool,
    /// The total before the star, where it is not part of the paths' durations.
    head_start: Time,
    paths: Vec<Path>,
    queue: BinaryHeap<Priority>,
    /// The paths that were too short to close their state.
    queued: FxHashSet<(StateId, Durations)>,
    /// For each state, the least duration and steps from which a further path adds nothing.
    closed_from: Vec<(Time, u32)>,
    /// How many reachable states have no such point yet, and one that is no earlier than any other's.
    open: usize,
    all_closed_from: (Time, u32),
    /// By state, cycle and remainder.
    widest: FxHashMap<(StateId, Option<Interval>, u64), Time>,
}

/// Being able to take longer than this gains a path nothing.
pub(super) fn enough(goal: Goal, window: Interval) -> Time {
    if goal == Goal::Most { window.high } else { window.low }
}

impl<'a, 'machine> Sweep<'a, 'machine> {
    pub(super) fn new(
        search: &'a mut Search<'machine>,
        passable: &'a Passable<'machine>,
        cycles: Option<&'a mut Cycles>,
        window: Interval,
        head_start: Time,
        budget: &'a mut Budget,
    ) -> Self {
        Self {
            enough: enough(search.goal, window),
            ignores_low: window.high == Time::INFINITE && search.goal != Goal::Least,
            closed_from: vec![NEVER; search.machine.states.count()],
            open: search.machine.reachable.count_ones(..),
            all_closed_from: (Time::ZERO, 0),
            search,
            passable,
            cycles,
            budget,
            window,
            head_start,
            paths: Vec::new(),
            queue: BinaryHeap::new(),
            queued: FxHashSet::default(),
            widest: FxHashMap::default(),
        }
    }

    pub(super) fn run(&mut self, starts: &[Arrival], ends: &mut Arrivals) -> Result<(), Exhausted> {
        for &Arrival { state, total, steps, trail } in starts {
            let carried =
                Interval::exactly(if self.window == Interval::ANY { total } else { Time::ZERO });
            let durations = Durations { path: self.relaxed(carried), cycle: None };
            self.push(Path { state, durations, steps, trail }, None)?;
        }
        while let Some(Reverse((.., index))) = self.queue.pop() {
            let path = self.paths[index as usize];
            let is_closed = (path.durations.path.low, path.steps) > self.closed_from[path.state];
            if is_closed || !self.is_new(path)? {
                continue;
            }
            self.arrive(path, ends);
            self.extend(path)?;
        }
        Ok(())
    }

    fn extend(&mut self, path: Path) -> Result<(), Exhausted> {
        let (passable, steps) = (self.passable, path.steps + 1);
        let leaving = passable.machine.leaving(path.state);
        self.budget.spend(leaving.len())?;
        if self.open == 0 && (path.durations.path.low, steps) >= self.all_closed_from {
            return Ok(());
        }

        for (index, transition) in leaving.clone().zip(&passable.machine.transitions[leaving]) {
            // Most edges lead to a state that is closed, which shows without a look at their labels.
            let state = transition.to();
            if (path.durations.path.low, steps) >= self.closed_from[state] {
                continue;
            }
            for edge in passable.edges_of(index) {
                let sum = path.durations.path + self.relaxed(edge.durations);
                if sum.low <= self.window.high && (sum.low, steps) < self.closed_from[state] {
                    let durations = Durations { path: sum, ..path.durations };
                    self.push(Path { state, durations, steps, ..path }, Some(Link::Passed(edge)))?;
                }
            }
        }
        Ok(())
    }

    fn relaxed(&self, durations: Interval) -> Interval {
        Interval { low: if self.ignores_low { Time::ZERO } else { durations.low }, ..durations }
    }

    /// `link` is the last step of the path, which its trail does not have yet.
    fn push(&mut self, mut path: Path, link: Option<Link>) -> Result<(), Exhausted> {
        let is_short = path.durations.path.high < self.enough;
        self.budget.spend(LINK_COST)?;
        if is_short && !self.queued.insert((path.state, path.durations)) {
            return Ok(());
        }
        path.trail = link.map_or(path.trail, |link| self.search.link(path.trail, link));
        if is_short {
            self.budget.spend(PATH_COST)?;
            if let Some(index) = self.cycle_for(path)? {
                path.durations.cycle = Some(self.durations_of(index));
                path.trail = self.search.link(path.trail, Link::Cycle(index, path.state));
            }
        }
        let rank = self.cycles.as_ref().map_or(0, |cycles| cycles.rank(path.state));
        if let Some(time) = self.closes_from(path.durations) {
            let closed_from = &mut self.closed_from[path.state];
            if *closed_from == NEVER {
                self.open -= 1;
                self.all_closed_from = self.all_closed_from.max((time, path.steps));
            }
            *closed_from = (time, path.steps).min(*closed_from);
        }
        let Interval { low, high } = path.durations.path;
        let high = if path.durations.cycle.is_some() { self.enough } else { high.min(self.enough) };
        self.queue.push(Reverse((low, rank, Reverse(high), path.steps, self.paths.len() as u32)));
        self.paths.push(path);
        Ok(())
    }

    fn durations_of(&self, cycle: usize) -> Interval {
        self.relaxed(self.search.cycles[cycle].durations)
    }

    /// The cycle that a path takes on at its state. That is the state's own if it soon closes the
    /// state. If not, paths wait for the one that their component shares, since only those with
    /// the same cycle can stand in for each other.
    fn cycle_for(
        &mut self,
        Path { state, durations, .. }: Path,
    ) -> Result<Option<usize>, Exhausted> {
        let Some(cycles) = self.cycles.as_deref_mut().filter(|_| durations.cycle.is_none()) else {
            return Ok(None);
        };
        let Some(own) = cycles.through(state, self.passable, self.search, self.budget)? else {
            return Ok(None);
        };
        let with_own = Durations { cycle: Some(self.durations_of(own)), ..durations };
        if with_own.gapless_from().is_some()
            || self.closes_from(with_own) == Some(durations.path.low)
        {
            return Ok(Some(own));
        }
        let shared = self.shared_cycle(state)?;
        let leaves_state =
            |edge: &Edge| self.passable.machine.transitions[edge.transition].from() == state;
        Ok(shared.filter(|&cycle| self.search.cycles[cycle].edges.iter().any(leaves_state)))
    }

    fn shared_cycle(&mut self, state: StateId) -> Result<Option<usize>, Exhausted> {
        let Some(cycles) = self.cycles.as_deref_mut() else { return Ok(None) };
        cycles.shared(state, self.passable, self.search, self.budget)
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
    fn is_new(&mut self, Path { state, durations, .. }: Path) -> Result<bool, Exhausted> {
        let Durations { path, cycle } = durations;
        if path.high >= self.enough && cycle.is_none() {
            return Ok(true);
        }
        let entry = |cycle: Option<Interval>| {
            let remainder = cycle.and_then(|cycle| path.low.0.checked_rem(cycle.low.0));
            (
                (state, cycle, remainder.unwrap_or(0)),
                if remainder.is_some() { path.width() } else { path.high },
            )
        };
        let shared = if cycle.is_none() { self.shared_cycle(state)? } else { None };
        let is_covered =
            |(key, reach)| self.widest.get(&key).is_some_and(|&widest| widest >= reach);
        if is_covered(entry(cycle))
            || shared.is_some_and(|it| is_covered(entry(Some(self.durations_of(it)))))
        {
            return Ok(false);
        }
        let (key, reach) = entry(cycle);
        self.widest.insert(key, reach);
        Ok(true)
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
