//! Goes through the elements of a set, without listing it if it is an interval or a space.

use super::values::{Values, Word};
use crate::model::Arrow;

#[derive(Default)]
pub enum Cursor {
    #[default]
    Spent,
    Elements {
        set: Word,
        index: usize,
    },
    Integers(std::ops::RangeInclusive<Word>),
    /// Counts in binary, with a digit for each element.
    Subsets {
        set: Word,
        digits: Option<Vec<bool>>,
    },
    /// For each element of `from`, the index of its image in `to`, counted from 1, or 0 for none.
    Functions {
        from: Word,
        to: Word,
        arrow: Arrow,
        images: Option<Vec<usize>>,
    },
}

impl Cursor {
    /// `out` is working space. `work` grows by what is done beyond a step.
    #[inline]
    pub fn next(
        &mut self,
        values: &mut Values,
        out: &mut Vec<Word>,
        work: &mut usize,
    ) -> Option<Word> {
        match self {
            Self::Elements { set, index } => {
                *index += 1;
                values.sets.elements(*set).get(*index - 1).copied()
            }
            Self::Integers(integers) => integers.next(),
            _ => self.next_set(values, out, work),
        }
    }

    fn next_set(
        &mut self,
        values: &mut Values,
        out: &mut Vec<Word>,
        work: &mut usize,
    ) -> Option<Word> {
        let Values { halves, sets } = values;
        out.clear();
        match self {
            Self::Subsets { set, digits } => {
                let elements = sets.elements(*set);
                *work += 20 + elements.len();
                if let Some(digits) = digits {
                    let carried = digits.iter().position(|is_set| !is_set)?;
                    digits[..carried].fill(false);
                    digits[carried] = true;
                }
                let digits = digits.get_or_insert_with(|| vec![false; elements.len()]);
                out.extend(elements.iter().zip(digits).filter(|it| *it.1).map(|it| *it.0));
            }
            Self::Functions { from, to, arrow, images } => {
                let (from, to) = (sets.elements(*from), sets.elements(*to));
                *work += 20 + from.len() * if arrow.is_injective { from.len() } else { 2 };
                let images = advance(images, from.len(), to.len(), *arrow)?;
                let maplets = from.iter().zip(images).filter(|(_, image)| **image > 0);
                out.extend(maplets.map(|(&x, &image)| halves.pair(x, to[image - 1])));
            }
            _ => return None,
        }
        Some(sets.collect(out))
    }
}

/// The next function in lexical order.
fn advance(
    last: &mut Option<Vec<usize>>,
    from: usize,
    to: usize,
    arrow: Arrow,
) -> Option<&[usize]> {
    let is_free = |images: &[usize], image: usize| !arrow.is_injective || !images.contains(&image);
    let images = match last {
        None if arrow.is_total && arrow.is_injective && from > to => return None,
        None => last.insert(Vec::with_capacity(from)),
        Some(images) => loop {
            let image = images.pop()?;
            if let Some(next) = (image + 1..=to).find(|&next| is_free(images, next)) {
                images.push(next);
                break images;
            }
        },
    };
    while images.len() < from {
        let first = if arrow.is_total { (1..=to).find(|&it| is_free(images, it))? } else { 0 };
        images.push(first);
    }
    Some(images)
}
