//! Where a diagram names its participants.

use tacit_engine::Span;
use tacit_engine::ide::Standing;

use super::arrow::{declared, listed};
use super::preprocess::Line;
use super::statement::Statement;
use crate::syntax::lines::{Slice, first_word, past_placement};

const DECLARATIONS: [&str; 8] =
    ["participant", "actor", "boundary", "control", "entity", "database", "collections", "queue"];

/// Those in continued lines and in other files are left out.
pub(super) fn participants(
    text: &str,
    statements: &[(&Line<'_>, Statement<'_>)],
) -> Vec<(Span, Standing)> {
    let mut all = Vec::new();
    for (line, statement) in statements {
        let (names, standing) = named_in(&line.text, statement);
        for span in names.into_iter().filter_map(|name| Slice { text, start: 0 }.span_of(name)) {
            let quotes = usize::from(
                text[..span.start()].ends_with('"') && text[span.end()..].starts_with('"'),
            );
            all.push((Span::new(span.start() - quotes, span.end() + quotes), standing));
        }
    }
    all
}

fn named_in<'a>(line: &'a str, statement: &Statement<'a>) -> (Vec<&'a str>, Standing) {
    let (word, rest) = first_word(line.trim_start_matches(['&', '/', ' ', '\t']));
    let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
    let names = match statement {
        Statement::Message(arrow) => {
            return ([&[arrow.from], &arrow.to[..]].concat(), Standing::Introduction);
        }
        Statement::Layout | Statement::Styling if DECLARATIONS.into_iter().any(is) => {
            return (Vec::from_iter(declared(rest)), Standing::Declaration);
        }
        Statement::Create(name) => return (vec![name], Standing::Introduction),
        Statement::Destroy(name) => vec![*name],
        Statement::Activate | Statement::Deactivate => {
            listed(if is("activate") || is("deactivate") { rest } else { word })
        }
        // A colour or a stereotype may come before the place.
        Statement::Note | Statement::Ref => {
            let head = rest.trim_start().trim_start_matches(|it: char| {
                !it.is_whitespace() && rest.trim_start().starts_with(['#', '<'])
            });
            listed(past_placement(head).unwrap_or_default())
        }
        Statement::Styling if is("url") => listed(first_word(rest.trim_start()).1),
        _ => Vec::new(),
    };
    (names, Standing::Use)
}
