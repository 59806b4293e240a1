//! Finds the files of a project, and which of them wire up which.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::check::contain;
use crate::plugin::{claimants, languages};
use crate::settings::{is_excluded, is_settings_file};
use crate::walk::files_below;
use crate::{Db, File, Language, Plugin};

/// How many folders are searched for a file's owners, counting its own, outside any workspace.
const NEIGHBOURING_FOLDERS: usize = 3;

/// The files that wire this one up.
pub fn owners(db: &dyn Db, file: File) -> &[File] {
    owners_of_file(db, file)
}

#[salsa::tracked]
fn owners_of_file(db: &dyn Db, file: File) -> Vec<File> {
    wiring(db).get(&file).cloned().unwrap_or_default()
}

#[salsa::tracked]
fn wiring(db: &dyn Db) -> FxHashMap<File, Vec<File>> {
    let mut owners = FxHashMap::<File, Vec<File>>::default();
    for &owner in db.workspace().wiring_files(db).iter().filter(|&&file| !is_excluded(db, file)) {
        for plugin in claimants(db, owner) {
            for part in contain(|| plugin.parts(db, owner)).unwrap_or_default() {
                let owners = owners.entry(part).or_default();
                if part != owner && !owners.contains(&owner) {
                    owners.push(owner);
                }
            }
        }
    }
    owners
}

/// The files below a folder that are settings or that some plugin may claim, in order, without those git ignores.
pub fn files_under(plugins: &[&dyn Plugin], folder: &Path) -> Vec<PathBuf> {
    files_below(folder)
        .into_iter()
        .filter(|path| is_known_name(plugins, path) && path.is_file())
        .collect()
}

/// Whether a file of that name is settings, or may be claimed.
pub fn is_known_name(plugins: &[&dyn Plugin], path: &Path) -> bool {
    let mut languages = plugins.iter().flat_map(|plugin| plugin.languages());
    is_settings_file(path) || languages.any(|language| language.has_extension_of(path))
}

/// The files of the project in some languages, as far as they have been discovered.
pub(crate) fn known_files(db: &dyn Db, languages: &[&Language]) -> Vec<File> {
    let paths = db.workspace().known_paths(db).iter();
    let paths =
        paths.filter(|path| languages.iter().any(|language| language.has_extension_of(path)));
    paths.map(|path| db.file(path)).filter(|&file| !is_excluded(db, file)).collect()
}

pub(crate) fn may_wire_files(db: &dyn Db, path: &Path) -> bool {
    languages(db).any(|language| language.wires_files && language.has_extension_of(path))
}

/// The folders in which a file's owners are looked for when it is checked by itself.
pub(crate) fn neighbouring_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    folder.ancestors().take(NEIGHBOURING_FOLDERS)
}

pub(crate) fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
