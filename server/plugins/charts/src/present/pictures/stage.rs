//! A sequence diagram in the making, whose participants are known by name.

use indexmap::IndexSet;
use tacit_engine::Location;
use tacit_engine::picture::sequence::{self, End, Row, Style};
use tacit_engine::picture::{Drawing, Easel, Figure, Label, Sequence};

use crate::model::{Kind, Message, Side};

#[derive(Default)]
pub(super) struct Stage<'a> {
    names: IndexSet<&'a str>,
    pub(super) sequence: Sequence,
}

/// Whether it is PlantUML's name for an edge of the diagram, and for which.
fn edge(name: &str) -> Option<End> {
    match name {
        "[" => Some(End::Left),
        "]" => Some(End::Right),
        _ => None,
    }
}

/// The ends of a message that have lifelines.
pub(super) fn lifelines(message: &Message) -> impl Iterator<Item = &str> {
    message.participants().into_iter().filter(|name| edge(name).is_none())
}

impl<'a> Stage<'a> {
    /// Adds a participant on the right, unless it is there. Returns its index.
    pub(super) fn enter(&mut self, name: &'a str, label: impl FnOnce() -> Label) -> usize {
        let (index, is_new) = self.names.insert_full(name);
        self.sequence.participants.extend(is_new.then(label));
        index
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.names.get_index_of(name)
    }

    /// Its participants enter if they have not yet.
    pub(super) fn message(
        &mut self,
        message: &'a Message,
        location: Location,
        style: Style,
        easel: &mut Easel<'_>,
    ) -> sequence::Message {
        for name in lifelines(message) {
            self.enter(name, || easel.label(name, location));
        }
        let end =
            |name: &str, outside| self.find(name).map(End::At).or(edge(name)).unwrap_or(outside);
        let (from, to) = (end(&message.from, End::Left), end(&message.to, End::Right));
        // Z.120 also sends to `env`, which loses nothing.
        let is_lost =
            message.kind == Kind::Lone(Side::Send) && !message.to.eq_ignore_ascii_case("env");
        let label = easel.label(&*message.label, location);
        sequence::Message { from, to, label, style: Style { is_lost, ..style } }
    }

    pub(super) fn push(&mut self, row: Row) {
        self.sequence.rows.push(row);
    }

    pub(super) fn finish(self) -> Drawing {
        Drawing::of(Figure::Sequence(self.sequence))
    }
}
