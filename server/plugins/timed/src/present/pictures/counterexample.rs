//! A run that breaks an invariant, traced on its machine and numbered.

use rustc_hash::FxHashMap;
use tacit_engine::picture::graph::neighbourhood;
use tacit_engine::picture::{Drawing, Easel, Label, Mark};
use tacit_engine::wording::count;

use super::machine::{Look, NEIGHBOURHOOD, Portrait, successors};
use crate::analysis::verdict::{Leg, Part, TimedStep, Violation};
use crate::model::{Machine, StateId, Time};
use crate::queries::MachineSource;

/// A machine with more states has only those of the run drawn, and those on the way to it.
const MAX_STATES_AS_CONTEXT: usize = 10;
/// A longer way from the initial state to the run is left out.
const MAX_WAY: usize = 8;
/// How many steps from each end of a long run are listed.
const LISTED_AT_EACH_END: usize = 15;
/// How many of its steps a transition's badge names.
const MAX_NUMBERS: usize = 3;

pub(super) fn draw(
    source: MachineSource<'_>,
    violation: &Violation,
    easel: &mut Easel<'_>,
) -> Drawing {
    let (machine, witness) = (&*source.text.model, &violation.witness);
    let steps: Vec<_> = witness
        .legs
        .iter()
        .flat_map(|leg| leg.steps().iter().map(move |step| (leg, step)))
        .collect();
    let mut numbers = FxHashMap::<_, Vec<_>>::default();
    (1..)
        .zip(&steps)
        .for_each(|(number, (_, step))| numbers.entry(step.transition).or_default().push(number));

    let transitions = || steps.iter().map(|(_, step)| machine.transitions[step.transition]);
    let visited = || transitions().flat_map(|it| [it.from(), it.to()]);
    // The end of a long run is what matters.
    let mut states = neighbourhood(visited().rev(), NEIGHBOURHOOD, |_| []);
    states.reverse();
    let mut marks: FxHashMap<_, _> = states.iter().map(|&state| (state, Mark::Trace)).collect();
    let start = visited().next().unwrap_or(machine.initial);
    let way = if states.contains(&start) { way_to(machine, start) } else { Vec::new() };
    states.shift_remove(&start).then(|| states.shift_insert(0, start));
    states.extend(way.iter().map(|&transition| machine.transitions[transition].from()));
    if machine.states.count() <= MAX_STATES_AS_CONTEXT {
        let others = (0..machine.states.count()).filter(|&state| states.insert(state));
        marks.extend(others.map(|state| (state, Mark::Faint)));
    }

    let look = |transition| match numbers.get(&transition) {
        Some(numbers) => {
            let mark = if numbers.last() == Some(&steps.len()) { Mark::Fault } else { Mark::Trace };
            Look { mark, badge: Some(badge(numbers)), traffic: None }
        }
        None => Look {
            mark: if way.contains(&transition) { Mark::Plain } else { Mark::Faint },
            ..Look::default()
        },
    };
    let mut drawing = Portrait { source, states, marks }.draw(easel, look);

    let unlisted = LISTED_AT_EACH_END..steps.len().saturating_sub(LISTED_AT_EACH_END);
    for (index, &(leg, step)) in steps.iter().enumerate() {
        if unlisted.len() < 2 || !unlisted.contains(&index) {
            let mark = if index + 1 == steps.len() { Mark::Fault } else { Mark::Trace };
            let label =
                easel.label(in_words(machine, leg, step), source.transition(step.transition));
            drawing.steps.push(label.numbered(index + 1).marked(mark));
        } else if index == unlisted.start {
            drawing.steps.push(
                Label::new(format!("… {} …", count(unlisted.len(), "more step")))
                    .marked(Mark::Faint),
            );
        }
    }
    if violation.part == Part::Total {
        drawing.captions.push(format!("The steps take {} in all.", witness.total().in_words()));
    }
    let legend = [
        (!way.is_empty(), Mark::Plain, "a way to where the run starts"),
        (steps.len() > 1, Mark::Trace, "the run"),
        (true, Mark::Fault, "the step that is checked"),
    ];
    drawing.legend = legend
        .into_iter()
        .filter(|it| it.0)
        .map(|(_, mark, meaning)| (mark, meaning.to_owned()))
        .collect();
    drawing
}

fn badge(numbers: &[usize]) -> String {
    match numbers {
        [first, .., last] if numbers.len() > MAX_NUMBERS => format!("{first} … {last}"),
        _ => numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    }
}

fn in_words(machine: &Machine, leg: &Leg, step: &TimedStep) -> String {
    let (transition, label) =
        (machine.transitions[step.transition], machine.label_of(step.transition));
    let [from, to] = [transition.from(), transition.to()].map(|state| &machine.states[state]);
    let has_time = label.time.is_some() || step.time > Time::ZERO;
    let time = if has_time { format!(" / {}", step.time.in_words()) } else { String::new() };
    let rounds = match (leg.rounds(), leg.steps().len()) {
        (1, _) => String::new(),
        (rounds, 1) => format!(" ({rounds} times)"),
        (rounds, _) => format!(" (in a cycle, {rounds} times)"),
    };
    format!(
        "{from} → {to}: {} / {}{time}{rounds}",
        &machine.inputs[label.input], &machine.outputs[label.output]
    )
}

/// The transitions of a shortest way from the initial state, last first. Empty if that is long.
fn way_to(machine: &Machine, goal: StateId) -> Vec<usize> {
    let (mut entries, mut frontier) = (vec![None; machine.states.count()], vec![machine.initial]);
    for _ in 0..MAX_WAY {
        if goal == machine.initial || entries[goal].is_some() {
            break;
        }
        for state in std::mem::take(&mut frontier) {
            for (transition, to) in machine.leaving(state).zip(successors(machine, state)) {
                if to != machine.initial && entries[to].is_none() {
                    entries[to] = Some(transition);
                    frontier.push(to);
                }
            }
        }
    }
    std::iter::successors(entries[goal], |&it| entries[machine.transitions[it].from()]).collect()
}
