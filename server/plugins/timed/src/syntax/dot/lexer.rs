//! The tokens of Graphviz's DOT language.

use std::borrow::Cow;

use tacit_engine::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    Html,
    /// `->` or `--`.
    Edge,
    Mark(u8),
    /// A quote, `<` or comment that never ends. It holds the missing text.
    Unclosed(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

impl<'a> Token<'a> {
    pub(super) fn is_id(self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted | Kind::Html)
    }

    pub(super) fn is_keyword(self, keyword: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(keyword)
    }

    /// An ID without its delimiters. Of the escapes only `\"` and a continued line belong to DOT
    /// itself; the others mean something in labels.
    pub(super) fn value(self) -> Cow<'a, str> {
        let inner = || &self.text[1..self.text.len() - 1];
        match self.kind {
            Kind::Quoted if self.text.contains('\\') => {
                inner().replace("\\\"", "\"").replace("\\\r\n", "").replace("\\\n", "").into()
            }
            Kind::Quoted | Kind::Html => inner().into(),
            _ => self.text.into(),
        }
    }
}

/// The first token at or after `from`.
pub(super) fn token_at(text: &str, mut from: usize) -> Token<'_> {
    loop {
        let rest = text[from..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        from = text.len() - rest.len();
        let (kind, length) = match rest.as_bytes() {
            [] => (Kind::End, 0),
            [b'/', b'/', ..] | [b'#', ..] => {
                from += rest.find(['\n', '\r']).unwrap_or(rest.len());
                continue;
            }
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(end) => {
                    from += end + 4;
                    continue;
                }
                None => (Kind::Unclosed("*/"), 2),
            },
            [b'-', b'>' | b'-', ..] => (Kind::Edge, 2),
            [b'"', ..] => {
                quoted_length(rest).map_or((Kind::Unclosed("\""), 1), |n| (Kind::Quoted, n))
            }
            [b'<', ..] => html_length(rest).map_or((Kind::Unclosed(">"), 1), |n| (Kind::Html, n)),
            [b'-', b'0'..=b'9' | b'.', ..] => (Kind::Word, 1 + word_length(&rest[1..])),
            [first, ..] => match word_length(rest) {
                0 => (Kind::Mark(*first), 1),
                length => (Kind::Word, length),
            },
        };
        return Token { kind, text: &rest[..length], span: Span::new(from, from + length) };
    }
}

fn word_length(text: &str) -> usize {
    let belongs = |b: u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'.') || !b.is_ascii();
    text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len())
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = true;
    let close = text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    close.map(|close| close + 1)
}

fn html_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let close = text.bytes().position(|byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    });
    close.map(|close| close + 1)
}
