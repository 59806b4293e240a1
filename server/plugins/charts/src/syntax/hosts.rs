//! Finds the Mermaid and PlantUML blocks in Markdown, MDX and AsciiDoc.

use memchr::memmem;
use tacit_engine::Span;

use super::lines::{Slice, first_word, margin, raw_lines};
use super::{Notation, Passage};

fn notation_named(name: &str) -> Option<Notation> {
    match name.to_ascii_lowercase().trim_start_matches("kroki-") {
        "mermaid" | "mmd" => Some(Notation::Mermaid),
        "plantuml" | "puml" | "uml" => Some(Notation::PlantUml),
        _ => None,
    }
}

/// Most documents have no chart, and this rules them out without a look at their lines.
fn may_hold_chart(text: &str) -> bool {
    ["sequenceDiagram", "uml", "UML"]
        .iter()
        .any(|word| memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// The text up to the line that closes a block, and moves past that line.
fn block<'a>(
    text: &str,
    lines: &mut impl Iterator<Item = Slice<'a>>,
    closes: impl Fn(&str) -> bool,
) -> Span {
    let mut start = None;
    for line in lines {
        let start = *start.get_or_insert(line.start);
        if closes(line.text) {
            return Span::new(start, line.start);
        }
    }
    Span::new(start.unwrap_or(text.len()), text.len())
}

/// A fence counts at any depth of indentation, since MDX and many sites nest them so.
pub(super) fn in_markdown(text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut lines =
        raw_lines(text, Span::new(0, if may_hold_chart(text) { text.len() } else { 0 }));
    // An arrow in a diagram is not taken for the end of a comment, as its author did not mean that.
    let mut before_comment = None;
    while let Some(line) = lines.next() {
        if line.text.find("<!--").is_some_and(|at| at < 4 && line.text[..at].trim().is_empty()) {
            before_comment = Some(passages.len());
        }
        if let Some(count) = before_comment.take_if(|_| line.text.contains("-->")) {
            passages.truncate(count);
        }
        passages.extend(fenced(text, line.text, &mut lines));
    }
    passages
}

/// Moves past the block that a line opens, if it is a fence.
fn fenced<'a>(
    text: &str,
    line: &str,
    lines: &mut impl Iterator<Item = Slice<'a>>,
) -> Option<Passage> {
    let is_list_mark = |c: char| c.is_ascii_digit() || "-*+.) \t>".contains(c);
    let fence = line.trim_start_matches(is_list_mark);
    let mark = fence.chars().next().filter(|mark| "`~:".contains(*mark))?;
    let info = fence.trim_start_matches(mark);
    let name = info.trim_start_matches([' ', '\t', '{', '.']);
    let notation = notation_named(name.split([' ', '\t', '}', '{', ',', ':']).next()?);
    let length = fence.len() - info.len();
    // Other `:::` blocks are admonitions, which hold Markdown.
    if length < 3 || mark == '`' && info.contains('`') || mark == ':' && notation.is_none() {
        return None;
    }
    let is_quoted = margin(line).contains('>');
    let span = block(text, lines, |line| {
        let fence = line[margin(line).len()..].trim_end();
        fence.len() >= length && fence.chars().all(|it| it == mark)
            || is_quoted && !margin(line).contains('>')
    });
    // MyST has options such as `:caption: Login` at the top.
    let is_option = |line: &Slice<'_>| {
        info.starts_with('{')
            && line.text.trim_start().strip_prefix(':').is_some_and(|it| it.contains(':'))
    };
    let start =
        raw_lines(text, span).find(|line| !is_option(line)).map_or(span.end(), |line| line.start);
    Some(Passage { notation: notation?, span: Span::new(start, span.end()) })
}

pub(super) fn in_asciidoc(text: &str) -> Vec<Passage> {
    let (mut passages, mut style) = (Vec::new(), None);
    let mut lines =
        raw_lines(text, Span::new(0, if may_hold_chart(text) { text.len() } else { 0 })).peekable();
    while let Some(Slice { text: line, start }) = lines.next() {
        let line = line.trim_end();
        let is_run_of = |mark| line.len() >= 4 && line.chars().all(|it| it == mark);
        if ['-', '.', '/', '+'].into_iter().any(is_run_of) || line == "--" && style.is_some() {
            let span = block(text, &mut lines, |other| other.trim_end() == line);
            passages.extend(
                style.take().filter(|_| !is_run_of('/')).map(|notation| Passage { notation, span }),
            );
        } else if let Some(attributes) = attributes(line) {
            let mut names =
                attributes.split(',').map(|name| first_word(name.trim().trim_start_matches('"')).0);
            let first = names.next().filter(|&it| it != "source" && !attributes.starts_with(','));
            style = first.or(names.next()).and_then(notation_named).or(style);
        } else if line.starts_with("```") {
            passages.extend(fenced(text, line, &mut lines));
            style = None;
        } else if !leads_up_to_block(line)
            && let Some(notation) = style.take()
        {
            // With no delimiter, the block is a paragraph.
            let end = block(text, &mut lines, |line| line.trim().is_empty()).end();
            passages.push(Passage { notation, span: Span::new(start, end) });
        }
    }
    passages
}

/// What stands between the brackets of a line of attributes, which may be in an `ifdef`.
fn attributes(line: &str) -> Option<&str> {
    let is_conditional = line.starts_with("ifdef::") || line.starts_with("ifndef::");
    let line = if is_conditional { line.split_once('[')?.1.strip_suffix(']')? } else { line };
    line.strip_circumfix('[', ']')
}

fn leads_up_to_block(line: &str) -> bool {
    line.is_empty()
        || [".", "//", "ifdef::", "ifndef::", "endif::"].iter().any(|it| line.starts_with(it))
}
