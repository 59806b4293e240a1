//! Numbers and durations as they are written in cells.

const SECOND: u64 = 1_000_000_000;
const UNITS: [(&[&str], u64); 7] = [
    (&["ms", "msec", "millis"], SECOND / 1000),
    (&["s", "sec", "secs", "seconds"], SECOND),
    (&["ns", "nanos"], 1),
    (&["us", "µs", "μs", "micros"], 1000),
    (&["min", "mins", "minutes"], 60 * SECOND),
    (&["h", "hr", "hrs", "hours"], 3600 * SECOND),
    (&["d", "days"], 86_400 * SECOND),
];
/// What may stand between thousands, besides a point or a comma.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// What is wrong with a cell that [`is_rounded`].
pub const ROUNDED: &str =
    "has lost its last digits in a spreadsheet; format the column as a number and save it again";

/// Whether a cell is what a spreadsheet leaves of a long number, such as `1.23457E+15`.
#[inline]
pub fn is_rounded(cell: &[u8]) -> bool {
    let [digits @ .., b'E', b'+', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = cell else {
        return false;
    };
    (1..="1.23456".len()).contains(&digits.len())
        && digits.iter().all(|byte| b"0123456789.,".contains(byte))
        && [tens, ones] >= [&b'0', &b'9']
}

/// How many nanoseconds a unit of time has.
pub fn nanoseconds_in(unit: &str) -> Option<u64> {
    let is_it = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(unit));
    UNITS.iter().find(|(names, _)| is_it(names)).map(|(_, scale)| *scale)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark that a number shows its column to use. `1,234` shows nothing.
    pub fn shown_by(cell: &[u8]) -> Option<Self> {
        let number = split_unit(str::from_utf8(cell).ok()?).0;
        let last = number.rfind(['.', ','])?;
        let (before, after) = (&number[..last], &number[last + 1..]);
        let (own, other) = match &number[last..=last] {
            "." => (Self::Point, Self::Comma),
            _ => (Self::Comma, Self::Point),
        };
        if before.contains(own.character()) {
            return Some(other);
        }
        let before = before.trim_start_matches(['+', '-']);
        let may_group =
            after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
        (!may_group).then_some(own)
    }

    fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

fn split_unit(text: &str) -> (&str, &str) {
    let number = text.trim_end_matches(char::is_alphabetic);
    (number.trim_end(), &text[number.len()..])
}

/// Exact to 38 digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    /// `mark` is the column's. With none a point is decimal, and a comma that may be either is an
    /// error. An error follows the number in a sentence.
    pub fn parse(text: &str, mark: Option<DecimalMark>) -> Result<Self, &'static str> {
        const NO_NUMBER: &str = "is not a number";
        let mark = match DecimalMark::shown_by(text.as_bytes()).or(mark) {
            None if text.contains(',') => {
                return Err("may have a decimal comma or one between thousands; write it without");
            }
            mark => mark.unwrap_or(DecimalMark::Point),
        };
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (sign, number) = match number.strip_prefix(['-', '−']) {
            Some(rest) => (-1, rest),
            None => (1, number.trim_prefix('+')),
        };
        let (whole, fraction) = number.split_once(mark.character()).unwrap_or((number, ""));
        let mut groups = whole.split(|it| SPACERS.contains(&it) || it == '.' || it == ',');
        let (first, rest) = (groups.next().unwrap_or_default(), groups.clone());
        let is_grouped = rest.clone().all(|group| (2..=3).contains(&group.len()))
            && rest.clone().next_back().is_none_or(|last| last.len() == 3);
        let mut all =
            first.bytes().chain(groups.flat_map(str::bytes)).chain(fraction.bytes()).peekable();
        if !is_grouped || all.peek().is_none() {
            return Err(NO_NUMBER);
        }
        let mut exponent =
            i32::from(exponent.parse::<i16>().map_err(|_| NO_NUMBER)?) - fraction.len() as i32;
        let mut digits = 0_i128;
        for digit in all {
            let digit = char::from(digit).to_digit(10).ok_or(NO_NUMBER)?;
            // Leaves room to multiply by any unit.
            if digits < 10_i128.pow(23) {
                digits = 10 * digits + i128::from(digit)
            } else {
                exponent += 1
            }
        }
        Ok(Self { digits: sign * digits, exponent })
    }

    /// The nearest whole number to this times `scale`, if that fits.
    pub fn times(self, scale: u64) -> Option<i64> {
        let product = self.digits.checked_mul(scale.into())?;
        let power = 10_i128.checked_pow(self.exponent.unsigned_abs());
        let value = match power {
            _ if self.exponent >= 0 => product.checked_mul(power?)?,
            Some(power) => (product + product.signum() * (power / 2)) / power,
            None => 0,
        };
        value.try_into().ok()
    }

    /// A number with its own unit, if it has one.
    pub(crate) fn with_unit(
        text: &str,
        mark: Option<DecimalMark>,
    ) -> Result<(Self, Option<u64>), &'static str> {
        let (number, unit) = split_unit(text);
        let (number, scale) = (Self::parse(number, mark)?, nanoseconds_in(unit));
        if scale.is_none() && !unit.is_empty() {
            Err("has an unknown unit")
        } else {
            Ok((number, scale))
        }
    }
}

