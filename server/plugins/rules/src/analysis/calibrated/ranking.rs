//! Orders rules by how many mixed-up rows each catches that those before it have not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::analysis::Mined;
use crate::analysis::bits::{Matrix, Slots, count_common};
use crate::model::{Item, Rows, Rule};

/// How many mixed-up rows are worth making.
pub const ROWS: usize = 4096;
/// How many catches it takes to make up for flagging one real row. A guess.
const COST_OF_ALARM: u64 = 10;

/// The first `count` of the rules that are not known. Once nothing more is caught, the strongest
/// dependence goes first.
pub fn best(
    mut rules: Vec<Mined>,
    known: &[Rule<Item>],
    mixed: &Rows,
    universe: usize,
    count: usize,
) -> Vec<Mined> {
    let is_known = FxHashSet::from_iter(known);
    rules.retain(|mined| {
        is_known.is_empty() || !is_known.contains(&mined.expectation.rule.map(|&item| item))
    });
    let slots =
        Slots::of_rules(universe, rules.iter().map(|mined| &mined.expectation.rule).chain(known));
    let matrix = Matrix::new(&slots, mixed.iter());
    let (mut uncaught, mut sets) = (matrix.all.clone(), Default::default());
    let catch = |uncaught: &mut [u64], broken: &[u64]| {
        uncaught.iter_mut().zip(broken).for_each(|(rest, broken)| *rest &= !broken)
    };
    for rule in known {
        matrix.apply(rule, &mut sets);
        catch(&mut uncaught, &sets[1]);
    }

    // A rule's merit only falls, so it is worked out again just when the rule comes out on top.
    let entry =
        |(index, mined): (usize, &Mined)| (u64::MAX, mined.figures.excess().abs(), Reverse(index));
    let (mut heap, mut best) =
        (BinaryHeap::from_iter(rules.iter().enumerate().map(entry)), Vec::new());
    while let Some((old_merit, strength, Reverse(index))) =
        heap.pop().filter(|_| best.len() < count)
    {
        let Mined { expectation, figures, .. } = &rules[index];
        matrix.apply(&expectation.rule, &mut sets);
        let caught = count_common(&sets[1], &uncaught);
        let alarms = u64::from(figures.as_stated(expectation.rule.is_negative).exceptions());
        let merit = u64::from(caught)
            .saturating_sub(COST_OF_ALARM * alarms * mixed.len() as u64 / u64::from(figures.rows));
        if merit < old_merit {
            heap.push((merit, strength, Reverse(index)));
        } else {
            catch(&mut uncaught, &sets[1]);
            best.push(Mined {
                gain: Some(f64::from(caught) / mixed.len() as f64),
                ..rules[index].clone()
            });
        }
    }
    best
}
