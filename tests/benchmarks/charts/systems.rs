//! Generated systems of 30 participants and 300 charts.

use fastrand::Rng;

const PARTICIPANTS: usize = 30;
const CHARTS: usize = 300;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Each chart is a relay from a coordinator and back to it. There is no implied scenario.
    Coordinated,
    /// Relays between any participants, and a choice after one chart in ten.
    FewChoices,
    /// The same, with a choice after every chart.
    Tangled,
}

pub fn graph(random: &mut Rng, shape: Shape) -> String {
    let mut text = "start -> C0\n".to_owned();
    for chart in 0..CHARTS {
        let mut relay: Vec<_> = (1..PARTICIPANTS).collect();
        random.shuffle(&mut relay);
        relay.truncate(random.usize(2..=5));
        let first = if let Shape::Coordinated = shape { 0 } else { (relay[0] + 1) % PARTICIPANTS };
        relay.insert(0, first);
        relay.extend(matches!(shape, Shape::Coordinated).then_some(0));
        let hops = (0..)
            .zip(relay.windows(2))
            .map(|(hop, pair)| format!("  P{} -> P{}: m{chart}_{hop}\n", pair[0], pair[1]));
        text += &format!(
            "chart C{chart} {{\n{}}}\nC{chart} -> C{}",
            hops.collect::<String>(),
            (chart + 1) % CHARTS
        );
        if !matches!(shape, Shape::FewChoices) || random.u8(..10) == 0 {
            text += &format!(", C{}", random.usize(..CHARTS));
        }
        text += if chart % 50 == 49 { ", end\n" } else { "\n" };
    }
    text
}
