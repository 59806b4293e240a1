//! `tacit suggest`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tacit_engine::command::{self, Format, Outcome, write_edit};
use tacit_engine::{Host, wording};

use super::from_log::{Columns, LOG_TOP, LogSpec, declarations};
use super::strategies::{self, Strategy};
use super::subject::{Choice, Subject, is_log, study};
use super::{OUT_OF_BUDGET, mine, rounded, share, share_of_all};
use crate::analysis::mining::{LogMined, Request};
use crate::model::{Invariant, Machine};
use crate::present::{Namer, appending, percent, user_in_words};
use crate::queries::{DEFAULT_REQUEST, MINING_BUDGET, Target};
use crate::studies::LogMining;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Logs to learn the user from or, with no machine, to mine [default: the spec's]
    #[arg(value_name = "LOG")]
    pub(super) logs: Vec<PathBuf>,
    /// How many to suggest [default: 10, for a log 40, or as many as --coverage needs]
    #[arg(long, value_name = "K")]
    pub(super) top: Option<usize>,
    /// Stop on reaching this coverage, such as 0.9 or 90%
    #[arg(long, value_name = "C", value_parser = share_of_all)]
    pub(super) coverage: Option<f64>,
    /// Widen each time bound by this share after ranking, such as 10%
    #[arg(long, value_parser = share)]
    slack: Option<f64>,
    /// Add the suggestions to the end of the spec
    #[arg(long)]
    write: bool,
    /// The user model [default: the machine's first, else one learnt from its logs, else a uniform user]
    #[arg(long, value_name = "NAME")]
    pub(super) user: Option<String>,
    #[command(flatten)]
    pub(super) strategy: strategies::Arguments,
    #[command(flatten)]
    columns: Columns,
    /// For the sampled sessions that guide the search
    #[arg(long, default_value_t = DEFAULT_REQUEST.seed)]
    pub(super) seed: u64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Suggestions, ready to print in either format.
pub(super) struct Listing {
    pub(super) heading: String,
    /// The members of the JSON, but for the suggestions.
    pub(super) figures: Value,
    pub(super) lines: Vec<String>,
    /// For each line, a comment and the members of its JSON.
    pub(super) remarks: Vec<(String, Value)>,
}

impl Arguments {
    fn request(&self, top: usize) -> Request {
        Request {
            top: self.top.unwrap_or(self.coverage.map_or(top, |_| usize::MAX)),
            coverage: self.coverage.unwrap_or(DEFAULT_REQUEST.coverage),
            seed: self.seed,
        }
    }

    pub(super) fn declare(&self, namer: &mut Namer<'_>, invariant: &Invariant) -> String {
        let [last, total] = [invariant.last, invariant.total]
            .map(|it| self.slack.map_or(it, |slack| it.widened(slack)));
        namer.declare(&Invariant { last, total, ..invariant.clone() })
    }
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let strategy = arguments.strategy.chosen(arguments)?;
    if is_log(&arguments.choice.spec) {
        return for_bare_log(host, arguments, strategy);
    }
    let subject = arguments.choice.open(host)?;
    ensure!(
        !arguments.write || !subject.is_dot,
        "`--write` needs a spec; `tacit init` makes one for a DOT file"
    );
    let listing = match strategy {
        Strategy::Gain if subject.machine.is_none() => from_logs(host, &subject, arguments)?,
        Strategy::Gain => by_gain(host, &subject, arguments)?,
        _ => strategies::list(host, &subject, arguments)?,
    };
    if let Some(scope) =
        subject.scope(host.db()).filter(|_| arguments.write && !listing.lines.is_empty())
    {
        write_edit(host.db(), subject.file, appending(host.db(), &scope, &listing.lines))?;
        command::note(format!(
            "Added {} to {}.",
            wording::count(listing.lines.len(), "line"),
            subject.file.name(host.db())
        ));
    }
    Ok(Outcome::Done(match arguments.format {
        Format::Text if arguments.top == Some(0) => format!("# {}\n", listing.heading),
        Format::Text => listing.text(),
        Format::Json => listing.json(),
    }))
}

pub(super) fn namer<'db>(host: &'db Host, subject: &Subject<'_>) -> Namer<'db> {
    subject.scope(host.db()).map_or_default(|scope| Namer::in_scope(&scope, subject.system))
}

pub(super) fn machine_json(machine: &Machine) -> Value {
    json!({
        "states": machine.states.count(),
        "transitions": machine.transitions.len(),
        "inputs": machine.inputs.count(),
        "outputs": machine.outputs.count(),
        "initial": &machine.states[machine.initial],
    })
}

fn gain_remark(gain: f64, coverage: f64) -> (String, Value) {
    let comment = format!("+{}, making {}", percent(gain), percent(coverage));
    (comment, json!({ "gain": rounded(gain), "coverage": rounded(coverage) }))
}

fn heading(coverage: f64, user: &str, sessions: f64) -> String {
    let (coverage, sessions) = (percent(coverage), percent(sessions));
    format!("Coverage is {coverage} for {user}; {sessions} of sessions are checked at every step.")
}

fn by_gain(
    host: &mut Host,
    subject: &Subject<'_>,
    arguments: &Arguments,
) -> anyhow::Result<Listing> {
    let target: Target = subject.target(host, arguments.user.as_deref(), &arguments.logs)?;
    let mined = mine(host, &target, arguments.request(DEFAULT_REQUEST.top))?;
    let mut namer = namer(host, subject);
    Ok(Listing {
        heading: heading(mined.coverage, &user_in_words(&target), mined.sessions),
        figures: json!({
            "machine": machine_json(&target.machine),
            "user": target.origin.name(),
            "coverage": rounded(mined.coverage),
            "sessions": rounded(mined.sessions),
        }),
        lines: mined
            .suggestions
            .iter()
            .map(|it| arguments.declare(&mut namer, &it.invariant))
            .collect(),
        remarks: mined.suggestions.iter().map(|it| gain_remark(it.gain, it.coverage)).collect(),
    })
}

fn from_logs(host: &Host, subject: &Subject<'_>, arguments: &Arguments) -> anyhow::Result<Listing> {
    let (db, name) = (host.db(), subject.name());
    let scope = subject.scope(db).filter(|scope| scope.has_logs() || !arguments.logs.is_empty());
    let scope =
        scope.with_context(|| format!("`{name}` has no machine to mine from, and no log"))?;
    ensure!(
        arguments.logs.iter().all(|log| log != Path::new("-")),
        "mining reads a log twice, so save standard input to a file first"
    );
    let mining = LogMining {
        accepted: scope.rules(None).iter().map(|declared| declared.rule.clone()).collect(),
        request: arguments.request(DEFAULT_REQUEST.top),
        budget: MINING_BUDGET.value_for(db, subject.file),
    };
    let mined =
        study(&mining, &subject.logs(db, &arguments.logs)?)?.mined.ok().context(OUT_OF_BUDGET)?;
    Ok(Listing::of_log(&mined, &mut namer(host, subject), arguments.slack))
}

fn for_bare_log(host: &Host, arguments: &Arguments, strategy: Strategy) -> anyhow::Result<Outcome> {
    ensure!(!arguments.write, "`--write` needs a spec; `tacit init LOG -o SPEC` makes one");
    ensure!(strategy == Strategy::Gain, "this strategy needs a machine");
    ensure!(arguments.user.is_none(), "`--user` needs a spec with a machine");
    let paths = [std::slice::from_ref(&arguments.choice.spec), &arguments.logs].concat();
    let spec = LogSpec::mine(host, &paths, &arguments.columns, arguments.request(LOG_TOP))?;
    let text = spec.text(Path::to_owned, arguments.slack);
    if arguments.format == Format::Text {
        return Ok(Outcome::Done(text));
    }
    let mut listing = Listing::of_log(&spec.mined, &mut Namer::default(), arguments.slack);
    listing.figures["spec"] = text.into();
    Ok(Outcome::Done(listing.json()))
}

impl Listing {
    fn of_log(mined: &LogMined, namer: &mut Namer<'_>, slack: Option<f64>) -> Self {
        let remark = |coverage: &mut f64, (_, gain): &(_, f64)| {
            *coverage = (*coverage + gain).min(1.0);
            Some(gain_remark(*gain, *coverage))
        };
        Self {
            heading: heading(mined.coverage, "the sessions in the logs", mined.sessions),
            figures: json!({ "user": "logs", "coverage": rounded(mined.coverage), "sessions": rounded(mined.sessions) }),
            lines: declarations(mined, namer, slack),
            remarks: mined.rules.iter().scan(mined.coverage, remark).collect(),
        }
    }

    fn text(&self) -> String {
        let mut text = format!("# {}\n", self.heading);
        text.extend(
            self.lines
                .iter()
                .zip(&self.remarks)
                .map(|(line, (comment, _))| format!("{line}  # {comment}\n")),
        );
        if self.lines.is_empty() {
            text += "# There is nothing to suggest.\n";
        }
        text
    }

    fn json(mut self) -> String {
        let suggestion = |(text, (_, figures)): (String, (String, Value))| {
            let figures = figures.as_object().cloned().unwrap_or_default();
            Value::from_iter([("text".to_owned(), Value::from(text))].into_iter().chain(figures))
        };
        self.figures["suggestions"] =
            self.lines.into_iter().zip(self.remarks).map(suggestion).collect();
        format!("{:#}\n", self.figures)
    }
}
