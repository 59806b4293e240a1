//! A DOT graph as its nodes and labelled edges. All that is about drawing is passed over.

use std::borrow::Cow;

use tacit_engine::{Span, codes, names};

use super::lexer::{Kind, Token, token_at};
use crate::model::Names;
use crate::syntax::Problem;
use crate::syntax::machine_text::{is_over_limit, too_many_transitions};

const MAX_DEPTH: usize = 200;
/// After so many, the rest of a file is not worth reading.
const MAX_ERRORS: usize = 100;

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub(super) nodes: Names,
    /// Where each node is first named.
    pub(super) node_spans: Vec<Span>,
    /// Each place that names a node, if that was asked for.
    pub(super) mentions: Option<Vec<(usize, Span)>>,
    pub(super) edges: Vec<Edge<'a>>,
    pub(super) problems: Vec<Problem>,
}

pub(super) struct Edge<'a> {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) label: Id<'a>,
    pub(super) span: Span,
}

#[derive(Clone, Default)]
pub(super) struct Id<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) is_html: bool,
    pub(super) span: Span,
}

#[derive(Default)]
struct Attributes<'a> {
    label: Option<Id<'a>>,
    is_reversed: bool,
    is_invisible: bool,
}

type Parsed<T> = Result<T, Problem>;

struct Parser<'a> {
    text: &'a str,
    next: Token<'a>,
    previous: Span,
    depth: usize,
    graph: Graph<'a>,
}

