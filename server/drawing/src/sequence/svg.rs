//! A sequence diagram as SVG, row by row.

use std::collections::HashMap;

use super::columns::Columns;
use super::{End, Message, Place, Row, Sequence};
use crate::canvas::{Area, Block, Canvas, HEAD_LENGTH, Pen, Point, Stretch};
use crate::words::Font;
use crate::{Label, Mark};

const LABEL_ROOM: f32 = 280.0;
const MAX_LABEL_LINES: usize = 5;
const MAX_NOTE_LINES: usize = 12;
const LOOP_WIDTH: f32 = 26.0;
/// For the slope of a message that takes time.
const SLOPE_ROOM: f32 = 56.0;
const NOTE_OVERHANG: f32 = 24.0;
/// A diagram that is taller has its participants at the foot too.
const TALL: f32 = 560.0;

fn block_of(row: &Row) -> Option<Block<'_>> {
    Some(match row {
        Row::Message(message) | Row::Send(_, message) => {
            Block::new(&message.label, LABEL_ROOM, MAX_LABEL_LINES)
        }
        Row::Note(place, label) => {
            let is_wide = matches!(place, Place::Over(first, last) if first != last);
            Block::new(label, if is_wide { 380.0 } else { 220.0 }, MAX_NOTE_LINES)
        }
        Row::Open(_, label) | Row::Section(label) | Row::Divider(label) => {
            Block::new(label, 420.0, 2)
        }
        Row::Receive(_) | Row::Close => return None,
    })
}

pub(crate) fn svg(sequence: &Sequence) -> Canvas {
    let rows = sequence.tidy_rows();
    let blocks: Vec<_> = rows.iter().map(|row| block_of(row)).collect();
    let heads: Vec<_> =
        sequence.participants.iter().map(|it| Block::in_font(it, Font::Bold, 170.0, 3)).collect();
    let widths: Vec<_> = heads.iter().map(|head| (head.width + 24.0).max(64.0)).collect();
    let mut columns = Columns::new(&widths, 24.0);
    for (row, block) in rows.iter().zip(&blocks) {
        let width = block.as_ref().map_or(0.0, |block| block.width);
        match &**row {
            Row::Message(message) => columns.message(message, width + extra_room(message)),
            Row::Send(_, message) => {
                columns.message(message, width + extra_room(message) + SLOPE_ROOM);
            }
            Row::Note(place, _) => columns.note(*place, width + 40.0, NOTE_OVERHANG + 12.0),
            _ => {}
        }
    }

    let head_height = heads.iter().map(|head| head.height).fold(16.0, f32::max) + 16.0;
    let (back, front, frames, departures, arrivals) = Default::default();
    let (columns, top) = (columns.solve(), head_height + 12.0);
    let mut painter = Painter { columns, top, back, front, frames, departures, arrivals };
    rows.iter().zip(&blocks).for_each(|(row, block)| painter.row(row, block.as_ref()));
    painter.join_ends();

    let (mut canvas, bottom) = (Canvas::default(), painter.top + 6.0);
    for ((head, width), &x) in heads.iter().zip(widths).zip(&painter.columns[1..]) {
        canvas.lines("rule", &[[x, head_height], [x, bottom]], Pen::THIN);
        for top in [Some(0.0), (bottom > TALL).then_some(bottom)].into_iter().flatten() {
            canvas.element(head, |canvas| {
                let area = Area::new([x - width / 2.0, top], [width, head_height]);
                canvas.rectangle("card", area, 6.0, head.label.mark.pen());
                canvas.centred_block("", head, [x, top + (head_height - head.height) / 2.0]);
            });
        }
    }
    canvas.append(painter.back);
    canvas.append(painter.front);
    canvas
}

/// What a message needs between two lifelines, besides the width of its label.
fn extra_room(message: &Message) -> f32 {
    match (message.from, message.to) {
        (End::At(from), End::At(to)) if from == to => LOOP_WIDTH + 24.0,
        (End::At(_), End::At(_)) if !message.style.is_lost => 32.0,
        _ => 56.0,
    }
}

struct Frame<'a> {
    keyword: &'a str,
    /// The top and the label of each.
    sections: Vec<(f32, &'a Block<'a>)>,
    /// The leftmost and the rightmost of what is in it.
    extent: Option<[f32; 2]>,
}

struct Painter<'a> {
    columns: Vec<f32>,
    /// Of the next row.
    top: f32,
    /// Lines that labels may cover.
    back: Canvas,
    front: Canvas,
    frames: Vec<Frame<'a>>,
    /// With the key, and the point at which its slope starts.
    departures: Vec<(usize, &'a Message, Point)>,
    arrivals: HashMap<usize, f32>,
}

