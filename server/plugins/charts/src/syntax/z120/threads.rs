//! Joins the two ends of each message of one scope, and weaves the scope into a block.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::basic::{Basic, Entry, EntryKind, EventText, Key};
use crate::codes;
use crate::model::{Block, Item, Kind, Message, Side};
use crate::syntax::canvas::Canvas;
use crate::syntax::weave::{Mark, weave};
use crate::syntax::{Anchor, Arrow};

const MAX_COREGION: usize = 256;
const GATES: &str = "a message into or out of an inline expression or a reference is not analysed";

/// What must be known of a scope to add a message to it.
#[derive(Debug)]
pub struct Lifelines {
    /// In the order of their lifelines.
    pub slots: Vec<Slot>,
    /// Where a new instance can be written, if the scope is a whole chart.
    pub foot: Option<usize>,
    /// The end of the chart's last `inst`.
    pub declarations_end: Option<usize>,
    pub has_old_heads: bool,
}

/// A place where an event of an instance can be written.
#[derive(Debug)]
pub struct Slot {
    pub instance: Box<str>,
    /// The place in the scope of what comes right before it on the lifeline, if anything does.
    pub after: Option<usize>,
    pub offset: usize,
    pub needs_prefix: bool,
}

fn key<'a>(chart: &Basic<'a>, entry: &Entry<'_>, event: &EventText<'a>) -> Key<'a> {
    let mut key = [chart.instances[entry.instance], event.other, event.name, event.number];
    key.swap(0, usize::from(event.side == Side::Receive));
    key
}

fn ends<'a>(chart: &Basic<'a>) -> FxHashMap<(Key<'a>, Side), usize> {
    let mut ends = FxHashMap::default();
    for entry in chart.scopes.iter().flat_map(|scope| &scope.entries) {
        if let EntryKind::Event(event) = &entry.kind {
            *ends.entry((key(chart, entry, event), event.side)).or_default() += 1;
        }
    }
    ends
}

pub(super) struct Threads<'a, 'b> {
    chart: &'b Basic<'a>,
    entries: &'b [Entry<'a>],
    /// The entries of the receives that no send has been found for yet.
    receives: IndexMap<Key<'a>, VecDeque<usize>>,
    pieces: Vec<Block>,
    marks: Vec<Mark>,
    /// The mark of each entry that has one.
    marks_of: FxHashMap<usize, usize>,
    /// The piece and the index of each message.
    messages: Vec<(usize, usize)>,
    /// The piece of each block.
    blocks: IndexMap<usize, usize>,
    /// The entries of sends that have no receive here.
    unmatched: Vec<usize>,
}

impl<'a, 'b> Threads<'a, 'b> {
    pub(super) fn new(chart: &'b Basic<'a>, scope: usize) -> Self {
        let (entries, mut receives) =
            (&chart.scopes[scope].entries, IndexMap::<_, VecDeque<_>>::new());
        for (index, entry) in entries.iter().enumerate() {
            if let EntryKind::Event(event) = &entry.kind
                && event.side == Side::Receive
                && chart.instances.contains(event.other)
            {
                receives.entry(key(chart, entry, event)).or_default().push_back(index);
            }
        }
        let (pieces, marks, marks_of, messages, blocks, unmatched) = Default::default();
        Self { chart, entries, receives, pieces, marks, marks_of, messages, blocks, unmatched }
    }

    fn mark(&mut self, entry: usize, piece: usize, side: Option<Side>) {
        let Entry { instance: lifeline, stage, .. } = self.entries[entry];
        self.marks_of.insert(entry, self.marks.len());
        self.marks.push(Mark { piece, lifeline, stage, side });
    }

    pub(super) fn block(&mut self, entry: usize, block: usize, lower: impl FnOnce() -> Block) {
        let piece = *self.blocks.entry(block).or_insert(self.pieces.len());
        self.pieces.extend((piece == self.pieces.len()).then(lower));
        self.mark(entry, piece, None);
    }

    fn event_at(&self, entry: usize) -> Option<&'b EventText<'a>> {
        if let EntryKind::Event(event) = &self.entries[entry].kind { Some(event) } else { None }
    }

    fn message(&self, entry: usize, event: &EventText<'a>) -> Message {
        let [from, to, name, _] = key(self.chart, &self.entries[entry], event);
        let is_bare = event.parameters.trim_matches(['(', ')', ' ']).is_empty();
        Message::new(
            from,
            to,
            &if is_bare { name.to_owned() } else { format!("{name}{}", event.parameters) },
        )
    }

