//! Finds declarations anywhere in a project.

use super::{Section, Support, supported, symbols};
use crate::project::known_files;
use crate::{Db, File};

/// An editor asks again as the query grows, so more would only cost time.
const MAX_FOUND: usize = 500;

/// The sections whose names have the letters of a query in order, the closest matches first.
pub fn search<'db>(db: &'db dyn Db, query: &str) -> Vec<(File, &'db Section)> {
    let query = query.to_lowercase();
    let rank = |name: &str| {
        let name = name.to_lowercase();
        has_letters_of(&name, &query)
            .then(|| (name != query, !name.starts_with(&query), !name.contains(&query)))
    };
    let mut found = Vec::new();
    for file in known_files(db, &supported(db.plugins(), Support::Editing)) {
        let sections = symbols(db, file, Support::Editing).into_iter().flat_map(|it| &it.sections);
        found.extend(sections.filter_map(|section| Some((rank(&section.name)?, file, section))));
    }
    found.sort_by_key(|(rank, ..)| *rank);
    found.into_iter().take(MAX_FOUND).map(|(_, file, section)| (file, section)).collect()
}

pub(super) fn has_letters_of(name: &str, query: &str) -> bool {
    let mut letters = name.chars();
    query.chars().all(|wanted| letters.any(|it| it == wanted))
}
