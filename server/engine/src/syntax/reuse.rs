//! Lowers again only those items of a list whose text has changed, and looks at few others.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{ItemList, Piece};
use crate::Span;

/// A list's last version, and what its pieces were lowered to.
pub struct Reuse<T> {
    text: String,
    /// They count from the start of the list.
    spans: Vec<Span>,
    values: Vec<T>,
    /// From the first doubtful piece to the last. How they were cut may rest on text far away.
    doubted: Option<Span>,
}

impl<T> Default for Reuse<T> {
    fn default() -> Self {
        Self { text: String::new(), spans: Vec::new(), values: Vec::new(), doubted: None }
    }
}

impl<T> Reuse<T> {
    /// The place and value of each of the list's [pieces](ItemList::pieces). `lower` must depend on
    /// nothing but a piece's text.
    pub fn update<'tree>(
        &mut self,
        list: &ItemList,
        root: Node<'tree>,
        text: &str,
        within: Span,
        mut lower: impl FnMut(Piece<'tree>) -> T,
    ) -> impl Iterator<Item = (Span, &T)> {
        // Taken out, so that a panic in `lower` leaves nothing half done.
        let mut last = std::mem::take(self);
        let change = Change::between(&last.text, &text[within.range()]);
        let (old, pieces) = last.cut_again(&change, within, |part| list.pieces(root, text, part));

        let texts = last.spans[old.clone()].iter().map(|span| &last.text[span.range()]);
        let mut moved: FxHashMap<_, _> = texts.zip(last.values.drain(old.clone())).collect();
        let value = |piece: &Piece<'tree>| {
            moved.remove(&text[piece.span().range()]).unwrap_or_else(|| lower(*piece))
        };
        last.values.splice(old.start..old.start, pieces.iter().map(value));

        last.spans[old.end..].iter_mut().for_each(|span| *span = change.moved(*span));
        let relative =
            |span: Span| Span::new(span.start() - within.start(), span.end() - within.start());
        last.spans.splice(old, pieces.iter().map(|piece| relative(piece.span())));
        let doubtful = pieces.iter().filter(|piece| matches!(piece, Piece::Doubtful(_)));
        last.doubted = doubtful.map(|piece| relative(piece.span())).reduce(Span::cover);
        last.text.replace_range(change.old, &text[within.range()][change.new]);
        *self = last;
        self.spans.iter().map(move |span| span.shifted(within.start())).zip(&self.values)
    }

    /// The old pieces around a change, and those that take their place. It reaches out until there is
    /// a sound and unchanged piece at each end, because no damage gets past one.
    fn cut_again<'tree>(
        &self,
        change: &Change,
        within: Span,
        cut: impl Fn(Span) -> Vec<Piece<'tree>>,
    ) -> (Range<usize>, Vec<Piece<'tree>>) {
        let stale = self.doubted.into_iter().fold(change.old.clone().into(), Span::cover);
        let before = self.spans.partition_point(|span| span.end() < stale.start());
        let after = self.spans.partition_point(|span| span.start() <= stale.end());
        let mut reach = 3;
        loop {
            let first = before.checked_sub(reach);
            let start = first.map(|first| self.spans[first].shifted(within.start()));
            let end = self.spans.get(after + reach - 1);
            let end = end.map(|&span| change.moved(span).shifted(within.start()));
            let pieces =
                cut(Span::new(start.unwrap_or(within).start(), end.unwrap_or(within).end()));
            let is_same = |old: Option<Span>, new: Option<&Piece<'_>>| {
                old.is_none_or(|old| matches!(new, Some(Piece::Sound(_, new)) if *new == old))
            };
            if is_same(start, pieces.first()) && is_same(end, pieces.last()) {
                return (first.unwrap_or(0)..self.spans.len().min(after + reach), pieces);
            }
            reach *= 8;
        }
    }
}

/// The one stretch in which two texts differ.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

impl Change {
    fn between(old: &str, new: &str) -> Self {
        /// Comparing by blocks is many times faster, and a change may well be taken for a little wider.
        const BLOCK: usize = 16;
        let is_same = |(old, new): &(&[u8; BLOCK], &[u8; BLOCK])| old == new;
        let heads = old.as_bytes().as_chunks().0.iter().zip(new.as_bytes().as_chunks().0);
        let start = old.floor_char_boundary(heads.take_while(is_same).count() * BLOCK);
        let [old_tail, new_tail] =
            [old, new].map(|text| text.as_bytes()[start..].as_rchunks().1.iter().rev());
        let same = old_tail.zip(new_tail).take_while(is_same).count() * BLOCK;
        let end = |text: &str| text.ceil_char_boundary(text.len() - same);
        Self { old: start..end(old), new: start..end(new) }
    }

    /// Where a span that came after it is now.
    fn moved(&self, span: Span) -> Span {
        let place = |offset: usize| offset - self.old.end + self.new.end;
        Span::new(place(span.start()), place(span.end()))
    }
}
