//! Each editing feature through the protocol: with no root folder, odd paths, emoji, CRLF line ends
//! and a syntax error nearby, in both encodings of positions.

use serde_json::{Value, json};

use crate::support::{Client, Project, codes};

const MACHINE: &str = "digraph {\r\n  __start0 -> a\r\n  a -> b [label=\"🚪 push / creak\"]\r\n  b -> a [label=\"pull / slam\"]\r\n  a -> a [label=\"pull / rattle\"]\r\n  b -> b [label=\"🚪 push / rattle\"]\r\n}\r\n";
const SPEC: &str = "machine Door from \"dör [1].dot\"\r\ninvariant broken: pull -> {\r\ninvariant \"🙂\": \"🚪 push\", pull -> {slam}  # 🙂\r\nuser U {\r\n  initial s\r\n  s -> s: pull @ 0.5\r\n}\r\n";
const FOLDER: &str = "a b#c%d é";

struct Editor {
    project: Project,
    client: Client,
    uri: String,
}

impl Editor {
    fn new(capabilities: Value, name: &str, language: &str, text: &str) -> Self {
        let project = Project::new(&[(&format!("{FOLDER}/dör [1].dot"), MACHINE)]);
        let mut client =
            Client::initialized_with(json!({ "rootUri": null, "capabilities": capabilities }));
        let uri = project.uri(&format!("{FOLDER}/{name}"));
        client.open(&uri, language, text);
        Self { project, client, uri }
    }

    fn each() -> [Self; 2] {
        ["utf-16", "utf-8"].map(|unit| {
            Self::new(json!({ "general": { "positionEncodings": [unit] } }), "s.tfsm", "tfsm", SPEC)
        })
    }

