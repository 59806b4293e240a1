//! Columns of numbers.

use std::borrow::Cow;
use std::cell::OnceCell;

use tacit_records::{Decimal, DecimalMark};

use super::cells::Cells;
use crate::model::{Cut, folded};

/// What stands for no value among numbers. Among words, each could be one.
const MISSING: [&str; 12] =
    ["", "unknown", "missing", "na", "n/a", "nan", "null", "none", "nil", "?", "-", "."];

pub fn is_missing(text: &str) -> bool {
    let is_formula_error = text.starts_with('#')
        && !text[1..].starts_with(|it: char| it.is_ascii_digit() || it == '#');
    is_formula_error || MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing))
}

/// What a spreadsheet shows of a number that does not fit its cell.
pub fn is_too_wide(text: &str) -> bool {
    text.starts_with("##")
}

/// Such as `inf` or `-Infinity`, which is on one side of any cut.
pub fn infinity(text: &str) -> Option<f64> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_infinite() && !text.ends_with(char::is_numeric))
}

/// Whether a cell may stand among numbers without being one.
pub fn is_neutral(text: &str) -> bool {
    is_missing(text) || is_too_wide(text) || infinity(text).is_some()
}

fn is_sign(character: char) -> bool {
    matches!(character, '%' | '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | ' ' | '\u{a0}')
}

/// Without a currency sign or `%`. Spreadsheets write a negative amount as `-$5` or `($5)`.
fn bare(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(is_sign);
    let bracketed = text.strip_circumfix('(', ')');
    match bracketed.or(text.strip_prefix(['-', '−']).filter(|it| it.starts_with(is_sign))) {
        Some(amount) => format!("-{}", amount.trim_matches(is_sign)).into(),
        None => text.into(),
    }
}

/// `None` also for `1,234` in a column that has no mark.
fn number(text: &str, mark: Option<DecimalMark>) -> Option<f64> {
    let plain =
        text.parse().ok().filter(|_| mark != Some(DecimalMark::Comma) || !text.contains('.'));
    let any = || {
        let plain = folded(text);
        let text = &*bare(&plain);
        Decimal::parse(text, mark).ok()?;
        let is_comma = DecimalMark::shown_by(text.as_bytes()).or(mark) == Some(DecimalMark::Comma);
        let kept = text.chars().filter_map(|character| match character {
            ',' | '.' => ((character == ',') == is_comma).then_some('.'),
            '−' => Some('-'),
            _ => (character.is_ascii_alphanumeric() || character == '-').then_some(character),
        });
        String::from_iter(kept).parse().ok()
    };
    plain.or_else(any).filter(|number: &f64| number.is_finite())
}

pub fn is_number(text: &str) -> bool {
    number(text, Some(DecimalMark::Point)).is_some()
}

/// Whether nine in ten of the cells that have a value are numbers.
pub fn is_numeric(cells: &Cells) -> bool {
    let (mut numbers, mut others) = (0, 0);
    // So many tell as much as all.
    for &value in
        cells.rows.iter().filter(|&&value| value != 0).step_by(1 + cells.rows.len() / 4096)
    {
        match cells.values.get(value) {
            text if is_neutral(text) => {}
            text if is_number(text) => numbers += 1,
            _ => others += 1,
        }
    }
    numbers > 0 && numbers >= 9 * others
}

pub fn mark_shown_by(cells: &Cells) -> Option<DecimalMark> {
    cells.values.iter().find_map(|text| {
        DecimalMark::shown_by(bare(text).as_bytes())
            .filter(|&mark| number(text, Some(mark)).is_some())
    })
}

/// The number that each value of a column is.
pub struct Numbers<'a> {
    cells: &'a Cells,
    mark: Option<DecimalMark>,
    /// Not a number where it is none.
    by_value: Vec<f64>,
    has_one_unit: OnceCell<bool>,
}

impl<'a> Numbers<'a> {
    pub fn new(cells: &'a Cells, mark: Option<DecimalMark>) -> Self {
        let read = |text| number(text, mark.or(Some(DecimalMark::Point))).unwrap_or(f64::NAN);
        Self {
            cells,
            mark,
            by_value: cells.values.iter().map(read).collect(),
            has_one_unit: OnceCell::new(),
        }
    }

    pub fn of(&self, value: u32) -> Option<f64> {
        Some(self.by_value[value as usize]).filter(|number| !number.is_nan())
    }

    pub fn in_order(&self) -> impl Iterator<Item = f64> + Clone {
        self.cells.rows.iter().filter_map(|&value| self.of(value))
    }

    /// The first row whose number has a mark that may be decimal or not.
    pub fn doubtful_row(&self, has_mark: &dyn Fn(&str) -> bool) -> Option<usize> {
        let is_doubtful = |&value: &u32| {
            let text = self.cells.values.get(value);
            self.of(value).is_some()
                && has_mark(text)
                && DecimalMark::shown_by(bare(text).as_bytes()).is_none()
        };
        self.mark.is_none().then(|| self.cells.rows.iter().position(is_doubtful))?
    }

    /// How many different numbers there are, counting no further than `most`.
    pub fn distinct(&self, most: usize) -> usize {
        let mut seen = Vec::new();
        for &number in self.by_value.iter().filter(|number| !number.is_nan()) {
            if seen.len() < most && !seen.contains(&number) {
                seen.push(number);
            }
        }
        seen.len()
    }

    /// The median, or the number just below if the median is the greatest.
    pub fn median(&self) -> Option<Cut> {
        let mut all = Vec::from_iter(self.in_order());
        let middle = all.len().checked_sub(1)? / 2;
        let (below, &mut median, above) = all.select_nth_unstable_by(middle, f64::total_cmp);
        match above.iter().any(|&number| number > median) {
            true => Some(Cut(median)),
            false => below
                .iter()
                .copied()
                .filter(|&number| number < median)
                .max_by(f64::total_cmp)
                .map(Cut),
        }
    }

    /// If not, its signs tell values apart, as in `10%` and `$10`.
    fn has_one_unit(&self) -> bool {
        *self.has_one_unit.get_or_init(|| {
            let mut signs = self
                .cells
                .values
                .iter()
                .flat_map(str::chars)
                .filter(|&it| is_sign(it) && !it.is_whitespace());
            signs.next().is_none_or(|first| signs.all(|sign| sign == first))
        })
    }

    /// With a decimal point, no sign of its unit and nothing between thousands. Codes such as `007` stay as they are.
    pub fn spelling(&self, value: u32) -> Cow<'a, str> {
        let text = self.cells.values.get(value);
        let is_plain = text.chars().all(|it| it.is_ascii_digit() || ".,-".contains(it));
        let is_foreign = match DecimalMark::shown_by(text.as_bytes()).or(self.mark) {
            Some(DecimalMark::Comma) => text.contains(['.', ',']),
            Some(DecimalMark::Point) => text.contains(','),
            None => false,
        };
        self.of(value)
            .filter(|_| is_plain && is_foreign || bare(text) != text && self.has_one_unit())
            .map_or(text.into(), |number| number.to_string().into())
    }
}
