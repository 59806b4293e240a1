//! The names and the parts of a file.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use tacit_engine::ide::{Look, Mention, NameKind, Section, Standing, Symbols};
use tacit_engine::syntax::{Token, TokenKind, tokens};
use tacit_engine::{Db, File, Span, names};

use crate::is_dot;
use crate::syntax::slots::{Kind, Reader, Slot};
use crate::syntax::{dot, spec};

pub(super) static MACHINE: NameKind = NameKind { noun: "a machine", look: Look::Namespace };
pub(super) static STATE: NameKind = NameKind { noun: "a state", look: Look::Type };
pub(super) static INPUT: NameKind = NameKind { noun: "an input", look: Look::Variable };
pub(super) static OUTPUT: NameKind = NameKind { noun: "an output", look: Look::Constant };
pub(super) static USER_STATE: NameKind =
    NameKind { noun: "a state of this user", look: Look::Type };
static RULE: NameKind = NameKind { noun: "an invariant or a deadline", look: Look::Function };
static USER: NameKind = NameKind { noun: "a user", look: Look::Namespace };
static LOG: NameKind = NameKind { noun: "a log", look: Look::Namespace };

#[derive(Debug, Default)]
pub(super) struct Table {
    pub(super) symbols: Symbols,
    /// The machine that each scope of machines, states, inputs and outputs names, if any.
    pub(super) subjects: IndexSet<Option<Box<str>>>,
    /// Where each declaration starts, and its scope.
    declarations: Vec<(usize, u32)>,
}

impl Table {
    /// The start and the scope of the declaration that an offset is in or after.
    pub(super) fn declaration_at(&self, offset: usize) -> (usize, u32) {
        let count = self.declarations.partition_point(|(start, _)| *start <= offset);
        self.declarations[..count].last().copied().unwrap_or_default()
    }
}

/// Visits each token with what it is for, and the reader that has just taken it.
fn read<'db>(
    db: &'db dyn Db,
    file: File,
    mut visit: impl FnMut(Token<'db>, Option<Slot>, &Reader),
) {
    let (text, starts) = (file.text(db), &spec(db, file).starts);
    let ends = starts.iter().copied().chain([text.len()]);
    for (start, end) in std::iter::once(0).chain(starts.iter().copied()).zip(ends) {
        let (mut reader, mut tokens) =
            (Reader::default(), tokens(text, Span::new(start, end)).peekable());
        while let Some(token) = tokens.next() {
            let next = match tokens.peek().map(|it| it.kind) {
                Some(TokenKind::Comment) if token.is_name() => {
                    tokens.clone().map(|it| it.kind).find(|&it| it != TokenKind::Comment)
                }
                next => next,
            };
            let slot =
                if token.kind == TokenKind::Comment { None } else { reader.take(token, next) };
            visit(token, slot, &reader);
        }
    }
}

fn name_kind(slot: Slot, within: Option<Kind>) -> Option<(&'static NameKind, Standing)> {
    Some(match slot {
        Slot::Title(Kind::Machine) => (&MACHINE, Standing::Declaration),
        Slot::Title(Kind::User) => (&USER, Standing::Declaration),
        Slot::Title(Kind::Log) => (&LOG, Standing::Declaration),
        Slot::Title(_) => (&RULE, Standing::Declaration),
        Slot::Machine => (&MACHINE, Standing::Use),
        Slot::State(standing) if within == Some(Kind::User) => (&USER_STATE, standing),
        Slot::State(standing) => (&STATE, standing),
        Slot::Input(standing) => (&INPUT, standing),
        Slot::Output(standing) => (&OUTPUT, standing),
        Slot::Keyword | Slot::Path | Slot::Number | Slot::Text => return None,
    })
}

#[salsa::tracked(no_eq)]
pub(super) fn table_of(db: &dyn Db, file: File) -> Table {
    let mut writer = Writer::default();
    writer.table.subjects.insert(None);
    if !is_dot(db, file) {
        read(db, file, |token, slot, reader| {
            if slot == Some(Slot::Path) {
                writer
                    .table
                    .symbols
                    .links
                    .push((token.span, file.folder(db).join(&*names::unquote(token.text))));
            }
            writer.add(token, slot, reader);
        });
    } else if dot::dot_file(db, file).machine.is_some() {
        let mention = |(span, slot)| {
            name_kind(slot, None).map(|(kind, standing)| Mention { span, kind, scope: 0, standing })
        };
        writer
            .table
            .symbols
            .mentions
            .extend(dot::mentions(file.text(db)).into_iter().filter_map(mention));
    }
    writer.table
}

