//! Data that has been read: each row is a set of items.

use unicode_normalization::UnicodeNormalization;

use super::{Cut, Names, Rows, Rule};

/// A number of [`Observations::items`]. One past the last stands for any item that no row has.
pub type Item = u32;

#[derive(Debug, Default, Hash)]
pub struct Observations {
    pub items: Names,
    /// In a table, the items [`folded`].
    pub folded: Option<Names>,
    /// No row repeats an item.
    pub rows: Rows,
    pub places: Vec<Place>,
    /// If the rows are sessions, their names.
    pub sessions: Option<Names>,
    pub columns: Vec<Column>,
    /// Where the first file names its columns, in a format that has a header.
    pub header_line: Option<u64>,
    /// Rows that may have been misread, each with a warning.
    pub doubts: Vec<(Place, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// An index into the sources.
    pub file: u32,
    /// In XES, its number in the file, from 1.
    pub trace: u32,
    pub line: u64,
}

#[derive(Debug, Hash)]
pub struct Column {
    pub name: String,
    pub treatment: Treatment,
    /// Whether the schema left the treatment open.
    pub is_guessed: bool,
    /// Whether its cells are numbers, but for a few.
    pub is_numeric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Treatment {
    /// Each value is an item.
    Kept,
    Cut(Cut),
    Ignored,
    Session,
}

/// What is left of a name in a table. Letter case does not count there, nor Unicode's other ways of
/// writing a character, nor the zeros that end a fraction, unless 3.10 is a version.
pub fn folded(name: &str) -> String {
    let mut name = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        String::from_iter(name.nfkc()).to_lowercase()
    };
    let is_whole = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((column, value)) = name.rsplit_once('=')
        && value
            .trim_start_matches('-')
            .split_once('.')
            .is_some_and(|(a, b)| is_whole(a) && is_whole(b))
        && !is_version(column)
    {
        name.truncate(name.trim_end_matches('0').trim_end_matches('.').len());
    }
    name
}

/// Of a column's name in lower case.
pub fn is_version(column: &str) -> bool {
    ["version", "release"].iter().any(|word| column.contains(word))
}

/// What stands before an item's `=`.
pub fn column_of(item: &str) -> Option<&str> {
    item.split_once('=').map(|(column, _)| column)
}

/// Whether a name is that of an item or of its column.
pub fn is_selected_by(item: &str, name: &str) -> bool {
    item.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
}

impl Observations {
    /// The number of items, with the one that no row has.
    pub fn universe(&self) -> usize {
        self.items.len() + 1
    }

    pub fn find(&self, name: &str) -> Option<Item> {
        let alike = || self.folded.as_ref()?.find(folded(name).as_bytes());
        self.items.find(name.as_bytes()).or_else(alike)
    }

    pub fn resolve(&self, rule: &Rule) -> Rule<Item> {
        rule.map(|name| self.find(name).unwrap_or(self.items.len() as Item))
    }

    pub fn name(&self, rule: &Rule<Item>) -> Rule {
        rule.map(|&item| self.items.get(item).to_owned())
    }

    /// The items that a name stands for: itself, or those of the column that it is.
    pub fn selected_by(&self, name: &str) -> impl Iterator<Item = Item> {
        let (items, name) = match &self.folded {
            Some(items) => (items, folded(name)),
            None => (&self.items, name.to_owned()),
        };
        (0..).zip(items.iter()).filter(move |(_, item)| is_selected_by(item, &name)).map(|it| it.0)
    }

    /// The column of a table that a name is, or is an item of.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let name = folded(name);
        let is_it = |column: &&Column| is_selected_by(&name, &folded(&column.name));
        self.columns.iter().filter(is_it).max_by_key(|column| column.name.len())
    }

    /// The columns, and the items that have none.
    pub fn headings(&self) -> Names {
        let mut headings = Names::default();
        for column in &self.columns {
            headings.number(&column.name);
        }
        for item in self.items.iter().filter(|_| self.columns.is_empty()) {
            headings.number(column_of(item).unwrap_or(item));
        }
        headings
    }

    pub fn bytes(&self) -> usize {
        2 * self.items.bytes() + self.rows.bytes() + size_of_val(&*self.places)
    }
}
