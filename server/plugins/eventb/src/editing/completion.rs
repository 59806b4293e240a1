//! What can be written at a cursor.

use indexmap::IndexSet;
use tacit_engine::ide::{self, Completion, Completions, Look, keywords};
use tacit_engine::{Db, File, Span, names};

use super::model_names::{event, machine, model, role_in_words};
use super::table::{EVENT, FIELD, PROCESS, Reader, SET, Slot, table_of};
use crate::analysis::runs::{Stage, next_events};
use crate::model::Role;
use crate::syntax::scenario::{Suite, scenario_file_with, spell_event};
use crate::syntax::{EVENT_B, RODIN, SCENARIO};

/// A few milliseconds. The events that have not been tried by then keep the order of the machine.
const OUTLOOK_BUDGET: u64 = 500_000;
/// How many of the ways to the cursor are followed.
const MAX_WAYS: usize = 16;

const DECLARATIONS: [[&str; 3]; 7] = [
    ["scenario", "Events in order", "${1:Name} = ${2:input} -> ${3:output}"],
    ["model", "The machine that the scenarios run on", "model ${2:Machine} from \"$1\""],
    ["size", "How many elements a carrier set has", "size ${1:SET} = ${2:3}"],
    ["integers", "The values tried for an integer that nothing bounds", "integers ${1:-1}..${2:3}"],
    ["inputs", "The events that a test starts", "inputs $1"],
    ["outputs", "The events that a test checks", "outputs $1"],
    ["type", "The Java class of a carrier set", "type ${1:SET} = ${2:Integer}"],
];

fn items<'a>(all: impl Iterator<Item = &'a str>, look: Look, detail: &str) -> Vec<Completion> {
    all.map(|name| Completion::new(name, look, detail)).collect()
}

pub(super) fn completions(db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
    let (typed, mut reader) =
        (ide::typed_at(db, file, offset, SCENARIO.comment_markers)?, Reader::default());
    reader.read(file.text(db), typed.start(), |_, _, _| {});
    let system = || machine(db, file).map(|(_, _, system)| system);
    let items = match reader.expects {
        None => Completion::snippets(&DECLARATIONS).collect(),
        Some(Slot::Path) => ide::paths(db, file, typed, |path| {
            EVENT_B.has_extension_of(path)
                || RODIN.has_extension_of(path)
                || path.extension().is_some_and(|it| it == "zip")
        }),
        Some(Slot::Machine) => {
            items(model(db, file)?.project.machines.iter().map(|it| &*it.name), Look::Namespace, "")
        }
        Some(Slot::Set) => items(system()?.carriers.iter().map(|it| &*it.name), SET.look, ""),
        Some(Slot::Listed) => system()?
            .events
            .iter()
            .map(|it| Completion::new(spell_event(&it.name), EVENT.look, ""))
            .collect(),
        Some(slot @ (Slot::Chosen | Slot::Asserted)) => {
            let system = system()?;
            let owner = event(system, reader.last_step?.text).filter(|_| slot == Slot::Chosen);
            let mut all = items(
                owner.iter().flat_map(|it| &it.parameters).map(|it| system.name_of(it)),
                FIELD.look,
                "parameter",
            );
            all.extend(items(
                system.own_variables().iter().map(|it| &*it.name),
                FIELD.look,
                "variable",
            ));
            all
        }
        Some(Slot::Value) if reader.last_step.is_some() => {
            let system = system()?;
            items(
                system.symbols[..system.constant_count].iter().map(|it| &*it.name),
                Look::Constant,
                "constant",
            )
        }
        Some(Slot::Step) => {
            let others = table_of(db, file)
                .sections
                .iter()
                .filter(|it| !is_being_written(it.span, file.text(db), typed));
            let processes =
                others.map(|it| Completion::new(names::spell(&it.name), PROCESS.look, "process"));
            events(db, file, typed, reader.open_groups)
                .unwrap_or_default()
                .into_iter()
                .chain(processes)
                .chain(keywords(["SKIP"]))
                .collect()
        }
        Some(_) => Vec::new(),
    };
    Some(Completions { span: typed, items })
}

fn is_being_written(definition: Span, text: &str, typed: Span) -> bool {
    definition.start() <= typed.start()
        && text[definition.end().min(typed.start())..typed.start()].trim().is_empty()
}

/// Those that can come next are first. Among equals, those that fit a unit of input and output are,
/// and then those that have not come yet.
fn events(db: &dyn Db, file: File, typed: Span, open_groups: usize) -> Option<Vec<Completion>> {
    let (text, (loaded, machine, system)) = (file.text(db), machine(db, file)?);
    // The definition is ended at the cursor with any event, and the paths that reach that one are read off.
    let end = table_of(db, file)
        .sections
        .iter()
        .find(|it| is_being_written(it.span, text, typed))?
        .span
        .end()
        .max(typed.end());
    let probe = format!(
        "{}{}{}\n{}",
        &text[..typed.start()],
        spell_event(&system.events.first()?.name),
        ")".repeat(open_groups),
        &text[end..]
    );
    let suite = Suite::new(
        file,
        &scenario_file_with(file, &probe),
        machine.system.as_ref().ok()?,
        &loaded.project.bounds,
    );
    let is_cursor = |step: &usize| suite.mentions[*step].name.span.start() == typed.start();
    let paths = suite.scenarios.iter().flat_map(|scenario| &scenario.paths);
    let ways: IndexSet<_> =
        paths.filter_map(|path| Some(&path[..path.iter().position(is_cursor)?])).collect();
    let ways: Vec<_> = ways.into_iter().take(MAX_WAYS).map(<[_]>::to_vec).collect();

    let is_enabled = next_events(Stage { budget: OUTLOOK_BUDGET, ..suite.stage(db, file) }, &ways);
    let taken: Vec<_> =
        ways.first().into_iter().flatten().map(|&step| suite.steps[step].event).collect();
    let wants_input = taken.last().is_none_or(|&last| suite.roles[last] == Role::Output);
    let mut order: Vec<_> = (0..system.events.len()).collect();
    order.sort_by_key(|event| {
        (
            !is_enabled[*event],
            (suite.roles[*event] == Role::Input) != wants_input,
            taken.contains(event),
        )
    });
    let item = |event: usize| {
        let detail = format!(
            "{}{}",
            role_in_words(suite.roles[event]),
            if is_enabled[event] { ", possible here" } else { "" }
        );
        Completion::new(spell_event(&system.events[event].name), EVENT.look, detail)
    };
    Some(order.into_iter().map(item).collect())
}
