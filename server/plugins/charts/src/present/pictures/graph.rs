//! A graph of charts: as it is written, or with a way through it marked.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tacit_engine::picture::graph::{MAX_NODES, Shape, neighbourhood};
use tacit_engine::picture::{Drawing, Easel, Figure, Graph, Label, Mark};
use tacit_engine::{File, Location, wording};

use crate::model::Exits;
use crate::queries::DrawnSystem;
use crate::syntax::{Content, GraphText};

/// How many of one chart's edges to charts that are left out are named.
const MAX_EDGES_OUT: usize = 8;

/// A graph whose nodes are known by their numbers.
struct Wiring<'a, Exit: Fn(usize) -> &'a Exits> {
    count: usize,
    start: &'a Exits,
    exits: Exit,
}

impl<'a, Exit: Fn(usize) -> &'a Exits> Wiring<'a, Exit> {
    /// `edge` is asked about each pair of ends, where `None` is the start or the end.
    fn draw(
        &self,
        seeds: &[usize],
        mut node: impl FnMut(usize) -> (Shape, Label),
        edge: impl Fn(Option<usize>, Option<usize>) -> Label,
    ) -> Drawing {
        let first = if seeds.is_empty() { &self.start.charts } else { seeds };
        let shown = match self.count <= MAX_NODES {
            true => (0..self.count).collect(),
            false => neighbourhood(first.iter().copied(), MAX_NODES, |it| {
                (self.exits)(it).charts.iter().copied()
            }),
        };
        let (mut graph, mut end) = (Graph::default(), None);
        graph.add(Shape::Start, Label::new("start"));
        let mut numbers = FxHashMap::default();
        for &chart in &shown {
            let (shape, label) = node(chart);
            numbers.insert(chart, graph.add(shape, label));
        }
        let sources = shown.iter().map(|&chart| (Some(chart), (self.exits)(chart)));
        let has_start = self.start.may_end || self.start.charts.iter().any(|it| shown.contains(it));
        for (from, (chart, exits)) in [(None, self.start)].into_iter().chain(sources).enumerate() {
            let (inside, outside): (IndexSet<usize>, IndexSet<_>) =
                exits.charts.iter().partition(|&to| shown.contains(to));
            for to in inside.into_iter().chain(outside.into_iter().take(MAX_EDGES_OUT)) {
                let number =
                    *numbers.entry(to).or_insert_with(|| graph.add(Shape::LeftOut, node(to).1));
                graph.join(from, number, edge(chart, Some(to)));
            }
            if exits.may_end && graph.nodes[from].shape != Shape::End {
                let end = *end.get_or_insert_with(|| graph.add(Shape::End, Label::new("end")));
                graph.join(from, end, edge(chart, None));
            }
        }
        graph.nodes[0].shape = if has_start { Shape::Start } else { Shape::LeftOut };
        let mut drawing = Drawing::of(Figure::Graph(graph));
        if shown.len() < self.count {
            let total = wording::count(self.count, "chart");
            drawing.footnotes.push(format!("This shows {} of {total}.", shown.len()));
        }
        drawing
    }
}

pub(super) fn written(file: File, text: &GraphText, easel: &mut Easel<'_>) -> Drawing {
    let place = |index: usize| file.at(text.nodes[index].name.span);
    let focus = easel.nearest((0..text.nodes.len()).map(|index| (index, place(index))));
    // A connector that is all that the start leads to is the start, under another name.
    let start = match text.start.charts[..] {
        [only]
            if matches!(text.nodes[only].content, Content::Connector)
                && !text.nodes[only].exits.may_end
                && text.nodes.iter().all(|node| !node.exits.charts.contains(&only)) =>
        {
            Some(only)
        }
        _ => None,
    };
    let node = |index: usize| {
        let (own, label) =
            (&text.nodes[index], easel.label(&*text.nodes[index].name.text, place(index)));
        match own.content {
            _ if start == Some(index) => (Shape::LeftOut, label),
            Content::Connector if own.exits == Exits::end() => (Shape::End, label),
            Content::Connector => (Shape::Junction, label),
            Content::Unknown => (
                Shape::Card,
                Label { text: format!("{}?", label.text), ..label }.marked(Mark::Faint),
            ),
            Content::Diagram(_) | Content::File(_) => (Shape::Card, label),
        }
    };
    let start = start.map_or(&text.start, |index| &text.nodes[index].exits);
    let wiring = Wiring { count: text.nodes.len(), start, exits: |index| &text.nodes[index].exits };
    let mut drawing = wiring.draw(focus.as_slice(), node, |_, _| Label::default());
    let note = "The graph has a mistake, so a chart or an edge may be missing here.";
    drawing.footnotes.extend(text.is_damaged.then(|| note.to_owned()));
    drawing
}

/// A way through the charts of a system, of which one is at fault.
pub(super) struct Way {
    pub(super) charts: Vec<usize>,
    pub(super) is_from_start: bool,
    pub(super) fault: usize,
}

pub(super) fn name_of<'a>(system: &DrawnSystem<'a>, chart: usize) -> (&'a str, Location) {
    system.charts[chart].name.unwrap_or(("the chart", system.subject()))
}

pub(super) fn traced(system: &DrawnSystem<'_>, way: &Way, easel: &mut Easel<'_>) -> Drawing {
    let stops: Vec<_> = way
        .is_from_start
        .then_some(None)
        .into_iter()
        .chain(way.charts.iter().copied().map(Some))
        .collect();
    let numbers: FxHashMap<_, _> =
        stops.array_windows().map(|&[from, to]| (from, to)).zip(1_usize..).collect();
    let edge = |from, to| match numbers.get(&(from, to)) {
        Some(number) => Label::default().marked(Mark::Trace).numbered(number),
        None => Label::default().marked(Mark::Faint),
    };
    let node = |chart| {
        let (name, location) = name_of(system, chart);
        let label = easel.label(name, location);
        (
            Shape::Card,
            match chart == way.fault {
                true => label.marked(Mark::Fault),
                false if way.charts.contains(&chart) => label.marked(Mark::Trace),
                false => label,
            },
        )
    };
    let model = &*system.model;
    let wiring =
        Wiring { count: model.charts.len(), start: &model.start, exits: |it| &model.exits[it] };
    let seeds: Vec<_> = [way.fault].into_iter().chain(way.charts.iter().rev().copied()).collect();
    let mut drawing = wiring.draw(&seeds, node, edge);
    if let Figure::Graph(graph) = &mut drawing.figure {
        let faults = graph.nodes.iter_mut().filter(|node| node.label.mark == Mark::Fault);
        faults.for_each(|node| node.label.badge = Some("!".to_owned()));
    }
    drawing
}
