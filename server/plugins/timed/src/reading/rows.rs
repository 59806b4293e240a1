//! Rows to events.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tacit_records::{
    Clock, DateOrder, Error, Format, Halt, ROUNDED, Row, Source, Table, TimeError, is_rounded,
    nanoseconds_in, parse_duration, plain_number,
};
use xxhash_rust::xxh3::xxh3_64;

use super::batch::{Event, Outlet};
use super::columns::{Columns, open, unit_error};
use super::doubts::Doubts;
use super::interner::Interner;
use super::lifecycle::Phase;
use super::notation::{FileMark, Marks, find_time, may_lack_unit, survey};
use super::{Log, Remarks};
use crate::analysis::observer::Moment;
use crate::model::{Field, Time};

/// How much of a cell a message quotes.
const MAX_QUOTED: usize = 60;

/// What lasts from one file of a log to the next.
struct Reader<'a> {
    log: &'a Log,
    outlet: Outlet,
    inputs: Interner,
    outputs: Interner,
    date_order: Option<DateOrder>,
    /// As the last file left it.
    clock: Clock,
    marks: Marks<'a>,
    /// Whether some file is OTLP with a server span, once that has been asked.
    has_server_span: Option<bool>,
    /// The first file with steps that names its sessions, and the error for the first that does not.
    with_sessions: Option<&'a Source>,
    without_sessions: Option<Error>,
    has_admitted: bool,
    /// Why `where` left out the first row that it did.
    first_left_out: Option<String>,
    doubts: Doubts,
}

struct FileReader<'a, 'b> {
    reader: &'a mut Reader<'b>,
    file: u32,
    columns: Columns,
    clock: Clock,
    duration_unit: u64,
    duration_mark: FileMark,
    left_out: u64,
    joined: Vec<u8>,
    /// The field that a row lacked, if that is why reading stopped.
    lacking: Option<Field>,
}

pub(super) fn read(
    log: &Log,
    first_file: u32,
    consumed: &Arc<AtomicU64>,
    outlet: Outlet,
) -> Result<Remarks, Error> {
    let mut reader = Reader {
        log,
        outlet,
        inputs: Interner::default(),
        outputs: Interner::default(),
        date_order: None,
        clock: Clock::default(),
        marks: Marks::new(log),
        has_server_span: None,
        with_sessions: None,
        without_sessions: None,
        has_admitted: false,
        first_left_out: None,
        doubts: Doubts::default(),
    };
    for index in 0..log.sources.len() {
        reader.read_file(index, first_file + index as u32, consumed.clone())?;
    }
    let name = log.sources.first().map_or("", Source::name);
    if let Some(tie) = reader.outlet.ties.first() {
        reader.doubts.on_tie(&log.sources[(tie.file - first_file) as usize], tie.line);
    }
    reader.outlet.finish().map_err(|halt| halt.in_file(name))?;
    let all_left_out = reader.first_left_out.filter(|_| !reader.has_admitted);
    let doubts = reader.doubts.into_sentences();
    Ok(Remarks { all_left_out, doubts, names_sessions: reader.with_sessions.is_some() })
}

