//! `tacit init`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use tacit_engine::command::{Outcome, named_file, write_new};
use tacit_engine::{Host, canonical_path};

use super::from_log::{Columns, LOG_TOP, LogSpec};
use super::mine;
use super::subject::{dot_machine, is_log};
use crate::analysis::mining::Request;
use crate::present::new_spec;
use crate::queries::{DEFAULT_REQUEST, Target};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A Mealy machine in DOT, or logs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Create this file instead of printing the spec; it is never overwritten
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// For the sampled sessions that guide the search
    #[arg(long, default_value_t = DEFAULT_REQUEST.seed)]
    seed: u64,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (first, request) =
        (&arguments.files[0], Request { seed: arguments.seed, ..DEFAULT_REQUEST });
    let from_spec = |path: &Path| {
        let Some(output) = &arguments.output else { return path.to_owned() };
        let path = canonical_path(path);
        canonical_path(output)
            .parent()
            .and_then(|folder| pathdiff::diff_paths(&path, folder))
            .unwrap_or(path)
    };
    let text = if is_log(first) {
        let request = Request { top: LOG_TOP, ..request };
        LogSpec::mine(host, &arguments.files, &arguments.columns, request)?.text(from_spec, None)
    } else {
        let file = named_file(host.db(), first)?;
        ensure!(
            crate::is_dot(host.db(), file),
            "`{}` is already a spec; `tacit suggest` adds to it",
            first.display()
        );
        ensure!(arguments.files.len() == 1, "a spec is made for one machine at a time");
        let machine = dot_machine(host.db(), file)?;
        let target = Target::bare(host.db(), file, &machine);
        new_spec(&from_spec(first), &machine, Some(&mine(host, &target, request)?))
    };
    let Some(output) = &arguments.output else { return Ok(Outcome::Done(text)) };
    write_new(output, &text)?;
    Ok(Outcome::Done(format!("Created {}.\n", output.display())))
}
