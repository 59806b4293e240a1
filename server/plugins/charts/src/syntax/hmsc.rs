//! `.hmsc` files: charts, and the graph that wires them up.

use tacit_engine::syntax::{
    Fragment, ItemList, Piece, code_characters, comment_start, named_children,
};
use tacit_engine::{Db, Diagnostic, File, Shared, Span, names};
use tree_sitter::Node;

use super::{Arrow, ChartText, HMSC, HMSC_GRAMMAR};
use crate::codes;
use crate::model::{Chart, Item, Message};

static DECLARATIONS: ItemList = ItemList {
    grammar: &HMSC_GRAMMAR,
    kinds: &["chart", "chain", "forbid"],
    begins_item: begins_declaration,
    context: ("", ""),
};

#[derive(Debug, Default)]
pub struct GraphFile {
    pub charts: Vec<ChartDeclaration>,
    /// `None` stands for `start` on the left, and for `end` on the right.
    pub edges: Vec<(Option<Named>, Option<Named>)>,
    pub diagnostics: Vec<Diagnostic>,
    pub has_syntax_error: bool,
    /// Whether a syntax error may have cost it a chart.
    pub may_lack_charts: bool,
}

#[derive(Clone, Debug)]
pub struct Named {
    pub text: Box<str>,
    pub span: Span,
}

#[derive(Debug)]
pub struct ChartDeclaration {
    pub name: Named,
    pub body: ChartBody,
}

#[derive(Debug)]
pub enum ChartBody {
    Written(ChartText),
    From(Named),
}

#[salsa::tracked(no_eq)]
pub fn graph_file(db: &dyn Db, file: File) -> GraphFile {
    let (text, tree) = (file.text(db), HMSC_GRAMMAR.tree(db, file));
    let pieces = DECLARATIONS.pieces(tree.root_node(), text, Span::new(0, text.len()));
    let mut graph = GraphFile::default();
    for piece in with_whole_blocks(&pieces, text) {
        let mut add = |node: Node<'_>, fragment: Fragment<'_>| {
            Reader { file, fragment, graph: &mut graph }.declaration(node);
        };
        if let Some(error) = DECLARATIONS.lower(piece, text, &mut add) {
            graph.has_syntax_error = true;
            graph.may_lack_charts |= keyword(&text[piece.span().range()]) == Some("chart");
            graph.diagnostics.push(error.diagnostic(file));
        }
    }
    graph
}

fn keyword(line: &str) -> Option<&'static str> {
    let mut words = line.split_whitespace();
    let first = words.next()?;
    let is_name = words.next().is_some_and(|next| next.starts_with(['-', '↦']));
    ["chart", "forbid"].into_iter().find(|&keyword| keyword == first && !is_name)
}

fn begins_declaration(line: &str) -> bool {
    let code = &line[..comment_start(line, HMSC.comment_markers).unwrap_or(line.len())];
    let arrow = code.trim_start().find("->").or_else(|| code.trim_start().find('↦'));
    keyword(code).is_some() || arrow.is_some_and(|at| at > 0) && !code.contains(':')
}

/// A half-typed message reads like a chain, so pieces are joined up to the `}` of an open block,
/// or else as far as they are indented.
fn with_whole_blocks<'tree>(pieces: &[Piece<'tree>], text: &str) -> Vec<Piece<'tree>> {
    let text_of = |piece: &Piece<'_>| &text[piece.span().range()];
    let has = |piece: &Piece<'_>, brace| {
        code_characters(text_of(piece), HMSC.comment_markers)
            .any(|(_, character)| character == brace)
    };
    let mut joined = Vec::new();
    let mut rest = pieces;
    while let Some((first, later)) = rest.split_first() {
        let is_open = matches!(first, Piece::Doubtful(_)) && has(first, '{') && !has(first, '}');
        let may_be_inside = |piece: &&Piece<'_>| is_open && keyword(text_of(piece)).is_none();
        let inside = || later.iter().take_while(may_be_inside);
        let is_indented = |piece: &&Piece<'_>| text[..piece.span().start()].ends_with([' ', '\t']);
        let closed = inside().position(|piece| has(piece, '}')).map(|close| close + 1);
        let block;
        (block, rest) =
            later.split_at(closed.unwrap_or_else(|| inside().take_while(is_indented).count()));
        joined.push(
            block.last().map_or(*first, |last| Piece::Doubtful(first.span().cover(last.span()))),
        );
    }
    joined
}

struct Reader<'a> {
    file: File,
    fragment: Fragment<'a>,
    graph: &'a mut GraphFile,
}

impl Reader<'_> {
    fn named(&self, node: Node<'_>) -> Named {
        Named {
            text: names::unquote(self.fragment.text(node)).into(),
            span: self.fragment.span(node),
        }
    }

    fn report(&mut self, code: tacit_engine::Code, node: Node<'_>, message: &str) {
        self.graph.diagnostics.push(Diagnostic::new(
            code,
            self.file.at(self.fragment.span(node)),
            message,
        ));
    }

    fn declaration(&mut self, node: Node<'_>) {
        match (node.kind(), node.child_by_field_name("name")) {
            ("chart", Some(name)) => self.chart(node, name),
            (_, Some(name)) => {
                self.report(codes::UNSUPPORTED, name, "`forbid` blocks are read, but not checked")
            }
            (_, None) => self.chain(node),
        }
    }

    fn chart(&mut self, node: Node<'_>, name: Node<'_>) {
        if let reserved @ ("start" | "end") = self.fragment.text(name) {
            let message =
                format!("`{reserved}` is reserved\nTo call a chart that, write it in quotes.");
            return self.report(codes::INVALID_GRAPH, name, &message);
        }
        let body = match node.child_by_field_name("path") {
            Some(path) => ChartBody::From(self.named(path)),
            None => ChartBody::Written(self.messages(node)),
        };
        self.graph.charts.push(ChartDeclaration { name: self.named(name), body });
    }

    fn messages(&self, chart: Node<'_>) -> ChartText {
        let message = |node| {
            let mut parts = named_children(node).map(|part| self.named(part).text);
            let message = Message::new(&parts.next()?, &parts.next()?, &parts.next()?);
            Some((message, Arrow { span: self.fragment.span(node), branch: None }))
        };
        let (messages, arrows): (Vec<_>, _) = named_children(chart).filter_map(message).unzip();
        let body = (0..messages.len()).map(Item::Message).collect();
        ChartText { model: Shared::new(Chart { messages, body }), arrows, branches: Vec::new() }
    }

    fn chain(&mut self, node: Node<'_>) {
        let mut sources: Vec<_> = named_children(node).collect();
        let Some(targets) = sources.pop() else { return };
        let inner = sources.windows(2).map(|pair| (pair[0], pair[1]));
        let last = sources
            .last()
            .into_iter()
            .flat_map(|&from| named_children(targets).map(move |to| (from, to)));
        for (from, to) in inner.chain(last) {
            match (self.fragment.text(from), self.fragment.text(to)) {
                ("end", _) => self.report(codes::INVALID_GRAPH, from, "nothing can follow `end`"),
                (_, "start") => {
                    let message =
                        "nothing can lead to `start`\nLead to the charts that follow it instead.";
                    self.report(codes::INVALID_GRAPH, to, message);
                }
                (source, target) => {
                    let from = (source != "start").then(|| self.named(from));
                    self.graph.edges.push((from, (target != "end").then(|| self.named(to))));
                }
            }
        }
    }
}
