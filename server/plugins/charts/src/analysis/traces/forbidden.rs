//! Whether participants that each follow the charts can have a run that matches a `forbid` block.
//!
//! The search follows only the participants that the block names, and lets the others do anything.
//! It keeps only the first few messages of a queue, and past those lets anything arrive. So finding
//! nothing is a proof. A run that it finds is replayed, and if that fails it follows or keeps more.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tacit_engine::jobs::{Budget, Exhausted};

use super::Search;
use super::alphabet::{Alphabet, Channel, Group, MessageId, Participant, Queued};
use super::automaton::Automaton;
use super::lowering::{lower, step_at};
use super::views::{ViewId, Views};
use crate::model::{Channels, Expected, Kind, Side, Site, Step, System};

/// What a state costs in units of budget, which thereby bounds memory too.
const STATE_COST: usize = 256;
const MAX_KEPT: usize = 64;
/// In a queue, stands for any further messages.
const ANYTHING: MessageId = MessageId::MAX;

/// A shortest run that matches. Its steps name each message where it is first drawn.
pub fn forbidden_run(
    system: &System,
    channels: Channels,
    pattern: &[Expected],
    budget: &mut Budget,
) -> Search<Vec<Step>> {
    let mut depth = 0;
    let found = search(system, channels, pattern, &mut depth, budget);
    found.unwrap_or(Search::Undecided { depth, ran_out: true })
}

fn search(
    system: &System,
    channels: Channels,
    pattern: &[Expected],
    depth: &mut usize,
    budget: &mut Budget,
) -> Result<Search<Vec<Step>>, Exhausted> {
    let lowered = lower(system, channels, budget)?;
    let alphabet = Alphabet::new(&lowered);
    let sites = alphabet.first_sites();
    let pattern = Pattern::new(pattern, channels, &lowered, &sites, budget)?;
    if pattern.lines.iter().flatten().any(Vec::is_empty) {
        return Ok(Search::Absent);
    }
    let bodies: Vec<_> = lowered.charts.iter().map(|chart| chart.body.clone()).collect();
    let automaton = Automaton::new(&lowered, &bodies, &alphabet, budget)?;
    let named = pattern.lines.iter().flatten().flatten();
    let followed = named.fold(Group::default(), |group, &it| group.with(alphabet.ends(it)));
    let mut explorer = Explorer { views: Views::new(&automaton), pattern, followed, kept: 2 };
    loop {
        let Some(trace) = explorer.shortest_match(depth, budget)? else {
            return Ok(Search::Absent);
        };
        if !explorer.learn_from(&trace, budget)? {
            let step = |&message: &MessageId| step_at(&lowered, channels, sites[message as usize]);
            return Ok(Search::Found(trace.iter().map(step).collect()));
        }
        if explorer.kept > MAX_KEPT {
            return Ok(Search::Undecided { depth: *depth, ran_out: false });
        }
    }
}

struct Pattern {
    /// The steps that each line matches. `None` is a gap.
    lines: Vec<Option<Vec<MessageId>>>,
    /// Whether receives may come anywhere, since no line speaks of one end of a message.
    skips_receives: bool,
}

impl Pattern {
    fn new(
        written: &[Expected],
        channels: Channels,
        lowered: &System,
        sites: &[Site],
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let skips_receives = !written.iter().any(|it| matches!(it, Expected::Message(_, Some(_))));
        let mut lines = Vec::new();
        for line in written {
            let Expected::Message(message, side) = line else {
                lines.push(None);
                continue;
            };
            budget.spend(sites.len())?;
            let drawn = (0..).zip(sites).map(|(number, &site)| (number, lowered.message(site)));
            let alike: Vec<_> = drawn
                .filter(|(_, it)| {
                    (&it.label, &it.from, &it.to) == (&message.label, &message.from, &message.to)
                })
                .collect();
            let is_whole = alike.iter().any(|(_, it)| it.kind == Kind::Whole);
            if channels == Channels::Handshake && is_whole && *side == Some(Side::Receive) {
                continue;
            }
            let fits =
                |kind| !matches!(kind, Kind::Queued(own) if own != side.unwrap_or(Side::Send));
            lines.push(Some(alike.iter().filter(|it| fits(it.1.kind)).map(|it| it.0).collect()));
        }
        Ok(Self { lines, skips_receives })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// How many lines have been matched.
    line: usize,
    /// Those of the followed participants.
    views: Vec<ViewId>,
    /// The receives that may come, by channel and then in order.
    queues: Vec<(Channel, MessageId)>,
}

struct Explorer<'a> {
    views: Views<'a>,
    pattern: Pattern,
    followed: Group,
    /// How many messages of a queue are kept.
    kept: usize,
}

