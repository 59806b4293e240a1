//! Sliding windows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{json, users};
use crate::support::{Project, TACIT};

/// A table of only the last rows of another.
fn latest(table: &str, rows: usize) -> String {
    let lines = Vec::from_iter(table.split_inclusive('\n'));
    [&lines[..1], &lines[(lines.len() - rows).max(1)..]].concat().concat()
}

#[test]
fn a_window_gives_the_rules_of_its_rows() {
    let table = users(5000, 1);
    let project = Project::new(&[("all.csv", &table), ("all.basket", &table)]);
    for rows in [1, 700, 4999] {
        project.write("part.csv", latest(&table, rows));
        project.write("part.basket", latest(&table, rows).split_once('\n').unwrap().1);
        for (kind, method) in [("csv", "calibrated"), ("csv", "classic"), ("basket", "classic")] {
            let mine = |data: String| {
                json(&project, &format!("mine {data} --method {method} --max-items 3"))
            };
            assert!(
                mine(format!("all.{kind} --window {rows}")) == mine(format!("part.{kind}")),
                "{rows} {kind} {method}"
            );
        }
    }
}

#[test]
fn a_window_of_sessions_has_those_that_were_active_last() {
    let project = Project::new(&[("a.csv", "id,step\n1,a\n2,b\n3,c\n1,d\n")]);
    let text = super::output(&project, "mine a.csv --session id --window 2 --itemsets --support 0");
    assert_eq!(text, "{step=d} 1\n{step=c} 1\n{step=a} 1\n{step=a, step=d} 1\n");
}

#[test]
fn a_followed_window_keeps_up_with_its_file() {
    let (mut table, project) = (users(8000, 1), Project::new(&[]));
    project.write("a.csv", &table);
    let mut command = Command::new(TACIT);
    command
        .args("rules mine a.csv --window 500 --follow --format json".split(' '))
        .current_dir(project.path(""));
    let mut follower = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut are_same = Vec::new();
    for seed in 2..5 {
        project.write("fresh.csv", latest(&table, 500));
        let followed =
            lines.next().and_then(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
        are_same.push(followed == Some(json(&project, "mine fresh.csv")));
        // Few enough to be written in one piece.
        let more =
            users(40, seed).split_once('\n').unwrap().1.replace("user", &format!("new{seed}-"));
        std::fs::File::options()
            .append(true)
            .open(project.path("a.csv"))
            .unwrap()
            .write_all(more.as_bytes())
            .unwrap();
        table += &more;
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_eq!(are_same, [true; 3]);
}
