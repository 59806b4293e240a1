//! Results that are kept until another takes their place.

use super::{Register, Word};

const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// What operators gave for pairs of sets.
pub struct Results {
    /// The operands, then the operator and the result. Operators count from 1, so 0 is vacant.
    entries: Vec<[u32; 4]>,
}

const RESULT_BITS: u32 = 16;

impl Default for Results {
    fn default() -> Self {
        Self { entries: vec![[0; 4]; 1 << RESULT_BITS] }
    }
}

impl Results {
    #[inline]
    fn key(op: u8, a: Word, b: Word) -> (usize, [u32; 3]) {
        let hash = ((a << 32 ^ b << 6 ^ Word::from(op)) as u64).wrapping_mul(MIX);
        ((hash >> (64 - RESULT_BITS)) as usize, [a as u32, b as u32, u32::from(op) + 1])
    }

    #[inline]
    pub fn get(&self, op: u8, a: Word, b: Word) -> Option<Word> {
        let (index, key) = Self::key(op, a, b);
        let [own @ .., result] = self.entries[index];
        (own == key).then_some(result.into())
    }

    pub fn set(&mut self, op: u8, a: Word, b: Word, result: Word) {
        let (index, [a, b, op]) = Self::key(op, a, b);
        self.entries[index] = [a, b, op, result as u32];
    }
}

/// What one term gave for the values of its free names.
pub struct Memo {
    keys: Vec<Register>,
    /// Each is the valuation of the constants, the result, and the values of the keys.
    entries: Vec<Word>,
    /// The entry that was last looked for.
    last: usize,
    bits: u32,
    misses: usize,
}

const MAX_MEMO_BITS: u32 = 14;

impl Memo {
    pub fn new(keys: Vec<Register>) -> Self {
        Self { entries: vec![0; 2 * (keys.len() + 2)], keys, last: 0, bits: 1, misses: 0 }
    }

    #[inline]
    pub fn recall(&mut self, valuation: Word, registers: &[Word]) -> Option<Word> {
        let values = || self.keys.iter().map(|&key| registers[key as usize]);
        let mix = |hash: u64, word: Word| (hash.rotate_left(26) ^ word as u64).wrapping_mul(MIX);
        let hash = values().fold(mix(0, valuation), mix);
        let width = self.keys.len() + 2;
        self.last = (hash >> (64 - self.bits)) as usize * width;
        let entry = &self.entries[self.last..self.last + width];
        (entry[0] == valuation && values().zip(&entry[2..]).all(|(a, b)| a == *b)).then(|| entry[1])
    }

    /// Follows a [`Memo::recall`] that found nothing. The table grows with its misses.
    pub fn remember(&mut self, valuation: Word, registers: &[Word], result: Word) {
        self.misses += 1;
        if self.misses >> self.bits > 0 && self.bits < MAX_MEMO_BITS {
            self.bits += 1;
            self.entries = vec![0; (self.keys.len() + 2) << self.bits];
            self.recall(valuation, registers);
        }
        let entry = &mut self.entries[self.last..];
        (entry[0], entry[1]) = (valuation, result);
        for (stored, &key) in entry[2..].iter_mut().zip(&self.keys) {
            *stored = registers[key as usize];
        }
    }
}
