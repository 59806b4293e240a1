//! A witness as a sequence diagram, with its messages numbered and some of them marked.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use tacit_engine::picture::sequence::{End, MAX_ROWS, Place, Row, Style};
use tacit_engine::picture::{Drawing, Easel, Label, Mark, caption};
use tacit_engine::wording;

use super::chart::cast;
use super::stage::{Stage, lifelines};
use crate::model::{Kind, Side, Step};
use crate::present::teller::{Teller, whole};

pub(super) struct Run {
    steps: Vec<Step>,
    /// By step, each with what is said of it.
    marks: IndexMap<usize, (Mark, Vec<String>)>,
    /// The keyword and the label of a frame around it all. In an `alt`, each step is a branch.
    frame: Option<[&'static str; 2]>,
    /// A line across, and how many steps come before it.
    pub(super) stop: Option<(usize, &'static str)>,
    /// Sentences in the style of messages.
    pub(super) explanations: Vec<String>,
}

impl Run {
    pub(super) fn new(steps: Vec<Step>) -> Self {
        Self { steps, marks: IndexMap::new(), frame: None, stop: None, explanations: Vec::new() }
    }

    pub(super) fn marking(mut self, step: usize, mark: Mark, remark: &str) -> Self {
        self.marks.entry(step).or_insert((mark, Vec::new())).1.push(remark.to_owned());
        self
    }

    pub(super) fn framed(self, keyword: &'static str, label: &'static str) -> Self {
        Self { frame: Some([keyword, label]), ..self }
    }

    pub(super) fn marking_last(self, remark: &str) -> Self {
        let last = self.steps.len().saturating_sub(1);
        self.marking(last, Mark::Fault, remark)
    }

    /// For each step, that of the other end of its message, if the run has it.
    fn partners(&self, teller: &Teller<'_>) -> Vec<Option<usize>> {
        let (mut partners, mut open) =
            (vec![None; self.steps.len()], FxHashMap::<_, VecDeque<_>>::default());
        for (index, step) in self.steps.iter().enumerate() {
            let (Some(side), message) = (step.side, teller.message(step.site)) else { continue };
            let other = if side == Side::Send { Side::Receive } else { Side::Send };
            match open.get_mut(&(message, other)).and_then(VecDeque::pop_front) {
                Some(first) => (partners[first], partners[index]) = (Some(index), Some(first)),
                None => open.entry((message, side)).or_default().push_back(index),
            }
        }
        partners
    }

    pub(super) fn draw(&self, teller: &Teller<'_>, easel: &mut Easel<'_>) -> Drawing {
        // The end of a long run is what matters, unless it is the start that is marked.
        let last_marked = self.marks.keys().max().map_or(self.steps.len(), |last| last + 1);
        let start = last_marked.saturating_sub(MAX_ROWS);
        let shown = start..self.steps.len().min(start + MAX_ROWS);
        let (mut stage, partners) =
            (participants(teller, &self.steps[shown.clone()], easel), self.partners(teller));
        let gap = |count, when| {
            let text = wording::count(count, &format!("{when} {}", teller.unit()));
            (count > 0).then(|| Row::Divider(Label::new(text).marked(Mark::Faint)))
        };
        stage.sequence.rows.extend(gap(start, "earlier"));
        stage.sequence.rows.extend(
            self.frame.map(|[keyword, label]| Row::Open(keyword.to_owned(), Label::new(label))),
        );

        let starts_arrow = |&index: &usize| {
            partners[index].is_none() || self.steps[index].side == Some(Side::Send)
        };
        let mut number = (0..start).filter(starts_arrow).count();
        for index in shown.clone() {
            self.between(index, &mut stage);
            let (step, partner) =
                (self.steps[index], partners[index].filter(|it| shown.contains(it)));
            let (own, location) =
                (teller.message(step.site), teller.system.location(whole(step.site)));
            let mut message = stage.message(own, location, Style::default(), easel);
            let ends = [message.from, message.to];
            number += usize::from(starts_arrow(&index));
            let marks =
                [Some(index), partner].into_iter().flatten().filter_map(|it| self.marks.get(&it));
            let mark = marks.map(|(mark, _)| *mark).max().unwrap_or_default();
            message.label = message.label.marked(mark);
            message.label.badge = starts_arrow(&index).then(|| number.to_string());
            stage.push(match (step.side.filter(|_| own.kind == Kind::Whole), partner) {
                (Some(Side::Send), _) => Row::Send(index, message),
                (Some(Side::Receive), Some(send)) => Row::Receive(send),
                _ => Row::Message(message),
            });
            let Some((mark, remarks)) = self.marks.get(&index) else { continue };
            let Some(place) = place(ends, step.side) else { continue };
            stage.push(Row::Note(
                place,
                easel.label(remarks.join("\n"), teller.system.location(step)).marked(*mark),
            ));
        }
        self.between(self.steps.len(), &mut stage);
        stage.sequence.rows.extend(gap(self.steps.len() - shown.end, "later"));

        let mut drawing = stage.finish();
        drawing.footnotes =
            self.explanations.iter().map(|it| caption(it.trim_end_matches('.'))).collect();
        drawing
            .footnotes
            .extend(self.steps.is_empty().then(|| "The run has no messages.".to_owned()));
        drawing
    }

    /// Adds what comes before a step.
    fn between(&self, index: usize, stage: &mut Stage<'_>) {
        if index == 1 && self.frame.is_some_and(|[keyword, _]| keyword == "alt") {
            stage.push(Row::Section(Label::default()));
        }
        let stop = self.stop.filter(|(before, _)| *before == index);
        stage.sequence.rows.extend(stop.map(|(_, text)| Row::Divider(Label::new(text))));
    }
}

/// For a remark on a message, or on one end of it. That is on the outside, clear of its slope.
fn place(ends: [End; 2], side: Option<Side>) -> Option<Place> {
    let beside = |own, other| if own < other { Place::LeftOf(own) } else { Place::RightOf(own) };
    Some(match (ends, side) {
        ([End::At(from), End::At(to)], None) => Place::Over(from, to),
        ([End::At(from), End::At(to)], Some(Side::Send)) => beside(from, to),
        ([End::At(from), End::At(to)], Some(Side::Receive)) => beside(to, from),
        ([End::At(own), _] | [_, End::At(own)], _) => Place::Over(own, own),
        _ => return None,
    })
}

/// Those that take part in some steps, in the order and under the names that their charts give them.
fn participants<'a>(teller: &Teller<'a>, steps: &[Step], easel: &mut Easel<'_>) -> Stage<'a> {
    let busy: IndexSet<_> =
        steps.iter().flat_map(|step| lifelines(teller.message(step.site))).collect();
    let charts: IndexMap<_, _> = steps.iter().map(|step| (step.site.chart, step.site)).collect();
    let mut casts: Vec<_> = charts
        .values()
        .map(|&site| teller.system.source_of(site))
        .map(|it| (it.0, cast(it.2)))
        .collect();
    // The chart that has the most of them has the best say in their order.
    casts.sort_by_key(|(_, cast)| std::cmp::Reverse(cast.len()));
    let mut stage = Stage::default();
    for (file, cast) in casts {
        for (name, (label, span)) in cast.into_iter().filter(|(name, _)| busy.contains(name)) {
            stage.enter(name, || easel.label(label, file.at(span)));
        }
    }
    stage
}
