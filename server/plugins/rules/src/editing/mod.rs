//! What the engine's editing features need to know of rules files.

mod completion;
mod hover;
mod symbols;

use tacit_engine::ide::{
    Completions, Editing, Highlights, Hover, Look, NameKind, Support, Symbols, format_tree,
};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Language, Location, Span};
use tree_sitter::Node;

use crate::Rules;
use crate::syntax::{GRAMMAR, RULES, print};

static HIGHLIGHTS: Highlights =
    Highlights::new(&GRAMMAR, include_str!("../../../../../queries/tacit_rules/highlights.scm"));

/// The lines of a block: each keyword, with what it is for.
const SETTINGS: [(&str, &str); 14] = [
    ("inputs", "The columns or items allowed left of =>"),
    ("outputs", "The columns or items allowed right of =>"),
    ("cut", "Numbers up to this are low, and the others high"),
    ("ignore", "Columns to leave out"),
    ("keep", "Columns whose values are used as they are"),
    ("window", "Use only so many of the latest observations"),
    ("session", "Rows that agree in these columns make one observation"),
    ("threshold", "A row is suspicious if the weights of the rules that it breaks add up to more"),
    ("format", "How to read the files, whatever they are called"),
    ("method", "How rules are found, and to which rows they apply"),
    ("support", "The least share of the rows that a mined rule rests on"),
    ("confidence", "How often a rule must hold where it applies"),
    ("leverage", "How far from independent the sides of a classic rule must be"),
    ("vote", "How many broken rules make a row suspicious"),
];

impl Editing for Rules {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        vec![(&RULES, Support::Formatting)]
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        symbols::symbols(db, file)
    }

    fn spell(&self, _: &dyn Db, _: Location, _: &NameKind, name: &str) -> String {
        print::name(name).into_owned()
    }

    fn colours(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        HIGHLIGHTS.of(db, file)
    }

    fn completions(&self, db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
        completion::completions(db, file, offset)
    }

    fn hints(&self, db: &dyn Db, file: File, span: Span, _: &mut Jobs) -> Vec<(usize, String)> {
        hover::hints(db, file, span)
    }

    fn hover(&self, db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
        hover::hover(db, file, offset, jobs)
    }

    fn formatted(&self, db: &dyn Db, file: File) -> Option<String> {
        format_tree(
            &GRAMMAR.tree(db, file),
            file.text(db),
            &["observations", "selection", "rule"],
            has_space,
        )
    }
}

fn has_space([left, right]: [Node<'_>; 2], statement: &str) -> bool {
    match (left.kind(), right.kind()) {
        ("=", _) | (_, "=" | ",") | ("{", "}") => false,
        ("{", _) | (_, "}") => statement != "rule",
        _ => true,
    }
}

#[cfg(test)]
mod tests;
