//! `forbid` blocks. Outside an `.hmsc` file they stand in comments, after `tacit:`.

use memchr::memmem;
use tacit_engine::syntax::{Fragment, code_characters, comment_start, named_children};
use tacit_engine::{Diagnostic, File, Span, names};
use tree_sitter::Node;

use super::lines::{Slice, margin, raw_lines};
use super::{Diagram, Forbid, HMSC_GRAMMAR, Named};
use crate::model::{Expected, Message, Side};

const MARKER: &str = "tacit:";

pub(super) fn named(node: Node<'_>, fragment: Fragment<'_>) -> Named {
    Named { text: names::unquote(fragment.text(node)).into(), span: fragment.span(node) }
}

/// Reads a `message` node, or an `expected` one.
pub(super) fn message(node: Node<'_>, fragment: Fragment<'_>) -> Option<Message> {
    let mut parts =
        named_children(node).filter(|it| it.kind() != "side").map(|it| named(it, fragment).text);
    Some(Message::new(&parts.next()?, &parts.next()?, &parts.next()?))
}

pub(super) fn read(node: Node<'_>, fragment: Fragment<'_>) -> Option<Forbid> {
    let line = |node: Node<'_>| {
        let side = named_children(node).find(|it| it.kind() == "side");
        let side =
            side.map(|it| if fragment.text(it) == "send" { Side::Send } else { Side::Receive });
        let line = match node.kind() {
            "gap" => Expected::Gap,
            _ => Expected::Message(message(node, fragment)?, side),
        };
        Some((line, fragment.span(node)))
    };
    let (pattern, spans) = named_children(node).filter_map(line).unzip();
    Some(Forbid { name: named(node.child_by_field_name("name")?, fragment), pattern, spans })
}

/// Gives each block in the comments of a passage to the outermost of its diagrams that holds it.
pub(super) fn read_comments(
    file: File,
    text: &str,
    passage: Span,
    diagrams: &mut [Diagram],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let Some(markers) = diagrams.first().map(|it| it.notation.language().comment_markers) else {
        return;
    };
    let mut done = passage.start();
    for at in
        memmem::find_iter(text[passage.range()].as_bytes(), MARKER).map(|at| at + passage.start())
    {
        let rest = text[at + MARKER.len()..passage.end()].trim_start_matches([' ', '\t']);
        if at < done || !rest.starts_with("forbid ") {
            continue;
        }
        let before = text[..at].rsplit(['\n', '\r']).next().unwrap_or_default();
        let Some(marker) = comment_start(before, markers) else { continue };
        let start = passage.end() - rest.len();
        let own = uncommented(text, Span::new(start, passage.end()), before[marker..].trim_end());
        done = start + own.len();
        let tree = HMSC_GRAMMAR.parse(&own, None);
        if tree.root_node().has_error() {
            let mut error = HMSC_GRAMMAR.first_error(("", ""), &own, Span::new(0, own.len()));
            error.span = error.span.shifted(start);
            diagnostics.push(error.diagnostic(file));
            continue;
        }
        let Some(mut forbid) =
            named_children(tree.root_node()).find_map(|it| read(it, Fragment::whole(&own)))
        else {
            continue;
        };
        forbid
            .spans
            .iter_mut()
            .chain([&mut forbid.name.span])
            .for_each(|span| *span = span.shifted(start));
        let rank = |it: &&mut Diagram| {
            (it.span.touches(Span::empty(at)), !it.is_part, it.span.range().len())
        };
        if let Some(diagram) = diagrams.iter_mut().max_by_key(rank) {
            diagram.forbids.push(forbid);
        }
    }
}

/// A block up to its `}`, with blanks for the margins and comment markers of its later lines.
fn uncommented(text: &str, span: Span, marker: &str) -> String {
    let closer = [("/*", "*/"), ("<!--", "-->"), ("/'", "'/")]
        .into_iter()
        .find(|it| marker.starts_with(it.0));
    let mut own = String::new();
    for line @ Slice { start, .. } in raw_lines(text, span) {
        let mut code = line.from(margin(line.text).len());
        if start > span.start() && closer.is_none() {
            let Some(rest) = code.text.strip_prefix(marker) else { break };
            code = code.from(code.text.len() - rest.len());
        }
        let brace = code_characters(code.text, &["#"]).find(|it| it.1 == '}').map(|it| it.0 + 1);
        let end = brace.or(closer.and_then(|(_, closer)| code.text.find(closer)));
        own.extend(std::iter::repeat_n('\n', code.start - span.start() - own.len()));
        own.push_str(&code.text[..end.unwrap_or(code.text.len())]);
        if end.is_some() {
            break;
        }
    }
    own
}
