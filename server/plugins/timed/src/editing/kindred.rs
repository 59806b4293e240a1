//! Which declarations, in which files, speak of the same machine.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tacit_engine::ide::{self, NameKind};
use tacit_engine::{Db, File};

use super::kinds::{INPUT, MACHINE, OUTPUT, STATE, USER_STATE};
use super::table::table_of;
use crate::is_dot;
use crate::queries::{Resolution, Scope};
use crate::syntax::{MachineBody, Named, Subject};

/// What a scope's names belong to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home<'db> {
    Declaration(File, &'db str),
    Dot(File),
    /// That of a spec with no machine.
    Logs(File),
}

pub(super) fn subject(db: &dyn Db, ide::Scope { file, number }: ide::Scope) -> Subject {
    let name = table_of(db, file).subjects[number as usize].clone();
    Subject { machine: name.map(|text| Named { text, ..Named::default() }), ..Subject::default() }
}

pub(super) fn kindred(
    db: &dyn Db,
    start: ide::Scope,
    kind: &NameKind,
    importers: &[File],
) -> Vec<ide::Scope> {
    if ![&MACHINE, &STATE, &INPUT, &OUTPUT].contains(&kind) {
        // The names of rules, users and logs are the file's, whichever machine they are for.
        let numbers = if *kind == USER_STATE {
            0..0
        } else {
            0..table_of(db, start.file).subjects.len() as u32
        };
        return numbers.map(|number| ide::Scope { number, ..start }).chain([start]).collect();
    }
    let (mut homes, mut members) =
        (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    let mut link = |scope, home| {
        homes.entry(scope).or_default().push(home);
        members.entry(home).or_default().push(scope);
    };
    for &root in IndexSet::<&File>::from_iter([&start.file].into_iter().chain(importers))
        .iter()
        .filter(|root| !is_dot(db, ***root))
    {
        let outer = Scope::of(db, *root);
        for &(file, _) in &outer.specs {
            let inner = Scope::of(db, file);
            for scope in (0..table_of(db, file).subjects.len() as u32)
                .map(|number| ide::Scope { file, number })
            {
                // A file with no machine takes that of the one that imports it.
                let (subject, seen_from) =
                    (subject(db, scope), if inner.machines.is_empty() { &outer } else { &inner });
                let machine = match seen_from.resolve(&subject) {
                    Resolution::Machine(index) => &seen_from.machines[index],
                    Resolution::NoMachine => {
                        link(scope, Home::Logs(*root));
                        continue;
                    }
                    _ => continue,
                };
                match &machine.declaration.body {
                    MachineBody::From(path) if *kind != MACHINE => {
                        let file = machine.file.resolve(db, &path.text);
                        link(scope, Home::Dot(file));
                        is_dot(db, file)
                            .then(|| link(ide::Scope { file, number: 0 }, Home::Dot(file)));
                    }
                    _ => link(scope, Home::Declaration(machine.file, machine.name())),
                }
            }
        }
    }
    let (mut found, mut next) = (IndexSet::from([start]), 0);
    while let Some(scope) = found.get_index(next) {
        let others =
            homes.remove(scope).into_iter().flatten().filter_map(|home| members.remove(&home));
        found.extend(others.flatten());
        next += 1;
    }
    found.into_iter().collect()
}
