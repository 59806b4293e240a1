//! The entries between the braces of a `machine` or a `user`, which may hold a half-typed line.

use tacit_engine::Span;
use tacit_engine::syntax::{Fragment, ItemList, named_children};
use tree_sitter::Node;

use super::GRAMMAR;
use super::lowering::{Lowering, Problem};

pub(super) static MACHINE_ENTRIES: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["initial", "inputs", "outputs", "transition"],
    begins_item: begins_entry,
    context: ("machine m {", "}"),
};

pub(super) static USER_ENTRIES: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["initial", "weight", "move"],
    begins_item: begins_entry,
    context: ("user u {", "}"),
};

fn begins_entry(line: &str) -> bool {
    let line = line.trim_start();
    let code = &line[..tacit_engine::syntax::comment_start(line, &["#"]).unwrap_or(line.len())];
    let arrow = code.find("->").or_else(|| code.find('↦'));
    let first_word = code.split_whitespace().next().unwrap_or_default();
    arrow.is_some_and(|at| at > 0)
        || ["initial", "inputs", "outputs", "weight"].contains(&first_word)
}

pub(super) enum Body<'a> {
    /// The declaration parsed as a whole.
    Sound(Node<'a>, Fragment<'a>),
    /// It did not. `root` is of the whole file, and spans are to count from `origin`.
    Damaged { root: Node<'a>, text: &'a str, within: Span, origin: usize },
}

impl Body<'_> {
    /// Visits the entries that are free of syntax errors, and adds the errors to `problems`.
    pub(super) fn for_each_entry(
        &self,
        list: &ItemList,
        problems: &mut Vec<Problem>,
        mut visit: impl FnMut(&mut Lowering<'_>, Node<'_>),
    ) {
        match *self {
            Self::Sound(declaration, fragment) => {
                let mut lowering = Lowering { fragment, problems };
                // The first children are names, which no visitor takes for entries.
                named_children(declaration).for_each(|entry| visit(&mut lowering, entry));
            }
            Self::Damaged { root, text, within, origin } => {
                for piece in list.pieces(root, text, within) {
                    let error = list.lower(piece, text, &mut |entry, fragment| {
                        let fragment = fragment.relative_to(origin);
                        visit(&mut Lowering { fragment, problems }, entry);
                    });
                    problems.extend(error.map(|error| error.relative_to(origin).into()));
                }
            }
        }
    }
}
