//! Unfolds a system's charts into the nodes and edges of an automaton.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, Group, MessageId};
use super::automaton::{Edge, Edges, Label, Node};
use super::lowering::is_send_of;
use crate::model::{Block, Exits, Item, Side, Site, System};

/// What keeping an edge costs in units of budget, which thereby bounds memory too.
const EDGE_COST: usize = 64;

pub(super) struct Built {
    pub(super) edges: Vec<Edges>,
    pub(super) start: Node,
    /// The nodes at which a path may end.
    pub(super) ends: Vec<Node>,
}

/// `bodies` stand in for the charts' own.
pub(super) fn build(
    system: &System,
    bodies: &[Block],
    alphabet: &Alphabet,
    budget: &mut Budget,
) -> Result<Built, Exhausted> {
    // The first nodes are the charts' entries, so that edges can lead to charts not yet built.
    let edges = vec![Edges::new(); system.charts.len()];
    let mut builder = Builder { alphabet, edges, budget, chart: 0, exit: 0 };
    let mut ends = Vec::new();
    let mut exit = |builder: &mut Builder<'_>, exits: &Exits| {
        let node = builder.fork(exits.charts.iter().map(|&chart| chart as Node).collect())?;
        ends.extend(exits.may_end.then_some(node));
        Ok(node)
    };
    for (index, body) in bodies.iter().enumerate() {
        (builder.chart, builder.exit) = (index, exit(&mut builder, &system.exits[index])?);
        let to = builder.block(body, builder.exit)?;
        builder.edges[index].push(Edge { label: Label::Silent, to });
    }
    let start = exit(&mut builder, &system.start)?;
    Ok(Built { edges: builder.edges, start, ends })
}

/// Builds backwards: each method takes the node that follows, and returns the node to enter by.
struct Builder<'a> {
    alphabet: &'a Alphabet,
    edges: Vec<Edges>,
    budget: &'a mut Budget,
    chart: usize,
    /// Where the innermost frame ends, or else the chart.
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
                self.node(SmallVec::from([Edge {
                    label: Label::Message(self.alphabet.at(site), site),
                    to,
                }]))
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
            Item::Frame(body) => {
                let outer = std::mem::replace(&mut self.exit, to);
                let entry = self.block(body, to);
                self.exit = outer;
                entry
            }
            Item::Stop => Ok(self.exit),
            Item::Unknown | Item::Tangle(_) => {
                self.node(SmallVec::from([Edge { label: Label::Unknown, to }]))
            }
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
            let is_unsent = |message, site, delayed: &[(MessageId, Site)]| {
                alphabet.queued(message).is_some()
                    && delayed.iter().any(|it| is_send_of(it.1, site))
            };
            let mut waiting = Group::default();
            for (index, &(message, site)) in delayed.iter().enumerate() {
                if !waiting.has_either(alphabet.ends(message))
                    && !is_unsent(message, site, &delayed[..index])
                {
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
                if !waiting.has_either(alphabet.ends(message))
                    && !is_unsent(message, site, &delayed)
                {
                    add(label, (to, delayed.clone()));
                }
                let unsent = delayed.iter().map(|it| it.1).chain([site]).collect();
                if self.can_overtake(to, waiting.with(alphabet.ends(message)), unsent)? {
                    add(Label::Silent, (to, [&delayed[..], &[(message, site)]].concat()));
                }
            }
            self.budget.spend(4 * delayed.len() * edges.len())?;
            self.node(edges)?;
        }
        Ok(first)
    }

    /// Whether some message after a node need wait neither for a group nor for some delayed sites.
    fn can_overtake(
        &mut self,
        node: Node,
        waiting: Group,
        delayed: BTreeSet<Site>,
    ) -> Result<bool, Exhausted> {
        let (mut todo, mut seen) = (vec![(node, waiting, delayed)], FxHashSet::default());
        while let Some((node, waiting, delayed)) = todo.pop() {
            for edge in &self.edges[node as usize] {
                self.budget.spend(EDGE_COST / 4 + 4 * delayed.len())?;
                let mut next = (edge.to, waiting, BTreeSet::new());
                if let Label::Message(message, site) = edge.label {
                    let ends = self.alphabet.ends(message);
                    let side = self.alphabet.queued(message).map(|queued| queued.side);
                    let is_unsent =
                        side.is_some() && delayed.iter().any(|&it| is_send_of(it, site));
                    if !waiting.has_either(ends) && !is_unsent {
                        return Ok(true);
                    }
                    next.1 = waiting.with(ends);
                    next.2.extend((side == Some(Side::Send)).then_some(site));
                    next.2.extend(
                        delayed.iter().filter(|&&it| side.is_some() && !is_send_of(it, site)),
                    );
                } else {
                    next.2 = delayed.clone();
                }
                todo.extend(seen.insert(next.clone()).then_some(next));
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
