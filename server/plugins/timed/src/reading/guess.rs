//! A first `log` block for a file, from the names of its columns and what they hold.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tacit_records::{
    Clock, Error, Format, Halt, Source, Table, TimeError, parse_duration, plain_number,
};

use super::columns::{expected, letters, stem_and_unit, usual_column};
use super::lifecycle::Phase;
use crate::model::{Field, LogFormat, Mapping};

const SAMPLE_ROWS: usize = 20_000;
/// Of a count of seconds since 1970.
const EPOCH_DIGITS: usize = 10;
const MAX_COLUMNS: usize = 256;
/// With more values than this, a column is not taken for the input without a telling name.
const MAX_INPUTS: usize = 200;
/// The shares of its cells that must fit a column with a telling name, tried in turn. The rest are
/// then reported as faults of their rows.
const TOLERANCES: [f64; 2] = [0.9, 0.5];

/// Telling names, the likeliest first, in lower case and with letters only.
fn synonyms(field: Field) -> &'static [&'static str] {
    match field {
        Field::Session => &[
            "sessionid",
            "caseid",
            "case",
            "caseconceptname",
            "traceid",
            "trace",
            "sid",
            "connectionid",
            "connid",
            "connection",
            "conn",
            "correlationid",
            "conversationid",
            "flowid",
            "visitid",
        ],
        Field::Input => &[
            "activity",
            "conceptname",
            "activityname",
            "action",
            "operation",
            "op",
            "command",
            "cmd",
            "eventname",
            "eventtype",
            "event",
            "endpoint",
            "route",
            "request",
            "path",
            "method",
            "name",
        ],
        Field::Output => &[
            "status",
            "statuscode",
            "response",
            "responsecode",
            "result",
            "outcome",
            "reply",
            "code",
        ],
        Field::Duration => {
            &["duration", "latency", "elapsed", "took", "responsetime", "requesttime", "rtt"]
        }
        Field::Time => &[
            "timestamp",
            "timetimestamp",
            "ts",
            "datetime",
            "starttime",
            "starttimestamp",
            "eventtime",
        ],
        Field::User => &["userid", "username", "uid", "account", "customer", "customerid"],
        Field::Lifecycle => &["lifecycletransition", "phase"],
    }
}

struct Column {
    name: String,
    /// With how many cells have each.
    values: FxHashMap<Vec<u8>, usize>,
    empty_cells: usize,
    /// How many of its numbers are below the one before, and the last.
    falls: usize,
    last: i64,
    is_taken: bool,
}

impl Column {
    /// The share of the cells that are so, among those that are filled and so many more.
    fn share(&self, more: usize, is_so: impl Fn(&[u8]) -> bool) -> f64 {
        let fitting = self.values.iter().filter(|(value, _)| is_so(value)).map(|(_, count)| count);
        fitting.sum::<usize>() as f64 / (self.values.values().sum::<usize>() + more).max(1) as f64
    }

    fn is_mostly(&self, is_so: impl Fn(&[u8]) -> bool) -> bool {
        self.share(0, is_so) > 0.5
    }

    fn is_numeric(&self) -> bool {
        self.is_mostly(|value| parse_duration(value, 1, None).is_ok())
    }

    fn has_telling_name(&self, field: Field) -> bool {
        synonyms(field).iter().chain([&field.name()]).any(|name| self.is_called(field, name))
    }

    /// Of its numbers, if its name gives one.
    fn unit(&self) -> Option<Box<str>> {
        stem_and_unit(&self.name).1.filter(|_| self.fit(Field::Duration) > 0.5).map(Box::from)
    }

    /// Whether it is called `time` or `time_ms`, with small numbers that often go down.
    fn has_short_times(&self) -> bool {
        self.is_called(Field::Time, "time")
            && 4 * self.falls > self.values.values().sum()
            && self.is_mostly(|value| {
                value.len() < EPOCH_DIGITS && parse_duration(value, 1, None).is_ok()
            })
            && !self.is_mostly(is_time_of_day)
    }

    fn has_clock_times(&self) -> bool {
        !self.is_numeric() && self.is_mostly(|value| is_time(value) && !is_day(value))
    }

    fn is_called(&self, field: Field, synonym: &str) -> bool {
        let name = if matches!(field, Field::Duration | Field::Time) {
            stem_and_unit(&self.name).0
        } else {
            &self.name
        };

        letters(name) == synonym
            || name.rsplit_once('.').is_some_and(|(_, last)| letters(last) == synonym)
    }

