//! Files as inputs: one for each path, whether it is open in an editor, on disk or missing.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::{Db, Location, Span};

const MAX_BYTES: u64 = 64 << 20;

#[salsa::input(debug)]
pub struct File {
    #[returns(deref)]
    pub path: PathBuf,
    pub(crate) contents: Contents,
}

/// An editor's copy of a file, which wins over the disk.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub text: Arc<str>,
    pub language_id: String,
    pub tree: Option<tree_sitter::Tree>,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Open(Buffer),
    Saved(Result<Saved, ReadError>),
    /// A data file, which may be far too large to hold.
    Unread,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub(crate) text: Arc<str>,
    has_invalid_bytes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    NotRegular,
    TooLarge,
    Other(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(formatter, "there is no such file"),
            Self::NotRegular => write!(formatter, "it is not a regular file"),
            Self::TooLarge => write!(formatter, "it is over the limit of {} MiB", MAX_BYTES >> 20),
            Self::Other(cause) => write!(formatter, "{cause}"),
        }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl Buffer {
    /// Whether a text of this many bytes is read at all.
    pub fn fits(bytes: usize) -> bool {
        bytes as u64 <= MAX_BYTES
    }
}

pub(crate) fn read(path: &Path) -> Result<Saved, ReadError> {
    // Asked first, because opening a pipe or a device can block for ever.
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    if metadata.len() > MAX_BYTES {
        return Err(ReadError::TooLarge);
    }
    let bytes = std::fs::read(path)?;
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Saved { text: text.into(), has_invalid_bytes })
}

/// The first zero, if a text begins with as many as UTF-16 has when it is read as UTF-8.
pub(crate) fn sign_of_utf16(text: &str) -> Option<Span> {
    let zeros = || memchr::memchr_iter(0, &text.as_bytes()[..text.len().min(256)]);
    zeros()
        .next()
        .filter(|_| 8 * zeros().count() > text.len().min(256))
        .map(|at| Span::new(at, at + 1))
}

impl File {
    fn readable_text(self, db: &dyn Db) -> Result<&Arc<str>, &ReadError> {
        match self.contents(db) {
            Contents::Open(buffer) if Buffer::fits(buffer.text.len()) => Ok(&buffer.text),
            Contents::Open(_) => Err(&ReadError::TooLarge),
            Contents::Saved(saved) => saved.as_ref().map(|saved| &saved.text),
            Contents::Unread => Err(&ReadError::TooLarge),
        }
    }

    /// Empty if the file cannot be read.
    pub fn text(self, db: &dyn Db) -> &str {
        self.readable_text(db).map_or("", |text| text)
    }

    pub(crate) fn shared_text(self, db: &dyn Db) -> Arc<str> {
        self.readable_text(db).cloned().unwrap_or_default()
    }

    pub fn read_error(self, db: &dyn Db) -> Option<&ReadError> {
        self.readable_text(db).err()
    }

    /// The first place where the file's bytes were not text.
    pub fn invalid_bytes(self, db: &dyn Db) -> Option<Span> {
        let Contents::Saved(Ok(Saved { text, has_invalid_bytes: true })) = self.contents(db) else {
            return sign_of_utf16(self.text(db));
        };
        let start = text.find(char::REPLACEMENT_CHARACTER)?;
        Some(Span::new(start, start + char::REPLACEMENT_CHARACTER.len_utf8()))
    }

    pub(crate) fn buffer(self, db: &dyn Db) -> Option<&Buffer> {
        match self.contents(db) {
            Contents::Open(buffer) => Some(buffer),
            Contents::Saved(_) | Contents::Unread => None,
        }
    }

    /// The file that a path written in this one names.
    pub fn resolve(self, db: &dyn Db, written: &str) -> File {
        db.file(&self.folder(db).join(written))
    }

    pub fn folder(self, db: &dyn Db) -> &Path {
        let path = self.path(db);
        path.parent().unwrap_or(path)
    }

    pub fn name(self, db: &dyn Db) -> String {
        self.path(db).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn at(self, span: Span) -> Location {
        Location { file: self, span }
    }
}

impl Location {
    /// A line of a data file, counted from 1, for a related place. No text is read to find it.
    pub fn data_line(db: &dyn Db, path: &Path, line: u64) -> Self {
        db.data_file(path).at(Span::empty(line.min(i32::MAX as u64) as usize))
    }

    /// The line, if this came from [`Location::data_line`].
    pub fn as_data_line(self, db: &dyn Db) -> Option<usize> {
        matches!(self.file.contents(db), Contents::Unread).then_some(self.span.start())
    }
}

/// The one spelling of a path: absolute, with links resolved as far as it exists.
pub fn canonical_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|ancestor| {
        Some((dunce::canonicalize(ancestor).ok()?, path.strip_prefix(ancestor).ok()?))
    });
    let (mut canonical, rest) = existing.unwrap_or((PathBuf::new(), &path));
    for component in rest.components() {
        if component == Component::ParentDir {
            canonical.pop();
        } else {
            canonical.push(component);
        }
    }
    canonical
}

/// The same, but a link to a file with another extension keeps its own name, which tells its language.
pub fn file_path(path: &Path) -> PathBuf {
    let canonical = canonical_path(path);
    match (path.parent(), path.file_name(), path.extension()) {
        (Some(folder), Some(name), Some(own))
            if canonical.extension() != Some(own) && !canonical.is_dir() =>
        {
            canonical_path(&folder.join(".")).join(name)
        }
        _ => canonical,
    }
}
