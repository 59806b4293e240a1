//! What the lowering of every declaration needs: names, times and problems.

use std::borrow::Cow;

use tacit_engine::syntax::{Fragment, SyntaxError, named_children};
use tacit_engine::{Code, Diagnostic, File, Span, codes as shared, names};
use tree_sitter::Node;

use crate::codes;
use crate::model::{Interval, Time};

/// A mistake that shows without looking at any other declaration.
#[derive(Clone, Debug)]
pub struct Problem {
    pub code: Code,
    pub span: Span,
    pub message: String,
    /// For an unknown name, the one that was probably meant.
    pub nearest: Option<String>,
}

impl Problem {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), nearest: None }
    }

    pub fn shifted(self, by: usize) -> Self {
        Self { span: self.span.shifted(by), ..self }
    }

    /// `origin` is what its span counts from.
    pub fn diagnostic(&self, file: File, origin: usize) -> Diagnostic {
        let location = file.at(self.span.shifted(origin));
        if self.code == shared::UNKNOWN_NAME {
            return shared::unknown_name(location, &self.message, self.nearest.as_deref());
        }
        Diagnostic::new(self.code, location, &self.message)
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Self {
        Self::new(shared::SYNTAX, error.span, error.message)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Named {
    pub text: Box<str>,
    pub span: Span,
}

/// `NAME for MACHINE`.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub name: Named,
    pub machine: Option<Named>,
}

/// Reads error-free nodes of one fragment of text.
pub struct Lowering<'a> {
    pub fragment: Fragment<'a>,
    pub problems: &'a mut Vec<Problem>,
}

impl<'a> Lowering<'a> {
    pub fn span(&self, node: Node<'_>) -> Span {
        self.fragment.span(node)
    }

    pub fn complain(&mut self, code: Code, node: Node<'_>, message: impl Into<String>) {
        self.problems.push(Problem::new(code, self.span(node), message));
    }

    pub fn name(&self, node: Node<'_>) -> Cow<'a, str> {
        names::composed(names::unquote(self.fragment.text(node)))
    }

    /// As it is spelt, since a file system may tell the spellings of an accent apart.
    pub fn path(&self, node: Node<'_>) -> Named {
        Named { text: names::unquote(self.fragment.text(node)).into(), span: self.span(node) }
    }

    pub fn named(&self, node: Node<'_>) -> Named {
        Named { text: self.name(node).into(), span: self.span(node) }
    }

    pub fn named_field(&self, node: Node<'_>, field: &str) -> Option<Named> {
        node.child_by_field_name(field).map(|child| self.named(child))
    }

    pub fn subject(&self, node: Node<'_>) -> Subject {
        let name = self.named_field(node, "name").unwrap_or_default();
        Subject { name, machine: self.named_field(node, "machine") }
    }

    pub fn number(&self, node: Node<'_>) -> f64 {
        self.fragment.text(node).parse().unwrap_or(f64::INFINITY)
    }

    /// `None` once it has complained.
    pub fn time(&mut self, node: Node<'_>) -> Option<Time> {
        if node.kind() == "infinity" {
            return Some(Time::INFINITE);
        }
        let time = Time::parse(self.fragment.text(node));
        time.map_err(|problem| self.complain(codes::INVALID_TIME, node, problem)).ok()
    }

    /// A time or an interval. `None` once it has complained.
    pub fn durations(&mut self, node: Node<'_>) -> Option<Interval> {
        if node.kind() == "time" {
            return self.time(node).map(Interval::exactly);
        }
        let mut ends = named_children(node);
        let (low, high) = (self.time(ends.next()?), self.time(ends.next()?));
        let interval = Interval { low: low?, high: high? };
        if interval.low > interval.high {
            let (low, high) = (interval.low.in_words(), interval.high.in_words());
            let message = format!("this interval is empty: {low} is more than {high}");
            self.complain(codes::INVALID_TIME, node, message);
            return None;
        }
        Some(interval)
    }
}
