//! Observations as people save them.

use super::{error, json, output, users};
use crate::support::Project;

/// Each item with its count, in order.
fn items(name: &str, contents: impl AsRef<[u8]>, options: &str) -> String {
    let project = Project::new(&[]);
    project.write(name, contents);
    let text = output(
        &project,
        format!("mine {name} --itemsets --support 0 --max-items 1 {options}").trim(),
    );
    let mut lines = Vec::from_iter(text.lines().map(|line| line.replace(['{', '}'], "")));
    lines.sort();
    lines.join(", ")
}

fn column(name: &str, cell: impl Fn(usize) -> String) -> String {
    format!("k,{name}\n{}", String::from_iter((0..40).map(|row| format!("a,{}\n", cell(row)))))
}

#[test]
fn a_table_gives_the_same_rules_however_it_is_saved() {
    let clean = users(400, 1).replace("0\n", "0.5\n");
    let (header, rows) = clean.split_once('\n').unwrap();
    let object = |row: &str| {
        let members =
            header.split(',').zip(row.split(',')).map(|(key, cell)| match cell.parse::<f64>() {
                Ok(_) => format!("\"{key}\": {cell}"),
                Err(_) => format!("\"{key}\": \"{cell}\""),
            });
        format!("{{{}}}\n", Vec::from_iter(members).join(", "))
    };
    let project = Project::new(&[("a.csv", &clean)]);
    let expected = json(&project, "mine a.csv");
    assert!(expected["rules"][0].is_object() && expected["ignored"][0] == "user", "{expected}");
    for variant in [
        clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"),
        clean.replace(',', "\t"),
        format!(
            "\u{feff}Survey of users\n\n{}\n\n",
            clean.replace(',', " , ").replace("5\n", "5\n\n")
        ),
        format!(
            "{header}\n{}",
            String::from_iter(
                rows.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\"")))
            )
        ),
        rows.lines().map(object).collect(),
    ] {
        project.write("b.csv", &variant);
        assert!(json(&project, "mine b.csv") == expected, "{}", &variant[..300]);
    }
}

#[test]
fn many_numbers_are_cut_at_the_median_and_few_are_kept() {
    let halves = "k=a 40, x=high 20, x=low 20";
    assert_eq!(items("a.csv", column("x", |row| format!("{}", row * 7 % 40)), ""), halves);
    assert_eq!(items("a.csv", column("x", |row| format!("\"${},000.50\"", 1 + row)), ""), halves);
    assert_eq!(
        items("a.csv", column("x", |row| format!("{row}")), "--cut x=29.5"),
        "k=a 40, x=high 10, x=low 30"
    );
    assert_eq!(
        items("a.csv", column("x", |row| format!("{}", row.min(12))), ""),
        "k=a 40, x=high 28, x=low 12"
    );
    assert_eq!(
        items("a.csv", column("x", |row| ["1", "1.0", "\"2,50\"", "007"][row % 4].into()), ""),
        "k=a 40, x=007 10, x=1 20, x=2.5 10"
    );
    let with_gaps = |row: usize| {
        ["", "NA", "n/a", "?", "oops"].get(row).map_or(row.to_string(), |it| it.to_string())
    };
    assert_eq!(items("a.csv", column("x", with_gaps), ""), "k=a 40, x=high 17, x=low 18, x=oops 1");
    assert!(
        items("a.csv", column("status", |row| format!("{}", 400 + row % 20)), "")
            .contains("status=404 2")
    );
}

#[test]
fn identifiers_and_dates_are_left_out_unless_asked_for() {
    type Cell = fn(usize) -> String;
    let cells: [(&str, Cell); 6] = [
        ("userId", |row| format!("{}", row * 7 % 40)),
        ("name", |row| format!("n{row}")),
        ("day", |row| format!("2024-01-0{}", 1 + row / 20)),
        ("day", |row| format!("0{}/02/2024", 1 + row / 20)),
        ("seen", |row| format!("{}", 1_700_000_000 + row)),
        ("time", |row| format!("{}", row * row)),
    ];
    for (name, cell) in cells {
        assert_eq!(items("a.csv", column(name, cell), ""), "k=a 40", "{}", cell(1));
        assert!(
            items("a.csv", column(name, cell), &format!("--keep {name}"))
                .contains(&format!("{name}="))
        );
    }
    let numbered = format!("n,k\n{}", String::from_iter((1..=40).map(|row| format!("{row},a\n"))));
    assert_eq!(items("a.csv", numbered, ""), "k=a 40");
}

#[test]
fn one_value_may_be_written_in_several_ways() {
    assert_eq!(
        items("a.csv", "x,version\n3.10,3.10\n3.1,3.1\n", "--ignore version=3.1"),
        "version=3.10 1, x=3.10 2"
    );
    let spellings = ["Café", "CAFE\u{301}", "Ｃａｆé", " café "];
    assert_eq!(
        items("a.csv", column("x", |row| spellings[row % 4].into()), ""),
        "k=a 40, x=\"Café\" 40"
    );
    assert_eq!(
        items("a.csv", "k,x\na,４２\na,#DIV/0!\na,41\n", "--cut x=41"),
        "k=a 3, x=high 1, x=low 1"
    );
}

#[test]
fn rows_of_units_and_totals_are_pointed_out() {
    let table = column("x", |row| row.to_string()).replacen('\n', "\n,kg\n", 1) + "Total,780\n";
    let notes = super::run(&Project::new(&[("a.csv", &table)]), "mine a.csv").stderr;
    assert!(
        notes.contains("a.csv:2: this row looks like units")
            && notes.contains("a.csv:43: this row looks like a total"),
        "{notes}"
    );
}

