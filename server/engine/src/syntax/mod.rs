//! Tree-sitter for all grammars: trees, "expected …" errors and recovery around them.

mod expected;
mod recovery;
mod reuse;
mod scan;
mod tokens;

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};
use tree_sitter_language::LanguageFn;

pub use recovery::{Fragment, ItemList, Piece};
pub use reuse::Reuse;
pub use scan::{code_characters, comment_start, find_in_code};
pub use tokens::{Token, TokenKind, is_in_word, tokens};

use crate::{Db, Diagnostic, File, Span, codes};

pub struct Grammar {
    pub language: LanguageFn,
    /// How "expected …" errors call tokens: a description, and the node kinds that it stands for.
    /// Other literal tokens are quoted, and other named ones left out.
    pub descriptions: &'static [(&'static str, &'static [&'static str])],
}

impl std::fmt::Debug for Grammar {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name().as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

impl SyntaxError {
    /// The same error, with a span that counts from `origin`.
    pub fn relative_to(self, origin: usize) -> Self {
        let from_origin = |offset: usize| offset.saturating_sub(origin);
        Self {
            span: Span::new(from_origin(self.span.start()), from_origin(self.span.end())),
            ..self
        }
    }

    pub fn diagnostic(&self, file: File) -> Diagnostic {
        Diagnostic::new(codes::SYNTAX, file.at(self.span), &self.message)
    }
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Grammar {
    fn name(&self) -> String {
        tree_sitter::Language::new(self.language).name().unwrap_or_default().to_owned()
    }

    fn load_into(&self, parser: &mut Parser) {
        parser.set_language(&self.language.into()).expect("grammars are generated for this ABI");
    }

    fn made(&self, tree: &Tree) -> bool {
        *tree.language() == self.language.into()
    }

    /// `old` is an earlier tree of the same document that has been told of every edit since.
    pub fn parse(&self, text: &str, old: Option<&Tree>) -> Tree {
        PARSER.with_borrow_mut(|parser| {
            self.load_into(parser);
            let old = old.filter(|tree| self.made(tree));
            parser.parse(text, old).expect("a parser with a language gives a tree")
        })
    }

    /// The editor's tree if the file is open, else a new one. Trees are many times the size of
    /// their text, so they are not memoised: lower this one inside a query and let it go.
    pub fn tree(&self, db: &dyn Db, file: File) -> Tree {
        let kept = file.buffer(db).and_then(|buffer| buffer.tree.as_ref());
        let kept = kept.filter(|tree| self.made(tree));
        kept.cloned().unwrap_or_else(|| self.parse(file.text(db), None))
    }
}

/// A node's named children, without comments.
pub fn named_children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children_after(node, 0).filter(|child| child.is_named() && !child.is_extra())
}

/// Skips those that end before an offset, without a look at each.
fn children_after(node: Node<'_>, offset: usize) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    let is_found = match offset.checked_sub(1).filter(|_| offset > node.start_byte()) {
        Some(before) => cursor.goto_first_child_for_byte(before).is_some(),
        None => cursor.goto_first_child(),
    };
    let first = is_found.then(|| cursor.node());

    std::iter::successors(first, move |_| cursor.goto_next_sibling().then(|| cursor.node()))
}
