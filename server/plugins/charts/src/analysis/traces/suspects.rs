//! A quick first guess at the messages that may end an implied scenario. It misses none.
//!
//! It asks of each participant alone where in the graph it may expect a message. A node at which
//! both ends may expect one that no path has next is what Muccini's method calls enriched.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{MessageId, Participant};
use super::automaton::{Automaton, Label, Node};
use super::views::{ViewId, Views};

/// Each stage narrows the guess, and is left out if it is too dear.
pub(super) fn suspects(views: &mut Views<'_>, budget: &mut Budget) -> Vec<MessageId> {
    let Ok(count) = budget.with_share(2, |budget| views.list_all(budget)) else {
        return (0..views.automaton.alphabet.messages() as MessageId).collect();
    };
    // A message that both its participants expect on every path cannot end one.
    let in_doubt = (0..count).filter(|&view| views.is_in_doubt(view));
    let mut doubtful: Vec<_> = in_doubt.flat_map(|view| views.options(view)).collect();
    doubtful.sort_unstable();
    doubtful.dedup();
    budget.with_share(2, |budget| enriched(views, count, &doubtful, budget)).unwrap_or(doubtful)
}

/// What is known of one message.
struct Expectation {
    /// Where the run may be, just after a message or at its start, while the sender has this one
    /// as an option. Then the same for the receiver.
    regions: [FixedBitSet; 2],
    /// Whether one of them could then wait at another message while others go on.
    may_be_left_behind: bool,
}

fn enriched(
    views: &Views<'_>,
    count: ViewId,
    messages: &[MessageId],
    budget: &mut Budget,
) -> Result<Vec<MessageId>, Exhausted> {
    let automaton = views.automaton;
    // In bytes, so that the budget bounds memory.
    budget.spend(messages.len() * automaton.nodes() / 4)?;
    let nowhere = FixedBitSet::with_capacity(automaton.nodes());
    let blank =
        || Expectation { regions: [nowhere.clone(), nowhere.clone()], may_be_left_behind: false };
    let mut expectations: BTreeMap<_, _> =
        messages.iter().map(|&message| (message, blank())).collect();

    for view in 0..count {
        if !views.options(view).any(|option| expectations.contains_key(&option)) {
            continue;
        }
        let (participant, nodes) = (views.participant(view), views.region(view, budget)?);
        let waits = waits(automaton, participant, &nodes, budget)?;
        let mut region = nowhere.clone();
        let edges = nodes.iter().flat_map(|&node| automaton.edges(node));
        let after_others = edges.filter(|edge| matches!(edge.label, Label::Message(other, _) if !automaton.alphabet.involves(other, participant)));
        region.extend(
            after_others.map(|edge| &edge.to).chain(views.origins(view)).map(|&node| node as usize),
        );
        for option in views.options(view) {
            budget.spend(automaton.nodes() / 256 + 8)?;
            let Some(expectation) = expectations.get_mut(&option) else { continue };
            expectation.may_be_left_behind |= waits.iter().any(|&other| other != option);
            let ends = expectation.regions.iter_mut().zip(automaton.alphabet.ends(option));
            ends.filter(|(_, end)| *end == participant)
                .for_each(|(own, _)| own.union_with(&region));
        }
    }

    expectations.retain(
        |message, Expectation { regions: [sender, receiver], may_be_left_behind }| {
            let is_enriched =
                |node: usize| automaton.roots(node as Node).binary_search(message).is_err();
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
    budget: &mut Budget,
) -> Result<Vec<MessageId>, Exhausted> {
    let mut waits = Vec::new();
    for edge in nodes.iter().flat_map(|&node| automaton.edges(node)) {
        if let Label::Message(message, _) = edge.label
            && automaton.alphabet.involves(message, participant)
        {
            let roots = automaton.roots(edge.to);
            budget.spend(roots.len())?;
            waits.extend(
                roots
                    .iter()
                    .any(|&root| !automaton.alphabet.are_ordered(root, message))
                    .then_some(message),
            );
        }
    }
    waits.dedup();
    Ok(waits)
}
