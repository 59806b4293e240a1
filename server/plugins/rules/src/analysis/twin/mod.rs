//! Slow, obvious versions of the analyses, which try every set of items on every row.

mod tests;

use std::collections::BTreeSet;

use super::calibrated::LEAST_ROWS;
use super::judge::{Decision, Verdict};
use crate::model::{Expectation, Figures, Item, Rule, Score, Sides, Vote};

/// A bit for each item.
type Set = u32;
/// A numerator and a denominator.
type Ratio = (i128, i128);

fn items(set: Set) -> Vec<Item> {
    (0..Set::BITS).filter(|item| set >> item & 1 == 1).collect()
}

fn set_of(items: &[Item]) -> Set {
    items.iter().fold(0, |set, item| set | 1 << item)
}

fn chosen(flags: &[bool]) -> Set {
    (0..).zip(flags).fold(0, |set, (item, &flag)| set | Set::from(flag) << item)
}

fn subsets(set: Set) -> impl Iterator<Item = Set> {
    (0..=set).filter(move |subset| subset & !set == 0)
}

fn count(rows: &[Set], set: Set) -> u32 {
    rows.iter().filter(|&&row| row & set == set).count() as u32
}

fn figures(rows: &[Set], given: Set, then: Set) -> Figures {
    let [given, then, both] = [given, then, given | then].map(|set| count(rows, set));
    Figures { rows: rows.len() as u32, given, then, both }
}

fn reaches(part: impl Into<i128>, whole: impl Into<i128>, (numerator, denominator): Ratio) -> bool {
    part.into() * denominator >= whole.into() * numerator
}

fn itemsets(rows: &[Set], admitted: Set, support: Ratio, max_size: usize) -> Vec<(Set, u32)> {
    let small =
        subsets(admitted).filter(|set| (1..=max_size).contains(&(set.count_ones() as usize)));
    let counted = small.map(|set| (set, count(rows, set)));
    counted.filter(|&(_, count)| count > 0 && reaches(count, rows.len() as u32, support)).collect()
}

/// Each with its figures and the sign of its leverage.
fn classic_rules(
    rows: &[Set],
    sides: &Sides,
    [support, confidence, leverage]: [Ratio; 3],
    max_size: usize,
) -> Vec<(Rule<Item>, Figures, i128)> {
    let (inputs, outputs, mut rules) =
        (chosen(&sides.is_input), chosen(&sides.is_output), Vec::new());
    for (set, _) in itemsets(rows, inputs | outputs, support, max_size) {
        for (given, then) in subsets(set).map(|given| (given, set & !given)) {
            let figures = figures(rows, given, then);
            let [all, left, right, both] =
                [figures.rows, figures.given, figures.then, figures.both].map(i128::from);
            let excess = both * all - left * right;
            let is_allowed =
                given != 0 && then != 0 && given & !inputs == 0 && then & !outputs == 0;
            if is_allowed
                && reaches(both, left, confidence)
                && reaches(excess.abs(), all * all, leverage)
            {
                let rule = Rule { given: items(given), then: items(then), is_negative: excess < 0 };
                rules.push((rule, figures, excess.signum()));
            }
        }
    }
    rules
}

/// `columns` are sets of items of which no row has two.
fn calibrated_rules(
    rows: &[Set],
    sides: &Sides,
    columns: &[Set],
    [support, confidence]: [Ratio; 2],
) -> BTreeSet<Rule<Item>> {
    let rivals = |item: Item| {
        columns.iter().find(|&&it| it >> item & 1 == 1).map_or(0, |it| it & !(1 << item))
    };
    let holds = |given: Set, item: Item, is_negative: bool| {
        let Figures { rows: all, given: left, then, both } =
            figures(rows, given, 1 << item).as_stated(is_negative);
        let [n, a, b, ab] = [all, left, then, both].map(f64::from);
        let z = n.sqrt() * (n * ab - a * b) / (a * (n - a) * b * (n - b)).sqrt();
        sides.is_output[item as usize]
            && given != 0
            && given & (rivals(item) | 1 << item) == 0
            && reaches(both, left, confidence)
            && z >= 3.0 - 1e-12
    };
    let mut rules = BTreeSet::new();
    let left_sides = itemsets(rows, chosen(&sides.is_input), support, 3);
    for (given, _) in left_sides.into_iter().filter(|&(_, count)| count >= LEAST_ROWS) {
        for (item, is_negative) in
            (0..sides.is_output.len() as Item).flat_map(|item| [(item, false), (item, true)])
        {
            let is_implied = subsets(given).any(|part| {
                part != given && holds(part, item, is_negative)
                    || is_negative
                        && items(rivals(item)).into_iter().any(|rival| holds(part, rival, false))
            });
            if holds(given, item, is_negative) && !is_implied {
                rules.insert(Rule { given: items(given), then: vec![item], is_negative });
            }
        }
    }
    rules
}

/// With the rules that the row breaks.
fn verdict(
    row: Set,
    expectations: &[Expectation<Item>],
    stimuli: Option<Set>,
    decision: Decision,
) -> (Verdict, Vec<u32>) {
    let (mut applied, mut broken, mut score) = (0, Vec::new(), Some(Score::default()));
    for (index, Expectation { rule, weight }) in (0..).zip(expectations) {
        let (given, then) = (set_of(&rule.given), set_of(&rule.then));
        if row & given == given
            && stimuli.is_none_or(|stimuli| row & stimuli & !(given | then) == 0)
        {
            applied += 1;
            if (row & then == then) == rule.is_negative {
                broken.push(index);
                score = score.zip(*weight).map(|(score, weight)| score.plus(weight));
            }
        }
    }
    let is_suspicious = match decision {
        Decision::Vote(Vote::Any) => !broken.is_empty(),
        Decision::Vote(Vote::Majority) => broken.len() > applied - broken.len(),
        Decision::Above(threshold) => score.is_none_or(|score| score > threshold),
    };
    let tested = if is_suspicious { Verdict::Suspicious } else { Verdict::Plausible };
    (if applied == 0 { Verdict::Untested } else { tested }, broken)
}
