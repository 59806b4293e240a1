//! Time and memory.

use std::fs::File;
use std::process::Command;

use fastrand::Rng;

use crate::measure::{Cost, run};
use crate::support::{Project, Run};
use crate::traffic::{Format, Service, invariants};

const MILLION: u64 = 1_000_000;
const LOG: &str = "log L from \"none\" { timeout 1min }\n";

fn heading() {
    println!(
        "| Job | Time | Processor time | Steps a second on a core | Peak memory | Target |\n|---|---|---|---|---|---|"
    );
}

fn row(job: &str, steps: u64, target: &str, Cost { wall, processor, megabytes }: Cost) {
    let (wall, rate) = (wall.as_secs_f64(), steps as f64 / processor / 1e6);
    println!(
        "| {job} | {wall:.2} s | {processor:.2} s | {rate:.1} million | {megabytes:.0} MB | {target} |"
    );
}

pub fn speed(seed: u64) {
    let (project, random) = (Project::new(&[]), &mut Rng::with_seed(seed));
    let service = Service::new(random);
    for (name, format, steps, shuffle) in [
        ("short", Format::Csv, MILLION, 0),
        ("long", Format::Csv, 10 * MILLION, 0),
        ("shuffled", Format::Csv, 10 * MILLION, 5000),
        ("json", Format::JsonLines, MILLION, 0),
        ("xes", Format::Xes, MILLION, 0),
        ("otlp", Format::Otlp, MILLION, 0),
    ] {
        service.write_log(
            File::create(project.path(name)).unwrap(),
            format,
            steps,
            shuffle,
            random,
        );
    }
    assert!(
        Command::new("gzip").arg("--keep").arg(project.path("short")).status().unwrap().success()
    );
    for (name, steps) in [("one-short", 2 * MILLION), ("one-long", 20 * MILLION)] {
        project.write(
            name,
            "input,output,duration\n".to_owned() + &"a,x,1\nb,x,1\n".repeat(steps as usize / 2),
        );
    }
    for (name, text) in [
        ("one", LOG.to_owned() + &invariants(1, random)),
        ("endless", invariants(1, random)),
        ("hundred", LOG.to_owned() + &invariants(100, random)),
        ("machine", service.machine() + LOG + &invariants(1, random)),
        ("deadline", LOG.to_owned() + "deadline d: request1 leads to request2 within 5s"),
        ("overlap", "invariant i: a, * except {c}/[1s, 2000s], b -> {x} |> [0, 1h]".to_owned()),
    ] {
        project.write(&format!("{name}.tfsm"), text);
    }

    heading();
    for (job, line, millions, target) in [
        ("One invariant, 10 million steps", "monitor one.tfsm long", 10, ""),
        ("The same on a million", "monitor one.tfsm short", 1, "a tenth of the time"),
        ("One invariant, with no `timeout`", "monitor endless.tfsm long", 10, ""),
        ("100 invariants", "monitor hundred.tfsm long", 10, ""),
        ("One invariant and the machine", "monitor machine.tfsm long", 10, ""),
        ("One deadline", "monitor deadline.tfsm long", 10, ""),
        ("A million matches overlap, 20 million steps", "monitor overlap.tfsm one-long", 20, ""),
        ("The same on 2 million", "monitor overlap.tfsm one-short", 2, "a tenth of the time"),
        ("One invariant, out of order", "monitor one.tfsm shuffled", 10, ""),
        ("One invariant, a million steps as gzipped CSV", "monitor one.tfsm short.gz", 1, ""),
        ("A million as JSON Lines", "monitor one.tfsm json", 1, ""),
        ("A million as XES", "monitor one.tfsm xes", 1, ""),
        ("A million as OTLP", "monitor one.tfsm otlp", 1, ""),
        ("`learn user` from a million steps, by merging", "learn user one.tfsm short", 1, "0.5 s"),
        ("The same on the machine", "learn user machine.tfsm short", 1, "0.5 s"),
        ("`init` from a million steps", "init short", 1, ""),
    ] {
        let best =
            (0..3).map(|_| run(&project, line)).min_by(|a, b| a.processor.total_cmp(&b.processor));
        row(job, millions * MILLION, target, best.unwrap());
    }

    // What this process starts is held to its core too.
    let this = std::process::id().to_string();
    let cores =
        |list: &str| Run::of(Command::new("taskset").args(["--pid", "--cpu-list", list, &this]));
    assert_eq!(cores("0").code, 0);
    for (job, spec, target) in
        [("One invariant", "one", "10 million"), ("100 invariants", "hundred", "5 million")]
    {
        let costs = (0..3).map(|_| run(&project, &format!("monitor {spec}.tfsm long")));
        let best = costs.min_by(|a, b| a.processor.total_cmp(&b.processor));
        row(&format!("{job}, held to one core"), 10 * MILLION, target, best.unwrap());
    }
    cores("0-1023");
}

pub fn memory(seed: u64) {
    const STEPS: u64 = 93 * MILLION;
    let (project, random) = (Project::new(&[]), &mut Rng::with_seed(seed));
    let service = Service::new(random);
    service.write_log(File::create(project.path("log")).unwrap(), Format::Csv, STEPS, 0, random);
    let deadline = "deadline d: request1 leads to request2 within 5s";
    project.write("spec.tfsm", service.machine() + LOG + &invariants(100, random) + deadline);
    let gigabytes = project.path("log").metadata().unwrap().len() as f64 / 1e9;
    heading();
    let job = format!("{gigabytes:.1} GB, with the machine, 100 invariants and a deadline");
    row(&job, STEPS, "200 MB", run(&project, "monitor spec.tfsm log"));
}
