//! Cells as they are written, with each text held once.

use std::borrow::Cow;

use tacit_records::{Halt, Row};

use crate::model::{Names, Rows, folded};

/// A column with more values than this has few repeats, so looking for them is wasted.
const MAX_SOUGHT: usize = 1 << 16;
/// Where Unicode's pictures of control characters begin.
const CONTROL_PICTURES: u32 = 0x2400;

/// Trimmed, and with a visible sign for each control character. A rules file could not hold a line
/// break in an item, and a terminal would obey an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    if !text.contains(char::is_control) {
        return text.into();
    }
    let sign = |character: char| match u32::from(character) {
        code @ ..0x20 => String::from_iter(char::from_u32(CONTROL_PICTURES + code)),
        code if character.is_control() => format!("<U+{code:04X}>"),
        _ => character.to_string(),
    };
    text.replace("\r\n", "\n").chars().map(sign).collect()
}

fn text_of(cell: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    str::from_utf8(cell).map(printable).map_err(|_| "this is not UTF-8; save the file as UTF-8")
}

/// A column of a table.
#[derive(Clone)]
pub struct Cells {
    pub name: String,
    /// The name, folded.
    pub key: String,
    /// If not, it has only its first cells.
    pub is_read: bool,
    /// The first is the empty one. Past [`MAX_SOUGHT`], one may be there more than once.
    pub values: Names,
    pub rows: Vec<u32>,
}

impl Cells {
    /// It is empty in the rows so far.
    pub fn new(name: String, is_read: bool, rows: usize) -> Self {
        let mut values = Names::default();
        let rows = vec![values.number(""); if is_read { rows } else { 0 }];
        Self { key: folded(&name), name, is_read, values, rows }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) -> Result<(), &'static str> {
        let value = match self.values.find(cell) {
            Some(value) => value,
            None => self.add(&text_of(cell)?),
        };
        self.rows.push(value);
        Ok(())
    }

    fn add(&mut self, text: &str) -> u32 {
        if self.values.len() < MAX_SOUGHT || text.is_empty() {
            self.values.number(text)
        } else {
            self.values.append(text)
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let fresh = Self::new(std::mem::take(&mut self.name), self.is_read, 0);
        let old = std::mem::replace(self, fresh);
        for text in (0..old.rows.len()).filter(|&row| is_kept(row)).map(|row| old.text(row)) {
            let value = self.values.find(text.as_bytes()).unwrap_or_else(|| self.add(text));
            self.rows.push(value);
        }
    }

    pub fn text(&self, row: usize) -> &str {
        self.values.get(self.rows[row])
    }
}

/// Rows that are lists of items.
#[derive(Clone, Default)]
pub struct Lists {
    pub items: Names,
    pub rows: Rows,
    /// For each item, how many rows there were once it was last added.
    last_rows: Vec<u32>,
}

impl Lists {
    #[inline]
    pub fn push(&mut self, row: Row<'_>) -> Result<(), Halt> {
        for cell in row.cells().filter(|cell| !cell.is_empty()) {
            match self.items.find(cell) {
                Some(item) => self.add(item),
                None => self.add_text(&text_of(cell).map_err(|cause| Halt::at(row.line, cause))?),
            }
        }
        self.rows.end_row();
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            let item = self.items.number(text);
            self.last_rows.resize(self.items.len(), 0);
            self.add(item);
        }
    }

    /// Unless the row has it already.
    #[inline]
    fn add(&mut self, item: u32) {
        let number = self.rows.len() as u32 + 1;
        if std::mem::replace(&mut self.last_rows[item as usize], number) != number {
            self.rows.cells.push(item);
        }
    }

    /// Items that are numbered already.
    pub fn push_items(&mut self, items: impl Iterator<Item = u32>) {
        self.last_rows.resize(self.items.len(), 0);
        items.for_each(|item| self.add(item));
        self.rows.end_row();
    }

    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let old = std::mem::take(self);
        for (_, row) in old.rows.iter().enumerate().filter(|(index, _)| is_kept(*index)) {
            row.iter().for_each(|&item| self.add_text(old.items.get(item)));
            self.rows.end_row();
        }
    }
}
