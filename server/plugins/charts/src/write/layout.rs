//! Puts new lines among a text's own, with their indentation.

use tacit_engine::TextEdit;

use crate::syntax::margin;

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

pub(super) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

/// That of the line that an offset is in.
pub(super) fn margin_at(text: &str, offset: usize) -> &str {
    margin(&text[line_start(text, offset)..])
}

pub(super) fn is_first_on_line(text: &str, offset: usize) -> bool {
    offset <= line_start(text, offset) + margin_at(text, offset).len()
}

/// The last character of code or comment before an offset.
pub(super) fn last_before(text: &str, offset: usize) -> usize {
    let end = text[..offset].trim_end_matches([' ', '\t', '\n', '\r']).len();
    let start = line_start(text, end);
    // A line of only a quotation's marks is blank too.
    if start > 0 && margin_at(text, end).len() >= end - start {
        text[..start].trim_end().len()
    } else {
        end
    }
}

/// Whole lines above the one that an offset is in.
pub(super) fn above(text: &str, offset: usize, margin: &str, lines: &str) -> TextEdit {
    TextEdit::insert(
        line_start(text, offset),
        lines.lines().map(|line| format!("{margin}{line}\n")).collect::<String>(),
    )
}

/// Lines that start at an offset, after a line break.
pub(super) fn breaking_at(offset: usize, margin: &str, lines: &str) -> TextEdit {
    TextEdit::insert(
        offset,
        lines.lines().map(|line| format!("\n{margin}{line}")).collect::<String>(),
    )
}

/// Lines right before what closes a block, indented like the last line of that block.
pub(super) fn before_closer(text: &str, closer: usize, lines: &str) -> TextEdit {
    let margin = margin_at(text, last_before(text, closer));
    if closer < text.len() && is_first_on_line(text, closer) {
        return above(text, closer, margin, lines);
    }
    let mut edit = breaking_at(closer, margin, lines);
    edit.text.push('\n');
    if is_first_on_line(text, closer) {
        edit.text.remove(0);
    }
    edit
}
