//! What each notation lowers to.

mod hosts;
mod mermaid;
mod plantuml;
mod z120;

use tacit_engine::testing::Fixture;

use super::*;
use crate::model::{Item, Kind, Message, Side};

fn write(messages: &[Message], block: &[Item]) -> String {
    let each = |blocks: &[Vec<Item>]| {
        Vec::from_iter(blocks.iter().map(|it| write(messages, it))).join(" | ")
    };
    let item = |item: &Item| match item {
        &Item::Message(index) => {
            let Message { from, to, label, kind } = &messages[index];
            format!("{from}{}{to}:{label}", if *kind == Kind::Whole { ">" } else { "~" })
        }
        Item::Tangle(tangle) => {
            let sign = |side| if side == Side::Send { '!' } else { '?' };
            let events = tangle
                .events
                .iter()
                .map(|it| format!("{}{}", sign(it.side), messages[it.message].label));
            format!("tangle({})", Vec::from_iter(events).join(" "))
        }
        Item::Choice(blocks) => format!("alt({})", each(blocks)),
        Item::Par(blocks) => format!("par({})", each(blocks)),
        Item::Loop(body) => format!("loop({})", write(messages, body)),
        Item::Frame(body) => format!("frame({})", write(messages, body)),
        Item::Stop => "stop".to_owned(),
        Item::Unknown => "?".to_owned(),
    };
    Vec::from_iter(block.iter().map(item)).join(" ")
}

/// The diagrams of the first file that stand alone, and then the code and line of each problem.
fn lowered(files: &str) -> String {
    let fixture = Fixture::new(&[&crate::Charts], &format!("//- {files}"));
    let (db, file) = (fixture.host.db(), fixture.file(files.lines().next().unwrap()));
    let ChartFile { diagrams, diagnostics } = chart_file(db, file);
    let diagram = |diagram: &Diagram| match &diagram.body {
        Body::Chart(chart) => write(&chart.model.messages, &chart.model.body),
        Body::Graph(graph) => {
            let exits = |exits: &crate::model::Exits| {
                format!("{:?}{}", exits.charts, if exits.may_end { "." } else { "" })
            };
            let nodes =
                graph.nodes.iter().map(|node| format!(" {}{}", node.name.text, exits(&node.exits)));
            format!("{}{}", exits(&graph.start), nodes.collect::<String>())
        }
    };
    let line = |found: &tacit_engine::Diagnostic| {
        tacit_engine::line_index(db, file).line_of(found.location.span.start()) + 1
    };
    let problems: std::collections::BTreeSet<_> =
        diagnostics.iter().map(|it| format!(" [{} {}]", it.code, line(it))).collect();
    Vec::from_iter(diagrams.iter().filter(|it| !it.is_part).map(diagram)).join("; ")
        + &String::from_iter(problems)
}

/// `wrap` makes a file of each text.
#[track_caller]
fn assert_lowered(wrap: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let actual = cases.iter().map(|&(text, expected)| (text, expected, lowered(&wrap(text))));
    let wrong: Vec<_> = actual.filter(|(_, expected, actual)| actual != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_arcskip_lands_on_a_later_row() {
    assert_lowered(
        |text| format!("c.msc\nmsc {{ a, b; {text} }}"),
        &[
            ("a -> b [label=x, arcskip=1]; b -> a [label=y, arcskip=1];", "a>b:x b>a:y"),
            ("a -> b [label=x, arcskip=2]; b -> a [label=y]; |||;", "tangle(!x ?y !y ?x)"),
            ("a -> b [label=x, arcskip=2]; a -> b [label=y];", "tangle(!x !y ?y ?x)"),
            ("a -> b [label=x, arcskip=2]; b -> * [label=y];", "? [unsupported 1]"),
        ],
    );
}

#[test]
fn ltsa_events_go_by_their_time() {
    let event = |tag, time, name, end, other| {
        format!("<{tag} timeindex='{time}'><name>{name}</name><{end}>{other}</{end}></{tag}>")
    };
    let chart = |times: &str| {
        let [x, y, x_in, y_in] = [0, 1, 2, 3].map(|at| times[at..=at].to_owned());
        let a = event("input", y_in, "y &amp; z", "from", "B")
            + &event("output", x, "a,b,x", "to", "B");
        let b = event("output", y, "y &amp; z", "to", "A")
            + &event("input", x_in, "a,b,x", "from", "A");
        format!(
            "s.xml\n\u{feff}<specification><bmsc name='C'><instance name='A'>{a}</instance>\n<instance name='B'>{b}</instance></bmsc></specification>"
        )
    };
    assert_lowered(
        chart,
        &[
            ("2121", "B>A:y & z A>B:x"),
            ("1122", "tangle(!x ?y & z !y & z ?x)"),
            ("1?11", "? ? A>B:x [syntax 2] [unmatched-message 1]"),
        ],
    );
    assert_eq!(lowered("s.xml\n<specification>\n<bmsc name='C'>\n</specification>"), " [syntax 3]");
    assert_eq!(lowered("s.xml\n<project><bmsc/></project>"), "");
}
