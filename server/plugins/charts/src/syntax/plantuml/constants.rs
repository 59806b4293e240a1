//! Macros that stand for a fixed text: `!define NAME text` and `!$name = "text"`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use tacit_engine::syntax::is_in_word;

use crate::syntax::lines::first_word;

/// How much text they may add to one diagram.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Constants {
    values: FxHashMap<String, String>,
    added_bytes: usize,
}

impl Constants {
    /// Takes what follows a line's `!`. A name whose value is in doubt is forgotten.
    pub(super) fn note(&mut self, directive: &str, is_conditional: bool) {
        let directive = directive.trim_start_matches("global ").trim_start_matches("local ");
        let (name, value) = match first_word(directive) {
            (word @ ("define" | "undef"), rest) => {
                let (name, value) = first_word(rest.trim_start());
                (name, (word == "define" && value.starts_with([' ', '\t'])).then(|| value.trim()))
            }
            ("", rest) if let Some((name, value)) = rest.split_once('=') => {
                let quoted = value.trim().strip_circumfix('"', '"');
                // `?=` gives a value only where there is none.
                (
                    name.trim_end_matches(['?', ' ']),
                    quoted.filter(|it| !it.contains('"') && !name.ends_with('?')),
                )
            }
            _ => return,
        };
        match value.filter(|_| !is_conditional && !name.is_empty()) {
            Some(value) => {
                let value = self.expanded(value.into()).into_owned();
                self.values.insert(name.to_owned(), value)
            }
            None => self.values.remove(name),
        };
    }

    pub(super) fn expanded<'a>(&mut self, line: Cow<'a, str>) -> Cow<'a, str> {
        let is_in_name = |it: char| is_in_word(it) || it == '$';
        if self.values.is_empty()
            || !line.split(|it| !is_in_name(it)).any(|word| self.values.contains_key(word))
        {
            return line;
        }
        let mut text = String::new();
        for part in line.split_inclusive(|it| !is_in_name(it)) {
            let word = part.trim_end_matches(|it| !is_in_name(it));
            let value = self.values.get(word).filter(|_| self.added_bytes < MAX_BYTES);
            self.added_bytes += value.map_or(0, String::len);
            text.extend([value.map_or(word, String::as_str), &part[word.len()..]]);
        }
        text.into()
    }
}
