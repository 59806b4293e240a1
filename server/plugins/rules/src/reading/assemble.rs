//! The columns of a table to sets of `column=value` items.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use serde_json::Value;
use tacit_records::{DecimalMark, Error, Format};

use super::cells::{Cells, Lists, printable};
use super::checks::{check_header, check_marks, check_numbers, doubts};
use super::numbers::{Numbers, infinity, is_missing, is_number, is_numeric, mark_shown_by};
use super::sessions::sessions;
use super::{Reader, guess};
use crate::model::{
    Column, Cut, Item, Names, Observations, Rows, Schema, Treatment, column_of, folded,
    is_selected_by, is_version,
};

/// Numbers items whatever their letter case. Each keeps its first spelling.
#[derive(Default)]
struct Vocabulary {
    items: Names,
    folded: Names,
    text: String,
}

impl Vocabulary {
    fn item(&mut self, column: &str, value: &str) -> Item {
        self.text.clear();
        _ = write!(self.text, "{column}={value}");
        let item = self.folded.number(&folded(&self.text));
        if item as usize == self.items.len() {
            self.items.number(&self.text);
        }
        item
    }
}

pub(super) fn table(mut reader: Reader) -> Result<Observations, Error> {
    check_header(&reader)?;
    let sessions = (!reader.session.is_empty()).then(|| sessions(&mut reader)).transpose()?;
    let are_numeric = Vec::from_iter(reader.columns.iter().map(is_numeric));
    let mut doubts = doubts(&reader, &are_numeric);
    let named = FxHashSet::from_iter(reader.plan.items.iter().map(|item| folded(item)));
    let has_number =
        |item: &&String| item.rsplit_once('=').is_some_and(|(_, value)| is_number(value));
    let with_numbers =
        FxHashSet::from_iter(named.iter().filter(has_number).flat_map(|item| column_of(item)));
    let marks = Vec::from_iter(
        reader
            .columns
            .iter()
            .zip(&are_numeric)
            .map(|(cells, is_numeric)| is_numeric.then(|| mark_shown_by(cells))?),
    );
    // `2.1` may be a version, and between commas `38,40` may be a list.
    let is_telling = |(cells, mark): &(&Cells, &Option<DecimalMark>)| match mark {
        Some(DecimalMark::Comma) => reader.has_semicolons(),
        Some(DecimalMark::Point) => !is_version(&cells.key),
        None => false,
    };
    let shared_mark =
        reader.columns.iter().zip(&marks).find(is_telling).and_then(|(_, mark)| *mark);
    let shows_comma = reader
        .columns
        .iter()
        .zip(&marks)
        .any(|(cells, mark)| *mark == Some(DecimalMark::Comma) && !reader.ignores(&cells.key))
        && matches!(reader.format, Some(Format::Delimited(b'\t' | b'|')));
    let (mut vocabulary, mut columns, mut meanings) =
        (Vocabulary::default(), Vec::new(), Vec::new());
    for index in 0..reader.columns.len() {
        let cells = &reader.columns[index];
        let said = treatment_said(&reader, cells);
        // Spreadsheets take semicolons just where the comma is decimal.
        let by_delimiter = || {
            (reader.has_semicolons() && cells.values.iter().any(|it| it.contains(',')))
                .then_some(DecimalMark::Comma)
        };
        let mark = || {
            marks[index]
                .or(shared_mark)
                .or_else(by_delimiter)
                .filter(|_| !reader.has_mixed_delimiters)
        };
        // The rules' word counts, since a few rows may not show what a column is.
        let is_said_numeric =
            matches!(said, Some(Treatment::Cut(_))) || with_numbers.contains(&*cells.key);
        let numbers = (cells.is_read && (are_numeric[index] || is_said_numeric))
            .then(|| Numbers::new(cells, mark()));
        let treatment = said.unwrap_or_else(|| {
            let is_wanted = reader
                .plan
                .schema
                .roles
                .names()
                .any(|name| is_selected_by(&folded(name), &cells.key));
            if reader.plan.guesses {
                guess::treatment(cells, numbers.as_ref(), index == 0, is_wanted)
            } else {
                Treatment::Kept
            }
        });
        let cut = if let Treatment::Cut(cut) = treatment { Some(cut) } else { None };
        let is_named = |text: &str| {
            !named.is_empty() && named.contains(&folded(&format!("{}={text}", cells.name)))
        };
        if let Some(numbers) = numbers.as_ref().filter(|_| cut.is_some()) {
            doubts.extend(check_numbers(
                &reader,
                cells,
                numbers,
                (are_numeric[index], &is_named),
                shows_comma,
            )?);
        } else if let Some(numbers) =
            numbers.as_ref().filter(|_| with_numbers.contains(&*cells.key))
        {
            check_marks(&reader, cells, numbers, &|text| text.contains(',') && !is_named(text))?;
        }
        if matches!(treatment, Treatment::Kept | Treatment::Cut(_)) {
            meanings
                .push((index, meaning(cells, numbers.as_ref(), cut, &is_named, &mut vocabulary)));
        }
        columns.push(Column {
            name: cells.name.clone(),
            treatment,
            is_guessed: said.is_none(),
            is_numeric: are_numeric[index],
        });
        // In a large table, its texts are most of the memory.
        reader.columns[index].values = Names::default();
    }

    let meanings = Vec::from_iter(
        meanings.into_iter().map(|(index, meaning)| (&reader.columns[index].rows, meaning)),
    );
    let mut lists = Lists::default();
    lists.items = vocabulary.items;
    let items_of = |row: usize| {
        meanings
            .iter()
            .flat_map(move |(values, meaning)| meaning.get(values[row] as usize))
            .copied()
    };
    let places = match &sessions {
        Some((_, members)) => {
            members.iter().for_each(|rows| {
                lists.push_items(rows.iter().flat_map(|&row| items_of(row as usize)))
            });
            members.iter().map(|rows| reader.places[rows[0] as usize]).collect()
        }
        None => {
            lists.rows.cells.reserve(reader.places.len() * meanings.len());
            (0..reader.places.len()).for_each(|row| lists.push_items(items_of(row)));
            reader.places
        }
    };
    let Lists { items, rows, .. } = lists;
    let (sessions, header_line) = (sessions.map(|(names, _)| names), reader.header_line);
    Ok(Observations {
        items,
        folded: Some(vocabulary.folded),
        rows,
        places,
        sessions,
        columns,
        header_line,
        doubts,
    })
}

