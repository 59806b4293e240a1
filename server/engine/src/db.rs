//! The salsa database, and the view of it that plugins define their queries over.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::file::{self, Contents};
use crate::jobs::Results;
use crate::links::folders_of_links;
use crate::{File, Listed, Listing, Plugin, file_path};

#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for a path, read from disk when first asked for.
    fn file(&self, path: &Path) -> File;

    /// The one input for a pattern written in a folder, listed when first asked for.
    fn listing(&self, folder: &Path, pattern: &str) -> Listing;

    /// A stand-in for a file that is not read. See [`Location::data_line`](crate::Location::data_line).
    fn data_file(&self, path: &Path) -> File;

    fn plugins(&self) -> &'static [&'static dyn Plugin];

    fn workspace(&self) -> Workspace;
}

/// The inputs that belong to no one file.
#[salsa::input]
pub struct Workspace {
    /// The known files that may wire up others.
    pub(crate) wiring_files: Vec<File>,
    /// The files that can be edited. They are read only for questions about the whole project.
    pub(crate) known_paths: BTreeSet<PathBuf>,
    /// One input for all jobs, since inputs are never freed.
    pub(crate) job_results: Results,
    /// How often a path has come to mean another file.
    pub(crate) relinks: u64,
}

#[derive(Default)]
pub(crate) struct Files {
    by_path: FxHashMap<PathBuf, File>,
    /// What each spelling that has been asked for means now.
    pub(crate) by_spelling: FxHashMap<PathBuf, File>,
    /// Where a change can give a spelling another meaning, in the order in which they were met.
    pub(crate) link_folders: IndexSet<PathBuf>,
    /// In the order in which they were first asked for.
    pub(crate) all: Vec<File>,
    /// By folder and pattern.
    pub(crate) listings: IndexMap<(PathBuf, String), Listing>,
    data_files: FxHashMap<PathBuf, File>,
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    plugins: &'static [&'static dyn Plugin],
    workspace: OnceLock<Workspace>,
    pub(crate) files: Arc<Mutex<Files>>,
}

pub(crate) type EventHook = Box<dyn Fn(salsa::Event) + Send + Sync>;

impl Database {
    pub(crate) fn new(plugins: &'static [&'static dyn Plugin], hook: Option<EventHook>) -> Self {
        let storage = salsa::Storage::new(hook);
        let db = Self { storage, plugins, workspace: OnceLock::new(), files: Arc::default() };
        // Made before the first clone, so that all clones share it.
        db.workspace();
        db
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        // So that the query that asks is run again once the answer may be another.
        self.workspace().relinks(self);
        if let Some(&file) = self.files.lock().by_spelling.get(path) {
            return file;
        }
        let canonical = file_path(path);
        let known = self.files.lock().by_path.get(&canonical).copied();
        let file = known.unwrap_or_else(|| {
            let contents = Contents::Saved(file::read(&canonical));
            let Files { by_path, all, .. } = &mut *self.files.lock();
            *by_path.entry(canonical.clone()).or_insert_with(|| {
                let file = File::new(self, canonical, contents);
                all.push(file);
                file
            })
        });
        // A link to nowhere stays in the path.
        let folders = if file.path(self) != path || !path.exists() {
            folders_of_links(path)
        } else {
            Vec::new()
        };
        let mut files = self.files.lock();
        files.by_spelling.insert(path.to_owned(), file);
        files.link_folders.extend(folders);
        file
    }

    fn listing(&self, folder: &Path, pattern: &str) -> Listing {
        let key = (folder.to_owned(), pattern.to_owned());
        if let Some(&listing) = self.files.lock().listings.get(&key) {
            return listing;
        }
        let now = Listed::of(folder, pattern);
        *self.files.lock().listings.entry(key).or_insert_with(|| {
            Listing::new(self, folder.to_owned(), pattern.to_owned(), now.clone(), now)
        })
    }

    fn data_file(&self, path: &Path) -> File {
        let new = || File::new(self, path.to_owned(), Contents::Unread);
        *self.files.lock().data_files.entry(path.to_owned()).or_insert_with(new)
    }

    fn plugins(&self) -> &'static [&'static dyn Plugin] {
        self.plugins
    }

    fn workspace(&self) -> Workspace {
        *self.workspace.get_or_init(|| {
            Workspace::new(self, Vec::new(), BTreeSet::new(), Results::default(), 0)
        })
    }
}
