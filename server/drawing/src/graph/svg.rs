//! A graph as SVG. Arrows run straight through each layer, and curve in the gaps between layers.

use super::card::{ARROW_SIGN, Card, LOOP_SIGN, PORT_GAP, Stack};
use super::fold::{Bundle, Folded, fold};
use super::layers::{Layers, layers};
use super::spread::spread;
use super::{Graph, Shape};
use crate::canvas::{Area, Canvas, HEAD_LENGTH, Pen, Point, Stretch};

/// Between an arrow and its label.
const LABEL_GAP: f32 = 7.0;
/// Past this width of labels in one layer, further ones look for another.
const ROOMY_WIDTH: f32 = 1200.0;
const LOOP_WIDTH: f32 = 28.0;
/// The least room on each side of a node, and of an arrow that passes.
const NODE_MARGIN: f32 = 14.0;
const ARROW_MARGIN: f32 = 9.0;

/// Also gives the sentences that explain its signs.
pub(crate) fn svg(graph: &Graph) -> (Canvas, Vec<String>) {
    let folded = fold(graph);
    let (layout, mut canvas) = (Layout::new(graph, &folded), Canvas::default());
    let bundles = folded.arrows.iter().chain(&folded.loops);
    let busiest = bundles.filter_map(Bundle::traffic).fold(f32::MIN_POSITIVE, f32::max);
    let pen = |bundle: &Bundle<'_>| {
        let (own, share) = (bundle.mark().pen(), bundle.traffic().map(|it| it.max(0.0) / busiest));
        Pen { width: share.map_or(own.width, |share| 1.0 + 3.0 * share.sqrt()), ..own }
    };

    let ports = layout.ports();
    let mut order: Vec<_> = folded.arrows.iter().enumerate().collect();
    order.sort_by_key(|(_, arrow)| arrow.mark());
    for (index, arrow) in order {
        layout.draw_arrow(&mut canvas, index, arrow, ports[index], pen(arrow));
    }
    for (bundle, stack) in folded.loops.iter().zip(&layout.loop_labels) {
        draw_loop(&mut canvas, bundle, stack, layout.area(bundle.from), pen(bundle));
    }
    for (slot, &node) in layout.drawn.iter().enumerate() {
        layout.cards[slot].draw(&mut canvas, layout.area(node));
    }

    let has_listed = |is_loop| folded.listed.iter().any(|it| (it.from == it.to) == is_loop);
    let signs =
        [(true, LOOP_SIGN, "stays there"), (false, ARROW_SIGN, "goes to the one that it names")];
    let signs =
        signs.iter().filter(|sign| has_listed(sign.0)).map(|it| format!("{} {}", it.1, it.2));
    let key = signs.reduce(|first, second| format!("{first}, and {second}"));
    (canvas, key.map(|key| format!("In a box, {key}.")).into_iter().collect())
}

struct Layout<'a> {
    /// The nodes that are not left out, in order. They are the first slots.
    drawn: Vec<usize>,
    cards: Vec<Card<'a>>,
    /// One for each arrow, and for each loop.
    labels: Vec<Stack<'a>>,
    loop_labels: Vec<Stack<'a>>,
    label_slots: Vec<usize>,
    layers: Layers,
    /// The horizontal place of each slot.
    places: Vec<f32>,
    /// The top and the bottom of each layer.
    bands: Vec<[f32; 2]>,
}

