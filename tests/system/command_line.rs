use serde_json::json;

use crate::support::{Project, repository};
use crate::{LAMP, LAMP_DOT, WRONG};

const NONE: [&str; 0] = [];

fn lamp(rest: &str) -> Project {
    Project::new(&[("lamp.tfsm", &format!("{LAMP}{rest}"))])
}

#[test]
fn the_examples_have_only_the_warnings_that_they_show() {
    let run = Project::new(&[]).check(repository().join("docs/examples").to_str().unwrap());
    let (boiler, booking) =
        (["implied-scenario"; 2], ["implied-ending", "implied-scenario", "implied-scenario"]);
    assert_eq!(run.codes(), [&boiler[..], &booking, &["race"]].concat());
    assert_eq!(run.code, 0);
}

#[test]
fn json_counts_lines_and_characters_from_one() {
    let run = lamp("invariant \"🙂\": press -> {light}\n").check(".");
    let mut found = run.json()["diagnostics"][0].clone();
    assert!(found["message"].take().as_str().unwrap().contains("`press` can answer `dark`"));
    let witness =
        json!([{"from": "On", "input": "press", "output": "dark", "time": 2, "to": "Off"}]);
    let expected = json!({
        "file": "lamp.tfsm", "line": 6, "column": 25, "end_line": 6, "end_column": 32, "severity": "error",
        "code": "invariant-violated", "message": null, "data": {"invariant": "🙂", "witness": witness},
    });
    assert_eq!((run.code, found), (1, expected));
}

#[test]
fn text_shows_the_source_and_the_fix() {
    let expected = "\
error[invariant-violated]: `wrong` does not hold: `press` can answer `dark`
 --> lamp.tfsm:6:27
  |
6 | invariant wrong: press -> {light}
  |                           ^^^^^^^
  |
 ::: lamp.tfsm:4:3
  |
4 |   On -> Off: press / dark / 2
  |   --------------------------- the step that is checked
  |
  = note: This run breaks it:
            On -> Off: press / dark / 2ms
  = fix: Add `dark` to the outputs

For more, run `tacit explain invariant-violated`.
Checked 1 file: 1 error.
";
    assert_eq!(lamp(WRONG).run(&["check"]).stdout, expected);
}

#[test]
fn exit_codes_tell_findings_from_failures() {
    let project = lamp("invariant vacuous: ^ press/dark, press -> {light}");
    project.write("two/two.tfsm", format!("{LAMP}machine Other {{ initial A }}"));
    project.write("two/broken.tfsm", format!("{LAMP}invariant"));
    project.write("two/wrong.tfsm", format!("{LAMP}{WRONG}"));
    for (arguments, code) in [
        ("check lamp.tfsm", 0),
        ("check lamp.tfsm --strict", 1),
        ("check two/broken.tfsm", 1),
        ("check missing.tfsm", 2),
        ("suggest two/wrong.tfsm", 0),
        ("suggest two/broken.tfsm", 2),
        ("suggest two/two.tfsm", 2),
        ("suggest two/two.tfsm --machine Lamp", 0),
        ("suggest lamp.tfsm --user Nobody", 2),
        ("suggest lamp.tfsm --coverage 90", 2),
        ("init lamp.tfsm", 2),
    ] {
        let run = project.run(&Vec::from_iter(arguments.split(' ')));
        assert_eq!(run.code, code, "{arguments}");
        assert_eq!(
            (run.stdout.is_empty(), run.stderr.is_empty()),
            (code == 2, code != 2),
            "{arguments}"
        );
    }
}

#[test]
fn settings_set_levels_and_exclude_paths_and_git_ignores_others() {
    let wrong = format!("{LAMP}{WRONG}");
    let project = Project::new(&[
        (".gitignore", "build/"),
        ("tacit.toml", "exclude = [\"old/\"]\n[levels]\ninvariant-violated = \"warning\""),
        ("build/a.tfsm", &wrong),
        ("old/a.tfsm", &wrong),
        ("off/tacit.toml", "levels.invariant-violated = \"off\""),
        ("off/a.tfsm", &wrong),
        ("specs/a.TFSM", &wrong),
        ("notes.md", "invariant"),
    ]);
    let run = project.check(".");
    let found = run.json()["diagnostics"].clone();
    assert_eq!((run.code, run.codes().len()), (0, 1));
    assert_eq!(
        (&found[0]["file"], &found[0]["severity"]),
        (&json!("specs/a.TFSM"), &json!("warning"))
    );

    for mistake in
        ["levels.invariant-violate = \"off\"", "levels.syntax = \"loud\"", "budget = 1", "["]
    {
        project.write("tacit.toml", mistake);
        assert!(
            project.check("specs").codes().contains(&"invalid-setting".to_owned()),
            "{mistake}"
        );
    }
}

