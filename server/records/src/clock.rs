//! Moments as they are written in cells, as nanoseconds since 1970. With no zone they are in UTC.

use jiff::civil::{Date, date};

use crate::bare::{Bare, with_marks};
use crate::number::plain_number;
use crate::{Decimal, DecimalMark};

const SECOND: i64 = 1_000_000_000;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAY: u64 = 86_400;
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// How a date that ends in its year begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeError {
    /// Such as `01/02/2024`, while the [`Clock`] has no order.
    Ambiguous,
    /// Such as `45306`, which may be a date, while the [`Clock`] knows of no count. With the cause.
    Doubtful(&'static str),
    /// It follows the cell in a sentence.
    Invalid(&'static str),
}

const NO_TIME: TimeError =
    TimeError::Invalid("is not a date and time, such as 2024-05-31 14:30:00");
const NAMED_ZONE: TimeError = TimeError::Invalid(
    "has the name of a time zone, which can mean several offsets; write the offset, such as +01:00",
);
pub(crate) const OUT_OF_RANGE: TimeError =
    TimeError::Invalid("is not between the years 1678 and 2261");

/// In ISO 8601 and UTC.
pub fn moment_text(moment: i64) -> String {
    jiff::Timestamp::from_nanosecond(moment.into()).map_or_default(|it| it.to_string())
}

/// Reads the moments of one column.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// The nanoseconds that a bare number counts. With none, the first number decides: one that
    /// is near today in seconds, microseconds or nanoseconds is that, and any other milliseconds.
    pub unit: Option<u64>,
    pub mark: Option<DecimalMark>,
    /// The first date that can be read only one way sets it.
    pub order: Option<DateOrder>,
    /// The last time that began with its year, up to its minute, and that in seconds.
    last_minute: Option<([u8; 16], i64)>,
    bare: Bare,
    short_years: ShortYears,
    has_spelt_dates: bool,
}

/// What dates such as `24/01/15` have told of where their year is.
#[derive(Clone, Copy, Debug, Default)]
enum ShortYears {
    #[default]
    Unseen,
    /// The first such date in seconds, with its year last and with its year first.
    Open(i64, i64),
    Last,
}

impl Clock {
    /// For the same column in the next file, which may have another unit, mark and order.
    pub fn for_next_file(&self) -> Self {
        Self { bare: self.bare.for_next_file(), short_years: self.short_years, ..Self::default() }
    }

    /// Learns from a cell that lies ahead whether bare numbers are counts. Says whether that
    /// settles the last [`TimeError::Doubtful`].
    pub fn look_for_count(&mut self, cell: &[u8]) -> bool {
        let text = String::from_utf8_lossy(cell);
        Decimal::parse(&text, self.mark).is_ok_and(|number| self.bare.look_for_count(&text, number))
    }

    /// Whether it has read a bare number as a count.
    pub fn is_counting(&self) -> bool {
        self.bare.guess.is_some()
    }

