//! Charts that no run comes to, and those from which no run goes on to an end.

use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Check, Flaw};
use crate::model::System;

/// Each chart that has been reached, with the one before it on a shortest way.
type Reached = IndexMap<usize, Option<usize>, FxBuildHasher>;

pub(super) fn flaws(system: &System, check: Check) -> Vec<Flaw> {
    let reached = reach(system, &system.start.charts, |_| true);
    let charts = 0..system.charts.len();
    match check {
        Check::Unreachable => {
            charts.filter(|chart| !reached.contains_key(chart)).map(Flaw::Unreachable).collect()
        }
        Check::Deadlock => {
            let is_stuck = |&chart: &usize| system.exits[chart] == Default::default();
            let stuck = reached.keys().copied().filter(is_stuck);
            stuck.map(|chart| Flaw::Deadlock(way_to(&reached, chart))).collect()
        }
        _ => livelocks(system, &reached),
    }
}

fn reach(system: &System, from: &[usize], is_open: impl Fn(usize) -> bool) -> Reached {
    let mut reached: Reached =
        from.iter().filter(|&&it| is_open(it)).map(|&it| (it, None)).collect();
    for index in 0.. {
        let Some((&chart, _)) = reached.get_index(index) else { break };
        for &next in system.exits[chart].charts.iter().filter(|&&next| is_open(next)) {
            reached.entry(next).or_insert(Some(chart));
        }
    }
    reached
}

/// The last few charts on the way.
fn way_to(reached: &Reached, chart: usize) -> Vec<usize> {
    const MAX_CHARTS: usize = 1000;
    let way_back = std::iter::successors(Some(chart), |chart| reached[chart]);
    let mut way: Vec<_> = way_back.take(MAX_CHARTS).collect();
    way.reverse();
    way
}

fn livelocks(system: &System, reached: &Reached) -> Vec<Flaw> {
    let mut graph = DiGraph::<(), ()>::new();
    system.charts.iter().for_each(|_| _ = graph.add_node(()));
    for (chart, exits) in system.exits.iter().enumerate() {
        graph.extend_with_edges(exits.charts.iter().map(|&next| (chart as u32, next as u32)));
    }
    let (mut can_end, mut flaws) = (vec![false; system.charts.len()], Vec::new());
    // Each part comes after all that it leads to.
    for part in kosaraju_scc(&graph) {
        let part: FxHashSet<_> = part.into_iter().map(NodeIndex::index).collect();
        let mut exits = part.iter().map(|&chart| &system.exits[chart]);
        if exits.any(|exits| exits.may_end || exits.charts.iter().any(|&next| can_end[next])) {
            part.iter().for_each(|&chart| can_end[chart] = true);
        } else if let Some(first) = part.iter().filter_map(|it| reached.get_index_of(it)).min() {
            let first = reached.keys()[first];
            let around = reach(system, &system.exits[first].charts, |it| part.contains(&it));
            if around.contains_key(&first) {
                let mut round = way_to(&around, first);
                round.rotate_right(1);
                flaws.push(Flaw::Livelock(round));
            }
        }
    }
    flaws
}
