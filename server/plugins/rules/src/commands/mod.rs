//! `tacit rules`.

mod itemsets;
mod mine;
mod notes;
mod options;
mod output;
mod test;
mod verdicts;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use tacit_engine::command::{Outcome, named_data};
use tacit_engine::{Host, ProgressBar, Stamp};
use tacit_records::Source;

use crate::present::names::{Unknown, quoted};
use crate::{queries, reading};

/// Mine association rules from observations, and test new ones for plausibility
#[derive(Parser)]
#[command(name = "rules", long_about = None)]
enum Command {
    /// Find what usually goes together, and print it as a rules file
    Mine(Box<options::Arguments>),
    /// Judge each row by a rules file; exits 1 if one is suspicious
    Test(test::Arguments),
}

pub fn command() -> clap::Command {
    Command::command()
}

pub fn run(host: &mut Host, arguments: &ArgMatches) -> anyhow::Result<Outcome> {
    match Command::from_arg_matches(arguments)? {
        Command::Mine(arguments) => mine::run(&arguments),
        Command::Test(arguments) => test::run(host, &arguments),
    }
}

/// The files that some paths or patterns name.
fn sources(paths: &[PathBuf]) -> anyhow::Result<Vec<Source>> {
    if paths.iter().any(|path| path == Path::new("-")) {
        ensure!(paths.len() == 1, "`-` is standard input, and cannot be read with files");
        return Ok(vec![Source::StandardInput]);
    }
    Ok(reading::sources(&stamps(paths)?))
}

fn stamps(paths: &[PathBuf]) -> anyhow::Result<Vec<Stamp>> {
    let stamps: Vec<_> = paths.iter().map(|path| named_data(path)).collect::<Result<_, _>>()?;
    Ok(queries::distinct(stamps.iter().flatten()))
}

/// Shows a bar until it is dropped.
fn progress() -> impl FnMut(u64, u64) -> bool {
    let mut bar = ProgressBar::new("Reading observations");
    move |done, total| {
        bar.show_bytes(done, total);
        true
    }
}

fn unknown_in(
    source: &Source,
    line: Option<u64>,
    Unknown { problem, nearest }: Unknown,
) -> anyhow::Error {
    let hint =
        nearest.map_or(String::new(), |nearest| format!("\nDid you mean {}?", quoted(&nearest)));
    tacit_records::Error { file: source.name().to_owned(), line, cause: problem + &hint }.into()
}
