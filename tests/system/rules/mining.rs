//! `tacit rules mine`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{EVERYTHING, ROLES, error, output, personas, rule_lines, run, share_suspicious, users};
use crate::support::Project;

#[test]
fn seven_of_25_rows_reach_a_support_of_28_percent() {
    let rows =
        ["a b c\n".repeat(7), "a c\n".repeat(3), "b c\n".repeat(3), "c\n".repeat(12)].concat();
    let project = Project::new(&[("a.dat", &rows)]);
    let line = "mine a.dat --method classic --support 0.28 --confidence 0.7 --leverage 0.12";
    assert_eq!(
        super::json(&project, &format!("{line} --count")),
        json!({"itemsets": 7, "rules": 6, "positive": 6, "negative": 0})
    );
    assert_eq!(
        rule_lines(&output(&project, &format!("{line} --inputs a --outputs b"))),
        ["expect {a} => {b}  # 7 of 10"]
    );
    assert_eq!(
        output(&project, "mine a.dat --itemsets --support 0.4 --inputs a --outputs c"),
        "{c} 25\n{a} 10\n{a, c} 10\n"
    );
}

#[test]
fn calibrated_rules_keep_to_the_share_of_false_alarms() {
    let bots = personas::table("bot", 500, 3, |_| true);
    let project = Project::new(&[
        ("a.csv", &users(8000, 1)),
        ("new.csv", &users(4000, 2)),
        ("bots.csv", &bots),
    ]);
    let mined = run(&project, &format!("mine a.csv {ROLES} -o a.tacit-rules"));
    assert!(!mined.stderr.contains("warning"), "{}", mined.stderr);
    assert!(share_suspicious(&project, "a.tacit-rules new.csv") < 0.015);
    assert!(share_suspicious(&project, "a.tacit-rules bots.csv") > 0.8);

    // The best of them come first, and `--top` sets a threshold of its own.
    let (all, best) =
        (project.read("a.tacit-rules"), output(&project, &format!("mine a.csv {ROLES} --top 3")));
    assert_eq!(rule_lines(&best), rule_lines(&all)[..3]);
    assert!(error(&project, "mine a.csv -o a.tacit-rules").contains("cannot create"));
    assert_eq!(project.read("a.tacit-rules"), all);
}

#[test]
fn rules_that_are_of_no_use_are_said_to_be() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = String::from_iter(
        (0..3000).map(|_| format!("a{} b{} c{}\n", random.u8(..9), random.u8(..9), random.u8(..9))),
    );
    let project = Project::new(&[("noise.dat", &noise), ("few.csv", &users(20, 1))]);
    assert!(
        run(&project, "mine noise.dat --inputs a0,a1 --outputs b0,b1")
            .stderr
            .contains("no better than chance")
    );
    assert!(run(&project, "mine few.csv").stderr.contains("there are only 20"));
}

#[test]
fn too_many_itemsets_are_refused_with_a_way_out() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rows = |share: u8| {
        String::from_iter((0..200).map(|_| {
            (0..60)
                .filter(|_| random.u8(..100) < share)
                .map(|it| format!("{it} "))
                .chain(["\n".into()])
                .collect::<String>()
        }))
    };
    let project = Project::new(&[("dense.dat", &rows(80)), ("full.dat", &rows(100))]);
    for (name, option) in [("dense.dat", "--support"), ("full.dat", "--max-items")] {
        let message = error(&project, &format!("mine {name} --method classic --support 0.01"));
        let value = message
            .split(&format!("Try `{option} "))
            .nth(1)
            .expect(&message)
            .split('`')
            .next()
            .unwrap();
        output(&project, &format!("mine {name} --method classic {option} {value}"));
    }
}

