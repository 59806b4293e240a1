//! Bounds as a model's comments and the command line give them.

use tacit_engine::Span;

use super::{Document, Place, Problem};
use crate::model::Bounds;

/// `ROOMS = 3`
pub fn parse_size(text: &str) -> Result<(String, usize), String> {
    let parsed = text.split_once('=').and_then(|(set, size)| {
        let size = size.trim().parse().ok().filter(|it| (1..=Bounds::MAX_SIZE).contains(it))?;
        Some((set.trim().to_owned(), size))
    });
    parsed.ok_or_else(|| {
        format!("expected a set and a size from 1 to {}, as in `ROOMS=3`", Bounds::MAX_SIZE)
    })
}

/// `-1..3`
pub fn parse_integers(text: &str) -> Result<(i64, i64), String> {
    let text = text.replace('−', "-").replace('‥', "..");
    let parsed = text
        .split_once("..")
        .and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
    parsed.filter(|(low, high)| low <= high).ok_or_else(|| "expected a range, as in `-1..3`".into())
}

/// Reads each `tacit: size(…)` and `tacit: integers(…)` in the first document.
pub(super) fn from_comments(
    document: &Document,
    is_set: impl Fn(&str) -> bool,
    problems: &mut Vec<Problem>,
) -> Bounds {
    let mut bounds = Bounds::default();
    for (start, marker) in document.text.match_indices("tacit:") {
        let line = document.text[start..].lines().next().unwrap_or_default();
        let Some((directive, _)) = line[marker.len()..].split_once(')') else { continue };
        let read = match directive.trim_start().split_once('(') {
            Some(("integers", range)) => parse_integers(range).map(|it| bounds.integers = it),
            Some(("size", size)) => parse_size(size).and_then(|(set, size)| {
                let known =
                    if is_set(&set) { Ok(()) } else { Err(format!("there is no set `{set}`")) };
                bounds.sizes.insert(set, size);
                known
            }),
            _ => Ok(()),
        };
        if let Err(message) = read {
            let span = Span::new(start, start + marker.len() + directive.len() + 1);
            let code = tacit_engine::codes::INVALID_SETTING;
            problems.push(Problem { code, place: Place { document: 0, span }, message });
        }
    }
    bounds
}
