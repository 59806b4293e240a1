//! A rule, and how it fares on some observations.

use super::Score;

/// Its items are names, or their numbers in some observations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule<I = String> {
    pub given: Vec<I>,
    pub then: Vec<I>,
    /// Whether `then` must not be there in full.
    pub is_negative: bool,
}

impl<I> Rule<I> {
    pub fn items(&self) -> impl Iterator<Item = &I> + Clone {
        self.given.iter().chain(&self.then)
    }

    /// Each side comes out in order and with no repeats, so that equal rules compare equal.
    pub fn map<J: Ord>(&self, convert: impl Fn(&I) -> J) -> Rule<J> {
        let [given, then] = [&self.given, &self.then].map(|side| {
            let mut side = Vec::from_iter(side.iter().map(&convert));
            side.sort_unstable();
            side.dedup();
            side
        });
        Rule { given, then, is_negative: self.is_negative }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expectation<I = String> {
    pub rule: Rule<I>,
    /// With none, breaking it is suspicious whatever the threshold.
    pub weight: Option<Score>,
}

/// How many rows there are, and how many have a rule's left side, its right side and both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Figures {
    pub rows: u32,
    pub given: u32,
    pub then: u32,
    pub both: u32,
}

impl Figures {
    /// The leverage, times the square of the number of rows.
    #[inline]
    pub fn excess(self) -> i64 {
        i64::from(self.rows) * i64::from(self.both) - i64::from(self.given) * i64::from(self.then)
    }

    /// For the absence of the right side, if the rule is negative. `both` then counts the rows
    /// that keep the rule.
    pub fn as_stated(self, is_negative: bool) -> Self {
        match is_negative {
            true => Self { then: self.rows - self.then, both: self.given - self.both, ..self },
            false => self,
        }
    }

    pub fn exceptions(self) -> u32 {
        self.given - self.both
    }

    pub fn support(self) -> f64 {
        f64::from(self.both) / f64::from(self.rows.max(1))
    }

    pub fn confidence(self) -> f64 {
        f64::from(self.both) / f64::from(self.given.max(1))
    }

    pub fn leverage(self) -> f64 {
        self.excess() as f64 / f64::from(self.rows.max(1)).powi(2)
    }
}
