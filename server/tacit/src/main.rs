//! The `tacit` binary: its arguments, and the one list of plugins.

mod check;
mod explain;
mod format;
mod output;
mod render;
mod reports;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use tacit_engine::command::{Outcome, note};
use tacit_engine::{Host, Plugin};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static PLUGINS: &[&dyn Plugin] =
    &[&tacit_timed::Timed, &tacit_charts::Charts, &tacit_eventb::EventB, &tacit_rules::Rules];

/// The exit code when there is something wrong with what was checked.
const FOUND_FAULTS: u8 = 1;
/// The exit code when a command could not do its job.
const FAILED: u8 = 2;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Report what an editor would, for files or folders
    Check(check::Arguments),
    /// Tidy the spacing of specs, graphs, scenarios and rules
    Fmt(format::Arguments),
    /// Say what a finding means and what to do about it, or list the codes
    Explain {
        /// Such as `invariant-violated`
        code: Option<String>,
    },
    /// Print a script that completes Tacit's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Draw a machine, a chart, a scenario or a counterexample, as SVG or as text
    Render(render::Arguments),
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted for clients that always pass it
        #[arg(long)]
        stdio: bool,
    },
}

fn command() -> clap::Command {
    Command::command().subcommands(PLUGINS.iter().flat_map(|plugin| plugin.commands()))
}

fn main() -> ExitCode {
    run(&command().get_matches()).unwrap_or_else(|error| {
        note(format!("error: {error:#}"));
        ExitCode::from(FAILED)
    })
}

fn run(matches: &ArgMatches) -> anyhow::Result<ExitCode> {
    if let Some((name, arguments)) = matches.subcommand()
        && let Some(plugin) = PLUGINS.iter().find(|plugin| has_command(**plugin, name))
    {
        let mut host = Host::new(PLUGINS);
        return match plugin.run(&mut host, name, arguments)? {
            Outcome::Done(text) => output::print(&text).map(|()| ExitCode::SUCCESS),
            Outcome::Faults(text) => output::print(&text).map(|()| ExitCode::from(FOUND_FAULTS)),
            Outcome::Broken(errors) => {
                output::note_errors(host.db(), &errors, &output::Paths::new(&[]));
                Ok(ExitCode::from(FAILED))
            }
        };
    }
    match Command::from_arg_matches(matches)? {
        Command::Check(arguments) => check::run(&arguments),
        Command::Fmt(arguments) => format::run(&arguments),
        Command::Explain { code } => {
            output::print(&explain::text(code.as_deref())?).map(|()| ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "tacit", &mut script);
            output::print(&String::from_utf8(script)?).map(|()| ExitCode::SUCCESS)
        }
        Command::Render(arguments) => render::run(&arguments),
        Command::Lsp { stdio: _ } => Ok(tacit_lsp::serve(PLUGINS)?),
    }
}

fn has_command(plugin: &dyn Plugin, name: &str) -> bool {
    plugin.commands().iter().any(|command| command.get_name() == name)
}
