//! ITU-T Z.120: documents, basic and high-level charts, and TASTE's hierarchies of documents.

mod basic;
mod expression;
mod high_level;
mod lexer;
mod lowering;
mod mentions;
mod outline;
mod threads;

use rustc_hash::FxHashMap;
use tacit_engine::{Diagnostic, File, Span, codes as shared, names, wording};

use self::expression::{Expression, named};
use self::high_level::{HighLevel, NodeKind};
use self::lexer::{LINE_COMMENTS, Token, Tokens};
use self::lowering::Lowering;
pub use self::mentions::is_z120_name;
pub(super) use self::mentions::list_names;
use self::outline::{Definitions, Meaning};
pub use self::threads::Lifelines;
use super::canvas::Canvas;
use super::lines::{first_word, past_comments};
use super::{Body, ChartFile, Content, Diagram, GraphNode, GraphText, Named, Notation};
use crate::codes;
use crate::model::{Block, Exits};

/// How many items a file may have, with its references and loops written out.
const MAX_ITEMS: usize = 2_000_000;

const DECLARATIONS: [&str; 16] = [
    "inst",
    "msg",
    "timer",
    "variables",
    "wildcards",
    "language",
    "data",
    "gate",
    "text",
    "using",
    "utilities",
    "parenthesis",
    "nestable",
    "nonnestable",
    "equalpar",
    "escape",
];

/// Whether the first words, past comments, are `mscdocument` or `msc NAME`.
pub(super) fn opens_chart(text: &str) -> bool {
    let (word, rest) = first_word(past_comments(text, LINE_COMMENTS).unwrap_or_default());
    let has_name = past_comments(rest, &[]).is_some_and(|rest| !first_word(rest).0.is_empty());
    word.eq_ignore_ascii_case("mscdocument") || word.eq_ignore_ascii_case("msc") && has_name
}

pub(super) fn is_only_comments(text: &str) -> bool {
    past_comments(text, LINE_COMMENTS).is_some_and(str::is_empty)
}

/// A list of variables goes on over statements, and `is_in_variables` keeps track of that.
fn is_declaration(mut tokens: Tokens<'_>, is_in_variables: &mut bool) -> bool {
    if tokens.prefix().is_some() {
        *is_in_variables &=
            !tokens.starts_with(&["instance", "reference", "connect", "condition", "final"]);
        return *is_in_variables;
    }
    *is_in_variables = tokens.rest.iter().any(|it| it.is_any(&["variables", "wildcards"]));
    tokens.starts_with(&DECLARATIONS)
}

/// Each definition is the diagram of the same index.
pub(super) fn read(file: File, text: &str, out: &mut ChartFile) {
    let statements = lexer::statements(text);
    let definitions = outline::read(file, text, &statements, &mut out.diagnostics);
    let mut reader =
        Reader { definitions: &definitions, fuel: MAX_ITEMS, made_up: Vec::new(), out };
    for ((index, definition), is_part) in
        definitions.all.iter().enumerate().zip(definitions.parts())
    {
        let Named { text: name, span: header } = definition.name.clone();
        let body = match &definition.meaning {
            Meaning::HighLevel(graph) => reader.graph(graph, header),
            _ => reader.chart(|lowering| lowering.definition(index, header)),
        };
        let diagram = Diagram::new(Notation::Z120, definition.span, header, body);
        let name = (!matches!(definition.meaning, Meaning::Collection)).then_some(name);
        reader.out.diagrams.push(Diagram { name, foot: definition.foot, is_part, ..diagram });
    }
    let made_up = reader.made_up;
    out.diagrams.extend(made_up);
}

struct Reader<'a, 'b> {
    definitions: &'a Definitions<'b>,
    fuel: usize,
    /// The charts of nodes that refer to more than a name. They come after the definitions.
    made_up: Vec<Diagram>,
    out: &'a mut ChartFile,
}

impl Reader<'_, '_> {
    fn chart(&mut self, lower: impl FnOnce(&mut Lowering<'_, '_>) -> Block) -> Body {
        let (definitions, canvas, fuel) =
            (self.definitions, Canvas::new(self.definitions.file), &mut self.fuel);
        let mut lowering =
            Lowering { definitions, canvas, fuel, open: Vec::new(), depth: 0, is_in_par: false };
        lowering.canvas.block = lower(&mut lowering);
        Body::Chart(lowering.canvas.finish(&mut self.out.diagnostics))
    }

    fn graph(&mut self, written: &HighLevel<'_>, header: Span) -> Body {
        let file = self.definitions.file;
        if let Some(span) = written.nested {
            let problem = "an inline expression in a high-level chart is not analysed";
            return self.chart(|lowering| vec![lowering.canvas.unsupported(span, problem)]);
        }
        let mut graph =
            GraphText { is_damaged: !written.errors.is_empty(), ..GraphText::default() };
        if written.start.is_empty() && !graph.is_damaged {
            let message = "no node follows `initial`, so nothing is checked";
            self.out.diagnostics.push(Diagnostic::new(
                codes::INVALID_GRAPH,
                file.at(header),
                message,
            ));
            graph.is_damaged = true;
        }
        let mut numbers = FxHashMap::default();
        for (index, node) in written.nodes.iter().enumerate() {
            let first = written.nodes[*numbers.entry(node.label.text).or_insert(index)].label;
            if first.span != node.label.span {
                let (again, first) = (file.at(node.label.span), file.at(first.span));
                self.out.diagnostics.push(shared::duplicate_name(
                    "a node",
                    node.label.text,
                    again,
                    first,
                ));
                graph.is_damaged = true;
            }
            graph.nodes.push(self.node(named(node.label), &node.kind));
        }
        let mut exits = |labels: &[Token<'_>], graph: &mut GraphText| {
            let number = |label: &Token<'_>| {
                numbers.get(label.text).copied().unwrap_or_else(|| {
                    let problem = format!("there is no node called {}", wording::name(label.text));
                    let nearest =
                        names::nearest(label.text, written.nodes.iter().map(|it| it.label.text));
                    self.out.diagnostics.push(outline::unknown_name(
                        file.at(label.span),
                        &problem,
                        nearest,
                    ));
                    graph.nodes.push(GraphNode::new(named(*label), Content::Unknown));
                    graph.is_damaged = true;
                    graph.nodes.len() - 1
                })
            };
            Exits::to(Vec::from_iter(labels.iter().map(number)))
        };
        graph.start = exits(&written.start, &mut graph);
        for (index, node) in written.nodes.iter().enumerate() {
            let is_end = matches!(node.kind, NodeKind::End);
            graph.nodes[index].exits =
                if is_end { Exits::end() } else { exits(&node.next, &mut graph) };
        }
        Body::Graph(graph)
    }

    fn node(&mut self, label: Named, kind: &NodeKind) -> GraphNode {
        match kind {
            NodeKind::Connector | NodeKind::End => GraphNode::new(label, Content::Connector),
            NodeKind::Broken => GraphNode::new(label, Content::Unknown),
            NodeKind::Reference(Expression::Chart(name)) => {
                let index = self.definitions.resolve(name, &mut self.out.diagnostics);
                GraphNode::new(name.clone(), index.map_or(Content::Unknown, Content::Diagram))
            }
            NodeKind::Reference(expression) => {
                let body = self.chart(|lowering| lowering.expression(expression, None, label.span));
                self.made_up.push(Diagram {
                    is_part: true,
                    ..Diagram::new(Notation::Z120, label.span, label.span, body)
                });
                GraphNode::new(
                    label,
                    Content::Diagram(self.definitions.all.len() + self.made_up.len() - 1),
                )
            }
        }
    }
}
