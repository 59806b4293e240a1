//! The largest machines and folders.

use std::time::Instant;

use fastrand::Rng;
use serde_json::json;

use crate::inputs::{self, Alphabet};
use crate::measure::{keystroke, median, peak_memory, run};
use crate::support::{Client, Project, codes};

const EDITS: usize = 15;

/// From an edit to the last verdict, which a request for a document's diagnostics waits for.
fn all_verdicts(
    client: &mut Client,
    (edited, spec): (&str, &str),
    bytes: std::ops::Range<usize>,
    new: &str,
) -> std::time::Duration {
    let edit = client.prepare_edit(edited, bytes, new);
    let start = Instant::now();
    client.notify("textDocument/didChange", edit);
    let sent = start.elapsed();
    sent + client
        .timed_request("textDocument/diagnostic", json!({ "textDocument": { "uri": spec } }))
        .1
}

fn assert_same_as_check(client: &mut Client, project: &Project, names: &[&str]) {
    for name in names {
        project.write(name, client.text(&project.uri(name)));
    }
    let shown = client.request(
        "textDocument/diagnostic",
        json!({ "textDocument": { "uri": project.uri(names[0]) } }),
    );
    assert_eq!(codes(shown["items"].as_array().unwrap()), project.check(names[0]).codes());
}

/// Each edit gives a transition another target.
pub fn dot_machine(random: &mut Rng) {
    let Some(folder) = tacit_engine::testing::corpus("machines") else { return };
    let dot = std::fs::read_to_string(folder.join("asml_m182.dot")).unwrap();
    let spec = format!(
        "machine M from \"m.dot\"\n{}",
        inputs::invariants(random, &Alphabet::of_dot(&dot), 1000)
    );
    let (project, mut client) = (Project::new(&[]), Client::new());
    let (machine, uri) = (&project.uri("m.dot"), &project.uri("spec.tfsm"));
    client.open(machine, "dot", &dot);
    client.open(uri, "tfsm", &spec);
    client.lenses(uri);
    let times = (0..EDITS).map(|_| {
        let digit = random_target(random, client.text(machine));
        all_verdicts(&mut client, (machine, uri), digit.0..digit.0 + 1, digit.1)
    });
    let time = median(times.collect());
    crate::alone(
        "Editing a transition, to all 1,000 verdicts on `asml_m182.dot`",
        time,
        "100 ms",
        &peak_memory(&client),
    );
    assert_same_as_check(&mut client, &project, &["spec.tfsm", "m.dot"]);
}

/// The first digit of some transition's target, and a lower or higher one that names a state too.
fn random_target(random: &mut Rng, text: &str) -> (usize, &'static str) {
    let from = text.len() / 10 + random.usize(..text.len() / 2);
    let digit = from + text[from..].find("-> s").unwrap() + "-> s".len();
    (digit, if &text[digit..=digit] == "1" { "2" } else { "1" })
}

pub fn written_machine(random: &mut Rng) {
    let (machine, alphabet) = inputs::machine(random, 30_000, 10);
    let cut = machine.match_indices('\n').nth(250_001).unwrap().0;
    let spec = format!("{}\n}}\n{}", &machine[..cut], inputs::invariants(random, &alphabet, 20));
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", &spec);
    client.diagnostics(uri);
    let (mut to_errors, mut to_verdicts) = (Vec::new(), Vec::new());
    for _ in 0..EDITS {
        let (digit, other) = random_target(random, client.text(uri));
        to_errors.push(keystroke(&mut client, uri, digit..digit + 1, "/"));
        assert!(codes(&client.diagnostics(uri)).contains(&"syntax".to_owned()));
        client.request("textDocument/diagnostic", json!({ "textDocument": { "uri": uri } }));
        to_verdicts.push(all_verdicts(&mut client, (uri, uri), digit..digit + 1, other));
    }
    crate::alone(
        "Editing a transition in 250,000 lines, to its syntax error",
        median(to_errors),
        "50 ms",
        &peak_memory(&client),
    );
    crate::alone("The same, to all 20 verdicts", median(to_verdicts), "500 ms", "");
    assert_same_as_check(&mut client, &project, &["spec.tfsm"]);
}

pub fn folders(random: &mut Rng) {
    let (mixed, examples) = (Project::new(&[]), ["", "boiler", "hotel"].map(Project::example));
    // Ten files of seven kinds in each folder. No two folders have the same names, so nothing is reused.
    for number in 0..100 {
        let (machine, alphabet) = inputs::machine(random, 30, 10);
        mixed.write(
            &format!("{number}/generated.tfsm"),
            machine + &inputs::invariants(random, &alphabet, 30),
        );
        for (example, names, word) in [
            (0, &["upload.dot", "upload.tfsm"][..], "PUT"),
            (0, &["booking.md"], "Shop"),
            (0, &["registration.mpr"], "msc Reg"),
            (0, &["payment.xu"], "bank"),
            (0, &["cash-machine.tfsm"], "card"),
            (2, &["booking.eventb", "booking.scenario"], "roomID"),
        ] {
            for name in names {
                mixed.write(
                    &format!("{number}/{name}"),
                    examples[example].read(name).replace(word, &format!("{word}{number}")),
                );
            }
        }
        mixed.write(&format!("{number}/graph.hmsc"), format!("chart A {{ a -> b: m{number} }}\nchart B {{ b -> a: n }}\nstart -> A, B\nA -> end\nB -> end\n"));
    }
    let (prose, page) = (
        Project::new(&[]),
        std::fs::read_to_string(crate::support::repository().join("docs/specs.md")).unwrap(),
    );
    for number in 0..10_000 {
        prose.write(&format!("{}/{number}.md", number / 100), format!("# {number}\n{page}"));
    }
    for (job, project, summary) in [
        ("`tacit check` on 1,000 mixed files", &mixed, "Checked 1000 files"),
        (
            "`tacit check` on 10,000 Markdown files with no chart",
            &prose,
            "Checked 0 files: no problems",
        ),
    ] {
        assert!(project.run(&["check"]).stdout.contains(summary));
        let costs = Vec::from_iter((0..3).map(|_| run(project, "check")));
        crate::alone(
            job,
            median(costs.iter().map(|it| it.wall).collect()),
            "1 s",
            &format!("{:.0} MB", costs[0].megabytes),
        );
    }
}
