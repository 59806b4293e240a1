//! The outline, folds, selections and inlay hints of a file.

use std::cmp::Reverse;

use super::{Section, Support, Symbols, editing, symbols};
use crate::jobs::Jobs;
use crate::{Db, File, Span, line_index};

/// Clients and JSON libraries recurse into children, so deeper sections are listed side by side.
const MAX_OUTLINE_DEPTH: usize = 24;
/// From so many lines on, the start of a section may be out of sight at its end.
const LONG_SECTION: usize = 25;

#[derive(Debug)]
pub struct Outline<'db> {
    pub section: &'db Section,
    pub children: Vec<Self>,
}

pub fn outline(db: &dyn Db, file: File) -> Vec<Outline<'_>> {
    let mut sections: Vec<_> =
        symbols(db, file, Support::Editing).iter().flat_map(|it| &it.sections).collect();
    sections.sort_by_key(|section| (section.span.start(), Reverse(section.span.end())));
    children(&mut &sections[..], usize::MAX, 1)
}

/// Takes those that end by an offset.
fn children<'db>(rest: &mut &[&'db Section], end: usize, depth: usize) -> Vec<Outline<'db>> {
    let mut siblings = Vec::new();
    while let Some(&section) = rest.first().filter(|section| section.span.end() <= end) {
        *rest = &rest[1..];
        let end = if depth < MAX_OUTLINE_DEPTH { section.span.end() } else { 0 };
        siblings.push(Outline { section, children: children(rest, end, depth + 1) });
    }
    siblings
}

fn parts(symbols: &Symbols) -> impl Iterator<Item = Span> {
    symbols.sections.iter().map(|section| section.span).chain(symbols.parts.iter().copied())
}

/// The first and the last line of each, in order. A line that only closes a block stays in view.
pub fn folds(db: &dyn Db, file: File) -> Vec<[usize; 2]> {
    let index = line_index(db, file);
    let lines = |span: Span| {
        let (first, last) =
            (index.line_of(span.start()), index.line_of(span.end().saturating_sub(1)));
        [
            first,
            last - usize::from(last > first && index.line_text(last).trim_start().starts_with('}')),
        ]
    };
    let parts = symbols(db, file, Support::Editing).into_iter().flat_map(parts);
    let mut folds: Vec<_> = parts.map(lines).filter(|[first, last]| first < last).collect();
    folds.sort_by_key(|&[first, last]| (first, Reverse(last)));
    folds.dedup_by_key(|fold| fold[0]);
    folds
}

/// The spans around an offset, each inside the next.
pub fn selections(db: &dyn Db, file: File, offset: usize) -> Vec<Span> {
    let Some(symbols) = symbols(db, file, Support::Editing) else { return Vec::new() };
    let others = symbols
        .mention_at(offset)
        .map(|it| it.span)
        .into_iter()
        .chain([Span::new(0, file.text(db).len())]);
    let mut spans: Vec<_> =
        parts(symbols).chain(others).filter(|it| it.touches(Span::empty(offset))).collect();
    spans.sort_by_key(|span| span.range().len());
    spans.dedup_by(|outer, inner| outer == inner || outer.cover(*inner) != *outer);
    spans.truncate(2 * MAX_OUTLINE_DEPTH);
    spans
}

/// Those of the file's plugin, and the name of each long section at its end.
pub fn hints(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
    let Some(editing) = editing(db, file, Support::Editing) else { return Vec::new() };
    let (index, mut hints) = (line_index(db, file), editing.hints(db, file, span, jobs));
    for Section { name, span: own, .. } in &editing.symbols(db, file).sections {
        if span.touches(Span::empty(own.end()))
            && index.line_of(own.end()) >= index.line_of(own.start()) + LONG_SECTION
        {
            hints.push((own.end(), format!("end of {name}")));
        }
    }
    hints.sort();
    hints
}
