//! What every reader gives.

use std::sync::Arc;

use tacit_engine::ide::Standing;
use tacit_engine::{Diagnostic, Shared, Span};

use super::{Lifelines, Notation, Sketch, Timeline};
use crate::model::{Chart, Exits, Expected, Side};

/// How deep blocks, references and includes may be nested.
pub const MAX_DEPTH: usize = 200;

#[derive(Debug, Default)]
pub struct ChartFile {
    pub diagrams: Vec<Diagram>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Diagram {
    pub notation: Notation,
    pub name: Option<Box<str>>,
    pub span: Span,
    /// Where findings about it as a whole go.
    pub header: Span,
    /// The start of what closes it, or its end if nothing does.
    pub foot: usize,
    pub body: Body,
    /// Whether another diagram of the file uses it, so that it does not stand alone.
    pub is_part: bool,
    pub forbids: Vec<Forbid>,
    /// Empty unless its notation is read a line at a time.
    pub mentions: Mentions,
}

#[derive(Debug, Default)]
pub struct Mentions {
    pub participants: Vec<(Span, Standing)>,
    pub labels: Vec<Span>,
    /// Words that may name a participant in an included file or a macro.
    pub out_of_reach: Vec<Box<str>>,
}

impl Diagram {
    pub fn new(notation: Notation, span: Span, header: Span, body: Body) -> Self {
        let (name, foot, forbids) = (None, span.end(), Vec::new());
        Self {
            notation,
            name,
            span,
            header,
            foot,
            body,
            is_part: false,
            forbids,
            mentions: Mentions::default(),
        }
    }
}

#[derive(Debug)]
pub enum Body {
    Chart(ChartText),
    Graph(GraphText),
}

/// A chart, and how it is drawn.
#[derive(Debug)]
pub struct ChartText {
    pub model: Shared<Chart>,
    /// One for each of [`Chart::messages`].
    pub arrows: Vec<Arrow>,
    pub branches: Vec<Branch>,
    pub roster: Roster,
    pub sketch: Sketch,
}

/// What must be known of a chart's participants to write a message between any two.
#[derive(Debug, Default)]
pub struct Roster {
    /// If the notation wants them declared: their names, and the end of the last declaration.
    pub declared: Option<(Vec<Box<str>>, usize)>,
    /// Those that are not there from start to end.
    pub transient: Vec<Box<str>>,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub span: Span,
    /// The same, unless the notation writes the receive apart.
    pub receive: Span,
    /// The innermost of [`ChartText::branches`] that holds it.
    pub branch: Option<usize>,
    /// `None` if no message can be written beside it.
    pub anchor: Option<Anchor>,
}

impl Arrow {
    /// One that is a statement of its own.
    pub fn at(span: Span) -> Self {
        Self { span, receive: span, branch: None, anchor: Some(Anchor::Statement(span)) }
    }

    pub fn span_of(&self, side: Option<Side>) -> Span {
        if side == Some(Side::Receive) { self.receive } else { self.span }
    }
}

#[derive(Clone, Debug)]
pub enum Anchor {
    /// With the lines that must stay right before or after it.
    Statement(Span),
    /// With its place among the items of its block.
    Lifelines(Arc<Lifelines>, usize),
    /// With the times of its send and its receive.
    Timeline(Arc<Timeline>, [i64; 2]),
}

/// A part of a chart that a run may or may not take.
#[derive(Debug)]
pub struct Branch {
    /// Such as "the `loop`".
    pub description: String,
    pub span: Span,
}

/// Its exits lead to its own nodes.
#[derive(Debug, Default)]
pub struct GraphText {
    pub nodes: Vec<GraphNode>,
    pub start: Exits,
    /// Whether a mistake may have cost it a node or an edge.
    pub is_damaged: bool,
}

#[derive(Debug)]
pub struct GraphNode {
    pub name: Named,
    pub content: Content,
    pub exits: Exits,
}

impl GraphNode {
    pub fn new(name: Named, content: Content) -> Self {
        Self { name, content, exits: Exits::default() }
    }
}

#[derive(Debug)]
pub enum Content {
    /// By its index in the same file.
    Diagram(usize),
    File(Named),
    /// It only joins edges.
    Connector,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Named {
    pub text: Box<str>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Forbid {
    pub name: Named,
    pub pattern: Vec<Expected>,
    /// One for each line of the pattern.
    pub spans: Vec<Span>,
}
