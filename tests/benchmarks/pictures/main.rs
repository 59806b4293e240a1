//! Times pictures, over the protocol and on the command line.
//!
//! `SEED` chooses the generated inputs. Rows on real machines need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../measure.rs"]
mod measure;
#[path = "../../support/mod.rs"]
mod support;

use std::time::Instant;

use serde_json::json;
use support::{Client, Project, drawings};

use crate::measure::{quantiles, report};

fn main() {
    let random = &mut measure::seeded();
    measure::print_header();
    if let Some(folder) = tacit_engine::testing::corpus("machines") {
        for (job, name, target) in [
            ("A TCP server, 57 states", "tcp_tcp_server_ubuntu_trans.dot", "100 ms"),
            ("A controller, 657 states", "asml_m182.dot", ""),
        ] {
            let text = std::fs::read_to_string(folder.join(name)).unwrap();
            drawing(job, target, ("machine.dot", &text), "machine", 40);
        }
    }
    let wrong = "invariant wrong: request_0, request_1, request_0 -> {reply_0}\n";
    let spec = drawings::machine(random, 60, 12) + wrong;
    for (job, id) in [
        ("machine", "machine:M"),
        ("counterexample", "counterexample:wrong"),
        ("coverage", "coverage:M"),
    ] {
        drawing(&format!("60 states: the {job}"), "100 ms", ("spec.tfsm", &spec), id, 40);
    }
    let huge = drawings::machine(random, 20_000, 10) + wrong;
    drawing("200,000 transitions: the machine", "", ("spec.tfsm", &huge), "machine:M", 10);
    for (messages, runs) in [(100, 40), (100_000, 10)] {
        let chart = drawings::chart(random, 8, messages);
        drawing(
            &format!("A chart of {messages} messages"),
            "",
            ("chart.mmd", &chart),
            "chart:1",
            runs,
        );
    }
}

/// From a request to its answer, after a keystroke that has been checked; and the whole command.
fn drawing(job: &str, target: &str, (name, text): (&str, &str), id: &str, runs: usize) {
    let (project, mut client) = (Project::new(&[(name, text)]), Client::new());
    let uri = &project.uri(name);
    client.open(uri, "", text);
    let request = |_| {
        client.edit(uri, text.len()..text.len(), "\n");
        client.diagnostics(uri);
        let position = client.position(uri, text.len() / 2);
        let start = Instant::now();
        let params = json!({ "textDocument": { "uri": uri }, "position": position, "id": id });
        assert_eq!(client.request("tacit/picture", params)["id"], id);
        start.elapsed()
    };
    let times = (0..runs).map(request).collect();
    report(&format!("{job}, request"), target, times, &client);
    drop(client);

    let command = |_| {
        let start = Instant::now();
        assert_eq!(project.run(&["render", name, "--id", id, "-o", "picture.svg"]).code, 0);
        start.elapsed()
    };
    println!(
        "| {job}, `tacit render` | {} | {target} | |",
        quantiles((0..runs).map(command).collect())
    );
}
