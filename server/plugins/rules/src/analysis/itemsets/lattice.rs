//! Frequent itemsets, each with links to those that have one item less.

use super::{Itemsets, Node};
use crate::model::Item;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Itemset(u32);

impl Itemset {
    pub const EMPTY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Lattice {
    nodes: Vec<Node>,
    by_rank: Vec<Item>,
    /// Where each itemset's `subsets` start, and where one more's would.
    starts: Vec<usize>,
    subsets: Vec<Itemset>,
}

impl Node {
    fn child_range(self) -> std::ops::Range<usize> {
        self.first_child as usize..(self.first_child + self.children) as usize
    }
}

impl Itemsets {
    /// Visits each with its count.
    pub fn try_for_each<E>(
        &self,
        mut visit: impl FnMut(&[Item], u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut open, mut items) = (Vec::new(), Vec::new());
        for nodes in self.branches.iter().rev() {
            open.push(0..1);
            while let Some(siblings) = open.last_mut() {
                let Some(node) = siblings.next_back().map(|index| nodes[index]) else {
                    open.pop();
                    items.pop();
                    continue;
                };
                items.push(self.by_rank[node.rank as usize]);
                visit(&items, node.count)?;
                open.push(node.child_range());
            }
        }
        Ok(())
    }

    /// One tree in which no node is shared. Its first is the empty set, and the next are the items.
    fn unfold(branches: Vec<Vec<Node>>, rows: u32, count: u64) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(count as usize + 1);
        nodes.push(Node { rank: 0, count: rows, first_child: 1, children: branches.len() as u32 });
        nodes.extend(branches.iter().map(|branch| branch[0]));
        for (top, branch) in (1..).zip(branches) {
            let (mut index, mut next) = (top, nodes.len());
            while index < nodes.len() {
                let children = &branch[nodes[index].child_range()];
                nodes[index].first_child = nodes.len() as u32;
                nodes.extend_from_slice(children);
                (index, next) = (next, next + 1);
            }
        }
        nodes
    }
}

impl Lattice {
    pub fn new(Itemsets { count, rows, branches, by_rank }: Itemsets) -> Self {
        let nodes = Itemsets::unfold(branches, rows, count);
        // A parent comes before its children.
        let mut starts = vec![0; nodes.len() + 1];
        for (index, node) in nodes.iter().enumerate() {
            let size = starts[index + 1] + 1;
            node.child_range().for_each(|child| starts[child + 1] = size);
            starts[index + 1] += starts[index];
        }
        let mut subsets = vec![Itemset::EMPTY; starts[nodes.len()]];
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.children > 0) {
            let size = starts[index + 1] - starts[index];
            for position in 0..size {
                // Its children are among those of each of its subsets, and in the same order.
                let others = nodes[subsets[starts[index] + position].index()].child_range();
                let mut other = others.start;
                for child in node.child_range() {
                    if nodes[other].rank != nodes[child].rank {
                        other += nodes[other..others.end]
                            .partition_point(|it| it.rank < nodes[child].rank);
                    }
                    subsets[starts[child] + position] = Itemset(other as u32);
                    other += 1;
                }
            }
            node.child_range()
                .for_each(|child| subsets[starts[child] + size] = Itemset(index as u32));
        }
        Self { nodes, by_rank, starts, subsets }
    }

    /// Without the empty one.
    pub fn len(&self) -> usize {
        self.nodes.len() - 1
    }

    /// `index` is below [`Lattice::len`].
    pub fn nth(&self, index: usize) -> Itemset {
        Itemset(index as u32 + 1)
    }

    #[inline]
    pub fn count(&self, itemset: Itemset) -> u32 {
        self.nodes[itemset.index()].count
    }

    /// The itemset without its first item, without its second, and so on, in order of rank.
    #[inline]
    pub fn subsets(&self, itemset: Itemset) -> &[Itemset] {
        &self.subsets[self.starts[itemset.index()]..self.starts[itemset.index() + 1]]
    }

    /// Adds an item that is ranked after its own. The result must be frequent.
    #[inline]
    pub fn with(&self, itemset: Itemset, rank: u32) -> Itemset {
        if itemset == Itemset::EMPTY {
            return Itemset(1 + rank);
        }
        let node = self.nodes[itemset.index()];
        let children = &self.nodes[node.child_range()];
        Itemset(node.first_child + children.partition_point(|child| child.rank < rank) as u32)
    }

    /// The last first.
    pub fn ranks(&self, itemset: Itemset) -> impl Iterator<Item = u32> {
        let chain = std::iter::successors(Some(itemset), |&it| self.subsets(it).last().copied());
        chain.take_while(|&it| it != Itemset::EMPTY).map(|it| self.nodes[it.index()].rank)
    }

    pub fn by_rank(&self) -> &[Item] {
        &self.by_rank
    }

    pub fn items(&self, itemset: Itemset) -> Vec<Item> {
        let mut items = Vec::with_capacity(self.subsets(itemset).len());
        items.extend(self.ranks(itemset).map(|rank| self.by_rank()[rank as usize]));
        items
    }
}
