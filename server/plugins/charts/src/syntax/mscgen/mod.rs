//! mscgen, and Xù's inline expressions.

mod mentions;
mod reader;
mod rows;

use tacit_engine::{File, Span};
use tree_sitter::{Node, Tree};

pub(super) use self::mentions::list_names;
use super::lines::past_comments;
use super::{Body, ChartFile, Diagram, MSCGEN_GRAMMAR, Notation};

const LINE_COMMENTS: &[&str] = &["#", "//"];

/// Whether the first words, past comments, are `msc {` or `xu {`.
pub(super) fn opens_chart(text: &str) -> bool {
    header(text).is_some()
}

fn header(text: &str) -> Option<Span> {
    let rest = past_comments(text, LINE_COMMENTS)?;
    let word = ["msc", "xu"]
        .into_iter()
        .find(|it| rest.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it)))?;
    let start = text.len() - rest.len();
    past_comments(&rest[word.len()..], LINE_COMMENTS)?
        .starts_with('{')
        .then(|| Span::new(start, start + word.len()))
}

pub(super) fn read(file: File, text: &str, tree: &Tree, out: &mut ChartFile) {
    let children = top_level(tree.root_node());
    let is_sound = |node: &&Node<'_>| node.kind() == "statement" && !node.has_error();
    let (before, rest) = children.split_at(children.iter().take_while(is_sound).count());
    let has_error = tree.root_node().has_error();
    let after: Vec<_> = rest.iter().filter(is_sound).copied().collect();
    let canvas = reader::read(file, text, before, has_error.then_some(&after));
    let body = Body::Chart(canvas.finish(&mut out.diagnostics));
    if has_error {
        let (context, start) = before.last().map_or(("", 0), |last| ("msc {", last.end_byte()));
        let error = MSCGEN_GRAMMAR.first_error((context, ""), text, Span::new(start, text.len()));
        out.diagnostics.push(error.diagnostic(file));
    }
    let diagram = Diagram::new(
        Notation::Mscgen,
        Span::new(0, text.len()),
        header(text).unwrap_or_default(),
        body,
    );
    let foot = rest.iter().find(|node| node.kind() == "}").map_or(text.len(), Node::start_byte);
    out.diagrams.push(Diagram { foot, ..diagram });
}

/// The statements of a chart, and any damage between them.
fn top_level(root: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = root.walk();
    let children = root.children(&mut cursor).skip_while(|child| child.kind() != "{").skip(1);
    children.filter(|child| child.is_error() || !child.is_extra()).collect()
}
