//! Whether a rename leaves specs and DOT machines as they were but for the name.

use tacit_engine::ide::{Renaming, Scope};
use tacit_engine::{Db, codes, wording};

use super::kindred;
use super::kinds::{INPUT, MACHINE, OUTPUT, STATE};
use super::table::table_of;
use crate::is_dot;
use crate::model::{Claim, Machine, Pattern, Role};
use crate::queries::{self, Resolution};
use crate::syntax::{MachineBody, dot, spec};

pub(super) fn objection(db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
    let file = renaming.file;
    if !is_dot(db, file) {
        if let Some(pattern) = pattern_between(db, renaming) {
            return Some(format!(
                "`{pattern}` in `{}` matches only one of the two names. Change it first.",
                file.name(db)
            ));
        }
        return clash_of_machines(db, renaming).or_else(|| unknown_source(db, renaming));
    }
    let before = dot::dot_file(db, file);
    if before.problems.iter().any(|problem| problem.code == codes::SYNTAX) {
        return Some(format!(
            "`{}` has a syntax error, where a name could be missed. Fix that first.",
            file.name(db)
        ));
    }
    let before = &before.machine.as_ref()?.model;
    let after = dot::read(&renaming.new_text(db)).machine;
    after
        .is_none_or(|after| !is_renamed(before, &after.model, renaming))
        .then(|| renaming.unfaithful(db))
}

/// In any spec that sees the file.
fn clash_of_machines(
    db: &dyn Db,
    &Renaming { file, kind, old, new, importers, .. }: &Renaming<'_>,
) -> Option<String> {
    let mut scopes = importers
        .iter()
        .chain([&file])
        .filter(|_| *kind == MACHINE && new != old)
        .map(|&it| queries::Scope::of(db, it));
    let scope = scopes
        .find(|scope| scope.specs.iter().any(|it| it.0 == file) && scope.find(new).is_some())?;
    Some(format!(
        "There is already a machine called {} in what `{}` sees.",
        wording::name(new),
        scope.file().name(db)
    ))
}

/// A DOT file has a table of names only if it is called so.
fn unknown_source(
    db: &dyn Db,
    &Renaming { file, kind, scopes, .. }: &Renaming<'_>,
) -> Option<String> {
    let scope = queries::Scope::of(db, file);
    scopes.iter().filter(|_| [&STATE, &INPUT, &OUTPUT].contains(&kind)).find_map(|&number| {
        let Resolution::Machine(index) =
            scope.resolve(&kindred::subject(db, Scope { file, number }))
        else {
            return None;
        };
        let machine = &scope.machines[index];
        let MachineBody::From(path) = &machine.declaration.body else { return None };
        (!is_dot(db, machine.file.resolve(db, &path.text)))
            .then(|| format!("`{}` is edited only if its name ends in `.dot`.", path.text))
    })
}

/// One that tells the new name from the old, so that a rename would change its meaning.
fn pattern_between<'db>(
    db: &'db dyn Db,
    &Renaming { file, scopes, kind, old, new, .. }: &Renaming<'_>,
) -> Option<&'db Pattern> {
    let (spec, role) = (
        spec(db, file),
        [(&INPUT, Role::Input), (&OUTPUT, Role::Output)].into_iter().find(|it| it.0 == kind)?.1,
    );
    let rules = spec
        .invariants
        .iter()
        .map(|it| (it.span, &it.rule))
        .chain(spec.deadlines.iter().map(|it| (it.span, &it.rule)));
    let own = rules
        .filter(|(span, _)| scopes.contains(&table_of(db, file).declaration_at(span.start()).1));
    let mentions = own.flat_map(|(_, rule)| rule).flat_map(|rule| match &rule.claim {
        Claim::Invariant(it) => Vec::from_iter(it.mentions()),
        Claim::Deadline(it) => Vec::from_iter(it.mentions()),
    });
    let mut patterns = mentions.filter(|it| it.role == role).map(|it| it.pattern);
    patterns.find(|it| matches!(it, Pattern::Containing(_)) && it.matches(old) != it.matches(new))
}

fn is_renamed(before: &Machine, after: &Machine, renaming: &Renaming<'_>) -> bool {
    let namespaces = [
        (&before.states, &after.states, &STATE),
        (&before.inputs, &after.inputs, &INPUT),
        (&before.outputs, &after.outputs, &OUTPUT),
    ];
    (before.initial, &before.labels, &before.transitions)
        == (after.initial, &after.labels, &after.transitions)
        && namespaces.iter().all(|(old, new, kind)| {
            old.iter().map(|name| renaming.of(name, kind, 0)).eq(new.iter())
        })
}
