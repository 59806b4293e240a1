//! Rows to events.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use foldhash::fast::FixedState;
use tacit_records::{
    Clock, DateOrder, DecimalMark, Error, Format, Halt, Row, Source, Table, TimeError,
    nanoseconds_in, parse_duration,
};
use xxhash_rust::xxh3::xxh3_64;

use super::Log;
use super::batch::{Event, Outlet};
use super::columns::{Columns, expected};
use super::fingerprint::fingerprint;
use super::lifecycle::Phase;
use crate::analysis::observer::Moment;
use crate::model::{Field, LogFormat, Time};

/// How much of a cell a message quotes.
const MAX_QUOTED: usize = 60;

/// What lasts from one file of a log to the next.
struct Reader<'a> {
    log: &'a Log,
    outlet: Outlet,
    inputs: Interner,
    outputs: Interner,
    date_order: Option<DateOrder>,
}

struct FileReader<'a, 'b> {
    reader: &'a mut Reader<'b>,
    source: &'a Source,
    file: u32,
    columns: Columns,
    clock: Clock,
    duration_unit: u64,
    duration_mark: Option<DecimalMark>,
    joined: Vec<u8>,
    /// The field that a row lacked, if that is why reading stopped.
    lacking: Option<Field>,
}

pub(super) fn read(
    log: &Log,
    first_file: u32,
    consumed: &Arc<AtomicU64>,
    outlet: Outlet,
) -> Result<(), Error> {
    let (inputs, outputs, date_order) = Default::default();
    let mut reader = Reader { log, outlet, inputs, outputs, date_order };
    for (source, file) in log.sources.iter().zip(first_file..) {
        reader.read_file(source, file, consumed.clone())?;
    }
    let name = log.sources.first().map_or("", Source::name);
    reader.outlet.finish().map_err(|halt| halt.in_file(name))
}

fn open(
    source: &Source,
    format: &LogFormat,
    consumed: Arc<AtomicU64>,
) -> Result<(Table, Columns), Error> {
    let mut table = Table::open(source, &expected(format), consumed)?;
    let columns = Columns::find(format, &mut table)?;
    Ok((table, columns))
}

impl Reader<'_> {
    fn read_file(
        &mut self,
        source: &Source,
        file: u32,
        consumed: Arc<AtomicU64>,
    ) -> Result<(), Error> {
        let format = &self.log.format;
        let (mut table, columns) = open(source, format, consumed)?;
        let unit = |field| format.mapping(field).unit.as_deref().and_then(nanoseconds_in);
        let (mut clock, duration_mark) = notation(&table, &columns);
        (clock.unit, clock.order) = (unit(Field::Time), clock.order.or(self.date_order));
        let duration_unit = unit(Field::Duration).unwrap_or(Time::MILLISECOND.0);
        let (joined, lacking, mut rows) = (Vec::new(), None, 0_u64);
        let mut reader = FileReader {
            reader: self,
            source,
            file,
            columns,
            clock,
            duration_unit,
            duration_mark,
            joined,
            lacking,
        };
        let ending = table.read(|row| {
            rows += 1;
            reader.row(row)
        });
        let missing = match (&ending, reader.lacking) {
            (Ok(()), _) if rows > 0 => reader.columns.missing(None),
            (_, Some(field)) => reader.columns.missing(Some(field)),
            _ => None,
        };
        missing.map_or(ending, Err)
    }

    /// Looks through the whole log for a date that can be read only one way.
    fn find_date_order(&self) -> Option<DateOrder> {
        let mut files = self.log.sources.iter().filter(|source| **source != Source::StandardInput);
        files.find_map(|source| {
            let (mut table, columns) = open(source, &self.log.format, Arc::default()).ok()?;
            let (mut clock, mut joined) = (Clock::default(), Vec::new());
            let ending = table.read(|row| {
                _ = clock.parse(columns.of(Field::Time).text(row, &mut joined));
                if clock.order.is_some() { Err(Halt::Enough) } else { Ok(()) }
            });
            ending.ok().and(clock.order)
        })
    }
}

