//! No input ends the server, or leaves it with another answer than a fresh start gives.

use serde_json::{Value, json};

use crate::support::{Client, Project, repository};
use crate::{LAMP, WRONG};

const SCRAPS: &[&str] = &[
    "{",
    "}",
    "\"",
    "\\",
    "#",
    "\n",
    "\n",
    " ",
    "->",
    ",",
    "/",
    "*",
    "^",
    "?",
    "~",
    "[",
    "]",
    ":",
    ";",
    "|>",
    "0",
    "1e9",
    "🙂",
    "é",
    "\0",
    "\u{feff}",
    "invariant ",
    "machine ",
    "user ",
    "chart ",
    "not ",
    "except ",
    "alt ",
    "<",
    "/*",
];

#[test]
fn random_edits_end_where_a_fresh_check_does() {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let (project, mut client) = (Project::new(&[]), Client::new());
    for example in ["cash-machine.tfsm", "upload.dot", "payment.xu", "boiler/boiler.hmsc"] {
        let original =
            std::fs::read_to_string(repository().join("docs/examples").join(example)).unwrap();
        let uri = &project.uri(example);
        for _ in 0..25 {
            client.open(uri, "", &original);
            for _ in 0..random.usize(1..12) {
                let text = client.text(uri);
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..3) * random.usize(..12));
                client.edit(
                    uri,
                    start..end,
                    if random.bool() { random.choice(SCRAPS).unwrap() } else { "" },
                );
                // Some edits are parsed one by one, and some in a batch.
                if random.bool() {
                    client.actions(uri, "", Some("quickfix"));
                }
            }
            project.write(example, client.text(uri));
            let messages = |all: &[Value]| {
                Vec::from_iter(all.iter().map(|it| (it["code"].clone(), it["message"].clone())))
            };
            let fresh = messages(project.check(example).json()["diagnostics"].as_array().unwrap());
            assert!(
                fresh.iter().all(|(code, _)| code != "internal-error"),
                "{fresh:?}\n{}",
                client.text(uri)
            );
            assert!(project.run(&["check", example]).code < 2, "{}", client.text(uri));
            assert_eq!(messages(&client.diagnostics(uri)), fresh, "{}", client.text(uri));
        }
        client.close(uri);
    }
}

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

#[cfg(unix)]
#[test]
fn only_regular_files_are_read() {
    let (project, mut client) = (Project::new(&[("folder/a", "")]), Client::new());
    assert!(
        std::process::Command::new("mkfifo").arg(project.path("pipe")).status().unwrap().success()
    );
    std::os::unix::fs::symlink("loop", project.path("loop")).unwrap();
    let uri = &project.uri("spec.tfsm");
    client.open(
        uri,
        "tfsm",
        "import \"pipe\"\nimport \"folder\"\nimport \"loop\"\nimport \"\"\nmachine M from \"pipe\"",
    );
    client.expect_codes(uri, &["broken-import"; 5]);
}
