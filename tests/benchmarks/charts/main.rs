//! Times the checks of sequence charts, over the protocol and on the command line.
//!
//! `SEED` chooses the generated systems. Rows on the published studies need `TACIT_CORPUS`.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../measure.rs"]
mod measure;
#[path = "../../support/mod.rs"]
mod support;
mod systems;

use std::time::Instant;

use serde_json::json;

use support::{Client, Project};

use crate::measure::{quantiles, report, typing};
use crate::systems::Shape;

fn main() {
    let random = &mut measure::seeded();
    measure::print_header();
    if let Some(folder) = tacit_engine::testing::corpus("charts/ltsa") {
        for study in ["boiler", "cruise", "passenger", "search", "gsm"] {
            let text = std::fs::read_to_string(folder.join(format!("{study}.xml"))).unwrap();
            checking(&format!("The {study} study"), "10 ms", &[("study.xml", &text)], 20);
            repairing(study, &text);
        }
    }

    let coordinated = systems::graph(random, Shape::Coordinated);
    let (few, tangled) =
        (systems::graph(random, Shape::FewChoices), systems::graph(random, Shape::Tangled));
    let queues = ("tacit.toml", "channels = \"fifo\"");
    for (name, files) in [
        ("with a coordinator", &[("system.hmsc", &*coordinated)][..]),
        ("with a coordinator and queues", &[("system.hmsc", &coordinated), queues]),
        ("with few choices", &[("system.hmsc", &few)]),
        ("with a choice after each", &[("system.hmsc", &tangled)]),
    ] {
        checking(&format!("300 charts {name}"), "1 s, 200 MB", files, 5);
    }
    let typed: String = (0..20).map(|number| format!("  P1 -> P2: typed{number}\n")).collect();
    let offset = tangled.find("}\nC150 ").unwrap();
    typing(
        "Typing messages into the last of those",
        "16 ms",
        ("system.hmsc", &tangled),
        offset,
        &typed,
    );

    let page = Project::example("").read("booking.md");
    let pages: String =
        (0..200).map(|number| page.replace("held", &format!("held{number}"))).collect();
    let typed: String = (0..20).map(|number| format!("  Shop->>Seats: typed{number}\n")).collect();
    let offset = pages.find("  Seats-->>Shop: held100").unwrap();
    typing(
        "Typing in a Markdown page of 200 diagrams, all with warnings",
        "16 ms",
        ("page.md", &pages),
        offset,
        &typed,
    );
}

/// The whole `check` command, and from opening the first file to having all its findings.
fn checking(job: &str, target: &str, files: &[(&str, &str)], runs: usize) {
    let (project, (name, text)) = (Project::new(files), files[0]);
    let (mut as_command, mut in_editor, mut client) = (Vec::new(), Vec::new(), Client::new());
    let mut codes = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let run = project.check(name);
        as_command.push(start.elapsed());
        codes = run.codes();

        client = Client::new();
        let start = Instant::now();
        client.open(&project.uri(name), "", text);
        // Pushed findings would not show that a search which finds nothing has ended.
        let found = client.request(
            "textDocument/diagnostic",
            json!({ "textDocument": { "uri": project.uri(name) } }),
        );
        in_editor.push(start.elapsed());
        assert_eq!(support::codes(found["items"].as_array().unwrap()), codes);
    }
    let count = |code: &str| codes.iter().filter(|&it| it == code).count();
    let undecided = if count("undecided") > 0 { ", and `undecided`" } else { "" };
    report(
        &format!("{job}: {} scenarios{undecided}", count("implied-scenario")),
        target,
        in_editor,
        &client,
    );
    println!("| The same with `tacit check` | {} | | |", quantiles(as_command));
}

/// From asking for the fixes of each warning to having them.
fn repairing(study: &str, text: &str) {
    let project = Project::new(&[("study.xml", text)]);
    let (mut client, uri, codes) =
        (Client::new(), &project.uri("study.xml"), project.check("study.xml").codes());
    client.open(uri, "", text);
    let (mut times, mut repairs) = (Vec::new(), 0);
    for warning in client.expect_codes(uri, &Vec::from_iter(codes.iter().map(String::as_str))) {
        let context = json!({ "diagnostics": [] });
        let params = json!({ "textDocument": { "uri": uri }, "range": warning["range"], "context": context });
        let start = Instant::now();
        let actions = client.request("textDocument/codeAction", params);
        times.push(start.elapsed());
        repairs += usize::from(actions.to_string().contains("Repair by"));
    }
    report(&format!("Fixes for the {study} study, {repairs} with a repair"), "", times, &client);
}