    /// Whether some count is too small to be from 1970.
    pub fn has_small_counts(&self) -> bool {
        self.bare.guess.as_ref().is_some_and(|(_, sure)| *sure.start() < 365 * DAY as i64 * SECOND)
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<i64, TimeError> {
        let quick = match (&self.last_minute, self.unit, &self.bare.guess) {
            (None, Some(unit), _) => plain_number(cell, unit, self.mark),
            (None, None, Some((unit, sure))) => {
                plain_number(cell, *unit, self.mark).filter(|moment| sure.contains(moment))
            }
            _ => self.standard(cell),
        };
        quick.map_or_else(|| self.any(&String::from_utf8_lossy(cell)), Ok)
    }

    /// The usual case, quickly: `2024-05-31T14:30:00.123Z`, with any marks in the date.
    #[inline]
    fn standard(&mut self, cell: &[u8]) -> Option<i64> {
        let (minute, rest) = cell.split_first_chunk()?;
        let (&[b':', s0, s1], mut rest) = rest.split_first_chunk()? else { return None };
        let minute = match &self.last_minute {
            Some((last, seconds)) if last == minute => *seconds,
            _ => self.new_minute(minute)?,
        };
        let mut nanoseconds = 0;
        if let [b'.' | b',', digits @ ..] = rest {
            (nanoseconds, rest) = fraction(digits);
        }
        let offset = match *rest {
            [] | [b'Z'] => 0,
            [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] => {
                seconds_of(pair(h0, h1)?, pair(m0, m1)?, 0)? * if sign == b'+' { 1 } else { -1 }
            }
            _ => return None,
        };
        moment(minute + seconds_of(0, 0, pair(s0, s1)?)? - offset, nanoseconds)
    }

    fn new_minute(&mut self, text: &[u8; 16]) -> Option<i64> {
        let [b'-' | b'/' | b'.', b'-' | b'/' | b'.', b'T' | b' ', b':'] =
            [4, 7, 10, 13].map(|at| text[at])
        else {
            return None;
        };
        let at = |at: usize| pair(text[at], text[at + 1]);
        let seconds =
            midnight(100 * at(0)? + at(2)?, at(5)?, at(8)?)? + seconds_of(at(11)?, at(14)?, 0)?;
        Some(self.last_minute.insert((*text, seconds)).1)
    }

    #[cold]
    fn any(&mut self, text: &str) -> Result<i64, TimeError> {
        if let Ok((number, own_unit)) = Decimal::with_unit(text, self.mark) {
            if crate::is_rounded(text.as_bytes()) {
                return Err(TimeError::Invalid(crate::ROUNDED));
            }
            if let Some(unit) = own_unit.or(self.unit) {
                return number.times(unit).ok_or(OUT_OF_RANGE);
            }
            if let Some(moment) = self.bare.moment(text, number)? {
                return self.unless_mixed(moment);
            }
        }
        let moment = self.spelt(&with_marks(text).as_deref().unwrap_or(text).to_lowercase())?;
        self.has_spelt_dates = true;
        self.unless_mixed(moment)
    }

    /// A small number among dates, such as 0, stands for a missing one and not for 1970.
    fn unless_mixed(&self, moment: i64) -> Result<i64, TimeError> {
        match self.has_small_counts() && (self.has_spelt_dates || self.last_minute.is_some()) {
            true => Err(TimeError::Invalid(
                "makes the column a mix of dates and small numbers; fill in or remove the rows that have no date",
            )),
            false => Ok(moment),
        }
    }

    fn spelt(&mut self, text: &str) -> Result<i64, TimeError> {
        // The time of day begins with the one or two digits before the colon that follows the hour.
        let hour = text.match_indices(':').find_map(|(colon, _)| {
            let start = text[..colon].trim_end_matches(|it: char| it.is_ascii_digit()).len();
            (1..=2).contains(&(colon - start)).then_some(start)
        });
        let (day, time) = text.split_at(hour.unwrap_or(text.len()));
        let (seconds, nanoseconds, year) = time_of_day(time)?;
        moment(self.day(&format!("{day} {year}"))? + seconds, nanoseconds).ok_or(OUT_OF_RANGE)
    }

    fn day(&mut self, text: &str) -> Result<i64, TimeError> {
        let mut month = None;
        for word in text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()) {
            let place = |names: &[&str]| names.iter().position(|name| word.starts_with(name));
            month = month.or(place(&MONTHS));
            let is_filler = ["t", "at", "st", "nd", "rd", "th"].contains(&word);
            if place(&MONTHS).or(place(&WEEKDAYS)).is_none() && !is_filler {
                return Err(NO_TIME);
            }
        }
        let numbers: Vec<_> =
            text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let value = |digits: &str| digits.parse::<i16>().map(i64::from).map_err(|_| NO_TIME);
        let year = |digits: &str| match value(digits)? {
            year @ 0..69 if digits.len() == 2 => Ok(2000 + year),
            year if digits.len() == 2 => Ok(1900 + year),
            year => Ok(year),
        };
        let is_short = month.is_none() && numbers.iter().all(|digits| digits.len() <= 2);
        let with_year_first = match numbers[..] {
            [first, month, day] if is_short && first.len() == 2 => {
                midnight(year(first)?, value(month)?, value(day)?)
            }
            _ => None,
        };
        let (year, month, day) = match (month.map(|index| index as i64 + 1), &numbers[..]) {
            (Some(month), &[first, day]) if first.len() == 4 => (year(first)?, month, value(day)?),
            (Some(month), &[day, last]) => (year(last)?, month, value(day)?),
            (None, &[first, month, day]) if first.len() == 4 => {
                (year(first)?, value(month)?, value(day)?)
            }
            (None, &[first, second, last]) => {
                let (first, second) = (value(first)?, value(second)?);
                let shown = match (first, second) {
                    (13.., _) => Some(DateOrder::DayFirst),
                    (_, 13..) => Some(DateOrder::MonthFirst),
                    _ => text.contains('.').then_some(DateOrder::DayFirst),
                };
                self.order = self.order.or(shown);
                match self.order {
                    Some(DateOrder::DayFirst) => (year(last)?, second, first),
                    None if first != second => return Err(TimeError::Ambiguous),
                    _ => (year(last)?, first, second),
                }
            }
            (None, []) => return Err(TimeError::Invalid("has no date")),
            _ => return Err(NO_TIME),
        };
        let seconds =
            midnight(year, month, day).ok_or(TimeError::Invalid("is not a day of the calendar"))?;
        if is_short {
            self.short_years.weigh(seconds, with_year_first)?;
        }
        Ok(seconds)
    }
}

