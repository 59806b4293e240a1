//! Phrases that several messages share.

use serde_json::json;
use tacit_engine::wording::{count, list};

use crate::analysis::animator::{Assumptions, Mishap};
use crate::analysis::explore::Exploration;
use crate::analysis::value::Value;
use crate::model::Trouble;

/// "`a` = 1, `b` = {…}", with long sets cut short.
pub fn values<'a>(named: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let each: Vec<_> =
        named.into_iter().map(|(name, value)| format!("{name} = {value:.12}")).collect();
    each.join(", ")
}

/// "2 elements in `ROOMS`, and −1..3 for `n`". `None` if a verdict rests on nothing.
pub fn bounds_phrase(assumptions: &Assumptions) -> Option<String> {
    let Assumptions { sizes, integers: (low, high), unbounded } = assumptions;
    let sizes = sizes.iter().map(|(set, size)| format!("{} in `{set}`", count(*size, "element")));
    let names = unbounded.iter().map(|name| match &name[..] {
        Assumptions::UNNAMED => "the elements of infinite sets".to_owned(),
        name => format!("`{name}`"),
    });
    let integers = (!unbounded.is_empty())
        .then(|| format!("the integers {low}..{high} for {}", list(names, "and")));
    let parts: Vec<_> = sizes.chain(integers).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The same as a last line for a message.
pub fn bounds_line(assumptions: &Assumptions) -> String {
    bounds_phrase(assumptions).map_or(String::new(), |phrase| format!("\nBounds: {phrase}."))
}

pub fn bounds_data(assumptions: &Assumptions) -> serde_json::Value {
    let sizes: serde_json::Map<_, _> =
        assumptions.sizes.iter().map(|(set, size)| (set.clone(), json!(size))).collect();
    json!({ "sizes": sizes, "integers": assumptions.integers, "unbounded": assumptions.unbounded })
}

/// "12 states, 30 transitions".
pub fn summary(found: &Exploration) -> String {
    let rest = if found.is_complete() { "" } else { ", undecided" };
    format!("{}, {}{rest}", count(found.states, "state"), count(found.transitions, "transition"))
}

/// What went wrong with the text `quoted`, and what to do about it.
pub fn mishap(mishap: &Mishap, quoted: &str) -> String {
    let argument = mishap.argument.as_ref().map_or("its argument".into(), |it| format!("{it:.12}"));
    let cause = match mishap.trouble {
        Trouble::OutsideDomain => format!("{argument} is outside the function's domain"),
        Trouble::SeveralImages => format!("the relation maps {argument} to several values"),
        Trouble::DivisionByZero => "it divides by zero".into(),
        Trouble::InvalidModulo => "`mod` needs a natural number and a positive one".into(),
        Trouble::InvalidPower => "`^` needs two natural numbers".into(),
        Trouble::EmptySet => "the set is empty".into(),
        Trouble::InfiniteCard => "the set is infinite".into(),
        Trouble::NoOutcome => {
            return format!("`{quoted}` has no outcome, though its event is enabled");
        }
        Trouble::NoAbstractStep => {
            return format!(
                "`{quoted}` can fire where no step of the event that it refines fits its witnesses"
            );
        }
        Trouble::Guessed => {
            return format!(
                "`{quoted}` depends on integers that were not tried\nBound what it ranges over, as in `0‥100`."
            );
        }
        Trouble::Overflow => "an integer does not fit in 64 bits".into(),
        Trouble::InfiniteSet => "that means listing a set that may be infinite\n\
            Bound its elements, as in `0‥100`."
            .into(),
        Trouble::TooLarge => {
            format!("a set is over the limit of {} elements", crate::analysis::MAX_SET)
        }
        Trouble::TooIntricate => "it nests too many quantifiers and infinite sets".into(),
    };
    match mishap.trouble.is_ill_defined() {
        true => format!("`{quoted}` is ill defined: {cause}"),
        false => format!("cannot evaluate `{quoted}`: {cause}"),
    }
}
