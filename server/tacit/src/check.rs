//! `tacit check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use tacit_engine::command::note;
use tacit_engine::{
    Db, Diagnostic, File, Host, Severity, codes, files_under, is_known_name, wording,
};

use crate::{FAILED, FOUND_FAULTS, PLUGINS, explain, output, reports};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files or folders; what git ignores in a folder is left out
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut host = Host::new(PLUGINS);
    let files = files(host.db(), &arguments.paths)?;
    let diagnostics = host.check(&files);
    point_out_foreign(host.db(), &arguments.paths, &diagnostics)?;
    let (db, paths) = (host.db(), output::Paths::new(&arguments.paths));
    match arguments.format {
        Format::Json => output::print(&reports::json(db, &diagnostics, &paths)),
        Format::Sarif => output::print(&reports::sarif(db, &diagnostics, &paths)),
        Format::Github => {
            output::print(&wording::inert(&reports::github(db, &diagnostics, &paths)))
        }
        Format::Text => {
            let checked = files.iter().filter(|&&file| tacit_engine::is_checked(db, file)).count();
            let (text, pointer) =
                (output::text(db, &diagnostics, &paths), explain::pointer(&diagnostics));
            output::print_in_colour(&(text + &pointer + &summary(checked, &diagnostics)))
        }
    }?;

    let least_fault = if arguments.strict { Severity::Warning } else { Severity::Error };
    Ok(if diagnostics.iter().any(|found| found.code == codes::UNREADABLE_FILE.name) {
        FAILED.into()
    } else if diagnostics.iter().any(|found| found.severity >= least_fault) {
        FOUND_FAULTS.into()
    } else {
        ExitCode::SUCCESS
    })
}

/// A mistyped name must not pass, but a hook may well name all the files that have changed.
fn point_out_foreign(db: &dyn Db, paths: &[PathBuf], found: &[Diagnostic]) -> anyhow::Result<()> {
    let is_read = |file| {
        tacit_engine::is_checked(db, file) || found.iter().any(|it| it.location.file == file)
    };
    let is_foreign = |path: &&PathBuf| {
        path.is_file() && !is_known_name(PLUGINS, path) && !is_read(db.file(path))
    };
    let foreign =
        Vec::from_iter(paths.iter().filter(is_foreign).map(|it| format!("`{}`", it.display())));
    let complaint = format!(
        "nothing that Tacit reads is in {}, going by its extension and contents",
        wording::list(&foreign, "or")
    );
    ensure!(foreign.len() < paths.len(), complaint);
    if !foreign.is_empty() {
        note(format!("note: {complaint}"));
    }
    Ok(())
}

pub(crate) fn files(db: &dyn Db, paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        let unreadable = || format!("cannot read `{}`", path.display());
        let metadata = path.metadata().with_context(unreadable)?;
        ensure!(
            metadata.is_dir() || metadata.is_file(),
            "{}: it is not a regular file",
            unreadable()
        );
        if metadata.is_dir() {
            files.extend(files_under(PLUGINS, path).iter().map(|path| db.file(path)));
        } else {
            files.push(db.file(path));
        }
    }
    files.sort_by_key(|file| file.path(db));
    files.dedup();
    Ok(files)
}

fn summary(files: usize, diagnostics: &[Diagnostic]) -> String {
    let severities = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
    let counts = severities.into_iter().filter_map(|severity| {
        let count = diagnostics.iter().filter(|found| found.severity == severity).count();
        (count > 0).then(|| wording::count(count, severity.name()))
    });
    let found =
        if diagnostics.is_empty() { "no problems".into() } else { wording::list(counts, "and") };
    format!("Checked {}: {found}.\n", wording::count(files, "file"))
}
