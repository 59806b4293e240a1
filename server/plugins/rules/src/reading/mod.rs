//! Files to observations.
//!
//! A [`Reader`] keeps cells as they are written, because what a column is can be told only from all
//! of it. With a window it keeps only the latest rows.

mod assemble;
mod cells;
mod checks;
mod follow;
mod guess;
mod numbers;
mod sessions;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tacit_engine::Stamp;
use tacit_records::{Baskets, Bookmark, Error, Format, Halt, Row, Separator, Source, Table};

pub use self::cells::printable;
use self::cells::{Cells, Lists};
pub use self::follow::Follower;
use crate::model::{Layout, Observations, Place, Rows, Schema, column_of, folded, is_selected_by};

/// How many rows are read between two reports of progress.
const REPORT_INTERVAL: usize = 1024;
/// How many rows it takes to tell how many there will be.
const ESTIMATE_AFTER: usize = 32 * REPORT_INTERVAL;
/// Room for about as many rows of a list.
const FIRST_CELLS: usize = 32 * ESTIMATE_AFTER;
/// So many cells are kept of a column that is not needed, as they may show the file's decimal mark.
const SAMPLE_ROWS: usize = 4096;
const RAGGED_HINT: &str = "If each line is a list of items, with no header, read the file as `basket`: \
                           `--read-as basket`, or `format basket` in the observations block.";

/// Is told how many bytes of how many have been read. Reading stops once it says no.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Plan {
    pub schema: Schema,
    /// The columns, or items of the columns, that are needed. `None` for all.
    pub needed: Option<Vec<String>>,
    /// Those that the rules name, if the data is to be held to some.
    pub items: Vec<String>,
    /// Whether to cut or ignore columns of which the schema says nothing.
    pub guesses: bool,
}

#[derive(Clone)]
struct Reader {
    plan: Plan,
    sources: Vec<Source>,
    places: Vec<Place>,
    /// Only one of these two is used.
    lists: Lists,
    columns: Vec<Cells>,
    /// The columns that together name a session. Empty if rows stand alone.
    session: Vec<String>,
    /// Of the first file.
    layout: Option<Layout>,
    header_line: Option<u64>,
    format: Option<Format>,
    /// Whether only some files have semicolons, so that no decimal mark holds for all.
    has_mixed_delimiters: bool,
    /// The last row, if it looks like a total.
    total: Option<Place>,
    /// The first that looks like a title or a footnote.
    remark: Option<Place>,
}

pub fn read(sources: &[Source], plan: Plan, progress: Progress<'_>) -> Result<Observations, Error> {
    let (mut reader, mut pass) = (Reader::new(plan), Pass::over(sources, progress));
    for source in sources {
        reader.read(source, None, &mut pass)?;
    }
    reader.finish()
}

/// The first rows of a file, with nothing cut or left out.
pub fn glance(source: &Source, layout: Option<Layout>) -> Result<Observations, Error> {
    let schema = Schema { layout, ..Schema::default() };
    let mut reader = Reader::new(Plan { schema, ..Plan::default() });
    // Being stopped is a fault, and so may be what is read before that.
    _ = reader.read(source, None, &mut Pass::over(&[], &mut |_, _| false));
    reader.finish()
}

pub fn sources(stamps: &[Stamp]) -> Vec<Source> {
    stamps
        .iter()
        .map(|stamp| Source::File(stamp.path.clone(), stamp.spelling.display().to_string()))
        .collect()
}

fn layout_by_name(source: &Source) -> Layout {
    let name = source.name().to_lowercase();
    match Path::new(name.trim_end_matches(".gz")).extension().and_then(|it| it.to_str()) {
        Some("dat") => Layout::Dat,
        Some("basket") => Layout::Basket,
        _ => Layout::Table,
    }
}

/// One pass over some files.
struct Pass<'a> {
    consumed: Arc<AtomicU64>,
    total: u64,
    progress: Progress<'a>,
}

impl<'a> Pass<'a> {
    fn over(sources: &[Source], progress: Progress<'a>) -> Self {
        Self { consumed: Arc::default(), total: sources.iter().map(Source::size).sum(), progress }
    }

    /// For opening a file. A head that is read only to be skipped does not count.
    fn counter(&self, start: Option<&Bookmark>) -> Arc<AtomicU64> {
        if start.is_some() { Arc::default() } else { self.consumed.clone() }
    }
}

impl Reader {
    fn new(plan: Plan) -> Self {
        Self {
            session: plan.schema.session.clone(),
            plan,
            sources: Vec::new(),
            places: Vec::new(),
            lists: Lists::default(),
            columns: Vec::new(),
            layout: None,
            header_line: None,
            format: None,
            has_mixed_delimiters: false,
            total: None,
            remark: None,
        }
    }

