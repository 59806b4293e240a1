//! Public data sets, with the counts that other miners give.

use serde_json::json;
use tacit_engine::testing::corpus;

use super::{error, mushrooms, output, run};
use crate::support::Project;

fn with(name: &str) -> Option<Project> {
    let text = std::fs::read_to_string(corpus("baskets")?.join(name)).unwrap();
    Some(Project::new(&[(name, &text)]))
}

#[test]
fn classic_counts_are_as_expected() {
    let Some(folder) = corpus("baskets") else { return };
    let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    for line in expected.lines().skip(1) {
        let cells = Vec::from_iter(line.split('\t'));
        let [name, _, support, _, confidence, leverage] = cells[..6] else { unreachable!() };
        let [itemsets, rules, positive, negative] =
            [6, 7, 8, 9].map(|at| cells[at].parse::<u64>().unwrap());
        let line = format!(
            "mine {name} --method classic --support {support} --confidence {confidence} --leverage {leverage} --count"
        );
        let counts = super::json(&with(name).unwrap(), &line);
        assert_eq!(
            counts,
            json!({"itemsets": itemsets, "rules": rules, "positive": positive, "negative": negative}),
            "{line}"
        );
    }
}

#[test]
fn mushrooms_with_swapped_outputs_are_caught() {
    let Some(source) = with("mushroom_named.basket") else { return };
    let (project, [alarms, caught]) =
        mushrooms::trial(&source.read("mushroom_named.basket"), &mut fastrand::Rng::with_seed(1));
    assert_eq!(project.check("a.tacit-rules").codes(), [""; 0]);
    assert!(alarms < 0.02 && caught >= 0.75, "{alarms} {caught}");
}

#[test]
fn rules_about_groceries_are_said_to_be_of_no_use() {
    let Some(project) = with("groceries.basket") else { return };
    let mined = run(&project, "mine groceries.basket");
    assert_eq!(mined.code, 0);
    assert!(
        mined.stdout.contains("no better than chance")
            && mined.stderr.contains("no better than chance")
    );
}

#[test]
fn the_support_that_a_refusal_proposes_works() {
    let Some(project) = with("chess.dat") else { return };
    let message = error(&project, "mine chess.dat --method classic --support 0.01 --count");
    let support = message.split("`--support ").nth(1).unwrap().split('`').next().unwrap();
    output(&project, &format!("mine chess.dat --method classic --support {support}"));
}
