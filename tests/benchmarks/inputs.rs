//! Generated machines and invariants.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tacit_engine::names::spell;

/// The source, target, input and output of each, in DOT that has a plain edge on each line.
pub fn edges(dot: &str) -> Vec<[&str; 4]> {
    fn edge(line: &str) -> Option<[&str; 4]> {
        let ((from, rest), label) = (line.split_once("->")?, line.split('"').nth(1)?);
        let (input, output) = label.split_once('/')?;
        Some([from, rest.split('[').next()?, input, output].map(str::trim))
    }
    dot.lines().filter_map(edge).collect()
}

/// Each input of a machine, with the outputs that it can give.
#[derive(Default)]
pub struct Alphabet(BTreeMap<String, BTreeSet<String>>);

impl Alphabet {
    pub fn of_dot(text: &str) -> Self {
        let mut alphabet = Self::default();
        for [_, _, input, output] in edges(text) {
            alphabet.add(&spell(input), &spell(output));
        }
        alphabet
    }

    fn add(&mut self, input: &str, output: &str) {
        self.0.entry(input.to_owned()).or_default().insert(output.to_owned());
    }

    /// An input, one of its outputs, and all of them as a list.
    fn step(&self, random: &mut Rng) -> (&str, &str, String) {
        let (input, outputs) = random.choice(&self.0).unwrap();
        (
            input,
            random.choice(outputs).unwrap(),
            Vec::from_iter(outputs.iter().map(String::as_str)).join(", "),
        )
    }
}

/// A complete timed machine in which every state is reachable, one transition to a line.
pub fn machine(random: &mut Rng, states: usize, inputs: usize) -> (String, Alphabet) {
    let (mut text, mut alphabet) = ("machine M {\n  initial s0\n".to_owned(), Alphabet::default());
    for (from, input) in (0..states).flat_map(|state| (0..inputs).map(move |input| (state, input)))
    {
        let to = if input == 0 { (from + 1) % states } else { random.usize(..states) };
        let (input, output, low) =
            (format!("i{input}"), format!("o{}", random.u8(..4)), random.u8(1..50));
        text += &format!(
            "  s{from} -> s{to}: {input} / {output} / [{low}, {}]\n",
            low + random.u8(..50)
        );
        alphabet.add(&input, &output);
    }
    (text + "}\n", alphabet)
}

/// A premise of one to three elements, and a final input with all its outputs.
fn question(random: &mut Rng, alphabet: &Alphabet) -> (String, String) {
    let [(first, output, _), (second, ..), (input, _, outputs)] =
        [(); 3].map(|()| alphabet.step(random));
    let premise = match random.u8(..6) {
        0 => format!("{first}/{output}"),
        1 => format!("^ {first}, {second}"),
        2 => format!("{first}/{output}, {second}"),
        3 => format!("{first}/{output}, *"),
        4 => format!("{first}/{output}, */[0, {}s]", random.u8(1..10)),
        _ => format!("^ * except {{{first}/{output}}}"),
    };
    (format!("{premise}, {input}"), outputs)
}

pub fn invariants(random: &mut Rng, alphabet: &Alphabet, count: usize) -> String {
    let invariant = |number| {
        let (question, outputs) = question(random, alphabet);
        format!("invariant n{number}: {question} -> {{{outputs}}}\n")
    };
    (0..count).map(invariant).collect()
}

pub fn wrong_invariants(random: &mut Rng, alphabet: &Alphabet, count: usize) -> String {
    (0..count)
        .map(|number| format!("invariant n{number}: {} -> {{}}\n", question(random, alphabet).0))
        .collect()
}
