use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use fastrand::Rng;
use proptest::prelude::*;
use tacit_engine::jobs::Budget;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::Stop;
use crate::analysis::calibrated::Groups;
use crate::analysis::calibrated::search::Search;
use crate::analysis::classic::{Classic, Counts, Limits};
use crate::analysis::itemsets::Request;
use crate::analysis::judge::Judge;
use crate::model::{Observations, Rows, Share, Thresholds};

const ITEMS: usize = 8;

/// Some items are in every row or in none, and some follow another.
fn random_rows(random: &mut Rng, count: usize) -> Vec<Set> {
    let chances = [(); ITEMS].map(|()| [0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0][random.usize(..7)]);
    let leaders = [(); ITEMS].map(|()| random.usize(..2 * ITEMS));
    let mut row = || {
        (0..ITEMS).fold(0, |row: Set, item| {
            let follows = leaders[item] < item && random.u8(..50) > 0;
            row | if follows {
                row >> leaders[item] & 1
            } else {
                Set::from(random.f64() < chances[item])
            } << item
        })
    };
    (0..count).map(|_| row()).collect()
}

fn as_rows(sets: &[Set], random: &mut Rng) -> Rows {
    let mut rows = Rows::default();
    for mut row in sets.iter().map(|&set| items(set)) {
        random.shuffle(&mut row);
        rows.push(row);
    }
    rows
}

fn random_sides(random: &mut Rng, universe: usize) -> Sides {
    let mut side = || {
        let is_all = random.bool();
        (0..universe).map(|_| is_all || random.bool()).collect()
    };
    Sides { is_input: side(), is_output: side() }
}

fn share((numerator, denominator): Ratio) -> Share {
    Share::millionths((numerator * 1_000_000 / denominator) as u64)
}

fn thresholds(ratios: [Ratio; 3]) -> Thresholds {
    let [support, confidence, leverage] = ratios.map(share);
    Thresholds { support, confidence, leverage }
}

fn classic<'a>(rows: &'a Rows, sides: &'a Sides, ratios: [Ratio; 3]) -> Classic<'a> {
    let (thresholds, limits) = (thresholds(ratios), Limits::DEFAULT);
    Classic { rows, sides, thresholds, max_size: None, top: None, limits, is_wanted: &|| true }
}

fn listed(request: Request<'_>) -> BTreeMap<Vec<Item>, u32> {
    let mut found = BTreeMap::new();
    let Ok(()) = request.list().unwrap().try_for_each(|items, count| {
        let mut items = items.to_vec();
        items.sort_unstable();
        assert!(found.insert(items, count).is_none());
        Ok::<_, Infallible>(())
    });
    assert_eq!(request.count(), Ok(found.len() as u64));
    found
}

fn check_classic(sets: &[Set], classic: Classic<'_>, ratios: [Ratio; 3]) -> Counts {
    let (sides, max_size) = (classic.sides, classic.max_size.unwrap_or(ITEMS));
    let frequent =
        itemsets(sets, chosen(&sides.is_input) | chosen(&sides.is_output), ratios[0], max_size);
    assert_eq!(
        classic.with_request(listed),
        frequent.iter().map(|&(set, count)| (items(set), count)).collect()
    );

    let (expected, (counts, mined)) =
        (classic_rules(sets, sides, ratios, max_size), classic.mine().unwrap());
    let mined = Vec::from_iter(mined.iter());
    let [negative, positive] =
        [-1, 1].map(|sign| expected.iter().filter(|it| it.2 == sign).count() as u64);
    assert_eq!(
        counts,
        Counts {
            itemsets: frequent.len() as u64,
            rules: expected.len() as u64,
            positive,
            negative
        }
    );
    let tests =
        BTreeSet::from_iter(expected.into_iter().filter(|it| it.2 != 0).map(|it| (it.0, it.1)));
    assert_eq!(mined.len(), tests.len());
    assert_eq!(
        BTreeSet::from_iter(
            mined.iter().map(|it| (it.expectation.rule.map(|&item| item), it.figures))
        ),
        tests
    );
    assert!(mined.is_sorted_by_key(|it| -it.figures.excess().abs()));

    let (_, best) = Classic { top: Some(3), ..classic }.mine().unwrap();
    assert!(
        best.iter().map(|it| it.expectation).eq(mined.into_iter().take(3).map(|it| it.expectation))
    );
    counts
}

fn all_sides(universe: usize) -> Sides {
    Sides { is_input: vec![true; universe], is_output: vec![true; universe] }
}

