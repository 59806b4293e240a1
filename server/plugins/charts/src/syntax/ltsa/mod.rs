//! The XML that LTSA's MSC plugin saves.

mod xml;

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use tacit_engine::{Diagnostic, File, Span, codes as shared, names, wording};

use self::xml::{Element, value};
use super::canvas::Canvas;
use super::weave::{Mark, weave};
use super::{
    Anchor, Arrow, Body, ChartFile, Content, Diagram, GraphNode, GraphText, Named, Notation,
};
use crate::codes;
use crate::model::{Message, Side};

/// The chart that every run starts with.
const START: &str = "init";

/// What must be known of a chart to add a message to it.
#[derive(Debug)]
pub struct Timeline {
    /// Each `timeindex`, and where it is written.
    pub times: Vec<(i64, Span)>,
    /// The name of each instance, its start tag, and its end tag unless it closes itself.
    pub instances: Vec<(String, Span, Option<Span>)>,
    /// Whether the names of messages start with their senders and receivers.
    pub has_long_names: bool,
    /// The start of its end tag.
    pub foot: usize,
}

pub(super) fn opens_specification(text: &str) -> bool {
    xml::root_name(text).is_some_and(|name| name == "specification") && text.contains("<bmsc")
}

pub(super) fn read(file: File, text: &str, out: &mut ChartFile) {
    let root = match xml::parse(text) {
        Ok(root) => root,
        Err(error) => return out.diagnostics.push(error.diagnostic(file)),
    };
    let transitions: Vec<_> =
        root.children("hmsc").flat_map(|graph| graph.children("transition")).collect();
    let mut graph = GraphText::default();
    for chart in root.children("bmsc") {
        let span = chart.attribute("name").unwrap_or(chart.start_tag);
        if chart.attribute("negative").is_some_and(|it| value(text, it) == "true") {
            let problem =
                "negative scenarios are not analysed\nWrite it as a `forbid` block instead.";
            out.diagnostics.push(Diagnostic::new(codes::UNSUPPORTED, file.at(span), problem));
            continue;
        }
        let name = Named { text: value(text, span).into(), span };
        let body = Body::Chart(read_chart(file, text, chart).finish(&mut out.diagnostics));
        let end = chart.end_tag.unwrap_or(chart.start_tag);
        let diagram = Diagram::new(Notation::Ltsa, chart.start_tag.cover(end), span, body);
        let is_part = !transitions.is_empty();
        out.diagrams.push(Diagram {
            name: Some(name.text.clone()),
            is_part,
            foot: end.start(),
            ..diagram
        });
        graph.nodes.push(GraphNode::new(name, Content::Diagram(out.diagrams.len() - 1)));
    }
    if let Some(header) =
        root.children("hmsc").next().filter(|_| !transitions.is_empty()).map(|it| it.start_tag)
    {
        wire(file, text, &transitions, &mut graph, &mut out.diagnostics);
        if graph.start.charts.is_empty() {
            let message = format!("no transition leads from `{START}`, so nothing is checked");
            out.diagnostics.push(Diagnostic::new(codes::INVALID_GRAPH, file.at(header), message));
            graph.is_damaged = true;
        }
        let diagram =
            Diagram::new(Notation::Ltsa, Span::new(0, text.len()), header, Body::Graph(graph));
        out.diagrams
            .push(Diagram { foot: root.end_tag.map_or(text.len(), Span::start), ..diagram });
    }
}

