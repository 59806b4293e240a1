//! Cycles in which a sender never has to wait for its receiver, so that messages can pile up.
//!
//! Such a cycle splits the participants in two, with no message from the receiver's side to the
//! sender's. The search takes any cycle that fits what it has settled of that split. If news gets
//! back on it, it tries one of those that carry the news on either side.

use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Flaw;
use super::flow::Flow;
use crate::analysis::group::{Group, Participant};
use crate::model::Site;

type Channel = [Participant; 2];

/// Nodes that a cycle goes through either all or none of.
#[derive(Default)]
struct Stretch {
    messages: Vec<Site>,
    /// Distinct, and in order.
    channels: Vec<Channel>,
    next: Vec<usize>,
    /// Its strongly connected part.
    part: usize,
}

fn stretches(flow: &Flow<'_>) -> Vec<Stretch> {
    let mut ways_in = vec![0; flow.next.len()];
    for next in &flow.next {
        next.iter().for_each(|&to| ways_in[to] += if next.len() == 1 { 1 } else { 2 });
    }
    // A cycle of charts that nothing leads into must start somewhere too.
    let firsts: IndexSet<_, FxBuildHasher> =
        (0..ways_in.len()).filter(|&node| ways_in[node] != 1 || flow.is_entry(node)).collect();
    let stretch = |&first: &usize| {
        let nodes = std::iter::successors(Some(first), |&node| {
            flow.next[node].first().copied().filter(|it| !firsts.contains(it))
        });
        let messages: Vec<_> = nodes.clone().flat_map(|node| flow.messages(node)).collect();
        let mut channels: Vec<_> = messages.iter().map(|&site| flow.ends(site)).collect();
        channels.sort_unstable();
        channels.dedup();
        let next = flow.next[nodes.last().unwrap_or(first)]
            .iter()
            .filter_map(|it| firsts.get_index_of(it));
        Stretch { messages, channels, next: next.collect(), part: 0 }
    };
    let mut stretches: Vec<_> = firsts.iter().map(stretch).collect();
    let edges = (0..)
        .zip(&stretches)
        .flat_map(|(from, it)| it.next.iter().map(move |&to| (from, to as u32)));
    for (index, part) in (1..).zip(kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges))) {
        part.iter().for_each(|stretch| stretches[stretch.index()].part = index);
    }
    stretches
}

/// One for each channel that has any.
pub(super) fn unbounded_channels(
    flow: &Flow<'_>,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let stretches = stretches(flow);
    let mut drawn: Vec<_> = (0..)
        .zip(&stretches)
        .flat_map(|(index, it)| it.messages.iter().map(move |&site| (site, index)))
        .collect();
    let is_on_cycle = |own: &Stretch| own.next.iter().any(|&next| stretches[next].part == own.part);
    let is_on_cycle: Vec<_> = stretches.iter().map(is_on_cycle).collect();
    drawn.retain(|&(_, own)| is_on_cycle[own]);
    drawn.sort_unstable();
    let (mut reported, mut tried) = (FxHashSet::default(), FxHashSet::default());
    for (site, own) in drawn {
        let channel @ [sender, receiver] = flow.ends(site);
        if sender == receiver || reported.contains(&channel) || !tried.insert((own, channel)) {
            continue;
        }
        let search = Search { stretches: &stretches, own, channel };
        if let Some(round) =
            search.round(channel.map(|end| Group::NOBODY.with([end; 2])), budget)?
        {
            reported.insert(channel);
            let mut round: Vec<_> =
                round.into_iter().flat_map(|it| stretches[it].messages.iter().copied()).collect();
            budget.spend(16 * round.len())?;
            let first = round.iter().position(|&it| it == site).unwrap_or_default();
            round.rotate_left(first);
            out.push(Flaw::UnboundedChannel(round));
        }
    }
    Ok(())
}

struct Search<'a> {
    stretches: &'a [Stretch],
    own: usize,
    channel: Channel,
}

impl Search<'_> {
    /// `sides` has those known to be with the sender, and those with the receiver.
    fn round(
        &self,
        sides: [Group; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        // Mostly the reply is in the same stretch.
        if self.way_back(&[self.own], sides, budget)?.is_some() {
            return Ok(None);
        }
        let Some(round) = self.any_round(sides, budget)? else { return Ok(None) };
        let ends = self.channel.map(|end| Group::NOBODY.with([end; 2]));
        let Some(carriers) = self.way_back(&round, ends, budget)? else { return Ok(Some(round)) };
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

    /// A shortest cycle through its stretch in which no one stretch leads from one side back to the other.
    fn any_round(
        &self,
        sides: [Group; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(self.own, None)]);
        for index in 0.. {
            let Some((&last, _)) = reached.get_index(index) else { break };
            let Stretch { channels, next, part, .. } = &self.stretches[last];
            budget.spend(8 + 4 * next.len() + channels.len())?;
            if channels.iter().any(|it| sides[1].has(it[0]))
                && self.way_back(&[last], sides, budget)?.is_some()
            {
                continue;
            }
            if next.contains(&self.own) {
                let mut round: Vec<_> =
                    std::iter::successors(Some(last), |it| reached[it]).collect();
                round.reverse();
                return Ok(Some(round));
            }
            for &next in next.iter().filter(|&&it| self.stretches[it].part == *part) {
                reached.entry(next).or_insert(Some(last));
            }
        }
        Ok(None)
    }

    /// The participants through which some stretches lead from the receiver's side to the sender's.
    fn way_back(
        &self,
        round: &[usize],
        sides: [Group; 2],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Participant>>, Exhausted> {
        let mut channels: Vec<_> =
            round.iter().flat_map(|&it| &self.stretches[it].channels).collect();
        budget.spend(32 + 16 * channels.len())?;
        channels.sort_unstable();
        let mut reached: IndexMap<_, _, FxBuildHasher> =
            sides[1].members().map(|it| (it, None)).collect();
        for index in 0.. {
            let Some((&from, &before)) = reached.get_index(index) else { break };
            if sides[0].has(from) {
                return Ok(Some(std::iter::successors(before, |it| reached[it]).collect()));
            }
            let own = channels[channels.partition_point(|it| it[0] < from)..].iter();
            own.take_while(|it| it[0] == from)
                .for_each(|it| _ = reached.entry(it[1]).or_insert(Some(from)));
        }
        Ok(None)
    }
}
