//! A place from which to go on reading a file that grows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use xxhash_rust::xxh3::Xxh3Default;

use crate::source::Counted;
use crate::window::{Window, line_breaks};
use crate::{Error, Halt, Source};

/// The first block tells a file's format, so a shorter file may yet turn out to have another.
const LEAST_BYTES: u64 = 256 << 10;

/// The default is at the start.
#[derive(Clone, Default)]
pub struct Bookmark {
    bytes: u64,
    line_breaks: u64,
    /// Of all that is before it.
    hasher: Xxh3Default,
}

fn open_at(source: &Source, offset: u64) -> io::Result<File> {
    match source {
        Source::File(path, _) if path.is_file() => {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset)).map(|_| file)
        }
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

impl Bookmark {
    /// So many bytes further. `None` unless a line of plain UTF-8 ends there.
    pub fn advanced(mut self, source: &Source, bytes: u64) -> Option<Self> {
        let (end, file) = (self.bytes + bytes, open_at(source, self.bytes).ok()?);
        let (mut reader, mut last) = (BufReader::with_capacity(1 << 16, file.take(bytes)), b'\n');
        while let block @ &[first, ..] = reader.fill_buf().ok()? {
            // The first bytes of gzip and of UTF-16.
            if self.bytes == 0 && matches!(first, 0x1f | 0xfe | 0xff) {
                return None;
            }
            let length = block.len();
            self.hasher.update(block);
            self.line_breaks += line_breaks(block) - u64::from([last, first] == *b"\r\n");
            (self.bytes, last) = (self.bytes + length as u64, block[length - 1]);
            reader.consume(length);
        }
        (self.bytes == end && end >= LEAST_BYTES && last == b'\n').then_some(self)
    }

    /// Whether the file is still the same up to here.
    pub fn fits(&self, source: &Source) -> bool {
        let now = Self::default().advanced(source, self.bytes);
        now.is_some_and(|now| now.hasher.digest128() == self.hasher.digest128())
    }

    pub(crate) fn window(
        &self,
        source: &Source,
        consumed: Arc<AtomicU64>,
    ) -> Result<Window, Error> {
        let file = open_at(source, self.bytes)
            .map_err(|error| Halt::from(error).in_file(source.name()))?;
        let mut window = Window::new(Box::new(Counted { inner: Box::new(file), consumed }));
        window.line += self.line_breaks;
        Ok(window)
    }
}
