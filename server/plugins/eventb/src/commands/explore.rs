//! `tacit explore`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tacit_engine::command::{Format, Outcome, ensure_settings};
use tacit_engine::jobs::{Budget, Jobs};
use tacit_engine::{Host, Severity, apply_settings, is_checked, wording};

use crate::analysis::animator::Limits;
use crate::analysis::explore::{Exploration, Explore};
use crate::codes;
use crate::present::{Finding, Findings, bounds_data, bounds_phrase, summary};
use crate::queries::Loaded;
use crate::syntax::machines::bounds::{parse_integers, parse_size};
use crate::syntax::machines::{MachineText, Place, Problem, Project};

const ADVICE: &str = "Bound the model, or raise --max-states, --max-memory or --max-work.";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An .eventb, .bumx or .bum file, or a folder or zip of them
    model: PathBuf,
    /// The machine to explore, where there are several
    #[arg(long, short)]
    machine: Option<String>,
    /// The number of elements in a deferred set [default: 2, or as many as the axioms need]
    #[arg(long, value_name = "SET=N", value_parser = parse_size)]
    size: Vec<(String, usize)>,
    /// What is tried for an integer that nothing bounds [default: -1..3]
    #[arg(long, value_name = "LOW..HIGH", value_parser = parse_integers, allow_hyphen_values = true)]
    integers: Option<(i64, i64)>,
    /// Stop after this many states
    #[arg(long, value_name = "N", default_value_t = 10_000_000, value_parser = clap::value_parser!(u32).range(1..1 << 30))]
    max_states: u32,
    /// Stop when states and values take about this many mebibytes
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=1 << 14))]
    max_memory: u32,
    /// Stop after this much work; a thousand million is a few seconds
    #[arg(long, value_name = "N", default_value_t = 10_000_000_000)]
    max_work: u64,
    /// Exit 1 for warnings too, such as an undecided search
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (file, shown) = (host.db().file(&arguments.model), arguments.model.display());
    host.settle(|db, jobs| Loaded::of(db, file, jobs).is_ok())?;
    let db = host.db();
    ensure_settings(db, file)?;
    let loaded = Loaded::of(db, file, &mut Jobs::default())
        .map_err(|cause| anyhow!("cannot read `{shown}`: {cause}"))?;
    let loaded = loaded.context("the model was not loaded")?;
    let project = loaded.project;
    let broken =
        |problems: &[&Problem]| match problems.iter().map(|it| loaded.diagnostic(it)).collect() {
            Some(errors) => Ok(Outcome::Broken(errors)),
            None => bail!("{}: {}", position(project, problems[0].place), problems[0].message),
        };
    let errors: Vec<_> = project
        .problems
        .iter()
        .filter(|it| it.is_error() || it.code == codes::PROB_EXPORT)
        .collect();
    if project.machines.is_empty() && !errors.is_empty()
        || errors.iter().any(|it| it.code == tacit_engine::codes::INVALID_SETTING)
    {
        return broken(&errors);
    }
    let machine = choose(project, arguments)?;
    let Ok(system) = &machine.system else { return broken(&errors) };
    if let Some(error) =
        loaded.files.iter().find_map(|&it| tacit_engine::codes::invalid_encoding(db, it))
    {
        return Ok(Outcome::Broken(vec![error]));
    }

    let mut bounds = project.bounds.clone();
    if let Some((set, _)) =
        arguments.size.iter().find(|(set, _)| system.carriers.iter().all(|it| it.name != *set))
    {
        bail!("`{}` sees no set `{set}`", system.name);
    }
    bounds.sizes.extend(arguments.size.iter().cloned());
    bounds.integers = arguments.integers.unwrap_or(bounds.integers);
    let states = arguments.max_states as usize;
    let limits = Limits {
        valuations: states.div_ceil(10),
        states,
        bytes: (arguments.max_memory as usize).saturating_mul(1 << 20),
    };
    let found = &with_progress(&Explore {
        system: system.clone(),
        bounds,
        limits,
        budget: arguments.max_work,
    });

    let findings = Findings { project, machine, system, found };
    let mut all = findings.faults();
    all.extend(findings.conclusions(ADVICE));
    // Only a deadlock that is reported, as it is by default, makes the command fail.
    let (is_stuck, mut is_excused) =
        ([codes::DEADLOCK, codes::AXIOMS_UNSATISFIED].map(|it| it.name), false);
    all.retain_mut(|Finding { code, place, .. }| {
        let problem = Problem { code: *code, place: *place, message: String::new() };
        let Some(mut diagnostic) =
            loaded.diagnostic(&problem).filter(|it| is_checked(db, it.location.file))
        else {
            return true;
        };
        let is_kept = apply_settings(db, diagnostic.location.file, &mut diagnostic);
        code.default_severity = diagnostic.severity;
        is_excused |=
            is_stuck.contains(&code.name) && (!is_kept || diagnostic.severity < Severity::Warning);
        is_kept
    });
    let text = match arguments.format {
        Format::Text => text(findings, &all)?,
        Format::Json => format!("{:#}\n", data(findings, &all)),
    };
    let is_fault = |it: &Finding| {
        it.code.default_severity
            >= if arguments.strict { Severity::Warning } else { Severity::Error }
    };
    Ok(if findings.has_deadlock() && !is_excused || all.iter().any(is_fault) {
        Outcome::Faults(text)
    } else {
        Outcome::Done(text)
    })
}

