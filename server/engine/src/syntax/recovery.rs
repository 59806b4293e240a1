//! Keeps a mistake in one item of a list from costing its neighbours.
//!
//! Tree-sitter's recovery may let a half-typed item swallow the next, or pass off its first half
//! as a whole one. So only nodes well away from damage are trusted. Damaged text is cut at the
//! lines that begin an item, and each cut is parsed alone.

use tree_sitter::Node;

use super::scan::lines;
use super::{Grammar, SyntaxError, children_after, named_children};
use crate::Span;

/// An item longer than this is not parsed again when damage begins on a later line.
const MAX_DOUBTED_BYTES: usize = 4096;

/// A list of items in a grammar: the declarations of a file, or the entries of a block.
pub struct ItemList {
    pub grammar: &'static Grammar,
    /// The node kinds of the items.
    pub kinds: &'static [&'static str],
    /// Whether a line, given with its indentation, surely begins an item.
    pub begins_item: fn(&str) -> bool,
    /// The text to put before and after some items to make a whole file of them.
    pub context: (&'static str, &'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum Piece<'tree> {
    /// A node and its span, which is dear to ask it for.
    Sound(Node<'tree>, Span),
    /// Text that may hold an error. [`ItemList::reparse`] finds out.
    Doubtful(Span),
}

impl Piece<'_> {
    pub fn span(self) -> Span {
        let (Self::Sound(_, span) | Self::Doubtful(span)) = self;
        span
    }
}

/// The text that some nodes were parsed from, and where it lies in the file.
#[derive(Clone, Copy, Debug)]
pub struct Fragment<'a> {
    text: &'a str,
    shift: isize,
}

impl<'a> Fragment<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, shift: 0 }
    }

    /// The same text, with spans that count from `origin` in the file.
    pub fn relative_to(self, origin: usize) -> Self {
        Self { shift: self.shift - origin as isize, ..self }
    }

    pub fn text(self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    pub fn span(self, node: Node<'_>) -> Span {
        Span::new(self.place(node.start_byte()), self.place(node.end_byte()))
    }

    /// All the text that its nodes' own offsets count in.
    pub fn source(self) -> &'a str {
        self.text
    }

    /// Where an offset in [`Fragment::source`] lies.
    pub fn place(self, offset: usize) -> usize {
        offset.saturating_add_signed(self.shift)
    }
}

