//! What a notation gives the engine.

use std::path::Path;

use crate::check::contain;
use crate::command::Outcome;
use crate::ide::Editing;
use crate::jobs::Jobs;
use crate::picture::Offer;
use crate::syntax::Grammar;
use crate::{
    Action, BudgetSetting, Code, Db, Diagnostic, File, Host, Lens, OptionSetting, Span, Suggestions,
};

/// A family of notations and their analyses.
///
/// Methods that take a file are called only for files that the plugin claims. They run on every
/// keystroke, so they lean on the plugin's own salsa queries and hand dear work to [`Jobs`].
pub trait Plugin: Sync {
    fn languages(&self) -> &'static [&'static Language];

    fn codes(&self) -> &'static [Code];

    fn budgets(&self) -> &'static [BudgetSetting] {
        &[]
    }

    fn options(&self) -> &'static [OptionSetting] {
        &[]
    }

    /// The parts of a file that this plugin reads. A file that nobody claims gets silence.
    fn claim(&self, source: Source<'_>) -> Vec<Region>;

    /// The files that this one wires up, and in which its findings may therefore sit.
    /// Asked only of files whose language [`Language::wires_files`].
    fn parts(&self, _db: &dyn Db, _file: File) -> Vec<File> {
        Vec::new()
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report);

    /// Those of [`Plugin::check`], if they can be had much sooner. Asked only of very long texts.
    fn syntax_errors(&self, _db: &dyn Db, _file: File) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The fixes at a place that are too dear for its diagnostics to carry. A menu waits for them.
    fn dear_fixes(&self, _db: &dyn Db, _file: File, _span: Span, _jobs: &mut Jobs) -> Vec<Action> {
        Vec::new()
    }

    /// Actions at a place, other than fixes.
    fn actions(&self, _db: &dyn Db, _file: File, _span: Span, _jobs: &mut Jobs) -> Vec<Action> {
        Vec::new()
    }

    fn lenses(&self, _db: &dyn Db, _file: File, _jobs: &mut Jobs) -> Vec<Lens> {
        Vec::new()
    }

    fn suggestions(&self, _db: &dyn Db, _file: File, _jobs: &mut Jobs) -> Vec<Suggestions> {
        Vec::new()
    }

    /// The pictures of a file, with the one to show by default first. Listing them draws none.
    fn pictures<'db>(&self, _db: &'db dyn Db, _file: File, _jobs: &mut Jobs) -> Vec<Offer<'db>> {
        Vec::new()
    }

    fn editing(&self) -> Option<&'static dyn Editing> {
        None
    }

    /// Subcommands that the plugin adds to the command line.
    fn commands(&self) -> Vec<clap::Command> {
        Vec::new()
    }

    /// Runs one of [`Plugin::commands`].
    fn run(&self, _host: &mut Host, name: &str, _: &clap::ArgMatches) -> anyhow::Result<Outcome> {
        anyhow::bail!("there is no command `{name}`")
    }
}

#[derive(Debug)]
pub struct Language {
    /// As editors know it.
    pub id: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// What opens a comment.
    pub comment_markers: &'static [&'static str],
    pub grammar: Option<&'static Grammar>,
    /// Whether its files wire up others, so that the engine must look for them in a project.
    pub wires_files: bool,
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Language {
    pub fn has_extension_of(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions.iter().any(|own| extension.eq_ignore_ascii_case(own))
    }
}

/// What a plugin may go by when it claims a file.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub path: &'a Path,
    /// What the editor takes it for, if it is open in one.
    pub language_id: Option<&'a str>,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn of(db: &'a dyn Db, file: File) -> Self {
        let language_id = file.buffer(db).map(|buffer| buffer.language_id.as_str());
        Self { path: file.path(db), language_id, text: file.text(db) }
    }

    /// Whether its name or its editor says that it is in this language.
    pub fn is_named_as(self, language: &Language) -> bool {
        language.has_extension_of(self.path) || self.language_id == Some(language.id)
    }

    /// Which of some languages it is in. Its name wins over an editor's guess.
    pub fn language_among(self, languages: &[&'static Language]) -> Option<&'static Language> {
        let by_name = languages.iter().find(|language| language.has_extension_of(self.path));
        by_name.or_else(|| languages.iter().find(|language| self.is_named_as(language))).copied()
    }

    pub fn whole(self, language: &'static Language) -> Region {
        Region { language, span: Span::new(0, self.text.len()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub language: &'static Language,
    pub span: Span,
}

/// What checking one file found, in it or in its parts, and the jobs that the answer rests on.
#[derive(Debug, Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub jobs: Jobs,
}

#[derive(Default, PartialEq)]
pub(crate) struct Claims {
    /// Each with the index of its plugin.
    pub(crate) regions: Vec<(usize, Region)>,
    /// The messages of the plugins that panicked.
    pub(crate) failures: Vec<String>,
}

impl Claims {
    pub(crate) fn on(source: Source<'_>, plugins: &[&dyn Plugin]) -> Self {
        let mut claims = Self::default();
        for (index, plugin) in plugins.iter().enumerate() {
            match contain(|| plugin.claim(source)) {
                Ok(regions) => claims.regions.extend(regions.into_iter().map(|it| (index, it))),
                Err(cause) => claims.failures.push(cause),
            }
        }
        claims
    }
}

#[salsa::tracked]
pub(crate) fn claims(db: &dyn Db, file: File) -> Claims {
    Claims::on(Source::of(db, file), db.plugins())
}

pub(crate) fn regions(db: &dyn Db, file: File) -> &[(usize, Region)] {
    &claims(db, file).regions
}

pub(crate) fn claimants(db: &dyn Db, file: File) -> impl Iterator<Item = &'static dyn Plugin> {
    regions(db, file).chunk_by(|a, b| a.0 == b.0).map(|claim| db.plugins()[claim[0].0])
}

pub(crate) fn languages(db: &dyn Db) -> impl Iterator<Item = &'static Language> + use<> {
    db.plugins().iter().flat_map(|plugin| plugin.languages().iter().copied())
}
