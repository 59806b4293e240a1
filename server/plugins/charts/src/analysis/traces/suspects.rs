//! A quick first guess at the messages that may end an implied scenario. It misses none.
//!
//! It asks of each participant alone where in the graph it may expect a message. A node at which
//! both ends may expect one that no path has next is what Muccini's method calls enriched.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Channel, MessageId, Participant};
use super::automaton::{Automaton, Edge, Label, Node};
use super::node_set::NodeSet;
use super::views::{ViewId, Views};

/// Each stage narrows the guess, and is left out if it is too dear.
pub(super) fn suspects(views: &mut Views<'_>, budget: &mut Budget) -> Vec<MessageId> {
    let Ok(count) = budget.with_share(2, |budget| views.list_all(budget)) else {
        return (0..views.automaton.alphabet.messages() as MessageId).collect();
    };
    // A message that both its participants expect on every path cannot end one.
    let in_doubt = (0..count).filter(|&view| views.is_in_doubt(view));
    let in_flight = views.automaton.in_flight();
    let crowded = crowded_channels(views.automaton, &in_flight);
    let has_one_queue = |view| {
        let alphabet = views.automaton.alphabet;
        let channel = |option| {
            alphabet.queued(option).filter(|_| alphabet.is_receive(option)).map(|it| it.channel)
        };
        let first = views.options(view).next().and_then(channel).filter(|it| !crowded.contains(it));
        first.is_some() && views.options(view).all(|option| channel(option) == first)
    };
    // Nor can the head of the only queue that a participant waits on, since its path has it next.
    let mut doubtful: Vec<_> = in_doubt
        .filter(|&view| !has_one_queue(view))
        .flat_map(|view| views.options(view))
        .collect();
    doubtful.sort_unstable();
    doubtful.dedup();
    budget
        .with_share(2, |budget| enriched(views, count, &doubtful, &in_flight, budget))
        .unwrap_or(doubtful)
}

/// Those on which a path may have messages sent in one order and received in another.
fn crowded_channels(automaton: &Automaton<'_>, in_flight: &[usize]) -> FxHashSet<Channel> {
    let nodes = (0..).zip(in_flight).filter(|&(_, &count)| count > 1 && count != usize::MAX);
    let channel = |edge: &Edge| match edge.label {
        Label::Message(message, _) => automaton.alphabet.queued(message).map(|it| it.channel),
        _ => None,
    };
    nodes.flat_map(|(node, _)| automaton.edges(node)).filter_map(channel).collect()
}

/// What is known of one message.
#[derive(Default)]
struct Expectation {
    /// Where the run may be, just after a message or at its start, while the sender has this one
    /// as an option. Then the same for the receiver.
    regions: [NodeSet; 2],
    /// Whether one of them could then wait at another message while others go on.
    may_be_left_behind: bool,
}

fn enriched(
    views: &Views<'_>,
    count: ViewId,
    messages: &[MessageId],
    in_flight: &[usize],
    budget: &mut Budget,
) -> Result<Vec<MessageId>, Exhausted> {
    let automaton = views.automaton;
    let mut expectations: BTreeMap<_, _> =
        messages.iter().map(|&it| (it, Expectation::default())).collect();
    for view in 0..count {
        if !views.options(view).any(|option| expectations.contains_key(&option)) {
            continue;
        }
        let (participant, nodes) = (views.participant(view), views.region(view, budget)?);
        let waits = waits(automaton, participant, &nodes, in_flight, budget)?;

        let edges = nodes.iter().flat_map(|&node| automaton.edges(node));
        let after_others = edges.filter(|edge| matches!(edge.label, Label::Message(other, _) if !automaton.alphabet.involves(other, participant)));
        let region: NodeSet =
            after_others.map(|edge| &edge.to).chain(views.origins(view)).copied().collect();
        for option in views.options(view) {
            budget.spend(8)?;
            let Some(expectation) = expectations.get_mut(&option) else { continue };
            expectation.may_be_left_behind |= waits.iter().any(|&other| other != option);
            let ends = expectation.regions.iter_mut().zip(automaton.alphabet.ends(option));
            budget.spend(
                ends.filter(|(_, end)| *end == participant).map(|(own, _)| own.add(&region)).sum(),
            )?;
        }
    }

    expectations.retain(
        |message, Expectation { regions: [sender, receiver], may_be_left_behind }| {
            let is_enriched = |node| automaton.roots(node).binary_search(message).is_err();
            *may_be_left_behind || sender.intersection(receiver).any(is_enriched)
        },
    );
    Ok(expectations.into_keys().collect())
}

/// A participant's messages from some nodes that can be held back without holding back everyone.
fn waits(
    automaton: &Automaton<'_>,
    participant: Participant,
    nodes: &[Node],
    in_flight: &[usize],
    budget: &mut Budget,
) -> Result<Vec<MessageId>, Exhausted> {
    let mut waits = Vec::new();
    for (node, edge) in
        nodes.iter().flat_map(|&node| automaton.edges(node).iter().map(move |it| (node, it)))
    {
        if let Label::Message(message, _) = edge.label
            && automaton.alphabet.involves(message, participant)
        {
            let openers = automaton.openers(edge.to);
            budget.spend(openers.len())?;
            let has_others_in_flight =
                in_flight[node as usize] > usize::from(automaton.alphabet.is_receive(message));
            let others_go_on = has_others_in_flight
                || openers.iter().any(|&it| !automaton.alphabet.are_ordered(it, message));
            waits.extend(others_go_on.then_some(message));
        }
    }
    waits.dedup();
    Ok(waits)
}
