//! The page of each code, whose examples are run, and the reports for other programs.

use std::process::Command;

use crate::support::{Project, repository};

/// No text file can show these, so other tests do.
const WITHOUT_EXAMPLE: [&str; 2] = ["internal-error", "invalid-encoding"];
const HEADINGS: [&str; 3] = ["\n## Why it matters\n", "\n## Example\n", "\n## Fix\n"];

/// Writes each block whose fence names a file after its language.
pub fn write_files(project: &Project, markdown: &str) {
    let mut lines = markdown.lines();
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let info = opening.trim_start_matches('`');
        let body =
            lines.by_ref().take_while(|line| *line != &opening[..opening.len() - info.len()]);
        let text: String = body.flat_map(|line| [line, "\n"]).collect();
        info.split_once(' ').into_iter().for_each(|(_, name)| project.write(name, &text));
    }
}

#[test]
fn each_example_gives_its_code_and_each_fix_removes_it() {
    let listing = Project::new(&[]).run(&["explain"]).stdout;
    let listed = Vec::from_iter(listing.lines().map(|line| line.split(' ').next().unwrap()));
    assert_eq!(listed, Vec::from_iter(crate::manual::codes().keys().copied()));
    for code in listed {
        let project = Project::new(&[]);
        let page = project.run(&["explain", code]).stdout;
        assert!(
            page.starts_with(&format!("# {code}\n\n"))
                && HEADINGS.iter().all(|it| page.contains(it)),
            "{code}"
        );
        if WITHOUT_EXAMPLE.contains(&code) {
            continue;
        }
        let (example, fix) = page.split_once(HEADINGS[2]).unwrap();
        write_files(&project, example);
        assert!(project.check(".").codes().iter().any(|it| it == code), "{code}");
        write_files(&project, fix);
        let fixed = project.run(&["check", "--strict", "--format", "json"]);
        assert!(
            fixed.code == 0 && fixed.codes().iter().all(|it| it != code),
            "{code}: {}",
            fixed.stdout
        );
    }
}

#[test]
fn a_misspelt_code_gets_the_nearest() {
    let run = Project::new(&[]).run(&["explain", "invariant-violatd"]);
    assert!(run.code == 2 && run.stderr.contains("Did you mean `invariant-violated`?"));
}

fn violated() -> Project {
    let spec = "machine M { initial A  A -> A: \"[a](b) 100%\" / \"<x>\" }\ninvariant \"🙂\": ? -> {}\ninvariant b: ? -> {";
    Project::new(&[("a,b: é.tfsm", spec)])
}

#[test]
fn annotations_keep_to_one_line_each() {
    let run = violated().run(&["check", "--format", "github"]);
    let start = "::error file=a%2Cb%3A é.tfsm,line=2,endLine=2,col=21,endColumn=23,title=invariant-violated::`\"🙂\"` does not hold: `\"[a](b) 100%25\"` can answer `\"<x>\"`%0A";
    assert!(run.stdout.starts_with(start), "{}", run.stdout);
    assert_eq!((run.code, run.stdout.lines().count()), (1, 2));
}

#[test]
fn sarif_names_its_rules_and_places() {
    let log = violated().run(&["check", "--format", "sarif"]).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "invariant-violated"
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startColumn"]),
        (&"a%2Cb%3A%20%C3%A9.tfsm".into(), &21.into())
    );
    assert!(!result["message"]["text"].as_str().unwrap().contains("]("));
}

#[test]
#[ignore = "needs Node, which `tests/run renderers` installs"]
fn renderers_of_sarif_get_what_its_schema_allows() {
    for project in [violated(), Project::example(""), Project::example("shop"), Project::new(&[])] {
        project.write("log.sarif", project.run(&["check", "--format", "sarif"]).stdout);
        let validator = repository().join("tests/system/validate-sarif.js");
        assert!(
            Command::new("node")
                .arg(validator)
                .arg(project.path("log.sarif"))
                .status()
                .unwrap()
                .success()
        );
    }
}

#[test]
fn bash_completes_the_commands_of_plugins() {
    let script = Project::new(&[]).run(&["completions", "bash"]).stdout;
    let ask = "COMP_WORDS=(tacit sug); COMP_CWORD=1; _tacit tacit sug tacit; echo ${COMPREPLY[@]}";
    let output = Command::new("bash").args(["-c", &format!("{script}\n{ask}")]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "suggest\n");
}
