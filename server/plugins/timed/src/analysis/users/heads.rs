//! Head counts of users in three classes of experience, and the correlation between two logs'.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::observer::{Moment, Observed, Observer, Scene};

pub const DEFAULT_CONFIDENCE: f64 = 0.7;
const DAY: Moment = 86_400_000_000_000;

/// Who had each session, and when.
pub struct Census {
    counts_nameless: bool,
    visits: Vec<Visit>,
}

#[derive(Default)]
pub struct Visit {
    /// With none, the session is a user of its own.
    user: Option<u64>,
    span: Option<(Moment, Moment)>,
    days: SmallVec<i32, 2>,
}

/// Sessions, distinct days and the time from first to last, which count in that order.
type Experience = [u64; 3];

/// Experts, regulars and novices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pyramids {
    pub old: [u64; 3],
    pub new: [u64; 3],
}

impl Observer for Census {
    type Session = Visit;

    fn begin(&mut self, _: bool) -> Visit {
        Visit::default()
    }

    fn step(&mut self, visit: &mut Visit, step: &Observed, _: Scene<'_>) {
        visit.user = visit.user.or(step.user);
        let Some(time) = step.time else { return };
        visit.span.get_or_insert((time, time)).1 = time;
        let day = time.div_euclid(DAY) as i32;
        if visit.days.last() != Some(&day) {
            visit.days.push(day);
        }
    }

    fn end(&mut self, visit: Visit, _: Scene<'_>) {
        self.visits.extend((self.counts_nameless || visit.user.is_some()).then_some(visit));
    }
}

fn experiences(visits: &[Visit]) -> Vec<Experience> {
    let mut by_user = FxHashMap::<_, Vec<&Visit>>::default();
    for (index, visit) in visits.iter().enumerate() {
        by_user.entry(visit.user.ok_or(index)).or_default().push(visit);
    }
    let experience = |visits: Vec<&Visit>| {
        let mut days: Vec<_> = visits.iter().flat_map(|visit| &visit.days).collect();
        days.sort_unstable();
        days.dedup();
        let span = visits
            .iter()
            .filter_map(|visit| visit.span)
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        [
            visits.len() as u64,
            days.len() as u64,
            span.map_or(0, |(first, last)| last.abs_diff(first)),
        ]
    };
    by_user.into_values().map(experience).collect()
}

impl Census {
    pub fn of_everyone() -> Self {
        Self { counts_nameless: true, visits: Vec::new() }
    }

    /// Leaves out the sessions whose user the log does not name.
    pub fn of_named_users() -> Self {
        Self { counts_nameless: false, visits: Vec::new() }
    }

    pub fn has_users(&self) -> bool {
        self.visits.iter().any(|visit| visit.user.is_some())
    }

    pub fn compare(&self, new: &Self) -> Pyramids {
        Pyramids::of(experiences(&self.visits), &experiences(&new.visits))
    }

    /// Takes this for a log that has grown since it had so many sessions. `None` if it has not.
    pub fn compare_with_first(mut self, sessions: u64) -> Option<Pyramids> {
        self.visits.sort_by_key(|visit| visit.span);
        let first = self.visits.get(..sessions as usize).filter(|first| !first.is_empty())?;
        Some(Pyramids::of(experiences(first), &experiences(&self.visits)))
    }
}

impl Pyramids {
    /// The cut-offs make the old users 1:2:4, as nearly as ties allow.
    fn of(mut old: Vec<Experience>, new: &[Experience]) -> Self {
        old.sort_unstable_by(|a, b| b.cmp(a));
        let cut_offs = [1, 3].map(|sevenths| cut_off(&old, (old.len() * sevenths + 3) / 7));
        let count = |users: &[Experience]| {
            let mut counts = [0; 3];
            users.iter().for_each(|user| {
                counts[cut_offs.iter().filter(|&least| user < least).count()] += 1
            });
            counts
        };
        Self { old: count(&old), new: count(new) }
    }

    /// 0 for equal head counts, and at most 1.
    pub fn correlation(&self) -> f64 {
        let squares =
            self.old.iter().zip(self.new).map(|(old, new)| (old.abs_diff(new) as f64).powi(2));
        let size = |counts: [u64; 3]| (counts.iter().sum::<u64>() as f64).powi(2);
        squares.sum::<f64>() / (size(self.old) + size(self.new)).max(1.0)
    }

    pub fn conforms(&self, confidence: f64) -> bool {
        1.0 - self.correlation() >= confidence - 1e-12
    }
}

/// The least experience of a class that holds at most the first `count` users. It asks for no more
/// than what sets them apart from the next.
fn cut_off(users: &[Experience], count: usize) -> Experience {
    let Some(outsider) = users.get(count) else { return [0; 3] };
    let Some(last) = users[..count].iter().rfind(|user| *user > outsider) else {
        return [outsider[0] + 1, 0, 0];
    };
    let deciding = (0..3).find(|&part| last[part] != outsider[part]).unwrap_or(2);
    std::array::from_fn(|part| if part <= deciding { last[part] } else { 0 })
}
