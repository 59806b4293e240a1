//! Passive testing: holds sessions to invariants, deadlines and a machine, in one pass.

mod classes;
mod conformance;
mod deadlines;
mod premises;
mod tally;
mod window;

use self::classes::Classes;
use self::conformance::Conformance;
pub use self::conformance::Departure;
use self::deadlines::{Deadlines, Debts, Duties};
use self::premises::{Effect, Matches, Plain, Premises, has};
use self::tally::Examples;
pub use self::tally::{Example, Fault, Standing, Tally};
use super::follower::States;
use super::observer::{Moment, Observed, Observer, Scene};
use crate::model::{Claim, Interval, Invariant, Machine, Outputs, Pattern, Rule, Time};

/// What a monitor has found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// One for each rule.
    pub tallies: Vec<Tally>,
    /// The sessions with a step that the machine cannot make.
    pub nonconforming: u64,
    /// The first such step of some of them.
    pub departures: Examples<Departure>,
    pub gaps: Gaps,
}

/// What some steps did not tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gaps {
    pub outputs: u64,
    pub durations: u64,
    pub times: u64,
    pub has_partial_sessions: bool,
}

pub struct Monitor<'a> {
    rules: &'a [Rule],
    classes: Classes<Plan<'a>>,
    premises: Premises<'a>,
    deadlines: Deadlines<'a>,
    conformance: Option<Conformance<'a>>,
    pub findings: Findings,
    /// The rules that were checked at the last step, if that is wanted.
    pub last_checked: Option<Vec<usize>>,
}

/// All that depends only on a step's input and output.
struct Plan<'a> {
    effect: Effect<'a>,
    duties: Duties,
    /// For each rule, whether its set admits the output. `None` if that is not known.
    admits: Vec<Option<bool>>,
}

pub struct Watch {
    matches: Matches,
    debts: Debts,
    states: States,
}

/// Whether a set admits an output, which may not be known.
fn admits(outputs: &Outputs, output: Option<&str>) -> Option<bool> {
    let is_settled = outputs.patterns.is_empty() || outputs.patterns.contains(&Pattern::Any);
    output.or(is_settled.then_some("")).map(|name| outputs.matches(name))
}

impl<'a> Monitor<'a> {
    pub fn new(rules: &'a [Rule], machine: Option<&'a Machine>) -> Self {
        Self {
            rules,
            classes: Classes::new(rules),
            premises: Premises::new(rules),
            deadlines: Deadlines::new(rules),
            conformance: machine.map(Conformance::new),
            findings: Findings {
                tallies: vec![Tally::default(); rules.len()],
                ..Findings::default()
            },
            last_checked: None,
        }
    }
}

impl Observer for Monitor<'_> {
    type Session = Watch;

    fn begin(&mut self, is_partial: bool) -> Watch {
        self.findings.gaps.has_partial_sessions |= is_partial;
        Watch {
            matches: self.premises.start(is_partial),
            debts: self.deadlines.start(),
            states: self.conformance.as_ref().map_or_default(|it| it.follower.start(is_partial)),
        }
    }

    #[inline(always)]
    fn step(&mut self, watch: &mut Watch, step: &Observed, scene: Scene<'_>) {
        let Self { rules, classes, premises, deadlines, conformance, findings, last_checked } =
            self;
        let plan = classes.get(step, scene.vocabulary, |input, output| {
            let admitted = |rule: &Rule| match &rule.claim {
                Claim::Invariant(invariant) => admits(&invariant.outputs, output),
                Claim::Deadline(_) => None,
            };
            let (effect, duties) =
                (premises.effect(input, output), deadlines.duties(input, output));
            Plan { effect, duties, admits: rules.iter().map(admitted).collect() }
        });
        last_checked.iter_mut().for_each(Vec::clear);
        if !step.is_unanswered {
            findings.gaps.outputs += u64::from(step.output.is_none());
            findings.gaps.durations += u64::from(step.duration.is_none());
        }
        if !step.is_unanswered && premises.exist() {
            let (bits, tallies) = (watch.matches.bits(), &mut *findings.tallies);
            let own = step.duration.map_or(Interval::ANY, Interval::exactly);
            let is_listing = last_checked.is_some();
            for &Plain { prefix, rule, invariant, clear } in &plan.effect.plain {
                if !is_listing && clear.is_some_and(|clear| clear.contains(own)) {
                    // Whether a premise matches cannot be predicted, so there is no branch on it.
                    tallies[rule].checked += u64::from(has(bits, prefix));
                } else if has(bits, prefix) {
                    last_checked.iter_mut().for_each(|checked| checked.push(rule));
                    judge(&mut tallies[rule], invariant, plan.admits[rule], None, step, scene);
                }
            }
            premises.step(
                &mut watch.matches,
                &plan.effect,
                step.duration,
                |rule, invariant, elapsed| {
                    last_checked.iter_mut().for_each(|checked| checked.push(rule));
                    judge(
                        &mut findings.tallies[rule],
                        invariant,
                        plan.admits[rule],
                        elapsed,
                        step,
                        scene,
                    );
                },
            );
        }
        findings.gaps.times += u64::from(step.time.is_none());
        if deadlines.are_touched(&plan.duties, step) {
            deadlines.step(&mut watch.debts, &plan.duties, step, scene, &mut findings.tallies);
        }
        if let Some(conformance) = conformance {
            conformance.step(&mut watch.states, step, scene, findings);
        }
    }

    fn end(&mut self, watch: Watch, scene: Scene<'_>) {
        self.premises.end(watch.matches);
        self.deadlines.end(watch.debts, scene, &mut self.findings.tallies);
    }

    fn end_log(&mut self, latest: Option<Moment>) {
        self.deadlines.end_log(latest, &mut self.findings.tallies);
    }
}

/// `elapsed` is the hull of the durations of the premise's matches, if those are known.
#[inline]
fn judge(
    tally: &mut Tally,
    invariant: &Invariant,
    is_admitted: Option<bool>,
    elapsed: Option<Interval>,
    step: &Observed,
    scene: Scene<'_>,
) {
    let Invariant { last, total, .. } = *invariant;
    let own = step.duration.map(Interval::exactly);
    let whole = elapsed.zip(own).map(|(elapsed, own)| elapsed + own);
    let fits = |bound: Interval, times: Option<Interval>| match times {
        Some(times) => Some(bound.contains(times)),
        None => (bound == Interval::ANY).then_some(true),
    };
    let verdicts = [is_admitted, fits(last, own), fits(total, whole)];
    if verdicts == [Some(true); 3] {
        tally.checked += 1;
    } else if let Some(part) = verdicts.iter().position(|verdict| *verdict == Some(false)) {
        tally.violate(step.place, || {
            let input = scene.input(step).to_owned();
            let outside = |times: Option<Interval>, bound: Interval| {
                times.map_or(Time::ZERO, |it| if it.high > bound.high { it.high } else { it.low })
            };
            let fault = match part {
                0 => Fault::Output {
                    input,
                    output: scene.output(step).unwrap_or_default().to_owned(),
                },
                1 => Fault::Last { input, time: outside(own, last), bound: last },
                _ => Fault::Total { time: outside(whole, total), bound: total },
            };
            (scene.session(), fault)
        });
    } else {
        tally.unjudged += 1;
    }
}

#[cfg(test)]
mod tests;
