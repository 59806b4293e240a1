//! A first spec for a DOT machine.

use std::path::Path;

use tacit_engine::jobs::Jobs;
use tacit_engine::names::quote;
use tacit_engine::{Action, ActionKind, Change, Db, File, ReadError, wording};

use super::naming::identifier;
use super::{Namer, percent};
use crate::analysis::mining::Mined;
use crate::model::Machine;
use crate::queries::{DEFAULT_REQUEST, MachineSource, Target};
use crate::syntax::dot::dot_file;

/// A name for what a file holds.
pub fn block_name(path: &Path, otherwise: &str) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = identifier(
        &Path::new(name.trim_end_matches(".gz")).file_stem().unwrap_or_default().to_string_lossy(),
    );
    stem.map_or(otherwise.to_owned(), |stem| stem[..1].to_uppercase() + &stem[1..])
}

pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// `path` is the DOT file's, as the spec is to write it.
pub fn new_spec(path: &Path, machine: &Machine, mined: Option<&Mined>) -> String {
    let (name, path) = (block_name(path, "Machine"), quote(&portable(path)));
    let counts = [
        (machine.states.count(), "state"),
        (machine.transitions.len(), "transition"),
        (machine.inputs.count(), "input"),
        (machine.outputs.count(), "output"),
    ];
    let counts = wording::list(counts.map(|(count, noun)| wording::count(count, noun)), "and");
    let mut text = format!("# {counts}.\nmachine {name} from {path}\n");

    let suggestions = mined.map_or(&[][..], |mined| &mined.suggestions);
    if let Some(last) = suggestions.last() {
        text += &format!(
            "\n# Mined from the machine, best first. They cover {} of what a uniform user does.\n\
             # They say what the machine does, which may not be what it should: read them.\n",
            percent(last.coverage)
        );
    }
    let mut namer = Namer::default();
    text.extend(suggestions.iter().map(|it| namer.declare(&it.invariant) + "\n"));
    text
}

/// Offered in a DOT machine that has no spec of its name beside it.
pub fn create_spec(db: &dyn Db, dot: File, jobs: &mut Jobs) -> Option<Action> {
    let path = dot.path(db).with_extension("tfsm");
    let spec = db.file(&path);
    if !dot_file(db, dot).looks_like_machine || spec.read_error(db) != Some(&ReadError::Missing) {
        return None;
    }
    let machine = &MachineSource::of_dot(db, dot).filter(|source| source.text.is_whole)?.text.model;
    let mining = Target::bare(db, dot, machine).mine(db, DEFAULT_REQUEST, jobs)?;
    let text = new_spec(Path::new(&dot.name(db)), machine, mining.as_ref().ok());
    let title = format!("Create {} with invariants mined from this machine", spec.name(db));
    Some(Action::new(ActionKind::Refactor, title, Change::Create { path, text }))
}
