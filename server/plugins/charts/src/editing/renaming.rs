//! Whether a rename leaves charts, `forbid` blocks and imports as they were but for the name.

use rustc_hash::FxHashSet;
use tacit_engine::ide::{Renaming, Scope};
use tacit_engine::{Db, TextEdit, owners, wording};

use super::{diagrams_around, messages};
use crate::model::{Expected, Message};
use crate::queries::{importing_nodes, pick, target};
use crate::syntax::table::{CHART, MESSAGE, PARTICIPANT, scope_of};
use crate::syntax::{Diagram, Notation, chart_file, chart_file_with, is_z120_name};

/// With those that its `forbid` blocks expect.
fn all_messages(diagram: &Diagram) -> impl Iterator<Item = &Message> {
    let expected = diagram.forbids.iter().flat_map(|forbid| &forbid.pattern);
    messages(diagram).iter().chain(
        expected.filter_map(|it| {
            if let Expected::Message(message, _) = it { Some(message) } else { None }
        }),
    )
}

pub(super) fn objection(db: &dyn Db, renaming: &Renaming<'_>) -> Option<String> {
    let Renaming { file, kind, old, new, edits, scopes, .. } = *renaming;
    let (before, after) = (chart_file(db, file), chart_file_with(db, file, &renaming.new_text(db)));
    let is_z120 = before.diagrams.iter().any(|it| it.notation == Notation::Z120);
    let mut in_scope = before
        .diagrams
        .iter()
        .enumerate()
        .filter(|(index, it)| scopes.contains(&scope_of(*index, it)));
    let is_hidden = *kind == PARTICIPANT
        && in_scope.any(|(_, it)| {
            it.mentions.out_of_reach.iter().any(|name| [old, new].contains(&&**name))
        });
    // PlantUML takes quotes on only one side of `as`.
    let is_twice_quoted = |edit: &TextEdit| {
        let (before, after) =
            (&file.text(db)[..edit.span.start()], &file.text(db)[edit.span.end()..]);
        edit.text.starts_with('"')
            && (before.trim_end().strip_suffix("as").is_some_and(|it| it.trim_end().ends_with('"'))
                || after
                    .trim_start()
                    .strip_prefix("as")
                    .is_some_and(|it| it.trim_start().starts_with('"')))
    };
    let is_plantuml = before.diagrams.iter().any(|it| it.notation == Notation::PlantUml);
    let is_faithful = !is_hidden
        && (!is_plantuml || !edits.iter().any(is_twice_quoted))
        && (!is_z120 || edits.is_empty() || is_z120_name(new))
        && after.diagnostics.len() <= before.diagnostics.len()
        && after.diagrams.len() == before.diagrams.len()
        && has_same_messages(db, renaming, before.diagrams.iter().zip(&after.diagrams));
    (!is_faithful).then(|| renaming.unfaithful(db)).or_else(|| changed_import(db, renaming))
}

fn has_same_messages<'a>(
    db: &dyn Db,
    renaming: &Renaming<'_>,
    diagrams: impl Iterator<Item = (&'a Diagram, &'a Diagram)>,
) -> bool {
    let Renaming { file, kind, old, new, scopes, .. } = *renaming;
    let around = || {
        scopes
            .iter()
            .filter(|_| *kind == MESSAGE)
            .flat_map(|&number| diagrams_around(db, Scope { file, number }))
    };
    // Z.120 writes the parameters of a message apart from its name, but both make its label.
    let in_z120 =
        around().filter(|it| it.notation == Notation::Z120).flat_map(messages).map(|it| &*it.label);
    let mut labels: FxHashSet<_> = in_z120
        .filter(|it| it.strip_prefix(old).is_some_and(|rest| rest.starts_with('(')))
        .collect();
    labels.extend((*kind == MESSAGE).then_some(old));
    let taken: FxHashSet<_> = around().flat_map(all_messages).map(|it| &*it.label).collect();
    if new != old && labels.iter().any(|label| taken.contains(&*label.replacen(old, new, 1))) {
        return false;
    }

    // A line with two heads goes from the name that sorts first, and Z.120 may reorder.
    let sorted = |all: &mut dyn Iterator<Item = (&str, &str, String)>| {
        let mut all =
            Vec::from_iter(all.map(|(from, to, label)| {
                (from.min(to).to_owned(), from.max(to).to_owned(), label)
            }));
        all.sort_unstable();
        all
    };
    diagrams.enumerate().all(|(index, (before, after))| {
        let scope = scope_of(index, before);
        let label = |label: &str| {
            if scopes.contains(&scope) && labels.contains(label) {
                label.replacen(old, new, 1)
            } else {
                label.to_owned()
            }
        };
        let mut expected = all_messages(before).map(|it| {
            (
                renaming.of(&it.from, &PARTICIPANT, scope),
                renaming.of(&it.to, &PARTICIPANT, scope),
                label(&it.label),
            )
        });
        sorted(&mut expected)
            == sorted(&mut all_messages(after).map(|it| (&*it.from, &*it.to, it.label.to_string())))
    })
}

/// A graph may pick one of a file's diagrams by its name.
fn changed_import(
    db: &dyn Db,
    &Renaming { file, kind, old, new, .. }: &Renaming<'_>,
) -> Option<String> {
    if *kind != CHART || new == old {
        return None;
    }
    let picked = |graph, name, path| pick(db, graph, name, path).ok();
    if importing_nodes(db, file).any(|(node, path)| {
        *node.name.text == *old && picked(file, old, path) != picked(file, new, path)
    }) {
        return Some(format!(
            "The name picks a diagram from its file. End the path with `#{old}` first."
        ));
    }
    let picks_by_name = |&&graph: &&_| {
        importing_nodes(db, graph).any(|(node, path)| {
            let (source, fragment) = target(db, graph, path);
            let name = fragment.unwrap_or(&node.name.text);
            source == file
                && (name == new
                    || name == old
                        && (fragment.is_some()
                            || picked(graph, old, path) != picked(graph, "", path)))
        })
    };
    let graph = owners(db, file).iter().find(picks_by_name)?;
    Some(format!(
        "`{}` picks a diagram from this file as {} or {}. End its path with a number, such as `#1`, first.",
        graph.name(db),
        wording::name(old),
        wording::name(new)
    ))
}
