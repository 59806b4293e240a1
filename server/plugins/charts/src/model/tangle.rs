//! Messages that are not simply one after another: they cross, or have ends in a coregion.

use std::collections::BTreeMap;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Message, Side};

/// Holds both ends of each of its whole messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tangle {
    pub events: Vec<Event>,
    /// Pairs of events in one coregion, of which the first must come first.
    pub orderings: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub message: usize,
    pub side: Side,
    /// Its place on its lifeline. The events of a coregion share one.
    pub stage: usize,
    pub is_in_coregion: bool,
}

pub type Predecessors = Vec<SmallVec<usize, 1>>;

impl Tangle {
    pub fn has_coregion(&self) -> bool {
        self.events.iter().any(|event| event.is_in_coregion)
    }

    /// For each event, those right before it on its lifeline. `messages` are the chart's.
    pub fn predecessors(&self, messages: &[Message]) -> Predecessors {
        let mut stages = BTreeMap::<(&str, usize), Vec<usize>>::new();
        for (index, event) in self.events.iter().enumerate() {
            let participant = messages[event.message].end(event.side);
            stages.entry((participant, event.stage)).or_default().push(index);
        }
        let mut predecessors = vec![SmallVec::new(); self.events.len()];
        for (earlier, later) in stages.iter().zip(stages.iter().skip(1)) {
            if earlier.0.0 == later.0.0 {
                later.1.iter().for_each(|&event| predecessors[event].extend(earlier.1));
            }
        }
        for &(first, second) in &self.orderings {
            predecessors[second].push(first);
        }
        predecessors
    }

    /// For each event, its send if it is the receive of a whole message.
    pub fn sends(&self) -> Vec<Option<usize>> {
        let events = || self.events.iter().enumerate();
        let sends: FxHashMap<_, _> = events()
            .filter(|(_, event)| event.side == Side::Send)
            .map(|(index, event)| (event.message, index))
            .collect();
        let send_of = |event: &Event| sends.get(&event.message).copied();
        self.events.iter().map(|it| send_of(it).filter(|_| it.side == Side::Receive)).collect()
    }

    /// The events, each with an edge to those that wait for it.
    pub fn event_graph(&self, messages: &[Message]) -> DiGraph<(), ()> {
        let mut graph = DiGraph::new();
        self.events.iter().for_each(|_| _ = graph.add_node(()));
        let causes = self.predecessors(messages).into_iter().zip(self.sends());
        for (event, (earlier, send)) in causes.enumerate() {
            for cause in earlier.into_iter().chain(send) {
                graph.add_edge(NodeIndex::new(cause), NodeIndex::new(event), ());
            }
        }
        graph
    }

    /// The messages, each with an edge to those that wait for it as handshakes.
    pub fn message_graph(&self, messages: &[Message]) -> DiGraph<usize, ()> {
        let (mut graph, mut nodes) = (DiGraph::new(), FxHashMap::default());
        for event in &self.events {
            nodes.entry(event.message).or_insert_with(|| graph.add_node(event.message));
        }
        for (event, earlier) in self.events.iter().zip(self.predecessors(messages)) {
            let others = earlier.into_iter().map(|it| self.events[it].message);
            for other in others.filter(|&other| other != event.message) {
                graph.add_edge(nodes[&other], nodes[&event.message], ());
            }
        }
        graph
    }

    /// Whether it can happen, but not as handshakes.
    pub fn crosses(&self, messages: &[Message]) -> bool {
        toposort(&self.message_graph(messages), None).is_err()
            && toposort(&self.event_graph(messages), None).is_ok()
    }
}
