//! What the engine's editing features need to know of charts.

mod completion;
mod renaming;
mod summary;

use std::borrow::Cow;

use indexmap::IndexSet;
use tacit_engine::ide::{
    Completions, Editing, Highlights, Hover, Look, NameKind, Renaming, Scope, Support, Symbols,
    format_tree,
};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Language, Location, Span, names, owners};
use tree_sitter::Node;

pub use self::summary::lenses;
use crate::Charts;
use crate::model::Message;
use crate::queries::imported;
use crate::syntax::table::{CHART, MESSAGE, PARTICIPANT, scope_of, table};
use crate::syntax::{Body, Diagram, HMSC_GRAMMAR, LANGUAGES, MSCGEN_GRAMMAR, Notation, chart_file};

static HMSC_HIGHLIGHTS: Highlights =
    Highlights::new(&HMSC_GRAMMAR, include_str!("../../../../../queries/hmsc/highlights.scm"));
static MSCGEN_HIGHLIGHTS: Highlights =
    Highlights::new(&MSCGEN_GRAMMAR, include_str!("../../../../../queries/mscgen/highlights.scm"));

/// That of a file that holds only one.
fn notation(db: &dyn Db, file: File) -> Option<Notation> {
    chart_file(db, file).diagrams.first().map(|diagram| diagram.notation)
}

fn messages(diagram: &Diagram) -> &[Message] {
    if let Body::Chart(chart) = &diagram.body { &chart.model.messages } else { &[] }
}

/// Those in which participants are the same as in a scope.
fn diagrams_around(db: &dyn Db, scope: Scope) -> impl Iterator<Item = &Diagram> {
    Charts.kindred(db, scope, &PARTICIPANT, &[]).into_iter().flat_map(
        move |Scope { file, number }| {
            let diagrams = chart_file(db, file).diagrams.iter().enumerate();
            diagrams.filter(move |(index, it)| scope_of(*index, it) == number).map(|(_, it)| it)
        },
    )
}

fn messages_around(db: &dyn Db, scope: Scope) -> impl Iterator<Item = &Message> {
    diagrams_around(db, scope).flat_map(messages)
}

impl Editing for Charts {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        let support = |language: &Language| match language.id {
            "hmsc" => Some(Support::Formatting),
            "mscgen" | "z120" => Some(Support::Editing),
            "ltsa" => None,
            _ => Some(Support::Names),
        };
        LANGUAGES.into_iter().filter_map(|language| Some((language, support(language)?))).collect()
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        &table(db, file).symbols
    }

    /// Participants and messages are the same in all the charts that a graph wires up.
    fn kindred(&self, db: &dyn Db, start: Scope, kind: &NameKind, _: &[File]) -> Vec<Scope> {
        let parts = |graph: File| {
            let mut parts: Vec<_> = imported(db, graph).iter().copied().collect();
            parts.sort_by_key(|&(file, index)| (file.path(db), index));
            parts.into_iter().map(|(file, index)| Scope {
                file,
                number: scope_of(index, &chart_file(db, file).diagrams[index]),
            })
        };
        let (mut found, mut graphs, mut next) = (IndexSet::from([start]), IndexSet::new(), 0);
        while let Some(&scope) =
            found.get_index(next).filter(|_| [&PARTICIPANT, &MESSAGE].contains(&kind))
        {
            for &graph in owners(db, scope.file).iter().chain([&scope.file]) {
                let is_around = || graph == scope.file || parts(graph).any(|part| part == scope);
                if !graphs.contains(&graph)
                    && notation(db, graph) == Some(Notation::Hmsc)
                    && is_around()
                {
                    graphs.insert(graph);
                    found
                        .extend([Scope { file: graph, number: 0 }].into_iter().chain(parts(graph)));
                }
            }
            next += 1;
        }
        found.into_iter().collect()
    }

    fn spell(
        &self,
        db: &dyn Db,
        Location { file, span }: Location,
        kind: &NameKind,
        name: &str,
    ) -> String {
        let diagrams = &chart_file(db, file).diagrams;
        let is_in_forbid = diagrams
            .iter()
            .flat_map(|it| &it.forbids)
            .flat_map(|it| &it.spans)
            .any(|line| line.touches(span));
        let own = diagrams.iter().find(|it| it.span.touches(span)).or(diagrams.first());
        match own.map(|it| it.notation).filter(|_| !is_in_forbid).unwrap_or(Notation::Hmsc) {
            Notation::Hmsc if ["chart", "forbid", "send", "receive"].contains(&name) => {
                names::quote(name)
            }
            Notation::Hmsc if *kind == CHART && ["start", "end"].contains(&name) => {
                names::quote(name)
            }
            Notation::Mscgen if *kind == MESSAGE => names::quote(name),
            Notation::PlantUml if *kind == MESSAGE => name.to_owned(),
            notation => notation.spell(name),
        }
    }

    /// A label may be broken over lines in one place, and not in another.
    fn name_of<'a>(&self, kind: &NameKind, written: &'a str) -> Cow<'a, str> {
        let name = names::composed(names::unquote(written));
        if *kind != MESSAGE || !name.contains(|it: char| it.is_whitespace() || "\\<".contains(it)) {
            return name;
        }
        let plain = ["\\n", "<br>", "<br/>", "<br />"]
            .iter()
            .fold(name.into_owned(), |text, it| text.replace(it, " "));
        Message::new("", "", &plain).label.into_string().into()
    }

    fn objection(&self, db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
        renaming::objection(db, renaming)
    }

    fn colours(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        match notation(db, file) {
            Some(Notation::Hmsc) => HMSC_HIGHLIGHTS.of(db, file),
            Some(Notation::Mscgen) => MSCGEN_HIGHLIGHTS.of(db, file),
            _ => table(db, file).colours.clone(),
        }
    }

    fn completions(&self, db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
        completion::completions(db, file, offset)
    }

    fn hints(&self, db: &dyn Db, file: File, span: Span, _: &mut Jobs) -> Vec<(usize, String)> {
        summary::hints(db, file, span)
    }

    fn hover(&self, db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
        summary::hover(db, file, offset, jobs)
    }

    fn formatted(&self, db: &dyn Db, file: File) -> Option<String> {
        let has_space = |[left, right]: [Node<'_>; 2], _: &str| {
            !matches!((left.kind(), right.kind()), (_, ":" | ",") | ("{", "}"))
        };
        format_tree(
            &HMSC_GRAMMAR.tree(db, file),
            file.text(db),
            &["chart", "chain", "forbid", "message", "expected"],
            has_space,
        )
    }
}

#[cfg(test)]
mod tests;
