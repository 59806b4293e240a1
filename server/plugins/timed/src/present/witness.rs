//! A run that breaks an invariant: as text, as links and as data.

use std::fmt::Write;

use serde::Serialize;
use tacit_engine::Related;
use tacit_engine::names::spell;

use crate::analysis::verdict::{Leg, TimedStep, Witness};
use crate::model::{Machine, Time};
use crate::queries::MachineSource;

/// How many steps from each end of a long run are told and linked.
const SHOWN_AT_EACH_END: usize = 5;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Entry<'a> {
    Step { from: &'a str, input: &'a str, output: &'a str, time: Time, to: &'a str },
    Cycle { repeat: u64, steps: Vec<Self> },
}

pub(super) fn entries<'a>(machine: &'a Machine, witness: &Witness) -> Vec<Entry<'a>> {
    let step = |step: &TimedStep| {
        let (transition, label) =
            (machine.transitions[step.transition], machine.label_of(step.transition));
        Entry::Step {
            from: &machine.states[transition.from()],
            input: &machine.inputs[label.input],
            output: &machine.outputs[label.output],
            time: step.time,
            to: &machine.states[transition.to()],
        }
    };
    let leg = |leg: &Leg| match leg {
        Leg::Once(once) => step(once),
        Leg::Repeated(steps, rounds) => {
            Entry::Cycle { repeat: *rounds, steps: steps.iter().map(step).collect() }
        }
    };
    witness.legs.iter().map(leg).collect()
}

/// Whether the step at this place in a run of `count` is told.
fn is_shown(index: usize, count: usize) -> bool {
    count <= 2 * SHOWN_AT_EACH_END + 1
        || index < SHOWN_AT_EACH_END
        || index >= count - SHOWN_AT_EACH_END
}

/// One line for each step, written as a transition is.
pub(super) fn in_words(machine: &Machine, witness: &Witness) -> String {
    let count = witness.steps().count();
    let mut text = String::with_capacity(512) + "This run breaks it:";
    let steps = witness.legs.iter().flat_map(|leg| leg.steps().iter().map(move |step| (leg, step)));
    for (index, (leg, step)) in steps.enumerate() {
        if !is_shown(index, count) {
            if is_shown(index - 1, count) {
                write!(text, "\n  … {} more steps …", count - 2 * SHOWN_AT_EACH_END).ok();
            }
            continue;
        }
        let (transition, label) =
            (machine.transitions[step.transition], machine.label_of(step.transition));
        let (from, to) =
            (spell(&machine.states[transition.from()]), spell(&machine.states[transition.to()]));
        let (input, output) =
            (spell(&machine.inputs[label.input]), spell(&machine.outputs[label.output]));
        write!(text, "\n  {from} -> {to}: {input} / {output}").ok();
        if label.time.is_some() || step.time > Time::ZERO {
            write!(text, " / {}", step.time.in_words()).ok();
        }
        match (leg.rounds(), leg.steps().len()) {
            (1, _) => {}
            (rounds, 1) => drop(write!(text, "  ({rounds} times)")),
            (rounds, _) => drop(write!(text, "  (in a cycle, {rounds} times)")),
        }
    }
    text
}

pub(super) fn related(source: MachineSource<'_>, witness: &Witness) -> Vec<Related> {
    let count = witness.steps().count();
    let link = |(index, step): (usize, &TimedStep)| Related {
        location: source.transition(step.transition),
        message: if index + 1 == count {
            "the step that is checked".to_owned()
        } else {
            format!("step {}", index + 1)
        },
    };
    witness.steps().enumerate().filter(|(index, _)| is_shown(*index, count)).map(link).collect()
}
