//! Editing features, derived once for all notations from the plain data that each gives.

mod colours;
mod format;
mod layout;
mod navigation;
mod search;
mod symbols;
mod typing;

use std::borrow::Cow;

pub use colours::{Highlights, colours};
pub use format::{Spacing, format_tree};
pub use layout::{Outline, folds, hints, outline, selections};
pub use navigation::{Reach, Renamable, Renaming, definitions, mentions_at, renamable, rename};
pub use search::search;
pub use symbols::{Look, Mention, NameKind, Scope, Section, Standing, Symbols};
pub use typing::{names_in, paths, typed_at};

use crate::check::is_checked;
use crate::jobs::Jobs;
use crate::plugin::regions;
use crate::{Db, File, Language, Location, Span, TextEdit, canonical_path, names};

const MAX_COMPLETIONS: usize = 300;

/// How much of a language's editing is Tacit's business. Each level has those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// Another tool owns it. Tacit adds only definitions, references and renaming.
    Names,
    /// Completion, hover, outline, colours and so on.
    Editing,
    Formatting,
}

/// What a plugin gives for its languages to be edited. Each method is called only for files that
/// the plugin claims, and only if their language has the [`Support`] for it.
pub trait Editing: Sync {
    fn languages(&self) -> Vec<(&'static Language, Support)>;

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols;

    /// The languages whose files may use the names of others, which do not know of them.
    fn importing_languages(&self) -> &'static [&'static Language] {
        &[]
    }

    /// All scopes in which a name of some kind means what it does in one, that one included.
    /// `importers` are the project's files in [`Editing::importing_languages`], if they matter.
    fn kindred(
        &self,
        _db: &dyn Db,
        scope: Scope,
        _kind: &NameKind,
        _importers: &[File],
    ) -> Vec<Scope> {
        vec![scope]
    }

    /// Where a name is declared, if that is in a file that has no table of its own.
    fn definition_elsewhere(&self, _db: &dyn Db, _file: File, _offset: usize) -> Option<Location> {
        None
    }

    /// The name that the text of a mention stands for.
    fn name_of<'a>(&self, _kind: &NameKind, written: &'a str) -> Cow<'a, str> {
        names::composed(names::unquote(written))
    }

    /// A name as it must be written in the place of another.
    fn spell(&self, _db: &dyn Db, _place: Location, _kind: &NameKind, name: &str) -> String {
        names::spell(name).into_owned()
    }

    /// Why a file would differ by more than a name. A notation that cannot spell every name, or
    /// that has mentions outside its table, reads the edited text to see.
    fn objection(&self, _db: &dyn Db, _renaming: &Renaming<'_>) -> Option<String> {
        None
    }

    /// In order. The names in [`Editing::symbols`] need none.
    fn colours(&self, _db: &dyn Db, _file: File) -> Vec<(Span, Look)> {
        Vec::new()
    }

    fn completions(&self, _db: &dyn Db, _file: File, _offset: usize) -> Option<Completions> {
        None
    }

    /// Short texts to show at offsets within a span.
    fn hints(
        &self,
        _db: &dyn Db,
        _file: File,
        _span: Span,
        _jobs: &mut Jobs,
    ) -> Vec<(usize, String)> {
        Vec::new()
    }

    /// It is shown at once. The jobs that it asks for are run for the next time.
    fn hover(&self, _db: &dyn Db, _file: File, _offset: usize, _jobs: &mut Jobs) -> Option<Hover> {
        None
    }

    /// `None` if the file has a syntax error.
    fn formatted(&self, _db: &dyn Db, _file: File) -> Option<String> {
        None
    }
}

#[derive(Debug)]
pub struct Completions {
    /// What has been typed of the item, and is replaced by it.
    pub span: Span,
    /// The best first.
    pub items: Vec<Completion>,
}

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub look: Look,
    pub detail: String,
    /// What to insert in the place of the label, with `${1:stops}`.
    pub snippet: Option<String>,
}

