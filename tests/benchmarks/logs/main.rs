//! Times the release binary on generated logs, and scores mined invariants on real machines.
//!
//! Arguments choose the parts: `speed`, `memory` and `faults`. `SEED` chooses the generated inputs.
//! `faults` needs `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../cost.rs"]
mod cost;
mod faults;
mod speed;
#[allow(unused_imports, reason = "no language client is needed here")]
#[path = "../../support/mod.rs"]
mod support;
mod traffic;

fn main() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let asked: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    let parts: [(_, fn(u64)); 3] =
        [("speed", speed::speed), ("memory", speed::memory), ("faults", faults::faults)];
    for (_, part) in
        parts.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name))
    {
        part(seed);
        println!();
    }
}
