//! Logs, from the command line and in the editor.

mod corpus;
mod editor;
mod learning;
mod mining;
mod monitor;
mod notation;
mod reading;

use serde_json::Value;

use crate::support::{Project, Run};

const DOOR: &str = "\
machine Door {
  initial Shut
  Shut -> Open: push / creak / [2, 5]
  Shut -> Shut: pull / rattle / 1
  Open -> Open: push / nothing / 0
  Open -> Shut: pull / slam / [10, 1.5s]
}
";

/// Runs a command whose arguments hold no spaces.
fn run(project: &Project, line: &str) -> Run {
    project.run(&line.split(' ').collect::<Vec<_>>())
}

/// The output of a command that must succeed.
fn output(project: &Project, line: &str) -> String {
    let run = run(project, line);
    assert_eq!(run.code, 0, "{line}: {}{}", run.stdout, run.stderr);
    run.stdout
}

fn report(project: &Project, line: &str) -> Value {
    run(project, &format!("{line} --format json")).json()
}

/// Of the first rule: how often it was checked, and how often violated.
fn counts(report: &Value) -> [u64; 2] {
    ["checked", "violated"].map(|key| report["invariants"][0][key].as_u64().unwrap())
}
