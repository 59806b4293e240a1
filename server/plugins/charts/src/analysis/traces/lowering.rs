//! Rewrites a system so that each of its messages is one step of a run, and it has no tangle.

use fixedbitset::FixedBitSet;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::DiGraph;
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};

use crate::model::{
    Block, Channels, Chart, Item, Kind, Message, Side, Site, Step, System, Tangle, replace_leaves,
};

/// How many times an order that `par` cannot express is split into two cases, one inside another.
const MAX_SPLITS: usize = 24;

/// With queues, message `n` of a chart becomes its send, `2n`, and its receive, `2n + 1`.
pub(super) fn lower(
    system: &System,
    channels: Channels,
    budget: &mut Budget,
) -> Result<System, Exhausted> {
    let lower_chart = |chart: &Shared<Chart>| match channels {
        Channels::Handshake if chart.tangles().next().is_none() => Ok(chart.clone()),
        Channels::Handshake => as_handshakes(chart, budget).map(Shared::new),
        Channels::Fifo => as_events(chart, budget).map(Shared::new),
    };
    let charts = system.charts.iter().map(lower_chart).collect::<Result<_, _>>()?;
    Ok(System { charts, start: system.start.clone(), exits: system.exits.clone() })
}

/// What a site of the lowered system stands for.
pub(super) fn step_at(lowered: &System, channels: Channels, site: Site) -> Step {
    match (channels, lowered.message(site).kind) {
        (Channels::Fifo, Kind::Lone(side) | Kind::Queued(side)) => {
            Step { site: Site { message: site.message / 2, ..site }, side: Some(side) }
        }
        _ => Step { site, side: None },
    }
}

/// The site of the lowered system for a step of the drawn one.
pub(super) fn site_of(system: &System, Step { site, side }: Step) -> Site {
    let is_second = side == Some(Side::Receive) && system.message(site).kind == Kind::Whole;
    side.map_or(site, |_| Site { message: 2 * site.message + usize::from(is_second), ..site })
}

/// Whether one site of a system with queues is the send of what the other receives.
pub(super) fn is_send_of(send: Site, receive: Site) -> bool {
    receive.message % 2 == 1 && send == Site { message: receive.message - 1, ..receive }
}

fn as_handshakes(chart: &Chart, budget: &mut Budget) -> Result<Chart, Exhausted> {
    let body = replace_leaves(&chart.body, &mut |item, block| {
        match item {
            Item::Tangle(tangle)
                if toposort(&tangle.event_graph(&chart.messages), None).is_ok() =>
            {
                let graph = tangle.message_graph(&chart.messages);
                block.extend(untangle(tangle, &graph, &chart.messages, budget)?);
            }
            Item::Tangle(_) => block.push(Item::Unknown),
            other => block.push(other.clone()),
        }
        Ok(())
    })?;
    Ok(Chart { messages: chart.messages.clone(), body })
}

fn as_events(chart: &Chart, budget: &mut Budget) -> Result<Chart, Exhausted> {
    let ends = |message: &Message| {
        [Side::Send, Side::Receive].map(|side| match message.kind {
            Kind::Whole => message.clone().with_kind(Kind::Queued(side)),
            _ => message.clone(),
        })
    };
    let messages: Vec<_> = chart.messages.iter().flat_map(ends).collect();
    let is_whole = |message: usize| chart.messages[message].kind == Kind::Whole;
    let body = replace_leaves(&chart.body, &mut |item, block| {
        match item {
            &Item::Message(it) => {
                block.extend((2 * it..=2 * it + usize::from(is_whole(it))).map(Item::Message));
            }
            Item::Tangle(tangle) => {
                let number = |index: usize| {
                    let event = tangle.events[index];
                    let is_second = event.side == Side::Receive && is_whole(event.message);
                    2 * event.message + usize::from(is_second)
                };
                let graph = tangle.event_graph(&chart.messages);
                let graph = graph.map(|node, ()| number(node.index()), |_, ()| ());
                block.extend(untangle(tangle, &graph, &messages, budget)?);
            }
            other => block.push(other.clone()),
        }
        Ok(())
    })?;
    Ok(Chart { messages, body })
}

