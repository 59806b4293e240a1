//! `tacit suggest --strategy all` and `--strategy frequent`.

use anyhow::{Context, bail, ensure};
use serde_json::json;
use tacit_engine::Host;
use tacit_engine::jobs::Budget;

use super::subject::{Subject, reading};
use super::suggest::{self, Listing, machine_json, namer};
use super::{OUT_OF_BUDGET, rounded, share_of_all};
use crate::analysis::paper::{Behaviours, all_traces, frequent_traces};
use crate::analysis::users::MAX_MERGED_STEPS;
use crate::present::{percent, user_in_words};
use crate::queries::MINING_BUDGET;
use crate::studies::excerpt;

const DEFAULT_LENGTH: u16 = 2;
const DEFAULT_RELEVANCE: f64 = 0.5;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Strategy {
    /// The invariants that add the most coverage
    #[default]
    Gain,
    /// One for every trace of up to --length steps
    All,
    /// Those of the most frequent whole sessions, until --relevance is reached
    Frequent,
}

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    strategy: Strategy,
    /// For --strategy all: the most steps in a trace [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    length: Option<u16>,
    /// For --strategy frequent: the prefix-closed frequency to reach [default: 0.5]
    #[arg(long, value_name = "C", value_parser = share_of_all)]
    relevance: Option<f64>,
}

impl Arguments {
    pub(super) fn chosen(&self, others: &suggest::Arguments) -> anyhow::Result<Strategy> {
        ensure!(
            self.length.is_none() || self.strategy == Strategy::All,
            "`--length` needs `--strategy all`"
        );
        ensure!(
            self.relevance.is_none() || self.strategy == Strategy::Frequent,
            "`--relevance` needs `--strategy frequent`"
        );
        ensure!(
            others.coverage.is_none() || self.strategy == Strategy::Gain,
            "`--coverage` needs `--strategy gain`"
        );
        Ok(self.strategy)
    }
}

pub(super) fn list(
    host: &mut Host,
    subject: &Subject<'_>,
    arguments: &suggest::Arguments,
) -> anyhow::Result<Listing> {
    let (user, own) = (arguments.user.as_deref(), &arguments.strategy);
    let target = subject.declared_target(host, user)?;
    let machine = &*target.machine;
    let (mut behaviours, name, whose) = match subject.user_logs(host.db(), user, &arguments.logs)? {
        Some(logs) => {
            let (excerpt, _) =
                reading("Reading logs", |it| excerpt(&logs, MAX_MERGED_STEPS, arguments.seed, it))?;
            (Behaviours::of_log(machine, &excerpt), "logs", "the sessions in the logs".to_owned())
        }
        None => {
            let budget = &mut Budget::new(MINING_BUDGET.value_for(host.db(), subject.file));
            let behaviours =
                Behaviours::of_user(machine, target.user.as_deref(), arguments.seed, budget);
            (behaviours.ok().context(OUT_OF_BUDGET)?, target.origin.name(), user_in_words(&target))
        }
    };
    let top = arguments.top.unwrap_or(usize::MAX);
    let (written, option) = match own.strategy {
        Strategy::All => (
            all_traces(machine, &mut behaviours, own.length.unwrap_or(DEFAULT_LENGTH).into(), top),
            "--length",
        ),
        _ => (
            frequent_traces(
                machine,
                &mut behaviours,
                own.relevance.unwrap_or(DEFAULT_RELEVANCE),
                top,
            ),
            "--relevance",
        ),
    };
    let Ok(written) = written else {
        bail!(
            "that is over the limit of 100,000 invariants or 2,000,000 steps in them; lower {option}, or give --top"
        );
    };
    let (frequency, mut namer) =
        (written.last().map_or(0.0, |last| last.frequency), namer(host, subject));
    let remark = |frequency: f64| {
        (format!("frequency {}", percent(frequency)), json!({ "frequency": rounded(frequency) }))
    };
    Ok(Listing {
        heading: format!("Their prefix-closed frequency is {} for {whose}.", percent(frequency)),
        figures: json!({ "machine": machine_json(machine), "user": name, "frequency": rounded(frequency) }),
        lines: written.iter().map(|it| arguments.declare(&mut namer, &it.invariant)).collect(),
        remarks: written.iter().map(|it| remark(it.frequency)).collect(),
    })
}
