//! Keeps a mistake in one item of a list from costing its neighbours.
//!
//! Tree-sitter's recovery may let a half-typed item swallow the next, or pass off its first half
//! as a whole one. So only nodes well away from damage are trusted. Damaged text is cut at the
//! lines that begin an item, and each cut is parsed alone.

use tree_sitter::Node;

use super::scan::lines;
use super::{Grammar, SyntaxError, children, named_children};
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
    Sound(Node<'tree>),
    /// Text that may hold an error. [`ItemList::reparse`] finds out.
    Doubtful(Span),
}

impl Piece<'_> {
    pub fn span(self) -> Span {
        match self {
            Self::Sound(node) => node.byte_range().into(),
            Self::Doubtful(span) => span,
        }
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
        let place = |offset: usize| offset.saturating_add_signed(self.shift);
        Span::new(place(node.start_byte()), place(node.end_byte()))
    }
}

impl ItemList {
    /// Cuts the text `within` into items, in order. `root` is the root of its file's tree.
    pub fn pieces<'tree>(&self, root: Node<'tree>, text: &str, within: Span) -> Vec<Piece<'tree>> {
        let mut pieces = Vec::new();
        let mut damage_start: Option<usize> = None;
        self.visit(root, within, &mut |node, is_item| {
            let start = node.start_byte().max(within.start());
            match damage_start {
                None if is_item => pieces.push(Piece::Sound(node)),
                None => damage_start = Some(doubt_previous(&mut pieces, text, start)),
                Some(from) if is_item && self.begins_line_and_item(text, start) => {
                    self.cut(text, Span::new(from, start), &mut pieces);
                    pieces.push(Piece::Sound(node));
                    damage_start = None;
                }
                Some(_) => {}
            }
        });
        if let Some(from) = damage_start {
            self.cut(text, Span::new(from, within.end()), &mut pieces);
        }
        pieces
    }

    /// Visits, in order, the error-free items `within` and the stray tokens between them.
    fn visit<'tree>(
        &self,
        root: Node<'tree>,
        within: Span,
        see: &mut dyn FnMut(Node<'tree>, bool),
    ) {
        let mut stack = vec![children(root)];
        while let Some(siblings) = stack.last_mut() {
            let Some(node) = siblings.next().filter(|node| node.start_byte() < within.end()) else {
                stack.pop();
                continue;
            };
            let range = node.byte_range();
            if range.end <= within.start() || node.is_extra() && !node.is_error() {
                continue;
            }
            let is_inside = within.start() <= range.start && range.end <= within.end();
            // A stray keyword has the kind of the item that it opens, but is not named.
            if is_inside && node.is_named() && self.kinds.contains(&node.kind()) {
                see(node, !node.has_error());
            } else if node.child_count() == 0 || is_inside && !node.has_error() {
                see(node, false);
            } else {
                // What an error node skipped may be a hidden token, which has no node of its own.
                if is_inside {
                    see(node, false);
                }
                stack.push(children(node));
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
            Piece::Sound(node) => {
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
