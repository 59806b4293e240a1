//! A whole plugin, for a toy notation. Each line names a task, and then those that it needs:
//!
//! ```text
//! build
//! ship build  # a comment
//! ```

use std::collections::BTreeMap;

use tacit_engine::ide::{Editing, Look, Mention, NameKind, Section, Standing, Support, Symbols};
use tacit_engine::{
    Code, Db, Diagnostic, File, Language, Plugin, Region, Report, Source, Span, codes, names,
    wording,
};

pub struct Tasks;

static TASKS: Language = Language {
    id: "tasks",
    extensions: &["tasks"],
    comment_markers: &["#"],
    grammar: None,
    wires_files: false,
};
static LANGUAGES: [&Language; 1] = [&TASKS];
static TASK: NameKind = NameKind { noun: "a task", look: Look::Function };

const NEEDS_ITSELF: Code = Code::error("needs-itself");

#[derive(PartialEq)]
struct Task {
    name: Span,
    needs: Vec<Span>,
}

/// A query, so it runs once for each version of the text, whoever asks.
#[salsa::tracked]
fn tasks(db: &dyn Db, file: File) -> Vec<Task> {
    let text = file.text(db);
    let span_of =
        |word: &str| text.substr_range(word).map_or_default(|it| Span::new(it.start, it.end));
    let task = |line: &str| {
        let mut words = line.split('#').next()?.split_whitespace().map(span_of);
        Some(Task { name: words.next()?, needs: words.collect() })
    };
    text.lines().filter_map(task).collect()
}

impl Plugin for Tasks {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        &[NEEDS_ITSELF]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        source.is_named_as(&TASKS).then(|| source.whole(&TASKS)).into_iter().collect()
    }

    fn check(&self, db: &dyn Db, file: File, Report { diagnostics, .. }: &mut Report) {
        let (tasks, word) = (tasks(db, file), |span: Span| &file.text(db)[span.range()]);
        let firsts: BTreeMap<_, _> =
            tasks.iter().rev().map(|it| (word(it.name), it.name)).collect();
        for task in tasks {
            let (name, first) = (word(task.name), file.at(firsts[word(task.name)]));
            if first.span != task.name {
                diagnostics.push(codes::duplicate_name(TASK.noun, name, file.at(task.name), first));
            }
            for (place, need) in task.needs.iter().map(|&span| (file.at(span), word(span))) {
                if need == name {
                    let message =
                        format!("{} needs itself, so it never starts", wording::name(name));
                    diagnostics.push(Diagnostic::new(NEEDS_ITSELF, place, message));
                } else if !firsts.contains_key(need) {
                    let problem = format!("there is no task {}", wording::name(need));
                    let nearest = names::nearest(need, firsts.keys().copied());
                    diagnostics.push(codes::unknown_name(place, &problem, nearest));
                }
            }
        }
    }

    fn editing(&self) -> Option<&'static dyn Editing> {
        Some(&Self)
    }
}

impl Editing for Tasks {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        vec![(&TASKS, Support::Editing)]
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        symbols(db, file)
    }
}

/// The engine derives definitions, references, rename, colours and the outline from this table.
#[salsa::tracked(no_eq)]
fn symbols(db: &dyn Db, file: File) -> Symbols {
    let mut symbols = Symbols::default();
    let mention = |span, standing| Mention { span, kind: &TASK, scope: 0, standing };
    for Task { name, needs } in tasks(db, file) {
        symbols.mentions.push(mention(*name, Standing::Declaration));
        symbols.mentions.extend(needs.iter().map(|&need| mention(need, Standing::Use)));
        symbols.sections.push(Section {
            name: file.text(db)[name.range()].to_owned(),
            look: TASK.look,
            span: needs.iter().copied().fold(*name, Span::cover),
            header: *name,
        });
    }
    symbols
}
