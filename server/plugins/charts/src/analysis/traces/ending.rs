//! Implied endings: a specified trace after which everyone may stop, though no one path ends so.
//!
//! The search walks paths, as that for scenarios does. It starts out too generous: it lets everyone
//! stop anywhere, and knows of no path but the one that it is on. Each false alarm makes it follow
//! one more participant's view, or keep more of the other paths.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Alphabet, Group, MessageId, Participant};
use super::automaton::{Automaton, Label, Node};
use super::explanation::{Explanation, Extent, explain};
use super::lowering::{lower, step_at};
use super::queues::{Queues, QueuesId};
use super::rivals::{Rivals, RivalsId};
use super::scenarios::PRECISIONS;
use super::views::{ViewId, Views};
use super::{Search, lanes, shortcut};
use crate::model::{Channels, Site, Step, System};

/// What a state costs in units of budget, which thereby bounds memory too.
const STATE_COST: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub trace: Vec<Step>,
    /// A message that the path of the trace still has to come.
    pub left_out: Option<Site>,
}

pub fn implied_ending(system: &System, channels: Channels, budget: &mut Budget) -> Search<Ending> {
    let mut depth = 0;
    let found = search(system, channels, &mut depth, budget);
    found.unwrap_or(Search::Undecided { depth, ran_out: true })
}

fn search(
    system: &System,
    channels: Channels,
    depth: &mut usize,
    budget: &mut Budget,
) -> Result<Search<Ending>, Exhausted> {
    if !system.all_exits().any(|exits| exits.may_end) {
        return Ok(Search::Absent);
    }
    let lowered = lower(system, channels, budget)?;
    let mut alphabet = Alphabet::new(&lowered);
    let has_one_end = system.all_exits().all(|exits| !exits.may_end || exits.charts.is_empty());
    if has_one_end && shortcut::leaves_no_choice(&lowered, &alphabet) {
        return Ok(Search::Absent);
    }
    let bodies = lanes::with_lanes(&lowered, &mut alphabet);
    let automaton = Automaton::new(&lowered, &bodies, &alphabet, budget)?;
    let mut views = Views::new(&automaton);
    let (mut followed, mut precisions, mut precision) = (Vec::new(), PRECISIONS.into_iter(), None);
    loop {
        let mut walk = Walk {
            rivals: precision.map(|precision| Rivals::new(&automaton, [0; 2], precision)),
            queues: Queues::new(&alphabet, std::iter::empty()),
            views: &mut views,
            followed: &followed,
            states: IndexMap::default(),
        };
        match walk.run(depth, budget)? {
            Finding::None => return Ok(Search::Absent),
            Finding::Unfinished(participant) => followed.push(participant),
            Finding::Explained => match precisions.next() {
                None => return Ok(Search::Undecided { depth: *depth, ran_out: false }),
                next => precision = next,
            },
            Finding::Ending(sites, left_out) => {
                let step = |site| step_at(&lowered, channels, site);
                let trace = sites.into_iter().filter(|&it| alphabet.is_real(alphabet.at(it)));
                let left_out = left_out.map(|site| step(site).site);
                return Ok(Search::Found(Ending { trace: trace.map(step).collect(), left_out }));
            }
        }
    }
}

enum Finding {
    None,
    Ending(Vec<Site>, Option<Site>),
    /// A false alarm: this one may not stop there.
    Unfinished(Participant),
    /// A false alarm: another path ends so.
    Explained,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    node: Node,
    /// Those of the followed participants. One that has stopped has none.
    views: SmallVec<Option<ViewId>, 4>,
    stopped: Group,
    queues: QueuesId,
    rivals: RivalsId,
}

#[derive(Clone, Copy)]
enum Move {
    Silent,
    Happens(Site),
    IsLeftOut(Site),
}

/// The index of the state before, and how it led here.
type Origin = Option<(usize, Move)>;

struct Walk<'a, 'b> {
    views: &'a mut Views<'b>,
    rivals: Option<Rivals<'b>>,
    queues: Queues<'b>,
    followed: &'a [Participant],
    states: IndexMap<State, Origin, FxBuildHasher>,
}

impl Walk<'_, '_> {
    fn run(&mut self, depth: &mut usize, budget: &mut Budget) -> Result<Finding, Exhausted> {
        let automaton = self.views.automaton;
        let views = self.followed.iter().map(|&it| self.views.start(it, budget).map(Some));
        let start = State {
            node: automaton.start,
            views: views.collect::<Result<_, _>>()?,
            stopped: Group::default(),
            queues: Queues::EMPTY,
            rivals: Rivals::START,
        };
        let (mut now, mut longer) = (VecDeque::from([(start, None)]), VecDeque::new());
        for length in 0.. {
            *depth = length.max(*depth);
            while let Some((state, origin)) = now.pop_front() {
                // Also in a known state, which a silent move may have come to without judging it.
                let is_new_trace = origin.is_none_or(|(_, it)| matches!(it, Move::Happens(_)));
                let is_known = self.states.contains_key(&state);
                if is_new_trace && let Some(finding) = self.judge(&state, origin, budget)? {
                    return Ok(finding);
                }
                if is_known {
                    continue;
                }
                let index = self.states.insert_full(state.clone(), origin).0;
                for (next, how) in self.moves(&state, budget)? {
                    let is_real = |site| automaton.alphabet.is_real(automaton.alphabet.at(site));
                    let counts = matches!(how, Move::Happens(site) if is_real(site));
                    if counts { &mut longer } else { &mut now }
                        .push_back((next, Some((index, how))));
                }
            }
            if longer.is_empty() {
                break;
            }
            std::mem::swap(&mut now, &mut longer);
        }
        Ok(Finding::None)
    }