impl Explorer<'_> {
    /// Follows or keeps more if a trace cannot really happen, and says whether that is so.
    fn learn_from(&mut self, trace: &[MessageId], budget: &mut Budget) -> Result<bool, Exhausted> {
        let alphabet = self.views.automaton.alphabet;
        for participant in (0..alphabet.participants).map(|it| it as Participant) {
            if self.views.after_all(participant, trace, budget)?.is_none() {
                self.followed = self.followed.with([participant; 2]);
                return Ok(true);
            }
        }
        let Err(position) = alphabet.sends_in(trace) else { return Ok(false) };
        match alphabet.queued(trace[position]) {
            Some(Queued { channel, .. }) if !self.followed.has(channel[0]) => {
                self.followed = self.followed.with(channel);
            }
            _ => self.kept *= 2,
        }
        Ok(true)
    }

    fn shortest_match(
        &mut self,
        depth: &mut usize,
        budget: &mut Budget,
    ) -> Result<Option<Vec<MessageId>>, Exhausted> {
        let followed: Vec<_> = self.followed.members().collect();
        let views = followed.iter().map(|&it| self.views.start(it, budget));
        let start = State { line: 0, views: views.collect::<Result<_, _>>()?, queues: Vec::new() };
        // How each was first reached: from which, and by which step.
        let mut states =
            IndexMap::<State, Option<(usize, Option<MessageId>)>, FxBuildHasher>::default();
        let mut todo = VecDeque::from([(start, None, 0)]);
        while let Some((state, origin, length)) = todo.pop_front() {
            if states.contains_key(&state) {
                continue;
            }
            *depth = length.max(*depth);
            let index = states.insert_full(state.clone(), origin).0;
            let Some(line) = self.pattern.lines.get(state.line).cloned() else {
                let way_back = std::iter::successors(origin, |&(before, _)| states[before]);
                let mut trace: Vec<_> = way_back.filter_map(|(_, step)| step).collect();
                trace.reverse();
                return Ok(Some(trace));
            };
            if line.is_none() {
                let past_gap = State { line: state.line + 1, ..state.clone() };
                todo.push_front((past_gap, Some((index, None)), length));
            }
            for message in self.options(&state, &followed, budget)? {
                let queued = self.views.automaton.alphabet.queued(message);
                let is_skipped = self.pattern.skips_receives
                    && queued.is_some_and(|it| it.side == Side::Receive);
                let is_match = line.as_ref().is_some_and(|line| line.contains(&message));
                if (is_match || is_skipped || line.is_none())
                    && let Some(mut next) = self.after(&state, &followed, message, budget)?
                {
                    next.line += usize::from(is_match);
                    todo.push_back((next, Some((index, Some(message))), length + 1));
                }
            }
        }
        Ok(None)
    }

    /// The steps that all followed participants with a part in them allow.
    fn options(
        &self,
        state: &State,
        followed: &[Participant],
        budget: &mut Budget,
    ) -> Result<Vec<MessageId>, Exhausted> {
        let (alphabet, mut options) = (self.views.automaton.alphabet, Vec::new());
        for (&participant, &view) in followed.iter().zip(&state.views) {
            for message in self.views.options(view) {
                budget.spend(4)?;
                // Of two that are followed, the first speaks for both.
                let agrees = |end: Participant| match followed.binary_search(&end) {
                    Ok(other) => {
                        end >= participant && self.views.allows(state.views[other], message)
                    }
                    Err(_) => true,
                };
                options.extend(alphabet.ends(message).into_iter().all(agrees).then_some(message));
            }
        }
        Ok(options)
    }

    fn after(
        &mut self,
        state: &State,
        followed: &[Participant],
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<Option<State>, Exhausted> {
        let (alphabet, mut state) = (self.views.automaton.alphabet, state.clone());
        budget.spend(STATE_COST + 4 * state.views.len() + 8 * state.queues.len())?;
        let is_followed = |it: &Queued| it.channel.iter().all(|&end| self.followed.has(end));
        if let Some(Queued { channel, side, other }) = alphabet.queued(message).filter(is_followed)
        {
            let start = state.queues.partition_point(|it| it.0 < channel);
            let end = state.queues.partition_point(|it| it.0 <= channel);
            match (side, &state.queues[start..end]) {
                (Side::Send, [.., (_, ANYTHING)]) | (Side::Receive, [(_, ANYTHING)]) => {}
                (Side::Send, queue) => {
                    let entry = if queue.len() < self.kept { other } else { ANYTHING };
                    state.queues.insert(end, (channel, entry));
                }
                (Side::Receive, [(_, head), ..]) if *head == message => {
                    _ = state.queues.remove(start)
                }
                (Side::Receive, _) => return Ok(None),
            }
        }
        for (view, &participant) in state.views.iter_mut().zip(followed) {
            if alphabet.involves(message, participant) {
                *view = self.views.after(*view, message, budget)?;
            }
        }
        Ok(Some(state))
    }
}
