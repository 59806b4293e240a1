//! The words of a graph: nodes with the lines in them, and the stacks of labels beside arrows.

use super::fold::precedence;
use super::{Edge, Graph, Shape};
use crate::canvas::{Area, Block, Canvas, Pen, Point};
use crate::words::Font;
use crate::{Label, Mark};

const LABEL_ROOM: f32 = 300.0;
const MAX_LINES_ON_ARROW: usize = 8;
const MAX_LINES_IN_CARD: usize = 10;
/// For those that are only context.
const MAX_FAINT_LINES: usize = 3;
const PADDING: f32 = 10.0;
/// Between two arrows that meet the same side of a node.
pub(super) const PORT_GAP: f32 = 14.0;
pub(super) const LOOP_SIGN: &str = "↻";
pub(super) const ARROW_SIGN: &str = "→";

/// Labels one above another, each perhaps after a few words that say where its edge goes.
#[derive(Default)]
pub(super) struct Stack<'a> {
    lines: Vec<(String, Block<'a>)>,
    /// What stands for those that there is no room for.
    rest: Option<Label>,
    lead_width: f32,
    pub(super) width: f32,
    pub(super) height: f32,
}

impl<'a> Stack<'a> {
    pub(super) fn on_arrow(edges: &[&'a Edge]) -> Self {
        let labels = edges.iter().map(|edge| &edge.label);
        let labels = labels.filter(|label| !label.text.is_empty() || label.badge.is_some());
        Self::new(labels.map(|label| (String::new(), label)).collect(), MAX_LINES_ON_ARROW)
    }

    fn new(mut lines: Vec<(String, &'a Label)>, most: usize) -> Self {
        let bright = lines.iter().filter(|(_, label)| label.mark != Mark::Faint).count();
        let most = most.min(bright + MAX_FAINT_LINES);
        let hidden = lines.split_off(if lines.len() > most { most - 1 } else { lines.len() });
        let rest = (!hidden.is_empty()).then(|| {
            let all = hidden.iter().take(40).map(|(lead, it)| format!("{lead} {}", it.in_full()));
            let detail = Some(all.collect::<Vec<_>>().join("\n"));
            let label = Label::new(format!("and {} more", hidden.len())).at(hidden[0].1.target);
            Label { detail, ..label.marked(Mark::Faint) }
        });
        let lines: Vec<_> = lines
            .into_iter()
            .map(|(lead, it)| {
                let lines = if it.mark == Mark::Faint {
                    1
                } else {
                    2 + usize::from(it.mark >= Mark::Trace)
                };
                (lead, Block::new(it, LABEL_ROOM, lines).hanging())
            })
            .collect();
        let leads = lines.iter().filter(|(lead, _)| !lead.is_empty());
        let lead_width = leads.map(|(lead, _)| Font::Bold.width(lead) + 6.0).fold(0.0, f32::max);
        let mut stack = Self { lines, rest, lead_width, width: 0.0, height: 0.0 };
        let sizes: Vec<_> = stack.blocks().map(|(_, it)| [it.width, it.height.max(16.0)]).collect();
        stack.width = sizes.iter().map(|size| lead_width + size[0]).fold(0.0, f32::max);
        stack.height = sizes.iter().map(|size| size[1]).sum();
        stack
    }

    fn blocks(&self) -> impl Iterator<Item = (&str, Block<'_>)> {
        let lines = self.lines.iter().map(|(lead, block)| (&**lead, block.clone()));
        lines.chain(self.rest.iter().map(|rest| ("", Block::new(rest, LABEL_ROOM, 1))))
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, [x, mut y]: Point) {
        for (lead, block) in self.blocks() {
            canvas.element(&block, |canvas| {
                if !lead.is_empty() {
                    canvas.text("muted", [x, y], Font::Bold, lead);
                }
                canvas.block("tinted", &block, [x + self.lead_width, y]);
            });
            y += block.height.max(16.0);
        }
    }
}

pub(super) struct Card<'a> {
    /// A node that has lines in it is a card, whatever its own shape.
    pub(super) shape: Shape,
    name: Block<'a>,
    lines: Stack<'a>,
    pub(super) size: Point,
}

impl<'a> Card<'a> {
    /// `listed` are the edges from it that have no arrow, and `ports` is how many arrows meet the
    /// busier of its top and its bottom.
    pub(super) fn new(
        graph: &'a Graph,
        index: usize,
        mut listed: Vec<&'a Edge>,
        ports: usize,
    ) -> Self {
        let node = &graph.nodes[index];
        // Ties stay in the order in which they were given.
        listed.sort_by_key(|&edge| (precedence(edge), graph.edges.element_offset(edge)));
        let lead = |edge: &Edge| match edge.to == index {
            true => LOOP_SIGN.to_owned(),
            false => format!(
                "{ARROW_SIGN} {}",
                Font::Bold.shorten(&graph.nodes[edge.to].label.text, 120.0)
            ),
        };
        let rows = node.rows.iter().map(|row| (String::new(), row));
        let lines = rows.chain(listed.into_iter().map(|edge| (lead(edge), &edge.label))).collect();
        let lines = Stack::new(lines, MAX_LINES_IN_CARD);
        let name = Block::in_font(&node.label, Font::Bold, 240.0, 3);
        let shape = if lines.height > 0.0 { Shape::Card } else { node.shape };
        let size = match shape {
            Shape::Card => {
                let words = (name.width + 8.0).max(lines.width) + 2.0 * PADDING;
                let below = if lines.height > 0.0 { lines.height + 8.0 } else { 4.0 };
                [
                    words.max(52.0).max(PORT_GAP * ports as f32 + 16.0),
                    name.height.max(16.0) + 10.0 + below,
                ]
            }
            Shape::Start => [12.0; 2],
            Shape::Junction => [PORT_GAP * ports.saturating_sub(1) as f32 + 12.0, 12.0],
            Shape::End => [18.0; 2],
            Shape::LeftOut => [0.0; 2],
        };
        Self { shape, name, lines, size: size.map(|it| (it / 2.0).ceil() * 2.0) }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, area: Area) {
        let middle = [area.left + area.width() / 2.0, area.top + area.height() / 2.0];
        let rule = area.top + self.name.height.max(16.0) + 10.0;
        canvas.element(&self.name, |canvas| match self.shape {
            Shape::Card => {
                let pen = self.name.label.mark.pen();
                canvas.rectangle("card", area, 8.0, Pen { width: pen.width.min(2.0), ..pen });
                let inset = if self.lines.height > 0.0 { 5.0 } else { 7.0 };
                canvas.centred_block("", &self.name, [middle[0], area.top + inset]);
                if self.lines.height > 0.0 {
                    canvas.lines(
                        "rule",
                        &[[area.left + 1.0, rule], [area.right - 1.0, rule]],
                        Pen::THIN,
                    );
                }
            }
            Shape::Start => canvas.disc("solid", middle, 6.0),
            Shape::Junction => canvas.rectangle("card", area, 6.0, Pen::THIN),
            Shape::End => {
                canvas.disc("line", middle, 9.0);
                canvas.disc("solid", middle, 5.5);
            }
            Shape::LeftOut => {}
        });
        self.lines.draw(canvas, [area.left + PADDING, rule + 4.0]);
    }
}
