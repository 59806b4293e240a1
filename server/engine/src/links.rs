//! The symbolic links that a path leads through. Pointing one elsewhere changes what the path means.

use std::path::{Path, PathBuf};

use crate::canonical_path;

/// The folders that hold those links and their targets, which need not exist.
pub(crate) fn folders_of_links(path: &Path) -> Vec<PathBuf> {
    let (mut open, mut links, mut folders) = (vec![path.to_owned()], Vec::new(), Vec::new());
    while let Some(path) = open.pop() {
        for step in path.ancestors() {
            let (Ok(target), Some(parent)) = (step.read_link(), step.parent()) else { continue };
            let folder = canonical_path(&parent.join("."));
            let link = (folder.clone(), step.file_name().map(ToOwned::to_owned));
            if !links.contains(&link) {
                let target = folder.join(target);
                folders.extend(target.parent().map(canonical_path).into_iter().chain([folder]));
                open.push(target);
                links.push(link);
            }
        }
    }
    folders
}

/// Whether a change to a file or a folder may alter the entries of `folder`.
pub(crate) fn is_touched(folder: &Path, changed: &Path) -> bool {
    changed.parent() == Some(folder) || folder.starts_with(changed)
}
