//! Mutation testing of invariants: seeds faults where users go, and counts those that are caught.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::monitor::{Monitor, Standing};
use super::observer::{Observed, Observer, Scene, Vocabulary};
use super::simulation::{Defect, Mutation, Simulator, Taken};
use crate::model::{Interval, Rule, Share, Time};

/// How many sessions find out where users go.
const SURVEYED_SESSIONS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Output,
    NextState,
    Timing,
}

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Of each kind.
    pub faults: usize,
    /// In the log of each fault.
    pub sessions: usize,
    /// Whether each transition that users take is as likely to get a fault, however often they do.
    pub is_even: bool,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Score {
    pub kind: Kind,
    pub seeded: usize,
    /// Those whose log has a step that the sound machine cannot make.
    pub shown: usize,
    pub caught: usize,
    /// The faults that showed and were not caught, each with in how many sessions, the most first.
    pub missed: Vec<(Mutation, u64)>,
}

pub fn score(simulator: &Simulator<'_>, rules: &[Rule], trial: Trial) -> [Score; 3] {
    let (mut random, mut taken) = (Rng::with_seed(trial.seed), Vec::new());
    for _ in 0..SURVEYED_SESSIONS {
        simulator.session(None, &mut random, |step| taken.push(step.transition));
    }
    if trial.is_even {
        taken.sort_unstable();
        taken.dedup();
    }
    let vocabulary = simulator.vocabulary();
    [Kind::Output, Kind::NextState, Kind::Timing].map(|kind| {
        let has_end =
            |index: &usize| simulator.machine.label_of(*index).durations().high != Time::INFINITE;
        let sites: Vec<_> =
            taken.iter().copied().filter(|index| kind != Kind::Timing || has_end(index)).collect();
        let seed = |_| {
            Some((mutation(simulator, kind, *random.choice(&sites)?, &mut random)?, random.fork()))
        };
        let faults: Vec<_> = (0..trial.faults).filter_map(seed).collect();
        let run = |(mutation, mut random): (Mutation, Rng)| {
            let (sessions, is_caught) =
                run(simulator, &vocabulary, rules, Some(mutation), trial.sessions, &mut random);
            (sessions > 0).then_some((mutation, sessions, is_caught))
        };
        let (seeded, shown) =
            (faults.len(), faults.into_par_iter().filter_map(run).collect::<Vec<_>>());
        let mut missed: Vec<_> = shown.iter().filter(|it| !it.2).map(|it| (it.0, it.1)).collect();
        let (caught, mut seen) = (shown.len() - missed.len(), FxHashSet::default());
        missed.sort_by_key(|(_, sessions)| std::cmp::Reverse(*sessions));
        missed.retain(|(mutation, _)| seen.insert(*mutation));
        Score { kind, seeded, shown: shown.len(), caught, missed }
    })
}

/// Whether a rule with a share fails on the sound machine, which no verdict tells.
pub fn raises_false_alarm(simulator: &Simulator<'_>, rule: &Rule, trial: Trial) -> bool {
    let (rules, random) = (std::slice::from_ref(rule), &mut Rng::with_seed(trial.seed));
    rule.share != Share::ALL
        && run(simulator, &simulator.vocabulary(), rules, None, trial.sessions, random).1
}

fn mutation(
    simulator: &Simulator<'_>,
    kind: Kind,
    transition: usize,
    random: &mut Rng,
) -> Option<Mutation> {
    let (machine, label) = (simulator.machine, simulator.machine.label_of(transition));
    let defect = match kind {
        Kind::Output => {
            let others =
                Vec::from_iter((0..machine.outputs.count()).filter(|&it| it != label.output));
            Defect::Output(random.choice(others)?)
        }
        Kind::NextState => {
            let others =
                machine.reachable.ones().filter(|&it| it != machine.transitions[transition].to());
            Defect::NextState(random.choice(Vec::from_iter(others))?)
        }
        Kind::Timing => {
            let low = label.durations().high.just_above();
            Defect::Time(Interval { low, high: low.times(2) })
        }
    };
    Some((transition, defect))
}

/// In how many sessions a fault shows, and whether some rule fails on them.
fn run(
    simulator: &Simulator<'_>,
    vocabulary: &Vocabulary,
    rules: &[Rule],
    mutation: Option<Mutation>,
    sessions: usize,
    random: &mut Rng,
) -> (u64, bool) {
    let (mut monitor, scene) =
        (Monitor::new(rules, Some(simulator.machine)), Scene { vocabulary, key: b"" });
    for _ in 0..sessions {
        let mut watch = monitor.begin(false);
        simulator
            .session(mutation, random, |step| monitor.step(&mut watch, &step.observed(), scene));
    }
    let mut tallies = monitor.findings.tallies.iter().zip(rules);
    (
        monitor.findings.nonconforming,
        tallies.any(|(tally, rule)| tally.standing(rule.share) == Standing::Failed),
    )
}

impl Taken {
    pub fn observed(self) -> Observed {
        let (input, output) = (self.input as u32, Some(self.output as u32));
        Observed { input, output, duration: Some(self.duration), ..Observed::default() }
    }
}
