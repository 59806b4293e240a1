//! Timing and reporting that the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::ops::Range;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::{Client, Project, TACIT};

/// About as fast as anyone types, so that background work gets the time that it would.
pub const PAUSE: Duration = Duration::from_millis(30);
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
        times.push(keystroke(&mut client, uri, offset..offset, &character.to_string()));
        offset += character.len_utf8();
    }
    client.lenses(uri);
    report(job, target, times, &client);
}

pub fn quantiles(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    format!("{:.1} ms | {:.1} ms", at(50), at(95))
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// From sending an edit to the first diagnostics of its version, before they are parsed.
pub fn keystroke(client: &mut Client, uri: &str, bytes: Range<usize>, new: &str) -> Duration {
    let edit = client.prepare_edit(uri, bytes, new);
    let (start, mut elapsed) = (Instant::now(), Duration::ZERO);
    client.notify("textDocument/didChange", edit);
    while !client.is_checked(uri) {
        let body = client.next_body();
        elapsed = start.elapsed();
        client.handle(&body);
    }
    elapsed
}

/// One of the sizes that Linux gives for the server.
pub fn memory(client: &Client, field: &str) -> String {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let size = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<u64>().ok());
    size.map_or(String::new(), |kibibytes| format!("{} MB", kibibytes * 1024 / 1_000_000))
}

pub fn peak_memory(client: &Client) -> String {
    memory(client, "VmHWM")
}

pub fn report(job: &str, target: &str, times: Vec<Duration>, client: &Client) {
    println!("| {job} | {} | {target} | {} |", quantiles(times), peak_memory(client));
}

pub struct Cost {
    pub wall: Duration,
    /// In seconds, of all threads together.
    pub processor: f64,
    pub megabytes: f64,
}

/// Runs a command whose arguments have no spaces. Needs GNU time.
pub fn run(project: &Project, line: &str) -> Cost {
    run_to_code(project, line, 0..2)
}

pub fn run_to_code(project: &Project, line: &str, codes: Range<i32>) -> Cost {
    let (mut command, start) = (Command::new("time"), Instant::now());
    let output = command
        .args(["-f", "%U %S %M", TACIT])
        .args(line.split(' '))
        .current_dir(project.path(""))
        .output();
    let (output, wall) = (output.expect("GNU time is installed"), start.elapsed());
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code().is_some_and(|code| codes.contains(&code)), "{errors}");
    let figures: Vec<f64> =
        errors.lines().last().unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
    Cost { wall, processor: figures[0] + figures[1], megabytes: figures[2] * 1024.0 / 1e6 }
}

/// With no arguments, every part of a benchmark is.
pub fn is_asked_for(part: &str) -> bool {
    let asked: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    asked.is_empty() || asked.iter().any(|it| it == part)
}