/// For each arrow, the slot that has its label: in a layer between nodes, and as near to its start
/// as there is room. `starts` has the slot that each leaves.
fn label_slots(
    layers: &Layers,
    starts: impl Iterator<Item = usize>,
    labels: &[Stack<'_>],
) -> Vec<usize> {
    let mut arrows: Vec<_> = layers.chains.iter().zip(starts).enumerate().collect();
    // Those that have no choice go first.
    arrows.sort_by_key(|(_, (chain, _))| chain.len());
    let (mut loads, mut slots) = (vec![0.0_f32; layers.rows.len()], vec![0; labels.len()]);
    for (index, (chain, start)) in arrows {
        let mut choices: Vec<_> = chain.iter().copied().skip(1).step_by(2).collect();
        if chain[0] != start {
            choices.reverse();
        }
        let excess = |slot: &usize| (loads[layers.layer_of[*slot]] - ROOMY_WIDTH).max(0.0) as u32;
        slots[index] = choices.into_iter().min_by_key(excess).unwrap_or(chain[1]);
        loads[layers.layer_of[slots[index]]] += labels[index].width;
    }
    slots
}

/// Whether a label goes on the left of its arrow, where it keeps no other arrow away.
fn is_on_left(layers: &Layers, slot: usize) -> bool {
    matches!(layers.rows[layers.layer_of[slot]][..], [first, _, ..] if first == slot)
}

impl<'a> Layout<'a> {
    fn new(graph: &'a Graph, folded: &Folded<'a>) -> Self {
        let drawn: Vec<_> =
            (0..graph.nodes.len()).filter(|&it| graph.nodes[it].shape != Shape::LeftOut).collect();
        let slot = |node: usize| drawn.partition_point(|&it| it < node);
        let ends: Vec<_> = folded.arrows.iter().map(|it| [it.from, it.to].map(slot)).collect();
        let layers = layers(drawn.len(), &ends);

        let (mut listed, mut ports) = (vec![Vec::new(); drawn.len()], vec![[0, 0]; drawn.len()]);
        folded.listed.iter().for_each(|it| listed[slot(it.from)].extend(&it.edges));
        for chain in &layers.chains {
            ports[chain[0]][0] += 1;
            ports[chain[chain.len() - 1]][1] += 1;
        }
        let cards = drawn.iter().zip(listed).zip(ports);
        let cards: Vec<_> = cards
            .map(|((&node, listed), [a, b])| Card::new(graph, node, listed, a.max(b)))
            .collect();
        let [labels, loop_labels] = [&folded.arrows, &folded.loops]
            .map(|all| Vec::from_iter(all.iter().map(|it| Stack::on_arrow(&it.edges))));

        let mut reach = vec![[ARROW_MARGIN; 2]; layers.layer_of.len()];
        let mut heights = vec![0.0_f32; layers.rows.len()];
        let mut make_room = |slot: usize, [left, right]: [f32; 2], height: f32| {
            reach[slot] = [reach[slot][0] + left, reach[slot][1] + right];
            heights[layers.layer_of[slot]] = heights[layers.layer_of[slot]].max(height);
        };
        for (slot, Card { size, .. }) in cards.iter().enumerate() {
            make_room(slot, [size[0] / 2.0 + NODE_MARGIN - ARROW_MARGIN; 2], size[1]);
        }
        for (bundle, stack) in folded.loops.iter().zip(&loop_labels) {
            make_room(slot(bundle.from), [0.0, LOOP_WIDTH + LABEL_GAP + stack.width], stack.height);
        }
        let label_slots = label_slots(&layers, ends.iter().map(|ends| ends[0]), &labels);
        for (&slot, stack) in label_slots.iter().zip(&labels) {
            let width = if stack.width > 0.0 { LABEL_GAP + stack.width } else { 0.0 };
            make_room(
                slot,
                if is_on_left(&layers, slot) { [width, 0.0] } else { [0.0, width] },
                stack.height,
            );
        }
        let places = spread(&layers, &reach, drawn.len());

        // The further an arrow goes sideways, the more height its curve gets.
        let mut gaps = vec![0.0_f32; heights.len()];
        for pair in layers.chains.iter().flat_map(|chain| chain.windows(2)) {
            let sideways = (places[pair[0]] - places[pair[1]]).abs();
            let gap = &mut gaps[layers.layer_of[pair[0]]];
            *gap = gap.max((16.0 + sideways * 0.14).min(90.0).round());
        }
        let bands = heights.iter().zip(gaps).scan(0.0, |top, (height, gap)| {
            let band = [*top, *top + height];
            *top = band[1] + gap;
            Some(band)
        });
        Self {
            bands: bands.collect(),
            drawn,
            cards,
            labels,
            loop_labels,
            label_slots,
            layers,
            places,
        }
    }

    fn slot(&self, node: usize) -> usize {
        self.drawn.partition_point(|&it| it < node)
    }

    fn band(&self, slot: usize) -> [f32; 2] {
        self.bands[self.layers.layer_of[slot]]
    }

    /// A layer with nothing in it has nothing to steer round, so one curve takes it in.
    fn has_room(&self, slot: usize) -> bool {
        self.band(slot)[0] < self.band(slot)[1]
    }

    fn area(&self, node: usize) -> Area {
        let slot = self.slot(node);
        let ([top, bottom], size) = (self.band(slot), self.cards[slot].size);
        Area::new([self.places[slot] - size[0] / 2.0, (top + bottom - size[1]) / 2.0], size)
    }

    /// For each arrow, where it meets its upper and its lower node: as near to straight as the
    /// other arrows there allow.
    fn ports(&self) -> Vec<[Point; 2]> {
        let mut meeting = vec![[Vec::new(), Vec::new()]; self.drawn.len()];
        for (arrow, chain) in self.layers.chains.iter().enumerate() {
            let next = |slots: &mut dyn Iterator<Item = &usize>| {
                slots.skip(1).copied().find(|&it| self.has_room(it))
            };
            let inner = [next(&mut chain.iter()), next(&mut chain.iter().rev())]
                .map(|it| it.unwrap_or(chain[1]));
            for (end, node) in [chain[0], chain[chain.len() - 1]].into_iter().enumerate() {
                let beyond = self.places[inner[end]];
                // Two that go straight to each other's node meet halfway.
                let wish = if self.cards.get(inner[end]).is_some_and(|it| it.shape == Shape::Card) {
                    (beyond + self.places[node]) / 2.0
                } else {
                    beyond
                };
                meeting[node][end].push((wish, arrow));
            }
        }
        let mut ports = vec![[[0.0; 2]; 2]; self.layers.chains.len()];
        for (&node, sides) in self.drawn.iter().zip(meeting) {
            let area = self.area(node);
            let (inset, step) = match self.cards[self.slot(node)].shape {
                Shape::Card => (14.0, PORT_GAP),
                Shape::Junction => (6.0, PORT_GAP),
                _ => (area.width() / 2.0, 0.0),
            };
            for (end, mut arrows) in sides.into_iter().enumerate() {
                arrows.sort_by(|a, b| a.0.total_cmp(&b.0));
                let mut least = area.left + inset;
                for (index, &(wish, arrow)) in arrows.iter().enumerate() {
                    let most = area.right - inset - step * (arrows.len() - 1 - index) as f32;
                    let x = wish.min(most).max(least);
                    ports[arrow][end] = [x, [area.bottom, area.top][end]];
                    least = x + step;
                }
            }
        }
        ports
    }

    fn draw_arrow(
        &self,
        canvas: &mut Canvas,
        index: usize,
        arrow: &Bundle<'_>,
        ports: [Point; 2],
        pen: Pen,
    ) {
        let chain = &self.layers.chains[index];
        // Pairs of points, between which it runs straight through a layer.
        let mut points = vec![ports[0], [ports[0][0], self.band(chain[0])[1]]];
        for &slot in chain[1..chain.len() - 1].iter().filter(|&&slot| self.has_room(slot)) {
            points.extend(self.band(slot).map(|y| [self.places[slot], y]));
        }
        points.extend([[ports[1][0], self.band(chain[chain.len() - 1])[0]], ports[1]]);
        if chain[0] != self.slot(arrow.from) {
            points.reverse();
        }
        let (last, down) =
            (points.len() - 1, (points[points.len() - 1][1] - points[0][1]).signum());
        let tip = points[last];
        points[last][1] -= down * HEAD_LENGTH;
        if (points[last][1] - points[last - 1][1]) * down < 0.0 {
            points[last - 1] = points[last];
        }
        let stretches =
            points.array_windows().filter(|[from, to]| from != to).map(|&[from, to]| {
                let middle = (from[1] + to[1]) / 2.0;
                match from[0] == to[0] {
                    true => Stretch::Line(to),
                    false => Stretch::Curve([[from[0], middle], [to[0], middle], to]),
                }
            });
        canvas.group(arrow.mark(), arrow.edges[0].label.target, |canvas| {
            canvas.path("line", points[0], &stretches.collect::<Vec<_>>(), pen);
            canvas.head(points[last], tip, pen);
        });
        let (slot, stack) = (self.label_slots[index], &self.labels[index]);
        let [top, bottom] = self.band(slot);
        let offset =
            if is_on_left(&self.layers, slot) { -LABEL_GAP - stack.width } else { LABEL_GAP };
        stack.draw(canvas, [self.places[slot] + offset, (top + bottom - stack.height) / 2.0]);
    }
}

fn draw_loop(canvas: &mut Canvas, bundle: &Bundle<'_>, stack: &Stack<'_>, node: Area, pen: Pen) {
    let (x, y, far) = (node.right, (node.top + node.bottom) / 2.0, node.right + LOOP_WIDTH + 6.0);
    let half = (node.height() / 4.0).min(7.0);
    canvas.group(bundle.mark(), bundle.edges[0].label.target, |canvas| {
        let base = canvas.head([far, y + half + 10.0], [x, y + half], pen);
        let curve = Stretch::Curve([[far, y - half - 12.0], [far, y + half + 10.0], base]);
        canvas.path("line", [x, y - half], &[curve], pen);
    });
    stack.draw(canvas, [x + LOOP_WIDTH + LABEL_GAP, y - stack.height / 2.0]);
}
