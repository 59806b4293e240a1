//! Machines, and where their parts are written.

use tacit_engine::syntax::named_children;
use tacit_engine::{Shared, Span, codes as shared, names, wording};
use tree_sitter::Node;

use super::block::{Body, MACHINE_ENTRIES};
use super::lowering::{Lowering, Named, Problem};
use crate::codes;
use crate::model::{Interval, Label, Machine, MachineBuilder, Names, StateId};

const MAX_TRANSITIONS: usize = 1_000_000;

#[derive(Debug)]
pub struct MachineSyntax {
    pub name: Named,
    pub body: MachineBody,
}

#[derive(Debug)]
pub enum MachineBody {
    /// `None` if its mistakes leave nothing to check against.
    Written(Option<MachineText>),
    From(Named),
}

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
    builder: MachineBuilder<Span>,
    states: Vec<Span>,
    first_excess: Option<Span>,
}

impl MachineWriter {
    pub(super) fn state(&mut self, name: &str, span: Span) -> StateId {
        let state = self.builder.states.add(name);
        if state == self.states.len() {
            self.states.push(span);
        }
        state
    }

    pub(super) fn transition(
        &mut self,
        (from, to): (StateId, StateId),
        (input, output, time): (&str, &str, Option<Interval>),
        span: Span,
    ) {
        if self.first_excess.is_some() {
            return;
        }
        let (input, output) = (self.builder.inputs.add(input), self.builder.outputs.add(output));
        self.builder.add(from, Label { input, output, time }, to, span);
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

pub(super) fn too_many_transitions(span: Span) -> Problem {
    Problem::new(shared::LIMIT_EXCEEDED, span, "a machine may have at most 1,000,000 transitions")
}

/// The names that an `inputs` or `outputs` line allows, and the places that use any.
#[derive(Default)]
struct Alphabet {
    declared: Option<Names>,
    uses: Vec<(usize, Span)>,
}

impl Alphabet {
    fn declare(&mut self, lowering: &Lowering<'_>, line: Node<'_>, all: &mut Names) {
        for name in named_children(line).map(|name| lowering.name(name)) {
            self.declared.get_or_insert_default().add(&name);
            all.add(&name);
        }
    }

    fn check(&self, kind: &str, all: &Names, problems: &mut Vec<Problem>) {
        let Some(declared) = &self.declared else { return };
        let undeclared = self.uses.iter().filter(|(id, _)| declared.find(&all[*id]).is_none());
        problems.extend(undeclared.map(|&(id, span)| {
            let message =
                format!("{} is not among the machine's `{kind}`", wording::name(&all[id]));
            let nearest = names::nearest(&all[id], declared.iter()).map(str::to_owned);
            Problem { nearest, ..Problem::new(shared::UNKNOWN_NAME, span, message) }
        }));
    }
}

#[derive(Default)]
struct Reader {
    writer: MachineWriter,
    initial: Option<StateId>,
    inputs: Alphabet,
    outputs: Alphabet,
}

pub(super) fn machine(
    name: Named,
    body: &Body<'_>,
    all_problems: &mut Vec<Problem>,
) -> MachineSyntax {
    let (mut reader, mut problems) = (Reader::default(), Vec::new());
    body.for_each_entry(&MACHINE_ENTRIES, &mut problems, |lowering, entry| {
        reader.entry(lowering, entry);
    });
    let Reader { writer, initial, inputs, outputs } = reader;
    // A syntax error may be the missing line itself, half typed.
    if !problems.iter().any(|problem| problem.code == shared::SYNTAX) {
        inputs.check("inputs", &writer.builder.inputs, &mut problems);
        outputs.check("outputs", &writer.builder.outputs, &mut problems);
        problems.extend(initial.is_none().then(|| missing_initial(&name)));
    }
    let text = initial.and_then(|initial| writer.finish(initial, &mut problems));
    all_problems.append(&mut problems);
    MachineSyntax { name, body: MachineBody::Written(text) }
}

pub(super) fn missing_initial(block: &Named) -> Problem {
    let name = wording::name(&block.text);
    let message = format!("{name} has no initial state\nAdd a line such as `initial Idle`.");
    Problem::new(codes::INVALID_INITIAL_STATE, block.span, message)
}

/// Reads an `initial` line into `initial`, unless there has been one.
pub(super) fn read_initial(
    lowering: &mut Lowering<'_>,
    line: Node<'_>,
    initial: &mut Option<StateId>,
    mut state: impl FnMut(&str, Span) -> StateId,
) {
    if initial.is_some() {
        lowering.complain(codes::INVALID_INITIAL_STATE, line, "there is already an initial state");
    } else if let Some(name) = named_children(line).next() {
        *initial = Some(state(&lowering.name(name), lowering.span(name)));
    }
}

impl Reader {
    fn entry(&mut self, lowering: &mut Lowering<'_>, entry: Node<'_>) {
        let writer = &mut self.writer;
        match entry.kind() {
            "transition" => drop(self.transition(lowering, entry)),
            "initial" => {
                read_initial(lowering, entry, &mut self.initial, |name, at| writer.state(name, at));
            }
            "inputs" => self.inputs.declare(lowering, entry, &mut writer.builder.inputs),
            "outputs" => self.outputs.declare(lowering, entry, &mut writer.builder.outputs),
            _ => {}
        }
    }

    fn transition(&mut self, lowering: &mut Lowering<'_>, entry: Node<'_>) -> Option<()> {
        let mut parts = named_children(entry);
        let mut state = |node| self.writer.state(&lowering.name(node), lowering.span(node));
        let ends = (state(parts.next()?), state(parts.next()?));
        let (input_node, output_node) = (parts.next()?, parts.next()?);
        let (input, output) = (lowering.name(input_node), lowering.name(output_node));
        let builder = &mut self.writer.builder;
        self.inputs.uses.push((builder.inputs.add(&input), lowering.span(input_node)));
        self.outputs.uses.push((builder.outputs.add(&output), lowering.span(output_node)));
        let time = match parts.next() {
            Some(written) => Some(lowering.durations(written)?),
            None => None,
        };
        self.writer.transition(ends, (&input, &output, time), lowering.span(entry));
        Some(())
    }
}
