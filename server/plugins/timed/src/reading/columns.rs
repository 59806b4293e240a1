//! Which columns of one file hold which fields.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tacit_engine::names;
use tacit_records::{Error, Format, Row, Source, Table, nanoseconds_in};

use crate::model::{Field, LogFormat, Mapping};

/// The cells of one field.
#[derive(Default)]
pub(super) struct Cells {
    places: Vec<usize>,
    /// As messages call it.
    pub(super) name: String,
    /// Whether the file is known to have it. In a format with no header, any record still may.
    pub(super) is_known: bool,
}

impl Cells {
    pub(super) fn exist(&self) -> bool {
        !self.places.is_empty()
    }

    /// Those that are not empty, joined with a space.
    #[inline(always)]
    pub(super) fn text<'a>(&self, row: Row<'a>, joined: &'a mut Vec<u8>) -> &'a [u8] {
        match *self.places {
            [] => &[],
            [only] => row.cell(only),
            _ => self.join(row, joined),
        }
    }

    fn join<'a>(&self, row: Row<'_>, joined: &'a mut Vec<u8>) -> &'a [u8] {
        joined.clear();
        for cell in self.places.iter().map(|&at| row.cell(at)).filter(|it| !it.is_empty()) {
            joined.extend_from_slice(cell);
            joined.push(b' ');
        }
        joined.trim_ascii_end()
    }
}

pub(super) struct Columns {
    fields: [Cells; Field::ALL.len()],
    /// Those of the format, in its order. In JSON that begins with no sessions, one more then
    /// holds back a row that has one, which costs other logs nothing.
    filters: Vec<(usize, Box<str>)>,
    /// Those that were asked for by name and have not been seen yet, with the error for that.
    unseen: Vec<(usize, Error)>,
    /// Whether each XES trace is a session.
    pub(super) follows_traces: bool,
}

pub(super) fn open(
    source: &Source,
    format: &LogFormat,
    consumed: Arc<AtomicU64>,
) -> Result<(Table, Columns), Error> {
    let mut table = Table::open(source, &expected(format), consumed)?;
    let columns = Columns::find(format, &mut table)?;
    Ok((table, columns))
}

/// The names that a header is likely to have.
pub(super) fn expected(format: &LogFormat) -> Vec<&str> {
    let mapped = format.mappings.iter().flat_map(|mapping| &mapping.columns);
    let named = mapped.chain(format.filters.iter().map(|(column, _)| column));
    named.map(|name| &**name).chain(Field::ALL.map(Field::name)).collect()
}

/// A name without its marks, in lower case.
pub(super) fn letters(name: &str) -> String {
    name.replace(|it: char| !it.is_alphabetic(), "").to_lowercase()
}

/// A column's name without a unit at the end, as in `latency_ms`, and that unit.
pub(super) fn stem_and_unit(name: &str) -> (&str, Option<&'static str>) {
    let name = name.trim_end_matches([')', ']']);
    let has_humps = name.contains(char::is_lowercase);
    let start =
        name.rfind(|it: char| !it.is_alphabetic() || has_humps && it.is_uppercase()).unwrap_or(0);
    let scale = nanoseconds_in(name[start..].trim_start_matches(|it: char| !it.is_alphabetic()));
    let unit =
        ["ns", "us", "ms", "s", "min", "h", "d"].into_iter().find(|it| nanoseconds_in(it) == scale);
    if unit.is_some() { (&name[..start], unit) } else { (name, None) }
}

/// For a column whose name has another unit than the one that it would be read in.
pub(super) fn unit_error(field: Field, format: &LogFormat, table: &Table) -> Option<Error> {
    let Mapping { columns, unit: None } = format.mapping(field) else { return None };
    let [column] = &columns[..] else { return None };
    let unit = stem_and_unit(column).1.filter(|&unit| unit != "ms")?;
    let cause = format!(
        "`{column}` seems to be in `{unit}`, and the default unit is `ms`\n\
         Write the right one after it in the `{}` line of the `log` block.",
        field.name()
    );
    Some(Error { cause, ..table.missing_column("") })
}

pub(super) fn usual_column(field: Field, format: Format) -> Option<&'static str> {
    match (field, format) {
        (Field::Session, Format::Xes) => Some("case:concept:name"),
        (Field::Input, Format::Xes) => Some("concept:name"),
        (Field::Time, Format::Xes) => Some("time:timestamp"),
        (Field::Lifecycle, Format::Xes) => Some("lifecycle:transition"),
        (Field::Lifecycle, _) => None,
        _ => Some(field.name()),
    }
}

