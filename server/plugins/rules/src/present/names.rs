//! What is wrong with a name that the observations do not have.

use tacit_engine::{names, wording};

use crate::model::{Column, Cut, Observations, Treatment, column_of, folded};
use crate::syntax::print;

/// Shorter names are too like each other for one to be taken for a slip.
const LEAST_MISSPELT: usize = 4;

pub struct Unknown {
    pub problem: String,
    pub nearest: Option<String>,
}

pub fn quoted(name: &str) -> String {
    format!("`{}`", print::item(name))
}

/// For a name that should be a column or an item, and is neither.
pub fn unknown_selector(observations: &Observations, name: &str) -> Option<Unknown> {
    let is_column = observations.column(name).is_some_and(|column| {
        column.treatment == Treatment::Ignored || column_of(name).is_none() || column.name == name
    });
    if is_column || observations.selected_by(name).next().is_some() {
        return None;
    }
    if observations.column(name).is_some() {
        let nearest = names::nearest(name, observations.items.iter()).map(String::from);
        return Some(Unknown { problem: format!("no row has {}", quoted(name)), nearest });
    }
    Some(unknown_heading(observations, name))
}

/// For a column, or an item of one, that is not there.
pub fn unknown_heading(observations: &Observations, name: &str) -> Unknown {
    let (headings, heading) = (observations.headings(), column_of(name).unwrap_or(name));
    let nearest = names::nearest(heading, headings.iter())
        .map(|nearest| format!("{nearest}{}", &name[heading.len()..]));
    let all = wording::list(headings.iter().map(quoted), "and");
    let problem = match observations.columns.is_empty() {
        true => format!("no row has {}; there are {all}", quoted(name)),
        false => format!("there is no column {}; the columns are {all}", quoted(heading)),
    };
    Unknown { problem, nearest }
}

/// The item that one which no row has is likely a slip for. A value may well be absent on purpose,
/// as in `not {status=500}`, so one that differs in its digits is none.
pub fn misspelt_item<'a>(observations: &'a Observations, item: &str) -> Option<&'a str> {
    let start = column_of(item).map_or(0, |column| column.len() + 1);
    let (prefix, value) = item.split_at(start);
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    let own_digits = digits(value);
    let value_of = |other: &'a str| {
        other
            .split_at_checked(start)
            .filter(|(own, _)| own.eq_ignore_ascii_case(prefix))
            .map(|(_, value)| value)
    };
    let values =
        observations.items.iter().filter_map(value_of).filter(|other| digits(other) == own_digits);
    let nearest = names::nearest(value, values).filter(|_| value.len() >= LEAST_MISSPELT)?;
    observations.items.iter().find(|other| value_of(other) == Some(nearest))
}

/// For an item that a cut makes impossible, or that is a slip for one of its sides. It needs no data.
pub fn unknown_side(cuts: &[(String, Cut)], item: &str) -> Option<Unknown> {
    let (column, value) = item.rsplit_once('=')?;
    let (name, cut) = cuts.iter().find(|(name, _)| folded(name) == folded(column))?;
    let side = names::nearest(value, Cut::SIDES);
    let is_wrong =
        side.map_or(value.parse::<Cut>().is_ok(), |side| !side.eq_ignore_ascii_case(value));
    is_wrong.then(|| Unknown {
        problem: only_sides(name, *cut),
        nearest: side.map(|side| format!("{column}={side}")),
    })
}

pub fn only_sides(column: &str, cut: Cut) -> String {
    format!("{} is cut at {cut}, so its values are `low` and `high`", quoted(column))
}

/// Whether an item is the `low` or the `high` of its column.
pub fn is_side_of(item: &str, column: &Column) -> bool {
    let value = item.get(column.name.len() + 1..).unwrap_or_default();
    Cut::SIDES.iter().any(|side| value.eq_ignore_ascii_case(side))
}
