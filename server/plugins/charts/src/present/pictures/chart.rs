//! One chart as a sequence diagram.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tacit_engine::picture::sequence::{MAX_ROWS, Message, Place, Row};
use tacit_engine::picture::{Drawing, Easel, Label, Mark};
use tacit_engine::{File, Span, wording};

use super::outline::{Line, Outline};
use super::stage::{Stage, lifelines};
use crate::model::{Item, MAX_PARTICIPANTS, Side, items_in};
use crate::syntax::{Anchor, Beside, ChartText, Diagram, Notation, Stroke, without_styling};

type Lines<'a> = [(Line<'a>, Option<Span>)];

/// By name and in order: what each participant is shown as, and where it is first written.
pub(super) type Cast<'a> = IndexMap<&'a str, (&'a str, Span), FxBuildHasher>;

pub(super) fn cast(text: &ChartText) -> Cast<'_> {
    let mut cast = Cast::default();
    let first = text.arrows.first();
    match first.and_then(|arrow| arrow.anchor.as_ref()) {
        Some(Anchor::Timeline(timeline, _)) => {
            cast.extend(
                timeline.instances.iter().map(|(name, span, _)| (&**name, (&**name, *span))),
            );
        }
        Some(Anchor::Lifelines(scope, _)) => {
            for slot in &scope.slots {
                cast.entry(&slot.instance).or_insert((&slot.instance, Span::empty(slot.offset)));
            }
        }
        _ => {}
    }
    let mut strokes = text.sketch.strokes.iter().peekable();
    for index in 0..=text.arrows.len() {
        while let Some((_, stroke, span)) = strokes.next_if(|(before, ..)| *before <= index) {
            if let Stroke::Member(name, shown) = stroke {
                cast.insert(name, (shown, *span));
            }
            for name in named_by(stroke) {
                cast.entry(name).or_insert((name, *span));
            }
        }
        for name in text.model.messages.get(index).into_iter().flat_map(lifelines) {
            cast.entry(name).or_insert((name, text.arrows[index].span));
        }
    }
    cast
}

fn named_by(stroke: &Stroke) -> impl Iterator<Item = &str> {
    let beside = if let Stroke::Note(beside, _) = stroke { Some(beside) } else { None };
    beside.into_iter().flat_map(ends)
}

fn ends(beside: &Beside) -> impl Iterator<Item = &str> {
    let names = match beside {
        Beside::Over(names) | Beside::Left(names) | Beside::Right(names) => &names[..],
        Beside::All => &[],
    };
    names.iter().map(|name| &**name)
}

