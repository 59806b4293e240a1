//! The calibrated method: rules that nearly always hold are found in some of the rows, and the
//! others show how many may be broken before a row is suspicious.

mod groups;
mod ranking;
pub(super) mod search;

use std::convert::Infallible;

use fastrand::Rng;
use tacit_engine::jobs::Budget;

pub(super) use self::groups::Groups;
use self::search::Search;
use super::figures::{figures, shortfall};
use super::judge::{Decision, Judge};
use super::{IsWanted, Mined, Stop};
use crate::model::{Criteria, Expectation, Item, Observations, Rows, Rule, Score, Share, Sides};

/// The fewest rows that a rule may rest on.
pub const LEAST_ROWS: u32 = 30;
pub const MAX_GIVEN: usize = 3;
pub const DEFAULT_FALSE_ALARMS: Share = Share::percent(1);
/// One row in so many is held out.
const HOLD_OUT: usize = 4;
/// More would change little: the rarest left side is then in a thousand of the rows for mining.
pub const MAX_SAMPLE: usize = 140_000;

#[derive(Clone, Copy)]
pub struct Calibrated<'a> {
    pub observations: &'a Observations,
    pub sides: &'a Sides,
    pub criteria: Criteria,
    pub false_alarms: Share,
    pub max_given: usize,
    pub top: usize,
    /// Rules that are already there. What they catch counts for no other, and none is given again.
    pub known: &'a [Rule<Item>],
    pub seed: u64,
    pub is_wanted: IsWanted<'a>,
}

#[derive(Debug)]
pub struct Calibration {
    /// Best first.
    pub rules: Vec<Mined>,
    /// How many there were before the best were chosen.
    pub found: usize,
    pub left_sides: usize,
    /// Less than was asked for, if that would have taken too long.
    pub max_given: usize,
    pub threshold: Score,
    pub trial: Trial,
}

/// How the rules did on the rows that were held out.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub rows: usize,
    pub false_alarms: f64,
    /// The share that was suspicious once each had the outputs of another.
    pub caught: f64,
    pub beats_chance: bool,
}

impl Calibrated<'_> {
    pub fn mine(&self) -> Result<Calibration, Stop> {
        let (all, mut random) = (&self.observations.rows, Rng::with_seed(self.seed));
        let mut order = Vec::from_iter(0..all.len() as u32);
        random.shuffle(&mut order);
        order.truncate(MAX_SAMPLE);
        let (held_out, training) = order.split_at(order.len() / HOLD_OUT);
        let [held_out, training] = [held_out, training]
            .map(|part| Rows::from_iter(part.iter().map(|&index| all.get(index as usize))));

        let groups = &Groups::of(self.observations);
        let (thresholds, sides, is_wanted) =
            (self.criteria.thresholds(), self.sides, self.is_wanted);
        let search = Search { rows: &training, sides, groups, thresholds, is_wanted };
        let found = search.rules(self.max_given)?;
        let (count, mixed) =
            (found.rules.len(), groups.mix(&training, sides, ranking::ROWS, &mut random));
        // Some to spare, in the place of those that the other rows refute.
        let wanted = self.top.saturating_mul(2).saturating_add(16);
        let mut rules = self.borne_out(ranking::best(
            found.rules,
            self.known,
            &mixed,
            self.observations.universe(),
            wanted,
        ));
        rules.truncate(self.top);

        let expectations = Vec::from_iter(rules.iter().map(|mined| mined.expectation.clone()));
        let (threshold, trial) = self.calibrate(
            &expectations,
            &held_out,
            &groups.mix(&held_out, sides, held_out.len(), &mut random),
        );
        Ok(Calibration {
            rules,
            found: count,
            left_sides: found.left_sides,
            max_given: found.max_given,
            threshold,
            trial,
        })
    }

    /// With their figures on all the rows, and without those that would be stale at once.
    fn borne_out(&self, mut rules: Vec<Mined>) -> Vec<Mined> {
        let plain = Vec::from_iter(rules.iter().map(|mined| &mined.expectation.rule));
        let (rows, universe) = (&self.observations.rows, self.observations.universe());
        let all = figures(rows, universe, &plain, &mut Budget::new(u64::MAX)).unwrap_or_default();
        rules.iter_mut().zip(all).for_each(|(mined, figures)| mined.figures = figures);
        rules
            .retain(|mined| shortfall(&mined.expectation, mined.figures, &self.criteria).is_none());
        rules
    }

    fn calibrate(
        &self,
        expectations: &[Expectation<Item>],
        real: &Rows,
        mixed: &Rows,
    ) -> (Score, Trial) {
        let (universe, decision) =
            (self.observations.universe(), Decision::Above(Score::default()));
        let [mut real, mixed] = [real, mixed].map(|rows| {
            let mut scores = Vec::new();
            let Ok(()) = Judge { expectations, universe, stimuli: None, decision }.judge(
                rows,
                |_, judgement| {
                    scores.push(judgement.score);
                    Ok::<_, Infallible>(())
                },
            );
            scores
        });
        real.sort_unstable();
        // A new row is as likely to fall into one gap between these scores as into any other.
        let below = self.false_alarms.complement().of(real.len() as u64 + 1) as usize;
        let threshold = real[..below.min(real.len())].last().copied().unwrap_or_default();
        let rows = real.len().max(1) as f64;
        let [false_alarms, caught] = [&real, &mixed]
            .map(|scores| scores.iter().filter(|&&score| score > threshold).count() as f64 / rows);
        // To be of use, they must flag mixed-up rows twice as often as real ones, beyond doubt.
        let chance = false_alarms.max(self.false_alarms.to_f64());
        let useful = (2.0 * chance).min(chance.midpoint(1.0));
        let beats_chance = caught > useful + 3.0 * (useful * (1.0 - useful) / rows).sqrt();
        (threshold, Trial { rows: real.len(), false_alarms, caught, beats_chance })
    }
}
