//! What the engine's editing features need to know of scenarios.

mod completion;
mod model_names;
mod table;

use tacit_engine::ide::{
    Completions, Editing, Highlights, Hover, Look, Renaming, Support, Symbols, format_tree,
};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Language, Location, Span};
use tree_sitter::Node;

use self::table::{PROCESS, table_of};
use crate::EventB;
use crate::syntax::scenario::scenario_file_with;
use crate::syntax::{GRAMMAR, SCENARIO};

static HIGHLIGHTS: Highlights =
    Highlights::new(&GRAMMAR, include_str!("../../../../../queries/scenario/highlights.scm"));

impl Editing for EventB {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        vec![(&SCENARIO, Support::Formatting)]
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        table_of(db, file)
    }

    fn definition_elsewhere(&self, db: &dyn Db, file: File, offset: usize) -> Option<Location> {
        model_names::definition(db, file, offset)
    }

    fn objection(&self, db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
        if *renaming.kind != PROCESS {
            return Some(format!(
                "This is {} of the Event-B model, which Tacit does not rewrite.",
                renaming.kind.noun
            ));
        }
        let errors = |text: &str| scenario_file_with(renaming.file, text).diagnostics.len();
        let is_event = model_names::machine(db, renaming.file)
            .is_some_and(|(_, _, it)| it.events.iter().any(|it| it.name == renaming.new));
        (is_event
            || renaming.new == "SKIP"
            || errors(&renaming.new_text(db)) > errors(renaming.file.text(db)))
        .then(|| renaming.unfaithful(db))
    }

    fn colours(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        HIGHLIGHTS.of(db, file)
    }

    fn completions(&self, db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
        completion::completions(db, file, offset)
    }

    fn hints(&self, db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
        model_names::hints(db, file, span, jobs)
    }

    fn hover(&self, db: &dyn Db, file: File, offset: usize, _: &mut Jobs) -> Option<Hover> {
        model_names::hover(db, file, offset)
    }

    fn formatted(&self, db: &dyn Db, file: File) -> Option<String> {
        let has_space = |[left, right]: [Node<'_>; 2], _: &str| {
            !matches!(
                (left.kind(), right.kind()),
                ("?" | "!" | "." | ".." | "‥" | "(" | "{", _)
                    | (_, "?" | "!" | "." | ".." | "‥" | ")" | "}" | ",")
            )
        };
        format_tree(
            &GRAMMAR.tree(db, file),
            file.text(db),
            &["definition", "inputs", "outputs"],
            has_space,
        )
    }
}

#[cfg(test)]
mod tests;
