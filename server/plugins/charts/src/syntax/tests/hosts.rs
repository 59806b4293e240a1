use super::*;

#[test]
fn markdown_fences() {
    assert_lowered(
        |text| format!("p.mdx\n{}", text.replace("CHART", "sequenceDiagram;A->>B: x")),
        &[
            ("```mermaid\nCHART\n```\n~~~~ {.puml title=t}\nC -> D: y\n~~~~", "A>B:x; C>D:y"),
            ("<Tab>\n      ```mermaid theme=dark\n      CHART\n      ```\n</Tab>", "A>B:x"),
            ("> 1. ```{mermaid}\n>    CHART\n\nProse.\n:::mermaid\nCHART\n:::", "A>B:x; A>B:x"),
            (":::note\n```mermaid\nCHART\n```\n:::", "A>B:x"),
            ("````markdown\n```mermaid\nCHART\n```\n````\n```text\nCHART\n```\nCHART", ""),
            ("```mermaid``` is a fence.\n```mermaid\ngraph TD\nsequenceDiagram\n```", ""),
            ("text\r\n```mermaid\r\nsequenceDiagram\r\nA->>B\r\n", "? [syntax 4]"),
        ],
    );
}

#[test]
fn asciidoc_blocks() {
    assert_lowered(
        |text| format!("p.adoc\n{}", text.replace("CHART", "sequenceDiagram;A->>B: x")),
        &[
            (
                "[mermaid, target=a]\n.Title\n....\nCHART\n....\n[source,plantuml]\n-----\nC -> D: y\n-----",
                "A>B:x; C>D:y",
            ),
            (
                "ifdef::env-github[[source,mermaid]]\n----\nCHART\n----\n[mermaid]\n--\nCHART\n--",
                "A>B:x; A>B:x",
            ),
            ("[mermaid]\nCHART\n\nProse\n\n----\nCHART\n----", "A>B:x"),
            ("////\n[mermaid]\n----\nCHART\n----\n////\n[source,text]\n----\nCHART\n----", ""),
        ],
    );
}

#[test]
fn options_quotes_and_comments_around_a_block_are_no_part_of_it() {
    let chart = "sequenceDiagram\nA-->>B: x\n```\n";
    assert_eq!(lowered(&format!("d.md\n```{{mermaid}}\n:caption: Login\n\n{chart}")), "A>B:x");
    assert_eq!(
        lowered(&format!("d.md\n<!--\n```mermaid\n{chart}-->\n```mermaid\n{chart}")),
        "A>B:x"
    );
    assert_eq!(lowered(&format!("d.md\n    <!--\n\n<!--\n```mermaid\n{chart}")), "A>B:x");
    assert_eq!(lowered("d.adoc\n[\"plantuml\", \"login\"]\n----\nA -> B: x\n----\n"), "A>B:x");
}
