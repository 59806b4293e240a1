//! Follows the tutorial as a reader would.

use std::path::Path;
use std::process::Command;

use crate::support::{Project, TACIT, repository};

const LEFT_OUT: &str = "…";

/// Each command of the `console` blocks, with the lines that are shown below it.
fn commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut commands: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => commands.push((command, Vec::new())),
            None => commands.last_mut().unwrap().1.push(line),
        }
    }
    commands
}

/// Whether these are the lines that were printed, where a `…` stands for any number of them.
fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((&LEFT_OUT, rest)) => (0..=printed.len()).any(|skip| shows(rest, &printed[skip..])),
        Some((line, rest)) => printed.first() == Some(line) && shows(rest, &printed[1..]),
    }
}

#[test]
fn each_command_prints_what_is_shown() {
    let docs = repository().join("docs");
    let page = std::fs::read_to_string(docs.join("tutorial.md")).unwrap();
    let project = Project::example("");
    project.write("shop/monday.csv", std::fs::read(docs.join("examples/shop/monday.csv")).unwrap());
    let folder = Path::new(TACIT).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());

    let commands = commands(&page);
    assert!(!commands.is_empty());
    let mut status = 0;
    for (command, shown) in commands {
        assert!(status == 0 || command == "echo $?", "the command before `{command}` failed");
        // Each command has a shell of its own, which is handed the status of the last.
        let output = Command::new("sh")
            .arg("-c")
            .arg(format!("exec 2>&1; (exit {status}); {command}"))
            .env("PATH", &path)
            .current_dir(project.path(""))
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(shows(&shown, &Vec::from_iter(printed.lines())), "$ {command}\n{printed}");
        status = output.status.code().unwrap();
    }
    assert_eq!(status, 0);
}
