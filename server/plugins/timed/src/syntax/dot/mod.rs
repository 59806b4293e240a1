//! Mealy machines in DOT, as LearnLib, AALpy and the Automata Wiki write them.
//!
//! The reader is our own: it must give spans, carry on past an error, and read megabytes within a
//! few frames.

mod label;
mod lexer;
mod mentions;
mod parser;

use fixedbitset::FixedBitSet;
use tacit_engine::{Db, File, Span};

pub use self::mentions::{mentions, spell, spell_in_label};
use self::parser::{Edge, Graph};
use super::machine_text::MachineWriter;
use super::{MachineText, Problem};
use crate::codes;
use crate::model::Label;

#[derive(Debug)]
pub struct DotFile {
    pub machine: Option<MachineText>,
    pub problems: Vec<Problem>,
    /// Whether it can be taken for a machine though no spec says that it is one.
    pub looks_like_machine: bool,
}

#[salsa::tracked(no_eq)]
pub fn dot_file(db: &dyn Db, file: File) -> DotFile {
    read(file.text(db))
}

pub fn read(text: &str) -> DotFile {
    let mut graph = parser::parse(text, Graph::default());
    let mut problems = std::mem::take(&mut graph.problems);
    let markers = start_markers(&graph);
    let (starts, edges): (Vec<_>, Vec<_>) = graph.edges.iter().partition(|it| markers[it.from]);

    let mut writer = MachineWriter::default();
    let mut states = vec![0; graph.nodes.count()];
    for node in markers.zeroes() {
        states[node] = writer.state(&graph.nodes[node], graph.node_spans[node]);
    }
    let mut labelled = 0;
    for edge in &edges {
        let Some(steps) = label::steps(&edge.label) else {
            let message = "this edge needs a label of the form `input / output`";
            problems.push(Problem::new(codes::INVALID_LABEL, edge.span, message));
            continue;
        };
        labelled += 1;
        for (input, output) in steps {
            let (input, output) =
                (writer.builder.inputs.add(&input), writer.builder.outputs.add(&output));
            writer.transition(
                states[edge.from],
                Label { input, output, time: None },
                states[edge.to],
                edge.span,
            );
        }
    }

    if let Some(second) = starts.iter().find(|start| start.to != starts[0].to) {
        let message = "there is already an initial state";
        problems.push(Problem::new(codes::INVALID_INITIAL_STATE, second.span, message));
    }
    if let Some(edge) = graph.edges.iter().find(|edge| markers[edge.to]) {
        let message = "this edge leads to a start marker, which is not a state";
        problems.push(Problem::new(codes::INVALID_INITIAL_STATE, edge.span, message));
    }
    let has_doubtful_start = problems.iter().any(|it| it.code == codes::INVALID_INITIAL_STATE)
        || starts.is_empty() && !problems.is_empty();
    let initial = starts.first().map(|start| start.to).or(edges.first().map(|edge| edge.from));
    if initial.is_none() && problems.is_empty() {
        let message = "this graph has no edges, so it is not a machine";
        problems.push(Problem::new(codes::INVALID_LABEL, Span::default(), message));
    }
    problems.sort_by_key(|problem| problem.span);

    let is_marked = graph.nodes.iter().any(is_start_name);
    let is_cut_off = problems.iter().any(|it| it.code == tacit_engine::codes::LIMIT_EXCEEDED);
    let initial = initial.filter(|_| !has_doubtful_start);
    DotFile {
        machine: initial.and_then(|node| writer.finish(states[node], &mut problems)),
        looks_like_machine: (labelled > 0 || is_cut_off) && (is_marked || labelled == edges.len()),
        problems,
    }
}

fn is_start_name(name: &str) -> bool {
    name.starts_with("__start")
}

/// The nodes that only point at the initial state: those named so, or else one whose only edge
/// leaves it and has no label.
fn start_markers(graph: &Graph<'_>) -> FixedBitSet {
    let mut markers = FixedBitSet::with_capacity(graph.nodes.count());
    markers.extend((0..graph.nodes.count()).filter(|&node| is_start_name(&graph.nodes[node])));
    if markers.is_clear() {
        let mut degrees = vec![0_u32; graph.nodes.count()];
        for edge in &graph.edges {
            degrees[edge.from] += 1;
            degrees[edge.to] += 1;
        }
        let is_marker =
            |edge: &&Edge<'_>| degrees[edge.from] == 1 && edge.label.text.trim().is_empty();
        markers.extend(graph.edges.iter().find(is_marker).map(|edge| edge.from));
    }
    markers
}

#[cfg(test)]
mod tests;
