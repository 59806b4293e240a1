//! The findings that are not particular to one notation.

use crate::{Action, Code, Db, Diagnostic, File, Location, TextEdit, names};

pub const SYNTAX: Code = Code::error("syntax");
pub const UNKNOWN_NAME: Code = Code::error("unknown-name");
pub const DUPLICATE_NAME: Code = Code::error("duplicate-name");
pub const UNDECIDED: Code = Code::warning("undecided");
pub const UNREADABLE_FILE: Code = Code::error("unreadable-file");
pub const BROKEN_IMPORT: Code = Code::error("broken-import");
pub const INVALID_ENCODING: Code = Code::error("invalid-encoding");
pub const LIMIT_EXCEEDED: Code = Code::error("limit-exceeded");
pub const INVALID_SETTING: Code = Code::error("invalid-setting");
pub const INTERNAL_ERROR: Code = Code::error("internal-error");

const SHARED: &[Code] = &[
    SYNTAX,
    UNKNOWN_NAME,
    DUPLICATE_NAME,
    UNDECIDED,
    UNREADABLE_FILE,
    BROKEN_IMPORT,
    INVALID_ENCODING,
    LIMIT_EXCEEDED,
    INVALID_SETTING,
    INTERNAL_ERROR,
];

/// Every code, the plugins' included.
pub fn all(db: &dyn Db) -> impl Iterator<Item = &'static Code> {
    SHARED.iter().chain(db.plugins().iter().flat_map(|plugin| plugin.codes()))
}

/// Whether the settings for a file give a code a level, or switch it off. `None` if they do neither.
pub fn is_switched_on(db: &dyn Db, file: File, code: Code) -> Option<bool> {
    crate::settings::settings(db, file).level(code.name).map(|level| level.is_some())
}

/// An undefined name, with its nearest spelling (see [`names::nearest`]) as the fix.
pub fn unknown_name(location: Location, problem: &str, nearest: Option<&str>) -> Diagnostic {
    let Some(nearest) = nearest.map(names::spell) else {
        return Diagnostic::new(UNKNOWN_NAME, location, problem);
    };
    let edit = TextEdit::replace(location.span, &*nearest);
    Diagnostic::new(UNKNOWN_NAME, location, format!("{problem}\nDid you mean `{nearest}`?"))
        .with_fix(Action::fix(format!("Change to `{nearest}`"), location.file, [edit]).preferred())
}

pub fn duplicate_name(kind: &str, name: &str, again: Location, first: Location) -> Diagnostic {
    let message = format!("there is already {kind} called `{}`", names::spell(name));
    Diagnostic::new(DUPLICATE_NAME, again, message).with_related(first, "first declared here")
}

/// The error for a path, written at `location`, whose file cannot be read or decoded.
pub fn unusable_import(db: &dyn Db, location: Location, target: File) -> Option<Diagnostic> {
    if let Some(error) = target.read_error(db) {
        let message = format!("cannot read `{}`: {error}", target.name(db));
        return Some(Diagnostic::new(BROKEN_IMPORT, location, message));
    }
    invalid_encoding(db, target).map(|cause| broken_import(db, location, &cause))
}

/// The error for a path, written at `location`, whose file has the error `cause`.
pub fn broken_import(db: &dyn Db, location: Location, cause: &Diagnostic) -> Diagnostic {
    let file = cause.location.file;
    let line = crate::line_index(db, file).line_of(cause.location.span.start()) + 1;
    let summary = cause.message.lines().next().unwrap_or_default();
    let message = format!("`{}` has an error on line {line}: {summary}", file.name(db));
    Diagnostic::new(BROKEN_IMPORT, location, message).with_related(cause.location, summary)
}

/// Plugins report this, since only they know whether a file is any business of theirs.
pub fn invalid_encoding(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let (span, problem) = match crate::file::sign_of_utf16(file.text(db)) {
        Some(span) => {
            (span, "this file looks like UTF-16 with no byte-order mark, so it is not read")
        }
        None => (file.invalid_bytes(db)?, "this character is not UTF-8, so names may be misread"),
    };
    Some(Diagnostic::new(
        INVALID_ENCODING,
        file.at(span),
        format!("{problem}\nSave the file as UTF-8."),
    ))
}
