//! Turns the trail of a search into a real run, with a time for each step.

use super::durations::Durations;
use super::search::{Arrival, Edge, Link, Search};
use crate::model::{Interval, Time};

/// A run from the start of a match to its final step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    pub legs: Vec<Leg>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leg {
    Once(TimedStep),
    /// A cycle, and how many times it is taken.
    Repeated(Vec<TimedStep>, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimedStep {
    pub transition: usize,
    pub time: Time,
}

impl Leg {
    pub fn steps(&self) -> &[TimedStep] {
        match self {
            Self::Once(step) => std::slice::from_ref(step),
            Self::Repeated(steps, _) => steps,
        }
    }

    pub fn rounds(&self) -> u64 {
        match self {
            Self::Once(_) => 1,
            Self::Repeated(_, rounds) => *rounds,
        }
    }
}

impl Witness {
    /// A repeated cycle's steps come once.
    pub fn steps(&self) -> impl Iterator<Item = &TimedStep> {
        self.legs.iter().flat_map(Leg::steps)
    }

    pub fn total(&self) -> Time {
        let time_of = |leg: &Leg| sum(leg.steps().iter().map(|step| step.time)).times(leg.rounds());
        sum(self.legs.iter().map(time_of))
    }
}

fn sum(times: impl Iterator<Item = Time>) -> Time {
    times.fold(Time::ZERO, |sum, time| sum + time)
}

/// What one element matched: a path, perhaps with a cycle after its first part.
struct Segment {
    before: Vec<Edge>,
    cycle: Vec<Edge>,
    after: Vec<Edge>,
    window: Interval,
}

/// The run takes as little time as it can, but `at_least` that much if it can.
pub(super) fn build(search: &Search<'_>, end: Arrival, at_least: Time) -> Witness {
    let segments = segments(search, end);
    let least =
        |segment: &Segment| segment.durations().least_in(segment.window).unwrap_or_default();
    let mut missing = at_least.less(sum(segments.iter().map(least)));
    let mut witness = Witness::default();
    for segment in &segments {
        let (durations, least) = (segment.durations(), least(segment));
        let wanted = Interval { low: least + missing, ..segment.window };
        let time =
            durations.least_in(wanted).or(durations.most_in(segment.window)).unwrap_or(least);
        missing = missing.less(Time(time.0 - least.0));
        segment.run_for(time, &mut witness.legs);
    }
    witness
}

fn segments(search: &Search<'_>, end: Arrival) -> Vec<Segment> {
    let link_at = |index: u32| search.links[index as usize];
    let links =
        std::iter::successors(end.trail.map(link_at), |(previous, _)| previous.map(link_at));
    let links: Vec<_> = links.map(|(_, link)| link).collect();

    let mut segments = Vec::new();
    let (mut before, mut cycle, mut after) = (Vec::new(), Vec::<Edge>::new(), Vec::new());
    for link in links.into_iter().rev() {
        let window = match link {
            Link::Passed(edge) => {
                after.push(edge);
                continue;
            }
            Link::Cycle(index, state) => {
                before = std::mem::take(&mut after);
                cycle.clone_from(&search.cycles[index].edges);
                let leaves =
                    |edge: &Edge| search.machine.transitions[edge.transition].from() == state;
                let first = cycle.iter().position(leaves).unwrap_or_default();
                cycle.rotate_left(first);
                continue;
            }
            Link::Matched(edge) => {
                after.push(edge);
                Interval::ANY
            }
            Link::StarEnd(window) => window,
        };
        let [before, cycle, after] = [&mut before, &mut cycle, &mut after].map(std::mem::take);
        segments.push(Segment { before, cycle, after, window });
    }
    segments
}

fn durations_of<'a>(edges: impl IntoIterator<Item = &'a Edge>) -> Interval {
    edges.into_iter().fold(Interval::ZERO, |sum, edge| sum + edge.durations)
}

/// Gives each edge its least time, and as much of `slack` as it can take.
fn spread(edges: &[Edge], slack: &mut u64) -> Vec<TimedStep> {
    let time = |edge: &Edge| {
        let extra = edge.durations.width().0.min(*slack);
        *slack -= extra;
        TimedStep { transition: edge.transition, time: edge.durations.low + Time(extra) }
    };
    edges.iter().map(time).collect()
}

impl Segment {
    fn durations(&self) -> Durations {
        let path = durations_of(self.before.iter().chain(&self.after));
        Durations { path, cycle: (!self.cycle.is_empty()).then(|| durations_of(&self.cycle)) }
    }

    fn run_for(&self, time: Time, legs: &mut Vec<Leg>) {
        let durations = self.durations();
        let rounds = durations.rounds_to_reach(time).unwrap_or_default();
        let mut slack = time.0 - durations.after_rounds(rounds).low.0;
        legs.extend(spread(&self.before, &mut slack).into_iter().map(Leg::Once));
        let after = spread(&self.after, &mut slack);

        // Rounds at their slowest, then one that takes what is left, then rounds at their quickest.
        let width = durations_of(&self.cycle).width().0;
        let slowest = slack.checked_div(width).unwrap_or(0);
        let rest = slack - slowest * width;
        let partial = u64::from(rest > 0);
        for (count, mut slack) in
            [(slowest, width), (partial, rest), (rounds - slowest - partial, 0)]
        {
            let steps = spread(&self.cycle, &mut slack);
            match count {
                0 => {}
                1 => legs.extend(steps.into_iter().map(Leg::Once)),
                _ => legs.push(Leg::Repeated(steps, count)),
            }
        }
        legs.extend(after.into_iter().map(Leg::Once));
    }
}
