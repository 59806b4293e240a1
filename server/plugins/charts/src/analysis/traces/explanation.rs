//! Whether one given trace is specified. Unlike the search for traces, this is exact.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Group, MessageId};
use super::automaton::{Automaton, Label, Node};
use crate::model::Site;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Explanation {
    /// Where one path has each message of the trace.
    Path(Vec<Site>),
    /// None, unless it runs through behaviour that is not understood.
    Unknown,
    Impossible,
}

/// How much of a path a trace must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    Prefix,
    /// All of one that ends.
    Whole,
}

/// Searches pairs of a node and how far each participant has got in its part of the trace.
pub(super) fn explain(
    automaton: &Automaton<'_>,
    trace: &[MessageId],
    extent: Extent,
    budget: &mut Budget,
) -> Result<Explanation, Exhausted> {
    let alphabet = automaton.alphabet;
    let mut parts = vec![Vec::new(); alphabet.participants];
    for (position, &message) in trace.iter().enumerate() {
        let [from, to] = alphabet.ends(message).map(usize::from);
        parts[from].push(position);
        parts[to].extend((to != from).then_some(position));
    }
    let lengths: Vec<_> = parts.iter().map(|part| part.len() as u32).collect();

    // How each was first reached: from which, and by which site for which position of the trace.
    type Step = (usize, Option<(usize, Site)>);
    let mut states = IndexMap::<(Node, Vec<u32>), Option<Step>, FxBuildHasher>::default();
    states.insert((automaton.start, vec![0; parts.len()]), None);
    let (mut next, mut otherwise) = (0, Explanation::Impossible);
    while let Some((node, progress)) = states.get_index(next).map(|(state, _)| state.clone()) {
        if progress == lengths && (extent == Extent::Prefix || automaton.may_end_at(node)) {
            let way_back = std::iter::successors(states[next], |&(earlier, _)| states[earlier]);
            let mut sites: Vec<_> = way_back.filter_map(|(_, matched)| matched).collect();
            sites.sort_unstable();
            return Ok(Explanation::Path(sites.into_iter().map(|(_, site)| site).collect()));
        }
        for edge in automaton.edges(node) {
            budget.spend(16 + parts.len())?;
            let (mut progress, mut matched) = (progress.clone(), None);
            match edge.label {
                Label::Silent => {}
                Label::Unknown => {
                    otherwise = Explanation::Unknown;
                    continue;
                }
                Label::Message(message, site) => {
                    let [from, to] = alphabet.ends(message).map(usize::from);
                    match [from, to].map(|end| parts[end].get(progress[end] as usize).copied()) {
                        [None, None] if extent == Extent::Prefix => {}
                        [Some(sent), Some(received)]
                            if sent == received && trace[sent] == message =>
                        {
                            progress[from] += 1;
                            progress[to] += u32::from(to != from);
                            matched = Some((sent, site));
                        }
                        _ => continue,
                    }
                }
            }
            states.entry((edge.to, progress)).or_insert(Some((next, matched)));
        }
        next += 1;
    }
    Ok(otherwise)
}

/// Drops from a witness each message that no later one waits for and that it can do without.
pub(super) fn shrink(
    automaton: &Automaton<'_>,
    witness: &mut Vec<MessageId>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let mut busy_later = Group::default();
    for position in (0..witness.len()).rev() {
        let ends = automaton.alphabet.ends(witness[position]);
        if position + 1 < witness.len() && !busy_later.has_either(ends) {
            let shorter = [&witness[..position], &witness[position + 1..]].concat();
            if automaton.alphabet.sends_in(&shorter).is_ok()
                && explain(automaton, &shorter, Extent::Prefix, budget)? == Explanation::Impossible
            {
                *witness = shorter;
                continue;
            }
        }
        busy_later = busy_later.with(ends);
    }
    Ok(())
}
