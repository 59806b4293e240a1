//! One system, written in each notation, has the same findings and the same working actions.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::actions::assert_actions_work;
use super::*;

const NAMES: [&str; 4] = ["A", "B", "C", "D"];
const ALL_CHECKS: &str = "[levels]\nrace = \"warning\"\nnon-local-choice = \"warning\"\nunbounded-channel = \"warning\"\nchart-livelock = \"off\"";

type Arc = (usize, usize, usize);

#[derive(Clone, Debug)]
enum Piece {
    Arc(Arc),
    Block(&'static str, Vec<Vec<Piece>>),
}

fn arc() -> impl Strategy<Value = Arc> {
    (0..4_usize, 0..4_usize, 0..3_usize)
}

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    let arcs = |most| vec(arc().prop_map(Piece::Arc), 1..=most);
    let inner = arcs(2).prop_recursive(2, 4, 2, move |inner| {
        let block = |keyword, count| vec(inner.clone(), count).prop_map(move |it| Piece::Block(keyword, it));
        let par = vec(arcs(1), 2).prop_map(|it| Piece::Block("par", it));
        vec(prop_oneof![3 => arc().prop_map(Piece::Arc), 2 => block("alt", 2), 1 => block("opt", 1), 1 => block("loop", 1), 1 => par], 1..=2)
    });
    let early_end =
        prop::option::weighted(0.2, arcs(2).prop_map(|it| Piece::Block("break", vec![it])));
    (early_end, inner).prop_map(|(first, rest)| first.into_iter().chain(rest).collect())
}

/// Writes an arc, and what opens, divides and closes a block.
struct Syntax<'a> {
    arc: &'a dyn Fn(&str, &str, &str) -> String,
    block: &'a dyn Fn(&str) -> [String; 3],
}

impl Syntax<'_> {
    fn write(&self, pieces: &[Piece]) -> String {
        let write = |piece: &Piece| match piece {
            &Piece::Arc((from, to, label)) => {
                (self.arc)(NAMES[from], NAMES[to], &format!("m{label}"))
            }
            Piece::Block(keyword, sections) => {
                let [open, divide, close] = (self.block)(keyword);
                let sections: Vec<_> = sections.iter().map(|it| self.write(it)).collect();
                format!("{open}\n{}{close}\n", sections.join(&format!("{divide}\n")))
            }
        };
        pieces.iter().map(write).collect()
    }
}

fn z120_block(keyword: &str, prefix: &str, suffix: &str) -> [String; 3] {
    let keyword = keyword.replace("break", "exc");
    let bounds = if keyword == "loop" { "<0,inf>" } else { "" };
    [
        format!("{prefix}{keyword}{bounds} begin{suffix};"),
        format!("{keyword};"),
        format!("{keyword} end;"),
    ]
}

/// The instances of a chart, each with all its events.
fn z120_lifelines(pieces: &[Piece]) -> String {
    let lifeline = |own: &str| {
        let arc = |from: &str, to: &str, label: &str| {
            let events = [
                (from, format!("out {label} to {to};\n")),
                (to, format!("in {label} from {from};\n")),
            ];
            events.into_iter().filter(|it| it.0 == own).map(|it| it.1).collect()
        };
        let events =
            Syntax { arc: &arc, block: &|it| z120_block(it, "", " shared all") }.write(pieces);
        format!("instance {own};\n{events}endinstance;\n")
    };
    NAMES.map(lifeline).concat()
}

fn single_charts(pieces: &[Piece]) -> Vec<String> {
    let keywords = |divider: &'static str| {
        move |it: &str| {
            [it.to_owned(), if it == "par" { divider } else { "else" }.to_owned(), "end".to_owned()]
        }
    };
    let mermaid = Syntax {
        arc: &|from, to, label| format!("{from}->>{to}: {label}\n"),
        block: &keywords("and"),
    }
    .write(pieces);
    let plantuml = Syntax {
        arc: &|from, to, label| format!("{to} <- {from} : {label}\n"),
        block: &keywords("else"),
    }
    .write(pieces);
    let xu = Syntax {
        arc: &|from, to, label| format!("{from} => {to} [label={label}];\n"),
        block: &|it| [format!("A {it} D {{"), "---;".to_owned(), "};".to_owned()],
    };
    let z120 = Syntax {
        arc: &|from, to, label| {
            format!("{from}: out {label} to {to};\n{to}: in {label} from {from};\n")
        },
        block: &|it| z120_block(it, "all: ", ""),
    };
    let heads = NAMES.map(|it| format!("{it}: instance;\n")).concat();
    let quoted: String = mermaid.lines().map(|line| format!("> {line}\r\n")).collect();
    vec![
        format!("c.mmd\nsequenceDiagram\n{mermaid}"),
        format!("c.md\n> ```mermaid\r\n> sequenceDiagram\r\n{quoted}> ```\r\n"),
        format!("c.puml\n@startuml\n{plantuml}@enduml"),
        format!("c.adoc\n[plantuml]\n----\n{plantuml}----\n"),
        format!("c.xu\nmsc {{\nA, B, C, D;\n{}}}", xu.write(pieces)),
        format!("c.mpr\nmsc C;\n{heads}{}endmsc;", z120.write(pieces)),
        format!("c.msc\nMSC C;\n{}ENDMSC;", z120_lifelines(pieces)),
    ]
}

