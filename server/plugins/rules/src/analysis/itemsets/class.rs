//! The rows that have some itemset, and the items that can still be added to it.
//!
//! Where rows are full, each item has its rows as bits, and adding one is an intersection. Where
//! they are not, most pairs never meet, so it is cheaper to walk an item's rows and count what else
//! is in them.

use super::lists::{Lists, Scratch};
use super::{Node, Request};
use crate::analysis::bits::{counting_bits, intersect, transpose, width_for};
use crate::model::{Item, Rows};

/// What to do with an item that is in all the rows of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certain {
    /// It is left out, and doubles the count. Members then need not be in order of rank.
    Counted,
    /// What can be added after it is just what can be added without it, so it needs no rows.
    Shared,
    /// As any other, which it must be when size is limited.
    Searched,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    rank: u32,
    count: u32,
    /// Which set of [`Class::words`] is its own, or its number in [`Class::lists`].
    place: u32,
}

impl Member {
    pub fn node(self) -> Node {
        Node { rank: self.rank, count: self.count, first_child: 0, children: 0 }
    }
}

#[derive(Default)]
pub struct Class {
    /// How many have the itemset.
    rows: u32,
    pub members: Vec<Member>,
    /// How many items were left out for being in every row.
    pub left_out: u32,
    /// The words in a set of rows, or 0 if the rows are held as lists.
    width: usize,
    words: Vec<u64>,
    lists: Lists,
}

impl Class {
    /// With the items that its ranks stand for.
    pub fn root(request: &Request<'_>, certain: Certain) -> (Self, Vec<Item>) {
        let Request { rows, admits, least_count, .. } = *request;
        let (mut counts, mut root) =
            (rows.counts(admits.len()), Self { rows: rows.len() as u32, ..Self::default() });
        for (item, &count) in counts.iter().enumerate().filter(|(item, _)| admits[*item]) {
            let member = Member { rank: item as u32, count, place: item as u32 };
            root.offer(member, least_count, certain);
        }
        root.members.sort_by_key(|member| member.count);
        let by_rank = root.members.iter().map(|member| member.rank).collect();
        (0..).zip(&mut root.members).for_each(|(rank, member)| member.rank = rank);
        counts.fill(0);
        root.take_places(&mut counts);
        root.hold(rows, &counts);
        (root, by_rank)
    }

    #[inline(always)]
    pub fn shares(&self, index: usize, certain: Certain) -> bool {
        certain == Certain::Shared && self.members[index].count == self.rows
    }

    /// How many of the last members are frequent even all together, as the rows that lack one are too few.
    #[inline]
    pub fn compatible(&self, least_count: u32) -> usize {
        let mut spare = Some(self.rows - least_count);
        let fits = |member: &&Member| {
            spare = spare.and_then(|spare| spare.checked_sub(self.rows - member.count));
            spare.is_some()
        };
        self.members.iter().rev().take_while(fits).count()
    }

    #[inline(always)]
    fn offer(&mut self, member: Member, least_count: u32, certain: Certain) {
        if member.count == self.rows && member.count >= least_count && certain == Certain::Counted {
            self.left_out += 1;
        } else if member.count >= least_count {
            self.members.push(member);
        }
    }

    /// Becomes the class of a parent's itemset with one of its members added.
    pub fn narrow(
        &mut self,
        parent: &Self,
        index: usize,
        least_count: u32,
        certain: Certain,
        scratch: &mut Scratch,
    ) {
        self.members.clear();
        (self.rows, self.left_out) = (parent.members[index].count, 0);
        if parent.width > 0 {
            narrow_by_bits(self, parent, index, least_count, certain);
            return self.order(certain);
        }
        scratch.gather(
            &parent.lists,
            parent.members[index].place,
            parent.members.len(),
            |place, count| {
                let rank = parent.members[place as usize - 1].rank;
                self.offer(Member { rank, count, place }, least_count, certain);
            },
        );
        self.order(certain);
        if self.members.len() > 1 {
            let cells = self.take_places(&mut scratch.counts);
            scratch.sift();
            self.hold(&scratch.rows, &scratch.counts);
            cells.iter().for_each(|&cell| scratch.counts[cell as usize] = 0);
        }
    }

    #[inline]
    fn order(&mut self, certain: Certain) {
        match certain {
            Certain::Counted => self.members.sort_unstable_by_key(|member| member.count),
            _ => self.members.sort_unstable_by_key(|member| member.rank),
        }
    }

    /// Numbers the members from 1, and writes each number at the member's old place. Gives those.
    fn take_places(&mut self, slots: &mut [u32]) -> Vec<u32> {
        let renumber = |(slot, member): (u32, &mut Member)| {
            slots[member.place as usize] = slot;
            std::mem::replace(&mut member.place, slot)
        };
        (1..).zip(&mut self.members).map(renumber).collect()
    }

    /// `slots` gives the member that each cell is, or 0.
    fn hold(&mut self, rows: &Rows, slots: &[u32]) {
        let total: usize = self.members.iter().map(|member| member.count as usize).sum();
        if are_bits_cheaper(rows.len(), self.members.len(), total.min(rows.cells.len())) {
            self.width = width_for(rows.len());
            self.words.clear();
            self.words.resize((1 + self.members.len()) * self.width, 0);
            transpose(rows.iter(), slots, self.width, &mut self.words);
        } else {
            self.width = 0;
            self.lists.hold(rows, slots, self.members.len());
        }
    }
}

/// Compares rough costs of counting all pairs, in nanoseconds. Bits are charged for more than that,
/// because all the levels below are then as wide.
fn are_bits_cheaper(rows: usize, members: usize, cells: usize) -> bool {
    let (width, [rows, members, cells]) =
        (width_for(rows) as f64, [rows, members, cells].map(|it| it as f64));
    rows < 512.0 && members < 64.0
        || members * members * (width + 16.0) / 4.0
            < 1.5 * cells * cells / rows + 6.0 * cells + 100.0 * members
}

counting_bits! {
    fn narrow_by_bits(class: &mut Class, parent: &Class, index: usize, least_count: u32, certain: Certain) {
        let (width, own) = (parent.width, parent.members[index]);
        let rows_of = |member: Member| &parent.words[member.place as usize * width..][..width];
        class.width = width;
        for (later, &member) in parent.members.iter().enumerate().skip(index + 1) {
            let place = class.members.len();
            if class.words.len() < (place + 1) * width {
                class.words.resize((place + 1) * width, 0);
            }
            let count = match parent.shares(later, certain) {
                true => own.count,
                false => intersect(rows_of(own), rows_of(member), &mut class.words[place * width..][..width]),
            };
            class.offer(Member { rank: member.rank, count, place: place as u32 }, least_count, certain);
        }
    }
}
