//! The part of a file that is in memory.

use std::io::{ErrorKind, Read};

use crate::Halt;
use crate::source::Bytes;

pub(crate) const MAX_RECORD_BYTES: usize = 16 << 20;
/// Small enough to stay in a core's cache between being read and being parsed.
const BLOCK_BYTES: usize = 256 << 10;

pub(crate) struct Window {
    /// `None` once it has given all that it has.
    reader: Option<Bytes>,
    bytes: Vec<u8>,
    start: usize,
    /// Of the first byte that is in view.
    pub(crate) line: u64,
}

pub(crate) fn too_long(line: u64) -> Halt {
    Halt::at(line, "this record is over the limit of 16 MiB; a quote may be left open")
}

/// Lines end at `\n`, `\r\n` or a lone `\r`.
pub(crate) fn line_breaks(text: &[u8]) -> u64 {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text);
    breaks.filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n')).count() as u64
}

impl Window {
    pub(crate) fn new(reader: Bytes) -> Self {
        Self { reader: Some(reader), bytes: Vec::new(), start: 0, line: 1 }
    }

    /// Holds a copy of what is in view, and nothing beyond it.
    pub(crate) fn snapshot(&self) -> Self {
        Self { reader: None, bytes: self.view().to_vec(), start: 0, line: self.line }
    }

    pub(crate) fn view(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Passes over bytes that hold so many line breaks.
    pub(crate) fn advance(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.line += lines;
    }

    pub(crate) fn skip(&mut self, bytes: usize) {
        self.advance(bytes, line_breaks(&self.view()[..bytes]));
    }

    /// Brings more into view, for a caller that has found no whole record there. The last line is
    /// given a line break, and a `\r` never comes without the `\n` that follows it.
    pub(crate) fn extend(&mut self) -> Result<bool, Halt> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        self.bytes.drain(..std::mem::take(&mut self.start));
        let held = self.bytes.len();
        if held > MAX_RECORD_BYTES {
            return Err(too_long(self.line));
        }
        // Doubling keeps the search for the end of a long record linear.
        let wanted = held.max(BLOCK_BYTES).min(MAX_RECORD_BYTES + 1 - held);
        // With room to spare, so that the next block fits beside the rest of a record.
        self.bytes.reserve(if self.bytes.capacity() == 0 { 2 * wanted } else { wanted });
        let fault = |error: std::io::Error| match error.kind() {
            ErrorKind::UnexpectedEof => {
                Halt::Fault(None, "the gzip data ends too soon; the file may be cut short".into())
            }
            _ => Halt::at(self.line, error.to_string()),
        };
        let mut read = |count: usize, bytes: &mut _| {
            reader.take(count as u64).read_to_end(bytes).map_err(fault)
        };
        let mut has_ended = read(wanted, &mut self.bytes)? < wanted;
        while !has_ended && self.bytes.ends_with(b"\r") && self.bytes.len() <= MAX_RECORD_BYTES {
            has_ended = read(1, &mut self.bytes)? == 0;
        }
        if has_ended {
            self.reader = None;
            self.bytes.push(b'\n');
        }
        Ok(true)
    }
}
