//! The binary as users meet it: on the command line, over the protocol, and on real files.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod boundaries;
mod charts;
mod command_line;
mod corpus;
mod editing;
mod event_b;
mod explain;
mod logs;
mod manual;
mod pictures;
mod protocol;
mod renderers;
mod rough_use;
mod rules;
#[path = "../support/mod.rs"]
mod support;
mod tutorial;

const LAMP: &str = "\
machine Lamp {
  initial Off
  Off -> On: press / light / [1, 3]
  On -> Off: press / dark / 2
}
";
const WRONG: &str = "invariant wrong: press -> {light}\n";
const LAMP_DOT: &str =
    "digraph { Off -> On [label=\"press/light\"] On -> Off [label=\"press/dark\"] }";
