//! Follows all premises along a session at once.
//!
//! Each prefix of a premise has a bit, set while it matches up to now. A `total` also needs to
//! know when those matches began, and a bounded star when they entered it. That is worked out only
//! when a match moves on, so a step costs the same however many matches overlap.

use smallvec::SmallVec;

use super::admits;
use super::window::{Bound, Starts, Window};
use crate::model::{Claim, Element, Interval, Invariant, Rule, Step, Time};

const MAX_SPARE: usize = 1 << 14;

type Bits = SmallVec<u64, 2>;

struct Prefix<'a> {
    rule: usize,
    invariant: &'a Invariant,
    length: usize,
    record: Record,
}

/// What is kept for a prefix besides its bit, and where in [`Matches`].
#[derive(Clone, Copy)]
enum Record {
    Nothing,
    /// It is one step, which began at the last tick of the clock.
    FirstStep,
    Starts(usize),
    /// Its bit only says that some match may be inside the star.
    Window(usize, Bound),
}

/// Sets of prefixes, one word of each.
#[derive(Clone, Copy, Default)]
struct Kinds {
    anchored: u64,
    /// The empty prefixes that match anywhere.
    floating: u64,
    stars: u64,
    bounded: u64,
    /// Those that have a record, or follow one that has.
    tracked: u64,
}

#[derive(Clone, Copy, Default)]
struct Masks {
    /// The prefixes that a step completes, if the one before was matched.
    completes: u64,
    /// Those that end in a star which passes over it.
    keeps: u64,
    /// The whole premises with a record whose invariant it is checked against.
    checks: u64,
}

/// What a step with some input and output does.
pub(super) struct Effect<'a> {
    masks: Vec<Masks>,
    /// Bits that are lost if its duration is outside an interval, or for a star inside it.
    timed: Vec<(usize, Interval, bool)>,
    /// The invariants that it is checked against and that need no more than a bit.
    pub(super) plain: Vec<Plain<'a>>,
}

pub(super) struct Plain<'a> {
    pub(super) prefix: usize,
    pub(super) rule: usize,
    pub(super) invariant: &'a Invariant,
    /// The durations with which the step surely passes. `None` if its output may be wrong.
    pub(super) clear: Option<Interval>,
}

pub(super) struct Premises<'a> {
    prefixes: Vec<Prefix<'a>>,
    kinds: Vec<Kinds>,
    starts: usize,
    windows: usize,
    /// The bits that the duration of the current step loses.
    lost: Vec<u64>,
    /// From sessions that have ended. A record means nothing until its bit is set anew.
    spare: Vec<Matches>,
}

/// One session's.
pub(super) struct Matches {
    bits: Bits,
    records: Records,
}

struct Records {
    /// The sum of the session's durations, and what it was a step ago.
    clock: Time,
    last_clock: Time,
    /// A match that began before this holds a step whose duration is not known.
    known_from: Time,
    starts: Box<[Starts]>,
    windows: Box<[Window]>,
}

fn is_bounded(element: &Element) -> bool {
    matches!(element, Element::Star { time, .. } if *time != Interval::ANY)
}

fn word_and_bit(prefix: usize) -> (usize, u64) {
    (prefix / 64, 1 << (prefix % 64))
}

/// The set bits of a word, the highest first.
#[inline]
fn ones(mut bits: u64, word: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = bits.checked_ilog2()?;
        bits ^= 1 << bit;
        Some(64 * word + bit as usize)
    })
}

impl<'a> Premises<'a> {
    pub(super) fn new(rules: &'a [Rule]) -> Self {
        let (prefixes, kinds, starts, windows, lost, spare) = Default::default();
        let mut premises = Self { prefixes, kinds, starts, windows, lost, spare };
        let invariants = rules.iter().enumerate().filter_map(|(index, rule)| match &rule.claim {
            Claim::Invariant(invariant) => Some((index, &**invariant)),
            Claim::Deadline(_) => None,
        });
        // With those that need records side by side, most words have none to look after.
        let mut invariants: Vec<_> = invariants.collect();
        invariants
            .sort_by_key(|(_, it)| it.total != Interval::ANY || it.premise.iter().any(is_bounded));
        for (index, invariant) in invariants {
            (0..=invariant.premise.len()).for_each(|length| premises.add(index, invariant, length));
        }
        premises.lost = vec![0; premises.kinds.len()];
        premises
    }

