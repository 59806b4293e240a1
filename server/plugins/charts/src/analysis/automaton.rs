//! All paths of a system, as one graph whose edges are messages.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, Group, MessageId};
use crate::model::{Block, Item, Site, System};

pub(super) type Node = u32;

/// What keeping an edge or a root costs in units of budget, which thereby bounds memory too.
const EDGE_COST: usize = 64;
const ROOT_COST: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Label {
    Silent,
    Message(MessageId, Site),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) label: Label,
    pub(super) to: Node,
}

pub(super) struct Automaton<'a> {
    pub(super) alphabet: &'a Alphabet,
    pub(super) start: Node,
    edges: Vec<SmallVec<[Edge; 1]>>,
    roots: Vec<Vec<MessageId>>,
}

impl<'a> Automaton<'a> {
    pub(super) fn new(
        system: &System,
        alphabet: &'a Alphabet,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        // The first nodes are the charts' entries, so that edges can lead to charts not yet built.
        let edges = vec![SmallVec::new(); system.charts.len()];
        let mut builder =
            Builder { alphabet, edges, budget, chart: 0, exit: 0, is_interleaved: false };
        let entries =
            |charts: &[usize]| charts.iter().map(|&chart| chart as Node).collect::<Vec<_>>();
        for (index, chart) in system.charts.iter().enumerate() {
            (builder.chart, builder.exit) =
                (index, builder.fork(entries(&system.successors[index]))?);
            let to = builder.block(&chart.body, builder.exit)?;
            builder.edges[index].push(Edge { label: Label::Silent, to });
        }
        let start = builder.fork(entries(&system.starts))?;
        let mut automaton = Self { alphabet, start, edges: builder.edges, roots: Vec::new() };
        automaton.roots = automaton.find_roots(budget)?;
        Ok(automaton)
    }

    pub(super) fn nodes(&self) -> usize {
        self.edges.len()
    }

    pub(super) fn edges(&self, node: Node) -> &[Edge] {
        &self.edges[node as usize]
    }

    /// The messages that, on some path from a node, wait for no other. In order.
    pub(super) fn roots(&self, node: Node) -> &[MessageId] {
        &self.roots[node as usize]
    }

    /// Searches backwards from each message, through all that its participants have no part in.
    fn find_roots(&self, budget: &mut Budget) -> Result<Vec<Vec<MessageId>>, Exhausted> {
        let mut incoming =
            vec![SmallVec::<[(Option<MessageId>, Node); 1]>::new(); self.edges.len()];
        let mut sources = vec![Vec::new(); self.alphabet.messages()];
        for (from, edges) in (0..).zip(&self.edges) {
            for edge in edges {
                match edge.label {
                    Label::Silent => incoming[edge.to as usize].push((None, from)),
                    Label::Message(message, _) => {
                        incoming[edge.to as usize].push((Some(message), from));
                        sources[message as usize].push(from);
                    }
                    Label::Unknown => {}
                }
            }
        }
        let mut roots = vec![Vec::new(); self.edges.len()];
        for (message, mut todo) in (0..).zip(sources) {
            while let Some(node) = todo.pop() {
                if roots[node as usize].last() == Some(&message) {
                    continue;
                }
                roots[node as usize].push(message);
                let incoming = &incoming[node as usize];
                budget.spend(ROOT_COST + incoming.len())?;
                let is_free = |earlier: Option<_>| {
                    earlier.is_none_or(|it| !self.alphabet.are_ordered(it, message))
                };
                todo.extend(
                    incoming.iter().filter(|(earlier, _)| is_free(*earlier)).map(|(_, from)| from),
                );
            }
        }
        Ok(roots)
    }
}

/// Builds backwards: each method takes the node that follows, and returns the node to enter by.
struct Builder<'a> {
    alphabet: &'a Alphabet,
    edges: Vec<SmallVec<[Edge; 1]>>,
    budget: &'a mut Budget,
    chart: usize,
    /// Where the chart ends.
    exit: Node,
    /// Whether what is being built will be interleaved with something else.
    is_interleaved: bool,
}

impl Builder<'_> {
    fn node(&mut self, edges: SmallVec<[Edge; 1]>) -> Result<Node, Exhausted> {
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
            // A message from outside could come between two branches, and tie their orders together.
            Item::Par(branches) if self.is_interleaved => {
                self.interleave(&Vec::from_iter(branches), to)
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
            let mut participants = Group::default();
            let add = &mut |message| participants = participants.with(self.alphabet.ends(message));
            self.alphabet.for_each_in(self.chart, branch, add);
            let mut joined = (participants, Vec::new());
            for (others, members) in groups.extract_if(.., |(others, _)| others.meets(participants))
            {
                joined.0 = joined.0.union(others);
                joined.1.extend(members);
            }
            joined.1.push(branch);
            groups.push(joined);
        }
        groups.into_iter().map(|(_, members)| members).collect()
    }

    /// A node for each combination of places in the branches.
    fn interleave(&mut self, branches: &[&Block], next: Node) -> Result<Node, Exhausted> {
        let done = self.fork(Vec::new())?;
        let was_interleaved = std::mem::replace(&mut self.is_interleaved, true);
        let entries = branches
            .iter()
            .map(|branch| self.block(branch, done))
            .collect::<Result<Vec<_>, _>>()?;
        self.is_interleaved = was_interleaved;
        let first = self.edges.len() as Node;
        let mut combinations = IndexSet::<_, FxBuildHasher>::from_iter([entries]);
        while let Some(places) = combinations.get_index(self.edges.len() - first as usize).cloned()
        {
            let mut edges = SmallVec::new();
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
