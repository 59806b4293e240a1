//! A system's participants and distinct messages, as numbers.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) use crate::analysis::group::{Group, Participant};
use crate::model::{Item, Kind, MAX_PARTICIPANTS, Side, Site, System, items_in};

pub(super) type MessageId = u32;

/// A sender and a receiver. A lane has the channels of its hub.
pub(super) type Channel = [Participant; 2];

/// What is known of one end of a message that goes through a queue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Queued {
    pub(super) channel: Channel,
    pub(super) side: Side,
    /// Its other end.
    pub(super) other: MessageId,
}

pub(super) struct Alphabet {
    pub(super) participants: usize,
    ends: Vec<[Participant; 2]>,
    queued: Vec<Option<Queued>>,
    /// For each chart, for each of its drawn messages.
    drawn: Vec<Vec<MessageId>>,
    /// The messages from this one on start or wait for a lane, and are in no chart.
    first_made_up: MessageId,
}

impl Alphabet {
    /// The system must be lowered, and within the limit on participants.
    pub(super) fn new(system: &System) -> Self {
        let mut participants = IndexSet::<_, FxBuildHasher>::default();
        let mut messages = IndexSet::<_, FxBuildHasher>::default();
        let drawn = (system.charts.iter())
            .map(|chart| {
                chart.messages.iter().map(|it| messages.insert_full(it).0 as MessageId).collect()
            })
            .collect();
        let mut number = |name| participants.insert_full(name).0 as Participant;
        let ends: Vec<_> =
            messages.iter().map(|message| message.participants().map(&mut number)).collect();
        // The two ends of a message are drawn, and so numbered, one after the other.
        let queued = (0..).zip(&messages).map(|(own, message): (MessageId, _)| {
            let Kind::Queued(side) = message.kind else { return None };
            let other = if side == Side::Send { own + 1 } else { own - 1 };
            let channel = [own.min(other), own.max(other)].map(|end| ends[end as usize][0]);
            Some(Queued { channel, side, other })
        });
        Self {
            participants: participants.len(),
            queued: queued.collect(),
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

    pub(super) fn queued(&self, message: MessageId) -> Option<Queued> {
        self.queued.get(message as usize).copied().flatten()
    }

    pub(super) fn has_queues(&self) -> bool {
        self.queued.iter().any(Option::is_some)
    }

    /// Whether it takes a message from a queue.
    pub(super) fn is_receive(&self, message: MessageId) -> bool {
        self.queued(message).is_some_and(|queued| queued.side == Side::Receive)
    }

    /// The same for both ends of a message.
    pub(super) fn whole(&self, message: MessageId) -> MessageId {
        self.queued(message).map_or(message, |queued| queued.other.min(message))
    }

    /// Where each distinct message is first drawn, in order of their numbers.
    pub(super) fn first_sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for (chart, drawn) in self.drawn.iter().enumerate() {
            for (message, &number) in drawn.iter().enumerate() {
                if number as usize == sites.len() && self.is_real(number) {
                    sites.push(Site { chart, message });
                }
            }
        }
        sites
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
        for item in items_in(block) {
            if let &Item::Message(message) = item {
                visit(self.at(Site { chart, message }));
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

    /// For each step of a trace, the position of its send if it is a receive. `Err` has the position
    /// of the first receive whose message is not at the head of its queue.
    pub(super) fn sends_in(&self, trace: &[MessageId]) -> Result<Vec<Option<usize>>, usize> {
        let mut queues = FxHashMap::<Channel, VecDeque<usize>>::default();
        let send = |(position, &message): (usize, &MessageId)| {
            let Some(Queued { channel, side, other }) = self.queued(message) else {
                return Ok(None);
            };
            let queue = queues.entry(channel).or_default();
            if side == Side::Send {
                queue.push_back(position);
                return Ok(None);
            }
            queue.pop_front().filter(|&head| trace[head] == other).map(Some).ok_or(position)
        };
        trace.iter().enumerate().map(send).collect()
    }

    /// For each step of a trace, whether a chain of messages leads from it to a participant.
    pub(super) fn known_to(&self, participant: Participant, trace: &[MessageId]) -> Vec<bool> {
        let sends = self.sends_in(trace).unwrap_or_default();
        let mut informed = Group::default().with([participant; 2]);
        let mut known = vec![false; trace.len()];
        for (position, &message) in trace.iter().enumerate().rev() {
            if known[position] || informed.has_either(self.ends(message)) {
                known[position] = true;
                informed = informed.with(self.ends(message));
                sends.get(position).into_iter().flatten().for_each(|&send| known[send] = true);
            }
        }
        known
    }
}
