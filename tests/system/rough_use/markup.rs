//! Names that are full of markup stay text in all that Tacit writes.

use quick_xml::events::Event;
use serde_json::json;

use super::{assert_says, run};
use crate::support::{Client, Project};

const MARKUP: &str = "=<script>alert(1)</script> ]]> &amp; [x](y) `z` */ %0A";
const CONTROLS: &str = "\u{1b}]0;title\u{7}\u{9b}";

fn project(name: &str) -> Project {
    let spec = "machine \"@\" {\n  initial \"@\"\n  \"@\" -> \"@\": \"@\" / \"@\"\n}\ninvariant \"@\": \"@\" -> not {\"@\"}\n";
    Project::new(&[("a.tfsm", &spec.replace('@', name))])
}

/// The names of a document's elements, and all its text and attributes.
fn parts_of(xml: &str) -> (Vec<String>, String) {
    let (mut reader, mut elements, mut text) =
        (quick_xml::Reader::from_str(xml), Vec::new(), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) | Event::Empty(element) => {
                elements.push(element.name().as_ref().to_owned());
                text.extend(element.attributes().map(|it| it.unwrap().value.into_owned()));
            }
            Event::Text(piece) => text += &piece,
            Event::GeneralRef(name) => text += &format!("&{};", &*name),
            Event::Eof => {
                return (elements, quick_xml::escape::unescape(&text).unwrap().into_owned());
            }
            _ => {}
        }
    }
}

#[test]
fn in_svg_and_junit() {
    for name in [MARKUP, &format!("{MARKUP}{CONTROLS}")] {
        let project = project(name);
        assert_says(&run(&project, "simulate a.tfsm -o a.csv"), 0, "");
        for line in ["render a.tfsm --format svg", "monitor a.tfsm a.csv --format junit"] {
            let xml = run(&project, line).stdout;
            let (elements, text) = parts_of(&xml);
            assert!(text.contains("<script>") && !elements.contains(&"script".into()), "{xml}");
            assert!(!xml.contains(['\u{1b}', '\u{7}']) && !xml.contains("]]>"), "{xml}");
        }
    }
}

#[test]
fn in_csv_which_reads_back() {
    let project = project(MARKUP);
    let log = run(&project, "simulate a.tfsm").stdout;
    let mut cells = csv::Reader::from_reader(log.as_bytes())
        .into_records()
        .flatten()
        .flat_map(|row| Vec::from_iter(row.iter().map(String::from)));
    assert!(cells.all(|cell| !cell.starts_with('=')), "{log}");
    project.write("a.csv", log);
    assert_eq!(run(&project, "monitor a.tfsm a.csv --format json").json()["nonconforming"], 0);
}

#[test]
fn in_sarif_annotations_and_a_terminal() {
    let project = project(&format!("{MARKUP}{CONTROLS}"));
    let sarif = run(&project, "check --format sarif").json();
    let message = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("<script>") && !message.contains("]("), "{message}");

    #[cfg(unix)]
    std::fs::rename(project.path("a.tfsm"), project.path("a\n::error::.tfsm")).unwrap();
    for (line, commands) in [("check --format github", 1), ("check", 0)] {
        let text = run(&project, line).stdout;
        assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text:?}");
        assert_eq!(text.lines().filter(|line| line.starts_with("::")).count(), commands, "{text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_terminal_but_whole_in_a_pipe() {
    let project = project(CONTROLS);
    assert!(run(&project, "suggest a.tfsm").stdout.contains(CONTROLS));
    let shown =
        super::capped(&project, "script --quiet --command \"'$0' suggest a.tfsm\" /dev/null");
    assert!(
        shown.stdout.contains("title") && !shown.stdout.contains(['\u{7}', '\u{9b}']),
        "{:?}",
        shown.stdout
    );
}

#[test]
fn in_a_hover() {
    let (project, capabilities) = (
        project(MARKUP),
        json!({ "textDocument": { "hover": { "contentFormat": ["markdown", "plaintext"] } } }),
    );
    let (uri, mut client) =
        (&project.uri("a.tfsm"), Client::initialized_with(json!({ "capabilities": capabilities })));
    client.open(uri, "tfsm", &project.read("a.tfsm"));
    let position =
        client.position(uri, client.text(uri).find("invariant").unwrap() + "invariant \"=".len());
    let hover = client.request(
        "textDocument/hover",
        json!({ "textDocument": { "uri": uri }, "position": position }),
    );
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(hover["contents"]["value"].as_str().unwrap().contains(MARKUP), "{hover}");
}
