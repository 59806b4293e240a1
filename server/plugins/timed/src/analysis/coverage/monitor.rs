//! Follows many premises at once along a session, whatever its durations.
//!
//! Each premise has a bit for each of its prefixes, set while that prefix matches up to now. One
//! shift and two masks then take a step for all of them. Only a star with a bound needs more.

use std::cell::OnceCell;

use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::Walk;
use crate::analysis::matcher::{self, Matcher, StarMatcher};
use crate::model::{InputId, Interval, Invariant, Label, Machine, Time};

type Bits = SmallVec<u64, 2>;

/// All that the premises need to know of a session so far.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seen {
    bits: Bits,
    /// The bounded stars under way: the index of each, and the durations that it has passed.
    clocks: Vec<(usize, Interval)>,
}

impl Seen {
    /// In words of memory.
    pub fn size(&self) -> usize {
        self.bits.len() + 3 * self.clocks.len()
    }
}

/// What a step with one label does to each word of bits.
#[derive(Default)]
struct Masks {
    /// The prefixes that this step completes, if the one before was matched.
    completes: u64,
    /// The prefixes that end in an unbounded star which passes over this step.
    keeps: u64,
    /// Those that end in a bounded one.
    times: u64,
}

pub struct Monitor<'a> {
    machine: &'a Machine,
    /// Each with the bit of the prefix that it ends.
    elements: Vec<(usize, Matcher)>,
    /// Indices into `elements`.
    bounded_stars: Vec<usize>,
    masks: Vec<OnceCell<Vec<Masks>>>,
    at_start: Bits,
    at_every_step: Bits,
    /// The prefixes that end in a star which may match no step.
    may_be_empty: Bits,
    /// For each input, how many outcomes each accepted invariant admits and its bit, tightest first.
    accepted: Vec<Vec<(u32, usize)>>,
    offered_bits: Vec<usize>,
    offered_by_input: Vec<u64>,
}

fn has(bits: &[u64], bit: usize) -> bool {
    bits[bit / 64] >> (bit % 64) & 1 == 1
}

fn set(bits: &mut [u64], bit: usize) {
    bits[bit / 64] |= 1 << (bit % 64);
}

fn surely_passes(star: &StarMatcher, label: &Label) -> bool {
    star.passes(label, label.durations())[..] == [label.durations()]
}

impl<'a> Monitor<'a> {
    pub fn new(
        walk: &Walk<'a>,
        accepted: &[&Invariant],
        offered: &[&Invariant],
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let machine = walk.machine;
        let bits: usize = accepted.iter().chain(offered).map(|it| it.premise.len() + 1).sum();
        budget.spend(bits * (machine.labels.len() + machine.inputs.count()))?;
        let no_bits: Bits = std::iter::repeat_n(0, bits.div_ceil(64)).collect();
        let mut monitor = Self {
            machine,
            elements: Vec::new(),
            bounded_stars: Vec::new(),
            masks: machine.labels.iter().map(|_| OnceCell::new()).collect(),
            at_start: no_bits.clone(),
            at_every_step: no_bits.clone(),
            may_be_empty: no_bits,
            accepted: vec![Vec::new(); machine.inputs.count()],
            offered_bits: Vec::new(),
            offered_by_input: vec![0; machine.inputs.count()],
        };
        let mut first_bit = 0;
        for (index, invariant) in accepted.iter().chain(offered).enumerate() {
            let last_bit = monitor.add_premise(invariant, first_bit);
            let offer = index.checked_sub(accepted.len());
            monitor.offered_bits.extend(offer.map(|_| last_bit));
            let admitted = walk.outcomes.admitted_by(machine, invariant).into_iter().enumerate();
            for (input, admitted) in admitted.filter(|&(_, admitted)| admitted > 0) {
                match offer {
                    Some(offer) => monitor.offered_by_input[input] |= 1 << offer,
                    None => monitor.accepted[input].push((admitted, last_bit)),
                }
            }
            first_bit = last_bit + 1;
        }
        monitor.accepted.iter_mut().for_each(|invariants| invariants.sort_unstable());
        Ok(monitor)
    }

    /// Returns the bit of the whole premise.
    fn add_premise(&mut self, invariant: &Invariant, mut bit: usize) -> usize {
        set(&mut self.at_start, bit);
        if !invariant.is_anchored {
            set(&mut self.at_every_step, bit);
        }
        for element in matcher::premise(self.machine, invariant) {
            bit += 1;
            if let Matcher::Star(star) = &element {
                if star.time.low == Time::ZERO {
                    set(&mut self.may_be_empty, bit);
                }
                if star.time != Interval::ANY {
                    self.bounded_stars.push(self.elements.len());
                }
            }
            self.elements.push((bit, element));
        }
        bit
    }

