//! Keeps a dense graph readable: parallel edges share an arrow, and the arrows that would tangle it
//! become lines in the nodes that they leave.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::{Edge, Graph, Shape};
use crate::Mark;

/// A graph with no more labelled arrows than this has them all drawn.
const MAX_SPARSE_ARROWS: usize = 14;
/// The same for arrows of any kind.
const MAX_BARE_ARROWS: usize = 100;
/// A graph with more labels than this has its loops listed.
const MAX_LABELS_WITH_LOOPS: usize = 24;
/// A dense graph draws at most this many arrows besides one into each node.
const MAX_SPARE_ARROWS: usize = 24;
/// Of any kind. Layout takes a time that grows with their square.
const MAX_ARROWS: usize = 240;
/// A node that so many others lead to, such as a sink, is referred to by name.
const HUB_SOURCES: usize = 4;

/// The edges from one node to another, with the most eye-catching first.
pub(super) struct Bundle<'a> {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) edges: Vec<&'a Edge>,
}

impl Bundle<'_> {
    pub(super) fn traffic(&self) -> Option<f32> {
        self.edges.iter().filter_map(|edge| edge.traffic).reduce(|sum, traffic| sum + traffic)
    }

    pub(super) fn mark(&self) -> Mark {
        self.edges[0].label.mark
    }

    fn is_labelled(&self) -> bool {
        self.edges.iter().any(|edge| !edge.label.text.is_empty())
    }
}

/// Runs and faults come first, and then what has the most traffic.
pub(super) fn precedence(edge: &Edge) -> impl Ord + use<> {
    let (mark, traffic) = (edge.label.mark, edge.traffic.unwrap_or(0.0).max(0.0));
    Reverse((mark >= Mark::Trace, traffic.to_bits(), mark))
}

pub(super) struct Folded<'a> {
    /// Between two different nodes. Those that first reach a node come first.
    pub(super) arrows: Vec<Bundle<'a>>,
    pub(super) loops: Vec<Bundle<'a>>,
    pub(super) listed: Vec<Bundle<'a>>,
}

pub(super) fn fold(graph: &Graph) -> Folded<'_> {
    let is_drawn = |node: usize| graph.nodes[node].shape != Shape::LeftOut;
    let mut bundles = IndexMap::new();
    for edge in graph.edges.iter().filter(|edge| is_drawn(edge.from)) {
        let (from, to) = (edge.from, edge.to);
        bundles
            .entry((from, to))
            .or_insert(Bundle { from, to, edges: Vec::new() })
            .edges
            .push(edge);
    }
    bundles.values_mut().for_each(|bundle| bundle.edges.sort_by_key(|edge| precedence(edge)));
    let (mut listed, bundles): (Vec<_>, Vec<_>) =
        bundles.into_values().partition(|it| !is_drawn(it.to));
    let (loops, mut arrows): (Vec<_>, Vec<_>) =
        bundles.into_iter().partition(|it| it.from == it.to);

    let (depths, entries) = search(graph.nodes.len(), &arrows);
    let mut sources = vec![0; graph.nodes.len()];
    arrows.iter().for_each(|arrow| sources[arrow.to] += 1);
    let is_entry = |arrow: &Bundle<'_>| entries[arrow.to] == Some(arrow.from);
    let is_to_hub = |arrow: &Bundle<'_>| sources[arrow.to] >= HUB_SOURCES;
    arrows.sort_by_key(|arrow| {
        let (from, to) = (depths[arrow.from], depths[arrow.to]);
        (!is_entry(arrow), arrow.mark() < Mark::Trace, (from + 1).abs_diff(to))
    });

    let labelled = arrows.iter().filter(|arrow| arrow.is_labelled()).count();
    let is_dense = labelled > MAX_SPARSE_ARROWS || arrows.len() > MAX_BARE_ARROWS;
    let mut is_sink = vec![true; graph.nodes.len()];
    arrows.iter().for_each(|arrow| is_sink[arrow.from] = false);
    let must_be_drawn = |it: &Bundle<'_>| it.mark() >= Mark::Trace;
    let can_list = |it: &Bundle<'_>| graph.nodes[it.from].shape == Shape::Card;
    let mut spare = if labelled == 0 { MAX_BARE_ARROWS / 2 } else { MAX_SPARE_ARROWS };
    let mut room = MAX_ARROWS;
    listed.extend(arrows.extract_if(.., |arrow| {
        let is_to_sink = is_sink[arrow.to] && is_to_hub(arrow) && arrow.is_labelled();
        if !is_dense && !is_to_sink || is_entry(arrow) || must_be_drawn(arrow) || !can_list(arrow) {
            room = room.saturating_sub(1);
            return room == 0;
        }
        let is_listed = spare == 0 || is_to_hub(arrow);
        spare -= usize::from(!is_listed);
        is_listed
    }));
    let lists_loops = !listed.is_empty() || graph.edges.len() > MAX_LABELS_WITH_LOOPS;
    let (loops, listed_loops): (Vec<_>, Vec<_>) = loops
        .into_iter()
        .partition(|it| !lists_loops || must_be_drawn(it) || !it.is_labelled() || !can_list(it));
    listed.extend(listed_loops);
    Folded { arrows, loops, listed }
}

/// For each node, how far it is from the first that leads to it, and the node before it on the way.
fn search(count: usize, arrows: &[Bundle<'_>]) -> (Vec<usize>, Vec<Option<usize>>) {
    let mut leaving = vec![Vec::new(); count];
    arrows.iter().for_each(|arrow| leaving[arrow.from].push(arrow));
    let (mut depths, mut entries) = (vec![usize::MAX; count], vec![None; count]);
    for root in 0..count {
        if depths[root] != usize::MAX {
            continue;
        }
        depths[root] = 0;
        let mut queue = std::collections::VecDeque::from([root]);
        while let Some(node) = queue.pop_front() {
            for arrow in &leaving[node] {
                if depths[arrow.to] == usize::MAX {
                    (depths[arrow.to], entries[arrow.to]) = (depths[node] + 1, Some(node));
                    // A run is followed first, so that it reads from the top down.
                    match arrow.mark() >= Mark::Trace {
                        true => queue.push_front(arrow.to),
                        false => queue.push_back(arrow.to),
                    }
                }
            }
        }
    }
    (depths, entries)
}
