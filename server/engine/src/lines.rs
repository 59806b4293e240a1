//! Conversion between byte offsets and lines and columns.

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

    pub fn position(&self, offset: usize, unit: Unit) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let before = &self.text[self.starts[line] as usize..offset];
        let column = if self.is_ascii {
            before.len()
        } else {
            before.chars().map(|character| unit.width(character)).sum()
        };
        LineColumn { line, column }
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
