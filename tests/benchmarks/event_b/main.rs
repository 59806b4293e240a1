//! Times the release binary on Event-B, and prints each figure beside its target.
//!
//! Rows on real models need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use support::{Client, Project, TACIT};

const RUNS: usize = 5;
const PAUSE: Duration = Duration::from_millis(30);

/// With the states a second that ProB's authors published.
const MODELS: [(&str, &str, &str, f64); 3] = [
    ("CAN bus", "can_bus/CB3FSMM_mch_v2_wo_finite_inv.eventb", "CB3FSMM", 1580.0),
    ("Landing gear, Ref5", "landing_gear/Ref5_Switch_mch.eventb", "Ref5_Switch", 170.0),
    ("train_1", "train/train_1_prob_mch.eventb", "train_1_prob", 430.0),
];

fn main() {
    let corpus = tacit_engine::testing::corpus("eventb/text");
    let project = Project::example("hotel");
    println!("| Job | Median | p95 |\n|---|---|---|");
    let hotel = project.read("booking.eventb");
    typing("A keystroke in the hotel", &hotel);
    let endless = "machine M variables n invariants @n n ∈ ℕ\nevents\n\
        event INITIALISATION then @n n ≔ 0 end event up then @n n ≔ n + 1 end end";
    typing("A keystroke in an infinite machine", endless);
    if let Some(corpus) = &corpus {
        typing(
            "A keystroke in landing gear Ref5",
            &std::fs::read_to_string(corpus.join(MODELS[1].1)).unwrap(),
        );
    }
    verdicts(&project, "booking.eventb", ("⊆ ROOMS\n", "⊂ {No_room}\n"), "invariant-violated");
    verdicts(&project, "booking.scenario", ("= Finding\n", "= Paying\n"), "scenario-infeasible");
    for command in [
        &["refine", "booking.scenario", "--to", "BookingSystemRefined2"][..],
        &["generate", "booking.scenario", "--out", "java"],
    ] {
        let times = (0..20).map(|_| timed(|| assert_eq!(project.run(command).code, 0)));
        report(&format!("`tacit {}` on the hotel", command[0]), times.collect());
    }

    let Some(corpus) = corpus else { return };
    println!(
        "\n| Model | States | Time | States a second | ProB's | Ratio (target 100) | Peak memory |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, file, machine, published) in MODELS {
        let path = corpus.join(file);
        let arguments =
            ["explore", path.to_str().unwrap(), "--machine", machine, "--format", "json"];
        let found = project.run(&arguments).json();
        assert_eq!(found["complete"], true);
        let mut times: Vec<_> =
            (0..RUNS).map(|_| timed(|| drop(project.run(&arguments)))).collect();
        times.sort();
        let (states, seconds) = (found["states"].as_f64().unwrap(), times[RUNS / 2].as_secs_f64());
        let (rate, peak) = (states / seconds, peak_megabytes(&arguments));
        let ratio = rate / published;
        println!(
            "| {name} | {states} | {seconds:.3} s | {rate:.0} | {published} | {ratio:.0} | {peak} MB |"
        );
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn report(job: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    println!("| {job} | {:.1} ms | {:.1} ms |", at(50), at(95));
}

/// From each keystroke of some new invariants to the first diagnostics of its version.
fn typing(job: &str, model: &str) {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("model.eventb");
    client.open(uri, "eventb", model);
    let mut offset = model.rfind("\nevents").unwrap();
    let typed: String =
        (0..10).map(|number| format!("\n  @typed{number} {number} < 100")).collect();
    let times = typed.chars().map(|character| {
        std::thread::sleep(PAUSE);
        let edit = client.prepare_edit(uri, offset..offset, &character.to_string());
        offset += 1;
        timed(|| {
            client.notify("textDocument/didChange", edit);
            client.diagnostics(uri);
        })
    });
    report(job, times.collect());
}

/// From an edit that makes a fault to its diagnostic. A new name each time defeats the caches.
fn verdicts(project: &Project, file: &str, (right, wrong): (&str, &str), code: &str) {
    let (uri, mut client) = (&project.uri(file), Client::new());
    let text = project.read(file);
    client.open(uri, Path::new(file).extension().unwrap().to_str().unwrap(), &text);
    let times = (0..40).map(|round| {
        let fresh = text
            .replace("@wanted ", &format!("@wanted{round} "))
            .replace("size ROOMS = 3", &format!("size ROOMS = 3\nintegers 0..{round}"));
        client.edit(uri, 0..client.text(uri).len(), &fresh);
        client.lenses(uri);
        client.expect_codes(uri, &[]);
        timed(|| {
            client.replace(uri, right, wrong);
            client.expect_codes(uri, &[code]);
        })
    });
    report(&format!("From an edit to `{code}` in the hotel"), times.collect());
}

/// The peak resident size, as Linux last showed it before the program ended.
fn peak_megabytes(arguments: &[&str]) -> u64 {
    let mut child = Command::new(TACIT).args(arguments).stdout(Stdio::null()).spawn().unwrap();
    let mut kibibytes = 0;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        kibibytes = peak.unwrap_or(kibibytes);
        std::thread::sleep(Duration::from_millis(1));
    }
    kibibytes * 1024 / 1_000_000
}
