//! Association rules and plausibility tests, from the command line and in the editor.

mod corpus;
mod editor;
mod example;
mod mining;
mod mushrooms;
mod personas;
mod reading;
mod testing;
mod windows;

use serde_json::Value;

use crate::support::{Project, Run};

const ROLES: &str = "--inputs extrovert,agreeable,open,conscientious,neurotic \
                     --outputs network,betweenness,density,brokerage,transitivity";
/// Makes a rule of every split that is seen at all.
const EVERYTHING: &str = "--method classic --support 0 --confidence 0 --leverage 0";

/// Runs `tacit rules` with arguments that hold no spaces.
fn run(project: &Project, line: &str) -> Run {
    project.run(&Vec::from_iter(["rules"].into_iter().chain(line.split(' '))))
}

/// The output of a command that must succeed.
fn output(project: &Project, line: &str) -> String {
    let run = run(project, line);
    assert_eq!(run.code, 0, "{line}: {}{}", run.stdout, run.stderr);
    run.stdout
}

/// The message of a command that must fail to do its job.
fn error(project: &Project, line: &str) -> String {
    let run = run(project, line);
    assert_eq!((run.code, &*run.stdout), (2, ""), "{line}: {}", run.stderr);
    run.stderr
}

fn json(project: &Project, line: &str) -> Value {
    run(project, &format!("{line} --format json")).json()
}

/// Of `tacit rules test`: the first letter of each verdict.
fn verdicts(project: &Project, line: &str) -> String {
    let report = json(project, &format!("test {line}"));
    report["verdicts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["verdict"].as_str().unwrap()[..1])
        .collect()
}

fn share_suspicious(project: &Project, line: &str) -> f64 {
    let verdicts = verdicts(project, line);
    verdicts.matches('s').count() as f64 / verdicts.len() as f64
}

fn rule_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with("expect")).collect()
}

fn users(rows: usize, seed: u64) -> String {
    personas::table("user", rows, seed, |_| false)
}
