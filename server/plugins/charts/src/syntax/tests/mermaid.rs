use super::*;

fn diagram(text: &str) -> String {
    format!("c.mmd\nsequenceDiagram\n{text}")
}

#[test]
fn messages() {
    assert_lowered(
        diagram,
        &[
            ("A->>B: x\nB-->>A:y\nA-)B: z;A--xB: w", "A>B:x B>A:y A>B:z A>B:w"),
            (
                "Web shop ->>+ auth-api : one<br/>two  #59; #quot; # remark",
                "Web shop>auth-api:one two ; \"",
            ),
            (
                "B<<->>A: both\nA/|-B: back\nA()->>()B:\nA->>-B: wrap: t",
                "A>B:both B>A:back A>B: A>B:t",
            ),
            ("Note\u{a0}over A: n\n\u{a0}A\u{a0}->>B:\u{a0}x", "A>B:x"),
            ("Link->>Endpoint: a: b %% c", "Link>Endpoint:a: b %% c"),
        ],
    );
}

#[test]
fn blocks() {
    assert_lowered(
        diagram,
        &[
            ("ALT a\nA->>B: x\nelse\nelse c\nA->>B: y\nend", "alt(A>B:x |  | A>B:y)"),
            ("alt\nA->>B: x\nend\nopt\nA->>B: y\nend %% done", "alt(A>B:x | ) alt(A>B:y | )"),
            ("loop\nbreak\nA->>B: x\nend\nend", "loop(alt(A>B:x stop | ))"),
            ("par_over\nA->>B: x\nand\nrect red\nA->>C: y\nend\nend", "par(A>B:x | A>C:y)"),
            ("critical\nA->>B: x\noption late\nA->>C: y\nend", "A>B:x alt(A>C:y | )"),
            ("par\nbreak\nend\nend", "par(?) [unsupported 3]"),
        ],
    );
}

#[test]
fn the_rest_has_no_behaviour() {
    let text = "c.mermaid\n---\ntitle: T\n---\n%%{init: {\n'theme': 'dark'}}%%\n%% A->>B: no\nsequenceDiagram;autonumber 2 2\n\
        accDescr {\nA->>B: no\n}\naccTitle: a; b\nbox red\nactor A as A->>B\nend\nparticipant B@{\n\"type\": \"queue\" } as C\n\
        create participant D\nA->>D: x\nactivate D\nNote over A,D: A->>B\nlinks A: {\"a\": \"b\"}\ntitle: U\ndestroy D";
    assert_eq!(lowered(text), "A>D:x");
    assert_eq!(lowered("c.mmd\nflowchart LR\nA-->B"), "");
}

#[test]
fn mistakes_are_located() {
    assert_lowered(
        diagram,
        &[
            ("A->>B: x\nA->>B\nA->>: y\nhello", "A>B:x ? ? ? [syntax 3] [syntax 4] [syntax 5]"),
            ("A->>B: x\nalt\nA->>B: y", "A>B:x ? ? [syntax 3]"),
            ("Actor->>B: x", "? [syntax 2]"),
            ("end\nloop\nelse\nend", "? loop(?) [syntax 2] [syntax 4]"),
        ],
    );
    let nested = |depth| lowered(&diagram(&("opt\n".repeat(depth) + &"end\n".repeat(depth))));
    assert!(!nested(200).contains('[') && nested(50_000).ends_with(") [limit-exceeded 202]"));
}

#[test]
fn names_and_breaks_are_spelt_as_mermaid_takes_them() {
    assert_lowered(
        |text| format!("c.mmd\nsequenceDiagram\n{text}"),
        &[
            ("C#->>B: x<BR />y<Br>z # why\nB->>C#: 1 < 2", "C#>B:x y z B>C#:1 < 2"),
            ("Link Service->>B: x", "? [syntax 2]"),
        ],
    );
    let graph = "g.hmsc\nchart Login from \"d.md\"\nstart -> Login -> end\n//- d.md\n";
    let titled =
        |title| format!("```mermaid\n---\ntitle: {title}\n---\nsequenceDiagram\nA->>B: x\n```\n");
    let mut fixture = Fixture::new(
        &[&crate::Charts],
        &format!("//- {graph}{}{}", titled("Other"), titled("'Login'")),
    );
    assert_eq!(fixture.codes(), [""; 0]);
}
