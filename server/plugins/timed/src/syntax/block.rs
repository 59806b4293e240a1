//! The entries between the braces of a `machine` or a `user`, which may hold a half-typed line.

use std::borrow::Cow;

use smallvec::SmallVec;
use tacit_engine::codes::SYNTAX;
use tacit_engine::syntax::{Fragment, ItemList, Piece, Reuse, comment_start, named_children};
use tacit_engine::{Span, names, wording};
use tree_sitter::Node;

use super::lowering::{Lowering, Named, Problem};
use super::{COMMENT_MARKERS, GRAMMAR};
use crate::codes;

pub(super) static MACHINE_ENTRIES: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["initial", "inputs", "outputs", "transition"],
    begins_item: begins_entry,
    context: ("machine m {", "}"),
};

pub(super) static USER_ENTRIES: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["initial", "weight", "move"],
    begins_item: begins_entry,
    context: ("user u {", "}"),
};

fn begins_entry(line: &str) -> bool {
    let line = line.trim_start();
    let code = &line[..comment_start(line, COMMENT_MARKERS).unwrap_or(line.len())];
    let arrow = code.find("->").or_else(|| code.find('↦'));
    let first_word = code.split_whitespace().next().unwrap_or_default();
    arrow.is_some_and(|at| at > 0)
        || ["initial", "inputs", "outputs", "weight"].contains(&first_word)
}

/// What lies between a block's braces.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    /// A node that holds it all, though perhaps with errors.
    pub(super) root: Node<'a>,
    pub(super) fragment: Fragment<'a>,
    pub(super) within: Span,
    pub(super) is_closed: bool,
}

/// The entries on one piece of a body, as a rule one line. Their spans count from its start.
pub(super) struct Line<Entry> {
    entries: SmallVec<Entry, 1>,
    problems: Vec<Problem>,
}

/// The text that an entry's spans count in, and where that lies.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Place<'a> {
    pub(super) fn name(self, span: Span) -> Cow<'a, str> {
        names::composed(names::unquote(&self.text[span.range()]))
    }

    pub(super) fn span(self, span: Span) -> Span {
        span.shifted(self.start)
    }
}

impl<'a> Body<'a> {
    /// Of a declaration that has no syntax error.
    pub(super) fn of(root: Node<'a>, fragment: Fragment<'a>) -> Self {
        let opening = root.children(&mut root.walk()).find(|child| child.kind() == "{");
        let end = root.end_byte() - 1;
        Self {
            root,
            fragment,
            within: Span::new(opening.map_or(end, |brace| brace.end_byte()), end),
            is_closed: true,
        }
    }

    /// Visits the entries that are free of syntax errors. Only new lines are lowered.
    pub(super) fn for_each_entry<Entry>(
        &self,
        list: &ItemList,
        earlier: &mut Reuse<Line<Entry>>,
        lower: fn(&mut Lowering<'_>, Node<'_>) -> Option<Entry>,
        problems: &mut Vec<Problem>,
        mut visit: impl FnMut(&Entry, Place<'a>, &mut Vec<Problem>),
    ) {
        let text = self.fragment.source();
        let lower_line = |piece: Piece<'_>| {
            let (origin, mut entries, mut problems) =
                (piece.span().start(), SmallVec::new(), Vec::new());
            let error = list.lower(piece, text, &mut |node, fragment| {
                let fragment = fragment.relative_to(origin);
                entries.extend(lower(&mut Lowering { fragment, problems: &mut problems }, node));
            });
            problems.extend(error.map(|error| error.relative_to(origin).into()));
            Line { entries, problems }
        };
        let known_problems = problems.len();
        for (span, line) in earlier.update(list, self.root, text, self.within, lower_line) {
            let place =
                Place { text: &text[span.range()], start: self.fragment.place(span.start()) };
            line.entries.iter().for_each(|entry| visit(entry, place, problems));
            problems
                .extend(line.problems.iter().map(|problem| problem.clone().shifted(place.start)));
        }
        if !self.is_closed && !problems[known_problems..].iter().any(|it| it.code == SYNTAX) {
            let start = self.fragment.place(self.within.start());
            problems.push(Problem::new(
                SYNTAX,
                Span::new(start - 1, start),
                "expected `}` to close this",
            ));
        }
    }
}

/// An `initial` line.
pub(super) struct Initial {
    line: Span,
    state: Span,
}

impl Initial {
    pub(super) fn lower(lowering: &Lowering<'_>, line: Node<'_>) -> Option<Self> {
        Some(Self { line: lowering.span(line), state: lowering.span(named_children(line).next()?) })
    }

    /// Its state, unless there has been one.
    pub(super) fn state(
        &self,
        place: Place<'_>,
        earlier: Option<usize>,
        problems: &mut Vec<Problem>,
    ) -> Option<Span> {
        let message = "there is already an initial state";
        problems.extend(
            earlier.map(|_| {
                Problem::new(codes::INVALID_INITIAL_STATE, place.span(self.line), message)
            }),
        );
        earlier.is_none().then_some(self.state)
    }

    pub(super) fn missing_from(block: &Named) -> Problem {
        let name = wording::name(&block.text);
        let message = format!("{name} has no initial state\nAdd a line such as `initial Idle`.");
        Problem::new(codes::INVALID_INITIAL_STATE, block.span, message)
    }
}
