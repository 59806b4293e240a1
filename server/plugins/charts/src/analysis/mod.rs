//! Implied scenarios: what participants can do together that no one path of the charts allows.
//!
//! A first guess rules out most messages ([`suspects`]). For the others there is a search.
//!
//! A specified trace is a path from which some messages have been held back, along with all that
//! wait for them. So the search walks paths and never tries interleavings ([`walk`]). It does so for
//! one pair of participants at a time, and asks at each point whether the two could exchange a
//! message ([`views`]) that no path explains ([`rivals`]).
//!
//! The question is undecidable, so only some of the explaining paths are kept. That can only make
//! the search see too much: finding nothing is a proof, and what it finds is confirmed exactly
//! ([`explanation`]). A false alarm makes it keep more and try again.

mod alphabet;
mod automaton;
mod builder;
mod explanation;
mod lanes;
mod rivals;
mod shortcut;
mod suspects;
mod views;
mod walk;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Budget, Exhausted};

use self::alphabet::{Alphabet, MessageId, Participant};
use self::automaton::Automaton;
use self::explanation::{Explanation, explain};
use self::views::Views;
use self::walk::{Holding, Walk};
use crate::model::{Site, System};

/// How many held-back messages of each participant an explaining path may keep track of.
const PRECISIONS: [usize; 5] = [0, 1, 2, 4, 8];
/// One search may spend this fraction of what is left of the budget.
const SHARE: u64 = 4;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scenarios {
    /// One for each message that ends any.
    pub found: Vec<Scenario>,
    /// If there may be more: the length up to which there are none.
    pub undecided_beyond: Option<usize>,
    /// Whether more budget could find more, or shorter witnesses.
    pub ran_out: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Scenario {
    /// Where one path has each of the messages before the last.
    pub specified: Vec<Site>,
    /// What each participant of the last message believes, the sender first.
    pub beliefs: Vec<Belief>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Belief {
    /// Where it has the last message.
    pub site: Site,
    /// Others' messages between its own last one and that. It must take them for granted.
    pub assumed: Vec<Site>,
    /// The messages of the run of which no news has reached it.
    pub unseen: Vec<Site>,
}

pub fn implied_scenarios(system: &System, budget: &mut Budget) -> Scenarios {
    let mut alphabet = Alphabet::new(system);
    if shortcut::leaves_no_choice(system, &alphabet) {
        return Scenarios::default();
    }
    let out_of_budget = Scenarios { found: Vec::new(), undecided_beyond: Some(0), ran_out: true };
    let bodies = lanes::with_lanes(system, &mut alphabet);
    let automaton = Automaton::new(system, &bodies, &alphabet, budget);
    automaton.and_then(|automaton| search(&automaton, budget)).unwrap_or(out_of_budget)
}

fn search(automaton: &Automaton<'_>, budget: &mut Budget) -> Result<Scenarios, Exhausted> {
    let mut views = Views::new(automaton);
    let mut by_pair = BTreeMap::<[Participant; 2], Vec<MessageId>>::new();
    let suspects = suspects::suspects(&mut views, budget);
    for message in suspects.into_iter().filter(|&it| automaton.alphabet.is_real(it)) {
        let [from, to] = automaton.alphabet.ends(message);
        by_pair.entry([from.min(to), from.max(to)]).or_default().push(message);
    }

    // All pairs are decided before any budget goes on shortening witnesses.
    let mut cases = Vec::new();
    for (pair, messages) in by_pair {
        let wanted = messages.into_iter().map(|message| (message, usize::MAX)).collect();
        let mut case = Case { pair, wanted, witnesses: BTreeMap::new(), ran_out: false };
        case.search(Holding::ThePair, &mut views, budget);
        cases.push(case);
    }
    let mut scenarios = Scenarios::default();
    for case in &mut cases {
        for (&message, witness) in &mut case.witnesses {
            let shrunk =
                budget.with_share(SHARE, |budget| explanation::shrink(automaton, witness, budget));
            case.ran_out |= shrunk.is_err();
            case.wanted.insert(message, automaton.alphabet.length(witness));
        }
        let depth = case.search(Holding::Anyone, &mut views, budget);
        if case.wanted.keys().any(|message| !case.witnesses.contains_key(message)) {
            scenarios.undecided_beyond =
                Some(scenarios.undecided_beyond.map_or(depth, |it| it.min(depth)));
        }
        scenarios.ran_out |= case.ran_out;
    }
    // Describing a witness costs no more than confirming it did, and must not lose it.
    let unlimited = &mut Budget::new(u64::MAX);
    for witness in cases.iter().flat_map(|case| case.witnesses.values()) {
        scenarios.found.extend(describe(automaton, &mut views, witness, unlimited)?);
    }
    Ok(scenarios)
}

/// The messages between one pair.
struct Case {
    pair: [Participant; 2],
    /// Those still open, each with the length that a witness must stay below.
    wanted: BTreeMap<MessageId, usize>,
    witnesses: BTreeMap<MessageId, Vec<MessageId>>,
    ran_out: bool,
}

impl Case {
    /// Closes what it can. Returns the length up to which the rest have no witness.
    fn search(&mut self, holding: Holding, views: &mut Views<'_>, budget: &mut Budget) -> usize {
        let mut depth = 0;
        for precision in PRECISIONS {
            if self.wanted.is_empty() {
                break;
            }
            let mut walk = Walk::new(views, self.pair, holding, precision, self.wanted.clone());
            let is_complete = budget.with_share(SHARE, |budget| walk.run(budget)).is_ok();
            depth = depth.max(walk.cleared_length());
            let (witnesses, false_alarms) = walk.finish();
            for (message, witness) in witnesses {
                // After a false alarm there may be a shorter one, which matters to the second search.
                if holding == Holding::Anyone && false_alarms.contains(&message) {
                    self.wanted.insert(message, views.automaton.alphabet.length(&witness));
                } else {
                    self.wanted.remove(&message);
                }
                self.witnesses.insert(message, witness);
            }
            if !is_complete {
                self.ran_out = true;
                break;
            }
            self.wanted.retain(|message, _| false_alarms.contains(message));
        }
        depth
    }
}

fn describe(
    automaton: &Automaton<'_>,
    views: &mut Views<'_>,
    witness: &[MessageId],
    budget: &mut Budget,
) -> Result<Option<Scenario>, Exhausted> {
    let Some((&last, before)) = witness.split_last() else { return Ok(None) };
    let Explanation::Path(mut specified) = explain(automaton, before, budget)? else {
        return Ok(None);
    };
    let mut participants = automaton.alphabet.ends(last).to_vec();
    participants.dedup();
    let is_real = |site: &Site| automaton.alphabet.is_real(automaton.alphabet.at(*site));
    let mut beliefs = Vec::new();
    for participant in participants {
        let (site, mut assumed) = views.way_to(participant, before, last, budget)?;
        let is_known = automaton.alphabet.known_to(participant, before);
        let unseen =
            specified.iter().zip(is_known).filter(|(_, is_known)| !is_known).map(|(site, _)| *site);
        let unseen: Vec<_> = unseen.filter(is_real).collect();
        // What has really happened was not taken for granted in vain.
        let happened: FxHashSet<_> = unseen.iter().collect();
        assumed.retain(|site| is_real(site) && !happened.contains(site));
        beliefs.push(Belief { site, assumed, unseen });
    }
    specified.retain(is_real);
    Ok(Some(Scenario { specified, beliefs }))
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin;
