//! Ways in which a log may have been misread, in words.

use tacit_engine::wording::name;
use tacit_records::{Source, Table};

use super::columns::{expected, letters};
use super::notation::search;
use crate::analysis::lookalikes::loosely;
use crate::model::{Field, LogFormat};

/// Of columns that nearly always tell sessions apart.
const SESSION_NAMES: [&str; 4] = ["caseid", "caseconceptname", "traceid", "correlationid"];

/// The first of each kind.
#[derive(Default)]
pub(super) struct Doubts {
    session: Option<String>,
    filter: Option<String>,
    tie: Option<String>,
    /// The last cell that a filter left out. Most are like the one before.
    left_out: Vec<u8>,
}

impl Doubts {
    pub(super) fn on_lone_session(&mut self, source: &Source, table: &Table, format: &LogFormat) {
        let is_telling = |column: &&str| {
            SESSION_NAMES.contains(&&*letters(column)) && !expected(format).contains(column)
        };
        let mut telling = table.columns().filter(is_telling);
        if self.session.is_none()
            && let Some(column) = telling.find(|column| may_vary(source, format, column))
        {
            self.session = Some(format!(
                "`{}` is taken for one session, though it has a column {}\n\
                 If that tells sessions apart, name it after `session` in a `log` block.",
                source.name(),
                name(column)
            ));
        }
    }

    pub(super) fn on_left_out(&mut self, cell: &[u8], value: &str) {
        if self.filter.is_some() || self.left_out == cell {
            return;
        }
        cell.clone_into(&mut self.left_out);
        let cell = String::from_utf8_lossy(cell);
        self.filter = (loosely(&cell) == loosely(value)).then(|| {
            format!(
                "`where` leaves out rows that have {} and not {}\n\
                 If they mean the same, spell them alike in the log.",
                name(&cell),
                name(value)
            )
        });
    }

    pub(super) fn on_tie(&mut self, source: &Source, line: u64) {
        self.tie = Some(format!(
            "`{}` has its newest row first, but steps that share a time, as in line {line}, go in file order\n\
             If they too are newest first, reverse its rows.",
            source.name()
        ));
    }

    pub(super) fn into_sentences(self) -> Vec<String> {
        [self.session, self.filter, self.tie].into_iter().flatten().collect()
    }
}

/// Whether a column has several values. Standard input cannot be searched.
fn may_vary(source: &Source, format: &LogFormat, column: &str) -> bool {
    let (mut format, mut first, mut varies) = (format.clone(), None, false);
    format.mapping_mut(Field::Session).columns = vec![column.into()];
    let searched = search(&format, source, Field::Session, |cell| {
        varies = !cell.is_empty() && first.get_or_insert_with(|| cell.to_vec()) != cell;
        varies
    });
    varies || searched.is_none()
}
