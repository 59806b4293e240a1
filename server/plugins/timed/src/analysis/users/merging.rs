//! Learns a user's states from sessions alone, by merging (ALERGIA).
//!
//! The tree of all prefixes is never built. A line that has no target yet holds the places in the
//! sample that wait behind it. Once it has one they move on, so each step is walked once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::evidence::{Evidence, Target};
use crate::analysis::excerpt::Excerpt;

/// A longer log is sampled.
pub const MAX_MERGED_STEPS: usize = 1 << 21;
const MAX_STATES: usize = 200;
/// Rarer inputs are all alike to the test.
const MAX_TESTED_INPUTS: usize = 128;
/// How many places a future is drawn from, how far it looks, and how many must take a branch.
const FUTURE: (usize, usize, usize) = (1 << 14, 12, 4);
/// Fewer places than this say too little by themselves.
const WEAK: usize = 20;

/// An index into [`Sample::symbols`].
type Place = u32;
/// An input with its output, or one of the two below.
type Symbol = u32;
const STOP: Symbol = 0;
const CUT: Symbol = 1;

struct Sample {
    /// The sessions end to end, each followed by [`STOP`] or [`CUT`].
    symbols: Vec<Symbol>,
    labels: IndexSet<(u32, Option<u32>), FxBuildHasher>,
    /// What the test takes each symbol for.
    classes: Vec<u8>,
}

/// What users do next from some places, and after each frequent symbol.
#[derive(Clone)]
struct Future {
    total: f64,
    by_class: Vec<(u8, f64)>,
    branches: Vec<(Symbol, Future)>,
}

impl Sample {
    fn of(excerpt: &Excerpt, with_outputs: bool) -> Self {
        let mut labels = IndexSet::from_iter([(u32::MAX, Some(STOP)), (u32::MAX, Some(CUT))]);
        let (mut symbols, mut counts) =
            (Vec::new(), vec![0_usize; excerpt.vocabulary.inputs.count()]);
        for session in &excerpt.sessions {
            symbols.extend(excerpt.steps_of(session).iter().map(|step| {
                counts[step.input as usize] += 1;
                labels.insert_full((step.input, step.observed().output.filter(|_| with_outputs))).0
                    as Symbol
            }));
            symbols.push(if session.is_cut { CUT } else { STOP });
        }
        let mut order = Vec::from_iter(0..counts.len());
        order.sort_by_key(|&input| Reverse(counts[input]));
        order
            .into_iter()
            .enumerate()
            .for_each(|(rank, input)| counts[input] = 1 + rank.min(MAX_TESTED_INPUTS));
        let classes = labels
            .iter()
            .map(|&(input, _)| counts.get(input as usize).map_or(0, |&it| it as u8))
            .collect();
        Self { symbols, labels, classes }
    }

    fn future(&self, places: &[Place]) -> Future {
        let drawn = places.iter().step_by(places.len().div_ceil(FUTURE.0).max(1));
        self.future_within(&mut drawn.map(|&place| (0, place)).collect::<Vec<_>>(), FUTURE.1)
    }

    fn future_within(&self, places: &mut [(Symbol, Place)], depth: usize) -> Future {
        places.iter_mut().for_each(|it| *it = (self.symbols[it.1 as usize], it.1 + 1));
        places.sort_unstable_by_key(|(symbol, _)| *symbol);
        let mut future = Future { total: 0.0, by_class: Vec::new(), branches: Vec::new() };
        for group in places.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group[0].0 != CUT) {
            let (symbol, count) = (group[0].0, group.len() as f64);
            future.total += count;
            let class = self.classes[symbol as usize];
            match future.by_class.binary_search_by_key(&class, |(class, _)| *class) {
                Ok(index) => future.by_class[index].1 += count,
                Err(index) => future.by_class.insert(index, (class, count)),
            }
            if symbol != STOP && depth > 1 && group.len() >= FUTURE.2 {
                future.branches.push((symbol, self.future_within(group, depth - 1)));
            }
        }
        future
    }
}

impl Future {
    fn count(&self, class: u8) -> f64 {
        self.by_class
            .binary_search_by_key(&class, |(class, _)| *class)
            .map_or(0.0, |at| self.by_class[at].1)
    }

