//! Orders within one chart that cannot be kept: cycles of waiting, and overtaking in a queue.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashSet};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Flaw;
use crate::model::{Chart, Predecessors, Site, Step, System, Tangle};

fn tangles(system: &System) -> impl Iterator<Item = (usize, &Chart, &Tangle)> {
    let charts = system.charts.iter().enumerate();
    charts.flat_map(|(index, chart)| chart.tangles().map(move |tangle| (index, &**chart, tangle)))
}

pub(super) fn causal_cycles(system: &System) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    for (index, chart, tangle) in tangles(system) {
        let graph = tangle.event_graph(&chart.messages);
        let step = |node: NodeIndex| {
            let event = tangle.events[node.index()];
            Step { site: Site { chart: index, message: event.message }, side: Some(event.side) }
        };
        let cycles = kosaraju_scc(&graph).into_iter().filter_map(|part| cycle_in(&graph, &part));
        flaws.extend(cycles.map(|cycle| Flaw::CausalCycle(cycle.into_iter().map(step).collect())));
    }
    flaws
}

/// A shortest cycle through the first event of a strongly connected part.
fn cycle_in(graph: &DiGraph<(), ()>, part: &[NodeIndex]) -> Option<Vec<NodeIndex>> {
    let (first, part) = (*part.iter().min()?, part.iter().collect::<FxHashSet<_>>());
    let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(first, None)]);
    for index in 0.. {
        let node = *reached.get_index(index)?.0;
        if graph.contains_edge(node, first) {
            let mut cycle: Vec<_> = std::iter::successors(Some(node), |it| reached[it]).collect();
            cycle.reverse();
            return Some(cycle);
        }
        for next in graph.neighbors(node).filter(|next| part.contains(next)) {
            reached.entry(next).or_insert(Some(node));
        }
    }
    None
}

pub(super) fn overtaking(
    system: &System,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    for (index, chart, tangle) in tangles(system) {
        let lifelines = Lifelines { tangle, predecessors: tangle.predecessors(&chart.messages) };
        // The send and the receive of each message, by channel and by the stage of the receive.
        let mut channels = BTreeMap::<_, BTreeMap<usize, Vec<[usize; 2]>>>::new();
        for (receive, send) in tangle.sends().into_iter().enumerate() {
            let (event, Some(send)) = (tangle.events[receive], send) else { continue };
            let stages = channels.entry(chart.messages[event.message].participants()).or_default();
            stages.entry(event.stage).or_default().push([send, receive]);
        }
        let site = |event: usize| Site { chart: index, message: tangle.events[event].message };
        for stages in channels.values() {
            let stages: Vec<_> = stages.values().collect();
            // If each stage is in order with the next, all are.
            for (place, first) in
                (0..).zip(&stages).flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
            {
                for second in stages[place..].iter().take(2).copied().flatten() {
                    if lifelines.precedes(first[1], second[1], budget)?
                        && !lifelines.precedes(first[0], second[0], budget)?
                    {
                        out.push(Flaw::Overtaking([site(first[0]), site(second[0])]));
                        break;
                    }
                }
            }
        }
    }
    Ok(())
}

struct Lifelines<'a> {
    tangle: &'a Tangle,
    predecessors: Predecessors,
}

impl Lifelines<'_> {
    /// Both are on one lifeline.
    fn precedes(
        &self,
        first: usize,
        second: usize,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        budget.spend(1)?;
        let stage = |event: usize| self.tangle.events[event].stage;
        if stage(first) != stage(second) || self.tangle.orderings.is_empty() {
            return Ok(stage(first) < stage(second));
        }
        let (mut todo, mut earlier) = (vec![second], FxHashSet::default());
        while let Some(event) = todo.pop() {
            budget.spend(self.predecessors[event].len())?;
            let before = self.predecessors[event].iter().copied();
            todo.extend(before.filter(|&it| stage(it) == stage(first) && earlier.insert(it)));
        }
        Ok(earlier.contains(&first))
    }
}
