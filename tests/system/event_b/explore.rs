use serde_json::{Value, json};

use super::{COUNTER, LAST_LEVEL};
use crate::support::{Project, Run};

const CONTEXT: &str = r#"<org.eventb.core.contextFile version="3">
<org.eventb.core.carrierSet name="a" org.eventb.core.identifier="SEATS"/>
</org.eventb.core.contextFile>"#;

const MACHINE: &str = r#"<org.eventb.core.machineFile version="5">
<org.eventb.core.seesContext name="a" org.eventb.core.target="Hall"/>
<org.eventb.core.variable name="b" org.eventb.core.identifier="sold"/>
<org.eventb.core.invariant name="c" org.eventb.core.label="inv1" org.eventb.core.predicate="sold ⊆ SEATS"/>
<org.eventb.core.event name="d" org.eventb.core.label="INITIALISATION">
<org.eventb.core.action name="e" org.eventb.core.label="act1" org.eventb.core.assignment="sold :∈ ℙ(SEATS)"/>
</org.eventb.core.event>
<org.eventb.core.event name="f" org.eventb.core.label="idle"/>
</org.eventb.core.machineFile>"#;

fn explore(project: &Project, arguments: &[&str]) -> Run {
    project.run(&[&["explore", "--format", "json"], arguments].concat())
}

fn verdict(run: &Run) -> Value {
    ["states", "transitions", "complete", "violated", "deadlock"]
        .map(|key| run.json()[key].take())
        .into()
}

#[test]
fn the_exit_code_tells_the_verdict() {
    let with = |old, new, more: &[&str]| {
        let project = Project::new(&[("a.eventb", &COUNTER.replace(old, new))]);
        let run = explore(&project, &[&["a.eventb"], more].concat());
        (run.code, verdict(&run))
    };
    assert_eq!(with("n < 4", "n < 4", &[]), (0, json!([5, 10, true, [], false])));
    assert_eq!(with("n < 4", "n < 5", &[]), (1, json!([6, 12, true, ["small"], false])));
    assert_eq!(
        with("event reset", "event reset where @low n < 4", &[]),
        (1, json!([5, 9, true, [], true]))
    );
    assert_eq!(
        with("n < 4", "n < 4", &["--max-states", "3"]),
        (0, json!([3, 5, false, [], false]))
    );
    assert_eq!(with("n < 4", "n < 4", &["--max-states", "3", "--strict"]).0, 1);
    assert!(with("n < 4", "n < 4", &["--max-states", "5"]).1[2].as_bool().unwrap());
}

#[test]
fn an_endless_search_names_the_bounds_that_it_reached() {
    let endless = COUNTER.replace("0‥4", "ℕ").replace("n < 4", "n ≥ 0");
    let run = Project::new(&[("a.eventb", &endless)]).run(&[
        "explore",
        "a.eventb",
        "--max-states",
        "1000",
    ]);
    assert!(run.stdout.starts_with("warning[undecided]: `Counter` was not explored to its end"));
    assert!(run.stdout.contains(
        "found 1000 states under 1 valuation of the constants, and went 999 events deep"
    ));
}

#[test]
fn rodin_projects_are_read_as_files_and_folders() {
    let project = Project::new(&[("a hall/Hall.buc", CONTEXT), ("a hall/Sales.bum", MACHINE)]);
    for model in ["a hall/Sales.bum", "a hall"] {
        assert_eq!(
            verdict(&explore(&project, &[model])),
            json!([4, 8, true, [], false]),
            "{model}"
        );
        let larger = explore(&project, &[model, "--size", "SEATS=5"]).json();
        assert_eq!(
            (&larger["states"], &larger["bounds"]["sizes"]),
            (&json!(32), &json!({ "SEATS": 5 }))
        );
        project.write("a.scenario", format!("model Sales from \"{model}\"\nWait = idle -> idel"));
        assert_eq!(project.check("a.scenario").codes(), ["unknown-name"], "{model}");
    }
}

#[test]
fn copies_of_a_component_in_a_folder_must_agree() {
    let project = Project::new(&[
        ("m/a.eventb", COUNTER),
        ("m/b.eventb", &format!("// A copy.\n\n{COUNTER}")),
    ]);
    assert_eq!(explore(&project, &["m"]).json()["transitions"], 10);
    project.write("m/b.eventb", COUNTER.replace("0‥", "1‥"));
    let refused = explore(&project, &["m"]);
    assert!(
        refused.code == 2 && refused.stderr.contains("has another component called `Counter`"),
        "{}",
        refused.stderr
    );
}

#[test]
fn a_zip_of_two_projects_is_refused_with_either_separator() {
    let project = Project::new(&[]);
    for names in [["p/m.eventb", "q/m.eventb"], ["p\\m.eventb", "q\\m.eventb"]] {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path("a.zip")).unwrap());
        for name in names {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            std::io::Write::write_all(&mut zip, COUNTER.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        let refused = explore(&project, &["a.zip"]);
        assert!(refused.code == 2 && refused.stderr.contains("holds both"), "{}", refused.stderr);
    }
}