/// How the first rows write dates and numbers: a clock, and the decimal mark of durations.
fn notation(table: &Table, columns: &Columns) -> (Clock, Option<DecimalMark>) {
    let (mut clock, mut duration_mark, mut joined) = (Clock::default(), None, Vec::new());
    let Format::Delimited(delimiter) = table.format() else { return (clock, None) };
    let (mut trial, mut has_comma) = (Clock::default(), false);
    // A fault is reported when the rows are read.
    _ = table.head().read(|row| {
        let duration = columns.of(Field::Duration).text(row, &mut joined);
        has_comma |= duration.contains(&b',');
        duration_mark = duration_mark.or_else(|| DecimalMark::shown_by(duration));
        let time = columns.of(Field::Time).text(row, &mut joined);
        if trial.parse(time).is_err() || trial.unit.is_some() {
            clock.mark = clock.mark.or_else(|| DecimalMark::shown_by(time));
        }
        Ok(())
    });
    clock.order = trial.order;
    // Spreadsheets take semicolons just where the comma is decimal.
    (clock, duration_mark.or((delimiter == b';' && has_comma).then_some(DecimalMark::Comma)))
}

impl FileReader<'_, '_> {
    #[inline]
    fn row(&mut self, row: Row<'_>) -> Result<(), Halt> {
        self.reader.outlet.tick()?;
        if !self.columns.admit(row) {
            return Ok(());
        }
        let Some(phase) = self.phase(row)? else { return Ok(()) };
        let user = self.columns.of(Field::User).text(row, &mut self.joined);
        let event = Event {
            user: if user.is_empty() { u64::MAX } else { xxh3_64(user) },
            input: self.input(row)?,
            output: self.output(row)?,
            duration: self.duration(row)?,
            time: self.time(row)?,
            line: row.line,
            file: self.file,
            phase: phase as u32,
        };
        let session = self.columns.of(Field::Session);
        match session.text(row, &mut self.joined) {
            name if self.columns.follows_traces => {
                let unnamed =
                    if name.is_empty() { format!("trace {}", row.group) } else { String::new() };
                let key = [
                    name,
                    unnamed.as_bytes(),
                    &[0],
                    &self.file.to_le_bytes(),
                    &row.group.to_le_bytes(),
                ];
                self.reader.outlet.push(event, &key.concat())
            }
            [] if session.exist() => Err(self.empty(row, Field::Session)),
            [] => self.reader.outlet.push(event, self.source.name().as_bytes()),
            key => self.reader.outlet.push(event, key),
        }
    }

    /// `None` for a row that neither starts nor ends a step.
    #[inline(always)]
    fn phase(&mut self, row: Row<'_>) -> Result<Option<Phase>, Halt> {
        match Phase::of(self.columns.of(Field::Lifecycle).text(row, &mut self.joined)) {
            Ok(phase) => Ok(phase),
            // XES lets a log have a lifecycle of its own, of which nothing is known.
            Err(_) if self.reader.log.format.mapping(Field::Lifecycle).columns.is_empty() => {
                Ok(Some(Phase::Whole))
            }
            Err(cause) => Err(self.invalid(row, Field::Lifecycle, cause)),
        }
    }

    #[inline(always)]
    fn input(&mut self, row: Row<'_>) -> Result<u32, Halt> {
        let Reader { inputs, outlet, .. } = self.reader;
        match self.columns.of(Field::Input).text(row, &mut self.joined) {
            [] => Err(self.empty(row, Field::Input)),
            name => inputs
                .number(name, &mut outlet.batch.inputs)
                .map_err(|it| self.invalid(row, Field::Input, it)),
        }
    }

    #[inline(always)]
    fn output(&mut self, row: Row<'_>) -> Result<u32, Halt> {
        let (Reader { outputs, outlet, .. }, cells) =
            (&mut *self.reader, self.columns.of(Field::Output));
        match cells.text(row, &mut self.joined) {
            [] if !(cells.is_known && cells.exist()) => Ok(u32::MAX),
            name => outputs
                .number(name, &mut outlet.batch.outputs)
                .map_err(|it| self.invalid(row, Field::Output, it)),
        }
    }

