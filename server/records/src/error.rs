//! Why reading stopped.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// As [`Source::name`](crate::Source::name) gives it.
    pub file: String,
    /// Counts from 1. `None` if the fault is the whole file's.
    pub line: Option<u64>,
    pub cause: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.cause),
            None => write!(formatter, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// What ends a reading early. Whoever is given rows may raise one too.
#[derive(Debug)]
pub enum Halt {
    /// No more rows are wanted.
    Enough,
    /// With its line, if it has one.
    Fault(Option<u64>, String),
}

impl Halt {
    pub fn at(line: u64, cause: impl Into<String>) -> Self {
        Self::Fault(Some(line), cause.into())
    }

    pub fn in_file(self, file: &str) -> Error {
        let (line, cause) = match self {
            Self::Fault(line, cause) => (line, cause),
            Self::Enough => (None, "reading was stopped".to_owned()),
        };
        // A cause quotes the file, and nothing in there may steer a terminal.
        let cause = cause.replace(|it: char| it.is_control() && it != '\n', "\u{fffd}");
        Error { file: file.to_owned(), line, cause }
    }
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        Self::Fault(None, error.to_string())
    }
}
