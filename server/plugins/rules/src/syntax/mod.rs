//! `.tacit-rules` text to models with their places, and back.

mod file;
pub mod print;

pub use file::{Block, RulesFile, Written, begins_declaration, rules_file};
use tacit_engine::Language;
use tacit_engine::syntax::Grammar;
use tree_sitter_language::LanguageFn;

pub static RULES: Language = Language {
    id: "tacit-rules",
    extensions: &["tacit-rules"],
    comment_markers: &["#"],
    grammar: Some(&GRAMMAR),
    wires_files: false,
};

#[expect(unsafe_code, reason = "the generated parser is C")]
const PARSER: LanguageFn = {
    unsafe extern "C" {
        fn tree_sitter_tacit_rules() -> *const ();
    }
    // SAFETY: the function is the one that tree-sitter generated for this purpose.
    unsafe { LanguageFn::from_raw(tree_sitter_tacit_rules) }
};

pub static GRAMMAR: Grammar = Grammar {
    language: PARSER,
    descriptions: &[
        ("`=>`", &["=>", "⇒"]),
        ("`not`", &["not", "¬"]),
        ("a name or a number", &["word"]),
        ("quoted text", &["string"]),
    ],
};
