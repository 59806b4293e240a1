//! What the engine's editing features need to know of specs and DOT machines.

mod completion;
mod hints;
mod hover;
mod kindred;
mod kinds;
mod renaming;
mod stretch;
mod table;

use tacit_engine::ide::{
    Completions, Editing, Hover, Look, NameKind, Renaming, Scope, Support, Symbols, format_tree,
};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Language, Location, Span, names};
use tree_sitter::Node;

use self::kinds::STATE;
use self::table::table_of;
use crate::syntax::{DOT, GRAMMAR, TFSM, dot};
use crate::{Timed, is_dot};

/// Those that could be taken for themselves where a name stands.
const KEYWORDS: &str =
    "import machine invariant deadline user log initial inputs outputs weight not";

static IMPORTING: [&Language; 1] = [&TFSM];

impl Editing for Timed {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        vec![(&TFSM, Support::Formatting), (&DOT, Support::Names)]
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        &table_of(db, file).symbols
    }

    fn importing_languages(&self) -> &'static [&'static Language] {
        &IMPORTING
    }

    fn kindred(
        &self,
        db: &dyn Db,
        scope: Scope,
        kind: &NameKind,
        importers: &[File],
    ) -> Vec<Scope> {
        kindred::kindred(db, scope, kind, importers)
    }

    fn spell(&self, db: &dyn Db, place: Location, kind: &NameKind, name: &str) -> String {
        match is_dot(db, place.file) {
            true if *kind == STATE => dot::spell(name),
            true => dot::spell_in_label(&place.file.text(db)[..place.span.start()], name),
            false if KEYWORDS.split(' ').any(|keyword| keyword == name) => names::quote(name),
            false => names::spell(name).into_owned(),
        }
    }

    fn objection(&self, db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
        renaming::objection(db, renaming)
    }

    fn colours(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        table::colours(db, file)
    }

    fn completions(&self, db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
        completion::completions(db, file, offset)
    }

    fn hints(&self, db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
        hints::hints(db, file, span, jobs)
    }

    fn hover(&self, db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
        hover::hover(db, file, offset, jobs)
    }

    fn formatted(&self, db: &dyn Db, file: File) -> Option<String> {
        let statements = [
            "import",
            "invariant",
            "deadline",
            "log",
            "machine",
            "user",
            "inputs",
            "outputs",
            "transition",
            "move",
            "mapping",
        ];
        format_tree(&GRAMMAR.tree(db, file), file.text(db), &statements, has_space)
    }
}

/// Slashes are tight in a rule's steps, and spaced in a block's lines.
fn has_space([left, right]: [Node<'_>; 2], statement: &str) -> bool {
    let is_in_rule = matches!(statement, "invariant" | "deadline");
    match (left.kind(), right.kind()) {
        ("[" | "~" | ".", _) | (_, "]" | "," | ":" | "%" | ".") | ("{", "}") => false,
        ("/" | "{", _) | (_, "/" | "}") => !is_in_rule,
        _ => true,
    }
}

#[cfg(test)]
mod tests;
