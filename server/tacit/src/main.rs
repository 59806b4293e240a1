//! The `tacit` binary: its arguments, and the one list of plugins.

mod check;
mod explain;
mod format;
mod output;
mod render;
mod reports;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tacit_engine::command::{Outcome, note, stopped};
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

/// With the plugin that each added subcommand belongs to.
fn command() -> (clap::Command, Vec<(String, &'static dyn Plugin)>) {
    let (mut command, mut owners) = (Command::command(), Vec::new());
    for &plugin in PLUGINS {
        let added = plugin.commands();
        owners.extend(added.iter().map(|it| (it.get_name().to_owned(), plugin)));
        command = command.subcommands(added);
    }
    (command, owners)
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        note(format!("error: {error:#}"));
        ExitCode::from(FAILED)
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let (command, owners) = command();
    let matches = &match command.try_get_matches() {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => return help.print().or_else(stopped).map(|()| ExitCode::SUCCESS),
    };
    if let Some((name, arguments)) = matches.subcommand()
        && let Some((_, plugin)) = owners.iter().find(|(own, _)| own == name)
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
            clap_complete::generate(shell, &mut self::command().0, "tacit", &mut script);
            output::print(&String::from_utf8(script)?).map(|()| ExitCode::SUCCESS)
        }
        Command::Render(arguments) => render::run(&arguments),
        Command::Lsp { stdio: _ } => Ok(tacit_lsp::serve(PLUGINS)?),
    }
}
