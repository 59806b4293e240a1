//! Which items are values of one column.

use fastrand::Rng;

use crate::model::{Item, Names, Observations, Rows, Sides, column_of};

/// An item with no column is a group of its own.
pub struct Groups {
    of_item: Vec<u32>,
    /// For each group, whether no row has two of its items.
    is_exclusive: Vec<bool>,
}

impl Groups {
    pub fn of(observations: &Observations) -> Self {
        let mut names = Names::default();
        let group = |item| match column_of(item) {
            Some(column) => names.number(column),
            None => names.append(""),
        };
        let of_item = Vec::from_iter(observations.items.iter().map(group));
        let (mut is_exclusive, mut last_row) =
            (vec![true; names.len()], vec![usize::MAX; names.len()]);
        for (index, row) in observations.rows.iter().enumerate() {
            for group in row.iter().map(|&item| of_item[item as usize] as usize) {
                is_exclusive[group] &= std::mem::replace(&mut last_row[group], index) != index;
            }
        }
        Self { of_item, is_exclusive }
    }

    /// Whether a row that has one cannot have the other.
    #[inline]
    pub fn are_rivals(&self, a: Item, b: Item) -> bool {
        let group = self.of_item[a as usize];
        a != b && group == self.of_item[b as usize] && self.is_exclusive[group as usize]
    }

    /// Up to `count` rows, each with the outputs of the next. If nothing tells inputs from outputs,
    /// a random half of the columns stands for the outputs. `rows` must be in random order.
    pub fn mix(&self, rows: &Rows, sides: &Sides, count: usize, random: &mut Rng) -> Rows {
        let Sides { is_input, is_output } = sides;
        let has_only = |own: &[bool], other: &[bool]| {
            (0..self.of_item.len()).any(|item| own[item] && !other[item])
        };
        let (has_outputs, has_inputs) =
            (has_only(is_output, is_input), has_only(is_input, is_output));
        let mut mixed = Rows::default();
        for index in 0..count.min(rows.len()) {
            let salt = random.u64(..);
            let is_swapped = |&item: &Item| match item as usize {
                item if has_outputs => is_output[item] && !is_input[item],
                item if has_inputs => is_output[item],
                item => Rng::with_seed(salt ^ u64::from(self.of_item[item])).bool(),
            };
            let own = rows.get(index).iter().copied().filter(|item| !is_swapped(item));
            mixed.push(
                own.chain(rows.get((index + 1) % rows.len()).iter().copied().filter(is_swapped)),
            );
        }
        mixed
    }
}
