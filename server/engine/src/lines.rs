//! Conversion between byte offsets and lines and columns.

use std::ops::Range;
use std::sync::Arc;

use crate::{Db, File, Span};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Character,
}

impl Unit {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Character => 1,
        }
    }

    /// The byte offset of a column in a line. A column past the end means the end.
    pub fn offset_in_line(self, line: impl Iterator<Item = char>, column: usize) -> usize {
        let mut columns = 0;
        line.take_while(|&character| {
            columns += self.width(character);
            columns <= column && !matches!(character, '\r' | '\n')
        })
        .map(char::len_utf8)
        .sum()
    }
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

/// Lines end at `\n`, `\r\n` or a lone `\r`.
#[derive(Debug)]
pub struct LineIndex {
    text: Arc<str>,
    starts: Vec<u32>,
    is_ascii: bool,
}

#[salsa::tracked(no_eq)]
pub fn line_index(db: &dyn Db, file: File) -> LineIndex {
    LineIndex::new(file.shared_text(db))
}

impl LineIndex {
    fn new(text: Arc<str>) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect();
        Self { is_ascii: text.is_ascii(), text, starts }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// A line with its line break. Past the last line, the end of the text.
    pub fn line_span(&self, line: usize) -> Span {
        let start_of = |line| self.starts.get(line).map_or(self.text.len(), |&at| at as usize);
        Span::new(start_of(line), start_of(line + 1))
    }

    pub fn line_text(&self, line: usize) -> &str {
        &self.text[self.line_span(line).range()]
    }

    /// Of the line that an offset is on.
    pub fn indentation_at(&self, offset: usize) -> &str {
        let line = self.line_text(self.line_of(offset));
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn position(&self, offset: usize, unit: Unit) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        LineColumn { line, column: self.columns(self.starts[line] as usize..offset, unit) }
    }

    /// Gives the same as [`LineIndex::position`] for offsets that come in order, without a search for each.
    pub fn walk(&self, unit: Unit) -> impl FnMut(usize) -> LineColumn {
        let (mut reached, mut at) = (0, LineColumn { line: 0, column: 0 });
        move |offset| {
            while let Some(&start) =
                self.starts.get(at.line + 1).filter(|it| **it as usize <= offset)
            {
                (reached, at) = (start as usize, LineColumn { line: at.line + 1, column: 0 });
            }
            at.column += self.columns(std::mem::replace(&mut reached, offset)..offset, unit);
            at
        }
    }

    fn columns(&self, bytes: Range<usize>, unit: Unit) -> usize {
        if self.is_ascii {
            bytes.len()
        } else {
            self.text[bytes].chars().map(|character| unit.width(character)).sum()
        }
    }

    pub fn offset(&self, position: LineColumn, unit: Unit) -> usize {
        self.line_span(position.line).start()
            + unit.offset_in_line(self.line_text(position.line).chars(), position.column)
    }

    /// The line break that the text uses, going by its first.
    pub fn line_break(&self) -> &'static str {
        let first = self.line_text(0);
        ["\r\n", "\r"].into_iter().find(|end| first.ends_with(end)).unwrap_or("\n")
    }
}

/// For a reader that takes no lone `\r` for the end of a line. No offset moves.
pub fn without_lone_returns(text: &str) -> String {
    Vec::from_iter(text.split("\r\n").map(|line| line.replace('\r', "\n"))).join("\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_round_trip_in_every_unit() {
        let index = LineIndex::new("a\r\n🙂é x\rb\n".into());
        for (unit, column) in [(Unit::Utf8, 7), (Unit::Utf16, 4), (Unit::Character, 3)] {
            let position = LineColumn { line: 1, column };
            assert_eq!(index.position(10, unit), position);
            assert_eq!(index.offset(position, unit), 10);
            let offsets = [0, 3, 3, 7, 10, 12, 14];
            assert_eq!(offsets.map(index.walk(unit)), offsets.map(|it| index.position(it, unit)));
        }
        assert_eq!(index.position(12, Unit::Utf16), LineColumn { line: 2, column: 0 });
        assert_eq!(index.line_break(), "\r\n");
    }

    #[test]
    fn positions_past_an_end_are_clamped() {
        let index = LineIndex::new("ab\r\ncd".into());
        assert_eq!(index.offset(LineColumn { line: 0, column: 9 }, Unit::Utf16), 2);
        assert_eq!(index.offset(LineColumn { line: 7, column: 1 }, Unit::Utf16), 6);
    }
}
