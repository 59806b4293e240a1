//! Directed graphs, drawn in layers from the top down.
//!
//! [`fold`] decides which edges are drawn as arrows, [`layers`] ranks and orders the nodes,
//! [`spread`] sets them apart, and [`svg`] draws them.

mod card;
mod fold;
mod layers;
mod spread;
mod svg;

use indexmap::IndexSet;

pub(crate) use self::svg::svg;
use crate::Label;
use crate::words::one_line;

/// About as many as anyone reads. Callers draw a [`neighbourhood`] of a larger graph, and say so.
pub const MAX_NODES: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The first is drawn at the top.
    pub nodes: Vec<Node>,
    /// Those between the same two nodes share an arrow.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub label: Label,
    pub shape: Shape,
    /// Lines under its name.
    pub rows: Vec<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Card,
    Start,
    End,
    /// It only joins edges.
    Junction,
    /// It is not drawn, and the edges to it are listed in the nodes that they leave.
    LeftOut,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: Label,
    /// How much goes through it, in any unit. The more, the thicker it is.
    pub traffic: Option<f32>,
}

impl Graph {
    /// Returns its index.
    pub fn add(&mut self, shape: Shape, label: Label) -> usize {
        self.nodes.push(Node { label, shape, rows: Vec::new() });
        self.nodes.len() - 1
    }

    pub fn join(&mut self, from: usize, to: usize, label: Label) {
        self.edges.push(Edge { from, to, label, traffic: None });
    }
}

/// The seeds and then what they lead to, nearest first, up to `limit` in all.
pub fn neighbourhood<Next: IntoIterator<Item = usize>>(
    seeds: impl IntoIterator<Item = usize>,
    limit: usize,
    successors: impl Fn(usize) -> Next,
) -> IndexSet<usize> {
    fn add(found: &mut IndexSet<usize>, nodes: impl IntoIterator<Item = usize>, limit: usize) {
        for node in nodes {
            if found.len() == limit {
                break;
            }
            found.insert(node);
        }
    }
    let (mut found, mut next) = (IndexSet::new(), 0);
    add(&mut found, seeds, limit);
    while let Some(&node) = found.get_index(next) {
        add(&mut found, successors(node), limit);
        next += 1;
    }
    found
}

/// Each node, with its edges under it.
pub(crate) fn text(graph: &Graph) -> Vec<String> {
    let mut edges = vec![Vec::new(); graph.nodes.len()];
    graph.edges.iter().for_each(|edge| edges[edge.from].push(edge));
    let in_full = |label: &Label| one_line(&label.with_signs(label.in_full()));
    let mut lines = Vec::new();
    for (node, edges) in graph.nodes.iter().zip(edges) {
        if node.shape == Shape::LeftOut || node.shape == Shape::End && edges.is_empty() {
            continue;
        }
        lines.push(in_full(&node.label));
        lines.extend(node.rows.iter().map(|row| format!("  {}", in_full(row))));
        lines.extend(edges.into_iter().map(|edge| {
            let (to, label) = (one_line(&graph.nodes[edge.to].label.text), in_full(&edge.label));
            format!("  -> {to}{}{label}", if label.is_empty() { "" } else { ": " })
        }));
    }
    lines
}
