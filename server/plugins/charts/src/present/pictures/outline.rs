//! A chart as a flat list of rows, which is cheap even for one that is far too long to draw.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use tacit_engine::Span;
use tacit_engine::picture::sequence::Style;

use crate::model::{Chart, Item, Kind, Side, Tangle, items_in};
use crate::syntax::{Beside, ChartText, Stroke};

/// Blocks that only colour or group what is in them.
const UNFRAMED: [&str; 3] = ["", "rect", "box"];

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    /// By its index. It has a side if the other end is on another line.
    Message(usize, Option<Side>, Style),
    Open(&'a str, &'a str),
    Section(&'a str),
    Close,
    Note(&'a Beside, &'a str),
    Divider(&'a str),
}

pub(super) struct Outline<'a> {
    text: &'a ChartText,
    pub(super) lines: Vec<(Line<'a>, Option<Span>)>,
    style: Style,
}

impl<'a> Outline<'a> {
    fn new(text: &'a ChartText) -> Self {
        Self { text, lines: Vec::new(), style: Style::default() }
    }

    /// With its blocks and notes as they are written.
    pub(super) fn as_written(text: &'a ChartText) -> Self {
        let (mut outline, chart) = (Self::new(text), &*text.model);
        // Messages that take time may arrive in another order than they are written in. So the
        // model fills the places of those that it has.
        let mut leaves = items_in(&chart.body).filter(|item| messages_of(item).next().is_some());
        let mut is_in_model = vec![false; chart.messages.len()];
        items_in(&chart.body).flat_map(messages_of).for_each(|index| is_in_model[index] = true);
        let (mut strokes, mut framed, mut ahead) =
            (text.sketch.strokes.iter().peekable(), Vec::new(), 0);
        for (index, is_in_model) in is_in_model.into_iter().map(Some).chain([None]).enumerate() {
            while let Some((_, stroke, span)) = strokes.next_if(|(before, ..)| *before <= index) {
                outline.stroke(stroke, *span, &mut framed);
            }
            match is_in_model {
                Some(true) if ahead > 0 => ahead -= 1,
                Some(true) => {
                    let Some(leaf) = leaves.next() else { continue };
                    ahead = messages_of(leaf).count() - 1;
                    outline.item(leaf);
                }
                Some(false) => outline.message(index, None),
                None => {}
            }
        }
        outline
    }

    /// With its blocks as they are understood, for a notation that does not write them in order.
    pub(super) fn as_understood(text: &'a ChartText) -> Self {
        let mut outline = Self::new(text);
        text.model.body.iter().for_each(|item| outline.item(item));
        outline
    }

    /// `framed` says of each open block whether it is drawn.
    fn stroke(&mut self, stroke: &'a Stroke, span: Span, framed: &mut Vec<bool>) {
        let line = match stroke {
            Stroke::Open(keyword, label) => {
                framed.push(!UNFRAMED.contains(&&**keyword));
                (framed.last() == Some(&true)).then_some(Line::Open(keyword, label))
            }
            Stroke::Section(label) => {
                (framed.last() == Some(&true)).then_some(Line::Section(label))
            }
            Stroke::Close => (framed.pop() == Some(true)).then_some(Line::Close),
            Stroke::Note(beside, text) => Some(Line::Note(beside, text)),
            Stroke::Divider(text) => Some(Line::Divider(text)),
            Stroke::Member(..) => None,
            Stroke::Style(style) => return self.style = *style,
        };
        self.lines.extend(line.map(|line| (line, Some(span).filter(|it| !it.range().is_empty()))));
    }

    fn message(&mut self, index: usize, side: Option<Side>) {
        let span = self.text.arrows[index].span_of(side);
        self.lines.push((Line::Message(index, side, self.style), Some(span)));
    }

    fn item(&mut self, item: &'a Item) {
        match item {
            Item::Message(index) => self.message(*index, None),
            Item::Tangle(tangle) => self.tangle(tangle),
            Item::Choice(blocks) => match &blocks[..] {
                [] => self.lines.push((Line::Divider("no run gets past here"), None)),
                [_, last] if last.is_empty() => self.frame("opt", &blocks[..1]),
                _ => self.frame("alt", blocks),
            },
            Item::Loop(_) => self.frame("loop", item.blocks()),
            Item::Par(blocks) => self.frame("par", blocks),
            Item::Frame(_) => self.frame("ref", item.blocks()),
            Item::Stop => self.lines.push((Line::Divider("the chart ends here"), None)),
            Item::Unknown => self.lines.push((Line::Divider("not analysed"), None)),
        }
    }

    fn frame(&mut self, keyword: &'a str, blocks: &'a [Vec<Item>]) {
        for (index, block) in blocks.iter().enumerate() {
            let first = block.iter().flat_map(messages_of).next();
            let branch = first.and_then(|message| self.text.arrows[message].branch);
            let span = branch.map(|branch| self.text.branches[branch].span);
            let line = if index == 0 { Line::Open(keyword, "") } else { Line::Section("") };
            self.lines.push((line, span.filter(|_| !["par", "ref"].contains(&keyword))));
            block.iter().for_each(|item| self.item(item));
        }
        self.lines.extend(blocks.first().map(|_| (Line::Close, None)));
    }

    fn tangle(&mut self, tangle: &Tangle) {
        let chart = &*self.text.model;
        self.lines.extend(tangle.has_coregion().then_some((Line::Open("coregion", ""), None)));
        for event in in_order(tangle, chart).into_iter().map(|index| tangle.events[index]) {
            let is_whole = chart.messages[event.message].kind == Kind::Whole;
            self.message(event.message, is_whole.then_some(event.side));
        }
        self.lines.extend(tangle.has_coregion().then_some((Line::Close, None)));
    }
}

/// Those of an item that holds no block, each once.
fn messages_of(item: &Item) -> impl Iterator<Item = usize> {
    let mut messages = smallvec::SmallVec::<usize, 1>::new();
    match item {
        Item::Message(index) => messages.push(*index),
        Item::Tangle(tangle) => messages.extend(tangle.events.iter().map(|event| event.message)),
        _ => {}
    }
    messages.sort_unstable();
    messages.dedup();
    messages.into_iter()
}

/// Each event after those that it waits for, with receives as early as they can be. Events that
/// wait for each other keep the order of their lifelines, so that an arrow points up.
fn in_order(tangle: &Tangle, chart: &Chart) -> Vec<usize> {
    let (graph, count) = (tangle.event_graph(&chart.messages), tangle.events.len());
    let predecessors = tangle.predecessors(&chart.messages);
    let mut waits: Vec<_> =
        graph.node_indices().map(|it| graph.neighbors_directed(it, Incoming).count()).collect();
    let entry = |event: usize| {
        Reverse((tangle.events[event].side == Side::Send, tangle.events[event].message, event))
    };
    let mut ready: BinaryHeap<_> = (0..count).filter(|&it| waits[it] == 0).map(entry).collect();
    // Those that wait for nothing but their send.
    let mut early: Vec<_> = (0..count).filter(|&it| predecessors[it].is_empty()).collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; count]);
    let mut rest = 0..count;
    while let Some(event) =
        ready.pop().map(|it| it.0.2).or_else(|| early.pop()).or_else(|| rest.next())
    {
        if std::mem::replace(&mut is_placed[event], true) {
            continue;
        }
        order.push(event);
        for next in graph.neighbors(NodeIndex::new(event)).map(NodeIndex::index) {
            waits[next] -= 1;
            ready.extend((waits[next] == 0).then(|| entry(next)));
            early.extend(
                (waits[next] == 1 && predecessors[next].iter().all(|&it| is_placed[it]))
                    .then_some(next),
            );
        }
    }
    order
}
