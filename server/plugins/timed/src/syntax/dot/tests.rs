use super::read;

/// The initial state and the transitions.
fn machine(text: &str) -> (String, Vec<String>) {
    let file = read(text);
    assert!(file.problems.is_empty(), "{:?}", file.problems);
    let machine = file.machine.unwrap().model;
    let transitions = machine.transitions.iter().map(|transition| {
        let label = machine.labels[transition.label()];
        let (from, to) = (&machine.states[transition.from()], &machine.states[transition.to()]);
        format!("{from} {}:{} {to}", &machine.inputs[label.input], &machine.outputs[label.output])
    });
    (machine.states[machine.initial].to_owned(), transitions.collect())
}

fn transitions(body: &str) -> Vec<String> {
    machine(&format!("digraph {{ {body} }}")).1
}

#[test]
fn the_start_edge_or_else_the_first_edge_gives_the_initial_state() {
    assert_eq!(machine(r#"digraph { a -> b [label="x/y"] __start0 -> b }"#).0, "b");
    assert_eq!(machine(r#"digraph { a -> b [label="x/y"] init [shape=point] init -> b }"#).0, "b");
    assert_eq!(machine(r#"digraph { b; a -> b [label="x/y"] }"#).0, "a");
}

#[test]
fn plain_labels_split_at_the_first_slash() {
    assert_eq!(transitions(r#"a -> b [label=" get / 200 / OK "]"#), ["a get:200 / OK b"]);
    assert_eq!(transitions(r#"a -> b [label="say \"hi\"/" + "ok"]"#), [r#"a say "hi":ok b"#]);
    assert_eq!(transitions(r#"a -> b [label="x/1\ny/2\l"]"#), ["a x:1 b", "a y:2 b"]);
    assert_eq!(transitions(r#"a -> b [label="x /\n1"]"#), ["a x:1 b"]);
}

#[test]
fn html_labels_hold_several_inputs() {
    let label = "a -> b [label=<x | y<br />ok &amp; done / bye>]";
    assert_eq!(transitions(label), ["a x:ok & done / bye b", "a y:ok & done / bye b"]);
    let table = "a -> b [label=<<table><tr><td>x</td><td>/</td><td>1</td></tr></table>>]";
    assert_eq!(transitions(table), ["a x:1 b"]);
}

#[test]
fn the_rest_of_the_language_is_understood() {
    let text = "# generated\r\nSTRICT DiGraph \"g\" { rankdir=LR; node [shape=circle] /* all */\r\n\
                subgraph cluster_0 { edge [label=\"x/1\"]; a:n -> b -> {c \"d\"} } // chain\r\n\
                a -> a [color=red][label=\"y/2\", penwidth=-1.5]; a -> a [label=\"y/2\"] }";
    assert_eq!(machine(text).1, ["a x:1 b", "a y:2 a", "b x:1 c", "b x:1 d"]);
}

#[test]
fn other_graphs_do_not_look_like_machines() {
    let flowchart = r#"digraph { a -> b [label="yes/no"] b -> c c -> a }"#;
    for text in [flowchart, "graph { a -- b }", r#"digraph { __start0 -> a a -> a [label=x] }"#, ""]
    {
        assert!(!read(text).looks_like_machine, "{text}");
    }
}

#[test]
fn a_broken_line_costs_only_itself() {
    let file = read("digraph {\n__start0 -> a\na -> [label=\"x/1\"]\na -> a [label=\"y/2\"]\n}");
    let messages: Vec<_> = file.problems.iter().map(|problem| &problem.message).collect();
    assert_eq!(messages, ["expected a name, found `[`"]);
    let machine = file.machine.unwrap();
    assert_eq!((machine.model.transitions.len(), machine.is_whole), (1, false));
}

#[test]
fn nesting_is_limited() {
    let nested =
        |depth| format!("digraph {}a -> a [label=\"x/y\"]{}", "{".repeat(depth), "}".repeat(depth));
    assert!(read(&nested(200)).problems.is_empty());
    assert!(read(&nested(100_000)).problems[0].message.contains("at most 200 deep"));
}
