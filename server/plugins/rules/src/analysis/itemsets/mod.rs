//! Frequent itemsets.
//!
//! The search is depth first, and each frequent item's branch is a task of its own. Every level
//! chooses how to hold its rows (see [`class`]), so sparse data turns dense on the way down.

mod class;
mod lattice;
mod lists;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub use lattice::{Itemset, Lattice};
use rayon::prelude::*;

use self::class::{Certain, Class};
use self::lists::Scratch;
use super::{IsWanted, Stop};
use crate::model::{Item, Rows};

/// How many itemsets a task finds between two looks at the others.
const POLL_INTERVAL: u64 = 1 << 10;
/// A search that is over sooner starts no threads.
const WORTH_THREADS: Duration = Duration::from_millis(3);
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

/// A tree whose branches may share nodes.
pub struct Itemsets {
    count: u64,
    rows: u32,
    /// For each rank. The first node of each is that item alone.
    branches: Vec<Vec<Node>>,
    /// The frequent items, rarest first.
    by_rank: Vec<Item>,
}

/// Some of the rows, if there are so many that a trial on those saves time.
pub fn sample(rows: &Rows) -> Option<Rows> {
    let mut random = fastrand::Rng::with_seed(1);
    (rows.len() > 8 * SAMPLE_ROWS)
        .then(|| (0..SAMPLE_ROWS).map(|_| rows.get(random.usize(..rows.len()))).collect())
}

impl Request<'_> {
    pub fn count(&self) -> Result<u64, Stop> {
        self.search(Certain::Counted, false).map(|itemsets| itemsets.count)
    }

    pub fn list(&self) -> Result<Itemsets, Stop> {
        self.search(Certain::Shared, true)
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

    fn search(&self, certain: Certain, keeps_nodes: bool) -> Result<Itemsets, Stop> {
        self.try_on_sample()?;
        let certain = if self.max_size.is_some() { Certain::Searched } else { certain };
        let (root, by_rank) = Class::root(self, certain);
        let (found, weight) = (AtomicU64::new(0), doubled(1, root.left_out));
        let new_search = || Search {
            request: self,
            certain,
            keeps_nodes,
            found: &found,
            total: 0,
            reported: 0,
            visits: 0,
            nodes: Vec::new(),
            scratch: Scratch::new(by_rank.len()),
            spare: Vec::new(),
        };
        let grow = |search: &mut Search<'_>, index: usize| {
            search.nodes.extend([root.members[index].node()]);
            let children = search.branch(&root, index, 1, weight)?;
            search.nodes[0] = Node { first_child: 1, children, ..search.nodes[0] };
            search.report().map(|()| std::mem::take(&mut search.nodes))
        };

        let mut search = Search { total: weight - 1, ..new_search() };
        search.report()?;
        // The last branches are the smallest.
        let (mut left, mut last, start) = (root.members.len(), Vec::new(), Instant::now());
        while left > 0 && start.elapsed() < WORTH_THREADS {
            left -= 1;
            last.push(grow(&mut search, left)?);
        }
        let mut branches = match left {
            0 => Vec::new(),
            _ => (0..left).into_par_iter().map_init(new_search, grow).collect::<Result<_, _>>()?,
        };
        branches.extend(last.into_iter().rev());
        Ok(Itemsets { count: found.load(Relaxed), rows: self.rows.len() as u32, branches, by_rank })
    }
}

fn doubled(number: u64, times: u32) -> u64 {
    number.saturating_mul(1_u64.checked_shl(times).unwrap_or(u64::MAX))
}

/// One thread's part of a search.
struct Search<'a> {
    request: &'a Request<'a>,
    certain: Certain,
    keeps_nodes: bool,
    /// By all threads.
    found: &'a AtomicU64,
    total: u64,
    reported: u64,
    visits: u64,
    nodes: Vec<Node>,
    scratch: Scratch,
    /// For each size, buffers to use again.
    spare: Vec<Option<Box<Class>>>,
}

impl Search<'_> {
    /// Visits an itemset of some size, and all that extend it. It stands for `weight` itemsets, one
    /// for each choice among the items that were left out above it. Gives the number of its children.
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
        if self.spare.len() <= size {
            self.spare.resize_with(size + 1, || None);
        }
        let mut class = self.spare[size].take().unwrap_or_default();
        class.narrow(parent, index, self.request.least_count, self.certain, &mut self.scratch);
        let (weight, first, children) =
            (doubled(weight, class.left_out), self.nodes.len(), class.members.len());
        self.note(weight)?;
        if self.keeps_nodes {
            self.nodes.extend(class.members.iter().map(|member| member.node()));
        }
        let (before, mut searched) = (self.total, children);
        if self.certain == Certain::Counted {
            let free = class.compatible(self.request.least_count);
            self.note(weight.saturating_mul(doubled(1, free as u32) - 1))?;
            searched -= free;
        }
        for index in (0..searched).rev() {
            let (first_child, children) = if class.shares(index, self.certain) {
                self.note((self.total - before).saturating_add(1))?;
                (first + index + 1, (children - index - 1) as u32)
            } else {
                (self.nodes.len(), self.branch(&class, index, size + 1, weight)?)
            };
            if let Some(node) = self.nodes.get_mut(first + index) {
                (node.first_child, node.children) = (first_child as u32, children);
            }
        }
        self.spare[size] = Some(class);
        Ok(children as u32)
    }

    #[inline]
    fn note(&mut self, itemsets: u64) -> Result<(), Stop> {
        self.total = self.total.saturating_add(itemsets);
        self.visits += 1;
        if self.visits.is_multiple_of(POLL_INTERVAL) { self.report() } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self) -> Result<(), Stop> {
        let new = self.total - std::mem::replace(&mut self.reported, self.total);
        let before = self.found.update(Relaxed, Relaxed, |found| found.saturating_add(new));
        if before.saturating_add(new) > self.request.max_itemsets {
            return Err(Stop::TooManyItemsets(self.request.max_itemsets));
        }
        if (self.request.is_wanted)() { Ok(()) } else { Err(Stop::Cancelled) }
    }
}
