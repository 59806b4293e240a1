use proptest::prelude::*;
use tacit_engine::testing::property_config;

use crate::model::{Expectation, Rule};
use crate::present::tests::{fixture, with_block};
use crate::reading::printable;
use crate::syntax::{GRAMMAR, print, rules_file};

const SAMPLE: &str = "\
observations A from \"a.csv\" {
  inputs plan, age  # who
  cut age at 38.5
  threshold 2
}

expect {plan=gold, age=high} => {pays=yes} weight 2.3
expect {\"plan\"=free} => not {adverts=hidden}
";

fn completions(lines: &str, rules: &str) -> String {
    let marker = if lines.contains('$') { lines } else { rules };
    with_block(&lines.replace('$', ""), &rules.replace('$', "")).0.completions(marker).join(" ")
}

#[test]
fn items_are_completed_for_their_side_and_the_commonest_first() {
    let roles = " inputs plan  outputs pays ";
    assert_eq!(completions(roles, "expect {$"), "plan=free plan=gold");
    assert_eq!(completions(roles, "expect {plan=g$} => {}"), "plan=free plan=gold");
    assert_eq!(completions(roles, "expect {plan=gold}\n  => not {pays=no, $}"), "pays=no pays=yes");
    assert_eq!(completions(roles, "expect {plan=gold} => $"), "not");
    assert_eq!(completions(roles, "expect {plan=gold} => {pays=no} w$"), "weight");
    assert_eq!(completions(roles, "expect {plan=gold} => {pays=no}\ne$"), "expect");
    assert_eq!(completions(roles, "# expect {$"), "");

    let (fixture, _folder) = with_block("", "expect {age=low, plan=go} => {}");
    let (file, offset) = fixture.place("=go$");
    let (all, _) = tacit_engine::ide::completions(fixture.host.db(), file, offset).unwrap();
    assert_eq!(&fixture.text()[all.span.range()], "plan=go");
}

#[test]
fn a_half_typed_block_is_completed() {
    assert_eq!(completions("\n  inputs $\n", ""), "user plan age pays adverts");
    assert_eq!(completions("\n  window 9\n  ignore user, p$\n", ""), "user plan age pays adverts");
    assert_eq!(completions("\n  cut age $\n", ""), "at");
    assert_eq!(completions("\n  vote $\n", ""), "any majority");
    assert!(completions("\n  in$\n", "").starts_with("inputs outputs cut"));
    assert_eq!(fixture("observations A from \"\"").0.completions("\"$\""), ["\"a.csv\""]);
}

#[test]
fn hovers_and_hints_give_figures() {
    let (mut fixture, _folder) = fixture(SAMPLE);
    assert_eq!(
        fixture.hover("age=$high"),
        "A number > 38.5.\nage=high is in 100 of 200 rows (50%)."
    );
    assert_eq!(
        fixture.hover("inputs p$lan"),
        "plan=free is in 100 of 200 rows (50%).\nplan=gold is in 100 of 200 rows (50%)."
    );
    assert!(fixture.hover("thres$hold").starts_with("A row is suspicious if"));
    let rule = fixture.hover("ex$pect");
    for part in [
        "Confidence 90%: it holds in 90 of the 100 rows",
        "Support 45%",
        "Leverage +0.225",
        "adds 2.3",
    ] {
        assert!(rule.contains(part), "{rule}");
    }
    assert!(fixture.hinted().contains("age=high <> 38.5>}"));
}

#[test]
fn a_column_is_renamed_wherever_it_stands() {
    let (mut fixture, _folder) = fixture(SAMPLE);
    fixture.rename("inputs p$lan", "price plan").unwrap();
    assert_eq!(
        fixture.text(),
        SAMPLE.replace("\"plan\"", "plan").replace("plan", "\"price plan\"")
    );
    assert!(fixture.outline().starts_with("A {\"price plan\"=gold, age=high} => {pays=yes} {"));
}

#[test]
fn formatting_sets_spaces_and_keeps_lines() {
    let untidy = SAMPLE
        .replace("=> ", "=>")
        .replace(", ", " ,")
        .replace("\n  ", "\n")
        .replace("=gold", " = gold")
        .replace("{p", "{ p");
    assert_eq!(fixture(&untidy).0.formatted(), SAMPLE);
}

#[test]
fn nothing_fails_on_a_text_that_is_cut_short() {
    let text = SAMPLE.replace("=> not", "⇒ ¬").replace("who", "é");
    for end in (0..=text.len()).step_by(7).filter(|&end| text.is_char_boundary(end)) {
        fixture(&text[..end]).0.edit_everywhere();
    }
}

#[test]
fn the_queries_fit_the_grammar() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../queries/tacit_rules");
    for name in ["highlights", "folds", "indents", "injections"] {
        let source = std::fs::read_to_string(format!("{folder}/{name}.scm")).unwrap();
        assert!(
            tree_sitter::Query::new(&GRAMMAR.language.into(), &source).unwrap().pattern_count() > 0
        );
    }
}

fn item() -> impl Strategy<Value = String> {
    let text = prop_oneof![
        "[a=\"\\\\#{}, >\n.-]{0,6}",
        "(?s).{0,4}",
        "(not|weight|expect|at|cut|inputs|from)(=not)?"
    ];
    text.prop_map(|text| printable(&text).into_owned())
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn what_is_printed_reads_back(given in prop::collection::vec(item(), 0..3), then in item(), is_negative: bool, cut: f64) {
        let mut schema = crate::model::Schema { keep: given.clone(), ..Default::default() };
        schema.cuts.extend(cut.is_finite().then(|| (then.clone(), crate::model::Cut(cut))));
        let expectation = Expectation { rule: Rule { given, then: vec![then.clone()], is_negative }, weight: None };
        let text = print::block(&then, &[], &schema, &Default::default()) + &print::expectation(&expectation) + "\n";
        let (mut fixture, _folder) = fixture(&text);
        prop_assert_eq!(fixture.render(), "");
        prop_assert_eq!(fixture.formatted().replace("{\n}", ""), text.replace("{\n}", ""));
        let written = rules_file(fixture.host.db(), fixture.place("").0);
        prop_assert_eq!((&written.schema, &*written.rules[0].expectation), (&schema, &expectation));
    }
}