#[derive(Default)]
struct Writer<'db> {
    table: Table,
    /// The index of the declaration's section.
    section: Option<usize>,
    /// The state that the last line left, and the index of its section if this is its first run of lines.
    run: Option<(&'db str, Option<usize>)>,
    listed_states: FxHashSet<&'db str>,
    /// The index of the part that the tokens of a block's entry are added to.
    entry: Option<usize>,
    brackets: Vec<usize>,
}

impl<'db> Writer<'db> {
    fn add(&mut self, token: Token<'db>, slot: Option<Slot>, reader: &Reader) {
        let (span, is_in_block) = (token.span, reader.is_in_body && !reader.has_steps());
        match slot {
            _ if token.kind == TokenKind::Comment => return,
            Some(Slot::Keyword)
                if matches!(reader.expects, Some(Slot::Title(_)))
                    || token.text == "import" && !is_in_block =>
            {
                self.table.declarations.push((span.start(), 0));
                (self.section, self.run, self.entry) = (None, None, None);
                self.listed_states.clear();
            }
            Some(Slot::Keyword | Slot::State(Standing::Introduction)) if is_in_block => {
                self.begin_entry(token, slot)
            }
            _ if !is_in_block => (self.run, self.entry) = (None, None),
            _ => {}
        }
        if let Some((kind, standing)) = slot.and_then(|slot| name_kind(slot, reader.kind)) {
            self.mention(token, kind, standing);
        }
        let Symbols { sections, parts, .. } = &mut self.table.symbols;
        match token.kind {
            TokenKind::Mark('{' | '[') => self.brackets.push(span.start()),
            TokenKind::Mark('}' | ']') if reader.is_in_body => {
                parts.extend(self.brackets.pop().map(|start| Span::new(start, span.end())))
            }
            _ => {}
        }
        for index in self.section.into_iter().chain(self.run.and_then(|(_, section)| section)) {
            sections[index].span = sections[index].span.cover(span);
        }
        if let Some(index) = self.entry {
            parts[index] = parts[index].cover(span);
        }
    }

    fn begin_entry(&mut self, token: Token<'db>, slot: Option<Slot>) {
        let Symbols { sections, parts, .. } = &mut self.table.symbols;
        self.entry = Some(parts.len());
        parts.push(token.span);
        if slot == Some(Slot::Keyword) {
            self.run = None;
        } else if self.run.is_none_or(|(state, _)| state != token.text) {
            let section = self.listed_states.insert(token.text).then_some(sections.len());
            sections.extend(section.map(|_| section_for(token, STATE.look, token.span.start())));
            self.run = Some((token.text, section));
        }
    }

    fn mention(&mut self, token: Token<'_>, kind: &'static NameKind, standing: Standing) {
        let Table { symbols, subjects, declarations } = &mut self.table;
        let Some((start, subject)) = declarations.last_mut() else { return };
        let is = |other: &NameKind| std::ptr::eq(kind, other);
        if is(&MACHINE) {
            *subject = subjects
                .insert_full(Some(names::composed(names::unquote(token.text)).into()))
                .0 as u32;
        }
        if standing == Standing::Declaration && !is(&INPUT) && !is(&OUTPUT) {
            self.section = Some(symbols.sections.len());
            symbols.sections.push(section_for(token, kind.look, *start));
        }
        // A user's states are its own, and nothing else starts where it does.
        let scope = if is(&USER_STATE) { *start as u32 } else { *subject };
        symbols.mentions.push(Mention { span: token.span, kind, scope, standing });
    }
}

fn section_for(name: Token<'_>, look: Look, start: usize) -> Section {
    Section {
        name: names::unquote(name.text).into_owned(),
        look,
        span: Span::new(start, name.span.end()),
        header: name.span,
    }
}

pub(super) fn colours(db: &dyn Db, file: File) -> Vec<(Span, Look)> {
    let mut all = Vec::<(Span, Look)>::new();
    read(db, file, |Token { kind, span, .. }, slot, _| {
        let look = match (slot, kind) {
            (Some(Slot::Keyword), _) => Look::Keyword,
            (Some(Slot::Number), _) => Look::Number,
            (Some(Slot::Path), _) | (Some(Slot::Text), TokenKind::Quoted) => Look::Text,
            (Some(Slot::Text), _) => Look::Property,
            (_, TokenKind::Comment) => Look::Comment,
            (_, TokenKind::Arrow) => Look::Operator,
            _ => return,
        };
        match all.last_mut() {
            // The two halves of `2.5s`.
            Some((last, Look::Number))
                if look == Look::Number && file.text(db)[last.end()..span.start()] == *"." =>
            {
                *last = last.cover(span)
            }
            _ => all.push((span, look)),
        }
    });
    all
}
