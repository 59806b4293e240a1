//! What logs say of a spec, as diagnostics, lenses and actions.

mod suggestions;
mod users;
pub mod words;

use rustc_hash::FxHashSet;
use serde_json::json;
use tacit_engine::jobs::Jobs;
use tacit_engine::{
    Db, Diagnostic, File, Lens, Location, Related, Report, Severity, Span, codes as shared, wording,
};
use tacit_records::{Error, Source};

pub use self::suggestions::log_suggestions;
use crate::analysis::monitor::{Example, Standing};
use crate::codes;
use crate::queries::{DeclaredRule, Listings, Scope, System};
use crate::studies::{Monitored, Monitoring};
use crate::syntax::{LogSyntax, Placed};

/// A machine, or the lack of one, that has logs and that a spec says something about.
struct Watched<'db> {
    system: System,
    blocks: Vec<(File, &'db Placed<LogSyntax>)>,
    listings: Listings,
    rules: Vec<DeclaredRule<'db>>,
    anchor: Location,
}

/// Where findings about a system's logs as a whole go: its first block's name, or an import.
pub fn anchor(db: &dyn Db, scope: &Scope<'_>, system: System) -> Option<Location> {
    let (file, spec) = (scope.file(), scope.spec());
    let blocks = scope.logs(db, system);
    let own =
        blocks.iter().find(|(home, _)| *home == file).map(|(_, it)| it.place(it.subject.name.span));
    let is_spoken_of = |_: &_| {
        !scope.rules(system).is_empty()
            || spec.users.iter().any(|user| scope.is_for(&user.subject, system))
            || system.is_some_and(|index| scope.machines[index].file == file)
    };
    Some(file.at(own.or_else(|| Some(spec.imports.first().filter(is_spoken_of)?.span))?))
}

fn watched<'db>(db: &'db dyn Db, scope: &Scope<'db>) -> Vec<Watched<'db>> {
    let watch = |system| {
        let (anchor, blocks) = (anchor(db, scope, system)?, scope.logs(db, system));
        let (listings, rules) = (Listings::of(db, &blocks)?, scope.rules(system));
        Some(Watched { system, listings, blocks, rules, anchor })
    };
    scope.systems().filter(|_| scope.has_logs()).filter_map(watch).collect()
}

impl<'db> Watched<'db> {
    fn monitored(
        &self,
        db: &'db dyn Db,
        scope: &Scope<'_>,
        jobs: &mut Jobs,
    ) -> Option<&'db Result<Monitored, Error>> {
        let rules = self.rules.iter().map(|declared| declared.rule.clone()).collect();
        self.listings.study(
            db,
            Monitoring { machine: scope.whole_machine(self.system), rules },
            jobs,
        )
    }

    fn unreadable(&self, db: &dyn Db, error: &Error) -> Diagnostic {
        let mut diagnostic =
            Diagnostic::new(shared::UNREADABLE_FILE, self.anchor, format!("cannot read {error}"));
        let mut paths = self.blocks.iter().map(|(file, _)| file.folder(db).join(&error.file));
        diagnostic.related.extend(paths.find(|path| path.exists()).zip(error.line).map(
            |(path, line)| Related {
                location: Location::data_line(db, &tacit_engine::canonical_path(&path), line),
                message: "this cannot be read".to_owned(),
            },
        ));
        diagnostic
    }
}

fn rows<T>(
    db: &dyn Db,
    monitored: &Monitored,
    examples: &[Example<T>],
    describe: impl Fn(&T) -> String,
) -> Vec<Related> {
    let row = |Example { place, session, what }: &Example<T>| {
        let Source::File(path, _) = monitored.source(*place) else { return None };
        let message = words::in_session(session, &describe(what));
        Some(Related { location: Location::data_line(db, path, place.line), message })
    };
    examples.iter().filter_map(row).collect()
}

pub fn check_logs(db: &dyn Db, file: File, report: &mut Report) {
    let scope = Scope::of(db, file);
    for log in &scope.spec().logs {
        for path in log
            .paths
            .iter()
            .filter(|it| db.listing(file.folder(db), &it.text).now(db).files.is_empty())
        {
            let message = "no regular file matches this, so nothing in it is checked\nA path is relative to this spec.";
            report.diagnostics.push(Diagnostic::new(
                codes::MISSING_LOG,
                file.at(log.place(path.span)),
                message,
            ));
        }
    }
    for watched in watched(db, &scope) {
        match watched.monitored(db, &scope, &mut report.jobs) {
            Some(Ok(monitored)) => {
                check_rules(db, &watched, monitored, &mut report.diagnostics);
                report.diagnostics.extend(nonconformance(db, &scope, &watched, monitored));
                let doubt = |message| Diagnostic::new(codes::DOUBTFUL_LOG, watched.anchor, message);
                report.diagnostics.extend(words::misreadings(monitored).into_iter().map(doubt));
            }
            Some(Err(error)) => report.diagnostics.push(watched.unreadable(db, error)),
            None => {}
        }
        users::check(db, &scope, &watched, report);
    }
}

