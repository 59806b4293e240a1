//! Arrows to oneself that only remark on what a participant does in between.
//!
//! Documentation is full of them. Nobody else can see such a step, so a scenario that rests on
//! nothing more is true, but rarely a fault.

use tacit_engine::Shared;

use crate::model::{Block, Chart, Item, Kind, Message, System};

/// `None` if it has none. In a graph, or in an arm of a choice, such a step may be the decision itself.
pub fn without_asides(system: &System) -> Option<System> {
    let [chart] = &system.charts[..] else { return None };
    let body = Some(without(&chart.body, &chart.messages)).filter(|body| *body != chart.body)?;
    let charts = vec![Shared::new(Chart { messages: chart.messages.clone(), body })];
    Some(System { charts, ..system.clone() })
}

fn without(block: &[Item], messages: &[Message]) -> Block {
    let each = |blocks: &[Block]| blocks.iter().map(|block| without(block, messages)).collect();
    let keep = |item: &Item| match item {
        &Item::Message(it)
            if messages[it].kind == Kind::Whole && messages[it].from == messages[it].to =>
        {
            None
        }
        Item::Choice(arms)
            if arms.iter().filter(|arm| !arm.is_empty()).count() < 2 && !ends_early(arms) =>
        {
            Some(Item::Choice(each(arms)))
        }
        Item::Par(branches) => Some(Item::Par(each(branches))),
        Item::Loop(body) => Some(Item::Loop(without(body, messages))),
        Item::Frame(body) => Some(Item::Frame(without(body, messages))),
        other => Some(other.clone()),
    };
    block.iter().filter_map(keep).collect()
}

/// A `break` is an arm against all that follows it.
fn ends_early(arms: &[Block]) -> bool {
    arms.iter().any(|arm| arm.last() == Some(&Item::Stop))
}