#[test]
fn a_model_reads_the_same_however_it_is_saved() {
    let ascii = COUNTER.replace('∈', ":").replace('‥', "..").replace('≔', ":=");
    let utf16 = format!("\u{feff}{COUNTER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new(&[]);
    for bytes in [
        format!("\u{feff}{}", COUNTER.replace('\n', "\r\n")).into_bytes(),
        format!("// Old line ends.\n{ascii}").replace('\n', "\r").into_bytes(),
        utf16,
    ] {
        project.write("A.EVENTB", bytes);
        assert_eq!(explore(&project, &["A.EVENTB"]).json()["transitions"], 10);
    }
}

#[test]
fn what_cannot_be_explored_exits_2_and_says_why() {
    let project = Project::example("hotel");
    let with = |formula: String| COUNTER.replace("n + 1", &formula);
    project.write("export.eventb", "package(load_event_b_project([],[],[],_)).");
    project.write("broken.eventb", with("n +".into()));
    project.write("deep.eventb", with(format!("{}n{}", "(".repeat(100_000), ")".repeat(100_000))));
    project.write("long.eventb", with("n − ".repeat(1_000_000) + "1"));
    project.write("cycle.eventb", "machine A refines B end machine B refines A end");
    project.write("text.zip", COUNTER);
    project.write("empty/notes.txt", "");
    project.write("twice/a.eventb", "machine A sees C end");
    for copy in ["twice/b.eventb", "twice/c.eventb"] {
        project.write(copy, "context C end");
    }
    for (arguments, cause) in [
        (&["booking.eventb"][..], "choose one with --machine"),
        (&["booking.eventb", "--machine", "Nope"], "has no machine `Nope`"),
        (&["booking.eventb", "--machine", LAST_LEVEL, "--size", "BEDS=2"], "sees no set `BEDS`"),
        (&["export.eventb"], "ProB export"),
        (&["broken.eventb"], "error[syntax]"),
        (&["deep.eventb"], "error[limit-exceeded]"),
        (&["long.eventb"], "error[limit-exceeded]"),
        (&["cycle.eventb", "--machine", "A"], "error[invalid-model]"),
        (&["text.zip"], "cannot read `text.zip`"),
        (&["empty"], "no Event-B files"),
        (&["gone.eventb"], "no such file"),
        (&["twice/a.eventb"], "could be the one in `b.eventb` or `c.eventb`"),
    ] {
        let run = explore(&project, arguments);
        assert!(run.code == 2 && run.stderr.contains(cause), "{arguments:?}: {}", run.stderr);
    }
}

#[test]
fn formulas_just_within_the_limits_are_evaluated() {
    let nested = format!("{}n + 1{}", "(".repeat(200), ")".repeat(200));
    for formula in [nested, format!("n + 1{}", " − 0".repeat(1990))] {
        let project = Project::new(&[("a.eventb", &COUNTER.replace("n + 1", &formula))]);
        assert_eq!(explore(&project, &["a.eventb"]).json()["states"], 5);
        assert_eq!(project.check("a.eventb").codes(), [""; 0]);
    }
}

#[test]
fn a_machine_that_cannot_start_is_deadlocked() {
    let project =
        Project::new(&[("a.eventb", &COUNTER.replace("@start n ≔ 0", "@start n :∈ 1‥0"))]);
    let found = project.run(&["explore", "a.eventb", "--format", "json"]).json();
    assert!(found["states"] == 0 && found["deadlock"] == true, "{found}");
}

fn summed(guard: &str) -> String {
    format!(
        "machine M variables x invariants @i x ∈ 0‥10 events event INITIALISATION then @a x ≔ 0 end \
         event add any a b where @g {guard} then @a x ≔ a + b end end"
    )
}

#[test]
fn a_subset_and_a_multiple_bound_their_names() {
    let explored =
        |guard| Project::new(&[("m.eventb", &summed(guard))]).run(&["explore", "m.eventb"]).stdout;
    let plain = explored("a ∈ 1‥9 ∧ b ∈ 1‥9");
    assert!(plain.contains("18 states") && plain.contains("invariant-violated"), "{plain}");
    for guard in ["{a, b} ⊆ 1‥9", "a > 0 ∧ 2 ∗ a < 20 ∧ b ≥ 1 ∧ b ∗ (−3) ≥ −29"]
    {
        assert_eq!(explored(guard), plain, "{guard}");
    }
    let model = summed("a ∗ a = 400 ∧ b = 0").replace("event add", "event rest end event add");
    let dead = Project::new(&[("m.eventb", &model)]).run(&["explore", "m.eventb"]).stdout;
    assert!(dead.contains("reachable state, with the integers that were tried"), "{dead}");
}

#[test]
fn events_keep_their_names_apart() {
    let rodin = |label: &str| {
        let event = |name: &str, label: &str| {
            format!(r#"<org.eventb.core.event name="{name}" org.eventb.core.label="{label}"/>"#)
        };
        format!(
            r#"<org.eventb.core.machineFile version="5">{}{}</org.eventb.core.machineFile>"#,
            event("a", "INITIALISATION"),
            event("b", label)
        )
    };
    let project = Project::new(&[
        ("a/m.eventb", &summed("a = b").replace("event add", "event initialisation end event add")),
        ("b/m.bum", &rodin("Initialisation")),
        ("c/m.bum", &rodin("turn off.now")),
    ]);
    assert_eq!(project.check("a").codes(), ["duplicate-name"]);
    assert_eq!(project.check("b").codes(), ["duplicate-name"]);
    assert_eq!(
        project.run(&["explore", "c/m.bum"]).stdout,
        "m: 1 state, 2 transitions: invariants hold, no deadlock.\n"
    );
}
