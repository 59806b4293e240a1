//! Real files from the folder that `TACIT_CORPUS` names.

use std::collections::HashMap;
use std::path::Path;

use tacit_engine::testing::corpus;

use crate::support::Project;

pub fn rows(table: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(table).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

fn spec_for(machine: &Path, invariants: &str) -> Project {
    Project::new(&[("spec.tfsm", &format!("machine M from {machine:?}\n{invariants}\n"))])
}

#[test]
fn every_machine_has_its_counts_and_all_that_is_mined_from_it_holds() {
    let Some(folder) = corpus("machines") else { return };
    let rows = rows(&folder.join("expected.tsv"));
    assert!(!rows.is_empty());
    for row in rows {
        let (name, project) = (&row["file"], spec_for(&folder.join(&row["file"]), ""));
        let mined = project
            .run(&["suggest", "spec.tfsm", "--top", "20", "--write", "--format", "json"])
            .json();
        for count in ["states", "transitions", "inputs", "outputs"] {
            assert_eq!(mined["machine"][count].to_string(), row[count], "{name}");
        }
        assert!(
            row["initial"] == "none" || mined["machine"]["initial"] == row["initial"],
            "{name}"
        );

        let hints = [
            ("input_complete", "incomplete-machine"),
            ("deterministic", "nondeterministic-machine"),
        ];
        let hints =
            hints.iter().filter(|(column, _)| row[*column] == "False").map(|(_, hint)| *hint);
        assert_eq!(project.check("spec.tfsm").codes(), Vec::from_iter(hints), "{name}");

        let promised =
            mined["suggestions"].as_array().unwrap().last().unwrap()["coverage"].as_f64().unwrap();
        let reached =
            project.run(&["suggest", "spec.tfsm", "--top", "0", "--format", "json"]).json();
        assert!((reached["coverage"].as_f64().unwrap() - promised).abs() < 0.005, "{name}");
    }
}

#[test]
fn only_jsse_finishes_a_handshake_before_change_cipher_spec() {
    let Some(folder) = corpus("machines") else { return };
    let check = |server: &str| {
        let invariant =
            "invariant i: ^ * except {ChangeCipherSpec}, Finished -> not {~\"Finished\"}";
        spec_for(&folder.join(format!("tls_{server}_server_regular.dot")), invariant)
            .check("spec.tfsm")
    };
    assert!(check("OpenSSL_1.0.2").codes().is_empty() && check("miTLS_0.1.3").codes().is_empty());
    let flawed = check("JSSE_1.8.0_25");
    assert_eq!(flawed.codes(), ["invariant-violated"]);
    let witness = flawed.json()["diagnostics"][0]["data"]["witness"].clone();
    let inputs: Vec<_> =
        witness.as_array().unwrap().iter().map(|step| step["input"].as_str().unwrap()).collect();
    assert_eq!(inputs, ["ClientHelloRSA", "ClientKeyExchange", "Finished"]);
}
