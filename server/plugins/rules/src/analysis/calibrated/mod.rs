//! The calibrated method: rules that nearly always hold are found in some of the rows, and the
//! others show how many may be broken before a row is suspicious.

mod groups;
mod ranking;
pub(super) mod search;

use std::convert::Infallible;

use fastrand::Rng;
use tacit_engine::jobs::Budget;

pub(super) use self::groups::Groups;
use self::search::{Found, Search};
use super::figures::{figures, shortfall};
use super::judge::{Decision, Judge};
use super::{IsWanted, Mined, Stop};
use crate::model::{Criteria, Item, Observations, Rows, Rule, Score, Share, Sides};

/// The fewest rows that a rule may rest on.
pub const LEAST_ROWS: u32 = 30;
pub const MAX_GIVEN: usize = 3;
pub const DEFAULT_FALSE_ALARMS: Share = Share::percent(1);
/// One row in so many is held out.
const FOLDS: usize = 5;
/// With so many rows, holding some out for good costs next to nothing.
const PLENTY: usize = 30_000;
/// More would change little: the rarest left side is then in a thousand of them.
const MAX_TRAINING: usize = 100_000;
const MAX_HELD_OUT: usize = 50_000;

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
    /// The rules alone, with no threshold.
    pub fn suggest(&self) -> Result<Vec<Mined>, Stop> {
        let (groups, random) = (&Groups::of(self.observations), &mut Rng::with_seed(self.seed));
        let order = self.shuffled(random);
        let training = self.rows(order.iter().take(MAX_TRAINING));
        Ok(self.borne_out(self.best(&training, 1.0, groups, random)?.rules))
    }

    /// With plenty of rows, those that were not mined are held out. With fewer, all are mined, and
    /// each part is held out in turn from a mining of the others.
    pub fn mine(&self) -> Result<Calibration, Stop> {
        let (groups, random) = (&Groups::of(self.observations), &mut Rng::with_seed(self.seed));
        let order = self.shuffled(random);
        let is_plenty = order.len() >= PLENTY;
        let (training, rest) = order.split_at(if is_plenty {
            MAX_TRAINING.min(order.len() - order.len() / FOLDS)
        } else {
            order.len()
        });
        let mut found = self.best(&self.rows(training.iter()), 1.0, groups, random)?;
        found.rules = self.borne_out(found.rules);

        let mut scores = [Vec::new(), Vec::new()];
        if is_plenty {
            self.score(
                &found.rules,
                &self.rows(rest.iter().take(MAX_HELD_OUT)),
                groups,
                random,
                &mut scores,
            );
        }
        for fold in (0..FOLDS).filter(|_| !is_plenty) {
            let [start, end] = [fold, fold + 1].map(|fold| fold * order.len() / FOLDS);
            let others = self.rows(order[..start].iter().chain(&order[end..]));
            let fewer = Self { max_given: found.max_given, ..*self };
            let rules =
                fewer.best(&others, FOLDS as f64 / (FOLDS - 1) as f64, groups, random)?.rules;
            self.score(
                &rules[..rules.len().min(self.top)],
                &self.rows(order[start..end].iter()),
                groups,
                random,
                &mut scores,
            );
        }
        let (threshold, trial) = self.calibrate(scores);
        Ok(Calibration {
            rules: found.rules,
            found: found.count,
            left_sides: found.left_sides,
            max_given: found.max_given,
            threshold,
            trial,
        })
    }

    fn shuffled(&self, random: &mut Rng) -> Vec<u32> {
        let mut order = Vec::from_iter(0..self.observations.rows.len() as u32);
        random.shuffle(&mut order);
        order
    }

    fn rows<'i>(&self, indices: impl Iterator<Item = &'i u32>) -> Rows {
        indices.map(|&index| self.observations.rows.get(index as usize)).collect()
    }

    /// Ranked, with some to spare for those that other rows may refute. Their weights are for `scale`
    /// times as many rows.
    fn best(
        &self,
        rows: &Rows,
        scale: f64,
        groups: &Groups,
        random: &mut Rng,
    ) -> Result<Found, Stop> {
        let (thresholds, sides, is_wanted) =
            (self.criteria.thresholds(), self.sides, self.is_wanted);
        let found =
            Search { rows, scale, sides, groups, thresholds, is_wanted }.rules(self.max_given)?;
        let (mixed, wanted) = (
            groups.mix(rows, sides, ranking::ROWS, random),
            self.top.saturating_add(self.top / 4 + 16),
        );
        Ok(Found {
            rules: ranking::best(
                found.rules,
                self.known,
                &mixed,
                self.observations.universe(),
                wanted,
            ),
            ..found
        })
    }

    /// The first, with their figures on all the rows, and without those that would be stale at once.
    fn borne_out(&self, mut rules: Vec<Mined>) -> Vec<Mined> {
        let plain = Vec::from_iter(rules.iter().map(|mined| &mined.expectation.rule));
        let (rows, universe) = (&self.observations.rows, self.observations.universe());
        let all = figures(rows, universe, &plain, &mut Budget::new(u64::MAX)).unwrap_or_default();
        rules.iter_mut().zip(all).for_each(|(mined, figures)| mined.figures = figures);
        rules
            .retain(|mined| shortfall(&mined.expectation, mined.figures, &self.criteria).is_none());
        rules.truncate(self.top);
        rules
    }

    /// Adds the scores of some rows as they are, and as they are when mixed up.
    fn score(
        &self,
        rules: &[Mined],
        rows: &Rows,
        groups: &Groups,
        random: &mut Rng,
        scores: &mut [Vec<Score>; 2],
    ) {
        let expectations = &Vec::from_iter(rules.iter().map(|mined| mined.expectation.clone()));
        let (universe, decision) =
            (self.observations.universe(), Decision::Above(Score::default()));
        for (rows, scores) in
            [rows, &groups.mix(rows, self.sides, rows.len(), random)].into_iter().zip(scores)
        {
            let Ok(()) = Judge { expectations, universe, stimuli: None, decision }.judge(
                rows,
                |_, judgement| {
                    scores.push(judgement.score);
                    Ok::<_, Infallible>(())
                },
            );
        }
    }

    fn calibrate(&self, [mut real, mixed]: [Vec<Score>; 2]) -> (Score, Trial) {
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