#[test]
fn a_rule_just_on_each_threshold_is_kept() {
    // Of 25 rows, 10 have item 0, 10 item 1, and 7 both. Item 2 is in all.
    let sets = [[0b111; 7].as_slice(), &[0b101; 3], &[0b110; 3], &[0b100; 12]].concat();
    let (rows, sides) = (as_rows(&sets, &mut Rng::with_seed(1)), all_sides(3));
    let mine = |millionths: [i128; 3]| {
        let ratios = millionths.map(|it| (it, 1_000_000));
        let Counts { itemsets, rules, positive, .. } =
            check_classic(&sets, classic(&rows, &sides, ratios), ratios);
        [itemsets, rules, positive]
    };
    assert_eq!(mine([280_000, 700_000, 120_000]), [7, 6, 6]);
    assert_eq!(mine([280_001, 700_000, 120_000]), [5, 0, 0]);
    assert_eq!(mine([280_000, 700_001, 120_000]), [7, 0, 0]);
    assert_eq!(mine([280_000, 700_000, 120_001]), [7, 0, 0]);
    assert_eq!(mine([280_000, 700_000, 0]), [7, 9, 6]);
}

#[test]
fn limits_are_exact_and_cannot_overflow() {
    let full = |items: u32| Rows::from_iter([&*Vec::from_iter(0..items); 3]);
    let mine = |items: u32, limits| {
        let (rows, sides) = (full(items), all_sides(items as usize));
        let classic = Classic { limits, ..classic(&rows, &sides, [(1, 2), (0, 1), (0, 1)]) };
        let counts = classic.mine().map(|(counts, _)| counts.itemsets);
        assert_eq!(classic.with_request(|request| request.count()), counts);
        counts
    };
    let at_most = |itemsets| Limits { itemsets, ..Limits::DEFAULT };
    assert_eq!(mine(8, at_most(255)), Ok(255));
    assert_eq!(mine(8, at_most(254)), Err(Stop::TooManyItemsets(254)));
    assert_eq!(mine(300, at_most(1000)), Err(Stop::TooManyItemsets(1000)));
}

proptest! {
    #![proptest_config(property_config(200))]

    /// The sizes make most thresholds whole numbers of rows.
    #[test]
    fn classic_mining_equals_its_twin(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let size = [1, 4, 10, 20, 25, 50, 64, 65, 200, 600][random.usize(..10)];
        let sets = random_rows(random, size);
        let ratios = [(random.i128(0..=15), 25), (random.i128(0..=20), 20), (random.i128(-4..=8).max(0), 100)];
        let (rows, sides) = (as_rows(&sets, random), random_sides(random, ITEMS));
        let max_size = Some(random.usize(1..=12)).filter(|&size| size < 5);
        check_classic(&sets, Classic { max_size, ..classic(&rows, &sides, ratios) }, ratios);
    }

    #[test]
    fn calibrated_rules_equal_their_twin(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let size = [40, 100, 300, 300, 2300][random.usize(..5)];
        // Items 0 to 2 and 3 to 4 are the values of two columns.
        let columns = [0b111, 0b11000];
        let first_only = |row: Set| columns.iter().fold(row, |row, column| row & !column | (row & column).isolate_lowest_one());
        let sets = Vec::from_iter(random_rows(random, size).into_iter().map(first_only));
        let mut observations = Observations { rows: as_rows(&sets, random), ..Observations::default() };
        ["a=x", "a=y", "a=z", "b=x", "b=y", "c", "d", "e"].iter().for_each(|name| _ = observations.items.number(name));
        let (sides, groups) = (&random_sides(random, ITEMS), &Groups::of(&observations));
        let ratios = [(random.i128(0..=2), 10), ([80, 95, 99, 100][random.usize(..4)], 100), (0, 1)];
        let search = Search { rows: &observations.rows, scale: 1.0, sides, groups, thresholds: thresholds(ratios), is_wanted: &|| true };
        let found = search.rules(3).unwrap().rules;
        let expected = calibrated_rules(&sets, sides, &columns, [ratios[0], ratios[1]]);
        prop_assert_eq!(found.len(), expected.len());
        prop_assert_eq!(BTreeSet::from_iter(found.iter().map(|it| it.expectation.rule.map(|&item| item))), expected);
        for mined in found {
            let Rule { given, then, .. } = &mined.expectation.rule;
            prop_assert_eq!(mined.figures, figures(&sets, set_of(given), set_of(then)));
        }
    }

    #[test]
    fn verdicts_and_figures_equal_their_twins(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let size = if random.u8(..30) == 0 { 17_000 } else { random.usize(1..300) };
        let sets = random_rows(random, size);
        let rows = as_rows(&sets, random);
        let expectations = Vec::from_iter((0..random.usize(..12)).map(|_| {
            let [given, then] = [0, 1].map(|least| items((0..random.usize(least..3)).fold(0, |set, _| set | 1 << random.usize(..ITEMS))));
            let weight = (random.u8(..8) > 0).then(|| Score::to_nearest_tenth(random.u8(..4).into()));
            Expectation { rule: Rule { given, then, is_negative: random.bool() }, weight }
        }));
        let stimuli = random.bool().then(|| random_sides(random, ITEMS).is_input);
        let above = Decision::Above(Score::to_nearest_tenth(random.u8(..5).into()));
        let decision = [Decision::Vote(Vote::Any), Decision::Vote(Vote::Majority), above][random.usize(..3)];
        let mut verdicts = Vec::new();
        let judge = Judge { expectations: &expectations, universe: ITEMS, stimuli: stimuli.as_deref(), decision };
        let Ok(()) = judge.judge(&rows, |_, judgement| {
            verdicts.push((judgement.verdict, judgement.broken.to_vec()));
            Ok::<_, Infallible>(())
        });
        let expected = sets.iter().map(|&row| verdict(row, &expectations, stimuli.as_deref().map(chosen), decision));
        prop_assert_eq!(verdicts, Vec::from_iter(expected));

        let rules = Vec::from_iter(expectations.iter().map(|it| &it.rule));
        let expected = rules.iter().map(|rule| figures(&sets, set_of(&rule.given), set_of(&rule.then)));
        let found = crate::analysis::figures::figures(&rows, ITEMS, &rules, &mut Budget::new(u64::MAX));
        prop_assert_eq!(found, Ok(expected.collect()));
    }
}

