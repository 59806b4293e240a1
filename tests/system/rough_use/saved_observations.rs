//! A row's verdict rests on the rules and on what the row means, and not on its spelling or its neighbours.

use super::{assert_says, run};
use crate::support::{Project, Run};

const CUT: &str = "observations O { cut sum at 1000 }\nexpect {kind=firm} => {sum=high}\nexpect {kind=debtor} => {sum=low}";

fn tested(rules: &str, table: &str) -> Run {
    run(
        &Project::new(&[("a.tacit-rules", rules), ("a.csv", table)]),
        "rules test a.tacit-rules a.csv",
    )
}

#[test]
fn amounts_are_read_as_spreadsheets_write_them() {
    for table in [
        "kind;sum;rating\nfirm;2.695;3,1\ndebtor;893;4,5\n",
        "kind,sum,rating\nfirm,\"2,695\",3.1\ndebtor,893,4.5\n",
        "kind,sum\nfirm,$2695.00\ndebtor,-$5000.00\n",
        "kind,sum\nfirm,₹2695.00\ndebtor,(₹5000.00)\n",
    ] {
        assert_says(&tested(CUT, table), 0, "2 plausible");
    }
    let price = "expect {kind=tea} => {price=5.5}";
    assert_says(&tested(price, "kind;price\ntea;€5.50\ntea;5,50 €\ntea;5.5\n"), 0, "3 plausible");
}

#[test]
fn an_amount_that_cannot_be_read_is_named() {
    assert_says(&tested(CUT, "kind;sum\nfirm;2.695\ndebtor;893\n"), 2, "may have a decimal point");
    assert_says(
        &tested(CUT, "kind,sum\nfirm,2695 pts\n"),
        2,
        "`2695 pts` in the column `sum` is not a number",
    );
    let one_of_many = format!("kind,sum\n{}firm,2695 pts\n", "firm,2695\n".repeat(20));
    assert_says(
        &tested(CUT, &one_of_many),
        1,
        "a.csv:22: `2695 pts` in the column `sum` is not a number",
    );
}

#[test]
fn a_word_that_a_rule_names_is_a_value_among_numbers() {
    let rules =
        "expect {home=single} => {children=none}\nexpect {home=family} => not {children=none}";
    assert_says(&tested(rules, "home,children\nsingle,none\nfamily,2\n"), 0, "2 plausible");
    assert_says(&tested(rules, "home,children\nfamily,none\nfamily,2\n"), 1, "1 suspicious");
}

#[test]
fn a_header_is_found_and_a_footnote_pointed_out() {
    let count = |table: &[u8]| {
        let project = Project::new(&[]);
        project.write("a.csv", table);
        run(&project, "rules mine a.csv --method classic --itemsets --support 0.5")
    };
    for table in [
        "home,pet\nflat,cat,\nflat,dog,\n",
        "home,pet,\nflat,cat\nflat,dog\n",
        "Pets,May\nhome,pet,\nflat,cat,\nflat,dog,\n",
    ] {
        assert_says(&count(table.as_bytes()), 0, "{home=flat} 2");
    }
    assert_says(
        &count(b"a,b,c\nx,y,z\nSource: a survey,,\n"),
        0,
        "a.csv:3: this row looks like a title or a footnote",
    );
    assert_says(&count(b"a,off\nx,10%\nx,$10\n"), 0, "{off=10%} 1");
    assert_says(&count(b"a,caf\xe9\nx,y\n"), 2, "is not UTF-8");
}

#[test]
fn traces_with_one_name_stay_apart() {
    let trace = |steps: &[&str]| {
        let events = steps
            .iter()
            .map(|it| format!(r#"<event><string key="concept:name" value="{it}"/></event>"#));
        format!(
            r#"<trace><string key="concept:name" value="1"/>{}</trace>"#,
            String::from_iter(events)
        )
    };
    let project = Project::new(&[
        ("a.tacit-rules", r#"expect {"concept:name"=pay} => {"concept:name"=login}"#),
        ("a.xes", &format!("<log>{}{}</log>", trace(&["login", "pay"]), trace(&["pay"]))),
        ("b.xes", &format!("<log>{}</log>", trace(&["pay"]))),
    ]);
    assert_says(
        &run(&project, "rules test a.tacit-rules a.xes b.xes"),
        1,
        "3 sessions: 1 plausible, 2 suspicious",
    );
}

#[test]
fn no_decimal_mark_is_taken_from_what_cannot_tell() {
    assert_says(
        &tested(CUT, "kind;sum;app_version\nfirm;1.250;2.1\n"),
        2,
        "may have a decimal point",
    );
    assert_says(&tested(CUT, "kind,sum,sizes\ndebtor,1.125,\"38,40\"\n"), 0, "1 plausible");
    assert_says(
        &tested("expect {plan=free} => not {seats=1000}", "plan,seats\nfree,\"1,000\"\n"),
        2,
        "may have a decimal comma",
    );
    let project = Project::new(&[
        ("a.tacit-rules", CUT),
        ("de.csv", "kind;sum\ndebtor;1.250\ndebtor;12,5\n"),
        ("us.csv", "kind,sum\ndebtor,12.5\n"),
    ]);
    for files in ["de.csv us.csv", "us.csv de.csv"] {
        assert_says(
            &run(&project, &format!("rules test a.tacit-rules {files}")),
            2,
            "de.csv:2: `1.250`",
        );
    }
}

#[test]
fn lists_that_never_repeat_and_numbers_with_gaps_are_mined() {
    let row = |n: u32| {
        let income =
            if n.is_multiple_of(5) { "\"unknown\"".to_owned() } else { (n * 37 % 101).to_string() };
        format!("{{\"tags\": [\"a\", \"t{n}\"], \"income\": {income}}}\n")
    };
    let project = Project::new(&[("a.jsonl", &String::from_iter((0..40).map(row)))]);
    let mined = run(&project, "rules mine a.jsonl --method classic --itemsets --support 0.3");
    ["{tags=a} 40", "{income=low} 16"].iter().for_each(|line| assert_says(&mined, 0, line));
}
