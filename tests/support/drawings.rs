//! Inputs of any size for pictures.

use std::fmt::Write;

/// A complete machine like a learnt one: most inputs stay put or lead to a sink.
pub fn machine(random: &mut fastrand::Rng, states: usize, inputs: usize) -> String {
    let mut text = "machine M {\n  initial s0\n".to_owned();
    for (state, input) in (0..states).flat_map(|state| (0..inputs).map(move |input| (state, input)))
    {
        let to = match (input, random.usize(..10)) {
            _ if state + 1 == states => state,
            (0, _) => state + 1,
            (_, 0..4) => state,
            (_, 4..7) => states - 1,
            _ => random.usize(..states),
        };
        writeln!(text, "  s{state} -> s{to}: request_{input} / reply_{}", random.usize(..8))
            .unwrap();
    }
    text + "}\n"
}

/// A Mermaid diagram in which message `n` is on line `n + 1`, counting from 1.
pub fn chart(random: &mut fastrand::Rng, participants: usize, messages: usize) -> String {
    let (mut text, mut from) = ("sequenceDiagram\n".to_owned(), 0);
    for number in 1..=messages {
        let to = random.usize(..participants);
        writeln!(text, "  P{from}->>P{to}: message {number}.").unwrap();
        from = to;
    }
    text
}
