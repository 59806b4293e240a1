//! Times that are digits with no unit: counts of something, or dates with no marks.

use std::ops::RangeInclusive;

use crate::clock::OUT_OF_RANGE;
use crate::{Decimal, TimeError};

/// Numbers that are within this factor of each other are taken to be of one kind.
const NEAR: i64 = 100;
/// A place in [`Bare::has_counts`].
const NO_TIME_OF_DAY: usize = 2;
const LEAST_EPOCH: i64 = 1_000_000_000;

/// What the numbers so far have told.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bare {
    /// The unit that the first count suggested, and the moments that are sure to be in it.
    pub(crate) guess: Option<(u64, RangeInclusive<i64>)>,
    /// Whether the log is known to have a number that is no date: a small one, one from 1970, and a
    /// small one that is no time of day either.
    has_counts: [bool; 3],
    /// Which of those would settle the last doubt.
    doubted: usize,
    has_dates: bool,
}

enum Look {
    Count,
    Date,
    /// With why it cannot be read if no count stands beside it.
    Doubtful(&'static str),
}

impl Bare {
    pub(crate) fn for_next_file(&self) -> Self {
        Self { has_counts: self.has_counts, ..Self::default() }
    }

    /// Says whether the last doubt is settled. A zero may stand for a missing date.
    pub(crate) fn look_for_count(&mut self, text: &str, number: Decimal) -> bool {
        let whole = number.times(1).unwrap_or(i64::MAX);
        let is_count = whole != 0 && matches!(look(text, whole), Look::Count);
        self.has_counts[size(whole)] |= is_count;
        self.has_counts[NO_TIME_OF_DAY] |= is_count && size(whole) == 0 && !is_time_of_day(text);
        self.has_counts[self.doubted]
    }

