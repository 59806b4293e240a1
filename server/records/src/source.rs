//! Where bytes come from, and how they become UTF-8.

use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(crate) type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// With the name that messages give it.
    File(PathBuf, String),
    StandardInput,
}

impl Source {
    pub fn name(&self) -> &str {
        match self {
            Self::File(_, name) => name,
            Self::StandardInput => "standard input",
        }
    }

    /// In bytes as stored, or 0 if that is not known.
    pub fn size(&self) -> u64 {
        match self {
            Self::File(path, _) => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::StandardInput => 0,
        }
    }

    /// Adds to `consumed` the stored bytes that have been read.
    pub(crate) fn open(&self, consumed: Arc<AtomicU64>) -> io::Result<Bytes> {
        let inner: Bytes = match self {
            // Asked first, because opening a pipe or a device can block for ever.
            Self::File(path, _) if !path.metadata()?.is_file() => {
                return Err(io::Error::other("it is not a regular file"));
            }
            Self::File(path, _) => Box::new(std::fs::File::open(path)?),
            Self::StandardInput => Box::new(io::stdin()),
        };
        let (mut stored, mut magic) = (Counted { inner, consumed }, Vec::new());
        stored.by_ref().take(2).read_to_end(&mut magic)?;
        let is_gzipped = magic == GZIP_MAGIC;
        let stored = Cursor::new(magic).chain(stored);
        let plain: Bytes =
            if is_gzipped { Box::new(MultiGzDecoder::new(stored)) } else { Box::new(stored) };
        Ok(Box::new(DecodeReaderBytesBuilder::new().build(plain)))
    }
}

pub(crate) struct Counted {
    pub(crate) inner: Bytes,
    pub(crate) consumed: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.consumed.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
