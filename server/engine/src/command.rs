//! What the subcommands of plugins share with the command line.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, bail};

pub use crate::saving::{replace, stream_new, write_edit, write_new};
use crate::{Db, Diagnostic, File, Listed, Stamp, line_index, settings, wording};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// How a command ended. The binary prints it and chooses the exit code.
#[derive(Debug)]
pub enum Outcome {
    /// Nothing is wrong. The text goes to standard output.
    Done(String),
    /// What to print. It tells of something wrong with what was checked.
    Faults(String),
    /// The command could not do its job, because its input has these errors.
    Broken(Vec<Diagnostic>),
}

/// A file that a user named on the command line.
pub fn named_file(db: &dyn Db, path: &Path) -> anyhow::Result<File> {
    let file = db.file(path);
    match file.read_error(db) {
        Some(error) => bail!("cannot read `{}`: {error}", path.display()),
        None => ensure_settings(db, file).map(|()| file),
    }
}

/// A command must not fall back on the defaults in silence.
pub fn ensure_settings(db: &dyn Db, file: File) -> anyhow::Result<()> {
    let Some(own) = settings::file_for(db, file) else { return Ok(()) };
    let Some(problem) = settings::problems(db, own).into_iter().next() else { return Ok(()) };
    let line = line_index(db, own).line_of(problem.location.span.start()) + 1;
    bail!("{}:{line}: {}", own.path(db).display(), problem.message)
}

/// The data files that a user named. Wildcards work also where no shell has expanded them.
pub fn named_data(path: &Path) -> anyhow::Result<Vec<Stamp>> {
    let cause = match Listed::of(Path::new(""), path).files {
        files if !files.is_empty() => return Ok(files),
        _ if path.exists() => "it is not a regular file; name files, or `-` for a pipe",
        _ => "there is no such file",
    };
    bail!("cannot read `{}`: {cause}", path.display())
}

/// Tells the user something beside the result. If nobody listens, the command still does its job.
pub fn note(text: impl Display) {
    writeln!(io::stderr(), "{}", wording::inert(&text.to_string())).ok();
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn stream(
    mut stdout: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let result = match io::stdout().is_terminal() {
        true => write(&mut Inert(&mut stdout)),
        false => write(&mut stdout),
    };
    result.and_then(|()| stdout.flush()).or_else(stopped)
}

/// What a command ends with when it can write no more.
pub fn stopped(error: io::Error) -> anyhow::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe {
        Ok(())
    } else {
        Err(error).context("cannot write the output")
    }
}

/// A file or a pipe gets every name as it is, but no name may steer a terminal.
struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(wording::inert(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
