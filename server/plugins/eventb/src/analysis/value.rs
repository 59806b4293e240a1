//! Values that outlive the evaluator.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Element { index: usize, name: String },
    Pair(Box<(Value, Value)>),
    Set(BTreeSet<Value>),
}

/// As Event-B writes it. A precision limits how many elements of each set are shown.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => formatter.write_str(if *value { "TRUE" } else { "FALSE" }),
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Element { name, .. } => formatter.write_str(name),
            Self::Pair(pair) => {
                let is_nested = matches!(pair.1, Self::Pair(_));
                pair.0.fmt(formatter)?;
                formatter.write_str(if is_nested { " ↦ (" } else { " ↦ " })?;
                pair.1.fmt(formatter)?;
                formatter.write_str(if is_nested { ")" } else { "" })
            }
            Self::Set(elements) if elements.is_empty() => formatter.write_str("∅"),
            Self::Set(elements) => {
                let shown = formatter.precision().unwrap_or(usize::MAX);
                for (index, element) in elements.iter().take(shown).enumerate() {
                    formatter.write_str(if index == 0 { "{" } else { ", " })?;
                    element.fmt(formatter)?;
                }
                formatter.write_str(if elements.len() > shown { ", …}" } else { "}" })
            }
        }
    }
}
