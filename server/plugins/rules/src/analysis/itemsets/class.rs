//! The rows that have some itemset, and the items that can still be added to it.
//!
//! Where rows are full, each item has its rows as bits, and adding one is an intersection. Where
//! they are not, most pairs never meet, so it is cheaper to walk an item's rows and count what else
//! is in them.

use super::{Node, Request};
use crate::analysis::bits::{counting_bits, intersect, transpose, width_for};
use crate::model::Item;

/// Closes a row of [`Class::cells`].
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// An item that is in all the rows of a class only doubles the count, and order is free.
    Count,
    /// Visits each itemset, in order of rank.
    Walk,
    /// Keeps them too.
    List,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    rank: u32,
    count: u32,
    /// Which set of [`Class::words`] is its own, or where its [`Class::occurrences`] start.
    place: u32,
}

#[derive(Default)]
pub struct Class {
    pub members: Vec<Member>,
    /// How many items were left out for being in every row.
    pub certain: u32,
    /// The words in a set of rows, or 0 if the rows are held as lists.
    width: usize,
    words: Vec<u64>,
    /// Each row as indices of members, in order.
    cells: Vec<u32>,
    /// For each member, where in `cells` its rows go on after it.
    occurrences: Vec<u32>,
}

/// Room to count items in. Between uses it is all zero.
pub struct Tally {
    counts: Vec<u32>,
    seen: Vec<u32>,
}

impl Tally {
    pub fn new(universe: usize) -> Self {
        Self { counts: vec![0; universe], seen: vec![0; universe + 1] }
    }
}

impl Class {
    /// With the items that its ranks stand for.
    pub fn root(request: &Request<'_>, purpose: Purpose) -> (Self, Vec<Item>) {
        let Request { rows, admits, least_count, .. } = *request;
        let (mut counts, mut root) = (rows.counts(admits.len()), Self::default());
        for (item, &count) in counts.iter().enumerate().filter(|(item, _)| admits[*item]) {
            let member = Member { rank: item as u32, count, place: item as u32 };
            root.offer(member, rows.len() as u32, least_count, purpose);
        }
        root.members.sort_by_key(|member| member.count);
        let by_rank = root.members.iter().map(|member| member.rank).collect();
        (0..).zip(&mut root.members).for_each(|(rank, member)| member.rank = rank);
        counts.fill(0);
        root.hold(rows.iter().map(|row| row.iter().copied()), &mut counts);
        (root, by_rank)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let node =
            |it: &Member| Node { rank: it.rank, count: it.count, first_child: 0, children: 0 };
        self.members.iter().map(node)
    }

    #[inline(always)]
    fn offer(&mut self, member: Member, rows: u32, least_count: u32, purpose: Purpose) {
        if member.count < least_count {
        } else if member.count == rows && purpose == Purpose::Count {
            self.certain += 1;
        } else {
            self.members.push(member);
        }
    }

    /// Becomes the class of a parent's itemset with one of its members added.
    pub fn narrow(
        &mut self,
        parent: &Self,
        index: usize,
        least_count: u32,
        purpose: Purpose,
        tally: &mut Tally,
    ) {
        self.members.clear();
        self.certain = 0;
        if parent.width > 0 {
            narrow_by_bits(self, parent, index, least_count, purpose);
            return self.order(purpose);
        }
        let Member { count: own_count, place, .. } = parent.members[index];
        let rows =
            parent.occurrences[place as usize..][..own_count as usize].iter().map(|&start| {
                parent.cells[start as usize..].iter().copied().take_while(|&cell| cell != END)
            });
        let (Tally { counts, seen }, mut distinct) = (tally, 0);
        for row in rows.clone() {
            for cell in row {
                seen[distinct] = cell;
                distinct += usize::from(counts[cell as usize] == 0);
                counts[cell as usize] += 1;
            }
        }
        for &place in &seen[..distinct] {
            let (rank, count) =
                (parent.members[place as usize].rank, std::mem::take(&mut counts[place as usize]));
            self.offer(Member { rank, count, place }, own_count, least_count, purpose);
        }
        self.order(purpose);
        self.hold(rows, counts);
    }

