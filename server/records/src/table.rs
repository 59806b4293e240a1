//! A file of rows, whose format is told from its contents.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::{Receiver, channel};

use crate::delimited::{Header, same_name};
use crate::row::Fields;
use crate::window::Window;
use crate::{Bookmark, Error, Halt, Row, Source, json, otlp, xes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With its delimiter.
    Delimited(u8),
    JsonLines,
    Xes,
    Otlp,
}

pub struct Table {
    file: String,
    format: Format,
    window: Window,
    /// In a format with no header, the names that the first records use.
    header: Header,
    fields: Fields,
    takes_only_server_spans: bool,
}

impl Table {
    /// `expected` names help to find a header below a title. `consumed` counts the stored bytes
    /// that have been read.
    pub fn open(
        source: &Source,
        expected: &[&str],
        consumed: Arc<AtomicU64>,
    ) -> Result<Self, Error> {
        let open = || {
            let mut window = Window::new(source.open(consumed)?);
            window.extend()?;
            let mut table = Self {
                file: source.name().to_owned(),
                format: Format::JsonLines,
                window,
                header: Header::default(),
                fields: Fields::default(),
                takes_only_server_spans: false,
            };
            table.survey(expected)?;
            Ok(table)
        };
        open().map_err(|halt: Halt| halt.in_file(source.name()))
    }

    fn survey(&mut self, expected: &[&str]) -> Result<(), Halt> {
        let head = self.window.view().trim_ascii_start();
        let opening = String::from_utf8_lossy(&head[..head.len().min(256)]);
        if opening.contains('\0') {
            let cause = "this is not text; save it as CSV or JSON Lines in UTF-8, gzipped or not";
            return Err(Halt::Fault(None, cause.to_owned()));
        }
        let inside = opening.trim_prefix('[').trim_start();
        let is_export = |key| otlp::TOP_KEYS.contains(&key) || otlp::OTHER_TOP_KEYS.contains(&key);
        let is_tag_start = |it: char| it.is_alphabetic() || "?!".contains(it);
        self.format = match inside.strip_prefix('{') {
            Some(members) if members.split('"').nth(1).is_some_and(is_export) => Format::Otlp,
            Some(_) => Format::JsonLines,
            None if opening.strip_prefix('<').is_some_and(|it| it.starts_with(is_tag_start)) => {
                Format::Xes
            }
            // Its lists are then named as the fault.
            None if opening.starts_with('[') && inside.starts_with('[') => Format::JsonLines,
            // What stands before the JSON is then named as the fault.
            None if opening.lines().take(3).any(|line| line.starts_with("{\"") || line == "{") => {
                Format::JsonLines
            }
            // With nothing in it, a file is JSON Lines with no lines.
            None if matches!(inside.trim_end(), "" | "]") => Format::JsonLines,
            None => {
                let header = Header::find(&self.window, expected);
                self.header = header.ok_or_else(|| {
                    Halt::at(1, "no header ends in the first 256 KiB; a quote may be left open")
                })?;
                self.format = Format::Delimited(self.header.delimiter);
                return Ok(());
            }
        };
        let mut head = self.head();
        head.fields.is_surveying = true;
        // A fault is reported when the rows are read.
        let _ = head.visit(|_| Ok(()));
        if self.format == Format::Otlp {
            otlp::COLUMNS.iter().for_each(|name| _ = head.fields.find(name));
        }
        self.header.names = head.fields.names;
        Ok(())
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether it is OTLP and has one. It reads as far as the first.
    pub fn has_server_span(mut self) -> bool {
        self.format == Format::Otlp && otlp::has_server_span(&mut self.window)
    }

    /// For OTLP that is part of a whole with server spans: root spans do not stand in for them.
    pub fn take_only_server_spans(&mut self) {
        self.takes_only_server_spans = true;
    }

    /// Where the columns are named, in a format that has a header.
    pub fn header_line(&self) -> Option<u64> {
        matches!(self.format, Format::Delimited(_)).then_some(self.header.line)
    }

    /// In a format with no header, those that the first records have.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.header.names.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns().any(|column| same_name(column, name))
    }

    /// Asks for a column, in any letter case, and gives its place in each [`Row`]. `None` if the
    /// header lacks it. With no header, any record may yet have it.
    pub fn select(&mut self, name: &str) -> Result<Option<usize>, Error> {
        if self.header_line().is_none() {
            return Ok(Some(self.fields.find(name).unwrap_or_else(|| self.fields.add(name))));
        }
        let places = |is_it: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..self.header.names.len()).filter(|&at| is_it(&self.header.names[at])))
        };
        let exact = places(&|column| column == name);
        match *if exact.is_empty() { places(&|column| same_name(column, name)) } else { exact } {
            [] => Ok(None),
            [only] if !name.is_empty() => Ok(Some(only)),
            _ => {
                Err(self.fault(self.header_line(), format!("several columns are called `{name}`")))
            }
        }
    }

    /// The error for a column that is not there, with those that are.
    pub fn missing_column(&self, name: &str) -> Error {
        let columns: Vec<_> = self.columns().map(|column| format!("`{column}`")).collect();
        let cause = match columns.join(", ") {
            all if all.is_empty() => {
                format!("there is no column `{name}`, nor any other: no record has a plain value")
            }
            all => format!("there is no column `{name}`; the columns are {all}"),
        };
        self.fault(self.header_line(), cause)
    }

    fn fault(&self, line: Option<u64>, cause: String) -> Error {
        Halt::Fault(line, cause).in_file(&self.file)
    }

    /// The same table as far as it is in memory, to look ahead in. Its last record may be cut off.
    pub fn head(&self) -> Self {
        let mut fields = Fields::default();
        self.fields.names.iter().for_each(|name| _ = fields.add(name));
        let (file, header) = (self.file.clone(), self.header.clone());
        Self { file, window: self.window.snapshot(), header, fields, ..*self }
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

    /// In a format with no header, selects from now on every other column as a record brings it.
    /// Its name is sent before that row is visited, in which it is one cell more.
    pub fn select_newcomers(&mut self) -> Receiver<String> {
        let (sender, receiver) = channel();
        (self.fields.is_surveying, self.fields.newcomers) = (true, Some(sender));
        receiver
    }

    /// Visits each row. A table can be read once.
    pub fn read(&mut self, visit: impl FnMut(Row<'_>) -> Result<(), Halt>) -> Result<(), Error> {
        match self.visit(visit) {
            Ok(()) | Err(Halt::Enough) => Ok(()),
            Err(halt) => Err(halt.in_file(&self.file)),
        }
    }

    fn visit(&mut self, mut visit: impl FnMut(Row<'_>) -> Result<(), Halt>) -> Result<(), Halt> {
        let Self { window, fields, .. } = self;
        match self.format {
            Format::Delimited(_) => self.header.read(window, visit),
            Format::JsonLines => json::read(window, fields, &mut visit),
            Format::Xes => xes::read(window, fields, &mut visit),
            Format::Otlp => otlp::read(window, fields, self.takes_only_server_spans, &mut visit),
        }
    }
}
