//! `tacit monitor`.

mod junit;

use std::path::PathBuf;

use serde_json::{Value, json};
use tacit_engine::command::{Outcome, note};
use tacit_engine::names::spell;
use tacit_engine::{Db, Diagnostic, Host, Span, apply_settings, wording};

use super::subject::{Choice, Subject, study};
use crate::analysis::monitor::{Standing, Tally};
use crate::codes::DOUBTFUL_LOG;
use crate::model::{Claim, Machine, Share};
use crate::present::{anchor, words};
use crate::queries::DeclaredRule;
use crate::studies::{Monitored, Monitoring};

/// How many rows the text shows for one finding.
const SHOWN_EXAMPLES: usize = 3;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Files to check instead of the spec's own logs; - is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too, such as an invariant that was never checked
    #[arg(long)]
    strict: bool,
}

/// A rule or the machine, and how it has fared.
struct Case {
    kind: &'static str,
    name: String,
    standing: Standing,
    summary: String,
    examples: Vec<String>,
    /// How many there are of what the examples show.
    faults: u64,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (db, subject) = (host.db(), arguments.choice.open(host)?);
    let rules = subject.scope(db).map_or_default(|scope| scope.rules(subject.system));
    let monitoring = Monitoring {
        machine: subject.machine.clone(),
        rules: rules.iter().map(|it| it.rule.clone()).collect(),
    };
    let monitored = study(&monitoring, &subject.logs(db, &arguments.logs)?)?;
    let doubts = if is_allowed(db, &subject) { Vec::new() } else { words::misreadings(&monitored) };
    doubts.iter().for_each(|doubt| note(format!("warning[{}]: {doubt}", DOUBTFUL_LOG.name)));

    let tallied = || rules.iter().zip(&monitored.findings.tallies);
    let mut cases: Vec<_> =
        tallied().map(|(declared, tally)| rule_case(declared, tally, &monitored)).collect();
    let name = subject.machine_name(db).map_or_else(|| subject.name().to_string(), str::to_owned);
    cases.extend(subject.machine.as_ref().map(|machine| machine_case(name, machine, &monitored)));
    let output = match arguments.format {
        Format::Text => text(&cases, &monitored),
        Format::Junit => {
            cases.extend(doubts.iter().map(|doubt| doubt_case(doubt)));
            junit::report(&subject.name().to_string(), &cases, arguments.strict)?
        }
        Format::Json => {
            let rules = tallied()
                .zip(&cases)
                .map(|((declared, tally), case)| rule_json(declared, tally, case, &monitored));
            let describe = |it: &_| {
                subject.machine.as_ref().map_or_default(|machine| words::departure(machine, it))
            };
            let mut report = json!({
                "sessions": monitored.sessions,
                "steps": monitored.steps,
                "nonconforming": monitored.findings.nonconforming,
                "nonconforming_examples": words::examples_json(&monitored, &monitored.findings.departures, describe),
                "invariants": Value::from_iter(rules),
            });
            if !doubts.is_empty() {
                report["warnings"] = doubts.clone().into();
            }
            format!("{report:#}\n")
        }
    };
    let fails = |case: &Case| {
        case.standing == Standing::Failed || arguments.strict && case.standing == Standing::Unsure
    };
    let has_faults = cases.iter().any(fails) || arguments.strict && !doubts.is_empty();
    Ok(if has_faults { Outcome::Faults(output) } else { Outcome::Done(output) })
}

/// Whether the settings, or a comment where `check` would report it, silence doubts about the logs.
fn is_allowed(db: &dyn Db, subject: &Subject<'_>) -> bool {
    let named = subject.scope(db).and_then(|scope| anchor(db, &scope, subject.system));
    let place = named.unwrap_or(subject.file.at(Span::default()));
    !apply_settings(db, subject.file, &mut Diagnostic::new(DOUBTFUL_LOG, place, ""))
}

fn doubt_case(doubt: &str) -> Case {
    Case {
        kind: "log",
        name: DOUBTFUL_LOG.name.to_owned(),
        standing: Standing::Unsure,
        summary: doubt.to_owned(),
        examples: Vec::new(),
        faults: 0,
    }
}

