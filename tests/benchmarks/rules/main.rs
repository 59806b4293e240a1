//! Measures the release binary on association rules.
//!
//! Arguments choose the parts: `peers`, `quality`, `scale` and `typing`. All but the last need
//! `TACIT_CORPUS`. `peers` needs Python 3.10 and a C compiler, and installs pyfim and rusket from
//! PyPI into `target/miners`. `SEED` chooses the generated inputs.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../measure.rs"]
mod measure;
#[path = "../../system/rules/mushrooms.rs"]
mod mushrooms;
#[path = "../../system/rules/personas.rs"]
mod personas;
#[path = "../../support/mod.rs"]
mod support;

use std::process::Command;

use tacit_engine::testing::corpus;

use crate::measure::{Cost, is_asked_for, print_header, seeded};
use crate::support::{Project, TACIT, repository};

const MILLION: usize = 1_000_000;

fn main() {
    let parts: [(_, fn()); 4] =
        [("peers", peers), ("quality", quality), ("scale", scale), ("typing", typing)];
    for (name, part) in parts {
        if is_asked_for(name) {
            part();
            println!();
        }
    }
}

fn peers() {
    let Some(baskets) = corpus("baskets") else { return };
    let (own, environment) =
        (repository().join("tests/benchmarks/rules"), repository().join("target/miners"));
    let python = environment.join("bin/python");
    let run = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    }
    let install =
        ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
    run(Command::new(&python).args(install).arg(own.join("requirements.txt")));
    run(Command::new(&python).arg(own.join("peers.py")).arg(TACIT).arg(baskets));
}

fn quality() {
    let Some(baskets) = corpus("baskets") else { return };
    let (text, mut random) =
        (std::fs::read_to_string(baskets.join("mushroom_named.basket")).unwrap(), seeded());
    let trials = Vec::from_iter((0..20).map(|_| mushrooms::trial(&text, &mut random).1));
    println!("| Mushrooms, in 20 trials | Least | Mean | Most | Target |\n|---|---|---|---|---|");
    for (index, (job, target)) in
        [("False alarms", "1%"), ("Swapped outputs caught", "75%")].iter().enumerate()
    {
        let mut all = Vec::from_iter(trials.iter().map(|shares| 100.0 * shares[index]));
        all.sort_by(f64::total_cmp);
        let mean = all.iter().sum::<f64>() / all.len() as f64;
        println!("| {job} | {:.1}% | {mean:.1}% | {:.1}% | {target} |", all[0], all[all.len() - 1]);
    }
}

fn scale() {
    let Some(baskets) = corpus("baskets") else { return };
    let (project, mut random) = (Project::new(&[]), seeded());
    project.write("users.csv", personas::table("user", MILLION, random.u64(..), |_| false));
    for name in ["chess.dat", "T10I4D100K.dat"] {
        let text = std::fs::read_to_string(baskets.join(name)).unwrap();
        let rows = Vec::from_iter(text.lines());
        project.write(
            name,
            Vec::from_iter((0..MILLION).map(|_| rows[random.usize(..rows.len())])).join("\n"),
        );
    }
    println!(
        "| On a million rows | Time | Processor time | Peak memory, with a target of 500 MB |\n|---|---|---|---|"
    );
    let print = |line: &str, Cost { wall, processor, megabytes }| {
        let wall = wall.as_secs_f64();
        println!("| `{line}` | {wall:.2} s | {processor:.2} s | {megabytes:.0} MB |");
    };
    for line in [
        "mine users.csv -o users.tacit-rules",
        "test users.tacit-rules users.csv",
        "mine users.csv --window 10000",
        "mine chess.dat",
        "mine chess.dat --method classic --support 0.8 --confidence 0.9 --leverage 0.001",
        "mine T10I4D100K.dat --method classic --support 0.001 --leverage 0.001",
    ] {
        print(line, measure::run(&project, &format!("rules {line}")));
    }
    // This one is refused.
    let line = "mine chess.dat --method classic --support 0.01";
    print(line, measure::run_to_code(&project, &format!("rules {line}"), 2..3));
}

fn typing() {
    print_header();
    for (rows, rules) in [(10_000, 100), (10_000, 2000), (MILLION, 100)] {
        let project = Project::new(&[(
            "users.csv",
            &personas::table("user", rows, seeded().u64(..), |_| false),
        )]);
        let (data, top) = (project.path("users.csv"), rules.to_string());
        let thresholds = ["--method", "classic", "--leverage", "0.01", "--top", &top];
        let text = project
            .run(&[&["rules", "mine", data.to_str().unwrap()], &thresholds[..]].concat())
            .stdout;
        let job =
            format!("Typing beside {} rules on {rows} rows", text.matches("\nexpect").count());
        let typed = "expect {extrovert=yes, open=no} => not {network=low}\n".repeat(6);
        measure::typing(&job, "16 ms", ("users.tacit-rules", &text), text.len(), &typed);
    }
}
