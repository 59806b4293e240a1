//! A sequence diagram in box-drawing characters.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_segmentation::UnicodeSegmentation;

use super::columns::Columns;
use super::{End, Message, Place, Row, Sequence};
use crate::words::{Font, one_line};
use crate::{Label, Mark};

const LABEL_COLUMNS: f32 = 44.0;
const MAX_LABEL_LINES: usize = 8;
/// A diagram that would be wider is a list instead.
const MAX_COLUMNS: usize = 600;
/// Frames that are nested deeper share their sides.
const MAX_INDENT: usize = 8;

fn width(text: &str) -> usize {
    Font::Terminal.width(text) as usize
}

fn lines_of(label: &Label) -> Vec<String> {
    Font::Terminal.wrap(&label.with_signs(&label.text), LABEL_COLUMNS, MAX_LABEL_LINES)
}

fn widest(lines: &[String]) -> usize {
    Font::Terminal.widest(lines) as usize
}

fn heading(keyword: &str, label: &Label) -> String {
    let text =
        Font::Terminal.shorten(format!("{keyword} {}", label.with_signs(&label.text)).trim(), 60.0);
    if text.is_empty() { text } else { format!(" {text} ") }
}

pub(crate) fn text(sequence: &Sequence) -> Vec<String> {
    let (rows, sent) = (sequence.tidy_rows(), sequence.sent());
    let names: Vec<_> =
        sequence.participants.iter().map(|it| Font::Terminal.shorten(&it.text, 30.0)).collect();
    let heads: Vec<_> = names.iter().map(|name| width(name) as f32 + 5.0).collect();
    let (mut columns, mut depth, mut deepest, mut longest) = (Columns::new(&heads, 1.0), 0, 0, 0);
    for row in &rows {
        match &**row {
            Row::Message(message) | Row::Send(_, message) => {
                let extra = if message.from == message.to { 8 } else { 5 };
                columns.message(message, (widest(&lines_of(&message.label)) + extra) as f32);
            }
            Row::Note(place, label) => {
                columns.note(*place, widest(&lines_of(label)) as f32 + 8.0, 3.0)
            }
            Row::Open(keyword, label) => {
                depth += 1;
                (deepest, longest) =
                    (deepest.max(depth), longest.max(width(&heading(keyword, label))));
            }
            Row::Section(label) | Row::Divider(label) => {
                longest = longest.max(width(&heading("", label)))
            }
            Row::Close => depth -= 1,
            Row::Receive(_) => {}
        }
    }
    let margin = 2 * deepest.min(MAX_INDENT);
    let columns: Vec<_> = columns.solve().into_iter().map(|it| it as usize + margin).collect();
    let full_width = (columns[columns.len() - 1] + 1).max(margin + longest + 4) + margin;
    if full_width > MAX_COLUMNS {
        return list(&rows, &names, &sent);
    }
    let mut grid =
        Grid { columns, width: full_width, depth: 0, cells: Vec::new(), lines: Vec::new() };

    grid.heads(&names);
    for row in &rows {
        match &**row {
            Row::Message(message) if message.from == message.to => grid.own_message(message),
            Row::Message(message) => grid.message(message, [true, true]),
            Row::Send(_, message) => grid.message(message, [true, false]),
            Row::Receive(key) => {
                sent.get(key).into_iter().for_each(|it| grid.message(it, [false, true]))
            }
            Row::Note(place, label) => grid.note(*place, &lines_of(label)),
            Row::Open(keyword, label) => {
                grid.depth += 1;
                grid.rule(["┌", "─", "┐"], &heading(keyword, label));
            }
            Row::Section(label) => grid.rule(["├", "╌", "┤"], &heading("", label)),
            Row::Close => {
                grid.rule(["└", "─", "┘"], "");
                grid.depth -= 1;
            }
            Row::Divider(label) => {
                grid.depth += 1;
                grid.rule(["╌"; 3], &heading("", label));
                grid.depth -= 1;
            }
        }
    }
    grid.new_line();
    grid.end_line();
    grid.lines
}

fn list(rows: &[Cow<'_, Row>], names: &[String], sent: &HashMap<usize, &Message>) -> Vec<String> {
    let name = |end| if let End::At(index) = end { &names[index][..] } else { "…" };
    let told = |Message { from, to, label, style }: &Message, what: &str| {
        let arrow = if style.is_lost { "-x" } else { "->" };
        label.with_signs(&format!("{} {arrow} {}: {}{what}", name(*from), name(*to), label.text))
    };
    let line = |row: &Cow<'_, Row>| {
        Some(one_line(&match &**row {
            Row::Message(message) => told(message, ""),
            Row::Send(_, message) => told(message, " (sent)"),
            Row::Receive(key) => told(sent.get(key)?, " (received)"),
            Row::Note(_, label) | Row::Divider(label) => format!("({})", label.text),
            Row::Open(keyword, label) => format!("{keyword} {}", label.text),
            Row::Section(label) => format!("-- {}", label.text),
            Row::Close => "end".to_owned(),
        }))
    };
    rows.iter().filter_map(line).collect()
}

struct Grid {
    columns: Vec<usize>,
    width: usize,
    /// How many frames are open.
    depth: usize,
    /// One for each column of the line that is being drawn. A text is in its first, and the rest
    /// that it covers are empty.
    cells: Vec<Cow<'static, str>>,
    lines: Vec<String>,
}

