//! Arcs that `arcskip` lands on a later row, past others.

use indexmap::IndexSet;

use crate::model::{Block, Item, Kind, Message, Side, items_in};
use crate::syntax::weave::{Mark, weave};

/// The rows on which an item starts and lands.
pub(super) type Rows = [usize; 2];

/// `None` if an arc is on its way across an arrow to everyone.
pub(super) fn in_row_order(items: Block, rows: &[Rows], messages: &[Message]) -> Option<Block> {
    if rows.iter().all(|[start, end]| start == end) {
        return Some(items);
    }
    let (mut lifelines, mut marks) = (IndexSet::new(), Vec::new());
    for (piece, (item, &[start, end])) in items.iter().zip(rows).enumerate() {
        let mut ends = IndexSet::new();
        for inner in items_in(std::slice::from_ref(item)) {
            let &Item::Message(message) = inner else { continue };
            let message = &messages[message];
            let sides = [Side::Send, Side::Receive]
                .into_iter()
                .take(if message.kind == Kind::Whole { 2 } else { 1 });
            ends.extend(sides.map(|side| (message.end(side), (inner == item).then_some(side))));
        }
        for (name, side) in ends {
            // What lands on a row comes before what starts there.
            let time =
                if side == Some(Side::Receive) && end > start { (end, 0) } else { (start, 1) };
            marks.push((
                time,
                Mark { piece, lifeline: lifelines.insert_full(name).0, stage: 0, side },
            ));
        }
    }
    marks.sort_by_key(|(time, _)| *time);
    let marks: Vec<_> =
        marks.into_iter().enumerate().map(|(stage, (_, mark))| Mark { stage, ..mark }).collect();
    let woven = weave(items.into_iter().map(|item| vec![item]).collect(), &marks, &[]);
    woven.straddled.is_empty().then_some(woven.block)
}