    fn add(&mut self, rule: usize, invariant: &'a Invariant, length: usize) {
        let (word, bit) = word_and_bit(self.prefixes.len());
        self.kinds.resize(word + 1, Kinds::default());
        let (kinds, has_total) = (&mut self.kinds[word], invariant.total != Interval::ANY);
        let next = |count: &mut usize| std::mem::replace(count, *count + 1);
        let element = invariant.premise[..length].last();
        let record = match element {
            Some(&Element::Star { time, .. }) if time != Interval::ANY => {
                kinds.bounded |= bit;
                let merges = !has_total || time.high == Time::INFINITE;
                Record::Window(next(&mut self.windows), Bound { time, merges })
            }
            Some(Element::Step(_)) if has_total && length == 1 => Record::FirstStep,
            Some(_) if has_total => Record::Starts(next(&mut self.starts)),
            _ => Record::Nothing,
        };
        match element {
            None if invariant.is_anchored => kinds.anchored |= bit,
            None => kinds.floating |= bit,
            Some(Element::Star { .. }) => kinds.stars |= bit,
            Some(Element::Step(_)) => {}
        }
        let follows_window = length > 0
            && self.prefixes.last().is_some_and(|it| matches!(it.record, Record::Window(..)));
        if follows_window || matches!(record, Record::Starts(_) | Record::Window(..)) {
            kinds.tracked |= bit;
        }
        self.prefixes.push(Prefix { rule, invariant, length, record });
    }

    /// A step matches, or is passed over, only if that is sure from what the log tells.
    pub(super) fn effect(&self, input: &str, output: Option<&str>) -> Effect<'a> {
        let mut effect = Effect {
            masks: vec![Masks::default(); self.kinds.len()],
            timed: Vec::new(),
            plain: Vec::new(),
        };
        let names = |step: &Step| {
            if step.input.matches(input) { admits(&step.outputs, output) } else { Some(false) }
        };
        for (index, &Prefix { rule, invariant, length, record }) in self.prefixes.iter().enumerate()
        {
            let (word, bit) = word_and_bit(index);
            let masks = &mut effect.masks[word];
            if length == invariant.premise.len() && invariant.input.matches(input) {
                if matches!(record, Record::Nothing) && invariant.total == Interval::ANY {
                    effect.plain.push(Plain {
                        prefix: index,
                        rule,
                        invariant,
                        clear: (admits(&invariant.outputs, output) == Some(true))
                            .then_some(invariant.last),
                    });
                } else {
                    masks.checks |= bit;
                }
            }
            match invariant.premise[..length].last() {
                Some(Element::Step(step)) if names(step) == Some(true) => {
                    masks.completes |= bit;
                    effect
                        .timed
                        .extend((step.time != Interval::ANY).then_some((index, step.time, false)));
                }
                Some(Element::Star { except: None, .. }) => {
                    let stops =
                        invariant.input_after(length - 1).is_some_and(|it| it.matches(input));
                    masks.keeps |= if stops { 0 } else { bit };
                }
                Some(Element::Star { except: Some(steps), .. }) => {
                    let excluded = || steps.iter().filter(|step| names(step) != Some(false));
                    if excluded().all(|step| step.time != Interval::ANY) {
                        masks.keeps |= bit;
                        effect.timed.extend(excluded().map(|step| (index, step.time, true)));
                    }
                }
                _ => {}
            }
        }
        effect
    }

    pub(super) fn exist(&self) -> bool {
        !self.prefixes.is_empty()
    }

    pub(super) fn start(&mut self, is_partial: bool) -> Matches {
        let mut matches = self.spare.pop().unwrap_or_else(|| {
            let starts = vec![Starts::default(); self.starts].into();
            let windows = (0..self.windows).map(|_| Window::default()).collect();
            let [clock, last_clock, known_from] = [Time::ZERO; 3];
            let records = Records { clock, last_clock, known_from, starts, windows };
            Matches { bits: std::iter::repeat_n(0, self.kinds.len()).collect(), records }
        });
        (matches.records.clock, matches.records.known_from) = (Time::ZERO, Time::ZERO);
        for (bits, kinds) in matches.bits.iter_mut().zip(&self.kinds) {
            *bits = kinds.floating | if is_partial { 0 } else { kinds.anchored };
        }
        self.enter_stars(&mut matches.bits, &mut matches.records);
        matches
    }

    pub(super) fn end(&mut self, matches: Matches) {
        if self.spare.len() < MAX_SPARE {
            self.spare.push(matches);
        }
    }

    /// `check` is given each rule that is checked at this step and is not [`Effect::plain`] and, if
    /// that is known, the hull of the durations of its premise's matches.
    #[inline]
    pub(super) fn step(
        &mut self,
        Matches { bits, records }: &mut Matches,
        effect: &Effect<'_>,
        duration: Option<Time>,
        mut check: impl FnMut(usize, &Invariant, Option<Interval>),
    ) {
        let bits = &mut **bits;
        for &(prefix, interval, is_lost_inside) in &effect.timed {
            let is_lost = duration
                .is_none_or(|it| interval.contains(Interval::exactly(it)) == is_lost_inside);
            self.lost[prefix / 64] |= u64::from(is_lost) << (prefix % 64);
        }
        // A duration that the clock cannot hold counts as one that is not known.
        let duration = duration.filter(|&it| records.clock + it < Time::INFINITE);
        let (words, blind) = (bits.len(), if duration.is_some() { 0 } else { !0 });
        let (masks, kinds, lost) =
            (&effect.masks[..words], &self.kinds[..words], &mut self.lost[..words]);
        // From the longest prefix down, so that each reads the one before as it was.
        for word in (0..words).rev() {
            let (old, masks, kinds) = (bits[word], &masks[word], &kinds[word]);
            let carry = if word > 0 { bits[word - 1] >> 63 } else { 0 };
            let kept = !(std::mem::take(&mut lost[word]) | blind & kinds.bounded);
            let mut new = ((old << 1 | carry) & masks.completes | old & masks.keeps) & kept;
            let (checked, moved) = (old & masks.checks, new & kinds.tracked & !kinds.stars);
            if checked | moved != 0 {
                for index in ones(checked, word) {
                    let Prefix { rule, invariant, record, .. } = &self.prefixes[index];
                    if let Some(starts) = records.leaving(record) {
                        check(*rule, invariant, records.elapsed(starts));
                    }
                }
                for index in ones(moved, word) {
                    match (
                        records.leaving(&self.prefixes[index - 1].record),
                        &self.prefixes[index].record,
                    ) {
                        (None, _) => new ^= word_and_bit(index).1,
                        (Some(starts), Record::Starts(slot)) => records.starts[*slot] = starts,
                        _ => {}
                    }
                }
            }
            bits[word] = new | kinds.floating;
        }
        records.last_clock = records.clock;
        records.clock = records.clock + duration.unwrap_or(Time(1));
        if duration.is_none() {
            records.known_from = records.clock;
        }
        self.enter_stars(bits, records);
    }

    /// No star follows another, so one round is enough.
    #[inline(always)]
    fn enter_stars(&self, bits: &mut [u64], records: &mut Records) {
        let mut carry = 0;
        for (word, (bits, kinds)) in bits.iter_mut().zip(&self.kinds).enumerate() {
            let entered = (*bits << 1 | carry) & kinds.stars;
            for index in ones(entered & kinds.tracked, word) {
                let is_fresh = *bits & word_and_bit(index).1 == 0;
                records.enter(
                    &self.prefixes[index - 1].record,
                    &self.prefixes[index].record,
                    is_fresh,
                );
            }
            (*bits, carry) = (*bits | entered, *bits >> 63);
        }
    }
}

