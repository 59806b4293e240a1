//! Definitions, references and renaming.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Editing, Mention, Scope, Support, editing, links};
use crate::{Db, File, Location, Span, TextEdit, names, wording};

/// A name under the cursor, and the scopes in which it means the same.
struct Target {
    editing: &'static dyn Editing,
    mention: Mention,
    /// Its own file first.
    scopes: IndexMap<File, FxHashSet<u32>>,
}

impl Target {
    fn at(db: &dyn Db, file: File, offset: usize) -> Option<Self> {
        let editing = editing(db, file, Support::Names)?;
        let mention = editing.symbols(db, file).mention_at(offset)?;
        let mut scopes = IndexMap::from([(file, FxHashSet::default())]);
        for Scope { file, number } in
            editing.kindred(db, Scope { file, number: mention.scope }, mention.kind)
        {
            scopes.entry(file).or_default().insert(number);
        }
        Some(Self { editing, mention, scopes })
    }

    fn name<'db>(&self, db: &'db dyn Db, file: File) -> std::borrow::Cow<'db, str> {
        names::unquote(&file.text(db)[self.mention.span.range()])
    }

    /// Those of a name of its kind, each with whether it is a definition.
    fn mentions_of(&self, db: &dyn Db, name: &str) -> Vec<(Location, bool)> {
        let mut found = Vec::new();
        for (&file, scopes) in &self.scopes {
            let (text, all) = (file.text(db), &self.editing.symbols(db, file).mentions);
            let is_same = |it: &&Mention| {
                names::unquote(&text[it.span.range()]) == name
                    && it.kind == self.mention.kind
                    && scopes.contains(&it.scope)
            };
            found.extend(all.iter().filter(is_same).map(|it| (file.at(it.span), it.is_definition)));
        }
        found
    }
}

/// All mentions of the name at an offset, those in its own file first, each with whether it is a
/// definition. A name that is never declared is defined where it first stands.
pub fn mentions_at(db: &dyn Db, file: File, offset: usize) -> Vec<(Location, bool)> {
    let Some(target) = Target::at(db, file, offset) else { return Vec::new() };
    let mut mentions = target.mentions_of(db, &target.name(db, file));
    if let [first, rest @ ..] = &mut mentions[..]
        && !rest.iter().any(|(_, is_definition)| *is_definition)
    {
        first.1 = true;
    }
    mentions
}

/// For a name, those in the first file that has any. For a path, the start of its file.
pub fn definitions(db: &dyn Db, file: File, offset: usize) -> Vec<Location> {
    let mut found: Vec<_> =
        mentions_at(db, file, offset).into_iter().filter(|it| it.1).map(|it| it.0).collect();
    found.truncate(found.chunk_by(|a, b| a.file == b.file).next().map_or(0, <[_]>::len));
    let link = links(db, file).find(|(span, _)| span.touches(Span::empty(offset)));
    found.extend(link.map(|(_, target)| target.at(Span::default())));
    found
}

pub struct Renamable {
    pub span: Span,
    /// Without quotes.
    pub name: String,
}

pub fn renamable(db: &dyn Db, file: File, offset: usize) -> Option<Renamable> {
    let target = Target::at(db, file, offset)?;
    Some(Renamable { span: target.mention.span, name: target.name(db, file).into_owned() })
}

/// The edits of each file, or why there can be none.
pub fn rename(
    db: &dyn Db,
    file: File,
    offset: usize,
    new: &str,
) -> Result<Vec<(File, Vec<TextEdit>)>, String> {
    let target = Target::at(db, file, offset).ok_or("There is no name here.")?;
    let (old, new) = (target.name(db, file), names::unquote(new.trim()));
    if new.is_empty() || new.contains(char::is_control) {
        return Err("A name must be one line of text.".to_owned());
    } else if new != old && !target.mentions_of(db, &new).is_empty() {
        return Err(format!(
            "There is already {} called {}.",
            target.mention.kind.noun,
            wording::name(&new)
        ));
    }
    let mut edits = IndexMap::<_, Vec<_>>::new();
    for (location, _) in target.mentions_of(db, &old) {
        let spelt = target.editing.spell(db, location, &new)?;
        edits.entry(location.file).or_default().push(TextEdit::replace(location.span, spelt));
    }
    Ok(edits.into_iter().collect())
}
