//! Unfolds a system's charts into the nodes and edges of an automaton.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::smallvec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, Group, MessageId};
use super::automaton::{Edge, Edges, Label, Node};
use crate::model::{Block, Item, Site, System};

/// What keeping an edge costs in units of budget, which thereby bounds memory too.
const EDGE_COST: usize = 64;

/// The edges from each node, and the node to start at. `bodies` stand in for the charts' own.
pub(super) fn build(
    system: &System,
    bodies: &[Block],
    alphabet: &Alphabet,
    budget: &mut Budget,
) -> Result<(Vec<Edges>, Node), Exhausted> {
    // The first nodes are the charts' entries, so that edges can lead to charts not yet built.
    let edges = vec![Edges::new(); system.charts.len()];
    let mut builder = Builder { alphabet, edges, budget, chart: 0, exit: 0 };
    let entries = |charts: &[usize]| charts.iter().map(|&chart| chart as Node).collect();
    for (index, body) in bodies.iter().enumerate() {
        (builder.chart, builder.exit) = (index, builder.fork(entries(&system.successors[index]))?);
        let to = builder.block(body, builder.exit)?;
        builder.edges[index].push(Edge { label: Label::Silent, to });
    }
    let start = builder.fork(entries(&system.starts))?;
    Ok((builder.edges, start))
}

/// Builds backwards: each method takes the node that follows, and returns the node to enter by.
struct Builder<'a> {
    alphabet: &'a Alphabet,
    edges: Vec<Edges>,
    budget: &'a mut Budget,
    chart: usize,
    /// Where the chart ends.
    exit: Node,
}

