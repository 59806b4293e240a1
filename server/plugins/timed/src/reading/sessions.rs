//! Events to the steps of sessions.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use tacit_records::Source;

use super::batch::{Batch, Event};
use super::fingerprint::fingerprint;
use super::lifecycle::{Phase, Underway};
use super::{Log, Reading};
use crate::analysis::observer::{Moment, Observed, Observer, PerName, Place, Scene};
use crate::model::{LogFormat, Time};

/// Silent sessions are not looked for among fewer than this.
const LEAST_SWEPT: usize = 4096;

/// A row that came after one that it should have come before.
pub(super) struct Disorder(pub(super) Place);

struct Live<S> {
    /// `None` until it has a step.
    observed: Option<S>,
    latest: Option<Moment>,
    /// Under a `timeout`, when the last of its steps ended.
    silent_from: Moment,
    /// Steps that need a later row.
    underway: Option<Box<Underway>>,
    /// Under `output next`, the last step.
    unanswered: Option<Box<Observed>>,
}

type Keyed<S> = (Box<[u8]>, Live<S>);

pub(super) struct Sessions<'a, O: Observer> {
    sources: &'a [Source],
    /// The number that events have for the first of them.
    first_file: u32,
    /// By the fingerprint of their key.
    live: IndexMap<u128, Keyed<O::Session>, FixedState>,
    /// From the numbers in events to those of the vocabulary.
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    latest: Option<Moment>,
    /// A new session up to this moment may be one that has been ended.
    swept_until: Option<Moment>,
    next_sweep: usize,
    stepper: Stepper<'a, O>,
}

struct Stepper<'a, O> {
    format: &'a LogFormat,
    observer: &'a mut O,
    reading: &'a mut Reading,
    as_outputs: PerName<u32>,
}

impl<S> Live<S> {
    const NEW: Self = Self {
        observed: None,
        latest: None,
        silent_from: Moment::MIN,
        underway: None,
        unanswered: None,
    };

    fn is_silent(&self, now: Moment, timeout: Time) -> bool {
        self.latest.is_some()
            && now > self.silent_from.saturating_add_unsigned(timeout.0)
            && !self.underway.as_ref().is_some_and(|underway| underway.is_busy())
    }
}

impl<'a, O: Observer> Sessions<'a, O> {
    pub(super) fn new(
        Log { format, sources }: &'a Log,
        first_file: u32,
        observer: &'a mut O,
        reading: &'a mut Reading,
    ) -> Self {
        let stepper = Stepper { format, observer, reading, as_outputs: PerName::default() };
        let (live, inputs, outputs, latest, swept_until) = Default::default();
        Self {
            sources,
            first_file,
            live,
            inputs,
            outputs,
            latest,
            swept_until,
            next_sweep: LEAST_SWEPT,
            stepper,
        }
    }

    pub(super) fn take(&mut self, batch: Batch) -> Result<(), Disorder> {
        let vocabulary = &mut self.stepper.reading.vocabulary;
        self.inputs.extend(batch.inputs.iter().map(|name| vocabulary.inputs.add(name) as u32));
        self.outputs.extend(batch.outputs.iter().map(|name| vocabulary.outputs.add(name) as u32));
        // In a loop of their own, the look-ups wait for memory side by side.
        let mut places = Vec::with_capacity(batch.events.len());
        let (sources, first_file, mut last) = (self.sources, self.first_file, None);
        let named = |event: &Event| sources[(event.file - first_file) as usize].name().as_bytes();
        for (event, key) in batch.keyed() {
            if let Some((_, place)) = last.filter(|&(file, _)| key.is_empty() && file == event.file)
            {
                places.push(place);
                continue;
            }
            let (is_file, key) = if key.is_empty() { (true, named(event)) } else { (false, key) };
            let place = match self.live.entry(fingerprint(key)) {
                Entry::Occupied(entry) => entry.index(),
                Entry::Vacant(_) if Some(event.time) <= self.swept_until => {
                    return Err(Disorder(Place { file: event.file, line: event.line }));
                }
                Entry::Vacant(entry) => entry.insert_entry((key.into(), Live::NEW)).index(),
            };
            places.push(place);
            last = is_file.then_some((event.file, place));
        }
        for ((event, _), place) in batch.events.iter().zip(places) {
            let (row, (key, live)) =
                (event.observed(&self.inputs, &self.outputs), &mut self.live[place]);
            let phase = Phase::ALL[event.phase as usize];
            if let Some(now) = row.time {
                if row.time < live.latest {
                    return Err(Disorder(row.place));
                }
                if let Some(timeout) = self.stepper.format.timeout {
                    if live.is_silent(now, timeout) {
                        self.stepper.end(std::mem::replace(live, Live::NEW), key);
                    }
                    // The time of a row that ends a step is that end.
                    let ahead =
                        row.duration.filter(|_| matches!(phase, Phase::Whole | Phase::Start));
                    let end = now.saturating_add_unsigned(ahead.map_or(0, |it| it.0));
                    live.silent_from = live.silent_from.max(end);
                }
                (live.latest, self.latest) = (row.time, self.latest.max(row.time));
            }
            self.stepper.row(live, key, &row, phase);
        }
        self.sweep();
        Ok(())
    }