    pub fn state_bytes(&self) -> usize {
        size_of::<Seen>() + 8 * self.at_start.len() + 24 * self.bounded_stars.len()
    }

    pub fn start(&self) -> Seen {
        let mut seen = Seen { bits: self.at_start.clone(), clocks: Vec::new() };
        self.enter_stars(&mut seen);
        seen
    }

    pub fn after(&self, seen: &Seen, label: usize) -> Seen {
        let masks = self.masks[label].get_or_init(|| self.masks_of(&self.machine.labels[label]));
        let mut bits = self.at_every_step.clone();
        let mut carry = 0;
        for ((new, old), masks) in bits.iter_mut().zip(&seen.bits).zip(masks) {
            *new |= (old << 1 | carry) & masks.completes | old & masks.keeps;
            carry = old >> 63;
        }
        let mut next = Seen { bits, clocks: Vec::with_capacity(seen.clocks.len()) };
        let durations = self.machine.labels[label].durations();
        for &(element, passed) in &seen.clocks {
            let bit = self.elements[element].0;
            if masks[bit / 64].times >> (bit % 64) & 1 == 1 {
                self.run_clock(element, passed + durations, &mut next);
            }
        }
        self.enter_stars(&mut next);
        next
    }

    fn masks_of(&self, label: &Label) -> Vec<Masks> {
        let mut masks: Vec<_> = self.at_start.iter().map(|_| Masks::default()).collect();
        for (bit, element) in &self.elements {
            let Masks { completes, keeps, times } = &mut masks[bit / 64];
            let (mask, is_set) = match element {
                Matcher::Step(step) => {
                    (completes, step.names(label) && step.time.contains(label.durations()))
                }
                Matcher::Star(star) => (
                    if star.time == Interval::ANY { keeps } else { times },
                    surely_passes(star, label),
                ),
            };
            *mask |= u64::from(is_set) << (bit % 64);
        }
        masks
    }

    fn run_clock(&self, element: usize, sum: Interval, next: &mut Seen) {
        let (bit, Matcher::Star(star)) = &self.elements[element] else { return };
        if sum.high > star.time.high {
            return;
        }
        if sum.low >= star.time.low {
            set(&mut next.bits, *bit);
        }
        // What no bound can tell apart is forgotten, so that more sessions count as alike.
        let high = if star.time.high == Time::INFINITE { Time::ZERO } else { sum.high };
        next.clocks.push((element, Interval { low: sum.low.min(star.time.low), high }));
    }

    /// No star follows another, so one round is enough.
    fn enter_stars(&self, seen: &mut Seen) {
        if !self.bounded_stars.is_empty() {
            let entered = self
                .bounded_stars
                .iter()
                .filter(|&&star| has(&seen.bits, self.elements[star].0 - 1));
            seen.clocks.extend(entered.map(|&star| (star, Interval::ZERO)));
            // A clock is redundant beside one that is no further from either bound.
            seen.clocks.sort_by_key(|&(star, time)| (star, time.high, std::cmp::Reverse(time.low)));
            seen.clocks.dedup_by(|later, kept| later.0 == kept.0 && later.1.low <= kept.1.low);
        }
        let mut carry = 0;
        for (word, may_be_empty) in seen.bits.iter_mut().zip(&self.may_be_empty) {
            let entered = (*word << 1 | carry) & may_be_empty;
            carry = *word >> 63;
            *word |= entered;
        }
    }

    /// How many outcomes the tightest accepted invariant that is checked next admits.
    pub fn tightest(&self, seen: &Seen, input: InputId) -> Option<u32> {
        let mut invariants = self.accepted[input].iter();
        invariants.find(|(_, bit)| has(&seen.bits, *bit)).map(|(admitted, _)| *admitted)
    }

    /// One bit for each offered invariant whose premise matches.
    pub fn offered_matches(&self, seen: &Seen) -> u64 {
        let matches = self.offered_bits.iter().map(|&bit| u64::from(has(&seen.bits, bit)));
        matches.enumerate().map(|(offer, matches)| matches << offer).sum()
    }

    /// One bit for each offered invariant that checks an input.
    pub fn offered_for(&self, input: InputId) -> u64 {
        self.offered_by_input[input]
    }
}
