//! The documents and charts of a file, and which of them use which.

use indexmap::IndexMap;
use tacit_engine::syntax::SyntaxError;
use tacit_engine::{
    Action, Diagnostic, File, Location, Span, TextEdit, codes as shared, names, wording,
};

use super::basic::{self, Basic};
use super::expression::{Count, Expression, Operator, named};
use super::high_level::{self, HighLevel, NodeKind};
use super::is_declaration;
use super::lexer::{Statement, Token, Tokens};
use crate::codes;
use crate::syntax::Named;

pub(super) struct Definition<'a> {
    pub(super) name: Named,
    pub(super) span: Span,
    /// The start of its `endmsc` or `endmscdocument`.
    pub(super) foot: usize,
    pub(super) meaning: Meaning<'a>,
}

pub(super) enum Meaning<'a> {
    Basic(Basic<'a>),
    HighLevel(HighLevel<'a>),
    /// A document that says how its children go together.
    Hierarchy(Expression),
    /// A document whose children stand alone.
    Collection,
}

pub(super) struct Definitions<'a> {
    pub(super) file: File,
    /// Each comes after those inside it.
    pub(super) all: Vec<Definition<'a>>,
    charts: IndexMap<Box<str>, usize>,
}

/// Names need no quotes in Z.120, and cannot have them.
pub(super) fn unknown_name(location: Location, problem: &str, nearest: Option<&str>) -> Diagnostic {
    let Some(nearest) = nearest else { return shared::unknown_name(location, problem, None) };
    let fix = Action::fix(
        format!("Change to `{nearest}`"),
        location.file,
        [TextEdit::replace(location.span, nearest)],
    );
    shared::unknown_name(location, &format!("{problem}\nDid you mean `{nearest}`?"), None)
        .with_fix(fix.preferred())
}

impl Definitions<'_> {
    /// A chart that is missing may well be in another file, so that is an error only if it looks misspelt.
    pub(super) fn resolve(&self, name: &Named, out: &mut Vec<Diagnostic>) -> Option<usize> {
        let index = self.charts.get(&name.text).copied();
        if index.is_none() {
            let problem = format!("this file has no chart called {}", wording::name(&name.text));
            let location = self.file.at(name.span);
            out.push(
                match names::nearest(&name.text, self.charts.keys().map(|it| &**it))
                    .filter(|_| name.text.len() > 3)
                {
                    None => Diagnostic::new(
                        codes::UNSUPPORTED,
                        location,
                        problem + "\nRuns are checked only up to it.",
                    ),
                    nearest => unknown_name(location, &problem, nearest),
                },
            );
        }
        index
    }

    /// For each, whether another uses it. Of those that only use each other, the first stands alone.
    pub(super) fn parts(&self) -> Vec<bool> {
        let uses: Vec<_> = self.all.iter().map(|it| self.used_by(&it.meaning)).collect();
        let (mut is_part, mut is_reached) = (vec![false; uses.len()], vec![false; uses.len()]);
        uses.iter().flatten().for_each(|&used| is_part[used] = true);
        let roots: Vec<_> = (0..uses.len()).filter(|&index| !is_part[index]).collect();
        for root in roots.into_iter().chain(0..uses.len()) {
            let mut todo = Vec::from_iter((!is_reached[root]).then_some(root));
            is_part[root] &= is_reached[root];
            while let Some(index) = todo.pop() {
                if !std::mem::replace(&mut is_reached[index], true) {
                    todo.extend(&uses[index]);
                }
            }
        }
        is_part
            .iter()
            .zip(&self.all)
            .map(|(&is_part, it)| is_part || matches!(it.meaning, Meaning::Collection))
            .collect()
    }

    fn used_by(&self, meaning: &Meaning<'_>) -> Vec<usize> {
        let mut todo: Vec<_> = match meaning {
            Meaning::Basic(chart) => {
                chart.blocks.iter().map(|(expression, _)| expression).collect()
            }
            Meaning::HighLevel(graph) if graph.nested.is_none() => (graph.nodes.iter())
                .filter_map(
                    |node| if let NodeKind::Reference(it) = &node.kind { Some(it) } else { None },
                )
                .collect(),
            Meaning::Hierarchy(expression) => vec![expression],
            _ => Vec::new(),
        };
        let mut used = Vec::new();
        while let Some(expression) = todo.pop() {
            match expression {
                Expression::Chart(name) => used.extend(self.charts.get(&name.text)),
                Expression::Child(child) => used.push(*child),
                Expression::Apply(_, _, operands) => todo.extend(operands.iter().map(|(it, _)| it)),
                Expression::Scope(_) | Expression::Unanalysed(..) => {}
            }
        }
        used
    }
}