/// A block that allows just the orders that a graph of indices into `messages` does.
fn untangle(
    tangle: &Tangle,
    graph: &DiGraph<usize, ()>,
    messages: &[Message],
    budget: &mut Budget,
) -> Result<Block, Exhausted> {
    let Ok(sorted) = toposort(graph, None) else { return Ok(vec![Item::Unknown]) };
    if !tangle.has_coregion() {
        return Ok(sorted.into_iter().map(|node| Item::Message(graph[node])).collect());
    }
    let count = graph.node_count();
    budget.spend(count * count + graph.edge_count() * count / 64)?;
    let mut later = vec![FixedBitSet::with_capacity(count); count];
    for &node in sorted.iter().rev() {
        for next in graph.neighbors(node) {
            let beyond = later[next.index()].clone();
            later[node.index()].union_with(&beyond);
            later[node.index()].insert(next.index());
        }
    }
    let numbers: Vec<_> = graph.node_weights().copied().collect();
    Order { numbers: &numbers, messages, later }.block(
        &Vec::from_iter(0..count),
        MAX_SPLITS,
        budget,
    )
}

/// A partial order, closed under transitivity.
#[derive(Clone)]
struct Order<'a> {
    numbers: &'a [usize],
    messages: &'a [Message],
    later: Vec<FixedBitSet>,
}

impl Order<'_> {
    fn are_comparable(&self, first: usize, second: usize) -> bool {
        self.later[first].contains(second) || self.later[second].contains(first)
    }

    /// Whether some participant sees both, and may see them either way round.
    fn are_concurrent(&self, first: usize, second: usize) -> bool {
        let [own, other] = [first, second].map(|it| self.messages[self.numbers[it]].participants());
        first != second
            && !self.are_comparable(first, second)
            && own.iter().any(|participant| other.contains(participant))
    }

    fn block(&self, set: &[usize], splits: usize, budget: &mut Budget) -> Result<Block, Exhausted> {
        if let [only] = set {
            return Ok(vec![Item::Message(self.numbers[*only])]);
        }
        budget.spend(64 * set.len() * set.len())?;
        let mut blocks = |parts: Vec<Vec<usize>>| {
            parts.iter().map(|part| self.block(part, splits, budget)).collect::<Result<Vec<_>, _>>()
        };
        let stages = parts(set, |a, b| self.later[a].contains(b) || self.are_concurrent(a, b));
        if stages.len() > 1 {
            return Ok(blocks(stages)?.concat());
        }
        let strands = parts(set, |a, b| self.are_comparable(a, b));
        if strands.len() > 1 {
            return Ok(vec![Item::Par(blocks(strands)?)]);
        }
        let mut pairs =
            set.iter().flat_map(|&first| set.iter().map(move |&second| (first, second)));
        let (first, second) = pairs.find(|&(a, b)| self.are_concurrent(a, b)).ok_or(Exhausted)?;
        let splits = splits.checked_sub(1).ok_or(Exhausted)?;
        let cases = [(first, second), (second, first)].into_iter().map(|(first, second)| {
            budget.spend(self.later.len() * self.later.len() / 8)?;
            self.with(first, second).block(set, splits, budget)
        });
        Ok(vec![Item::Choice(cases.collect::<Result<_, _>>()?)])
    }

    fn with(&self, first: usize, second: usize) -> Self {
        let mut order = self.clone();
        for (element, later) in order.later.iter_mut().enumerate() {
            if element == first || later.contains(first) {
                later.union_with(&self.later[second]);
                later.insert(second);
            }
        }
        order
    }
}

/// The strongly connected parts of a relation, each before those that it leads to.
fn parts(set: &[usize], leads_to: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<usize, ()>::new();
    let nodes: Vec<_> = set.iter().map(|&element| graph.add_node(element)).collect();
    for &from in &nodes {
        for &to in &nodes {
            if leads_to(graph[from], graph[to]) {
                graph.add_edge(from, to, ());
            }
        }
    }
    let elements = |part: Vec<_>| part.into_iter().map(|node| graph[node]).collect();
    kosaraju_scc(&graph).into_iter().rev().map(elements).collect()
}