impl ShortYears {
    /// The dates of a log lie close together. While there is only one, its place does not matter.
    fn weigh(&mut self, year_last: i64, year_first: Option<i64>) -> Result<(), TimeError> {
        match (*self, year_first) {
            (Self::Last, _) | (_, None) => *self = Self::Last,
            (Self::Unseen, Some(year_first)) => *self = Self::Open(year_last, year_first),
            (Self::Open(earlier_last, earlier_first), Some(year_first)) => {
                let gaps = [year_last.abs_diff(earlier_last), year_first.abs_diff(earlier_first)];
                // Months differ in length, so a few days tell nothing.
                if gaps[0] > gaps[1] + 7 * DAY {
                    return Err(TimeError::Invalid(
                        "may begin or end with its year; write the year with four digits",
                    ));
                } else if gaps[1] > gaps[0] + 7 * DAY {
                    *self = Self::Last;
                }
            }
        }
        Ok(())
    }
}

/// The seconds after midnight in UTC and their fraction, and a year that may follow the time.
fn time_of_day(text: &str) -> Result<(i64, i64, &str), TimeError> {
    let end = text.find(|it: char| !it.is_ascii_digit() && it != ':').unwrap_or(text.len());
    let parts: Vec<_> = text[..end]
        .split_terminator(':')
        .map(|it| it.parse::<u8>().map_err(|_| NO_TIME))
        .collect::<Result<_, _>>()?;
    let part = |index: usize| parts.get(index).copied().map_or(0, i64::from);
    let (mut hour, mut nanoseconds, mut rest) = (part(0), 0, &text[end..]);
    if let Some(digits) = rest.strip_prefix(['.', ',']) {
        let after;
        (nanoseconds, after) = fraction(digits.as_bytes());
        rest = &digits[digits.len() - after.len()..];
    }
    let (mut offset, mut year) = (None, "");
    // After an offset, a zone in brackets adds nothing.
    let (rest, bracketed) = rest.split_once(['[', '(']).unwrap_or((rest, ""));
    for word in rest.split_whitespace() {
        match word.trim_end_matches(']').trim_start_matches("utc").trim_start_matches("gmt") {
            "" if word == "]" => {}
            "" | "z" => offset = offset.or(Some(0)),
            half @ ("am" | "pm") if (1..=12).contains(&hour) => {
                hour = hour % 12 + if half == "pm" { 12 } else { 0 }
            }
            zone if zone.starts_with(['+', '-']) => {
                let digits = zone[1..].replace(':', "");
                let number = i64::from(digits.parse::<u16>().map_err(|_| NO_TIME)?);
                let (hours, minutes) =
                    if digits.len() > 2 { (number / 100, number % 100) } else { (number, 0) };
                let sign = if zone.starts_with('+') { 1 } else { -1 };
                offset = Some(sign * seconds_of(hours, minutes, 0).ok_or(NO_TIME)?);
            }
            digits if digits.len() == 4 && digits.parse::<u16>().is_ok() => year = digits,
            // Go writes the zone's name after its offset, and then its monotonic clock.
            name if offset.is_some() && (is_zone(name) || name.starts_with("m=")) => {}
            name if is_zone(name) => return Err(NAMED_ZONE),
            _ => return Err(NO_TIME),
        }
    }
    let bracketed = bracketed.trim_end_matches([']', ')']);
    if offset.is_none() && !bracketed.is_empty() {
        let zone = bracketed.trim_start_matches("etc/").replace(['[', '('], " ");
        offset = Some(-time_of_day(&format!("0:00 {zone}"))?.0);
    }
    let seconds = seconds_of(hour, part(1), part(2)).filter(|_| parts.len() <= 3).ok_or(NO_TIME)?;
    Ok((seconds - offset.unwrap_or(0), nanoseconds, year))
}

fn is_zone(word: &str) -> bool {
    word.len() > 2 && word.bytes().all(|it| it.is_ascii_alphabetic() || b"/_".contains(&it))
}

#[inline]
fn pair(tens: u8, ones: u8) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| i64::from(10 * tens + ones))
}

/// The nanoseconds that the digits at the start stand for, and what follows them.
#[inline]
fn fraction(mut text: &[u8]) -> (i64, &[u8]) {
    const PLACES: [i64; 9] =
        [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
    let (mut nanoseconds, mut places) = (0, PLACES.iter());
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        nanoseconds += i64::from(digit - b'0') * places.next().unwrap_or(&0);
        text = rest;
    }
    (nanoseconds, text)
}

#[inline]
fn seconds_of(hour: i64, minute: i64, second: i64) -> Option<i64> {
    (hour <= 24 && minute < 60 && second <= 60).then_some(3600 * hour + 60 * minute + second)
}

fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let day =
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(day.duration_since(date(1970, 1, 1)).as_secs())
}

#[inline]
fn moment(seconds: i64, nanoseconds: i64) -> Option<i64> {
    seconds.checked_mul(SECOND)?.checked_add(nanoseconds)
}
