//! Choices that more than one participant can make.

use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Flaw;
use super::flow::{Event, Flow, Node, Point};
use crate::analysis::group::{Group, Participant};
use crate::model::Site;

fn choices<'a>(flow: &'a Flow<'_>) -> impl Iterator<Item = Node> + 'a {
    (0..flow.points.len())
        .filter(|&node| matches!(flow.points[node], Point::Choice | Point::Junction))
}

/// Whether an event is a participant's first in its tangle, and waits for nobody else in the chart.
fn is_spontaneous(event: &Event) -> bool {
    event.earlier.is_empty() && event.send.is_none()
}

pub(super) fn crossing(
    flow: &Flow<'_>,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let mut reported = FxHashSet::default();
    for choice in choices(flow) {
        let mut earlier = FxHashMap::<[Participant; 2], Site>::default();
        for &branch in &flow.next[choice] {
            let mut openers = openers(flow, choice, branch, budget)?;
            openers.retain(|&site| flow.is_whole(site));
            for &site in &openers {
                let [from, to] = flow.ends(site);
                // If a branch starts with both, it shows them cross.
                if let Some(&other) = earlier.get(&[to, from])
                    && !openers.iter().any(|&own| flow.ends(own) == [to, from])
                    && reported.insert(site.max(other))
                {
                    out.push(Flaw::Crossing([site.min(other), site.max(other)]));
                }
            }
            budget.spend(openers.len() * openers.len())?;
            for &site in &openers {
                let [from, to] = flow.ends(site);
                if !openers.iter().any(|&own| flow.ends(own) == [to, from]) {
                    earlier.entry([from, to]).or_insert(site);
                }
            }
        }
    }
    Ok(())
}

/// The messages that wait for no other in the first stretch of messages on some way into a branch.
fn openers(
    flow: &Flow<'_>,
    choice: Node,
    branch: Node,
    budget: &mut Budget,
) -> Result<Vec<Site>, Exhausted> {
    let (mut firsts, mut openers) =
        (IndexSet::<_, FxBuildHasher>::from_iter([choice, branch]), Vec::new());
    for index in 1.. {
        let Some(&first) = firsts.get_index(index) else { break };
        let (mut node, mut busy) = (first, Group::default());
        loop {
            budget.spend(4)?;
            match &flow.points[node] {
                &Point::Message(site) => {
                    openers.extend((!busy.has_either(flow.ends(site))).then_some(site));
                    busy = busy.with(flow.ends(site));
                }
                Point::Tangle(events) => {
                    budget.spend(events.len())?;
                    let free = events.iter().filter(|it| !busy.has_either(flow.ends(it.site)));
                    openers.extend(free.filter(|it| is_spontaneous(it)).map(|it| it.site));
                    busy = events.iter().fold(busy, |busy, it| busy.with(flow.ends(it.site)));
                }
                _ if node != first => break,
                Point::Open { branches, .. } => break firsts.extend(branches),
                Point::Close { .. } => break,
                _ => break firsts.extend(&flow.next[node]),
            }
            node = flow.next[node][0];
        }
    }
    Ok(openers)
}

/// What may come after a node, up to the end of the `par` branch that holds it, if any.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Outlook {
    /// Those whose next event may be one that waits for nobody.
    starters: Group,
    /// Those that may come to the end of the branch with no event.
    idle: Group,
    is_partly_unknown: bool,
}

impl Outlook {
    fn or(self, other: Self) -> Self {
        Self {
            starters: self.starters.union(other.starters),
            idle: self.idle.union(other.idle),
            is_partly_unknown: self.is_partly_unknown || other.is_partly_unknown,
        }
    }

    fn then(self, later: Self) -> Self {
        Self {
            starters: self.starters.union(later.starters.intersection(self.idle)),
            idle: self.idle.intersection(later.idle),
            is_partly_unknown: self.is_partly_unknown || later.is_partly_unknown,
        }
    }
}

const NOTHING: Outlook =
    Outlook { starters: Group::NOBODY, idle: Group::EVERYONE, is_partly_unknown: false };

struct Outlooks<'a> {
    flow: &'a Flow<'a>,
    of: Vec<Outlook>,
}

