//! Goes through specified traces, shortest first, for those that one pair can extend off the charts.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Group, MessageId, Participant};
use super::automaton::{Label, Node};
use super::explanation::{Explanation, Extent, explain};
use super::queues::{Queues, QueuesId};
use super::rivals::{Rivals, RivalsId};
use super::views::{ViewId, Views};

/// What a state costs in units of budget, which thereby bounds memory too.
const STATE_COST: usize = 32;
/// False alarms for one message after which it is left to a more precise search.
const MAX_FALSE_ALARMS: usize = 16;

/// Who may stop short while the path goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holding {
    /// Enough to find a witness if there is one: what others do cannot make a trace specified again.
    ThePair,
    /// Needed for the shortest.
    Anyone,
}

/// For how many of the wanted messages a witness is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Any,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    node: Node,
    views: [ViewId; 2],
    /// Those who have stopped short, by the index of their group.
    held: u32,
    queues: QueuesId,
    rivals: RivalsId,
}

/// The index of the state before, and the message that happened on the way.
type Origin = Option<(u32, Option<MessageId>)>;

pub(super) struct Walk<'a, 'b> {
    views: &'a mut Views<'b>,
    rivals: Rivals<'b>,
    queues: Queues<'b>,
    pair: [Participant; 2],
    holding: Holding,
    /// The messages looked for, each with the length that a witness must stay below.
    wanted: Vec<(MessageId, usize)>,
    /// For each forgettable view, the first that allows the same wanted messages.
    stand_ins: FxHashMap<ViewId, ViewId>,
    firsts: FxHashMap<(Participant, Vec<MessageId>), ViewId>,
    groups: IndexSet<Group, FxBuildHasher>,
    states: IndexMap<State, Origin, FxBuildHasher>,
    /// The length of the traces that are being looked at.
    length: usize,
    witnesses: BTreeMap<MessageId, Vec<MessageId>>,
    /// For each message that had any, how many, and the length of the first.
    false_alarms: BTreeMap<MessageId, (usize, usize)>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub(super) fn new(
        views: &'a mut Views<'b>,
        pair: [Participant; 2],
        holding: Holding,
        precision: usize,
        wanted: BTreeMap<MessageId, usize>,
    ) -> Self {
        Self {
            rivals: Rivals::new(views.automaton, pair, precision),
            queues: Queues::new(views.automaton.alphabet, wanted.keys().copied()),
            views,
            pair,
            holding,
            wanted: wanted.into_iter().collect(),
            stand_ins: FxHashMap::default(),
            firsts: FxHashMap::default(),
            groups: IndexSet::from_iter([Group::default()]),
            states: IndexMap::default(),
            length: 0,
            witnesses: BTreeMap::new(),
            false_alarms: BTreeMap::new(),
        }
    }

    /// The length up to which this walk has missed no witness, if it lets anyone stop short.
    pub(super) fn cleared_length(&self) -> usize {
        self.false_alarms.values().map(|(_, length)| *length).fold(self.length, usize::min)
    }

    /// The witnesses, and the messages that had false alarms.
    pub(super) fn finish(self) -> (BTreeMap<MessageId, Vec<MessageId>>, BTreeSet<MessageId>) {
        (self.witnesses, self.false_alarms.into_keys().collect())
    }

    pub(super) fn run(&mut self, goal: Goal, budget: &mut Budget) -> Result<(), Exhausted> {
        let views =
            [self.views.start(self.pair[0], budget)?, self.views.start(self.pair[1], budget)?];
        let start = State {
            node: self.views.automaton.start,
            views,
            held: 0,
            queues: Queues::EMPTY,
            rivals: Rivals::START,
        };
        let mut now = VecDeque::from([(start, None)]);
        let mut longer = VecDeque::new();
        while !now.is_empty() {
            self.wanted.retain(|&(_, below)| self.length + 1 < below);
            while let Some((state, origin)) = now.pop_front() {
                if self.wanted.is_empty() || goal == Goal::Any && !self.witnesses.is_empty() {
                    return Ok(());
                }
                let indexmap::map::Entry::Vacant(entry) = self.states.entry(state) else {
                    continue;
                };
                let index = entry.index() as u32;
                entry.insert(origin);
                // What can come last changes only when something happens.
                if origin.is_none_or(|(_, happened)| happened.is_some()) {
                    self.try_last_messages(state, index, budget)?;
                }
                self.expand(state, index, &mut now, &mut longer, budget)?;
            }
            self.length += 1;
            std::mem::swap(&mut now, &mut longer);
        }
        Ok(())
    }