pub(super) fn draw(
    file: File,
    diagram: &Diagram,
    text: &ChartText,
    easel: &mut Easel<'_>,
) -> Drawing {
    let is_z120 = diagram.notation == Notation::Z120;
    let lines =
        if is_z120 { Outline::as_understood(text) } else { Outline::as_written(text) }.lines;
    let places = lines.iter().enumerate().filter_map(|(index, it)| Some((index, file.at(it.1?))));
    let focus = if lines.len() > MAX_ROWS { easel.nearest(places).unwrap_or(0) } else { 0 };
    let start = focus.saturating_sub(MAX_ROWS / 2).min(lines.len().saturating_sub(MAX_ROWS));
    let (before, rest) = lines.split_at(start);
    let (shown, after) = rest.split_at(rest.len().min(MAX_ROWS));

    let (mut stage, cast) = (Stage::default(), cast(text));
    let has_all = lines.len() <= MAX_ROWS && cast.len() <= MAX_PARTICIPANTS;
    let busy = busy(text, shown);
    for (&name, &(label, span)) in cast.iter().filter(|(name, _)| has_all || busy.contains(*name)) {
        stage.enter(name, || easel.label(label, file.at(span)));
    }
    let is_message =
        |line: &&(Line<'_>, _)| matches!(line.0, Line::Message(_, None | Some(Side::Send), _));
    let gap = |lines: &Lines<'_>, noun| {
        let count = wording::count(lines.iter().filter(is_message).count(), noun);
        lines.first().map(|_| Row::Divider(Label::new(count).marked(Mark::Faint)))
    };
    stage.sequence.rows.extend(gap(before, "earlier message"));
    let mut ends = Ends::default();
    for &(line, span) in still_open(before).iter().chain(shown) {
        let mut label =
            |text: &str| span.map_or(Label::new(text), |it| easel.label(text, file.at(it)));
        let row = match line {
            Line::Open(keyword, text) => Row::Open(keyword.to_owned(), label(text)),
            Line::Section(text) => Row::Section(label(text)),
            Line::Close => Row::Close,
            Line::Divider(text) => Row::Divider(label(text)),
            Line::Note(beside, text) => match place(&stage, beside) {
                Some(place) => Row::Note(place, label(text)),
                None => Row::Divider(label(text)),
            },
            Line::Message(index, side, style) => {
                let location = file.at(text.arrows[index].span);
                let message = stage.message(&text.model.messages[index], location, style, easel);
                match side {
                    None => Row::Message(message),
                    Some(Side::Send) => Row::Send(ends.key(index, Side::Send), message),
                    Some(Side::Receive) => Row::Receive(ends.key(index, Side::Receive)),
                }
            }
        };
        stage.push(if diagram.notation == Notation::PlantUml { unstyled(row) } else { row });
    }
    stage.sequence.rows.extend(gap(after, "later message"));

    let is_empty = stage.sequence.rows.is_empty();
    let mut drawing = stage.finish();
    if !has_all {
        let total = wording::count(lines.iter().filter(is_message).count(), "message");
        let count = shown.iter().filter(is_message).count();
        drawing
            .footnotes
            .push(format!("This shows {count} of {total}, and only the participants of those."));
    }
    if items_in(&text.model.body).any(|item| *item == Item::Unknown) {
        let note = "Part of the chart has a mistake or is not analysed, and may be missing here.";
        drawing.footnotes.push(note.to_owned());
    } else if is_empty {
        drawing.footnotes.push("The chart has no messages.".to_owned());
    }
    drawing
}

fn unstyled(mut row: Row) -> Row {
    if let Row::Message(Message { label, .. }) | Row::Open(_, label) | Row::Section(label) =
        &mut row
    {
        label.text = without_styling(&label.text).replace("\\n", " ");
    }
    row
}

/// Pairs up the ends of messages, of which one may be drawn several times.
#[derive(Default)]
struct Ends {
    counts: FxHashMap<(usize, Side), usize>,
    keys: indexmap::IndexSet<(usize, usize)>,
}

impl Ends {
    fn key(&mut self, message: usize, side: Side) -> usize {
        let count = self.counts.entry((message, side)).or_default();
        *count += 1;
        self.keys.insert_full((message, *count)).0
    }
}

/// The participants that some lines need.
fn busy<'a>(text: &'a ChartText, lines: &Lines<'a>) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for (line, _) in lines {
        match *line {
            Line::Message(index, ..) => names.extend(lifelines(&text.model.messages[index])),
            Line::Note(beside, _) => names.extend(ends(beside)),
            _ => {}
        }
    }
    names
}

/// The frames that some lines leave open, each with the label of the section that it is in.
fn still_open<'a>(lines: &Lines<'a>) -> Vec<(Line<'a>, Option<Span>)> {
    let mut open = Vec::new();
    for &(line, span) in lines {
        match (line, open.last_mut()) {
            (Line::Open(..), _) => open.push((line, span)),
            (Line::Section(label), Some((Line::Open(_, own), at))) => (*own, *at) = (label, span),
            (Line::Close, _) => drop(open.pop()),
            _ => {}
        }
    }
    open.split_off(open.len().saturating_sub(MAX_ROWS))
}

fn place(stage: &Stage<'_>, beside: &Beside) -> Option<Place> {
    let indices = || ends(beside).filter_map(|name| stage.find(name));
    Some(match beside {
        Beside::Over(_) => Place::Over(indices().min()?, indices().max()?),
        Beside::Left(_) => Place::LeftOf(indices().min()?),
        Beside::Right(_) => Place::RightOf(indices().max()?),
        Beside::All => Place::Over(0, stage.sequence.participants.len().checked_sub(1)?),
    })
}
