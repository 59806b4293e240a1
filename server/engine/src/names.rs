//! Names in Tacit's own languages: a word, or any text in double quotes.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A name as a user would write it: in quotes unless it is a plain word.
pub fn spell(name: &str) -> Cow<'_, str> {
    // Narrower than the grammars, whose tables of letters may be older than Rust's.
    let is_word = !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    if is_word { name.into() } else { quote(name).into() }
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The name that a word or a quoted text stands for. Only `\"` and `\\` are escapes.
pub fn unquote(written: &str) -> Cow<'_, str> {
    let Some(inner) = written.strip_circumfix('"', '"') else {
        return written.into();
    };
    if !inner.contains('\\') {
        return inner.into();
    }
    inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}

/// The one spelling of a name with accents. macOS, for one, often writes them apart from their letters.
pub fn composed<'a>(name: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let name = name.into();
    if name.is_ascii() || is_nfc(&name) { name } else { name.nfc().collect() }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes the product of two lengths, and nobody mistypes a name this long.
    const MAX_BYTES: usize = 256;
    if name.len() > MAX_BYTES {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = name.chars().count().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_back() {
        for name in ["ok", "200", "a b", "", "say \"hi\"", "C:\\dir\\", "\\\"", "é"] {
            assert_eq!(unquote(&spell(name)), name);
        }
        assert_eq!(spell("6A82"), "6A82");
        assert_eq!(unquote(r#""a\nb""#), r"a\nb");
    }

    #[test]
    fn only_close_spellings_are_offered() {
        assert_eq!(nearest("reciept", ["denied", "receipt"]), Some("receipt"));
        assert_eq!(nearest("OK", ["no", "ok"]), Some("ok"));
        assert_eq!(nearest("teapot", ["denied", "receipt"]), None);
    }
}