proptest! {
    #![proptest_config(property_config(12))]

    /// So many items that the rows are held as lists.
    #[test]
    fn sparse_itemsets_equal_the_subsets_of_the_rows(seed: u64) {
        let (random, mut rows) = (&mut Rng::with_seed(seed), Rows::default());
        let (universe, least_count) = (random.u32(300..1500), random.u32(1..4));
        let mut expected = BTreeMap::new();
        for _ in 0..random.usize(1000..3000) {
            let (hubs, others) = (random.usize(..2), random.usize(..5));
            let row = BTreeSet::from_iter((0..hubs + others).map(|at| random.u32(..if at < hubs { 2 } else { universe })));
            let row = Vec::from_iter(row);
            for subset in 1..1 << row.len() {
                *expected.entry(Vec::from_iter(items(subset).iter().map(|&at| row[at as usize]))).or_insert(0) += 1;
            }
            rows.push(row.into_iter().rev());
        }
        expected.retain(|_, count| *count >= least_count);
        let admits = &vec![true; universe as usize];
        let request = Request { rows: &rows, admits, least_count, max_size: None, max_itemsets: u64::MAX, is_wanted: &|| true };
        prop_assert_eq!(listed(request), expected);
    }

    /// The rows of item 0 are held as lists too.
    #[test]
    fn a_sparse_second_level_equals_the_subsets_of_its_rows(seed: u64) {
        let (random, mut rows) = (&mut Rng::with_seed(seed), Rows::default());
        let mut expected = BTreeMap::new();
        for _ in 0..600 {
            let row = Vec::from_iter(BTreeSet::from_iter([0, random.u32(1..=700), random.u32(1..=700), random.u32(1..=700)]));
            for subset in (1..1 << row.len()).filter(|subset: &Set| subset & 1 == 1) {
                *expected.entry(Vec::from_iter(items(subset).iter().map(|&at| row[at as usize]))).or_insert(0) += 1;
            }
            rows.push(row);
        }
        // This makes the others commoner than item 0, so that they extend it.
        (1..=700).flat_map(|item| [item; 601]).for_each(|item| rows.push([item]));
        let request = Request { rows: &rows, admits: &[true; 701], least_count: 1, max_size: None, max_itemsets: u64::MAX, is_wanted: &|| true };
        let mut found = listed(request);
        found.retain(|items, _| items[0] == 0);
        prop_assert_eq!(found, expected);
    }
}
