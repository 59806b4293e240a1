//! The columns of a table to sets of `column=value` items.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;
use tacit_engine::wording;
use tacit_records::{DecimalMark, Error};

use super::cells::{Cells, Lists, printable};
use super::numbers::{Numbers, is_missing, is_number, is_numeric, mark_shown_by};
use super::{Reader, guess};
use crate::model::{
    Column, Cut, Item, Names, Observations, Place, Rows, Schema, Treatment, folded, is_selected_by,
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
    let doubts = doubts(&reader, &are_numeric);
    let marks = Vec::from_iter(
        reader
            .columns
            .iter()
            .zip(&are_numeric)
            .map(|(cells, is_numeric)| is_numeric.then(|| mark_shown_by(cells))?),
    );
    let (mut vocabulary, mut columns, mut meanings) =
        (Vocabulary::default(), Vec::new(), Vec::new());
    for index in 0..reader.columns.len() {
        let cells = &reader.columns[index];
        let said = treatment_said(&reader, cells);
        // Spreadsheets take semicolons just where the comma is decimal.
        let by_delimiter = || {
            (reader.has_semicolons && cells.values.iter().any(|it| it.contains(',')))
                .then_some(DecimalMark::Comma)
        };
        let mark =
            || marks[index].or_else(|| marks.iter().find_map(|&mark| mark)).or_else(by_delimiter);
        let numbers = (are_numeric[index] || matches!(said, Some(Treatment::Cut(_))))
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
        if let Some(row) =
            numbers.as_ref().filter(|_| cut.is_some()).and_then(Numbers::doubtful_row)
        {
            let cause = format!(
                "`{}` in the column `{}` may have a decimal comma or one between thousands; write it without",
                cells.text(row),
                cells.name
            );
            return Err(reader.fault_at(row, cause));
        }
        if matches!(treatment, Treatment::Kept | Treatment::Cut(_)) {
            meanings.push((index, meaning(cells, numbers.as_ref(), cut, &mut vocabulary)));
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

fn check_header(reader: &Reader) -> Result<(), Error> {
    let columns = reader.columns.iter().filter(|cells| cells.is_read);
    let values = columns.clone().filter(|cells| cells.values.find(cells.name.as_bytes()).is_some());
    if reader.header_line.is_some() && values.count() > (columns.count() / 2).max(1) {
        let cause = format!(
            "this is a row like the others, and no header; add a line that names the columns\n{}",
            super::RAGGED_HINT
        );
        return Err(reader.fault_in_header(cause));
    }
    Ok(())
}

/// Spreadsheets have such rows, but an observation may look the same, so they are only pointed out.
fn doubts(reader: &Reader, are_numeric: &[bool]) -> Vec<(Place, &'static str)> {
    let numeric = reader.columns.iter().zip(are_numeric).filter(|(_, is_numeric)| **is_numeric);
    let mut firsts =
        numeric.map(|(cells, _)| cells.text(0)).filter(|text| !is_missing(text)).peekable();
    let has_units = reader.header_line.is_some()
        && firsts.peek().is_some()
        && firsts.all(|text| !is_number(text));
    let units = has_units.then_some((reader.places[0], "units"));
    units.into_iter().chain(reader.total.map(|place| (place, "a total"))).collect()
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

/// For each value of a column, its items. A JSON array gives one for each element.
fn meaning(
    cells: &Cells,
    numbers: Option<&Numbers<'_>>,
    cut: Option<Cut>,
    vocabulary: &mut Vocabulary,
) -> Rows {
    let (mut meaning, mut sides) = (Rows::default(), [None; 2]);
    let mut item = |value: &str| vocabulary.item(&cells.name, value);
    for (value, text) in (0..).zip(cells.values.iter()) {
        match (numbers, cut.zip(numbers.and_then(|numbers| numbers.of(value)))) {
            (_, Some((cut, number))) => {
                let side = cut.side_of(number);
                meaning.push([*sides[side].get_or_insert_with(|| item(Cut::SIDES[side]))]);
            }
            (Some(_), _) if is_missing(text) => meaning.end_row(),
            (Some(numbers), _) => meaning.push([item(&numbers.spelling(value))]),
            (None, _) => {
                meaning.push(elements(text).iter().filter(|it| !it.is_empty()).map(|it| item(it)))
            }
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

/// The name and the rows of each session. With a window, the rows of all but those that were active
/// last are dropped first.
fn sessions(reader: &mut Reader) -> Result<(Names, Rows), Error> {
    let find = |name: &String| {
        reader.columns.iter().find(|cells| cells.key == folded(name)).ok_or_else(|| {
            let columns = wording::list(
                reader.columns.iter().map(|cells| format!("`{}`", cells.name)),
                "and",
            );
            reader
                .fault_in_header(format!("there is no column `{name}`; the columns are {columns}"))
        })
    };
    let keys: Vec<_> = reader.session.iter().map(find).collect::<Result<_, _>>()?;
    let (mut names, mut of_row) = (Names::default(), Vec::new());
    for row in 0..reader.places.len() {
        // A cell has no control character, so no two sessions can come to one name.
        let name = Vec::from_iter(keys.iter().map(|cells| cells.text(row))).join("\t");
        if name.trim().is_empty() {
            return Err(
                reader.fault_at(row, format!("this row has no session in `{}`", keys[0].name))
            );
        }
        of_row.push(names.number(&name) as usize);
    }
    if let Some(window) =
        reader.plan.schema.window.map(usize::from).filter(|&window| window < names.len())
    {
        let (mut is_latest, mut count) = (vec![false; names.len()], 0);
        for &session in of_row.iter().rev() {
            if count < window && !std::mem::replace(&mut is_latest[session], true) {
                count += 1;
            }
        }
        reader.retain(|row| is_latest[of_row[row]]);
        return sessions(reader);
    }
    let mut order = Vec::from_iter(0..of_row.len() as u32);
    order.sort_by_key(|&row| of_row[row as usize]);
    Ok((names, order.chunk_by(|&a, &b| of_row[a as usize] == of_row[b as usize]).collect()))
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
