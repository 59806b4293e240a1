//! Texts with a number each.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Numbers count from 0 in order of arrival. All texts share one buffer.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    table: HashTable<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: Key,
    number: u32,
}

/// Enough of a text to tell short ones apart with no look at the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    ends: [u32; 2],
    length: u32,
}

impl Key {
    const MAX_WHOLE: usize = 8;

    #[inline]
    fn of(bytes: &[u8]) -> Self {
        let ends = match (bytes.first_chunk(), bytes.last_chunk()) {
            _ if bytes.len() > Self::MAX_WHOLE => {
                let hash = FxBuildHasher.hash_one(bytes);
                [hash as u32, (hash >> 32) as u32]
            }
            (Some(first), Some(last)) => [u32::from_le_bytes(*first), u32::from_le_bytes(*last)],
            _ if bytes.is_empty() => [0, 0],
            _ => {
                let (middle, last) = (bytes[bytes.len() / 2], bytes[bytes.len() - 1]);
                [u32::from_le_bytes([bytes[0], middle, last, 0]), 0]
            }
        };
        Self { ends, length: bytes.len() as u32 }
    }

    #[inline]
    fn hashed(self) -> u64 {
        FxBuildHasher
            .hash_one((u64::from(self.ends[0]) << 32 | u64::from(self.ends[1]), self.length))
    }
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

    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        let key = Key::of(bytes);
        let is_it = |entry: &Entry| {
            entry.key == key
                && (bytes.len() <= Key::MAX_WHOLE
                    || &self.text.as_bytes()[self.range(entry.number)] == bytes)
        };
        self.table.find(key.hashed(), is_it).map(|entry| entry.number)
    }

    pub fn number(&mut self, text: &str) -> u32 {
        self.find(text.as_bytes()).unwrap_or_else(|| {
            let entry = Entry { key: Key::of(text.as_bytes()), number: self.append(text) };
            self.table.insert_unique(entry.key.hashed(), entry, |entry| entry.key.hashed());
            entry.number
        })
    }

    /// Gives a new number, which [`Names::find`] will not know.
    pub fn append(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + 32 * self.len()
    }
}

impl Hash for Names {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.text, &self.ends).hash(hasher);
    }
}
