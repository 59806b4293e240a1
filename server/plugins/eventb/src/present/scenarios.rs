//! The diagnostics and lenses of a scenario file.

use rustc_hash::FxHashSet;
use serde_json::json;
use tacit_engine::jobs::Jobs;
use tacit_engine::wording::count;
use tacit_engine::{Db, Diagnostic, File, Lens, Report};

use super::wording::{self, bounds_data, bounds_line, bounds_phrase};
use crate::analysis::runs::{Cause, Stuck, Verdict, Verdicts};
use crate::analysis::units::{Breach, breaches, has_units};
use crate::codes;
use crate::model::{Clause, Site};
use crate::queries::{Bound, bind};
use crate::syntax::scenario::{Scenario, scenario_file};

/// A message shows this many of the events before the one that is stuck.
const MAX_SHOWN: usize = 12;

pub fn check_scenarios(db: &dyn Db, file: File, report: &mut Report) {
    let diagnostics = &mut report.diagnostics;
    diagnostics.extend_from_slice(&scenario_file(db, file).diagnostics);
    let bound = match bind(db, file, &mut report.jobs) {
        Ok(Some(bound)) => bound,
        Ok(None) => return,
        Err(error) => return diagnostics.push(*error),
    };
    diagnostics.extend_from_slice(&bound.suite.diagnostics);
    if has_units(&bound.suite.roles) {
        diagnostics.extend(unit_breaches(&bound));
    }
    let Some(found) = bound.verdicts(db, &mut report.jobs) else { return };
    if let Some(diagnostic) = impossible_size(&bound, found) {
        return diagnostics.push(diagnostic);
    }
    for (scenario, verdicts) in bound.suite.by_scenario(&found.verdicts) {
        let mut seen = FxHashSet::default();
        for (path, verdict) in scenario.paths.iter().zip(verdicts) {
            if let Verdict::Stuck(stuck) = verdict
                && seen.insert(stuck.position.map(|position| path[position]))
            {
                diagnostics.push(infeasible(&bound, scenario, path, stuck, found));
            }
        }
        diagnostics.extend(undecided(&bound, scenario, verdicts, found));
    }
}

fn unit_breaches(bound: &Bound<'_>) -> Vec<Diagnostic> {
    let suite = &bound.suite;
    let (mut seen, mut diagnostics) = (FxHashSet::default(), Vec::new());
    for (scenario, path) in
        suite.scenarios.iter().flat_map(|it| it.paths.iter().map(move |path| (it, path)))
    {
        let roles: Vec<_> = path.iter().map(|&step| suite.roles[suite.steps[step].event]).collect();
        for (position, breach) in
            breaches(&roles).into_iter().filter(|it| seen.insert((path[it.0], it.1)))
        {
            let name = &suite.mentions[path[position]].name;
            let (rule, problem, advice) = match breach {
                Breach::FirstIsNoInput => (
                    "first",
                    "starts with `{}`, which is not an input",
                    "Start with an input event, or list this one under `inputs`.",
                ),
                Breach::LastIsNoOutput => (
                    "last",
                    "ends with `{}`, which is not an output",
                    "End with an output event, or list this one under `outputs`.",
                ),
                Breach::SecondInput => (
                    "inputs",
                    "has the input `{}` before the last input has had its output",
                    "Close each unit with an output event.",
                ),
                Breach::SecondOutput => (
                    "outputs",
                    "has the output `{}` with no input since the last output",
                    "Open each unit with an input event.",
                ),
                Breach::NothingInside => (
                    "internal",
                    "has the output `{}` straight after its input",
                    "Put the event that does the work between them.",
                ),
            };
            let message =
                format!("`{}` {}\n{advice}", scenario.name.text, problem.replace("{}", &name.text));
            let data = json!({ "scenario": scenario.name.text, "event": name.text, "rule": rule });
            diagnostics.push(
                Diagnostic::new(codes::IO_UNIT, bound.file.at(name.span), message).with_data(data),
            );
        }
    }
    diagnostics
}

fn quote(bound: &Bound<'_>, site: Site) -> String {
    bound.loaded.project.quote(bound.machine.place_of(site))
}

fn with_place(
    diagnostic: Diagnostic,
    bound: &Bound<'_>,
    site: Option<Site>,
    note: &str,
) -> Diagnostic {
    match site.and_then(|site| bound.loaded.location(bound.machine.place_of(site))) {
        Some(location) => diagnostic.with_related(location, note),
        None => diagnostic,
    }
}

/// Marks the `size` line of a set that an unsatisfied axiom speaks of.
fn impossible_size(bound: &Bound<'_>, found: &Verdicts) -> Option<Diagnostic> {
    let system = &bound.suite.system;
    let axiom = &system.axioms[found.unsatisfiable?.axiom?];
    let (set, size) = bound.written.sizes.iter().rfind(|(set, _)| {
        let carrier = system.carriers.iter().position(|it| it.name == set.text);
        carrier.is_some_and(|carrier| axiom.predicate.involves(carrier))
    })?;
    let message = format!(
        "with {} in `{}`, no values of the constants satisfy the axiom `{}`: `{}`\n\
         Change this size, or remove the line to get one that the axioms allow.",
        count(*bound.suite.bounds.sizes.get(&set.text)?, "element"),
        set.text,
        axiom.label,
        formula(bound, axiom),
    );
    let location = bound.file.at(set.span.cover(size.span));
    let data = json!({ "axiom": axiom.label, "bounds": bounds_data(&found.assumptions) });
    let diagnostic = Diagnostic::new(codes::SCENARIO_INFEASIBLE, location, message).with_data(data);
    Some(with_place(diagnostic, bound, Some(axiom.site), "this rules it out"))
}

