//! A row of any format.

use crate::Halt;

pub(crate) type Visit<'a> = dyn FnMut(Row<'_>) -> Result<(), Halt> + 'a;

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// Where it begins, from 1.
    pub line: u64,
    /// In XES, the number of its trace. Otherwise 0.
    pub group: u64,
    pub(crate) text: &'a [u8],
    /// Where each cell starts, and where one more would. One byte lies between two cells.
    pub(crate) starts: &'a [u32],
}

impl<'a> Row<'a> {
    /// Without the white space around it. What a record leaves out is empty.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        match &self.text[self.starts[column] as usize..self.starts[column + 1] as usize - 1] {
            cell if cell.first().is_some_and(is_ink) && cell.last().is_some_and(is_ink) => cell,
            cell => trimmed(cell),
        }
    }

    #[inline]
    pub(crate) fn length(&self) -> u32 {
        self.starts[self.starts.len() - 1] - self.starts[0]
    }

    #[inline(always)]
    pub(crate) fn is_blank(&self) -> bool {
        self.cell(0).is_empty() && self.has_only_empty_cells()
    }

    #[cold]
    fn has_only_empty_cells(&self) -> bool {
        self.cells().all(<[u8]>::is_empty)
    }

    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        (0..self.starts.len() - 1).map(|column| self.cell(column))
    }
}

#[inline(always)]
fn is_ink(byte: &u8) -> bool {
    byte.cast_signed() > b' '.cast_signed()
}

/// Text that is pasted from a web page often has no-break spaces.
fn trimmed(mut cell: &[u8]) -> &[u8] {
    const SPACES: [&str; 3] = ["\u{a0}", "\u{202f}", "\u{3000}"];
    loop {
        cell = cell.trim_ascii();
        let without =
            |it: &&str| cell.strip_prefix(it.as_bytes()).or(cell.strip_suffix(it.as_bytes()));
        match SPACES.iter().find_map(without) {
            Some(rest) => cell = rest,
            None => return cell,
        }
    }
}

/// Lays out the cells of a row that does not stand in the file as one.
#[derive(Default)]
pub(crate) struct RowWriter {
    text: Vec<u8>,
    starts: Vec<u32>,
}

impl RowWriter {
    pub(crate) fn row<'a>(&mut self, line: u64, cells: impl Iterator<Item = &'a [u8]>) -> Row<'_> {
        self.text.clear();
        self.starts.clear();
        self.starts.push(0);
        for cell in cells {
            self.text.extend_from_slice(cell);
            self.text.push(b',');
            self.starts.push(self.text.len() as u32);
        }
        Row { line, group: 0, text: &self.text, starts: &self.starts }
    }
}

/// The cells that are wanted from records whose fields have names.
#[derive(Default)]
pub(crate) struct Fields {
    pub(crate) names: Vec<String>,
    pub(crate) cells: Vec<Vec<u8>>,
    /// Whether every name that comes is added.
    pub(crate) is_surveying: bool,
    /// Is told of each name that is added.
    pub(crate) newcomers: Option<std::sync::mpsc::Sender<String>>,
}

impl Fields {
    /// More would be no help to anyone who reads the list.
    const MAX_SURVEYED: usize = 512;

    pub(crate) fn add(&mut self, name: &str) -> usize {
        self.newcomers.iter().for_each(|sender| _ = sender.send(name.to_owned()));
        self.names.push(name.to_owned());
        self.cells.push(Vec::new());
        self.names.len() - 1
    }

    pub(crate) fn find(&mut self, name: &str) -> Option<usize> {
        let is_it = |known: &String| known == name || known.eq_ignore_ascii_case(name);
        let may_add = self.is_surveying && self.names.len() < Self::MAX_SURVEYED;
        self.names.iter().position(is_it).or_else(|| may_add.then(|| self.add(name)))
    }

    /// Whether a wanted name begins with this one.
    pub(crate) fn wants_below(&self, prefix: &str) -> bool {
        let begins = |name: &String| {
            name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        self.is_surveying || self.names.iter().any(begins)
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        if let Some(column) = self.find(name) {
            self.set_at(column, value);
        }
    }

    pub(crate) fn set_at(&mut self, column: usize, value: &str) {
        self.cells[column].clear();
        self.cells[column].extend_from_slice(value.as_bytes());
    }

    pub(crate) fn clear(&mut self) {
        self.cells.iter_mut().for_each(Vec::clear);
    }

    pub(crate) fn row<'a>(&self, line: u64, writer: &'a mut RowWriter) -> Row<'a> {
        writer.row(line, self.cells.iter().map(Vec::as_slice))
    }
}