struct Document<'a> {
    head: &'a Statement<'a>,
    name: Named,
    children: Vec<usize>,
}

struct Reader<'a, 'b> {
    text: &'a str,
    definitions: Definitions<'a>,
    open: Vec<Document<'a>>,
    out: &'b mut Vec<Diagnostic>,
}

/// The keyword that opens or closes a chart or a document, and what follows it.
fn boundary<'a>(statement: &'a Statement<'a>) -> Option<(String, Tokens<'a>)> {
    let mut tokens = statement.tokens();
    tokens.next_if(|it| it.is_any(&["virtual", "redefined", "finalized"]));
    let keyword = tokens.next()?.text.to_ascii_lowercase().replace("submsc", "msc");
    let is_boundary = ["msc", "endmsc", "mscdocument", "endmscdocument"].contains(&&*keyword);
    (is_boundary && !tokens.starts_with(&[":"])).then_some((keyword, tokens))
}

pub(super) fn read<'a>(
    file: File,
    text: &'a str,
    statements: &'a [Statement<'a>],
    out: &mut Vec<Diagnostic>,
) -> Definitions<'a> {
    let definitions = Definitions { file, all: Vec::new(), charts: IndexMap::new() };
    let mut reader = Reader { text, definitions, open: Vec::new(), out };
    if statements.is_empty() {
        let message = "expected `msc` or `mscdocument`, found the end of the file".to_owned();
        reader.error(SyntaxError { span: Span::empty(text.trim_end().len()), message });
    }
    let (mut rest, mut is_in_variables) = (statements, false);
    while let Some(statement) = rest.split_off_first() {
        let body = &rest[..rest.iter().take_while(|it| boundary(it).is_none()).count()];
        reader.out.extend(statement.error.as_ref().map(|error| error.diagnostic(file)));
        match boundary(statement) {
            Some((keyword, tokens)) if keyword == "msc" => {
                rest = &rest[body.len()..];
                let has_foot =
                    rest.first().and_then(boundary).is_some_and(|(keyword, _)| keyword == "endmsc");
                let foot = has_foot.then(|| rest.split_off_first()).flatten();
                reader.chart(statement, tokens, body, foot);
            }
            Some((keyword, mut tokens)) if keyword == "mscdocument" => {
                let name =
                    tokens.next().map_or(Named { text: "".into(), span: statement.span }, named);
                let is_elsewhere = tokens.eat("referenced");
                reader.open.push(Document { head: statement, name, children: Vec::new() });
                if is_elsewhere {
                    reader.close_document(statement.span);
                }
            }
            Some((keyword, _)) if keyword == "endmscdocument" && !reader.open.is_empty() => {
                reader.close_document(statement.span)
            }
            _ if statement.error.is_some()
                || is_declaration(statement.tokens(), &mut is_in_variables) => {}
            _ if statement.tokens().starts_with(&["reference"]) => {}
            _ => {
                reader.error(statement.tokens().expected("`msc` and the name of a chart"));
                rest = &rest[body.len()..];
                if rest.first().and_then(boundary).is_some_and(|(keyword, _)| keyword == "endmsc") {
                    rest = &rest[1..];
                }
            }
        }
    }
    // The standard has no `endmscdocument`.
    while !reader.open.is_empty() {
        reader.close_document(Span::empty(text.len()));
    }
    reader.definitions
}

