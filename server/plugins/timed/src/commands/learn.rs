//! `tacit learn user` and `tacit learn times`.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use tacit_engine::command::{Outcome, write_edit};
use tacit_engine::{Db, Host, Span, TextEdit, wording};

use super::from_log::Columns;
use super::share;
use super::subject::{Choice, Subject, is_log, reading, study};
use crate::analysis::times::Stopwatch;
use crate::analysis::users::Evidence;
use crate::model::{Interval, UserBlock};
use crate::present::{
    appending, block_name, machine_text, rewriting_user, transition_text, user_text,
};
use crate::reading::{Log, read};
use crate::studies::{Fitting, Learning};
use crate::syntax::MachineBody;

const DEFAULT_NAME: &str = "Learnt";

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print a user model: on the machine's states or, with no machine, by merging states
    User(UserArguments),
    /// Print the machine with the durations that its transitions were seen to take
    Times(TimesArguments),
}

#[derive(clap::Args)]
struct UserArguments {
    #[command(flatten)]
    choice: Choice,
    /// Files to read instead of the spec's own logs; - is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The block to update or to write [default: the machine's first, or a new one]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Put the block in the spec, in the place of one that was learnt before
    #[arg(long)]
    write: bool,
    /// Adapt the spec's block, in its file, to logs that it has not seen yet
    #[arg(long)]
    update: bool,
    /// For --update: after so many new sessions, the old evidence counts half
    #[arg(long, value_name = "SESSIONS", default_value_t = 1000, requires = "update", value_parser = clap::value_parser!(u64).range(1..))]
    half_life: u64,
    #[command(flatten)]
    columns: Columns,
}

#[derive(clap::Args)]
struct TimesArguments {
    #[command(flatten)]
    choice: Choice,
    /// Files to read instead of the spec's own logs; - is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Widen each interval by this share, such as 10%
    #[arg(long, value_parser = share)]
    slack: Option<f64>,
    /// Put the times in the spec's machine
    #[arg(long)]
    write: bool,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    Ok(Outcome::Done(match &arguments.what {
        What::User(arguments) if arguments.update => update(host, arguments)?,
        What::User(arguments) => user(host, arguments)?,
        What::Times(arguments) => times(host, arguments)?,
    }))
}

fn sessions(count: u64) -> String {
    wording::count(count as usize, "session")
}

fn note_on_lost(lost: u64) -> String {
    let note =
        format!("# {} counted only up to a step that the machine cannot make.\n", sessions(lost));
    if lost > 0 { note } else { String::new() }
}

/// With no step to go by, a block would lose all its lines.
fn ensure_moves(evidence: &Evidence) -> anyhow::Result<()> {
    ensure!(evidence.sessions > 0, "the logs have no steps to learn from");
    match &evidence.first_refused {
        _ if evidence.has_moves() => Ok(()),
        Some(input) => bail!(
            "no step of the logs could be followed: the machine does not accept {} where it \
             comes\n`tacit monitor` shows the rows.",
            wording::name(input)
        ),
        None => bail!("no step of the logs could be followed: none comes in a known state"),
    }
}

/// A block, and comments on where it comes from.
fn learn(learning: &Learning, logs: &[Log]) -> anyhow::Result<(UserBlock, String)> {
    let learnt = study(learning, logs)?;
    ensure!(learnt.sessions > 0, "the logs have no steps to learn from");
    if learning.machine.is_some() {
        ensure_moves(&learnt.evidence)?;
    }
    let used = learnt.block.weight.filter(|&used| used < learnt.sessions);
    let sample = used.map_or(String::new(), |used| format!("a sample of {used} of "));
    let notes = format!(
        "# Learnt from {sample}{}.\n{}",
        sessions(learnt.sessions),
        note_on_lost(learnt.evidence.lost)
    );
    Ok((learnt.block, notes))
}

fn user(host: &Host, arguments: &UserArguments) -> anyhow::Result<String> {
    let (db, wanted) = (host.db(), arguments.user.as_deref());
    if is_log(&arguments.choice.spec) {
        ensure!(!arguments.write, "`--write` needs a spec; `tacit init LOG -o SPEC` makes one");
        let paths = [std::slice::from_ref(&arguments.choice.spec), &arguments.logs].concat();
        let (block, notes) =
            learn(&Learning { machine: None }, &[arguments.columns.log(&paths)?.0])?;
        return Ok(format!("{notes}{}\n", user_text(wanted.unwrap_or(DEFAULT_NAME), None, &block)));
    }
    let subject = arguments.choice.open(host)?;
    ensure!(
        !arguments.write || !subject.is_dot,
        "`--write` needs a spec; `tacit init` makes one for a DOT file"
    );
    let (block, notes) =
        learn(&Learning { machine: subject.machine.clone() }, &subject.logs(db, &arguments.logs)?)?;

    let scope = subject.scope(db);
    if let Some((file, old)) = subject.learnt_user(db, wanted).filter(|_| arguments.write) {
        let edit = rewriting_user(db, file, old, &block);
        write_edit(db, file, edit.clone())?;
        return Ok(format!("{notes}{}\n", edit.text));
    }
    let taken = Vec::from_iter(
        scope.iter().flat_map(|scope| &scope.spec().users).map(|user| &*user.subject.name.text),
    );
    let mut names = (1..)
        .map(|it| if it == 1 { DEFAULT_NAME.to_owned() } else { format!("{DEFAULT_NAME}_{it}") });
    let name = wanted
        .map(str::to_owned)
        .or_else(|| names.find(|name| !taken.contains(&&**name)))
        .unwrap_or_default();
    let text = user_text(&name, subject.machine_name(db), &block);
    if let Some(scope) = scope.filter(|_| arguments.write) {
        ensure!(!taken.contains(&&*name), "`{name}` is a user of another machine");
        write_edit(db, subject.file, appending(db, &scope, std::slice::from_ref(&text)))?;
    }
    Ok(format!("{notes}{text}\n"))
}

