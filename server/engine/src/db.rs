//! The salsa database, and the view of it that plugins define their queries over.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::file::{self, Contents};
use crate::jobs::Results;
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
}

#[derive(Default)]
pub(crate) struct Files {
    /// Under each spelling that has been asked for.
    pub(crate) by_path: FxHashMap<PathBuf, File>,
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
        let known = |path: &Path| self.files.lock().by_path.get(path).copied();
        if let Some(file) = known(path) {
            return file;
        }
        let canonical = file_path(path);
        let file = known(&canonical).unwrap_or_else(|| {
            let contents = Contents::Saved(file::read(&canonical));
            let Files { by_path, all, .. } = &mut *self.files.lock();
            *by_path.entry(canonical.clone()).or_insert_with(|| {
                let file = File::new(self, canonical, contents);
                all.push(file);
                file
            })
        });
        self.files.lock().by_path.insert(path.to_owned(), file);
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
        *self
            .workspace
            .get_or_init(|| Workspace::new(self, Vec::new(), BTreeSet::new(), Results::default()))
    }
}
