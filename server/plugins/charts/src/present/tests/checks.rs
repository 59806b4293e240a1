use super::*;

const FIFO: &str = "\n//- tacit.toml\nchannels = \"fifo\"";

/// The message of the one finding with a code, and the line that it is on.
fn told(fixture: &mut Fixture, code: &str) -> String {
    let rendered = fixture.render();
    let start = rendered.find(&format!("[{code}]: ")).unwrap_or_else(|| panic!("{rendered}"))
        + code.len()
        + 4;
    let (message, source) = rendered[start..].split_once("\n| ").unwrap();
    assert!(!source.contains(&format!("[{code}]")), "{rendered}");
    format!("{message}\n@ {}", source.lines().next().unwrap().trim())
}

fn z120(lifelines: &str) -> Fixture {
    project(&format!("//- c.mpr\nmsc C;\n{}\nendmsc;", lifelines.replace("; ", ";\n")))
}

#[test]
fn an_implied_ending_names_what_is_left_out() {
    let mut fixture = xu("a opt d {\na -> b [label=x];\nc -> d [label=y];\n};");
    assert_eq!(
        told(&mut fixture, "implied-ending"),
        "everyone can stop without `y`, though no path of the charts ends so
After this, each participant has done its whole part of some path:
  a -> b: x
If the run must go on, add a message that tells whoever is next. If it may end there, draw that.
@ c -> d [label=y];"
    );
    assert_eq!(xu("a opt c { a -> b [label=x]; b -> c [label=y]; };").codes(), NONE);
}

#[test]
fn a_forbidden_scenario_is_an_error_while_it_can_happen() {
    let mut fixture = boiler();
    let block = "forbid Stale {\n...\nControl -> Sensor: off\nControl -> Sensor: on\nControl -> Database: query\n}\nstart";
    fixture.edit("boiler.hmsc", "start", block);
    assert_eq!(
        told(&mut fixture, "forbidden-scenario"),
        "the forbidden scenario `Stale` can happen
Each participant follows the charts, and together they can do this:
  Control -> Sensor: on
  Sensor -> Database: pressure
  Control -> Sensor: off
  Control -> Sensor: on
  Control -> Database: query
Add a message that makes them wait, or take the run out of the charts if they show it.
@ forbid Stale {"
    );
    fixture.edit("boiler.hmsc", "...\n", "");
    assert_eq!(fixture.codes(), ["implied-scenario"]);
    fixture.edit("boiler.hmsc", "query\n}", "qeury\n}");
    assert!(told(&mut fixture, "unknown-name").contains("Did you mean `query`?"));
}

#[test]
fn a_forbid_block_in_a_comment_has_located_errors() {
    let mut fixture = project(
        "//- c.puml\n@startuml\nA -> B: x\n' tacit: forbid F {\n'   A -> : x\n' }\n@enduml",
    );
    assert_eq!(
        told(&mut fixture, "syntax"),
        "expected a name or quoted text, found `:`\n@ '   A -> : x"
    );
    fixture.edit("c.puml", "A -> :", "A -> B:");
    assert_eq!(fixture.codes(), ["forbidden-scenario"]);
}

#[test]
fn crossing_messages_are_found_past_an_optional_block_too() {
    let mut fixture = project(
        "//- c.mmd\nsequenceDiagram\nA->>B: ask\nopt tired\nA->>B: cancel\nend\nB->>A: answer",
    );
    assert_eq!(
        told(&mut fixture, "crossing-messages"),
        "`A` and `B` can send to each other at once, and no chart shows what follows
`B` sends `answer` to take the way that leads to line 6, while `A` sends `cancel` to take the `opt` \"tired\" on line 3. Each then gets a message that it does not expect there.
Let one of them decide, or draw what happens when the two messages cross.
@ A->>B: cancel"
    );
    assert_eq!(xu("a par b { a -> b [label=x]; ---; b -> a [label=y]; };").codes(), NONE);
}

#[test]
fn graphs_are_checked_for_dead_ends_only_if_they_have_an_end() {
    let charts = "chart A { P -> Q: a }\nchart B { P -> Q: b }\n";
    assert_eq!(graph(&format!("{charts}start -> A, B")).codes(), NONE);
    assert_eq!(
        told(&mut graph(&format!("{charts}start -> A -> B, end")), "chart-deadlock"),
        "a run gets stuck after `B`: neither a chart nor an end follows it
The shortest way there is `A -> B`.
Lead on from it, or mark it as an end.
@ chart B { P -> Q: b }"
    );
    assert!(
        told(&mut graph(&format!("{charts}start -> A")), "unreachable-chart")
            .starts_with("no run comes to `B`")
    );
    assert_eq!(graph(&format!("{charts}start -> A -> Bb, end")).codes(), ["unknown-name"]);
}

#[test]
fn the_strict_checks_wait_for_queues_or_a_level() {
    let system = "chart A { P -> Q: a }\nchart B { R -> Q: b }\nstart -> A -> A, B";
    assert_eq!(graph(system).codes(), NONE);
    assert_eq!(
        graph(&format!("{system}\n//- tacit.toml\nlevels.race = \"error\"")).codes(),
        ["race"]
    );
    let mut fixture = graph(&format!("{system}{FIFO}"));
    assert_eq!(
        fixture.codes(),
        ["chart-livelock", "implied-scenario", "non-local-choice", "race", "unbounded-channel"]
    );
    for (code, expected) in [
        (
            "chart-livelock",
            "a run that comes to `A` can never end\nIt can go round `A -> A` for ever",
        ),
        (
            "non-local-choice",
            "no one participant makes the choice that leads here\nWithout waiting for anyone, `P` can send `a` to `Q` in `A`, and on another branch `R` can send `b` to `Q` in `B`.",
        ),
        (
            "race",
            "`b` can reach `Q` too early\nThe charts have it after `Q` gets to receive `a` from `P`, but nothing makes `R` wait for that.",
        ),
        (
            "unbounded-channel",
            "messages from `P` can pile up at `Q` without bound\nThis can repeat, and nothing in it makes `P` wait for `Q`:\n  P -> Q: a\n",
        ),
    ] {
        let message = told(&mut fixture, code);
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn orders_that_cannot_be_kept_are_told_event_by_event() {
    assert_eq!(
        told(
            &mut z120(
                "A: instance; in y from B; out x to B; B: instance; in x from A; out y to A;"
            ),
            "causal-cycle"
        ),
        "these events wait for each other, so none of them can happen
Each must come after the one before it, and the first after the last:
  A receives y from B
  A sends x to B
  B receives x from A
  B sends y to A
Move a send before the receive that it waits for.
@ in y from B;"
    );
    let overtaken = told(
        &mut z120("A: instance; out x to B; out y to B; B: instance; in y from A; in x from A;"),
        "overtaking",
    );
    assert!(
        overtaken.starts_with("`B` receives `y` before `x`, but `A` does not send it first"),
        "{overtaken}"
    );
    let unmatched = told(&mut z120("A: instance; out x to B; B: instance;"), "unmatched-message");
    assert!(
        unmatched.starts_with("`A` sends `x` to `B`, which does not receive it"),
        "{unmatched}"
    );
}

#[test]
fn a_coregion_settles_a_race() {
    let chart = |[open, close]: [&str; 2]| {
        z120(&format!("A: instance; out x to C; out y to B; B: instance; in y from A; out z to C; C: instance; {open} in x from A; in z from B; {close}")).codes()
    };
    assert_eq!(chart(["", ""]), ["race"]);
    assert_eq!(chart(["concurrent;", "endconcurrent;"]), NONE);
}
