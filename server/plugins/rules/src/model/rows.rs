//! Many short lists of numbers in one buffer.

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rows {
    /// A row that is being written lies after the last end.
    pub cells: Vec<u32>,
    ends: Vec<u32>,
}

impl Rows {
    /// Offsets are 32 bits wide.
    pub const MAX_CELLS: usize = 1 << 30;

    pub fn from_parts(cells: Vec<u32>, ends: Vec<u32>) -> Self {
        Self { cells, ends }
    }

    pub fn into_parts(self) -> (Vec<u32>, Vec<u32>) {
        (self.cells, self.ends)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn end_row(&mut self) {
        self.ends.push(self.cells.len() as u32);
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = u32>) {
        self.cells.extend(row);
        self.end_row();
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.cells[start as usize..self.ends[index] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn filtered(&self, is_kept: impl Fn(u32) -> bool) -> Self {
        let mut kept = Self::default();
        self.iter().for_each(|row| kept.push(row.iter().copied().filter(|&cell| is_kept(cell))));
        kept
    }

    /// In how many rows each number below a bound is.
    pub fn counts(&self, bound: usize) -> Vec<u32> {
        let mut counts = vec![0; bound];
        self.cells.iter().for_each(|&cell| counts[cell as usize] += 1);
        counts
    }

    pub fn bytes(&self) -> usize {
        4 * (self.cells.len() + self.ends.len())
    }
}

impl<'a> FromIterator<&'a [u32]> for Rows {
    fn from_iter<I: IntoIterator<Item = &'a [u32]>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row.iter().copied()));
        all
    }
}
