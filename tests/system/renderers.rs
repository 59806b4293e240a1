//! What the actions write must still render in each notation's own tool. `tests/run renderers`
//! installs those, and runs these tests.

use std::process::Command;

use crate::charts::apply;
use crate::support::{Client, Project, repository};

/// `chart` has implied scenarios that end with `left` and `right`. `command` takes a file's name.
fn assert_renders_after_each_action(name: &str, chart: &str, command: &[&str]) {
    let project = Project::new(&[]);
    let renders = |text: &str| {
        project.write(name, text);
        let run = Command::new(command[0])
            .args(&command[1..])
            .arg(name)
            .current_dir(project.path(""))
            .output()
            .unwrap();
        run.status.success()
    };
    assert!(!renders(&chart.replace("left", "\n\"} ] left")), "the tool accepts anything");
    for marker in ["left", "right"] {
        let (mut client, uri) = (Client::new(), &project.uri(name));
        client.open(uri, "", chart);
        for (kind, at) in [
            ("Forbid", marker),
            (
                "Allow this: silence `implied-scenario`",
                if marker == "left" { "right" } else { "left" },
            ),
            ("Repair", marker),
        ] {
            let before = client.text(uri).to_owned();
            apply(&mut client, uri, at, kind);
            assert!(
                client.text(uri) != before && renders(client.text(uri)),
                "{}",
                client.text(uri)
            );
        }
    }
}

#[test]
#[ignore = "needs Mermaid from npm"]
fn mermaid() {
    let chart = "sequenceDiagram\n  participant A as Shop\n  A->>Web api: {\"go\": 1} #59;\n  alt\n    create participant N\n    A->>+N: left\n    N-->>-A: done\n  else\n    Web api-)D: right\n  end";
    let tool = repository().join("node_modules/.bin/mermaid");
    assert_renders_after_each_action(
        "c.mmd",
        chart,
        &[tool.to_str().unwrap(), "render", "--format", "svg"],
    );
}

#[test]
#[ignore = "needs PlantUML"]
fn plantuml() {
    let chart = "@startuml\nA -> \"Web api\": it's /'so'/ \\\\\nalt\n  create N\n  A -> N ++: left\n  return done\nelse\n  \"Web api\" ->> D: right\n  note left: late\nend\n@enduml\n";
    assert_renders_after_each_action("c.puml", chart, &["plantuml", "-ttxt"]);
}

#[test]
#[ignore = "needs mscgen"]
fn mscgen() {
    let project = Project::new(&[(
        "s.hmsc",
        "chart L from \"l.msc\"\nchart R from \"r.msc\"\nstart -> L, R\n",
    )]);
    let charts = [
        ("l.msc", "msc {\n  \"note\", b;\n  \"note\" => b [label=\"left\"]; # first\n}\n"),
        ("r.msc", "msc { \"Web api\", d; \"Web api\" -> d [label=\"right\"]; }\n"),
    ];
    charts.iter().for_each(|(name, text)| project.write(name, text));
    for (marker, own) in [("left", "l.msc"), ("right", "r.msc")] {
        for kind in ["Allow", "Repair"] {
            let mut client = Client::new();
            charts.iter().for_each(|(name, text)| client.open(&project.uri(name), "mscgen", text));
            apply(&mut client, &project.uri(own), marker, kind);
            let texts = charts.map(|(name, _)| client.text(&project.uri(name)));
            assert_ne!(texts, charts.map(|(_, text)| text));
            for text in texts {
                project.write("edited", text);
                let run = Command::new("mscgen")
                    .args(["-T", "svg", "edited"])
                    .current_dir(project.path(""))
                    .output()
                    .unwrap();
                assert!(run.status.success() && run.stderr.is_empty(), "{text}");
            }
        }
    }
}
