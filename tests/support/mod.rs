//! Drives the real binary, for tests and benchmarks.

#![allow(dead_code, reason = "tests and benchmarks each use a part")]

mod client;
pub mod drawings;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use client::Client;
use serde_json::Value;

pub const TACIT: &str = env!("CARGO_BIN_EXE_tacit");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// A temporary folder.
pub struct Project {
    folder: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code().expect("no signal ends it"), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    pub fn codes(&self) -> Vec<String> {
        codes(self.json()["diagnostics"].as_array().unwrap())
    }
}

pub fn codes(diagnostics: &[Value]) -> Vec<String> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap().to_owned()).collect()
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::Builder::new().prefix("tacit-").tempdir().unwrap() };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// With a copy of a folder of `docs/examples`.
    pub fn example(folder: &str) -> Self {
        let project = Self::new(&[]);
        for entry in repository().join("docs/examples").join(folder).read_dir().unwrap().flatten() {
            if let Ok(bytes) = std::fs::read(entry.path()) {
                project.write(entry.file_name().to_str().unwrap(), bytes);
            }
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.path(name))
            .unwrap()
            .as_str()
            .replace('[', "%5B")
            .replace(']', "%5D")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(Command::new(TACIT).args(arguments).current_dir(self.path("")))
    }

    pub fn check(&self, path: &str) -> Run {
        self.run(&["check", "--format", "json", path])
    }
}
