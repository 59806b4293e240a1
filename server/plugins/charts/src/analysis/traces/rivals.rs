//! Some of the paths that explain a trace, kept up to date as the trace grows.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::alphabet::{Group, MessageId, Participant};
use super::automaton::{Automaton, Label, Node};

pub(super) type RivalsId = u32;

/// What a rival costs in units of budget, which thereby bounds memory too.
const RIVAL_COST: usize = 32;

/// A path that explains the trace so far. It may have run ahead of some participants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rival {
    node: Node,
    /// Its messages that have not happened yet, in order.
    pending: SmallVec<MessageId, 4>,
    /// Those with further pending messages that are forgotten. It explains no more of theirs.
    blocked: Group,
}

impl Rival {
    /// Whether it explains all that the other can.
    fn covers(&self, other: &Self) -> bool {
        self.node == other.node
            && self.pending == other.pending
            && self.blocked.is_subset(other.blocked)
    }
}

pub(super) struct Rivals<'a> {
    automaton: &'a Automaton<'a>,
    pair: Group,
    /// How many pending messages of a participant are remembered. At 0, only one between the pair.
    precision: usize,
    sets: IndexSet<Vec<Rival>, FxBuildHasher>,
    successors: FxHashMap<(RivalsId, MessageId), RivalsId>,
}

impl<'a> Rivals<'a> {
    pub(super) const NONE: RivalsId = 0;
    pub(super) const START: RivalsId = 1;

    pub(super) fn new(
        automaton: &'a Automaton<'a>,
        pair: [Participant; 2],
        precision: usize,
    ) -> Self {
        let start =
            Rival { node: automaton.start, pending: SmallVec::new(), blocked: Group::default() };
        let sets = IndexSet::from_iter([Vec::new(), vec![start]]);
        Self {
            automaton,
            pair: Group::default().with(pair),
            precision,
            sets,
            successors: FxHashMap::default(),
        }
    }

    /// Whether one of a set ends with just what has happened.
    pub(super) fn may_end(&self, set: RivalsId) -> bool {
        self.sets[set as usize].iter().any(|rival| {
            rival.pending.is_empty()
                && rival.blocked.is_empty()
                && self.automaton.may_end_at(rival.node)
        })
    }

    /// How many rivals are kept in a set, and at one node on the way to it.
    fn width(&self) -> usize {
        16 << self.precision
    }

    pub(super) fn after(
        &mut self,
        set: RivalsId,
        message: MessageId,
        budget: &mut Budget,
    ) -> Result<RivalsId, Exhausted> {
        if let Some(&next) = self.successors.get(&(set, message)) {
            return Ok(next);
        }
        let alphabet = self.automaton.alphabet;
        let (mut explained, mut behind) = (Vec::new(), Vec::new());
        for rival in &self.sets[set as usize] {
            budget.spend(RIVAL_COST)?;
            match rival.pending.iter().position(|&pending| alphabet.are_ordered(pending, message)) {
                Some(first) if rival.pending[first] == message => {
                    let mut rival = rival.clone();
                    rival.pending.remove(first);
                    explained.push(rival);
                }
                None if !rival.blocked.has_either(alphabet.ends(message)) => {
                    behind.push(rival.clone())
                }
                _ => {}
            }
        }
        self.run_ahead(behind, message, &mut explained, budget)?;

        explained.sort_unstable_by(|a, b| {
            let lag = |rival: &Rival| (rival.blocked.count(), rival.pending.len());
            (lag(a), a).cmp(&(lag(b), b))
        });
        let mut kept = Vec::<Rival>::new();
        for rival in explained {
            budget.spend(kept.len())?;
            // Rivals that have not run ahead cost little, since there is one at most for each node.
            let has_room =
                kept.len() < self.width() || rival.blocked.count() == 0 && rival.pending.is_empty();
            if has_room && !kept.iter().any(|known| known.covers(&rival)) {
                kept.push(rival);
            }
        }
        let next = self.sets.insert_full(kept).0 as RivalsId;
        self.successors.insert((set, message), next);
        Ok(next)
    }

    /// Follows rivals to a message, past those that its participants have no part in.
    fn run_ahead(
        &self,
        behind: Vec<Rival>,
        message: MessageId,
        explained: &mut Vec<Rival>,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let mut seen = FxHashMap::<Node, SmallVec<Rival, 1>>::default();
        let mut queue = std::collections::VecDeque::from(behind);
        while let Some(rival) = queue.pop_front() {
            if self.automaton.roots(rival.node).binary_search(&message).is_err() {
                continue;
            }
            let (edges, here) =
                (self.automaton.edges(rival.node), seen.entry(rival.node).or_default());
            budget.spend(RIVAL_COST + here.len() + 4 * edges.len())?;
            if here.len() == self.width() || here.iter().any(|known| known.covers(&rival)) {
                continue;
            }
            for edge in edges {
                let moved = || Rival { node: edge.to, ..rival.clone() };
                match edge.label {
                    Label::Silent => queue.push_front(moved()),
                    Label::Message(own, _) if own == message => explained.push(moved()),
                    Label::Message(other, _)
                        if !self.automaton.alphabet.are_ordered(other, message) =>
                    {
                        queue.push_back(self.holding_back(moved(), other));
                    }
                    _ => {}
                }
            }
            here.push(rival);
        }
        Ok(())
    }

    fn holding_back(&self, mut rival: Rival, message: MessageId) -> Rival {
        let alphabet = self.automaton.alphabet;
        let ends = alphabet.ends(message);
        let is_of_pair = Group::default().with(ends) == self.pair;
        let room = self.precision.max(usize::from(is_of_pair));
        let has_room =
            |end| rival.pending.iter().filter(|&&it| alphabet.involves(it, end)).count() < room;
        if !rival.blocked.has_either(ends) && ends.into_iter().all(has_room) {
            rival.pending.push(message);
        } else {
            rival.blocked = rival.blocked.with(ends);
        }
        rival
    }
}