fn wire(
    file: File,
    text: &str,
    transitions: &[&Element<'_>],
    graph: &mut GraphText,
    out: &mut Vec<Diagnostic>,
) {
    let mut numbers = IndexMap::new();
    for (index, GraphNode { name, .. }) in graph.nodes.iter().enumerate() {
        let first = *numbers.entry(name.text.to_string()).or_insert(index);
        if first != index {
            let first = file.at(graph.nodes[first].name.span);
            out.push(shared::duplicate_name("a chart", &name.text, file.at(name.span), first));
        }
    }
    graph.is_damaged = numbers.len() < graph.nodes.len();
    for transition in transitions {
        let [from, to] = ["from", "to"].map(|end| {
            let span =
                transition.content_of(end).unwrap_or(Span::empty(transition.start_tag.end()));
            let name = value(text, span);
            let number = numbers.get(&name).copied().unwrap_or_else(|| {
                let content = if name == START { Content::Connector } else { Content::Unknown };
                if name != START {
                    let nearest = names::nearest(&name, numbers.keys().map(String::as_str));
                    let advice =
                        nearest.map_or(String::new(), |it| format!("\nDid you mean `{it}`?"));
                    let problem =
                        format!("there is no chart called {}{advice}", wording::name(&name));
                    out.push(Diagnostic::new(shared::UNKNOWN_NAME, file.at(span), problem));
                    graph.is_damaged = true;
                }
                graph
                    .nodes
                    .push(GraphNode::new(Named { text: name.as_str().into(), span }, content));
                numbers.insert(name.clone(), graph.nodes.len() - 1);
                graph.nodes.len() - 1
            });
            (number, name == START)
        });
        graph.nodes[from.0].exits.charts.push(to.0);
        if from.1 {
            graph.start.charts = vec![from.0];
        }
    }
}

struct EventText {
    time: i64,
    side: Side,
    /// The sender, the receiver and the name.
    key: [String; 3],
    span: Span,
}

fn read_chart(file: File, text: &str, chart: &Element<'_>) -> Canvas {
    let mut canvas = Canvas::new(file);
    let foot = chart.end_tag.map_or(0, Span::start);
    let mut timeline =
        Timeline { times: Vec::new(), instances: Vec::new(), has_long_names: false, foot };
    let mut events = Vec::new();
    for instance in chart.children("instance") {
        let own = instance.attribute("name").map_or(String::new(), |name| value(text, name));
        for (side, tag, other) in [(Side::Send, "output", "to"), (Side::Receive, "input", "from")] {
            for event in instance.children(tag) {
                let time = event
                    .attribute("timeindex")
                    .and_then(|it| Some((value(text, it).parse().ok()?, it)));
                let (Some(time), Some(name), Some(other)) =
                    (time, event.content_of("name"), event.content_of(other))
                else {
                    let problem = format!(
                        "expected a whole number as `timeindex`, a `<name>` and a `<{other}>`"
                    );
                    canvas.error(event.start_tag, problem);
                    continue;
                };
                let mut key = [own.clone(), value(text, other), value(text, name)];
                key.swap(0, usize::from(side == Side::Receive));
                timeline.has_long_names |= short_name(&key) != key[2];
                timeline.times.push(time);
                events.push(EventText { time: time.0, side, key, span: name });
            }
        }
        timeline.instances.push((own, instance.start_tag, instance.end_tag));
    }
    events.sort_by_key(|event| (event.time, event.side));
    draw(&mut canvas, &events, &Arc::new(timeline));
    canvas
}

/// LTSA may put the sender and the receiver before a name.
fn short_name([from, to, name]: &[String; 3]) -> &str {
    match name.splitn(3, ',').collect::<Vec<_>>()[..] {
        [first, second, rest]
            if first.eq_ignore_ascii_case(from) && second.eq_ignore_ascii_case(to) =>
        {
            rest
        }
        _ => name,
    }
}

/// The events are in order of time.
fn draw(canvas: &mut Canvas, events: &[EventText], timeline: &Arc<Timeline>) {
    let mut receives = IndexMap::<_, VecDeque<_>>::new();
    for (stage, event) in events.iter().enumerate().filter(|(_, it)| it.side == Side::Receive) {
        receives.entry(&event.key).or_default().push_back(stage);
    }
    let (mut lifelines, mut pieces, mut marks, mut unmatched) =
        (IndexSet::new(), Vec::new(), Vec::new(), Vec::new());
    for (send, event) in events.iter().enumerate().filter(|(_, it)| it.side == Side::Send) {
        let Some(receive) = receives.get_mut(&event.key).and_then(VecDeque::pop_front) else {
            unmatched.push(send);
            continue;
        };
        for (stage, name) in [send, receive].into_iter().zip(&event.key) {
            let lifeline = lifelines.insert_full(name).0;
            marks.push(Mark {
                piece: pieces.len(),
                lifeline,
                stage,
                side: Some(events[stage].side),
            });
        }
        let anchor = Some(Anchor::Timeline(timeline.clone(), [event.time, events[receive].time]));
        let arrow = Arrow { receive: events[receive].span, anchor, ..Arrow::at(event.span) };
        let message = Message::new(&event.key[0], &event.key[1], short_name(&event.key));
        pieces.push(vec![canvas.number(message, arrow)]);
    }
    for EventText { side, key, span, .. } in
        unmatched.into_iter().chain(receives.into_values().flatten()).map(|it| &events[it])
    {
        let item = canvas.unmatched(&Message::new(&key[0], &key[1], short_name(key)), *side, *span);
        canvas.block.push(item);
    }
    canvas.block.extend(weave(pieces, &marks, &[]).block);
}