    /// Hoeffding's bound in its tight form, with relative entropy, for each input at each depth.
    fn is_like(&self, other: &Self, threshold: f64) -> bool {
        let differs = |&(class, _): &(u8, f64)| {
            let (own, theirs) = (self.count(class), other.count(class));
            let pooled = (own + theirs) / (self.total + other.total);
            let term = |count: f64, expected: f64| {
                if count > 0.0 { count * (count / expected).ln() } else { 0.0 }
            };
            let side = |count, total: f64| {
                term(count, total * pooled) + term(total - count, total * (1.0 - pooled))
            };
            side(own, self.total) + side(theirs, other.total) > threshold
        };
        let branch =
            |symbol| other.branches.binary_search_by_key(symbol, |(symbol, _)| *symbol).ok();
        !self.by_class.iter().chain(&other.by_class).any(differs)
            && self.branches.iter().all(|(symbol, own)| {
                branch(symbol).is_none_or(|at| own.is_like(&other.branches[at].1, threshold))
            })
    }

    /// The logarithm of the chance that this future's users would do what the other's do next.
    fn explains(&self, other: &Self) -> f64 {
        let chance = |class| (self.count(class) + 0.05) / (self.total + 1.0);
        other.by_class.iter().map(|&(class, count)| count * chance(class).ln()).sum()
    }
}

struct State {
    future: Future,
    /// The first places that came here.
    arrivals: Vec<Place>,
    stops: u64,
    /// The input that first led here.
    origin: u32,
    /// How many places each input has led here, when its line got its target.
    entries: FxHashMap<u32, usize>,
}

#[derive(Default)]
struct Line {
    to: Option<u32>,
    count: u64,
    waiting: Vec<Place>,
}

struct Merger<'a> {
    sample: &'a Sample,
    threshold: f64,
    states: Vec<State>,
    lines: IndexMap<(u32, Symbol), Line, FxBuildHasher>,
    /// The lines with no target, by roughly how many places wait.
    queue: BinaryHeap<(usize, Reverse<usize>)>,
    /// For each symbol, some of the places that follow it anywhere.
    followers: Vec<Vec<Place>>,
    futures_after: FxHashMap<Symbol, Future>,
}

/// Outputs are left out where they only repeat the next input.
pub fn merge_states(excerpt: &Excerpt, with_outputs: bool) -> Evidence {
    let sample = Sample::of(excerpt, with_outputs);
    let (mut starts, mut followers) = (vec![0], vec![Vec::new(); sample.labels.len()]);
    for (&symbol, next) in sample.symbols.iter().zip(1..) {
        match symbol {
            STOP | CUT => starts.push(next),
            _ if followers[symbol as usize].len() < FUTURE.0 => {
                followers[symbol as usize].push(next)
            }
            _ => {}
        }
    }
    starts.pop();
    // A longer log makes more tests, so each must be less likely to go wrong.
    let threshold = 1.25 * (2.0 * sample.symbols.len().max(20) as f64).ln();
    let (states, lines, queue, futures_after) = Default::default();
    let mut merger =
        Merger { sample: &sample, threshold, states, lines, queue, followers, futures_after };
    let initial = merger.promote(sample.future(&starts), 0);
    merger.walk(initial, starts);
    while let Some((_, Reverse(index))) = merger.queue.pop() {
        if merger.lines[index].to.is_none() {
            merger.settle(index);
        }
    }
    merger.evidence(excerpt)
}

