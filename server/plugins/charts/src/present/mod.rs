//! Results in words, at their places in the text.

mod flaws;
mod pictures;
mod repair;
mod runs;
mod scenario;
mod teller;

use tacit_engine::jobs::Answer;
use tacit_engine::{Db, Diagnostic, File, Report, Severity, codes as shared};

pub use self::pictures::pictures;
pub use self::repair::repairs;
use self::teller::Teller;
use crate::queries::{DrawnSystem, standing_alone};
use crate::syntax::chart_file;
use crate::{codes, write};

const RAISE_BUDGET: &str = "raise `scenarios` under `[budgets]` in tacit.toml";

pub fn check(db: &dyn Db, file: File, report: &mut Report) {
    let (charts, first) = (chart_file(db, file), report.diagnostics.len());
    let is_in_chart =
        |it: &Diagnostic| charts.diagrams.iter().any(|own| own.span.touches(it.location.span));
    report.diagnostics.extend(shared::invalid_encoding(db, file).filter(is_in_chart));
    report.diagnostics.extend_from_slice(&charts.diagnostics);
    for (index, _) in standing_alone(db, file) {
        if let Some(system) = DrawnSystem::new(db, file, index, &mut report.diagnostics) {
            check_system(&Teller { db, system: &system }, report);
        }
    }
    for found in &mut report.diagnostics[first..] {
        if found.severity < Severity::Error && codes::ALL.iter().any(|code| code.name == found.code)
        {
            found.fixes.extend(write::allow(db, found));
        }
    }
}

fn check_system(teller: &Teller<'_>, Report { diagnostics, jobs }: &mut Report) {
    let Teller { db, system } = *teller;
    let is_on = |code| shared::is_switched_on(db, system.file, code) != Some(false);
    // A flaw that has been found stays one, so these need not wait for the job.
    match system.flaws(db).answer(db, jobs) {
        Answer::SoFar(flaws) => diagnostics.extend(flaws::diagnostics(teller, &flaws.found)),
        Answer::Final(flaws) => {
            diagnostics.extend(flaws::diagnostics(teller, &flaws.found));
            diagnostics.extend(flaws::undecided(teller, &flaws.unfinished));
        }
    }
    if is_on(codes::IMPLIED_SCENARIO)
        && let Answer::Final(scenarios) = system.scenarios(db).answer(db, jobs)
    {
        diagnostics.extend(scenarios.found.iter().map(|found| scenario::diagnostic(teller, found)));
        diagnostics.extend(scenario::undecided(teller, scenarios));
    }
    if is_on(codes::IMPLIED_ENDING)
        && let Answer::Final(ending) = system.ending(db).answer(db, jobs)
    {
        diagnostics.extend(runs::ending(teller, ending));
    }
    for &(file, forbid) in &system.forbids {
        diagnostics.extend(runs::undrawn_messages(teller, file, forbid));
        if let Answer::Final(run) = system.forbidden(db, &forbid.pattern).answer(db, jobs) {
            diagnostics.extend(runs::forbidden(teller, file, forbid, run));
        }
    }
}

#[cfg(test)]
mod tests;
