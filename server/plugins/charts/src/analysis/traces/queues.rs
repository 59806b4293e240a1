//! The messages that are on their way, as a walk along a path needs to know them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::alphabet::{Alphabet, Channel, Group, MessageId};
use crate::model::Side;

pub(super) type QueuesId = u32;

/// Once a participant has stopped short, what is sent to it can pile up without bound. None of
/// that matters but the head of a queue from which the last step of a witness may take.
pub(super) struct Queues<'a> {
    alphabet: &'a Alphabet,
    watched: Vec<Channel>,
    /// The receives that may come, by channel and then in order.
    contents: IndexSet<Vec<MessageId>, FxBuildHasher>,
}

impl<'a> Queues<'a> {
    pub(super) const EMPTY: QueuesId = 0;

    pub(super) fn new(alphabet: &'a Alphabet, last_steps: impl Iterator<Item = MessageId>) -> Self {
        let queued = last_steps.filter_map(|message| alphabet.queued(message));
        let watched = queued.filter(|it| it.side == Side::Receive).map(|it| it.channel).collect();
        Self { alphabet, watched, contents: IndexSet::from_iter([Vec::new()]) }
    }

    fn channel(&self, message: MessageId) -> Option<Channel> {
        self.alphabet.queued(message).map(|queued| queued.channel)
    }

    fn head(&self, queues: QueuesId, channel: Channel) -> Option<MessageId> {
        let mut contents = self.contents[queues as usize].iter().copied();
        contents.find(|&message| self.channel(message) == Some(channel))
    }

    /// Whether a step is no receive, or has its message at the head of the queue.
    pub(super) fn allows(&self, queues: QueuesId, message: MessageId) -> bool {
        let receive = self.alphabet.queued(message).filter(|it| it.side == Side::Receive);
        receive.is_none_or(|it| self.head(queues, it.channel) == Some(message))
    }

    /// Whether anything can happen next: a receive, or one of a node's openers.
    pub(super) fn allow_any(&self, queues: QueuesId, openers: &[MessageId], held: Group) -> bool {
        let mut steps = self.contents[queues as usize].iter().chain(openers);
        steps.any(|&step| !held.has_either(self.alphabet.ends(step)))
    }

    /// Whether it may still be allowed if a step's own participant does nothing more.
    pub(super) fn may_allow(&self, queues: QueuesId, message: MessageId, held: Group) -> bool {
        let receive = self.alphabet.queued(message).filter(|it| it.side == Side::Receive);
        receive.is_none_or(|it| match self.head(queues, it.channel) {
            Some(head) => head == message,
            None => !held.has_either(self.alphabet.ends(it.other)),
        })
    }

    /// The step must be allowed.
    pub(super) fn after(&mut self, queues: QueuesId, message: MessageId, held: Group) -> QueuesId {
        let Some(queued) = self.alphabet.queued(message) else { return queues };
        let mut contents = self.contents[queues as usize].clone();
        let place = |contents: &[MessageId], is_before: fn(&_, &_) -> bool| {
            contents.partition_point(|&it| is_before(&self.channel(it), &Some(queued.channel)))
        };
        match queued.side {
            Side::Send => contents.insert(place(&contents, PartialOrd::le), queued.other),
            Side::Receive => _ = contents.remove(place(&contents, PartialOrd::lt)),
        }
        self.number(contents, held)
    }

    /// After more participants have stopped short.
    pub(super) fn holding(&mut self, queues: QueuesId, held: Group) -> QueuesId {
        if queues == Self::EMPTY {
            return queues;
        }
        self.number(self.contents[queues as usize].clone(), held)
    }

    /// Whether a message waits for one of a group.
    pub(super) fn has_any_for(&self, queues: QueuesId, group: Group) -> bool {
        self.contents[queues as usize].iter().any(|&it| group.has_either(self.alphabet.ends(it)))
    }

    pub(super) fn len(&self, queues: QueuesId) -> usize {
        self.contents[queues as usize].len()
    }

    fn number(&mut self, mut contents: Vec<MessageId>, held: Group) -> QueuesId {
        let mut previous = None;
        contents.retain(|&message| {
            let channel = self.channel(message);
            let is_head = std::mem::replace(&mut previous, channel) != channel;
            !held.has_either(self.alphabet.ends(message))
                || is_head && channel.is_some_and(|channel| self.watched.contains(&channel))
        });
        self.contents.insert_full(contents).0 as QueuesId
    }
}
