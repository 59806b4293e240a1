//! Mistakes between declarations: imports, repeated names, and names that are not there.

use rustc_hash::FxHashMap;
use tacit_engine::{
    Action, Db, Diagnostic, Location, Severity, Span, TextEdit, codes as shared, names, wording,
};

use crate::codes;
use crate::model::{Claim, Mention, Pattern, Role, Rule};
use crate::queries::{Resolution, Scope, Unknown, unknown};
use crate::syntax::{Named, Placed, Subject};

/// How many machines a declaration with no `for` is offered.
const MAX_MACHINES_OFFERED: usize = 8;

pub(super) fn check(db: &dyn Db, scope: &Scope<'_>, out: &mut Vec<Diagnostic>) {
    let (file, spec) = (scope.file(), scope.spec());
    out.extend(spec.imports.iter().filter_map(|import| import_problem(db, scope, import)));
    repeated_machines(scope, out);

    let invariants = spec.invariants.iter().map(|it| (it.origin, &it.subject));
    let deadlines = spec.deadlines.iter().map(|it| (it.origin, &it.subject));
    check_subjects(scope, "an invariant or deadline", invariants.chain(deadlines), out);
    check_subjects(scope, "a user", spec.users.iter().map(|it| (it.origin, &it.subject)), out);
    check_subjects(scope, "a log", spec.logs.iter().map(|it| (it.origin, &it.subject)), out);

    let mut check_mentions =
        |subject, mentions: &mut dyn Iterator<Item = Mention<'_>>, spans: &[Span]| {
            let resolution = scope.resolve(subject);
            if let Some(source) = scope.source(resolution).filter(|source| source.text.is_whole) {
                let unknown = unknown(&source.text.model, mentions);
                out.extend(
                    unknown
                        .iter()
                        .map(|it| unknown_name(scope, resolution, it, file.at(spans[it.index]))),
                );
            }
        };
    for deadline in &spec.deadlines {
        let spans: Vec<_> = deadline.mentions.iter().map(|&span| deadline.place(span)).collect();
        if let Some(Rule { claim: Claim::Deadline(model), .. }) = &deadline.rule {
            check_mentions(&deadline.subject, &mut model.mentions(), &spans);
        }
    }
    for user in &spec.users {
        let (patterns, spans): (Vec<_>, Vec<_>) = (user.mentions.iter())
            .map(|(role, name)| ((*role, Pattern::Name(name.text.clone())), user.place(name.span)))
            .unzip();
        let mut mentions = patterns.iter().map(|(role, pattern)| Mention {
            pattern,
            role: *role,
            is_exclusion: false,
        });
        check_mentions(&user.subject, &mut mentions, &spans);
    }
}

fn import_problem(db: &dyn Db, scope: &Scope<'_>, import: &Placed<Named>) -> Option<Diagnostic> {
    let location = scope.file().at(import.place((**import).span));
    let target = scope.file().resolve(db, &import.text);
    if crate::is_dot(db, target) {
        let advice = format!("Write `machine Name from {}`.", names::quote(&import.text));
        let message = format!("only a spec can be imported, and this is a DOT file\n{advice}");
        return Some(Diagnostic::new(shared::BROKEN_IMPORT, location, message));
    }
    shared::unusable_import(db, location, target).or_else(|| {
        let cause = first_error(db, &Scope::of(db, target), scope)?;
        Some(shared::broken_import(db, location, &cause))
    })
}

/// The first mistake in what an import brings in. Its invariants are not among that.
fn first_error(db: &dyn Db, imported: &Scope<'_>, importer: &Scope<'_>) -> Option<Diagnostic> {
    let mut specs = imported.specs.iter().filter(|(file, _)| *file != importer.file());
    let in_text = specs.find_map(|&(file, spec)| {
        let unusable = |import: &Placed<Named>| {
            shared::unusable_import(db, file.at(import.span), file.resolve(db, &import.text))
        };
        let problem = spec.problems.first().map(|problem| problem.diagnostic(file, 0));
        problem.or_else(|| spec.imports.iter().find_map(unusable))
    });
    let mut machines = imported.machines.iter().filter(|it| it.file != importer.file());
    in_text.or_else(|| machines.find_map(|machine| super::machines::dot_problem(db, machine)))
}

