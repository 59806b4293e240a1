//! `tacit fmt`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use tacit_engine::command::{self, named_file, write_edit};
use tacit_engine::{Host, codes, ide};

use crate::{FAILED, FOUND_FAULTS, PLUGINS, check, output};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files or folders; what git ignores in a folder is left out
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut host = Host::new(PLUGINS);
    let (db, paths) = (host.db(), output::Paths::new(&arguments.paths));
    let files = check::files(db, &arguments.paths)?;
    for path in arguments.paths.iter().filter(|path| !path.is_dir()) {
        let file = named_file(db, path)?;
        let is_refused = !ide::has_formatter(db, file) && !tacit_engine::is_excluded(db, file);
        ensure!(
            !is_refused,
            "`{}` is in none of Tacit's own languages, so it is left as it is",
            path.display()
        );
    }

    let (mut report, mut broken, mut has_failed) = (String::new(), Vec::new(), false);
    for file in files.into_iter().filter(|&file| ide::has_formatter(db, file)) {
        match ide::formatting(db, file) {
            None => broken.push(file),
            Some(None) => {}
            Some(Some(_)) if arguments.check => {
                report += &format!("Not formatted: {}\n", paths.shown(db, file))
            }
            Some(Some(edit)) => match write_edit(db, file, edit) {
                Ok(()) => report += &format!("Formatted {}\n", paths.shown(db, file)),
                Err(error) => {
                    command::note(format!("error: {error:#}"));
                    has_failed = true;
                }
            },
        }
    }
    output::print(&report)?;

    let mut errors = host.check(&broken);
    errors.retain(|it| it.code == codes::SYNTAX.name && broken.contains(&it.location.file));
    output::note_errors(host.db(), &errors, &paths);
    for &file in &broken {
        command::note(format!(
            "error: `{}` has a syntax error, so it is left as it is",
            paths.shown(host.db(), file)
        ));
    }
    Ok(match arguments.check && !report.is_empty() {
        _ if has_failed || !broken.is_empty() => FAILED.into(),
        true => FOUND_FAULTS.into(),
        false => ExitCode::SUCCESS,
    })
}
