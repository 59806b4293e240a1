//! CSV and its kin. A row with no quote is cut where it lies.

use unicode_normalization::UnicodeNormalization;
use wide::u8x16;

use crate::quoted::{BYTE_ORDER_MARK, Quoted};
use crate::window::{Window, line_breaks};
use crate::{Halt, Row};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows are looked at for the header.
const SAMPLE_ROWS: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    pub(crate) delimiter: u8,
    pub(crate) line: u64,
    pub(crate) names: Vec<String>,
    length: u32,
}

impl Header {
    /// The header is the row with the most of the `expected` names. Failing that, it is the first
    /// that is as full as those below it, which a title is not.
    pub(crate) fn find(head: &Window, expected: &[&str]) -> Option<Self> {
        let candidates = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
            let mut rows = Vec::new();
            // What cannot be read with this delimiter only counts against it.
            let _ = split(&mut head.snapshot(), delimiter, |row| {
                let names = row.cells().map(|cell| String::from_utf8_lossy(cell).into_owned());
                rows.push(Self {
                    delimiter,
                    line: row.line,
                    names: names.collect(),
                    length: row.length(),
                });
                if rows.len() < SAMPLE_ROWS { Ok(()) } else { Err(Halt::Enough) }
            });
            let fullest = rows.iter().map(Self::filled).max()?;
            let merit = |index: usize| {
                let (row, below) = (&rows[index], &rows[index..]);
                let is_named = |name: &&&str| row.names.iter().any(|it| same_name(it, name));
                let is_full = 2 * row.filled() > fullest;
                let hits = if is_full || row.filled() > 1 {
                    expected.iter().filter(is_named).count()
                } else {
                    0
                };
                // Below a row that could be the header, one name or one that recurs is more likely a value.
                let is_rival = |it: &Self| {
                    it.names.len() == row.names.len() && it.filled() >= row.filled().max(2)
                };
                let recurs = |it: &Self| {
                    let is_shared = |(own, other): (&String, &String)| {
                        own == other && expected.contains(&&**own)
                    };
                    it.names != row.names && row.names.iter().zip(&it.names).any(is_shared)
                };
                let is_value = hits == 1 || rows.iter().any(recurs);
                let hits = if is_value && rows[..index].iter().any(is_rival) { 0 } else { hits };
                // Some writers end only the header, or only the rows, with a delimiter. A title
                // can look the same, but has no row of values straight below it.
                let has_values_below =
                    below.get(1).is_some_and(|next| next.has_values(&below[2..]));
                let is_alike = |it: &&Self| {
                    it.names.len() == row.names.len()
                        || has_values_below
                            && it.width() == row.width()
                            && it.names.len().abs_diff(row.names.len()) == 1
                };
                let alike = below.iter().filter(is_alike).count();
                (hits, is_full && fullest > 1, alike)
            };
            let best = (0..rows.len()).rev().max_by_key(|&index| merit(index))?;
            Some((merit(best), rows.swap_remove(best)))
        });
        candidates.max_by_key(|(merit, row)| (*merit, row.names.len())).map(|(_, row)| row)
    }

    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// Whether a cell is a number, or comes again in its column.
    fn has_values(&self, below: &[Self]) -> bool {
        let mut cells = self.names.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        cells.any(|(at, cell)| {
            cell.starts_with(|it: char| it.is_ascii_digit())
                || below.iter().any(|it| it.names.get(at) == Some(cell))
        })
    }

    /// Without the empty names at its end.
    fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    /// Visits the rows below the header, but not its repeats in files that were joined.
    pub(crate) fn read(
        &self,
        window: &mut Window,
        mut visit: impl FnMut(Row<'_>) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (width, first) = (self.width(), self.names[0].as_bytes());
        let repeat_lengths = [self.length, self.length + BYTE_ORDER_MARK.len() as u32];
        split(window, self.delimiter, |row| {
            let may_repeat = repeat_lengths.contains(&row.length()) || row.cell(0) == first;
            if row.line <= self.line || may_repeat && self.is_repeated_by(row)? {
                return Ok(());
            }
            let count = row.cells().len();
            if count < width
                || count > self.names.len() && row.cells().skip(width).any(|it| !it.is_empty())
            {
                let plural = if count == 1 { "" } else { "s" };
                let cause =
                    format!("this row has {count} field{plural}, but the header has {width}");
                return Err(Halt::at(row.line, cause));
            }
            visit(row)
        })
    }

    /// An error if the row has the names in another order, as the rows below it then have too.
    #[inline(never)]
    fn is_repeated_by(&self, row: Row<'_>) -> Result<bool, Halt> {
        let cells = || {
            row.cells().map(|cell| cell.trim_prefix(BYTE_ORDER_MARK)).filter(|it| !it.is_empty())
        };
        let names = || self.names.iter().map(String::as_bytes).filter(|it| !it.is_empty());
        // One name alone in another case is as likely a value.
        let is_same = |cell: &[u8], name: &[u8]| {
            cell.eq_ignore_ascii_case(name) && (self.names.len() > 1 || cell == name)
        };
        if !cells().all(|cell| names().any(|name| is_same(cell, name)))
            || !names().all(|name| cells().any(|cell| is_same(cell, name)))
        {
            return Ok(false);
        }
        if cells().zip(names()).all(|(cell, name)| is_same(cell, name)) {
            return Ok(true);
        }
        let cause = format!(
            "this header has its columns in another order than that in line {}\n\
             If files were joined, name them one by one instead.",
            self.line
        );
        Err(Halt::at(row.line, cause))
    }
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.nfd().flat_map(char::to_lowercase).eq(b.nfd().flat_map(char::to_lowercase))
}

