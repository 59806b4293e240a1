//! Times the release binary over the real protocol, and prints each figure beside its target.
//!
//! `SEED` chooses the generated inputs. Rows on real machines need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod editing;
mod inputs;
mod measure;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::time::Instant;

use serde_json::json;
use support::{Client, Project};

use crate::inputs::Alphabet;
use crate::measure::{quantiles, report, typing};

fn main() {
    let random = &mut measure::seeded();
    measure::print_header();

    let (machine, alphabet) = inputs::machine(random, 100, 10);
    let spec = machine + &inputs::invariants(random, &alphabet, 997);
    let end = spec.len();
    let typed = inputs::invariants(random, &alphabet, 20).replace("invariant ", "invariant typed_");
    typing("Typing invariants in a 2,000-line spec", "5 ms", ("spec.tfsm", &spec), end, &typed);
    let transitions: String =
        (0..20).map(|n| format!("  s{n} -> s{n}: i0 / o0 / [1, 2]\n")).collect();
    typing(
        "Typing transitions in the same spec",
        "",
        ("spec.tfsm", &spec),
        spec.find("  s50 ->").unwrap(),
        &transitions,
    );

    editing::launch();
    editing::requests(random, ("2,000", 100), "5 ms");
    editing::requests(random, ("50,000", 4900), "30 ms");

    let Some(machines) = tacit_engine::testing::corpus("machines") else { return };
    let (tcp, m182) =
        (machines.join("tcp_tcp_server_ubuntu_trans.dot"), machines.join("asml_m182.dot"));
    let alphabet = Alphabet::of_dot(&std::fs::read_to_string(&m182).unwrap());
    let typed = inputs::invariants(random, &alphabet, 20).replace("invariant ", "invariant typed_");
    for (kind, invariants) in [
        ("that hold", inputs::invariants(random, &alphabet, 1000)),
        ("that all fail", inputs::wrong_invariants(random, &alphabet, 1000)),
    ] {
        let spec = format!("machine M from {m182:?}\n{invariants}");
        typing(
            &format!("Typing beside 1,000 invariants {kind} on `asml_m182.dot`"),
            "16 ms, 150 MB",
            ("spec.tfsm", &spec),
            spec.len(),
            &typed,
        );
    }
    first_suggestions("the 57-state TCP machine", "100 ms", &tcp);
    first_suggestions("`asml_m182.dot`", "1 s", &m182);
}

/// From opening a spec in a new server to its code actions, and the whole `suggest` command.
fn first_suggestions(name: &str, target: &str, machine: &Path) {
    let project = Project::new(&[("spec.tfsm", &format!("machine M from {machine:?}\n"))]);
    let uri = &project.uri("spec.tfsm");
    let (mut in_editor, mut as_command, mut client) = (Vec::new(), Vec::new(), Client::new());
    for _ in 0..20 {
        client = Client::initialized_with(json!({ "capabilities": {} }));
        let start = Instant::now();
        client.open(uri, "tfsm", &project.read("spec.tfsm"));
        assert_eq!(client.actions(uri, "machine", None).len(), 10);
        in_editor.push(start.elapsed());

        let start = Instant::now();
        assert_eq!(project.run(&["suggest", "spec.tfsm"]).code, 0);
        as_command.push(start.elapsed());
    }
    report(&format!("First suggestions on {name}"), target, in_editor, &client);
    println!("| The same with `tacit suggest` | {} | | |", quantiles(as_command));
}
