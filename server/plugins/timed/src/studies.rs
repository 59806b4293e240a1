//! Whole passes over logs, each of which serves both a command and a job in the editor.

use std::hash::{Hash, Hasher};

use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};
use tacit_records::{Error, Source};

use crate::analysis::excerpt::{Collector, Excerpt};
use crate::analysis::lookalikes::{Lookalike, lookalikes};
use crate::analysis::mining::{LogMined, MAX_MINED_STEPS, Request, mine_log};
use crate::analysis::monitor::{Findings, Monitor, Standing};
use crate::analysis::observer::Place;
use crate::analysis::users::{
    Census, Distance, Evidence, MAX_MERGED_STEPS, Pyramids, Tracker, merge_states,
};
use crate::model::{Machine, Rule, UserBlock};
use crate::reading::{Log, Progress, Remarks, read};

pub trait Study: Clone + Hash + Send + Sync + 'static {
    type Output: Send + Sync;
    const TITLE: &'static str;

    fn run(&self, logs: &[Log], progress: &mut Progress<'_>) -> Result<Self::Output, Error>;

    /// Roughly how much memory a result holds.
    fn bytes(output: &Self::Output) -> usize;
}

const BYTES_PER_ITEM: usize = 1024;

#[derive(Clone, Hash)]
pub struct Monitoring {
    pub machine: Option<Shared<Machine>>,
    pub rules: Vec<Rule>,
}

pub struct Monitored {
    pub sessions: u64,
    pub steps: u64,
    pub findings: Findings,
    pub remarks: Remarks,
    pub lookalikes: Vec<Lookalike>,
    sources: Vec<Source>,
}

impl Monitored {
    pub fn source(&self, place: Place) -> &Source {
        &self.sources[place.file as usize]
    }
}

impl Study for Monitoring {
    type Output = Monitored;
    const TITLE: &'static str = "Checking logs";

    fn run(&self, logs: &[Log], progress: &mut Progress<'_>) -> Result<Monitored, Error> {
        let (monitor, reading) =
            read(logs, || Monitor::new(&self.rules, self.machine.as_deref()), progress)?;
        let sources = logs.iter().flat_map(|log| &log.sources).cloned().collect();
        Ok(Monitored {
            sessions: reading.sessions,
            steps: reading.steps,
            findings: monitor.findings,
            remarks: reading.remarks,
            lookalikes: lookalikes(&self.rules, self.machine.as_deref(), &reading.vocabulary),
            sources,
        })
    }

    fn bytes(monitored: &Monitored) -> usize {
        BYTES_PER_ITEM * monitored.findings.tallies.len()
    }
}

/// With a machine, on its states. With none, by merging.
#[derive(Clone, Hash)]
pub struct Learning {
    pub machine: Option<Shared<Machine>>,
}

pub struct Learnt {
    pub block: UserBlock,
    /// In the logs, of which the block may stand for a sample.
    pub sessions: u64,
    pub evidence: Evidence,
}

/// Also gives the number of sessions in the logs.
pub fn excerpt(
    logs: &[Log],
    max_steps: usize,
    seed: u64,
    progress: &mut Progress<'_>,
) -> Result<(Excerpt, u64), Error> {
    let (collector, reading) = read(logs, || Collector::new(max_steps, seed), progress)?;
    Ok((collector.finish(reading.vocabulary), reading.sessions))
}

impl Study for Learning {
    type Output = Learnt;
    const TITLE: &'static str = "Learning from logs";

    fn run(&self, logs: &[Log], progress: &mut Progress<'_>) -> Result<Learnt, Error> {
        let (evidence, sessions) = match self.machine.as_deref() {
            None => {
                let (excerpt, sessions) = excerpt(logs, MAX_MERGED_STEPS, 0, progress)?;
                (
                    merge_states(&excerpt, !logs.iter().any(|log| log.format.output_is_next)),
                    sessions,
                )
            }
            machine => {
                let (tracker, reading) = read(logs, || Tracker::new(None, machine), progress)?;
                (tracker.finish(), reading.sessions)
            }
        };
        Ok(Learnt { block: evidence.learnt(), sessions, evidence })
    }

    fn bytes(learnt: &Learnt) -> usize {
        BYTES_PER_ITEM * learnt.block.states.len()
    }
}

/// How well a user model fits logs.
#[derive(Clone, Hash)]
pub struct Fitting {
    pub machine: Option<Shared<Machine>>,
    pub block: Shared<UserBlock>,
}

pub struct Fit {
    pub evidence: Evidence,
    pub distance: Distance,
    /// If the logs name their users and have outgrown the model: those of its sessions, and all.
    pub pyramids: Option<Pyramids>,
    /// Adapted far enough to fit.
    pub adapted: UserBlock,
}

impl Study for Fitting {
    type Output = Fit;
    const TITLE: &'static str = "Following users through logs";

    fn run(&self, logs: &[Log], progress: &mut Progress<'_>) -> Result<Fit, Error> {
        let observers =
            || (Tracker::new(Some(&self.block), self.machine.as_deref()), Census::of_named_users());
        let ((tracker, census), _) = read(logs, observers, progress)?;
        let evidence = tracker.finish();
        let distance = Distance::from_model(&self.block, &evidence);
        let tolerable = distance.tolerable_share() * evidence.sessions as f64;
        Ok(Fit {
            pyramids: self.block.weight.and_then(|weight| census.compare_with_first(weight)),
            adapted: evidence
                .adapted(self.block.weight.map_or(tolerable, |it| tolerable.min(it as f64))),
            evidence,
            distance,
        })
    }

    fn bytes(fit: &Fit) -> usize {
        2 * BYTES_PER_ITEM * fit.adapted.states.len()
    }
}

/// Mining with no machine.
#[derive(Clone)]
pub struct LogMining {
    pub accepted: Vec<Rule>,
    pub request: Request,
    pub budget: u64,
}

pub struct MinedLog {
    pub mined: Result<LogMined, Exhausted>,
    pub sessions: u64,
    pub steps: u64,
}

impl Hash for LogMining {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { accepted, request, budget } = self;
        (accepted, request.top, request.coverage.to_bits(), request.seed, budget).hash(hasher);
    }
}

impl Study for LogMining {
    type Output = MinedLog;
    const TITLE: &'static str = "Mining logs";

    fn run(&self, logs: &[Log], progress: &mut Progress<'_>) -> Result<MinedLog, Error> {
        let (excerpt, _) = excerpt(logs, MAX_MINED_STEPS, self.request.seed, progress)?;
        let mut mined =
            mine_log(&excerpt, &self.accepted, self.request, &mut Budget::new(self.budget));
        // What was mined from a sample, or from pieces of sessions, must pass on the whole.
        let rules =
            mined.iter().flat_map(|mined| &mined.rules).map(|(rule, _)| rule.clone()).collect();
        let Monitored { sessions, steps, findings, .. } =
            Monitoring { machine: None, rules }.run(logs, progress)?;
        if let Ok(mined) = &mut mined {
            let mut tallies = findings.tallies.iter();
            mined.rules.retain(|(rule, _)| {
                tallies.next().is_some_and(|it| it.standing(rule.share) == Standing::Passed)
            });
        }
        Ok(MinedLog { mined, sessions, steps })
    }

    fn bytes(log: &MinedLog) -> usize {
        log.mined.as_ref().map_or(0, |mined| BYTES_PER_ITEM * mined.rules.len())
    }
}
