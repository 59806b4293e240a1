//! Times the release binary on Event-B, and prints each figure beside its target.
//!
//! Rows on real models need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../measure.rs"]
mod measure;
#[path = "../../support/mod.rs"]
mod support;

use std::path::Path;
use std::time::Duration;

use measure::{PAUSE, keystroke, median, quantiles, timed};
use support::{Client, Project};

const RUNS: usize = 5;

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
        let costs = Vec::from_iter((0..RUNS).map(|_| measure::run(&project, &arguments.join(" "))));
        let (states, seconds) = (
            found["states"].as_f64().unwrap(),
            median(costs.iter().map(|it| it.wall).collect()).as_secs_f64(),
        );
        let (rate, peak) = (states / seconds, costs[0].megabytes);
        let ratio = rate / published;
        println!(
            "| {name} | {states} | {seconds:.3} s | {rate:.0} | {published} | {ratio:.0} | {peak:.0} MB |"
        );
    }
}

fn report(job: &str, times: Vec<Duration>) {
    println!("| {job} | {} |", quantiles(times));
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
        offset += 1;
        keystroke(&mut client, uri, offset - 1..offset - 1, &character.to_string())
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
