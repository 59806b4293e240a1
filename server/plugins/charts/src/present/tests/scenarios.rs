use super::*;

#[test]
fn the_boiler_has_two_implied_scenarios() {
    let mut fixture = boiler();
    assert_eq!(
        found(&mut fixture),
        ["on pressure off on query", "on pressure query data command off"]
    );
    let explanation = "\
analysis.msc:5: warning[implied-scenario]: `Control` can send `query` to `Database` in a run that the charts do not allow
Each participant follows the charts, and yet together they can do this:
  Control -> Sensor: on
  Sensor -> Database: pressure
  Control -> Sensor: off
  Control -> Sensor: on
  Control -> Database: query
`Control` believes the run has reached `Analysis`. It cannot see whether the run has been through `Register`.
`Database` believes the run has reached `Analysis`. Nothing has told it that the run went through `Terminate` and `Initialise`.
If that must not happen, add a message that tells them. If it may, draw it.
|   Control -> Database [label=\"query\"];
";
    assert!(fixture.render().starts_with(explanation), "{}", fixture.render());
}

#[test]
fn a_chart_shows_the_warnings_of_the_graph_that_wires_it_up() {
    let mut fixture = boiler();
    let diagnostics = fixture.host.check(&[fixture.file("terminate.msc")]);
    assert_eq!(diagnostics.len(), 1);
    fixture.edit("terminate.msc", "\"off\"];", "\"off\"]; // tacit: allow(implied-scenario)");
    assert_eq!(found(&mut fixture), ["on pressure off on query"]);
}

#[test]
fn a_wired_chart_does_not_stand_alone() {
    let chart = "//- c.xu\nmsc { a, b, c, d; a opt b { a -> b [label=x]; }; c -> d [label=y]; }\n";
    assert_eq!(found(&mut project(chart)), NONE);
    let looping =
        "//- s.hmsc\nchart C from \"c.xu\"\nchart E { b -> d: z }\nstart -> C -> E -> end";
    assert_eq!(found(&mut project(&format!("{chart}{looping}"))), NONE);
    let chart =
        "//- c.xu\nmsc { a, b, c, d; a alt d { a -> b [label=x]; ---; c -> d [label=y]; }; }\n";
    assert_eq!(found(&mut project(chart)), ["y x", "x y"]);
    assert_eq!(
        found(&mut project(&format!("{chart}//- s.hmsc\nchart C from \"c.xu\"\nstart -> C -> C"))),
        NONE
    );
}

#[test]
fn only_a_change_of_behaviour_reruns_the_search() {
    let mut fixture = boiler();
    assert_eq!(fixture.runs_of("system_scenarios"), 1);
    fixture.edit("register.msc", "msc {", "// moved\nmsc { hscale=2;");
    fixture.edit("boiler.hmsc", "start", "\nstart");
    assert_eq!(fixture.runs_of("system_scenarios"), 0);
    fixture.edit("register.msc", "pressure", "reading");
    assert_eq!(fixture.runs_of("system_scenarios"), 1);
}

#[test]
fn inline_expressions_mean_what_the_manual_says() {
    let (x, y) = ("a -> b [label=x];", "c -> d [label=y];");
    for (body, expected) in [
        (format!("a alt d {{ {x} ---; {y} }};"), &["y x", "x y"][..]),
        (format!("a ALT d {{ {x} }}; a else d {{ {y} }};"), &["y x", "x y"]),
        (format!("alt {{ {x} a else d {{ {y} }}; }} [label=old];"), &["y x", "x y"]),
        (format!("a alt d {{ {x} }}; {y}"), &[]),
        (format!("a break d {{ {x} }}; {y}"), &["y x", "x y"]),
        (format!("a loop d {{ {x} {y} }};"), &[]),
        (format!("a loop d {{ {x} {y} }}; a -> b [label=z];"), &["z y", "y z"]),
        (format!("a par d {{ {x} ---; {y} }};"), &[]),
        (format!("a alt d {{ {x} ---; a neg d {{ {y} }}; }};"), &[]),
        (format!("a alt d {{ {x} ---; a ref d {{ }}; {y} }};"), &["[unsupported]"]),
    ] {
        assert_eq!(found(&mut xu(&body)), expected, "{body}");
    }
}

#[test]
fn arcs_mean_what_the_manual_says() {
    let conflict =
        |arc: &str| found(&mut xu(&format!("a alt d {{ a -> b [label=x]; ---; {arc}; }};")));
    for silent in
        ["c -- d", "c note d [label=n]", "|||", "b <= a [label=\" x \"]", "b =>> c", "b -x c"]
    {
        assert_eq!(conflict(silent), NONE, "{silent}");
    }
    // The receiver of a lost message has no part in it, so it cannot refuse it.
    assert_eq!(conflict("b x- c [label=\"two\\n  lines\"]"), ["two lines x", "x two lines"]);
    assert_eq!(conflict("c -> * [label=all]"), ["all x", "x all"]);
}

#[test]
fn other_notations_get_silence() {
    for text in ["<?xml version=\"1.0\"?><MMC_ConsoleFile/>", "/* msc { */ mscs", ""] {
        assert_eq!(found(&mut project(&format!("//- other.msc\n{text}"))), NONE);
    }
}

#[test]
fn mistakes_have_codes_of_their_own() {
    for (line, code) in [
        ("L -> Rr", "unknown-name"),
        ("chart L { }", "duplicate-name"),
        ("chart end { }", "invalid-graph"),
        ("L -> start", "invalid-graph"),
        ("chart F from \"gone.msc\"", "broken-import"),
        ("chart F from \"system.hmsc\"", "unsupported"),
    ] {
        let mut codes = graph(&format!("{CHOICE}{line}")).codes();
        codes.retain(|code| !["implied-scenario", "unreachable-chart"].contains(code));
        assert_eq!(codes, [code], "{line}");
    }
    assert_eq!(graph("chart L { A -> B: x }").codes(), ["invalid-graph"]);
    assert_eq!(xu("a -> e;").codes(), ["unknown-name"]);
}

#[test]
fn no_warning_rests_on_a_chart_that_cannot_be_read() {
    assert_eq!(
        found(&mut graph(&format!("{CHOICE}chart M from \"gone.msc\"\nL -> M"))),
        ["[broken-import]"]
    );
}

#[test]
fn a_half_typed_declaration_costs_only_itself() {
    for line in [
        "chart X {\n  A -> B: \"z\"\n  B -> A: w\n}",
        "chart X from \"x.msc\"",
        "forbid F { ... A -> B: x }",
    ] {
        for end in 1..line.len() {
            let text = CHOICE.replace("chart R", &format!("{}\nchart R", &line[..end]));
            assert_eq!(found(&mut graph(&text)), ["y x", "[syntax]", "x y"], "{text}");
        }
    }
    let message = xu("a -> b [label=x]\nc -> d;").diagnostics().remove(0).message;
    assert_eq!(message, "expected `,` or `;`, found `c`");
}

#[test]
fn a_spent_budget_is_undecided_and_says_how_far_it_got() {
    let calls: String = (0..20).map(|n| format!("a -> b [label=m{n}]; ---;")).collect();
    let body = format!("a loop b {{ a par b {{ {calls} }}; }};");
    let mut fixture = project(&format!(
        "//- c.xu\nmsc {{ a, b; {body} }}\n//- tacit.toml\nbudgets.scenarios = 100000"
    ));
    assert_eq!(fixture.codes(), ["undecided"]);
    assert!(fixture.render().contains("no implied scenario of up to 0 messages"));
}

#[test]
fn limits_are_refused_by_name() {
    let crowd = |count: usize| {
        let messages: String = (1..count).map(|n| format!("P0 -> P{n}: m\n")).collect();
        graph(&format!("chart C {{ {messages} }}\nstart -> C"))
    };
    assert_eq!(crowd(256).codes(), NONE);
    assert!(crowd(257).render().contains("at most 256 participants"));
    let nested = |depth| xu(&format!("{}a -> b;{}", "a opt b {".repeat(depth), "};".repeat(depth)));
    assert_eq!(nested(200).codes(), NONE);
    assert!(nested(5000).render().contains("at most 200 deep"));
}

#[test]
fn queues_are_a_setting_and_show_in_the_witness() {
    let chart = "//- c.mmd\nsequenceDiagram\nalt\nA->>B: x\nelse\nB->>A: y\nend\n";
    assert_eq!(found(&mut project(chart)), ["[crossing-messages]"]);
    let mut fixture = project(&format!("{chart}//- tacit.toml\nchannels = \"fifo\""));
    let diagnostics = fixture.diagnostics();
    let scenario = diagnostics.iter().find(|it| it.code == "implied-scenario").unwrap();
    let send = |from, to, label| serde_json::json!({ "from": from, "to": to, "label": label, "event": "send" });
    assert_eq!(
        scenario.data.as_ref().unwrap().to_value()["witness"],
        serde_json::json!([send("B", "A", "y"), send("A", "B", "x")])
    );
    assert!(
        scenario.message.contains("  B sends y to A\n  A sends x to B\n"),
        "{}",
        scenario.message
    );
    fixture.edit("tacit.toml", "fifo", "queue");
    assert!(fixture.render().contains("`channels` must be \"handshake\" or \"fifo\""));
    fixture.edit("tacit.toml", "channels", "chanels");
    assert!(fixture.render().contains("Did you mean `channels`?"));
}

#[test]
fn messages_that_cross_are_read_with_queues() {
    let crossing = "a -> b [label=x, arcskip=1], b -> a [label=y, arcskip=1]; |||;";
    let choice = "a alt b { a -> b [label=p]; ---; b -> a [label=q]; };";
    assert_eq!(found(&mut xu(choice)), ["[crossing-messages]"]);
    let mut fixture = xu(&format!("{crossing} {choice}"));
    assert_eq!(fixture.codes(), ["crossing-messages", "implied-scenario"]);
    assert!(fixture.render().contains("since some are drawn crossing"));
}

#[test]
fn a_scenario_that_rests_on_an_aside_is_a_hint() {
    let levels = |body: &str| {
        let diagnostics = xu(body).diagnostics();
        Vec::from_iter(
            diagnostics
                .iter()
                .filter(|it| it.code == "implied-scenario")
                .map(|it| it.severity.name()),
        )
    };
    assert_eq!(
        levels("a opt b { a -> a [label=think]; a -> b [label=x]; }; b -> b [label=tidy];"),
        ["hint", "hint"]
    );
    assert_eq!(
        levels("a alt c { a -> a [label=abort]; ---; b -> c [label=commit]; };"),
        ["warning", "warning"]
    );
}

#[test]
fn a_graph_picks_one_of_several_diagrams() {
    let page = "//- page.md\n```mermaid\nsequenceDiagram\ntitle Left\nA->>B: x\n```\n```plantuml\nC -> D: y\n```\n";
    let wired = |left: &str, right: &str| {
        found(&mut graph(&format!(
            "chart Left from \"{left}\"\nchart R from \"{right}\"\nstart -> Left, R\n{page}"
        )))
    };
    assert_eq!(wired("page.md", "page.md#2"), ["y x", "x y"]);
    assert_eq!(wired("page.md#Left", "page.md#1"), NONE);
    assert_eq!(wired("page.md#1", "page.md#3"), ["[broken-import]"]);
    let mut fixture = graph(&format!("chart C from \"page.md\"\nstart -> C\n{page}"));
    assert!(fixture.render().contains("has 2 diagrams\nEnd the path with `#Left` or `#2`."));
}

#[test]
fn a_broken_diagram_leaves_the_others_checked() {
    let choice = "```mermaid\nsequenceDiagram\nalt\nA->>B: x\nelse\nC->>D: y\nend\n```\n";
    let mut fixture = project(&format!(
        "//- page.md\n# Title\n\n```mermaid\nsequenceDiagram\nA->>B x\n```\n{choice}"
    ));
    assert_eq!(found(&mut fixture), ["[syntax]", "y x", "x y"]);
    assert!(fixture.render().starts_with("page.md:5: error[syntax]: expected `:`"));
    fixture.runs_of("system_scenarios");
    fixture.edit("page.md", "A->>B x", "A->>B: z");
    assert_eq!(fixture.runs_of("system_scenarios"), 1);
}
