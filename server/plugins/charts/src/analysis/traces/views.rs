//! What each participant can do next, going only by the messages that it has had a part in.
//!
//! A participant cannot see the charts that it has no part in, so its view reaches through them to
//! its next message on every path. These are the augmented nodes of Muccini's method.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{MessageId, Participant};
use super::automaton::{Automaton, Label, Node};
use crate::model::Site;

pub(super) type ViewId = u32;

/// What keeping an option costs in units of budget, which thereby bounds memory too.
const OPTION_COST: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Choice {
    message: MessageId,
    to: Node,
}

#[derive(PartialEq, Eq, Hash)]
struct View {
    participant: Participant,
    /// In order.
    choices: Vec<Choice>,
    may_stop: bool,
}

/// How a participant can come to have a view.
#[derive(Default)]
struct Origins {
    /// Where its last message may have left the run.
    nodes: Vec<Node>,
    is_in_doubt: bool,
}

pub(super) struct Views<'a> {
    pub(super) automaton: &'a Automaton<'a>,
    views: IndexMap<View, Origins, FxBuildHasher>,
    starts: FxHashMap<Participant, ViewId>,
    successors: FxHashMap<(ViewId, MessageId), ViewId>,
    /// The view that a message gives a participant, where that does not depend on its view before.
    resets: FxHashMap<(Participant, MessageId), Option<ViewId>>,
    /// The views all of whose options are such. Known once all views are.
    forgettable: FixedBitSet,
}

/// How each node was first reached: from which of them, and past which message.
type Reach = IndexMap<Node, Option<(usize, Option<Site>)>, FxBuildHasher>;

impl<'a> Views<'a> {
    pub(super) fn new(automaton: &'a Automaton<'a>) -> Self {
        let (views, starts, successors, resets, forgettable) = Default::default();
        Self { automaton, views, starts, successors, resets, forgettable }
    }

    fn entry(&self, view: ViewId) -> &View {
        self.views.get_index(view as usize).expect("views are never removed").0
    }

    /// Distinct, and in order.
    pub(super) fn options(&self, view: ViewId) -> impl Iterator<Item = MessageId> {
        self.entry(view).choices.chunk_by(|a, b| a.message == b.message).map(|same| same[0].message)
    }

    pub(super) fn allows(&self, view: ViewId, message: MessageId) -> bool {
        self.entry(view).choices.binary_search_by_key(&message, |choice| choice.message).is_ok()
    }

    /// Whether some path that ends has no more for the participant.
    pub(super) fn may_stop(&self, view: ViewId) -> bool {
        self.entry(view).may_stop
    }

    /// A participant's view after a trace, unless no path has its part of that.
    pub(super) fn after_all(
        &mut self,
        participant: Participant,
        trace: &[MessageId],
        budget: &mut Budget,
    ) -> Result<Option<ViewId>, Exhausted> {
        let (alphabet, mut view) = (self.automaton.alphabet, self.start(participant, budget)?);
        budget.spend(trace.len())?;
        for &own in trace.iter().filter(|&&it| alphabet.involves(it, participant)) {
            if !self.allows(view, own) {
                return Ok(None);
            }
            view = self.after(view, own, budget)?;
        }
        Ok(Some(view))
    }

    pub(super) fn start(
        &mut self,
        participant: Participant,
        budget: &mut Budget,
    ) -> Result<ViewId, Exhausted> {
        if let Some(&view) = self.starts.get(&participant) {
            return Ok(view);
        }
        let view = self.view_from(participant, &[self.automaton.start], budget)?;
        self.starts.insert(participant, view);
        Ok(view)
    }

