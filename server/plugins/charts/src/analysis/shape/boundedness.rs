//! Cycles in which a sender never has to wait for its receiver, so that messages can pile up.
//!
//! Such a cycle splits the participants in two, with no message from the receiver's side to the
//! sender's. The search takes any cycle that fits what it has settled of that split. If news gets
//! back on it, it tries one of those that carry the news on either side.

use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Flaw;
use super::flow::{Flow, Node};
use crate::analysis::group::{Group, Participant};
use crate::model::Site;

/// One for each channel that has any.
pub(super) fn unbounded_channels(
    flow: &Flow<'_>,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let edges = (0..)
        .zip(&flow.next)
        .flat_map(|(from, next)| next.iter().map(move |&to| (from, to as u32)));
    let mut parts = vec![usize::MAX; flow.points.len()];
    for (index, part) in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).iter().enumerate() {
        part.iter().for_each(|node| parts[node.index()] = index);
    }
    let nodes = 0..flow.points.len();
    let mut drawn: Vec<_> =
        nodes.flat_map(|node| flow.messages(node).map(move |it| (it, node))).collect();
    drawn.sort_unstable();
    let mut reported = FxHashSet::default();
    for (site, node) in drawn {
        let channel @ [sender, receiver] = flow.ends(site);
        if sender == receiver || reported.contains(&channel) {
            continue;
        }
        let sides = channel.map(|end| Group::default().with([end; 2]));
        if let Some(round) = (Search { flow, parts: &parts, node, channel }).round(sides, budget)? {
            reported.insert(channel);
            let others = round.into_iter().filter(|&other| other != site);
            out.push(Flaw::UnboundedChannel(std::iter::once(site).chain(others).collect()));
        }
    }
    Ok(())
}

struct Search<'a> {
    flow: &'a Flow<'a>,
    /// The strongly connected part of each node.
    parts: &'a [usize],
    node: Node,
    channel: [Participant; 2],
}

impl Search<'_> {
    /// `sides` has those known to be with the sender, and those with the receiver.
    fn round(
        &self,
        sides: [Group; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Site>>, Exhausted> {
        let Some(round) = self.any_round(sides, budget)? else { return Ok(None) };
        let Some(carriers) = self.way_back(&round, budget)? else { return Ok(Some(round)) };
        let is_open = |&carrier: &Participant| !sides[0].union(sides[1]).has(carrier);
        let carrier =
            carriers.into_iter().find(is_open).expect("no message goes between the sides");
        for side in [0, 1] {
            let mut settled = sides;
            settled[side] = settled[side].with([carrier; 2]);
            if let found @ Some(_) = self.round(settled, budget)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The messages of a shortest cycle through the node with none from one side back to the other.
    fn any_round(
        &self,
        sides: [Group; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Site>>, Exhausted> {
        let goes_back = |site| matches!(self.flow.ends(site), [from, to] if sides[1].has(from) && sides[0].has(to));
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(self.node, None)]);
        for index in 0.. {
            let Some((&node, _)) = reached.get_index(index) else { break };
            budget.spend(8 + self.flow.next[node].len() + self.flow.messages(node).count())?;
            if self.flow.messages(node).any(goes_back) {
                continue;
            }
            if self.flow.next[node].contains(&self.node) {
                let mut nodes: Vec<_> =
                    std::iter::successors(Some(node), |it| reached[it]).collect();
                nodes.reverse();
                return Ok(Some(nodes.into_iter().flat_map(|it| self.flow.messages(it)).collect()));
            }
            for &next in
                self.flow.next[node].iter().filter(|&&it| self.parts[it] == self.parts[node])
            {
                reached.entry(next).or_insert(Some(node));
            }
        }
        Ok(None)
    }

    /// The participants through which some messages lead from the receiver to the sender.
    fn way_back(
        &self,
        round: &[Site],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Participant>>, Exhausted> {
        budget.spend(8 * round.len())?;
        let mut channels: Vec<_> = round.iter().map(|&site| self.flow.ends(site)).collect();
        channels.sort_unstable();
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(self.channel[1], None)]);
        for index in 0.. {
            let Some((&from, _)) = reached.get_index(index) else { break };
            let own = channels[channels.partition_point(|it| it[0] < from)..].iter();
            own.take_while(|it| it[0] == from)
                .for_each(|it| _ = reached.entry(it[1]).or_insert(Some(from)));
        }
        let last = reached.get(&self.channel[0]);
        Ok(last.map(|&last| std::iter::successors(last, |it| reached[it]).collect()))
    }
}
