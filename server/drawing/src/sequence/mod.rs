//! Sequence diagrams.

mod columns;
mod svg;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;

pub(crate) use self::svg::svg;
pub(crate) use self::text::text;
use crate::Label;

/// About as many as anyone reads. Callers leave out the rest, and say so.
pub const MAX_ROWS: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub participants: Vec<Label>,
    /// From top to bottom. A frame that is not closed ends with the last.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub enum Row {
    Message(Message),
    /// A message leaves. It arrives at the [`Row::Receive`] with the same key, or is still on its way.
    Send(usize, Message),
    Receive(usize),
    Note(Place, Label),
    /// A frame starts. It has a keyword such as `alt`, and the label of its first section.
    Open(String, Label),
    /// The next section of the innermost frame.
    Section(Label),
    Close,
    /// A line across all lifelines.
    Divider(Label),
}

#[derive(Clone, Debug)]
pub struct Message {
    pub from: End,
    pub to: End,
    pub label: Label,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub is_dashed: bool,
    pub is_two_way: bool,
    pub is_lost: bool,
}

/// At most one end of a message is outside the diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// By its index in [`Sequence::participants`].
    At(usize),
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Over(usize, usize),
    LeftOf(usize),
    RightOf(usize),
}

impl Message {
    pub fn new(from: usize, to: usize, label: Label) -> Self {
        Self { from: End::At(from), to: End::At(to), label, style: Style::default() }
    }

    /// Its columns. Participants count from 1, so that each has a column on either side.
    fn columns(&self) -> [usize; 2] {
        let column = |own, other| match (own, other) {
            (End::At(index), _) => index + 1,
            (End::Left, End::At(index)) => index,
            (End::Right, End::At(index)) => index + 2,
            _ => 0,
        };
        [column(self.from, self.to), column(self.to, self.from)]
    }
}

impl Sequence {
    /// With each message that arrives at once in one row, and with frames that match up.
    fn tidy_rows(&self) -> Vec<Cow<'_, Row>> {
        let (mut rows, mut depth) = (Vec::<Cow<'_, Row>>::new(), 0_usize);
        for row in &self.rows {
            match (row, rows.last().map(|last| &**last)) {
                (Row::Receive(key), Some(Row::Send(sent, message))) if key == sent => {
                    let whole = Row::Message(message.clone());
                    rows.pop();
                    rows.push(Cow::Owned(whole));
                }
                (Row::Section(_) | Row::Close, _) if depth == 0 => {}
                _ => {
                    depth += usize::from(matches!(row, Row::Open(..)));
                    depth -= usize::from(matches!(row, Row::Close));
                    rows.push(Cow::Borrowed(row));
                }
            }
        }
        rows.extend(std::iter::repeat_n(Cow::Owned(Row::Close), depth));
        rows
    }

    /// The messages that have a row for each end, by their keys.
    fn sent(&self) -> HashMap<usize, &Message> {
        let sends = self.rows.iter().filter_map(|row| match row {
            Row::Send(key, message) => Some((*key, message)),
            _ => None,
        });
        sends.collect()
    }
}
