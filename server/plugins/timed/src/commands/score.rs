//! `tacit score`.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::{Value, json};
use tacit_engine::command::{Format, Outcome};
use tacit_engine::{Host, wording};

use super::rounded;
use super::subject::{Choice, Subject};
use crate::analysis::score::{Kind, Score, Trial, raises_false_alarm, score};
use crate::analysis::simulation::{Defect, Mutation, Simulator};
use crate::analysis::verdict::Verdict;
use crate::model::{Machine, Rule};
use crate::present::{percent, transition_text, user_in_words};
use crate::queries::checks;

/// How many missed faults of each kind the text and the JSON tell.
const SHOWN_MISSES: (usize, usize) = (3, 10);

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Logs to learn the user from
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// How many faults of each kind to seed, one at a time
    #[arg(long, value_name = "N", default_value_t = 200)]
    faults: usize,
    /// How many sessions each faulty machine runs
    #[arg(long, value_name = "N", default_value_t = 100)]
    sessions: usize,
    /// Spread the faults evenly over the transitions that users take, not by how often they do
    #[arg(long)]
    even: bool,
    /// The user model [default: the machine's first, else one learnt from its logs, else a uniform user]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let subject = arguments.choice.open(host)?;
    let target = subject.target(host, arguments.user.as_deref(), &arguments.logs)?;
    let (machine, simulator) =
        (&*target.machine, Simulator::new(&target.machine, target.user.as_deref()));
    ensure!(
        simulator.chance_of_any() > 0.0,
        "the user never takes a step that the machine can make"
    );
    let Arguments { faults, sessions, even, seed, .. } = *arguments;
    let trial = Trial { faults, sessions, is_even: even, seed };

    let (mut rules, mut left_out) = (Vec::new(), Vec::new());
    for (name, rule) in judged_rules(host, &subject)? {
        match rule.filter(|rule| !raises_false_alarm(&simulator, rule, trial)) {
            Some(rule) => rules.push(rule),
            None => left_out.push(name),
        }
    }
    let scores = score(&simulator, &rules, trial);
    if arguments.format == Format::Json {
        let mut report = json!({ "user": target.origin.name(), "sessions": sessions, "invariants": rules.len(), "left_out": left_out });
        scores.iter().for_each(|score| report[names(score.kind).0] = score_json(machine, score));
        return Ok(Outcome::Done(format!("{report:#}\n")));
    }
    let (invariants, sessions) =
        (wording::count(rules.len(), "invariant"), wording::count(sessions, "session"));
    let mut text = format!(
        "{invariants} against one fault at a time, in logs of {sessions} of {}:\n",
        user_in_words(&target)
    );
    text.extend(scores.iter().map(|score| score_text(machine, score)));
    if !left_out.is_empty() {
        let names = wording::list(left_out.iter().map(|name| wording::name(name)), "and");
        text += &format!("Left out, for not holding on the machine as it is: {names}.\n");
    }
    Ok(Outcome::Done(text))
}

/// Each invariant as far as it holds on the machine. One that fails there would catch anything.
fn judged_rules(
    host: &mut Host,
    subject: &Subject<'_>,
) -> anyhow::Result<Vec<(String, Option<Rule>)>> {
    host.settle(|db, jobs| {
        let Some(scope) = subject.scope(db) else { return Vec::new() };
        let all = scope.spec().invariants.iter().zip(checks(db, subject.file));
        let judged = all.filter(|(syntax, _)| scope.is_for(&syntax.subject, subject.system)).map(
            |(syntax, check)| {
                let rule =
                    check.as_ref().and_then(|check| match check.decision(db, jobs)?.verdict {
                        Verdict::Holds(_) | Verdict::Vacuous(_) => syntax.rule.clone(),
                        Verdict::LacksTiming(..) => Some(Rule::exact(check.invariant.untimed())),
                        Verdict::Violated(..) | Verdict::Undecided => None,
                    });
                (syntax.subject.name.text.to_string(), rule)
            },
        );
        judged.collect()
    })
}

/// In JSON and in text.
fn names(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Output => ("output", "Wrong outputs"),
        Kind::NextState => ("next_state", "Wrong next states"),
        Kind::Timing => ("timing", "Slow steps"),
    }
}

fn share(score: &Score) -> Option<f64> {
    (score.shown > 0).then(|| score.caught as f64 / score.shown as f64)
}

fn describe(machine: &Machine, (transition, defect): Mutation) -> String {
    let instead = match defect {
        Defect::Output(output) => format!("answers {}", wording::name(&machine.outputs[output])),
        Defect::NextState(state) => format!("goes to {}", wording::name(&machine.states[state])),
        Defect::Time(time) => format!("takes {time}"),
    };
    format!("`{}` {instead}", transition_text(machine, transition, None))
}

fn score_text(machine: &Machine, score: &Score) -> String {
    let Score { kind, seeded, shown, caught, missed } = score;
    let result = match share(score) {
        Some(share) => format!(
            "{} caught ({caught} of the {shown} that showed, of {seeded} seeded)",
            percent(share)
        ),
        None if *seeded == 0 => "none can be seeded in this machine".to_owned(),
        None => format!("none of {seeded} showed in its log"),
    };
    let missed = missed
        .iter()
        .take(SHOWN_MISSES.0)
        .map(|(mutation, _)| format!("  missed: {}\n", describe(machine, *mutation)));
    format!("{}: {result}\n{}", names(*kind).1, missed.collect::<String>())
}

fn score_json(machine: &Machine, score: &Score) -> Value {
    let missed =
        score.missed.iter().take(SHOWN_MISSES.1).map(|(mutation, _)| describe(machine, *mutation));
    json!({
        "seeded": score.seeded,
        "shown": score.shown,
        "caught": score.caught,
        "share": share(score).map(rounded),
        "missed": Value::from_iter(missed),
    })
}
