//! `log` blocks.

use tacit_engine::syntax::named_children;
use tacit_engine::{Shared, codes as shared};
use tree_sitter::Node;

use super::lowering::{Lowering, Named, Subject};
use crate::model::{Field, LogFormat, Mapping};

#[derive(Debug)]
pub struct LogSyntax {
    pub subject: Subject,
    pub paths: Vec<Named>,
    /// `None` if it was written with a mistake.
    pub format: Option<Shared<LogFormat>>,
}

pub(super) fn log(lowering: &mut Lowering<'_>, node: Node<'_>) -> LogSyntax {
    let known_problems = lowering.problems.len();
    let (mut format, mut given) = (LogFormat::default(), Vec::new());
    for option in named_children(node) {
        let keyword = option.child(0).map_or(option.kind(), |keyword| keyword.kind());
        match (keyword, Field::named(keyword)) {
            ("partial", _) => format.is_partial = true,
            ("where", _) => {
                let mut parts = named_children(option);
                let filter = parts.next().zip(parts.next());
                format
                    .filters
                    .extend(filter.map(|(name, value)| {
                        (column(lowering, name), lowering.name(value).into())
                    }));
                continue;
            }
            ("timeout", _) => {
                format.timeout = named_children(option).next().and_then(|it| lowering.time(it))
            }
            (_, Some(Field::Output))
                if named_children(option).map(|it| lowering.fragment.text(it)).eq(["next"]) =>
            {
                format.output_is_next = true;
            }
            (_, Some(field)) => *format.mapping_mut(field) = mapping(lowering, option),
            _ => continue,
        }
        if given.contains(&keyword) {
            let message = format!("this log already has the option `{keyword}`");
            lowering.complain(shared::DUPLICATE_NAME, option, message);
        }
        given.push(keyword);
    }
    let paths = named_children(node).filter(|child| child.kind() == "string");
    let names = ["name", "machine"].map(|field| node.child_by_field_name(field));
    LogSyntax {
        subject: lowering.subject(node),
        paths: paths
            .filter(|path| !names.contains(&Some(*path)))
            .map(|path| lowering.path(path))
            .collect(),
        format: (lowering.problems.len() == known_problems).then(|| Shared::new(format)),
    }
}

fn mapping(lowering: &Lowering<'_>, option: Node<'_>) -> Mapping {
    let of_kind = |kind| named_children(option).filter(move |child| child.kind() == kind);
    Mapping {
        columns: of_kind("column").map(|node| column(lowering, node)).collect(),
        unit: of_kind("unit").next().map(|unit| lowering.fragment.text(unit).into()),
    }
}

fn column(lowering: &Lowering<'_>, node: Node<'_>) -> Box<str> {
    named_children(node).map(|part| lowering.name(part)).collect::<Vec<_>>().join(".").into()
}
