//! The parts of an invariant, resolved against one machine's names.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::model::{Element, Interval, Invariant, Label, Machine, Names, Outputs, Pattern, Step};

pub(super) fn named_by(names: &Names, patterns: &[Pattern]) -> FixedBitSet {
    let mut ids = FixedBitSet::with_capacity(names.count());
    for pattern in patterns {
        match pattern {
            Pattern::Any => ids.insert_range(..),
            Pattern::Name(name) => ids.extend(names.find(name)),
            Pattern::Containing(_) => {
                ids.extend((0..names.count()).filter(|&id| pattern.matches(&names[id])));
            }
        }
    }
    ids
}

pub(super) fn inputs_in(machine: &Machine, pattern: &Pattern) -> FixedBitSet {
    named_by(&machine.inputs, std::slice::from_ref(pattern))
}

pub(super) fn outputs_in(machine: &Machine, outputs: &Outputs) -> FixedBitSet {
    let mut ids = named_by(&machine.outputs, &outputs.patterns);
    if outputs.is_negated {
        ids.toggle_range(..);
    }
    ids
}

pub(super) struct StepMatcher {
    pub(super) inputs: FixedBitSet,
    outputs: FixedBitSet,
    pub(super) time: Interval,
}

impl StepMatcher {
    pub(super) fn new(machine: &Machine, step: &Step) -> Self {
        let (inputs, outputs) =
            (inputs_in(machine, &step.input), outputs_in(machine, &step.outputs));
        Self { inputs, outputs, time: step.time }
    }

    /// Whether the input and output match, whatever the time.
    pub(super) fn names(&self, label: &Label) -> bool {
        self.inputs.contains(label.input) && self.outputs.contains(label.output)
    }
}

pub(super) struct StarMatcher {
    excluded: Vec<StepMatcher>,
    pub(super) time: Interval,
}

impl StarMatcher {
    /// The parts of `durations` with which the star passes over a step that has this label.
    pub(super) fn passes(&self, label: &Label, durations: Interval) -> SmallVec<Interval, 1> {
        let excluded = self.excluded.iter().filter(|step| step.names(label));
        excluded.fold(SmallVec::from([durations]), |parts, step| {
            parts.into_iter().flat_map(|part: Interval| part.without(step.time)).collect()
        })
    }

    pub(super) fn cost_per_label(&self) -> usize {
        1 + self.excluded.len()
    }
}

pub(super) enum Matcher {
    Step(StepMatcher),
    Star(StarMatcher),
}

pub(super) fn premise(machine: &Machine, invariant: &Invariant) -> Vec<Matcher> {
    let matcher = |step: &Step| StepMatcher::new(machine, step);
    let resolve = |(index, element): (usize, &Element)| match element {
        Element::Step(step) => Matcher::Step(matcher(step)),
        Element::Star { except, time } => {
            let following = invariant.input_after(index).into_iter().cloned().map(Step::with_input);
            let excluded = match except {
                Some(steps) => steps.iter().map(matcher).collect(),
                None => following.map(|step| matcher(&step)).collect(),
            };
            Matcher::Star(StarMatcher { excluded, time: *time })
        }
    };
    invariant.premise.iter().enumerate().map(resolve).collect()
}