impl Columns {
    fn find(format: &LogFormat, table: &mut Table) -> Result<Self, Error> {
        let follows_traces =
            table.format() == Format::Xes && format.mapping(Field::Session).columns.is_empty();
        let (fields, filters, unseen) = Default::default();
        let mut columns = Self { fields, filters, unseen, follows_traces };
        for field in Field::ALL {
            columns.fields[field as usize] = columns.cells(field, format, table)?;
        }
        for (name, value) in &format.filters {
            let place = columns.require(name, table)?;
            columns.filters.push((place, value.clone()));
        }
        if table.format() == Format::JsonLines && !columns.of(Field::Session).exist() {
            let place = table.select(Field::Session.name())?;
            columns.filters.extend(place.map(|place| (place, Box::default())));
        }
        Ok(columns)
    }

    fn cells(
        &mut self,
        field: Field,
        format: &LogFormat,
        table: &mut Table,
    ) -> Result<Cells, Error> {
        let mapped = &format.mapping(field).columns;
        if !mapped.is_empty() {
            let places =
                mapped.iter().map(|name| self.require(name, table)).collect::<Result<_, _>>()?;
            return Ok(Cells { places, name: mapped.join("`, `"), is_known: true });
        }
        let Some(name) = usual_column(field, table.format()) else { return Ok(Cells::default()) };
        let is_needed = field == Field::Input || field == Field::Time && format.timeout.is_some();
        let is_named_for = |other: Field| {
            format.mapping(other).columns.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        if field == Field::Time && is_named_for(Field::Duration)
            || field == Field::Duration && is_named_for(Field::Time)
        {
            let cause = format!("`timeout` needs a time, and `{name}` holds durations");
            let error = Error { cause, ..table.missing_column(name) };
            return if is_needed { Err(advised(error, field)) } else { Ok(Cells::default()) };
        }
        let is_known = is_needed || table.has_column(name);
        // Taking the file for one session would join them all.
        let is_like_it = |column: &str| {
            ["session", "sessionid"].contains(&&*letters(column))
                && !expected(format).contains(&column)
        };
        if field == Field::Session
            && !is_known
            && name == field.name()
            && table.columns().any(is_like_it)
        {
            return Err(advised(table.missing_column(name), field));
        }
        let place = match field {
            _ if is_needed => {
                let place = self.require(name, table).map_err(|error| advised(error, field));
                self.unseen.iter_mut().filter(|(at, _)| Ok(at) == place.as_ref()).for_each(
                    |(_, error)| {
                        *error = advised(error.clone(), field);
                    },
                );
                Some(place?)
            }
            Field::Output if format.output_is_next => None,
            // These decide what the sessions are, so they cannot begin half way.
            Field::Session | Field::Time if !is_known => None,
            _ => table.select(name)?,
        };
        Ok(Cells { places: place.into_iter().collect(), name: name.to_owned(), is_known })
    }

    fn require(&mut self, name: &str, table: &mut Table) -> Result<usize, Error> {
        let place = table.select(name)?.ok_or_else(|| table.missing_column(name))?;
        if !table.has_column(name) {
            self.unseen.push((place, table.missing_column(name)));
        }
        Ok(place)
    }

    #[inline]
    pub(super) fn of(&self, field: Field) -> &Cells {
        &self.fields[field as usize]
    }

    /// Whether a row passes the filters.
    #[inline]
    pub(super) fn admit(&mut self, row: Row<'_>) -> bool {
        if !self.unseen.is_empty() {
            self.unseen.retain(|(place, _)| row.cell(*place).is_empty());
        }
        self.filters.iter().all(|(place, value)| spells(row.cell(*place), value))
    }

    /// The first filter that a row fails, and its cell there.
    pub(super) fn failed_filter<'a>(&self, row: Row<'a>) -> Option<(usize, &'a [u8])> {
        let cells = self.filters.iter().map(|(place, value)| (row.cell(*place), value));
        cells
            .enumerate()
            .find_map(|(index, (cell, value))| (!spells(cell, value)).then_some((index, cell)))
    }

    /// The error for a column that no row so far has had, of one field or of any.
    pub(super) fn missing(&self, field: Option<Field>) -> Option<Error> {
        let is_meant =
            |place: &usize| field.is_none_or(|field| self.of(field).places.contains(place));
        self.unseen.iter().find(|(place, _)| is_meant(place)).map(|(_, error)| error.clone())
    }
}

#[inline]
fn spells(cell: &[u8], value: &str) -> bool {
    cell == value.as_bytes()
        || !value.is_ascii() && names::composed(String::from_utf8_lossy(cell)) == value
}

fn advised(error: Error, field: Field) -> Error {
    let advice = format!("Name the right one in a `log` block: `{} COLUMN`.", field.name());
    Error { cause: format!("{}\n{advice}", error.cause), ..error }
}