fn rule_case(
    DeclaredRule { name, rule, .. }: &DeclaredRule<'_>,
    tally: &Tally,
    monitored: &Monitored,
) -> Case {
    let standing = tally.standing(rule.share);
    let summary = match standing {
        Standing::Unsure => format!("it {}", words::doubt(rule, tally, monitored)),
        _ => words::counts(rule, tally),
    };
    let examples = tally
        .examples
        .iter()
        .map(|it| words::example(monitored, it, &words::fault(rule, &it.what)));
    Case {
        kind: rule.claim.keyword(),
        name: (*name).to_owned(),
        standing,
        summary,
        examples: examples.collect(),
        faults: tally.violated,
    }
}

fn machine_case(name: String, machine: &Machine, monitored: &Monitored) -> Case {
    let findings = &monitored.findings;
    let (standing, mut summary) = match (findings.nonconforming, monitored.steps) {
        (_, 0) => {
            (Standing::Unsure, format!("it was never followed: {}", words::no_steps(monitored)))
        }
        (0, _) if findings.gaps.outputs > 0 => (Standing::Unsure, words::conformance(monitored)),
        (0, _) => (Standing::Passed, words::conformance(monitored)),
        _ => (Standing::Failed, words::conformance(monitored)),
    };
    let is_timed = machine.labels.iter().any(|label| label.time.is_some());
    for (field, steps) in [
        ("output", findings.gaps.outputs),
        ("duration", findings.gaps.durations * u64::from(is_timed)),
    ] {
        if steps > 0 {
            summary += &format!(
                "; the logs give no `{field}` for {}",
                wording::count(steps as usize, "step")
            );
        }
    }
    let examples = findings
        .departures
        .iter()
        .map(|it| words::example(monitored, it, &words::departure(machine, &it.what)));
    Case {
        kind: "machine",
        name,
        standing,
        summary,
        examples: examples.collect(),
        faults: findings.nonconforming,
    }
}

fn status(standing: Standing) -> &'static str {
    match standing {
        Standing::Passed => "passed",
        Standing::Failed => "failed",
        Standing::Unsure => "warning",
    }
}

fn text(cases: &[Case], monitored: &Monitored) -> String {
    const INDENT: &str = "\n           ";
    let mut text = String::new();
    for Case { kind, name, standing, summary, examples, faults } in cases {
        text += &format!(
            "{:<8} {kind} {}: {}",
            status(*standing),
            spell(name),
            summary.replace('\n', INDENT)
        );
        if *standing == Standing::Failed {
            let shown = &examples[..examples.len().min(SHOWN_EXAMPLES)];
            text.extend(shown.iter().map(|example| format!("{INDENT}{example}")));
            if *faults > shown.len() as u64 {
                text += &format!("{INDENT}and {} more", faults - shown.len() as u64);
            }
        }
        text.push('\n');
    }
    let count = |standing| cases.iter().filter(|case| case.standing == standing).count();
    let counts = [
        (Standing::Passed, "passed"),
        (Standing::Failed, "failed"),
        (Standing::Unsure, "not checked"),
    ];
    let counts = counts
        .into_iter()
        .filter(|(it, _)| count(*it) > 0)
        .map(|(it, word)| format!("{} {word}", count(it)));
    let result = if cases.is_empty() {
        "the spec has nothing to check".to_owned()
    } else {
        wording::list(counts, "and")
    };
    text += &format!("Read {}: {result}.\n", words::size(monitored.sessions, monitored.steps));
    text.replace(|it: char| it.is_control() && it != '\n', "\u{fffd}")
}

fn rule_json(
    DeclaredRule { name, rule, .. }: &DeclaredRule<'_>,
    tally: &Tally,
    case: &Case,
    monitored: &Monitored,
) -> Value {
    let mut entry = json!({
        "name": name,
        "kind": case.kind,
        "status": status(case.standing),
        "checked": tally.checked,
        "violated": tally.violated,
    });
    if rule.share != Share::ALL {
        entry["share"] = rule.share.fraction().into();
    }
    if matches!(rule.claim, Claim::Deadline(_)) {
        entry["in_time"] = (tally.checked - tally.violated).into();
        entry["late"] = tally.late.into();
        entry["missing"] = (tally.violated - tally.late).into();
        entry["pending"] = tally.pending.into();
    }
    if case.standing == Standing::Unsure {
        entry["warning"] = case.summary.clone().into();
    }
    entry["examples"] =
        words::examples_json(monitored, &tally.examples, |fault| words::fault(rule, fault));
    entry
}
