//! What each input can do, and how much of that an invariant admits.

use crate::analysis::matcher::{inputs_in, outputs_in};
use crate::model::{InputId, Interval, Invariant, Label, Machine, OutputId};

/// For each input, the distinct outputs and intervals on its reachable transitions, in order.
#[derive(Debug)]
pub struct Outcomes(Vec<Vec<(OutputId, Interval)>>);

impl Outcomes {
    pub fn new(machine: &Machine) -> Self {
        let of_input = |input| {
            let labels = machine.accepting(input).map(|transition| machine.label_of(transition));
            let mut outcomes: Vec<_> = labels.map(|it| (it.output, it.durations())).collect();
            outcomes.sort_unstable();
            outcomes.dedup();
            outcomes
        };
        Self((0..machine.inputs.count()).map(of_input).collect())
    }

    /// How many outcomes of each input an invariant admits. Zero for inputs that it does not check.
    pub fn admitted_by(&self, machine: &Machine, invariant: &Invariant) -> Vec<u32> {
        let outputs = outputs_in(machine, &invariant.outputs);
        let admits = |(output, time): &&(OutputId, Interval)| {
            outputs.contains(*output) && invariant.last.contains(*time)
        };
        let mut counts = vec![0; self.0.len()];
        for input in inputs_in(machine, &invariant.input).ones() {
            counts[input] = self.0[input].iter().filter(admits).count() as u32;
        }
        counts
    }

    /// How many outcomes of an input have one of some outputs, and lie within an interval.
    pub fn count(&self, input: InputId, outputs: &[OutputId], within: Interval) -> u32 {
        let all = &self.0[input];
        let with_output = |&output: &OutputId| {
            let first = all.partition_point(|it| (it.0, it.1.low) < (output, within.low));
            all[first..].iter().take_while(move |it| it.0 == output && it.1.low <= within.high)
        };
        outputs.iter().flat_map(with_output).filter(|(_, time)| within.contains(*time)).count()
            as u32
    }

    /// The distinct outputs of some labels, and the hull of their intervals.
    pub fn tightest<'a>(
        labels: impl IntoIterator<Item = &'a Label>,
    ) -> Option<(Vec<OutputId>, Interval)> {
        let (mut outputs, times): (Vec<_>, Vec<_>) =
            labels.into_iter().map(|label| (label.output, label.durations())).unzip();
        outputs.sort_unstable();
        outputs.dedup();
        Some((outputs, times.into_iter().reduce(Interval::hull)?))
    }
}
