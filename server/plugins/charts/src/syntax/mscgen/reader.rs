//! What the statements of a chart mean.

use std::borrow::Cow;

use indexmap::IndexSet;
use tacit_engine::syntax::named_children;
use tacit_engine::{Code, Diagnostic, File, Shared, codes as shared, names, wording};
use tree_sitter::Node;

use crate::codes;
use crate::model::{Block, Chart, Item, MAX_MESSAGES, Message};
use crate::syntax::{Arrow, Branch, ChartText};

const MAX_DEPTH: usize = 200;
const BOXES: [&str; 4] = ["box", "rbox", "abox", "note"];

/// Reads error-free statements. `after_error` has those that follow a syntax error, if there is
/// one. They may belong in a branch that the parser did not see, so only their names are checked.
pub(super) fn read(
    file: File,
    text: &str,
    statements: &[Node<'_>],
    after_error: Option<&[Node<'_>]>,
) -> (ChartText, Vec<Diagnostic>) {
    let mut reader =
        Reader { file, text, drawing: Drawing::default(), nesting: Nesting::default() };
    reader.declare_entities(statements.iter().chain(after_error.unwrap_or_default()));
    let mut body = reader.sections(statements.iter().copied(), None).concat();
    if let Some(later) = after_error {
        reader.drawing.may_lack_entities = reader.drawing.entities.is_empty();
        reader.sections(later.iter().copied(), None);
        body.push(Item::Unknown);
    }
    let Drawing { messages, arrows, branches, diagnostics, .. } = reader.drawing;
    (ChartText { model: Shared::new(Chart { messages, body }), arrows, branches }, diagnostics)
}

#[derive(Default)]
struct Drawing<'a> {
    entities: IndexSet<Cow<'a, str>>,
    may_lack_entities: bool,
    messages: Vec<Message>,
    arrows: Vec<Arrow>,
    branches: Vec<Branch>,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    branch: Option<usize>,
    is_in_par: bool,
}

struct Reader<'a> {
    file: File,
    text: &'a str,
    drawing: Drawing<'a>,
    nesting: Nesting,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn report(&mut self, code: Code, node: Node<'_>, message: impl Into<String>) {
        let location = self.file.at(node.byte_range().into());
        self.drawing.diagnostics.push(Diagnostic::new(code, location, message));
    }

    fn declare_entities<'t>(&mut self, statements: impl Iterator<Item = &'t Node<'t>>) {
        let entities =
            statements.flat_map(|&it| named_children(it)).filter(|item| item.kind() == "entity");
        for name in entities.filter_map(|entity| named_children(entity).next()) {
            self.drawing.entities.insert(names::unquote(self.text(name)));
        }
    }

    /// The entity that a node names. `None` is everyone.
    fn entity(&mut self, node: Node<'_>) -> Option<Cow<'a, str>> {
        let name = Some(names::unquote(self.text(node))).filter(|name| name != "*")?;
        let Drawing { entities, may_lack_entities, diagnostics, .. } = &mut self.drawing;
        if !entities.contains(&name) && !*may_lack_entities {
            let problem = format!("{} is not among the chart's entities", wording::name(&name));
            let nearest = names::nearest(&name, entities.iter().map(|entity| &**entity));
            diagnostics.push(shared::unknown_name(
                self.file.at(node.byte_range().into()),
                &problem,
                nearest,
            ));
        }
        Some(name)
    }

    fn label(&self, node: Node<'_>) -> String {
        let options =
            named_children(node).filter(|it| it.kind() == "attributes").flat_map(named_children);
        let is_label = |option: &Node<'_>| {
            option
                .child_by_field_name("key")
                .is_some_and(|key| self.text(key).eq_ignore_ascii_case("label"))
        };
        let value =
            options.filter(is_label).last().and_then(|option| option.child_by_field_name("value"));
        value.map_or(String::new(), |value| names::unquote(self.text(value)).replace("\\n", " "))
    }

    /// The blocks between `---` lines. `alt` is the keyword if each of them is a branch.
    fn sections<'t>(
        &mut self,
        statements: impl Iterator<Item = Node<'t>>,
        alt: Option<&str>,
    ) -> Vec<Block> {
        let (mut sections, mut block) = (Vec::new(), Block::new());
        // Whether the last item in `block` is a choice that an `else` can add to.
        let mut takes_else = false;
        for item in statements.flat_map(named_children) {
            let kind =
                item.child_by_field_name("kind").map(|kind| self.text(kind).to_ascii_lowercase());
            match (item.kind(), kind.as_deref().unwrap_or_default()) {
                ("arc", _) => self.arc(item, &mut block),
                ("divider", "---") => {
                    sections.push(std::mem::take(&mut block));
                    if let Some(keyword) = alt {
                        self.enter_branch(keyword, item);
                    }
                }
                ("region", "else") if takes_else => self.add_else(item, &mut block),
                ("region", "else")
                    if alt.is_some() && item.child_by_field_name("body").is_some() =>
                {
                    sections.push(std::mem::take(&mut block));
                    block = self.body(item, Some("else")).concat();
                }
                ("region", kind) => self.region(item, kind, &mut block),
                _ => continue,
            }
            takes_else = matches!(kind.as_deref(), Some("alt" | "opt" | "else"))
                && matches!(block.last(), Some(Item::Choice(_)));
        }
        sections.push(block);
        sections
    }

    fn enter_branch(&mut self, keyword: &str, node: Node<'_>) {
        let label = Message::new("", "", &self.label(node)).label;
        let kind = if matches!(keyword, "alt" | "else") {
            "branch".to_owned()
        } else {
            format!("`{keyword}`")
        };
        let label =
            if label.is_empty() { String::new() } else { format!(" {}", names::quote(&label)) };
        let branch =
            Branch { description: format!("the {kind}{label}"), span: node.byte_range().into() };
        self.nesting.branch = Some(self.drawing.branches.len());
        self.drawing.branches.push(branch);
    }

    /// The sections of a region's body. `branch` is its keyword if a run may or may not take it.
    fn body(&mut self, region: Node<'_>, branch: Option<&str>) -> Vec<Block> {
        if self.nesting.depth == MAX_DEPTH {
            let message = format!("inline expressions may be nested at most {MAX_DEPTH} deep");
            self.report(
                shared::LIMIT_EXCEEDED,
                region.child_by_field_name("kind").unwrap_or(region),
                message,
            );
            return vec![vec![Item::Unknown]];
        }
        let outer = self.nesting;
        self.nesting.depth += 1;
        if let Some(keyword) = branch {
            self.enter_branch(keyword, region);
        }
        let statements = region.child_by_field_name("body").into_iter().flat_map(named_children);
        let sections = self.sections(statements, branch.filter(|&keyword| keyword == "alt"));
        self.nesting = outer;
        sections
    }

    /// An `else` takes the place of the empty branch that a one-armed `alt` was given.
    fn add_else(&mut self, region: Node<'_>, block: &mut Block) {
        let branch = self.body(region, Some("else")).concat();
        if let Some(Item::Choice(branches)) = block.last_mut() {
            if branches.len() == 2 && branches[1].is_empty() {
                branches.pop();
            }
            branches.push(branch);
        }
    }

    fn region(&mut self, region: Node<'_>, kind: &str, block: &mut Block) {
        for end in ["left", "right"].into_iter().filter_map(|end| region.child_by_field_name(end)) {
            self.entity(end);
        }
        let keyword = region.child_by_field_name("kind").unwrap_or(region);
        let has_body = region.child_by_field_name("body").is_some();
        match kind {
            _ if BOXES.contains(&kind) && !has_body => {}
            "alt" | "opt" | "loop" | "par" | "break" | "exc" | "seq" | "critical" | "assert"
            | "neg"
                if !has_body =>
            {
                self.report(
                    shared::SYNTAX,
                    keyword,
                    format!("expected `{{` and a body for this `{kind}`"),
                );
                block.push(Item::Unknown);
            }
            "alt" => {
                let mut branches = self.body(region, Some(kind));
                branches.resize(branches.len().max(2), Block::new());
                block.push(Item::Choice(branches));
            }
            "opt" => {
                block.push(Item::Choice(vec![self.body(region, Some(kind)).concat(), Block::new()]))
            }
            "loop" => block.push(Item::Loop(self.body(region, Some(kind)).concat())),
            "par" => {
                let was_in_par = std::mem::replace(&mut self.nesting.is_in_par, true);
                block.push(Item::Par(self.body(region, None)));
                self.nesting.is_in_par = was_in_par;
            }
            "break" | "exc" if !self.nesting.is_in_par => {
                let mut taken = self.body(region, Some(kind)).concat();
                taken.push(Item::Stop);
                block.push(Item::Choice(vec![taken, Block::new()]));
            }
            "seq" | "critical" | "assert" => block.extend(self.body(region, None).concat()),
            // It shows what does not happen.
            "neg" => drop(self.body(region, None)),
            "break" | "exc" | "else" | "strict" | "ignore" | "consider" | "ref" => {
                self.body(region, None);
                let message = format!(
                    "what `{kind}` does here is not analysed\nRuns are checked only up to it."
                );
                self.report(codes::UNSUPPORTED, keyword, message);
                block.push(Item::Unknown);
            }
            _ => {
                let found = self.text(keyword);
                let message = format!(
                    "expected an arrow, a box such as `note` or a block such as `alt`, found `{found}`"
                );
                self.report(shared::SYNTAX, keyword, message);
                block.push(Item::Unknown);
            }
        }
    }

    fn arc(&mut self, arc: Node<'_>, block: &mut Block) {
        let fields = ["left", "arrow", "right"].map(|field| arc.child_by_field_name(field));
        let [Some(left), Some(arrow), Some(right)] = fields else { return };
        let (left, arrow, right) = (self.entity(left), self.text(arrow), self.entity(right));
        let (leads_left, leads_right) =
            (arrow.starts_with(['<', 'x', 'X']), arrow.ends_with(['>', 'x', 'X']));
        let (from, to) = match (leads_left, leads_right) {
            (false, false) => return,
            (false, true) => (left, right),
            (true, false) => (right, left),
            // One handshake, whichever way round it is written.
            (true, true) if right.is_some() && (left.is_none() || right < left) => (right, left),
            (true, true) => (left, right),
        };
        let Some(from) = from else {
            self.report(shared::SYNTAX, arc, "expected an entity to send this, found `*`");
            return block.push(Item::Unknown);
        };
        if self.drawing.messages.len() > MAX_MESSAGES {
            // The system that holds this chart is refused, so more would only cost memory.
            return;
        }

        let label = self.label(arc);
        let Drawing { entities, messages, arrows, .. } = &mut self.drawing;
        let mut send = |to: &str| {
            messages.push(Message {
                is_lost: arrow.contains(['x', 'X']),
                ..Message::new(&from, to, &label)
            });
            arrows.push(Arrow { span: arc.byte_range().into(), branch: self.nesting.branch });
            Item::Message(messages.len() - 1)
        };
        block.push(match to {
            Some(to) => send(&to),
            None => Item::Par(
                entities.iter().filter(|&to| *to != from).map(|to| vec![send(to)]).collect(),
            ),
        });
    }
}
