//! Implied scenarios: what participants can do together that no one path of the charts allows.
//!
//! A first guess rules out most messages ([`suspects`]). For the others there is a search.
//!
//! A specified trace is a path from which some messages have been held back, along with all that
//! wait for them. So the search walks paths and never tries interleavings ([`super::walk`]). It does so for
//! one pair of participants at a time, and asks at each point whether the two could exchange a
//! message ([`super::views`]) that no path explains ([`super::rivals`]).
//!
//! The question is undecidable, so only some of the explaining paths are kept. That can only make
//! the search see too much: finding nothing is a proof, and what it finds is confirmed exactly
//! ([`explanation`]). A false alarm makes it keep more and try again.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, MessageId, Participant};
use super::asides::without_asides;
use super::automaton::Automaton;
use super::explanation::{self, Explanation, Extent, explain};
use super::lowering::{lower, site_of, step_at};
use super::views::Views;
use super::walk::{Goal, Holding, Walk};
use super::{lanes, shortcut, suspects};
use crate::model::{Channels, Kind, Message, Site, Step, System};

/// How many held-back messages of each participant an explaining path may keep track of.
pub(super) const PRECISIONS: [usize; 5] = [0, 1, 2, 4, 8];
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scenario {
    /// Where one path has each of the steps before the last.
    pub specified: Vec<Step>,
    /// What each participant of the last step believes, the sender first.
    pub beliefs: Vec<Belief>,
    /// Whether its message would end none without the [asides](super::asides).
    pub rests_on_asides: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Belief {
    /// Where it has the last step.
    pub step: Step,
    /// Others' messages between its own last one and that. It must take them for granted.
    pub assumed: Vec<Step>,
    /// The messages of the run of which no news has reached it.
    pub unseen: Vec<Step>,
}

impl Scenario {
    /// Where its sender has the last step, or its receiver if that is a receive.
    pub fn last(&self) -> Step {
        self.beliefs[0].step
    }

    pub fn witness(&self) -> impl Iterator<Item = Step> + Clone {
        self.specified.iter().copied().chain([self.last()])
    }
}

pub fn implied_scenarios(system: &System, channels: Channels, budget: &mut Budget) -> Scenarios {
    let mut scenarios = all_scenarios(system, channels, budget);
    if !scenarios.found.is_empty()
        && let Some(bare) = without_asides(system)
    {
        let bare = all_scenarios(&bare, channels, budget);
        let last = |scenario: &Scenario| system.message(scenario.last().site);
        let lasting: FxHashSet<_> = bare.found.iter().map(last).collect();
        for scenario in scenarios.found.iter_mut().filter(|_| bare.undecided_beyond.is_none()) {
            scenario.rests_on_asides = !lasting.contains(last(scenario));
        }
        scenarios.ran_out |= bare.ran_out;
    }
    scenarios
}

fn all_scenarios(system: &System, channels: Channels, budget: &mut Budget) -> Scenarios {
    let found = with_views(system, channels, budget, |lowered, views, budget| {
        search(views, &|site| step_at(lowered, channels, site), budget)
    });
    let out_of_budget = Scenarios { found: Vec::new(), undecided_beyond: Some(0), ran_out: true };
    found.map_or(out_of_budget, Option::unwrap_or_default)
}

/// Whether it is proven that only `known` messages end implied scenarios. Those in `likely` are
/// tried first.
pub fn ends_none(
    system: &System,
    channels: Channels,
    known: &[&Message],
    likely: &[&Message],
    budget: &mut Budget,
) -> Result<bool, Exhausted> {
    let proven = with_views(system, channels, budget, |lowered, views, budget| {
        let sites = views.automaton.alphabet.first_sites();
        let is_among = |messages: &[&Message], number: MessageId| {
            let own = lowered.message(sites[number as usize]);
            messages.iter().any(|it| match own.kind {
                Kind::Queued(_) => {
                    (&it.from, &it.to, &it.label, it.kind)
                        == (&own.from, &own.to, &own.label, Kind::Whole)
                }
                _ => *it == own,
            })
        };
        let is_clear = |messages: Vec<MessageId>, views: &mut Views<'_>, budget: &mut Budget| {
            cases(views.automaton.alphabet, messages).into_iter().all(|mut case| {
                case.search(Holding::ThePair, Goal::Any, views, budget);
                case.witnesses.is_empty() && case.wanted.is_empty()
            })
        };
        let mut open = real_suspects(views, budget);
        open.retain(|&message| !is_among(known, message));
        let (first, rest) = open.into_iter().partition(|&message| is_among(likely, message));
        Ok(is_clear(first, views, budget) && is_clear(rest, views, budget))
    })?;
    Ok(proven.unwrap_or(true))
}

