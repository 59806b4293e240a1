//! The diagnostics and lenses of a model's file.

use rustc_hash::FxHashSet;
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, Diagnostic, File, Lens, Report, codes};

use super::{Findings, bounds_phrase, summary};
use crate::queries::Loaded;

const ADVICE: &str = "Bound the model, or search further with `tacit explore`.";

/// Each machine's findings so far, and whether they are the last.
fn explored<'db>(
    db: &'db dyn Db,
    loaded: Loaded<'db>,
    jobs: &mut Jobs,
) -> Vec<(Findings<'db>, bool)> {
    let project = loaded.project;
    let sound = project.machines.iter().filter_map(|it| Some((it, it.system.as_ref().ok()?)));
    let systems: Vec<_> = sound.clone().map(|(_, system)| system).collect();
    let results = sound.zip(loaded.explorations(db, &systems, jobs));
    let findings = results.filter_map(|((machine, system), result)| {
        result.map(|(found, is_last)| (Findings { project, machine, system, found }, is_last))
    });
    findings.collect()
}

pub fn check_machines(db: &dyn Db, file: File, report: &mut Report) {
    let Ok(Some(loaded)) = Loaded::of(db, file, &mut report.jobs) else { return };
    let (project, diagnostics) = (loaded.project, &mut report.diagnostics);
    let own = project.problems.iter().filter(|problem| problem.place.document == 0);
    diagnostics.extend(own.filter_map(|problem| loaded.diagnostic(problem)));
    for machine in &project.machines {
        let problem = machine.system.as_ref().err().map(|&index| &project.problems[index]);
        let cause =
            problem.filter(|it| it.place.document != 0).and_then(|it| loaded.diagnostic(it));
        diagnostics
            .extend(cause.map(|it| codes::broken_import(db, file.at(machine.place.span), &it)));
    }

    // A refinement repeats the faults of its abstraction.
    let mut seen = FxHashSet::default();
    for (findings, is_last) in explored(db, loaded, &mut report.jobs) {
        let conclusions = if is_last { findings.conclusions(ADVICE) } else { Vec::new() };
        for finding in findings.faults().into_iter().chain(conclusions) {
            if !seen.insert((finding.code.name, finding.place)) {
                continue;
            }
            let is_here = finding.place.document == 0;
            let span = if is_here { finding.place.span } else { findings.machine.place.span };
            let mut diagnostic = Diagnostic::new(finding.code, file.at(span), finding.message);
            if let Some(location) = loaded.location(finding.place).filter(|_| !is_here) {
                diagnostic = diagnostic.with_related(location, "written here");
            }
            diagnostics.push(diagnostic.with_data(finding.data));
        }
    }
}

pub fn machine_lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let Ok(Some(loaded)) = Loaded::of(db, file, jobs) else { return Vec::new() };
    let lenses = explored(db, loaded, jobs).into_iter().map(|(findings, is_last)| {
        let bounds = bounds_phrase(&findings.found.assumptions);
        let bounds = bounds.map_or(String::new(), |it| format!(" (with {})", it.replace('`', "")));
        let title = match is_last {
            true => format!("{}: {}{bounds}", summary(findings.found), findings.tally()),
            false => format!("Exploring: {}", findings.tally()),
        };
        Lens { span: findings.machine.place.span, title, action: None }
    });
    lenses.collect()
}
