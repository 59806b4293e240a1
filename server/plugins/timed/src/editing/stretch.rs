//! Reads a spec in stretches of some dozens of lines, so that an edit has only its own read again.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::Span;
use tacit_engine::ide::{Look, Mention, Standing};
use tacit_engine::jobs::Fingerprint;
use tacit_engine::syntax::{Token, TokenKind, tokens};

use super::kinds::{INPUT, MACHINE, OUTPUT, name_kind};
use crate::syntax::slots::{Reader, Slot};

/// One line in so many may begin a stretch. Its text decides, so an edit moves no other cut.
pub(super) const USUAL_LINES: u64 = 64;

/// Its spans count from its start, and its mentions have no scope yet.
#[derive(Default)]
pub(super) struct Stretch {
    pub(super) mentions: Vec<Mention>,
    pub(super) parts: Vec<Span>,
    pub(super) colours: Vec<(Span, Look)>,
    /// The last is [`Turn::End`].
    pub(super) landmarks: Vec<Landmark>,
    /// As it is at the end.
    reader: Reader,
}

/// A token whose meaning may reach past its stretch.
pub(super) struct Landmark {
    pub(super) turn: Turn,
    pub(super) span: Span,
    /// How many mentions come before it.
    pub(super) mentions: usize,
    /// Where the code before it ends, if the stretch has any.
    pub(super) after: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Turn {
    Declaration,
    Title(Look),
    /// The name of the machine that the declaration is, or is for.
    Subject,
    Path,
    /// The first of some lines that leave one state.
    Run,
    EndOfRun,
    End,
}

/// Those of a file's last version. Each rests only on what its key covers.
#[derive(Default)]
pub(super) struct Stretches(FxHashMap<Fingerprint, Stretch>);

impl Stretches {
    /// Visits each with its start. `starts` are those of the declarations.
    pub(super) fn for_each(
        &mut self,
        (text, starts): (&str, &[usize]),
        usual_lines: u64,
        mut visit: impl FnMut(usize, &Stretch),
    ) {
        let (mut old, mut reader, mut start) = (std::mem::take(&mut self.0), Reader::default(), 0);
        let mut starts_ahead = starts;
        for end in cuts(text, starts, usual_lines).chain([text.len()]) {
            let inside;
            (inside, starts_ahead) =
                starts_ahead.split_at(starts_ahead.partition_point(|&it| it < end));
            let inside = Vec::from_iter(inside.iter().map(|it| it - start));
            let key = Fingerprint::of(&(reader, &text[start..end], &inside));
            let new =
                || old.remove(&key).unwrap_or_else(|| read(&text[start..end], &inside, reader));
            let stretch = self.0.entry(key).or_insert_with(new);
            visit(start, stretch);
            (reader, start) = (stretch.reader, end);
        }
    }
}

/// Only before a declaration or a transition, since no part of either runs on from the line above.
fn cuts(text: &str, starts: &[usize], usual_lines: u64) -> impl Iterator<Item = usize> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    let lines = ends.map(move |end| Span::new(std::mem::replace(&mut start, end + 1), end));
    let is_chosen = move |line: &Span| {
        FxBuildHasher.hash_one(&text.as_bytes()[line.range()]).is_multiple_of(usual_lines)
    };
    let begins_anew = move |line: &Span| {
        let mut tokens = tokens(text, *line);
        tokens.next().is_some_and(|first| {
            starts.binary_search(&first.span.start()).is_ok() && first.kind == TokenKind::Word
                || first.is_name() && tokens.next().is_some_and(|it| it.kind == TokenKind::Arrow)
        })
    };
    lines.filter(is_chosen).filter(begins_anew).map(Span::start)
}

fn read(text: &str, starts: &[usize], mut reader: Reader) -> Stretch {
    let (mut writer, mut start) = (Writer { text, ..Writer::default() }, 0);
    for (index, end) in starts.iter().copied().chain([text.len()]).enumerate() {
        if index > 0 {
            reader = Reader::default();
        }
        let mut tokens =
            tokens(text, Span::new(std::mem::replace(&mut start, end), end)).peekable();
        while let Some(token) = tokens.next() {
            if token.kind == TokenKind::Comment {
                writer.stretch.colours.push((token.span, Look::Comment));
                continue;
            }
            let next = match tokens.peek().map(|it| it.kind) {
                Some(TokenKind::Comment) if token.is_name() => {
                    tokens.clone().map(|it| it.kind).find(|&it| it != TokenKind::Comment)
                }
                next => next,
            };
            let slot = reader.take(token, next);
            writer.colour(token, slot);
            writer.add(token, slot, &reader);
        }
    }
    writer.mark(Turn::End, Span::empty(text.len()));
    Stretch { reader: reader.without_places(), ..writer.stretch }
}

