//! `tacit init`.

use std::path::PathBuf;

use anyhow::ensure;
use tacit_engine::command::{Outcome, named_file, write_new};
use tacit_engine::{Host, canonical_path};

use super::{dot_machine, mine};
use crate::analysis::mining::Request;
use crate::present::new_spec;
use crate::queries::{DEFAULT_REQUEST, Target};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A Mealy machine in DOT
    file: PathBuf,
    /// Create this file instead of printing the spec; it is never overwritten
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,
    /// For the sampled sessions that guide the search
    #[arg(long, default_value_t = DEFAULT_REQUEST.seed)]
    seed: u64,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let file = named_file(host.db(), &arguments.file)?;
    ensure!(
        crate::is_dot(host.db(), file),
        "`{}` is not a .dot or .gv file",
        arguments.file.display()
    );
    let machine = match dot_machine(host.db(), file) {
        Ok(machine) => machine,
        Err(errors) => return Ok(Outcome::Broken(errors)),
    };
    let request = Request { seed: arguments.seed, ..DEFAULT_REQUEST };
    let target = Target::bare(host.db(), file, &machine);
    let mined = &mine(host, &target, request)?;

    let Some(output) = &arguments.output else {
        return Ok(Outcome::Done(new_spec(&arguments.file, &machine, Some(mined))));
    };
    let dot = file.path(host.db());
    let relative =
        canonical_path(output).parent().and_then(|folder| pathdiff::diff_paths(dot, folder));
    write_new(output, &new_spec(relative.as_deref().unwrap_or(dot), &machine, Some(mined)))?;
    Ok(Outcome::Done(format!("Created {}.\n", output.display())))
}
