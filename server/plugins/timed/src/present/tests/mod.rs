//! The plugin as the engine sees it: text in, findings and actions out.

mod declarations;
mod incremental;
mod recovery;
mod suggestions;
mod verdicts;

use tacit_engine::testing::Fixture;
use tacit_engine::{Plugin, Severity};

static PLUGINS: &[&dyn Plugin] = &[&crate::Timed];

const DOOR: &str = "\
machine Door {
  initial Shut
  Shut -> Open: push / creak / [2, 5]
  Shut -> Shut: pull / rattle / 1
  Open -> Open: push / nothing / 0
  Open -> Shut: pull / slam / [10, 1.5s]
}
";

fn project(files: &str) -> Fixture {
    Fixture::new(PLUGINS, files)
}

fn spec(text: &str) -> Fixture {
    project(&format!("//- spec.tfsm\n{text}"))
}

fn door(text: &str) -> Fixture {
    spec(&format!("{DOOR}{text}"))
}

/// The code and the underlined text of each finding, but for hints about a machine's shape.
fn found(fixture: &mut Fixture) -> Vec<String> {
    let diagnostics = fixture.diagnostics();
    let listed = diagnostics
        .iter()
        .filter(|it| it.severity > Severity::Hint || !it.code.ends_with("-machine"));
    let text = |it: &tacit_engine::Diagnostic| {
        &it.location.file.text(fixture.host.db())[it.location.span.range()]
    };
    listed.map(|it| format!("{} {}", it.code, text(it))).collect()
}

/// Applies the first action at a marker. Returns its title, and the file's last line after it.
fn fix(fixture: &mut Fixture, marker: &str) -> (String, String) {
    let action = fixture.actions_at(marker).remove(0);
    fixture.apply(&action);
    (action.title, fixture.text().lines().last().unwrap().to_owned())
}
