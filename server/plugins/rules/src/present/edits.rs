//! Edits of a rules file.

use tacit_engine::{Db, File, Span, TextEdit, line_index};

use crate::syntax::Block;

/// Adds lines at the end of the block, which gets braces if it has none.
pub fn adding_to_block(db: &dyn Db, file: File, block: &Block, lines: &[String]) -> TextEdit {
    let (text, index) = (file.text(db), line_index(db, file));
    let indented =
        |indent: &str| String::from_iter(lines.iter().map(|line| format!("\n{indent}{line}")));
    let Some(body) = block.body else {
        return TextEdit::insert(block.span.end(), format!(" {{{}\n}}", indented("  ")));
    };
    let (brace, end) = (body.end() - 1, text[..body.end() - 1].trim_end().len());
    let has_lines = index.line_of(end) > index.line_of(body.start());
    let lines = indented(if has_lines { index.indentation_at(end) } else { "  " });
    match index.line_of(end) == index.line_of(brace) {
        true => TextEdit::replace(Span::new(end, brace), format!("{lines}\n")),
        false => TextEdit::insert(end, lines),
    }
}

/// Removes a rule, with its lines if nothing but a comment shares them.
pub fn removing(db: &dyn Db, file: File, rule: Span) -> TextEdit {
    let (text, index) = (file.text(db), line_index(db, file));
    let lines = index
        .line_span(index.line_of(rule.start()))
        .cover(index.line_span(index.line_of(rule.end())));
    let (before, after) =
        (text[lines.start()..rule.start()].trim(), text[rule.end()..lines.end()].trim());
    TextEdit::replace(
        if before.is_empty() && (after.is_empty() || after.starts_with('#')) {
            lines
        } else {
            rule
        },
        "",
    )
}
