//! Sequence charts: real files from the corpus, and the actions as an editor gets them.

use std::collections::BTreeSet;

use serde_json::Value;
use tacit_engine::testing::corpus;

use crate::corpus::rows;
use crate::support::{Client, Project};

fn diagnostics(path: &std::path::Path) -> Vec<Value> {
    serde_json::from_value(
        Project::new(&[]).check(path.to_str().unwrap()).json()["diagnostics"].take(),
    )
    .unwrap()
}

fn file_name(diagnostic: &Value) -> &str {
    diagnostic["file"].as_str().unwrap().rsplit('/').next().unwrap()
}

#[test]
fn the_published_studies_have_just_their_known_scenarios() {
    let Some(folder) = corpus("charts/ltsa") else { return };
    let rows = rows(&folder.join("expected.tsv"));
    let expected = rows.iter().map(|row| {
        ["file", "sender", "receiver", "label", "length"].map(|column| row[column].clone())
    });
    let mut found = BTreeSet::new();
    for file in rows.iter().map(|row| &row["file"]).collect::<BTreeSet<_>>() {
        for diagnostic in diagnostics(&folder.join(file)) {
            assert_eq!(diagnostic["code"], "implied-scenario", "{file}");
            let witness = diagnostic["data"]["witness"].as_array().unwrap();
            let [from, to, label] = ["from", "to", "label"]
                .map(|key| witness.last().unwrap()[key].as_str().unwrap().to_owned());
            assert!(found.insert([file.clone(), from, to, label, witness.len().to_string()]));
        }
    }
    assert_eq!(found, expected.collect());
    assert_eq!(diagnostics(&folder), [] as [Value; 0], "XML counts only when it is named");
}

#[test]
fn z120_charts_get_the_verdicts_of_sequence_chart_studio() {
    let Some(folder) = corpus("charts/z120") else { return };
    let (rows, found) = (rows(&folder.join("expected.tsv")), diagnostics(&folder));
    let has = |file: &str, code: &str| {
        found.iter().any(|it| it["code"] == code && it["file"].as_str().unwrap().ends_with(file))
    };
    for row in &rows {
        let code = match &*row["property"] {
            "Race Free" => "race",
            "FIFO" => "overtaking",
            "Acyclic" => "causal-cycle",
            "Local Choice" => "non-local-choice",
            "Deadlock Free" => "chart-deadlock",
            "Universal Boundedness" => "unbounded-channel",
            _ => "syntax",
        };
        assert_eq!(
            has(&format!("/{}", row["file"]), code),
            row["verdict"] == "violated",
            "{row:?}"
        );
    }
    let is_broken = |name: &str| {
        rows.iter()
            .any(|row| row["file"] == format!("syntax/{name}") && row["verdict"] == "violated")
    };
    for diagnostic in found.iter().filter(|it| !is_broken(file_name(it))) {
        assert!(
            !["syntax", "undecided", "unmatched-message"]
                .contains(&diagnostic["code"].as_str().unwrap()),
            "{diagnostic}"
        );
    }
}

#[test]
fn real_documentation_is_read_whole_and_few_of_its_diagrams_get_warnings() {
    let mut warned = BTreeSet::new();
    for notation in ["mermaid", "plantuml", "mscgen"] {
        let Some(folder) = corpus(&format!("charts/{notation}")) else { return };
        let summary = format!("Checked {} files", folder.read_dir().unwrap().count());
        assert!(
            Project::new(&[]).run(&["check", folder.to_str().unwrap()]).stdout.contains(&summary)
        );
        let found = diagnostics(&folder);
        let warnings =
            found.iter().filter(|it| it["severity"] != "hint" || it["code"] == "undecided");
        warned.extend(
            warnings.map(|it| format!("{} {}", file_name(it), it["code"].as_str().unwrap())),
        );
    }
    let expected = [
        "acp_prompt-turn_host.mdx crossing-messages",
        "aries_17-social-recovery.puml implied-scenario",
        "aries_recover-connection.puml implied-scenario",
        "dsp_pull-transfer.puml crossing-messages",
        "mcp_authorization_1.mmd crossing-messages",
    ];
    assert_eq!(Vec::from_iter(warned), expected);
}

/// Applies the first fix of a kind at some text in an open document.
pub fn apply(client: &mut Client, uri: &str, marker: &str, kind: &str) {
    let actions = client.actions(uri, marker, Some("quickfix"));
    let action = actions.iter().find(|it| it["title"].as_str().unwrap().starts_with(kind));
    let action = action.unwrap_or_else(|| panic!("no `{kind}` among {actions:?}"));
    assert_ne!(action["isPreferred"], true);
    client.apply(&action["edit"]);
}

#[test]
fn a_diagram_in_a_document_is_forbidden_and_then_repaired() {
    let (project, mut client) = (Project::example(""), Client::new());
    let uri = &project.uri("booking.md");
    client.open(
        uri,
        "markdown",
        &format!("🙂\n{}", project.read("booking.md")).replace('\n', "\r\n"),
    );
    let found =
        client.expect_codes(uri, &["implied-ending", "implied-scenario", "implied-scenario"]);
    assert_eq!(&client.text(uri)[client.bytes(uri, &found[1]["range"])], "Shop->>Bank: charge");
    apply(&mut client, uri, "Shop->>Bank", "Forbid");
    client.expect_codes(
        uri,
        &["implied-ending", "implied-scenario", "implied-scenario", "forbidden-scenario"],
    );
    apply(&mut client, uri, "Shop->>Bank", "Repair");
    client.expect_codes(uri, &[]);
    assert_eq!(client.text(uri).matches('\n').count(), client.text(uri).matches("\r\n").count());
}

#[test]
fn documents_with_no_sequence_chart_get_silence() {
    let flowchart = "```mermaid\nflowchart LR\nA-->B\n```\n```plantuml\nclass A\n```\n";
    let project = Project::new(&[
        ("a.md", flowchart),
        ("b.mmd", "pie\n"),
        ("c.adoc", "= Title"),
        ("d.xml", "<a>"),
    ]);
    project.write("e.md", b"caf\xe9");
    assert_eq!(project.run(&["check", ".", "d.xml"]).stdout, "Checked 0 files: no problems.\n");
}
