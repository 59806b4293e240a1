//! Every reader gives the same result on a file however it was saved.

use unicode_normalization::UnicodeNormalization;

use super::{assert_says, examples, project_of, run};
use crate::support::Project;

const COMMANDS: [&str; 9] = [
    "check --format json",
    "suggest upload.tfsm",
    "monitor shop/shop.tfsm --format json",
    "learn user shop/monday.csv",
    "explore hotel/booking.eventb --machine BookingSystemAbstract",
    "rules test bots/users.tacit-rules bots/bots.csv",
    "render booking.md --format text",
    "render payment.xu --format text",
    "render relay.puml --format text",
];

/// The examples, and a file for each reader that they leave out. Some names have an accent.
fn files() -> Vec<(String, String)> {
    let more = [
        ("tacit.toml", "[levels]\nrace = \"error\"\n"),
        (
            "relay.puml",
            "@startuml\nparticipant Café\n!include the part.iuml\nalt\nCafé -> b: é\nelse\nc -> d: y\nend\nnote over Café: n\n@enduml\n",
        ),
        ("the part.iuml", "Café -> c: wake\n"),
        ("relay.mmd", "sequenceDiagram\nalt\nCafé->>b: x\nelse\nc->>d: y\nend\n"),
        ("relay.adoc", "[mermaid]\n----\nsequenceDiagram\nend\n----\n"),
        (
            "relay.xml",
            "<?xml version=\"1.0\"?>\n<specification>\n<hmsc>\n<bmsc name=\"init\"/>\n<transition><from>init</from><to>missing</to></transition>\n</hmsc>\n</specification>\n",
        ),
        (
            "rodin/m.bum",
            "<org.eventb.core.machineFile version=\"5\">\n<org.eventb.core.variable name=\"v\" org.eventb.core.identifier=\"v\"/>\n</org.eventb.core.machineFile>\n",
        ),
    ];
    examples()
        .into_iter()
        .chain(more.map(|(name, text)| (name.to_owned(), text.to_owned())))
        .collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn marks_line_ends_and_utf_16_change_no_result() {
    let files = files();
    let project = project_of(&files);
    let results =
        || COMMANDS.map(|line| run(&project, line)).map(|run| (run.code, run.stdout, run.stderr));
    let expected = results();
    assert!(expected.iter().all(|it| it.0 < 2), "{expected:?}");
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes),
    ];
    for save in ways {
        files.iter().for_each(|(name, text)| project.write(name, save(text)));
        results().iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
    }
}

#[test]
fn an_accent_is_the_same_apart_from_its_letter() {
    let files = [
        ("m.dot", "digraph { s -> s [label=\"payé/refusé\"] }"),
        (
            "a.tfsm",
            "machine M from \"m.dot\"\nlog L from \"l.csv\" { input \"activité\" where \"qui\" = \"André\" }\ninvariant i: \"payé\" -> not {\"refusé\"}",
        ),
        ("l.csv", "activité,output,qui\npayé,refusé,André\n"),
        (
            "c.puml",
            "@startuml\nparticipant \"Café\"\n!include d.iuml\nb -> \"Café\": thé\n@enduml\n",
        ),
        ("d.iuml", "\"Café\" -> b: thé\n"),
    ];
    let results = |project: &Project| {
        let pictured = run(project, "render c.puml --format text").stdout;
        (
            project.check(".").codes(),
            run(project, "monitor a.tfsm").stdout,
            String::from_iter(pictured.nfc()),
        )
    };
    let expected = results(&Project::new(&files));
    assert!(
        expected.0.contains(&"invariant-violated".into()) && expected.1.contains("refusé"),
        "{expected:?}"
    );
    for (name, text) in files {
        let project = Project::new(&files);
        project.write(name, String::from_iter(text.nfd()));
        assert_eq!(results(&project), expected, "{name}");
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let project = project_of(&files());
    let latin = |text: &str| Vec::from_iter(text.chars().map(|it| it as u8));
    project.write("the part.iuml", latin("Café -> c: wake\n"));
    assert_says(
        &run(&project, "check relay.puml"),
        0,
        "`the part.iuml` is left out: it is not saved as UTF-8",
    );
    for name in ["relay.mmd", "relay.puml"] {
        project.write(name, latin(&project.read(name)));
        assert!(project.check(name).codes().contains(&"invalid-encoding".into()), "{name}");
    }
}

#[test]
fn utf_16_with_no_mark_is_named_as_the_cause() {
    let files = files();
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        for name in [
            "relay.mmd",
            "relay.puml",
            "relay.adoc",
            "relay.xml",
            "booking.md",
            "payment.xu",
            "upload.tfsm",
            "hotel/booking.eventb",
            "bots/users.tacit-rules",
        ] {
            let project = project_of(&files);
            project.write(name, &utf16(&project.read(name), bytes)[2..]);
            assert_eq!(project.check(name).codes(), ["invalid-encoding"], "{name}");
            assert_says(
                &run(&project, &format!("check {name}")),
                1,
                "UTF-16 with no byte-order mark",
            );
        }
        let project = Project::new(&[("a.tfsm", "machine M from \"m.dot\"")]);
        project.write("m.dot", &utf16("digraph { s -> s [label=\"a/b\"] }", bytes)[2..]);
        project.write("notes.md", &utf16("# No chart here", bytes)[2..]);
        assert_says(&run(&project, "check a.tfsm"), 1, "UTF-16 with no byte-order mark");
        assert!(project.check("notes.md").codes().is_empty());
    }
}
