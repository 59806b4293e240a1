//! Pieces of text that know where they are, for the notations that are read a line at a time.

use tacit_engine::Span;

/// How much of the offending text an error repeats.
const MAX_QUOTED: usize = 40;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slice<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl<'a> Slice<'a> {
    pub(super) fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    pub(super) fn from(self, offset: usize) -> Self {
        Self { text: &self.text[offset..], start: self.start + offset }
    }

    pub(super) fn to(self, offset: usize) -> Self {
        Self { text: &self.text[..offset], ..self }
    }

    /// `None` unless the part was cut from this very text.
    pub(super) fn span_of(self, part: &str) -> Option<Span> {
        let start = self.text.substr_range(part)?.start;
        (!part.is_empty()).then(|| self.from(start).to(part.len()).span())
    }

    pub(super) fn trim(self) -> Self {
        let text = self.text.trim_end_matches(is_blank);
        self.to(text.len()).from(text.len() - text.trim_start_matches(is_blank).len())
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The word that a text starts with, and the rest.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// The start of some text, for a message that says what was found.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The indentation of a line, with the marks of any Markdown quotation that it is in.
pub fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()]
}

/// The lines of a span, without their line breaks.
pub(super) fn raw_lines(text: &str, span: Span) -> impl Iterator<Item = Slice<'_>> + Clone {
    let mut rest = Slice { text: &text[span.range()], start: span.start() };
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.text.as_bytes()).unwrap_or(rest.text.len());
        let (line, is_past_end) = (rest.to(end), rest.text.is_empty());
        let line_break = 1 + usize::from(rest.text[end..].starts_with("\r\n"));
        rest = rest.from(rest.text.len().min(end + line_break));
        (!is_past_end).then_some(line)
    })
}

/// The lines of a span that are not blank, without their margins.
pub(super) fn lines(text: &str, span: Span) -> impl Iterator<Item = Slice<'_>> + Clone {
    let lines = raw_lines(text, span).map(|line| line.from(margin(line.text).len()).trim());
    lines.filter(|line| !line.text.is_empty())
}

/// A text without the `/* */` and line comments that it starts with. `None` if one has no end.
pub(super) fn past_comments<'a>(mut text: &'a str, markers: &[&str]) -> Option<&'a str> {
    loop {
        text = text.trim_start_matches(is_blank);
        text = match text.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/")?.1,
            None if markers.iter().any(|marker| text.starts_with(marker)) => {
                text.split_once(['\n', '\r']).map_or(&text[text.len()..], |(_, rest)| rest)
            }
            None => return Some(text),
        };
    }
}

/// What follows the place of a note, such as `left of`. `None` if it is beside no participant.
pub(super) fn past_placement(text: &str) -> Option<&str> {
    let (side, rest) = first_word(text.trim_start());
    let (second, names) = first_word(rest.trim_start());
    let is_placed = ["over", "left", "right"].iter().any(|it| it.eq_ignore_ascii_case(side));
    is_placed.then_some(if second.eq_ignore_ascii_case("of") { names } else { rest })
}
