//! What each kind of picture shows.

use super::{ids, render, words};
use crate::support::{Project, drawings};
use crate::{LAMP, LAMP_DOT};

fn svg_of(name: &str, text: &str, arguments: &[&str]) -> String {
    render(&Project::new(&[(name, text)]), &[&[name], arguments].concat())
}

fn text_of(name: &str, text: &str, arguments: &[&str]) -> String {
    svg_of(name, text, &[arguments, &["--format", "text"]].concat())
}

/// The parts must come in this order.
#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in its place in\n{text}")).1
    });
}

/// The texts of the elements that have a mark.
fn marked(svg: &str, mark: &str) -> Vec<String> {
    let groups = svg.lines().filter(|line| line.starts_with(&format!("<g class=\"{mark}\"")));
    words(&format!("<svg >{}</svg>", groups.collect::<String>()))
}

#[test]
fn a_machine_has_its_states_and_transitions() {
    assert_has(
        &text_of("a.tfsm", LAMP, &[]),
        &[
            "start\n  -> Off\nOff\n  -> On: press / light / [1ms, 3ms]\nOn\n  -> Off: press / dark / 2ms\n",
        ],
    );
    assert_has(&text_of("a.dot", LAMP_DOT, &[]), &["Machine a.dot", "-> On: press / light\n"]);
}

#[test]
fn inputs_are_called_other_only_where_none_is_missing() {
    let lines =
        |inputs: &str| inputs.chars().map(|it| format!("A -> A: {it} / no\n")).collect::<String>();
    let spec =
        |own| format!("machine M {{ initial A\n{}A -> B: go / ok\nB -> B: e / no }}", lines(own));
    assert!(
        words(&svg_of("a.tfsm", &spec("abcde"), &[])).contains(&"other inputs / no".to_owned())
    );
    assert!(words(&svg_of("a.tfsm", &spec("abcd"), &[])).contains(&"a, b, c, d / no".to_owned()));
}

#[test]
fn a_counterexample_is_numbered_on_its_machine() {
    let spec = format!("{LAMP}invariant twice: press/light, press, press -> {{dark}}\n");
    let svg = svg_of("a.tfsm", &spec, &["--line", "6"]);
    assert_eq!(
        marked(&svg, "fault"),
        ["1, 3", "press / light / [1ms, 3ms]", "3", "Off → On: press / light / 1ms"]
    );
    assert_has(
        &text_of("a.tfsm", &spec, &["--line", "6"]),
        &[
            "“press” can answer “light”",
            "  1. Off → On",
            "  2. On → Off: press / dark / 2ms",
            "✗ 3. Off → On",
        ],
    );
}

#[test]
fn a_silenced_finding_has_no_picture() {
    let spec = format!("{LAMP}# tacit: allow(invariant-violated)\n{}", crate::WRONG);
    assert_eq!(ids(&svg_of("a.tfsm", &spec, &["--list"])), ["machine:Lamp", "coverage:Lamp"]);
}

#[test]
fn coverage_is_shaded_and_adds_up_to_what_suggest_reports() {
    let user = "user U { initial a\n a -> b: press @ 1\n b -> c: press @ 0.5 }\n";
    let spec = format!("{LAMP}{user}invariant first: ^ press -> {{light}}/[1, 3]\n");
    let svg = svg_of("a.tfsm", &spec, &["--line", "7"]);
    assert_eq!(marked(&svg, "full"), ["✓ 67%", "press / light / [1ms, 3ms]"]);
    assert_eq!(marked(&svg, "empty"), ["✗ 33%", "press / dark / 2ms"]);

    let project = Project::example("");
    let coverage =
        project.run(&["suggest", "cash-machine.tfsm", "--format", "json"]).json()["coverage"]
            .take();
    let text = render(
        &project,
        &["cash-machine.tfsm", "--id", "coverage:CashMachine", "--format", "text"],
    );
    assert_has(&text, &[&format!("cover {:.0}% ", 100.0 * coverage.as_f64().unwrap()), "Customer"]);
}

