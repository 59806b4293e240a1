//! Finds the documents that a model is made of.

use std::path::Path;

use rustc_hash::FxHashSet;
use tacit_engine::{Db, File, Shared};

use crate::syntax::machines::archive::{self, is_archive, is_model};
use crate::syntax::machines::{Document, Heading, Sources};
use crate::syntax::{EVENT_B, RODIN};

#[derive(Debug)]
pub struct Gathered {
    pub sources: Shared<Sources>,
    /// One for each document. Empty for an archive.
    pub files: Vec<File>,
}

fn document(db: &dyn Db, file: File) -> Document {
    Document::new(file.name(db), file.text(db))
}

#[salsa::tracked]
pub fn headings(db: &dyn Db, file: File) -> Vec<Heading> {
    document(db, file).headings()
}

fn model_files_in(db: &dyn Db, folder: &Path) -> Vec<File> {
    // The engine has no input for what a folder holds.
    db.report_untracked_read();
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| is_model(path)).collect();
    paths.sort();
    paths.iter().map(|path| db.file(path)).collect()
}

#[salsa::tracked]
pub fn model_files_beside(db: &dyn Db, file: File) -> Vec<File> {
    model_files_in(db, file.folder(db))
}

/// `None` unless it is a folder.
#[salsa::tracked]
fn model_files_under(db: &dyn Db, file: File) -> Option<Vec<File>> {
    file.read_error(db)?;
    let files = model_files_in(db, file.path(db));
    file.path(db).is_dir().then_some(files)
}

/// The documents of a file, a folder or an archive, or why there are none.
#[salsa::tracked(no_eq)]
pub fn gathered(db: &dyn Db, file: File) -> Result<Gathered, String> {
    let mut files = match (model_files_under(db, file), file.read_error(db)) {
        (Some(files), _) if files.is_empty() => return Err("it holds no Event-B files".into()),
        (Some(files), _) => files.clone(),
        (None, Some(error)) => return Err(error.to_string()),
        (None, None) if is_archive(file.path(db)) => {
            let documents = archive::documents(file.path(db)).map_err(|it| format!("{it:#}"))?;
            let sources = Sources { own: documents.len(), documents, ambiguous: Vec::new() };
            return Ok(Gathered { sources: Shared::new(sources), files: Vec::new() });
        }
        (None, None) => vec![file],
    };
    let mut sources = Sources { own: files.len(), ..Sources::default() };
    let names_in = |file| headings(db, file).iter().map(|heading| &heading.name);
    let mut known: FxHashSet<_> = files.iter().copied().flat_map(names_in).collect();
    while let Some(&asker) = files.get(sources.documents.len()) {
        sources.documents.push(document(db, asker));
        for (name, _) in headings(db, asker).iter().flat_map(|heading| &heading.needs) {
            if !known.insert(name) {
                continue;
            }
            match providers(db, asker, name)[..] {
                [] => {}
                [provider] => {
                    known.extend(names_in(provider));
                    files.push(provider);
                }
                ref several => {
                    sources
                        .ambiguous
                        .push((name.clone(), several.iter().map(|it| it.name(db)).collect()));
                }
            }
        }
    }
    Ok(Gathered { sources: Shared::new(sources), files })
}

/// The file that is named after a component, or else all those beside the asker that have it.
fn providers(db: &dyn Db, asker: File, name: &str) -> Vec<File> {
    if name.contains(['/', '\\']) {
        return Vec::new();
    }
    let has_it = |file: &File| headings(db, *file).iter().any(|heading| heading.name == name);
    let is_xml = RODIN.has_extension_of(asker.path(db));
    let languages = if is_xml { [&RODIN, &EVENT_B] } else { [&EVENT_B, &RODIN] };
    let extensions = languages.into_iter().flat_map(|language| language.extensions);
    let named = extensions.map(|extension| asker.resolve(db, &format!("{name}.{extension}")));
    match named.filter(|file| file.read_error(db).is_none()).find(has_it) {
        Some(file) => vec![file],
        None => model_files_beside(db, asker).iter().copied().filter(has_it).collect(),
    }
}