/// Adds to an empty graph.
pub(super) fn parse<'a>(text: &'a str, graph: Graph<'a>) -> Graph<'a> {
    let (next, previous) = (token_at(text, 0), Span::default());
    let mut parser = Parser { text, next, previous, depth: 0, graph };
    if let Err(problem) = parser.graph() {
        parser.graph.problems.push(problem);
    }
    parser.graph
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        self.previous = self.next.span;
        std::mem::replace(&mut self.next, token_at(self.text, self.previous.end()))
    }

    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.next.kind == Kind::Mark(mark);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_next = self.next.is_keyword(keyword);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found: String =
            self.next.text.chars().take_while(|c| !c.is_control()).take(40).collect();
        let (span, message) = match self.next.kind {
            Kind::End => (self.previous, format!("expected {what} after this")),
            Kind::Unclosed(end) => (self.next.span, format!("expected `{end}` to close this")),
            _ => (self.next.span, format!("expected {what}, found `{found}`")),
        };
        Err(Problem::new(codes::SYNTAX, span, message))
    }

    fn graph(&mut self) -> Parsed<()> {
        self.eat_keyword("strict");
        if !self.eat_keyword("digraph") {
            return self.expected("`digraph`");
        }
        if self.next.is_id() {
            self.id()?;
        }
        self.block(Id::default())?;
        self.eat(b';');
        if self.next.kind == Kind::End { Ok(()) } else { self.expected("the end of the file") }
    }

    /// Returns the nodes that the block names. `edge_label` is the default for its edges.
    fn block(&mut self, mut edge_label: Id<'a>) -> Parsed<Vec<usize>> {
        if !self.eat(b'{') {
            return self.expected("`{`");
        }
        if self.depth > MAX_DEPTH {
            let message = format!("subgraphs may be nested at most {MAX_DEPTH} deep");
            return Err(Problem::new(codes::LIMIT_EXCEEDED, self.previous, message));
        }
        self.depth += 1;
        let mut nodes = Vec::new();
        while !self.eat(b'}') {
            let start = self.next.span.start();
            match self.statement(&mut edge_label, &mut nodes) {
                Ok(()) => drop(self.eat(b';')),
                Err(problem) => self.recover(start, problem)?,
            }
        }
        self.depth -= 1;
        Ok(nodes)
    }

    /// Carries on at the line after a broken statement's first, if there is anything to read.
    fn recover(&mut self, statement_start: usize, problem: Problem) -> Parsed<()> {
        let line_end = self.text[statement_start..].find(['\n', '\r']);
        let is_final = matches!(self.next.kind, Kind::End | Kind::Unclosed(_))
            || self.graph.problems.len() >= MAX_ERRORS;
        let Some(line_end) = line_end.filter(|_| problem.code == codes::SYNTAX && !is_final) else {
            return Err(problem);
        };
        self.next = token_at(self.text, statement_start + line_end);
        self.graph.problems.push(problem);
        Ok(())
    }

    fn statement(&mut self, edge_label: &mut Id<'a>, named: &mut Vec<usize>) -> Parsed<()> {
        let start = self.next.span;
        if self.eat_keyword("edge") {
            *edge_label = self.attributes()?.label.unwrap_or_else(|| edge_label.clone());
            return Ok(());
        }
        if self.eat_keyword("node") || self.eat_keyword("graph") {
            return self.attributes().map(drop);
        }
        if self.next.is_id() && token_at(self.text, start.end()).kind == Kind::Mark(b'=') {
            self.advance();
            self.advance();
            return self.id().map(drop);
        }
        if !self.next.is_id() && self.next.kind != Kind::Mark(b'{') {
            return self.expected("a node, an edge or `}`");
        }

        let mut ends = vec![self.end(edge_label)?];
        while self.next.text == "->" {
            self.advance();
            ends.push(self.end(edge_label)?);
        }
        let Attributes { label, is_reversed, is_invisible } = self.attributes()?;
        let label = label.unwrap_or_else(|| edge_label.clone());
        let span = start.cover(self.previous);
        if is_reversed {
            ends.reverse();
        }
        // Such an edge only steers the layout, unless it marks the start.
        let is_start = |node: &usize| self.graph.nodes[*node].starts_with("__start");
        let is_layout = is_invisible && label.text.is_empty() && !ends[0].iter().any(is_start);
        for [tails, heads] in ends.array_windows().filter(|_| !is_layout) {
            if is_over_limit(self.graph.edges.len() + tails.len() * heads.len()) {
                return Err(too_many_transitions(span));
            }
            for &from in tails {
                let edges = heads.iter().map(|&to| Edge { from, to, label: label.clone(), span });
                self.graph.edges.extend(edges);
            }
        }
        if self.depth > 1 {
            named.extend(ends.into_iter().flatten());
        }
        Ok(())
    }

    /// One end of an edge: some nodes, or a subgraph that stands for all of its own.
    fn end(&mut self, edge_label: &Id<'a>) -> Parsed<Vec<usize>> {
        let is_subgraph = self.eat_keyword("subgraph");
        if is_subgraph && self.next.is_id() {
            self.id()?;
        }
        if is_subgraph || self.next.kind == Kind::Mark(b'{') {
            return self.block(edge_label.clone());
        }
        let mut nodes = vec![self.node()?];
        while self.eat(b',') {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }

    fn node(&mut self) -> Parsed<usize> {
        let span = self.next.span;
        let name = self.id()?.text;
        let node = self.graph.nodes.add(&name);
        if node == self.graph.node_spans.len() {
            self.graph.node_spans.push(span);
        }
        self.graph.mentions.iter_mut().for_each(|all| all.push((node, span)));
        // A port and a compass point.
        while self.eat(b':') {
            self.id()?;
        }
        Ok(node)
    }

    /// Reads any lists of them.
    fn attributes(&mut self) -> Parsed<Attributes<'a>> {
        let mut all = Attributes::default();
        while self.eat(b'[') {
            while !self.eat(b']') {
                if !self.next.is_id() {
                    return self.expected("an attribute or `]`");
                }
                let key = self.id()?;
                if !self.eat(b'=') {
                    return self.expected("`=`");
                }
                let value = self.id()?;
                match &*key.text {
                    "label" => all.label = Some(value),
                    "dir" => all.is_reversed = value.text == "back",
                    "style" => all.is_invisible = value.text.contains("invis"),
                    _ => {}
                }
                let _separator = self.eat(b',') || self.eat(b';');
            }
        }
        Ok(all)
    }

    fn id(&mut self) -> Parsed<Id<'a>> {
        if !self.next.is_id() {
            return self.expected("a name");
        }
        let token = self.advance();
        let mut text = token.value();
        while token.kind == Kind::Quoted && self.eat(b'+') {
            if self.next.kind != Kind::Quoted {
                return self.expected("quoted text");
            }
            text.to_mut().push_str(&self.advance().value());
        }
        Ok(Id {
            text: names::composed(text),
            is_html: token.kind == Kind::Html,
            span: token.span.cover(self.previous),
        })
    }
}
