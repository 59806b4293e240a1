//! What to do with a column of which nothing was said.
//!
//! A rule about row numbers or dates would hold in the data at hand and fail on all that comes
//! later, so such columns are left out.

use tacit_records::{Clock, Format, Row, Table, TimeError};

use super::cells::Cells;
use super::numbers::{Numbers, is_missing};
use crate::model::Treatment;

/// A column with more different numbers than this is cut.
const MAX_KEPT_NUMBERS: usize = 10;
/// The last words of the names of columns whose numbers are not amounts.
const LABELS: [&str; 15] = [
    "id", "number", "uuid", "guid", "key", "no", "nr", "idx", "index", "row", "code", "zip",
    "postcode", "status", "port",
];
const CLOCKS: [&str; 7] = ["time", "timestamp", "ts", "date", "datetime", "epoch", "at"];

pub const TRACE_NAME: &str = "case:concept:name";

/// The column that names the sessions of a log in one of the forms that `tacit monitor` reads as it is.
pub fn session(table: &Table) -> Option<&'static str> {
    let names: &[_] = match table.format() {
        Format::Xes => &[TRACE_NAME],
        Format::Otlp => &["session.id", "traceId"],
        _ if table.has_column("input") => &["session"],
        _ => &[],
    };
    names.iter().copied().find(|name| table.has_column(name))
}

#[inline]
pub fn is_total(first_cell: &[u8]) -> bool {
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| first_cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a wide row has nothing but some words in its first cell.
#[inline]
pub fn is_remark(row: Row<'_>) -> bool {
    row.cells().len() > 2
        && row.cells().skip(1).all(<[u8]>::is_empty)
        && row.cell(0).contains(&b' ')
}

/// In lower case. `userId` and `user_id` both end in `id`.
fn last_word(name: &str) -> String {
    let part =
        name.rsplit(|it: char| !it.is_alphanumeric()).find(|part| !part.is_empty()).unwrap_or("");
    let is_hump = |&at: &usize| {
        part[at..].starts_with(char::is_uppercase) && part[..at].ends_with(char::is_lowercase)
    };
    part[part.char_indices().map(|(at, _)| at).rfind(is_hump).unwrap_or(0)..].to_lowercase()
}

/// A column that `is_wanted` is never ignored.
pub fn treatment(
    cells: &Cells,
    numbers: Option<&Numbers<'_>>,
    is_first: bool,
    is_wanted: bool,
) -> Treatment {
    let word = last_word(&cells.name);
    let is_label = LABELS.contains(&&*word);
    let filled = cells.rows.iter().filter(|&&value| value != 0).count();
    let is_unique =
        10 * (cells.values.len() - 1) >= 9 * filled && filled >= if is_label { 3 } else { 20 };
    let Some(numbers) = numbers.filter(|_| !is_label) else {
        // The elements of lists repeat, even if the lists do not.
        let has_lists = || {
            cells
                .values
                .iter()
                .skip(1)
                .take(16)
                .all(|text| text.starts_with('[') && text.ends_with(']'))
        };
        let is_useless = is_unique && !has_lists() || numbers.is_none() && holds_dates(cells);
        return if is_useless && !is_wanted { Treatment::Ignored } else { Treatment::Kept };
    };
    if !is_wanted
        && (is_first && counts_rows(numbers) || is_clock(numbers, CLOCKS.contains(&&*word)))
    {
        return Treatment::Ignored;
    }
    let distinct = numbers.distinct(MAX_KEPT_NUMBERS + 1);
    let has_many = distinct > MAX_KEPT_NUMBERS || distinct > 5 && 2 * distinct > filled;
    numbers.median().filter(|_| has_many).map_or(Treatment::Kept, Treatment::Cut)
}

fn counts_rows(numbers: &Numbers<'_>) -> bool {
    let (all, first) = (numbers.in_order(), numbers.in_order().next().unwrap_or_default());
    // A window need not begin at 1, but a short run from elsewhere may well be an amount.
    let is_long_enough = all.clone().count() > if first == 0.0 || first == 1.0 { 5 } else { 200 };
    is_long_enough && (0..).zip(all).all(|(index, number)| number == first + f64::from(index))
}

fn is_clock(numbers: &Numbers<'_>, is_named_so: bool) -> bool {
    let is_since_1970 =
        |number: f64| [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (1e9..3e9).contains(&(number / unit)));
    let signs =
        [is_named_so, numbers.in_order().is_sorted(), numbers.in_order().all(is_since_1970)];
    signs.iter().filter(|&&sign| sign).count() >= 2
        && numbers.distinct(MAX_KEPT_NUMBERS + 1) > MAX_KEPT_NUMBERS
}

fn holds_dates(cells: &Cells) -> bool {
    let is_date = |text: &str| {
        text.len() >= "1/2/2024".len()
            && matches!(Clock::default().parse(text.as_bytes()), Ok(_) | Err(TimeError::Ambiguous))
    };
    let mut values = cells.values.iter().filter(|text| !is_missing(text)).take(16).peekable();
    values.peek().is_some() && values.all(is_date)
}
