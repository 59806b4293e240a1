//! A first `log` block for a file, from the names of its columns and what they hold.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tacit_records::{Clock, Error, Halt, Source, Table, TimeError, nanoseconds_in, parse_duration};

use super::columns::{expected, usual_column};
use super::lifecycle::Phase;
use crate::model::{Field, LogFormat, Mapping};

const SAMPLE_ROWS: usize = 20_000;
const MAX_COLUMNS: usize = 256;
/// With more values than this, a column is not taken for the input without a telling name.
const MAX_INPUTS: usize = 200;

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
        Field::Lifecycle => &[],
    }
}

struct Column {
    name: String,
    values: FxHashSet<Vec<u8>>,
    is_full: bool,
    is_taken: bool,
}

impl Column {
    fn all(&self, is_so: impl FnMut(&Vec<u8>) -> bool) -> bool {
        !self.values.is_empty() && self.values.iter().all(is_so)
    }

    fn is_numeric(&self) -> bool {
        self.all(|value| parse_duration(value, 1, None).is_ok())
    }

    /// Its name without a unit at the end, as in `latency_ms`, and that unit.
    fn stem_and_unit(&self) -> (&str, Option<&'static str>) {
        let name = self.name.trim_end_matches([')', ']']);
        let start = name.rfind(|it: char| !it.is_lowercase()).unwrap_or(0);
        let scale =
            nanoseconds_in(name[start..].trim_start_matches(|it: char| !it.is_alphabetic()));
        let unit =
            ["ns", "us", "ms", "s", "min", "h"].into_iter().find(|it| nanoseconds_in(it) == scale);
        if unit.is_some() { (&name[..start], unit) } else { (name, None) }
    }

    fn is_called(&self, field: Field, synonym: &str) -> bool {
        let name = if matches!(field, Field::Duration | Field::Time) {
            self.stem_and_unit().0
        } else {
            &self.name
        };
        let letters = |name: &str| name.replace(|it: char| !it.is_alphabetic(), "").to_lowercase();
        letters(name) == synonym
            || name.rsplit_once('.').is_some_and(|(_, last)| letters(last) == synonym)
    }

    fn can_hold(&self, field: Field) -> bool {
        match field {
            Field::Session | Field::Input => self.is_full,
            Field::Duration => {
                self.all(|value| parse_duration(value, 1, None).is_ok() || value.contains(&b','))
            }
            Field::Time => {
                let mut clock = Clock::default();
                self.is_full
                    && self.all(|value| !matches!(clock.parse(value), Err(TimeError::Invalid(_))))
            }
            Field::Lifecycle => {
                let has =
                    |phase| self.values.iter().any(|value| Phase::of(value) == Ok(Some(phase)));
                self.all(|value| Phase::of(value).is_ok())
                    && has(Phase::Start)
                    && has(Phase::Complete)
            }
            Field::Output | Field::User => !self.values.is_empty(),
        }
    }
}

/// Fills in what `format` leaves open, and says which fields it has guessed.
pub fn guess_format(
    source: &Source,
    mut format: LogFormat,
) -> Result<(LogFormat, Vec<Field>), Error> {
    let mut table = Table::open(source, &expected(&format), Arc::default())?;
    let (mut columns, rows) = sample(&mut table)?;
    let mut open = Vec::new();
    for field in Field::ALL {
        let usual = usual_column(field, table.format()).filter(|name| table.has_column(name));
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

    let mut guessed = Vec::new();
    let mut take = |field: Field, is_it: &dyn Fn(&Column) -> bool| {
        let column = columns.iter_mut().find(|it| !it.is_taken && is_it(it) && it.can_hold(field));
        let Some(column) = column.filter(|_| open.contains(&field) && !guessed.contains(&field))
        else {
            return;
        };
        let has_unit = matches!(field, Field::Duration | Field::Time) && column.is_numeric();
        let unit = column.stem_and_unit().1.filter(|_| has_unit).map(Box::from);
        *format.mapping_mut(field) = Mapping { columns: vec![column.name.as_str().into()], unit };
        column.is_taken = true;
        guessed.push(field);
    };
    take(Field::Lifecycle, &|_| true);
    for field in Field::ALL {
        for synonym in synonyms(field).iter().chain([&field.name()]) {
            take(field, &|column| column.is_called(field, synonym));
        }
    }
    take(Field::Time, &|column| !column.is_numeric());
    take(Field::Input, &|it| {
        (2..=MAX_INPUTS.min(rows / 2)).contains(&it.values.len()) && !it.is_numeric()
    });
    take(Field::Session, &|column| (rows / 100 + 2..=rows / 2).contains(&column.values.len()));

    // A route means little without its method.
    let method = columns.iter().find(|it| !it.is_taken && it.is_called(Field::Input, "method"));
    if let Some(method) = method.filter(|_| guessed.contains(&Field::Input)) {
        format.mapping_mut(Field::Input).columns.insert(0, method.name.as_str().into());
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
            Column { name, values: FxHashSet::default(), is_full: true, is_taken: false },
        ));
    }
    let mut rows = 0;
    table.read(|row| {
        for (place, column) in &mut columns {
            match row.cell(*place) {
                [] => column.is_full = false,
                value => _ = column.values.insert(value[..value.len().min(64)].to_vec()),
            }
        }
        rows += 1;
        if rows < SAMPLE_ROWS { Ok(()) } else { Err(Halt::Enough) }
    })?;
    Ok((columns.into_iter().map(|(_, column)| column).collect(), rows))
}
