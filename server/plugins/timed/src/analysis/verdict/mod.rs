//! Exact verdicts on an invariant against a machine.
//!
//! Elements of a premise share nothing but the state between them. So the search carries a set
//! of states through the premise, with the best way to each ([`search`]), and then looks at what
//! the final input can do from there. A `total` needs only the shortest and the longest match.

mod cycles;
mod durations;
mod search;
mod star;
mod sweep;
mod witness;

use std::collections::{BTreeMap, BTreeSet};

use tacit_engine::jobs::{Budget, Exhausted};

use self::search::{Arrival, Goal, Search, Untimed, for_each_match};
pub use self::witness::{Leg, TimedStep, Witness};
use super::matcher::{self, Matcher, StepMatcher};
use crate::model::{Interval, Invariant, Machine, OutputId, Step, Time};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Holds(Tightest),
    /// The first part that fails is the one that the witness shows.
    Violated(Violation, Tightest),
    /// A bound fails, but only for want of times on transitions such as this one.
    LacksTiming(Part, usize),
    /// The element with this index never matches. One past the premise is the final input.
    Vacuous(usize),
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Outputs,
    Last,
    Total,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub part: Part,
    pub witness: Witness,
}

/// The tightest conclusion that is not violated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tightest {
    pub outputs: Vec<OutputId>,
    /// Unless the invariant holds, transitions with no time are left out. `None` if that is all.
    pub last: Option<Interval>,
    /// Likewise. `None` also if the invariant has no `total`, or if the budget ran out.
    pub total: Option<Interval>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    /// Whether more budget could give a verdict, or tell more about this one.
    pub ran_out: bool,
}

/// The labels that the final step can have, whatever the conclusion says.
pub fn outlook(
    machine: &Machine,
    invariant: &Invariant,
    budget: &mut Budget,
) -> Result<BTreeSet<usize>, Exhausted> {
    let (mut judge, mut labels) = (Judge::new(machine, invariant, budget), BTreeSet::new());
    let arrivals = judge.run_premise(&mut Search::new(machine, Goal::Any, Untimed::AnyDuration))?;
    for_each_match(
        machine,
        &arrivals.unwrap_or_default(),
        &judge.last,
        judge.budget,
        |_, transition| {
            labels.insert(machine.transitions[transition].label());
        },
    )?;
    Ok(labels)
}

pub fn decide(machine: &Machine, invariant: &Invariant, budget: &mut Budget) -> Decision {
    let mut judge = Judge::new(machine, invariant, budget);
    match judge.verdict() {
        Ok(verdict) => Decision { verdict, ran_out: judge.ran_out },
        Err(Exhausted) => Decision { verdict: Verdict::Undecided, ran_out: true },
    }
}

struct Judge<'a> {
    machine: &'a Machine,
    invariant: &'a Invariant,
    premise: Vec<Matcher>,
    last: StepMatcher,
    budget: &'a mut Budget,
    ran_out: bool,
}

/// The shortest or longest duration of a whole match, and a match that is out of bounds if that is.
struct Extreme {
    time: Time,
    breach: Option<Witness>,
}

/// The least and the most.
type Extremes = [Option<Extreme>; 2];

impl<'a> Judge<'a> {
    fn new(machine: &'a Machine, invariant: &'a Invariant, budget: &'a mut Budget) -> Self {
        let premise = matcher::premise(machine, invariant);
        let last = StepMatcher::new(machine, &Step::with_input(invariant.input.clone()));
        Self { machine, invariant, premise, last, budget, ran_out: false }
    }

    fn verdict(&mut self) -> Result<Verdict, Exhausted> {
        let (machine, invariant) = (self.machine, self.invariant);
        let mut search = Search::new(machine, Goal::Any, Untimed::AnyDuration);
        let arrivals = match self.run_premise(&mut search)? {
            Ok(arrivals) => arrivals,
            Err(element) => return Ok(Verdict::Vacuous(element)),
        };
        // For each label that the final step can have, the shortest way to take it.
        let mut endings = BTreeMap::<usize, (Arrival, usize)>::new();
        for_each_match(machine, &arrivals, &self.last, self.budget, |arrival, transition| {
            let label = machine.transitions[transition].label();
            let known = endings.entry(label).or_insert((arrival, transition));
            if arrival.steps < known.0.steps {
                *known = (arrival, transition);
            }
        })?;
        if endings.is_empty() {
            return Ok(Verdict::Vacuous(self.premise.len()));
        }

        let labels = || endings.keys().map(|&label| &machine.labels[label]);
        let mut outputs: Vec<_> = labels().map(|label| label.output).collect();
        outputs.sort_unstable();
        outputs.dedup();
        let last = labels().filter_map(|label| label.time).reduce(Interval::hull);
        let mut tightest = Tightest { outputs, last, total: None };

        if let Some(violation) = self.final_step_violation(&mut search, &endings) {
            let extremes = self.timed_extremes();
            self.ran_out = extremes.is_err();
            tightest.total = extremes.ok().and_then(|extremes| self.total_hull(&extremes));
            return Ok(Verdict::Violated(violation, tightest));
        }
        let mut extremes = self.timed_extremes()?;
        tightest.total = self.total_hull(&extremes);
        if let Some(witness) = take_breach(&mut extremes) {
            return Ok(Verdict::Violated(Violation { part: Part::Total, witness }, tightest));
        }

        let is_untimed = |transition: &usize| machine.label_of(*transition).time.is_none();
        if let Some(untimed) = endings.values().map(|(_, transition)| *transition).find(is_untimed)
        {
            if invariant.last != Interval::ANY {
                return Ok(Verdict::LacksTiming(Part::Last, untimed));
            }
            tightest.last = Some(Interval::ANY);
        }
        if invariant.total != Interval::ANY && machine.labels.iter().any(|it| it.time.is_none()) {
            let mut extremes = self.extremes([Untimed::AnyDuration; 2])?;
            tightest.total = self.total_hull(&extremes);
            if let Some(witness) = take_breach(&mut extremes) {
                let untimed = witness.steps().map(|step| step.transition).find(is_untimed);
                return Ok(Verdict::LacksTiming(Part::Total, untimed.unwrap_or_default()));
            }
        }
        Ok(Verdict::Holds(tightest))
    }