impl<'a> Outlooks<'a> {
    fn new(flow: &'a Flow<'a>, budget: &mut Budget) -> Result<Self, Exhausted> {
        let mut graph = DiGraph::<(), ()>::new();
        flow.points.iter().for_each(|_| _ = graph.add_node(()));
        for (from, next) in (0..).zip(&flow.next) {
            graph.extend_with_edges(next.iter().map(|&to| (from, to as u32)));
        }
        // In this order only cycles need a further round.
        let (mut search, mut order) = (DfsPostOrder::empty(&graph), Vec::new());
        for node in graph.node_indices() {
            search.move_to(node);
            order.extend(std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index));
        }
        let mut outlooks = Self { flow, of: vec![Outlook::default(); flow.points.len()] };
        loop {
            budget.spend(8 * (order.len() + graph.edge_count()))?;
            let mut has_changed = false;
            for &node in &order {
                let outlook = outlooks.here(node).then(outlooks.after(node));
                has_changed |= std::mem::replace(&mut outlooks.of[node], outlook) != outlook;
            }
            if !has_changed {
                return Ok(outlooks);
            }
        }
    }

    /// For a node alone, with its branches if it opens a `par`.
    fn here(&self, node: Node) -> Outlook {
        let acts = |outlook: Outlook, participant, starts: bool| Outlook {
            starters: if starts {
                outlook.starters.with([participant; 2])
            } else {
                outlook.starters
            },
            idle: outlook.idle.without(Group::NOBODY.with([participant; 2])),
            ..outlook
        };
        match &self.flow.points[node] {
            &Point::Message(site) => {
                let [from, to] = self.flow.ends(site);
                acts(acts(NOTHING, from, true), to, false)
            }
            Point::Tangle(events) => (events.iter())
                .fold(NOTHING, |all, it| acts(all, self.flow.participant(it), is_spontaneous(it))),
            Point::Open { branches, .. } => branches.iter().fold(NOTHING, |all, &branch| Outlook {
                idle: all.idle.intersection(self.of[branch].idle),
                ..all.or(self.of[branch])
            }),
            Point::Unknown => Outlook { is_partly_unknown: true, ..Outlook::default() },
            _ => NOTHING,
        }
    }

    fn after(&self, node: Node) -> Outlook {
        match self.flow.points[node] {
            Point::Open { after, .. } => self.of[after],
            Point::Close { .. } => NOTHING,
            _ => {
                self.flow.next[node].iter().fold(Outlook::default(), |all, &it| all.or(self.of[it]))
            }
        }
    }

    /// The nearest message with which one of a node's starters starts.
    fn start_of(
        &self,
        node: Node,
        starter: Participant,
        budget: &mut Budget,
    ) -> Result<Option<Site>, Exhausted> {
        let mut reached = IndexSet::<_, FxBuildHasher>::from_iter([node]);
        for index in 0.. {
            let Some(&node) = reached.get_index(index) else { break };
            budget.spend(8 + self.flow.next[node].len())?;
            let starts_here = self.here(node).starters.has(starter);
            let next = match &self.flow.points[node] {
                &Point::Message(site) if starts_here => return Ok(Some(site)),
                Point::Tangle(events) if starts_here => {
                    let mut own = events.iter().filter(|it| self.flow.participant(it) == starter);
                    return Ok(own.find(|it| is_spontaneous(it)).map(|it| it.site));
                }
                Point::Open { branches, .. } if starts_here => &branches[..],
                Point::Open { after, .. } => std::slice::from_ref(after),
                _ => &self.flow.next[node],
            };
            reached.extend(next.iter().filter(|&&next| self.of[next].starters.has(starter)));
        }
        Ok(None)
    }
}

pub(super) fn non_local(
    flow: &Flow<'_>,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    if choices(flow).next().is_none() {
        return Ok(());
    }
    let (outlooks, mut reported) = (Outlooks::new(flow, budget)?, FxHashSet::default());
    for choice in choices(flow) {
        let branches = &flow.next[choice];
        let starts: Vec<_> = (branches.iter().enumerate())
            .flat_map(|(index, &it)| {
                outlooks.of[it].starters.members().map(move |who| (index, who))
            })
            .collect();
        let rival_of = |own: &(usize, Participant)| {
            Some((*own, Some(*starts.iter().find(|other| other.0 != own.0 && other.1 != own.1)?)))
        };
        // If no rival of the first will do, then the first branch has a second starter that has one.
        let rivals = starts.iter().take(2).find_map(rival_of);
        // Within a chart, a branch with nothing in it or after it is a way to end, not a chart.
        let is_empty = |&branch: &Node| {
            let Outlook { starters, is_partly_unknown, .. } = outlooks.of[branch];
            matches!(flow.points[choice], Point::Junction)
                && starters.is_empty()
                && !is_partly_unknown
        };
        let alone =
            starts.first().filter(|_| branches.iter().any(is_empty)).map(|&own| (own, None));
        let Some((own, rival)) = rivals.or(alone) else { continue };
        let mut start_of =
            |(branch, who): (usize, _)| outlooks.start_of(branches[branch], who, budget);
        let (own, rival) = (start_of(own)?, rival.map(start_of).transpose()?.flatten());
        if let Some(own) = own.filter(|&own| reported.insert((own, rival))) {
            out.push(Flaw::NonLocalChoice(own, rival));
        }
    }
    Ok(())
}