impl Completion {
    pub fn new(label: impl Into<String>, look: Look, detail: impl Into<String>) -> Self {
        Self { label: label.into(), look, detail: detail.into(), snippet: None }
    }

    pub fn snippet(label: &str, detail: &str, snippet: &str) -> Self {
        Self { snippet: Some(snippet.to_owned()), ..Self::new(label, Look::Keyword, detail) }
    }

    /// From a label, a detail and a snippet each.
    pub fn snippets(all: &[[&str; 3]]) -> impl Iterator<Item = Self> {
        all.iter().map(|[label, detail, snippet]| Self::snippet(label, detail, snippet))
    }
}

/// A lone keyword needs no explanation.
pub fn keywords<'a>(words: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Completion> {
    words.into_iter().map(|word| Completion::new(word, Look::Keyword, ""))
}

#[derive(Debug)]
pub struct Hover {
    pub span: Span,
    /// Plain text, so that users' names stay text.
    pub text: String,
}

/// The languages of some plugins that have at least a level of support.
pub fn supported(plugins: &[&dyn crate::Plugin], least: Support) -> Vec<&'static Language> {
    let all = plugins.iter().filter_map(|plugin| plugin.editing()).flat_map(Editing::languages);
    all.filter(|(_, support)| *support >= least).map(|(language, _)| language).collect()
}

fn editing(db: &dyn Db, file: File, least: Support) -> Option<&'static dyn Editing> {
    regions(db, file).iter().filter(|_| is_checked(db, file)).find_map(|(plugin, region)| {
        let editing = db.plugins()[*plugin].editing()?;
        editing
            .languages()
            .iter()
            .any(|it| it.0 == region.language && it.1 >= least)
            .then_some(editing)
    })
}

fn symbols(db: &dyn Db, file: File, least: Support) -> Option<&Symbols> {
    Some(editing(db, file, least)?.symbols(db, file))
}

/// With whether they are all that fit the place. If not, they depend on what has been typed.
pub fn completions(db: &dyn Db, file: File, offset: usize) -> Option<(Completions, bool)> {
    let mut all = editing(db, file, Support::Editing)?.completions(db, file, offset)?;
    if all.items.len() > MAX_COMPLETIONS {
        let typed = file.text(db)[all.span.start()..offset].trim_start_matches('"').to_lowercase();
        all.items.retain(|item| search::has_letters_of(&item.label.to_lowercase(), &typed));
        all.items.truncate(MAX_COMPLETIONS);
        return Some((all, false));
    }
    Some((all, true))
}

pub fn hover(db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
    editing(db, file, Support::Editing)?.hover(db, file, offset, jobs)
}

/// The paths in a file, with the starts of the files that they name.
pub fn links(db: &dyn Db, file: File) -> impl Iterator<Item = (Span, Location)> {
    let links = symbols(db, file, Support::Editing).into_iter().flat_map(|symbols| &symbols.links);
    links
        .filter(|(_, path)| path.is_file())
        .map(move |(span, path)| (*span, Location::data_line(db, &canonical_path(path), 0)))
}

pub fn has_formatter(db: &dyn Db, file: File) -> bool {
    editing(db, file, Support::Formatting).is_some()
}

/// The one edit that formats a file, from its first change to its last, if it needs any. `None` if
/// the file has a syntax error, or its language has no formatter.
pub fn formatting(db: &dyn Db, file: File) -> Option<Option<TextEdit>> {
    let mut new = TextEdit::insert(0, editing(db, file, Support::Formatting)?.formatted(db, file)?);
    new.use_line_breaks_of(db, file);
    let (old, new) = (file.text(db), new.text);
    // By whole lines, so that no edit ends inside a character or a line break.
    let same = |pairs: &mut dyn Iterator<Item = (&str, &str)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum::<usize>()
    };
    let start = same(&mut old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let end = same(
        &mut old[start..].split_inclusive('\n').rev().zip(new[start..].split_inclusive('\n').rev()),
    );
    let edit =
        || TextEdit::replace(Span::new(start, old.len() - end), &new[start..new.len() - end]);
    Some((old != new).then(edit))
}
