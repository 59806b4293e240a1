//! Finds `except` sets: the few steps that could end what a premise has established.

use fixedbitset::FixedBitSet;

use super::miner::{Context, Miner};
use super::premise::{Guard, Part};
use crate::analysis::coverage::Outcomes;
use crate::model::{InputId, Machine};

/// More would not be read.
const MAX_GUARDS: usize = 4;
/// For how many inputs a premise's answer is fenced in.
const MAX_INPUTS: usize = 12;
/// How much it counts against a guard that it also stops sessions that stay inside.
const WEIGHT_OF_LOSS: f64 = 20.0;

/// Sets of guards such that a star which avoids them keeps some of what the premise tells.
pub(super) fn fences(
    miner: &mut Miner<'_>,
    context: &Context,
    baseline: &[u32],
) -> Vec<Vec<Guard>> {
    let machine = miner.machine;
    let (start, answers) =
        (miner.regions.states(context.region), miner.regions.answers(context.region));
    let mut inputs: Vec<_> = (0..baseline.len())
        .filter(|&it| (1..baseline[it]).contains(&answers.by_input[it]))
        .collect();
    if inputs.len() > MAX_INPUTS {
        let mut need = vec![0.0; baseline.len()];
        let sample = &miner.sample;
        sample
            .open
            .for_each(|at| need[sample.steps[at].input as usize] += 1.0 - sample.steps[at].score);
        miner.work += sample.steps.len();
        inputs.sort_by(|&a, &b| need[b].total_cmp(&need[a]));
        inputs.truncate(MAX_INPUTS);
    }

    let mut areas = vec![start.clone()];
    for input in inputs {
        miner.work += machine.accepting(input).len() + machine.labels.len();
        let area = answering_alike(machine, &answers.labels, input);
        if !areas.contains(&area) {
            areas.push(area);
        }
    }
    let mut fences = Vec::new();
    for area in &areas {
        let survey = Survey { machine, traffic: &miner.sample.traffic, start, area };
        let Some(mut fence) = survey.fence(&mut miner.work) else { continue };
        // Nothing leads out. "Since the last such step" says that, as the set may not be empty.
        if let (true, Some(Part::Step(last))) = (fence.is_empty(), context.premise.parts.last()) {
            fence.extend((*last != Guard::ANY).then_some(*last));
        }
        if !fence.is_empty() && !fences.contains(&fence) {
            fences.push(fence);
        }
    }
    fences
}

/// The states whose answers to an input fit the tightest conclusion about some labels.
fn answering_alike(machine: &Machine, labels: &FixedBitSet, input: InputId) -> FixedBitSet {
    let labels = labels.ones().map(|label| &machine.labels[label]).filter(|it| it.input == input);
    let mut states = machine.reachable.clone();
    let Some((outputs, hull)) = Outcomes::tightest(labels) else { return states };
    for transition in machine.accepting(input) {
        let label = machine.label_of(transition);
        if !outputs.contains(&label.output) || !hull.contains(label.durations()) {
            states.remove(machine.transitions[transition].from());
        }
    }
    states
}

struct Survey<'a> {
    machine: &'a Machine,
    traffic: &'a [u32],
    start: &'a FixedBitSet,
    /// The states to stay within.
    area: &'a FixedBitSet,
}

impl Survey<'_> {
    /// Bars one way out after another, each time with the guard that bars most and costs least.
    fn fence(&self, work: &mut usize) -> Option<Vec<Guard>> {
        let machine = self.machine;
        let mut fence = Vec::<Guard>::new();
        let mut is_barred = vec![false; machine.labels.len()];
        loop {
            let is_open = |index: usize| !is_barred[machine.transitions[index].label()];
            let stays = |index: usize| self.area.contains(machine.transitions[index].to());
            let mut inside = self.start.clone();
            *work += 3 * machine.close(&mut inside, |index| is_open(index) && stays(index));
            *work += 6 * machine.labels.len();

            let (mut exits, mut traffic) = (vec![0; is_barred.len()], vec![0; is_barred.len()]);
            for index in
                inside.ones().flat_map(|state| machine.leaving(state)).filter(|&it| is_open(it))
            {
                let label = machine.transitions[index].label();
                exits[label] += u32::from(!stays(index));
                traffic[label] += if stays(index) { self.traffic[index] } else { 0 };
            }
            let widest =
                (0..exits.len()).filter(|&label| exits[label] > 0).max_by_key(|&it| exits[it]);
            let Some(widest) = widest else {
                fence.sort_unstable();
                return Some(fence);
            };
            if fence.len() == MAX_GUARDS {
                return None;
            }

            let sum = |counts: &[u32], guard: Guard| -> f64 {
                let counted =
                    machine.labels.iter().zip(counts).filter(|(label, _)| guard.matches(label));
                counted.map(|(_, &count)| f64::from(count)).sum()
            };
            let all_traffic = sum(&traffic, Guard::ANY).max(1.0);
            let worth = |guard| {
                sum(&exits, guard) / (1.0 + WEIGHT_OF_LOSS * sum(&traffic, guard) / all_traffic)
            };
            let options =
                Guard::all_for(&machine.labels[widest]).map(|guard| (worth(guard), guard));
            let (_, guard) = options.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
            for (is_barred, label) in is_barred.iter_mut().zip(&machine.labels) {
                *is_barred |= guard.matches(label);
            }
            fence.push(guard);
        }
    }
}