    /// Where the premise can end, or the index of the first element that cannot match.
    fn run_premise(
        &mut self,
        search: &mut Search<'a>,
    ) -> Result<Result<Vec<Arrival>, usize>, Exhausted> {
        let mut arrivals = search.starts(self.invariant.is_anchored);
        for (index, element) in self.premise.iter().enumerate() {
            arrivals = match element {
                Matcher::Step(step) => search.step(&arrivals, step, self.budget)?,
                Matcher::Star(matcher) => star::pass(search, &arrivals, matcher, self.budget)?,
            };
            if arrivals.is_empty() {
                return Ok(Err(index));
            }
        }
        Ok(Ok(arrivals))
    }

    fn final_step_violation(
        &self,
        search: &mut Search<'a>,
        endings: &BTreeMap<usize, (Arrival, usize)>,
    ) -> Option<Violation> {
        let Invariant { outputs, last, .. } = self.invariant;
        let outputs = matcher::outputs_in(self.machine, outputs);
        let faults = endings.values().filter_map(|&(arrival, transition)| {
            let label = self.machine.label_of(transition);
            if !outputs.contains(label.output) {
                return Some((Part::Outputs, arrival, transition, label.durations().low));
            }
            let time = label.time.filter(|time| !last.contains(*time))?;
            let outside = match time.high {
                _ if time.low < last.low => time.low,
                Time::INFINITE => time.low.max(last.high.just_above()),
                high => high,
            };
            Some((Part::Last, arrival, transition, outside))
        });
        let (part, arrival, transition, time) =
            faults.min_by_key(|(part, arrival, ..)| (*part != Part::Outputs, arrival.steps))?;
        let end = search.take(arrival, transition, Interval::exactly(time));
        Some(Violation { part, witness: witness::build(search, end, Time::ZERO) })
    }

    /// What a `total` is held to. A match is too short only if all its transitions have times,
    /// and too long only if it is so even when those without a time take none.
    fn timed_extremes(&mut self) -> Result<Extremes, Exhausted> {
        self.extremes([Untimed::Avoided, Untimed::Instant])
    }

    /// Running out of budget is an error only for an extreme that the verdict rests on.
    fn extremes(&mut self, untimed: [Untimed; 2]) -> Result<Extremes, Exhausted> {
        let total = self.invariant.total;
        let mut extremes: Extremes = [None, None];
        if total == Interval::ANY {
            return Ok(extremes);
        }
        let is_bounded = [total.low > Time::ZERO, total.high < Time::INFINITE];
        for side in if is_bounded[0] { [0, 1] } else { [1, 0] } {
            match self.extreme([Goal::Least, Goal::Most][side], untimed[side]) {
                Ok(extreme) => extremes[side] = extreme,
                Err(Exhausted) => {
                    let is_breached = extremes.iter().flatten().any(|it| it.breach.is_some());
                    if is_bounded[side] && !is_breached {
                        return Err(Exhausted);
                    }
                    self.ran_out = true;
                }
            }
        }
        Ok(extremes)
    }

    fn extreme(&mut self, goal: Goal, untimed: Untimed) -> Result<Option<Extreme>, Exhausted> {
        let mut search = Search::new(self.machine, goal, untimed);
        let Ok(arrivals) = self.run_premise(&mut search)? else { return Ok(None) };
        let ends = search.step(&arrivals, &self.last, self.budget)?;
        let Some(&end) = ends.iter().min_by_key(|end| search.rank(end.total, end.steps)) else {
            return Ok(None);
        };
        let total = self.invariant.total;
        let at_least = match goal {
            Goal::Most if end.total > total.high => Some(total.high.just_above()),
            Goal::Least if end.total < total.low => Some(Time::ZERO),
            _ => None,
        };
        let breach = at_least.map(|at_least| witness::build(&search, end, at_least));
        Ok(Some(Extreme { time: end.total, breach }))
    }

    /// A side that no match speaks for stays as it was written.
    fn total_hull(&self, [least, most]: &Extremes) -> Option<Interval> {
        if self.ran_out || least.is_none() && most.is_none() {
            return None;
        }
        let written = self.invariant.total;
        let high = most.as_ref().map_or(written.high, |most| most.time);
        let low = least.as_ref().map_or(written.low.min(high), |least| least.time);
        Some(Interval { low, high: high.max(low) }.writable())
    }
}

fn take_breach(extremes: &mut Extremes) -> Option<Witness> {
    extremes.iter_mut().flatten().find_map(|extreme| extreme.breach.take())
}

#[cfg(test)]
mod tests;