    fn expand(
        &mut self,
        state: State,
        index: u32,
        same: &mut VecDeque<(State, Origin)>,
        longer: &mut VecDeque<(State, Origin)>,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let (automaton, held) = (self.views.automaton, self.groups[state.held as usize]);
        for edge in automaton.edges(state.node) {
            budget.spend(STATE_COST + self.queues.len(state.queues))?;
            let moved = State { node: edge.to, ..state };
            let message = match edge.label {
                Label::Unknown => continue,
                Label::Silent => {
                    same.push_back((moved, Some((index, None))));
                    continue;
                }
                Label::Message(message, _) => message,
            };
            let ends = automaton.alphabet.ends(message);
            let must_wait = held.has_either(ends) || !self.queues.allows(state.queues, message);
            if !must_wait {
                let queue =
                    if automaton.alphabet.is_real(message) { &mut *longer } else { &mut *same };
                queue
                    .push_back((self.after(moved, message, budget)?, Some((index, Some(message)))));
            }
            let may_wait = self.holding == Holding::Anyone
                || Group::default().with(self.pair).has_either(ends);
            if (must_wait || may_wait)
                && self.is_worth_going_on(
                    moved,
                    held.with(ends),
                    (!must_wait).then_some(message),
                    budget,
                )?
            {
                let queues = self.queues.holding(state.queues, held.with(ends));
                let held = self.groups.insert_full(held.with(ends)).0 as u32;
                same.push_back((State { held, queues, ..moved }, Some((index, None))));
            }
        }
        Ok(())
    }

    fn after(
        &mut self,
        mut state: State,
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<State, Exhausted> {
        for (view, participant) in state.views.iter_mut().zip(self.pair) {
            if self.views.automaton.alphabet.involves(message, participant) {
                let own = self.views.after(*view, message, budget)?;
                *view = self.stand_in(own);
            }
        }
        state.queues = self.queues.after(state.queues, message, self.groups[state.held as usize]);
        Ok(State { rivals: self.rivals.after(state.rivals, message, budget)?, ..state })
    }

    fn stand_in(&mut self, view: ViewId) -> ViewId {
        let Self { views, wanted, firsts, stand_ins, .. } = self;
        if !views.is_forgettable(view) {
            return view;
        }
        *stand_ins.entry(view).or_insert_with(|| {
            let allowed =
                wanted.iter().map(|it| it.0).filter(|&message| views.allows(view, message));
            *firsts.entry((views.participant(view), allowed.collect())).or_insert(view)
        })
    }

    /// Whether, with a group held back, anything can still happen and a wanted message come last.
    /// `own` is one that this path has next for all its participants, and so explains.
    fn is_worth_going_on(
        &self,
        state: State,
        held: Group,
        own: Option<MessageId>,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        let openers = self.views.automaton.openers(state.node);
        budget.spend(openers.len() / 2 + 4 * self.wanted.len())?;
        let can_come_last = |&(message, _): &(MessageId, usize)| {
            let mut views = state.views.into_iter().zip(self.pair);
            own != Some(message)
                && views.all(|(view, participant)| {
                    !held.has(participant)
                        || self.views.allows(view, message)
                            && self.queues.may_allow(state.queues, message, held)
                })
        };
        Ok(self.wanted.iter().any(can_come_last)
            && self.queues.allow_any(state.queues, openers, held))
    }

    fn try_last_messages(
        &mut self,
        state: State,
        index: u32,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        budget.spend(4 * self.wanted.len())?;
        let is_possible = |&message: &MessageId| {
            state.views.iter().all(|&view| self.views.allows(view, message))
                && self.queues.allows(state.queues, message)
        };
        for message in self.wanted.iter().map(|it| it.0).filter(is_possible).collect::<Vec<_>>() {
            if self.rivals.after(state.rivals, message, budget)? != Rivals::NONE {
                continue;
            }
            let way_back = std::iter::successors(self.states[index as usize], |&(before, _)| {
                self.states[before as usize]
            });
            let mut trace: Vec<_> = [message]
                .into_iter()
                .chain(way_back.filter_map(|(_, happened)| happened))
                .collect();
            trace.reverse();
            match explain(self.views.automaton, &trace, Extent::Prefix, budget)? {
                Explanation::Impossible => {
                    self.wanted.retain(|it| it.0 != message);
                    self.witnesses.insert(message, trace);
                }
                Explanation::Unknown => {}
                Explanation::Path(_) => {
                    let (count, _) = self.false_alarms.entry(message).or_insert((0, self.length));
                    *count += 1;
                    if *count == MAX_FALSE_ALARMS {
                        self.wanted.retain(|it| it.0 != message);
                    }
                }
            }
        }
        Ok(())
    }
}
