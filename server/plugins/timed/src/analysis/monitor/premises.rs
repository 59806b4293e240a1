//! Follows all premises along a session at once.
//!
//! Each prefix of a premise has a bit, set while it matches up to now. A `total` also needs to
//! know when those matches began, and a bounded star when they entered it. That is worked out only
//! when a match moves on, so a step costs the same however many matches overlap.

use smallvec::{SmallVec, smallvec};

use super::admits;
use super::window::{Bound, Starts, Window};
use crate::model::{Claim, Element, Interval, Invariant, Rule, Step, Time};

type Bits = SmallVec<[u64; 2]>;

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
    /// The whole premises whose invariant it is checked against.
    checks: u64,
}

/// What a step with some input and output does.
pub(super) struct Effect {
    masks: Vec<Masks>,
    /// Bits that are lost if its duration is outside an interval, or for a star inside it.
    timed: Vec<(usize, Interval, bool)>,
}

pub(super) struct Premises<'a> {
    prefixes: Vec<Prefix<'a>>,
    kinds: Vec<Kinds>,
    starts: usize,
    windows: usize,
    /// The bits that the duration of the current step loses.
    lost: Vec<u64>,
}

/// One session's.
pub(super) struct Matches {
    bits: Bits,
    /// The sum of its durations.
    clock: Time,
    /// A match that began before this holds a step whose duration is not known.
    known_from: Time,
    starts: Box<[Starts]>,
    windows: Box<[Window]>,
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
        let (prefixes, kinds, starts, windows, lost) = Default::default();
        let mut premises = Self { prefixes, kinds, starts, windows, lost };
        for (index, rule) in rules.iter().enumerate() {
            if let Claim::Invariant(invariant) = &rule.claim {
                (0..=invariant.premise.len())
                    .for_each(|length| premises.add(index, invariant, length));
            }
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
        if follows_window || !matches!(record, Record::Nothing) {
            kinds.tracked |= bit;
        }
        self.prefixes.push(Prefix { rule, invariant, length, record });
    }

    /// A step matches, or is passed over, only if that is sure from what the log tells.
    pub(super) fn effect(&self, input: &str, output: Option<&str>) -> Effect {
        let mut effect =
            Effect { masks: vec![Masks::default(); self.kinds.len()], timed: Vec::new() };
        let names = |step: &Step| {
            if step.input.matches(input) { admits(&step.outputs, output) } else { Some(false) }
        };
        for (index, &Prefix { invariant, length, .. }) in self.prefixes.iter().enumerate() {
            let (word, bit) = word_and_bit(index);
            let masks = &mut effect.masks[word];
            if length == invariant.premise.len() && invariant.input.matches(input) {
                masks.checks |= bit;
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

    pub(super) fn start(&self, is_partial: bool) -> Matches {
        let mut matches = Matches {
            bits: smallvec![0; self.kinds.len()],
            clock: Time::ZERO,
            known_from: Time::ZERO,
            starts: vec![Starts::default(); self.starts].into(),
            windows: vec![Window::default(); self.windows].into(),
        };
        for (bits, kinds) in matches.bits.iter_mut().zip(&self.kinds) {
            *bits = kinds.floating | if is_partial { 0 } else { kinds.anchored };
        }
        self.enter_stars(&mut matches);
        matches
    }

    /// `check` is given each rule that is checked at this step and, if it has a `total` and that
    /// is known, the hull of the durations of its premise's matches.
    #[inline]
    pub(super) fn step(
        &mut self,
        matches: &mut Matches,
        effect: &Effect,
        duration: Option<Time>,
        mut check: impl FnMut(usize, &Invariant, Option<Interval>),
    ) {
        for &(prefix, interval, is_lost_inside) in &effect.timed {
            let is_lost = duration
                .is_none_or(|it| interval.contains(Interval::exactly(it)) == is_lost_inside);
            self.lost[prefix / 64] |= u64::from(is_lost) << (prefix % 64);
        }
        // A duration that the clock cannot hold counts as one that is not known.
        let duration = duration.filter(|&it| matches.clock + it < Time::INFINITE);
        // From the longest prefix down, so that each reads the one before as it was.
        for (word, (masks, kinds)) in effect.masks.iter().zip(&self.kinds).enumerate().rev() {
            let old = matches.bits[word];
            for index in ones(old & masks.checks, word) {
                let Prefix { rule, invariant, .. } = self.prefixes[index];
                if let Some(starts) = matches.leaving(self.prefixes[index].record) {
                    check(rule, invariant, matches.elapsed(starts));
                }
            }
            let carry = if word > 0 { matches.bits[word - 1] >> 63 } else { 0 };
            let kept = !std::mem::take(&mut self.lost[word])
                & if duration.is_some() { !0 } else { !kinds.bounded };
            let mut new = ((old << 1 | carry) & masks.completes | old & masks.keeps) & kept;
            for index in ones(new & kinds.tracked & !kinds.stars, word) {
                match (
                    matches.leaving(self.prefixes[index - 1].record),
                    self.prefixes[index].record,
                ) {
                    (None, _) => new ^= word_and_bit(index).1,
                    (Some(starts), Record::Starts(slot)) => matches.starts[slot] = starts,
                    _ => {}
                }
            }
            matches.bits[word] = new | kinds.floating;
        }
        matches.clock = matches.clock + duration.unwrap_or(Time(1));
        if duration.is_none() {
            matches.known_from = matches.clock;
        }
        self.enter_stars(matches);
    }

    /// No star follows another, so one round is enough.
    #[inline]
    fn enter_stars(&self, matches: &mut Matches) {
        let mut carry = 0;
        for (word, kinds) in self.kinds.iter().enumerate() {
            let bits = matches.bits[word];
            let entered = (bits << 1 | carry) & kinds.stars;
            for index in ones(entered & kinds.tracked, word) {
                let Some(starts) = matches.leaving(self.prefixes[index - 1].record) else {
                    continue;
                };
                let is_fresh = bits & word_and_bit(index).1 == 0;
                match self.prefixes[index].record {
                    Record::Starts(slot) if is_fresh => matches.starts[slot] = starts,
                    Record::Starts(slot) => matches.starts[slot].latest = starts.latest,
                    Record::Window(slot, bound) => {
                        if is_fresh {
                            matches.windows[slot].clear();
                        }
                        matches.windows[slot].enter(matches.clock, starts, bound);
                    }
                    Record::Nothing => {}
                }
            }
            (matches.bits[word], carry) = (bits | entered, bits >> 63);
        }
    }
}

impl Matches {
    /// When the matches of a prefix whose bit is set began. `None` if a bound leaves none.
    #[inline]
    fn leaving(&mut self, record: Record) -> Option<Starts> {
        match record {
            Record::Nothing => Some(Starts { earliest: self.clock, latest: self.clock }),
            Record::Starts(slot) => Some(self.starts[slot]),
            Record::Window(slot, bound) => self.windows[slot].leaving(self.clock, bound),
        }
    }

    #[inline]
    fn elapsed(&self, Starts { earliest, latest }: Starts) -> Option<Interval> {
        let is_known = earliest >= self.known_from;
        is_known.then(|| Interval { low: self.clock.less(latest), high: self.clock.less(earliest) })
    }
}
