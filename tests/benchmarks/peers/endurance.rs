//! Whether a server that has been typed in for long is as it was at first.

use fastrand::Rng;

use crate::inputs;
use crate::measure::{keystroke, median, memory};
use crate::support::{Client, Project};

const EDITS: usize = 100_000;

/// New invariants, transitions and messages are typed a character at a time, and then deleted.
pub fn edits(random: &mut Rng) {
    let (machine, alphabet) = inputs::machine(random, 10, 5);
    let spec = machine + &inputs::invariants(random, &alphabet, 20);
    let graph =
        "chart A {\n  a -> b: m\n}\nchart B { b -> c: n }\nstart -> A, B\nA -> B\nB -> end\n";
    let (project, mut client) = (Project::new(&[]), Client::new());
    let (spec_uri, graph_uri) = (&project.uri("spec.tfsm"), &project.uri("graph.hmsc"));
    for (uri, text) in [(spec_uri, &*spec), (graph_uri, graph)] {
        client.open(uri, "", text);
        client.lenses(uri);
    }
    let (mut times, mut early_memory) = (Vec::new(), None);
    while times.len() < EDITS {
        let (uri, start, typed) = match random.u8(..3) {
            0 => (
                spec_uri,
                spec.len(),
                inputs::invariants(random, &alphabet, 1).replace(" n0", " typed"),
            ),
            1 => (
                spec_uri,
                spec.find("}\n").unwrap(),
                format!("  s1 -> s2: i{} / o1 / {}\n", times.len(), random.u32(..)),
            ),
            _ => (graph_uri, graph.find("}\n").unwrap(), format!("  c -> a: m{}\n", times.len())),
        };
        for (at, character) in typed.char_indices() {
            times.push(keystroke(&mut client, uri, start + at..start + at, &character.to_string()));
        }
        times.push(keystroke(&mut client, uri, start..start + typed.len(), ""));
        early_memory =
            early_memory.or_else(|| (times.len() >= EDITS / 5).then(|| memory(&client, "VmRSS")));
    }
    let [early, late] = [&times[EDITS / 10..EDITS / 5], &times[EDITS - EDITS / 10..]]
        .map(|it| median(it.to_vec()).as_secs_f64() * 1000.0);
    let result = format!("{early:.2} ms and {} after 20,000", early_memory.unwrap());
    println!(
        "| The last of 100,000 edits in one server | {late:.2} ms | | {result} | flat | {} at the end |",
        memory(&client, "VmRSS")
    );
}
