//! mscgen, and Xù's inline expressions.

mod reader;

use tacit_engine::{Db, Diagnostic, File, Span};
use tree_sitter::Node;

use super::{ChartText, MSCGEN_GRAMMAR};

#[derive(Debug)]
pub struct ChartFile {
    pub chart: ChartText,
    /// Where findings about the chart as a whole go.
    pub header: Span,
    pub diagnostics: Vec<Diagnostic>,
}

/// Whether the first words, past comments, are `msc {` or `xu {`.
pub fn opens_chart(text: &str) -> bool {
    header(text).is_some()
}

fn header(text: &str) -> Option<Span> {
    let rest = past_comments(text)?;
    let word = ["msc", "xu"]
        .into_iter()
        .find(|it| rest.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it)))?;
    let start = text.len() - rest.len();
    past_comments(&rest[word.len()..])?
        .starts_with('{')
        .then(|| Span::new(start, start + word.len()))
}

fn past_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        text = match text.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/")?.1,
            None if text.starts_with('#') || text.starts_with("//") => {
                text.split_once(['\n', '\r'])?.1
            }
            None => return Some(text),
        };
    }
}

#[salsa::tracked(no_eq)]
pub fn chart_file(db: &dyn Db, file: File) -> ChartFile {
    let (text, tree) = (file.text(db), MSCGEN_GRAMMAR.tree(db, file));
    let children = top_level(tree.root_node());
    let is_sound = |node: &&Node<'_>| node.kind() == "statement" && !node.has_error();
    let (before, rest) = children.split_at(children.iter().take_while(is_sound).count());
    let has_error = tree.root_node().has_error();
    let after: Vec<_> = rest.iter().filter(is_sound).copied().collect();
    let (chart, mut diagnostics) = reader::read(file, text, before, has_error.then_some(&after));
    if has_error {
        let (context, start) = before.last().map_or(("", 0), |last| ("msc {", last.end_byte()));
        let error = MSCGEN_GRAMMAR.first_error((context, ""), text, Span::new(start, text.len()));
        diagnostics.push(error.diagnostic(file));
    }
    ChartFile { chart, header: header(text).unwrap_or_default(), diagnostics }
}

/// The statements of a chart, and any damage between them.
fn top_level(root: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = root.walk();
    let children = root.children(&mut cursor).skip_while(|child| child.kind() != "{").skip(1);
    children.filter(|child| child.is_error() || !child.is_extra()).collect()
}
