use super::*;

fn chart(text: &str) -> String {
    format!("c.mpr\nmsc C; A: instance; B: instance;\n{text}\nendmsc;")
}

const X: &str = "A: out x to B; B: in x from A;";
const Y: &str = "B: out y to A; A: in y from B;";

fn with_messages(text: &str) -> String {
    chart(&text.replace('X', X).replace('Y', Y))
}

#[test]
fn messages() {
    assert_lowered(
        chart,
        &[
            (
                "B: in x,2 from A; in x,1 from A; A: out x,1(a) to B; OUT x,2() TO B comment 'it''s; so';",
                "tangle(!x(a) !x ?x ?x(a))",
            ),
            (
                "A: in i from env; out l to lost B; in f from found; out e; out u to Unlisted;",
                "env~A:i A~lost:l found~A:f A~env:e A~Unlisted:u",
            ),
            (
                "A: call c to B; replyin r from B; B: receive c from A; method; replyout r to A; endmethod;",
                "A>B:c B>A:r",
            ),
            ("B: out y to A; A: create B(1); in y from B;", "A>B:create(1) B>A:y"),
            ("A: out s to A; in s from A; in t from A; out t to A;", "A>A:s tangle(?t !t)"),
            (
                "A: action 'in x from B'; starttimer T[5]; timeout T; label e; time e (1,2]; A,B: condition when (a); stop;",
                "",
            ),
            (
                "A: concurrent; e1 out a/b(//) to env before e2; // it's\ne2 in c from env; endconcurrent;",
                "tangle(!a/b(//) ?c)",
            ),
            ("A: out x to B; B: in y from A;", "? [unmatched-message 2]"),
        ],
    );
}

#[test]
fn inline_expressions() {
    assert_lowered(
        with_messages,
        &[
            ("A,B: alt begin; X alt; alt; Y alt end; X", "alt(A>B:x |  | B>A:y) A>B:x"),
            (
                "all: par begin; X par; all: opt begin; Y opt end; par end;",
                "par(A>B:x | alt(B>A:y | ))",
            ),
            (
                "A: exc begin e shared B; out x to B; exc end; B: exc begin e shared A; in x from A; exc end;",
                "alt(A>B:x stop | )",
            ),
            ("all: loop begin; X loop end;", "A>B:x loop(A>B:x)"),
            (
                "all: loop<2> begin; X loop end; all: loop <0,1> begin; Y loop end;",
                "A>B:x A>B:x alt(B>A:y | )",
            ),
            ("all: loop<inf> begin; X loop end;", "A>B:x loop(A>B:x) alt()"),
            ("all: loop<n> begin; X loop end;", "? [unsupported 2]"),
            ("A: out x to B; all: opt begin; opt end; B: in x from A;", "? [unsupported 2]"),
            (
                "A: out x to B; all: opt begin; B: in x from A; opt end;",
                "? alt(? | ) [unsupported 2]",
            ),
            ("all: loop<99999999> begin; X loop end;", "? [limit-exceeded 2]"),
        ],
    );
}

#[test]
fn references_and_graphs() {
    let parts = format!(
        "\nmsc Px; A: instance; B: instance; {X} endmsc; msc Py; A: instance; B: instance; all: exc begin; {Y} exc end; endmsc;"
    );
    assert_lowered(
        |text| {
            format!(
                "c.msc\nmscdocument D; inst A variables a, b: int; c: int; msc Top;\n{text} endmsc;{parts}"
            )
        },
        &[
            (
                "A: instance; all: reference r: Px alt opt (Px seq Py);",
                "alt(A>B:x | alt(A>B:x frame(alt(B>A:y stop | )) | ))",
            ),
            (
                "initial connect a; a: reference Px connect b, c; b: condition c connect a, d; c: reference loop Py; d: final;",
                "[0] Px[1, 2] b[0, 3] c[] d[].",
            ),
            (
                "expr a alt b; a: Px seq (b); b: (Px alt Py) seq (a alt c); c: end;",
                "[0, 1] Px[1] b[0, 2] c[].",
            ),
            (
                "A: instance; all: reference Px seq Py seq Top seq Elsewhere;",
                "A>B:x frame(alt(B>A:y stop | )) ? ? [unsupported 2]",
            ),
            (
                "initial connect a; a: reference Px connect z; b: reference Py;",
                "[0] Px[2] Py[] z[] [unknown-name 2]",
            ),
        ],
    );
}

#[test]
fn taste_documents_say_how_their_children_go_together() {
    let leaf = |name| {
        format!(
            "MSCDOCUMENT L /* MSC LEAF */; MSC {name}; INSTANCE a: PROCESS /p/\nq (1); OUT {name} TO ENV; ENDINSTANCE; ENDMSC; ENDMSCDOCUMENT;"
        )
    };
    assert_lowered(
        |note| {
            format!(
                "c.msc\nMSCDOCUMENT D /* CIF x */ /* MSC {note} */; {} {} ENDMSCDOCUMENT;",
                leaf("x"),
                leaf("y")
            )
        },
        &[
            ("AND", "a~ENV:x a~ENV:y"),
            ("OR", "alt(a~ENV:x | a~ENV:y)"),
            ("PARALLEL", "par(a~ENV:x | a~ENV:y)"),
            ("REPEAT", "loop(a~ENV:x a~ENV:y)"),
            ("EXCEPTION", "a~ENV:x; a~ENV:y [unsupported 1]"),
            ("", "a~ENV:x; a~ENV:y"),
        ],
    );
}

#[test]
fn a_mistake_costs_only_its_chart() {
    let next = format!("\nendmsc; msc D; A: instance; B: instance; {X}");
    for broken in [
        "A: out x to B\nin y from B;",
        "A: out x(1 to B;",
        "A: outt x to B;",
        "Z: out x to B;",
        "all: alt begin;",
        "alt end;",
        "A: concurrent;",
        "A: timeout t in x from B;",
    ] {
        let lowered = lowered(&chart(&format!("{broken}{next}")));
        assert!(
            ["?; A>B:x [syntax 2]", "?; A>B:x [syntax 3]"].contains(&&*lowered),
            "{broken}: {lowered}"
        );
    }
    assert_eq!(lowered("c.mpr\nmsc C; A: instance;\n/* open"), "? [syntax 2]");
    assert_eq!(lowered("c.mpr\nmsc C; A: instance;"), "? [syntax 1]");
    assert_eq!(lowered("c.msc\nmcs C; A: instance; endmsc;"), " [syntax 1]");
}