    #[inline]
    fn order(&mut self, purpose: Purpose) {
        match purpose {
            Purpose::Count => self.members.sort_unstable_by_key(|member| member.count),
            _ => self.members.sort_unstable_by_key(|member| member.rank),
        }
    }

    /// Takes in rows, whose cells are the members' places so far. `slots` is zero before and after.
    fn hold<R: Iterator<Item = u32>>(
        &mut self,
        rows: impl ExactSizeIterator<Item = R>,
        slots: &mut [u32],
    ) {
        if self.members.len() < 2 {
            return;
        }
        let cells: Vec<_> = self.members.iter().map(|member| member.place as usize).collect();
        (1..).zip(&cells).for_each(|(slot, &cell)| slots[cell] = slot);
        let total: usize = self.members.iter().map(|member| member.count as usize).sum();
        if are_bits_cheaper(rows.len(), self.members.len(), total) {
            self.width = width_for(rows.len());
            self.words.clear();
            self.words.resize((1 + self.members.len()) * self.width, 0);
            transpose(rows, slots, self.width, &mut self.words);
            (1..).zip(&mut self.members).for_each(|(slot, member)| member.place = slot);
        } else {
            self.hold_as_lists(rows, slots, total);
        }
        cells.iter().for_each(|&cell| slots[cell] = 0);
    }

    /// Turning rows into columns and back puts each in order with no sorting.
    fn hold_as_lists<R: Iterator<Item = u32>>(
        &mut self,
        rows: impl ExactSizeIterator<Item = R>,
        slots: &[u32],
        total: usize,
    ) {
        self.width = 0;
        self.occurrences.resize(total + 1, 0);
        // What is no member is written to a spare place at the end, which saves a branch.
        let (mut next, mut start) = (vec![total as u32], 0);
        for member in &mut self.members {
            member.place = start;
            next.push(start);
            start += member.count;
        }
        let (mut row_starts, mut length) = (Vec::with_capacity(rows.len()), 0);
        for (index, row) in (0..).zip(rows) {
            row_starts.push(length);
            for cell in row {
                let slot = slots[cell as usize] as usize;
                self.occurrences[next[slot] as usize] = index;
                next[slot] += u32::from(slot != 0);
                length += u32::from(slot != 0);
            }
            length += 1;
        }
        self.cells.clear();
        self.cells.resize(length as usize, END);
        for (index, member) in (0..).zip(&self.members) {
            for occurrence in
                &mut self.occurrences[member.place as usize..][..member.count as usize]
            {
                let next = &mut row_starts[*occurrence as usize];
                self.cells[*next as usize] = index;
                *next += 1;
                *occurrence = *next;
            }
        }
    }
}

/// Compares rough costs of counting all pairs, in nanoseconds. Bits are charged for more than that,
/// because all the levels below are then as wide.
fn are_bits_cheaper(rows: usize, members: usize, cells: usize) -> bool {
    let (width, [rows, members, cells]) =
        (width_for(rows) as f64, [rows, members, cells].map(|it| it as f64));
    members * members * (width + 16.0) / 8.0
        < 1.5 * cells * cells / rows + 6.0 * cells + 100.0 * members
}

counting_bits! {
    fn narrow_by_bits(class: &mut Class, parent: &Class, index: usize, least_count: u32, purpose: Purpose) {
        let (width, own, later) = (parent.width, parent.members[index], &parent.members[index + 1..]);
        let rows_of = |member: Member| &parent.words[member.place as usize * width..][..width];
        class.width = width;
        for &member in later {
            let place = class.members.len();
            if class.words.len() < (place + 1) * width {
                class.words.resize((place + 1) * width, 0);
            }
            let count = intersect(rows_of(own), rows_of(member), &mut class.words[place * width..][..width]);
            class.offer(Member { rank: member.rank, count, place: place as u32 }, own.count, least_count, purpose);
        }
    }
}