    /// Of the `$` in a marker.
    fn position(&self, marker: &str) -> Value {
        let start = self.client.text(&self.uri).find(&marker.replace('$', "")).unwrap();
        self.client.position(&self.uri, start + marker.find('$').unwrap())
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn ask_at(&mut self, method: &str, marker: &str) -> Value {
        let position = self.position(marker);
        self.ask(method, json!({ "position": position, "context": { "includeDeclaration": true, "triggerKind": 1 } }))
    }

    fn covered(&self, range: &Value) -> &str {
        &self.client.text(&self.uri)[self.client.bytes(&self.uri, range)]
    }

    fn machine_uri(&self) -> String {
        self.project.uri(&format!("{FOLDER}/dör [1].dot"))
    }
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn completion_and_hover() {
    for mut editor in Editor::each() {
        let items = editor.ask_at("completion", "{sl$am}")["items"].take();
        assert_eq!(each(&items, "label"), ["slam", "creak", "rattle"]);
        assert!(each(&items, "sortText").is_sorted_by_key(|it| it.to_string()));
        assert_eq!(editor.covered(&items[0]["textEdit"]["range"]), "slam");
        let paths = editor.ask_at("completion", "from \"d$");
        assert_eq!(each(&paths["items"], "label"), ["\"dör [1].dot\""]);

        let hover = editor.ask_at("hover", "invariant \"$🙂");
        assert_eq!(editor.covered(&hover["range"]), "\"🙂\"");
        assert_eq!(hover["contents"]["kind"], "plaintext");
        assert!(
            hover["contents"]["value"]
                .as_str()
                .unwrap()
                .starts_with("\"🙂\" holds on every run of Door.")
        );
    }
}

#[test]
fn snippets_go_only_to_clients_that_expand_them() {
    for (is_expanded, expected) in
        [(true, "invariant ${1:name}: ${2:input} -> {${3:output}}"), (false, "invariant")]
    {
        let capabilities = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": is_expanded } } } });
        let mut editor = Editor::new(capabilities, "s.tfsm", "tfsm", "inv");
        assert_eq!(
            editor.ask_at("completion", "inv$")["items"][0]["textEdit"]["newText"],
            expected
        );
    }
}

#[test]
fn navigation_and_renaming_reach_into_dot() {
    for mut editor in Editor::each() {
        let definition = editor.ask_at("definition", ", $pull");
        assert_eq!(
            url::Url::parse(definition[0]["uri"].as_str().unwrap())
                .unwrap()
                .to_file_path()
                .unwrap(),
            editor.project.path(&format!("{FOLDER}/dör [1].dot"))
        );
        assert_eq!(definition[0]["range"]["start"], json!({ "line": 3, "character": 17 }));
        assert_eq!(editor.ask_at("references", ", $pull").as_array().unwrap().len(), 5);
        let highlights = each(&editor.ask_at("documentHighlight", ", $pull"), "range");
        assert_eq!(Vec::from_iter(highlights.iter().map(|it| editor.covered(it))), ["pull"; 3]);
        let links = editor.ask("documentLink", json!({}));
        assert_eq!(
            (editor.covered(&links[0]["range"]), &links[0]["target"]),
            ("\"dör [1].dot\"", &definition[0]["uri"])
        );

        let machine = editor.machine_uri();
        editor.client.open(&machine, "dot", MACHINE);
        assert_eq!(editor.ask_at("prepareRename", "$push")["placeholder"], "🚪 push");
        assert!(editor.ask_at("prepareRename", "$invariant").is_null());
        let position = editor.position("$push");
        let refused = editor.client.ask("textDocument/rename", json!({ "textDocument": { "uri": editor.uri }, "position": position, "newName": "pull" }));
        assert_eq!(
            editor.client.response(refused)["error"]["message"],
            "There is already an input called `pull`."
        );
        let edit = editor.ask("rename", json!({ "position": position, "newName": "shove" }));
        editor.client.apply(&edit);
        assert_eq!(editor.client.text(&editor.uri), SPEC.replace("\"🚪 push\"", "shove"));
        assert_eq!(editor.client.text(&machine), MACHINE.replace("🚪 push", "shove"));
    }
}

#[test]
fn outline_folds_selections_hints_and_colours() {
    for mut editor in Editor::each() {
        let outline = editor.ask("documentSymbol", json!({}));
        assert_eq!(each(&outline, "name"), ["Door", "broken", "🙂", "U"]);
        assert_eq!(editor.covered(&outline[3]["children"][0]["range"]), "s -> s: pull @ 0.5");
        assert_eq!(
            editor.ask("foldingRange", json!({})),
            json!([{ "startLine": 3, "endLine": 5 }])
        );

        let position = editor.position("{sl$am}");
        let inner = editor.ask("selectionRange", json!({ "positions": [position] }))[0].take();
        let ranges = std::iter::successors(Some(&inner), |it| it.get("parent"))
            .map(|it| editor.covered(&it["range"]));
        assert_eq!(
            Vec::from_iter(ranges),
            ["slam", "{slam}", "invariant \"🙂\": \"🚪 push\", pull -> {slam}", SPEC]
        );

        let range =
            json!({ "start": editor.position("$machine"), "end": editor.position("0.5\r\n}$") });
        let hints = editor.ask("inlayHint", json!({ "range": range }));
        assert_eq!(each(&hints, "label"), ["holds", "50% stop in s"]);
        assert_eq!(hints[0]["position"], editor.position("{slam}$"));

        let data: Vec<u64> =
            serde_json::from_value(editor.ask("semanticTokens/full", json!({}))["data"].take())
                .unwrap();
        let (mut line, mut start, mut words) = (0, 0, Vec::new());
        for token in data.chunks(5) {
            (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
            let at = |character| json!({ "line": line, "character": character });
            words.extend((line == 2).then(|| {
                editor.covered(&json!({ "start": at(start), "end": at(start + token[2]) }))
            }));
        }
        assert_eq!(words, ["invariant", "\"🙂\"", "\"🚪 push\"", "pull", "->", "slam", "# 🙂"]);
    }
}

#[test]
fn formatting_keeps_line_ends_and_leaves_a_broken_file() {
    for mut editor in Editor::each() {
        let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
        editor.client.replace(&editor.uri, "\"🚪 push\", pull", "\"🚪 push\"  ,pull");
        assert!(editor.ask("formatting", options.clone()).is_null());
        editor.client.replace(&editor.uri, "{\r\ninvariant", "?\r\n\r\n\r\ninvariant");
        let edits = editor.ask("formatting", options.clone());
        editor.client.apply(&json!({ "changes": { &editor.uri: edits } }));
        assert_eq!(
            editor.client.text(&editor.uri),
            SPEC.replace("{\r\ninvariant", "?\r\n\r\ninvariant")
        );
        assert_eq!(editor.ask("formatting", options), json!([]));
    }
}

#[test]
fn the_whole_workspace_is_searched_and_renamed() {
    let project = Project::new(&[
        ("m.tfsm", "machine Door { initial Shut  Shut -> Shut: push / creak }"),
        ("deep/er/rules.tfsm", "import \"../../m.tfsm\"\ninvariant door_creaks: push -> {creak}"),
        ("charts/a.hmsc", "chart Doorbell { a -> b: ring }\nstart -> Doorbell"),
    ]);
    let mut client =
        Client::initialized_with(json!({ "rootUri": project.uri(""), "capabilities": {} }));
    // The folder is scanned in the background.
    let found = std::iter::repeat_with(|| {
        each(&client.request("workspace/symbol", json!({ "query": "door" })), "name")
    })
    .take(100_000)
    .find(|it| !it.is_empty());
    assert_eq!(found.unwrap(), ["Door", "Doorbell", "door_creaks"]);

    let uri = project.uri("m.tfsm");
    client.open(&uri, "tfsm", &project.read("m.tfsm"));
    let position = client.position(&uri, client.text(&uri).find("push").unwrap());
    let edit = client.request(
        "textDocument/rename",
        json!({ "textDocument": { "uri": uri }, "position": position, "newName": "shove" }),
    );
    assert_eq!(
        Vec::from_iter(
            edit["changes"].as_object().unwrap().keys().map(|it| it.ends_with("rules.tfsm"))
        )
        .iter()
        .filter(|it| **it)
        .count(),
        1
    );
}

#[test]
fn documents_of_other_tools_get_only_participants() {
    let text = "# 🙂\r\n```mermaid\r\nsequenceDiagram\r\n  participant 🙂A\r\n  what\r\n  🙂A->>B: 🙂A\r\n```\r\n";
    let late = json!({ "dynamicRegistration": true });
    let capabilities = json!({ "textDocument": { "rename": late, "formatting": late, "semanticTokens": { "dynamicRegistration": true, "requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": [] } } });
    let mut editor = Editor::new(capabilities, "a.md", "markdown", text);
    let is_registration = |it: &Value| it["method"] == "client/registerCapability";
    editor.client.wait_until(|client| client.received.iter().any(is_registration));
    let all = editor.client.received.iter().find(|it| is_registration(it)).unwrap()["params"]["registrations"].as_array().unwrap();
    let for_markdown =
        all.iter().filter(|it| it.to_string().contains("markdown")).map(|it| &it["method"]);
    assert_eq!((all.len(), Vec::from_iter(for_markdown)), (3, vec![&json!("textDocument/rename")]));

    assert_eq!(editor.ask_at("definition", "$🙂A->")[0]["range"]["start"]["line"], 3);
    let position = editor.position("$🙂A->");
    let edit = editor.ask("rename", json!({ "position": position, "newName": "C" }));
    editor.client.apply(&edit);
    assert_eq!(editor.client.text(&editor.uri), text.replacen("🙂A", "C", 2));
    for method in ["hover", "completion", "documentSymbol", "semanticTokens/full", "foldingRange"] {
        assert!(editor.ask_at(method, "$C->").is_null(), "{method}");
    }
}

#[test]
fn a_client_that_pulls_diagnostics_is_not_also_pushed_them() {
    let capabilities = json!({ "textDocument": { "diagnostic": {} }, "workspace": { "diagnostics": { "refreshSupport": true } } });
    let mut editor = Editor::new(capabilities, "s.tfsm", "tfsm", SPEC);
    let pushed = editor.client.expect_codes(&editor.uri, &["syntax"]);
    assert_eq!(pushed[0]["codeDescription"]["href"], "tacit://explain/syntax.md");
    assert_eq!(editor.ask("diagnostic", json!({})), json!({ "kind": "full", "items": pushed }));
    editor.client.expect_codes(&editor.uri, &[]);

    editor.client.received.clear();
    editor.client.open(
        &editor.machine_uri(),
        "dot",
        &MACHINE.replace(
            "b -> a [label=\"pull / slam",
            "b -> b [label=\"pull / bang\"]\r\n  a -> a [label=\"x / slam",
        ),
    );
    editor.client.wait_until(|client| {
        client.received.iter().any(|it| it["method"] == "workspace/diagnostic/refresh")
    });
    let pulled = editor.ask("diagnostic", json!({}));
    assert!(codes(pulled["items"].as_array().unwrap()).contains(&"invariant-violated".to_owned()));
    assert_eq!(editor.client.diagnostics(&editor.uri), Vec::<Value>::new());
}

#[test]
fn suggestions_come_with_their_running_coverage_and_can_be_inserted() {
    let mut editor =
        Editor::new(json!({}), "s.tfsm", "tfsm", "machine Door from \"dör [1].dot\"\r\n");
    let ask = |editor: &mut Editor| {
        editor.client.request("tacit/suggestions", json!({ "textDocument": { "uri": editor.uri } }))
            [0]
        .take()
    };
    let before = ask(&mut editor);
    assert_eq!(
        (&before["subject"], &before["basis"], &before["coverage"]),
        (&json!("Door"), &json!("for a uniform user"), &json!(0.0))
    );
    let [first, second] = [0, 1].map(|index| &before["items"][index]);
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(
        (number(&first["gain"]) + number(&second["gain"]) - number(&second["coverage"])).abs()
            < 1e-9
    );

    editor.client.request("workspace/executeCommand", first["command"].clone());
    assert!(
        editor
            .client
            .text(&editor.uri)
            .ends_with(&format!(": {}\r\n", first["statement"].as_str().unwrap()))
    );
    assert!((number(&ask(&mut editor)["coverage"]) - number(&first["gain"])).abs() < 1e-3);
}

#[test]
fn fmt_rewrites_only_sound_files_of_its_own_languages() {
    let (messy, broken) = ("\u{feff}invariant  a:x->{y}\r\n", "invariant  a: ->");
    let project =
        Project::new(&[("a.tfsm", messy), ("b.hmsc", "start->end"), ("c.msc", "msc{a;}")]);
    let run = project.run(&["fmt", "--check"]);
    assert_eq!(
        (run.code, &*run.stdout, project.read("a.tfsm")),
        (1, "Not formatted: a.tfsm\nNot formatted: b.hmsc\n", messy.to_owned())
    );

    project.write("0.tfsm", broken);
    let run = project.run(&["fmt"]);
    assert!(run.code == 2 && run.stderr.contains("0.tfsm:1:"), "{}", run.stderr);
    let texts = ["0.tfsm", "a.tfsm", "b.hmsc", "c.msc"].map(|name| project.read(name));
    assert_eq!(texts, [broken, "\u{feff}invariant a: x -> {y}\r\n", "start -> end\n", "msc{a;}"]);
    assert_eq!(project.run(&["fmt", "--check", "a.tfsm", "b.hmsc"]).code, 0);
    assert_eq!(project.run(&["fmt", "c.msc"]).code, 2);
}
