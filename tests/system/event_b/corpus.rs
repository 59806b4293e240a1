//! Real models, against the counts and verdicts that ProB's authors published.

use serde_json::Value;
use tacit_engine::testing::corpus;

use crate::support::Project;

/// Rows whose published verdict misses a broken invariant. In each, `mid ≔ low + high` overflows.
const ALSO_VIOLATED: [&str; 3] =
    ["binarySearchFail_impl_mch.", "binarySearchFail_impl_mch_v2.", "binary_search_mch."];
/// ProB also tried `mxint = 4` here, which is outside −1..3.
const OTHER_BOUNDS: &str = "binary_search_mch.";

#[test]
fn text_models_give_the_published_counts_and_verdicts() {
    let Some(folder) = corpus("eventb") else { return };
    let (project, table) =
        (Project::new(&[]), std::fs::read_to_string(folder.join("expected.tsv")).unwrap());
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let [file, machine, states, transitions, violated, deadlock, _, _, ref rechecked @ ..] =
            row[..]
        else {
            panic!("{row:?}")
        };
        let path = folder.join(file);
        // ProB stops at a violation, so its counts there tell nothing.
        let limit = if violated == "true" { "100000" } else { "1000000" };
        let arguments = [
            "explore",
            path.to_str().unwrap(),
            "-m",
            machine,
            "--max-states",
            limit,
            "--format",
            "json",
        ];
        let found = project.run(&arguments).json();
        let is_violated = violated == "true" || ALSO_VIOLATED.iter().any(|it| file.contains(it));
        assert_eq!(found["violated"] != Value::Array(Vec::new()), is_violated, "{file}");
        assert_eq!(found["deadlock"].to_string(), deadlock, "{file}");
        if violated == "true" || file.contains(OTHER_BOUNDS) {
            continue;
        }
        assert_eq!(found["complete"], true, "{file}");
        let number = |key: &str| found[key].as_u64().unwrap();
        let own = [number("states"), number("transitions")];
        if let [states, transitions] = rechecked
            && !states.is_empty()
        {
            assert_eq!(own.map(|it| it.to_string()), [*states, *transitions], "{file}");
        }
        // ProB adds a state and a transition for each valuation, unless all constants are elements.
        let published = [states, transitions].map(|it| it.parse::<u64>().unwrap());
        let is_unchanged = number("valuations") == 1 && own == published;
        assert!(
            is_unchanged || own.map(|it| it + number("valuations")) == published,
            "{file}: {own:?}"
        );
    }
}

#[test]
fn every_model_loads() {
    let Some(folder) = corpus("eventb") else { return };
    let project = Project::new(&[("tacit.toml", "[budgets]\nanimation = 1000000")]);
    for kind in ["text", "rodin"] {
        for model in folder.join(kind).read_dir().unwrap().flatten() {
            for file in model.path().read_dir().unwrap().flatten() {
                let name = format!(
                    "{kind}/{}/{}",
                    model.file_name().display(),
                    file.file_name().display()
                );
                project.write(&name, std::fs::read(file.path()).unwrap());
            }
        }
    }
    let codes = project.check(".").codes();
    let verdicts = [
        "invariant-violated",
        "theorem-violated",
        "deadlock",
        "dead-event",
        "undecided",
        "axioms-unsatisfied",
        "incomplete-model",
    ];
    let others: Vec<_> = codes.iter().filter(|code| !verdicts.contains(&code.as_str())).collect();
    assert!(!codes.is_empty() && others.is_empty(), "{others:?}");
}
