//! Durations in whole nanoseconds, and closed intervals of them.

use std::fmt;
use std::ops::Add;

use serde::{Serialize, Serializer};

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1000 * MILLISECOND;
const UNITS: [(&str, u64); 9] = [
    ("d", 86_400 * SECOND),
    ("h", 3600 * SECOND),
    ("min", 60 * SECOND),
    ("s", SECOND),
    ("ms", MILLISECOND),
    ("", MILLISECOND),
    ("us", 1000),
    ("µs", 1000),
    ("ns", 1),
];

/// Sums stop at [`Time::INFINITE`]. That is far above [`Time::LONGEST`], so comparing a sum with
/// a written time is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

impl Time {
    pub const ZERO: Self = Self(0);
    pub const MILLISECOND: Self = Self(MILLISECOND);
    /// The longest time that can be written.
    pub const LONGEST: Self = Self(100_000 * 86_400 * SECOND);
    pub const INFINITE: Self = Self(u64::MAX);

    /// Reads a decimal that touches an optional unit. An error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let Some(&(_, scale)) = UNITS.iter().find(|(name, _)| *name == unit) else {
            return Err(format!("`{unit}` is not a unit of time\nUse ns, us, ms, s, min, h or d."));
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.trim_end_matches('0');
        let too_long = || format!("this is over the longest time, {}", Self::LONGEST);
        let too_fine = || "this is not a whole number of nanoseconds".to_owned();

        let divisor = 10_u128.checked_pow(fraction.len() as u32).filter(|_| fraction.len() <= 18);
        let divisor = divisor.ok_or_else(too_fine)?;
        let digits = format!("0{whole}{fraction}").parse::<u128>().ok();
        let scaled =
            digits.and_then(|digits| digits.checked_mul(scale.into())).ok_or_else(too_long)?;
        if scaled % divisor != 0 {
            return Err(too_fine());
        }
        let time = u64::try_from(scaled / divisor).ok().map(Self);
        time.filter(|&time| time <= Self::LONGEST).ok_or_else(too_long)
    }

    pub fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }

    /// A longer time that takes no more digits to write.
    pub fn just_above(self) -> Self {
        self + Self(
            [MILLISECOND, 1000].into_iter().find(|unit| self.0.is_multiple_of(*unit)).unwrap_or(1),
        )
    }

    /// The difference, or zero if `other` is longer. Infinity stays infinite.
    pub fn less(self, other: Self) -> Self {
        if self == Self::INFINITE { self } else { Self(self.0.saturating_sub(other.0)) }
    }

    /// For sentences, where milliseconds need their unit.
    pub fn in_words(self) -> String {
        if self.0 < SECOND { format!("{self}ms") } else { self.to_string() }
    }
}

/// Milliseconds, with `null` for infinity.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::INFINITE => serializer.serialize_none(),
            Self(time) if time.is_multiple_of(MILLISECOND) => {
                serializer.serialize_u64(time / MILLISECOND)
            }
            Self(time) => serializer.serialize_f64(time as f64 / MILLISECOND as f64),
        }
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// As source text.
impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::INFINITE {
            return formatter.write_str("inf");
        }
        let whole_unit =
            UNITS[..3].iter().find(|(_, scale)| self.0 > 0 && self.0.is_multiple_of(*scale));
        let decimal_unit = if self.0 >= SECOND { ("s", SECOND) } else { ("", MILLISECOND) };
        let (unit, scale) = whole_unit.copied().unwrap_or(decimal_unit);
        let fraction = format!(".{:01$}", self.0 % scale, scale.ilog10() as usize);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        write!(formatter, "{}{fraction}{unit}", self.0 / scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    pub low: Time,
    pub high: Time,
}

impl Interval {
    pub const ANY: Self = Self { low: Time::ZERO, high: Time::INFINITE };
    pub const ZERO: Self = Self::exactly(Time::ZERO);

    pub const fn exactly(time: Time) -> Self {
        Self { low: time, high: time }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        (common.low <= common.high).then_some(common)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What is left below and above `other`.
    pub fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let below = other.low.0.checked_sub(1).map(|high| Self { high: Time(high), ..Self::ANY });
        let above = other.high.0.checked_add(1).map(|low| Self { low: Time(low), ..Self::ANY });
        below.into_iter().chain(above).filter_map(move |side| self.intersection(side))
    }

    pub fn width(self) -> Time {
        self.high.less(self.low)
    }

    /// The smallest interval that holds this one and can be written.
    pub fn writable(self) -> Self {
        let high = if self.high > Time::LONGEST { Time::INFINITE } else { self.high };
        Self { low: self.low.min(Time::LONGEST), high }
    }

    /// Moves each end outwards by a share of itself.
    pub fn widened(self, share: f64) -> Self {
        let margin = |time: Time| Time((time.0 as f64 * share).round() as u64);
        Self { low: self.low.less(margin(self.low)), high: self.high + margin(self.high) }
            .writable()
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// As source text.
impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.low == self.high {
            write!(formatter, "{}", self.low)
        } else {
            write!(formatter, "[{}, {}]", self.low, self.high)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_and_print_as_written() {
        let sum = Time::parse("0.1").unwrap() + Time::parse("0.2").unwrap();
        assert_eq!(sum, Time::parse("300us").unwrap());
        for text in ["0", "0.5", "0.000001", "300", "1.5s", "90s", "2min", "1h", "100000d"] {
            assert_eq!(Time::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn times_that_cannot_be_held_are_refused() {
        assert!(Time::parse("0.5ns").unwrap_err().contains("whole number"));
        assert!(Time::parse("100001d").unwrap_err().contains("longest"));
        assert!(Time::parse(&"9".repeat(50)).unwrap_err().contains("longest"));
        assert!(Time::parse("3sec").unwrap_err().contains("`sec` is not a unit"));
    }
}