impl Merger<'_> {
    fn promote(&mut self, future: Future, origin: u32) -> u32 {
        self.states.push(State {
            future,
            arrivals: Vec::new(),
            stops: 0,
            origin,
            entries: FxHashMap::default(),
        });
        self.states.len() as u32 - 1
    }

    /// Moves places on from a state, until each ends or has to wait.
    fn walk(&mut self, from: u32, places: Vec<Place>) {
        for mut place in places {
            let mut at = from;
            loop {
                let (state, symbol) =
                    (&mut self.states[at as usize], self.sample.symbols[place as usize]);
                if state.arrivals.len() < FUTURE.0 {
                    state.arrivals.push(place);
                }
                if symbol <= CUT {
                    state.stops += u64::from(symbol == STOP);
                    break;
                }
                let entry = self.lines.entry((at, symbol));
                let (index, line) = (entry.index(), entry.or_default());
                (line.count, place) = (line.count + 1, place + 1);
                let Some(to) = line.to else {
                    line.waiting.push(place);
                    if line.waiting.len().is_power_of_two() {
                        self.queue.push((line.waiting.len(), Reverse(index)));
                    }
                    break;
                };
                at = to;
            }
        }
    }

    fn settle(&mut self, line: usize) {
        for state in self
            .states
            .iter_mut()
            .filter(|it| it.arrivals.len() as f64 > 2.0 * it.future.total + 1.0)
        {
            state.future = self.sample.future(&state.arrivals);
        }
        let symbol = self.lines.get_index(line).expect("lines are never removed").0.1;
        let (input, waiting) =
            (self.sample.labels[symbol as usize].0, std::mem::take(&mut self.lines[line].waiting));
        let mut future = self.sample.future(&waiting);
        let fits = |state: &State| future.is_like(&state.future, self.threshold);
        let has_precedent =
            || self.states.iter().any(|it| it.entries.contains_key(&input) && fits(it));
        let mut best = self
            .likeliest(&future, input, fits)
            .filter(|_| waiting.len() >= WEAK || has_precedent());
        // With a few long sessions every line is weak. What follows its symbol anywhere then speaks for it.
        if best.is_none() && waiting.len() < WEAK {
            let followers = &self.followers[symbol as usize];
            let wider = self
                .futures_after
                .entry(symbol)
                .or_insert_with(|| self.sample.future(followers))
                .clone();
            let fits = |state: &State| {
                // A state of which little is known is like anything.
                state.future.total >= wider.total.min(WEAK as f64) / 2.0
                    && [&wider, &future].iter().all(|it| it.is_like(&state.future, self.threshold))
            };
            best = self.likeliest(&wider, input, fits);
            if future.is_like(&wider, self.threshold) {
                future = wider;
            }
        }
        let last_resort = || self.likeliest(&future, input, |_| self.states.len() >= MAX_STATES);
        let to = best.or_else(last_resort).unwrap_or_else(|| self.promote(future, input));
        *self.states[to as usize].entries.entry(input).or_default() += waiting.len();
        self.lines[line].to = Some(to);
        self.walk(to, waiting);
    }

    /// Of the states that fit, the one that best explains a future, and that the input often leads to.
    fn likeliest(&self, future: &Future, input: u32, fits: impl Fn(&State) -> bool) -> Option<u32> {
        let merit = |state: &State| {
            let entries = state.entries.get(&input).map_or(0.1, |&count| count as f64);
            state.future.explains(future) + entries.ln() / 2.0
        };
        let fitting = self.states.iter().zip(0..).filter(|(state, _)| fits(state));
        fitting
            .map(|(state, index)| (merit(state), index))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    }

    fn evidence(self, excerpt: &Excerpt) -> Evidence {
        let names = &excerpt.vocabulary;
        let mut evidence =
            Evidence { sessions: excerpt.sessions.len() as u64, ..Evidence::starting_in("start") };
        for state in &self.states[1..] {
            let stem = format!("after_{}", &names.inputs[state.origin as usize]);
            let mut numbered = (1..)
                .map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
            let name = numbered.find(|name| evidence.states.find(name).is_none());
            evidence.state(&name.unwrap_or_default());
        }
        for (habit, state) in evidence.habits.iter_mut().zip(&self.states) {
            habit.stops = state.stops as f64;
        }
        for (&(from, symbol), line) in &self.lines {
            let (input, output) = self.sample.labels[symbol as usize];
            let pick = evidence.habits[from as usize]
                .picks
                .entry(names.inputs[input as usize].into())
                .or_default();
            let (output, count) =
                (output.map(|id| names.outputs[id as usize].into()), line.count as f64);
            pick.count += count;
            pick.targets.push(Target {
                output,
                to: line.to.unwrap_or_default() as usize,
                count,
                is_old: false,
            });
        }
        // The commonest target needs no outputs, and then also takes those that were never seen.
        for pick in evidence.habits.iter_mut().flat_map(|habit| habit.picks.values_mut()) {
            let key = |it: &&Target| (it.output.is_none(), it.count as u64);
            let Some(usual) = pick.targets.iter().max_by_key(key).cloned() else { continue };
            pick.targets.retain(|target| target.to != usual.to);
            pick.targets.push(Target { output: None, ..usual });
        }
        evidence
    }
}
