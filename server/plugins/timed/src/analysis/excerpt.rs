//! Sessions held in memory, for the analyses that need to see them more than once. From a log that
//! is too long, a fair sample of whole sessions is kept.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::observer::{Moment, Observed, Observer, Scene, Vocabulary};
use crate::model::Time;

/// A step in half the memory. The highest value of a field stands for none.
#[derive(Clone, Copy)]
pub struct Kept {
    session: u32,
    pub input: u32,
    output: u32,
    is_unanswered: bool,
    duration: Time,
    time: Moment,
}

impl Kept {
    pub fn observed(&self) -> Observed {
        Observed {
            input: self.input,
            output: (self.output != u32::MAX).then_some(self.output),
            duration: (self.duration != Time::INFINITE).then_some(self.duration),
            time: (self.time != Moment::MAX).then_some(self.time),
            is_unanswered: self.is_unanswered,
            ..Observed::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Stretch {
    pub steps: Range<usize>,
    pub is_partial: bool,
    /// Whether the session went on beyond its last step here.
    pub is_cut: bool,
    /// Random, but fixed by the session's name and the seed.
    rank: u64,
}

impl Stretch {
    pub fn pieces(&self, length: usize) -> impl Iterator<Item = Self> {
        self.steps.clone().step_by(length).map(move |start| Self {
            steps: start..self.steps.end.min(start + length),
            is_partial: self.is_partial || start > self.steps.start,
            is_cut: self.is_cut || start + length < self.steps.end,
            rank: self.rank,
        })
    }
}

pub struct Excerpt {
    pub vocabulary: Vocabulary,
    pub steps: Vec<Kept>,
    /// In random order.
    pub sessions: Vec<Stretch>,
    pub latest: Option<Moment>,
}

pub struct Collector {
    max_steps: usize,
    seed: u64,
    steps: Vec<Kept>,
    /// All that were ever kept. Until the end, `steps` only counts.
    sessions: Vec<Stretch>,
    /// Sessions of a higher rank are not kept.
    max_rank: u64,
    latest: Option<Moment>,
}

pub enum Collected {
    New { is_partial: bool },
    As(u32),
    Not,
}

impl Collector {
    pub fn new(max_steps: usize, seed: u64) -> Self {
        Self {
            max_steps,
            seed,
            // Memory costs nothing until it is touched, and growing would touch it twice.
            steps: Vec::with_capacity(max_steps + 1),
            sessions: Vec::new(),
            max_rank: u64::MAX,
            latest: None,
        }
    }

    /// Drops half of the sessions.
    fn thin_out(&mut self) {
        let mut ranks: Vec<_> =
            self.sessions.iter().map(|it| it.rank).filter(|&it| it <= self.max_rank).collect();
        let middle = (ranks.len() - 1) / 2;
        self.max_rank = *ranks.select_nth_unstable(middle).1;
        self.steps.retain(|step| self.sessions[step.session as usize].rank <= self.max_rank);
    }

    pub fn finish(mut self, vocabulary: Vocabulary) -> Excerpt {
        let mut order = Vec::from_iter(
            (0..self.sessions.len()).filter(|&it| self.sessions[it].rank <= self.max_rank),
        );
        order.sort_by_key(|&index| self.sessions[index].rank);
        let mut start = 0;
        for &index in &order {
            let steps = &mut self.sessions[index].steps;
            start += std::mem::replace(steps, start..start).len();
        }
        let mut steps = self.steps.clone();
        for step in self.steps {
            let end = &mut self.sessions[step.session as usize].steps.end;
            steps[*end] = step;
            *end += 1;
        }
        let sessions = order.into_iter().map(|index| self.sessions[index].clone()).collect();
        Excerpt { vocabulary, steps, sessions, latest: self.latest }
    }
}

impl Observer for Collector {
    type Session = Collected;

    fn begin(&mut self, is_partial: bool) -> Collected {
        Collected::New { is_partial }
    }

    #[inline]
    fn step(&mut self, collected: &mut Collected, step: &Observed, scene: Scene<'_>) {
        if let Collected::New { is_partial } = *collected {
            // The count tells apart sessions that have one name.
            let name = FxBuildHasher.hash_one((scene.key, self.sessions.len(), self.seed));
            let rank = fastrand::Rng::with_seed(name).u64(..);
            *collected = if rank <= self.max_rank {
                Collected::As(self.sessions.len() as u32)
            } else {
                Collected::Not
            };
            self.sessions.extend((rank <= self.max_rank).then_some(Stretch {
                steps: 0..0,
                is_partial,
                is_cut: false,
                rank,
            }));
        }
        let Collected::As(session) = *collected else { return };
        let stretch = &mut self.sessions[session as usize];
        stretch.is_cut = stretch.steps.len() >= self.max_steps / 2;
        if stretch.rank > self.max_rank || stretch.is_cut {
            *collected = Collected::Not;
            return;
        }
        stretch.steps.end += 1;
        self.steps.push(Kept {
            session,
            input: step.input,
            output: step.output.unwrap_or(u32::MAX),
            is_unanswered: step.is_unanswered,
            duration: step.duration.unwrap_or(Time::INFINITE),
            time: step.time.unwrap_or(Moment::MAX),
        });
        if self.steps.len() > self.max_steps {
            self.thin_out();
        }
    }

    fn end_log(&mut self, latest: Option<Moment>) {
        self.latest = self.latest.max(latest);
    }
}

impl Excerpt {
    pub fn steps_of(&self, session: &Stretch) -> &[Kept] {
        &self.steps[session.steps.clone()]
    }

    /// Shows some sessions to an observer, which `after_step` can look at after each step.
    pub fn replay<O: Observer>(
        &self,
        sessions: &[Stretch],
        observer: &mut O,
        mut after_step: impl FnMut(&O),
    ) {
        let scene = Scene { vocabulary: &self.vocabulary, key: b"" };
        for stretch in sessions {
            let mut session = observer.begin(stretch.is_partial);
            for step in self.steps_of(stretch) {
                observer.step(&mut session, &step.observed(), scene);
                after_step(observer);
            }
            // What is still owed where a session was cut may well have been paid.
            if !stretch.is_cut {
                observer.end(session, scene);
            }
        }
        observer.end_log(self.latest);
    }
}
