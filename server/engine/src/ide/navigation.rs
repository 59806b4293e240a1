//! Definitions, references and renaming.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Editing, Mention, NameKind, Scope, Standing, Support, editing, links};
use crate::project::known_files;
use crate::{Db, File, Location, Span, TextEdit, names, wording};

/// Where the mentions of a name are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In the file, and those that it can see.
    Visible,
    /// Also in those that can see it, for which the whole project is read.
    Project,
}

/// A name under the cursor, and the scopes in which it means the same.
struct Target {
    editing: &'static dyn Editing,
    mention: Mention,
    /// Its own file first.
    scopes: IndexMap<File, FxHashSet<u32>>,
    importers: Vec<File>,
}

impl Target {
    fn at(db: &dyn Db, file: File, offset: usize, reach: Reach) -> Option<Self> {
        let editing = editing(db, file, Support::Names)?;
        let mention = editing.symbols(db, file).mention_at(offset)?;
        let importers = match reach {
            Reach::Visible => Vec::new(),
            Reach::Project => known_files(db, editing.importing_languages()),
        };
        let mut scopes = IndexMap::from([(file, FxHashSet::from_iter([mention.scope]))]);
        for Scope { file, number } in
            editing.kindred(db, Scope { file, number: mention.scope }, mention.kind, &importers)
        {
            scopes.entry(file).or_default().insert(number);
        }
        Some(Self { editing, mention, scopes, importers })
    }

    fn name<'db>(&self, db: &'db dyn Db, file: File) -> std::borrow::Cow<'db, str> {
        self.editing.name_of(self.mention.kind, &file.text(db)[self.mention.span.range()])
    }

    /// Those of a name of its kind.
    fn mentions_of(&self, db: &dyn Db, name: &str) -> Vec<(Location, Standing)> {
        let mut found = Vec::new();
        for (&file, scopes) in &self.scopes {
            let (text, all) = (file.text(db), &self.editing.symbols(db, file).mentions);
            let is_same = |it: &&Mention| {
                it.is_of(self.mention.kind)
                    && self.editing.name_of(it.kind, &text[it.span.range()]) == name
                    && scopes.contains(&it.scope)
            };
            found.extend(all.iter().filter(is_same).map(|it| (file.at(it.span), it.standing)));
        }
        found
    }
}

/// All mentions of the name at an offset, those in its own file first, each with whether it is a
/// definition. A name that is never declared is defined where it is first introduced, or else used.
pub fn mentions_at(db: &dyn Db, file: File, offset: usize, reach: Reach) -> Vec<(Location, bool)> {
    let Some(target) = Target::at(db, file, offset, reach) else { return Vec::new() };
    let mentions = target.mentions_of(db, &target.name(db, file));
    let first = mentions.iter().rev().max_by_key(|(_, standing)| *standing).copied();
    mentions
        .into_iter()
        .map(|it| (it.0, it.1 == Standing::Declaration || Some(it) == first))
        .collect()
}

/// For a name, those in the first file that has any. For a path, the start of its file.
pub fn definitions(db: &dyn Db, file: File, offset: usize) -> Vec<Location> {
    if let Some(location) =
        editing(db, file, Support::Names).and_then(|it| it.definition_elsewhere(db, file, offset))
    {
        return vec![location];
    }
    let mut found: Vec<_> = mentions_at(db, file, offset, Reach::Visible)
        .into_iter()
        .filter(|it| it.1)
        .map(|it| it.0)
        .collect();
    found.truncate(found.chunk_by(|a, b| a.file == b.file).next().map_or(0, <[_]>::len));
    let link = links(db, file).find(|(span, _)| span.touches(Span::empty(offset)));
    found.extend(link.map(|(_, target)| target));
    found
}

pub struct Renamable {
    pub span: Span,
    /// Without quotes.
    pub name: String,
}

pub fn renamable(db: &dyn Db, file: File, offset: usize) -> Option<Renamable> {
    let span = super::symbols(db, file, Support::Names)?.mention_at(offset)?.span;
    Some(Renamable { span, name: names::unquote(&file.text(db)[span.range()]).into_owned() })
}

/// A change of name in one file.
pub struct Renaming<'a> {
    pub file: File,
    pub scopes: &'a FxHashSet<u32>,
    pub kind: &'static NameKind,
    pub old: &'a str,
    pub new: &'a str,
    pub edits: &'a [TextEdit],
    /// As in [`Editing::kindred`].
    pub importers: &'a [File],
}

impl<'a> Renaming<'a> {
    pub fn new_text(&self, db: &dyn Db) -> String {
        TextEdit::apply_all(self.edits, self.file.text(db))
    }

    /// The objection to one whose edited text reads as something else.
    pub fn unfaithful(&self, db: &dyn Db) -> String {
        format!(
            "That would change what `{}` means: either {} cannot be called {} there, or the old name \
             comes from a place that cannot be edited.",
            self.file.name(db),
            self.kind.noun,
            wording::name(self.new)
        )
    }

    /// What a name should become.
    pub fn of(&self, name: &'a str, kind: &NameKind, scope: u32) -> &'a str {
        if name == self.old && kind == self.kind && self.scopes.contains(&scope) {
            self.new
        } else {
            name
        }
    }
}

/// The edits of each file, or why there can be none.
pub fn rename(
    db: &dyn Db,
    file: File,
    offset: usize,
    new: &str,
) -> Result<Vec<(File, Vec<TextEdit>)>, String> {
    let target = Target::at(db, file, offset, Reach::Project).ok_or("There is no name here.")?;
    let (old, new, kind) = (
        &*target.name(db, file),
        &*target.editing.name_of(target.mention.kind, new.trim()),
        target.mention.kind,
    );
    if new.is_empty() || new.contains(char::is_control) {
        return Err("A name must be one line of text.".to_owned());
    } else if new != old && !target.mentions_of(db, new).is_empty() {
        return Err(format!("There is already {} called {}.", kind.noun, wording::name(new)));
    }
    let mut all: IndexMap<_, _> = target.scopes.keys().map(|&file| (file, Vec::new())).collect();
    for (location, _) in target.mentions_of(db, old) {
        all[&location.file]
            .push(TextEdit::replace(location.span, target.editing.spell(db, location, kind, new)));
    }
    for ((&file, edits), scopes) in all.iter().zip(target.scopes.values()) {
        target
            .editing
            .objection(
                db,
                &Renaming { file, scopes, kind, old, new, edits, importers: &target.importers },
            )
            .map_or(Ok(()), Err)?;
    }
    Ok(all.into_iter().filter(|(_, edits)| !edits.is_empty()).collect())
}
