//! Whatever an editor does, the server ends with what a fresh start gives.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{examples, project_of};
use crate::LAMP;
use crate::support::{Client, Project};

const SCRAPS: &str = "{§}§\"§\\§#§\n§\n§ §->§,§/§*§^§?§~§[§]§:§;§|>§0§1e9§🙂§é§\0§\u{feff}§invariant §machine §user §chart §not §except §alt §end\n§<§/*";
const REQUESTS: [&str; 8] = [
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/completion",
    "textDocument/hover",
    "textDocument/references",
    "textDocument/semanticTokens/full",
    "tacit/picture",
    "tacit/suggestions",
];
/// A damaged model can be endless.
const SETTINGS: &str =
    "[budgets]\nanimation = 2_000_000\nmining = 20_000_000\nscenarios = 2_000_000\n";

struct Editor {
    project: Project,
    client: Client,
    random: Rng,
    /// The name that each example has now, and its text as it was.
    files: Vec<(String, String)>,
    open: Vec<String>,
    asked: Vec<u64>,
}

impl Editor {
    fn place(&mut self, uri: &str) -> usize {
        let text = self.client.text(uri);
        text.floor_char_boundary(self.random.usize(..=text.len()))
    }

    fn open(&mut self, name: &str) {
        let text = std::fs::read_to_string(self.project.path(name)).unwrap_or_default();
        self.client.open(&self.project.uri(name), "", text.trim_prefix('\u{feff}'));
        self.open.push(name.to_owned());
    }

    fn close(&mut self, name: &str) {
        self.client.close(&self.project.uri(name));
        self.open.retain(|it| it != name);
    }

    /// With a byte-order mark, so that one that was typed is not taken for it.
    fn save(&self, name: &str) {
        self.project.write(name, format!("\u{feff}{}", self.client.text(&self.project.uri(name))));
    }

    fn act(&mut self) {
        let index = self.random.usize(..self.files.len());
        let (name, original) = self.files[index].clone();
        if !self.open.contains(&name) {
            self.open(&name);
        }
        let uri = &self.project.uri(&name);
        let (start, length) = (self.place(uri), self.client.text(uri).len());
        let at = self.client.position(uri, start);
        let params = json!({
            "textDocument": { "uri": uri }, "position": at, "range": { "start": at, "end": at },
            "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 }, "newName": format!("n{start}"),
        });
        match self.random.u8(..100) {
            0..45 => {
                let end = self
                    .client
                    .text(uri)
                    .floor_char_boundary(start + self.random.usize(..3) * self.random.usize(..12));
                let scrap = self
                    .random
                    .choice(Vec::from_iter(SCRAPS.split('§')))
                    .filter(|_| self.random.bool());
                self.client.edit(uri, start..end, scrap.unwrap_or_default());
            }
            45..62 => self.client.edit(uri, 0..length, &original),
            62..77 => {
                let id = self.client.ask(self.random.choice(REQUESTS).unwrap(), params);
                if self.random.bool() {
                    self.client.notify("$/cancelRequest", json!({ "id": id }));
                }
                self.asked.push(id);
            }
            // It waits for its answer, so the edits before it are not all parsed in one batch.
            77..85 => {
                let id = self.client.ask("textDocument/rename", params);
                let mut edit = self.client.response(id)["result"].take();
                if let Some(changes) = edit["changes"].as_object_mut() {
                    changes.retain(|uri, _| {
                        self.open.iter().any(|name| self.project.uri(name) == *uri)
                    });
                    self.client.apply(&edit);
                }
            }
            85..89 => self.save(&name),
            89..95 => self.close(&name),
            95..97 => {
                std::fs::remove_file(self.project.path(&name)).ok();
                self.close(&name);
            }
            _ => {
                let new = match name.split_once(".moved.") {
                    Some((stem, extension)) => format!("{stem}.{extension}"),
                    None => name.replace('.', ".moved."),
                };
                self.save(&name);
                std::fs::rename(self.project.path(&name), self.project.path(&new)).unwrap();
                self.close(&name);
                self.open(&new);
                self.files[index].0 = new;
            }
        }
    }

    fn assert_same_as_check(&mut self) {
        for id in std::mem::take(&mut self.asked) {
            let response = self.client.response(id);
            assert_ne!(response["error"]["code"], -32603, "{response}");
        }
        self.open.iter().for_each(|name| self.save(name));
        let mut arguments = vec!["check", "--format", "json"];
        arguments.extend(self.open.iter().map(String::as_str));
        let fresh = self.project.run(&arguments).json()["diagnostics"].take();
        for name in &self.open {
            let own = fresh.as_array().unwrap().iter().filter(|it| it["file"] == **name);
            let expected: Vec<_> = own
                .map(|it| json!([it["line"].as_u64().unwrap() - 1, it["code"], it["message"]]))
                .collect();
            assert!(expected.iter().all(|it| it[1] != "internal-error"), "{expected:?}");
            let gist =
                |it: &Value| json!([it["range"]["start"]["line"], it["code"], it["message"]]);
            self.client.expect(&self.project.uri(name), &expected, gist);
        }
    }
}

#[test]
fn ten_thousand_random_acts_end_where_a_fresh_check_does() {
    let random = Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut files = examples();
    let project = project_of(&files);
    project.write("tacit.toml", SETTINGS);
    files.retain(|(name, _)| !name.ends_with(".csv"));
    let client =
        Client::initialized_with(json!({ "rootUri": project.uri(""), "capabilities": {} }));
    let mut editor = Editor { project, client, random, files, open: Vec::new(), asked: Vec::new() };
    for _ in 0..50 {
        (0..200).for_each(|_| editor.act());
        editor.assert_same_as_check();
    }
}

#[test]
fn in_a_very_long_spec_a_syntax_error_comes_before_the_verdicts() {
    let (uri, mut client) = ("untitled:long", Client::new());
    let padding = format!("# {}\n", "padding ".repeat(1 << 17));
    client.open(uri, "tfsm", &format!("{padding}{LAMP}{}", crate::WRONG));
    client.expect_codes(uri, &["invariant-violated"]);
    client.replace(uri, "}\n", "  On -> /\n}\n");
    assert_eq!(crate::support::codes(&client.diagnostics(uri)), ["syntax"]);
    client.expect_codes(uri, &["syntax", "invariant-violated"]);
}
