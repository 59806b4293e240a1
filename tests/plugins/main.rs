//! The server with plugins that it has never heard of. This program is both that server and its
//! client, so it has no test harness, which would write on standard output.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode, Stdio};

use serde_json::{Value, json};
use support::{Client, Project};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Code, Db, File, Language, Lens, Plugin, Region, Report, Source};
use tacit_example::Tasks;

/// Reads what [`Tasks`] does, and panics wherever the text tells it to.
struct Fragile;

impl Plugin for Fragile {
    fn languages(&self) -> &'static [&'static Language] {
        &[]
    }

    fn codes(&self) -> &'static [Code] {
        &[]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        assert!(!source.text.contains("break_claim"));
        Tasks.claim(source)
    }

    fn check(&self, db: &dyn Db, file: File, _: &mut Report) {
        assert!(!file.text(db).contains("break_check"));
    }

    fn lenses(&self, db: &dyn Db, file: File, _: &mut Jobs) -> Vec<Lens> {
        assert!(!file.text(db).contains("break_lenses"));
        Vec::new()
    }
}

fn start() -> Client {
    let mut client = Client::of(
        Command::new(std::env::current_exe().unwrap()).arg("serve").stderr(Stdio::null()),
    );
    client.request("initialize", json!({ "capabilities": {} }));
    client.notify("initialized", json!({}));
    client
}

fn outline(client: &mut Client, uri: &str) -> Vec<Value> {
    let all =
        client.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": uri } }));
    all.as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect()
}

fn the_example_gets_diagnostics_fixes_rename_and_an_outline() {
    let (project, mut client) = (Project::new(&[]), start());
    let uri = &project.uri("release.tasks");
    client.open(uri, "", "build\nship biuld  # not ship\ntest test\nbuild\n");
    client.expect_codes(uri, &["unknown-name", "needs-itself", "duplicate-name"]);
    client.replace(uri, "test test\nbuild\n", "test test  # tacit: allow(needs-itself)\n");
    let fix = client.actions(uri, "biuld", Some("quickfix")).remove(0);
    client.apply(&fix["edit"]);
    client.expect_codes(uri, &[]);

    let params = json!({ "textDocument": { "uri": uri }, "position": client.position(uri, 1), "newName": "make" });
    let edit = client.request("textDocument/rename", params);
    client.apply(&edit);
    assert!(client.text(uri).starts_with("make\nship make  # not ship\n"));
    assert_eq!(outline(&mut client, uri), ["make", "ship", "test"]);
}

fn a_panic_costs_the_answers_of_its_own_file_alone() {
    let (project, mut client) = (Project::new(&[]), start());
    let (uri, other) = (&project.uri("broken.tasks"), &project.uri("sound.tasks"));
    client.open(uri, "", "a missing\nnothing\n");
    for (text, codes) in [
        ("break_check", &["internal-error", "unknown-name"][..]),
        ("break_claim", &["internal-error", "unknown-name"]),
        ("break_lenses", &["unknown-name"]),
    ] {
        client.replace(uri, "nothing", text);
        let asked = client.ask("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
        client.response(asked);
        client.expect_codes(uri, codes);
        client.open(other, "", "b b\n");
        client.expect_codes(other, &["needs-itself"]);
        assert_eq!(outline(&mut client, other), ["b"]);
        assert!(client.lenses(other).is_empty());
        client.replace(uri, text, "nothing");
        client.expect_codes(uri, &["unknown-name"]);
    }
}

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("serve") => return tacit_lsp::serve(&[&Tasks, &Fragile]).unwrap(),
        Some("--list") => {}
        _ => {
            the_example_gets_diagnostics_fixes_rename_and_an_outline();
            a_panic_costs_the_answers_of_its_own_file_alone();
        }
    }
    ExitCode::SUCCESS
}
