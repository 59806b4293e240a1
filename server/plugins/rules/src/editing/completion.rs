//! Completion, which goes by the text, since a half-typed rule has no tree.

use std::cmp::Reverse;

use clap::ValueEnum;
use tacit_engine::ide::{Completion, Completions, Look, keywords, paths, typed_at};
use tacit_engine::jobs::Jobs;
use tacit_engine::syntax::code_characters;
use tacit_engine::{Db, File, Span, line_index};

use super::SETTINGS;
use crate::model::{Layout, Method, Sides, Vote};
use crate::present::words::{percent, unit};
use crate::queries::Observed;
use crate::reading::{self, sources};
use crate::syntax::{RULES, begins_declaration, print, rules_file};

/// How far above the cursor a declaration may begin.
const MAX_LINES: usize = 500;

pub(super) fn completions(db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
    let (text, index) = (file.text(db), line_index(db, file));
    let (word, line) = (typed_at(db, file, offset, RULES.comment_markers)?, index.line_of(offset));
    let line_start = index.line_span(line).start();
    let first =
        (0..=line).rev().take(MAX_LINES).find(|&line| begins_declaration(index.line_text(line)));
    let start = first.map_or(line_start, |first| index.line_span(first).start());
    let (before, on_line) = (&text[start..word.start()], text[line_start..word.start()].trim());
    let marks = Vec::from_iter(
        code_characters(before, RULES.comment_markers).filter(|(_, it)| "{},>⇒".contains(*it)),
    );
    let has = |wanted: &str| marks.iter().any(|(_, mark)| wanted.contains(*mark));
    let is_in_braces =
        marks.iter().rfind(|(_, mark)| "{}".contains(*mark)).is_some_and(|(_, mark)| *mark == '{');
    // An item may be several words, so it goes back to the last mark.
    let item_start =
        marks.last().map_or(start, |(at, mark)| start + at + mark.len_utf8()).max(line_start);
    let item =
        Span::new(word.start() - text[item_start..word.start()].trim_start().len(), word.end());

    let (span, items) = match (before.trim_start().starts_with("observations"), is_in_braces) {
        (false, true) => (item, items(db, file, has(">⇒"))),
        (true, true) => setting(db, file, item, word, &text[line_start..word.start()]),
        _ if on_line.is_empty() => (word, declarations(db, file)),
        (true, false) if on_line.ends_with(" from") || on_line.ends_with(',') => {
            (word, paths(db, file, word, |path| !RULES.has_extension_of(path)))
        }
        (true, false) => {
            (word, keywords((on_line.split_whitespace().count() == 2).then_some("from")).collect())
        }
        (false, false) if on_line.ends_with(['>', '⇒']) => (word, keywords(["not"]).collect()),
        (false, false) => {
            (word, keywords((has(">⇒") && on_line.ends_with('}')).then_some("weight")).collect())
        }
    };
    Some(Completions { span, items })
}

fn declarations(db: &dyn Db, file: File) -> Vec<Completion> {
    let rule = Completion::snippet("expect", "A rule", "expect {$1} => {$2}");
    let block = Completion::snippet(
        "observations",
        "The data that the rules are about",
        "observations ${1:Name} from \"$2\" {\n  $0\n}",
    );
    rules_file(db, file).block.is_none().then_some(block).into_iter().chain([rule]).collect()
}

/// The commonest first.
fn items(db: &dyn Db, file: File, is_right: bool) -> Vec<Completion> {
    let Some(Ok(Observed { written, observations, .. })) =
        Observed::of(db, file, &mut Jobs::default())
    else {
        let mut names = Vec::from_iter(
            rules_file(db, file).rules.iter().flat_map(|rule| rule.expectation.rule.items()),
        );
        names.sort_unstable();
        names.dedup();
        return names
            .into_iter()
            .map(|name| Completion::new(print::item(name), Look::Constant, ""))
            .collect();
    };
    let Sides { is_input, is_output } = written.schema.roles.sides(observations);
    let (is_allowed, counts) = (
        if is_right { is_output } else { is_input },
        observations.rows.counts(observations.universe()),
    );
    let mut items = Vec::from_iter(
        observations
            .items
            .iter()
            .zip(counts)
            .zip(is_allowed)
            .filter(|it| it.1 && it.0.1 > 0)
            .map(|it| it.0),
    );
    items.sort_by_key(|&(_, count)| Reverse(count));
    let completion = |(name, count)| {
        let share = percent(f64::from(count) / observations.rows.len() as f64);
        Completion::new(
            print::item(name),
            Look::Constant,
            format!("{share} of {}s", unit(observations)),
        )
    };
    items.into_iter().map(completion).collect()
}

/// In a block. `line` ends where the word that is being typed begins.
fn setting(db: &dyn Db, file: File, item: Span, word: Span, line: &str) -> (Span, Vec<Completion>) {
    fn modes<T: ValueEnum>() -> Vec<Completion> {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        values
            .map(|it| {
                Completion::new(
                    it.get_name(),
                    Look::Constant,
                    it.get_help().map_or_default(ToString::to_string),
                )
            })
            .collect()
    }
    let own = line.rsplit_once('{').map_or(line, |(_, own)| own).trim_start();
    let (keyword, rest) = own
        .split_once([' ', '\t'])
        .map_or((own, ""), |(keyword, rest)| (keyword, rest.trim_start()));
    let column = Span::new(item.start().max(word.start() - rest.len()), word.end());
    match keyword {
        "" => (
            word,
            SETTINGS
                .iter()
                .map(|(keyword, purpose)| Completion::new(*keyword, Look::Keyword, *purpose))
                .collect(),
        ),
        "cut" if rest.ends_with([' ', '\t']) => {
            (word, keywords((!rest.contains(" at ")).then_some("at")).collect())
        }
        "inputs" | "outputs" | "ignore" | "keep" | "session" | "cut" => (column, columns(db, file)),
        "format" => (word, modes::<Layout>()),
        "method" => (word, modes::<Method>()),
        "vote" => (word, modes::<Vote>()),
        _ => (word, Vec::new()),
    }
}

/// From the head of the first file, since each keystroke in the block has the whole read again.
fn columns(db: &dyn Db, file: File) -> Vec<Completion> {
    let written = rules_file(db, file);
    let patterns = written.block.iter().flat_map(|block| &block.paths);
    let first = patterns
        .map(|path| &db.listing(file.folder(db), &path.text).now(db).files)
        .find_map(|files| files.get(..1));
    let headings = first
        .and_then(|first| reading::glance(&sources(first)[0], written.schema.layout).ok())
        .map(|head| head.headings());
    headings
        .unwrap_or_default()
        .iter()
        .map(|name| Completion::new(print::item(name), Look::Property, ""))
        .collect()
}