impl Matches {
    #[inline]
    pub(super) fn bits(&self) -> &[u64] {
        &self.bits
    }
}

#[inline]
pub(super) fn has(bits: &[u64], prefix: usize) -> bool {
    bits[prefix / 64] >> (prefix % 64) & 1 == 1
}

impl Records {
    /// When the matches of a prefix whose bit is set began. `None` if a bound leaves none.
    #[inline(always)]
    fn leaving(&mut self, record: &Record) -> Option<Starts> {
        match *record {
            Record::Nothing => Some(Starts { earliest: self.clock, latest: self.clock }),
            Record::FirstStep => {
                Some(Starts { earliest: self.last_clock, latest: self.last_clock })
            }
            Record::Starts(slot) => Some(self.starts[slot]),
            Record::Window(slot, bound) => self.windows[slot].leaving(self.clock, bound),
        }
    }

    /// A star is fresh if no match was inside it.
    #[inline(never)]
    fn enter(&mut self, before: &Record, star: &Record, is_fresh: bool) {
        let Some(starts) = self.leaving(before) else { return };
        match *star {
            Record::Starts(slot) if is_fresh => self.starts[slot] = starts,
            Record::Starts(slot) => self.starts[slot].latest = starts.latest,
            Record::Window(slot, _) if is_fresh => self.windows[slot].restart(self.clock, starts),
            Record::Window(slot, bound) => self.windows[slot].enter(self.clock, starts, bound),
            Record::Nothing | Record::FirstStep => {}
        }
    }

    #[inline]
    fn elapsed(&self, Starts { earliest, latest }: Starts) -> Option<Interval> {
        let is_known = earliest >= self.known_from;
        is_known.then(|| Interval { low: self.clock.less(latest), high: self.clock.less(earliest) })
    }
}
