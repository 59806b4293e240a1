//! The names and the parts of a file.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use tacit_engine::ide::{Look, Mention, Section, Symbols};
use tacit_engine::{Db, File, Span, names};

use super::kinds::{STATE, USER_STATE, name_kind};
use super::stretch::{Landmark, Stretch, Stretches, Turn, USUAL_LINES};
use crate::is_dot;
use crate::syntax::{dot, spec};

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

#[salsa::tracked(no_eq)]
fn earlier_stretches(_db: &dyn Db, _file: File) -> Mutex<Stretches> {
    Mutex::default()
}

fn for_each_stretch(db: &dyn Db, file: File, visit: impl FnMut(usize, &Stretch)) {
    let source = (file.text(db), &spec(db, file).starts[..]);
    let mut stretches = earlier_stretches(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    stretches.for_each(source, USUAL_LINES, visit);
}

#[salsa::tracked(no_eq)]
pub(super) fn table_of(db: &dyn Db, file: File) -> Table {
    let mut joiner = Joiner::new(file.text(db), file.folder(db));
    if !is_dot(db, file) {
        for_each_stretch(db, file, |start, stretch| joiner.append(start, stretch));
    } else if dot::dot_file(db, file).machine.is_some() {
        let mention = |(span, slot)| {
            name_kind(slot, None).map(|(kind, standing)| Mention { span, kind, scope: 0, standing })
        };
        joiner
            .table
            .symbols
            .mentions
            .extend(dot::mentions(file.text(db)).into_iter().filter_map(mention));
    }
    joiner.table
}

pub(super) fn colours(db: &dyn Db, file: File) -> Vec<(Span, Look)> {
    let mut all = Vec::new();
    for_each_stretch(db, file, |start, stretch| {
        all.extend(stretch.colours.iter().map(|&(span, look)| (span.shifted(start), look)))
    });
    all
}

/// Makes one table of a spec's stretches.
pub(super) struct Joiner<'a> {
    pub(super) table: Table,
    text: &'a str,
    folder: &'a Path,
    /// The index of the declaration's section.
    section: Option<usize>,
    /// The state that the last line left, and the index of its section if this is its first run of lines.
    run: Option<(&'a str, Option<usize>)>,
    listed_states: FxHashSet<&'a str>,
}

impl<'a> Joiner<'a> {
    pub(super) fn new(text: &'a str, folder: &'a Path) -> Self {
        let mut table = Table { subjects: IndexSet::from([None]), ..Table::default() };
        // Growing by steps would copy megabytes at each keystroke.
        table.symbols.mentions.reserve(text.len() / 6);
        table.symbols.parts.reserve(text.len() / 12);
        Self { table, text, folder, section: None, run: None, listed_states: FxHashSet::default() }
    }

    pub(super) fn append(&mut self, start: usize, stretch: &Stretch) {
        self.table.symbols.parts.extend(stretch.parts.iter().map(|part| part.shifted(start)));
        let mut taken = 0;
        for &Landmark { turn, span, mentions, after } in &stretch.landmarks {
            self.add_mentions(
                start,
                &stretch.mentions[std::mem::replace(&mut taken, mentions)..mentions],
            );
            let open = self.section.into_iter().chain(self.run.and_then(|(_, section)| section));
            for (index, end) in open.zip(after.into_iter().cycle()) {
                let span = &mut self.table.symbols.sections[index].span;
                *span = Span::new(span.start(), span.end().max(start + end));
            }
            self.take(turn, span.shifted(start));
        }
    }

    fn add_mentions(&mut self, start: usize, mentions: &[Mention]) {
        let Some(&(declaration, subject)) = self.table.declarations.last() else { return };
        self.table.symbols.mentions.extend(mentions.iter().map(|&mention| Mention {
            span: mention.span.shifted(start),
            // A user's states are its own, and nothing else starts where it does.
            scope: if mention.is_of(&USER_STATE) { declaration as u32 } else { subject },
            ..mention
        }));
    }

    fn take(&mut self, turn: Turn, span: Span) {
        let Table { symbols: Symbols { sections, links, .. }, subjects, declarations } =
            &mut self.table;
        let written = &self.text[span.range()];
        let mut add_section = |look, start| {
            let name = names::unquote(written).into_owned();
            sections.push(Section { name, look, span: Span::new(start, span.end()), header: span });
            sections.len() - 1
        };
        match (turn, declarations.last_mut()) {
            (Turn::Declaration, _) => {
                declarations.push((span.start(), 0));
                (self.section, self.run) = (None, None);
                self.listed_states.clear();
            }
            (Turn::Title(look), Some((start, _))) => self.section = Some(add_section(look, *start)),
            (Turn::Subject, Some((_, subject))) => {
                let name = names::composed(names::unquote(written));
                *subject = subjects.insert_full(Some(name.into())).0 as u32;
            }
            (Turn::Path, _) => links.push((span, self.folder.join(&*names::unquote(written)))),
            (Turn::Run, _) if self.run.is_none_or(|(state, _)| state != written) => {
                let is_first = self.listed_states.insert(written);
                self.run = Some((written, is_first.then(|| add_section(STATE.look, span.start()))));
            }
            (Turn::EndOfRun, _) => self.run = None,
            _ => {}
        }
    }
}
