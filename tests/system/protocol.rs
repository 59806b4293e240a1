use serde_json::{Value, json};

use crate::support::{Client, Project, codes};
use crate::{LAMP, LAMP_DOT, WRONG};

const VIOLATED: &[&str] = &["invariant-violated"];

#[test]
fn a_wrong_invariant_is_underlined_and_mended_in_both_encodings() {
    for capabilities in
        [json!({}), json!({ "general": { "positionEncodings": ["utf-8", "utf-16"] } })]
    {
        let (project, mut client) =
            (Project::new(&[]), Client::initialized_with(json!({ "capabilities": capabilities })));
        let uri = &project.uri("a b [é]#.tfsm");
        client.open(
            uri,
            "tfsm",
            &format!("{LAMP}invariant \"🙂\": press -> {{light}}\n").replace('\n', "\r\n"),
        );
        let found = client.expect_codes(uri, VIOLATED).remove(0);
        assert_eq!(&client.text(uri)[client.bytes(uri, &found["range"])], "{light}");
        assert_eq!(found["data"]["witness"][0]["output"], "dark");
        assert_eq!(found["relatedInformation"][0]["location"]["range"]["start"]["line"], 3);

        let actions = client.actions(uri, "{light}", Some("quickfix"));
        assert_eq!((actions.len(), &actions[0]["isPreferred"]), (1, &json!(true)));
        client.apply(&actions[0]["edit"]);
        client.expect_codes(uri, &[]);
        assert!(client.text(uri).ends_with("{light, dark}\r\n"));
    }
}

#[test]
fn an_untitled_buffer_goes_by_its_language_and_others_get_silence() {
    let mut client = Client::new();
    client.open("untitled:Untitled-1", "tfsm", &format!("{LAMP}{WRONG}"));
    client.open("untitled:Untitled-2", "markdown", &format!("{LAMP}{WRONG}"));
    client.expect_codes("untitled:Untitled-1", VIOLATED);
    assert!(
        client.diagnostics("untitled:Untitled-2").is_empty()
            && client.lenses("untitled:Untitled-2").is_empty()
    );
    client.close("untitled:Untitled-1");
    client.expect_codes("untitled:Untitled-1", &[]);
}

#[test]
fn suggestions_come_as_actions_and_as_a_lens_that_inserts_the_first() {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("lamp.tfsm");
    client.open(uri, "tfsm", LAMP);
    let best = "Insert press -> {light, dark}/[1, 3] (+50% coverage)";
    let actions = client.actions(uri, "initial", None);
    assert!(actions.len() > 1 && actions.iter().all(|action| action["kind"] == "refactor"));
    assert_eq!(actions[0]["title"], best);

    let lenses = client.lenses(uri);
    assert_eq!(
        [&lenses[0]["title"], &lenses[1]["title"]],
        ["Coverage 0% for a uniform user", best]
    );
    // The lens still works after the text has moved.
    client.edit(uri, 0..0, "# A lamp.\n");
    client.request("workspace/executeCommand", lenses[1].clone());
    assert!(
        client.text(uri).ends_with("}\n\ninvariant press_answers: press -> {light, dark}/[1, 3]\n")
    );
    assert_eq!(client.lenses(uri)[0]["title"], "Coverage 50% for a uniform user");
}

#[test]
fn a_dot_machine_is_offered_a_new_spec_if_the_client_can_create_files() {
    let edits = json!({ "documentChanges": true, "resourceOperations": ["create"] });
    let mut client = Client::initialized_with(
        json!({ "capabilities": { "workspace": { "workspaceEdit": edits } } }),
    );
    let project = Project::new(&[]);
    client.open(&project.uri("lamp.dot"), "dot", LAMP_DOT);
    let changes =
        client.actions(&project.uri("lamp.dot"), "digraph", None)[0]["edit"]["documentChanges"]
            .take();
    assert_eq!(changes[0], json!({ "kind": "create", "uri": project.uri("lamp.tfsm") }));
    assert!(
        changes[1]["edits"][0]["newText"]
            .as_str()
            .unwrap()
            .contains("machine Lamp from \"lamp.dot\"")
    );
}

#[test]
fn dependants_follow_the_disk_unless_a_buffer_is_open() {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let (spec, dot) = (&project.uri("spec.tfsm"), &project.uri("later/on/lamp.dot"));
    client.open(spec, "tfsm", &format!("machine Lamp from \"later/on/lamp.dot\"\n{WRONG}"));
    client.expect_codes(spec, &["broken-import"]);
    project.write("later/on/lamp.dot", LAMP_DOT);
    client.expect_codes(spec, VIOLATED);

    client.open(dot, "dot", &LAMP_DOT.replace("dark", "light"));
    client.expect_codes(spec, &[]);
    client.close(dot);
    client.expect_codes(spec, VIOLATED);

    project.write("tacit.toml", "levels.invariant-violated = \"off\"");
    client.expect_codes(spec, &[]);
    std::fs::remove_dir_all(project.path("later")).unwrap();
    client.expect_codes(spec, &["broken-import"]);
}