#[test]
fn files_are_read_as_people_save_them() {
    let text = format!("# Café\n{LAMP}{WRONG}");
    let project = Project::new(&[("lamp.tfsm", &text)]);
    let expected = project.check(".").json();
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
    ] {
        project.write("lamp.tfsm", saved);
        assert_eq!(project.check(".").json(), expected);
    }
    project.write("lamp.tfsm", [b"# Caf\xe9\n", LAMP.as_bytes()].concat());
    assert_eq!(project.check(".").codes(), ["invalid-encoding"]);
}

#[test]
fn a_file_over_the_limit_is_refused_by_name() {
    let project = Project::new(&[]);
    std::fs::File::create(project.path("huge.tfsm")).unwrap().set_len((64 << 20) + 1).unwrap();
    let run = project.run(&["check"]);
    assert!(run.code == 2 && run.stdout.contains("over the limit of 64 MiB"), "{}", run.stdout);
}

#[test]
fn a_chart_is_checked_with_the_graph_beside_it() {
    let run = Project::example("boiler").check("analysis.msc");
    assert_eq!(run.codes(), ["implied-scenario"]);
    let last = json!({"from": "Control", "to": "Database", "label": "query"});
    assert_eq!(run.json()["diagnostics"][0]["data"]["witness"][4], last);
}

#[test]
fn suggestions_stop_where_asked_and_can_be_given_slack() {
    let project = lamp("");
    let suggest = |options: &[&str]| {
        project.run(&[&["suggest", "lamp.tfsm", "--format", "json"], options].concat()).json()
    };
    let all = suggest(&[]);
    assert_eq!(
        (&all["coverage"], &all["sessions"], &all["user"]),
        (&json!(0.0), &json!(0.05), &json!("uniform"))
    );
    let first = &all["suggestions"][0];
    assert_eq!(first["text"], "invariant press_answers: press -> {light, dark}/[1, 3]");
    assert_eq!((&first["gain"], &first["coverage"]), (&json!(0.5), &json!(0.5)));
    assert_eq!(all["suggestions"].as_array().unwrap().last().unwrap()["coverage"], 1.0);
    assert_eq!(suggest(&["--top", "1"])["suggestions"], json!([first]));
    assert_eq!(suggest(&["--coverage", "40%"])["suggestions"], json!([first]));
    let slack = suggest(&["--slack", "10%"])["suggestions"][0]["text"].clone();
    assert_eq!(slack, "invariant press_answers: press -> {light, dark}/[0.9, 3.3]");
}

#[test]
fn writing_suggestions_keeps_the_rest_of_the_file() {
    let saved = format!("\u{feff}{}", LAMP.replace('\n', "\r\n"));
    let project = Project::new(&[("lamp.tfsm", &saved)]);
    assert_eq!(project.run(&["suggest", "lamp.tfsm", "--write"]).code, 0);
    let written = project.read("lamp.tfsm");
    assert!(
        written.starts_with(&saved)
            && written.matches('\n').count() == written.matches("\r\n").count()
    );
    assert_eq!(project.check(".").codes(), NONE);
    assert!(
        project.run(&["suggest", "lamp.tfsm", "--write"]).stdout.starts_with("# Coverage is 100%")
    );
    assert_eq!(project.read("lamp.tfsm"), written);
}

#[test]
fn init_gives_a_working_spec_and_overwrites_nothing() {
    let project = Project::new(&[("models/my lamp.dot", LAMP_DOT), ("specs/.keep", "")]);
    project.write("printed.tfsm", project.run(&["init", "models/my lamp.dot"]).stdout);
    let create = ["init", "models/my lamp.dot", "-o", "specs/lamp.tfsm"];
    assert_eq!(project.run(&create).code, 0);
    assert!(
        project.read("specs/lamp.tfsm").contains("machine My_lamp from \"../models/my lamp.dot\"")
    );
    assert!(project.read("printed.tfsm").contains("\ninvariant "));
    assert_eq!(project.check(".").codes(), NONE);

    project.write("specs/lamp.tfsm", "# mine");
    assert_eq!(
        (project.run(&create).code, project.read("specs/lamp.tfsm")),
        (2, "# mine".to_owned())
    );
}

#[test]
fn settings_are_checked_even_with_no_file_beside_them() {
    let run = Project::new(&[("tacit.toml", "[levels]\nimplied-scenarios = \"error\"")]).check(".");
    assert_eq!((run.code, run.codes()), (1, vec!["invalid-setting".to_owned()]));
}
