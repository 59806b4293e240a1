//! `machine` blocks.

use tacit_engine::syntax::{Reuse, named_children};
use tacit_engine::{Span, codes as shared, names, wording};
use tree_sitter::Node;

use super::block::{Body, Initial, Line, MACHINE_ENTRIES, Place};
use super::lowering::{Lowering, Named, Problem};
use super::machine_text::{MachineText, MachineWriter};
use crate::model::{Interval, Label, Names, StateId};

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

/// The lines of a machine's last version.
pub(super) type MachineLines = Reuse<Line<Entry>>;

pub(super) enum Entry {
    Initial(Initial),
    Inputs(Vec<Span>),
    Outputs(Vec<Span>),
    /// With the names of its source, target, input and output.
    Transition {
        span: Span,
        names: [Span; 4],
        time: Option<Interval>,
    },
}

fn entry(lowering: &mut Lowering<'_>, node: Node<'_>) -> Option<Entry> {
    let (fragment, mut parts) = (lowering.fragment, named_children(node));
    let mut spans = parts.by_ref().map(|part| fragment.span(part));
    Some(match node.kind() {
        "initial" => Entry::Initial(Initial::lower(lowering, node)?),
        "inputs" => Entry::Inputs(spans.collect()),
        "outputs" => Entry::Outputs(spans.collect()),
        _ => {
            let names = [spans.next()?, spans.next()?, spans.next()?, spans.next()?];
            let time = match parts.next() {
                Some(written) => Some(lowering.durations(written)?),
                None => None,
            };
            Entry::Transition { span: lowering.span(node), names, time }
        }
    })
}

/// The names that an `inputs` or `outputs` line allows, and the places that use any.
#[derive(Default)]
struct Alphabet {
    declared: Option<Names>,
    uses: Vec<(usize, Span)>,
}

impl Alphabet {
    fn declare(&mut self, names: &[Span], place: Place<'_>, all: &mut Names) {
        for name in names.iter().map(|&name| place.name(name)) {
            self.declared.get_or_insert_default().add(&name);
            all.add(&name);
        }
    }

    fn number(&mut self, name: Span, place: Place<'_>, all: &mut Names) -> usize {
        let id = all.add(&place.name(name));
        self.uses.push((id, place.span(name)));
        id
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
    earlier: &mut MachineLines,
    all_problems: &mut Vec<Problem>,
) -> MachineSyntax {
    let (mut reader, mut problems) = (Reader::default(), Vec::new());
    body.for_each_entry(
        &MACHINE_ENTRIES,
        earlier,
        entry,
        &mut problems,
        |entry, place, problems| {
            reader.add(entry, place, problems);
        },
    );
    let Reader { writer, initial, inputs, outputs } = reader;
    // A syntax error may be the missing line itself, half typed.
    if !problems.iter().any(|problem| problem.code == shared::SYNTAX) {
        inputs.check("inputs", &writer.builder.inputs, &mut problems);
        outputs.check("outputs", &writer.builder.outputs, &mut problems);
        problems.extend(initial.is_none().then(|| Initial::missing_from(&name)));
    }
    let text = initial.and_then(|initial| writer.finish(initial, &mut problems));
    all_problems.append(&mut problems);
    MachineSyntax { name, body: MachineBody::Written(text) }
}

pub(super) fn syntax_errors(body: &Body<'_>, earlier: &mut MachineLines) -> Vec<Problem> {
    let mut problems = Vec::new();
    body.for_each_entry(&MACHINE_ENTRIES, earlier, entry, &mut problems, |_, _, _| {});
    problems.retain(|problem| problem.code == shared::SYNTAX);
    problems
}

impl Reader {
    fn add(&mut self, entry: &Entry, place: Place<'_>, problems: &mut Vec<Problem>) {
        match *entry {
            Entry::Initial(ref line) => {
                let state = |name: Span| self.writer.state(&place.name(name), place.span(name));
                self.initial =
                    line.state(place, self.initial, problems).map(state).or(self.initial);
            }
            Entry::Inputs(ref names) => {
                self.inputs.declare(names, place, &mut self.writer.builder.inputs)
            }
            Entry::Outputs(ref names) => {
                self.outputs.declare(names, place, &mut self.writer.builder.outputs)
            }
            Entry::Transition { span, names: [from, to, input, output], time } => {
                let (from, to) = (
                    self.writer.source(&place.name(from), place.span(from)),
                    self.writer.state(&place.name(to), place.span(to)),
                );
                let input = self.inputs.number(input, place, &mut self.writer.builder.inputs);
                let output = self.outputs.number(output, place, &mut self.writer.builder.outputs);
                self.writer.transition(from, Label { input, output, time }, to, place.span(span));
            }
        }
    }
}
