//! Cells to names and their numbers, and names back to cells.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::FixedState;
use tacit_engine::names;

use super::fingerprint::fingerprint;

#[derive(Default)]
pub(super) struct Interner(HashMap<u128, u32, FixedState>);

impl Interner {
    /// A name that is new is added to `news`.
    #[inline(always)]
    pub(super) fn number(
        &mut self,
        cell: &[u8],
        news: &mut Vec<String>,
    ) -> Result<u32, &'static str> {
        match self.0.get(&fingerprint(cell)) {
            Some(&number) => Ok(number),
            None => self.add(cell, news),
        }
    }

    #[cold]
    fn add(&mut self, cell: &[u8], news: &mut Vec<String>) -> Result<u32, &'static str> {
        let name = str::from_utf8(cell).map_err(|_| "is not UTF-8; save the file as UTF-8")?;
        let name = name.strip_prefix('\'').filter(|rest| needs_escape(rest)).unwrap_or(name);
        let name = names::composed(name);
        // A name in a spec is on one line.

        news.push(name.replace("\r\n", " ").replace(|it: char| it.is_control() && it != '\t', " "));
        let number = self.0.len() as u32;
        self.0.insert(fingerprint(cell), number);
        Ok(number)
    }
}

fn needs_escape(name: &str) -> bool {
    let bare = name.trim_start_matches('\'').trim_start();
    bare.len() > 1 && bare.starts_with(['=', '+', '-', '@']) && bare.parse::<i64>().is_err()
}

/// A name as a cell. A spreadsheet would run some as formulas, so they get its own `'` before them.
pub fn escape_name(name: &str) -> Cow<'_, str> {
    if needs_escape(name) { format!("'{name}").into() } else { name.into() }
}
