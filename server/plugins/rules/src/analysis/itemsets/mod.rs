//! Frequent itemsets.
//!
//! The search is depth first, and each frequent item's branch is a task of its own. Every level
//! chooses how to hold its rows (see [`class`]), so sparse data turns dense on the way down.

mod class;
mod lattice;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use lattice::{Itemset, Lattice};
use rayon::prelude::*;

use self::class::{Class, Purpose, Tally};
use super::{IsWanted, Stop};
use crate::model::{Item, Rows};

/// How many itemsets a task finds between two looks at the others.
const POLL_INTERVAL: u64 = 1 << 10;
/// A sample has about this many rows.
const SAMPLE_ROWS: usize = 8192;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub rows: &'a Rows,
    /// For each item, whether it may be in an itemset.
    pub admits: &'a [bool],
    pub least_count: u32,
    pub max_size: Option<usize>,
    pub max_itemsets: u64,
    pub is_wanted: IsWanted<'a>,
}

/// An itemset. Its children add one item each, of a later rank, and are in order of rank.
#[derive(Clone, Copy, Debug)]
struct Node {
    rank: u32,
    count: u32,
    first_child: u32,
    children: u32,
}

pub struct Itemsets {
    /// The first is the empty set.
    nodes: Vec<Node>,
    /// The frequent items, rarest first.
    by_rank: Vec<Item>,
}

impl Itemsets {
    pub fn len(&self) -> usize {
        self.nodes.len() - 1
    }
}

/// Some of the rows, if there are so many that a trial on those saves time.
pub fn sample(rows: &Rows) -> Option<Rows> {
    let mut random = fastrand::Rng::with_seed(1);
    (rows.len() > 8 * SAMPLE_ROWS)
        .then(|| (0..SAMPLE_ROWS).map(|_| rows.get(random.usize(..rows.len()))).collect())
}

impl Request<'_> {
    pub fn count(&self) -> Result<u64, Stop> {
        let purpose = if self.max_size.is_none() { Purpose::Count } else { Purpose::Walk };
        self.search(purpose).map(|(count, _)| count)
    }

    pub fn list(&self) -> Result<Itemsets, Stop> {
        self.search(Purpose::List).map(|(_, itemsets)| itemsets)
    }

    /// Reaching the limit takes long on many rows. What is five deviations above the support in a
    /// sample is frequent in the whole, so a sample can show that the limit will be reached.
    fn try_on_sample(&self) -> Result<(), Stop> {
        let Some(rows) = &sample(self.rows) else { return Ok(()) };
        let share = f64::from(self.least_count) / self.rows.len() as f64;
        let expected = share * rows.len() as f64;
        let least_count = (expected + 5.0 * (expected * (1.0 - share)).sqrt() + 8.0) as u32;
        Request { rows, least_count, ..*self }.count().map(drop)
    }

    fn search(&self, purpose: Purpose) -> Result<(u64, Itemsets), Stop> {
        self.try_on_sample()?;
        let (root, by_rank) = Class::root(self, purpose);
        let (found, weight) = (AtomicU64::new(0), doubled(1, root.certain));
        let new_search = || Search {
            request: self,
            purpose,
            found: &found,
            unreported: 0,
            visits: 0,
            nodes: Vec::new(),
            tally: Tally::new(by_rank.len()),
            spare: Vec::new(),
        };
        new_search().report(weight - 1)?;
        let branches =
            (0..root.members.len()).into_par_iter().map_init(new_search, |search, index| {
                let children = search.branch(&root, index, 1, weight)?;
                search.report(0)?;
                Ok((children, std::mem::take(&mut search.nodes)))
            });
        let branches: Vec<_> = branches.collect::<Result<_, Stop>>()?;

        let (rows, children) = (self.rows.len() as u32, root.members.len() as u32);
        let mut nodes = vec![Node { rank: 0, count: rows, first_child: 1, children }];
        nodes.extend(root.nodes());
        nodes.reserve_exact(branches.iter().map(|(_, below)| below.len()).sum());
        for (index, (children, below)) in branches.into_iter().enumerate() {
            let start = nodes.len() as u32;
            nodes[1 + index] = Node { first_child: start, children, ..nodes[1 + index] };
            nodes
                .extend(below.iter().map(|it| Node { first_child: start + it.first_child, ..*it }));
        }
        Ok((found.into_inner(), Itemsets { nodes, by_rank }))
    }
}

fn doubled(number: u64, times: u32) -> u64 {
    number.saturating_mul(1_u64.checked_shl(times).unwrap_or(u64::MAX))
}

/// One thread's part of a search.
struct Search<'a> {
    request: &'a Request<'a>,
    purpose: Purpose,
    found: &'a AtomicU64,
    unreported: u64,
    visits: u64,
    nodes: Vec<Node>,
    tally: Tally,
    /// Buffers to use again.
    spare: Vec<Class>,
}

impl Search<'_> {
    /// Visits an itemset of some size, and all that extend it. It stands for `weight` itemsets, one
    /// for each choice among the certain items above it. Gives the number of its children.
    fn branch(
        &mut self,
        parent: &Class,
        index: usize,
        size: usize,
        weight: u64,
    ) -> Result<u32, Stop> {
        // All its subsets are frequent too. This also bounds the depth of the recursion.
        if doubled(1, size as u32) - 1 > self.request.max_itemsets {
            return Err(Stop::TooManyItemsets(self.request.max_itemsets));
        }
        if index + 1 == parent.members.len() || self.request.max_size == Some(size) {
            return self.note(weight).map(|()| 0);
        }
        let mut class = self.spare.pop().unwrap_or_default();
        class.narrow(parent, index, self.request.least_count, self.purpose, &mut self.tally);
        let (weight, first) = (doubled(weight, class.certain), self.nodes.len());
        self.note(weight)?;
        if self.purpose == Purpose::List {
            self.nodes.extend(class.nodes());
        }
        for index in 0..class.members.len() {
            let first_child = self.nodes.len() as u32;
            let children = self.branch(&class, index, size + 1, weight)?;
            if let Some(node) = self.nodes.get_mut(first + index) {
                (node.first_child, node.children) = (first_child, children);
            }
        }
        let children = class.members.len() as u32;
        self.spare.push(class);
        Ok(children)
    }

    #[inline]
    fn note(&mut self, itemsets: u64) -> Result<(), Stop> {
        self.unreported = self.unreported.saturating_add(itemsets);
        self.visits += 1;
        if self.visits.is_multiple_of(POLL_INTERVAL) { self.report(0) } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self, more: u64) -> Result<(), Stop> {
        let new = std::mem::take(&mut self.unreported).saturating_add(more);
        let before = self.found.update(Relaxed, Relaxed, |found| found.saturating_add(new));
        if before.saturating_add(new) > self.request.max_itemsets {
            return Err(Stop::TooManyItemsets(self.request.max_itemsets));
        }
        if (self.request.is_wanted)() { Ok(()) } else { Err(Stop::Cancelled) }
    }
}