    pub(super) fn after(
        &mut self,
        view: ViewId,
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<ViewId, Exhausted> {
        let reset = || self.resets.get(&(self.participant(view), message)).copied().flatten();
        if let Some(next) = self
            .is_forgettable(view)
            .then(reset)
            .flatten()
            .or_else(|| self.successors.get(&(view, message)).copied())
        {
            return Ok(next);
        }
        let next =
            self.view_from(self.entry(view).participant, &self.targets(view, message), budget)?;
        self.successors.insert((view, message), next);
        Ok(next)
    }

    fn targets(&self, view: ViewId, message: MessageId) -> Vec<Node> {
        let choices = &self.entry(view).choices;
        let first = choices.partition_point(|choice| choice.message < message);
        choices[first..]
            .iter()
            .take_while(|choice| choice.message == message)
            .map(|it| it.to)
            .collect()
    }

    /// All that lies between some nodes and a participant's next message.
    fn reach(
        &self,
        participant: Participant,
        from: &[Node],
        budget: &mut Budget,
    ) -> Result<Reach, Exhausted> {
        let mut reach: Reach = from.iter().map(|&node| (node, None)).collect();
        let mut next = 0;
        while let Some((&node, _)) = reach.get_index(next) {
            budget.spend(2 + 2 * self.automaton.edges(node).len())?;
            for edge in self.automaton.edges(node) {
                let passed = match edge.label {
                    Label::Silent => None,
                    Label::Message(message, site)
                        if !self.automaton.alphabet.involves(message, participant) =>
                    {
                        Some(site)
                    }
                    _ => continue,
                };
                reach.entry(edge.to).or_insert(Some((next, passed)));
            }
            next += 1;
        }
        Ok(reach)
    }

    fn view_from(
        &mut self,
        participant: Participant,
        from: &[Node],
        budget: &mut Budget,
    ) -> Result<ViewId, Exhausted> {
        let (automaton, reach) = (self.automaton, self.reach(participant, from, budget)?);
        let edges = reach.keys().flat_map(|&node| automaton.edges(node));
        let mut choices: Vec<_> = edges
            .filter_map(|edge| match edge.label {
                Label::Message(message, _) if automaton.alphabet.involves(message, participant) => {
                    Some(Choice { message, to: edge.to })
                }
                _ => None,
            })
            .collect();
        budget.spend(OPTION_COST * (from.len() + choices.len()))?;
        choices.sort_unstable();
        choices.dedup();
        let is_in_doubt =
            from.len() > 1 || reach.keys().any(|&node| automaton.edges(node).len() > 1);
        let may_stop = reach.keys().any(|&node| automaton.may_end_at(node));
        let entry = self.views.entry(View { participant, choices, may_stop });
        let view = entry.index() as ViewId;
        let origins = entry.or_default();
        origins.is_in_doubt |= is_in_doubt;
        origins.nodes.extend(from);
        Ok(view)
    }

    /// Works out every view, and returns how many there are.
    pub(super) fn list_all(&mut self, budget: &mut Budget) -> Result<ViewId, Exhausted> {
        for participant in 0..self.automaton.alphabet.participants {
            self.start(participant as Participant, budget)?;
        }
        let mut view = 0;
        while (view as usize) < self.views.len() {
            for message in self.options(view).collect::<Vec<_>>() {
                let next = Some(self.after(view, message, budget)?);
                let reset = self.resets.entry((self.participant(view), message)).or_insert(next);
                *reset = reset.filter(|_| *reset == next);
            }
            view += 1;
        }
        let resets = |view, option| self.resets[&(self.participant(view), option)].is_some();
        self.forgettable = (0..view)
            .filter(|&it| self.options(it).all(|option| resets(it, option)))
            .map(|it| it as usize)
            .collect();
        Ok(view)
    }

    /// Whether its participant's next message settles its view, whatever this one is. One such view
    /// can stand in for another in [`Views::after`].
    pub(super) fn is_forgettable(&self, view: ViewId) -> bool {
        self.forgettable.contains(view as usize)
    }

    pub(super) fn participant(&self, view: ViewId) -> Participant {
        self.entry(view).participant
    }

    /// Whether some path from where a participant may be gives it another next message, or none.
    pub(super) fn is_in_doubt(&self, view: ViewId) -> bool {
        self.views[view as usize].is_in_doubt
    }

    /// Where a participant's own last message may have left the run.
    pub(super) fn origins(&self, view: ViewId) -> &[Node] {
        &self.views[view as usize].nodes
    }

    /// Where the run may be while a participant has a view.
    pub(super) fn region(&self, view: ViewId, budget: &mut Budget) -> Result<Vec<Node>, Exhausted> {
        let reach = self.reach(self.participant(view), self.origins(view), budget)?;
        Ok(reach.into_keys().collect())
    }

    /// Where a participant has `message` after a trace, and the messages of others on the shortest
    /// way there.
    pub(super) fn way_to(
        &mut self,
        participant: Participant,
        trace: &[MessageId],
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<(Site, Vec<Site>), Exhausted> {
        let automaton = self.automaton;
        let (mut view, mut from) = (self.start(participant, budget)?, vec![automaton.start]);
        for &own in trace.iter().filter(|&&it| automaton.alphabet.involves(it, participant)) {
            (from, view) = (self.targets(view, own), self.after(view, own, budget)?);
        }
        let reach = self.reach(participant, &from, budget)?;
        let site_at = |node| {
            automaton.edges(node).iter().find_map(|edge| match edge.label {
                Label::Message(own, site) if own == message => Some(site),
                _ => None,
            })
        };
        let found =
            reach.keys().enumerate().find_map(|(index, &node)| Some((index, site_at(node)?)));
        let (index, site) = found.expect("the last message of a witness is an option");
        let way_back = std::iter::successors(reach[index], |&(earlier, _)| reach[earlier]);
        let mut passed: Vec<_> = way_back.filter_map(|(_, site)| site).collect();
        passed.reverse();
        Ok((site, passed))
    }
}
