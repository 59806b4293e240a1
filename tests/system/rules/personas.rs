//! Made-up users of a social network: five traits of each, and five measures of their network.

use std::fmt::Write;

use fastrand::Rng;

/// A trait, and whether it raises a measure or lowers it.
type Cause = (usize, bool);

pub const TRAITS: [&str; 5] = ["extrovert", "agreeable", "open", "conscientious", "neurotic"];
/// Each with its median.
pub const MEASURES: [(&str, f64, [Cause; 2]); 5] = [
    ("network", 320.0, [(0, true), (1, true)]),
    ("betweenness", 90.0, [(1, true), (2, true)]),
    ("density", 40.0, [(0, false), (3, true)]),
    ("brokerage", 150.0, [(2, true), (4, false)]),
    ("transitivity", 60.0, [(3, true), (4, true)]),
];

/// A CSV table. Those for whose line `is_faulty` have the network of the opposite persona.
pub fn table(kind: &str, rows: usize, seed: u64, is_faulty: impl Fn(usize) -> bool) -> String {
    let (mut random, measures) = (Rng::with_seed(seed), MEASURES.map(|it| it.0).join(","));
    let mut text = format!("{kind},{},{measures}\n", TRAITS.join(","));
    for row in 1..=rows {
        let traits = TRAITS.map(|_| random.bool());
        write!(text, "{kind}{row},{}", traits.map(|it| if it { "yes" } else { "no" }).join(","))
            .unwrap();
        for (_, median, causes) in MEASURES {
            let raising = causes
                .iter()
                .filter(|&&(cause, raises)| (traits[cause] == raises) != is_faulty(row + 1))
                .count();
            let noise = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            write!(
                text,
                ",{:.0}",
                median * (1.0 + 0.5 * (raising as f64 - 1.0) + 0.16 * noise).max(0.02)
            )
            .unwrap();
        }
        text.push('\n');
    }
    text
}
