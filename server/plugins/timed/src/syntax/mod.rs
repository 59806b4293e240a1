//! Text to models, with the places that messages point at.

mod block;
mod declarations;
pub mod dot;
mod file;
mod invariant;
mod log;
mod lowering;
mod machine;
mod machine_text;
pub mod slots;
mod user;

use tacit_engine::Language;
use tacit_engine::syntax::Grammar;
use tree_sitter_language::LanguageFn;

pub use declarations::invariant_from;
pub use file::{Placed, Spec, errors_in_machines, spec};
pub use invariant::InvariantSyntax;
pub use log::LogSyntax;
pub use lowering::{Named, Problem, Subject};
pub use machine::{MachineBody, MachineSyntax};
pub use machine_text::MachineText;
pub use user::UserSyntax;

const COMMENT_MARKERS: &[&str] = &["#"];

pub static TFSM: Language = Language {
    id: "tfsm",
    extensions: &["tfsm"],
    comment_markers: COMMENT_MARKERS,
    grammar: Some(&GRAMMAR),
    wires_files: false,
};

pub static DOT: Language = Language {
    id: "dot",
    extensions: &["dot", "gv"],
    comment_markers: &["//", "/*", "#"],
    grammar: None,
    wires_files: false,
};

#[expect(unsafe_code, reason = "the generated parser is C")]
pub static GRAMMAR: Grammar = {
    unsafe extern "C" {
        fn tree_sitter_tfsm() -> *const ();
    }
    Grammar {
        // SAFETY: the function is the one that tree-sitter generated for this purpose.
        language: unsafe { LanguageFn::from_raw(tree_sitter_tfsm) },
        descriptions: &[
            ("`->`", &["->", "↦"]),
            ("`|>`", &["|>", "▷"]),
            ("`*`", &["*", "⋆"]),
            ("`^`", &["anchor"]),
            ("`?`", &["any"]),
            ("`inf`", &["inf", "∞"]),
            ("a name", &["word"]),
            ("quoted text", &["string"]),
            ("a time", &["time"]),
            ("a number", &["number"]),
            ("a unit", &["ns", "us", "ms", "s", "min", "h", "d"]),
            (
                "a log option",
                &[
                    "session",
                    "input",
                    "output",
                    "lifecycle",
                    "duration",
                    "where",
                    "timeout",
                    "partial",
                ],
            ),
            (
                "a declaration such as `machine` or `invariant`",
                &["import", "machine", "invariant", "deadline", "user", "log"],
            ),
        ],
    }
};
