//! The classic method: each split of a frequent itemset that reaches a confidence and a leverage.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::itemsets::{Itemset, Lattice, Request};
use super::{IsWanted, Mined, Numbered, NumberedRule, Stop};
use crate::model::{Expectation, Figures, Item, Rows, Rule, Sides, Thresholds};

/// How many itemsets a task splits between two looks at the others.
const CHUNK: usize = 64;
/// A trial splits one itemset in so many.
const TRIAL_STRIDE: usize = 251;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub itemsets: u64,
    /// Of the splits that reach the confidence.
    pub splits: u64,
    /// Of the rules that are kept.
    pub rules: u64,
}

impl Limits {
    /// About 500 MB, a few seconds, and a file that can still be read.
    pub const DEFAULT: Self = Self { itemsets: 5_000_000, splits: 1_000_000_000, rules: 500_000 };
}

#[derive(Clone, Copy)]
pub struct Classic<'a> {
    pub rows: &'a Rows,
    pub sides: &'a Sides,
    pub thresholds: Thresholds,
    pub max_size: Option<usize>,
    /// How many of the best rules to keep, if not all.
    pub top: Option<usize>,
    pub limits: Limits,
    pub is_wanted: IsWanted<'a>,
}

/// A rule whose leverage is just 0 is neither positive nor negative, and gives no test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub itemsets: u64,
    pub rules: u64,
    pub positive: u64,
    pub negative: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Split {
    /// The strongest dependence first, and then the surest and simplest rule.
    excess: Reverse<u64>,
    doubt_and_size: u64,
    given: Itemset,
    then: Itemset,
    both: u32,
}

impl Split {
    fn rank(&self) -> u128 {
        u128::from(!self.excess.0) << 64 | u128::from(self.doubt_and_size)
    }
}

/// The rules that give tests, best first.
pub struct Tests {
    lattice: Lattice,
    splits: Vec<Split>,
}

impl Numbered for Tests {
    fn rules(&self) -> impl ExactSizeIterator<Item = NumberedRule> {
        self.splits.iter().map(|&Split { given, then, both, .. }| {
            let figures = figures_of(&self.lattice, given, then, both);
            let sides = [given.index(), then.index()];
            NumberedRule { sides, is_negative: figures.excess() < 0, weight: None, figures }
        })
    }

    fn side(&self, number: usize) -> Vec<Item> {
        self.lattice.items(self.lattice.nth(number - 1))
    }
}

impl Tests {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Mined> {
        self.rules().map(|NumberedRule { sides, is_negative, weight, figures }| {
            let [given, then] = sides.map(|number| self.side(number));
            let rule = Rule { given, then, is_negative };
            Mined { expectation: Expectation { rule, weight }, figures, gain: None }
        })
    }
}

#[inline]
fn figures_of(lattice: &Lattice, given: Itemset, then: Itemset, both: u32) -> Figures {
    let [rows, given, then] = [Itemset::EMPTY, given, then].map(|itemset| lattice.count(itemset));
    Figures { rows, given, then, both }
}

impl Classic<'_> {
    /// Gives `ask` the search for the itemsets.
    pub fn with_request<T>(&self, ask: impl FnOnce(Request<'_>) -> T) -> T {
        let Sides { is_input, is_output } = self.sides;
        ask(Request {
            rows: self.rows,
            admits: &Vec::from_iter(is_input.iter().zip(is_output).map(|(a, b)| a | b)),
            least_count: self.thresholds.least_count(self.rows.len()),
            max_size: self.max_size,
            max_itemsets: self.limits.itemsets,
            is_wanted: self.is_wanted,
        })
    }

    pub fn mine(&self) -> Result<(Counts, Tests), Stop> {
        let lattice = Lattice::new(self.with_request(|request| request.list())?);
        self.try_some(&lattice)?;
        self.split_all(&lattice).map(|(counts, splits)| (counts, Tests { lattice, splits }))
    }

    fn split_all(&self, lattice: &Lattice) -> Result<(Counts, Vec<Split>), Stop> {
        let (splits, kept) = (AtomicU64::new(0), AtomicU64::new(0));
        let keeps_all = self.top.is_none_or(|top| top as u64 > self.limits.rules);
        let chunks = (0..lattice.len().div_ceil(CHUNK)).into_par_iter();
        let parts = chunks.try_fold(
            || Splitter::new(self, lattice),
            |mut splitter, chunk| {
                let before = splitter.kept.len();
                (chunk * CHUNK..lattice.len()).take(CHUNK).for_each(|index| splitter.split(index));
                let add = |total: &AtomicU64, more: u64| total.fetch_add(more, Relaxed) + more;
                if add(&splits, std::mem::take(&mut splitter.splits)) > self.limits.splits {
                    return Err(Stop::TooManyRules(self.limits.splits));
                }
                if keeps_all
                    && add(&kept, splitter.kept.len().saturating_sub(before) as u64)
                        > self.limits.rules
                {
                    return Err(Stop::TooManyRules(self.limits.rules));
                }
                if (self.is_wanted)() { Ok(splitter) } else { Err(Stop::Cancelled) }
            },
        );
        let (mut counts, mut best) =
            (Counts { itemsets: lattice.len() as u64, ..Counts::default() }, Vec::new());
        for Splitter { by_sign: [negative, neutral, positive], kept, .. } in
            parts.collect::<Result<Vec<_>, _>>()?
        {
            counts.rules += negative + neutral + positive;
            counts.positive += positive;
            counts.negative += negative;
            if best.is_empty() { best = kept } else { best.extend(kept) }
        }
        // Most splits tie with others, and two sorts by one number each beat one by all their fields.
        best.sort_unstable_by_key(Split::rank);
        for tied in best.chunk_by_mut(|a, b| a.rank() == b.rank()) {
            tied.sort_unstable_by_key(|split| {
                (split.given.index() as u64) << 32 | split.then.index() as u64
            });
        }
        best.truncate(self.top.unwrap_or(usize::MAX));
        Ok((counts, best))
    }

    /// Refuses at once what a sample of the itemsets shows to be far past the limit.
    fn try_some(&self, lattice: &Lattice) -> Result<(), Stop> {
        let counting = Self { top: Some(0), ..*self };
        let mut splitter = Splitter::new(&counting, lattice);
        for index in (0..lattice.len()).step_by(TRIAL_STRIDE).skip(100) {
            splitter.split(index);
            if splitter.splits.saturating_mul(TRIAL_STRIDE as u64) / 2 > self.limits.splits {
                return Err(Stop::TooManyRules(self.limits.splits));
            }
        }
        Ok(())
    }
}