    /// The share of its cells that the field can have.
    fn fit(&self, field: Field) -> f64 {
        match field {
            Field::Session | Field::Input => self.share(self.empty_cells, |_| true),
            Field::Duration => self
                .share(0, |value| parse_duration(value, 1, None).is_ok() || value.contains(&b',')),
            Field::Time => self.share(self.empty_cells, is_time),
            Field::Lifecycle => {
                let has =
                    |phase| self.values.keys().any(|value| Phase::of(value) == Ok(Some(phase)));
                let has_both = has(Phase::Start) && has(Phase::Complete);
                self.share(0, |value| has_both && Phase::of(value).is_ok())
            }
            Field::Output | Field::User => self.share(0, |_| true),
        }
    }
}

fn is_time(value: &[u8]) -> bool {
    !matches!(Clock::default().parse(value), Err(TimeError::Invalid(_)))
}

fn is_time_of_day(value: &[u8]) -> bool {
    value.iter().take(3).any(|&byte| byte == b':') && is_time(&[b"2000-01-01 ", value].concat())
}

fn is_day(value: &[u8]) -> bool {
    !value.contains(&b':') && is_time(&[value, b" 00:00"].concat())
}

/// A column of days and one of times of day, unless a column with a telling name has both.
fn day_and_time(columns: &[Column]) -> Option<[usize; 2]> {
    let is_usual = |it: &Column| it.name.eq_ignore_ascii_case(Field::Time.name());
    let free = || columns.iter().enumerate().filter(|(_, it)| !it.is_taken || is_usual(it));
    let usual = free().find(|(_, it)| is_usual(it)).map(|(at, _)| at);
    let is_whole = |it: &Column| {
        it.has_telling_name(Field::Time) && it.is_mostly(|value| is_time(value) && !is_day(value))
    };
    if usual.is_none() && free().any(|(_, it)| is_whole(it)) {
        return None;
    }
    let times = free().filter(|(at, it)| {
        usual.is_none_or(|usual| usual == *at)
            && !it.has_telling_name(Field::Duration)
            && it.is_mostly(is_time_of_day)
    });
    let pairs = times.flat_map(|(time, _)| {
        free().filter(|(_, it)| it.is_mostly(is_day)).map(move |(day, _)| [day, time])
    });
    pairs
        .filter(|&[day, time]| {
            day.abs_diff(time) == 1 || columns[time].has_telling_name(Field::Time)
        })
        .min_by_key(|&[day, time]| (day.abs_diff(time), day > time))
}

