//! Sets lifelines as close together as what stands between them allows.

use super::{Message, Place};

/// Column 0 and the last are empty, and those of the participants are between them.
pub(super) struct Columns {
    count: usize,
    /// Two columns, and the least distance between them.
    needs: Vec<(usize, usize, f32)>,
}

impl Columns {
    /// `heads` has the width of each participant, and `gap` is the least room between two.
    pub(super) fn new(heads: &[f32], gap: f32) -> Self {
        let width = |column: usize| heads.get(column.wrapping_sub(1)).map_or(-gap * 2.0, |it| *it);
        let need = |left| (left, left + 1, (width(left) + width(left + 1)) / 2.0 + gap);
        Self { count: heads.len() + 2, needs: (0..=heads.len()).map(need).collect() }
    }

    pub(super) fn message(&mut self, message: &Message, width: f32) {
        let [from, to] = message.columns();
        self.needs.push((from.min(to), from.max(to) + usize::from(from == to), width));
    }

    /// `overhang` is how far a note over several lifelines goes past the outer ones.
    pub(super) fn note(&mut self, place: Place, width: f32, overhang: f32) {
        match place {
            Place::LeftOf(index) => self.needs.push((index, index + 1, width)),
            Place::RightOf(index) => self.needs.push((index + 1, index + 2, width)),
            Place::Over(first, last) if first == last => {
                self.needs.extend([first, first + 1].map(|it| (it, it + 1, width / 2.0)));
            }
            Place::Over(first, last) => {
                self.needs.push((first.min(last) + 1, first.max(last) + 1, width - 2.0 * overhang));
            }
        }
    }

    /// Where each column is, in whole units from the first.
    pub(super) fn solve(mut self) -> Vec<f32> {
        let mut gaps = vec![0.0_f32; self.count - 1];
        self.needs.sort_by_key(|(left, right, _)| right - left);
        for (left, right, distance) in self.needs {
            let lack = distance - gaps[left..right].iter().sum::<f32>();
            let share = (lack / (right - left) as f32).ceil().max(0.0);
            gaps[left..right].iter_mut().for_each(|gap| *gap += share);
        }
        let places = gaps.iter().scan(0.0, |place, gap| {
            *place += gap;
            Some(*place)
        });
        std::iter::once(0.0).chain(places).collect()
    }
}
