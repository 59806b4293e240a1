//! Keeps the manual true.

use std::collections::BTreeMap;

use tacit_engine::{Host, Plugin, Severity, codes};

use crate::support::{Project, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

pub static PLUGINS: &[&dyn Plugin] =
    &[&tacit_timed::Timed, &tacit_charts::Charts, &tacit_eventb::EventB, &tacit_rules::Rules];

/// With their default levels. Plugins may share one.
pub fn codes() -> BTreeMap<&'static str, Severity> {
    let host = Host::new(PLUGINS);

    codes::all(host.db()).map(|code| (code.name, code.default_severity)).collect()
}

#[test]
fn every_code_is_listed_with_its_level() {
    let page = page("diagnostics.md");
    for (code, level) in codes() {
        assert!(
            page.contains(&format!("| [`{code}`](codes/{code}.md) | {} |", level.name())),
            "{code}"
        );
    }
    assert_eq!(page.matches("\n| [`").count(), codes().len());
}

#[test]
fn the_samples_check_without_errors() {
    for (name, language, file) in [
        ("specs.md", "tfsm", "sample.tfsm"),
        ("coverage.md", "tfsm", "sample.tfsm"),
        ("charts.md", "hmsc", "boiler/sample.hmsc"),
        ("charts.md", "toml", "tacit.toml"),
        ("charts.md", "mermaid", "sample.mmd"),
        ("command-line.md", "toml", "tacit.toml"),
    ] {
        let (project, page) = (Project::example(""), page(name));
        project.write("boiler/analysis.msc", "msc { a; }");
        let fence = format!("```{language}\n");
        let samples: String =
            page.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        assert!(!samples.is_empty(), "{name}");
        project.write(file, samples);
        let run = project.run(&["check", "--strict", file]);
        assert_eq!(run.code, 0, "{name}: {}", run.stdout);
    }
}
