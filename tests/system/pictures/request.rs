//! The `tacit/picture` request.

use serde_json::{Value, json};

use super::words;
use crate::support::{Client, Project};
use crate::{LAMP, LAMP_DOT, WRONG};

const METHOD: &str = "tacit/picture";

fn at(client: &mut Client, uri: &str, marker: &str) -> Value {
    let position = client.position(uri, client.text(uri).find(marker).unwrap());
    client.request(METHOD, json!({ "textDocument": { "uri": uri }, "position": position }))
}

fn named(client: &mut Client, uri: &str, id: Option<&str>) -> Value {
    client.request(METHOD, json!({ "textDocument": { "uri": uri }, "id": id }))
}

/// Where a click on a text leads.
fn target<'a>(picture: &'a Value, text: &str) -> &'a Value {
    let (before, _) =
        picture["svg"].as_str().unwrap().split_once(&format!(">{text}</text>")).unwrap();
    let index = before.rsplit("data-target=\"").next().unwrap().split('"').next().unwrap();
    &picture["targets"][index.parse::<usize>().unwrap()]
}

#[test]
fn the_most_specific_picture_comes_with_its_choices() {
    let (mut client, uri) = (Client::new(), "untitled:Untitled-1");
    client.open(
        uri,
        "tfsm",
        &format!("# top\n{LAMP}{WRONG}invariant fine: ^ press -> {{light}}\n# foot"),
    );
    for (marker, id) in [
        ("top", "machine:Lamp"),
        ("initial", "machine:Lamp"),
        ("invariant wrong", "counterexample:wrong"),
        ("fine", "machine:Lamp"),
        ("foot", "machine:Lamp"),
    ] {
        assert_eq!(at(&mut client, uri, marker)["id"], id, "{marker}");
    }
    let picture = named(&mut client, uri, Some("counterexample:wrong"));
    assert_eq!(picture["title"], "Counterexample to wrong");
    assert_eq!(words(picture["svg"].as_str().unwrap())[0], "Counterexample to wrong");
    assert!(picture["text"].as_str().unwrap().contains("✗ 1. On → Off"));
    assert_eq!(
        picture["choices"][1],
        json!({ "id": "coverage:Lamp", "title": "Coverage of Lamp" })
    );
    assert_eq!(target(&picture, "Off")["uri"], uri);
}

#[test]
fn an_id_outlives_typing_elsewhere_but_not_its_finding() {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("a.tfsm");
    client.open(uri, "tfsm", &format!("{LAMP}{WRONG}"));
    let before = named(&mut client, uri, Some("counterexample:wrong"));
    client.edit(uri, 0..0, "invariant other: press -> {dark}\ninvariant half: pr ->\n");
    let after = named(&mut client, uri, Some("counterexample:wrong"));
    assert_eq!(before["svg"], after["svg"]);
    assert_ne!(before["targets"], after["targets"]);
    client.replace(uri, "{light}", "{light, dark}");
    assert_eq!(named(&mut client, uri, Some("counterexample:wrong"))["id"], "machine:Lamp");
}

#[test]
fn targets_are_right_past_emoji_and_crlf_and_in_other_files() {
    let (project, mut client) = (Project::new(&[("a [1] é.dot", LAMP_DOT)]), Client::new());
    let (chart, spec) = (&project.uri("a #.md"), &project.uri("a.tfsm"));
    client.open(
        chart,
        "markdown",
        "😀\r\n```mermaid\r\nsequenceDiagram\r\n😀->>b: one; b->>😀: two\r\n```\r\n",
    );
    let picture = named(&mut client, chart, None);
    assert_eq!(
        client.text(chart)[client.bytes(chart, &target(&picture, "two")["range"])],
        *"b->>😀: two"
    );

    client.open(spec, "tfsm", "machine Lamp from \"a [1] é.dot\"");
    let picture = named(&mut client, spec, None);
    assert_eq!(target(&picture, "press / dark")["uri"], project.uri("a [1] é.dot"));
    // A file need not be open.
    assert_eq!(named(&mut client, &project.uri("a [1] é.dot"), None)["id"], "machine");
}

#[test]
fn a_finding_wins_over_its_chart_and_a_file_with_no_picture_gets_null() {
    let (project, mut client) = (Project::example(""), Client::new());
    let uri = &project.uri("booking.md");
    client.open(uri, "markdown", &project.read("booking.md"));
    assert_eq!(at(&mut client, uri, "hold\n")["id"], "chart:1");
    assert_eq!(at(&mut client, uri, "charge\n")["id"], "implied-scenario:Shop:Bank:charge");
    client.replace(uri, "sequenceDiagram", "flowchart");
    for uri in [uri, &project.uri("missing.tfsm"), "untitled:none"] {
        assert_eq!(named(&mut client, uri, None), Value::Null);
    }
}

#[test]
fn what_is_half_typed_is_drawn_and_says_so() {
    for (language, text, parts) in [
        (
            "mermaid",
            "sequenceDiagram\na->>b: one\nalt ok\nb->\nb->>a: two\n",
            ["two", "has a mistake"],
        ),
        ("tfsm", &LAMP.replace("dark / 2", ""), ["press / light", "has a mistake"]),
        ("scenario", "A = InputX -> OutputY\n", ["OutputY", "could not be read"]),
    ] {
        let mut client = Client::new();
        client.open("untitled:a", language, text);
        let text = named(&mut client, "untitled:a", None)["text"].to_string();
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_request_waits_for_its_job_blocks_nothing_and_can_be_cancelled() {
    let endless = "machine Endless\nvariables n\ninvariants\n@type n ∈ ℕ\n@safe n ≥ 0\nevents\n\
        event INITIALISATION then @a n ≔ 0 end\n\
        event slow where @g ∀x·x ∈ 1‥9999 ⇒ (∀y·y ∈ 1‥9999 ⇒ x + y + n > 0) then @a n ≔ n + 1 end\nend\n";
    let project = Project::new(&[("tacit.toml", "[budgets]\nanimation = 1000000000000000")]);
    let (mut client, model, lamp) =
        (Client::new(), &project.uri("a.eventb"), &project.uri("a.tfsm"));
    client.open(model, "eventb", endless);
    client.open(lamp, "tfsm", LAMP);
    let [cancelled, kept] =
        [(); 2].map(|()| client.ask(METHOD, json!({ "textDocument": { "uri": model } })));
    assert_eq!(named(&mut client, lamp, None)["id"], "machine:Lamp");
    client.notify("$/cancelRequest", json!({ "id": cancelled }));
    assert_eq!(client.response(cancelled)["error"]["code"], -32800);
    client.replace(model, "n ≥ 0", "n > 0");
    assert_eq!(client.response(kept)["result"]["id"], "trace:Endless:safe");
}
