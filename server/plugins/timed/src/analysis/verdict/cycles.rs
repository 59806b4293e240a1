//! The cycles on which a star can let time pass.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use tacit_engine::jobs::{Budget, Exhausted};

use super::search::{Edge, LINK_COST, Search};
use super::star::Passable;
use crate::model::{Interval, StateId, Time};

/// How many states of a component are tried for its quickest cycle.
const MAX_TRIED: usize = 256;

#[derive(Debug)]
pub(super) struct Cycle {
    pub(super) edges: Vec<Edge>,
    pub(super) durations: Interval,
}

pub(super) struct Cycles {
    /// Each state's strongly connected component, in topological order.
    components: Vec<u32>,
    /// Whether each component has an edge that can take time.
    takes_time: Vec<bool>,
    members: Vec<Vec<NodeIndex>>,
    /// For each component, its quickest cycle, once that has been looked for.
    shared: Vec<Option<usize>>,
    /// For each state, a cycle through it, once one has been found.
    known: Vec<Option<usize>>,
}

impl Cycles {
    pub(super) fn new(passable: &Passable<'_>, budget: &mut Budget) -> Result<Self, Exhausted> {
        let (states, transitions) =
            (passable.machine.states.count(), passable.machine.transitions.len());
        budget.spend(4 * (states + transitions))?;
        let edges =
            || (0..states).flat_map(|from| passable.edges_from(from).map(move |it| (from, it)));
        let mut graph = DiGraph::<(), ()>::with_capacity(states, transitions);
        for _ in 0..states {
            graph.add_node(());
        }
        for (from, (_, to)) in edges() {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }

        let mut members = petgraph::algo::kosaraju_scc(&graph);
        members.reverse();
        let mut components = vec![0; states];
        for (rank, component) in members.iter().enumerate() {
            component.iter().for_each(|node| components[node.index()] = rank as u32);
        }
        let mut takes_time = vec![false; members.len()];
        for (from, (edge, to)) in edges() {
            takes_time[components[from] as usize] |=
                components[from] == components[to] && edge.durations.high > Time::ZERO;
        }
        let shared = vec![None; members.len()];
        Ok(Self { components, takes_time, members, shared, known: vec![None; states] })
    }

    pub(super) fn rank(&self, state: StateId) -> u32 {
        self.components[state]
    }

    /// The index in [`Search::cycles`] of a cycle through a state that can take some time.
    pub(super) fn through(
        &mut self,
        state: StateId,
        passable: &Passable<'_>,
        search: &mut Search<'_>,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Exhausted> {
        if self.known[state].is_none() && self.takes_time[self.components[state] as usize] {
            let edges = self.quickest(state, passable, budget)?;
            // It serves its other states too, which saves a search from each.
            for edge in &edges {
                let on_cycle = passable.machine.transitions[edge.transition].to();
                self.known[on_cycle].get_or_insert(search.cycles.len());
            }
            let durations = edges.iter().fold(Interval::ZERO, |sum, edge| sum + edge.durations);
            search.cycles.push(Cycle { edges, durations });
        }
        Ok(self.known[state])
    }

    /// One quick cycle for all of a state's component, which may not pass through that state.
    pub(super) fn shared(
        &mut self,
        state: StateId,
        passable: &Passable<'_>,
        search: &mut Search<'_>,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Exhausted> {
        let component = self.components[state] as usize;
        if self.shared[component].is_none() && self.takes_time[component] {
            let tried: Vec<_> =
                self.members[component].iter().take(MAX_TRIED).map(|node| node.index()).collect();
            let mut cycles = Vec::new();
            for member in tried {
                cycles.extend(self.through(member, passable, search, budget)?);
            }
            self.shared[component] =
                cycles.into_iter().min_by_key(|&cycle| search.cycles[cycle].durations);
        }
        Ok(self.shared[component])
    }

    /// Dijkstra's search over pairs of a state and whether the way there can take any time.
    fn quickest(
        &self,
        start: StateId,
        passable: &Passable<'_>,
        budget: &mut Budget,
    ) -> Result<Vec<Edge>, Exhausted> {
        type Node = (StateId, bool);
        let mut best = FxHashMap::<Node, ((Time, u32), Option<(Node, Edge)>)>::default();
        best.insert((start, false), ((Time::ZERO, 0), None));
        let mut queue = BinaryHeap::from([Reverse(((Time::ZERO, 0), (start, false)))]);
        while let Some(Reverse((cost, node))) = queue.pop().filter(|next| next.0.1 != (start, true))
        {
            if cost > best[&node].0 {
                continue;
            }
            budget.spend(LINK_COST + 4 * passable.machine.leaving(node.0).len())?;
            for (edge, to) in passable.edges_from(node.0) {
                let next = (to, node.1 || edge.durations.high > Time::ZERO);
                let cost = (cost.0 + edge.durations.low, cost.1 + 1);
                if self.components[to] == self.components[start]
                    && best.get(&next).is_none_or(|(known, _)| cost < *known)
                {
                    best.insert(next, (cost, Some((node, edge))));
                    queue.push(Reverse((cost, next)));
                }
            }
        }
        let way_back = std::iter::successors(best[&(start, true)].1, |(node, _)| best[node].1);
        let mut edges: Vec<_> = way_back.map(|(_, edge)| edge).collect();
        edges.reverse();
        Ok(edges)
    }
}