impl Builder<'_> {
    fn node(&mut self, edges: Edges) -> Result<Node, Exhausted> {
        self.budget.spend(EDGE_COST * edges.len())?;
        self.edges.push(edges);
        Ok(self.edges.len() as Node - 1)
    }

    fn fork(&mut self, targets: Vec<Node>) -> Result<Node, Exhausted> {
        self.node(targets.into_iter().map(|to| Edge { label: Label::Silent, to }).collect())
    }

    fn block(&mut self, block: &[Item], next: Node) -> Result<Node, Exhausted> {
        block.iter().rev().try_fold(next, |next, item| self.item(item, next))
    }

    fn item(&mut self, item: &Item, to: Node) -> Result<Node, Exhausted> {
        match item {
            Item::Message(message) => {
                let site = Site { chart: self.chart, message: *message };
                self.node(smallvec![Edge {
                    label: Label::Message(self.alphabet.at(site), site),
                    to
                }])
            }
            Item::Choice(branches) => {
                let entries = branches
                    .iter()
                    .map(|branch| self.block(branch, to))
                    .collect::<Result<_, _>>()?;
                self.fork(entries)
            }
            Item::Loop(body) => {
                let head = self.fork(vec![to])?;
                let to = self.block(body, head)?;
                self.edges[head as usize].insert(0, Edge { label: Label::Silent, to });
                Ok(head)
            }
            // Charts compose weakly, so branches that share nobody may as well follow each other.
            Item::Par(branches) => self.overlapping(branches).iter().rev().try_fold(
                to,
                |next, group| match group[..] {
                    [only] => self.block(only, next),
                    _ => self.interleave(group, next),
                },
            ),
            Item::Stop => Ok(self.exit),
            Item::Unknown => self.node(smallvec![Edge { label: Label::Unknown, to }]),
        }
    }

    /// The branches, in groups that have no participant in common.
    fn overlapping<'b>(&self, branches: &'b [Block]) -> Vec<Vec<&'b Block>> {
        let mut groups = Vec::<(Group, Vec<&Block>)>::new();
        for branch in branches {
            let participants = self.alphabet.participants_in(self.chart, branch);
            let mut joined = (participants, Vec::new());
            for (others, members) in
                groups.extract_if(.., |(others, _)| others.intersection(participants).count() > 0)
            {
                joined.0 = joined.0.union(others);
                joined.1.extend(members);
            }
            joined.1.push(branch);
            groups.push(joined);
        }
        groups.into_iter().map(|(_, members)| members).collect()
    }

    /// A branch in every order that its participants cannot tell apart. A message of another
    /// branch may come between two of its own, so here one order cannot stand for the rest.
    ///
    /// A loop that can be overtaken for ever has no such automaton, and counts as out of budget.
    fn in_any_order(&mut self, branch: &[Item], done: Node) -> Result<Node, Exhausted> {
        let alphabet = self.alphabet;
        let mut most_delayed = 0;
        alphabet.for_each_in(self.chart, branch, &mut |_| most_delayed += 2);
        let entry = self.block(branch, done)?;
        let first = self.edges.len() as Node;
        let mut states = IndexSet::<(Node, Vec<(MessageId, Site)>), FxBuildHasher>::from_iter([(
            entry,
            Vec::new(),
        )]);
        while let Some((node, delayed)) =
            states.get_index(self.edges.len() - first as usize).cloned()
        {
            if delayed.len() > most_delayed {
                return Err(Exhausted);
            }
            let mut edges = Edges::new();
            let mut add = |label, state| {
                edges.push(Edge { label, to: first + states.insert_full(state).0 as Node })
            };
            let mut waiting = Group::default();
            for (index, &(message, site)) in delayed.iter().enumerate() {
                if !waiting.has_either(alphabet.ends(message)) {
                    add(
                        Label::Message(message, site),
                        (node, [&delayed[..index], &delayed[index + 1..]].concat()),
                    );
                }
                waiting = waiting.with(alphabet.ends(message));
            }
            for Edge { label, to } in self.edges[node as usize].clone() {
                let Label::Message(message, site) = label else {
                    add(label, (to, delayed.clone()));
                    continue;
                };
                if !waiting.has_either(alphabet.ends(message)) {
                    add(label, (to, delayed.clone()));
                }
                if self.can_overtake(to, waiting.with(alphabet.ends(message)))? {
                    add(Label::Silent, (to, [&delayed[..], &[(message, site)]].concat()));
                }
            }
            self.budget.spend(4 * delayed.len() * edges.len())?;
            self.node(edges)?;
        }
        Ok(first)
    }

    /// Whether some message after a node need not wait for a group.
    fn can_overtake(&mut self, node: Node, waiting: Group) -> Result<bool, Exhausted> {
        let (mut todo, mut seen) = (vec![(node, waiting)], FxHashSet::default());
        while let Some((node, waiting)) = todo.pop() {
            for edge in &self.edges[node as usize] {
                self.budget.spend(EDGE_COST / 4)?;
                let next = match edge.label {
                    Label::Message(message, _)
                        if !waiting.has_either(self.alphabet.ends(message)) =>
                    {
                        return Ok(true);
                    }
                    Label::Message(message, _) => {
                        (edge.to, waiting.with(self.alphabet.ends(message)))
                    }
                    Label::Silent | Label::Unknown => (edge.to, waiting),
                };
                todo.extend(seen.insert(next).then_some(next));
            }
        }
        Ok(false)
    }

    /// A node for each combination of places in the branches.
    fn interleave(&mut self, branches: &[&Block], next: Node) -> Result<Node, Exhausted> {
        let done = self.fork(Vec::new())?;
        let entries = branches
            .iter()
            .map(|branch| self.in_any_order(branch, done))
            .collect::<Result<Vec<_>, _>>()?;
        let first = self.edges.len() as Node;
        let mut combinations = IndexSet::<_, FxBuildHasher>::from_iter([entries]);
        while let Some(places) = combinations.get_index(self.edges.len() - first as usize).cloned()
        {
            let mut edges = Edges::new();
            for (branch, &place) in places.iter().enumerate() {
                for &Edge { label, to } in &self.edges[place as usize] {
                    self.budget.spend(places.len())?;
                    let mut moved = places.clone();
                    moved[branch] = to;
                    edges.push(Edge {
                        label,
                        to: first + combinations.insert_full(moved).0 as Node,
                    });
                }
            }
            if edges.is_empty() {
                edges.push(Edge { label: Label::Silent, to: next });
            }
            self.node(edges)?;
        }
        Ok(first)
    }
}
