//! Small pieces of English that messages share.

use std::fmt::Display;

/// How many items a list in a message names before it counts the rest.
const MAX_LISTED: usize = 8;

/// "a", "a or b", "a, b or c": `conjunction` goes before the last item.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut listed: Vec<_> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        rest => listed.push(format!("{rest} more")),
    }
    match listed.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// "1 step", "2 steps".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A name as it is written, in backticks.
pub fn name(name: &str) -> String {
    format!("`{}`", crate::names::spell(name))
}

/// For a terminal, which a name must not steer.
pub fn inert(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !"\n\t".contains(it), "\u{fffd}")
}
