//! Semantic colours: those of a grammar's highlight query, and those of the names in the table.

use std::sync::OnceLock;

use tree_sitter::{Query, QueryCursor, StreamingIterator};

use super::{Look, Standing, Support, editing};
use crate::syntax::Grammar;
use crate::{Db, File, Span};

/// A `highlights.scm`, compiled when it is first needed.
pub struct Highlights {
    grammar: &'static Grammar,
    source: &'static str,
    query: OnceLock<Query>,
}

impl Highlights {
    pub const fn new(grammar: &'static Grammar, source: &'static str) -> Self {
        Self { grammar, source, query: OnceLock::new() }
    }

    pub fn of(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        let compile = || {
            Query::new(&self.grammar.language.into(), self.source)
                .expect("a test compiles each query")
        };
        let (query, tree, mut cursor) =
            (self.query.get_or_init(compile), self.grammar.tree(db, file), QueryCursor::new());
        let looks: Vec<_> = query.capture_names().iter().map(|name| look_of(name)).collect();
        let (mut captures, mut found) =
            (cursor.captures(query, tree.root_node(), file.text(db).as_bytes()), Vec::new());
        while let Some((matched, index)) = captures.next() {
            let capture = matched.captures()[*index];
            found.extend(
                looks[capture.index as usize].map(|look| (capture.node.byte_range().into(), look)),
            );
        }
        found
    }
}

/// By the names that tree-sitter's editors share.
fn look_of(capture: &str) -> Option<Look> {
    Some(match capture.split('.').next()? {
        "module" => Look::Namespace,
        "type" => Look::Type,
        "function" => Look::Function,
        "variable" => Look::Variable,
        "property" => Look::Property,
        "constant" => Look::Constant,
        "keyword" => Look::Keyword,
        "comment" => Look::Comment,
        "string" => Look::Text,
        "number" => Look::Number,
        "operator" => Look::Operator,
        _ => return None,
    })
}

/// In order, each within a line, and with whether it is a definition. None overlaps another.
pub fn colours(db: &dyn Db, file: File) -> Option<Vec<(Span, Look, bool)>> {
    let editing = editing(db, file, Support::Editing)?;
    let names = editing
        .symbols(db, file)
        .mentions
        .iter()
        .map(|it| (it.span, it.kind.look, it.standing == Standing::Declaration));
    let mut all: Vec<_> = names
        .chain(editing.colours(db, file).into_iter().map(|(span, look)| (span, look, false)))
        .collect();
    all.sort_by_key(|(span, ..)| span.start());
    all.dedup_by(|later, earlier| later.0.start() < earlier.0.end());
    let (text, mut lines) = (file.text(db).as_bytes(), Vec::with_capacity(all.len()));
    for (span, look, is_definition) in all {
        let mut start = span.start();
        for line in text[span.range()].split(|byte| matches!(byte, b'\r' | b'\n')) {
            lines.extend((!line.is_empty()).then_some((
                Span::new(start, start + line.len()),
                look,
                is_definition,
            )));
            start += line.len() + 1;
        }
    }
    Some(lines)
}
