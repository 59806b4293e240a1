//! The names and the parts of a file, in whichever notations it holds.

use tacit_engine::ide::{Look, Mention, NameKind, Section, Standing, Symbols};
use tacit_engine::{Db, File, Source, Span};

use super::{Diagram, MSCGEN_GRAMMAR, Notation, chart_file, hmsc, mscgen, passages, z120};

pub static PARTICIPANT: NameKind = NameKind { noun: "a participant", look: Look::Type };
pub static MESSAGE: NameKind = NameKind { noun: "a message", look: Look::Variable };
pub static CHART: NameKind = NameKind { noun: "a chart", look: Look::Function };
pub static NODE: NameKind = NameKind { noun: "a node", look: Look::Property };
pub static FORBID: NameKind = NameKind { noun: "a `forbid`", look: Look::Namespace };

#[derive(Debug, Default)]
pub struct Table {
    pub symbols: Symbols,
    /// For a notation that has no grammar to query.
    pub colours: Vec<(Span, Look)>,
}

impl Table {
    pub(super) fn mention(
        &mut self,
        span: Span,
        kind: &'static NameKind,
        scope: u32,
        standing: Standing,
    ) {
        self.symbols.mentions.push(Mention { span, kind, scope, standing });
    }

    pub(super) fn section(&mut self, name: &str, kind: &NameKind, span: Span, header: Span) {
        self.symbols.sections.push(Section {
            name: name.to_owned(),
            look: kind.look,
            span,
            header,
        });
    }
}

/// The diagrams of a document have nothing to do with each other. Those of other files share names.
pub fn scope_of(index: usize, diagram: &Diagram) -> u32 {
    if matches!(diagram.notation, Notation::Mermaid | Notation::PlantUml) {
        index as u32
    } else {
        0
    }
}

#[salsa::tracked(no_eq)]
pub fn table(db: &dyn Db, file: File) -> Table {
    let (text, mut table) = (file.text(db), Table::default());
    match passages(Source::of(db, file)).first().map(|passage| passage.notation) {
        Some(Notation::Hmsc) => hmsc::list_names(file.folder(db), text, &mut table),
        Some(Notation::Mscgen) => {
            mscgen::list_names(text, &MSCGEN_GRAMMAR.tree(db, file), &mut table)
        }
        Some(Notation::Z120) => z120::list_names(file, text, &mut table),
        _ => {}
    }
    for (index, diagram) in chart_file(db, file).diagrams.iter().enumerate() {
        let scope = scope_of(index, diagram);
        for &(span, standing) in &diagram.mentions.participants {
            table.mention(span, &PARTICIPANT, scope, standing);
        }
        for &span in &diagram.mentions.labels {
            table.mention(span, &MESSAGE, scope, Standing::Introduction);
        }
        for forbid in diagram.forbids.iter().filter(|_| diagram.notation != Notation::Hmsc) {
            forbid
                .spans
                .iter()
                .for_each(|&line| hmsc::list_names_of_line(text, line, scope, &mut table));
        }
    }
    table.symbols.mentions.sort_by_key(|mention| (mention.span, *mention.kind != NODE));
    table.symbols.mentions.dedup_by_key(|mention| mention.span);
    table
}