#[test]
fn a_huge_machine_is_drawn_around_the_line_or_the_run() {
    let machine = drawings::machine(&mut fastrand::Rng::with_seed(1), 2000, 5);
    let spec = format!("{machine}invariant wrong: request_0, request_0 -> {{reply_0}}\n");
    let around = text_of("a.tfsm", &spec, &["--line", "5003"]);
    assert_has(
        &around,
        &["\n\ns1000\n", "This shows 40 of 2000 states, and 200 of 10000 transitions."],
    );
    let run = words(&svg_of("a.tfsm", &spec, &["--id", "counterexample:wrong"]));
    assert_has(run.last().unwrap(), &["This shows ", " of 2000 states"]);
}

#[test]
fn a_huge_chart_is_drawn_around_the_line() {
    let chart = drawings::chart(&mut fastrand::Rng::with_seed(1), 5, 5000);
    let text = text_of("a.mmd", &chart, &["--id", "chart:1", "--line", "2001"]);
    assert_has(
        &text,
        &["1799 earlier messages", "message 1800.", "message 2199.", "2801 later messages"],
    );
}

#[test]
fn a_chart_is_drawn_as_it_is_written_in_each_notation() {
    let mermaid = "sequenceDiagram\nparticipant b as Bank\nloop daily\na->>b: <ask>\nNote over a,b: wait\nb-->>a: tell\nend\n";
    let markdown = format!("# Title\r\n\r\n```mermaid\r\n{}```\r\n", mermaid.replace('\n', "\r\n"));
    let plantuml = "@startuml\nactor Bank as b\nloop daily\na -> b: <b><ask></b>\nnote over a, b\n wait\nend note\nb --> a: tell\nend\n@enduml\n";
    let xu = r#"msc { b [label="Bank"], a; b loop a [label="daily"] { a => b [label="<ask>"]; a note b [label="wait"]; b >> a [label="tell"]; }; }"#;
    for (name, text) in
        [("a.mmd", mermaid), ("a.md", &markdown), ("a.puml", plantuml), ("a.xu", xu)]
    {
        assert_eq!(
            words(&svg_of(name, text, &[])),
            [name, "Bank", "a", "<ask>", "wait", "tell", "loop", "daily"]
        );
        assert_has(&text_of(name, text, &[]), &["─ loop daily ─", "│<──", "│ wait ", "╌╌>│"]);
    }
    let z120 = "msc Ask;\na: instance;\nb: instance;\nall: opt begin;\na: out ask to b;\nb: in ask from a;\nall: opt end;\na: endinstance;\nb: endinstance;\nendmsc;\n";
    assert_eq!(words(&svg_of("a.mpr", z120, &[])), ["Ask", "a", "b", "ask", "opt"]);
}

#[test]
fn messages_keep_their_order_on_each_lifeline() {
    let late = r#"msc { a, b, c; a -> b [label="slow", arcskip=2]; c -> b [label="quick"]; |||; }"#;
    assert_has(&text_of("a.msc", late, &[]), &["quick", "slow"]);
    let crossing =
        r#"msc { a, b; a -> b [label="x", arcskip=1], b -> a [label="y", arcskip=1]; |||; }"#;
    assert_has(&text_of("a.msc", crossing, &[]), &["├", "─o", "o─", "┤", "─>│"]);
}

#[test]
fn an_implied_scenario_marks_its_last_message_in_the_graph_and_in_the_part() {
    let project = Project::example("boiler");
    assert_has(
        &render(&project, &["boiler.hmsc", "--format", "text"]),
        &["Register\n  -> Register\n  -> Analysis"],
    );
    for file in ["boiler.hmsc", "analysis.msc"] {
        let svg = render(&project, &[file, "--id", "implied-scenario:Control:Database:query"]);
        assert_eq!(marked(&svg, "fault"), ["5", "query", "no chart allows this here"]);
        assert_eq!(marked(&svg, "plain"), ["1", "on", "2", "pressure", "3", "off"]);
    }
}

