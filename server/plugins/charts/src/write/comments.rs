//! `allow` comments and `forbid` blocks.

use tacit_engine::{Action, Db, Diagnostic, TextEdit, names};

use super::layout::{above, before_closer, is_first_on_line, margin_at};
use crate::model::{Expected, Message, Side, Step};
use crate::queries::DrawnSystem;
use crate::syntax::{Notation, chart_file};

/// `None` if the text would end the comment, or mean something in it.
fn comment(notation: Notation, text: &str) -> Option<String> {
    let each_line =
        |marker| Vec::from_iter(text.lines().map(|line| format!("{marker} {line}"))).join("\n");
    match notation {
        Notation::Hmsc | Notation::Mscgen => Some(each_line("#")),
        Notation::Mermaid => (!text.contains("%%{")).then(|| each_line("%%")),
        Notation::PlantUml => Some(each_line("'")),
        Notation::Z120 => (!text.contains("*/")).then(|| format!("/* {text} */")),
        Notation::Ltsa => (!text.contains("--")).then(|| format!("<!-- {text} -->")),
    }
}

pub fn allow(db: &dyn Db, found: &Diagnostic) -> Option<Action> {
    let (file, offset) = (found.location.file, found.location.span.start());
    let (text, diagrams) = (file.text(db), &chart_file(db, file).diagrams);
    // Only a document mixes notations, and its diagrams are in order.
    let index = diagrams.partition_point(|diagram| diagram.span.end() < offset);
    let notation = diagrams.get(index).or(diagrams.last())?.notation;
    let comment = comment(notation, &format!("tacit: allow({})", found.code))?;
    let tag = (notation == Notation::Ltsa).then(|| text[..=offset].rfind('<')).flatten();
    let edit = match tag.filter(|&tag| !is_first_on_line(text, tag)) {
        Some(tag) => TextEdit::insert(tag, comment),
        None => above(text, offset, margin_at(text, offset), &comment),
    };
    Some(Action::fix(format!("Allow this: silence `{}` here", found.code), file, [edit]))
}

/// `None` if the system has this very block already.
pub fn forbid(db: &dyn Db, system: &DrawnSystem<'_>, witness: &[Step]) -> Option<Action> {
    let lines = witness.iter().map(|step| (system.model.message(step.site), step.side));
    let pattern = lines
        .clone()
        .map(|(it, side)| Expected::Message(Message::new(&it.from, &it.to, &it.label), side));
    if system.forbids.iter().any(|(_, known)| known.pattern.iter().cloned().eq(pattern.clone())) {
        return None;
    }
    let name = fresh_name(system, &system.model.message(witness.last()?.site).label);
    let line = |(Message { from, to, label, .. }, side): (&Message, _)| {
        let side = match side {
            None => "",
            Some(Side::Send) => "send ",
            Some(Side::Receive) => "receive ",
        };
        format!("  {side}{} -> {}: {}\n", names::spell(from), names::spell(to), names::spell(label))
    };
    let block = format!("forbid {name} {{\n{}}}", lines.map(line).collect::<String>());
    let (text, diagram) = (system.file.text(db), system.diagram);
    let edit = match diagram.notation {
        Notation::Hmsc => {
            let gap = if text.ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
            TextEdit::insert(text.len(), format!("{gap}{block}\n"))
        }
        notation => {
            before_closer(text, diagram.foot, &comment(notation, &format!("tacit: {block}"))?)
        }
    };
    Some(Action::fix(
        "Forbid this scenario: make it an error for as long as it can happen",
        system.file,
        [edit],
    ))
}

fn fresh_name(system: &DrawnSystem<'_>, label: &str) -> String {
    let words = label.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let capitalised = words.take(3).map(|word| word[..1].to_ascii_uppercase() + &word[1..]);
    let name = format!("Stray{}", capitalised.collect::<String>());
    let mut names =
        std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}{number}")));
    names
        .find(|name| system.forbids.iter().all(|(_, known)| *known.name.text != **name))
        .unwrap_or_default()
}
