//! Sampled sessions laid end to end, so that one word of bits speaks for 64 steps.

use rustc_hash::FxHashMap;
use tacit_engine::jobs::{Budget, Exhausted};

use super::premise::{Guard, Part};
use crate::analysis::coverage::{MAX_SESSION_STEPS, Monitor, Move, Walk, score};
use crate::model::Machine;

/// A sample has at least this many steps, and as many more as it needs to have enough sessions.
const LEAST_STEPS: usize = 1 << 14;
const LEAST_SESSIONS: usize = 256;

/// One bit for each step of a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Steps(Vec<u64>);

impl Steps {
    pub(super) fn such_that(count: usize, is_set: impl Fn(usize) -> bool) -> Self {
        let word = |first: usize| {
            (first..count.min(first + 64))
                .fold(0, |word, at| word | u64::from(is_set(at)) << (at % 64))
        };
        Self((0..count).step_by(64).map(word).collect())
    }

    pub(super) fn words(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & other).collect())
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.iter().copied().enumerate() {
            while word != 0 {
                visit(index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.0[at / 64] &= !(1 << (at % 64));
    }
}

#[derive(Clone, Copy)]
pub(super) struct SampledStep {
    pub(super) label: u32,
    pub(super) input: u32,
    pub(super) own: f32,
    /// With the invariants that are known or picked so far.
    pub(super) score: f32,
}

pub(super) struct Sample<'a> {
    machine: &'a Machine,
    pub(super) steps: Vec<SampledStep>,
    /// How often each transition is taken.
    pub(super) traffic: Vec<u32>,
    pub(super) all: Steps,
    pub(super) firsts: Steps,
    /// Those whose session has a further step.
    pub(super) followed: Steps,
    /// Those whose score can still rise.
    pub(super) open: Steps,
    by_guard: FxHashMap<Guard, Steps>,
}

impl<'a> Sample<'a> {
    pub(super) fn draw(
        walk: &Walk<'a>,
        monitor: &Monitor<'_>,
        random: &mut fastrand::Rng,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let mut traffic = vec![0; walk.machine.transitions.len()];
        let (mut steps, mut is_first, mut sessions) = (Vec::new(), Vec::new(), 0);
        let chance_of_any = walk.chance_of_moving(Walk::START);
        while chance_of_any > 0.0 && (steps.len() < LEAST_STEPS || sessions < LEAST_SESSIONS) {
            sessions += 1;
            let (mut place, mut seen) = (Some(Walk::START), monitor.start());
            for length in 0..MAX_SESSION_STEPS {
                // An empty session tells nothing, so none is drawn.
                let roll = random.f64() * if length == 0 { chance_of_any } else { 1.0 };
                let Some(moves) = place.map(|place| walk.moves(place)) else { break };
                budget.spend(moves.len() + seen.size())?;
                let Some(step) = move_at(moves, roll) else { break };
                let score = score(step.own, monitor.tightest(&seen, step.input)) as f32;
                let (label, input, own) = (step.label as u32, step.input as u32, step.own as f32);
                steps.push(SampledStep { label, input, own, score });
                is_first.push(length == 0);
                traffic[step.transition] += 1;
                (place, seen) = (step.next, monitor.after(&seen, step.label));
            }
        }
        Ok(Self::of(walk.machine, steps, &is_first, traffic))
    }

    pub(super) fn of(
        machine: &'a Machine,
        steps: Vec<SampledStep>,
        is_first: &[bool],
        traffic: Vec<u32>,
    ) -> Self {
        let count = steps.len();
        Self {
            machine,
            traffic,
            all: Steps::such_that(count, |_| true),
            firsts: Steps::such_that(count, |at| is_first[at]),
            followed: Steps::such_that(count, |at| is_first.get(at + 1) == Some(&false)),
            open: Steps::such_that(count, |at| steps[at].score < 1.0),
            steps,
            by_guard: FxHashMap::default(),
        }
    }

    pub(super) fn matching(&mut self, guard: Guard) -> &Steps {
        if !self.by_guard.contains_key(&guard) {
            let steps = if guard.input.is_some() && guard.output.is_some() {
                let with_input = self.matching(Guard { output: None, ..guard }).clone();
                with_input.and(self.matching(Guard { input: None, ..guard }))
            } else {
                let label = |at: usize| &self.machine.labels[self.steps[at].label as usize];
                Steps::such_that(self.steps.len(), |at| guard.matches(label(at)))
            };
            self.by_guard.insert(guard, steps);
        }
        &self.by_guard[&guard]
    }

    /// If a premise matches just before each of `before`, where it does with `part` added.
    pub(super) fn after(&mut self, before: &Steps, part: &Part) -> Steps {
        let mut after = self.followed.clone();
        match part {
            Part::Step(guard) => {
                let mut carry = 0;
                for ((word, before), guard) in
                    after.0.iter_mut().zip(&before.0).zip(&self.matching(*guard).0)
                {
                    let taken = *word & before & guard;
                    (*word, carry) = (taken << 1 | carry, taken >> 63);
                }
            }
            Part::Except(guards) => {
                for &guard in guards {
                    after
                        .0
                        .iter_mut()
                        .zip(&self.matching(guard).0)
                        .for_each(|(word, it)| *word &= !it);
                }
                // Adding a mark to a run of passable steps carries it to the run's end.
                let mut carry = false;
                for (passable, before) in after.0.iter_mut().zip(&before.0) {
                    let sum;
                    (sum, carry) = (before & *passable).carrying_add(*passable, carry);
                    *passable = sum ^ *passable | before;
                }
            }
        }
        after
    }
}

fn move_at(moves: &[Move], mut roll: f64) -> Option<&Move> {
    moves.iter().find(|step| {
        roll -= step.chance;
        roll < 0.0
    })
}