/// The usual case, quickly: digits, perhaps with a point among them, times a `scale`.
#[inline]
pub fn plain_number(cell: &[u8], scale: u64, mark: Option<DecimalMark>) -> Option<i64> {
    let (mut digits, mut point) = (0_u64, None);
    if !(1..=19).contains(&cell.len()) {
        return None;
    }
    for (at, &byte) in cell.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + u64::from(byte - b'0'),
            b'.' if point.is_none() && at > 0 && mark != Some(DecimalMark::Comma) => {
                point = Some(at)
            }
            _ => return None,
        }
    }
    let Some(point) = point else { return digits.checked_mul(scale)?.try_into().ok() };
    let divisor = u128::from(10_u64.pow((cell.len() - point - 1) as u32));
    ((u128::from(digits) * u128::from(scale) + divisor / 2) / divisor).try_into().ok()
}

/// In nanoseconds. A number with no unit of its own counts `unit`s, and `1:02:03.5` is hours,
/// minutes and seconds. An error follows the cell in a sentence.
#[inline]
pub fn parse_duration(
    cell: &[u8],
    unit: u64,
    mark: Option<DecimalMark>,
) -> Result<u64, &'static str> {
    match plain_number(cell, unit, mark) {
        Some(duration) => Ok(duration as u64),
        None => any_duration(&String::from_utf8_lossy(cell), unit, mark),
    }
}

#[cold]
fn any_duration(text: &str, unit: u64, mark: Option<DecimalMark>) -> Result<u64, &'static str> {
    const NO_CLOCK: &str = "is not hours, minutes and seconds, such as 1:02:03.5";
    const TOO_LONG: &str = "is over the longest time, 292 years";
    let count = |number: Decimal, scale| {
        let duration = number.times(scale).ok_or(TOO_LONG)?;
        u64::try_from(duration).map_err(|_| "is negative")
    };
    if let [hours, minutes, seconds] = text.split(':').collect::<Vec<_>>()[..] {
        if hours.starts_with(['-', '−']) {
            return Err("is negative");
        }
        let (days, hours) = split_days(hours.trim_start_matches('+')).ok_or(NO_CLOCK)?;
        let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_whole(days) || !is_whole(minutes) || seconds.starts_with(['-', '−', '+']) {
            return Err(NO_CLOCK);
        }
        let parts = [(days, 86_400), (hours, 3600), (minutes, 60), (seconds, 1)];
        return parts.into_iter().try_fold(0, |sum: u64, (text, scale)| {
            let part = count(Decimal::parse(&text.replace(',', "."), None)?, scale * SECOND)?;
            Some(sum + part).filter(|&sum| sum <= i64::MAX as u64).ok_or(TOO_LONG)
        });
    }
    let (number, own_unit) = Decimal::with_unit(text, mark)?;
    count(number, own_unit.unwrap_or(unit))
}

/// The days and hours in `1.02`, as .NET writes them, and in `1 day, 2`, as Python does.
fn split_days(text: &str) -> Option<(&str, &str)> {
    let (days, hours) = text.split_at(text.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    match split_unit(days.trim_end_matches([',', ' '])) {
        _ if days.is_empty() => Some(("0", hours)),
        (days, "d" | "day" | "days") => Some((days, hours)),
        _ => Some((days.strip_suffix('.').filter(|_| hours.len() == 2)?, hours)),
    }
}
