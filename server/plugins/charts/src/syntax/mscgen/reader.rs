//! What the statements of a chart mean.

use std::borrow::Cow;

use indexmap::IndexSet;
use tacit_engine::syntax::named_children;
use tacit_engine::{File, Span, codes as shared, names, wording};
use tree_sitter::Node;

use super::rows::{Rows, in_row_order};
use crate::model::{Kind, Message, Side};
use crate::syntax::canvas::{Canvas, Construct, in_order};
use crate::syntax::{Anchor, Arrow, Beside, MAX_DEPTH, Stroke};

const BOXES: [&str; 4] = ["box", "rbox", "abox", "note"];

/// Reads error-free statements. `after_error` has those that follow a syntax error, if there is
/// one. They may belong in a branch that the parser did not see, so only their names are checked.
pub(super) fn read(
    file: File,
    text: &str,
    statements: &[Node<'_>],
    after_error: Option<&[Node<'_>]>,
) -> Canvas {
    let (canvas, entities) = (Canvas::new(file), IndexSet::new());
    let mut reader =
        Reader { file, text, canvas, entities, may_lack_entities: false, rows: Vec::new() };
    reader.declare_entities(statements.iter().chain(after_error.unwrap_or_default()));
    reader.statements(statements.iter().copied());
    if let Some(later) = after_error {
        reader.may_lack_entities = reader.entities.is_empty();
        reader.canvas.open(Construct::Absent, "", "", Span::default());
        reader.statements(later.iter().copied());
        reader.canvas.abandon();
    }
    reader.canvas
}

struct Reader<'a> {
    file: File,
    text: &'a str,
    canvas: Canvas,
    entities: IndexSet<Cow<'a, str>>,
    may_lack_entities: bool,
    /// For the last items of the section, which are arcs with no block between them.
    rows: Vec<Rows>,
}

fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

fn construct(keyword: &str) -> Option<Construct> {
    Some(match keyword {
        "alt" | "opt" => Construct::Alt,
        "loop" => Construct::Loop,
        "par" => Construct::Par,
        "break" | "exc" => Construct::Break,
        "seq" | "critical" | "assert" => Construct::Plain,
        "neg" => Construct::Absent,
        "else" | "strict" | "ignore" | "consider" | "ref" => Construct::Unanalysed,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn declare_entities<'t>(&mut self, statements: impl Iterator<Item = &'t Node<'t>>) {
        let mut end = 0;
        for entity in
            statements.flat_map(|&it| named_children(it)).filter(|item| item.kind() == "entity")
        {
            self.entities.extend(
                named_children(entity)
                    .next()
                    .map(|name| names::unquote(&self.text[name.byte_range()])),
            );
            self.sketch(entity, "entity");
            end = entity.end_byte();
        }
        self.canvas.roster.declared =
            Some((self.entities.iter().map(|it| Box::from(&**it)).collect(), end));
    }

    /// The entity that a node names. `None` is everyone.
    fn entity(&mut self, node: Node<'_>) -> Option<Cow<'a, str>> {
        let name = Some(names::unquote(self.text(node))).filter(|name| name != "*")?;
        if !self.entities.contains(&name) && !self.may_lack_entities {
            let problem = format!("{} is not among the chart's entities", wording::name(&name));
            let nearest = names::nearest(&name, self.entities.iter().map(|entity| &**entity));
            self.canvas.diagnostics.push(shared::unknown_name(
                self.file.at(span(node)),
                &problem,
                nearest,
            ));
        }
        Some(name)
    }

    fn attribute(&self, node: Node<'_>, name: &str) -> Cow<'a, str> {
        let options =
            named_children(node).filter(|it| it.kind() == "attributes").flat_map(named_children);
        let is_named = |option: &Node<'_>| {
            option
                .child_by_field_name("key")
                .is_some_and(|key| self.text(key).eq_ignore_ascii_case(name))
        };
        let value =
            options.filter(is_named).last().and_then(|option| option.child_by_field_name("value"));
        value.map_or("".into(), |value| names::unquote(self.text(value)))
    }

    fn label(&self, node: Node<'_>) -> String {
        self.attribute(node, "label").replace("\\n", " ")
    }

    fn statements<'t>(&mut self, statements: impl Iterator<Item = Node<'t>>) {
        // Whether the last item was a choice, which is still open for an `else` to add to.
        let mut takes_else = false;
        let mut last = Span::default();
        for (row, statement) in statements.enumerate() {
            for item in
                named_children(statement).filter(|it| !matches!(it.kind(), "option" | "entity"))
            {
                let kind = item
                    .child_by_field_name("kind")
                    .map(|kind| self.text(kind).to_ascii_lowercase());
                let (kind, body) = (kind.unwrap_or_default(), item.child_by_field_name("body"));
                let is_else = kind == "else" && body.is_some();
                if takes_else && !is_else {
                    takes_else = false;
                    self.canvas.close();
                }
                let is_divider =
                    kind == "---" && matches!(self.canvas.keyword(), Some("alt" | "par"));
                if is_divider
                    || item.kind() == "region" && (body.is_some() || !BOXES.contains(&&*kind))
                {
                    self.end_rows(last);
                }
                for end in ["left", "right"].iter().filter(|_| item.kind() == "region") {
                    item.child_by_field_name(end).map(|end| self.entity(end));
                }
                last = span(item);
                match item.kind() {
                    "arc" => self.arc(item, row, span(statement)),
                    _ if is_divider
                        || is_else && (takes_else || self.canvas.keyword() == Some("alt")) =>
                    {
                        self.canvas.divide(&self.label(item), span(item));
                        self.body(body);
                    }
                    "region" if body.is_some() || !BOXES.contains(&&*kind) => {
                        takes_else = self.region(item, &kind, body)
                    }
                    _ => self.sketch(item, &kind),
                }
            }
        }
        if takes_else {
            self.canvas.close();
        }
        self.end_rows(last);
    }

    /// Adds to the picture something that has no behaviour.
    fn sketch(&mut self, item: Node<'_>, kind: &str) {
        let name =
            |node: Option<Node<'_>>| Some(Box::<str>::from(names::unquote(self.text(node?))));
        let label: Box<str> = self.attribute(item, "label").replace("\\n", "\n").into();
        let ends = ["left", "right"].map(|end| name(item.child_by_field_name(end)));
        let stroke = match (kind, ends) {
            ("entity", _) => name(named_children(item).next()).map(|name| {
                Stroke::Member(name.clone(), if label.trim().is_empty() { name } else { label })
            }),
            ("|||", _) if label.is_empty() => None,
            (_, [Some(left), Some(right)]) if [&*left, &*right].contains(&"*") => {
                Some(Stroke::Note(Beside::All, label))
            }
            (_, [Some(left), Some(right)]) => {
                Some(Stroke::Note(Beside::Over([left, right]), label))
            }
            _ => Some(Stroke::Divider(label)),
        };
        stroke.into_iter().for_each(|stroke| self.canvas.stroke(stroke, span(item)));
    }

    fn end_rows(&mut self, last: Span) {
        let Canvas { block, messages, .. } = &mut self.canvas;
        let rows = std::mem::take(&mut self.rows);
        let items = in_row_order(block.split_off(block.len() - rows.len()), &rows, messages);
        let problem = "an `arcskip` across an arrow to `*` is not analysed";
        let items = items.unwrap_or_else(|| vec![self.canvas.unsupported(last, problem)]);
        self.canvas.block.extend(items);
    }

    fn body(&mut self, body: Option<Node<'_>>) {
        if let Some(body) = body.filter(|_| self.canvas.depth() <= MAX_DEPTH) {
            self.statements(named_children(body));
        }
    }

    /// Returns whether it is left open, for an `else`.
    fn region(&mut self, region: Node<'_>, kind: &str, body: Option<Node<'_>>) -> bool {
        let keyword = region.child_by_field_name("kind").unwrap_or(region);
        let problem = match construct(kind) {
            Some(construct) if body.is_some() || construct == Construct::Unanalysed => {
                self.canvas.open(construct, kind, &self.label(region), span(keyword));
                self.body(body);
                if construct != Construct::Alt {
                    self.canvas.close();
                }
                return construct == Construct::Alt;
            }
            Some(_) => format!("expected `{{` and a body for this `{kind}`"),
            None => format!(
                "expected an arrow, a box such as `note` or a block such as `alt`, found `{}`",
                self.text(keyword)
            ),
        };
        self.canvas.error(span(keyword), problem);
        false
    }

    fn arc(&mut self, arc: Node<'_>, row: usize, statement: Span) {
        let fields = ["left", "arrow", "right"].map(|field| arc.child_by_field_name(field));
        let [Some(left), Some(arrow), Some(right)] = fields else { return };
        let (left, arrow, right) = (self.entity(left), self.text(arrow), self.entity(right));
        let (from, to) =
            match (arrow.starts_with(['<', 'x', 'X']), arrow.ends_with(['>', 'x', 'X'])) {
                (false, false) => return,
                (true, true) if left.is_some() && right.is_some() => in_order(left, right),
                (true, false) => (right, left),
                (true, true) if left.is_none() => (right, left),
                _ => (left, right),
            };
        self.canvas.style(
            matches!(arrow, ">>" | "<<" | "<<>>"),
            arrow.starts_with('<') && arrow.ends_with('>'),
        );
        let (label, mut skip) = (self.label(arc), 0);
        let kind = if arrow.contains(['x', 'X']) { Kind::Lone(Side::Send) } else { Kind::Whole };
        let message = |from: &str, to: &str| Message::new(from, to, &label).with_kind(kind);
        match (from, to) {
            (None, _) => self.canvas.error(span(arc), "expected an entity to send this, found `*`"),
            (Some(from), None) => {
                let others = self.entities.iter().filter(|&to| *to != from);
                self.canvas.draw_together(others.map(|to| message(&from, to)), span(arc));
            }
            (Some(from), Some(to)) => {
                skip = self
                    .attribute(arc, "arcskip")
                    .trim()
                    .parse::<f32>()
                    .map_or(0, |it| it.ceil() as u32);
                let arrow =
                    Arrow { anchor: Some(Anchor::Statement(statement)), ..Arrow::at(span(arc)) };
                self.canvas.draw(message(&from, &to), arrow);
            }
        }
        self.rows.push([row, row + skip as usize]);
    }
}
