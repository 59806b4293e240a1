//! Every value is one word, and equal values of a type are equal words.
//!
//! An integer is itself, an element is its index, a pair packs its halves, and a set is its number
//! in a table that holds each set once.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub type Word = i64;
/// Half a pair, or a variable in a stored state: a small word, or the number of a large one.
pub type Half = i32;

pub const EMPTY: Word = 0;
/// The most elements that a set may have.
pub const MAX_SET: usize = 1 << 22;
const SMALL: Word = 1 << 30;

#[derive(Default)]
pub struct Halves {
    large: IndexSet<Word, FxBuildHasher>,
}

impl Halves {
    #[inline]
    pub fn narrow(&mut self, word: Word) -> Half {
        if (-SMALL..SMALL).contains(&word) { word as Half } else { self.number(word) }
    }

    #[inline(never)]
    fn number(&mut self, word: Word) -> Half {
        (SMALL + self.large.insert_full(word).0 as Word) as Half
    }

    #[inline]
    pub fn widen(&self, half: Half) -> Word {
        let word = Word::from(half);
        if word < SMALL { word } else { self.large[(word - SMALL) as usize] }
    }

    pub fn pair(&mut self, first: Word, second: Word) -> Word {
        pack(self.narrow(first), self.narrow(second))
    }

    pub fn first(&self, pair: Word) -> Word {
        self.widen(left(pair))
    }

    pub fn second(&self, pair: Word) -> Word {
        self.widen(right(pair))
    }
}

/// Sorting pairs brings together those with the same left half.
pub fn pack(left: Half, right: Half) -> Word {
    Word::from(left) << 32 | Word::from(right as u32)
}

pub fn left(pair: Word) -> Half {
    (pair >> 32) as Half
}

pub fn right(pair: Word) -> Half {
    pair as Half
}

pub struct Sets {
    elements: Vec<Word>,
    /// Where each set starts in `elements`, and where the last ends.
    starts: Vec<usize>,
    numbers: HashTable<u32>,
}

impl Default for Sets {
    fn default() -> Self {
        Self { elements: Vec::new(), starts: vec![0, 0], numbers: HashTable::new() }
    }
}

impl Sets {
    /// In ascending order.
    #[inline]
    pub fn elements(&self, set: Word) -> &[Word] {
        &self.elements[self.starts[set as usize]..self.starts[set as usize + 1]]
    }

    pub fn contains(&self, set: Word, element: Word) -> bool {
        self.elements(set).binary_search(&element).is_ok()
    }

    /// The set of some elements, which may come in any order and more than once.
    pub fn collect(&mut self, elements: &mut Vec<Word>) -> Word {
        if elements.is_empty() {
            return EMPTY;
        }
        if !elements.is_sorted_by(|a, b| a < b) {
            // This sort is quick on runs, which is what a union has.
            elements.sort();
            elements.dedup();
        }
        let Self { elements: all, starts, numbers } = self;
        let stored = |&set: &u32| &all[starts[set as usize]..starts[set as usize + 1]];
        let hash = FxBuildHasher.hash_one(&elements[..]);
        if let Some(&set) = numbers.find(hash, |set| stored(set) == &elements[..]) {
            return set.into();
        }
        let set = starts.len() as u32 - 1;
        numbers.insert_unique(hash, set, |set| FxBuildHasher.hash_one(stored(set)));
        all.extend_from_slice(elements);
        starts.push(all.len());
        set.into()
    }
}

#[derive(Default)]
pub struct Values {
    pub halves: Halves,
    pub sets: Sets,
}

impl Values {
    pub fn bytes(&self) -> usize {
        8 * self.sets.elements.len() + 18 * self.sets.starts.len() + 32 * self.halves.large.len()
    }
}
