//! The editing features on a small spec and a large one, and the start of the server.

use std::time::Instant;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::inputs;
use crate::measure::{quantiles, report};
use crate::support::{Client, Project};

const REQUESTS: usize = 60;

/// Each request follows a keystroke and its diagnostics, so that no answer has been worked out before.
pub fn requests(random: &mut Rng, (lines, states): (&str, usize), target: &str) {
    let (machine, alphabet) = inputs::machine(random, states, 10);
    let spec = machine + &inputs::invariants(random, &alphabet, 997);
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", &spec);
    client.lenses(uri);

    let names = spec
        .match_indices(" i")
        .map(|(at, _)| at + 2)
        .filter(|&at| spec.as_bytes()[at].is_ascii_digit());
    let first_rule = spec.find("invariant").unwrap();
    let (in_machine, in_rules): (Vec<_>, Vec<_>) = names.partition(|&at| at < first_rule);
    let methods = [
        "completion",
        "hover",
        "definition",
        "references",
        "rename",
        "documentSymbol",
        "semanticTokens/full",
        "inlayHint",
        "formatting",
    ];
    for (index, method) in methods.into_iter().enumerate() {
        let mut times = Vec::new();
        for round in 0..if index < 3 { REQUESTS } else { REQUESTS / 3 } {
            let offset =
                *random.choice(if round % 2 == 0 { &in_rules } else { &in_machine }).unwrap();
            // The keystroke is a space before the name that is asked about.
            client.edit(uri, offset - 1..offset - 1, " ");
            client.diagnostics(uri);
            let [position, end] =
                [offset + 1, spec.len().min(offset + 3000)].map(|it| client.position(uri, it));
            let params = json!({
                "textDocument": { "uri": uri }, "position": position, "range": { "start": position, "end": end }, "newName": "other",
                "context": { "includeDeclaration": true, "triggerKind": 1 }, "options": { "tabSize": 2, "insertSpaces": true },
            });
            let (answer, time) = client.timed_request(&format!("textDocument/{method}"), params);
            assert_ne!(answer, Value::Null, "{method}");
            times.push(time);
            client.edit(uri, offset - 1..offset, "");
            client.diagnostics(uri);
        }
        report(
            &format!("`{method}` in {lines} lines"),
            if index < 3 { target } else { "" },
            times,
            &client,
        );
    }
}

/// From starting the process to the diagnostics of the first file.
pub fn launch() {
    let project = Project::example("");
    let (uri, text) = (&project.uri("cash-machine.tfsm"), project.read("cash-machine.tfsm"));
    let time = |_| {
        let start = Instant::now();
        let mut client =
            Client::initialized_with(json!({ "rootUri": project.uri(""), "capabilities": {} }));
        client.open(uri, "tfsm", &text);
        client.diagnostics(uri);
        start.elapsed()
    };
    println!(
        "| From launch to the first diagnostics | {} | 50 ms | |",
        quantiles((0..20).map(time).collect())
    );
}
