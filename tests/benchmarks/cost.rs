//! The time and memory of one command.

use std::ops::RangeInclusive;
use std::process::Command;
use std::time::Instant;

use crate::support::{Project, TACIT};

pub struct Cost {
    /// In seconds. The processor's are those of all threads together.
    pub wall: f64,
    pub processor: f64,
    pub megabytes: f64,
}

/// Of a command that does its job.
pub fn cost(project: &Project, line: &str) -> Cost {
    cost_with_code(project, line, 0..=1)
}

/// Needs GNU time.
pub fn cost_with_code(project: &Project, line: &str, codes: RangeInclusive<i32>) -> Cost {
    let (mut command, start) = (Command::new("time"), Instant::now());
    let output = command
        .args(["-f", "%U %S %M", TACIT])
        .args(line.split(' '))
        .current_dir(project.path(""))
        .output();
    let (output, wall) = (output.expect("GNU time is installed"), start.elapsed().as_secs_f64());
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code().is_some_and(|code| codes.contains(&code)), "{errors}");
    let figures: Vec<f64> =
        errors.lines().last().unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
    Cost { wall, processor: figures[0] + figures[1], megabytes: figures[2] * 1024.0 / 1e6 }
}
