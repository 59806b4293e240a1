//! From a keystroke to its answer, beside a model checker and another language server.

use std::process::Command;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use tacit_engine::names::spell;

use crate::inputs::{self, Alphabet};
use crate::measure::{PAUSE, keystroke, median, peak_memory, timed};
use crate::support::{Client, Project, repository};

const PROPERTIES: usize = 6;

/// Each edit makes the last invariant a new one, every other of which fails.
pub fn spin(random: &mut Rng) {
    let Some(folder) = tacit_engine::testing::corpus("machines") else { return };
    let path = folder.join("tcp_tcp_server_ubuntu_trans.dot");
    let dot = std::fs::read_to_string(&path).unwrap();
    let edges = inputs::edges(&dot);
    let spec = format!(
        "machine M from {path:?}\n{}",
        inputs::invariants(random, &Alphabet::of_dot(&dot), 999)
    );
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", &spec);
    client.lenses(uri);

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..100 {
        let ([_, _, first, answer], [_, _, last, _]) =
            (*random.choice(&edges).unwrap(), *random.choice(&edges).unwrap());
        let allowed = Vec::from_iter(
            edges.iter().filter(|it| it[2] == last).map(|it| it[3]).take(if round % 2 == 0 {
                usize::MAX
            } else {
                1
            }),
        );
        let outputs = Vec::from_iter(std::collections::BTreeSet::from_iter(
            allowed.iter().map(|it| spell(it)),
        ))
        .join(", ");
        let text = format!(
            "invariant new: {}/{}, {} -> {{{outputs}}}",
            spell(first),
            spell(answer),
            spell(last)
        );
        std::thread::sleep(PAUSE);
        let end = client.text(uri).len();
        ours.push(keystroke(&mut client, uri, spec.len()..end, &text));
        if round < PROPERTIES {
            let is_violated =
                client.diagnostics(uri).iter().any(|it| it["code"] == "invariant-violated");
            project.write("m.pml", promela(&edges, [first, answer, last], &allowed));
            let mut command = Command::new("sh");
            command
                .args(["-c", "spin -a m.pml && cc -O0 -DSAFETY -o pan pan.c && ./pan"])
                .current_dir(project.path(""));
            theirs.push(timed(|| {
                let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
                assert!(
                    report.contains(&format!("errors: {}", u8::from(is_violated))),
                    "{text}\n{report}"
                );
            }));
        }
    }
    let job = "Keystroke to verdict, 1,000 invariants on the 57-state TCP machine";
    crate::compare(
        job,
        median(ours),
        ("Spin, for one", median(theirs)),
        "500×",
        &peak_memory(&client),
    );
}

/// The machine, asserting that `last` gives an allowed output whenever it follows `first/answer`.
fn promela(edges: &[[&str; 4]], [first, answer, last]: [&str; 3], allowed: &[&str]) -> String {
    let option = |&[from, to, input, output]: &[&str; 4]| {
        let check =
            if input == last && !allowed.contains(&output) { "assert(!armed); " } else { "" };
        format!(
            ":: d_step {{ state == {} -> {check}armed = {}; state = {} }}\n",
            &from[1..],
            u8::from((input, output) == (first, answer)),
            &to[1..]
        )
    };
    format!(
        "short state; bit armed;\nactive proctype machine() {{\nend: do\n{}od\n}}\n",
        String::from_iter(edges.iter().map(option))
    )
}

/// Both get the same machine in their own language. Quint checks names and types, and gives no verdict.
pub fn quint(random: &mut Rng) {
    let (machine, alphabet) = inputs::machine(random, 100, 10);
    let spec = machine.clone() + &inputs::invariants(random, &alphabet, 997);
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", &spec);
    client.lenses(uri);
    let typed = inputs::invariants(random, &alphabet, 4).replace("invariant ", "invariant typed_");
    let ours = typed.char_indices().map(|(at, character)| {
        std::thread::sleep(PAUSE);
        keystroke(&mut client, uri, spec.len() + at..spec.len() + at, &character.to_string())
    });
    let ours = median(ours.collect());

    let action = |(number, line): (usize, &str)| {
        let words = Vec::from_iter(line.split([' ', ':']).filter(|it| it.starts_with(['s', 'o'])));
        format!(
            "  action t{number} = all {{ state == {:?}, state' = {:?}, output' = {:?} }}\n",
            words[0], words[1], words[2]
        )
    };
    let actions: String =
        machine.lines().filter(|line| line.contains("->")).enumerate().map(action).collect();
    let values: String = (0..996)
        .map(|it| {
            format!("  val n{it} = state == \"s{}\" implies output != \"o{}\"\n", it % 100, it % 4)
        })
        .collect();
    let module = format!("module M {{\n  var state: str\n  var output: str\n{actions}{values}}}\n");
    let server = repository().join("target/peers/node_modules/.bin/quint-language-server");
    let mut peer = Client::of(Command::new(server).arg("--stdio"));
    peer.request("initialize", json!({ "processId": null, "rootUri": null, "capabilities": {} }));
    peer.notify("initialized", json!({}));
    let uri = &project.uri("spec.qnt");
    peer.open(uri, "quint", &module);
    let offset = module.rfind("state").unwrap();
    let mut answer = |edit: Option<(usize, &str)>| -> Duration {
        timed(|| {
            edit.into_iter().for_each(|(length, new)| peer.edit(uri, offset..offset + length, new));
            let is_wrong = peer.text(uri).contains("xstate");
            let is_answer = |body: &str| {
                body.contains("publishDiagnostics") && body.contains("xstate") == is_wrong
            };
            while !is_answer(&String::from_utf8(peer.next_body()).unwrap()) {}
        })
    };
    answer(None);
    let theirs = (0..8).map(|round| answer(Some(if round % 2 == 0 { (0, "x") } else { (1, "") })));
    let peer = ("Quint's server, which gives no verdicts", median(theirs.collect()));
    crate::compare(
        "Keystroke to diagnostics, 2,000 lines",
        ours,
        peer,
        "200×",
        &peak_memory(&client),
    );
}