fn choose<'a>(project: &'a Project, arguments: &Arguments) -> anyhow::Result<&'a MachineText> {
    let shown = arguments.model.display();
    let names = wording::list(project.machines.iter().map(|it| format!("`{}`", it.name)), "and");
    match (&arguments.machine, &project.machines[..]) {
        (_, []) => bail!("`{shown}` has no machine"),
        (Some(name), _) => project
            .machine(name)
            .with_context(|| format!("`{shown}` has no machine `{name}`; it has {names}")),
        (None, [only]) => Ok(only),
        (None, _) => bail!("`{shown}` has the machines {names}; choose one with --machine"),
    }
}

/// The bar is drawn only on a terminal.
fn with_progress(explore: &Explore) -> Exploration {
    let style = ProgressStyle::with_template(
        "{spinner} {human_pos} states checked, {msg} waiting ({elapsed})",
    );
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let found = explore.run_with(&mut Budget::new(explore.budget), &|checked, found| {
        bar.set_position(checked as u64);
        bar.set_message(HumanCount((found - checked) as u64).to_string());
    });
    bar.finish_and_clear();
    found
}

fn line_and_column(project: &Project, place: Place) -> (usize, usize) {
    let before = &project.documents[place.document].text[..place.span.start()];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

fn position(project: &Project, place: Place) -> String {
    let (line, column) = line_and_column(project, place);
    format!("{}:{line}:{column}", project.documents[place.document].name)
}

fn text(findings: Findings<'_>, all: &[Finding]) -> anyhow::Result<String> {
    let mut text = String::new();
    for Finding { code, place, message, .. } in all {
        // The bounds are said once, at the end.
        let mut lines = message.lines().filter(|line| !line.starts_with("Bounds: "));
        writeln!(
            text,
            "{}[{}]: {}",
            code.default_severity.name(),
            code.name,
            lines.next().unwrap_or_default()
        )?;
        writeln!(text, "  --> {}", position(findings.project, *place))?;
        lines.try_for_each(|line| writeln!(text, "   = {line}"))?;
        writeln!(text)?;
    }
    writeln!(text, "{}: {}: {}.", findings.system.name, summary(findings.found), findings.tally())?;
    if let Some(bounds) = bounds_phrase(&findings.found.assumptions) {
        writeln!(text, "Bounds: {bounds}.")?;
    }
    Ok(text)
}

fn data(findings: Findings<'_>, all: &[Finding]) -> Value {
    let found = findings.found;
    let diagnostics = all.iter().map(|Finding { code, place, message, data }| {
        let (line, column) = line_and_column(findings.project, *place);
        json!({
            "file": findings.project.documents[place.document].name,
            "line": line,
            "column": column,
            "severity": code.default_severity.name(),
            "code": code.name,
            "message": message,
            "data": data,
        })
    });
    json!({
        "machine": findings.system.name,
        "states": found.states,
        "transitions": found.transitions,
        "complete": found.is_complete(),
        "violated": findings.violated(),
        "deadlock": findings.has_deadlock(),
        "valuations": found.valuations,
        "depth": found.depth,
        "bounds": bounds_data(&found.assumptions),
        "diagnostics": diagnostics.collect::<Value>(),
    })
}
