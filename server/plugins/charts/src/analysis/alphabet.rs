//! A system's participants and distinct messages, as numbers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::{Item, MAX_PARTICIPANTS, Site, System};

pub(super) type Participant = u8;
pub(super) type MessageId = u32;

/// A set of participants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Group([u64; MAX_PARTICIPANTS / 64]);

impl Group {
    pub(super) const EVERYONE: Self = Self([u64::MAX; MAX_PARTICIPANTS / 64]);

    pub(super) fn with(mut self, participants: [Participant; 2]) -> Self {
        participants.into_iter().for_each(|it| self.0[usize::from(it / 64)] |= 1 << (it % 64));
        self
    }

    pub(super) fn has(self, participant: Participant) -> bool {
        self.0[usize::from(participant / 64)] >> (participant % 64) & 1 == 1
    }

    pub(super) fn has_either(self, [first, second]: [Participant; 2]) -> bool {
        self.has(first) || self.has(second)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(super) fn members(self) -> impl Iterator<Item = Participant> {
        (0..=Participant::MAX).filter(move |&participant| self.has(participant))
    }

    pub(super) fn is_subset(self, other: Self) -> bool {
        self.union(other) == other
    }

    pub(super) fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

pub(super) struct Alphabet {
    pub(super) participants: usize,
    ends: Vec<[Participant; 2]>,
    /// For each chart, for each of its drawn messages.
    drawn: Vec<Vec<MessageId>>,
    /// The messages from this one on start or wait for a lane, and are in no chart.
    first_made_up: MessageId,
}

impl Alphabet {
    /// The system must be within the limit on participants.
    pub(super) fn new(system: &System) -> Self {
        let mut participants = IndexSet::<_, FxBuildHasher>::default();
        let mut messages = IndexSet::<_, FxBuildHasher>::default();
        let drawn = (system.charts.iter())
            .map(|chart| {
                chart.messages.iter().map(|it| messages.insert_full(it).0 as MessageId).collect()
            })
            .collect();
        let mut number = |name| participants.insert_full(name).0 as Participant;
        let ends = messages.iter().map(|message| message.participants().map(&mut number)).collect();
        Self {
            participants: participants.len(),
            ends,
            drawn,
            first_made_up: messages.len() as MessageId,
        }
    }

    pub(super) fn has_room_for(&self, participants: usize) -> bool {
        self.participants + participants <= MAX_PARTICIPANTS
    }

    /// A new participant that takes a hub's place in some messages.
    pub(super) fn add_lane(&mut self, hub: Participant, messages: &[MessageId]) -> Participant {
        let lane = self.participants as Participant;
        self.participants += 1;
        for &message in messages {
            let ends = &mut self.ends[message as usize];
            *ends = ends.map(|end| if end == hub { lane } else { end });
        }
        lane
    }

    /// A new message, by the index that it gets in a chart.
    pub(super) fn make_up(&mut self, chart: usize, ends: [Participant; 2]) -> usize {
        self.drawn[chart].push(self.ends.len() as MessageId);
        self.ends.push(ends);
        self.drawn[chart].len() - 1
    }

    pub(super) fn is_real(&self, message: MessageId) -> bool {
        message < self.first_made_up
    }

    /// The length of a trace, as users would count it.
    pub(super) fn length(&self, trace: &[MessageId]) -> usize {
        trace.iter().filter(|&&message| self.is_real(message)).count()
    }

    pub(super) fn messages(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn at(&self, site: Site) -> MessageId {
        self.drawn[site.chart][site.message]
    }

    /// The sender, then the receiver, or the sender again if it acts alone.
    pub(super) fn ends(&self, message: MessageId) -> [Participant; 2] {
        self.ends[message as usize]
    }

    pub(super) fn involves(&self, message: MessageId, participant: Participant) -> bool {
        self.ends(message).contains(&participant)
    }

    /// Whether they share a participant, so that their order matters.
    pub(super) fn are_ordered(&self, first: MessageId, second: MessageId) -> bool {
        self.ends(first).into_iter().any(|participant| self.involves(second, participant))
    }

    /// Visits the messages of a block of a chart, however deep they are.
    pub(super) fn for_each_in(
        &self,
        chart: usize,
        block: &[Item],
        visit: &mut impl FnMut(MessageId),
    ) {
        for item in block {
            match item {
                Item::Message(message) => visit(self.at(Site { chart, message: *message })),
                Item::Choice(blocks) | Item::Par(blocks) => {
                    blocks.iter().for_each(|block| self.for_each_in(chart, block, visit));
                }
                Item::Loop(body) => self.for_each_in(chart, body, visit),
                Item::Stop | Item::Unknown => {}
            }
        }
    }

    pub(super) fn participants_in(&self, chart: usize, block: &[Item]) -> Group {
        let mut participants = Group::default();
        self.for_each_in(chart, block, &mut |message| {
            participants = participants.with(self.ends(message))
        });
        participants
    }

    /// For each message of a trace, whether a chain of messages leads from it to a participant.
    pub(super) fn known_to(&self, participant: Participant, trace: &[MessageId]) -> Vec<bool> {
        let mut informed = Group::default().with([participant; 2]);
        let is_known = |&message: &MessageId| {
            let is_known = informed.has_either(self.ends(message));
            if is_known {
                informed = informed.with(self.ends(message));
            }
            is_known
        };
        let mut known: Vec<_> = trace.iter().rev().map(is_known).collect();
        known.reverse();
        known
    }
}