    pub(super) fn event(&mut self, entry: usize, event: &EventText<'a>, canvas: &mut Canvas) {
        let (piece, mut message, mut arrow) =
            (self.pieces.len(), self.message(entry, event), Arrow::at(event.span));
        match self.chart.instances.get_index_of(event.other) {
            None if ["reference", "inline"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(event.other)) =>
            {
                self.pieces.push(vec![canvas.unsupported(event.span, GATES)]);
                return self.mark(entry, piece, None);
            }
            None => message.kind = Kind::Lone(event.side),
            Some(_) if event.side == Side::Receive => return,
            Some(lifeline) if event.is_creation => {
                self.marks.push(Mark { piece, lifeline, stage: 0, side: Some(Side::Receive) })
            }
            Some(_) => {
                let receives = self.receives.get_mut(&key(self.chart, &self.entries[entry], event));
                let Some(receive) = receives.and_then(VecDeque::pop_front) else {
                    return self.unmatched.push(entry);
                };
                arrow.receive = self.event_at(receive).map_or(arrow.span, |it| it.span);
                self.mark(receive, piece, Some(Side::Receive));
            }
        }
        self.mark(entry, piece, Some(event.side));
        let item = canvas.number(message, arrow);
        if let Item::Message(message) = item {
            self.messages.push((piece, message));
        }
        self.pieces.push(vec![item]);
    }

    /// Returns whether there was any.
    fn report_unmatched(&mut self, canvas: &mut Canvas) -> bool {
        let mut unmatched = std::mem::take(&mut self.unmatched);
        unmatched.extend(self.receives.values().flatten());
        for &entry in &unmatched {
            let Some(event) = self.event_at(entry) else { continue };
            let other = if event.side == Side::Send { Side::Receive } else { Side::Send };
            let ends = self.chart.ends.get_or_init(|| ends(self.chart));
            let count = |side| ends.get(&(key(self.chart, &self.entries[entry], event), side));
            // If the chart as a whole has both ends, one is in another scope.
            match count(other) >= count(event.side) {
                true => canvas.unsupported(event.span, GATES),
                false => canvas.unmatched(&self.message(entry, event), event.side, event.span),
            };
        }
        !unmatched.is_empty()
    }

    /// The pairs of marks that `before` and `after` put in order.
    fn orderings(&self, canvas: &mut Canvas) -> Vec<(usize, usize)> {
        let events = || {
            (0..self.entries.len())
                .filter_map(|entry| Some((*self.marks_of.get(&entry)?, self.event_at(entry)?)))
        };
        let labelled: FxHashMap<_, _> =
            events().filter_map(|(mark, event)| Some((event.label?, mark))).collect();
        let mut orderings = Vec::new();
        for (own, (label, is_before)) in
            events().flat_map(|(mark, it)| it.orderings.iter().map(move |order| (mark, order)))
        {
            let pair = labelled
                .get(label.text)
                .map(|&other| if *is_before { (own, other) } else { (other, own) });
            match pair.map(|(first, second)| (first, second, self.marks[first], self.marks[second]))
            {
                Some((first, second, a, b)) if (a.lifeline, a.stage) == (b.lifeline, b.stage) => {
                    orderings.push((first, second))
                }
                Some((_, _, a, b)) if a.lifeline == b.lifeline && a.stage < b.stage => {}
                _ => {
                    let message = "an ordering is analysed only between messages in one coregion\nThe chart is checked without it.";
                    canvas.report(codes::UNSUPPORTED, label.span, message);
                }
            }
        }
        orderings
    }

    pub(super) fn finish(mut self, foot: Option<usize>, canvas: &mut Canvas) -> Block {
        let mut sizes = FxHashMap::<_, usize>::default();
        for (index, entry) in self.entries.iter().enumerate() {
            let size = sizes.entry((entry.instance, entry.stage)).or_default();
            *size += 1;
            if let Some(event) = self.event_at(index).filter(|_| *size > MAX_COREGION) {
                return vec![canvas.unsupported(
                    event.span,
                    "a coregion of more than 256 messages is not analysed",
                )];
            }
        }
        let has_unmatched = self.report_unmatched(canvas);
        let orderings = self.orderings(canvas);
        let mut woven = weave(std::mem::take(&mut self.pieces), &self.marks, &orderings);
        let straddled: FxHashSet<_> = woven.straddled.iter().collect();
        for (&block, _) in self.blocks.iter().filter(|(_, piece)| straddled.contains(piece)) {
            canvas.unsupported(
                self.chart.blocks[block].1,
                "a message is on its way across this, which is not analysed",
            );
        }
        let slot = |(index, entry): (usize, &Entry<'_>)| Slot {
            instance: self.chart.instances[entry.instance].into(),
            after: self.marks_of.get(&index).map(|&mark| woven.places[self.marks[mark].piece]),
            offset: entry.end,
            needs_prefix: entry.needs_prefix,
        };
        let Basic { declarations_end, has_old_heads, .. } = *self.chart;
        let slots = self.entries.iter().enumerate().map(slot).collect();
        let lifelines = Arc::new(Lifelines { slots, foot, declarations_end, has_old_heads });
        for (piece, message) in self.messages {
            canvas.arrows[message].anchor =
                Some(Anchor::Lifelines(lifelines.clone(), woven.places[piece]));
        }
        if has_unmatched {
            woven.block.insert(0, Item::Unknown);
        }
        woven.block
    }
}