    /// Ends the sessions that are silent. It waits half as long again as it need, so that rows
    /// which are only a little out of order do no harm.
    fn sweep(&mut self) {
        let (Some(timeout), Some(now)) = (self.stepper.format.timeout, self.latest) else { return };
        if self.live.len() < self.next_sweep {
            return;
        }
        let patience = timeout + Time(timeout.0 / 2);
        for (_, (key, live)) in
            self.live.extract_if(.., |_, (_, live)| live.is_silent(now, patience))
        {
            self.swept_until =
                self.swept_until.max(Some(live.silent_from.saturating_add_unsigned(timeout.0)));
            self.stepper.end(live, &key);
        }
        self.next_sweep = LEAST_SWEPT.max(self.live.len() + self.live.len() / 2);
    }

    pub(super) fn finish(mut self) {
        for (key, live) in self.live.into_values() {
            self.stepper.end(live, &key);
        }
        self.stepper.observer.end_log(self.latest);
    }
}

impl<O: Observer> Stepper<'_, O> {
    #[inline]
    fn row(&mut self, live: &mut Live<O::Session>, key: &[u8], row: &Observed, phase: Phase) {
        if phase == Phase::Whole && live.underway.is_none() {
            return self.whole(live, key, row);
        }
        live.underway.get_or_insert_default().add(*row, phase);
        self.release(live, key, Some(row));
    }

    #[inline(never)]
    fn release(&mut self, live: &mut Live<O::Session>, key: &[u8], after: Option<&Observed>) {
        while let Some(step) = live.underway.as_mut().and_then(|underway| underway.next(after)) {
            self.whole(live, key, &step);
        }
    }

    /// Under `output next`, a step is the output of the one before, and waits for its own.
    #[inline(always)]
    fn whole(&mut self, live: &mut Live<O::Session>, key: &[u8], step: &Observed) {
        let answered;
        let step = match &mut live.unanswered {
            _ if !self.format.output_is_next => step,
            None => return live.unanswered = Some(Box::new(*step)),
            Some(last) => {
                let (last, vocabulary) =
                    (std::mem::replace(&mut **last, *step), &mut self.reading.vocabulary);
                let output = self.as_outputs.get(step.input, &vocabulary.inputs, |name| {
                    vocabulary.outputs.add(name) as u32
                });
                let gap = last.time.zip(step.time).map(|(last, next)| Time(next.abs_diff(last)));
                answered =
                    Observed { output: Some(output), duration: last.duration.or(gap), ..last };
                &answered
            }
        };
        self.step(&mut live.observed, key, step);
    }

    #[inline]
    fn step(&mut self, session: &mut Option<O::Session>, key: &[u8], step: &Observed) {
        let session = session.get_or_insert_with(|| self.observer.begin(self.format.is_partial));
        self.reading.steps += 1;
        self.observer.step(session, step, Scene { vocabulary: &self.reading.vocabulary, key });
    }

    fn end(&mut self, mut live: Live<O::Session>, key: &[u8]) {
        self.release(&mut live, key, None);
        if let Some(last) = live.unanswered {
            self.step(&mut live.observed, key, &Observed { is_unanswered: true, ..*last });
        }
        if let Some(session) = live.observed {
            self.reading.sessions += 1;
            self.observer.end(session, Scene { vocabulary: &self.reading.vocabulary, key });
        }
    }
}
