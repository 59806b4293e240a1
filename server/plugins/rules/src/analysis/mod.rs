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

use crate::model::{Expectation, Figures, Item};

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
