//! From logs alone to a spec.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tacit_engine::{Host, Shared, wording};
use tacit_records::Source;

use super::OUT_OF_BUDGET;
use super::subject::{named_log, study};
use crate::analysis::mining::{LogMined, Request};
use crate::model::{Claim, Deadline, Field, Interval, Invariant, LogFormat, Rule};
use crate::present::{Namer, block_name, log_text, percent, portable, words};
use crate::queries::MINING_BUDGET;
use crate::reading::{Log, guess_format};
use crate::studies::LogMining;

/// How many rules a spec from a log gets. It has no machine to catch what they miss.
pub(super) const LOG_TOP: usize = 40;

#[derive(clap::Args)]
pub(super) struct Columns {
    /// For a log with no spec, a column that would be guessed wrongly, such as session=case_id
    #[arg(long = "column", value_name = "FIELD=COLUMN", value_parser = column)]
    columns: Vec<(Field, String)>,
}

fn column(text: &str) -> Result<(Field, String), String> {
    let pair = text
        .split_once('=')
        .and_then(|(field, column)| Some((Field::named(field)?, column.to_owned())));
    pair.ok_or_else(|| {
        format!(
            "expected FIELD=COLUMN, where FIELD is {}",
            wording::list(Field::ALL.map(Field::name), "or")
        )
    })
}

impl Columns {
    /// A log with the columns that were given and guesses for the rest, and which were guessed.
    pub(super) fn log(&self, paths: &[PathBuf]) -> anyhow::Result<(Log, Vec<Field>)> {
        let mut format = LogFormat::default();
        for (field, column) in &self.columns {
            match (field, &**column) {
                (Field::Output, "next") => format.output_is_next = true,
                _ => format.mapping_mut(*field).columns.push(column.as_str().into()),
            }
        }
        let log = named_log(&Shared::new(format.clone()), paths)?;
        if log.sources[0] == Source::StandardInput {
            return Ok((log, Vec::new()));
        }
        let (format, guessed) = guess_format(&log.sources[0], format)?;
        Ok((Log { format: Shared::new(format), ..log }, guessed))
    }
}

pub(super) struct LogSpec<'a> {
    paths: &'a [PathBuf],
    format: Shared<LogFormat>,
    guessed: Vec<Field>,
    size: String,
    pub(super) mined: LogMined,
}

/// The declarations of mined rules, with their times widened by a share.
pub(super) fn declarations(
    mined: &LogMined,
    namer: &mut Namer<'_>,
    slack: Option<f64>,
) -> Vec<String> {
    let widened = |rule: &Rule| {
        let slack = slack.unwrap_or(0.0);
        let claim = match &rule.claim {
            Claim::Invariant(it) => Claim::Invariant(Shared::new(Invariant {
                last: it.last.widened(slack),
                ..(**it).clone()
            })),
            Claim::Deadline(it) => {
                let within = Interval::exactly(it.within)
                    .widened(slack)
                    .high
                    .min(crate::model::Time::LONGEST);
                Claim::Deadline(Shared::new(Deadline { within, ..(**it).clone() }))
            }
        };
        Rule { claim, share: rule.share }
    };
    mined.rules.iter().map(|(rule, _)| namer.declare_rule(&widened(rule))).collect()
}

impl<'a> LogSpec<'a> {
    pub(super) fn mine(
        host: &Host,
        paths: &'a [PathBuf],
        columns: &Columns,
        request: Request,
    ) -> anyhow::Result<Self> {
        ensure!(
            paths[0] != Path::new("-"),
            "a spec has to name its log, so save standard input to a file first"
        );
        let (log, guessed) = columns.log(paths)?;
        let budget =
            MINING_BUDGET.value_for(host.db(), host.db().file(&paths[0].with_extension("tfsm")));
        let format = log.format.clone();
        let found = study(&LogMining { accepted: Vec::new(), request, budget }, &[log]);
        let found = found.map_err(|error| {
            let error = error.to_string();
            anyhow::anyhow!(
                error.replace("in a `log` block: `input COLUMN`", "with `--column input=COLUMN`")
            )
        })?;
        ensure!(found.steps > 0, "`{}` has no steps", paths[0].display());
        let size = words::size(found.sessions, found.steps);
        Ok(Self { paths, format, guessed, size, mined: found.mined.ok().context(OUT_OF_BUDGET)? })
    }

    /// `spelling` gives a log's path as the spec is to write it.
    pub(super) fn text(&self, spelling: impl Fn(&Path) -> PathBuf, slack: Option<f64>) -> String {
        let paths: Vec<_> = self.paths.iter().map(|path| portable(&spelling(path))).collect();
        let block =
            log_text(&block_name(&self.paths[0], "Log"), &paths, &self.format, &self.guessed);
        let remark = match self.mined.rules.iter().map(|(_, gain)| gain).sum() {
            0.0 => "# The log is too short or too varied to mine rules that would hold on the next one.".to_owned(),
            coverage => format!(
                "# Mined from two thirds of the sessions, best first, and tried on the rest. They cover {}.\n\
                 # They say what the system did, which may not be what it should: read them.",
                percent(coverage)
            ),
        };
        let lines = declarations(&self.mined, &mut Namer::default(), slack)
            .into_iter()
            .map(|line| line + "\n");
        format!("# {}.\n{block}\n\n{remark}\n{}", self.size, lines.collect::<String>())
    }
}
