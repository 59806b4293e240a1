//! Keeps a fan-out from being interleaved, by giving its hub a lane for each branch.
//!
//! A lane is a made-up participant. The hub starts it before the `par` and waits for it after,
//! with made-up messages, and then the branches share nobody. That changes no finding if the
//! made-up messages tell nobody anything new, which holds when:
//!
//! - the hub is sure that the `par` comes next;
//! - each of its messages in there is drawn nowhere else;
//! - it can always tell when a branch has ended;
//! - no two branches use the same queue.

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::Shared;

use super::alphabet::{Alphabet, Group, MessageId, Participant};
use crate::model::{Block, Chart, Item, Side, Site, System, items_in};

/// The bodies of a system's charts, with lanes where they are possible. It adds those to `alphabet`.
pub(super) fn with_lanes(system: &System, alphabet: &mut Alphabet) -> Vec<Block> {
    let mut uses = FxHashMap::<MessageId, usize>::default();
    for (chart, drawn) in system.charts.iter().enumerate() {
        alphabet
            .for_each_in(chart, &drawn.body, &mut |message| *uses.entry(message).or_default() += 1);
    }
    let unique =
        uses.into_iter().filter(|&(_, uses)| uses == 1).map(|(message, _)| message).collect();
    let mut splitter = Splitter { alphabet, unique, chart: 0 };
    let body = |(chart, drawn): (usize, &Shared<Chart>)| {
        let comes_only_first = system.start.charts == [chart]
            && !system.exits.iter().any(|it| it.charts.contains(&chart));
        splitter.chart = chart;
        splitter
            .block(&drawn.body, if comes_only_first { Group::EVERYONE } else { Group::default() })
    };
    system.charts.iter().enumerate().map(body).collect()
}

struct Splitter<'a> {
    alphabet: &'a mut Alphabet,
    unique: FxHashSet<MessageId>,
    chart: usize,
}

fn may_leave(block: &[Item]) -> bool {
    items_in(block).any(|item| matches!(item, Item::Stop | Item::Unknown))
}

impl Splitter<'_> {
    fn message(&self, message: usize) -> MessageId {
        self.alphabet.at(Site { chart: self.chart, message })
    }

    fn participants(&self, block: &[Item]) -> Group {
        self.alphabet.participants_in(self.chart, block)
    }

    /// `sure` has those whose own messages so far tell them that the run comes to this block.
    fn block(&mut self, block: &[Item], mut sure: Group) -> Block {
        let mut rewritten = Block::new();
        for item in block {
            let (alone, nobody) = (std::slice::from_ref(item), Group::default());
            let mut left_unsure = self.participants(alone);
            match item {
                Item::Message(message) => {
                    let message = self.message(*message);
                    left_unsure = nobody;
                    if self.unique.contains(&message) {
                        sure = sure.with(self.alphabet.ends(message));
                    }
                    rewritten.push(item.clone());
                }
                Item::Choice(branches) => {
                    rewritten.push(Item::Choice(
                        branches.iter().map(|it| self.block(it, nobody)).collect(),
                    ));
                }
                Item::Loop(body) => rewritten.push(Item::Loop(self.block(body, nobody))),
                Item::Frame(body) => rewritten.push(Item::Frame(self.block(body, sure))),
                Item::Par(branches) if let Some(hubs) = self.hubs(branches, sure) => {
                    left_unsure = left_unsure.without(hubs);
                    rewritten.extend(self.split(branches, hubs));
                }
                _ => rewritten.push(item.clone()),
            }
            sure = if may_leave(alone) { nobody } else { sure.without(left_unsure) };
        }
        rewritten
    }

    /// Those in several branches, if they can all be given lanes.
    fn hubs(&self, branches: &[Block], sure: Group) -> Option<Group> {
        let members: Vec<_> = branches.iter().map(|branch| self.participants(branch)).collect();
        let (mut seen, mut hubs) = (Group::default(), Group::default());
        for &group in &members {
            hubs = hubs.union(seen.intersection(group));
            seen = seen.union(group);
        }
        let lanes: u32 = members.iter().map(|group| group.intersection(hubs).count()).sum();
        let fits =
            |hub| branches.iter().all(|branch| !may_leave(branch) && self.can_follow(hub, branch));
        (hubs.is_subset(sure)
            && !self.share_a_queue(branches)
            && self.alphabet.has_room_for(lanes as usize)
            && hubs.members().all(fits))
        .then_some(hubs)
    }

    fn share_a_queue(&self, branches: &[Block]) -> bool {
        let (mut owners, mut is_shared) = (FxHashMap::default(), false);
        for (index, branch) in branches.iter().enumerate() {
            self.alphabet.for_each_in(self.chart, branch, &mut |message| {
                let channel = self.alphabet.queued(message).map(|queued| queued.channel);
                is_shared |= channel.is_some_and(|it| *owners.entry(it).or_insert(index) != index);
            });
        }
        is_shared
    }

    /// Whether a hub's messages in a block are all unique, and tell it when the block has ended.
    fn can_follow(&self, hub: Participant, block: &[Item]) -> bool {
        let opens_with_hub = |branch: &Block| {
            let [Item::Message(first), ..] = branch[..] else { return false };
            let first = self.message(first);
            let send = self.alphabet.queued(first).filter(|queued| queued.side == Side::Send);
            self.alphabet.involves(first, hub) || send.is_some_and(|send| send.channel[1] == hub)
        };
        block.iter().all(|item| match item {
            _ if !self.participants(std::slice::from_ref(item)).has(hub) => true,
            Item::Message(message) => self.unique.contains(&self.message(*message)),
            Item::Choice(branches) => {
                branches.iter().all(|it| opens_with_hub(it) && self.can_follow(hub, it))
            }
            _ => false,
        })
    }

    fn split(&mut self, branches: &[Block], hubs: Group) -> Block {
        let (mut starts, mut waits) = (Block::new(), Block::new());
        for branch in branches {
            let mut messages = Vec::new();
            self.alphabet.for_each_in(self.chart, branch, &mut |message| messages.push(message));
            for hub in self.participants(branch).intersection(hubs).members() {
                let lane = self.alphabet.add_lane(hub, &messages);
                starts.push(Item::Message(self.alphabet.make_up(self.chart, [hub, lane])));
                waits.push(Item::Message(self.alphabet.make_up(self.chart, [lane, hub])));
            }
        }
        [starts, vec![Item::Par(branches.to_vec())], waits].concat()
    }
}
