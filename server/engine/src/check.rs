//! Runs the plugins on a file, and applies settings and `allow` comments to what they find.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rustc_hash::FxHashSet;

use crate::allow::allowances;
use crate::file::sign_of_utf16;
use crate::jobs::{Jobs, panic_message};
use crate::plugin::{Claims, claimants, claims, languages};
use crate::settings::{self, is_excluded, settings};
use crate::{Db, Diagnostic, File, Report, Source, Span, codes, owners};

/// Everything that checking some files gives, in order of file and place.
#[derive(Debug, Default)]
pub struct Findings<'db> {
    pub diagnostics: Vec<&'db Diagnostic>,
    pub jobs: Jobs,
}

/// The findings in the files, in their parts and in their settings.
pub fn findings<'db>(db: &'db dyn Db, files: &[File]) -> Findings<'db> {
    let mut targets = files.to_vec();
    targets.extend(files.iter().filter_map(|&file| settings::file_for(db, file)));
    let mut is_target = FxHashSet::default();
    targets.retain(|&file| is_target.insert(file));

    let mut found = Findings::default();
    let mut seen = FxHashSet::default();
    let sources = targets.iter().flat_map(|file| std::iter::once(file).chain(owners(db, *file)));
    for source in sources.filter(|source| seen.insert(**source)) {
        let report = report(db, *source);
        found.jobs.extend(&report.jobs);
        let is_wanted = |diagnostic: &&Diagnostic| {
            is_target.contains(source) || is_target.contains(&diagnostic.location.file)
        };
        found.diagnostics.extend(report.diagnostics.iter().filter(is_wanted));
    }
    found.diagnostics.sort_by(|a, b| order(db, a).cmp(&order(db, b)));
    found.diagnostics.dedup_by(|a, b| order(db, a) == order(db, b));
    found
}

/// Some of the [`findings`] of a file that is so long that the rest keep a user waiting.
pub fn first_findings(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    const LONG_BYTES: usize = 1 << 20;
    let tree = file.buffer(db).and_then(|buffer| buffer.tree.as_ref());
    if file.text(db).len() < LONG_BYTES || !tree.is_some_and(|it| it.root_node().has_error()) {
        return Vec::new();
    }
    let errors = claimants(db, file).flat_map(|plugin| contain(|| plugin.syntax_errors(db, file)));
    let mut errors: Vec<_> = errors.flatten().collect();
    errors.retain_mut(|error| apply_settings(db, file, error));
    errors
}

fn order<'a>(db: &'a dyn Db, diagnostic: &'a Diagnostic) -> impl Ord + 'a {
    let Diagnostic { location, code, message, .. } = diagnostic;
    (location.file.path(db).as_os_str(), location.span, *code, message)
}

#[salsa::tracked(no_eq)]
pub(crate) fn report(db: &dyn Db, file: File) -> Report {
    let mut report = Report::default();
    if settings::is_settings_file(file.path(db)) {
        report.diagnostics = settings::problems(db, file);
    } else if !is_excluded(db, file) {
        run_plugins(db, file, &mut report);
        report.diagnostics.retain_mut(|diagnostic| apply_settings(db, file, diagnostic));
    }
    report
}

fn run_plugins(db: &dyn Db, file: File, report: &mut Report) {
    let start = file.at(Span::default());
    if let Some(error) = file.read_error(db) {
        if languages(db).any(|language| language.has_extension_of(file.path(db))) {
            let message = format!("cannot read this file: {error}");
            report.diagnostics.push(Diagnostic::new(codes::UNREADABLE_FILE, start, message));
        }
        return;
    }
    if sign_of_utf16(file.text(db)).is_some() {
        // A file that would be nobody's business in UTF-8 still gets silence.
        let text = &file.text(db).replace('\0', "");
        let claims = Claims::on(Source { text, ..Source::of(db, file) }, db.plugins());
        return report
            .diagnostics
            .extend(codes::invalid_encoding(db, file).filter(|_| !claims.regions.is_empty()));
    }
    let mut failures: Vec<_> = claimants(db, file)
        .filter_map(|plugin| contain(|| plugin.check(db, file, report)).err())
        .collect();
    failures.extend_from_slice(&claims(db, file).failures);
    failures.extend_from_slice(report.jobs.failures());
    report.diagnostics.extend(failures.iter().map(|cause| {
        let message = format!("Tacit failed while checking this file: {cause}\nPlease report it.");
        Diagnostic::new(codes::INTERNAL_ERROR, start, message)
    }));
}

/// Turns a plugin's panic into its message, so that it costs one answer and no more.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if payload.is::<salsa::Cancelled>() {
            resume_unwind(payload);
        }
        panic_message(&*payload)
    })
}

/// Sets the level of a diagnostic that checking `source` gave, and says whether it is kept.
pub fn apply_settings(db: &dyn Db, source: File, diagnostic: &mut Diagnostic) -> bool {
    let file = diagnostic.location.file;
    match settings(db, file).level(diagnostic.code) {
        Some(None) => return false,
        Some(Some(severity)) => diagnostic.severity = severity,
        None => {}
    }
    for fix in &mut diagnostic.fixes {
        fix.use_line_breaks_of_file(db);
    }
    !is_excluded(db, file)
        && !allowances(db, source).silences_everywhere(diagnostic.code)
        && !allowances(db, file).silences(db, diagnostic)
}

/// Whether some plugin reads the file, and the settings let it.
pub fn is_checked(db: &dyn Db, file: File) -> bool {
    claimants(db, file).next().is_some() && !is_excluded(db, file)
}

#[cfg(test)]
mod tests;