impl<'a> Reader<'a> {
    fn read_file(
        &mut self,
        index: usize,
        file: u32,
        consumed: Arc<AtomicU64>,
    ) -> Result<(), Error> {
        let (format, source) = (&self.log.format, &self.log.sources[index]);
        let (mut table, columns) = open(source, format, consumed)?;
        if table.format() == Format::Otlp && self.log.sources.len() > 1 && self.has_server_span() {
            table.take_only_server_spans();
        }
        let unit = |field| format.mapping(field).unit.as_deref().and_then(nanoseconds_in);
        let mut clock = self.clock.for_next_file();
        let duration_mark = survey(&table, &columns, index, &mut clock);
        (clock.unit, clock.order) = (unit(Field::Time), clock.order.or(self.date_order));
        let duration_unit = unit(Field::Duration).unwrap_or(Time::MILLISECOND.0);
        let (joined, lacking, mut rows) = (Vec::new(), None, 0_u64);
        let mut reader = FileReader {
            reader: self,
            file,
            columns,
            clock,
            duration_unit,
            duration_mark,
            left_out: 0,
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
        missing.map_or(ending, Err)?;
        let FileReader { clock, columns, left_out, .. } = reader;
        let would_reorder =
            self.outlet.is_sorting() && format.mapping(Field::Time).columns.is_empty();
        if would_reorder && clock.has_small_counts() && table.has_column("timestamp") {
            let cause = "`time` may hold durations here, beside `timestamp`\nSay which is which in a `log` block, as in `time timestamp  duration time`.";
            return Err(Error { cause: cause.to_owned(), ..table.missing_column("") });
        }
        let errors = [
            unit_error(Field::Duration, format, &table).filter(|_| may_lack_unit(self.log, source)),
            unit_error(Field::Time, format, &table).filter(|_| clock.has_small_counts()),
        ];
        errors.into_iter().flatten().next().map_or(Ok(()), Err)?;
        self.clock = clock;
        if rows == left_out {
            return Ok(());
        }
        self.has_admitted = true;
        self.compare_sessions(source, &table, &columns)
    }

    /// A file with no sessions among files that have them has more likely named its column otherwise.
    fn compare_sessions(
        &mut self,
        source: &'a Source,
        table: &Table,
        columns: &Columns,
    ) -> Result<(), Error> {
        if columns.of(Field::Session).exist() || columns.follows_traces {
            self.with_sessions.get_or_insert(source);
        } else {
            self.doubts.on_lone_session(source, table, &self.log.format);
            self.without_sessions
                .get_or_insert_with(|| table.missing_column(Field::Session.name()));
        }
        let (Some(other), Some(error)) = (self.with_sessions, &self.without_sessions) else {
            return Ok(());
        };
        let cause = format!(
            "{}\n`{}` names its sessions. Name them alike, or give each file a `log` block.",
            error.cause,
            other.name()
        );
        Err(Error { cause, ..error.clone() })
    }

    fn has_server_span(&mut self) -> bool {
        let has_one =
            |source| Table::open(source, &[], Arc::default()).is_ok_and(Table::has_server_span);
        *self.has_server_span.get_or_insert_with(|| self.log.sources.iter().any(has_one))
    }
}

impl FileReader<'_, '_> {
    #[inline]
    fn row(&mut self, row: Row<'_>) -> Result<(), Halt> {
        self.reader.outlet.tick()?;
        if !self.columns.admit(row) {
            return self.leave_out(row);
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
            key if is_rounded(key) => Err(self.invalid(row, Field::Session, ROUNDED)),
            key => self.reader.outlet.push(event, key),
        }
    }

    #[inline(never)]
    fn leave_out(&mut self, row: Row<'_>) -> Result<(), Halt> {
        self.left_out += 1;
        let Some((index, cell)) = self.columns.failed_filter(row) else { return Ok(()) };
        let Some((column, value)) = self.reader.log.format.filters.get(index) else {
            let cause = "this row has a `session`, but the first rows have none\nIf they are not \
                         steps, leave them out with `where` in a `log` block that says `session session`.";
            return Err(Halt::at(row.line, cause));
        };
        self.reader.doubts.on_left_out(cell, value);
        self.reader.first_left_out.get_or_insert_with(|| {
            let cell = quoted(cell).replace(char::is_control, " ");
            format!(
                "`where` left out every row; in the first, `{column}` is {cell} and not `{value}`"
            )
        });
        Ok(())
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
            text => match plain_number(text, self.duration_unit, self.duration_mark.quick) {
                Some(duration) => Ok(duration as u64),
                None => self.any_duration(row),
            },
        }
    }

    #[cold]
    fn any_duration(&mut self, row: Row<'_>) -> Result<u64, Halt> {
        let text = self.columns.of(Field::Duration).text(row, &mut self.joined);
        let settled = self.reader.marks.settle(&mut self.duration_mark, text);
        settled
            .and_then(|()| parse_duration(text, self.duration_unit, self.duration_mark.mark))
            .map_err(|cause| self.invalid(row, Field::Duration, cause))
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
        let log = self.reader.log;
        let (is_settled, cause) = match error {
            TimeError::Invalid(cause) => (false, cause),
            TimeError::Doubtful(cause) => {
                (find_time(log, |cell| self.clock.look_for_count(cell)), cause)
            }
            TimeError::Ambiguous => {
                let mut trial = Clock::default();
                let is_found = find_time(log, |cell| {
                    _ = trial.parse(cell);
                    trial.order.is_some()
                });
                (self.reader.date_order, self.clock.order) = (trial.order, trial.order);
                let cause = "may begin with its day or its month, and no other date tells\n\
                             Write the year first, with four digits.";
                (is_found, cause)
            }
        };
        if is_settled { self.time(row) } else { Err(self.invalid(row, Field::Time, cause)) }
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
        let cell = quoted(cells.text(row, &mut joined));
        Halt::at(
            row.line,
            format!("the {} {cell} in column `{}` {cause}", field.name(), cells.name),
        )
    }
}

fn quoted(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    let start = &text[..text.floor_char_boundary(MAX_QUOTED)];
    format!("`{start}{}`", if start.len() < text.len() { "…" } else { "" })
}