fn update(host: &Host, arguments: &UserArguments) -> anyhow::Result<String> {
    let (db, subject, wanted) =
        (host.db(), arguments.choice.open(host)?, arguments.user.as_deref());
    let (file, old) = subject
        .learnt_user(db, wanted)
        .or_else(|| subject.user(db, wanted))
        .with_context(|| {
            let name = wanted.map_or(String::new(), |name| format!(" `{name}`"));
            format!("`{}` has no user{name} to update; `--write` makes one", subject.name())
        })?;
    let block = old.block.clone().context("the user has an error; `tacit check` shows it")?;
    let fitting = Fitting { machine: subject.machine.clone(), block };
    let evidence = study(&fitting, &subject.logs(db, &arguments.logs)?)?.evidence;
    ensure_moves(&evidence)?;

    let weight = fitting.block.weight.unwrap_or(arguments.half_life);
    let kept = weight as f64 * 0.5_f64.powf(evidence.sessions as f64 / arguments.half_life as f64);
    let edit = rewriting_user(db, file, old, &evidence.adapted(kept));
    write_edit(db, file, edit.clone())?;
    let (new, lost) = (sessions(evidence.sessions), note_on_lost(evidence.lost));
    Ok(format!(
        "# Adapted to {new}, beside which the old {weight} count as {kept:.0}.\n{lost}{}\n",
        edit.text
    ))
}

fn times(host: &Host, arguments: &TimesArguments) -> anyhow::Result<String> {
    let (db, subject) = (host.db(), arguments.choice.open(host)?);
    ensure!(
        !arguments.write || !subject.is_dot,
        "`--write` needs a spec; `tacit init` makes one for a DOT file"
    );
    let (machine, logs) = (subject.needed_machine()?, subject.logs(db, &arguments.logs)?);
    let (stopwatch, found) =
        reading("Timing transitions", |it| read(&logs, || Stopwatch::new(machine), it))?;
    let widened =
        |hull: &Option<Interval>| hull.map(|hull| hull.widened(arguments.slack.unwrap_or(0.0)));
    let seen: Vec<_> = stopwatch.hulls.iter().map(widened).collect();
    let count = seen.iter().flatten().count();
    ensure!(count > 0, "no step that the machine can make has a `duration` in the logs");

    let times: Vec<_> = seen
        .iter()
        .enumerate()
        .map(|(index, seen)| seen.or(machine.label_of(index).time))
        .collect();
    let name = subject
        .machine_name(db)
        .map_or_else(|| block_name(&arguments.choice.spec, "Machine"), str::to_owned);
    let text = machine_text(&name, machine, &times);
    if arguments.write {
        write_times(db, &subject, &seen, &text)?;
    }
    let (all, lost) = (wording::count(times.len(), "transition"), note_on_lost(stopwatch.lost));
    let rest = if count < times.len() { " The others are as they were." } else { "" };
    Ok(format!(
        "# Times for {count} of {all}, from {}.{rest}\n{lost}{text}\n",
        sessions(found.sessions)
    ))
}

/// A machine from a DOT file is written out as `whole`. In any other only transitions change.
fn write_times(
    db: &dyn Db,
    subject: &Subject<'_>,
    seen: &[Option<Interval>],
    whole: &str,
) -> anyhow::Result<()> {
    let scope = subject.scope(db).context("there is no spec")?;
    let declared = &scope.machines[subject.system.context("there is no machine")?];
    let span = declared.declaration.span;
    let text = match &declared.declaration.body {
        MachineBody::Written(Some(written)) => {
            let edit = |(index, time): (usize, &Option<Interval>)| {
                let own = declared.declaration.place(written.transitions[index]);
                let own = Span::new(own.start() - span.start(), own.end() - span.start());
                Some(TextEdit::replace(own, transition_text(&written.model, index, Some((*time)?))))
            };
            let edits: Vec<_> = seen.iter().enumerate().filter_map(edit).collect();
            TextEdit::apply_all(&edits, &declared.file.text(db)[span.range()]).replace("\r\n", "\n")
        }
        _ => whole.to_owned(),
    };
    write_edit(db, declared.file, TextEdit::replace(span, text))
}
