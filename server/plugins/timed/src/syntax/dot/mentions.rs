//! Where a DOT machine names its states, inputs and outputs.

use tacit_engine::Span;
use tacit_engine::ide::Standing;
use tacit_engine::names::quote;

use super::parser::{self, Graph};
use super::{label, start_markers};
use crate::syntax::slots::Slot;

const KEYWORDS: [&str; 6] = ["digraph", "edge", "graph", "node", "strict", "subgraph"];

/// In order. A name that a label writes with escapes is left out.
pub fn mentions(text: &str) -> Vec<(Span, Slot)> {
    let graph = parser::parse(text, Graph { mentions: Some(Vec::new()), ..Graph::default() });
    let markers = start_markers(&graph);
    let states = graph.mentions.iter().flatten().filter(|(node, _)| !markers[*node]);
    let mut all: Vec<_> =
        states.map(|&(_, span)| (span, Slot::State(Standing::Introduction))).collect();
    for edge in graph.edges.iter().filter(|edge| !markers[edge.from]) {
        let (mut rest, steps) = (edge.label.span, label::steps(&edge.label).unwrap_or_default());
        let mut find = |name: &str, slot: fn(Standing) -> Slot| {
            let mut starts =
                text[rest.range()].match_indices(name).map(|(at, _)| rest.start() + at);
            let is_in_tag = |at: usize| {
                let before = &text[edge.label.span.start()..at];
                edge.label.is_html && before.rfind('<').filter(|&at| at > 0) > before.rfind('>')
            };
            let is_escape = |at: usize| text[..at].ends_with('\\');
            if let Some(start) =
                starts.find(|&at| !name.is_empty() && !is_in_tag(at) && !is_escape(at))
            {
                all.push((Span::new(start, start + name.len()), slot(Standing::Introduction)));
                rest = Span::new(start + name.len(), rest.end());
            }
        };
        // In `a | b<br/>output`, several inputs share one output.
        let shares_output = edge.label.is_html && edge.label.text.contains('|');
        for (index, (input, output)) in steps.iter().enumerate() {
            find(input, Slot::Input);
            if !shares_output || steps.get(index + 1).is_none_or(|next| next.1 != *output) {
                find(output, Slot::Output);
            }
        }
    }
    all.sort_by_key(|(span, _)| *span);
    all.dedup_by_key(|(span, _)| *span);
    all
}

/// The name of a node.
pub fn spell(name: &str) -> String {
    let is_word = name.starts_with(|it: char| !it.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if is_word && !KEYWORDS.contains(&&*name.to_lowercase()) {
        name.to_owned()
    } else {
        quote(name)
    }
}

/// An input or an output, in the label that has begun at the end of `before`.
pub fn spell_in_label(before: &str, name: &str) -> String {
    let values = before
        .rsplit("label")
        .filter_map(|rest| rest.trim_start_matches(['"', ' ']).strip_prefix('='));
    match values.map(str::trim_start).next().is_some_and(|value| value.starts_with('<')) {
        true => html_escape::encode_text(name).into_owned(),
        false => name.replace('\\', "\\\\").replace('"', "\\\""),
    }
}
