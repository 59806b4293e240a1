//! The plugin's subcommands.

mod drift;
mod from_log;
mod init;
mod learn;
mod monitor;
mod score;
mod simulate;
mod strategies;
mod subject;
mod suggest;

use anyhow::Context;
use clap::{ArgMatches, FromArgMatches, Subcommand};
use tacit_engine::Host;
use tacit_engine::command::Outcome;

use self::subject::Broken;
use crate::analysis::mining::{Mined, Request};
use crate::queries::Target;

const OUT_OF_BUDGET: &str =
    "mining ran out of budget; raise `mining` under `[budgets]` in tacit.toml";

#[derive(Subcommand)]
enum Command {
    /// Mine the invariants that add the most coverage to a spec, a DOT machine or a log
    Suggest(suggest::Arguments),
    /// Write a working spec for a DOT machine or a log, with its first invariants
    Init(init::Arguments),
    /// Check logs against a spec's invariants, deadlines and machine
    Monitor(monitor::Arguments),
    /// Learn a user model, or a machine's times, from logs
    Learn(learn::Arguments),
    /// Tell whether users have changed between two logs
    Drift(drift::Arguments),
    /// Write a log of random sessions of a machine and its user
    Simulate(simulate::Arguments),
    /// Seed faults in a machine, and report the share that a spec's invariants catch
    Score(score::Arguments),
}

pub fn all() -> Vec<clap::Command> {
    Command::augment_subcommands(clap::Command::default()).get_subcommands().cloned().collect()
}

pub fn run(host: &mut Host, name: &str, matches: &ArgMatches) -> anyhow::Result<Outcome> {
    let outcome = match name {
        "init" => init::run(host, &FromArgMatches::from_arg_matches(matches)?),
        "monitor" => monitor::run(host, &FromArgMatches::from_arg_matches(matches)?),
        "learn" => learn::run(host, &FromArgMatches::from_arg_matches(matches)?),
        "drift" => drift::run(host, &FromArgMatches::from_arg_matches(matches)?),
        "simulate" => simulate::run(host, &FromArgMatches::from_arg_matches(matches)?),
        "score" => score::run(host, &FromArgMatches::from_arg_matches(matches)?),
        _ => suggest::run(host, &FromArgMatches::from_arg_matches(matches)?),
    };
    outcome.or_else(|error| error.downcast().map(|Broken(errors)| Outcome::Broken(errors)))
}

fn mine(host: &mut Host, target: &Target, request: Request) -> anyhow::Result<Mined> {
    let mining = host.settle(|db, jobs| target.mine(db, request, jobs).cloned())?;
    mining.and_then(Result::ok).context(OUT_OF_BUDGET)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number = number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    // A bare 10 is more likely meant as 10% than as 1000%.
    number
        .filter(|&number| number <= 1.0 || scale > 1.0)
        .map(|number| number / scale)
        .ok_or("expected a share such as 0.1 or 10%")
}

fn share_of_all(text: &str) -> Result<f64, &'static str> {
    Some(share(text)?).filter(|share| *share <= 1.0).ok_or("this is at most 1, or 100%")
}

/// For JSON, without the digits that only rounding made.
fn rounded(share: f64) -> f64 {
    (share * 1e7).round() / 1e7
}