#[test]
fn any_item_reads_back_from_a_printed_file() {
    let values = [
        "not",
        "weight",
        "expect",
        "a b",
        "say \"hi\"",
        "back\\slash\\",
        "\\\"",
        "x=y",
        "=",
        "{,}",
        "# tacit: allow-file(syntax)",
        "é ∀ 🦀",
        "two\nlines",
        "two\rlines",
        "\u{1b}[31m",
        "\u{85}\u{9b}x",
        "a\u{2028}b",
        "a\u{feff}b",
        "=>",
        "-2.5%",
        "`",
        "<b>&",
        "a\tb",
    ];
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let rows = |prefix: &str| {
        String::from_iter(
            (0..).zip(values).map(|(index, value)| format!("{},{prefix}{index}\n", quoted(value))),
        )
    };
    let header = format!("{},inputs\n", quoted("odd \"name\", #1 {=}"));
    let project = Project::new(&[
        ("it's [a].csv", &(header.clone() + &rows("k").repeat(2))),
        ("a.basket", &rows("k")),
    ]);
    project.write("other.csv", header + &rows("other"));
    project.write("other.basket", rows("other"));
    for (name, other) in [("it's [a].csv", "other.csv"), ("a.basket", "other.basket")] {
        let mine = |more: &[&str]| {
            project.run(
                &[&["rules", "mine", name], &*Vec::from_iter(EVERYTHING.split(' ')), more].concat(),
            )
        };
        let text = mine(&[]).stdout;
        assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text}");
        project.write("a.tacit-rules", &text);
        assert_eq!(project.check("a.tacit-rules").codes(), [""; 0], "{text}");
        assert_eq!(
            mine(&["--format", "json"]).json()["rules"].as_array().unwrap().len(),
            2 * values.len()
        );

        // Each row breaks just the rule about its own value, which is printed as it was read.
        let report =
            super::json(&project, &format!("test a.tacit-rules {other} --method calibrated"));
        let broken = |it: &Value| format!("expect {}  # ", it["broken"][0].as_str().unwrap());
        let all = BTreeSet::from_iter(report["verdicts"].as_array().unwrap().iter().map(broken));
        assert!(all.len() == values.len() && all.iter().all(|rule| text.contains(rule)), "{all:?}");
    }
}

#[test]
fn a_file_names_its_data_from_where_it_is() {
    let project = Project::new(&[("data/a.csv", &users(300, 1)), ("rules/.keep", "")]);
    output(&project, "mine data/*.csv -o rules/a.tacit-rules");
    assert!(project.read("rules/a.tacit-rules").contains("from \"../data/*.csv\" {"));
    assert_eq!(project.check("rules").codes(), [""; 0]);
}

#[test]
fn mistaken_options_say_what_to_do() {
    let project = Project::new(&[("a.csv", &users(50, 1))]);
    for (line, message) in [
        ("--inputs extravert", "Did you mean `extrovert`?"),
        ("--outputs open=maybe", "no row has `open=maybe`"),
        ("--cut age=4", "there is no column `age`"),
        ("--support 5", "such as 0.05 or 5%"),
        ("--leverage 0.1", "are for `--method classic`"),
        ("missing.csv", "there is no such file"),
    ] {
        let actual = error(&project, &format!("mine a.csv {line}"));
        assert!(actual.contains(message), "{actual}");
    }
}

#[test]
fn rules_that_no_rules_file_could_hold_are_refused_before_any_is_printed() {
    let mine = |items: usize| {
        let row = Vec::from_iter((0..items).map(|item| format!("{item}{}", "x".repeat(400))));
        let project = Project::new(&[("a.dat", &format!("{}\nother\n", row.join(" ")))]);
        run(&project, "mine a.dat --method classic --support 0.5")
    };
    // Each item is on the left, on the right or on neither, and no side is empty.
    assert_eq!(rule_lines(&mine(9).stdout).len(), 3_usize.pow(9) - 2 * 2_usize.pow(9) + 1);
    let refused = mine(10);
    assert!(refused.stdout.is_empty() && refused.stderr.contains("64 MiB"), "{}", refused.stderr);
}
