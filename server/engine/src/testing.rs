//! Fixtures for the tests of the engine and of plugins.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use proptest::test_runner::{Config, RngSeed};

use crate::jobs::{Fingerprint, Jobs};
use crate::{
    Action, Buffer, Change, Diagnostic, File, Host, Lens, Location, Plugin, Span, TextEdit, Unit,
    ide,
};

/// Some open files in a folder that does not exist.
pub struct Fixture {
    pub host: Host,
    files: Vec<File>,
    executed: Arc<Mutex<Vec<String>>>,
}

impl Fixture {
    /// Each file begins with a line `//- name`. The first is the one that is checked.
    pub fn new(plugins: &'static [&'static dyn Plugin], files: &str) -> Self {
        let executed = Arc::<Mutex<Vec<String>>>::default();
        let log = executed.clone();
        let hook = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().push(format!("{database_key:?}"));
            }
        };
        let host = Host::observed(plugins, Box::new(hook));
        let mut fixture = Self { host, files: Vec::new(), executed };
        for file in files.split("//- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            let file = fixture.write(name.trim(), text);
            fixture.files.push(file);
        }
        fixture
    }

    pub fn file(&self, name: &str) -> File {
        self.host.db().file(&std::env::temp_dir().join("tacit-fixture/a/b").join(name))
    }

    pub fn text(&self) -> &str {
        self.files[0].text(self.host.db())
    }

    pub fn write(&mut self, name: &str, text: &str) -> File {
        let file = self.file(name);
        let buffer = Buffer { text: text.into(), language_id: String::new(), tree: None };
        self.host.set_buffer(file, buffer);
        self.host.discover(&[file.path(self.host.db()).to_owned()]);
        file
    }

    /// Replaces the first `old` in a file.
    pub fn edit(&mut self, name: &str, old: &str, new: &str) {
        let text = self.file(name).text(self.host.db()).to_owned();
        assert!(text.contains(old), "`{name}` has no `{old}`");
        self.write(name, &text.replacen(old, new, 1));
    }

    /// The findings once all jobs have run.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        self.host.check(&self.files[..1])
    }

    /// The findings, each as its line of source, carets and its message.
    pub fn render(&mut self) -> String {
        let mut output = String::new();
        for Diagnostic { severity, code, location, message, .. } in self.diagnostics() {
            let db = self.host.db();
            let index = crate::line_index(db, location.file);
            let start = index.position(location.span.start(), Unit::Character);
            let line = index.line_text(start.line).trim_end();
            let marked = location.file.text(db)[location.span.range()].lines().next();
            let carets = "^".repeat(marked.map_or(1, |marked| marked.chars().count()));
            let (name, number) = (location.file.name(db), start.line + 1);
            let (indent, severity) = (" ".repeat(start.column), severity.name());
            writeln!(output, "{name}:{number}: {severity}[{code}]: {message}").ok();
            writeln!(output, "| {line}\n| {indent}{carets}").ok();
        }
        output
    }

    /// The fixes and other actions at the first `marker` in the first file.
    pub fn actions_at(&mut self, marker: &str) -> Vec<Action> {
        let file = self.files[0];
        let span = Span::empty(self.text().find(marker).expect("the marker is in the file"));
        let diagnostics = self.diagnostics();
        let fixes = crate::fixes_at(&diagnostics, file.at(span)).map(|(fix, _)| fix.clone());
        let others = self.host.settle(|db, jobs| crate::actions(db, file, span, jobs));
        fixes.chain(others.expect("no job fails")).collect()
    }

    pub fn lenses(&mut self) -> Vec<Lens> {
        let file = self.files[0];
        self.host.settle(|db, jobs| crate::lenses(db, file, jobs)).expect("no job fails")
    }

    /// The first `marker` in the first file. The offset is that of its `$`, or else its start.
    pub fn place(&self, marker: &str) -> (File, usize) {
        let start = self.text().find(&marker.replace('$', "")).expect("the marker is in the file");
        (self.files[0], start + marker.find('$').unwrap_or(0))
    }

    pub fn completions(&self, marker: &str) -> Vec<String> {
        let (file, offset) = self.place(marker);
        let all = ide::completions(self.host.db(), file, offset)
            .into_iter()
            .flat_map(|(all, _)| all.items);
        all.map(|item| item.label).collect()
    }

    pub fn hover(&mut self, marker: &str) -> String {
        let (file, offset) = self.place(marker);
        let hover = self.host.settle(|db, jobs| ide::hover(db, file, offset, jobs));
        hover.expect("no job fails").map_or_default(|hover| hover.text)
    }

    /// Each as its file's name and its line, from 1.
    pub fn definitions(&self, marker: &str) -> Vec<String> {
        let (db, (file, offset)) = (self.host.db(), self.place(marker));
        let describe = |Location { file, span }| {
            format!("{}:{}", file.name(db), crate::line_index(db, file).line_of(span.start()) + 1)
        };
        ide::definitions(db, file, offset).into_iter().map(describe).collect()
    }

    /// Applies the edits, and gives the names of their files.
    pub fn rename(&mut self, marker: &str, name: &str) -> Result<Vec<String>, String> {
        let (file, offset) = self.place(marker);
        let apply = |(file, edits): (File, Vec<TextEdit>), fixture: &mut Self| {
            fixture.apply(&Action::fix("", file, edits));
            file.name(fixture.host.db())
        };
        Ok(ide::rename(self.host.db(), file, offset, name)?
            .into_iter()
            .map(|it| apply(it, self))
            .collect())
    }

    pub fn text_of(&self, name: &str) -> &str {
        self.file(name).text(self.host.db())
    }

    /// The first file with its hints in angle brackets.
    pub fn hinted(&mut self) -> String {
        let (file, all) = (self.files[0], Span::new(0, self.text().len()));
        let hints =
            self.host.settle(|db, jobs| ide::hints(db, file, all, jobs)).expect("no job fails");
        let edits: Vec<_> =
            hints.iter().map(|(at, text)| TextEdit::insert(*at, format!(" <{text}>"))).collect();
        TextEdit::apply_all(&edits, self.text())
    }

    pub fn formatted(&self) -> String {
        TextEdit::apply_all(
            ide::formatting(self.host.db(), self.files[0]).flatten().as_slice(),
            self.text(),
        )
    }

    /// Children are in brackets.
    pub fn outline(&self) -> String {
        fn list(entries: &[ide::Outline<'_>]) -> String {
            let entry = |it: &ide::Outline<'_>| {
                format!("{}({})", it.section.name, list(&it.children)).replace("()", "")
            };
            entries.iter().map(entry).collect::<Vec<_>>().join(" ")
        }
        list(&ide::outline(self.host.db(), self.files[0]))
    }

    /// Asks for every editing feature at every offset of the first file. None may panic.
    pub fn edit_everywhere(&self) {
        let (db, file) = (self.host.db(), self.files[0]);
        for offset in (0..=self.text().len()).filter(|&at| self.text().is_char_boundary(at)) {
            let typed =
                ide::completions(db, file, offset).map_or(Span::empty(offset), |(all, _)| all.span);
            assert!(typed.touches(Span::empty(offset)));
            ide::hover(db, file, offset, &mut Jobs::default());
            ide::definitions(db, file, offset);
            ide::selections(db, file, offset);
        }
        let colours = ide::colours(db, file).unwrap_or_default();
        assert!(colours.is_sorted_by(|a, b| a.0.end() <= b.0.start()));
        ide::hints(db, file, Span::new(0, self.text().len()), &mut Jobs::default());
        ide::folds(db, file);
        self.formatted();
    }

    pub fn apply(&mut self, action: &Action) {
        let db = self.host.db();
        let (path, text) = match &action.change {
            Change::Edit { file, edits } => {
                (file.path(db).to_owned(), TextEdit::apply_all(edits, file.text(db)))
            }
            Change::Create { path, text } => (path.clone(), text.clone()),
        };
        self.write(&path.to_string_lossy(), &text);
    }

    /// The keys of the jobs that the first file's findings and lenses wait for. None is run.
    pub fn pending_jobs(&self) -> Vec<Fingerprint> {
        let mut jobs: Jobs = crate::findings(self.host.db(), &self.files[..1]).jobs;
        crate::lenses(self.host.db(), self.files[0], &mut jobs);
        jobs.pending().iter().map(|job| job.key()).collect()
    }

    /// Checks the first file, and counts the runs of a query since this was last asked.
    pub fn runs_of(&mut self, query: &str) -> usize {
        self.diagnostics();
        let executed = std::mem::take(&mut *self.executed.lock());
        executed.iter().filter(|key| key.split('(').next() == Some(query)).count()
    }

    /// The distinct codes of the findings.
    pub fn codes(&mut self) -> Vec<&'static str> {
        let codes: BTreeSet<_> = self.diagnostics().iter().map(|found| found.code).collect();
        codes.into_iter().collect()
    }
}

/// A folder of the corpus of real files that `TACIT_CORPUS` names. Without one, the test that
/// asks is reported as skipped.
pub fn corpus(folder: &str) -> Option<PathBuf> {
    let corpus = std::env::var_os("TACIT_CORPUS").filter(|path| !path.is_empty());
    if corpus.is_none() {
        eprintln!("skipped: TACIT_CORPUS is not set");
    }
    corpus.map(|path| PathBuf::from(path).join(folder))
}

/// Seeded settings for a property test. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
pub fn property_config(cases: u32) -> Config {
    let asked = Config { failure_persistence: None, ..Config::default() };
    let is_set = |variable| std::env::var_os(variable).is_some();
    Config {
        cases: if is_set("PROPTEST_CASES") { asked.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { asked.rng_seed } else { RngSeed::Fixed(1) },
        ..asked
    }
}
