use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::label;
use super::reading::Svg;
use crate::graph::{Edge, Node, Shape, neighbourhood};
use crate::{Drawing, Figure, Graph, Label};

fn graph() -> impl Strategy<Value = Graph> {
    let others = vec![Shape::Start, Shape::End, Shape::Junction, Shape::LeftOut];
    let shape = prop_oneof![5 => Just(Shape::Card), 1 => prop::sample::select(others)];
    let node = (label(), shape, prop::collection::vec(label(), 0..2));
    let edge = (
        0..99_usize,
        0..99_usize,
        prop::option::weighted(0.8, label()),
        prop::option::of(0.0..1.0_f32),
    );
    (prop::collection::vec(node, 1..14), prop::collection::vec(edge, 0..40)).prop_map(
        |(nodes, edges)| {
            let count = nodes.len();
            let node = |(index, (label, shape, rows)): (_, (Label, _, _))| Node {
                label: label.at(index),
                shape,
                rows,
            };
            let edge = |(from, to, label, traffic): (usize, usize, Option<_>, _)| Edge {
                from: from % count,
                to: to % count,
                label: label.unwrap_or_default(),
                traffic,
            };
            Graph {
                nodes: nodes.into_iter().enumerate().map(node).collect(),
                edges: edges.into_iter().map(edge).collect(),
            }
        },
    )
}

fn of(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let mut graph = Graph::default();
    (0..count).for_each(|index| _ = graph.add(Shape::Card, Label::new(format!("n{index}"))));
    for (index, (from, to)) in edges.into_iter().enumerate() {
        graph.join(from, to, Label::new(format!("e{index}")));
    }
    graph
}

fn read(graph: Graph) -> Svg {
    Svg::read(&Drawing::of(Figure::Graph(graph)).svg())
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn nothing_overlaps_and_no_arrow_runs_through_a_node_or_a_label(graph in graph()) {
        let drawn = (0..graph.nodes.len()).filter(|&it| graph.nodes[it].shape != Shape::LeftOut);
        let svg = read(graph.clone());
        prop_assert_eq!(&svg.targets, &Vec::from_iter(drawn));
        svg.check_apart();
        for area in svg.cards().into_iter().chain(svg.texts.iter().map(|(_, area)| *area)) {
            let is_inside = |&&[x, y]: &&[f32; 2]| {
                area.left + 1.0 < x && x < area.right - 1.0 && area.top + 1.0 < y && y < area.bottom - 1.0
            };
            prop_assert_eq!(svg.lines.iter().flatten().find(is_inside), None, "{:?}", area);
        }
        prop_assert!(!Drawing::of(Figure::Graph(graph)).text().contains(|it: char| it.is_control() && it != '\n'));
    }

    #[test]
    fn each_edge_is_an_arrow_to_its_node_or_a_line_that_names_it(
        count in 1..9_usize,
        ends in prop::collection::btree_set((0..8_usize, 0..8_usize), 0..50),
    ) {
        let ends: Vec<_> = ends.into_iter().filter(|&(from, to)| from.max(to) < count).collect();
        let svg = read(of(count, ends.clone()));
        let (words, cards) = (svg.words(), svg.cards());
        let is_near = |node: usize, [x, y]: [f32; 2], by: f32| {
            let card = cards[node];
            (card.left - by..=card.right + by).contains(&x) && (card.top - by..=card.bottom + by).contains(&y)
        };
        for (index, (from, to)) in ends.into_iter().enumerate() {
            let at = words.iter().position(|word| *word == format!("e{index}")).unwrap();
            let place = svg.texts[at].1;
            if is_near(from, [place.left, place.top], 0.0) {
                prop_assert_eq!(words[at - 1], if from == to { "↻".to_owned() } else { format!("→ n{to}") });
            } else {
                let joins = |line: &Vec<_>| is_near(from, line[0], 1.0) && is_near(to, line[line.len() - 1], 9.0);
                prop_assert!(svg.lines.iter().any(joins), "{} -> {}", from, to);
            }
        }
    }
}

#[test]
fn parallel_edges_share_an_arrow() {
    let svg = read(of(2, [(0, 1), (0, 1), (0, 1)]));
    assert_eq!((svg.lines.len(), svg.words()), (1, vec!["e0", "e1", "e2", "n0", "n1"]));
}

#[test]
fn only_one_arrow_goes_into_a_sink() {
    let chain = (0..5).map(|node| (node, node + 1));
    let svg = read(of(7, chain.chain((0..6).map(|node| (node, 6)))));
    assert_eq!(svg.lines.len(), 6);
    assert_eq!(svg.words().iter().filter(|word| **word == "→ n6").count(), 5);
}

#[test]
fn a_flow_reads_from_the_top_down() {
    let cards = read(of(4, [(0, 3), (0, 1), (1, 2), (2, 3), (3, 0)])).cards();
    assert!(cards.is_sorted_by(|upper, lower| upper.bottom < lower.top));
}

#[test]
fn a_complete_graph_keeps_few_arrows() {
    let svg = read(of(80, (0..80).flat_map(|from| (0..80).map(move |to| (from, to)))));
    svg.check_apart();
    assert_eq!((svg.cards().len(), svg.lines.len()), (80, 79));
}

#[test]
fn junctions_list_the_edges_that_there_is_no_room_for() {
    let mut graph = of(40, (0..40).flat_map(|from| (0..from).map(move |to| (from, to))));
    graph.nodes.iter_mut().for_each(|node| node.shape = Shape::Junction);
    let svg = read(graph);
    assert!(svg.lines.len() < 240 && svg.words().contains(&"→ n0"));
}

#[test]
fn a_neighbourhood_has_its_seeds_and_then_the_nearest() {
    assert!(
        neighbourhood([9, 1], 5, |node| [2 * node, 2 * node + 1]).into_iter().eq([9, 1, 18, 19, 2])
    );
}
