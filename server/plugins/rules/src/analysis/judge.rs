//! Verdicts on rows.

use super::bits::{Matrix, Slots, ones, width_for};
use crate::model::{Expectation, Item, Rows, Rule, Score, Vote};

/// Bounds the memory for the lists of broken rules, where most rows break most rules.
const MAX_PAIRS_AT_ONCE: usize = 1 << 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Plausible,
    Suspicious,
    /// No rule applies.
    Untested,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Vote(Vote),
    /// Suspicious is a score above this, or breaking a rule that has no weight.
    Above(Score),
}

pub struct Judge<'a> {
    pub expectations: &'a [Expectation<Item>],
    pub universe: usize,
    /// If given, a rule applies only where it names all the row's items for which this is true.
    pub stimuli: Option<&'a [bool]>,
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement<'a> {
    pub verdict: Verdict,
    pub score: Score,
    /// Indices of expectations.
    pub broken: &'a [u32],
}

#[derive(Clone, Default)]
struct Record {
    /// Counted only for a majority vote.
    applied: usize,
    broken: Vec<u32>,
}

impl Judge<'_> {
    /// Visits the rows in order.
    pub fn judge<E>(
        &self,
        rows: &Rows,
        mut visit: impl FnMut(usize, Judgement<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let slots = Slots::of_rules(self.universe, self.expectations.iter().map(|it| &it.rule));
        let at_once = (MAX_PAIRS_AT_ONCE / self.expectations.len().max(1))
            .max(1)
            .next_multiple_of(64)
            .min(slots.rows_at_once());
        let mut records = vec![Record::default(); at_once];
        for start in (0..rows.len()).step_by(at_once) {
            let part =
                Vec::from_iter((start..rows.len()).take(at_once).map(|index| rows.get(index)));
            let tested = self.apply_all(&slots, &part, &mut records);
            for (offset, record) in records[..part.len()].iter_mut().enumerate() {
                visit(
                    start + offset,
                    self.decide(record, tested[offset / 64] >> (offset % 64) & 1 == 1),
                )?;
                record.applied = 0;
                record.broken.clear();
            }
        }
        Ok(())
    }

    /// Gives the rows to which some rule applies.
    fn apply_all(&self, slots: &Slots, rows: &[&[Item]], records: &mut [Record]) -> Vec<u64> {
        let matrix = Matrix::new(slots, rows.iter().copied());
        let exact = self.stimuli.map(|stimuli| Exact::new(stimuli, rows));
        let (mut tested, mut sets) = (vec![0; matrix.all.len()], Default::default());
        for (index, Expectation { rule, .. }) in (0..).zip(self.expectations) {
            matrix.apply(rule, &mut sets);
            let [applied, broken] = &mut sets;
            if let Some(exact) = &exact {
                exact.narrow(rule, rows, applied);
                broken.iter_mut().zip(&*applied).for_each(|(broken, applied)| *broken &= applied);
            }
            tested.iter_mut().zip(&*applied).for_each(|(tested, applied)| *tested |= applied);
            ones(broken).for_each(|row| records[row].broken.push(index));
            if self.decision == Decision::Vote(Vote::Majority) {
                ones(applied).for_each(|row| records[row].applied += 1);
            }
        }
        tested
    }

    fn decide<'r>(&self, Record { applied, broken }: &'r Record, is_tested: bool) -> Judgement<'r> {
        let mut weights = broken.iter().map(|&index| self.expectations[index as usize].weight);
        let score = weights.clone().flatten().fold(Score::default(), Score::plus);
        let is_suspicious = match self.decision {
            Decision::Vote(Vote::Any) => !broken.is_empty(),
            Decision::Vote(Vote::Majority) => 2 * broken.len() > *applied,
            Decision::Above(threshold) => score > threshold || weights.any(|it| it.is_none()),
        };
        let verdict = match (is_tested, is_suspicious) {
            (false, _) => Verdict::Untested,
            (true, true) => Verdict::Suspicious,
            (true, false) => Verdict::Plausible,
        };
        Judgement { verdict, score, broken }
    }
}

/// Matches the left sides of rules with the whole input of rows.
struct Exact<'a> {
    stimuli: &'a [bool],
    /// For each number, the rows that have so many stimuli. It is empty where there are none.
    by_number: Vec<Vec<u64>>,
}

impl<'a> Exact<'a> {
    fn new(stimuli: &'a [bool], rows: &[&[Item]]) -> Self {
        let mut exact = Self { stimuli, by_number: Vec::new() };
        for (index, row) in rows.iter().enumerate() {
            let number = exact.count(row.iter());
            exact.by_number.resize(exact.by_number.len().max(number + 1), Vec::new());
            exact.by_number[number].resize(width_for(rows.len()), 0);
            exact.by_number[number][index / 64] |= 1 << (index % 64);
        }
        exact
    }

    fn count<'i>(&self, items: impl Iterator<Item = &'i Item>) -> usize {
        items.filter(|&&item| self.stimuli[item as usize]).count()
    }

    /// `applied` are rows that have the left side.
    fn narrow(&self, rule: &Rule<Item>, rows: &[&[Item]], applied: &mut [u64]) {
        let (least, most) = (self.count(rule.given.iter()), self.count(rule.items()));
        for (index, word) in applied.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            let sets = self.by_number.iter().take(most + 1).skip(least);
            *word &= sets.filter_map(|set| set.get(index)).fold(0, |all, word| all | word);
            for bit in ones(&[if most > least { *word } else { 0 }]) {
                let unnamed =
                    rows[64 * index + bit].iter().filter(|&item| rule.items().all(|it| it != item));
                *word &= !(u64::from(self.count(unnamed) > 0) << bit);
            }
        }
    }
}
