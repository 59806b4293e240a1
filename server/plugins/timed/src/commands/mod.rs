//! The plugin's subcommands.

mod init;
mod suggest;

use anyhow::Context;
use clap::{ArgMatches, FromArgMatches, Subcommand};
use tacit_engine::command::Outcome;
use tacit_engine::{Db, Diagnostic, File, Host, Shared, codes};

use crate::analysis::mining::{Mined, Request};
use crate::model::Machine;
use crate::queries::Target;
use crate::syntax::dot::dot_file;

#[derive(Subcommand)]
enum Command {
    /// Mine the invariants that add the most coverage to a spec or a DOT machine
    Suggest(suggest::Arguments),
    /// Write a working spec for a DOT machine, with its first invariants
    Init(init::Arguments),
}

pub fn all() -> Vec<clap::Command> {
    Command::augment_subcommands(clap::Command::default()).get_subcommands().cloned().collect()
}

pub fn run(host: &mut Host, name: &str, arguments: &ArgMatches) -> anyhow::Result<Outcome> {
    match name {
        "init" => init::run(host, &init::Arguments::from_arg_matches(arguments)?),
        _ => suggest::run(host, &suggest::Arguments::from_arg_matches(arguments)?),
    }
}

/// The machine in a DOT file, or the errors that keep it from being one.
fn dot_machine(db: &dyn Db, file: File) -> Result<Shared<Machine>, Vec<Diagnostic>> {
    let dot = dot_file(db, file);
    let problems = dot.problems.iter().map(|problem| problem.diagnostic(file, 0));
    let errors: Vec<_> = codes::invalid_encoding(db, file).into_iter().chain(problems).collect();
    match &dot.machine {
        Some(text) if errors.is_empty() => Ok(text.model.clone()),
        _ => Err(errors),
    }
}

fn mine(host: &mut Host, target: &Target, request: Request) -> anyhow::Result<Mined> {
    let mining = host.settle(|db, jobs| target.mine(db, request, jobs).cloned())?;
    mining
        .and_then(Result::ok)
        .context("mining ran out of budget; raise `mining` under `[budgets]` in tacit.toml")
}
