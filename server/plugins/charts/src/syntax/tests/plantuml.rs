use super::*;

fn diagram(text: &str) -> String {
    let (own, others) = text.split_at(text.find("//-").unwrap_or(text.len()));
    format!("c.puml\n@startuml\n{own}\n@enduml\n{others}")
}

#[test]
fn messages() {
    assert_lowered(
        diagram,
        &[
            ("A->B\nA <-- B : one\\ntwo\nA -[#red]\\\\o B ++ #gold: z", "A>B: B>A:one two A>B:z"),
            (
                "A ->x B: x\nA x<- B: y\nA x-> B: z\nA -x B: w\nA -> xB: v",
                "A~B:x B~A:y A>B:z A~B:w A>xB:v",
            ),
            (
                "[-> A: in\nA ->o] : out\n?<-- A: back\n-> A: bare",
                "[>A:in A>]:out A>[:back [>A:bare",
            ),
            (
                "\"Web shop\" -> \"Long\" as L: x\nB <-> A: y\n{start} A ->(10) B: z",
                "Web shop>L:x A>B:y A>B:z",
            ),
            (
                "A -> B & C: x\n& database -> note: y\nA -[hidden]> B",
                "par(A>B:x | A>C:x) database>note:y",
            ),
            ("A -> B: one \\\ntwo\nA -> B /' remark '/", "A>B:one two A>B:"),
        ],
    );
}

#[test]
fn a_return_answers_the_last_activation() {
    assert_lowered(
        diagram,
        &[
            (
                "A -> B ++: x\nB -> C: y\nactivate C\nC -> C: z\nreturn p\nreturn q",
                "A>B:x B>C:y C>C:z C>B:p B>A:q",
            ),
            ("autoactivate on\nA -> B: x\nB -> C: y\nC --> B: z\nreturn", "A>B:x B>C:y C>B:z B>A:"),
            ("A -> B: x\nreturn y", "A>B:x B>A:y"),
        ],
    );
}

#[test]
fn blocks() {
    assert_lowered(
        diagram,
        &[
            ("alt#gold #red a\nA -> B: x\nelse\nA -> B: y\nend alt", "alt(A>B:x | A>B:y)"),
            (
                "par2\nA -> B: x\nelse\ngroup g\ncritical\nA -> C: y\nend\nend group\nend",
                "par(A>B:x | A>C:y)",
            ),
            ("break\nA -> B: x\nend", "alt(A>B:x stop | )"),
            (
                "loop\nbreak\nA -> B: x\nend\nend\nA -> B: y",
                "frame(loop(alt(A>B:x stop | ))) A>B:y",
            ),
            (
                "A -> B: x\nref over A, B\nA -> B: no\nend ref\nloop\nelse\nend",
                "A>B:x ? ? [unsupported 3] [unsupported 6]",
            ),
            ("A -> B: x\nopt\nA -> B: y", "A>B:x ? [unsupported 3]"),
        ],
    );
}

#[test]
fn the_rest_has_no_behaviour() {
    let text = "skinparam sequence {\nA {\nB c\n}\n}\n<style>\nx {\n}\n</style>\ntitle\nA -> B\nend title\nlegend right\nA -> B\nendlegend\n\
        box\nparticipant A [\nA -> B\n]\nend box\n/' A -> B\n'/ A -> B: x\n' A -> B\nnote over \"A::B\"\nA -> B\nend note\n/ hnote left: A -> B\n\
        == A -> B ==\n... later ...\n||45||\n{a} <-> {b}: time\nnewpage\ncreate control C\nA --\ncenter footer page";
    assert_eq!(lowered(&diagram(text)), "A>B:x");
}

