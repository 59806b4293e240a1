//! Where a diagram names its participants and messages.

use rustc_hash::FxHashSet;
use tacit_engine::Span;
use tacit_engine::ide::Standing;
use tacit_engine::syntax::is_in_word;

use super::arrow::{ArrowLine, declared, listed};
use super::is_call;
use super::preprocess::{Line, own_lines};
use super::sketch::KINDS;
use super::statement::Statement;
use crate::syntax::Mentions;
use crate::syntax::lines::{Slice, first_word, past_placement};

pub(super) fn mentions(
    text: &str,
    body: Span,
    statements: &[(&Line<'_>, Statement<'_>)],
) -> Mentions {
    let (whole, mut all) = (Slice { text, start: 0 }, Mentions::default());
    for (line, statement) in statements {
        let (names, standing) = named_in(&line.text, statement);
        for name in names {
            let Some(span) = whole.span_of(name) else {
                all.out_of_reach.push(name.into());
                continue;
            };
            let quotes = usize::from(
                text[..span.start()].ends_with('"') && text[span.end()..].starts_with('"'),
            );
            all.participants
                .push((Span::new(span.start() - quotes, span.end() + quotes), standing));
        }
        // What names a participant there is not known.
        let is_opaque = match statement {
            Statement::Unreadable => is_call(&line.text),
            Statement::Styling => ["hide", "show", "remove", "restore"]
                .contains(&&*first_word(&line.text).0.to_lowercase()),
            _ => false,
        };
        all.out_of_reach.extend(words(&line.text).filter(|_| is_opaque));
        if let Statement::Message(ArrowLine { label, .. }) | Statement::Return(label) = statement {
            all.labels.extend(whole.span_of(label.trim()));
        }
    }
    // The lines that the preprocessor has kept to itself.
    let read: FxHashSet<_> = statements.iter().map(|(line, _)| line.span).collect();
    let mut is_in_macro = false;
    for (line, span) in own_lines(text, body) {
        is_in_macro = line.starts_with('!') || is_in_macro && !read.contains(&span);
        if is_in_macro && !line.starts_with("!include") {
            all.out_of_reach.extend(words(&line));
        }
    }
    all
}

/// With what stands in quotes as one more.
fn words(line: &str) -> impl Iterator<Item = Box<str>> {
    line.split(|it| !is_in_word(it)).chain(line.split('"').skip(1).step_by(2)).map(Box::from)
}

fn named_in<'a>(line: &'a str, statement: &Statement<'a>) -> (Vec<&'a str>, Standing) {
    let (word, rest) = first_word(line.trim_start_matches(['&', '/', ' ', '\t']));
    let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
    let names = match statement {
        Statement::Message(arrow) => {
            return ([&[arrow.from], &arrow.to[..]].concat(), Standing::Introduction);
        }
        Statement::Layout | Statement::Styling if KINDS.into_iter().any(is) => {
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
