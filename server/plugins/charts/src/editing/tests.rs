use proptest::prelude::*;
use tacit_engine::Plugin;
use tacit_engine::testing::{Fixture, property_config};

static PLUGINS: &[&dyn Plugin] = &[&crate::Charts];

const GRAPH: &str = "\
chart Ask { Client -> Shop: order }
chart Pay from \"pay.msc\"
chart Ship from \"ship.md#2\"
chart Bill from \"bill.mpr\"
start -> Ask -> Pay -> Ship -> Bill -> end
forbid early { Shop -> Client: parcel ... send Client -> Shop: money }
";

const PAY: &str = "\
msc {
  Client, Shop [label=\"Web shop\"];
  Client -> Shop [label=\"money\"];
  Client loop Shop [label=\"wait\"] { Shop note Shop [label=\"money\"]; };
  # tacit: forbid twice { Client -> Shop: money  Client -> Shop: money }
}
";

const SHIP: &str = "\
# Shop

```mermaid
sequenceDiagram
  Shop->>Bank: other
```

```mermaid
sequenceDiagram
  participant Shop as The Shop
  Shop->>+Client: parcel
  Note over Client, Shop: Shop waits
  deactivate Client
```
";

const BILL: &str = "\
msc Bill;
inst Shop; inst Client;
msg bill;
Shop: instance;
  out bill(1) to Client;
endinstance;
instance Client;
  in bill(1) from Shop;
  action 'Shop';
endinstance;
endmsc;
";

const HIGH_LEVEL: &str = "\
msc All;
initial connect first;
first: reference Bill connect first, last;
last: final;
endmsc;
";

/// With one of its files first.
fn system(first: &str) -> Fixture {
    let mut files = [("shop.hmsc", GRAPH), ("pay.msc", PAY), ("ship.md", SHIP), ("bill.mpr", BILL)];
    files.sort_by_key(|(name, _)| *name != first);
    Fixture::new(PLUGINS, &files.map(|(name, text)| format!("//- {name}\n{text}")).concat())
}

fn alone(name: &str, text: &str) -> Fixture {
    Fixture::new(PLUGINS, &format!("//- {name}\n{}", text.replace('$', "")))
}

#[test]
fn a_participant_is_renamed_in_every_chart_of_its_system_and_no_other() {
    let mut fixture = system("pay.msc");
    let codes = fixture.codes();
    assert_eq!(fixture.rename("-> $Shop", "Store").unwrap().len(), 4);
    assert_eq!(fixture.text_of("shop.hmsc"), GRAPH.replace("Shop", "Store"));
    assert_eq!(fixture.text_of("pay.msc"), PAY.replace("Shop", "Store"));
    assert_eq!(
        fixture.text_of("bill.mpr"),
        BILL.replace("Shop", "Store").replace("'Store'", "'Shop'")
    );
    let renamed = [
        ("participant Shop", "participant Store"),
        ("Shop->>+", "Store->>+"),
        (", Shop:", ", Store:"),
    ];
    assert_eq!(
        fixture.text_of("ship.md"),
        renamed.iter().fold(SHIP.to_owned(), |text, (old, new)| text.replace(old, new))
    );
    assert_eq!(fixture.codes(), codes);
}

#[test]
fn a_rename_is_refused_unless_every_chart_can_take_it() {
    let mut fixture = system("shop.hmsc");
    assert!(fixture.rename("$Shop", "Web shop").unwrap_err().contains("`bill.mpr`"));
    assert!(fixture.rename("$parcel", "a; b").unwrap_err().contains("`ship.md`"));
    assert!(
        fixture.rename("$Shop", "env").is_err() && fixture.rename("$order", "bill(1)").is_err()
    );
    assert_eq!(fixture.rename("$parcel", "big box").unwrap(), ["shop.hmsc", "ship.md"]);
    assert!(
        fixture.rename("$order", "big  box").unwrap_err().starts_with("There is already a message")
    );
    assert_eq!(
        fixture.rename("$Shop", "Client").unwrap_err(),
        "There is already a participant called `Client`."
    );
    assert_eq!(fixture.rename("$money", "cash").unwrap(), ["shop.hmsc", "pay.msc"]);
    assert_eq!(fixture.text_of("pay.msc").matches("cash").count(), 3);
    fixture.rename("-> $Pay", "end").unwrap();
    assert!(
        fixture.text().contains("chart \"end\" from")
            && fixture.text().contains("Ask -> \"end\" -> Ship")
    );
    assert!(alone("a.mmd", "sequenceDiagram\nA->>B: x\nB->>A: y").rename("$A", "end").is_err());
}

#[test]
fn plantuml_participants_are_renamed_wherever_they_stand() {
    let text = "@startuml\nactor Person as A\nparticipant \"B\" order 1\nA -> B ++ : A\nB <- \"A\" : x\nnote over A, B : A\n\
                note left of A #red\n A\nend note\nhnote #blue over A : x\nactivate A\nA --\nref over B, A : x\ndestroy A\n@enduml\n";
    let mut fixture = alone("a.puml", text);
    assert_eq!(fixture.definitions("$A ->"), ["a.puml:2"]);
    fixture.rename("$A ->", "Z").unwrap();
    let kept = [(": Z", ": A"), ("\n Z", "\n A")];
    assert_eq!(
        fixture.text(),
        kept.iter().fold(text.replace("\"A\"", "A").replace('A', "Z"), |text, (new, old)| text
            .replace(new, old))
    );
    fixture.rename("-> $B", "Web shop").unwrap();
    assert!(fixture.text().contains("participant \"Web shop\" order 1\nZ -> \"Web shop\" ++"));

    let mut including = Fixture::new(
        PLUGINS,
        "//- a.puml\n@startuml\nA -> B: x\n!include b.iuml\n@enduml\n//- b.iuml\nB -> A: y\n",
    );
    assert!(including.rename("$A", "Z").unwrap_err().contains("cannot be edited"));
}

#[test]
fn a_renamed_chart_is_still_the_same_to_its_renderer() {
    let renamed = |lines: &str, name| {
        let files = format!(
            "//- a.puml\n@startuml\n{lines}\nA -> B: x\n@enduml\n//- b.iuml\nServer -> B: y\n"
        );
        let mut fixture = Fixture::new(PLUGINS, &files);
        fixture.rename("$A -> B: x", name).ok().map(|_| fixture.text().to_owned())
    };
    for (lines, name) in [
        ("!include b.iuml", "Server"),
        ("!define PING(f,t) f -> t: p\nPING(A,B)", "Z"),
        ("hide A", "Z"),
        ("participant \"Long\" as A", "Web App"),
        ("participant A as \"Long\"", "Web App"),
    ] {
        assert_eq!(renamed(lines, name), None, "{lines}");
        assert!(
            renamed(&lines.replace('A', "C").replace("!include", "'"), name).is_some(),
            "{lines}"
        );
    }
    assert!(renamed("", "title").unwrap().contains("\"title\" -> B"));
    let mut mscgen = alone("a.msc", "msc { a, b; a -> b; }");
    mscgen.rename("$a,", "hscale").unwrap();
    assert_eq!(mscgen.text(), "msc { \"hscale\", b; \"hscale\" -> b; }");
}

#[test]
fn a_rename_changes_no_import_and_no_forbid() {
    let two = "//- a.mpr\nmsc One; a: instance; out m(x) to b; b: instance; in m(x) from a; endmsc;\nmsc Two; endmsc;\n";
    let graph = "//- a.hmsc\nchart One from \"a.mpr\"\nstart -> One -> end\nforbid f { a -> b: \"m(x)\" }\n";
    let refusal = |files: [&str; 2], marker, name| {
        Fixture::new(PLUGINS, &files.concat()).rename(marker, name).err().unwrap_or_default()
    };
    assert!(refusal([graph, two], "$One", "Two").contains("`#One`"));
    assert!(refusal([two, graph], "$One", "Uno").starts_with("`a.hmsc` picks"));
    assert!(refusal([two, graph], "out $m", "z").contains("what `a.hmsc` means"));
    assert_eq!(refusal([two, ""], "out $m", "z"), "");
    assert!(
        alone("a.puml", "@startuml\n!define PING A -> B\nA -> B: x\n@enduml")
            .rename("\n$A", "Z")
            .is_err()
    );
    assert!(alone("a.msc", "msc { a, b; a -> b [label=\"x\\ny\"]; }").rename("$x\\", "z").is_ok());
}

#[test]
fn definitions_are_declarations() {
    assert_eq!(system("shop.hmsc").definitions("-> $Pay"), ["shop.hmsc:2"]);
    assert_eq!(system("shop.hmsc").definitions("$money"), ["pay.msc:3"]);
    assert_eq!(system("pay.msc").definitions("-> $Shop"), ["pay.msc:2"]);
    assert_eq!(system("ship.md").definitions(", $Shop"), ["ship.md:10"]);
    assert_eq!(system("bill.mpr").definitions("from $Shop"), ["bill.mpr:4"]);
    assert_eq!(system("bill.mpr").definitions("in $bill"), ["bill.mpr:3"]);
    let document = alone("a.mpr", &format!("{HIGH_LEVEL}{BILL}"));
    assert_eq!(document.definitions("reference $Bill"), ["a.mpr:6"]);
    assert_eq!(document.definitions(", $last"), ["a.mpr:4"]);
    assert_eq!(document.outline(), "All Bill(Shop Client)");
    assert_eq!(system("pay.msc").outline(), "Client Shop loop wait");
    assert_eq!(system("shop.hmsc").outline(), "Ask Pay Ship Bill early");
}

#[test]
fn completion_knows_its_place() {
    let at = |name: &str, known: &str, typed: &str| {
        alone(name, &format!("{known}{typed}")).completions(typed).join(" ")
    };
    let graph = "chart A { x -> y: one  y -> x: two }\nchart B {\n";
    assert_eq!(at("a.hmsc", graph, "  y -> x: $\n}"), "two one");
    assert_eq!(at("a.hmsc", graph, "  y -> $\n}"), "x y");
    assert_eq!(at("a.hmsc", graph, "}\nstart -> $"), "A B end");
    let chart =
        "msc {\n  a, \"b c\";\n  a -> \"b c\" [label=\"one\"];\n  \"b c\" -> a [label=\"two\"];\n";
    assert_eq!(at("a.msc", chart, "  a => $\n}"), "a \"b c\"");
    assert_eq!(at("a.msc", chart, "  \"b c\" => a [label=\"$\"];\n}"), "\"two\" \"one\"");
    assert!(at("a.msc", chart, "  a => a [$\n}").starts_with("label url"));
    assert_eq!(at("a.mpr", BILL, "msc B; x: instance; out bill to $"), "Shop Client x env");
    assert_eq!(at("a.mpr", BILL, "msc B; x: instance; in $"), "bill");
    assert_eq!(
        at("a.mpr", BILL, "msc C; initial connect a; a: connect $; b: final; endmsc;"),
        "a b"
    );
}

#[test]
fn hovers_hints_and_lenses_sum_up() {
    let mut fixture = system("shop.hmsc");
    assert_eq!(
        fixture.hover("$Client"),
        "Client sends order to Shop and money to Shop.\nIt receives \"bill(1)\" from Shop and parcel from Shop."
    );
    assert_eq!(fixture.hover("-> $Pay"), "Pay: 2 participants, 1 message\nClient -> Shop: money");
    assert!(fixture.hinted().contains("chart Pay from \"pay.msc\" <2 participants, 1 message>\n"));
    let titles =
        |mut fixture: Fixture| Vec::from_iter(fixture.lenses().into_iter().map(|lens| lens.title));
    assert_eq!(titles(fixture), ["2 participants, 4 messages: no implied scenario"]);
    assert_eq!(titles(system("pay.msc")), ["Checked as part of shop.hmsc"]);
    assert!(titles(system("ship.md")).is_empty());
    assert_eq!(
        titles(alone("a.msc", "msc { a, b; a -> b; a -> ; }")),
        ["2 participants, 1 message: no implied scenario in the part that can be analysed"]
    );
}

#[test]
fn formatting_keeps_comments_and_lines() {
    let messy =
        "chart A{a->b :x # why\n\n\n    b↦a:\"y z\"\n}\n start->A,\nend\nforbid f{... send a->b:x}";
    let tidy = "chart A { a -> b: x  # why\n\n  b ↦ a: \"y z\"\n}\nstart -> A,\n  end\nforbid f { ... send a -> b: x }\n";
    for text in [messy, tidy] {
        assert_eq!(alone("a.hmsc", text).formatted(), tidy);
    }
    assert_eq!(alone("a.msc", "msc{a;}").formatted(), "msc{a;}");
}

proptest! {
    #![proptest_config(property_config(40))]

    #[test]
    fn no_half_typed_text_trips_a_feature(which in 0..4_usize, cuts in prop::collection::vec((0..400_usize, 0..9_usize), 1..4)) {
        let (name, text) = [("a.hmsc", GRAPH), ("a.msc", PAY), ("a.md", SHIP), ("a.mpr", &*format!("{HIGH_LEVEL}{BILL}"))].map(|(name, text)| (name, text.to_owned()))[which].clone();
        let mut characters: Vec<_> = text.chars().collect();
        for (at, length) in cuts {
            let at = at % characters.len();
            characters.splice(at..characters.len().min(at + length), (length % 3 == 0).then_some('🙂'));
        }
        alone(name, &String::from_iter(characters)).edit_everywhere();
    }
}