#[test]
fn includes_are_read_and_the_rest_of_the_preprocessor_is_not_guessed_at() {
    assert_lowered(
        diagram,
        &[
            ("!include i.puml\nB -> A: y//- i.puml\n@startuml\nA -> B: x\n@enduml", "A>B:x B>A:y"),
            (
                "!includesub i.puml!S//- i.puml\nA -> B: no\n!startsub S\nA -> B: x\n!endsub",
                "A>B:x",
            ),
            (
                "!include gone.puml\n!include <C4/C4>\n!include c.puml\nA -> B: x",
                "A>B:x [unsupported 2] [unsupported 4]",
            ),
            (
                "!if $a\nskinparam a b\n!endif\nA -> B: x\n!ifdef B\nA -> B: y\n!else\nA -> B: z\n!endif",
                "A>B:x ? [unsupported 6]",
            ),
            (
                "!procedure $go($a)\n$a -> B\n!endprocedure\nA -> B: x\n$go(A)",
                "A>B:x ? [unsupported 6]",
            ),
        ],
    );
}

#[test]
fn other_diagrams_get_silence_and_broken_ones_an_error() {
    assert_lowered(
        diagram,
        &[
            ("class A {\n+x: int\n}\nA --> B: has", ""),
            ("[*] --> Idle\nIdle --> Busy: go", ""),
            ("start\n:step;\nif (a) then\nendif\nend", ""),
            ("actor User\nUser --> (Log in)\nUser -> Admin: asks", ""),
            ("A -down-> B\nB --> C: x", ""),
            ("A <|-- B\nA --> C: x\nA : field", ""),
            ("!include <C4/C4_Container>\nPerson(a, \"A\")\nRel(a, b, \"uses\")", ""),
            ("A -> B: x\nwhat is this", "A>B:x ? [syntax 3]"),
            (
                "participant A\nA -> B C: x\nelse\nnote left\ntext",
                "? ? ? [syntax 3] [syntax 4] [syntax 5]",
            ),
        ],
    );
    assert_eq!(
        lowered("c.puml\n@startuml\nA -> B: x\n@startuml\nC -> D: y\n@enduml\nE -> F"),
        "A>B:x ?; C>D:y [syntax 1]"
    );
}

#[test]
fn another_kind_of_diagram_may_use_the_keywords_as_names() {
    for text in [
        "class Image {\n  src : String\n  alt : String\n  activate()\n}",
        "enum Severity {\n  CRITICAL\n}\nAlarm --> Severity",
        "entity Order {\n  ref : text\n}",
        "[*] --> Normal\nNormal --> Critical : hot\nCritical : fan on",
        "class Meeting\nParticipant \"*\" -- \"1\" Meeting",
        "start\n:Read the file and\nloop over its rows;\nstop",
    ] {
        assert_lowered(diagram, &[(text, "")]);
    }
}

#[test]
fn constants_are_filled_in_and_other_text_is_not_misread() {
    assert_lowered(
        diagram,
        &[
            (
                "!define SRV Server\n!$ok = \"done\"\nSRV -> SRV2: $ok, $okay",
                "Server>SRV2:done, $okay",
            ),
            ("!$m = \"hi\"\nA -> B: $m\n!global $m = \"bye\"\nA -> B: $m", "A>B:hi A>B:bye"),
            ("!define X A\n!undef X\n!define F(x) y\nX -> F", "X>F:"),
            ("A -> B\nnote right of A [[https://a.example]]\nx\nend note", "A>B:"),
            (
                "A -> B\nnote left of A #FFF;line:red\nx\nend note\nnote left #red: y\nB -> A",
                "A>B: B>A:",
            ),
            ("participant A\ninclude::b.iuml[]\n//- b.iuml\nA -> B: x", "A>B:x"),
            (
                "participant A\nA -> {srv}: x\n{srv} -> A\nA -> B <1>",
                "? ? ? [unsupported 3] [unsupported 4] [unsupported 5]",
            ),
        ],
    );
}

#[test]
fn a_sequence_diagram_with_a_foreign_line_is_not_passed_over() {
    for text in ["A -> B\nif (ok) {\nactivate B\n}", "start\nloop (3 times)\nA -> B\nend"] {
        assert!(lowered(&diagram(text)).contains("[syntax"), "{text}");
    }
}
