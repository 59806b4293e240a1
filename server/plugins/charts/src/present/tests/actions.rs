use std::collections::BTreeSet;

use tacit_engine::{Action, Diagnostic, Severity};

use super::*;

/// Its code and the first line of its message, which for a scenario names the last message.
fn headline(found: &Diagnostic) -> String {
    let ending = found.data.as_ref().filter(|_| found.code == "implied-scenario").map(|data| {
        let last = data.to_value()["witness"].as_array().unwrap().last().unwrap().clone();
        ["from", "to", "label"].map(|key| last[key].to_string()).join(" ")
    });
    format!("{} {}", found.code, ending.unwrap_or_default())
}

fn actions_on(fixture: &mut Fixture, found: &Diagnostic) -> Vec<Action> {
    let location = found.location;
    let repairs = fixture
        .host
        .settle(|db, jobs| tacit_engine::dear_fixes(db, location.file, location.span, jobs));
    [found.fixes.clone(), repairs.unwrap()].concat()
}

/// Tries each action on the first few implied scenarios of a project, and counts the repairs.
pub(super) fn assert_actions_work(files: &str, most: usize) -> usize {
    let before = project(files).diagnostics();
    let warnings = |all: &[Diagnostic]| {
        BTreeSet::from_iter(all.iter().filter(|it| it.severity > Severity::Hint).map(headline))
    };
    let mut repairs = 0;
    for index in (0..before.len()).filter(|&it| before[it].code == "implied-scenario").take(most) {
        for kind in ["Allow", "Forbid", "Repair"] {
            let mut fixture = project(files);
            let found = fixture.diagnostics().remove(index);
            let Some(action) =
                actions_on(&mut fixture, &found).into_iter().find(|it| it.title.starts_with(kind))
            else {
                assert_eq!(kind, "Repair");
                continue;
            };
            assert!(!action.is_preferred);
            fixture.apply(&action);
            let (after, text) = (fixture.diagnostics(), fixture.text());
            let new: Vec<_> = warnings(&after).difference(&warnings(&before)).cloned().collect();
            assert_eq!(
                new,
                Vec::from_iter((kind == "Forbid").then_some("forbidden-scenario ")),
                "{text}"
            );
            assert_eq!(
                after.iter().any(|it| headline(it) == headline(&found)),
                kind == "Forbid",
                "{kind}: {text}"
            );
            repairs += usize::from(kind == "Repair");
        }
    }
    repairs
}

/// The first file after the first action of a kind on its first warning.
fn after(files: &str, kind: &str) -> String {
    let mut fixture = project(files);
    let found = fixture.diagnostics().into_iter().find(|it| it.code == "implied-scenario").unwrap();
    let action =
        actions_on(&mut fixture, &found).into_iter().find(|it| it.title.starts_with(kind)).unwrap();
    fixture.apply(&action);
    fixture.text().to_owned()
}

#[test]
fn both_scenarios_of_the_boiler_can_be_repaired() {
    assert_eq!(assert_actions_work(&boiler_files(), 2), 2);
    let mut fixture = boiler();
    let found = fixture.diagnostics().remove(0);
    let repair = actions_on(&mut fixture, &found).pop().unwrap();
    assert!(repair.title.starts_with("Repair by changing the protocol: add `"), "{}", repair.title);
}

#[test]
fn edits_keep_the_layout_around_them() {
    let page = "//- p.md\n- Item\n\n  ```mermaid\n  sequenceDiagram\n    alt\n      %% first\n      A->>B: x\n    else\n      C->>D: y\n    end\n  ```\n";
    assert!(
        after(page, "Allow")
            .contains("      %% first\n      %% tacit: allow(implied-scenario)\n      A->>B: x\n")
    );
    assert!(
        after(page, "Repair")
            .contains("    alt\n      A->>C: sync\n      %% first\n      A->>B: x\n")
    );
    assert!(after(page, "Forbid").ends_with("    end\n    %% tacit: forbid StrayX {\n    %%   C -> D: y\n    %%   A -> B: x\n    %% }\n  ```\n"));
    let graph = format!("//- s.hmsc\n{CHOICE}");
    assert!(after(&graph, "Repair").starts_with("chart L { A -> C: sync A -> B: x }\n"));
    assert!(
        after(&graph, "Forbid")
            .ends_with("start -> L, R\n\nforbid StrayX {\n  C -> D: y\n  A -> B: x\n}\n")
    );
}

#[test]
fn a_repair_declares_a_participant_that_the_chart_lacks() {
    let graph = "//- s.hmsc\nchart L from \"l.msc\"\nchart R from \"r.msc\"\nstart -> L, R\n";
    for chart in [
        "msc {\n  FROM, TO;\n  FROM -> TO [label=m];\n}",
        "msc M;\ninst FROM;\ninst TO;\nFROM: instance;\nout m to TO;\nendinstance;\nTO: instance;\nin m from FROM;\nendinstance;\nendmsc;",
    ] {
        let [left, right] = [["A", "B"], ["C", "D"]]
            .map(|[from, to]| chart.replace("FROM", from).replace("TO", to));
        assert_eq!(
            assert_actions_work(&format!("{graph}//- l.msc\n{left}\n//- r.msc\n{right}"), 2),
            2
        );
    }
}

#[test]
fn a_repair_leaves_together_what_belongs_together() {
    let chart = "//- c.puml\n@startuml\nalt\ncreate B\nA -> B: x\nactivate B\nreturn done\nelse\nC -> D: y\nend\n@enduml";
    assert!(
        after(chart, "Repair")
            .contains("alt\nA -> C: sync\ncreate B\nA -> B: x\nactivate B\nreturn done\n")
    );
}

#[test]
fn a_repair_does_not_turn_a_hint_into_a_warning() {
    assert_actions_work(
        "//- c.mmd\nsequenceDiagram\nopt\nD->>C: x\nB->>B: x\nend\nopt\nA->>C: x\nend",
        2,
    );
}

#[test]
fn odd_labels_survive_a_forbid_block() {
    for (file, left, right) in [
        (
            "c.mmd\nsequenceDiagram\nalt\nLEFT\nelse\nRIGHT\nend",
            "A b->>B: {\"id\": 1} #35; \\",
            "C->>D:",
        ),
        (
            "c.puml\n@startuml\nalt\nLEFT\nelse\nRIGHT\nend\n@enduml",
            "\"A b\" -> B: it's } \"so\"",
            "[-> D: é",
        ),
        (
            "c.xu\nmsc { send, b, c, d; b alt d { LEFT ---; RIGHT }; }",
            "send -> b [label=\"# }\"];",
            "c -x d;",
        ),
    ] {
        assert_actions_work(
            &format!("//- {}", file.replace("LEFT", left).replace("RIGHT", right)),
            2,
        );
    }
}

#[test]
fn most_scenarios_of_the_published_studies_can_be_repaired() {
    let Some(folder) = tacit_engine::testing::corpus("charts/ltsa") else { return };
    let repairs = |study: &str| {
        let text = std::fs::read_to_string(folder.join(format!("{study}.xml"))).unwrap();
        assert_actions_work(&format!("//- {study}.xml\n{text}"), usize::MAX)
    };
    let counts = ["boiler", "cruise", "gsm", "passenger", "search"].map(repairs);
    assert!(counts.iter().sum::<usize>() >= 13, "{counts:?}");
}