    fn moves(
        &mut self,
        state: &State,
        budget: &mut Budget,
    ) -> Result<Vec<(State, Move)>, Exhausted> {
        let (automaton, mut moves) = (self.views.automaton, Vec::new());
        for edge in automaton.edges(state.node) {
            budget.spend(STATE_COST + 4 * state.views.len())?;
            let moved = State { node: edge.to, ..state.clone() };
            match edge.label {
                Label::Unknown => {}
                Label::Silent => moves.push((moved, Move::Silent)),
                Label::Message(message, site) => {
                    let happened = self.after(moved.clone(), message, budget)?;
                    moves.extend(happened.map(|state| (state, Move::Happens(site))));
                    budget.spend(automaton.openers(edge.to).len() / 2)?;
                    moves
                        .extend(self.without(moved, message).map(|it| (it, Move::IsLeftOut(site))));
                }
            }
        }
        Ok(moves)
    }

    fn after(
        &mut self,
        mut state: State,
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<Option<State>, Exhausted> {
        let alphabet = self.views.automaton.alphabet;
        if state.stopped.has_either(alphabet.ends(message))
            || !self.queues.allows(state.queues, message)
        {
            return Ok(None);
        }
        state.queues = self.queues.after(state.queues, message, Group::default());
        for (view, &participant) in state.views.iter_mut().zip(self.followed) {
            if let Some(view) = view.as_mut().filter(|_| alphabet.involves(message, participant)) {
                *view = self.views.after(*view, message, budget)?;
            }
        }
        if let Some(rivals) = &mut self.rivals {
            state.rivals = rivals.after(state.rivals, message, budget)?;
        }
        Ok((!self.queues.has_any_for(state.queues, state.stopped)).then_some(state))
    }

    /// The participants of a message stop before it, if they may and others can still go on.
    fn without(&self, mut state: State, message: MessageId) -> Option<State> {
        let (automaton, alphabet) = (self.views.automaton, self.views.automaton.alphabet);
        state.stopped = state.stopped.with(alphabet.ends(message));
        for (view, &participant) in state.views.iter_mut().zip(self.followed) {
            if alphabet.involves(message, participant)
                && view.take().is_some_and(|it| !self.views.may_stop(it))
            {
                return None;
            }
        }
        (self.queues.allow_any(state.queues, automaton.openers(state.node), state.stopped)
            && !self.queues.has_any_for(state.queues, state.stopped))
        .then_some(state)
    }

    /// What is wrong with stopping in a state, if it seems that everyone may.
    fn judge(
        &mut self,
        state: &State,
        origin: Origin,
        budget: &mut Budget,
    ) -> Result<Option<Finding>, Exhausted> {
        let (automaton, alphabet) = (self.views.automaton, self.views.automaton.alphabet);
        if state.queues != Queues::EMPTY
            || !state.views.iter().flatten().all(|&view| self.views.may_stop(view))
            || state.stopped.is_empty() && automaton.may_end_at(state.node)
            || self.rivals.as_ref().is_some_and(|rivals| rivals.may_end(state.rivals))
        {
            return Ok(None);
        }
        let way_back = std::iter::successors(origin, |&(before, _)| self.states[before]);
        let (mut sites, mut left_out) = (Vec::new(), None);
        for (_, how) in way_back {
            match how {
                Move::Happens(site) => sites.push(site),
                Move::IsLeftOut(site) if alphabet.is_real(alphabet.at(site)) => {
                    left_out = Some(site)
                }
                _ => {}
            }
        }
        sites.reverse();
        let trace: Vec<_> = sites.iter().map(|&site| alphabet.at(site)).collect();
        // Whoever acted last is likeliest to be needed in the proof.
        let recent = trace.iter().rev().flat_map(|&message| alphabet.ends(message));
        let everyone = (0..alphabet.participants).map(|participant| participant as Participant);
        for participant in recent.chain(everyone).collect::<IndexSet<_, FxBuildHasher>>() {
            let view = self.views.after_all(participant, &trace, budget)?;
            if !view.is_some_and(|view| self.views.may_stop(view)) {
                return Ok(Some(Finding::Unfinished(participant)));
            }
        }
        Ok(match explain(automaton, &trace, Extent::Whole, budget)? {
            Explanation::Path(_) => Some(Finding::Explained),
            Explanation::Unknown => None,
            Explanation::Impossible => Some(Finding::Ending(
                sites,
                left_out.or_else(|| next_message(automaton, state.node)),
            )),
        })
    }
}

/// The nearest drawn message after a node.
fn next_message(automaton: &Automaton<'_>, node: Node) -> Option<Site> {
    let mut reached = IndexSet::<_, FxBuildHasher>::from_iter([node]);
    for index in 0.. {
        for edge in automaton.edges(*reached.get_index(index)?) {
            match edge.label {
                Label::Message(message, site) if automaton.alphabet.is_real(message) => {
                    return Some(site);
                }
                Label::Unknown => {}
                _ => _ = reached.insert(edge.to),
            }
        }
    }
    None
}
