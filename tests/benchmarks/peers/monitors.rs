//! Logs, beside other monitors and learners, and beside only parsing them.

use std::fs::File;
use std::process::Command;

use fastrand::Rng;

use crate::measure::{median, run, timed};
use crate::support::{Project, TACIT, repository};
use crate::traffic::{Format, Service, invariants};

const STEPS: u64 = 10_000_000;

pub fn python_peers(random: &mut Rng) {
    let mut command = Command::new(repository().join("target/peers/bin/python"));
    command
        .arg(repository().join("tests/benchmarks/peers/monitors.py"))
        .args([TACIT, &random.u32(..).to_string()]);
    assert!(command.status().unwrap().success());
}

pub fn parsing(random: &mut Rng) {
    let project = Project::new(&[(
        "spec.tfsm",
        &format!("log L from \"log\" {{ timeout 1min }}\n{}", invariants(100, random)),
    )]);
    Service::new(random).write_log(
        File::create(project.path("log")).unwrap(),
        Format::Csv,
        STEPS,
        0,
        random,
    );
    assert_eq!(project.run(&["monitor", "spec.tfsm", "--format", "json"]).json()["steps"], STEPS);
    let parse = || {
        let (mut reader, mut row) =
            (csv::Reader::from_path(project.path("log")).unwrap(), csv::ByteRecord::new());
        assert_eq!(
            std::iter::repeat_with(|| reader.read_byte_record(&mut row).unwrap())
                .take_while(|it| *it)
                .count() as u64,
            STEPS
        );
    };
    let (costs, theirs): (Vec<_>, _) =
        (0..5).map(|_| (run(&project, "monitor spec.tfsm"), timed(parse))).unzip();
    let (ours, memory) =
        (median(costs.iter().map(|it| it.wall).collect()), format!("{:.0} MB", costs[0].megabytes));
    crate::compare(
        "Monitoring 10 million steps with 100 invariants",
        ours,
        ("Only parsing, with the `csv` crate", median(theirs)),
        "0.5×",
        &memory,
    );
}