#[derive(Default)]
struct Writer<'a> {
    text: &'a str,
    stretch: Stretch,
    /// Where the code so far ends.
    end: Option<usize>,
    /// The state that the last line left.
    run: Option<&'a str>,
    /// The index of the part that the tokens of a block's entry are added to.
    entry: Option<usize>,
    brackets: Vec<usize>,
}

impl<'a> Writer<'a> {
    fn mark(&mut self, turn: Turn, span: Span) {
        let mentions = self.stretch.mentions.len();
        self.stretch.landmarks.push(Landmark { turn, span, mentions, after: self.end });
    }

    fn add(&mut self, token: Token<'a>, slot: Option<Slot>, reader: &Reader) {
        let (span, is_in_block) = (token.span, reader.is_in_body && !reader.has_steps());
        match slot {
            Some(Slot::Keyword)
                if matches!(reader.expects, Some(Slot::Title(_)))
                    || token.text == "import" && !is_in_block =>
            {
                self.mark(Turn::Declaration, span);
                (self.run, self.entry) = (None, None);
                self.brackets.clear();
            }
            Some(Slot::Keyword | Slot::State(Standing::Introduction)) if is_in_block => {
                self.entry = Some(self.stretch.parts.len());
                self.stretch.parts.push(span);
                self.brackets.clear();
                self.set_run((slot != Some(Slot::Keyword)).then_some(token.text), span);
            }
            _ if !is_in_block => {
                self.entry = None;
                self.set_run(None, span);
            }
            _ => {}
        }
        if slot == Some(Slot::Path) {
            self.mark(Turn::Path, span);
        } else if let Some((kind, standing)) = slot.and_then(|slot| name_kind(slot, reader.kind)) {
            self.mention(Mention { span, kind, scope: 0, standing });
        }
        let parts = &mut self.stretch.parts;
        match token.kind {
            TokenKind::Mark('{' | '[') => self.brackets.push(span.start()),
            TokenKind::Mark('}' | ']') if reader.is_in_body => {
                parts.extend(self.brackets.pop().map(|start| Span::new(start, span.end())))
            }
            _ => {}
        }
        if let Some(index) = self.entry {
            parts[index] = parts[index].cover(span);
        }
        self.end = Some(span.end());
    }

    fn set_run(&mut self, state: Option<&'a str>, span: Span) {
        // The stretch before may have ended in a run.
        if std::mem::replace(&mut self.run, state) != state || self.end.is_none() {
            self.mark(state.map_or(Turn::EndOfRun, |_| Turn::Run), span);
        }
    }

    fn mention(&mut self, mention: Mention) {
        if mention.is_of(&MACHINE) {
            self.mark(Turn::Subject, mention.span);
        }
        if mention.standing == Standing::Declaration
            && !mention.is_of(&INPUT)
            && !mention.is_of(&OUTPUT)
        {
            self.mark(Turn::Title(mention.kind.look), mention.span);
        }
        self.stretch.mentions.push(mention);
    }

    fn colour(&mut self, Token { kind, span, .. }: Token<'_>, slot: Option<Slot>) {
        let look = match (slot, kind) {
            (Some(Slot::Keyword), _) => Look::Keyword,
            (Some(Slot::Number), _) => Look::Number,
            (Some(Slot::Path), _) | (Some(Slot::Text), TokenKind::Quoted) => Look::Text,
            (Some(Slot::Text), _) => Look::Property,
            (_, TokenKind::Arrow) => Look::Operator,
            _ => return,
        };
        match self.stretch.colours.last_mut() {
            // The two halves of `2.5s`.
            Some((last, Look::Number))
                if look == Look::Number && self.text[last.end()..span.start()] == *"." =>
            {
                *last = last.cover(span)
            }
            _ => self.stretch.colours.push((span, look)),
        }
    }
}