    /// Reads another file, or the rest of the last. Gives how many bytes that was, if rows could
    /// be added at its end.
    fn read(
        &mut self,
        source: &Source,
        start: Option<&Bookmark>,
        pass: &mut Pass<'_>,
    ) -> Result<Option<u64>, Error> {
        self.sources.extend(start.is_none().then(|| source.clone()));
        let before = pass.consumed.load(Relaxed);
        let may_grow = self.read_rows(source, start, pass)?;
        Ok(may_grow.then(|| pass.consumed.load(Relaxed) - before))
    }

    fn read_rows(
        &mut self,
        source: &Source,
        start: Option<&Bookmark>,
        pass: &mut Pass<'_>,
    ) -> Result<bool, Error> {
        let layout = self.plan.schema.layout.unwrap_or_else(|| layout_by_name(source));
        if (*self.layout.get_or_insert(layout) == Layout::Table) != (layout == Layout::Table) {
            let cause = "tables and lists of items cannot be read together".to_owned();
            return Err(Halt::Fault(None, cause).in_file(source.name()));
        }
        let separator = match layout {
            Layout::Table => return self.read_table(source, start, pass),
            Layout::Basket => Separator::Comma,
            Layout::Dat => Separator::Blank,
        };
        if let Some(name) = self.session.first() {
            let cause =
                format!("there is no column `{name}`, since this is a list of items and no table");
            return Err(Halt::Fault(None, cause).in_file(source.name()));
        }
        // An item takes two bytes at least. Growing by steps would leave much new memory behind.
        self.lists.rows.cells.reserve((pass.total as usize / 2).min(FIRST_CELLS));
        let mut baskets = Baskets::open(source, separator, pass.counter(start))?;
        start.map(|start| baskets.skip_to(start, source, pass.consumed.clone())).transpose()?;
        baskets.read(|row| {
            self.lists.push(row)?;
            self.end_row(row, self.lists.rows.cells.len(), pass)
        })?;
        Ok(true)
    }

    fn read_table(
        &mut self,
        source: &Source,
        start: Option<&Bookmark>,
        pass: &mut Pass<'_>,
    ) -> Result<bool, Error> {
        let named = self.plan.schema.names();
        let mut expected = Vec::from_iter(
            named
                .chain(self.plan.needed.iter().flatten())
                .map(|name| column_of(name).unwrap_or(name)),
        );
        expected.sort_unstable();
        expected.dedup();
        let mut table = Table::open(source, &expected, pass.counter(start))?;
        start.map(|start| table.skip_to(start, source, pass.consumed.clone())).transpose()?;
        if self.sources.len() == 1 {
            self.header_line = table.header_line();
            self.format = Some(table.format());
            if self.session.is_empty() {
                self.session.extend(guess::session(&table).map(String::from));
            }
        }
        self.has_mixed_delimiters |=
            self.has_semicolons() != (table.format() == Format::Delimited(b';'));
        let earlier = self.columns.len();
        let mut places = vec![None; earlier];
        for name in Vec::from_iter(table.columns().map(String::from)) {
            self.add_column(&name, table.select(&name)?, &mut places)
                .map_err(|cause| Halt::Fault(table.header_line(), cause).in_file(source.name()))?;
        }
        let lacking = self.columns[..earlier]
            .iter()
            .zip(&places)
            .find(|(column, place)| column.is_read && place.is_none());
        if let Some((column, _)) = lacking.filter(|_| table.header_line().is_some()) {
            return Err(table.missing_column(&column.name));
        }
        let (newcomers, mut width) = (table.select_newcomers(), table.columns().count());
        let (has_header, may_grow) = (
            table.header_line().is_some(),
            matches!(table.format(), Format::Delimited(_) | Format::JsonLines),
        );
        let ending = table.read(|row| {
            while !has_header && width < row.cells().len() {
                let name = newcomers.try_recv().unwrap_or_default();
                self.add_column(&name, Some(width), &mut places)
                    .map_err(|cause| Halt::at(row.line, cause))?;
                width += 1;
            }
            let is_sampled = self.places.len() < SAMPLE_ROWS && self.window().is_none();
            for (column, place) in self.columns.iter_mut().zip(&places) {
                let cell = || place.map_or(&[][..], |place| row.cell(place));
                if column.is_read {
                    column.push(cell()).map_err(|cause| Halt::at(row.line, cause))?;
                } else if is_sampled {
                    column.push(cell()).ok();
                }
            }
            let is_total = has_header && guess::is_total(row.cell(0));
            self.total = is_total.then(|| self.place_of(row));
            if has_header && !is_total && guess::is_remark(row) {
                self.remark = self.remark.or(Some(self.place_of(row)));
            }
            self.end_row(row, self.places.len() * places.len(), pass)
        });
        ending.map(|()| may_grow).map_err(|error| match error.cause.starts_with("this row has") {
            true => Error { cause: format!("{}\n{RAGGED_HINT}", error.cause), ..error },
            false => error,
        })
    }

