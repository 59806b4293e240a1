//! Writes users' files. Each is drafted beside its place and then moved there, so it is whole or as it was.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use crate::{Db, TextEdit, canonical_path};

/// A kill leaves a draft behind, so it is not hidden and its name says what it is.
fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix("tacit-").suffix(".unfinished");
    // The library's are for their owner's eyes only, which is right until one has an older file's mode.
    if path.exists() {
        builder.tempfile_in(folder)
    } else {
        builder.make_in(folder, |it| File::create_new(it))
    }
}

/// Writes a file that may exist. One that does keeps its mode and its owner.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let path = &canonical_path(path);
    let mut draft = draft_for(path)?;
    if let Ok(old) = path.metadata() {
        ensure!(old.is_file(), "it is not a regular file");
        ensure!(!old.permissions().readonly(), "it is read-only");
        // Only root may give a file away.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let (owner, group) = (Some(old.uid()), Some(old.gid()));
            fchown(&draft, owner, group).or_else(|_| fchown(&draft, None, group)).ok();
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

pub fn write_edit(db: &dyn Db, file: crate::File, mut edit: TextEdit) -> anyhow::Result<()> {
    let (path, old) = (file.path(db), file.text(db));
    edit.use_line_breaks_of(db, file);
    let write = || {
        let bytes = std::fs::read(path)?;
        // What comes before the text is its byte-order mark, if it has one.
        let mark = bytes
            .strip_suffix(old.as_bytes())
            .context("it is not saved as UTF-8, or it has just changed")?;
        replace(path, &[mark, TextEdit::apply_all(&[edit], old).as_bytes()].concat())
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}

/// Writes a file that must not exist yet.
pub fn write_new(path: &Path, text: &str) -> anyhow::Result<()> {
    stream_new(path, |file| file.write_all(text.as_bytes()))
}

/// The same, a piece at a time.
pub fn stream_new(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let create = || {
        let mut draft = draft_for(path)?;
        write(&mut draft)?;
        draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
    };
    create().with_context(|| format!("cannot create `{}`", path.display()))
}
