//! What the engine's editing features need to know of specs and DOT machines.

mod completion;
mod hints;
mod hover;
mod kindred;
mod kinds;
mod stretch;
mod table;

use tacit_engine::ide::{
    Completions, Editing, Hover, Look, NameKind, Renaming, Scope, Support, Symbols, format_tree,
};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Language, Location, Span, names, wording};
use tree_sitter::Node;

use self::kinds::{INPUT, MACHINE, OUTPUT, STATE};
use self::table::table_of;
use crate::model::{Claim, Machine, Pattern, Role};
use crate::syntax::{DOT, GRAMMAR, TFSM, dot, spec};
use crate::{Timed, is_dot, queries};

/// Those that could be taken for themselves where a name stands.
const KEYWORDS: &str =
    "import machine invariant deadline user log initial inputs outputs weight not";

static IMPORTING: [&Language; 1] = [&TFSM];

impl Editing for Timed {
    fn languages(&self) -> Vec<(&'static Language, Support)> {
        vec![(&TFSM, Support::Formatting), (&DOT, Support::Names)]
    }

    fn symbols<'db>(&self, db: &'db dyn Db, file: File) -> &'db Symbols {
        &table_of(db, file).symbols
    }

    fn importing_languages(&self) -> &'static [&'static Language] {
        &IMPORTING
    }

    fn kindred(
        &self,
        db: &dyn Db,
        scope: Scope,
        kind: &NameKind,
        importers: &[File],
    ) -> Vec<Scope> {
        kindred::kindred(db, scope, kind, importers)
    }

    fn spell(&self, db: &dyn Db, place: Location, kind: &NameKind, name: &str) -> String {
        match is_dot(db, place.file) {
            true if *kind == STATE => dot::spell(name),
            true => name.to_owned(),
            false if KEYWORDS.split(' ').any(|keyword| keyword == name) => names::quote(name),
            false => names::spell(name).into_owned(),
        }
    }

    fn objection(&self, db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
        let Renaming { file, kind, old, new, .. } = *renaming;
        if !is_dot(db, file) {
            if let Some(pattern) = pattern_between(db, renaming) {
                return Some(format!(
                    "`{pattern}` in `{}` matches only one of the two names. Change it first.",
                    file.name(db)
                ));
            }
            let is_taken =
                *kind == MACHINE && new != old && queries::Scope::of(db, file).find(new).is_some();
            return is_taken
                .then(|| format!("There is already a machine called {}.", wording::name(new)));
        }
        let before = &dot::dot_file(db, file).machine.as_ref()?.model;
        let after = dot::read(&renaming.new_text(db)).machine;
        after
            .is_none_or(|after| !is_renamed(before, &after.model, renaming))
            .then(|| renaming.unfaithful(db))
    }

    fn colours(&self, db: &dyn Db, file: File) -> Vec<(Span, Look)> {
        table::colours(db, file)
    }

    fn completions(&self, db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
        completion::completions(db, file, offset)
    }

    fn hints(&self, db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
        hints::hints(db, file, span, jobs)
    }

    fn hover(&self, db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
        hover::hover(db, file, offset, jobs)
    }

    fn formatted(&self, db: &dyn Db, file: File) -> Option<String> {
        let statements = [
            "import",
            "invariant",
            "deadline",
            "log",
            "machine",
            "user",
            "inputs",
            "outputs",
            "transition",
            "move",
            "mapping",
        ];
        format_tree(&GRAMMAR.tree(db, file), file.text(db), &statements, has_space)
    }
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

/// Slashes are tight in a rule's steps, and spaced in a block's lines.
fn has_space([left, right]: [Node<'_>; 2], statement: &str) -> bool {
    let is_in_rule = matches!(statement, "invariant" | "deadline");
    match (left.kind(), right.kind()) {
        ("[" | "~" | ".", _) | (_, "]" | "," | ":" | "%" | ".") | ("{", "}") => false,
        ("/" | "{", _) | (_, "/" | "}") => !is_in_rule,
        _ => true,
    }
}

#[cfg(test)]
mod tests;
