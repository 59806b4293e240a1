//! Lowers again only those items of a list whose text has changed.

use rustc_hash::FxHashMap;

use super::Piece;
use crate::jobs::Fingerprint;

/// What the items of a list's last version were lowered to.
pub struct Reuse<T> {
    keys: Vec<Fingerprint>,
    values: Vec<T>,
}

impl<T> Default for Reuse<T> {
    fn default() -> Self {
        Self { keys: Vec::new(), values: Vec::new() }
    }
}

impl<T> Reuse<T> {
    /// Each piece with its value. `lower` must depend on nothing but a piece's text.
    pub fn update<'tree>(
        &mut self,
        pieces: &[Piece<'tree>],
        text: &str,
        mut lower: impl FnMut(Piece<'tree>) -> T,
    ) -> impl Iterator<Item = (Piece<'tree>, &T)> {
        let keys: Vec<_> =
            pieces.iter().map(|it| Fingerprint::of_text(&text[it.span().range()])).collect();
        // Taken out, so that a panic in `lower` leaves nothing half done.
        let Self { keys: old_keys, mut values } = std::mem::take(self);

        // As a rule one item has changed, and those before and after it stay where they are.
        let is_same = |(old, new): &(_, _)| old == new;
        let before = old_keys.iter().zip(&keys).take_while(is_same).count();
        let after = old_keys[before..]
            .iter()
            .rev()
            .zip(keys[before..].iter().rev())
            .take_while(is_same)
            .count();
        let (old, new) = (before..old_keys.len() - after, before..keys.len() - after);

        let mut moved: FxHashMap<_, _> =
            old_keys[old.clone()].iter().zip(values.drain(old)).collect();
        let value =
            |index: usize| moved.remove(&keys[index]).unwrap_or_else(|| lower(pieces[index]));
        values.splice(before..before, new.map(value));
        *self = Self { keys, values };
        pieces.iter().copied().zip(&self.values)
    }
}
