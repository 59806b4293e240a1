//! How rules fare on observations, and whether those still bear them out.

use tacit_engine::jobs::{Budget, Exhausted};

use super::bits::{Matrix, Slots, count_common};
use crate::model::{Criteria, Expectation, Figures, Item, Method, Rows, Rule, Share};

/// What is asked of a rule that has no weight, in a file that names no confidence.
const WRITTEN_CONFIDENCE: Share = Share::percent(90);
/// Exceptions count once a sound rule would have as many less than once in 10,000 times.
const LEAST_SURPRISE: f64 = 9.2;

pub fn figures(
    rows: &Rows,
    universe: usize,
    rules: &[&Rule<Item>],
    budget: &mut Budget,
) -> Result<Vec<Figures>, Exhausted> {
    let slots = Slots::of_rules(universe, rules.iter().copied());
    let mut all = vec![Figures { rows: rows.len() as u32, ..Figures::default() }; rules.len()];
    let (mut given, mut then) = (Vec::new(), Vec::new());
    for start in (0..rows.len()).step_by(slots.rows_at_once()).filter(|_| !rules.is_empty()) {
        let part = (start..rows.len()).take(slots.rows_at_once()).map(|index| rows.get(index));
        budget.spend(part.len() * rows.cells.len() / rows.len() / 3)?;
        let matrix = Matrix::new(&slots, part);
        for (rule, figures) in rules.iter().zip(&mut all) {
            budget.spend(10 + matrix.all.len() / 4)?;
            matrix.rows_with(&rule.given, &mut given);
            matrix.rows_with(&rule.then, &mut then);
            figures.given += count_common(&given, &given);
            figures.then += count_common(&then, &then);
            figures.both += count_common(&given, &then);
        }
    }
    Ok(all)
}

/// What a stale rule falls short of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    NeverApplies,
    Support(Share),
    Confidence(Share),
    /// In size or in sign.
    Leverage(Share),
}

pub fn shortfall<I>(
    expectation: &Expectation<I>,
    figures: Figures,
    criteria: &Criteria,
) -> Option<Shortfall> {
    let (thresholds, rows) = (criteria.thresholds(), figures.rows as usize);
    let stated = figures.as_stated(expectation.rule.is_negative);
    if figures.given == 0 {
        return Some(Shortfall::NeverApplies);
    }
    if criteria.method == Method::Calibrated {
        let is_written = expectation.weight.is_none() && criteria.confidence.is_none();
        let confidence = if is_written { WRITTEN_CONFIDENCE } else { thresholds.confidence };
        return is_clearly_below(stated, confidence).then_some(Shortfall::Confidence(confidence));
    }
    if stated.excess() < thresholds.least_excess(rows).max(1) as i64 {
        Some(Shortfall::Leverage(thresholds.leverage))
    } else if expectation.rule.is_negative {
        // What it forbids has to be frequent only to be found. Growing rare bears it out.
        None
    } else if figures.given > thresholds.confidence.greatest_total(figures.both) {
        Some(Shortfall::Confidence(thresholds.confidence))
    } else {
        (figures.both < thresholds.least_count(rows))
            .then_some(Shortfall::Support(thresholds.support))
    }
}

/// Below it by more than chance explains, by Chernoff's bound, or wrong as often as right.
fn is_clearly_below(stated: Figures, confidence: Share) -> bool {
    let part = |count: u32, share: Share| match f64::from(count) {
        0.0 => 0.0,
        count => count * (count / (f64::from(stated.given) * share.to_f64())).ln(),
    };
    let surprise =
        part(stated.both, confidence) + part(stated.exceptions(), confidence.complement());
    stated.given > confidence.greatest_total(stated.both)
        && (surprise > LEAST_SURPRISE || stated.exceptions() >= stated.both)
}
