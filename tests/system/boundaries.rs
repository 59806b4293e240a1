//! What each crate must never know.

use std::path::Path;

use serde_json::Value;

use crate::support::{Run, repository};

const PROTOCOL: [&str; 3] = ["tower-lsp-server", "ls-types", "tokio"];

/// Of Tacit's own crates, those that one in a folder may use.
fn may_use(folder: &str) -> Option<&'static [&'static str]> {
    match folder {
        "server/drawing" | "server/records" => Some(&[]),
        "server/engine" => Some(&["tacit-drawing"]),
        "server/lsp" => Some(&["tacit-engine"]),
        _ if folder.starts_with("server/plugins/") => Some(&["tacit-engine", "tacit-records"]),
        _ => None,
    }
}

#[test]
fn crates_depend_only_on_what_lies_below_them() {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let metadata = Run::of(
        cargo.args(["metadata", "--no-deps", "--format-version", "1"]).current_dir(repository()),
    )
    .json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut bounded = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let manifest = text(&package["manifest_path"]);
        let folder = Path::new(&manifest).parent().unwrap().strip_prefix(repository()).unwrap();
        let folder = folder.to_str().unwrap().replace('\\', "/");
        let Some(allowed) = may_use(&folder) else { continue };
        bounded += 1;
        for name in package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] != "dev")
            .map(|it| text(&it["name"]))
        {
            assert!(
                !name.starts_with("tacit") || allowed.contains(&&*name),
                "{folder} uses {name}"
            );
            assert!(folder == "server/lsp" || !PROTOCOL.contains(&&*name), "{folder} uses {name}");
        }
    }
    assert!(bounded >= 9);
}

#[test]
fn the_shared_crates_name_no_notation() {
    let languages = crate::manual::PLUGINS.iter().flat_map(|plugin| plugin.languages());
    // Markdown and XML are also formats of their own.
    let names: Vec<_> =
        languages.map(|it| it.id).filter(|id| !["markdown", "xml"].contains(id)).collect();
    let mut paths = Vec::from(
        ["drawing", "engine", "lsp", "records"]
            .map(|it| repository().join("server").join(it).join("src")),
    );
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap().to_lowercase();
        let code = source.lines().flat_map(|line| line.split("//").next());
        let mut words =
            code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '-'));
        assert_eq!(words.find(|word| names.contains(word)), None, "{}", path.display());
    }
}
