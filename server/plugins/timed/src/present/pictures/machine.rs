//! A machine as a graph, in which transitions that differ only in their inputs share a label.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::picture::graph::{Edge, MAX_NODES, Shape, neighbourhood};
use tacit_engine::picture::{Drawing, Easel, Figure, Graph, Label, Mark};
use tacit_engine::wording::count;

use crate::analysis::coverage::Traffic;
use crate::model::{Interval, Machine, StateId};
use crate::queries::MachineSource;

/// How many states are drawn of a machine that is too large to draw whole.
pub(super) const NEIGHBOURHOOD: usize = 40;
const MAX_LABELS_OF_STATE: usize = 100;
/// Inputs past this many characters are only counted.
const MAX_INPUT_CHARACTERS: usize = 30;
const MAX_DETAILED_INPUTS: usize = 100;
/// The fewest inputs that are called "other inputs", and not named.
const MIN_OTHER_INPUTS: usize = 4;

/// How a transition is shown. Only those that look alike share a label.
#[derive(Clone, Default)]
pub(super) struct Look {
    pub(super) mark: Mark,
    pub(super) badge: Option<String>,
    pub(super) traffic: Option<Traffic>,
}

pub(super) struct Portrait<'a> {
    pub(super) source: MachineSource<'a>,
    /// The states to draw.
    pub(super) states: IndexSet<StateId>,
    /// For those that are not plain.
    pub(super) marks: FxHashMap<StateId, Mark>,
}

/// Transitions from one state that share a label.
struct Group {
    transitions: Vec<usize>,
    look: Look,
}

pub(super) fn size(machine: &Machine) -> String {
    let (states, transitions) = (machine.states.count(), machine.transitions.len());
    format!("{} and {}.", count(states, "state"), count(transitions, "transition"))
}

pub(super) fn successors(machine: &Machine, state: StateId) -> impl Iterator<Item = StateId> {
    machine.transitions[machine.leaving(state)].iter().map(|transition| transition.to())
}

impl<'a> Portrait<'a> {
    /// All of a machine if it fits, and else the states after the one that the user is at.
    pub(super) fn around_focus(source: MachineSource<'a>, easel: &Easel<'_>) -> Self {
        let machine = &*source.text.model;
        let states: IndexSet<_> = if machine.states.count() <= MAX_NODES {
            [machine.initial].into_iter().chain(0..machine.states.count()).collect()
        } else {
            let places = (0..machine.transitions.len()).map(|it| (it, source.transition(it)));
            let focus = easel.nearest(places).map(|it| machine.transitions[it].from());
            let seeds = [focus.unwrap_or(machine.initial)];
            neighbourhood(seeds, NEIGHBOURHOOD, |state| successors(machine, state))
        };
        let unreachable = states.iter().filter(|&&state| !machine.reachable.contains(state));
        Self { source, marks: unreachable.map(|&state| (state, Mark::Faint)).collect(), states }
    }

    pub(super) fn draw(&self, easel: &mut Easel<'_>, look: impl Fn(usize) -> Look) -> Drawing {
        let (machine, mut graph) = (&*self.source.text.model, Graph::default());
        let start = self
            .states
            .contains(&machine.initial)
            .then(|| graph.add(Shape::Start, Label::new("start")));
        let mut nodes = FxHashMap::default();
        let mut node = |state: StateId, graph: &mut Graph, easel: &mut Easel<'_>| {
            *nodes.entry(state).or_insert_with(|| {
                let mark = self.marks.get(&state).copied().unwrap_or_default();
                let label = easel.label(&machine.states[state], self.source.state(state));
                let shape = if self.states.contains(&state) { Shape::Card } else { Shape::LeftOut };
                graph.add(shape, label.marked(mark))
            })
        };
        self.states.iter().for_each(|&state| _ = node(state, &mut graph, easel));
        if let Some(start) = start {
            let initial = node(machine.initial, &mut graph, easel);
            graph.join(start, initial, Label::default());
        }

        let mut drawn = 0;
        for &state in &self.states {
            let (groups, from) = (groups(machine, state, &look), node(state, &mut graph, easel));
            let catch_all = catch_all(machine, state, &groups);
            let mut order: Vec<_> = groups.iter().enumerate().take(MAX_LABELS_OF_STATE).collect();
            order.sort_by_key(|&(index, group)| {
                let to = machine.transitions[group.transitions[0]].to();
                (Some(index) == catch_all, to != state, to)
            });
            for (index, group) in order {
                let first = group.transitions[0];
                let to = node(machine.transitions[first].to(), &mut graph, easel);
                let inputs = match Some(index) == catch_all {
                    true if groups.len() == 1 => "any input".to_owned(),
                    true => "other inputs".to_owned(),
                    false => inputs(machine, group, MAX_INPUT_CHARACTERS),
                };
                let text = format!("{inputs} / {}", outcome(machine, first));
                let label = easel.label(text, self.source.transition(first));
                let traffic = group.look.traffic.map(|it| it.share as f32);
                graph.edges.push(Edge { from, to, label: dressed(label, machine, group), traffic });
                drawn += group.transitions.len();
            }
        }

