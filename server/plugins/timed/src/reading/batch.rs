//! Rows as numbers, on their way from one thread to the other, perhaps by way of the disk.

use std::sync::mpsc::SyncSender;

use bytemuck::{Pod, Zeroable};
use tacit_records::{Halt, Sorter};

use super::ties::Ties;
use crate::analysis::observer::{Moment, Observed, Place};
use crate::model::Time;

/// Waking the other thread costs as much as hundreds of rows.
const BATCH_EVENTS: usize = 8192;
const BATCH_KEY_BYTES: usize = 1 << 20;

/// Plain bytes, so that it can be sorted on disk. The highest value of a field stands for none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Event {
    pub(super) time: Moment,
    pub(super) duration: u64,
    pub(super) user: u64,
    pub(super) line: u64,
    pub(super) file: u32,
    pub(super) input: u32,
    pub(super) output: u32,
    pub(super) phase: u32,
}

impl Event {
    /// The numbers of its names are the reader's own, which `inputs` and `outputs` translate.
    #[inline]
    pub(super) fn observed(&self, inputs: &[u32], outputs: &[u32]) -> Observed {
        Observed {
            input: inputs[self.input as usize],
            output: outputs.get(self.output as usize).copied(),
            duration: (self.duration != u64::MAX).then_some(Time(self.duration)),
            time: (self.time != Moment::MAX).then_some(self.time),
            user: (self.user != u64::MAX).then_some(self.user),
            place: Place { file: self.file, line: self.line },
            is_unanswered: false,
        }
    }
}

#[derive(Default)]
pub(super) struct Batch {
    /// Each with where its session's key ends in `keys`. A file that is one session has no key.
    pub(super) events: Vec<(Event, usize)>,
    keys: Vec<u8>,
    /// The names that were first seen since the last batch.
    pub(super) inputs: Vec<String>,
    pub(super) outputs: Vec<String>,
}

impl Batch {
    #[inline]
    pub(super) fn keyed(&self) -> impl Iterator<Item = (&Event, &[u8])> {
        let mut start = 0;
        self.events
            .iter()
            .map(move |(event, end)| (event, &self.keys[std::mem::replace(&mut start, *end)..*end]))
    }
}

pub(super) struct Outlet {
    pub(super) batch: Batch,
    sender: SyncSender<Batch>,
    sorter: Option<Sorter>,
    /// Only a log that needs sorting can have its newest row first.
    pub(super) ties: Ties,
    record: Vec<u8>,
    rows: usize,
}

impl Outlet {
    pub(super) fn new(sender: SyncSender<Batch>, needs_sorting: bool) -> Self {
        let sorter = needs_sorting.then(Sorter::default);
        Self {
            batch: Batch::default(),
            sender,
            sorter,
            ties: Ties::default(),
            record: Vec::new(),
            rows: 0,
        }
    }

    /// Counts a row, whether or not it gives an event. So progress is told, and a wish to stop is
    /// heard, also while all rows are filtered out or being sorted.
    #[inline]
    pub(super) fn tick(&mut self) -> Result<(), Halt> {
        self.rows += 1;
        if self.rows < BATCH_EVENTS && self.batch.keys.len() < BATCH_KEY_BYTES {
            Ok(())
        } else {
            self.send()
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, event: Event, key: &[u8]) -> Result<(), Halt> {
        if let Some(sorter) = &mut self.sorter {
            self.ties.see(&event, key);
            self.record.clear();
            self.record.extend_from_slice(bytemuck::bytes_of(&event));
            self.record.extend_from_slice(key);
            return Ok(sorter.push(event.time, &self.record)?);
        }
        self.batch.keys.extend_from_slice(key);
        self.batch.events.push((event, self.batch.keys.len()));
        Ok(())
    }

    fn send(&mut self) -> Result<(), Halt> {
        let events = Vec::with_capacity(self.batch.events.len());
        let next =
            Batch { events, keys: Vec::with_capacity(self.batch.keys.len()), ..Batch::default() };
        self.rows = 0;
        let sent = self.sender.send(std::mem::replace(&mut self.batch, next));
        sent.map_err(|_| Halt::Fault(None, "nobody wants the rest".to_owned()))
    }

    pub(super) fn is_sorting(&self) -> bool {
        self.sorter.is_some()
    }

    pub(super) fn finish(mut self) -> Result<(), Halt> {
        if let Some(sorter) = self.sorter.take() {
            sorter.drain(|_, record| {
                let (event, key) = record.split_at(size_of::<Event>());
                self.tick()?;
                self.push(bytemuck::pod_read_unaligned(event), key)
            })??;
        }
        self.send()
    }
}