    #[inline(always)]
    fn duration(&mut self, row: Row<'_>) -> Result<u64, Halt> {
        match self.columns.of(Field::Duration).text(row, &mut self.joined) {
            [] => Ok(u64::MAX),
            text => parse_duration(text, self.duration_unit, self.duration_mark)
                .map_err(|cause| self.invalid(row, Field::Duration, cause)),
        }
    }

    #[inline(always)]
    fn time(&mut self, row: Row<'_>) -> Result<Moment, Halt> {
        let cells = self.columns.of(Field::Time);
        match cells.text(row, &mut self.joined) {
            [] if cells.exist() => Err(self.empty(row, Field::Time)),
            [] => Ok(Moment::MAX),
            text => match self.clock.parse(text) {
                Ok(time) => Ok(time),
                Err(error) => self.time_again(row, error),
            },
        }
    }

    #[cold]
    fn time_again(&mut self, row: Row<'_>, error: TimeError) -> Result<Moment, Halt> {
        if let TimeError::Invalid(cause) = error {
            return Err(self.invalid(row, Field::Time, cause));
        }
        self.reader.date_order = self.reader.find_date_order();
        self.clock.order = self.reader.date_order;
        let cause =
            "may begin with its day or its month, and no other date tells\nWrite the year first.";
        if self.clock.order.is_some() {
            self.time(row)
        } else {
            Err(self.invalid(row, Field::Time, cause))
        }
    }

    #[cold]
    fn empty(&mut self, row: Row<'_>, field: Field) -> Halt {
        self.lacking = Some(field);
        let (field, column) = (field.name(), &self.columns.of(field).name);
        let advice = "If such rows are not steps, leave them out with `where` in a `log` block.";
        Halt::at(row.line, format!("this row has no {field}: `{column}` is empty\n{advice}"))
    }

    #[cold]
    fn invalid(&self, row: Row<'_>, field: Field, cause: &str) -> Halt {
        let (cells, mut joined) = (self.columns.of(field), Vec::new());
        let text = String::from_utf8_lossy(cells.text(row, &mut joined));
        let quoted = &text[..text.floor_char_boundary(MAX_QUOTED)];
        let dots = if quoted.len() < text.len() { "…" } else { "" };
        Halt::at(
            row.line,
            format!("the {} `{quoted}{dots}` in column `{}` {cause}", field.name(), cells.name),
        )
    }
}

#[derive(Default)]
struct Interner(HashMap<u128, u32, FixedState>);

impl Interner {
    /// A name that is new is added to `news`.
    #[inline(always)]
    fn number(&mut self, cell: &[u8], news: &mut Vec<String>) -> Result<u32, &'static str> {
        match self.0.get(&fingerprint(cell)) {
            Some(&number) => Ok(number),
            None => self.add(cell, news),
        }
    }

    #[cold]
    fn add(&mut self, cell: &[u8], news: &mut Vec<String>) -> Result<u32, &'static str> {
        let name = str::from_utf8(cell).map_err(|_| "is not UTF-8; save the file as UTF-8")?;
        let name = name.strip_prefix('\'').filter(|rest| needs_escape(rest)).unwrap_or(name);
        // A name in a spec is on one line.
        news.push(name.replace("\r\n", " ").replace(|it: char| it.is_control() && it != '\t', " "));
        let number = self.0.len() as u32;
        self.0.insert(fingerprint(cell), number);
        Ok(number)
    }
}

fn needs_escape(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    bare.len() > 1 && bare.starts_with(['=', '+', '-', '@']) && bare.parse::<i64>().is_err()
}

/// A name as a cell. A spreadsheet would run some as formulas, so they get its own `'` before them.
pub fn escape_name(name: &str) -> Cow<'_, str> {
    if needs_escape(name) { format!("'{name}").into() } else { name.into() }
}
