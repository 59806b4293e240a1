//! Tells code from quoted text and comments, where no tree can be relied on.

/// The characters of a line that are outside double quotes, with their offsets.
fn unquoted(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    line.char_indices().filter(move |&(_, character)| {
        let was_quoted = is_quoted;
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = is_quoted && character == '\\' && !is_escaped;
        !was_quoted && !is_quoted
    })
}

/// Where the first comment of a line opens.
pub fn comment_start(line: &str, markers: &[&str]) -> Option<usize> {
    let opens_comment = |&at: &usize| markers.iter().any(|marker| line[at..].starts_with(marker));
    unquoted(line).map(|(at, _)| at).find(opens_comment)
}

/// The characters that are neither quoted nor in a comment, with their offsets.
/// Quotes and comments both end with their line.
pub fn code_characters<'a>(
    text: &'a str,
    markers: &'a [&str],
) -> impl Iterator<Item = (usize, char)> + 'a {
    lines(text).flat_map(move |(start, line)| {
        let code = &line[..comment_start(line, markers).unwrap_or(line.len())];
        unquoted(code).map(move |(at, character)| (start + at, character))
    })
}

/// The first `mark` among the [`code_characters`]. Only lines that hold one are read.
pub fn find_in_code(text: &str, mark: char, markers: &[&str]) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + text[from..].find(mark)?;
        let start = text[..at].rfind(['\n', '\r']).map_or(0, |before| before + 1);
        let line = lines(&text[start..]).next()?.1;
        if let Some((at, _)) = code_characters(line, markers).find(|(_, it)| *it == mark) {
            return Some(start + at);
        }
        from = start + line.len();
    }
}

/// Lines with their offsets. The `\n` of a `\r\n` comes as a blank line of its own.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|at| at + 1);
    ends.chain([text.len()]).scan(0, |next, end| {
        let start = std::mem::replace(next, end);
        (start < end).then(|| (start, &text[start..end]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hide_markers_and_comments_hide_code() {
        assert_eq!(comment_start(r##""a\"#" # b"##, &["#"]), Some(7));
        assert_eq!(comment_start(r#""a\\" // b"#, &["#", "//"]), Some(6));
        let code: String = code_characters("a\"}\"b#}\n\"}\n}", &["#"]).map(|(_, c)| c).collect();
        assert_eq!(code, "ab}");
        assert_eq!(find_in_code("a\"}\"b#}\n\"}\n}", '}', &["#"]), Some(11));
    }
}
