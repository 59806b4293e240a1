//! The entities, labels and blocks of a chart, which may have errors.

use tacit_engine::ide::{Look, NameKind, Standing};
use tacit_engine::syntax::named_children;
use tacit_engine::{Span, names};
use tree_sitter::{Node, Tree};

use crate::syntax::table::{MESSAGE, PARTICIPANT, Table};

static BLOCK: NameKind = NameKind { noun: "a block", look: Look::Keyword };

fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

fn label<'tree>(text: &str, node: Node<'tree>) -> Option<Node<'tree>> {
    let options =
        named_children(node).filter(|it| it.kind() == "attributes").flat_map(named_children);
    let is_label = |option: &Node<'_>| {
        option
            .child_by_field_name("key")
            .is_some_and(|key| text[key.byte_range()].eq_ignore_ascii_case("label"))
    };
    options.filter(is_label).last()?.child_by_field_name("value")
}

pub(in crate::syntax) fn list_names(text: &str, tree: &Tree, table: &mut Table) {
    let mut todo = vec![tree.root_node()];
    while let Some(node) = todo.pop() {
        let name = |node: Node<'_>| names::unquote(&text[node.byte_range()]);
        let is_participant = |it: &Node<'_>| !it.is_missing() && name(*it) != "*";
        for end in ["left", "right"]
            .iter()
            .filter_map(|field| node.child_by_field_name(field))
            .filter(is_participant)
        {
            table.mention(span(end), &PARTICIPANT, 0, Standing::Use);
        }
        match node.kind() {
            "entity" if let Some(entity) = node.child(0).filter(is_participant) => {
                table.mention(span(entity), &PARTICIPANT, 0, Standing::Declaration);
                table.section(&name(entity), &PARTICIPANT, span(node), span(entity));
            }
            "arc" if let Some(label) = label(text, node) => {
                table.mention(span(label), &MESSAGE, 0, Standing::Introduction)
            }
            "region"
                if let [Some(kind), Some(_)] =
                    ["kind", "body"].map(|field| node.child_by_field_name(field)) =>
            {
                let title = format!("{} {}", name(kind), label(text, node).map_or_default(name));
                table.section(title.trim_end(), &BLOCK, span(node), span(kind));
            }
            _ => {}
        }
        if matches!(node.kind(), "chart" | "statement" | "arc" | "attributes" | "comment") {
            table.symbols.parts.push(span(node));
        }
        todo.extend(node.named_children(&mut node.walk()));
    }
}