#[test]
fn a_header_below_a_title_that_is_as_wide_is_pointed_out() {
    let table = format!("colour,shape\n{}", "red,round\nblue,square\n".repeat(40));
    for (title, is_doubtful) in [("Sales report,March\n", true), ("", false)] {
        let project = Project::new(&[("a.csv", &format!("{title}{table}"))]);
        let notes = super::run(&project, "mine a.csv").stderr;
        assert_eq!(
            notes.contains("a.csv:2: this row looks like units or the header"),
            is_doubtful,
            "{notes}"
        );
    }
}

#[test]
fn lists_of_items_are_sets() {
    assert_eq!(items("a.dat", "1 2\t3  1 \r\n\r\n2\n", ""), "1 1, 2 2, 3 1");
    assert_eq!(items("a.dat", "1 2 3\n", "--ignore 2"), "1 1, 3 1");
    assert_eq!(items("a.dat", "n=1 n=2 k\nn=3\n", "--cut n=2"), "k 1, n=high 1, n=low 1");
    let expected = "\"a, b\" 1, \"whole milk\" 2, Tea 1, tea 1";
    assert_eq!(items("a.basket", "whole milk,\"a, b\",tea\n whole milk ,Tea,,\n", ""), expected);
    assert_eq!(items("a.txt", "x;y\nx;\n", "--read-as basket"), "x 2, y 1");
}

#[test]
fn json_gives_nested_keys_arrays_and_keys_that_come_late() {
    let rows =
        "{\"a\": {\"b\": true}, \"tags\": [\"x\", \"y\"], \"c\": null}\n{\"tags\": [\"X\"]}\n";
    assert_eq!(items("a.jsonl", rows, ""), "a.b=true 1, tags=x 2, tags=y 1");
    assert_eq!(
        items("a.jsonl", "{\"a\": \"x\"}\n".repeat(40_000) + &"{\"b\": \"y\"}\n".repeat(2), ""),
        "a=x 40000, b=y 2"
    );
}

#[test]
fn a_file_that_cannot_be_read_names_its_line_and_cause() {
    let project = Project::new(&[("good.csv", "a,b\n1,2\n")]);
    let commas = column("x", |row| format!("\"{},000\"", row + 1));
    let cases: [(&str, &[u8], &str); 10] = [
        ("a.csv", b"a,b,c\n1,2,3\n4,5\n", "a.csv:3: this row has 2 fields, but the header has 3"),
        (
            "a.csv",
            b"a,b\n1,2\n4,5\n6,7,8\n",
            "a.csv:4: this row has 3 fields, but the header has 2",
        ),
        ("a.csv", b"", "a.csv:1: the file is empty"),
        ("a.dat", b"\n \n", "a.dat:1: the file is empty"),
        ("a.csv", b"\na,b\n\n", "a.csv:2: the table is empty"),
        ("a.csv", b"a,A\n1,2\n", "a.csv:1: several columns are called `A`"),
        ("a.csv", b"x,y\nx,z\nw,y\n", "a.csv:1: this is a row like the others, and no header"),
        ("a.csv", b"a,b\n1,caf\xe9\n", "a.csv:2: this is not UTF-8"),
        ("a.basket", b"a\n\"b\n", "a.basket:2: a quote in this row is never closed"),
        ("a.csv", commas.as_bytes(), "a.csv:2: `1,000` in the column `x` may have a decimal comma"),
    ];
    for (name, contents, message) in cases {
        project.write(name, contents);
        let actual = error(&project, &format!("mine {name}"));
        assert!(actual.contains(message), "{actual}");
    }
    project.write("a.csv", "a,c\n1,2\n");
    assert!(error(&project, "mine good.csv a.csv").contains("a.csv:1: there is no column `b`"));
}

const FREE_IS_LOW: &str =
    "observations O { cut amount at 1000 }\nexpect {plan=free} => not {amount=high}";

#[test]
fn a_value_that_a_cut_column_cannot_have_is_an_error_without_data_too() {
    for value in ["hihg", "5000"] {
        let rules = FREE_IS_LOW.replace("high", value);
        let project =
            Project::new(&[("a.tacit-rules", &rules), ("a.csv", "plan,amount\nfree,5000\n")]);
        assert!(error(&project, "test a.tacit-rules a.csv").contains("`amount` is cut at 1000"));
        assert_eq!(project.check("a.tacit-rules").codes(), ["unknown-name"]);
    }
}

#[test]
fn an_amount_that_may_be_high_never_passes_in_silence() {
    for (table, code, said) in [
        ("plan,amount\nfree,5\nfree,inf\nfree,-Infinity\n", 1, "2 plausible, 1 suspicious"),
        ("plan,amount\nfree,5\nfree,########\n", 0, "a.csv:3: `########`"),
        ("plan\tamount\tfee\nfree\t2.000\t2,75\n", 2, "one between thousands"),
        ("plan\tamount\tfee\nfree\t2.000\t2.75\n", 0, "1 plausible"),
        ("session,input,plan,amount\n1.23457E+15,pay,free,5\n", 2, "lost its last digits"),
    ] {
        let project = Project::new(&[("a.tacit-rules", FREE_IS_LOW), ("a.csv", table)]);
        let run = super::run(&project, "test a.tacit-rules a.csv");
        let text = run.stdout + &run.stderr;
        assert!(run.code == code && text.contains(said), "{table}: {text}");
    }
}
