//! Logs to sessions. One thread turns rows into events while another hands them to an observer.
//!
//! A log is first taken to be in order. If a session turns out not to be, it is sorted on disk and
//! everything is read again.

mod batch;
mod columns;
mod doubts;
mod fingerprint;
mod guess;
mod interner;
mod lifecycle;
mod notation;
mod rows;
mod sessions;
mod ties;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::sync_channel;

use tacit_engine::Shared;
use tacit_records::{Error, Source};

pub use self::guess::guess_format;
pub use self::interner::escape_name;
use self::sessions::{Disorder, Sessions};
use crate::analysis::observer::{Observer, Place, Vocabulary};
use crate::model::LogFormat;

/// How many batches the reader of rows may be ahead.
const BATCHES_AHEAD: usize = 4;

/// Files that are read alike, and whose sessions may span them.
#[derive(Clone, Debug, Hash)]
pub struct Log {
    pub format: Shared<LogFormat>,
    pub sources: Vec<Source>,
}

/// Is told the bytes read and the bytes in all, and says whether to go on.
pub type Progress<'a> = dyn FnMut(u64, u64) -> bool + 'a;

/// What was read, besides what the observer made of it.
#[derive(Default)]
pub struct Reading {
    pub vocabulary: Vocabulary,
    pub sessions: u64,
    pub steps: u64,
    pub remarks: Remarks,
}

/// What may explain a surprising result.
#[derive(Default)]
pub struct Remarks {
    /// If `where` left out every row of a log, a sentence that says so.
    pub all_left_out: Option<String>,
    /// Each way in which a log may have been misread, with what to do about it.
    pub doubts: Vec<String>,
    /// Whether some file has a column for them.
    pub names_sessions: bool,
}

impl Remarks {
    fn add(&mut self, later: Self) {
        self.all_left_out = self.all_left_out.take().or(later.all_left_out);
        self.doubts.extend(later.doubts);
        self.names_sessions |= later.names_sessions;
    }
}

pub fn source_of(logs: &[Log], place: Place) -> &Source {
    let mut sources = logs.iter().flat_map(|log| &log.sources);
    sources.nth(place.file as usize).expect("a place is in a file that was read")
}

enum Stop {
    Unreadable(Error),
    Disorder(Disorder),
}

/// `observer` is called again whenever reading has to start over.
pub fn read<O: Observer>(
    logs: &[Log],
    mut observer: impl FnMut() -> O,
    progress: &mut Progress<'_>,
) -> Result<(O, Reading), Error> {
    let total = logs.iter().flat_map(|log| &log.sources).map(Source::size).sum();
    let mut needs_sorting = vec![false; logs.len()];
    'again: loop {
        let mut pass = Pass {
            observer: observer(),
            reading: Reading::default(),
            consumed: Arc::default(),
            total,
            first_file: 0,
        };
        for (log, needs_sorting) in logs.iter().zip(&mut needs_sorting) {
            match pass.read(log, *needs_sorting, progress) {
                Ok(()) => pass.first_file += log.sources.len() as u32,
                Err(Stop::Unreadable(error)) => return Err(error),
                Err(Stop::Disorder(Disorder(place))) => {
                    if logs.iter().any(|log| log.sources.contains(&Source::StandardInput)) {
                        let cause = "this row is out of time order, and standard input cannot be read \
                                     again to sort it\nSave the log to a file, or sort it by time first.";
                        let file = source_of(logs, place).name().to_owned();
                        return Err(Error {
                            file,
                            line: Some(place.line),
                            cause: cause.to_owned(),
                        });
                    }
                    assert!(!std::mem::replace(needs_sorting, true), "a sorted log is in order");
                    continue 'again;
                }
            }
        }
        return Ok((pass.observer, pass.reading));
    }
}

struct Pass<O> {
    observer: O,
    reading: Reading,
    consumed: Arc<AtomicU64>,
    total: u64,
    first_file: u32,
}

impl<O: Observer> Pass<O> {
    fn read(
        &mut self,
        log: &Log,
        needs_sorting: bool,
        progress: &mut Progress<'_>,
    ) -> Result<(), Stop> {
        let (sender, batches) = sync_channel(BATCHES_AHEAD);
        let outlet = batch::Outlet::new(sender, needs_sorting);
        let (consumed, first_file) = (self.consumed.clone(), self.first_file);
        std::thread::scope(|scope| {
            let rows = scope.spawn(move || rows::read(log, first_file, &consumed, outlet));
            let mut sessions =
                Sessions::new(log, first_file, &mut self.observer, &mut self.reading);
            for batch in batches {
                sessions.take(batch).map_err(Stop::Disorder)?;
                if !progress(self.consumed.load(Relaxed), self.total) {
                    let cause = "reading was cancelled".to_owned();
                    return Err(Stop::Unreadable(Error { file: String::new(), line: None, cause }));
                }
            }
            let ending = rows.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let remarks = ending.map_err(Stop::Unreadable)?;
            sessions.finish();
            self.reading.remarks.add(remarks);
            Ok(())
        })
    }
}
