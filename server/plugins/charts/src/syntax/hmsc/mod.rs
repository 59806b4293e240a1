//! `.hmsc` files: charts, and the graph that wires them up.

mod slots;

use rustc_hash::FxHashMap;
use tacit_engine::syntax::{
    Fragment, ItemList, Piece, code_characters, comment_start, named_children,
};
use tacit_engine::{Diagnostic, File, Span, codes as shared, names, wording};
use tree_sitter::{Node, Tree};

pub use self::slots::{Slot, slot_at};
pub(super) use self::slots::{list_names, list_names_of_line};
use super::canvas::Canvas;
use super::forbid::{self, named};
use super::{
    Arrow, Body, ChartFile, Content, Diagram, Forbid, GraphNode, GraphText, HMSC_GRAMMAR, Named,
    Notation,
};
use crate::codes;

const COMMENT_MARKERS: &[&str] = &["#"];

static DECLARATIONS: ItemList = ItemList {
    grammar: &HMSC_GRAMMAR,
    kinds: &["chart", "chain", "forbid"],
    begins_item: begins_declaration,
    context: ("", ""),
};

/// The graph is the file's last diagram, and the charts that are written out are its parts.
pub(super) fn read(file: File, text: &str, tree: &Tree, out: &mut ChartFile) {
    let all = Span::new(0, text.len());
    let (graph, edges, forbids) = Default::default();
    let mut reader = Reader { file, out, graph, edges, forbids };
    let mut may_lack_charts = false;
    for piece in with_whole_blocks(&DECLARATIONS.pieces(tree.root_node(), text, all), text) {
        let mut add = |node: Node<'_>, fragment: Fragment<'_>| reader.declaration(node, fragment);
        if let Some(error) = DECLARATIONS.lower(piece, text, &mut add) {
            reader.graph.is_damaged = true;
            may_lack_charts |= keyword(&text[piece.span().range()]) == Some("chart");
            reader.out.diagnostics.push(error.diagnostic(file));
        }
    }
    reader.check_start();
    let first_step =
        reader.edges.iter().find_map(|(from, to)| to.as_ref().filter(|_| from.is_none()));
    let header = first_step.map_or(Span::default(), |chart| chart.span);
    let unknown = reader.wire();
    if !may_lack_charts {
        reader.report_unknown(&unknown);
    }
    let diagram = Diagram::new(Notation::Hmsc, all, header, Body::Graph(reader.graph));
    let forbids = reader.forbids;
    out.diagrams.push(Diagram { forbids, ..diagram });
}

fn keyword(line: &str) -> Option<&'static str> {
    let mut words = line.split_whitespace();
    let first = words.next()?;
    let is_name = words.next().is_some_and(|next| next.starts_with(['-', '↦']));
    ["chart", "forbid"].into_iter().find(|&keyword| keyword == first && !is_name)
}

fn begins_declaration(line: &str) -> bool {
    let code = &line[..comment_start(line, COMMENT_MARKERS).unwrap_or(line.len())];
    let arrow = code.trim_start().find("->").or_else(|| code.trim_start().find('↦'));
    keyword(code).is_some() || arrow.is_some_and(|at| at > 0) && !code.contains(':')
}

/// A half-typed message reads like a chain, so pieces are joined up to the `}` of an open block,
/// or else as far as they are indented.
fn with_whole_blocks<'tree>(pieces: &[Piece<'tree>], text: &str) -> Vec<Piece<'tree>> {
    let text_of = |piece: &Piece<'_>| &text[piece.span().range()];
    let has = |piece: &Piece<'_>, brace| {
        code_characters(text_of(piece), COMMENT_MARKERS).any(|(_, character)| character == brace)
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
    out: &'a mut ChartFile,
    graph: GraphText,
    /// `None` stands for `start` on the left, and for `end` on the right.
    edges: Vec<(Option<Named>, Option<Named>)>,
    forbids: Vec<Forbid>,
}