        let mut drawing = Drawing::of(Figure::Graph(graph));
        if drawn < machine.transitions.len() || self.states.len() < machine.states.count() {
            drawing.footnotes.push(format!(
                "This shows {} of {}, and {drawn} of {}.",
                self.states.len(),
                count(machine.states.count(), "state"),
                count(machine.transitions.len(), "transition"),
            ));
        }
        let note = "The machine has a mistake, so transitions may be missing here.";
        drawing.footnotes.extend((!self.source.text.is_whole).then(|| note.to_owned()));
        drawing
    }
}

/// Those of a run come first.
fn groups(machine: &Machine, state: StateId, look: impl Fn(usize) -> Look) -> Vec<Group> {
    let mut groups = IndexMap::<_, Group, FxBuildHasher>::default();
    for index in machine.leaving(state) {
        let (label, look) = (machine.label_of(index), look(index));
        let key = (
            machine.transitions[index].to(),
            label.output,
            label.time,
            look.mark,
            look.badge.clone(),
        );
        if groups.len() > MAX_LABELS_OF_STATE
            && look.mark < Mark::Trace
            && !groups.contains_key(&key)
        {
            continue;
        }
        let new =
            || Group { transitions: Vec::new(), look: Look { traffic: None, ..look.clone() } };
        let group = groups.entry(key).or_insert_with(new);
        let sum = group.look.traffic.unwrap_or_default();
        group.look.traffic = look.traffic.map(|own| Traffic {
            share: sum.share + own.share,
            covered: sum.covered + own.covered,
        });
        group.transitions.push(index);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group.look.mark < Mark::Trace);
    groups
}

/// The largest group, if it has just the inputs that the others lack.
fn catch_all(machine: &Machine, state: StateId, groups: &[Group]) -> Option<usize> {
    let inputs = machine.inputs.count();
    let has_each_once =
        machine.leaving(state).len() == inputs && machine.choices(state).count() == inputs;
    let (index, largest) =
        groups.iter().enumerate().max_by_key(|(_, group)| group.transitions.len())?;
    let is_clear = has_each_once && groups.len() <= MAX_LABELS_OF_STATE;
    (is_clear && largest.transitions.len() >= MIN_OTHER_INPUTS).then_some(index)
}

/// As many as fit in about `room` characters, and a count of the rest.
fn inputs(machine: &Machine, group: &Group, room: usize) -> String {
    let mut text = String::new();
    for (index, &transition) in group.transitions.iter().enumerate() {
        let input = &machine.inputs[machine.label_of(transition).input];
        if index > 0
            && (text.chars().count() + input.chars().count() > room || index == MAX_DETAILED_INPUTS)
        {
            return format!("{text} +{}", group.transitions.len() - index);
        }
        text.extend([if index > 0 { ", " } else { "" }, input]);
    }
    text
}

/// The output, and the time if there is one.
fn outcome(machine: &Machine, transition: usize) -> String {
    let label = machine.label_of(transition);
    let time = match label.time {
        None => String::new(),
        Some(Interval { low, high }) if low == high => format!(" / {}", low.in_words()),
        Some(Interval { low, high }) => format!(" / [{}, {}]", low.in_words(), high.in_words()),
    };
    format!("{}{time}", &machine.outputs[label.output])
}

/// With its mark, its badge and its long form.
fn dressed(label: Label, machine: &Machine, group: &Group) -> Label {
    let Look { mark, badge, traffic } = group.look.clone();
    let mut detail = format!(
        "{} / {}",
        inputs(machine, group, usize::MAX),
        outcome(machine, group.transitions[0])
    );
    let mut badge = badge;
    if let Some(Traffic { share, covered }) = traffic.filter(|it| it.share > 0.0) {
        let [share, covered] = [share, covered / share].map(crate::present::percent);
        detail += &format!(" ({share} of all steps, {covered} covered)");
        badge = Some(share);
    }
    Label { detail: (detail != label.text).then_some(detail), badge, mark, ..label }
}
