//! Proves the commonest charts free of implied scenarios at a glance, however wide their `par`s.

use rustc_hash::FxHashMap;

use super::alphabet::Alphabet;
use crate::model::{Item, System};

/// Whether there is one path, up to interleaving, on which each message that happens can be only
/// one of those drawn. Then all participants agree on where they are.
pub(super) fn leaves_no_choice(system: &System, alphabet: &Alphabet) -> bool {
    let mut charts = system.charts.iter().enumerate();
    system.all_exits().all(|exits| exits.charts.len() <= 1)
        && charts.all(|(index, chart)| is_fixed(alphabet, index, &chart.body))
}

fn is_fixed(alphabet: &Alphabet, chart: usize, block: &[Item]) -> bool {
    block.iter().all(|item| match item {
        Item::Message(_) | Item::Stop | Item::Unknown => true,
        Item::Choice(_) | Item::Loop(_) | Item::Frame(_) | Item::Tangle(_) => false,
        Item::Par(branches) => {
            let (mut owners, mut is_unambiguous) = (FxHashMap::default(), true);
            for (index, branch) in branches.iter().enumerate() {
                alphabet.for_each_in(chart, branch, &mut |message| {
                    is_unambiguous &= *owners.entry(message).or_insert(index) == index;
                });
            }
            is_unambiguous && branches.iter().all(|branch| is_fixed(alphabet, chart, branch))
        }
    })
}
