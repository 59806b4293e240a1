//! What in a table is likely to be misread.

use tacit_records::Error;

use super::Reader;
use super::cells::Cells;
use super::numbers::{Numbers, is_missing, is_neutral, is_number, is_too_wide};
use crate::model::Place;

pub(super) fn check_header(reader: &Reader) -> Result<(), Error> {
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
pub(super) fn doubts(reader: &Reader, are_numeric: &[bool]) -> Vec<(Place, String)> {
    let numeric = reader.columns.iter().zip(are_numeric).filter(|(_, is_numeric)| **is_numeric);
    let mut firsts =
        numeric.map(|(cells, _)| cells.text(0)).filter(|text| !is_neutral(text)).peekable();
    let lacks_numbers = firsts.peek().is_some() && firsts.all(|text| !is_number(text));
    let heading = (reader.header_line.is_some() && (lacks_numbers || is_first_row_alone(reader)))
        .then(|| {
            let doubt = "this row looks like units or the header, but counts as an observation; \
                     if it is none, delete it or the title above it";
            (reader.places[0], doubt.to_owned())
        });
    let others = [(reader.total, "a total"), (reader.remark, "a title or a footnote")];
    let others = others.into_iter().filter_map(|(place, kind)| {
        let doubt = format!(
            "this row looks like {kind}, but counts as an observation; delete it if it is none"
        );
        Some((place?, doubt))
    });
    heading.into_iter().chain(others).collect()
}

/// Whether no value of the first row comes again, though several columns have few values.
fn is_first_row_alone(reader: &Reader) -> bool {
    let mut columns = reader.columns.iter().filter(|cells| cells.is_read);
    let has_few_values = |cells: &&Cells| 10 * cells.values.len() < cells.rows.len();
    columns.clone().filter(has_few_values).count() > 1
        && columns.all(|cells| !cells.rows[1..].contains(&cells.rows[0]))
}

/// Of a column that is cut. A few cells that only look like numbers give a doubt, and many an error.
/// `shows_comma` if another column has what may be a decimal comma.
pub(super) fn check_numbers(
    reader: &Reader,
    cells: &Cells,
    numbers: &Numbers<'_>,
    (is_numeric, is_named): (bool, &dyn Fn(&str) -> bool),
    shows_comma: bool,
) -> Result<Option<(Place, String)>, Error> {
    // Beside semicolons or decimal commas, a point is as likely to stand between thousands.
    let doubts_points = reader.has_semicolons() || reader.has_mixed_delimiters || shows_comma;
    check_marks(reader, cells, numbers, &|text| {
        text.contains(',') || doubts_points && text.contains('.')
    })?;
    let is_unread = |&value: &u32| {
        let text = || cells.values.get(value);
        numbers.of(value).is_none()
            && (text().contains(|it: char| it.is_ascii_digit()) || is_too_wide(text()))
            && !is_missing(text())
            && !is_named(text())
    };
    match cells.rows.iter().position(is_unread) {
        Some(row) if is_numeric => Ok(Some((
            reader.places[row],
            about(cells, row, "is not a number, so it is neither low nor high"),
        ))),
        Some(row) => Err(reader.fault_at(
            row,
            about(cells, row, "is not a number, so it cannot be cut; write it with no unit"),
        )),
        None => Ok(None),
    }
}

/// Refuses a number that `has_mark`, unless something shows what that mark is.
pub(super) fn check_marks(
    reader: &Reader,
    cells: &Cells,
    numbers: &Numbers<'_>,
    has_mark: &dyn Fn(&str) -> bool,
) -> Result<(), Error> {
    let Some(row) = numbers.doubtful_row(has_mark) else { return Ok(()) };
    let mark = if cells.text(row).contains(',') { "comma" } else { "point" };
    let problem = format!("may have a decimal {mark} or one between thousands; write it without");
    Err(reader.fault_at(row, about(cells, row, &problem)))
}

fn about(cells: &Cells, row: usize, problem: &str) -> String {
    format!("`{}` in the column `{}` {problem}", cells.text(row), cells.name)
}
