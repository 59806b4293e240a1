//! All paths of a system, as one graph whose edges are messages.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, MessageId};
use super::builder::{Built, build};
use crate::model::{Block, Site, System};

pub(super) type Node = u32;
pub(super) type Edges = SmallVec<Edge, 1>;

/// What keeping a root costs in units of budget, which thereby bounds memory too.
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
    edges: Vec<Edges>,
    roots: Vec<Vec<MessageId>>,
    /// With queues, the roots that are no receives.
    openers: Vec<Vec<MessageId>>,
    /// The nodes from which a path may end with no further message.
    ends: FixedBitSet,
}

impl<'a> Automaton<'a> {
    pub(super) fn new(
        system: &System,
        bodies: &[Block],
        alphabet: &'a Alphabet,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let Built { edges, start, ends } = build(system, bodies, alphabet, budget)?;
        let nowhere = FixedBitSet::with_capacity(edges.len());
        let mut automaton =
            Self { alphabet, start, edges, roots: Vec::new(), openers: Vec::new(), ends: nowhere };
        automaton.search_backwards(ends, budget)?;
        Ok(automaton)
    }

    pub(super) fn may_end_at(&self, node: Node) -> bool {
        self.ends.contains(node as usize)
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

    /// The roots that can happen while no message is on its way.
    pub(super) fn openers(&self, node: Node) -> &[MessageId] {
        self.openers.get(node as usize).unwrap_or(&self.roots[node as usize])
    }

    /// For each node, how many messages the paths to it have sent and not received.
    pub(super) fn in_flight(&self) -> Vec<usize> {
        let (mut counts, mut todo) = (vec![usize::MAX; self.nodes()], vec![(self.start, 0)]);
        while let Some((node, count)) = todo.pop() {
            if std::mem::replace(&mut counts[node as usize], count) == usize::MAX {
                todo.extend(self.edges(node).iter().map(|edge| match edge.label {
                    Label::Message(it, _) if self.alphabet.is_receive(it) => (edge.to, count - 1),
                    Label::Message(it, _) if self.alphabet.queued(it).is_some() => {
                        (edge.to, count + 1)
                    }
                    _ => (edge.to, count),
                }));
            }
        }
        counts
    }

    /// From the ends through silent edges, and from each message through all that its participants
    /// have no part in.
    fn search_backwards(
        &mut self,
        mut ends: Vec<Node>,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let mut incoming = vec![SmallVec::<(Option<MessageId>, Node), 1>::new(); self.edges.len()];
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
        while let Some(node) = ends.pop() {
            if !self.ends.put(node as usize) {
                ends.extend(
                    incoming[node as usize].iter().filter(|it| it.0.is_none()).map(|it| it.1),
                );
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
        if self.alphabet.has_queues() {
            let is_opener = |&root: &MessageId| !self.alphabet.is_receive(root);
            self.openers =
                roots.iter().map(|all| all.iter().copied().filter(is_opener).collect()).collect();
        }
        self.roots = roots;
        Ok(())
    }
}
