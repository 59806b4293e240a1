//! Small systems for the tests of the analyses.

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::Shared;

use crate::model::{
    Block, Chart, Event, Exits, Item, Kind, Message, Side, System, Tangle, items_in,
};

/// How many messages each chart lists.
pub const MESSAGES: usize = 5;

fn distinct(mut charts: Vec<usize>) -> Vec<usize> {
    charts.sort_unstable();
    charts.dedup();
    charts
}

fn exits(charts: usize, most: usize) -> impl Strategy<Value = Exits> {
    (vec(0..charts, 0..=most), prop::bool::weighted(0.7))
        .prop_map(|(charts, may_end)| Exits { charts: distinct(charts), may_end })
}

fn has_stop(block: &[Item]) -> bool {
    items_in(block).any(|item| matches!(item, Item::Stop | Item::Frame(_)))
}

pub fn block() -> impl Strategy<Value = Block> {
    let message = || (0..MESSAGES).prop_map(Item::Message);
    vec(message(), 0..=3).prop_recursive(2, 6, 2, move |block| {
        let par = |blocks: Vec<Block>| Item::Par(blocks.into_iter().filter(|it| !has_stop(it)).collect());
        let item = prop_oneof![
            6 => message(),
            2 => vec(block.clone(), 2).prop_map(Item::Choice),
            1 => block.clone().prop_map(Item::Loop),
            2 => vec(block.clone(), 2).prop_map(par),
            1 => block.clone().prop_map(Item::Frame),
            1 => block.prop_map(|taken| Item::Choice(vec![[taken, vec![Item::Stop]].concat(), Vec::new()])),
        ];
        vec(item, 1..=3)
    })
}

/// Nothing but messages and `par`, for the shortcuts that those get.
pub fn parallel_block() -> impl Strategy<Value = Block> {
    let messages = || vec((0..MESSAGES).prop_map(Item::Message), 0..=1);
    messages().prop_recursive(3, 6, 2, move |block| {
        (messages(), vec(block, 2))
            .prop_map(|(first, branches)| [first, vec![Item::Par(branches)]].concat())
    })
}

pub fn system<B: Strategy<Value = Block>>(
    block: fn() -> B,
    most: usize,
) -> impl Strategy<Value = System> {
    let message = (0..4_u8, 0..4_u8, 0..2_u8, prop::bool::weighted(0.05)).prop_map(
        |(from, to, label, is_lost)| {
            let kind = if is_lost { Kind::Lone(Side::Send) } else { Kind::Whole };
            Message::new(&format!("P{from}"), &format!("P{to}"), &format!("m{label}"))
                .with_kind(kind)
        },
    );
    (vec(message, MESSAGES), 1..=most).prop_flat_map(move |(messages, count)| {
        let charts = vec((block(), exits(count, most - 1)), count);
        (charts, vec(0..count, 1..=most.min(2))).prop_map(move |(charts, starts)| {
            let chart = |body| Shared::new(Chart { messages: messages.clone(), body });
            let (charts, exits) =
                charts.into_iter().map(|(body, next)| (chart(body), next)).unzip();
            System { charts, start: Exits::to(distinct(starts)), exits }
        })
    })
}

/// A `par` around P0, among other charts. Most labels are unique, so that it often gets lanes.
pub fn fan_out() -> impl Strategy<Value = System> {
    let drawn = vec((0..5_u8, 0..5_u8, any::<bool>(), prop::bool::weighted(0.9)), 10);
    (drawn, any::<[bool; 3]>(), vec(exits(3, 2), 3), 0..3_usize).prop_map(
        |(drawn, shape, exits, start)| {
            let message =
                |(index, &(peer, other, is_sent, is_unique)): (usize, &(u8, u8, bool, bool))| {
                    let [peer, other] =
                        [peer, if [0, 1, 3, 4].contains(&index) { 0 } else { other }]
                            .map(|it| format!("P{it}"));
                    let label = if is_unique { index.to_string() } else { String::new() };
                    if is_sent {
                        Message::new(&other, &peer, &label)
                    } else {
                        Message::new(&peer, &other, &label)
                    }
                };
            let messages: Vec<_> = drawn.iter().enumerate().map(message).collect();
            let items =
                |indices: &[usize]| Block::from_iter(indices.iter().copied().map(Item::Message));
            let second = if shape[0] {
                vec![Item::Choice(vec![items(&[3]), items(&[4, 5])])]
            } else {
                items(&[3, 5])
            };
            let par = vec![Item::Par(vec![items(&[1, 2]), second])];
            let main =
                [items(&[0][..usize::from(shape[1])]), par, items(&[6][..usize::from(shape[2])])]
                    .concat();
            let chart = |body| Shared::new(Chart { messages: messages.clone(), body });
            System {
                charts: [main, items(&[7]), items(&[8, 9])].map(chart).into(),
                start: Exits::to([start]),
                exits,
            }
        },
    )
}

/// A chart that is one tangle between two plain messages, and may follow itself.
pub fn tangled(most: usize) -> impl Strategy<Value = System> {
    let message = (0..3_u8, 0..3_u8, [0..4_usize, 0..4_usize], prop::bool::weighted(0.1));
    (vec(message, 3..=most + 2), vec((0..8_usize, 0..8_usize), 0..3), any::<bool>()).prop_map(
        |(drawn, orderings, repeats)| {
            let (mut messages, mut tangle) = (Vec::new(), Tangle::default());
            for (message, &(from, to, stages, is_found)) in drawn.iter().enumerate() {
                let kind = if is_found { Kind::Lone(Side::Receive) } else { Kind::Whole };
                messages.push(
                    Message::new(&format!("P{from}"), &format!("P{to}"), &format!("m{message}"))
                        .with_kind(kind),
                );
                let ends =
                    [Side::Send, Side::Receive].into_iter().zip(stages).skip(usize::from(is_found));
                let events =
                    ends.map(|(side, stage)| Event { message, side, stage, is_in_coregion: true });
                tangle.events.extend(events.filter(|_| message >= 2));
            }
            let place = |event: usize| {
                tangle.events.get(event).map(|it| (messages[it.message].end(it.side), it.stage))
            };
            tangle.orderings = orderings
                .into_iter()
                .filter(|&(a, b)| a < b && place(b).is_some() && place(a) == place(b))
                .collect();
            let body = vec![Item::Message(0), Item::Tangle(tangle.into()), Item::Message(1)];
            let exits = vec![Exits { charts: Vec::from_iter(repeats.then_some(0)), may_end: true }];
            System { exits, ..System::of_one(Chart { messages, body }) }
        },
    )
}

/// Builds one chart, numbering its messages as they are asked for.
pub fn one_chart(body: impl FnOnce(&mut dyn FnMut(&str, &str, &str) -> Item) -> Block) -> System {
    let mut messages = Vec::new();
    let body = body(&mut |from, to, label| {
        messages.push(Message::new(from, to, label));
        Item::Message(messages.len() - 1)
    });
    System::of_one(Chart { messages, body })
}
