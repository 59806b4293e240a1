//! A stable sort of more records than memory holds, through an anonymous temporary file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

const RUN_BYTES: usize = 32 << 20;
/// Shared among the runs while they are merged.
const MERGE_BYTES: usize = 16 << 20;

pub struct Sorter {
    run_bytes: usize,
    records: Vec<u8>,
    /// The key of each record in memory, and where it lies.
    index: Vec<(i64, u32, u32)>,
    file: Option<File>,
    runs: Vec<Range<u64>>,
}

impl Default for Sorter {
    fn default() -> Self {
        Self::with_runs_of(RUN_BYTES)
    }
}

impl Sorter {
    pub(crate) fn with_runs_of(run_bytes: usize) -> Self {
        Self { run_bytes, records: Vec::new(), index: Vec::new(), file: None, runs: Vec::new() }
    }

    pub fn push(&mut self, key: i64, record: &[u8]) -> io::Result<()> {
        let start = self.records.len() as u32;
        self.records.extend_from_slice(record);
        self.index.push((key, start, self.records.len() as u32));
        if self.records.len() + size_of_val(&*self.index) >= self.run_bytes {
            self.spill().map_err(on_disk)?;
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.stream_position()?;
        let mut writer = BufWriter::with_capacity(1 << 18, file);
        self.index.sort_by_key(|entry| entry.0);
        for (key, start, end) in self.index.drain(..) {
            writer.write_all(&key.to_le_bytes())?;
            writer.write_all(&(end - start).to_le_bytes())?;
            writer.write_all(&self.records[start as usize..end as usize])?;
        }
        self.records.clear();
        self.runs.push(start..writer.stream_position()?);
        Ok(())
    }

    /// Visits the records by key, and those with one key in the order in which they came. The
    /// inner error is the visitor's.
    pub fn drain<E>(
        mut self,
        mut visit: impl FnMut(i64, &[u8]) -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        if self.file.is_some() {
            return self.merge(visit).map_err(on_disk);
        }
        self.index.sort_by_key(|entry| entry.0);
        let mut index = self.index.into_iter();
        Ok(index.try_for_each(|(key, start, end)| {
            visit(key, &self.records[start as usize..end as usize])
        }))
    }

    fn merge<E>(
        mut self,
        mut visit: impl FnMut(i64, &[u8]) -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        self.spill()?;
        (self.records, self.index) = Default::default();
        let Some(file) = &self.file else { return Ok(Ok(())) };
        let capacity = (MERGE_BYTES / self.runs.len()).clamp(4 << 10, 256 << 10);
        let open = |range: &Range<u64>| {
            BufReader::with_capacity(capacity, Run { file, range: range.clone() })
        };
        let mut runs: Vec<_> = self.runs.iter().map(open).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(next_key(run)?.map(|key| Reverse((key, index))));
        }
        let (mut length, mut record) = ([0; 4], Vec::new());
        while let Some(Reverse((key, index))) = heads.pop() {
            let run = &mut runs[index];
            run.read_exact(&mut length)?;
            record.resize(u32::from_le_bytes(length) as usize, 0);
            run.read_exact(&mut record)?;
            if let Err(error) = visit(key, &record) {
                return Ok(Err(error));
            }
            heads.extend(next_key(run)?.map(|key| Reverse((key, index))));
        }
        Ok(Ok(()))
    }
}

fn on_disk(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot sort it in the temporary folder: {error}"))
}

fn next_key(run: &mut BufReader<Run<'_>>) -> io::Result<Option<i64>> {
    if run.buffer().is_empty() && run.get_ref().range.is_empty() {
        return Ok(None);
    }
    let mut key = [0; 8];
    run.read_exact(&mut key)?;
    Ok(Some(i64::from_le_bytes(key)))
}

struct Run<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Read for Run<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.range.start))?;
        let count = self.file.take(self.range.end - self.range.start).read(buffer)?;
        self.range.start += count as u64;
        Ok(count)
    }
}