/// Fills in what `format` leaves open, and says which fields it has guessed.
pub fn guess_format(
    source: &Source,
    mut format: LogFormat,
) -> Result<(LogFormat, Vec<Field>), Error> {
    let mut table = Table::open(source, &expected(&format), Arc::default())?;
    let (mut columns, rows) = sample(&mut table)?;
    let (mut open, mut guessed) = (Vec::new(), Vec::new());
    // Beside a column of dates and times, `time` is how long a step took.
    if [Field::Duration, Field::Time].iter().all(|&field| format.mapping(field).columns.is_empty())
        && let Some(clock) = columns.iter().find(|it| it.has_clock_times())
        && let Some(short) = columns.iter().find(|it| it.has_short_times())
    {
        let is_named = columns.iter().any(|it| it.has_telling_name(Field::Duration));
        let (field, column) =
            if is_named { (Field::Time, clock) } else { (Field::Duration, short) };
        format.mapping_mut(field).columns.push(column.name.as_str().into());
        guessed.push(field);
    }
    for field in [Field::Duration, Field::Time] {
        let mapping = format.mapping_mut(field);
        let named = columns.iter().find(
            |it| matches!(&mapping.columns[..], [only] if it.name.eq_ignore_ascii_case(only)),
        );
        mapping.unit = named.and_then(Column::unit);
    }
    for field in Field::ALL {
        let is_free = |name: &&str| {
            !format.mapping(Field::Duration).columns.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let usual = usual_column(field, table.format())
            .filter(|name| table.has_column(name))
            .filter(is_free);
        let mapped = &format.mapping(field).columns;
        let names: Vec<_> = if mapped.is_empty() {
            usual.into_iter().collect()
        } else {
            mapped.iter().map(|it| &**it).collect()
        };
        columns.iter_mut().for_each(|it| {
            it.is_taken |= names.iter().any(|name| it.name.eq_ignore_ascii_case(name))
        });
        let is_settled = field == Field::Output && format.output_is_next
            || field == Field::Session && usual_column(field, table.format()) != Some(field.name());
        open.extend((names.is_empty() && !is_settled).then_some(field));
    }

    if format.mapping(Field::Time).columns.is_empty()
        && let Some(pair) = day_and_time(&columns)
    {
        for at in pair {
            format.mapping_mut(Field::Time).columns.push(columns[at].name.as_str().into());
            columns[at].is_taken = true;
        }
        guessed.push(Field::Time);
    }
    let mut take = |field: Field, least: f64, is_it: &dyn Fn(&Column) -> bool| {
        if !open.contains(&field) || guessed.contains(&field) {
            return;
        }
        let column =
            columns.iter_mut().find(|it| !it.is_taken && is_it(it) && it.fit(field) >= least);
        let Some(column) = column else { return };
        let unit = column.unit().filter(|_| matches!(field, Field::Duration | Field::Time));
        *format.mapping_mut(field) = Mapping { columns: vec![column.name.as_str().into()], unit };
        column.is_taken = true;
        guessed.push(field);
    };
    take(Field::Lifecycle, 1.0, &|_| true);

    for least in TOLERANCES {
        for field in Field::ALL {
            for synonym in synonyms(field).iter().chain([&field.name()]) {
                take(field, least, &|column| column.is_called(field, synonym));
            }
        }
    }
    // Times that differ from step to step tell more than days, whatever their names.
    take(Field::Time, 1.0, &|it| it.has_clock_times() && 2 * it.values.len() > rows);
    for name in ["epoch", "startedat", "createdat", "date", "startdate"] {
        take(Field::Time, TOLERANCES[0], &|it| {
            it.is_called(Field::Time, name)
                && (!it.is_numeric() || it.is_mostly(|value| value.len() >= EPOCH_DIGITS))
        });
    }
    for least in [1.0, TOLERANCES[0]] {
        take(Field::Time, least, &|column| !column.is_numeric() || column.is_mostly(is_day));
    }
    take(Field::Input, 1.0, &|it| {
        (2..=MAX_INPUTS.min(rows / 2)).contains(&it.values.len()) && !it.is_numeric()
    });
    take(Field::Session, 1.0, &|column| (rows / 100 + 2..=rows / 2).contains(&column.values.len()));

    // A route means little without its method.
    let method = columns.iter().find(|it| !it.is_taken && it.is_called(Field::Input, "method"));
    if let Some(method) = method.filter(|_| guessed.contains(&Field::Input)) {
        format.mapping_mut(Field::Input).columns.insert(0, method.name.as_str().into());
    }
    // It is written out, so that a later log that lacks it is an error and not one long session.
    let (has_names, session) = (
        matches!(table.format(), Format::Delimited(_) | Format::JsonLines),
        format.mapping_mut(Field::Session),
    );
    if has_names && session.columns.is_empty() && table.has_column(Field::Session.name()) {
        session.columns.push(Field::Session.name().into());
    }
    format.output_is_next |= open.contains(&Field::Output) && !guessed.contains(&Field::Output);
    Ok((format, guessed))
}

fn sample(table: &mut Table) -> Result<(Vec<Column>, usize), Error> {
    let names: Vec<_> = table.columns().take(MAX_COLUMNS).map(str::to_owned).collect();
    let mut columns = Vec::new();
    for name in names {
        let Ok(Some(place)) = table.select(&name) else { continue };
        columns.push((
            place,
            Column {
                name,
                values: FxHashMap::default(),
                empty_cells: 0,
                falls: 0,
                last: 0,
                is_taken: false,
            },
        ));
    }
    let mut rows = 0;
    table.read(|row| {
        for (place, column) in &mut columns {
            match row.cell(*place) {
                [] => column.empty_cells += 1,
                value => {
                    *column.values.entry(value[..value.len().min(64)].to_vec()).or_default() += 1;
                    let number = plain_number(value, 1000, None).unwrap_or(0);
                    column.falls +=
                        usize::from(number < std::mem::replace(&mut column.last, number));
                }
            }
        }
        rows += 1;
        if rows < SAMPLE_ROWS { Ok(()) } else { Err(Halt::Enough) }
    })?;
    Ok((columns.into_iter().map(|(_, column)| column).collect(), rows))
}
