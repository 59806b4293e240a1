//! Invariants and deadlines.

use tacit_engine::syntax::named_children;
use tacit_engine::{Shared, Span};
use tree_sitter::Node;

use super::lowering::{Lowering, Subject};
use crate::codes;
use crate::model::{
    Claim, Deadline, Element, Interval, Invariant, Outputs, Pattern, Rule, Share, Step,
};

#[derive(Debug)]
pub struct InvariantSyntax {
    pub subject: Subject,
    /// What a machine is asked. With `in N%` it has no `last` and no `total`.
    /// `None` if it was written with a mistake.
    pub model: Option<Shared<Invariant>>,
    /// What a log is asked. `None` likewise.
    pub rule: Option<Rule>,
    pub has_share: bool,
    /// One for each of [`Invariant::mentions`].
    pub mentions: Vec<Span>,
    /// One for each element of the premise, and then the final input.
    pub elements: Vec<Span>,
    pub outputs: Span,
    /// The end of the last item in the output set, or of its `{`.
    pub outputs_end: usize,
    pub last: Option<Span>,
    pub total: Option<Span>,
}

#[derive(Debug)]
pub struct DeadlineSyntax {
    pub subject: Subject,
    /// `None` if it was written with a mistake.
    pub rule: Option<Rule>,
    /// One for each of [`Deadline::mentions`].
    pub mentions: Vec<Span>,
}

struct Reader<'a, 'b> {
    lowering: &'a mut Lowering<'b>,
    mentions: Vec<Span>,
}

pub(super) fn invariant(lowering: &mut Lowering<'_>, node: Node<'_>) -> Option<InvariantSyntax> {
    let known_problems = lowering.problems.len();
    let mut reader = Reader { lowering, mentions: Vec::new() };
    let share = reader.share(node);
    let mut elements: Vec<_> =
        named_children(node).filter(|child| matches!(child.kind(), "step" | "star")).collect();
    let (input, outputs) =
        (node.child_by_field_name("input")?, node.child_by_field_name("outputs")?);
    let model = Invariant {
        is_anchored: named_children(node).any(|child| child.kind() == "anchor"),
        premise: elements.iter().filter_map(|&element| reader.element(element)).collect(),
        input: reader.pattern(input),
        outputs: reader.outputs(outputs),
        last: reader.durations(node, "last"),
        total: reader.durations(node, "total"),
    };
    reader.check_stars(&model, &elements);
    elements.push(input);

    let Reader { lowering, mentions } = reader;
    let span_of = |field| node.child_by_field_name(field).map(|child| lowering.span(child));
    let last_output = named_children(outputs).last();
    let opening = || outputs.children(&mut outputs.walk()).find(|child| child.kind() == "{");
    let whole = (lowering.problems.len() == known_problems).then(|| Shared::new(model));
    Some(InvariantSyntax {
        subject: lowering.subject(node),
        model: whole.as_ref().map(|whole| {
            if share.is_some() { Shared::new(whole.untimed()) } else { whole.clone() }
        }),
        rule: whole
            .map(|it| Rule { claim: Claim::Invariant(it), share: share.unwrap_or(Share::ALL) }),
        has_share: share.is_some(),
        mentions,
        elements: elements.into_iter().map(|element| lowering.span(element)).collect(),
        outputs: lowering.span(outputs),
        outputs_end: lowering.span(last_output.or_else(opening).unwrap_or(outputs)).end(),
        last: span_of("last"),
        total: span_of("total"),
    })
}

pub(super) fn deadline(lowering: &mut Lowering<'_>, node: Node<'_>) -> Option<DeadlineSyntax> {
    let known_problems = lowering.problems.len();
    let within = lowering.time(node.child_by_field_name("time")?);
    let subject = lowering.subject(node);
    let mut reader = Reader { lowering, mentions: Vec::new() };
    let share = reader.share(node).unwrap_or(Share::ALL);
    let [trigger, response] = reader.steps(node).try_into().ok()?;
    let within = within.filter(|_| reader.lowering.problems.len() == known_problems);
    let claim =
        within.map(|within| Claim::Deadline(Shared::new(Deadline { trigger, response, within })));
    Some(DeadlineSyntax {
        subject,
        rule: claim.map(|claim| Rule { claim, share }),
        mentions: reader.mentions,
    })
}

impl Reader<'_, '_> {
    fn share(&mut self, node: Node<'_>) -> Option<Share> {
        let share = node.child_by_field_name("share")?;
        let percent = self.lowering.number(share);
        if percent > 100.0 {
            self.lowering.complain(codes::INVALID_CHANCE, share, "a share is at most 100%");
        }
        Some(Share::of_percent(percent.min(100.0)))
    }

    fn durations(&mut self, node: Node<'_>, field: &str) -> Interval {
        let written = node.child_by_field_name(field);
        written.and_then(|written| self.lowering.durations(written)).unwrap_or(Interval::ANY)
    }

    fn pattern(&mut self, node: Node<'_>) -> Pattern {
        if node.kind() == "any" {
            return Pattern::Any;
        }
        self.mentions.push(self.lowering.span(node));
        match named_children(node).next() {
            Some(text) => Pattern::Containing(self.lowering.name(text).into()),
            None => Pattern::Name(self.lowering.name(node).into()),
        }
    }

    fn outputs(&mut self, node: Node<'_>) -> Outputs {
        if node.kind() != "output_set" {
            return Outputs::of([self.pattern(node)]);
        }
        let patterns = named_children(node).map(|pattern| self.pattern(pattern)).collect();
        Outputs { is_negated: node.child_by_field_name("not").is_some(), patterns }
    }

    fn step(&mut self, node: Node<'_>) -> Option<Step> {
        let output = node.child_by_field_name("output");
        Some(Step {
            input: self.pattern(node.child_by_field_name("input")?),
            outputs: output.map_or_else(Outputs::any, |output| self.outputs(output)),
            time: self.durations(node, "time"),
        })
    }

    fn steps(&mut self, parent: Node<'_>) -> Vec<Step> {
        let steps = named_children(parent).filter(|child| child.kind() == "step");
        steps.filter_map(|step| self.step(step)).collect()
    }

    fn element(&mut self, node: Node<'_>) -> Option<Element> {
        if node.kind() == "step" {
            return self.step(node).map(Element::Step);
        }
        let except = named_children(node).find(|child| child.kind() == "except");
        let except = except.map(|except| self.steps(except));
        Some(Element::Star { except, time: self.durations(node, "time") })
    }

    fn check_stars(&mut self, invariant: &Invariant, nodes: &[Node<'_>]) {
        for (index, (element, &node)) in invariant.premise.iter().zip(nodes).enumerate() {
            let message = match (element, invariant.input_after(index)) {
                (Element::Star { .. }, None) => {
                    "a `*` cannot stand before another `*`\nWrite one, and add up their times."
                }
                (Element::Star { except: None, .. }, Some(Pattern::Any)) => {
                    "a plain `*` cannot stand before a `?` input\nIt stops at the input that \
                     follows it, which here is every input. Say where it stops with `* except {…}`."
                }
                _ => continue,
            };
            self.lowering.complain(codes::MISPLACED_STAR, node, message);
        }
    }
}
