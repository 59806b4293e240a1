//! Deadlines: each trigger is a debt until a response pays it.

use smallvec::SmallVec;

use super::tally::MAX_EXAMPLES;
use super::{Fault, Tally, admits};
use crate::analysis::observer::{Moment, Observed, Place, Scene};
use crate::model::{Claim, Deadline, Interval, Rule, Step, Time};

/// Lists shorter than this are not worth pruning.
const LEAST_PRUNED: usize = 64;

pub(super) struct Deadlines<'a> {
    all: Vec<Watched<'a>>,
    latest: Option<Moment>,
}

struct Watched<'a> {
    rule: usize,
    deadline: &'a Deadline,
    /// The triggers of sessions that have ended, while the log has not yet run past their time.
    orphans: Vec<(Moment, Place, String)>,
    next_pruning: usize,
}

/// The deadlines that a step with some input and output answers, and those that it triggers, each
/// if its duration is in an interval.
pub(super) struct Duties {
    answers: Vec<(usize, Interval)>,
    triggers: Vec<(usize, Interval)>,
    /// Those that it might answer, if only the log told more.
    doubts: Vec<usize>,
}

/// One session's, for each deadline.
pub(super) struct Debts(Box<[Debt]>);

#[derive(Clone, Default)]
struct Debt {
    triggers: SmallVec<(Moment, Place), 1>,
    /// More triggers, whose time is up. Only whether they are late or never answered is open.
    overdue: u64,
    next_pruning: usize,
}

impl Watched<'_> {
    fn is_overdue(&self, trigger: Moment, now: Option<Moment>) -> bool {
        now.is_some_and(|now| now > trigger && now.abs_diff(trigger) > self.deadline.within.0)
    }

    fn prune(&mut self, now: Option<Moment>, tally: &mut Tally) {
        for (time, place, session) in std::mem::take(&mut self.orphans) {
            if self.is_overdue(time, now) {
                tally.violate(place, || (session, Fault::Missing));
            } else {
                self.orphans.push((time, place, session));
            }
        }
        self.next_pruning = LEAST_PRUNED.max(2 * self.orphans.len());
    }
}

impl<'a> Deadlines<'a> {
    pub(super) fn new(rules: &'a [Rule]) -> Self {
        let watched = |(rule, Rule { claim, .. }): (usize, &'a Rule)| match claim {
            Claim::Deadline(deadline) => {
                Some(Watched { rule, deadline, orphans: Vec::new(), next_pruning: 0 })
            }
            Claim::Invariant(_) => None,
        };
        Self { all: rules.iter().enumerate().filter_map(watched).collect(), latest: None }
    }

    pub(super) fn duties(&self, input: &str, output: Option<&str>) -> Duties {
        let mut duties = Duties { answers: Vec::new(), triggers: Vec::new(), doubts: Vec::new() };
        let names = |step: &Step| {
            if step.input.matches(input) { admits(&step.outputs, output) } else { Some(false) }
        };
        for (index, Watched { deadline: Deadline { trigger, response, .. }, .. }) in
            self.all.iter().enumerate()
        {
            duties.triggers.extend((names(trigger) == Some(true)).then_some((index, trigger.time)));
            duties
                .answers
                .extend((names(response) == Some(true)).then_some((index, response.time)));
            duties.doubts.extend(names(response).is_none().then_some(index));
        }
        duties
    }

    pub(super) fn start(&self) -> Debts {
        Debts(vec![Debt::default(); self.all.len()].into())
    }

    /// Notes the time, and says whether [`Deadlines::step`] has anything to do.
    #[inline]
    pub(super) fn are_touched(&mut self, duties: &Duties, step: &Observed) -> bool {
        self.latest = self.latest.max(step.time);
        duties.answers.len() + duties.triggers.len() + duties.doubts.len() > 0
    }

    #[inline(never)]
    pub(super) fn step(
        &mut self,
        debts: &mut Debts,
        duties: &Duties,
        step: &Observed,
        scene: Scene<'_>,
        tallies: &mut [Tally],
    ) {
        let fits = |time: Interval| match step.duration {
            Some(duration) => Some(time.contains(Interval::exactly(duration))),
            None => (time == Interval::ANY).then_some(true),
        };
        let answers = duties.answers.iter().map(|&(index, time)| (index, fits(time)));
        let doubts =
            duties.doubts.iter().filter(|_| !step.is_unanswered).map(|&index| (index, None));
        for (index, is_answer) in
            answers.chain(doubts).filter(|(_, is_answer)| *is_answer != Some(false))
        {
            let (watched, debt) = (&self.all[index], &mut debts.0[index]);
            if !debt.triggers.is_empty() {
                debt.pay(watched, is_answer.and(step.time), scene, &mut tallies[watched.rule]);
            }
        }
        for &(index, _) in duties.triggers.iter().filter(|(_, time)| fits(*time) == Some(true)) {
            match step.time {
                Some(now) => debts.0[index].incur(&self.all[index], now, step.place),
                None => tallies[self.all[index].rule].unjudged += 1,
            }
        }
    }

    pub(super) fn end(&mut self, debts: Debts, scene: Scene<'_>, tallies: &mut [Tally]) {
        for (watched, debt) in self.all.iter_mut().zip(debts.0) {
            let tally = &mut tallies[watched.rule];
            tally.violate_many(debt.overdue);
            for (time, place) in debt.triggers {
                if watched.is_overdue(time, self.latest) {
                    tally.violate(place, || (scene.session(), Fault::Missing));
                } else {
                    watched.orphans.push((time, place, scene.session()));
                }
            }
            if watched.orphans.len() > watched.next_pruning {
                watched.prune(self.latest, tally);
            }
        }
    }

    pub(super) fn end_log(&mut self, latest: Option<Moment>, tallies: &mut [Tally]) {
        for watched in &mut self.all {
            watched.prune(latest, &mut tallies[watched.rule]);
            tallies[watched.rule].pending += std::mem::take(&mut watched.orphans).len() as u64;
        }
        self.latest = None;
    }
}

impl Debt {
    #[inline]
    fn incur(&mut self, watched: &Watched<'_>, now: Moment, place: Place) {
        self.triggers.push((now, place));
        if self.triggers.len() > self.next_pruning.max(LEAST_PRUNED) {
            let overdue =
                self.triggers.partition_point(|(time, _)| watched.is_overdue(*time, Some(now)));
            self.overdue += self.triggers.drain(MAX_EXAMPLES.min(overdue)..overdue).len() as u64;
            self.next_pruning = 2 * self.triggers.len();
        }
    }

    /// `now` is `None` if the log does not tell whether or when a step answered.
    fn pay(
        &mut self,
        watched: &Watched<'_>,
        now: Option<Moment>,
        scene: Scene<'_>,
        tally: &mut Tally,
    ) {
        let overdue = std::mem::take(&mut self.overdue);
        tally.violate_many(overdue);
        tally.late += overdue;
        for &(time, place) in &self.triggers {
            match now {
                None => tally.unjudged += 1,
                Some(now) if watched.is_overdue(time, Some(now)) => {
                    tally.late += 1;
                    tally.violate(place, || {
                        (scene.session(), Fault::Late(Time(now.abs_diff(time))))
                    });
                }
                Some(_) => tally.checked += 1,
            }
        }
        self.triggers.clear();
        self.next_pruning = 0;
    }
}
