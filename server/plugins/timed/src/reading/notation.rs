//! How a log writes dates and numbers, where a cell does not tell by itself.

use std::sync::Arc;

use tacit_records::{Clock, DecimalMark, Format, Halt, Source, Table};

use super::Log;
use super::columns::{Columns, open};
use crate::model::{Field, LogFormat};

/// What some durations tell of their decimal mark.
#[derive(Clone, Copy, Default)]
struct Signs {
    shown: Option<DecimalMark>,
    has_comma: bool,
}

impl Signs {
    /// Says whether the mark is known.
    fn add(&mut self, cell: &[u8]) -> bool {
        if has_mark(cell) {
            self.has_comma |= cell.contains(&b',');
            self.shown = self.shown.or_else(|| DecimalMark::shown_by(cell));
        }
        self.shown.is_some()
    }
}

/// In `1.02:03:04,5` the places tell what the marks are.
fn has_mark(cell: &[u8]) -> bool {
    cell.iter().any(|byte| b".,".contains(byte)) && !cell.contains(&b':')
}

/// The decimal mark of one file's durations.
pub(super) struct FileMark {
    format: Format,
    /// The file's place in its log.
    index: usize,
    signs: Signs,
    has_searched: bool,
    has_decimal_comma: bool,
    pub(super) mark: Option<DecimalMark>,
    /// A comma while the mark is open, so that no point is read as decimal unnoticed.
    pub(super) quick: Option<DecimalMark>,
}

/// Sets the clock by a file's first rows, and gives what they tell of its durations.
pub(super) fn survey(
    table: &Table,
    columns: &Columns,
    index: usize,
    clock: &mut Clock,
) -> FileMark {
    let (format, mut signs) = (table.format(), Signs::default());
    let is_delimited = matches!(format, Format::Delimited(_));
    if is_delimited {
        let (mut trial, mut joined) = (Clock::default(), Vec::new());
        // A fault is reported when the rows are read.
        _ = table.head().read(|row| {
            signs.add(columns.of(Field::Duration).text(row, &mut joined));
            let time = columns.of(Field::Time).text(row, &mut joined);
            let was_counting = trial.is_counting();
            if trial.parse(time).is_err() || trial.is_counting() {
                clock.mark = clock.mark.or_else(|| DecimalMark::shown_by(time));
                if !was_counting && !time.is_empty() {
                    clock.look_for_count(time);
                }
            }
            Ok(())
        });
        clock.order = trial.order;
    }
    let (mark, quick) = (signs.shown, signs.shown.or(is_delimited.then_some(DecimalMark::Comma)));
    FileMark { format, index, signs, has_searched: false, has_decimal_comma: false, mark, quick }
}

/// Shows a field's cells to `is_enough` until it says so. Standard input cannot be searched.
pub(super) fn search(
    format: &LogFormat,
    source: &Source,
    field: Field,
    mut is_enough: impl FnMut(&[u8]) -> bool,
) -> Option<Format> {
    if *source == Source::StandardInput {
        return None;
    }
    let (mut table, columns) = open(source, format, Arc::default()).ok()?;
    let (cells, mut joined) = (columns.of(field), Vec::new());
    // A fault is reported when the rows are read.
    _ = table.read(|row| {
        if !cells.exist() || is_enough(cells.text(row, &mut joined)) {
            Err(Halt::Enough)
        } else {
            Ok(())
        }
    });
    Some(table.format())
}

/// Whether some duration in a file may be a number with no unit of its own.
pub(super) fn may_lack_unit(log: &Log, source: &Source) -> bool {
    let mut is_found = false;
    let searched = search(&log.format, source, Field::Duration, |cell| {
        is_found = cell.last().is_some_and(u8::is_ascii_digit) && !cell.contains(&b':');
        is_found
    });
    is_found || searched.is_none()
}

/// Whether `is_it` holds for some time in the whole log.
pub(super) fn find_time(log: &Log, mut is_it: impl FnMut(&[u8]) -> bool) -> bool {
    log.sources.iter().any(|source| {
        let mut is_found = false;
        search(&log.format, source, Field::Time, |cell| {
            is_found = is_it(cell);
            is_found
        });
        is_found
    })
}

/// The decimal marks of a log's durations. Files with one delimiter speak for each other.
pub(super) struct Marks<'a> {
    log: &'a Log,
    /// For each file, once it has been searched.
    found: Vec<Option<(Option<Format>, Signs)>>,
    with_decimal_comma: Vec<Format>,
    with_assumed_point: Vec<Format>,
}

impl<'a> Marks<'a> {
    pub(super) fn new(log: &'a Log) -> Self {
        let (with_decimal_comma, with_assumed_point) = Default::default();
        Self { log, found: vec![None; log.sources.len()], with_decimal_comma, with_assumed_point }
    }

    /// Settles a file's mark as far as this cell needs. An error follows the cell in a sentence.
    pub(super) fn settle(&mut self, file: &mut FileMark, cell: &[u8]) -> Result<(), &'static str> {
        let Format::Delimited(delimiter) = file.format else { return Ok(()) };
        let has_comma = cell.contains(&b',');
        if file.has_decimal_comma || file.mark.is_some() && !has_comma || !has_mark(cell) {
            return Ok(());
        }
        let shown = DecimalMark::shown_by(cell);
        if shown == Some(DecimalMark::Comma) && has_comma {
            if self.with_assumed_point.contains(&file.format) {
                return Err(
                    "has a decimal comma, but an earlier one such as `1.234` was read with \
                            a decimal point\nWrite them alike, and with no mark between thousands.",
                );
            }
            file.has_decimal_comma = true;
            self.with_decimal_comma.push(file.format);
        }
        if file.mark.is_some() {
            return Ok(());
        }
        // A search may read the log twice, so with no sign of commas a point is taken on trust.
        let is_doubtful =
            has_comma || delimiter == b';' || self.with_decimal_comma.contains(&file.format);
        file.mark = shown;
        if shown.is_none() && is_doubtful && !std::mem::replace(&mut file.has_searched, true) {
            file.signs = self.signs_for(file);
            file.mark = file.signs.shown;
        }
        // Spreadsheets take semicolons just where the comma is decimal.
        if delimiter == b';' && (has_comma || file.signs.has_comma) {
            file.mark = file.mark.or(Some(DecimalMark::Comma));
        }
        if file.mark.is_none() && !self.with_assumed_point.contains(&file.format) {
            self.with_assumed_point.push(file.format);
        }
        file.quick = file.mark;
        Ok(())
    }

    /// From all of the file or, if that does not tell, from the others.
    fn signs_for(&mut self, file: &FileMark) -> Signs {
        let mut all = file.signs;
        for index in std::iter::once(file.index).chain(0..self.found.len()) {
            let (format, signs) = *self.found[index].get_or_insert_with(|| {
                let (source, mut signs) = (&self.log.sources[index], Signs::default());
                (search(&self.log.format, source, Field::Duration, |cell| signs.add(cell)), signs)
            });
            if format == Some(file.format) {
                all = Signs { shown: signs.shown, has_comma: all.has_comma || signs.has_comma };
            }
            if all.shown.is_some() {
                break;
            }
        }
        all
    }
}
