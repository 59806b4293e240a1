//! High-level charts: graphs of references, written with `connect` or, as in 1996, with `expr`.

use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

use super::expression::{Expression, reference, term};
use super::is_declaration;
use super::lexer::{Statement, Token, Tokens, inside};

#[derive(Debug, Default)]
pub(super) struct HighLevel<'a> {
    pub(super) start: Vec<Token<'a>>,
    pub(super) nodes: Vec<NodeText<'a>>,
    /// An inline expression over whole graphs. Nothing after it has been read.
    pub(super) nested: Option<Span>,
    pub(super) errors: Vec<SyntaxError>,
}

#[derive(Debug)]
pub(super) struct NodeText<'a> {
    pub(super) label: Token<'a>,
    pub(super) kind: NodeKind,
    pub(super) next: Vec<Token<'a>>,
}

#[derive(Debug)]
pub(super) enum NodeKind {
    Reference(Expression),
    Connector,
    End,
    Broken,
}

pub(super) fn is_high_level(statements: &[Statement<'_>]) -> bool {
    statements.iter().any(|statement| {
        let mut tokens = statement.tokens();
        let has_prefix = tokens.prefix().is_some();
        tokens.starts_with(if has_prefix { &["final", "connect"] } else { &["initial", "expr"] })
    })
}

pub(super) fn read<'a>(text: &'a str, statements: &'a [Statement<'a>]) -> HighLevel<'a> {
    let (mut graph, mut is_in_variables, mut uses_expr) = (HighLevel::default(), false, false);
    for statement in statements {
        let mut tokens = statement.tokens();
        if statement.error.is_none() && is_declaration(tokens, &mut is_in_variables) {
            continue;
        }
        let label = tokens.prefix().map(|names| names[0]);
        if label.is_some()
            && (tokens.starts_with(&["expr"]) || tokens.rest.iter().any(|it| it.is("begin")))
        {
            graph.nested = Some(statement.span);
            break;
        }
        graph.nodes.extend(label.map(|label| NodeText {
            label,
            kind: NodeKind::Broken,
            next: Vec::new(),
        }));
        uses_expr |= label.is_none() && tokens.starts_with(&["expr"]);
        let outcome = match (&statement.error, graph.nodes.last_mut()) {
            (Some(error), _) => Err(error.clone()),
            (_, Some(node)) if label.is_some() && uses_expr => expr_node(text, tokens, node),
            (_, Some(node)) if label.is_some() => connect_node(text, tokens, node),
            _ if tokens.eat("expr") => {
                labels(tokens, "alt").map(|labels| graph.start.extend(labels))
            }
            _ if tokens.eat("initial") => {
                connections(tokens).map(|labels| graph.start.extend(labels))
            }
            // Constraints on time may come between a node and its connections.
            (_, Some(node)) if tokens.starts_with(&["time", "top", "bottom", "connect"]) => {
                connections(past_constraints(tokens)).map(|labels| node.next.extend(labels))
            }
            _ => Err(tokens.expected("a label and a colon, or `initial`")),
        };
        graph.errors.extend(outcome.err());
    }
    graph
}

fn labels<'a>(mut tokens: Tokens<'a>, separator: &str) -> Result<Vec<Token<'a>>, SyntaxError> {
    let labels = tokens.names(separator, "a label")?;
    tokens.finish().map(|()| labels)
}

fn connections(mut tokens: Tokens<'_>) -> Result<Vec<Token<'_>>, SyntaxError> {
    match tokens.eat("connect") {
        true => labels(tokens, ","),
        false if tokens.rest.is_empty() => Ok(Vec::new()),
        false => Err(tokens.expected("`connect` or `;`")),
    }
}

fn past_constraints(mut tokens: Tokens<'_>) -> Tokens<'_> {
    if tokens.starts_with(&["time", "top", "bottom", "condition", "shared", "text"]) {
        while tokens.next_if(|it| !it.is("connect")).is_some() {}
    }
    tokens
}

fn connect_node<'a>(
    text: &str,
    mut tokens: Tokens<'a>,
    node: &mut NodeText<'a>,
) -> Result<(), SyntaxError> {
    let kind = if tokens.eat("final") {
        NodeKind::End
    } else if tokens.eat("reference") {
        NodeKind::Reference(reference(text, &mut tokens)?)
    } else if tokens.rest.is_empty() || tokens.starts_with(&["connect", "condition", "text"]) {
        NodeKind::Connector
    } else {
        return Err(tokens.expected("`reference`, `connect`, `condition` or `final`"));
    };
    (node.next, node.kind) = (connections(past_constraints(tokens))?, kind);
    Ok(())
}

fn expr_node<'a>(
    text: &'a str,
    mut tokens: Tokens<'a>,
    node: &mut NodeText<'a>,
) -> Result<(), SyntaxError> {
    if tokens.starts_with(&["end", "text"]) {
        node.kind = if tokens.eat("end") { NodeKind::End } else { NodeKind::Connector };
        return Ok(());
    }
    let [.., seq, next] = tokens.rest else {
        return Err(tokens.expected("a chart, `seq` and what follows it"));
    };
    if !seq.is("seq") || !next.text.starts_with('(') {
        return Err(Tokens { rest: &[], ..tokens }
            .expected("`seq` and the labels that follow, in brackets"));
    }
    let kind = match tokens.starts_with(&["connect", "condition"]) {
        true => NodeKind::Connector,
        false => NodeKind::Reference(term(text, &mut tokens, 0)?),
    };
    let inner = inside(text, *next);
    labels(Tokens { rest: &inner, end: next.span }, "alt")?;
    (node.next, node.kind) = (inner.into_iter().step_by(2).collect(), kind);
    Ok(())
}
