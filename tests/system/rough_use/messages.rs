//! No message ends the server, and its editor's end does.

use serde_json::{Value, json};

use crate::support::{Client, Project};
use crate::{LAMP, WRONG};

#[test]
fn malformed_messages_cost_no_more_than_themselves() {
    let mut client = Client::new();
    let uri = "untitled:lamp";
    client.open(uri, "tfsm", LAMP);
    for body in [
        &b"{"[..],
        b"",
        b"[]",
        b"\xff\xfe",
        br#"{"jsonrpc": "2.0", "id": 99}"#,
        br#"{"method": 1}"#,
    ] {
        client.send_raw(body);
    }
    for (method, params) in
        [("no/such/method", json!({})), ("textDocument/codeAction", json!({ "range": 3 }))]
    {
        let id = client.ask(method, params);
        assert!(client.response(id)["error"].is_object());
    }
    let far = json!({ "start": { "line": 900, "character": 4_000_000_000_u32 }, "end": { "line": 800, "character": 0 } });
    for uri in ["untitled:never-opened", uri] {
        let change = json!({ "textDocument": { "uri": uri, "version": 1 }, "contentChanges": [{ "range": far, "text": WRONG }] });
        client.notify("textDocument/didChange", change);
    }
    client.expect_codes(uri, &["invariant-violated"]);
}

#[test]
fn a_careless_client_is_understood() {
    let (project, mut client) = (Project::new(&[]), Client::uninitialized());
    let uri = project.uri("[id]/a b.tfsm");
    client.ask("initialize", json!({ "capabilities": {} }));
    client.notify("initialized", json!({}));
    client.open(
        &uri.replace("%5B", "[").replace("%5D", "]").replace("%20", " "),
        "tfsm",
        &format!("{LAMP}{WRONG}"),
    );
    client.expect_codes(&uri, &["invariant-violated"]);
    assert_eq!(client.request("shutdown", json!({})), Value::Null);
}

#[test]
fn lenses_are_answered_though_their_document_is_opened_again() {
    let (uri, mut client) = ("untitled:lamp", Client::new());
    client.open(uri, "tfsm", LAMP);
    let id = client.ask("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
    client.open(uri, "tfsm", LAMP);
    assert_eq!(client.response(id)["result"].as_array().map(Vec::len), Some(2));
}

#[test]
fn half_a_surrogate_pair_keeps_its_width() {
    let (uri, mut client) = ("untitled:lamp", Client::new());
    client.open(uri, "tfsm", LAMP);
    let typed = client.prepare_edit(
        uri,
        LAMP.len()..LAMP.len(),
        "invariant \"?\\\\ud83d🙂\": press -> {light}",
    );
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": typed });
    client.send_raw(
        message.to_string().replace('?', "\\ud83d").replace('🙂', "\\ud83d\\ude42").as_bytes(),
    );
    let found = client.expect_codes(uri, &["invariant-violated"]);
    assert_eq!(&client.text(uri)[client.bytes(uri, &found[0]["range"])], "{light}");
    assert_eq!(found[0]["data"]["invariant"], "\u{fffd}\\ud83d🙂");
}

#[test]
fn the_server_ends_with_its_input_though_a_request_still_waits() {
    let endless = "machine m\nvariables x\ninvariants\n@a x ∈ ℕ\nevents\nevent INITIALISATION\nthen\n@a x ≔ 0\nend\nevent up\nthen\n@a x ≔ x + 1\nend\nend\n";
    let project = Project::new(&[("tacit.toml", "budgets.animation = 1_000_000_000_000")]);
    let (uri, mut client) = (&project.uri("m.eventb"), Client::new());
    client.open(uri, "", endless);
    client.ask("textDocument/diagnostic", json!({ "textDocument": { "uri": uri } }));
    drop(client.server.stdin.take());
    assert_eq!(client.exit_code(), 1);
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_its_editor_though_its_input_stays_open() {
    let mut editor = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let mut client =
        Client::initialized_with(json!({ "processId": editor.id(), "capabilities": {} }));
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), 1);
}
