//! Timing and reporting that the benchmarks share.

use std::time::{Duration, Instant};

use crate::support::{Client, Project};

/// About as fast as anyone types, so that background work gets the time that it would.
const PAUSE: Duration = Duration::from_millis(30);
const KEYSTROKES: usize = 300;

pub fn print_header() {
    println!("| Job | Median | p95 | Target | Peak memory |\n|---|---|---|---|---|");
}

pub fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// From each keystroke to the diagnostics of its version. Lenses are on, as in an editor, so
/// their jobs run in the background.
pub fn typing(job: &str, target: &str, (name, text): (&str, &str), mut offset: usize, typed: &str) {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri(name);
    client.open(uri, "", text);
    client.lenses(uri);
    let mut times = Vec::new();
    for character in typed.chars().take(KEYSTROKES) {
        std::thread::sleep(PAUSE);
        let edit = client.prepare_edit(uri, offset..offset, &character.to_string());
        offset += character.len_utf8();
        let start = Instant::now();
        client.notify("textDocument/didChange", edit);
        let mut elapsed = Duration::ZERO;
        while !client.is_checked(uri) {
            let body = client.next_body();
            elapsed = start.elapsed();
            client.handle(&body);
        }
        times.push(elapsed);
    }
    client.lenses(uri);
    report(job, target, times, &client);
}

pub fn quantiles(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    format!("{:.1} ms | {:.1} ms", at(50), at(95))
}

pub fn report(job: &str, target: &str, times: Vec<Duration>, client: &Client) {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
    });
    let peak =
        peak.map_or(String::new(), |kibibytes| format!("{} MB", kibibytes * 1024 / 1_000_000));
    println!("| {job} | {} | {target} | {peak} |", quantiles(times));
}
