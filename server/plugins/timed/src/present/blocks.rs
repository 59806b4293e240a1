//! Learnt models as source text.

use tacit_engine::names::{quote, spell};
use tacit_engine::syntax::comment_start;
use tacit_engine::{Db, File, TextEdit, line_index};

use crate::model::{Field, Interval, LogFormat, Machine, UserBlock, UserMove};
use crate::syntax::{Placed, TFSM, UserSyntax};

fn user_lines(block: &UserBlock) -> Vec<String> {
    let state = |index: usize| spell(&block.states[index]);
    let mut lines = vec![format!("initial {}", state(block.model.initial))];
    lines.extend(block.weight.map(|weight| format!("weight {weight}")));
    for (from, moves) in block.model.moves.iter().enumerate() {
        lines.extend(moves.iter().map(|UserMove { input, output, chance, to }| {
            let output =
                output.as_ref().map_or(String::new(), |output| format!(" / {}", spell(output)));
            format!("{} -> {}: {}{output} @ {chance}", state(from), state(*to), spell(input))
        }));
    }
    lines
}

fn braced(header: &str, indent: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| format!("{indent}{line}\n")).collect();
    format!("{header} {{\n{body}}}")
}

fn user_header(name: &str, machine: Option<&str>) -> String {
    format!(
        "user {}{}",
        spell(name),
        machine.map_or(String::new(), |it| format!(" for {}", spell(it)))
    )
}

pub fn user_text(name: &str, machine: Option<&str>, block: &UserBlock) -> String {
    braced(&user_header(name, machine), "  ", user_lines(block))
}

/// Puts a model in the place of a block. The comments in that are kept, at its top.
pub fn rewriting_user(
    db: &dyn Db,
    file: File,
    old: &Placed<UserSyntax>,
    block: &UserBlock,
) -> TextEdit {
    let (text, index) = (&file.text(db)[old.span.range()], line_index(db, file));
    let comments = text
        .split(['\n', '\r'])
        .filter_map(|line| Some(line[comment_start(line, TFSM.comment_markers)?..].to_owned()));
    let (first, last) = (index.line_of(old.span.start()), index.line_of(old.span.end()));
    let mut inner =
        (first + 1..last).map(|line| index.line_text(line)).filter(|line| !line.trim().is_empty());
    let indent = inner.next().map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
    let header =
        user_header(&old.subject.name.text, old.subject.machine.as_ref().map(|name| &*name.text));
    TextEdit::replace(old.span, braced(&header, indent, comments.chain(user_lines(block))))
}

pub fn transition_text(machine: &Machine, index: usize, time: Option<Interval>) -> String {
    let (transition, label) = (machine.transitions[index], machine.label_of(index));
    let [from, to] =
        [transition.from(), transition.to()].map(|state| spell(&machine.states[state]));
    let (input, output) =
        (spell(&machine.inputs[label.input]), spell(&machine.outputs[label.output]));
    format!(
        "{from} -> {to}: {input} / {output}{}",
        time.map_or(String::new(), |time| format!(" / {time}"))
    )
}

/// `times` has one for each transition.
pub fn machine_text(name: &str, machine: &Machine, times: &[Option<Interval>]) -> String {
    let initial = format!("initial {}", spell(&machine.states[machine.initial]));
    let transitions =
        times.iter().enumerate().map(|(index, time)| transition_text(machine, index, *time));
    braced(&format!("machine {}", spell(name)), "  ", [initial].into_iter().chain(transitions))
}

/// Only what [`guess_format`](crate::reading::guess_format) can give.
pub fn log_text(name: &str, paths: &[String], format: &LogFormat, guessed: &[Field]) -> String {
    let column = |name: &str| {
        let is_plain = name != "next" && name.split('.').all(|part| spell(part) == part);
        if is_plain { name.to_owned() } else { quote(name) }
    };
    let mut lines = Vec::new();
    for field in Field::ALL.into_iter().filter(|&field| !format.mapping(field).columns.is_empty()) {
        let mapping = format.mapping(field);
        let columns: Vec<_> = mapping.columns.iter().map(|name| column(name)).collect();
        let unit = mapping.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
        let remark = match field {
            Field::Duration if mapping.unit.is_none() => {
                "  # check the unit: this is read as milliseconds"
            }
            _ if guessed.contains(&field) => "  # guessed",
            _ => "",
        };
        lines.push(format!("{} {}{unit}{remark}", field.name(), columns.join(", ")));
    }
    lines.extend(format.output_is_next.then(|| {
        "output next  # there are no outputs, so each step's is the next input".to_owned()
    }));
    let header = format!(
        "log {} from {}",
        spell(name),
        paths.iter().map(|path| quote(path)).collect::<Vec<_>>().join(", ")
    );
    if lines.is_empty() { header } else { braced(&header, "  ", lines) }
}
