//! The instances, messages, charts and nodes that a file names.

use rustc_hash::FxHashSet;
use tacit_engine::ide::{Look, Standing};
use tacit_engine::{File, Span};

use super::basic::{RECEIVES, SENDS, head};
use super::expression::{Expression, reference};
use super::high_level::NodeKind;
use super::lexer::{self, Statement, Token};
use super::outline::{self, Definition, Meaning};
use crate::syntax::table::{CHART, MESSAGE, NODE, PARTICIPANT, Table};

const KEYWORDS: &str = "action after all alt before begin call concurrent condition connect create endconcurrent end \
    endinstance endmsc endmscdocument env exc expr final found from gate in initial inst instance label loop lost msc \
    mscdocument msg opt out par receive reference replyin replyout seq shared starttimer stop stoptimer text timeout timer to via";

/// Whether it can stand anywhere that a name can.
pub fn is_z120_name(name: &str) -> bool {
    name.chars().all(lexer::is_in_name)
        && !KEYWORDS.split_whitespace().any(|word| word.eq_ignore_ascii_case(name))
}

pub(in crate::syntax) fn list_names(file: File, text: &str, table: &mut Table) {
    let statements = lexer::statements(text);
    let instances: FxHashSet<_> =
        statements.iter().filter_map(|it| head(it.tokens())).map(|(name, _)| name).collect();
    let mut lifeline = None;
    for statement in &statements {
        list_in_statement(statement, &instances, table);
        let mut tokens = statement.tokens();
        let own = head(tokens)
            .and_then(|(name, _)| tokens.rest.iter().find(|it| it.text.as_ptr() == name.as_ptr()));
        let is_prefixed = tokens.prefix().is_some();
        if let Some(&name) = own {
            lifeline = Some((name, statement.span));
        } else if let Some((name, start)) =
            lifeline.take_if(|_| is_prefixed || tokens.starts_with(&["endinstance", "stop"]))
            && !is_prefixed
        {
            table.section(name.text, &PARTICIPANT, start.cover(statement.span), name.span);
        }
        // A chart keeps only the first of the statements that repeat a reference on its instances.
        if tokens.eat("reference")
            && let Ok(expression) = reference(text, &mut tokens)
        {
            list_in_reference(&expression, table);
        }
    }
    for definition in &outline::read(file, text, &statements, &mut Vec::new()).all {
        list_in_definition(definition, table);
    }
}

fn list_in_statement(statement: &Statement<'_>, instances: &FxHashSet<&str>, table: &mut Table) {
    table.symbols.parts.push(statement.span);
    let (all, mut tokens) = (statement.tokens().rest, statement.tokens());
    let prefix = tokens.prefix().map_or(0, |_| all.len() - tokens.rest.len());
    let (own, is_node) = (
        head(statement.tokens()).map(|(name, _)| name),
        tokens.starts_with(&["connect", "final"]) || all.iter().any(|it| it.is("connect")),
    );
    // The last word that is neither a name in a list nor its comma.
    let mut lead: Option<Token<'_>> = None;
    for (index, &token) in all.iter().enumerate() {
        let is_after = |words: &[&str]| lead.is_some_and(|lead| lead.is_any(words));
        let is_instance = instances.contains(token.text);
        let is_event = |at: usize| all[at].is_any(&SENDS) || all[at].is_any(&RECEIVES);
        let is_listed = all.get(index + 1).is_some_and(|next| next.text == ",");
        if own.is_some_and(|own| own.as_ptr() == token.text.as_ptr()) {
            table.mention(token.span, &PARTICIPANT, 0, Standing::Declaration);
        } else if is_instance
            && (index < prefix && !is_node
                || is_after(&["to", "from", "create", "inst", "shared", "lost", "found"]))
        {
            table.mention(token.span, &PARTICIPANT, 0, Standing::Use);
            lead = lead.filter(|_| is_listed);
        } else if token.is_name() && is_after(&["msg"]) {
            table.mention(token.span, &MESSAGE, 0, Standing::Declaration);
            lead = lead.filter(|_| is_listed);
        } else if token.is_name()
            && index > prefix
            && index <= prefix + 3
            && is_event(index - 1)
            && lead.is_some()
        {
            table.mention(
                token.span,
                &MESSAGE,
                0,
                if is_after(&SENDS) { Standing::Introduction } else { Standing::Use },
            );
            lead = None;
        } else if token.text != "," {
            lead = Some(token);
            let is_keyword = || KEYWORDS.split_whitespace().any(|word| token.is(word));
            let look = if token.text.starts_with(['\'', '"']) {
                Some(Look::Text)
            } else {
                is_keyword().then_some(Look::Keyword)
            };
            table.colours.extend(look.map(|look| (token.span, look)));
        }
    }
}

fn list_in_definition(Definition { name, span, meaning, .. }: &Definition<'_>, table: &mut Table) {
    // One that lacks a name has the span of its head.
    let header = if name.text.is_empty() { Span::empty(span.start()) } else { name.span };
    table.section(&name.text, &CHART, *span, header);

    match meaning {
        Meaning::Basic(_) => {}
        Meaning::HighLevel(graph) => {
            // Nodes are a graph's own, and nothing else starts where it does.
            let scope = span.start() as u32;
            for node in &graph.nodes {
                table.mention(node.label.span, &NODE, scope, Standing::Declaration);
                if let NodeKind::Reference(expression) = &node.kind {
                    list_in_reference(expression, table);
                }
            }
            for label in graph.start.iter().chain(graph.nodes.iter().flat_map(|node| &node.next)) {
                table.mention(label.span, &NODE, scope, Standing::Use);
            }
        }
        Meaning::Hierarchy(_) | Meaning::Collection => return,
    }
    if !name.text.is_empty() {
        table.mention(name.span, &CHART, 0, Standing::Declaration);
    }
}

fn list_in_reference(expression: &Expression, table: &mut Table) {
    match expression {
        Expression::Chart(name) => table.mention(name.span, &CHART, 0, Standing::Use),
        Expression::Apply(_, _, operands) => {
            operands.iter().for_each(|(operand, _)| list_in_reference(operand, table))
        }
        _ => {}
    }
}
