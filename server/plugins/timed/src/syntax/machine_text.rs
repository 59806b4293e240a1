//! A machine from any notation, and where its parts are written.

use tacit_engine::ide::Standing;
use tacit_engine::syntax::{TokenKind, tokens};
use tacit_engine::{Shared, Span, codes as shared};

use super::Problem;
use super::slots::{Kind, Reader, Slot};
use crate::model::{Label, Machine, MachineBuilder, StateId};

const MAX_TRANSITIONS: usize = 1_000_000;

#[derive(Debug)]
pub struct MachineText {
    pub model: Shared<Machine>,
    /// Where each state is first named.
    pub states: Vec<Span>,
    pub transitions: Vec<Span>,
    /// False if a mistake may have cost it transitions. Its runs are real, but may not be all.
    pub is_whole: bool,
}

/// Collects a machine from any notation.
#[derive(Default)]
pub(super) struct MachineWriter {
    pub(super) builder: MachineBuilder<Span>,
    states: Vec<Span>,
    first_excess: Option<Span>,
    last_source: Option<StateId>,
}

impl MachineWriter {
    pub(super) fn state(&mut self, name: &str, span: Span) -> StateId {
        let state = self.builder.states.add(name);
        if state == self.states.len() {
            self.states.push(span);
        }
        state
    }

    /// The same for the state that a line leaves, which as a rule the line before left too.
    pub(super) fn source(&mut self, name: &str, span: Span) -> StateId {
        let repeated = self.last_source.filter(|&state| self.builder.states[state] == *name);
        let state = repeated.unwrap_or_else(|| self.state(name, span));
        *self.last_source.insert(state)
    }

    pub(super) fn transition(&mut self, from: StateId, label: Label, to: StateId, span: Span) {
        if self.first_excess.is_some() {
            return;
        }
        self.builder.add(from, label, to, span);
        if self.builder.transition_count() > MAX_TRANSITIONS {
            self.first_excess = Some(span);
        }
    }

    pub(super) fn finish(
        self,
        initial: StateId,
        problems: &mut Vec<Problem>,
    ) -> Option<MachineText> {
        if let Some(span) = self.first_excess {
            problems.push(too_many_transitions(span));
            return None;
        }
        let (machine, transitions) = self.builder.finish(initial);
        let (model, is_whole) = (Shared::new(machine), problems.is_empty());
        Some(MachineText { model, states: self.states, transitions, is_whole })
    }
}

/// Whether a reader that holds this many edges may stop, since they cannot make a machine.
pub(super) fn is_over_limit(edges: usize) -> bool {
    // One edge may mark the start.
    edges > MAX_TRANSITIONS + 1
}

/// The first transition of a spec that is past the limit. Tokens show it long before a tree would.
pub(super) fn first_excess(text: &str) -> Option<Span> {
    let arrows = ["->", "↦"].iter().flat_map(|it| memchr::memmem::find_iter(text.as_bytes(), it));
    if text.len() < 8 * MAX_TRANSITIONS || arrows.count() <= MAX_TRANSITIONS {
        return None;
    }
    let mut code = tokens(text, Span::new(0, text.len()))
        .filter(|it| it.kind != TokenKind::Comment)
        .peekable();
    let (mut reader, mut count) = (Reader::default(), 0);
    while let Some(token) = code.next() {
        match (reader.take(token, code.peek().map(|next| next.kind)), reader.kind) {
            (Some(Slot::Title(_)), _) => count = 0,
            (Some(Slot::State(Standing::Introduction)), Some(Kind::Machine)) => count += 1,
            _ => {}
        }
        if count > MAX_TRANSITIONS {
            return Some(token.span);
        }
    }
    None
}

pub(super) fn too_many_transitions(span: Span) -> Problem {
    Problem::new(shared::LIMIT_EXCEEDED, span, "a machine may have at most 1,000,000 transitions")
}
