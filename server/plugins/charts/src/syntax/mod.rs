//! Text to models, with the places that messages point at.

pub mod hmsc;
pub mod mscgen;

use tacit_engine::syntax::Grammar;
use tacit_engine::{Language, Shared, Span};
use tree_sitter_language::LanguageFn;

use crate::model::Chart;

/// A chart, and how it is drawn.
#[derive(Debug)]
pub struct ChartText {
    pub model: Shared<Chart>,
    /// One for each of [`Chart::messages`].
    pub arrows: Vec<Arrow>,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub span: Span,
    /// The innermost of [`ChartText::branches`] that holds it.
    pub branch: Option<usize>,
}

/// A part of a chart that a run may or may not take.
#[derive(Debug)]
pub struct Branch {
    /// Such as "the `loop`".
    pub description: String,
    pub span: Span,
}

pub static HMSC: Language = Language {
    id: "hmsc",
    extensions: &["hmsc"],
    comment_markers: &["#"],
    grammar: Some(&HMSC_GRAMMAR),
    wires_files: true,
};

pub static MSCGEN: Language = Language {
    id: "mscgen",
    extensions: &["msc", "mscin", "xu", "mscgen"],
    comment_markers: &["#", "//", "/*"],
    grammar: Some(&MSCGEN_GRAMMAR),
    wires_files: false,
};

#[expect(unsafe_code, reason = "the generated parsers are C")]
const PARSERS: (LanguageFn, LanguageFn) = {
    unsafe extern "C" {
        fn tree_sitter_hmsc() -> *const ();
        fn tree_sitter_mscgen() -> *const ();
    }
    // SAFETY: the functions are those that tree-sitter generated for this purpose.
    unsafe { (LanguageFn::from_raw(tree_sitter_hmsc), LanguageFn::from_raw(tree_sitter_mscgen)) }
};

static HMSC_GRAMMAR: Grammar = Grammar {
    language: PARSERS.0,
    descriptions: &[
        ("`->`", &["->", "↦"]),
        ("`...`", &["...", "…"]),
        ("a name", &["word"]),
        ("quoted text", &["string"]),
    ],
};

static MSCGEN_GRAMMAR: Grammar = Grammar {
    language: PARSERS.1,
    descriptions: &[
        ("`msc`", &["header"]),
        ("`*`", &["everyone"]),
        ("an arrow", &["arrow"]),
        ("a name", &["word"]),
        ("quoted text", &["string"]),
    ],
};