impl ItemList {
    /// Cuts the text `within` into items, in order. `root` is the root of its file's tree.
    pub fn pieces<'tree>(&self, root: Node<'tree>, text: &str, within: Span) -> Vec<Piece<'tree>> {
        let mut pieces = Vec::new();
        let mut damage_start: Option<usize> = None;
        self.visit(root, within, &mut |start, item| match (damage_start, item) {
            (None, Some(item)) => pieces.push(item),
            (None, None) => damage_start = Some(doubt_previous(&mut pieces, text, start)),
            (Some(from), Some(item)) if self.begins_line_and_item(text, start) => {
                self.cut(text, Span::new(from, start), &mut pieces);
                pieces.push(item);
                damage_start = None;
            }
            (Some(_), _) => {}
        });
        if let Some(from) = damage_start {
            self.cut(text, Span::new(from, within.end()), &mut pieces);
        }
        pieces
    }

    /// Visits, in order, the start of each error-free item `within` and of the damage between them.
    fn visit<'tree>(
        &self,
        root: Node<'tree>,
        within: Span,
        see: &mut dyn FnMut(usize, Option<Piece<'tree>>),
    ) {
        let language = root.language();
        let kinds: Vec<_> =
            self.kinds.iter().map(|kind| language.id_for_node_kind(kind, true)).collect();
        let mut stack = vec![children_after(root, within.start())];
        while let Some(siblings) = stack.last_mut() {
            let next = siblings.next().map(|node| (node, node.byte_range()));
            let Some((node, range)) = next.filter(|(_, range)| range.start < within.end()) else {
                stack.pop();
                continue;
            };
            let start = range.start.max(within.start());
            let is_inside = within.start() <= range.start && range.end <= within.end();
            if is_inside && kinds.contains(&node.kind_id()) {
                see(start, (!node.has_error()).then(|| Piece::Sound(node, range.into())));
            } else if range.end > within.start() && (node.is_error() || !node.is_extra()) {
                // What an error node skipped may be a hidden token, which has no node of its own.
                if is_inside || node.child_count() == 0 {
                    see(start, None);
                }
                if !is_inside || node.has_error() {
                    stack.push(children_after(node, within.start()));
                }
            }
        }
    }

    fn begins_line_and_item(&self, text: &str, start: usize) -> bool {
        let before = text[..start].trim_end_matches([' ', '\t']);
        let line = lines(&text[before.len()..]).next().unwrap_or_default().1;
        (before.is_empty() || before.ends_with(['\n', '\r'])) && (self.begins_item)(line)
    }

    fn cut(&self, text: &str, damage: Span, pieces: &mut Vec<Piece<'_>>) {
        let damaged = &text[damage.range()];
        let later = lines(damaged).skip(1).filter(|(_, line)| (self.begins_item)(line));
        let mut start = 0;
        for end in later.map(|(at, _)| at).chain([damaged.len()]) {
            let cut = damaged[start..end].trim_start();
            let at = damage.start() + end - cut.len();
            if !cut.is_empty() {
                pieces.push(Piece::Doubtful(Span::new(at, at + cut.trim_end().len())));
            }
            start = end;
        }
    }

    /// Calls `lower` for each item of a piece, and returns its error if it has one.
    pub fn lower(
        &self,
        piece: Piece<'_>,
        text: &str,
        lower: &mut dyn FnMut(Node<'_>, Fragment<'_>),
    ) -> Option<SyntaxError> {
        match piece {
            Piece::Sound(node, _) => {
                lower(node, Fragment::whole(text));
                None
            }
            Piece::Doubtful(span) => self.reparse(text, span, lower),
        }
    }

    /// Parses some text alone and calls `lower` for each of its items. If it has an error, the
    /// lines before that are still lowered if they make whole items.
    pub fn reparse(
        &self,
        text: &str,
        span: Span,
        lower: &mut dyn FnMut(Node<'_>, Fragment<'_>),
    ) -> Option<SyntaxError> {
        let (before, after) = self.context;
        let shift = span.start() as isize - before.len() as isize;
        let mut attempt = |own: &str| {
            let wrapped = format!("{before}{own}\n{after}");
            let tree = self.grammar.parse(&wrapped, None);
            if tree.root_node().has_error() {
                return false;
            }
            let own = before.len()..before.len() + own.len();
            self.lower_items(
                tree.root_node(),
                own.into(),
                Fragment { text: &wrapped, shift },
                lower,
            );
            true
        };

        let own = &text[span.range()];
        if attempt(own) {
            return None;
        }
        let error = self.grammar.first_error(self.context, text, span);
        if let Some(line_break) =
            own[..error.span.start().saturating_sub(span.start())].rfind(['\n', '\r'])
        {
            attempt(&own[..line_break]);
        }
        Some(error)
    }

    fn lower_items(
        &self,
        parent: Node<'_>,
        own: Span,
        fragment: Fragment<'_>,
        lower: &mut dyn FnMut(Node<'_>, Fragment<'_>),
    ) {
        for node in named_children(parent) {
            if node.start_byte() < own.start() {
                self.lower_items(node, own, fragment, lower);
            } else if node.start_byte() < own.end() && self.kinds.contains(&node.kind()) {
                lower(node, fragment);
            }
        }
    }
}

/// Takes back the item before some damage, of which it may be the first half.
/// Returns where the doubtful text starts.
fn doubt_previous(pieces: &mut Vec<Piece<'_>>, text: &str, damage_start: usize) -> usize {
    let previous = pieces.pop_if(|piece| {
        let span = piece.span();
        span.range().len() <= MAX_DOUBTED_BYTES
            || !text[span.end()..damage_start].contains(['\n', '\r'])
    });
    previous.map_or(damage_start, |piece| piece.span().start())
}
