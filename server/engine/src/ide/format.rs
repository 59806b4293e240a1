//! A formatter for languages of tokens and braces. It sets spacing and indentation, and leaves it to
//! the writer where lines break.

use tree_sitter::{Node, Tree};

use crate::Span;

const INDENT: &str = "  ";

/// Whether a space goes between two tokens on one line, in a statement of some kind.
pub type Spacing = fn([Node<'_>; 2], &str) -> bool;

/// A node that a token is in.
#[derive(Clone, Copy, Default)]
struct Statement<'tree> {
    kind: &'tree str,
    span: Span,
    /// How many braces it is in.
    depth: usize,
}

/// `None` if the tree has an error. A line that goes on with a `statements` node is indented.
pub fn format_tree(
    tree: &Tree,
    text: &str,
    statements: &[&str],
    has_space: Spacing,
) -> Option<String> {
    if tree.root_node().has_error() {
        return None;
    }
    let (mut formatted, mut depth, mut previous) = (String::new(), 0_usize, None::<Node<'_>>);
    let mut parentheses = 0_usize;
    for (token, statement) in tokens(tree, statements) {
        let own = &text[token.byte_range()];
        depth = depth.saturating_sub(usize::from(own == "}"));
        let gap =
            &text[previous.map_or(token.start_byte(), |it| it.end_byte())..token.start_byte()];
        match previous
            .map(|previous| (previous, gap.matches('\n').count().max(gap.matches('\r').count())))
        {
            None => {}
            Some((_, 0)) if token.is_extra() => formatted.push_str("  "),
            Some((previous, 0)) => {
                formatted.extend(has_space([previous, token], statement.kind).then_some(' '))
            }
            Some((previous, breaks)) => {
                let is_in_braces = &text[previous.byte_range()] == "{" || own == "}";
                let goes_on = !statement.kind.is_empty()
                    && statement.span.start() < token.start_byte()
                    && statement.depth == depth;
                formatted.push_str(if breaks > 1 && !is_in_braces { "\n\n" } else { "\n" });
                // Within parentheses, an operator hangs out to the left of its operands.
                let groups =
                    parentheses.saturating_sub(usize::from(!token.is_named() && own != "("));
                formatted.push_str(&INDENT.repeat(
                    depth + 2 * groups + usize::from(goes_on && !matches!(own, "{" | "}")),
                ));
            }
        }
        formatted.push_str(if token.is_extra() { own.trim_end() } else { own });
        depth += usize::from(own == "{");
        parentheses =
            (parentheses + usize::from(own == "(")).saturating_sub(usize::from(own == ")"));
        previous = Some(token);
    }
    formatted.extend(previous.map(|_| '\n'));
    Some(formatted)
}

/// Each with its innermost statement.
fn tokens<'tree>(tree: &'tree Tree, statements: &[&str]) -> Vec<(Node<'tree>, Statement<'tree>)> {
    let (mut cursor, mut tokens, mut open, mut braces) =
        (tree.walk(), Vec::new(), Vec::<Statement<'_>>::new(), 0_usize);
    loop {
        let node = cursor.node();
        open.truncate(open.partition_point(|it| it.span.end() > node.start_byte()));
        if node.is_named() && statements.contains(&node.kind()) {
            open.push(Statement {
                kind: node.kind(),
                span: node.byte_range().into(),
                depth: braces,
            });
        }
        if cursor.goto_first_child() {
            continue;
        }
        if !node.byte_range().is_empty() {
            tokens.push((node, open.last().copied().unwrap_or_default()));
            braces = (braces + usize::from(node.kind() == "{"))
                .saturating_sub(usize::from(node.kind() == "}"));
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokens;
            }
        }
    }
}