impl<'a> Reader<'a, '_> {
    fn error(&mut self, error: SyntaxError) {
        self.out.push(error.diagnostic(self.definitions.file));
    }

    fn define(&mut self, name: Named, head: Span, foot: Span, meaning: Meaning<'a>) {
        let all = &mut self.definitions.all;
        self.open.last_mut().into_iter().for_each(|document| document.children.push(all.len()));
        all.push(Definition { name, span: head.cover(foot), foot: foot.start(), meaning });
    }

    fn chart(
        &mut self,
        head: &Statement<'_>,
        mut tokens: Tokens<'_>,
        body: &'a [Statement<'a>],
        foot: Option<&Statement<'_>>,
    ) {
        let name = tokens.name("a name for the chart").unwrap_or_else(|error| {
            self.error(error);
            Token { text: "", span: head.span }
        });
        let mut meaning = match high_level::is_high_level(body) {
            true => Meaning::HighLevel(high_level::read(self.text, body)),
            false => Meaning::Basic(basic::read(self.text, body)),
        };
        if let Meaning::Basic(Basic { errors, .. }) | Meaning::HighLevel(HighLevel { errors, .. }) =
            &mut meaning
        {
            tokens.next_if(|it| it.text.starts_with('('));
            errors.extend(tokens.finish().err().filter(|_| !tokens.starts_with(&["offset"])));
            errors.extend(foot.and_then(|foot| {
                foot.error.clone().or_else(|| {
                    boundary(foot)?
                        .1
                        .rest
                        .get(1)
                        .map(|_| foot.tokens().expected("`;` after `endmsc`"))
                })
            }));
            if foot.is_none() && errors.is_empty() {
                errors.push(SyntaxError {
                    span: name.span,
                    message: "expected an `endmsc;` for this chart".to_owned(),
                });
            }
            self.out.extend(errors.iter().map(|error| error.diagnostic(self.definitions.file)));
        }
        self.definitions.charts.entry(name.text.into()).or_insert(self.definitions.all.len());
        let end = Span::empty(body.last().unwrap_or(head).span.end());
        self.define(named(name), head.span, foot.map_or(end, |it| it.span), meaning);
    }

    /// TASTE writes how a document's children go together in a comment, such as `/* MSC AND */`.
    fn close_document(&mut self, foot: Span) {
        let Some(Document { head, name, children }) = self.open.pop() else { return };
        let notes = self.text[head.span.range()].split("/*").skip(1);
        let words = notes.map(|note| {
            note.split("*/").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()
        });
        let note = words
            .filter_map(|words| if let ["MSC", word] = words[..] { Some(word) } else { None })
            .last();
        let operator = match note {
            Some("AND" | "IS") => Some(Operator::Seq),
            Some("OR") if children.len() > 1 => Some(Operator::Alt),
            Some("PARALLEL") => Some(Operator::Par),
            Some("REPEAT") => Some(Operator::Loop(Count::Exactly(0), Count::Infinite)),
            Some("EXCEPTION") => {
                let message = "an exception, which may come at any time, is not analysed\nThe charts in and around it are checked one by one.";
                self.out.push(Diagnostic::new(
                    codes::UNSUPPORTED,
                    self.definitions.file.at(name.span),
                    message,
                ));
                None
            }
            _ => (children.len() == 1).then_some(Operator::Seq),
        };
        let all = &self.definitions.all;
        let is_lowered = |&child: &usize| {
            matches!(all[child].meaning, Meaning::Basic(_) | Meaning::Hierarchy(_))
        };
        let meaning = match operator
            .filter(|_| !children.is_empty() && children.iter().all(is_lowered))
        {
            Some(operator) => {
                let operands =
                    children.iter().map(|&child| (Expression::Child(child), all[child].name.span));
                Meaning::Hierarchy(Expression::Apply(operator, name.span, operands.collect()))
            }
            None => Meaning::Collection,
        };
        self.define(name, head.span, foot, meaning);
    }
}
