//! `tacit: allow(CODE)` and `tacit: allow-file(CODE)` comments.

use rustc_hash::FxHashSet;

use crate::plugin::regions;
use crate::syntax::comment_start;
use crate::{Db, Diagnostic, File, line_index};

const MARKER: &str = "tacit:";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Allowances {
    everywhere: FxHashSet<String>,
    on_lines: FxHashSet<(usize, String)>,
}

impl Allowances {
    pub(crate) fn silences_everywhere(&self, code: &str) -> bool {
        self.everywhere.contains(code)
    }

    pub(crate) fn silences(&self, db: &dyn Db, diagnostic: &Diagnostic) -> bool {
        if self.silences_everywhere(diagnostic.code) {
            return true;
        }
        let mut spans = std::iter::once(diagnostic.location.span).chain(diagnostic.declaration);
        !self.on_lines.is_empty()
            && spans.any(|span| {
                let line = line_index(db, diagnostic.location.file).line_of(span.start());
                self.on_lines.contains(&(line, diagnostic.code.to_owned()))
            })
    }
}

#[salsa::tracked]
pub(crate) fn allowances(db: &dyn Db, file: File) -> Allowances {
    let mut allowances = Allowances::default();
    for (_, region) in regions(db, file) {
        let markers = region.language.comment_markers;
        let text = &file.text(db)[region.span.range()];
        for at in memchr::memmem::find_iter(text.as_bytes(), MARKER) {
            let index = line_index(db, file);
            let at = at + region.span.start();
            let line = index.line_of(at);
            let (before, rest) = index.line_text(line).split_at(at - index.line_span(line).start());
            // In the middle of a sentence, or in quotes, it is only spoken of.
            let after = rest.split_once(')').map_or("", |(_, after)| after.trim_start());
            let is_prose = before.ends_with(['`', '"'])
                || before.trim_end().ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric);
            if is_prose || comment_start(before, markers).is_none() {
                continue;
            }
            let directive = rest[MARKER.len()..].trim_start();
            allowances.everywhere.extend(codes_after("allow-file(", directive));

            let opens_with_comment = |line: &usize| {
                // Markdown may have the line in a quotation.
                let text = index
                    .line_text(*line)
                    .trim_start_matches(|c: char| c.is_whitespace() || c == '>');
                comment_start(text, markers) == Some(0)
            };
            for code in codes_after("allow(", directive) {
                // Code may follow a comment on its line, so each line on the way counts.
                for line in line.. {
                    if !allowances.on_lines.insert((line, code.clone()))
                        || !opens_with_comment(&line)
                    {
                        break;
                    }
                }
            }
        }
    }
    allowances
}

fn codes_after<'a>(opening: &str, directive: &'a str) -> impl Iterator<Item = String> + 'a {
    let list = directive.strip_prefix(opening).and_then(|rest| rest.split_once(')'));
    list.into_iter().flat_map(|(list, _)| list.split(',')).map(|code| code.trim().to_owned())
}
