//! The files below a folder that git would not ignore.
//!
//! The walker of the `ignore` crate would open an ignore file that is a pipe or a device.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{canonical_path, file};

/// A later one wins.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

/// In order of name. Hidden ones are left out, and links to folders are not followed.
pub(crate) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let root = canonical_path(folder);
    let mut rules = vec![GitignoreBuilder::new(&root).build_global().0];
    for above in root.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
        rules.push(rules_of(above));
    }
    // What lies above a repository has no say in it.
    if let Some(levels) = root.ancestors().position(|it| it.join(".git").exists()) {
        rules.drain(1..rules.len() - levels);
    }
    let mut found = Vec::new();
    walk(&root, &mut rules, &mut found);
    found.iter().flat_map(|path| path.strip_prefix(&root)).map(|below| folder.join(below)).collect()
}

fn rules_of(folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for saved in IGNORE_FILES.iter().flat_map(|name| file::read(&folder.join(name))) {
        saved.text.lines().for_each(|line| _ = builder.add_line(None, line));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn walk(folder: &Path, rules: &mut Vec<Gitignore>, found: &mut Vec<PathBuf>) {
    rules.push(rules_of(folder));
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(|entry| entry.file_name());
    for entry in entries {
        let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|it| it.is_dir()));
        let nearest =
            rules.iter().rev().map(|it| it.matched(&path, is_folder)).find(|it| !it.is_none());
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        match nearest.map_or(is_hidden, |rule| rule.is_ignore()) {
            true => {}
            false if is_folder => walk(&path, rules, found),
            false => found.push(path),
        }
    }
    rules.pop();
}
