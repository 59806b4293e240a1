//! What the subcommands of plugins share with the command line.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, bail};

use crate::{Db, Diagnostic, File, TextEdit};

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
        None => Ok(file),
    }
}

/// Edits a file on disk. It is replaced in one step, so a failure leaves it whole.
pub fn write_edit(db: &dyn Db, file: File, mut edit: TextEdit) -> anyhow::Result<()> {
    let (path, old) = (file.path(db), file.text(db));
    let write = || {
        let bytes = std::fs::read(path)?;
        // What comes before the text is its byte-order mark, if it has one.
        let Some(mark) = bytes.strip_suffix(old.as_bytes()) else {
            bail!("it is not saved as UTF-8, or it has just changed");
        };
        let permissions = std::fs::metadata(path)?.permissions();
        if permissions.readonly() {
            bail!("it is read-only");
        }
        edit.use_line_breaks_of(db, file);
        let mut new = tempfile::NamedTempFile::new_in(file.folder(db))?;
        new.write_all(mark)?;
        new.write_all(TextEdit::apply_all(&[edit], old).as_bytes())?;
        new.as_file().set_permissions(permissions)?;
        new.as_file().sync_all()?;
        new.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}

/// Writes a file that must not exist yet.
pub fn write_new(path: &Path, text: &str) -> anyhow::Result<()> {
    stream_new(path, |file| file.write_all(text.as_bytes()))
}

/// Writes a file that must not exist yet. It appears whole or not at all.
pub fn stream_new(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let create = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // Opened by hand, since a temporary file is otherwise for its owner's eyes only.
        let mut new = tempfile::Builder::new()
            .make_in(folder.unwrap_or(Path::new(".")), |path| std::fs::File::create_new(path))?;
        write(&mut new)?;
        new.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
    };
    create().with_context(|| format!("cannot create `{}`", path.display()))
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn stream(
    mut stdout: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}
