//! Data files, such as logs, that jobs stream from disk. The database holds which there are and
//! when they changed, and never their contents.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use globset::GlobBuilder;
use ignore::{DirEntry, WalkBuilder};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::canonical_path;
use crate::links::{folders_of_links, is_touched};

/// The regular files that a path with wildcards matches. [`Db::listing`](crate::Db::listing)
/// gives the one input for it.
#[salsa::input(debug)]
pub struct Listing {
    pub(crate) folder: PathBuf,
    pub(crate) pattern: String,
    pub now: Listed,
    /// Before the last change. What was found then may stay on screen while a job catches up.
    pub before: Listed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listed {
    /// In order of name.
    pub files: Vec<Stamp>,
    /// Those in which a change can matter. They need not exist.
    pub folders: Vec<PathBuf>,
}

/// One version of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub path: PathBuf,
    /// As the pattern reaches it, from the pattern's folder.
    pub spelling: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl Listed {
    /// `*`, `?`, `[…]` and `{…}` match within a name, and `**` any folders. Hidden files must be
    /// named with their dot. A pattern that is the name of a file means that file.
    pub fn of(folder: &Path, pattern: impl AsRef<Path>) -> Self {
        let is_wild = |part: &Path| part.to_string_lossy().contains(['*', '?', '[', '{']);
        let written = pattern.as_ref();
        let fixed = written.ancestors().find(|it| !is_wild(it) || folder.join(it).exists());
        let fixed = fixed.unwrap_or(Path::new(""));
        let wild = written.strip_prefix(fixed).unwrap_or(written);
        let root = canonical_path(&folder.join(".").join(fixed));

        let mut listed = Self { files: Vec::new(), folders: folders_of_links(&folder.join(fixed)) };
        if wild.as_os_str().is_empty() {
            listed.folders.extend(folder.join(fixed).parent().map(canonical_path));
            listed.add(&root, written.to_owned());
        } else {
            listed.folders.push(root.clone());
            listed.walk(&root, fixed, wild);
        }
        listed.folders.sort();
        listed.folders.dedup();
        let mut seen = FxHashSet::default();
        listed.files.retain(|file| seen.insert(file.path.clone()));
        listed
    }

    fn walk(&mut self, root: &Path, fixed: &Path, wild: &Path) {
        let text = wild.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let Ok(glob) = GlobBuilder::new(&text).literal_separator(true).build() else { return };
        let (glob, depth) = (glob.compile_matcher(), wild.components().count());
        // Links that fan out and meet again would multiply the ways to a folder.
        let (entered, is_deep) = (Mutex::new(FxHashSet::default()), text.contains("**"));
        let is_new = move |entry: &DirEntry| {
            let is_link = is_deep && entry.path_is_symlink() && entry.path().is_dir();
            !is_link || entered.lock().insert(canonical_path(entry.path()))
        };
        let walk = WalkBuilder::new(root)
            .filter_entry(is_new)
            .standard_filters(false)
            .hidden(!text.starts_with('.') && !text.contains("/."))
            .follow_links(true)
            .max_depth((!is_deep).then_some(depth))
            .sort_by_file_name(Ord::cmp)
            .build();
        for entry in walk.flatten() {
            let below = entry.path().strip_prefix(root).unwrap_or(entry.path());
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                if entry.depth() < depth || is_deep {
                    self.folders.push(canonical_path(entry.path()));
                }
            } else if glob.is_match(below) {
                self.add(&canonical_path(entry.path()), fixed.join(below));
            }
        }
    }

    fn add(&mut self, path: &Path, spelling: PathBuf) {
        let Some(metadata) = path.metadata().ok().filter(|it| it.is_file()) else { return };
        self.folders.extend(path.parent().map(Path::to_owned));
        let (bytes, modified) = (metadata.len(), metadata.modified().ok());
        self.files.push(Stamp { path: path.to_owned(), spelling, bytes, modified });
    }

    /// Whether a change to a file or a folder may have put this out of date.
    pub(crate) fn may_be_changed_by(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| is_touched(folder, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_lists_regular_files_once_each() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["logs/b.csv", "logs/a.csv", "logs/.c.csv", "logs/old/d.csv", "[1].csv"] {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink("..", folder.path().join("logs/old/loop")).unwrap();
        let names = |pattern: &str| {
            Vec::from_iter(
                Listed::of(folder.path(), pattern).files.into_iter().map(|it| it.spelling),
            )
        };
        assert_eq!(names("logs/*.csv"), ["logs/a.csv", "logs/b.csv"].map(Path::new));
        assert_eq!(names("**/[bd].csv"), ["logs/b.csv", "logs/old/d.csv"].map(Path::new));
        assert_eq!(names("[1].csv"), [Path::new("[1].csv")]);
        assert!(names("logs").is_empty() && names("none/*").is_empty());
    }
}
