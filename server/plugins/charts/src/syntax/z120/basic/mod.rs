//! The statements of a basic chart, sorted onto lifelines and into the operands that hold them.

mod blocks;
mod event;

use std::cell::OnceCell;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

pub(super) use self::event::EventText;
use super::expression::{Expression, Operator, reference};
use super::lexer::{Statement, Token, Tokens};
use super::{DECLARATIONS, is_declaration};
use crate::model::Side;

pub(super) const SENDS: [&str; 3] = ["out", "call", "replyout"];
pub(super) const RECEIVES: [&str; 3] = ["in", "receive", "replyin"];
const WITHOUT_BEHAVIOUR: [&str; 14] = [
    "action",
    "condition",
    "shared",
    "starttimer",
    "stoptimer",
    "timeout",
    "set",
    "reset",
    "stop",
    "method",
    "endmethod",
    "suspension",
    "endsuspension",
    "endinstance",
];

#[derive(Debug, Default)]
pub(super) struct Basic<'a> {
    pub(super) instances: IndexSet<&'a str>,
    /// The first is the chart itself.
    pub(super) scopes: Vec<Scope<'a>>,
    /// Inline expressions and references.
    pub(super) blocks: Vec<(Expression, Span)>,
    /// Whether instances are headed `instance A`, and not `A: instance`.
    pub(super) has_old_heads: bool,
    /// The end of the last `inst`.
    pub(super) declarations_end: Option<usize>,
    pub(super) errors: Vec<SyntaxError>,
    /// Where reading stopped, at an inline expression that is nested past the limit.
    pub(super) too_deep: Option<Span>,

    /// How often each end of each message is written. Counted only once one is found alone.
    pub(super) ends: OnceCell<FxHashMap<(Key<'a>, Side), usize>>,
}

/// The sender, the receiver, the name and the number of a message.
pub(super) type Key<'a> = [&'a str; 4];

#[derive(Debug, Default)]
pub(super) struct Scope<'a> {
    /// In the order in which they are written.
    pub(super) entries: Vec<Entry<'a>>,
}

#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub(super) instance: usize,
    /// Its place on the lifeline. The events of a coregion share one.
    pub(super) stage: usize,
    pub(super) kind: EntryKind<'a>,
    /// Where a further event of the instance can be written.
    pub(super) end: usize,
    /// Whether that must name its instance.
    pub(super) needs_prefix: bool,
}

#[derive(Debug)]
pub(super) enum EntryKind<'a> {
    /// Where the instance's part of the scope starts.
    Opening,
    Event(Box<EventText<'a>>),
    Block(usize),
}

#[derive(Default)]
struct Lifeline {
    /// The inline expressions that it is in, each with its operand.
    open: Vec<(usize, usize)>,
    stage: usize,
    coregion: Option<Span>,
    /// The scope and the index of its last entry.
    last: Option<(usize, usize)>,
}

/// What is the same on each instance that repeats a block: its scope, its instances and its text.
type Identity = (usize, Vec<usize>, String);

struct Reader<'a> {
    text: &'a str,
    chart: Basic<'a>,
    lifelines: Vec<Lifeline>,
    current: Option<usize>,
    /// The instances of each open expression that is written once.
    written_once: Vec<(usize, Vec<usize>)>,
    /// The blocks that are written on each instance, and how many each instance has had.
    repeated: FxHashMap<Identity, (Vec<usize>, FxHashMap<usize, usize>)>,
    label: Option<&'a str>,
}

pub(super) fn read<'a>(text: &'a str, statements: &'a [Statement<'a>]) -> Basic<'a> {
    let heads = statements.iter().filter_map(|statement| head(statement.tokens()));
    let instances: IndexSet<_> = heads.map(|(name, _)| name).collect();
    let lifelines = instances.iter().map(|_| Lifeline::default()).collect();
    let chart = Basic { instances, scopes: vec![Scope::default()], ..Basic::default() };
    let (current, written_once, repeated, label) = Default::default();
    let mut reader = Reader { text, chart, lifelines, current, written_once, repeated, label };
    let mut is_in_variables = false;
    for statement in statements {
        let outcome = match &statement.error {
            Some(error) => Err(error.clone()),
            None if reader.current.is_none()
                && is_declaration(statement.tokens(), &mut is_in_variables) =>
            {
                let end = statement.tokens().starts_with(&["inst"]).then_some(statement.span.end());
                reader.chart.declarations_end = end.or(reader.chart.declarations_end);
                Ok(())
            }
            None => reader.statement(statement),
        };
        reader.chart.errors.extend(outcome.err());
        if reader.chart.too_deep.is_some() {
            return reader.chart;
        }
    }
    let Reader { mut chart, lifelines, .. } = reader;
    for Lifeline { open, coregion, .. } in
        lifelines.iter().filter(|_| chart.errors.is_empty()).collect::<Vec<_>>()
    {
        let block = open
            .last()
            .map(|&(block, _)| (chart.blocks[block].1, "an `end` for this inline expression"));
        let unclosed = block.or(coregion.map(|span| (span, "an `endconcurrent` for this")));
        chart.errors.extend(
            unclosed.map(|(span, what)| SyntaxError { span, message: format!("expected {what}") }),
        );
    }
    chart
}