/// Without its label.
fn formula(bound: &Bound<'_>, clause: &Clause) -> String {
    let text = quote(bound, clause.site);
    text.strip_prefix(&format!("@{} ", clause.label)).unwrap_or(&text).into()
}

fn infeasible(
    bound: &Bound<'_>,
    scenario: &Scenario,
    path: &[usize],
    stuck: &Stuck,
    found: &Verdicts,
) -> Diagnostic {
    let (suite, system) = (&bound.suite, &bound.suite.system);
    let step = stuck.position.map(|position| path[position]);
    let event = step.map_or(&system.initialisation, |step| &system.events[suite.steps[step].event]);
    let before = path[..stuck.position.unwrap_or(0)].iter();
    let before: Vec<_> = before.map(|&step| &suite.mentions[step].name.text[..]).collect();

    let mut guard_label = None;
    let (cause, site) = match &stuck.cause {
        Cause::Guard { guard, values } => {
            let guard = &event.guards[*guard];
            guard_label = Some(&guard.label);
            let values = wording::values(
                values.iter().map(|(slot, it)| (&system.symbols[*slot].name[..], it)),
            );
            let values = if values.is_empty() { values } else { format!("\nValues: {values}") };
            let formula = formula(bound, guard);
            (format!("its guard `{}` is false: `{formula}`{values}", guard.label), Some(guard.site))
        }
        Cause::Mishap(mishap) => {
            (wording::mishap(mishap, &quote(bound, mishap.site)), Some(mishap.site))
        }
        Cause::Unknown if found.unsatisfiable.is_some() => {
            let axiom = found.unsatisfiable.and_then(|it| it.axiom).map(|it| &system.axioms[it]);
            let culprit = axiom.map_or("the axioms".into(), |it| {
                format!("`{}` and the axioms before it", it.label)
            });
            (format!("no values of the constants satisfy {culprit}"), axiom.map(|it| it.site))
        }
        Cause::Unknown => ("no values let it".into(), None),
    };
    let mut message = format!("in `{}`, `{}` cannot run: {cause}", scenario.name.text, event.name);
    if !before.is_empty() {
        let hidden = before.len().saturating_sub(MAX_SHOWN);
        message += &format!(
            "\nAfter: {}{}",
            if hidden > 0 { "… → " } else { "" },
            before[hidden..].join(" → ")
        );
    }
    message += &bounds_line(&found.assumptions);
    if !found.assumptions.unbounded.is_empty() {
        message += "\nIf it needs other integers, fix them with `.` or add a line such as `integers 0..100`.";
    }

    let span = step.map_or(scenario.name.span, |step| suite.mentions[step].name.span);
    let diagnostic = Diagnostic::new(codes::SCENARIO_INFEASIBLE, bound.file.at(span), message)
        .with_data(json!({
            "scenario": scenario.name.text,
            "event": event.name,
            "guard": guard_label,
            "after": before,
            "bounds": bounds_data(&found.assumptions),
        }));
    with_place(diagnostic, bound, site, "this stops it")
}

fn undecided(
    bound: &Bound<'_>,
    scenario: &Scenario,
    verdicts: &[Verdict],
    found: &Verdicts,
) -> Option<Diagnostic> {
    let mishap = verdicts
        .iter()
        .find_map(|it| if let Verdict::Undecided(mishap) = it { Some(mishap) } else { None })?;
    let cause = match mishap {
        Some(mishap) => wording::mishap(mishap, &quote(bound, mishap.site)),
        None => "the search reached its limits\nFix some values with `.`, or raise `animation` under `[budgets]` in tacit.toml.".into(),
    };
    let message = format!(
        "whether `{}` can run is undecided: {cause}{}",
        scenario.name.text,
        bounds_line(&found.assumptions)
    );
    let diagnostic =
        Diagnostic::new(tacit_engine::codes::UNDECIDED, bound.file.at(scenario.name.span), message);
    Some(with_place(diagnostic, bound, mishap.as_ref().map(|it| it.site), "written here"))
}

pub fn scenario_lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let Ok(Some(bound)) = bind(db, file, jobs) else { return Vec::new() };
    let Some(found) = bound.verdicts(db, jobs) else { return Vec::new() };
    let bounds = bounds_phrase(&found.assumptions);
    let bounds = bounds.map_or(String::new(), |it| format!(" (with {})", it.replace('`', "")));
    let lenses = bound.suite.by_scenario(&found.verdicts).map(|(scenario, verdicts)| {
        let running = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Runs)).count();
        let title = match count(verdicts.len(), "path") {
            paths if running == verdicts.len() => format!("Satisfied: {paths}{bounds}"),
            paths => format!("{running} of {paths} found to run{bounds}"),
        };
        Lens { span: scenario.name.span, title, action: None }
    });
    lenses.collect()
}