#[test]
fn lenses_are_refreshed_when_another_file_changes_them() {
    let capabilities = json!({ "workspace": { "codeLens": { "refreshSupport": true } } });
    let (project, mut client) = (
        Project::new(&[("lamp.dot", LAMP_DOT)]),
        Client::initialized_with(json!({ "capabilities": capabilities })),
    );
    let uri = &project.uri("spec.tfsm");
    client.open(uri, "tfsm", &format!("machine Lamp from \"lamp.dot\"\n{WRONG}"));
    assert_eq!(client.lenses(uri)[0]["title"], "Coverage 0% for a uniform user");
    project.write("new.tmp", LAMP_DOT.replace("dark", "light"));
    std::fs::rename(project.path("new.tmp"), project.path("lamp.dot")).unwrap();
    client.wait_until(|client| {
        client.received.iter().any(|it| it["method"] == "workspace/codeLens/refresh")
    });
    assert_eq!(client.lenses(uri)[0]["title"], "Coverage 100% for a uniform user");
}

#[test]
fn the_boilers_warnings_sit_in_its_charts_and_leave_with_their_cause() {
    let (project, mut client) = (Project::example("boiler"), Client::new());
    let (graph, analysis, terminate) =
        (&project.uri("boiler.hmsc"), &project.uri("analysis.msc"), &project.uri("terminate.msc"));
    client.open(graph, "hmsc", &project.read("boiler.hmsc"));
    for chart in [analysis, terminate] {
        assert_eq!(
            client.expect_codes(chart, &["implied-scenario"])[0]["range"]["start"]["line"],
            4
        );
    }
    client.replace(graph, "Register -> Register, Analysis, Terminate", "Register -> Terminate");
    client.expect_codes(analysis, &[]);
    client.close(graph);
    client.expect_codes(terminate, &[]);

    client.open(analysis, "xmath", &project.read("analysis.msc"));
    client.expect_codes(analysis, &["implied-scenario"]);
}

#[test]
fn a_graph_is_found_anywhere_in_the_workspace() {
    let project = Project::new(&[
        ("one/deep/down/left.msc", "msc { a, b; a -> b; }"),
        (
            "two/far/system.hmsc",
            "chart L from \"../../one/deep/down/left.msc\"\nchart R { c -> d: y }\nstart -> L, R",
        ),
    ]);
    let folders = ["one", "two"].map(|name| json!({ "uri": project.uri(name), "name": name }));
    let mut client =
        Client::initialized_with(json!({ "capabilities": {}, "workspaceFolders": folders }));
    let uri = &project.uri("one/deep/down/left.msc");
    client.open(uri, "mscgen", &project.read("one/deep/down/left.msc"));
    client.expect_codes(uri, &["implied-scenario"]);
}

/// A spec whose first invariant is a subset sum with no solution.
fn subset_sum() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let item = |n| {
        format!(
            "{n} -> {0}: skip / x / 0\n{n} -> {0}: take / x / {1}\n",
            n + 1,
            2 * random.u64(1..1 << 32)
        )
    };
    let items: String = (0..40).map(item).collect();
    let sum = (20_u64 << 32) + 1;
    format!(
        "machine M {{ initial 0\n{items}40 -> 40: ask / y / 0 }}\ninvariant hard: ^ */{sum}, ask -> {{x}}\n"
    )
}

#[test]
fn typing_is_answered_while_a_job_runs_and_does_not_restart_it() {
    let settings = "levels.incomplete-machine = \"off\"\nbudgets.verdict = 1000000000000";
    let project = Project::new(&[("tacit.toml", settings)]);
    let mut client = Client::initialized_with(
        json!({ "capabilities": { "window": { "workDoneProgress": true } } }),
    );
    let count = |client: &Client, kind| {
        client.received.iter().filter(|message| message["params"]["value"]["kind"] == kind).count()
    };
    let uri = &project.uri("hard.tfsm");
    client.open(uri, "tfsm", &subset_sum());
    client.wait_until(|client| count(client, "begin") == 1);

    let mut last = Vec::<Value>::new();
    for character in "invariant easy: ask -> {x}".chars() {
        let end = client.text(uri).len();
        client.edit(uri, end..end, &character.to_string());
        last = client.diagnostics(uri);
    }
    assert_eq!(codes(&last), VIOLATED);
    let reports = count(&client, "report");
    client.wait_until(|client| count(client, "report") > reports);
    assert_eq!((count(&client, "begin"), count(&client, "end")), (1, 0));

    // A new budget makes a new job, and the old one is stopped.
    project.write("tacit.toml", settings.replace("1000000000000", "1000000"));
    client.expect_codes(uri, &["undecided", "invariant-violated"]);
    client.wait_until(|client| count(client, "end") == 1);
}

#[test]
fn the_server_ends_with_its_editor() {
    let mut client = Client::new();
    client.request("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), 0);

    let mut client = Client::new();
    drop(client.server.stdin.take());
    assert_eq!(client.exit_code(), 1);
}
