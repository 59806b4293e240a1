//! Cuts Z.120 text into statements. No word is reserved, since real charts use them all as names.

use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

use crate::syntax::lines::{excerpt, past_comments};

/// Sequence Chart Studio takes these too. Inside brackets they are data.
pub(super) const LINE_COMMENTS: &[&str] = &["//"];
/// How many `;` the brackets of a head or a reference may hold.
const MAX_PARAMETER_BLOCKS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// A name, a symbol, or all of a quoted text or of a pair of brackets.
    pub(super) text: &'a str,
    pub(super) span: Span,
}

impl Token<'_> {
    pub(super) fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    pub(super) fn is_name(self) -> bool {
        self.text.starts_with(is_in_name)
    }
}

pub(super) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_.-`\\|~^".contains(character)
}

/// The tokens of a statement that have not been read yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tokens<'a> {
    pub(super) rest: &'a [Token<'a>],
    /// Where an error goes if there are no more.
    pub(super) end: Span,
}

impl<'a> Tokens<'a> {
    pub(super) fn next(&mut self) -> Option<Token<'a>> {
        self.rest.split_off_first().copied()
    }

    pub(super) fn next_if(&mut self, fits: impl Fn(Token<'a>) -> bool) -> Option<Token<'a>> {
        self.rest.first().filter(|&&token| fits(token))?;
        self.next()
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        self.next_if(|token| token.is(word)).is_some()
    }

    pub(super) fn starts_with(self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|token| token.is_any(words))
    }

    pub(super) fn expected(self, what: &str) -> SyntaxError {
        let (span, found) = self
            .rest
            .first()
            .map_or((self.end, "`;`".to_owned()), |it| (it.span, excerpt(it.text)));
        SyntaxError { span, message: format!("expected {what}, found {found}") }
    }

    pub(super) fn name(&mut self, what: &str) -> Result<Token<'a>, SyntaxError> {
        self.next_if(Token::is_name).ok_or_else(|| self.expected(what))
    }

    pub(super) fn names(
        &mut self,
        separator: &str,
        what: &str,
    ) -> Result<Vec<Token<'a>>, SyntaxError> {
        let mut names = vec![self.name(what)?];
        while self.eat(separator) {
            names.push(self.name(what)?);
        }
        Ok(names)
    }

    /// The names before a colon, if the statement starts so.
    pub(super) fn prefix(&mut self) -> Option<Vec<Token<'a>>> {
        let mut ahead = *self;
        let has_prefix = self.rest.get(1).is_some_and(|it| it.is_any(&[",", ":"]));
        let names =
            has_prefix.then(|| ahead.names(",", "").ok()).flatten().filter(|_| ahead.eat(":"))?;
        *self = ahead;
        Some(names)
    }

    pub(super) fn finish(self) -> Result<(), SyntaxError> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.expected("`;`")) }
    }
}

#[derive(Debug)]
pub(super) struct Statement<'a> {
    /// Without its `comment` and its `;`. There is at least one, unless it has an error.
    tokens: Vec<Token<'a>>,
    /// With those.
    pub(super) span: Span,
    /// Its `;`, or what stands last if that is missing.
    end: Span,
    pub(super) error: Option<SyntaxError>,
}

impl Statement<'_> {
    pub(super) fn tokens(&self) -> Tokens<'_> {
        Tokens { rest: &self.tokens, end: self.end }
    }
}

pub(super) fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut lexer, mut statements) = (Lexer::new(text, Span::new(0, text.len())), Vec::new());
    while let Some(statement) = lexer.statement() {
        statements.extend(Some(statement).filter(|it| !it.tokens.is_empty() || it.error.is_some()));
    }
    statements
}

/// The tokens inside a pair of brackets.
pub(super) fn inside<'a>(text: &'a str, brackets: Token<'_>) -> Vec<Token<'a>> {
    let mut lexer = Lexer::new(text, Span::new(brackets.span.start() + 1, brackets.span.end() - 1));
    std::iter::from_fn(|| lexer.token().ok()?).collect()
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// How many `;` may still come inside brackets.
    allowance: usize,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, span: Span) -> Self {
        Self { text: &text[..span.end()], at: span.start(), allowance: usize::MAX }
    }

    fn statement(&mut self) -> Option<Statement<'a>> {
        let (mut tokens, mut error) = (Vec::<Token<'a>>::new(), None);
        self.allowance = 0;
        let end = loop {
            match self.token() {
                Ok(Some(token)) if token.text == ";" => break token.span,
                Ok(Some(token)) => {
                    if token.is_any(&["msc", "reference"]) {
                        self.allowance = MAX_PARAMETER_BLOCKS;
                    }
                    tokens.push(token);
                }
                Ok(None) if error.is_some() => break Span::empty(self.at),
                Ok(None) => {
                    let span = tokens.last()?.span;
                    error =
                        Some(SyntaxError { span, message: "expected `;` after this".to_owned() });
                    break span;
                }
                Err(problem) => _ = error.get_or_insert(problem),
            }
        };
        let first = tokens.first().map(|it| it.span).or(error.as_ref().map(|it| it.span));
        if matches!(tokens[..], [.., keyword, text] if keyword.is("comment") && text.text.starts_with(['\'', '"']))
        {
            tokens.truncate(tokens.len() - 2);
        }
        Some(Statement { tokens, span: first.unwrap_or(end).cover(end), end, error })
    }

    /// After an error it has moved on by at least a character.
    fn token(&mut self) -> Result<Option<Token<'a>>, SyntaxError> {
        let Some(first) = self.simple_token(LINE_COMMENTS)? else { return Ok(None) };
        // An interval of time may open with one kind of bracket and close with another.
        let mut depth = usize::from(matches!(first.text, "(" | "[" | "{"));
        while depth > 0 {
            match self.simple_token(&[]).ok().flatten().map(|token| token.text) {
                Some("(" | "[" | "{") => depth += 1,
                Some(")" | "]" | "}") => depth -= 1,
                Some(";") if self.allowance > 0 => self.allowance -= 1,
                last @ (Some(";") | None) => {
                    self.at -= usize::from(last.is_some());
                    return Err(SyntaxError {
                        span: first.span,
                        message: format!("this `{}` is not closed", first.text),
                    });
                }
                Some(_) => {}
            }
        }
        let span = Span::new(first.span.start(), self.at);
        Ok(Some(Token { text: &self.text[span.range()], span }))
    }

    fn simple_token(&mut self, line_comments: &[&str]) -> Result<Option<Token<'a>>, SyntaxError> {
        let Some(rest) = past_comments(&self.text[self.at..], line_comments) else {
            let start = self.text.rfind("*/").map_or(self.at, |it| self.at.max(it + 2));
            let start = self.text[start..].find("/*").map_or(self.at, |it| start + it);
            self.at = self.text.len();
            return Err(SyntaxError {
                span: Span::new(start, start + 2),
                message: "this comment is not closed".to_owned(),
            });
        };
        let start = self.text.len() - rest.len();
        let length = match rest.chars().next() {
            None => return Ok(None),
            Some(quote @ ('\'' | '"')) => quoted_length(rest, quote).unwrap_or(1),
            Some(first) if is_in_name(first) => name_length(rest),
            Some(symbol) => symbol.len_utf8(),
        };
        self.at = start + length;
        let (text, span) = (&rest[..length], Span::new(start, self.at));
        if matches!(text, "'" | "\"") {
            return Err(SyntaxError { span, message: "this quoted text is not closed".to_owned() });
        }
        Ok(Some(Token { text, span }))
    }
}

/// TASTE allows a `/` between the parts of a name.
fn name_length(text: &str) -> usize {
    let goes_on = |&(at, character): &(usize, char)| {
        is_in_name(character) || character == '/' && text[at + 1..].starts_with(is_in_name)
    };
    text.char_indices().find(|it| !goes_on(it)).map_or(text.len(), |(at, _)| at)
}

/// Two quotes in a row stand for one.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with(quote) {
        length += text[length + 1..].find(quote)? + 2;
    }
    Some(length)
}
