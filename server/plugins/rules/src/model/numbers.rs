//! The numbers in a rules file. Shares and scores are decimal, so they compare exactly.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use tacit_records::Decimal;

fn scaled(text: &str, scale: u64) -> Option<u64> {
    // `1,500` is more likely a slip than either of the numbers that it could be.
    let number = Decimal::parse(text, None).ok().filter(|_| !text.contains(','))?;
    number.times(scale)?.try_into().ok()
}

fn write_scaled(formatter: &mut fmt::Formatter<'_>, value: u64, scale: u64) -> fmt::Result {
    let text = format!("{}.{:02$}", value / scale, value % scale, scale.ilog10() as usize);
    formatter.write_str(text.trim_end_matches('0').trim_end_matches('.'))
}

/// From 0 to 1, to 18 places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Share(u64);

impl Share {
    const ONE: u64 = 10_u64.pow(18);

    pub const fn millionths(count: u64) -> Self {
        Self(count * (Self::ONE / 1_000_000))
    }

    pub const fn percent(count: u64) -> Self {
        Self::millionths(count * 10_000)
    }

    /// The least whole number that is at least this share of a total.
    pub fn of(self, total: u64) -> u64 {
        (u128::from(self.0) * u128::from(total)).div_ceil(Self::ONE.into()) as u64
    }

    /// The greatest total of which a part is at least this share.
    pub fn greatest_total(self, part: u32) -> u32 {
        let total = (u128::from(part) * u128::from(Self::ONE)).checked_div(self.0.into());
        total.and_then(|total| total.try_into().ok()).unwrap_or(u32::MAX)
    }

    pub fn complement(self) -> Self {
        Self(Self::ONE - self.0)
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE as f64
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let value = match text.strip_suffix('%') {
            Some(percent) => scaled(percent, Self::ONE / 100),
            None => scaled(text, Self::ONE),
        };
        let share = value.filter(|&value| value <= Self::ONE).map(Self);
        share.ok_or("expected a share from 0 to 1, such as 0.05 or 5%")
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_scaled(formatter, self.0, Self::ONE)
    }
}

/// A rule's weight or a sum of them, to 6 places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(u64);

impl Score {
    const ONE: u64 = 1_000_000;

    pub fn to_nearest_tenth(value: f64) -> Self {
        Self((value * 10.0).round() as u64 * (Self::ONE / 10))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE as f64
    }
}

impl FromStr for Score {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        scaled(text, Self::ONE).map(Self).ok_or("expected a number from 0 up, such as 5.1")
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_scaled(formatter, self.0, Self::ONE)
    }
}

/// The greatest number that counts as `low` in its column. It is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut(pub f64);

impl Cut {
    pub const SIDES: [&str; 2] = ["low", "high"];

    pub fn side_of(self, number: f64) -> usize {
        usize::from(number > self.0)
    }
}

impl Hash for Cut {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl FromStr for Cut {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Self).ok_or("expected a number, such as 42 or -0.5")
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_exact_where_floats_are_not() {
        let share: Share = "0.28".parse().unwrap();
        assert!((0.28_f64 * 25.0).ceil() > 7.0);
        assert_eq!((share.of(25), share.greatest_total(7)), (7, 25));
        assert_eq!("28%".parse(), Ok(share));
        assert_eq!(
            [share, Share::percent(100), Share::percent(0)].map(|it| it.to_string()),
            ["0.28", "1", "0"]
        );
        for wrong in ["5", "-0.1", "0,5", "", "nan", "101%"] {
            assert!(wrong.parse::<Share>().is_err(), "{wrong}");
        }
        assert_eq!("100".parse::<Score>().unwrap().to_string(), "100");
    }
}
