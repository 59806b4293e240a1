//! Texts with a number each.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

/// A text of up to so many bytes is its own key.
const MAX_WHOLE: usize = 8;
const VACANT: Entry = Entry { key: 0, length: u32::MAX, number: 0 };

/// Numbers count from 0 in order of arrival. All texts share one buffer.
///
/// Finding the number of each cell is most of the time that reading takes, and for short cells this
/// table does it several times as fast as a general one.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    /// Open addressing. Its length is a power of two.
    table: Vec<Entry>,
    filled: usize,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: u64,
    length: u32,
    number: u32,
}

#[inline(always)]
fn key_of(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if bytes.len() > MAX_WHOLE => FxBuildHasher.hash_one(bytes),
        (Some(first), Some(last)) => {
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
        }
        _ if bytes.is_empty() => 0,
        _ => [0, bytes.len() / 2, bytes.len() - 1]
            .iter()
            .fold(0, |key, &at| key << 8 | u64::from(bytes[at])),
    }
}

/// Where a search for a key begins, before it is cut to the size of the table.
#[inline(always)]
fn home_of(key: u64) -> usize {
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    (((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as usize
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    fn range(&self, number: u32) -> std::ops::Range<usize> {
        let index = number as usize;
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    pub fn get(&self, number: u32) -> &str {
        &self.text[self.range(number)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    #[inline(always)]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        let (key, mask) = (key_of(bytes), self.table.len().checked_sub(1)?);
        let mut at = home_of(key);
        loop {
            let entry = self.table[at & mask];
            if entry.key == key
                && entry.length as usize == bytes.len()
                && (bytes.len() <= MAX_WHOLE
                    || &self.text.as_bytes()[self.range(entry.number)] == bytes)
            {
                return Some(entry.number);
            }
            if entry.length == VACANT.length {
                return None;
            }
            at += 1;
        }
    }

    pub fn number(&mut self, text: &str) -> u32 {
        self.find(text.as_bytes()).unwrap_or_else(|| {
            self.filled += 1;
            // A small table is kept nearly empty, so that the first look is nearly always right.
            let wanted = (16 * self.filled).min(1 << 12).max(1 + self.filled + self.filled / 2);
            if wanted > self.table.len() {
                let old =
                    std::mem::replace(&mut self.table, vec![VACANT; wanted.next_power_of_two()]);
                old.into_iter()
                    .filter(|entry| entry.length != VACANT.length)
                    .for_each(|entry| self.enter(entry));
            }
            let number = self.append(text);
            self.enter(Entry { key: key_of(text.as_bytes()), length: text.len() as u32, number });
            number
        })
    }

    fn enter(&mut self, entry: Entry) {
        let (mut at, mask) = (home_of(entry.key), self.table.len() - 1);
        while self.table[at & mask].length != VACANT.length {
            at += 1;
        }
        self.table[at & mask] = entry;
    }

    /// Gives a new number, which [`Names::find`] will not know.
    pub fn append(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.ends) + size_of_val(&*self.table)
    }
}

impl Hash for Names {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.text, &self.ends).hash(hasher);
    }
}
