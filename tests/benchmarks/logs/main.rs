//! Times the release binary on generated logs, and scores mined invariants on real machines.
//!
//! Arguments choose the parts: `speed`, `memory` and `faults`. `SEED` chooses the generated inputs.
//! `faults` needs `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod faults;
#[path = "../measure.rs"]
mod measure;
mod speed;
#[path = "../../support/mod.rs"]
mod support;
mod traffic;

fn main() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());

    let parts: [(_, fn(u64)); 3] =
        [("speed", speed::speed), ("memory", speed::memory), ("faults", faults::faults)];
    for (_, part) in parts.iter().filter(|(name, _)| measure::is_asked_for(name)) {
        part(seed);
        println!();
    }
}
