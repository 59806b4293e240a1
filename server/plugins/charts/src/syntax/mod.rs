//! Text to models, with the places that messages point at.

mod canvas;
mod diagram;
mod forbid;
pub mod hmsc;
mod hosts;
mod languages;
mod lines;
mod ltsa;
mod mermaid;
mod mscgen;
mod plantuml;
mod sketch;
pub mod table;
mod weave;
mod z120;

use tacit_engine::syntax::Grammar;
use tacit_engine::{Db, File, Source};
use tree_sitter::Tree;

pub use self::diagram::*;
use self::languages::Passage;
pub use self::languages::{HMSC_GRAMMAR, LANGUAGES, MSCGEN_GRAMMAR, Notation, host_of, passages};
pub use self::lines::margin;
pub use self::ltsa::Timeline;
pub use self::plantuml::without_styling;
pub use self::sketch::{Beside, Sketch, Stroke};
pub use self::z120::{Lifelines, is_z120_name};

#[salsa::tracked(no_eq)]
pub fn chart_file(db: &dyn Db, file: File) -> ChartFile {
    read(db, file, Source::of(db, file), |grammar| grammar.tree(db, file))
}

/// What a file would hold if it had another text.
pub fn chart_file_with(db: &dyn Db, file: File, text: &str) -> ChartFile {
    read(db, file, Source { text, ..Source::of(db, file) }, |grammar| grammar.parse(text, None))
}

fn read(db: &dyn Db, file: File, source: Source<'_>, tree: impl Fn(&Grammar) -> Tree) -> ChartFile {
    let (text, mut out) = (source.text, ChartFile::default());
    for Passage { notation, span } in passages(source) {
        let first = out.diagrams.len();
        match notation {
            Notation::Hmsc => hmsc::read(file, text, &tree(&HMSC_GRAMMAR), &mut out),
            Notation::Mscgen => mscgen::read(file, text, &tree(&MSCGEN_GRAMMAR), &mut out),
            Notation::Z120 => z120::read(file, text, &mut out),
            Notation::Mermaid => mermaid::read(file, text, span, &mut out),
            Notation::PlantUml => plantuml::read(db, file, text, span, &mut out),
            Notation::Ltsa => ltsa::read(file, text, &mut out),
        }
        if notation != Notation::Hmsc {
            forbid::read_comments(
                file,
                text,
                span,
                &mut out.diagrams[first..],
                &mut out.diagnostics,
            );
        }
    }
    out
}

#[cfg(test)]
mod tests;
