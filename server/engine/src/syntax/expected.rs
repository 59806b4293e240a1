//! Says where a text first goes wrong, and what could have come there.
//!
//! A finished tree tells neither: recovery wraps good tokens into its error nodes. The parser's
//! log does, so a broken piece of text is parsed once more with the log on.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use parking_lot::Mutex;
use tree_sitter::{LogType, ParseOptions, Parser, Point};

use super::{Grammar, SyntaxError};
use crate::{Span, wording};

/// The longest excerpt of unexpected text in a message, in characters.
const MAX_FOUND: usize = 40;
/// After more text than this, expected tokens are listed without trying each.
const MAX_PROBED_BYTES: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Trace {
    state: u16,
    /// Where the parser stands, comments included.
    position: Point,
    /// Where the last token that it accepted ends.
    token_end: Point,
    has_just_shifted: bool,
    has_failed: bool,
}

impl Trace {
    fn follow(&mut self, entry: &str) {
        if self.has_failed {
            return;
        }
        if entry.starts_with("process ") {
            let number = |key| entry.split_once(key)?.1.split(',').next()?.parse::<usize>().ok();
            self.position = Point::new(number(" row:").unwrap_or(0), number(" col:").unwrap_or(0));
            // The state that follows a token offers the most; a comment may come after reductions.
            if std::mem::take(&mut self.has_just_shifted) || self.state == 0 {
                self.state = number(" state:").unwrap_or(0) as u16;
                self.token_end = self.position;
            }
        }
        self.has_just_shifted |= entry.starts_with("shift state");
        self.has_failed = entry.starts_with("detect_error");
    }
}

impl Grammar {
    /// The first error in a span of a text, which must have one. `context` is what to put before
    /// and after the span to make a whole file of it.
    pub fn first_error(&self, context: (&str, &str), text: &str, span: Span) -> SyntaxError {
        let ((before, after), own) = (context, &text[span.range()]);
        let error =
            self.first_error_before(&format!("{before}{own}\n{after}"), before.len() + own.len());
        SyntaxError { span: error.span.shifted(span.start()), ..error }.relative_to(before.len())
    }

    /// Text from `end` on was not written by the user.
    fn first_error_before(&self, text: &str, end: usize) -> SyntaxError {
        let trace = self.trace(text);
        let position = offset_of(text, trace.position).min(end);
        let rest = text[position..end].trim_start();
        let found = first_token(rest);
        let token_end = offset_of(text, trace.token_end).min(end);
        let expected = self.describe_tokens(trace.state, &text[..token_end]);

        if found.is_empty() {
            // The last character, since editors draw little or nothing for an empty range.
            let start = text.floor_char_boundary(token_end.saturating_sub(1));
            return SyntaxError {
                span: Span::new(start, token_end),
                message: format!("expected {expected} after this"),
            };
        }
        let start = end - rest.len();
        let message = if found == "\"" {
            "expected a closing `\"` on this line".to_owned()
        } else {
            let excerpt: String = found.chars().take(MAX_FOUND).map(printable).collect();
            format!("expected {expected}, found `{excerpt}`")
        };
        SyntaxError { span: Span::new(start, start + found.len()), message }
    }

    fn trace(&self, text: &str) -> Trace {
        let trace = Arc::new(Mutex::new(Trace::default()));
        let mut parser = Parser::new();
        self.load_into(&mut parser);
        let logged = trace.clone();
        parser.set_logger(Some(Box::new(move |kind, entry| {
            if kind == LogType::Parse {
                logged.lock().follow(entry);
            }
        })));
        let mut stop_at_error = |_: &_| match trace.lock().has_failed {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options));
        *trace.lock()
    }

    /// The parse table shares states between places, so what it lists may not fit this one.
    fn accepts(&self, before: &str, token: &str) -> bool {
        let text = format!("{before} {token} ");
        before.len() > MAX_PROBED_BYTES
            || offset_of(&text, self.trace(&text).token_end) > before.len()
    }

    /// The tokens that can come in `state`, which the text `before` has led to.
    fn describe_tokens(&self, state: u16, before: &str) -> String {
        let language = tree_sitter::Language::new(self.language);
        let mut described = BTreeSet::new();
        for symbol in language.lookahead_iterator(state).into_iter().flatten() {
            let kind = language.node_kind_for_id(symbol).unwrap_or_default();
            let is_literal =
                language.node_kind_is_visible(symbol) && !language.node_kind_is_named(symbol);
            let entry = match self.descriptions.iter().position(|(_, kinds)| kinds.contains(&kind))
            {
                Some(rank) => (rank + 1, self.descriptions[rank].0.to_owned()),
                None if is_literal => (0, format!("`{kind}`")),
                None => continue,
            };
            if !described.contains(&entry) && (!is_literal || self.accepts(before, kind)) {
                described.insert(entry);
            }
        }
        if described.is_empty() {
            return "nothing more".to_owned();
        }
        wording::list(described.into_iter().map(|(_, description)| description), "or")
    }
}

/// Tree-sitter counts rows at `\n` alone, and columns in bytes.
fn offset_of(text: &str, point: Point) -> usize {
    let row_start: usize = text.split_inclusive('\n').take(point.row).map(str::len).sum();
    text.floor_char_boundary(row_start + point.column)
}

/// A word, a quoted text, an arrow or one character.
fn first_token(text: &str) -> &str {
    let run = |belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    let length = match text.chars().next() {
        None => 0,
        Some('"') => {
            let line = text[1..].lines().next().unwrap_or_default();
            line.find('"').map_or(1, |close| close + 2)
        }
        Some(first) => {
            let word = run(|c| c.is_alphanumeric() || c == '_');
            word.max(run(|c| "-=<>|".contains(c))).max(first.len_utf8())
        }
    };
    &text[..length]
}

fn printable(character: char) -> char {
    if character.is_control() { char::REPLACEMENT_CHARACTER } else { character }
}
