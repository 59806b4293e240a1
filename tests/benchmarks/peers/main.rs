//! Times the release binary beside its peers, and on the largest inputs. `tests/bench` installs the
//! peers. Arguments choose the parts, and `SEED` the generated inputs.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod checkers;
mod endurance;
#[path = "../inputs.rs"]
mod inputs;
mod large;
#[path = "../measure.rs"]
mod measure;
mod monitors;
#[path = "../../support/mod.rs"]
mod support;
#[path = "../logs/traffic.rs"]
mod traffic;

use std::time::Duration;

use fastrand::Rng;

type Part = fn(&mut Rng);

const PARTS: [(&str, Part); 8] = [
    ("spin", checkers::spin),
    ("quint", checkers::quint),
    ("dot", large::dot_machine),
    ("lines", large::written_machine),
    ("python", monitors::python_peers),
    ("csv", monitors::parsing),
    ("folders", large::folders),
    ("edits", endurance::edits),
];

fn main() {
    println!("| Job | Tacit | Peer | Result | Target | Peak memory |\n|---|---|---|---|---|---|");
    for (_, part) in PARTS.iter().filter(|(name, _)| measure::is_asked_for(name)) {
        part(&mut measure::seeded());
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

/// A row for a job that has a peer.
fn compare(
    job: &str,
    ours: Duration,
    (peer, theirs): (&str, Duration),
    target: &str,
    memory: &str,
) {
    let ratio = theirs.div_duration_f64(ours);
    let ratio = format!("{ratio:.*}", if ratio < 10.0 { 2 } else { 0 });
    println!(
        "| {job} | {} | {peer}: {} | {ratio}× | {target} | {memory} |",
        milliseconds(ours),
        milliseconds(theirs)
    );
}

fn alone(job: &str, ours: Duration, target: &str, memory: &str) {
    println!("| {job} | {} | | | {target} | {memory} |", milliseconds(ours));
}
