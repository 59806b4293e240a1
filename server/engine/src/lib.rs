//! The incremental engine that the language server and the command line both ask.
//!
//! It knows files, settings, diagnostics and background jobs. It knows no notation and no
//! protocol: notations arrive as [`Plugin`]s, and every answer is plain data.

mod action;
mod allow;
mod assist;
mod check;
pub mod codes;
pub mod command;
mod db;
mod diagnostic;
mod file;
mod host;
pub mod ide;
pub mod jobs;
mod lines;
mod links;
mod listing;
pub mod names;
pub mod picture;
mod plugin;
mod progress_bar;
mod project;
mod saving;
mod settings;
mod shared;
mod span;
pub mod syntax;
#[cfg(feature = "testing")]
pub mod testing;
mod walk;
pub mod wording;

pub use action::{Action, ActionKind, Change, Lens, Suggestion, Suggestions, TextEdit};
pub use assist::{actions, dear_fixes, fixes_at, lenses, suggestions};
pub use check::{Findings, apply_settings, findings, first_findings, is_checked};
pub use db::Db;
pub use diagnostic::{Code, Data, Diagnostic, Related, Severity};
pub use file::{Buffer, File, ReadError, canonical_path, file_path};
pub use host::Host;
pub use lines::{LineColumn, LineIndex, Unit, line_index, without_lone_returns};
pub use listing::{Listed, Listing, Stamp};
pub use plugin::{Language, Plugin, Region, Report, Source};
pub use progress_bar::ProgressBar;
pub use project::{files_under, is_known_name, owners};
pub use settings::{BudgetSetting, OptionSetting, is_excluded};
pub use shared::Shared;
pub use span::{Location, Span};