#[test]
fn each_kind_of_finding_has_a_picture() {
    let graph = "chart Ask { A -> B: x }\nchart Tell { B -> A: y }\nchart Stuck { A -> B: z }\nchart Spin { A -> B: w }\n\
        chart Lost { A -> B: v }\nchart Third { C -> B: u }\nstart -> Ask, Tell\nAsk -> Stuck, Spin\nSpin -> Spin\n\
        Tell -> Third -> end\nforbid Never { A -> B: x }\n";
    let cycle = "msc C;\na: instance;\nin y from b;\nout x to b;\nendinstance;\nb: instance;\nin x from a;\nout y to a;\nendinstance;\nendmsc;\n";
    let overtaking =
        r#"msc { a, b; a -> b [label="x", arcskip=3]; a -> b [label="y"]; |||; |||; }"#;
    let race = "msc { a, b, c; a -> b; c -> b; }";
    let files = [("a.hmsc", graph), ("b.mpr", cycle), ("c.msc", overtaking), ("d.msc", race)];
    let (project, mut drawn) = (Project::new(&files), std::collections::BTreeSet::new());
    project.write("tacit.toml", "channels = \"fifo\"");
    for (name, _) in files {
        let list = render(&project, &[name, "--list"]);
        let findings =
            ids(&list).into_iter().filter(|id| !id.starts_with("chart:") && *id != "graph");
        let mut codes: Vec<_> =
            findings.clone().map(|id| id.split(':').next().unwrap().to_owned()).collect();
        let mut reported = project.check(name).codes();
        codes.sort();
        reported.sort();
        assert_eq!(codes, reported);
        findings.for_each(|id| {
            assert!(!marked(&render(&project, &[name, "--id", id]), "fault").is_empty(), "{id}")
        });
        drawn.extend(codes);
    }
    assert!(drawn.len() >= 11, "{drawn:?}");
}

#[test]
fn a_scenario_marks_only_the_use_of_an_event_that_cannot_run() {
    let project = Project::example("hotel");
    project.write(
        "booking.scenario",
        project.read("booking.scenario") + "Odd = Finding ; (Reserving ; Paying |~| Paying)\n",
    );
    let text = render(&project, &["booking.scenario", "--id", "scenario:Odd", "--format", "text"]);
    assert_has(
        &text,
        &[
            "1 of 2 paths",
            "Finding",
            "InputForFind?roomType",
            "alt",
            "Reserving",
            "╌╌┤",
            "✗ InputForPay",
            "@reserved",
        ],
    );
    assert_eq!(text.matches("✗ InputForPay").count(), 1);
    assert_eq!(words(&render(&project, &["booking.scenario"]))[0], "Scenario Search");
}

#[test]
fn a_scenario_that_uses_itself_or_doubles_for_ever_is_still_drawn() {
    let project = Project::example("hotel");
    let drawn = |processes: &str| {
        project.write(
            "a.scenario",
            format!("model BookingSystemAbstract from \"booking.eventb\"\n{processes}"),
        );
        render(&project, &["a.scenario", "--format", "text"])
    };
    assert_has(
        &drawn("A = InputX -> B\nB = OutputY -> A\n"),
        &["InputX", "─>│", "─ B ─", "OutputY"],
    );
    let doubling: String = (0..40).map(|it| format!("P{it} = P{0} ; P{0}\n", it + 1)).collect();
    assert_has(&drawn(&doubling), &["only the first 400 rows"]);
}

#[test]
fn a_trace_ends_in_the_values_that_break_the_invariant() {
    let model = |limit| {
        format!(
            "machine Tank\nvariables level\ninvariants\n@type level ∈ ℕ\n@safe level < {limit}\nevents\n\
             event INITIALISATION then @a level ≔ 0 end\n\
             event fill any n where @g n ∈ 1‥2 @h level < {limit} then @a level ≔ level + n end\nend\n"
        )
    };
    let text = text_of("a.eventb", &model(4), &["--line", "5"]);
    assert_has(
        &text,
        &[
            "violation of safe",
            "INITIALISATION\n  1. fill\n       n = 2\n  2. fill",
            "✗ @safe level < 4\n       level = 4",
        ],
    );
    let long = text_of("a.eventb", &model(200), &["--id", "trace:Tank:safe"]);
    assert_has(&long, &["  8. fill", "… 68 more events …", "  77. fill", "  100. fill"]);
}
