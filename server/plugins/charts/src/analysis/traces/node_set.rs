//! Sets of nodes that cost no more than the stretches that they touch.

use std::collections::BTreeMap;

use super::automaton::Node;

/// The words of a bit set that are not zero, in order, each with its index.
#[derive(Clone, Debug, Default)]
pub(super) struct NodeSet(Vec<(u32, u64)>);

impl FromIterator<Node> for NodeSet {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let mut words = BTreeMap::<_, u64>::new();
        nodes.into_iter().for_each(|node| *words.entry(node / 64).or_default() |= 1 << (node % 64));
        Self(words.into_iter().collect())
    }
}

impl NodeSet {
    fn words(&self) -> usize {
        self.0.len()
    }

    /// Returns the work that it took.
    pub(super) fn add(&mut self, other: &Self) -> usize {
        let known = self.0.len();
        for &(index, word) in &other.0 {
            match self.0[..known].binary_search_by_key(&index, |own| own.0) {
                Ok(place) => self.0[place].1 |= word,
                Err(_) => self.0.push((index, word)),
            }
        }
        if self.0.len() == known {
            return other.words();
        }
        self.0.sort_by_key(|own| own.0);
        self.words() + 16 * (self.words() - known)
    }

    pub(super) fn intersection<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Node> + 'a {
        self.0.iter().flat_map(|&(index, word)| {
            let place = other.0.binary_search_by_key(&index, |it| it.0);
            let common = word & place.map_or(0, |place| other.0[place].1);
            (0..64).filter(move |bit| common >> bit & 1 == 1).map(move |bit| 64 * index + bit)
        })
    }
}