fn check_rules(
    db: &dyn Db,
    watched: &Watched<'_>,
    monitored: &Monitored,
    out: &mut Vec<Diagnostic>,
) {
    // A rule that the machine has already found fault with needs no word on why it is unchecked.
    let faulted: FxHashSet<_> =
        out.iter().filter(|it| it.severity > Severity::Hint).map(|it| it.declaration).collect();
    for (declared, tally) in watched.rules.iter().zip(&monitored.findings.tallies) {
        let (name, rule) = (wording::name(declared.name), declared.rule);
        let at = |code, message| {
            Diagnostic::new(code, watched.anchor.file.at(declared.name_span), message)
        };
        let diagnostic = match tally.standing(rule.share) {
            Standing::Failed => {
                let first = tally.examples.first().map_or(String::new(), |it| {
                    format!(
                        "\nThe first is at {}",
                        words::example(monitored, it, &words::fault(rule, &it.what))
                    )
                });
                let mut diagnostic = at(
                    codes::LOG_VIOLATION,
                    format!("{name} fails on the logs: {}{first}.", words::counts(rule, tally)),
                );
                diagnostic.related =
                    rows(db, monitored, &tally.examples, |fault| words::fault(rule, fault));
                diagnostic
            }
            Standing::Unsure if !faulted.contains(&Some(declared.span)) => at(
                codes::UNCHECKED_ON_LOGS,
                format!("{name} {}", words::doubt(rule, tally, monitored)),
            ),
            _ => continue,
        };
        let examples =
            words::examples_json(monitored, &tally.examples, |fault| words::fault(rule, fault));
        let data = json!({ "invariant": declared.name, "checked": tally.checked, "violated": tally.violated, "examples": examples });
        out.push(diagnostic.with_data(data).in_declaration(declared.span));
    }
}

fn nonconformance(
    db: &dyn Db,
    scope: &Scope<'_>,
    watched: &Watched<'_>,
    monitored: &Monitored,
) -> Option<Diagnostic> {
    let (source, findings) = (scope.machines[watched.system?].source?, &monitored.findings);
    let describe = |departure: &_| words::departure(&source.text.model, departure);
    let first = findings.departures.first()?;
    let message = format!(
        "{}\nThe first is at {}.",
        words::conformance(monitored),
        words::example(monitored, first, &describe(&first.what))
    );
    let mut diagnostic = Diagnostic::new(codes::NONCONFORMING_LOG, watched.anchor, message);
    diagnostic.related = rows(db, monitored, &findings.departures, describe);
    for &transition in first.what.transitions.iter().take(2) {
        diagnostic =
            diagnostic.with_related(source.transition(transition), "what the machine does instead");
    }
    let examples = words::examples_json(monitored, &findings.departures, describe);
    Some(
        diagnostic
            .with_data(json!({ "nonconforming": findings.nonconforming, "examples": examples })),
    )
}

/// What the logs say of the rule that starts at an offset, once they have been read.
pub fn log_counts(db: &dyn Db, scope: &Scope<'_>, start: usize, jobs: &mut Jobs) -> Option<String> {
    watched(db, scope).iter().find_map(|watched| {
        let index = watched.rules.iter().position(|declared| declared.span.start() == start)?;
        let monitored = watched.monitored(db, scope, jobs)?.as_ref().ok()?;
        Some(words::counts(watched.rules[index].rule, &monitored.findings.tallies[index]))
    })
}

pub fn log_lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let (scope, mut lenses) = (Scope::of(db, file), Vec::new());
    for watched in watched(db, &scope) {
        let Some(Ok(monitored)) = watched.monitored(db, &scope, jobs) else { continue };
        let mut title = words::size(monitored.sessions, monitored.steps);
        if scope.whole_machine(watched.system).is_some() {
            title += &format!("; {} nonconforming", monitored.findings.nonconforming);
        }
        lenses.push(Lens { span: watched.anchor.span, title, action: None });
        lenses.extend(suggestions::lenses(db, &scope, &watched, jobs));
        lenses.extend(watched.rules.iter().zip(&monitored.findings.tallies).map(
            |(declared, tally)| Lens {
                span: Span::empty(declared.span.start()).cover(declared.name_span),
                title: format!("Logs: {}", words::counts(declared.rule, tally)),
                action: None,
            },
        ));
    }
    lenses
}
