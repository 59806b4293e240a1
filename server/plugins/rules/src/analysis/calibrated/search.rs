//! Finds the rules that nearly always hold, are no coincidence, and follow from no simpler one.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{Groups, LEAST_ROWS};
use crate::analysis::bits::{Matrix, Slots, common, counting_bits};
use crate::analysis::itemsets::{Itemset, Lattice, Request};
use crate::analysis::{IsWanted, Mined, Stop};
use crate::model::{Expectation, Figures, Item, Rows, Rule, Score, Sides, Thresholds};

/// The square of the least number of deviations from independence.
const LEAST_Z_SQUARED: u128 = 9;
/// Only the commonest are tried on the right of a rule.
const MAX_OUTPUTS: usize = 4096;
/// Of pairs of a left and a right side: a few seconds.
const MAX_PAIRS: usize = 200_000_000;
const MAX_LEFT_SIDES: usize = 1_000_000;
/// Longer left sides are given up if they would bring the rules past this.
const MAX_RULES: usize = 1_000_000;
/// How many words are counted between two looks at whether a rule can still hold.
const STRIDE: usize = 32;

pub struct Search<'a> {
    /// In random order, so that a rule that does not hold fails early.
    pub rows: &'a Rows,
    /// Weights are for so many times the rows.
    pub scale: f64,
    pub sides: &'a Sides,
    pub groups: &'a Groups,
    pub thresholds: Thresholds,
    pub is_wanted: IsWanted<'a>,
}

pub struct Found {
    pub rules: Vec<Mined>,
    /// How many there were at first.
    pub count: usize,
    pub left_sides: usize,
    pub max_given: usize,
}

/// A search's view of its rows.
struct Level<'a> {
    search: &'a Search<'a>,
    lattice: &'a Lattice,
    matrix: &'a Matrix<'a>,
    /// With their counts.
    outputs: &'a [(Item, u32)],
    /// For each smaller left side, the conclusions that it or a part of it has drawn: two bits for
    /// each output, the second for its absence.
    settled: &'a [FixedBitSet],
}

impl Search<'_> {
    pub fn rules(&self, max_given: usize) -> Result<Found, Stop> {
        let counts = (0..).zip(self.rows.counts(self.sides.is_output.len()));
        let mut outputs = Vec::from_iter(
            counts.filter(|&(item, count)| count > 0 && self.sides.is_output[item as usize]),
        );
        outputs.sort_by_key(|&(_, count)| Reverse(count));
        outputs.truncate(MAX_OUTPUTS);
        let (lattice, max_given) =
            self.left_sides(max_given, MAX_LEFT_SIDES.min(MAX_PAIRS / outputs.len().max(1)))?;
        let items = lattice.by_rank().iter().copied().chain(outputs.iter().map(|output| output.0));
        let slots = Slots::new(self.sides.is_output.len(), items);
        let (matrix, lattice, outputs) =
            (&Matrix::new(&slots, self.rows.iter()), &lattice, &outputs);

        let (mut rules, mut settled) = (Vec::new(), vec![FixedBitSet::new(); lattice.len() + 1]);
        for size in 1..=max_given {
            let all = (0..lattice.len()).map(|index| lattice.nth(index));
            let left_sides =
                Vec::from_iter(all.filter(|&given| lattice.subsets(given).len() == size));
            let (count, mut newly_settled) = (rules.len(), Vec::new());
            for part in left_sides.chunks(1024) {
                let level = Level { search: self, lattice, matrix, outputs, settled: &settled };
                for (own, drawn) in
                    part.par_iter().map(|&given| level.conclude(given)).collect::<Vec<_>>()
                {
                    rules.extend(own);
                    newly_settled.extend((size < max_given).then_some(drawn));
                }
                if !(self.is_wanted)() {
                    return Err(Stop::Cancelled);
                }
                if rules.len() > MAX_RULES && size > 1 {
                    rules.truncate(count);
                    return Ok(Found {
                        rules,
                        count,
                        left_sides: lattice.len(),
                        max_given: size - 1,
                    });
                }
            }
            left_sides
                .iter()
                .zip(newly_settled)
                .for_each(|(given, drawn)| settled[given.index()] = drawn);
        }
        Ok(Found { count: rules.len(), rules, left_sides: lattice.len(), max_given })
    }

    /// With their greatest size, which is lowered until there are few enough.
    fn left_sides(&self, max_size: usize, most: usize) -> Result<(Lattice, usize), Stop> {
        let request = Request {
            rows: self.rows,
            admits: &self.sides.is_input,
            least_count: self.thresholds.least_count(self.rows.len()).max(LEAST_ROWS),
            max_size: Some(max_size),
            max_itemsets: most as u64,
            is_wanted: self.is_wanted,
        };
        match request.list() {
            Err(Stop::TooManyItemsets(_)) if max_size > 1 => self.left_sides(max_size - 1, most),
            itemsets => Ok((Lattice::new(itemsets?), max_size)),
        }
    }
}