/// The first chart comes first, and each has those that may follow it.
fn graphs(charts: &[(Vec<Arc>, Vec<usize>)]) -> Vec<String> {
    let (mut hmsc, mut nodes, mut bodies, mut transitions, mut bmscs) = Default::default();
    let add = |text: &mut String, more: String| text.push_str(&more);
    for (index, (arcs, next)) in charts.iter().enumerate() {
        let pieces: Vec<_> = arcs.iter().copied().map(Piece::Arc).collect();
        let lines = Syntax {
            arc: &|from, to, label| format!("  {from} -> {to}: {label}\n"),
            block: &|_| Default::default(),
        }
        .write(&pieces);
        let next: Vec<_> = next.iter().map(|it| format!("C{}", it % charts.len())).collect();
        add(&mut hmsc, format!("chart C{index} {{\n{lines}}}\nC{index} -> {}\n", next.join(", ")));
        add(&mut nodes, format!("C{index}: reference C{index} connect {};\n", next.join(", ")));
        add(&mut bodies, format!("msc C{index};\n{}endmsc;\n", z120_lifelines(&pieces)));
        add(
            &mut transitions,
            next.iter()
                .map(|to| format!("<transition><from>C{index}</from><to>{to}</to></transition>\n"))
                .collect(),
        );
        let instance = |own: usize| {
            let events = arcs.iter().enumerate().flat_map(|(time, &(from, to, label))| {
                let event = |tag, end, other: usize| format!("<{tag} timeindex=\"{time}\">\n<name>m{label}</name><{end}>{}</{end}></{tag}>\n", NAMES[other]);
                [(to == own).then(|| event("input", "from", from)), (from == own).then(|| event("output", "to", to))]
            });
            match events.flatten().collect::<String>() {
                events if events.is_empty() => format!("<instance name=\"{}\" />\n", NAMES[own]),
                events => format!("<instance name=\"{}\">\n{events}</instance>\n", NAMES[own]),
            }
        };
        add(
            &mut bmscs,
            format!("<bmsc name=\"C{index}\">\n{}</bmsc>\n", [0, 1, 2, 3].map(instance).concat()),
        );
    }
    let start = "<transition><from>init</from><to>C0</to></transition>";
    vec![
        format!("s.hmsc\nstart -> C0\n{hmsc}"),
        format!("s.mpr\nmscdocument S;\nmsc Top;\ninitial connect C0;\n{nodes}endmsc;\n{bodies}"),
        format!(
            "s.xml\n<specification>\n<hmsc>{start}\n{transitions}</hmsc>\n<bmsc name=\"init\"/>\n{bmscs}</specification>"
        ),
    ]
}

/// The codes, and for each implied scenario its last message and its length.
fn summary(fixture: &mut Fixture) -> BTreeSet<String> {
    let describe = |found: tacit_engine::Diagnostic| {
        let data = found.data.filter(|_| found.code == "implied-scenario").map(|it| it.to_value());
        let witness = data.as_ref().and_then(|data| data["witness"].as_array());
        let ending = witness
            .map(|it| (it.len(), ["from", "to", "label"].map(|key| it[it.len() - 1][key].clone())));
        format!("{} {:?} {ending:?}", found.code, found.severity)
    };
    fixture.diagnostics().into_iter().map(describe).collect()
}

fn assert_all_alike(files: &[String], is_queued: bool) {
    let settings = format!(
        "channels = \"{}\"\nbudgets.scenarios = 20_000_000\n{ALL_CHECKS}",
        if is_queued { "fifo" } else { "handshake" }
    );
    let texts: Vec<_> =
        files.iter().map(|file| format!("//- {file}\n//- tacit.toml\n{settings}")).collect();
    let expected = summary(&mut project(&texts[0]));
    if expected.iter().any(|it| it.starts_with("undecided")) {
        return;
    }
    assert!(
        !expected.iter().any(|it| it.contains("Error") || it.contains("unsupported")),
        "{expected:?}"
    );
    for text in &texts {
        assert_eq!(summary(&mut project(text)), expected, "{text}");
        assert_actions_work(text, 1);
    }
}

proptest! {
    #![proptest_config(property_config(40))]

    #[test]
    fn a_chart_means_the_same_in_each_notation(pieces in pieces(), is_queued in prop::bool::weighted(0.3)) {
        assert_all_alike(&single_charts(&pieces), is_queued);
    }

    #[test]
    fn so_does_a_graph(charts in vec((vec(arc(), 1..=2), vec(0..3_usize, 1..=2)), 2..=3), is_queued in prop::bool::weighted(0.3)) {
        assert_all_alike(&graphs(&charts), is_queued);
    }
}
