//! What a chart shows besides its behaviour: names, notes, and blocks as they are written.

use tacit_engine::picture::sequence::Style;
use tacit_engine::{Span, names};

use super::canvas::Canvas;

#[derive(Debug, Default)]
pub struct Sketch {
    pub title: Option<Box<str>>,
    /// In order, each with how many messages come before it.
    pub strokes: Vec<(usize, Stroke, Span)>,
    /// That of the last message.
    style: Style,
}

#[derive(Debug)]
pub enum Stroke {
    /// A participant is declared. It has its name, and what it is shown as.
    Member(Box<str>, Box<str>),
    /// A block's keyword and label.
    Open(Box<str>, Box<str>),
    Section(Box<str>),
    Close,
    Note(Beside, Box<str>),
    Divider(Box<str>),
    /// That of the messages from here on.
    Style(Style),
}

#[derive(Debug)]
pub enum Beside {
    /// The first and the last participant.
    Over([Box<str>; 2]),
    /// Of the leftmost of the two.
    Left([Box<str>; 2]),
    Right([Box<str>; 2]),
    All,
}

impl Beside {
    /// From such as `left of A` or `over A, B`. `name` reads a name, and `last` stands in for none.
    pub(super) fn read<'a>(
        text: &'a str,
        name: impl Fn(&'a str) -> Option<&'a str>,
        last: Option<[&'a str; 2]>,
    ) -> Self {
        let (side, rest) = super::lines::first_word(text.trim_start());
        let (of, after) = super::lines::first_word(rest.trim_start());
        let rest = if of.eq_ignore_ascii_case("of") { after } else { rest };
        let mut names = rest.split(',').filter_map(name);
        let ends = names.next().map(|first| [first, names.next_back().unwrap_or(first)]);
        match (&*side.to_ascii_lowercase(), ends.or(last).map(|ends| ends.map(Box::from))) {
            ("left", Some(ends)) => Self::Left(ends),
            ("right", Some(ends)) => Self::Right(ends),
            ("over" | "top" | "bottom", Some(ends)) => Self::Over(ends),
            _ => Self::All,
        }
    }
}

impl Canvas {
    pub(super) fn stroke(&mut self, mut stroke: Stroke, span: Span) {
        let participants = match &mut stroke {
            Stroke::Member(name, _) => std::slice::from_mut(name),
            Stroke::Note(Beside::Over(ends) | Beside::Left(ends) | Beside::Right(ends), _) => ends,
            _ => &mut [],
        };
        participants.iter_mut().for_each(|name| *name = names::composed(&**name).into());

        self.sketch.strokes.push((self.messages.len(), stroke, span));
    }

    /// Sets the style of the messages to come.
    pub(super) fn style(&mut self, is_dashed: bool, is_two_way: bool) {
        let style = Style { is_dashed, is_two_way, ..Style::default() };
        if std::mem::replace(&mut self.sketch.style, style) != style {
            self.stroke(Stroke::Style(style), Span::default());
        }
    }
}