impl Level<'_> {
    /// The new rules with one left side, and all that is then settled for it.
    fn conclude(&self, itemset: Itemset) -> (Vec<Mined>, FixedBitSet) {
        let (subsets, count) = (self.lattice.subsets(itemset), self.lattice.count(itemset));
        let (mut settled, mut rules) =
            (FixedBitSet::with_capacity(2 * self.outputs.len()), Vec::new());
        subsets.iter().for_each(|subset| settled.union_with(&self.settled[subset.index()]));
        if subsets.iter().any(|&subset| self.lattice.count(subset) == count) {
            return (rules, settled);
        }
        let (given, mut own_rows) = (self.lattice.items(itemset), Vec::new());
        self.matrix.rows_with(&given, &mut own_rows);
        let (Search { rows, groups, thresholds, .. }, progress) =
            (self.search, counts_so_far(&own_rows));
        let allowed = count - thresholds.confidence.of(count.into()) as u32;
        // Positive rules come first, since each settles that the rivals of its item are absent.
        for is_negative in [false, true] {
            for (index, &(item, then)) in self.outputs.iter().enumerate() {
                let bit = 2 * index + usize::from(is_negative);
                let at_best = Figures {
                    rows: rows.len() as u32,
                    given: count,
                    then,
                    both: if is_negative { 0 } else { count },
                };
                if settled[bit]
                    || !is_significant(at_best, is_negative)
                    || given.iter().any(|&own| own == item || groups.are_rivals(own, item))
                {
                    continue;
                }
                let both = count_both(
                    &own_rows,
                    &progress,
                    self.matrix.rows_of(item),
                    is_negative,
                    allowed,
                );
                let figures = both.map(|both| Figures { both, ..at_best });
                let Some(figures) = figures.filter(|&figures| is_significant(figures, is_negative))
                else {
                    continue;
                };
                settled.insert(bit);
                for (other, _) in self
                    .outputs
                    .iter()
                    .enumerate()
                    .filter(|(_, other)| !is_negative && groups.are_rivals(item, other.0))
                {
                    settled.insert(2 * other + 1);
                }
                let rule = Rule { given: given.clone(), then: vec![item], is_negative };
                let weight = Some(weight(figures.as_stated(is_negative), self.search.scale));
                rules.push(Mined {
                    expectation: Expectation { rule, weight },
                    figures,
                    gain: None,
                });
            }
        }
        (rules, settled)
    }
}

/// Whether the two sides go together, or apart, by three deviations: a chi-squared test.
#[inline]
fn is_significant(figures: Figures, is_negative: bool) -> bool {
    let Figures { rows, given, then, .. } = figures;
    let excess = if is_negative { -figures.excess() } else { figures.excess() };
    let spread = |count: u32| u128::from(u64::from(count) * u64::from(rows - count));
    excess > 0
        && u128::from(rows) * (excess as u128).pow(2)
            >= LEAST_Z_SQUARED * spread(given) * spread(then)
}

/// The surprise at an exception, whose rate is smoothed by Laplace's rule.
fn weight(stated: Figures, scale: f64) -> Score {
    Score::to_nearest_tenth(
        ((scale * f64::from(stated.given) + 2.0) / (scale * f64::from(stated.exceptions()) + 1.0))
            .ln(),
    )
}

counting_bits! {
    /// The size of a set up to the end of each stride.
    fn counts_so_far(rows: &[u64]) -> Vec<u32> {
        let (mut counts, mut count) = (Vec::new(), 0);
        for part in rows.chunks(STRIDE) {
            count += common(part, part);
            counts.push(count);
        }
        counts
    }
}

counting_bits! {
    /// `None` as soon as the rule has more exceptions than are allowed.
    fn count_both(given: &[u64], given_so_far: &[u32], then: &[u64], is_negative: bool, allowed: u32) -> Option<u32> {
        let mut both = 0;
        for ((given, then), so_far) in given.chunks(STRIDE).zip(then.chunks(STRIDE)).zip(given_so_far) {
            both += common(given, then);
            if (if is_negative { both } else { so_far - both }) > allowed {
                return None;
            }
        }
        Some(both)
    }
}
