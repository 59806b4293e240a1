//! Rows of a table that have a quote in them.

use memchr::{memchr, memchr3};

use crate::window::line_breaks;
use crate::{Halt, Row};

/// It stands in the middle of files that were joined.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct Quoted {
    delimiter: u8,
    text: Vec<u8>,
    starts: Vec<u32>,
}

impl Quoted {
    pub(crate) fn new(delimiter: u8) -> Self {
        Self { delimiter, text: Vec::new(), starts: Vec::new() }
    }

    /// The row that `input` begins with and its length, if its end is there.
    pub(crate) fn read(
        &mut self,
        input: &[u8],
        line: u64,
    ) -> Result<Option<(Row<'_>, usize)>, Halt> {
        self.text.clear();
        self.starts.clear();
        self.starts.push(0);
        let mut at = if input.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        loop {
            let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != self.delimiter;
            at += input[at..].iter().take_while(is_padding).count();
            let opening = at;
            if input.get(at) == Some(&b'"') {
                let Some(length) = self.unquote(&input[at..]) else { return Ok(None) };
                at += length;
            }
            let Some(length) = memchr3(self.delimiter, b'\n', b'\r', &input[at..]) else {
                return Ok(None);
            };
            let rest = &input[at..at + length];
            if !rest.trim_ascii().is_empty() && line_breaks(&input[opening..at]) > 0 {
                let [first, last] = [opening, at].map(|end| line + line_breaks(&input[..end]));
                return Err(stray_quote(first, last));
            }
            self.text.extend_from_slice(rest);
            self.text.push(b',');
            self.starts.push(self.text.len() as u32);
            at += length + 1;
            if input[at - 1] != self.delimiter {
                break;
            }
        }
        if self.delimiter == b'\t' && self.is_several_rows(&input[..at - 1]) {
            return Err(stray_quote(line, line + line_breaks(&input[..at - 1])));
        }
        Ok(Some((Row { line, group: 0, text: &self.text, starts: &self.starts }, at)))
    }

    /// Adds what stands between the first quote and its partner, and gives the length with both.
    fn unquote(&mut self, input: &[u8]) -> Option<usize> {
        let mut at = 1;
        loop {
            let length = memchr(b'"', &input[at..])?;
            self.text.extend_from_slice(&input[at..at + length]);
            at += length + 1;
            if input.get(at) != Some(&b'"') {
                return Some(at);
            }
            self.text.push(b'"');
            at += 1;
        }
    }

    /// Whether each of its lines has the tabs of a whole row. Many writers of tabs quote nothing.
    fn is_several_rows(&self, record: &[u8]) -> bool {
        let cells = self.starts.len() - 1;
        let mut lines = record.split(|byte| b"\r\n".contains(byte)).filter(|it| !it.is_empty());
        cells > 2
            && line_breaks(record) > 0
            && lines.all(|line| line.split(|&byte| byte == b'\t').count() == cells)
    }
}

fn stray_quote(first: u64, last: u64) -> Halt {
    let cause = format!(
        "a quote in this row is not closed, and would join it with the rows up to line {last}\n\
         Put a cell that has a quote in quotes, and double its own."
    );
    Halt::at(first, cause)
}