impl<'a> Painter<'a> {
    fn row(&mut self, row: &'a Row, block: Option<&'a Block<'a>>) {
        match (row, block) {
            (Row::Message(message), Some(block)) if message.from == message.to => {
                self.own_message(message, block);
            }
            (Row::Message(message), Some(block)) => self.message(message, block),
            (Row::Send(key, message), Some(block)) => self.send(*key, message, block),
            (Row::Receive(key), _) => {
                self.arrivals.insert(*key, self.top + 8.0);
                self.top += 20.0;
            }
            (Row::Note(place, _), Some(block)) => self.note(*place, block),
            (Row::Open(keyword, _), Some(block)) => {
                self.frames.push(Frame {
                    keyword,
                    sections: vec![(self.top, block)],
                    extent: None,
                });
                self.top += block.height.max(16.0) + 12.0;
            }
            (Row::Section(_), Some(block)) => {
                self.frames
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.sections.push((self.top, block)));
                self.top += block.height + 10.0;
            }
            (Row::Divider(_), Some(block)) => self.divider(block),
            _ => self.close(),
        }
    }

    fn cover(&mut self, one: f32, other: f32) {
        if let Some(Frame { extent, .. }) = self.frames.last_mut() {
            let [left, right] = extent.unwrap_or([one; 2]);
            *extent = Some([left.min(one).min(other), right.max(one).max(other)]);
        }
    }

    /// Where a message starts and ends. An end that is outside is near the other.
    fn ends(&self, message: &Message, width: f32) -> [f32; 2] {
        let [from, to] = message.columns().map(|column| self.columns[column]);
        let reach = (width + 36.0).copysign(to - from);
        match (message.from, message.to) {
            (End::At(_), End::At(_)) if message.style.is_lost && from != to => {
                [from, to - 18.0_f32.copysign(reach)]
            }
            (End::At(_), End::At(_)) => [from, to],
            (End::At(_), _) => [from, from + reach],
            _ => [to - reach, to],
        }
    }

    fn message(&mut self, message: &Message, block: &Block<'_>) {
        let ([from, to], top) = (self.ends(message, block.width), self.top);
        let (middle, y) = ((from + to) / 2.0, top + block.height.max(6.0) + 4.0);
        self.front.element(block, |canvas| {
            let area = Area::new([from.min(to), top], [(to - from).abs(), y - top + 5.0]);
            canvas.rectangle("hit", area, 0.0, Pen::THIN);
            backing(canvas, block, [middle - block.width / 2.0, top]);
            canvas.centred_block("tinted", block, [middle, top]);
            let start = match message.style.is_two_way {
                true => canvas.head([to, y], [from, y], pen(message)),
                false => [from, y],
            };
            arrow(canvas, message, &[start, [to, y]]);
            if !matches!(message.from, End::At(_)) {
                canvas.disc("solid", [from, y], 3.5);
            }
        });
        self.cover(from, to);
        self.top = y + 12.0;
    }

    fn own_message(&mut self, message: &Message, block: &Block<'_>) {
        let (x, top) = (self.columns[message.columns()[0]], self.top + 4.0);
        let (right, bottom) = (x + LOOP_WIDTH, top + block.height.max(16.0));
        self.front.element(block, |canvas| {
            let turn = |y: f32, to: Point| Stretch::Curve([[right, y], [right, y], to]);
            let stretches = [
                Stretch::Line([right - 6.0, top]),
                turn(top, [right, top + 6.0]),
                Stretch::Line([right, bottom - 6.0]),
                turn(bottom, [right - 6.0, bottom]),
            ];
            canvas.path("line", [x, top], &stretches, pen(message));
            arrow(canvas, message, &[[right - 6.0, bottom], [x, bottom]]);
            canvas.block("tinted", block, [right + 8.0, top]);
        });
        self.cover(x, right + block.width + 4.0);
        self.top = bottom + 14.0;
    }

    fn send(&mut self, key: usize, message: &'a Message, block: &Block<'_>) {
        let ([from, to], top) = (self.ends(message, block.width), self.top);
        let y = top + block.height.max(6.0) + 4.0;
        let bend = from + (block.width + 20.0).copysign(to - from);
        self.front.element(block, |canvas| {
            let corner = [from.min(bend) + 10.0, top];
            backing(canvas, block, corner);
            canvas.block("tinted", block, corner);
            canvas.lines("line", &[[from, y], [bend, y]], pen(message));
        });
        self.departures.push((key, message, [bend, y]));
        self.cover(from, if from == to { bend } else { to });
        self.top = y + 8.0;
    }

    /// Draws the slopes of the messages that take time.
    fn join_ends(&mut self) {
        for &(key, message, bend) in &self.departures {
            let [from, to] = message.columns().map(|column| self.columns[column]);
            let Label { mark, target, .. } = message.label;
            self.back.group(mark, target, |canvas| match self.arrivals.get(&key) {
                Some(&y) if from == to => arrow(canvas, message, &[bend, [bend[0], y], [to, y]]),
                Some(&y) => {
                    let last_bend = [to - 16.0_f32.copysign(to - from), y];
                    arrow(canvas, message, &[bend, last_bend, [to, y]]);
                }
                None => {
                    let tip = [bend[0] + (HEAD_LENGTH * 3.0).copysign(to - from), bend[1]];
                    arrow(canvas, message, &[bend, tip]);
                }
            });
        }
    }

    fn note(&mut self, place: Place, block: &Block<'_>) {
        let (width, column) = (block.width + 20.0, |index: usize| self.columns[index + 1]);
        let (middle, width) = match place {
            Place::LeftOf(index) => (column(index) - 10.0 - width / 2.0, width),
            Place::RightOf(index) => (column(index) + 10.0 + width / 2.0, width),
            Place::Over(first, last) => {
                let spanned = (column(first) - column(last)).abs() + 2.0 * NOTE_OVERHANG;
                ((column(first) + column(last)) / 2.0, width.max(spanned))
            }
        };
        let area = Area::new([middle - width / 2.0, self.top], [width, block.height + 12.0]);
        self.front.element(block, |canvas| {
            canvas.rectangle("note", area, 2.0, Pen::THIN);
            canvas.block("", block, [middle - block.width / 2.0, area.top + 6.0]);
        });
        self.cover(area.left + 6.0, area.right - 6.0);
        self.top = area.bottom + 10.0;
    }

    /// The first and the last lifeline.
    fn outermost(&self) -> [f32; 2] {
        [self.columns[1], self.columns[(self.columns.len() - 2).max(1)]]
    }

    fn divider(&mut self, block: &Block<'_>) {
        let ([first, last], top) = (self.outermost(), self.top + 2.0);
        let (middle, y) = ((first + last) / 2.0, top + block.height / 2.0 + 3.0);
        let half = ((last - first) / 2.0 + 32.0).max(block.width / 2.0 + 24.0);
        self.front.element(block, |canvas| {
            canvas.lines("rule", &[[middle - half, y], [middle + half, y]], Pen::DASHED);
            if block.height > 0.0 {
                let size = [block.width + 20.0, block.height + 6.0];
                canvas.rectangle(
                    "tab",
                    Area::new([middle - size[0] / 2.0, top], size),
                    11.0,
                    Pen::THIN,
                );
                canvas.centred_block("muted", block, [middle, top + 3.0]);
            }
        });
        self.cover(middle - half, middle + half);
        self.top = top + block.height + 16.0;
    }

    fn close(&mut self) {
        let Some(Frame { keyword, sections, extent }) = self.frames.pop() else { return };
        let keyword = Font::Bold.shorten(keyword, 160.0);
        let tab = Font::Bold.width(&keyword) + 16.0;
        let [left, right] = extent.unwrap_or(self.outermost());
        let widest = sections.iter().map(|(_, block)| block.width).fold(0.0, f32::max);
        let (left, top) = (left - 16.0, sections[0].0);
        let right = (right + 16.0).max(left + tab + widest + 20.0);
        self.back.rectangle("rule", Area { left, top, right, bottom: self.top }, 3.0, Pen::THIN);
        for (index, &(y, block)) in sections.iter().enumerate() {
            self.front.element(block, |canvas| {
                if index == 0 {
                    canvas.rectangle("tab", Area::new([left, y], [tab, 20.0]), 3.0, Pen::THIN);
                    canvas.text("tinted", [left + 8.0, y + 2.0], Font::Bold, &keyword);
                } else {
                    canvas.lines("rule", &[[left, y], [right, y]], Pen::DASHED);
                }
                let corner = [left + tab + 8.0, y + 2.5];
                backing(canvas, block, corner);
                canvas.block(
                    if block.label.mark > Mark::Plain { "tinted" } else { "muted" },
                    block,
                    corner,
                );
            });
        }
        self.cover(left + 8.0, right - 8.0);
        self.top += 10.0;
    }
}

fn pen(message: &Message) -> Pen {
    let own = message.label.mark.pen();
    Pen { dashes: own.dashes.or(Pen::DASHED.dashes.filter(|_| message.style.is_dashed)), ..own }
}

/// Hides the lines behind a label.
fn backing(canvas: &mut Canvas, block: &Block<'_>, [x, y]: Point) {
    if block.height > 0.0 {
        let area = Area::new([x - 2.0, y], [block.width + 4.0, block.height]);
        canvas.rectangle("paper", area, 0.0, Pen::THIN);
    }
}

/// A line through at least two points, with a head, or a cross if the message is lost.
fn arrow(canvas: &mut Canvas, message: &Message, points: &[Point]) {
    let (mut points, pen) = (points.to_vec(), pen(message));
    let [.., before, ref mut tip] = points[..] else { return };
    if message.style.is_lost {
        for slope in [4.5, -4.5] {
            let ends = [[tip[0] - 4.5, tip[1] - slope], [tip[0] + 4.5, tip[1] + slope]];
            canvas.lines("line", &ends, Pen { width: 2.0, dashes: None });
        }
    } else {
        *tip = canvas.head(before, *tip, pen);
    }
    canvas.lines("line", &points, pen);
}
