//! What to ask for instead, when thresholds give too much.

use super::classic::{Classic, Limits};
use super::itemsets::sample;
use crate::model::{Share, Thresholds};

/// Far enough below the real limits for a trial to be quick, and for a sample to be trusted.
const COMFORTABLE: Limits = Limits { itemsets: 100_000, splits: 5_000_000, rules: 100_000 };
/// In a sample, a smaller count says too little.
const LEAST_SAMPLED: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    Support(Share),
    /// For data with so many items in nearly every row that no support helps.
    MaxSize(usize),
}

/// The lowest round support that is easy to mine with, or else the largest size of itemsets.
pub fn advise(refused: &Classic<'_>, works: impl Fn(&Classic<'_>) -> bool) -> Option<Advice> {
    let limits =
        Limits { itemsets: COMFORTABLE.itemsets.min(refused.limits.itemsets), ..COMFORTABLE };
    let sample = sample(refused.rows);
    let is_easy = |support, max_size| {
        let thresholds = Thresholds { support, ..refused.thresholds };
        let rows =
            sample.as_ref().filter(|rows| thresholds.least_count(rows.len()) >= LEAST_SAMPLED);
        works(&Classic {
            rows: rows.unwrap_or(refused.rows),
            thresholds,
            max_size,
            limits,
            ..*refused
        })
    };
    let small = [1, 10, 100, 1000, 10_000].into_iter().flat_map(|unit| [unit, 2 * unit, 5 * unit]);
    let supports = small
        .map(Share::millionths)
        .chain((10..100).step_by(5).chain([98, 99]).map(Share::percent));
    let supports = Vec::from_iter(supports.filter(|&support| support > refused.thresholds.support));
    let hard = supports.partition_point(|&support| !is_easy(support, refused.max_size));
    supports.get(hard).copied().map(Advice::Support).or_else(|| {
        let sizes = (1..refused.max_size.unwrap_or(8))
            .take_while(|&size| is_easy(refused.thresholds.support, Some(size)));
        sizes.last().map(Advice::MaxSize)
    })
}
