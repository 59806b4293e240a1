//! Sets of rows as bits. Each loop that counts them is compiled for several processors.

use crate::model::{Item, Rule};

/// Compiles a function once more for each family of instructions that count bits.
macro_rules! counting_bits {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt",
            "x86_64+avx2+popcnt",
            "x86_64+popcnt"
        ))]
        $function
    };
}
pub(super) use counting_bits;

/// The words of the widest vector.
const LANES: usize = 8;

/// How many words hold a set of so many rows.
pub fn width_for(rows: usize) -> usize {
    match rows.div_ceil(64) {
        words @ ..=3 => words.max(1),
        words => words.next_multiple_of(LANES),
    }
}

#[inline(always)]
pub fn common(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as u32
}

/// Writes the intersection, and gives its size.
#[inline(always)]
pub fn intersect(a: &[u64], b: &[u64], out: &mut [u64]) -> u32 {
    let mut count = 0;
    for ((a, b), out) in a.iter().zip(b).zip(out) {
        *out = a & b;
        count += u64::from(out.count_ones());
    }
    count as u32
}

counting_bits! {
    pub fn count_common(a: &[u64], b: &[u64]) -> u32 {
        common(a, b)
    }
}

pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
        rest.take_while(|&word| word != 0)
            .map(move |word| 64 * index + word.trailing_zeros() as usize)
    })
}

/// Some items, numbered from 1. All others share slot 0, which saves a branch.
pub struct Slots {
    of_item: Vec<u32>,
    count: usize,
}

impl Slots {
    pub fn new(universe: usize, items: impl IntoIterator<Item = Item>) -> Self {
        let mut slots = Self { of_item: vec![0; universe], count: 1 };
        for item in items {
            if slots.of_item[item as usize] == 0 {
                slots.of_item[item as usize] = slots.count as u32;
                slots.count += 1;
            }
        }
        slots
    }

    pub fn of_rules<'a>(universe: usize, rules: impl Iterator<Item = &'a Rule<Item>>) -> Self {
        Self::new(universe, rules.flat_map(Rule::items).copied())
    }

    /// How many rows to take at a time, so that a [`Matrix`] stays near the processor.
    pub fn rows_at_once(&self) -> usize {
        ((1 << 23) / self.count).clamp(512, 1 << 14).next_multiple_of(512)
    }
}

/// Writes the set of rows of each slot, one after another, into words that are zero.
#[inline]
pub fn transpose<'r>(
    rows: impl Iterator<Item = &'r [Item]>,
    slot_of: &[u32],
    width: usize,
    words: &mut [u64],
) {
    for (index, row) in rows.enumerate() {
        let (words, bit) = (&mut words[index / 64..], 1 << (index % 64));
        row.iter().for_each(|&item| words[slot_of[item as usize] as usize * width] |= bit);
    }
}

/// For some items, the rows that have each.
pub struct Matrix<'a> {
    slots: &'a Slots,
    words: Vec<u64>,
    pub all: Vec<u64>,
}

impl<'a> Matrix<'a> {
    pub fn new<'r>(slots: &'a Slots, rows: impl ExactSizeIterator<Item = &'r [Item]>) -> Self {
        let (count, width) = (rows.len(), width_for(rows.len()));
        let mut words = vec![0; slots.count * width];
        transpose(rows, &slots.of_item, width, &mut words);
        let filled = |word: usize| (1_u128 << count.saturating_sub(64 * word).min(64)) - 1;
        Self { slots, words, all: (0..width).map(|word| filled(word) as u64).collect() }
    }

    #[inline]
    pub fn rows_of(&self, item: Item) -> &[u64] {
        let width = self.all.len();
        &self.words[self.slots.of_item[item as usize] as usize * width..][..width]
    }

    pub fn rows_with(&self, items: &[Item], out: &mut Vec<u64>) {
        out.clone_from(&self.all);
        for &item in items {
            out.iter_mut().zip(self.rows_of(item)).for_each(|(out, word)| *out &= word);
        }
    }

    /// Writes the rows that have a rule's left side, and those of them that break it.
    pub fn apply(&self, rule: &Rule<Item>, [given, broken]: &mut [Vec<u64>; 2]) {
        self.rows_with(&rule.given, given);
        self.rows_with(&rule.then, broken);
        let flip = if rule.is_negative { 0 } else { u64::MAX };
        broken.iter_mut().zip(given).for_each(|(then, given)| *then = *given & (*then ^ flip));
    }
}
