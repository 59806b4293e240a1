//! Puts nodes in layers, and orders each layer so that few arrows cross.
//!
//! Nodes are in the even layers. An arrow has a slot of its own in each layer that it passes, so it
//! never runs through a node or a label.

const SWEEPS: usize = 12;
/// In a rank with more nodes than this, those that lead nowhere are spread over several.
const WIDE_RANK: usize = 7;

pub(super) struct Layers {
    /// The slots of each, from left to right. The first slots are the nodes.
    pub(super) rows: Vec<Vec<usize>>,
    /// For each slot, its layer.
    pub(super) layer_of: Vec<usize>,
    /// For each arrow, its slots from the top down, with the nodes at both ends.
    pub(super) chains: Vec<Vec<usize>>,
    /// For each slot, those that it is joined to above and below.
    neighbours: Vec<[Vec<usize>; 2]>,
}

/// Arrows that come first have the best claim to point down.
pub(super) fn layers(count: usize, arrows: &[[usize; 2]]) -> Layers {
    let downward = without_cycles(count, arrows);
    let mut layer_of: Vec<_> = ranks(count, &downward).iter().map(|rank| 2 * rank).collect();
    let chain = |&[upper, lower]: &[usize; 2]| {
        let first = layer_of.len();
        layer_of.extend(layer_of[upper] + 1..layer_of[lower]);
        [upper].into_iter().chain(first..layer_of.len()).chain([lower]).collect()
    };
    let chains: Vec<Vec<_>> = downward.iter().map(chain).collect();
    let mut neighbours = vec![[Vec::new(), Vec::new()]; layer_of.len()];
    for &[above, below] in chains.iter().flat_map(|chain| chain.array_windows()) {
        neighbours[below][0].push(above);
        neighbours[above][1].push(below);
    }
    let mut rows = vec![Vec::new(); layer_of.iter().max().map_or(0, |last| last + 1)];
    // Depth first, which draws a tree with no crossing.
    let (mut is_placed, mut todo) = (vec![false; layer_of.len()], Vec::from_iter((0..count).rev()));
    while let Some(slot) = todo.pop() {
        if !std::mem::replace(&mut is_placed[slot], true) {
            rows[layer_of[slot]].push(slot);
            todo.extend(neighbours[slot][1].iter().rev());
        }
    }
    let mut layers = Layers { rows, layer_of, chains, neighbours };
    layers.untangle();
    layers
}

/// Each arrow as its upper and its lower end.
fn without_cycles(count: usize, arrows: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let mut below = vec![Vec::new(); count];
    let orient = |&[from, to]: &[usize; 2]| {
        let (mut is_seen, mut todo) = (vec![false; count], vec![to]);
        while let Some(node) = todo.pop() {
            if !std::mem::replace(&mut is_seen[node], true) {
                todo.extend(&below[node]);
            }
        }
        let [upper, lower] = if is_seen[from] { [to, from] } else { [from, to] };
        below[upper].push(lower);
        [upper, lower]
    };
    arrows.iter().map(orient).collect()
}

fn ranks(count: usize, arrows: &[[usize; 2]]) -> Vec<usize> {
    let mut ranks = vec![0; count];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &[upper, lower] in arrows {
            has_changed |= ranks[lower] <= ranks[upper];
            ranks[lower] = ranks[lower].max(ranks[upper] + 1);
        }
    }
    // A node with more arrows below than above shortens them by going down as far as it can.
    for node in (1..count).rev() {
        let lower = || arrows.iter().filter(|it| it[0] == node).map(|it| ranks[it[1]]);
        if lower().count() > arrows.iter().filter(|it| it[1] == node).count() {
            ranks[node] = lower().min().map_or(0, |nearest| nearest - 1);
        }
    }
    let mut sizes = vec![0; 2 * count];
    let is_leaf = |node: &usize| arrows.iter().all(|it| it[0] != *node);
    let (leaves, inner): (Vec<_>, Vec<_>) = (0..count).partition(is_leaf);
    inner.into_iter().for_each(|node| sizes[ranks[node]] += 1);
    for leaf in leaves {
        while sizes[ranks[leaf]] >= WIDE_RANK {
            ranks[leaf] += 1;
        }
        sizes[ranks[leaf]] += 1;
    }
    ranks
}

impl Layers {
    fn untangle(&mut self) {
        let mut places = vec![0; self.layer_of.len()];
        self.rows.iter().for_each(|row| number(row, &mut places));
        let mut best = (self.crossings(&places), self.rows.clone());
        for sweep in 0..SWEEPS {
            if best.0 == 0 {
                break;
            }
            let (side, count) = (sweep % 2, self.rows.len());
            for layer in (0..count).map(|it| if side == 0 { it } else { count - 1 - it }) {
                self.sort(layer, side, &mut places);
            }
            for _ in 0..4 {
                (0..count).for_each(|layer| self.swap_neighbours(layer, &mut places));
            }
            let crossings = self.crossings(&places);
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    /// By the mean place of each slot's neighbours on one side. One that has none stays put.
    fn sort(&mut self, layer: usize, side: usize, places: &mut [usize]) {
        let joined = |slot: usize| &self.neighbours[slot][side];
        let mut movable: Vec<_> =
            self.rows[layer].iter().copied().filter(|&slot| !joined(slot).is_empty()).collect();
        movable.sort_by_cached_key(|&slot| {
            1024 * joined(slot).iter().map(|&it| places[it]).sum::<usize>() / joined(slot).len()
        });
        let open = self.rows[layer].iter_mut().filter(|slot| !joined(**slot).is_empty());
        open.zip(movable).for_each(|(place, slot)| *place = slot);
        number(&self.rows[layer], places);
    }

    fn swap_neighbours(&mut self, layer: usize, places: &mut [usize]) {
        for index in 1..self.rows[layer].len() {
            let [left, right] = [self.rows[layer][index - 1], self.rows[layer][index]];
            let both = |left, right| {
                (0..2).map(|side| self.between(left, right, side, places)).sum::<usize>()
            };
            if both(right, left) < both(left, right) {
                self.rows[layer].swap(index - 1, index);
                places.swap(left, right);
            }
        }
    }

    /// How often the arrows on one side of two slots cross.
    fn between(&self, left: usize, right: usize, side: usize, places: &[usize]) -> usize {
        let others = &self.neighbours[right][side];
        let crossed =
            |&own: &usize| others.iter().filter(|&&other| places[other] < places[own]).count();
        self.neighbours[left][side].iter().map(crossed).sum()
    }

    fn crossings(&self, places: &[usize]) -> usize {
        let in_row = |row: &Vec<usize>| {
            let pairs = (0..row.len()).flat_map(|right| (0..right).map(move |left| (left, right)));
            pairs.map(|(left, right)| self.between(row[left], row[right], 1, places)).sum::<usize>()
        };
        self.rows.iter().map(in_row).sum()
    }

    pub(super) fn neighbours(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.neighbours[slot].iter().flatten().copied()
    }
}

fn number(row: &[usize], places: &mut [usize]) {
    row.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
}