fn treatment_said(reader: &Reader, cells: &Cells) -> Option<Treatment> {
    let Schema { cuts, keep, .. } = &reader.plan.schema;
    let is_it = |name: &String| folded(name) == cells.key;
    if reader.session.iter().any(is_it) {
        Some(Treatment::Session)
    } else if !cells.is_read {
        Some(Treatment::Ignored)
    } else {
        let cut = cuts.iter().find(|(name, _)| is_it(name)).map(|(_, cut)| Treatment::Cut(*cut));
        cut.or(keep.iter().any(is_it).then_some(Treatment::Kept))
    }
}

/// For each value of a column, its items. One that a rule names stays as it is.
/// A JSON array gives one for each element.
fn meaning(
    cells: &Cells,
    numbers: Option<&Numbers<'_>>,
    cut: Option<Cut>,
    is_named: &dyn Fn(&str) -> bool,
    vocabulary: &mut Vocabulary,
) -> Rows {
    let (mut meaning, mut sides) = (Rows::default(), [None; 2]);
    let mut item = |value: &str| vocabulary.item(&cells.name, value);
    for (value, text) in (0..).zip(cells.values.iter()) {
        match (numbers.map(|numbers| (numbers, numbers.of(value))), cut) {
            (Some((_, Some(number))), Some(cut)) => {
                let side = cut.side_of(number);
                meaning.push([*sides[side].get_or_insert_with(|| item(Cut::SIDES[side]))]);
            }
            (Some(_), Some(cut))
                if let Some(end) = infinity(text)
                    && !is_named(text) =>
            {
                meaning.push([item(Cut::SIDES[cut.side_of(end)])]);
            }
            (Some((numbers, Some(_))), _) if !is_named(text) => {
                meaning.push([item(&numbers.spelling(value))])
            }
            (Some(_), _) if is_missing(text) && !is_named(text) => meaning.end_row(),
            _ => meaning.push(elements(text).iter().filter(|it| !it.is_empty()).map(|it| item(it))),
        }
    }
    meaning
}

fn elements(text: &str) -> Vec<Cow<'_, str>> {
    let Some(Ok(array)) = text
        .starts_with('[')
        .then(|| serde_json::from_str::<Vec<Value>>(&text.replace(['␊', '␉', '␍'], " ")))
    else {
        return vec![text.into()];
    };
    let element = |value| match value {
        Value::Null => "".into(),
        Value::String(text) => printable(&text).into_owned().into(),
        other => printable(&other.to_string()).into_owned().into(),
    };
    array.into_iter().map(element).collect()
}

/// Lists have no columns, but their items may be written as if they had.
pub(super) fn lists(Reader { plan, mut lists, places, .. }: Reader) -> Observations {
    if !plan.schema.cuts.is_empty() {
        let old = std::mem::take(&mut lists);
        let side = |item: &str| {
            let (column, value) = item.rsplit_once('=')?;
            let (_, cut) = plan.schema.cuts.iter().find(|(name, _)| name == column)?;
            Some(format!("{column}={}", Cut::SIDES[cut.side_of(value.parse::<Cut>().ok()?.0)]))
        };
        let new = Vec::from_iter(
            old.items.iter().map(|item| lists.items.number(side(item).as_deref().unwrap_or(item))),
        );
        old.rows
            .iter()
            .for_each(|row| lists.push_items(row.iter().map(|&item| new[item as usize])));
    }
    Observations { items: lists.items, rows: lists.rows, places, ..Observations::default() }
}
