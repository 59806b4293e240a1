//! `tacit.toml`: levels of codes, excluded paths, budgets and options. The nearest one above a file counts.

use std::collections::BTreeMap;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use crate::{Db, Diagnostic, File, ReadError, Severity, Span, codes, names, wording};

const FILE_NAME: &str = "tacit.toml";

/// An amount of work that users may raise or lower under `[budgets]`.
#[derive(Clone, Copy, Debug)]
pub struct BudgetSetting {
    pub name: &'static str,
    pub default: u64,
}

impl BudgetSetting {
    pub fn value_for(self, db: &dyn Db, file: File) -> u64 {
        settings(db, file).budgets.get(self.name).copied().unwrap_or(self.default)
    }
}

/// A top-level key that takes one of a few words.
#[derive(Clone, Copy, Debug)]
pub struct OptionSetting {
    pub name: &'static str,
    /// The first is the default.
    pub values: &'static [&'static str],
}

impl OptionSetting {
    pub fn value_for(self, db: &dyn Db, file: File) -> &'static str {
        settings(db, file).options.get(self.name).unwrap_or(&self.values[0])
    }
}

const SHARED_KEYS: [&str; 3] = ["exclude", "levels", "budgets"];

#[derive(Debug, Deserialize)]
struct Written {
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    levels: BTreeMap<Spanned<String>, Level>,
    #[serde(default)]
    budgets: BTreeMap<Spanned<String>, u64>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

#[derive(Debug)]
pub(crate) struct Settings {
    excluded: Option<Gitignore>,
    levels: BTreeMap<String, Level>,
    budgets: BTreeMap<String, u64>,
    options: BTreeMap<&'static str, &'static str>,
    problems: Vec<(Span, String)>,
}

static DEFAULTS: Settings = Settings::empty();

impl Settings {
    const fn empty() -> Self {
        Self {
            excluded: None,
            levels: BTreeMap::new(),
            budgets: BTreeMap::new(),
            options: BTreeMap::new(),
            problems: Vec::new(),
        }
    }

    /// `None` if the code is not mentioned, `Some(None)` if it is off.
    pub(crate) fn level(&self, code: &str) -> Option<Option<Severity>> {
        self.levels.get(code).map(|level| match level {
            Level::Off => None,
            Level::Hint => Some(Severity::Hint),
            Level::Info => Some(Severity::Info),
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        })
    }

    /// Keeps the entries of a table whose keys are `known`, and notes the others as problems.
    fn known_entries<T>(
        &mut self,
        kind: &str,
        table: BTreeMap<Spanned<String>, T>,
        known: &[&str],
    ) -> BTreeMap<String, T> {
        let mut entries = BTreeMap::new();
        for (key, value) in table {
            if known.contains(&key.get_ref().as_str()) {
                entries.insert(key.into_inner(), value);
                continue;
            }
            let advice = names::nearest(key.get_ref(), known.iter().copied())
                .map_or(String::new(), |nearest| format!("\nDid you mean `{nearest}`?"));
            let message = format!("there is no {kind} `{}`{advice}", key.get_ref());
            self.problems.push((key.span().into(), message));
        }
        entries
    }

    fn read_options(
        &mut self,
        keys: BTreeMap<Spanned<String>, toml::Value>,
        options: &[&OptionSetting],
    ) {
        let known: Vec<_> = options.iter().map(|option| option.name).chain(SHARED_KEYS).collect();
        let keys = keys.into_iter().map(|(key, value)| (key.clone(), (key.span(), value)));
        let keys = self.known_entries("setting", keys.collect(), &known);
        for option in options {
            let Some((span, written)) = keys.get(option.name) else { continue };
            match option.values.iter().find(|&&value| written.as_str() == Some(value)) {
                Some(value) => _ = self.options.insert(option.name, value),
                None => {
                    let values =
                        wording::list(option.values.iter().map(|it| names::quote(it)), "or");
                    self.problems
                        .push((span.clone().into(), format!("`{}` must be {values}", option.name)));
                }
            }
        }
    }
}

pub(crate) fn is_settings_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == FILE_NAME)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn file_for(db: &dyn Db, file: File) -> Option<File> {
    let mut candidates = file.folder(db).ancestors().map(|folder| db.file(&folder.join(FILE_NAME)));
    candidates.find(|candidate| candidate.read_error(db) != Some(&ReadError::Missing))
}

pub(crate) fn settings(db: &dyn Db, file: File) -> &Settings {
    file_for(db, file).map_or(&DEFAULTS, |settings_file| parsed_settings(db, settings_file))
}

#[salsa::tracked(returns(copy))]
pub fn is_excluded(db: &dyn Db, file: File) -> bool {
    let excluded = settings(db, file).excluded.as_ref();
    excluded
        .is_some_and(|paths| paths.matched_path_or_any_parents(file.path(db), false).is_ignore())
}

pub(crate) fn problems(db: &dyn Db, settings_file: File) -> Vec<Diagnostic> {
    let problems = parsed_settings(db, settings_file).problems.iter();
    problems
        .map(|(span, text)| Diagnostic::new(codes::INVALID_SETTING, settings_file.at(*span), text))
        .collect()
}

#[salsa::tracked(no_eq)]
fn parsed_settings(db: &dyn Db, file: File) -> Settings {
    let mut settings = Settings::empty();
    if let Some(error) = file.read_error(db) {
        settings.problems.push((Span::default(), format!("cannot read this file: {error}")));
    }
    let text = crate::without_lone_returns(file.text(db));
    let written: Written = match toml::from_str(&text) {
        Ok(written) => written,
        Err(error) => {
            let span = error.span().unwrap_or_default().into();
            settings.problems.push((span, error.message().to_owned()));
            return settings;
        }
    };

    let codes: Vec<_> = codes::all(db).map(|code| code.name).collect();
    settings.levels = settings.known_entries("code", written.levels, &codes);
    let budgets = db.plugins().iter().flat_map(|plugin| plugin.budgets());
    let budgets: Vec<_> = budgets.map(|budget| budget.name).collect();
    settings.budgets = settings.known_entries("budget", written.budgets, &budgets);

    let options: Vec<_> = db.plugins().iter().flat_map(|plugin| plugin.options()).collect();
    settings.read_options(toml::from_str(&text).unwrap_or_default(), &options);

    let mut excluded = GitignoreBuilder::new(file.folder(db));
    for pattern in written.exclude {
        if let Err(error) = excluded.add_line(None, pattern.get_ref()) {
            settings.problems.push((pattern.span().into(), error.to_string()));
        }
    }
    settings.excluded = excluded.build().ok();
    settings
}
