//! Files with no header, in which each line lists the items of one observation.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::delimited::split;
use crate::row::RowWriter;
use crate::window::Window;
use crate::{Bookmark, Error, Halt, Row, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Separator {
    /// Spaces and tabs.
    Blank,
    /// In a file that begins with none, the semicolons or tabs that a spreadsheet has put there.
    Comma,
}

pub struct Baskets {
    file: String,
    delimiter: u8,
    window: Window,
}

impl Baskets {
    /// `consumed` counts the stored bytes that have been read.
    pub fn open(
        source: &Source,
        separator: Separator,
        consumed: Arc<AtomicU64>,
    ) -> Result<Self, Error> {
        let open = || {
            let mut window = Window::new(source.open(consumed)?);
            window.extend()?;
            let has = |byte: &u8| memchr::memchr(*byte, window.view()).is_some();
            if has(&0) {
                return Err(Halt::Fault(None, "this is not text; save it as UTF-8".to_owned()));
            }
            let delimiter = match separator {
                Separator::Blank => b' ',
                Separator::Comma => b",;\t".iter().copied().find(has).unwrap_or(b','),
            };
            Ok(Self { file: source.name().to_owned(), delimiter, window })
        };
        open().map_err(|halt| halt.in_file(source.name()))
    }

    /// Goes on from a place that an earlier reading of the same source reached.
    pub fn skip_to(
        &mut self,
        bookmark: &Bookmark,
        source: &Source,
        consumed: Arc<AtomicU64>,
    ) -> Result<(), Error> {
        bookmark.window(source, consumed).map(|window| self.window = window)
    }

    /// Visits each line that has an item. Cells may be empty, and may be quoted as in CSV.
    pub fn read(
        &mut self,
        mut visit: impl FnMut(Row<'_>) -> Result<(), Halt>,
    ) -> Result<(), Error> {
        let (delimiter, mut writer) = (self.delimiter, RowWriter::default());
        let ending = split(&mut self.window, delimiter, |row| {
            let own = &row.text[row.starts[0] as usize..][..row.length() as usize];
            if delimiter == b' ' && memchr::memchr(b'\t', own).is_some() {
                let cells = row.cells().flat_map(|cell| cell.split(|&byte| byte == b'\t'));
                return visit(writer.row(row.line, cells));
            }
            visit(row)
        });
        match ending {
            Ok(()) | Err(Halt::Enough) => Ok(()),
            Err(halt) => Err(halt.in_file(&self.file)),
        }
    }
}