fn repeated_machines(scope: &Scope<'_>, out: &mut Vec<Diagnostic>) {
    for (index, machine) in scope.machines.iter().enumerate() {
        let Some(first) = scope.find(machine.name()).filter(|&first| first != index) else {
            continue;
        };
        let (first, again) = (scope.machines[first].name_location(), machine.name_location());
        let duplicate = |at, other| shared::duplicate_name("a machine", machine.name(), at, other);
        // It is shown in this file, whichever of the two are imported.
        out.extend(match (first.file == scope.file(), again.file == scope.file()) {
            (_, true) => Some(duplicate(again, first)),
            (true, false) => Some(duplicate(first, again)),
            (false, false) => scope.spec().imports.last().map(|import| {
                duplicate(scope.file().at(import.span), first).with_related(again, "and again here")
            }),
        });
    }
}

fn check_subjects<'a>(
    scope: &Scope<'_>,
    kind: &str,
    subjects: impl Iterator<Item = (usize, &'a Subject)>,
    out: &mut Vec<Diagnostic>,
) {
    let mut first_uses =
        FxHashMap::with_capacity_and_hasher(subjects.size_hint().0, Default::default());
    for (origin, subject) in subjects {
        let at = |name: &Named| scope.file().at(name.span.shifted(origin));
        let (name, location) = (&*subject.name.text, at(&subject.name));
        let first = *first_uses.entry(name).or_insert(location);
        if first != location {
            out.push(shared::duplicate_name(kind, name, location, first));
        }
        match (scope.resolve(subject), &subject.machine) {
            (Resolution::Ambiguous, _) => out.push(ambiguous_machine(scope, location)),
            (Resolution::Unknown, Some(machine)) => {
                let problem =
                    format!("there is no machine called {}", wording::name(&machine.text));
                let nearest =
                    names::nearest(&machine.text, scope.machines.iter().map(|it| it.name()));
                out.push(shared::unknown_name(at(machine), &problem, nearest));
            }
            _ => {}
        }
    }
}

fn ambiguous_machine(scope: &Scope<'_>, name: Location) -> Diagnostic {
    let machines = || scope.machines.iter().map(|machine| names::spell(machine.name()));
    let choices = wording::list(machines().map(|machine| format!("`for {machine}`")), "or");
    let message = format!(
        "there are several machines, and this does not say which it is for\nAdd {choices}."
    );
    let mut diagnostic = Diagnostic::new(codes::AMBIGUOUS_MACHINE, name, message);
    diagnostic.fixes.extend(machines().take(MAX_MACHINES_OFFERED).map(|machine| {
        let edit = TextEdit::insert(name.span.end(), format!(" for {machine}"));
        Action::fix(format!("Add `for {machine}`"), name.file, [edit])
    }));
    diagnostic
}

pub(super) fn unknown_name(
    scope: &Scope<'_>,
    resolution: Resolution,
    Unknown { pattern, role, is_exclusion, nearest, .. }: &Unknown,
    location: Location,
) -> Diagnostic {
    let machine = match resolution {
        Resolution::Machine(index) => wording::name(scope.machines[index].name()),
        _ => "the machine".to_owned(),
    };
    let role = if *role == Role::Input { "input" } else { "output" };
    let effect = if *is_exclusion { ", so this excludes nothing" } else { "" };
    if let Pattern::Containing(text) = pattern {
        let message = format!("no {role} of {machine} contains {}{effect}", names::quote(text));
        return Diagnostic::new(codes::UNMATCHED_PATTERN, location, message);
    }
    let problem = format!("{machine} has no {role} `{pattern}`{effect}");
    let severity = if *is_exclusion { Severity::Warning } else { Severity::Error };
    shared::unknown_name(location, &problem, nearest.as_deref()).with_severity(severity)
}
