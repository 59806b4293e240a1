//! The tokens that Tacit's own languages share, for editing features that must work in text that no
//! grammar accepts yet.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// It ends with its line if no quote closes it.
    Quoted,
    Comment,
    /// `->` and `↦` alike.
    Arrow,
    /// Any other character.
    Mark(char),
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_name(self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Quoted)
    }
}

/// Letters and digits, and the accents that are written after them.
#[inline]
pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\u{300}'..='\u{36f}')
}

pub fn tokens(text: &str, within: Span) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut rest = &text[within.range()];
    std::iter::from_fn(move || {
        rest = &rest[run_of(rest, |it| it.is_whitespace() || it == '\u{feff}')..];
        let line = || &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let (kind, length) = match rest.chars().next()? {
            '#' => (TokenKind::Comment, line().len()),
            '"' => (TokenKind::Quoted, quoted_length(rest)),
            '-' if rest.starts_with("->") => (TokenKind::Arrow, 2),
            '↦' => (TokenKind::Arrow, '↦'.len_utf8()),
            first if is_in_word(first) => (TokenKind::Word, run_of(rest, is_in_word)),
            mark => (TokenKind::Mark(mark), mark.len_utf8()),
        };
        let (start, text);
        (start, (text, rest)) = (within.end() - rest.len(), rest.split_at(length));
        Some(Token { kind, text, span: Span::new(start, start + length) })
    })
}

/// How many bytes a text begins with whose characters fit. Nearly all are ASCII, and need no decoding.
#[inline(always)]
fn run_of(text: &str, fits: impl Fn(char) -> bool) -> usize {
    let ascii =
        text.bytes().take_while(|byte| byte.is_ascii() && fits(char::from(*byte & 0x7f))).count();
    match text.as_bytes().get(ascii) {
        Some(0x80..) => text.find(|it| !fits(it)).unwrap_or(text.len()),
        _ => ascii,
    }
}

fn quoted_length(text: &str) -> usize {
    let mut is_escaped = true;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' | b'\r' => return at,
            b'"' if !is_escaped => return at + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    text.len()
}