    /// `places` says where in a row of the current file each column is.
    fn add_column(
        &mut self,
        name: &str,
        place: Option<usize>,
        places: &mut Vec<Option<usize>>,
    ) -> Result<(), String> {
        let name = printable(name).into_owned();
        let key = folded(&name);
        let index = self.columns.iter().position(|column| column.key == key).unwrap_or_else(|| {
            let has_it =
                |names: &[String]| names.iter().any(|name| is_selected_by(&folded(name), &key));
            let is_read = has_it(&self.session)
                || !self.ignores(&key) && self.plan.needed.as_deref().is_none_or(has_it);
            self.columns.push(Cells::new(name.clone(), is_read, self.places.len()));
            places.push(None);
            places.len() - 1
        });
        if self.columns[index].is_read && name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(format!("`{name}` is not UTF-8; save the file as UTF-8"));
        }
        match std::mem::replace(&mut places[index], place) {
            Some(_) => Err(format!("several columns are called `{name}`")),
            None => Ok(()),
        }
    }

    /// Whether it was told to, of a column with this folded name.
    fn ignores(&self, key: &str) -> bool {
        self.plan.schema.ignore.iter().any(|name| folded(name) == key)
    }

    fn has_semicolons(&self) -> bool {
        self.format == Some(Format::Delimited(b';'))
    }

    fn place_of(&self, row: Row<'_>) -> Place {
        Place { file: self.sources.len() as u32 - 1, trace: row.group as u32, line: row.line }
    }

    #[inline]
    fn end_row(&mut self, row: Row<'_>, cells: usize, pass: &mut Pass<'_>) -> Result<(), Halt> {
        self.places.push(self.place_of(row));
        if !self.places.len().is_multiple_of(REPORT_INTERVAL) {
            return Ok(());
        }
        if cells > Rows::MAX_CELLS {
            return Err(Halt::at(
                row.line,
                "this is over the limit of a billion items; use a window",
            ));
        }
        if self.window().is_some_and(|window| self.places.len() / 2 > window) {
            self.slide();
        } else if self.places.len() == ESTIMATE_AFTER && self.window().is_none() {
            self.reserve(1.2 * pass.total as f64 / pass.consumed.load(Relaxed) as f64);
        }
        match (pass.progress)(pass.consumed.load(Relaxed), pass.total) {
            true => Ok(()),
            false => Err(Halt::Fault(None, "reading was stopped".to_owned())),
        }
    }

    /// Makes room for so many times what has been read. Room that stays empty takes no memory,
    /// while buffers that double leave their old copies behind.
    fn reserve(&mut self, factor: f64) {
        let buffers = self.columns.iter_mut().map(|column| &mut column.rows);
        for buffer in buffers.chain([&mut self.lists.rows.cells]) {
            _ = buffer.try_reserve(((buffer.len() as f64 * factor) as usize).min(Rows::MAX_CELLS));
        }
    }

    /// In rows. A session may go on at any time, so none of their rows can be let go.
    fn window(&self) -> Option<usize> {
        self.plan.schema.window.filter(|_| self.session.is_empty()).map(usize::from)
    }

    fn slide(&mut self) {
        let old = self.window().map_or(0, |window| self.places.len().saturating_sub(window));
        if old > 0 {
            self.retain(|row| row >= old);
        }
    }

    /// Leaves all as it would be if only some of the rows had been read.
    fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.places = (0..self.places.len())
            .filter(|&row| is_kept(row))
            .map(|row| self.places[row])
            .collect();
        self.lists.retain(&is_kept);
        self.columns.iter_mut().for_each(|column| column.retain(&is_kept));
    }

    fn fault_at(&self, row: usize, cause: String) -> Error {
        let Place { file, line, .. } = self.places[row];
        Halt::at(line, cause).in_file(self.sources[file as usize].name())
    }

    fn fault_in_header(&self, cause: String) -> Error {
        Halt::at(self.header_line.unwrap_or(1), cause)
            .in_file(self.sources.first().map_or("", Source::name))
    }

    fn finish(mut self) -> Result<Observations, Error> {
        self.slide();
        if self.places.is_empty() {
            let cause = match self.header_line {
                Some(_) => "the table is empty: there are no rows below this header",
                None => "the file is empty: there are no rows in it",
            };
            return Err(self.fault_in_header(cause.to_owned()));
        }
        let ignored = self.plan.schema.ignore.clone();
        let mut observations = if self.layout == Some(Layout::Table) {
            assemble::table(self)?
        } else {
            assemble::lists(self)
        };
        let mut is_ignored = vec![false; observations.universe()];
        ignored
            .iter()
            .flat_map(|name| observations.selected_by(name))
            .for_each(|item| is_ignored[item as usize] = true);
        if is_ignored.contains(&true) {
            observations.rows = observations.rows.filtered(|item| !is_ignored[item as usize]);
        }
        Ok(observations)
    }
}
