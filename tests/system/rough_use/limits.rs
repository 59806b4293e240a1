//! Each stated limit holds at its value and is refused by name just above, under caps on memory and time.

use super::{assert_says, capped};
use crate::LAMP;
use crate::support::Project;

/// `write` gives a file of some size, and `@` in the command stands for its name.
#[track_caller]
fn assert_limit(
    line: &str,
    name: &str,
    limit: usize,
    words: &str,
    write: impl Fn(usize) -> String,
) {
    let (project, script) =
        (Project::new(&[("lamp.tfsm", LAMP)]), format!("tacit {}", line.replace('@', name)));
    project.write(name, write(limit));
    let within = capped(&project, &script);
    assert_says(&within, 0, "");
    assert!(!within.stdout.contains(words), "{name}: {}", within.stdout);
    project.write(name, write(limit + 1));
    let above = capped(&project, &script);
    assert_says(&above, above.code.clamp(1, 2), words);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// In each notation, with its extension, a chart of some messages among some participants.
fn charts(participants: usize, messages: usize) -> [(&'static str, String); 5] {
    let each = |line: &dyn Fn(usize, usize) -> String| {
        lines(messages, |number| line(number % participants, (number + 1) % participants))
    };
    let names = Vec::from_iter((0..participants).map(|number| format!("p{number}")));
    let (heads, feet) = (
        names.iter().map(|it| format!("{it}: instance;\n")),
        names.iter().map(|it| format!("{it}: endinstance;\n")),
    );
    let events = each(&|from, to| format!("p{from}: out m to p{to}; p{to}: in m from p{from};"));
    [
        ("a.mmd", format!("sequenceDiagram\n{}", each(&|from, to| format!("p{from}->>p{to}: m")))),
        (
            "a.puml",
            format!("@startuml\n{}@enduml\n", each(&|from, to| format!("p{from} -> p{to}: m"))),
        ),
        (
            "a.hmsc",
            format!(
                "chart A {{\n{}}}\nstart -> A\nA -> end\n",
                each(&|from, to| format!("p{from} -> p{to}: m"))
            ),
        ),
        (
            "a.msc",
            format!(
                "msc {{ {};\n{}}}",
                names.join(", "),
                each(&|from, to| format!("p{from} -> p{to} [label=m];"))
            ),
        ),
        (
            "a.mpr",
            format!(
                "msc M;\n{}{events}{}endmsc;\n",
                String::from_iter(heads),
                String::from_iter(feet)
            ),
        ),
    ]
}

#[test]
fn participants() {
    for (index, (name, _)) in charts(2, 0).into_iter().enumerate() {
        assert_limit("check @", name, 256, "256 participants", |count| {
            charts(count, count)[index].1.clone()
        });
    }
}

#[test]
fn nesting() {
    let model = "machine m\nevents\nevent INITIALISATION\nend\nevent go\nend\nend\n";
    let folder = Project::new(&[("m.eventb", model)]);
    let scenario = format!("model m from {:?}\nS = ", folder.path("m.eventb"));
    for (name, [head, opening, middle, closing, foot]) in [
        ("a.mmd", ["sequenceDiagram\n", "opt\n", "a->>b: m\n", "end\n", ""]),
        ("a.puml", ["@startuml\n", "opt\n", "a -> b: m\n", "end\n", "@enduml\n"]),
        ("a.xu", ["msc { a, b;\n", "a opt b {\n", "a -> b [label=m];\n", "};\n", "}"]),
        (
            "a.mpr",
            [
                "msc M; a: instance;\n",
                "opt begin;\n",
                "out m to env;\n",
                "opt end;\n",
                "endinstance; endmsc;",
            ],
        ),
        ("a.dot", ["digraph {\n", "subgraph {\n", "s -> s [label=\"a/b\"]\n", "}\n", "}"]),
        ("a.scenario", [&scenario, "(", "go", ")", "\n"]),
    ] {
        let nested =
            |depth| [head, &opening.repeat(depth), middle, &closing.repeat(depth), foot].concat();
        assert_limit("check @", name, 200, "limit-exceeded", nested);
        let far_above = Project::new(&[(name, &nested(20_000))]);
        assert_says(&capped(&far_above, "tacit check"), 1, "1 error");
    }
}

#[test]
fn a_record_of_a_log() {
    for (name, head, [before, after]) in [
        ("a.csv", "input,more\n", ["press,", ""]),
        ("a.jsonl", "", ["{\"input\":\"press\",\"more\":\"", "\"}"]),
    ] {
        let log = |bytes: usize| {
            format!("{head}{before}{}{after}\n", "x".repeat(bytes - before.len() - after.len()))
        };
        assert_limit("monitor lamp.tfsm @", name, 16 << 20, "limit of 16 MiB", log);
    }
}

#[test]
fn invariants() {
    let spec = |count| {
        format!("{LAMP}{}", lines(count, |n| format!("invariant i{n}: press -> {{light, dark}}")))
    };
    assert_limit("check @", "a.tfsm", 100_000, "100,000 invariants", spec);
}

#[test]
fn the_parts_of_a_model() {
    let chain = |count: usize| {
        format!(
            "context c0\nend\n{}",
            lines(count - 1, |n| format!("context c{} extends c{n}\nend", n + 1))
        )
    };
    assert_limit("check @", "a.eventb", 500, "500 machines and contexts", chain);
}

#[test]
fn findings_on_one_long_line_are_placed_and_not_quoted() {
    let spec = format!(
        "{LAMP}{}",
        lines(8000, |n| format!("invariant i{n}: press -> {{light}}")).replace('\n', " ")
    );
    assert_says(&capped(&Project::new(&[("a.tfsm", &spec)]), "tacit check"), 1, "a.tfsm:6:24\n");
}

/// `tests/run largest` runs these.
mod largest {
    use super::*;

    #[test]
    #[ignore = "takes seconds and hundreds of megabytes"]
    fn a_file() {
        let padding = format!("# {}\n", "x".repeat(61)).repeat(1 << 20);
        let spec = |bytes: usize| format!("{LAMP}{}", &padding[..bytes - LAMP.len()]);
        assert_limit("check @", "a.tfsm", 64 << 20, "limit of 64 MiB", spec);
    }

    #[test]
    #[ignore = "takes seconds and hundreds of megabytes"]
    fn transitions() {
        let edges = |count, label: &str| {
            lines(count, |n| {
                format!(
                    "s{} -> s{}{}",
                    n / 10,
                    (n / 10 + 1) % 100_000,
                    label.replace('@', &(n % 10).to_string())
                )
            })
        };
        let words = "1,000,000 transitions";
        assert_limit("check @", "a.tfsm", 1_000_000, words, |count| {
            format!("machine M {{ initial s0\n{}}}", edges(count, ": i@ / o"))
        });
        assert_limit("check @", "a.dot", 1_000_000, words, |count| {
            format!("digraph {{\n{}}}", edges(count, " [label=\"i@/o\"]"))
        });
    }

    #[test]
    #[ignore = "takes seconds and hundreds of megabytes"]
    fn messages() {
        for (index, (name, _)) in charts(2, 0).into_iter().enumerate() {
            assert_limit("check @", name, 100_000, "100,000 messages", |count| {
                charts(2, count)[index].1.clone()
            });
        }
    }
}