/// Whether each participant's part of a trace is the start of its part of some path.
pub fn is_executable(
    system: &System,
    channels: Channels,
    trace: &[Step],
    budget: &mut Budget,
) -> Result<bool, Exhausted> {
    let lowered = lower(system, channels, budget)?;
    let alphabet = Alphabet::new(&lowered);
    let trace: Vec<_> = trace.iter().map(|&step| alphabet.at(site_of(system, step))).collect();
    let bodies: Vec<_> = lowered.charts.iter().map(|chart| chart.body.clone()).collect();
    let automaton = Automaton::new(&lowered, &bodies, &alphabet, budget)?;
    let mut views = Views::new(&automaton);
    for participant in (0..alphabet.participants).map(|it| it as Participant) {
        if views.after_all(participant, &trace, budget)?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Gives `None` if the system plainly has no implied scenario.
fn with_views<T>(
    system: &System,
    channels: Channels,
    budget: &mut Budget,
    work: impl FnOnce(&System, &mut Views<'_>, &mut Budget) -> Result<T, Exhausted>,
) -> Result<Option<T>, Exhausted> {
    let lowered = lower(system, channels, budget)?;
    let mut alphabet = Alphabet::new(&lowered);
    if shortcut::leaves_no_choice(&lowered, &alphabet) {
        return Ok(None);
    }
    let bodies = lanes::with_lanes(&lowered, &mut alphabet);
    let automaton = Automaton::new(&lowered, &bodies, &alphabet, budget)?;
    work(&lowered, &mut Views::new(&automaton), budget).map(Some)
}

fn real_suspects(views: &mut Views<'_>, budget: &mut Budget) -> Vec<MessageId> {
    let mut suspects = suspects::suspects(views, budget);
    suspects.retain(|&message| views.automaton.alphabet.is_real(message));
    suspects
}

fn cases(alphabet: &Alphabet, messages: Vec<MessageId>) -> Vec<Case> {
    let mut by_pair = BTreeMap::<[Participant; 2], BTreeMap<MessageId, usize>>::new();
    for message in messages {
        let [from, to] = alphabet.ends(message);
        by_pair.entry([from.min(to), from.max(to)]).or_default().insert(message, usize::MAX);
    }
    let case = |(pair, wanted)| Case {
        pair,
        wanted,
        witnesses: BTreeMap::new(),
        cleared_length: 0,
        ran_out: false,
    };
    by_pair.into_iter().map(case).collect()
}

fn search(
    views: &mut Views<'_>,
    step_at: &dyn Fn(Site) -> Step,
    budget: &mut Budget,
) -> Result<Scenarios, Exhausted> {
    let (automaton, alphabet) = (views.automaton, views.automaton.alphabet);
    let mut cases = cases(alphabet, real_suspects(views, budget));
    // All pairs are decided before any budget goes on shortening witnesses.
    in_turns(&mut cases, budget, |case, budget| {
        case.search(Holding::ThePair, Goal::All, views, budget);
    });
    for case in &mut cases {
        for (&message, witness) in &mut case.witnesses {
            // If this runs out, the search that follows still gives a shortest.
            budget.with_share(SHARE, |budget| explanation::shrink(automaton, witness, budget)).ok();
            case.wanted.insert(message, alphabet.length(witness));
        }
    }
    in_turns(&mut cases, budget, |case, budget| {
        case.search(Holding::Anyone, Goal::All, views, budget)
    });
    let mut scenarios =
        Scenarios { ran_out: cases.iter().any(|case| case.ran_out), ..Scenarios::default() };

    // With queues, either end of a message may end a scenario. The shorter witness stands for both.
    let mut witnesses = BTreeMap::<MessageId, &Vec<MessageId>>::new();
    for (&message, witness) in cases.iter().flat_map(|case| &case.witnesses) {
        let shortest = witnesses.entry(alphabet.whole(message)).or_insert(witness);
        *shortest = std::cmp::min_by_key(*shortest, witness, |it| alphabet.length(it));
    }
    let is_open =
        |case: &&Case| case.wanted.keys().any(|&it| !witnesses.contains_key(&alphabet.whole(it)));
    scenarios.undecided_beyond = cases.iter().filter(is_open).map(|case| case.cleared_length).min();
    // Describing a witness costs no more than confirming it did, and must not lose it.
    let unlimited = &mut Budget::new(u64::MAX);
    for witness in witnesses.into_values() {
        scenarios.found.extend(describe(views, witness, step_at, unlimited)?);
    }
    Ok(scenarios)
}

/// Gives each case a fair share first, so that a hard one cannot starve the rest. Those that run out
/// then try again on what is left.
fn in_turns(
    cases: &mut [Case],
    budget: &mut Budget,
    mut search: impl FnMut(&mut Case, &mut Budget),
) {
    let count = cases.len() as u64;
    for (done, case) in (0..).zip(&mut *cases) {
        budget.with_share(SHARE.max(count - done), |budget| search(case, budget));
    }
    for case in cases.iter_mut().filter(|case| case.ran_out && count > SHARE) {
        budget.with_share(SHARE, |budget| search(case, budget));
    }
}

/// The messages between one pair.
struct Case {
    pair: [Participant; 2],
    /// Those still open, each with the length that a witness must stay below.
    wanted: BTreeMap<MessageId, usize>,
    witnesses: BTreeMap<MessageId, Vec<MessageId>>,
    /// The length up to which those still open have no witness.
    cleared_length: usize,
    ran_out: bool,
}

impl Case {
    /// Closes what it can.
    fn search(&mut self, holding: Holding, goal: Goal, views: &mut Views<'_>, budget: &mut Budget) {
        self.ran_out = false;
        for precision in PRECISIONS {
            if self.wanted.is_empty() || goal == Goal::Any && !self.witnesses.is_empty() {
                break;
            }
            let mut walk = Walk::new(views, self.pair, holding, precision, self.wanted.clone());
            let is_complete = walk.run(goal, budget).is_ok();
            if holding == Holding::Anyone {
                self.cleared_length = self.cleared_length.max(walk.cleared_length());
            }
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
    }
}

fn describe(
    views: &mut Views<'_>,
    witness: &[MessageId],
    step_at: &dyn Fn(Site) -> Step,
    budget: &mut Budget,
) -> Result<Option<Scenario>, Exhausted> {
    let (automaton, alphabet) = (views.automaton, views.automaton.alphabet);
    let Some((&last, before)) = witness.split_last() else { return Ok(None) };
    let Explanation::Path(specified) = explain(automaton, before, Extent::Prefix, budget)? else {
        return Ok(None);
    };
    let steps = |sites: &[Site]| {
        sites
            .iter()
            .filter(|&&site| alphabet.is_real(alphabet.at(site)))
            .copied()
            .map(step_at)
            .collect()
    };
    let mut participants = alphabet.ends(last).to_vec();
    participants.dedup();
    let mut beliefs = Vec::new();
    for participant in participants {
        let (site, mut assumed) = views.way_to(participant, before, last, budget)?;
        let known = specified.iter().zip(alphabet.known_to(participant, before));
        let unseen: Vec<_> =
            known.filter(|(_, is_known)| !is_known).map(|(site, _)| *site).collect();
        // What has really happened was not taken for granted in vain.
        let happened: FxHashSet<_> = unseen.iter().collect();
        assumed.retain(|site| !happened.contains(site));
        beliefs.push(Belief {
            step: step_at(site),
            assumed: steps(&assumed),
            unseen: steps(&unseen),
        });
    }
    Ok(Some(Scenario { specified: steps(&specified), beliefs, rests_on_asides: false }))
}