/// Moves the items of an itemset from left to right. The confidence can only fall by that.
struct Splitter<'a> {
    classic: &'a Classic<'a>,
    lattice: &'a Lattice,
    least_excess: u64,
    splits: u64,
    /// How many rules have a negative leverage, none, and a positive one.
    by_sign: [u64; 3],
    kept: Vec<Split>,
    /// A test with less than this cannot be among the best.
    least_kept_excess: u64,
    current: Current,
}

/// The itemset that is being split. A mask has a bit for each of its positions.
#[derive(Default)]
struct Current {
    ranks: Vec<u32>,
    count: u32,
    /// The greatest count of a left side that reaches the confidence.
    most_given: u32,
    may_move: u64,
    must_move: u64,
}

impl<'a> Splitter<'a> {
    fn new(classic: &'a Classic<'a>, lattice: &'a Lattice) -> Self {
        Self {
            classic,
            lattice,
            least_excess: classic.thresholds.least_excess(classic.rows.len()),
            splits: 0,
            by_sign: [0; 3],
            kept: Vec::new(),
            least_kept_excess: if classic.top == Some(0) { u64::MAX } else { 1 },
            current: Current::default(),
        }
    }

    fn split(&mut self, index: usize) {
        let (itemset, current) = (self.lattice.nth(index), &mut self.current);
        current.ranks.clear();
        current.ranks.extend(self.lattice.ranks(itemset));
        current.ranks.reverse();
        current.count = self.lattice.count(itemset);
        current.most_given = self.classic.thresholds.confidence.greatest_total(current.count);
        (current.may_move, current.must_move) = (0, 0);
        for (position, &rank) in current.ranks.iter().enumerate() {
            let item = self.lattice.by_rank()[rank as usize] as usize;
            current.may_move |= u64::from(self.classic.sides.is_output[item]) << position;
            current.must_move |= u64::from(!self.classic.sides.is_input[item]) << position;
        }
        self.move_on(itemset, Itemset::EMPTY, 0, 0);
    }

    /// `moved` of the positions before `from` are on the right.
    fn move_on(&mut self, given: Itemset, then: Itemset, from: usize, moved: usize) {
        let (lattice, subsets) = (self.lattice, self.lattice.subsets(given));
        let Current { most_given, may_move, must_move, .. } = self.current;
        if subsets.len() < 2 {
            return;
        }
        for (position, &given) in (from..).zip(&subsets[from - moved..]) {
            if may_move >> position & 1 == 1 && lattice.count(given) <= most_given {
                let then = lattice.with(then, self.current.ranks[position]);
                self.splits += 1;
                if must_move >> position <= 1 {
                    self.offer(given, then);
                }
                if position + 1 < self.current.ranks.len() {
                    self.move_on(given, then, position + 1, moved + 1);
                }
            }
            if must_move >> position & 1 == 1 {
                break;
            }
        }
    }

    #[inline]
    fn offer(&mut self, given: Itemset, then: Itemset) {
        let (both, size) = (self.current.count, self.current.ranks.len() as u64);
        let figures = figures_of(self.lattice, given, then, both);
        let (sign, excess) = (figures.excess().signum(), figures.excess().unsigned_abs());
        self.by_sign[(sign + 1) as usize] += u64::from(excess >= self.least_excess);
        if excess >= self.least_excess.max(self.least_kept_excess) {
            let doubt = (u64::from(figures.exceptions()) << 32) / u64::from(figures.given);
            self.keep(Split {
                excess: Reverse(excess),
                doubt_and_size: doubt << 8 | size,
                given,
                then,
                both,
            });
        }
    }

    fn keep(&mut self, split: Split) {
        let most = self.classic.limits.rules as usize + 1;
        let top = self.classic.top.map_or(most, |top| top.min(most));
        self.kept.push(split);
        if self.kept.len() > 2 * top + 1024 {
            let (_, last, _) = self.kept.select_nth_unstable(top);
            self.least_kept_excess = last.excess.0;
            self.kept.truncate(top);
        }
        // One itemset can have millions of splits, and those past the limit are only counted.
        if top == most && self.kept.len() > most {
            self.least_kept_excess = u64::MAX;
        }
    }
}