/// Visits each row that has something in it.
pub(crate) fn split(
    window: &mut Window,
    delimiter: u8,
    mut visit: impl FnMut(Row<'_>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (mut quoted, mut starts) = (Quoted::new(delimiter), Vec::new());
    loop {
        let (text, mut line, mut start) = (window.view(), window.line, 0);
        let mut marks = Marks::new(text, delimiter, 0);
        starts.clear();
        starts.push(0);
        while let Some(at) = marks.next() {
            starts.push(at as u32 + 1);
            match text[at] {
                byte if byte == delimiter => continue,
                b'"' => {
                    let Some((row, length)) = quoted.read(&text[start..], line)? else { break };
                    if !row.is_blank() {
                        visit(row)?;
                    }
                    line += line_breaks(&text[start..start + length]);
                    start += length;
                    marks = Marks::new(text, delimiter, start);
                }
                b'\n' if at == start && at > 0 && text[at - 1] == b'\r' => start += 1,
                _ => {
                    let row = Row { line, group: 0, text, starts: &starts };
                    if !row.is_blank() {
                        visit(row)?;
                    }
                    (line, start) = (line + 1, at + 1);
                }
            }
            starts.clear();
            starts.push(start as u32);
        }
        window.advance(start, line - window.line);
        if !window.extend()? {
            return match window.view() {
                [] => Ok(()),
                _ => Err(Halt::at(window.line, "a quote in this row is never closed")),
            };
        }
    }
}

/// The places of delimiters, quotes and line breaks, found 64 bytes at a time.
struct Marks<'a> {
    text: &'a [u8],
    delimiter: u8,
    base: usize,
    mask: u64,
}

impl<'a> Marks<'a> {
    fn new(text: &'a [u8], delimiter: u8, base: usize) -> Self {
        let mut marks = Self { text, delimiter, base, mask: 0 };
        marks.load();
        marks
    }

    #[inline]
    fn load(&mut self) {
        let (rest, mut padded) = (&self.text[self.base..], [0; 64]);
        let block = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        self.mask = block.as_chunks::<16>().0.iter().rev().fold(0, |mask, &bytes| {
            let is = |byte: u8| u8x16::from(bytes).simd_eq(u8x16::splat(byte));
            let found = is(self.delimiter) | is(b'"') | is(b'\n') | is(b'\r');
            mask << 16 | u64::from(found.to_bitmask())
        });
    }

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.base += 64;
            if self.base >= self.text.len() {
                return None;
            }
            self.load();
        }
        let at = self.base + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(at)
    }
}
