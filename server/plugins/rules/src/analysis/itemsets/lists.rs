//! Sparse rows, as lists of members.
//!
//! Rows are short and of uneven length, so a loop over each would spend its time on wrong guesses
//! at where it ends. The loops here run over many rows at once, and have no branches.

use crate::model::Rows;

/// Closes a row. Members count from 1.
const END: u32 = 0;
/// How many cells are copied at once, whether or not the row has so many.
const BLOCK: usize = 16;
/// So many rows stay near the processor while they are worked on.
const ROWS_AT_ONCE: usize = if cfg!(test) { 8 } else { 2048 };

#[derive(Default)]
pub struct Lists {
    /// Each row in order, and closed.
    cells: Vec<u32>,
    /// Where each member's `occurrences` start, and where one more's would.
    starts: Vec<u32>,
    /// Where in `cells` the member's rows go on after it.
    occurrences: Vec<u32>,
    /// For each occurrence, how many cells follow with the end, if fewer than the greatest value.
    lengths: Vec<u8>,
}

impl Lists {
    /// `slots` gives the member that each cell is, or 0. Turning rows into columns and back puts
    /// each in order with no sorting.
    pub fn hold(&mut self, rows: &Rows, slots: &[u32], members: usize) {
        self.starts.clear();
        self.starts.resize(members + 2, 0);
        rows.cells.iter().for_each(|&cell| self.starts[slots[cell as usize] as usize + 1] += 1);
        // What is no member is written to one spare place at the start.
        self.starts[1] = 1;
        (1..=members).for_each(|slot| self.starts[slot + 1] += self.starts[slot]);
        let total = self.starts[members + 1] as usize;
        self.occurrences.resize(total, 0);
        self.lengths.resize(total, 0);
        self.cells.clear();
        self.cells.resize(total + rows.len() + BLOCK, END);

        let (mut next, mut done) = (self.starts.clone(), self.starts.clone());
        let (mut rows, mut spans, mut length) = (rows.iter(), Vec::new(), 0);
        while rows.len() > 0 {
            spans.clear();
            for (index, row) in (0..).zip(rows.by_ref().take(ROWS_AT_ONCE.max(4 * members))) {
                let start = length;
                for &cell in row {
                    let slot = slots[cell as usize] as usize;
                    self.occurrences[next[slot] as usize] = index;
                    next[slot] += u32::from(slot != 0);
                    length += u32::from(slot != 0);
                }
                length += 1;
                spans.push((start, length));
            }
            for slot in 1..=members {
                let own =
                    std::mem::replace(&mut done[slot], next[slot]) as usize..next[slot] as usize;
                for (occurrence, length) in
                    self.occurrences[own.clone()].iter_mut().zip(&mut self.lengths[own])
                {
                    let (next, end) = &mut spans[*occurrence as usize];
                    self.cells[*next as usize] = slot as u32;
                    *next += 1;
                    (*occurrence, *length) = (*next, (*end - *next).min(u8::MAX.into()) as u8);
                }
            }
        }
    }

    /// Has the processor fetch some rows side by side. A loop with more in it waits for each in turn.
    fn touch(&self, occurrences: &[u32]) {
        let ends =
            |&start: &u32| self.cells[start as usize] ^ self.cells[start as usize + BLOCK - 1];
        std::hint::black_box(occurrences.iter().map(ends).fold(0, |all, it| all ^ it));
    }
}

/// Room in which to look at the rows of one member.
pub struct Scratch {
    /// For each member. Between uses it is all zero.
    pub counts: Vec<u32>,
    /// The first `length` are the rest of each row, with its end.
    gathered: Vec<u32>,
    length: usize,
    /// How many rows those are.
    count: usize,
    pub rows: Rows,
}

impl Scratch {
    pub fn new(members: usize) -> Self {
        Self {
            counts: vec![0; members + 1],
            gathered: Vec::new(),
            length: 0,
            count: 0,
            rows: Rows::default(),
        }
    }

    /// Visits each later member that shares rows with one, with how many.
    pub fn gather(
        &mut self,
        lists: &Lists,
        member: u32,
        members: usize,
        mut visit: impl FnMut(u32, u32),
    ) {
        let own =
            lists.starts[member as usize] as usize..lists.starts[member as usize + 1] as usize;
        let (gathered, mut filled) = (&mut self.gathered, 0);
        self.count = own.len();
        let starts = lists.occurrences[own.clone()]
            .chunks(ROWS_AT_ONCE / 8)
            .inspect(|some| lists.touch(some));
        for (&start, &length) in starts.flatten().zip(&lists.lengths[own]) {
            let rest = &lists.cells[start as usize..];
            let length = match length {
                u8::MAX => 1 + rest.iter().take_while(|&&cell| cell != END).count(),
                length => length.into(),
            };
            if gathered.len() < filled + length + BLOCK {
                gathered.resize(2 * (filled + length + BLOCK), END);
            }
            gathered[filled..][..BLOCK].copy_from_slice(&rest[..BLOCK]);
            if length > BLOCK {
                gathered[filled..][..length].copy_from_slice(&rest[..length]);
            }
            filled += length;
        }
        self.length = filled;
        let (cells, counts) = (&gathered[..filled], &mut *self.counts);
        cells.iter().for_each(|&cell| counts[cell as usize] += 1);
        counts[END as usize] = 0;
        let take = |cell: u32| match std::mem::take(&mut counts[cell as usize]) {
            0 => {}
            count => visit(cell, count),
        };
        if members < 2 * filled {
            (member + 1..=members as u32).for_each(take)
        } else {
            cells.iter().copied().for_each(take)
        }
    }

    /// Makes `rows` of the gathered cells whose `counts` are not zero. A row with fewer than two of
    /// them adds nothing to what is known, and is left out.
    pub fn sift(&mut self) {
        let (mut cells, mut ends) = std::mem::take(&mut self.rows).into_parts();
        cells.resize(self.length, 0);
        ends.resize(self.count + 1, 0);
        let mut length = 0;
        let mut row = 0;
        for &cell in &self.gathered[..self.length] {
            cells[length] = cell;
            length += usize::from(self.counts[cell as usize] != 0);
            ends[row] = length as u32;
            row += usize::from(cell == END);
        }
        let (mut start, mut length, mut kept) = (0, 0, 0);
        for row in 0..self.count {
            let end = ends[row] as usize;
            if end - start > 1 {
                cells.copy_within(start..end, length);
                length += end - start;
                ends[kept] = length as u32;
                kept += 1;
            }
            start = end;
        }
        cells.truncate(length);
        ends.truncate(kept);
        self.rows = Rows::from_parts(cells, ends);
    }
}
