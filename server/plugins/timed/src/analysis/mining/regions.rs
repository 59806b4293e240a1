//! The sets of states that premises can leave the machine in, and what each says of every input.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::premise::Part;
use crate::analysis::coverage::{Outcomes, Walk};
use crate::model::{InputId, Label, Machine};

pub(super) type RegionId = usize;

// A conclusion about `?` checks the rare inputs too, and so catches more seeded faults. With a
// larger set, or a larger part of all outputs, it misses faults that swap one for another.
const MAX_OUTPUTS_FOR_ANY: usize = 4;
const RARITY: usize = 4;

/// What the tightest conclusions after a premise admit, as a number of outcomes for each input.
/// Zero means that the input cannot come there.
pub(super) struct Answers {
    /// The labels of the transitions from the region.
    pub(super) labels: FixedBitSet,
    pub(super) by_input: Vec<u32>,
    /// For a conclusion about `?`, which is worth having only if all inputs share a few outputs.
    pub(super) for_any_input: Option<Vec<u32>>,
}

impl Answers {
    pub(super) fn admitted(&self, input: Option<InputId>) -> Option<&[u32]> {
        if input.is_some() { Some(&self.by_input) } else { self.for_any_input.as_deref() }
    }
}

pub(super) struct Regions<'a> {
    machine: &'a Machine,
    outcomes: &'a Outcomes,
    known: IndexMap<FixedBitSet, Answers, FxBuildHasher>,
    successors: FxHashMap<(RegionId, Part), RegionId>,
}

impl<'a> Regions<'a> {
    pub(super) fn new(walk: &'a Walk<'_>) -> Self {
        let (known, successors) = Default::default();
        Self { machine: walk.machine, outcomes: &walk.outcomes, known, successors }
    }

    pub(super) fn states(&self, region: RegionId) -> &FixedBitSet {
        self.known.get_index(region).expect("regions are never removed").0
    }

    pub(super) fn answers(&self, region: RegionId) -> &Answers {
        &self.known[region]
    }

    pub(super) fn start(&mut self, is_anchored: bool, work: &mut usize) -> RegionId {
        let mut states = self.machine.reachable.clone();
        if is_anchored {
            states.clear();
            states.insert(self.machine.initial);
        }
        self.intern(states, work)
    }

    pub(super) fn after(&mut self, region: RegionId, part: &Part, work: &mut usize) -> RegionId {
        let key = (region, part.clone());
        if let Some(&known) = self.successors.get(&key) {
            return known;
        }
        let (machine, before) = (self.machine, self.states(region));
        let mut states = before.clone();
        match part {
            Part::Step(guard) => {
                states.clear();
                let mut take = |index: usize| {
                    let transition = machine.transitions[index];
                    *work += 1;
                    if before.contains(transition.from()) && guard.matches(machine.label_of(index))
                    {
                        states.insert(transition.to());
                    }
                };
                match guard.input {
                    Some(input) => machine.accepting(input).for_each(take),
                    None => {
                        before.ones().flat_map(|state| machine.leaving(state)).for_each(&mut take)
                    }
                }
            }
            Part::Except(guards) => {
                let is_passable =
                    |index| !guards.iter().any(|it| it.matches(machine.label_of(index)));
                *work += machine.close(&mut states, is_passable);
            }
        }
        let next = self.intern(states, work);
        self.successors.insert(key, next);
        next
    }

    fn intern(&mut self, states: FixedBitSet, work: &mut usize) -> RegionId {
        *work += states.len() / 16;
        self.known.get_index_of(&states).unwrap_or_else(|| {
            let answers = self.work_out_answers(&states, work);
            self.known.insert_full(states, answers).0
        })
    }

    fn work_out_answers(&self, states: &FixedBitSet, work: &mut usize) -> Answers {
        let machine = self.machine;
        let mut labels = FixedBitSet::with_capacity(machine.labels.len());
        for transitions in states.ones().map(|state| &machine.transitions[machine.leaving(state)]) {
            *work += transitions.len();
            transitions.iter().for_each(|transition| labels.insert(transition.label()));
        }
        let mut sorted: Vec<&Label> = labels.ones().map(|label| &machine.labels[label]).collect();
        *work += 16 * sorted.len() + machine.inputs.count();
        sorted.sort_unstable_by_key(|label| label.input);

        let mut by_input = vec![0; machine.inputs.count()];
        for group in sorted.chunk_by(|a, b| a.input == b.input) {
            if let Some((outputs, hull)) = Outcomes::tightest(group.iter().copied()) {
                by_input[group[0].input] = self.outcomes.count(group[0].input, &outputs, hull);
            }
        }
        let has_several_inputs =
            sorted.first().map(|it| it.input) != sorted.last().map(|it| it.input);
        let most = (machine.outputs.count() / RARITY).clamp(1, MAX_OUTPUTS_FOR_ANY);
        let overall = Outcomes::tightest(sorted)
            .filter(|(outputs, _)| has_several_inputs && outputs.len() <= most);
        let for_any_input = overall.map(|(outputs, hull)| {
            (0..by_input.len()).map(|input| self.outcomes.count(input, &outputs, hull)).collect()
        });
        Answers { labels, by_input, for_any_input }
    }
}
