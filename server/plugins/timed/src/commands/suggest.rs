//! `tacit suggest`.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde_json::json;
use tacit_engine::command::{Format, Outcome, named_file, write_edit};
use tacit_engine::{Diagnostic, File, Host, Report, Severity, wording};

use super::{dot_machine, mine};
use crate::analysis::mining::{Mined, Request};
use crate::codes;
use crate::model::Invariant;
use crate::present::{Namer, appending, check_spec, percent, user_in_words};
use crate::queries::{DEFAULT_REQUEST, MiningError, Scope, Target};
use crate::syntax::TFSM;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .tfsm spec or a DOT machine
    spec: PathBuf,
    /// How many to suggest [default: 10, or as many as --coverage needs]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Stop on reaching this coverage, such as 0.9 or 90%
    #[arg(long, value_name = "C", value_parser = coverage)]
    coverage: Option<f64>,
    /// Widen each time bound by this share after ranking, such as 10%
    #[arg(long, value_parser = share)]
    slack: Option<f64>,
    /// Add the suggestions to the end of the spec
    #[arg(long)]
    write: bool,
    /// The machine, if the spec has several
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// The user model [default: the machine's first, else a uniform user]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// For the sampled sessions that guide the search
    #[arg(long, default_value_t = DEFAULT_REQUEST.seed)]
    seed: u64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number = number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    number.map(|number| number / scale).ok_or("expected a share such as 0.1 or 10%")
}

fn coverage(text: &str) -> Result<f64, &'static str> {
    Some(share(text)?).filter(|share| *share <= 1.0).ok_or("coverage is at most 1, or 100%")
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let file = named_file(host.db(), &arguments.spec)?;
    let (target, machine) = if crate::is_dot(host.db(), file) {
        ensure!(!arguments.write, "`--write` needs a spec; `tacit init` makes one for a DOT file");
        ensure!(arguments.user.is_none(), "`--user` needs a spec; a DOT file has no users");
        match dot_machine(host.db(), file) {
            Ok(machine) => (Target::bare(host.db(), file, &machine), None),
            Err(errors) => return Ok(Outcome::Broken(errors)),
        }
    } else {
        ensure!(
            TFSM.has_extension_of(file.path(host.db())),
            "`{}` is not a .tfsm, .dot or .gv file",
            arguments.spec.display()
        );
        let errors = spec_errors(host, file);
        if !errors.is_empty() {
            return Ok(Outcome::Broken(errors));
        }
        let machine = chosen_machine(&Scope::of(host.db(), file), arguments)?;
        (spec_target(host, file, machine, arguments.user.as_deref())?, Some(machine))
    };

    let request = Request {
        top: arguments
            .top
            .unwrap_or(arguments.coverage.map_or(DEFAULT_REQUEST.top, |_| usize::MAX)),
        coverage: arguments.coverage.unwrap_or(DEFAULT_REQUEST.coverage),
        seed: arguments.seed,
    };
    let mined = &mine(host, &target, request)?;

    let scope = machine.map(|machine| (Scope::of(host.db(), file), machine));
    let mut namer =
        scope.as_ref().map(|(scope, machine)| Namer::in_scope(scope, *machine)).unwrap_or_default();
    let declare = |invariant: &Invariant| {
        let last = arguments.slack.map_or(invariant.last, |slack| invariant.last.widened(slack));
        namer.declare(&Invariant { last, ..invariant.clone() })
    };
    let lines: Vec<_> = mined.suggestions.iter().map(|it| &it.invariant).map(declare).collect();
    if let Some((scope, _)) = scope.filter(|_| arguments.write && !lines.is_empty()) {
        write_edit(host.db(), file, appending(host.db(), &scope, &lines))?;
    }
    Ok(Outcome::Done(match arguments.format {
        Format::Text => text(&target, mined, &lines),
        Format::Json => json(&target, mined, &lines),
    }))
}

/// The mistakes that make a spec broken, whatever the settings hide. A violation is not one.
fn spec_errors(host: &Host, file: File) -> Vec<Diagnostic> {
    let mut report = Report::default();
    check_spec(host.db(), file, &mut report);
    let breaks = |it: &Diagnostic| {
        it.severity == Severity::Error && it.code != codes::INVARIANT_VIOLATED.name
    };
    report.diagnostics.into_iter().filter(breaks).collect()
}

fn chosen_machine(scope: &Scope<'_>, arguments: &Arguments) -> anyhow::Result<usize> {
    let spec = arguments.spec.display();
    let names = || wording::list(scope.machines.iter().map(|it| wording::name(it.name())), "or");
    match (&arguments.machine, scope.machines.len()) {
        (_, 0) => bail!("`{spec}` has no machine to mine from"),
        (Some(name), _) => scope
            .find(name)
            .with_context(|| format!("`{spec}` has no machine `{name}`; choose {}", names())),
        (None, 1) => Ok(0),
        (None, _) => bail!("`{spec}` has several machines; choose {} with --machine", names()),
    }
}

fn spec_target(
    host: &mut Host,
    file: File,
    machine: usize,
    user: Option<&str>,
) -> anyhow::Result<Target> {
    match host.settle(|db, jobs| Target::in_scope(db, &Scope::of(db, file), machine, user, jobs))? {
        Ok(target) => Ok(target),
        Err(MiningError::NoSuchUser) => {
            bail!("the machine has no user `{}`", user.unwrap_or_default())
        }
        Err(_) => bail!("the machine or its user has an error; `tacit check` shows it"),
    }
}

fn text(target: &Target, mined: &Mined, lines: &[String]) -> String {
    let (coverage, sessions) = (percent(mined.coverage), percent(mined.sessions));
    let user = user_in_words(target);
    let mut text = format!(
        "# Coverage is {coverage} for {user}; {sessions} of sessions are checked at every step.\n"
    );
    for (line, suggestion) in lines.iter().zip(&mined.suggestions) {
        text += &format!(
            "{line}  # +{}, making {}\n",
            percent(suggestion.gain),
            percent(suggestion.coverage)
        );
    }
    if lines.is_empty() {
        text += "# There is nothing to suggest.\n";
    }
    text
}

fn json(target: &Target, mined: &Mined, lines: &[String]) -> String {
    let rounded = |share: f64| (share * 1e7).round() / 1e7;
    let suggestions = lines.iter().zip(&mined.suggestions).map(|(text, it)| {
        json!({ "text": text, "gain": rounded(it.gain), "coverage": rounded(it.coverage) })
    });
    let machine = &target.machine;
    let report = json!({
        "machine": {
            "states": machine.states.count(),
            "transitions": machine.transitions.len(),
            "inputs": machine.inputs.count(),
            "outputs": machine.outputs.count(),
            "initial": &machine.states[machine.initial],
        },
        "user": target.user.as_ref().map_or("uniform", |(name, _)| name),
        "coverage": rounded(mined.coverage),
        "sessions": rounded(mined.sessions),
        "suggestions": Vec::from_iter(suggestions),
    });
    format!("{report:#}\n")
}
