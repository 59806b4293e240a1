//! Text to models, with the places that messages point at.

pub mod machines;
pub mod scenario;

use tacit_engine::Language;
use tacit_engine::syntax::Grammar;
use tree_sitter_language::LanguageFn;

pub static EVENT_B: Language = Language {
    id: "eventb",
    extensions: &["eventb", "bumx", "bucx"],
    comment_markers: &["//", "/*"],
    grammar: None,
    wires_files: false,
};

pub static RODIN: Language = Language {
    id: "rodin",
    extensions: &["bum", "buc"],
    comment_markers: &["<!--"],
    grammar: None,
    wires_files: false,
};

pub static SCENARIO: Language = Language {
    id: "scenario",
    extensions: &["scenario"],
    comment_markers: &["#"],
    grammar: Some(&GRAMMAR),
    wires_files: false,
};

#[expect(unsafe_code, reason = "the generated parser is C")]
const PARSER: LanguageFn = {
    unsafe extern "C" {
        fn tree_sitter_scenario() -> *const ();
    }
    // SAFETY: the function is the one that tree-sitter generated for this purpose.
    unsafe { LanguageFn::from_raw(tree_sitter_scenario) }
};

pub static GRAMMAR: Grammar = Grammar {
    language: PARSER,
    descriptions: &[
        ("`->`", &["->", "→"]),
        ("`|~|`", &["|~|", "⊓"]),
        ("`[]`", &["[]", "□"]),
        ("`..`", &["..", "‥"]),
        ("`↦`", &["↦", "|->"]),
        ("`SKIP`", &["skip"]),
        ("a name", &["word"]),
        ("a number", &["negative"]),
        ("quoted text", &["string"]),
    ],
};

#[cfg(test)]
mod tests {
    #[test]
    fn the_queries_fit_the_grammar() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../queries/scenario");
        for name in ["highlights", "folds", "indents", "injections"] {
            let source = std::fs::read_to_string(format!("{folder}/{name}.scm")).unwrap();
            let query = tree_sitter::Query::new(&super::PARSER.into(), &source).unwrap();
            assert!(query.pattern_count() > 0, "{name}");
        }
    }
}
