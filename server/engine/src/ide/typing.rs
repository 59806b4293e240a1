//! What completion needs in every notation.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Completion, Editing, Look, NameKind, Scope};
use crate::syntax::{TokenKind, comment_start, tokens};
use crate::{Db, File, Span, line_index, names};

/// A folder of logs may hold any number of files.
const MAX_ENTRIES: usize = 1000;

/// The word or the quoted text that is being typed at an offset, which may be empty. `None` in a
/// comment that runs to the end of its line.
pub fn typed_at(db: &dyn Db, file: File, offset: usize, comment_markers: &[&str]) -> Option<Span> {
    let (text, index) = (file.text(db), line_index(db, file));
    let line = index.line_span(index.line_of(offset));
    if comment_start(&text[line.start()..offset], comment_markers).is_some() {
        return None;
    }
    let mut names = tokens(text, line).filter(|it| it.is_name() && it.span.start() < offset);
    Some(match names.find(|it| offset <= it.span.end()) {
        // With no closing quote, what follows the cursor was there before.
        Some(token) if token.kind == TokenKind::Quoted && !token.text[1..].ends_with('"') => {
            Span::new(token.span.start(), offset)
        }
        Some(token) => token.span,
        None => Span::empty(offset),
    })
}

/// The names of a kind that can be seen from a scope, but for the one that is being typed.
pub fn names_in(
    db: &dyn Db,
    editing: &dyn Editing,
    scope: Scope,
    kind: &NameKind,
    typed: Span,
) -> IndexSet<String> {
    let (mut found, mut spellings) = (IndexSet::new(), FxHashSet::default());
    let mut scopes = editing.kindred(db, scope, kind, &[]);
    scopes.sort_by_key(|it| *it != scope);
    for Scope { file, number } in scopes {
        let text = file.text(db);
        for mention in &editing.symbols(db, file).mentions {
            let written = || &text[mention.span.range()];
            let is_typed = file == scope.file && mention.span.start() == typed.start();
            if mention.scope == number
                && mention.is_of(kind)
                && !is_typed
                && spellings.insert(written())
            {
                found.insert(editing.name_of(kind, written()).into_owned());
            }
        }
    }
    found
}

/// The folders and the wanted files beside a path that is being typed, each as quoted text.
pub fn paths(
    db: &dyn Db,
    file: File,
    typed: Span,
    is_wanted: impl Fn(&std::path::Path) -> bool,
) -> Vec<Completion> {
    let written = file.text(db)[typed.range()].trim_matches('"');
    let folder = &written[..written.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = crate::project::entries_of(&file.folder(db).join(folder)).take(MAX_ENTRIES);
    let mut items: Vec<_> = entries
        .filter(|path| path != file.path(db) && (path.is_dir() || is_wanted(path)))
        .filter_map(|path| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            let path = format!("{folder}{name}{}", if path.is_dir() { "/" } else { "" });
            Some(Completion::new(names::quote(&path), Look::Path, ""))
        })
        .collect();
    items.sort_by_cached_key(|item| (item.label.ends_with("/\""), item.label.clone()));
    items
}
