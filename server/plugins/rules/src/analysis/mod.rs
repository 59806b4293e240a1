//! Pure functions of observations and rules.

pub mod advice;
mod bits;
pub mod calibrated;
pub mod classic;
pub mod figures;
pub mod itemsets;
pub mod judge;
#[cfg(test)]
mod twin;

use crate::model::{Expectation, Figures, Item, Score};

/// Asked now and then, from any thread. Work stops once it says no.
pub type IsWanted<'a> = &'a (dyn Fn() -> bool + Sync);

/// Why mining gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TooManyItemsets(u64),
    TooManyRules(u64),
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Mined {
    pub expectation: Expectation<Item>,
    /// On all the rows.
    pub figures: Figures,
    /// The share of mixed-up rows that break this rule and none before it, if that was measured.
    pub gain: Option<f64>,
}

/// Mined rules with their sides by number. Many rules have few sides, and each is spelt only once.
pub trait Numbered {
    fn rules(&self) -> impl ExactSizeIterator<Item = NumberedRule>;

    fn side(&self, number: usize) -> Vec<Item>;
}

#[derive(Clone, Copy)]
pub struct NumberedRule {
    /// The left and the right.
    pub sides: [usize; 2],
    pub is_negative: bool,
    pub weight: Option<Score>,
    pub figures: Figures,
}

impl Numbered for Vec<Mined> {
    fn rules(&self) -> impl ExactSizeIterator<Item = NumberedRule> {
        self.iter().enumerate().map(|(index, Mined { expectation, figures, .. })| NumberedRule {
            sides: [2 * index, 2 * index + 1],
            is_negative: expectation.rule.is_negative,
            weight: expectation.weight,
            figures: *figures,
        })
    }

    fn side(&self, number: usize) -> Vec<Item> {
        let rule = &self[number / 2].expectation.rule;
        [&rule.given, &rule.then][number % 2].clone()
    }
}
