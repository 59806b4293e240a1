//! Makes a block of what is drawn on each lifeline, for the notations that order events only there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::model::{Block, Event, Item, Side, Tangle};

/// Where a piece touches a lifeline. A piece is a message, or a block that spans lifelines.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub(super) piece: usize,
    pub(super) lifeline: usize,
    /// Its place on the lifeline. The events of a coregion share one.
    pub(super) stage: usize,
    /// `None` for a block.
    pub(super) side: Option<Side>,
}

pub(super) struct Woven {
    pub(super) block: Block,
    /// For each piece, how many clusters of pieces come before it.
    pub(super) places: Vec<usize>,
    /// The blocks that a message is on its way across. Each has become [`Item::Unknown`].
    pub(super) straddled: Vec<usize>,
}

/// Pieces keep their order where the lifelines allow it. `orderings` are pairs of indices of marks
/// in one coregion.
pub(super) fn weave(mut pieces: Vec<Block>, marks: &[Mark], orderings: &[(usize, usize)]) -> Woven {
    let mut sorted: Vec<_> = (0..marks.len()).collect();
    sorted.sort_by_key(|&mark| (marks[mark].lifeline, marks[mark].stage));
    let mut graph = DiGraph::<(), ()>::new();
    pieces.iter().for_each(|_| _ = graph.add_node(()));
    let mut is_in_coregion = vec![false; marks.len()];
    for pair in sorted.windows(2).filter(|pair| marks[pair[0]].lifeline == marks[pair[1]].lifeline)
    {
        let [first, second] = [marks[pair[0]], marks[pair[1]]];
        graph.extend_with_edges([(first.piece as u32, second.piece as u32)]);
        if first.stage == second.stage {
            graph.extend_with_edges([(second.piece as u32, first.piece as u32)]);
            pair.iter().for_each(|&mark| is_in_coregion[mark] = true);
        }
    }
    let places = places(&graph);
    let mut clusters =
        vec![(Vec::new(), Tangle::default()); places.iter().max().map_or(0, |last| last + 1)];
    (0..pieces.len()).for_each(|piece| clusters[places[piece]].0.push(piece));
    let mut numbers = vec![0; marks.len()];
    for index in sorted {
        let Mark { piece, stage, side, .. } = marks[index];
        if let (Some(side), &[Item::Message(message)]) = (side, &pieces[piece][..]) {
            let events = &mut clusters[places[piece]].1.events;
            numbers[index] = events.len();
            events.push(Event { message, side, stage, is_in_coregion: is_in_coregion[index] });
        }
    }
    for &(first, second) in orderings {
        clusters[places[marks[first].piece]].1.orderings.push((numbers[first], numbers[second]));
    }

    let mut is_block = vec![false; pieces.len()];
    marks.iter().for_each(|mark| {
        is_block[mark.piece] = mark.side.is_none() || pieces[mark.piece] == [Item::Unknown]
    });
    let (mut block, mut straddled) = (Block::new(), Vec::new());
    for (members, tangle) in clusters {
        let receives_first = matches!(tangle.events[..], [first, second]
            if first.side == Side::Receive && first.stage < second.stage && graph.contains_edge((members[0] as u32).into(), (members[0] as u32).into()));
        if members.len() == 1 && !receives_first {
            block.append(&mut pieces[members[0]]);
        } else if members.iter().any(|&piece| is_block[piece]) {
            straddled.extend(
                members
                    .into_iter()
                    .filter(|&piece| is_block[piece] && pieces[piece] != [Item::Unknown]),
            );
            block.push(Item::Unknown);
        } else {
            block.push(Item::Tangle(Box::new(tangle)));
        }
    }
    Woven { block, places, straddled }
}

/// Numbers the strongly connected parts so that edges lead forwards, lowest nodes first.
fn places(graph: &DiGraph<(), ()>) -> Vec<usize> {
    let parts = kosaraju_scc(graph);
    let (mut part_of, mut waits) = (vec![0; graph.node_count()], vec![0; parts.len()]);
    for (index, part) in parts.iter().enumerate() {
        part.iter().for_each(|node| part_of[node.index()] = index);
    }
    let later = |part: usize| {
        let nodes = parts[part].iter().flat_map(|&node| graph.neighbors(node));
        nodes.map(|node| part_of[node.index()]).filter(move |&other| other != part)
    };
    (0..parts.len()).flat_map(later).for_each(|part| waits[part] += 1);
    let entry = |part: usize| Reverse((parts[part].iter().min(), part));
    let mut ready: BinaryHeap<_> =
        (0..parts.len()).filter(|&part| waits[part] == 0).map(entry).collect();
    let mut places = vec![0; graph.node_count()];
    for place in 0.. {
        let Some(Reverse((_, part))) = ready.pop() else { break };
        parts[part].iter().for_each(|node| places[node.index()] = place);
        for next in later(part) {
            waits[next] -= 1;
            ready.extend((waits[next] == 0).then(|| entry(next)));
        }
    }
    places
}