impl Reader<'_> {
    fn invalid(&mut self, span: Span, message: impl Into<String>) {
        self.graph.is_damaged = true;
        self.out.diagnostics.push(Diagnostic::new(
            codes::INVALID_GRAPH,
            self.file.at(span),
            message,
        ));
    }

    fn declaration(&mut self, node: Node<'_>, fragment: Fragment<'_>) {
        match (node.kind(), node.child_by_field_name("name")) {
            ("chart", Some(name)) => self.chart(node, name, fragment),
            (_, Some(_)) => self.forbids.extend(forbid::read(node, fragment)),
            (_, None) => self.chain(node, fragment),
        }
    }

    fn chart(&mut self, node: Node<'_>, name: Node<'_>, fragment: Fragment<'_>) {
        if let reserved @ ("start" | "end") = fragment.text(name) {
            let message =
                format!("`{reserved}` is reserved\nTo call a chart that, write it in quotes.");
            return self.invalid(fragment.span(name), message);
        }
        let name = named(name, fragment);
        let content = match node.child_by_field_name("path") {
            Some(path) => Content::File(named(path, fragment)),
            None => {
                let mut canvas = Canvas::new(self.file);
                for line in named_children(node) {
                    if let Some(message) = forbid::message(line, fragment) {
                        canvas.draw(message, Arrow::at(fragment.span(line)));
                    }
                }
                let body = Body::Chart(canvas.finish(&mut self.out.diagnostics));
                let diagram = Diagram::new(Notation::Hmsc, fragment.span(node), name.span, body);
                self.out.diagrams.push(Diagram { is_part: true, ..diagram });
                Content::Diagram(self.out.diagrams.len() - 1)
            }
        };
        self.graph.nodes.push(GraphNode::new(name, content));
    }

    fn chain(&mut self, node: Node<'_>, fragment: Fragment<'_>) {
        let mut sources: Vec<_> = named_children(node).collect();
        let Some(targets) = sources.pop() else { return };
        let inner = sources.array_windows().map(|&[from, to]| (from, to));
        let last = sources
            .last()
            .into_iter()
            .flat_map(|&from| named_children(targets).map(move |to| (from, to)));
        for (from, to) in inner.chain(last) {
            match (fragment.text(from), fragment.text(to)) {
                ("end", _) => self.invalid(fragment.span(from), "nothing can follow `end`"),
                (_, "start") => {
                    let message =
                        "nothing can lead to `start`\nLead to the charts that follow it instead.";
                    self.invalid(fragment.span(to), message);
                }
                (source, target) => {
                    let from = (source != "start").then(|| named(from, fragment));
                    self.edges.push((from, (target != "end").then(|| named(to, fragment))));
                }
            }
        }
    }

    fn check_start(&mut self) {
        let is_startless =
            !self.graph.is_damaged && self.edges.iter().all(|(from, _)| from.is_some());
        if let Some(GraphNode { name, .. }) = self.graph.nodes.first().filter(|_| is_startless) {
            let advice = format!("Add a line such as `start -> {}`.", names::spell(&name.text));
            self.invalid(
                name.span,
                format!("no chart follows `start`, so nothing is checked\n{advice}"),
            );
        }
    }

    /// Adds the edges to the graph, and returns the names in them that no chart has.
    fn wire(&mut self) -> Vec<Named> {
        let Self { file, out, graph, edges, .. } = self;
        let mut numbers = FxHashMap::default();
        for (index, GraphNode { name, .. }) in graph.nodes.iter().enumerate() {
            let first = *numbers.entry(name.text.clone()).or_insert(index);
            if first != index {
                let (again, first) = (file.at(name.span), file.at(graph.nodes[first].name.span));
                out.diagnostics.push(shared::duplicate_name("a chart", &name.text, again, first));
                graph.is_damaged = true;
            }
        }
        // One node past the last stands for every name that is not declared.
        let (mut unknown, declared) = (Vec::new(), graph.nodes.len());
        for (from, to) in edges.drain(..) {
            let [from, to] = [from, to].map(|name| {
                let name = name?;
                Some(numbers.get(&name.text).copied().unwrap_or_else(|| {
                    graph.nodes.extend(
                        unknown.is_empty().then(|| GraphNode::new(name.clone(), Content::Unknown)),
                    );
                    unknown.push(name);
                    declared
                }))
            });
            let exits = from.map_or(&mut graph.start, |from| &mut graph.nodes[from].exits);
            exits.charts.extend(to);
            exits.may_end |= to.is_none();
        }
        graph.is_damaged |= !unknown.is_empty();
        unknown
    }

    fn report_unknown(&mut self, unknown: &[Named]) {
        let declared =
            self.graph.nodes.iter().filter(|node| !matches!(node.content, Content::Unknown));
        self.out.diagnostics.extend(unknown.iter().map(|name| {
            let problem = format!("there is no chart called {}", wording::name(&name.text));
            let known = declared.clone().map(|node| &*node.name.text).chain(["start", "end"]);
            shared::unknown_name(
                self.file.at(name.span),
                &problem,
                names::nearest(&name.text, known),
            )
        }));
    }
}
