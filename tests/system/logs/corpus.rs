//! Real logs.

use tacit_engine::testing::corpus;

use super::{output, report};
use crate::support::Project;

#[test]
fn every_log_gives_a_spec_that_passes_on_it() {
    let Some(logs) = corpus("logs") else { return };
    for (name, sessions, steps) in [
        ("sepsis.csv", 1050, 15_214),
        ("patients.csv", 500, 2721),
        ("08_receipt.xes.gz", 1434, 8577),
        ("roadtraffic100traces.xes", 100, 390),
        ("otlp_multi.json", 1, 1),
        ("otlp_trace.json", 1, 1),
    ] {
        let project = Project::new(&[]);
        let init = project.run(&["init", logs.join(name).to_str().unwrap(), "-o", "spec.tfsm"]);
        assert_eq!(init.code, 0, "{name}: {}", init.stderr);
        let found = report(&project, "monitor spec.tfsm");
        assert_eq!([&found["sessions"], &found["steps"]], [sessions, steps], "{name}");
        assert_eq!(found["invariants"].as_array().unwrap().is_empty(), steps == 1, "{name}");
        output(&project, "learn user spec.tfsm --write");
        assert_eq!(project.check("spec.tfsm").codes(), [""; 0], "{name}");
    }
}

#[test]
fn most_sepsis_patients_wait_over_an_hour_for_antibiotics() {
    let Some(logs) = corpus("logs") else { return };
    let spec = format!(
        r#"log Sepsis from {:?} {{ session "Case ID"  input Activity  time "Complete Timestamp" }}
        deadline antibiotics: "ER Sepsis Triage" leads to "IV Antibiotics" within 1h"#,
        logs.join("sepsis.csv")
    );
    let found = report(&Project::new(&[("spec.tfsm", &spec)]), "monitor spec.tfsm");
    let outcomes = ["checked", "in_time", "late", "missing", "pending"]
        .map(|key| &found["invariants"][0][key]);
    assert_eq!(outcomes, [1049, 342, 481, 226, 0]);
}