impl Grid {
    /// The sides of the frame at a depth, counted from 1.
    fn sides(&self, depth: usize) -> [usize; 2] {
        let indent = (2 * (depth.min(MAX_INDENT) - 1)).min(self.width / 2);
        [indent, (self.width - 1).saturating_sub(indent)]
    }

    fn end_line(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        self.lines.extend(cells.first().map(|_| cells.concat().trim_end().to_owned()));
    }

    fn new_line(&mut self) {
        self.end_line();
        let mut cells = vec![" ".into(); self.width];
        let sides = (1..=self.depth.min(MAX_INDENT)).flat_map(|depth| self.sides(depth));
        for at in self.columns[1..self.columns.len() - 1].iter().copied().chain(sides) {
            cells[at] = "│".into();
        }
        self.cells = cells;
    }

    /// From one column to another, both included.
    fn fill(&mut self, one: usize, other: usize, sign: &'static str) {
        self.cells.resize(self.cells.len().max(one.max(other) + 1), " ".into());
        self.cells[one.min(other)..=one.max(other)].fill(sign.into());
    }

    fn put(&mut self, at: usize, sign: &'static str) {
        self.fill(at, at, sign);
    }

    fn write(&mut self, at: usize, text: &str) {
        if width(text) > 0 {
            self.fill(at, at + width(text) - 1, "");
            let shown: String = text.graphemes(true).filter(|it| width(it) > 0).collect();
            self.cells[at] = shown.into();
        }
    }

    fn border(&mut self, [left, right]: [usize; 2], [first, middle, last]: [&'static str; 3]) {
        self.fill(left, right, middle);
        self.put(left, first);
        self.put(right, last);
    }

    fn heads(&mut self, names: &[String]) {
        for signs in [["┌", "─", "┐"], ["│", " ", "│"], ["└", "─", "┘"]] {
            self.new_line();
            for (index, name) in names.iter().enumerate() {
                let column = self.columns[index + 1];
                let left = column.saturating_sub((width(name) + 3) / 2);
                self.border([left, left + width(name) + 3], signs);
                match signs[0] {
                    "│" => self.write(left + 2, name),
                    "└" => self.put(column, "┬"),
                    _ => {}
                }
            }
        }
    }

    /// `shown` says which of its two ends are in this row.
    fn message(&mut self, message: &Message, shown: [bool; 2]) {
        let mut ends = message.columns();
        if ends[0] == ends[1] {
            ends[usize::from(shown[0])] += 1;
        }
        let [from, to] = ends.map(|column| self.columns[column]);
        let is_inside = [message.from, message.to].map(|end| matches!(end, End::At(_)));
        let (lines, is_rightward) = (lines_of(&message.label), from < to);
        for line in &lines {
            self.new_line();
            self.write(
                from.min(to) + (from.abs_diff(to) + 1).saturating_sub(width(line)) / 2,
                line,
            );
        }
        let inward = |from: usize, to: usize, by| {
            if from < to { from + by } else { from.saturating_sub(by) }
        };
        let [head, tail] = if is_rightward { [">", "<"] } else { ["<", ">"] };
        let start = inward(from, to, if shown[0] && is_inside[0] { 1 } else { 2 });
        let end = inward(to, from, if shown[1] && is_inside[1] { 1 } else { 2 });
        self.new_line();
        self.fill(start, end, stroke(message));
        match (shown[0] && is_inside[0], message.style.is_two_way) {
            (false, _) => self.put(start, "o"),
            (true, true) => self.put(start, tail),
            (true, false) => self.put(from, if is_rightward { "├" } else { "┤" }),
        }
        let tip = if shown[1] { head } else { "o" };
        self.put(end, if message.style.is_lost { "x" } else { tip });
    }

    fn own_message(&mut self, message: &Message) {
        let (at, lines) = (self.columns[message.columns()[0]], lines_of(&message.label));
        for index in 0..lines.len().max(1) {
            self.new_line();
            match index {
                0 => self.border([at, at + 3], ["├", stroke(message), "┐"]),
                _ => self.put(at + 3, "│"),
            }
            self.write(at + 5, lines.get(index).map_or("", |line| line));
        }
        self.new_line();
        self.border(
            [at + 1, at + 3],
            [if message.style.is_lost { "x" } else { "<" }, stroke(message), "┘"],
        );
    }

    fn note(&mut self, place: Place, lines: &[String]) {
        let (own, column) = (widest(lines) + 3, |index: usize| self.columns[index + 1]);
        let (left, own) = match place {
            Place::LeftOf(index) => (column(index).saturating_sub(own + 2), own),
            Place::RightOf(index) => (column(index) + 2, own),
            Place::Over(first, last) => {
                let own = own.max(column(first).abs_diff(column(last)) + 4);
                ((column(first) + column(last)).saturating_sub(own) / 2, own)
            }
        };
        self.new_line();
        self.border([left, left + own], ["╭", "─", "╮"]);
        for line in lines {
            self.new_line();
            self.border([left, left + own], ["│", " ", "│"]);
            self.write(left + 2, line);
        }
        self.new_line();
        self.border([left, left + own], ["╰", "─", "╯"]);
    }

    fn rule(&mut self, signs: [&'static str; 3], heading: &str) {
        let sides = self.sides(self.depth);
        self.new_line();
        self.border(sides, signs);
        self.write(sides[0] + 2, heading);
    }
}

fn stroke(message: &Message) -> &'static str {
    match message.label.mark {
        Mark::Fault => "═",
        _ if message.style.is_dashed => "╌",
        _ => "─",
    }
}