    /// `None` for a date, which [`with_marks`] spells out.
    pub(crate) fn moment(&mut self, text: &str, number: Decimal) -> Result<Option<i64>, TimeError> {
        let whole = number.times(1).unwrap_or(i64::MAX);
        let is_near = self.guess.as_ref().is_some_and(|(unit, sure)| {
            let near = sure.start() / NEAR..=sure.end().saturating_mul(NEAR);
            number.times(*unit).is_some_and(|moment| near.contains(&moment))
        });
        let doubted = if is_padded_time(text) { NO_TIME_OF_DAY } else { size(whole) };
        match look(text, whole) {
            Look::Date if !is_near && (text.len() > 8 || !self.has_counts[0]) => {
                self.has_dates = true;
                return Ok(None);
            }
            Look::Doubtful(cause) if self.guess.is_none() && !self.has_counts[doubted] => {
                self.doubted = doubted;
                return Err(TimeError::Doubtful(cause));
            }
            _ if self.has_dates => {
                return Err(TimeError::Invalid(
                    "is no date, though those before it look like dates; if all are counts, \
                     give their unit in a `log` block",
                ));
            }
            _ => {}
        }
        let own_unit = match whole {
            LEAST_EPOCH..9_000_000_000 => 1_000_000_000,
            100_000_000_000_000..100_000_000_000_000_000 => 1000,
            100_000_000_000_000_000.. => 1,
            _ => 1_000_000,
        };
        let unit = self.guess.as_ref().map_or(own_unit, |(unit, _)| *unit);
        if unit != own_unit && whole >= LEAST_EPOCH && !is_near {
            return Err(TimeError::Invalid(
                "seems to count from 1970 in another unit than those before it; \
                 give the column's unit in a `log` block, such as `s`",
            ));
        }
        let moment = number.times(unit).ok_or(OUT_OF_RANGE)?;
        let (half, twice) = (moment / 2, moment.saturating_mul(2));
        let (mut low, mut high) = (half.min(twice), half.max(twice));
        if let Some((_, sure)) = &self.guess {
            (low, high) = (low.min(*sure.start()), high.max(*sure.end()));
        }
        self.guess = Some((unit, low..=high));
        self.has_counts[size(whole)] |= whole != 0;
        Ok(Some(moment))
    }
}

fn size(whole: i64) -> usize {
    usize::from(whole >= LEAST_EPOCH)
}

fn look(text: &str, whole: i64) -> Look {
    let digits = leading_digits(text);
    let is_whole = digits == text.len();
    match digits {
        _ if (30_000..60_000).contains(&whole) => Look::Doubtful(
            "may count milliseconds or, as spreadsheets do, days; give its unit, `ms` or `d`",
        ),
        6 if is_whole && begins_with_date(&format!("20{text}")) => Look::Doubtful(
            "may be a date or count milliseconds; write the year in full, or give the unit `ms`",
        ),
        6 if is_padded_time(text) => Look::Doubtful(
            "may be a time of day or count milliseconds; write it with colons, or give the unit `ms`",
        ),
        10 if is_whole && begins_with_date(text) => Look::Doubtful(
            "may be a date and hour or count seconds; write the minutes too, or give the unit `s`",
        ),
        // As counts from 1970, these would be after 2033, and before 1992.
        10 | 12
            if is_whole && ("20".."70").contains(&&text[..2]) && is_short_date_and_time(text) =>
        {
            Look::Doubtful(
                "may be a date and time or a count; write the year in full, or give its unit",
            )
        }
        18 if is_whole && ("63".."65").contains(&&text[..2]) => Look::Doubtful(
            "may count nanoseconds or the ticks of .NET; write it as a date, or give the unit `ns`",
        ),
        8 if !is_whole
            && begins_with_date(text)
            && matches!(text.len(), 13 | 15)
            && text[8..].starts_with('.') =>
        {
            Look::Doubtful(
                "may be a date and time or count milliseconds; write `T` for its point, or give the unit `ms`",
            )
        }
        8 if is_whole && !begins_with_date(text) && ends_in_year(text) => Look::Doubtful(
            "may be a date or count milliseconds; write the year first, or give the unit `ms`",
        ),
        8 | 12 | 14 | 17 if (is_whole || digits == 14) && begins_with_date(text) => Look::Date,
        _ => Look::Count,
    }
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Of a text that begins with eight digits.
fn begins_with_date(text: &str) -> bool {
    ("1970"..="2099").contains(&&text[..4])
        && ("01"..="12").contains(&&text[4..6])
        && ("01"..="31").contains(&&text[6..8])
}

/// Such as `093000`, which few would write for a count.
fn is_padded_time(text: &str) -> bool {
    text.starts_with('0') && !text.starts_with("00") && is_time_of_day(text)
}

fn is_time_of_day(text: &str) -> bool {
    text.len() == 6
        && leading_digits(text) == 6
        && &text[..2] < "24"
        && &text[2..4] < "60"
        && &text[4..] < "60"
}

/// Such as `2401151030`, with or without seconds.
fn is_short_date_and_time(digits: &str) -> bool {
    !begins_with_date(digits)
        && begins_with_date(&format!("20{digits}"))
        && is_time_of_day(&format!("{:0<6}", &digits[6..]))
}

/// Of eight digits, with the day or the month first.
fn ends_in_year(text: &str) -> bool {
    let (a, b, year) = (&text[..2], &text[2..4], &text[4..]);
    [[year, a, b], [year, b, a]].iter().any(|parts| begins_with_date(&parts.concat()))
}

/// `20240531T143000Z` as `2024-05-31 14:30:00Z`.
pub(crate) fn with_marks(text: &str) -> Option<String> {
    if leading_digits(text) < 8 || !begins_with_date(text) {
        return None;
    }
    let (date, time) = text.split_at(8);
    let time = time.trim_prefix(['T', 't', ' ', '-', '_']);
    let time = match leading_digits(time) {
        4 => format!("{}:{}", &time[..2], &time[2..]),
        6 => format!("{}:{}:{}", &time[..2], &time[2..4], &time[4..]),
        9 => format!("{}:{}:{}.{}", &time[..2], &time[2..4], &time[4..6], &time[6..]),
        _ => time.to_owned(),
    };
    Some(format!("{}-{}-{} {time}", &date[..4], &date[4..6], &date[6..]))
}
