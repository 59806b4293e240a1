//! Times the release binary over the real protocol, and prints each figure beside its target.
//!
//! `SEED` chooses the generated inputs. Rows on real machines need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod inputs;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Client, Project};

use crate::inputs::Alphabet;

/// About as fast as anyone types, so that background work gets the time that it would.
const PAUSE: Duration = Duration::from_millis(30);
const KEYSTROKES: usize = 300;

fn main() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let random = &mut fastrand::Rng::with_seed(seed);
    println!("| Job | Median | p95 | Target | Peak memory |\n|---|---|---|---|---|");

    let (machine, alphabet) = inputs::machine(random, 100, 10);
    let spec = machine + &inputs::invariants(random, &alphabet, 997);
    let end = spec.len();
    let typed = inputs::invariants(random, &alphabet, 20).replace("invariant ", "invariant typed_");
    typing("Typing invariants in a 2,000-line spec", "5 ms", &spec, end, &typed);
    let transitions: String =
        (0..20).map(|n| format!("  s{n} -> s{n}: i0 / o0 / [1, 2]\n")).collect();
    typing(
        "Typing transitions in the same spec",
        "",
        &spec,
        spec.find("  s50 ->").unwrap(),
        &transitions,
    );

    let Some(machines) = tacit_engine::testing::corpus("machines") else { return };
    let (tcp, m182) =
        (machines.join("tcp_tcp_server_ubuntu_trans.dot"), machines.join("asml_m182.dot"));
    let alphabet = Alphabet::of_dot(&std::fs::read_to_string(&m182).unwrap());
    let typed = inputs::invariants(random, &alphabet, 20).replace("invariant ", "invariant typed_");
    for (kind, invariants) in [
        ("that hold", inputs::invariants(random, &alphabet, 1000)),
        ("that all fail", inputs::wrong_invariants(random, &alphabet, 1000)),
    ] {
        let spec = format!("machine M from {m182:?}\n{invariants}");
        typing(
            &format!("Typing beside 1,000 invariants {kind} on `asml_m182.dot`"),
            "16 ms, 150 MB",
            &spec,
            spec.len(),
            &typed,
        );
    }
    first_suggestions("the 57-state TCP machine", "100 ms", &tcp);
    first_suggestions("`asml_m182.dot`", "1 s", &m182);
}

/// From each keystroke to the diagnostics of its version. Lenses are on, as in an editor, so
/// mining runs in the background.
fn typing(job: &str, target: &str, spec: &str, mut offset: usize, typed: &str) {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", spec);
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

/// From opening a spec in a new server to its code actions, and the whole `suggest` command.
fn first_suggestions(name: &str, target: &str, machine: &Path) {
    let project = Project::new(&[("spec.tfsm", &format!("machine M from {machine:?}\n"))]);
    let uri = &project.uri("spec.tfsm");
    let (mut in_editor, mut as_command, mut client) = (Vec::new(), Vec::new(), Client::new());
    for _ in 0..20 {
        client = Client::initialized_with(json!({ "capabilities": {} }));
        let start = Instant::now();
        client.open(uri, "tfsm", &project.read("spec.tfsm"));
        assert_eq!(client.actions(uri, "machine", None).len(), 10);
        in_editor.push(start.elapsed());

        let start = Instant::now();
        assert_eq!(project.run(&["suggest", "spec.tfsm"]).code, 0);
        as_command.push(start.elapsed());
    }
    report(&format!("First suggestions on {name}"), target, in_editor, &client);
    println!("| The same with `tacit suggest` | {} | | |", quantiles(as_command));
}

fn quantiles(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    format!("{:.1} ms | {:.1} ms", at(50), at(95))
}

fn report(job: &str, target: &str, times: Vec<Duration>, client: &Client) {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
    });
    let peak =
        peak.map_or(String::new(), |kibibytes| format!("{} MB", kibibytes * 1024 / 1_000_000));
    println!("| {job} | {} | {target} | {peak} |", quantiles(times));
}
