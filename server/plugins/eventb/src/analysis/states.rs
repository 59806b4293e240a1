//! States, each kept once and numbered in the order found.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::vm::Half;

pub struct States {
    width: usize,
    halves: Vec<Half>,
    /// Each with part of its hash, so that growing the table reads no states.
    numbers: HashTable<(u32, u32)>,
}

impl States {
    pub fn new(width: usize) -> Self {
        Self { width, halves: Vec::new(), numbers: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn bytes(&self) -> usize {
        4 * self.halves.len() + 16 * self.len()
    }

    pub fn get(&self, number: usize) -> &[Half] {
        &self.halves[number * self.width..][..self.width]
    }

    pub fn contains(&self, state: &[Half]) -> bool {
        let hash = hash_of(state);
        self.numbers.find(spread(hash), |&(number, _)| self.get(number as usize) == state).is_some()
    }

    /// A state's number, and whether it is new.
    pub fn add(&mut self, state: &[Half]) -> (usize, bool) {
        let (hash, count) = (hash_of(state), self.len());
        let is_same = |&(number, own): &(u32, u32)| {
            own == hash && self.halves[number as usize * self.width..][..self.width] == *state
        };
        match self.numbers.entry(spread(hash), is_same, |&(_, hash)| spread(hash)) {
            Entry::Occupied(known) => (known.get().0 as usize, false),
            Entry::Vacant(place) => {
                place.insert((count as u32, hash));
                self.halves.extend_from_slice(state);
                (count, true)
            }
        }
    }
}

fn hash_of(state: &[Half]) -> u32 {
    FxBuildHasher.hash_one(state) as u32
}

/// The table uses both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