/// The instance that a statement heads, and whether it does so in the old way.
pub(super) fn head(mut tokens: Tokens<'_>) -> Option<(&str, bool)> {
    match tokens.prefix().as_deref() {
        Some([name]) if tokens.eat("instance") => Some((name.text, false)),
        Some([keyword]) if keyword.is("instance") => Some((tokens.next()?.text, true)),
        None if tokens.eat("instance") => Some((tokens.next_if(Token::is_name)?.text, true)),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    fn statement(&mut self, statement: &'a Statement<'a>) -> Result<(), SyntaxError> {
        let (mut tokens, span) = (statement.tokens(), statement.span);
        if let Some((name, is_old)) = head(tokens) {
            self.chart.has_old_heads |= is_old;
            self.current = self.chart.instances.get_index_of(name);
            self.current
                .into_iter()
                .for_each(|instance| self.add(instance, EntryKind::Opening, span, false));
            return Ok(());
        }
        let named = tokens.prefix().map(|names| self.instances(&names)).transpose()?;
        self.current = named.as_ref().map_or(self.current, |named| named.first().copied());
        if tokens.starts_with(&DECLARATIONS) || tokens.starts_with(&["time", "top", "bottom"]) {
            self.extend_last(span);
            return Ok(());
        }
        let instance =
            self.current.ok_or_else(|| tokens.expected("an instance, such as `A: instance;`"))?;
        if tokens.eat("label") {
            self.label = Some(tokens.name("a name for the event")?.text);
        }
        // In 1996, an event's name needed no `label`.
        if let [name, word, _, _, ..] = *tokens.rest
            && word.is_any(&["in", "out"])
            && !name.is_any(&WITHOUT_BEHAVIOUR)
            && !name.is_any(&["in", "out", "concurrent", "endconcurrent"])
        {
            self.label = Some(tokens.name("an event")?.text);
        }
        let Some(&first) = tokens.rest.first() else { return Ok(()) };
        let named = named.unwrap_or(vec![instance]);
        tokens.eat("external");
        if first.is_any(&SENDS) || first.is_any(&RECEIVES) || first.is("create") {
            let mut event = EventText::read(tokens, span)?;
            event.label = self.label.take();
            self.add(instance, EntryKind::Event(Box::new(event)), span, false);
        } else if let Some(operator) = Operator::read(&mut tokens) {
            self.inline(operator, tokens, &named, first.span, span)?;
        } else if tokens.eat("reference") {
            let (start, expression) = (tokens, reference(self.text, &mut tokens)?);
            let written: Vec<_> = start.rest[..start.rest.len() - tokens.rest.len()]
                .iter()
                .map(|it| it.text)
                .collect();
            self.block(expression, written.join(" "), tokens, &named, first.span, span)?;
        } else if first.is_any(&["concurrent", "endconcurrent"]) {
            tokens.next();
            tokens.finish()?;
            let lifeline = &mut self.lifelines[instance];
            if lifeline.coregion.is_some() == first.is("concurrent") {
                return Err(SyntaxError {
                    span: first.span,
                    message: "`concurrent` and `endconcurrent` must take turns".to_owned(),
                });
            }
            (lifeline.coregion, lifeline.stage) =
                (first.is("concurrent").then_some(first.span), lifeline.stage + 1);
            if first.is("endconcurrent") {
                self.extend_last(span);
            }
        } else if first.is_any(&WITHOUT_BEHAVIOUR) {
            // A missing `;` must not hide the message that follows.
            let is_message = |it: &[Token<'_>]| matches!(it, [word, _, .., to] if word.is_any(&["in", "out"]) && to.is_any(&["from", "to"]));
            if let Some(hidden) =
                (3..=6).flat_map(|length| tokens.rest.windows(length)).find(|it| is_message(it))
            {
                return Err(Tokens { rest: hidden, ..tokens }.expected("`;`"));
            }
            self.label = None;
        } else {
            return Err(tokens.expected("an event such as `out`, `in` or `action`"));
        }
        Ok(())
    }

    fn instances(&self, names: &[Token<'_>]) -> Result<Vec<usize>, SyntaxError> {
        if matches!(names, [only] if only.is("all")) {
            return Ok((0..self.lifelines.len()).collect());
        }
        let number = |name: &Token<'_>| {
            let message = format!("expected `{}: instance;` before its events", name.text);
            self.chart
                .instances
                .get_index_of(name.text)
                .ok_or(SyntaxError { span: name.span, message })
        };
        names.iter().map(number).collect()
    }

    fn scope_of(&self, instance: usize) -> usize {
        self.lifelines[instance].open.last().map_or(0, |&(block, operand)| {
            match &self.chart.blocks[block].0 {
                Expression::Apply(_, _, operands)
                    if let Expression::Scope(scope) = operands[operand].0 =>
                {
                    scope
                }
                _ => 0,
            }
        })
    }

    fn add(&mut self, instance: usize, kind: EntryKind<'a>, statement: Span, needs_prefix: bool) {
        let (scope, lifeline) = (self.scope_of(instance), &mut self.lifelines[instance]);
        lifeline.stage += usize::from(lifeline.coregion.is_none());
        let entries = &mut self.chart.scopes[scope].entries;
        lifeline.last = Some((scope, entries.len()));
        entries.push(Entry {
            instance,
            stage: lifeline.stage,
            kind,
            end: statement.end(),
            needs_prefix,
        });
    }

    /// Keeps further events from coming between the current instance's last entry and a statement.
    fn extend_last(&mut self, statement: Span) {
        if let Some((scope, index)) =
            self.current.and_then(|instance| self.lifelines[instance].last)
        {
            self.chart.scopes[scope].entries[index].end = statement.end();
        }
    }
}
