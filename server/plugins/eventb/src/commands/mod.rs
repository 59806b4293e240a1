//! The plugin's subcommands.

mod explore;
mod generate;
mod refine;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, ensure};
use clap::{ArgMatches, FromArgMatches, Subcommand};
use tacit_engine::command::{Outcome, named_file};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, Diagnostic, File, Host, Severity};

use crate::queries::{Bound, bind};

#[derive(Subcommand)]
enum Command {
    /// Search the states of an Event-B machine for broken invariants and deadlocks
    Explore(explore::Arguments),
    /// Carry scenarios to an Event-B machine that refines theirs
    Refine(refine::Arguments),
    /// Write a scenario's machine in Java, and a JUnit test for each path
    Generate(generate::Arguments),
}

pub fn all() -> Vec<clap::Command> {
    Command::augment_subcommands(clap::Command::default()).get_subcommands().cloned().collect()
}

pub fn run(host: &mut Host, name: &str, arguments: &ArgMatches) -> anyhow::Result<Outcome> {
    match name {
        "explore" => explore::run(host, &explore::Arguments::from_arg_matches(arguments)?),
        "refine" => refine::run(host, &refine::Arguments::from_arg_matches(arguments)?),
        _ => generate::run(host, &generate::Arguments::from_arg_matches(arguments)?),
    }
}

/// A scenario file that a user named, or its errors.
fn sound_scenarios(host: &mut Host, path: &Path) -> anyhow::Result<Result<File, Vec<Diagnostic>>> {
    let file = named_file(host.db(), path)?;
    ensure!(crate::is_scenario(host.db(), file), "`{}` is not a .scenario file", path.display());
    let mut errors = host.check(&[file]);
    errors.retain(|found| found.severity == Severity::Error);
    Ok(if errors.is_empty() { Ok(file) } else { Err(errors) })
}

/// Asks about a scenario file until the answer waits for no job.
fn settle_with<T>(
    host: &mut Host,
    file: File,
    ask: impl Fn(&dyn Db, &Bound<'_>, &mut Jobs) -> Option<anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let answer = host.settle(|db, jobs| {
        let bound = bind(db, file, jobs).ok()??;
        // Settings may have turned off the errors that would have been shown.
        let is_sound = bound.written.diagnostics.is_empty() && bound.suite.diagnostics.is_empty();
        (is_sound && !bound.suite.scenarios.is_empty()).then(|| ask(db, &bound, jobs))?
    })?;
    answer
        .with_context(|| format!("`{}` has no scenario that can be used", file.name(host.db())))?
}
