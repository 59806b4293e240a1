use crate::jobs::{Budget, Job};
use crate::{
    Buffer, Code, Db, Diagnostic, File, Host, Language, Plugin, Region, Report, Source, Span,
};

/// Panics on a file that says "check", and in the job for one that says "job".
struct Fragile;

const FOUND: Code = Code::warning("found");
static TEXT: Language = Language {
    id: "text",
    extensions: &["txt"],
    comment_markers: &[],
    grammar: None,
    wires_files: false,
};
static LANGUAGES: [&Language; 1] = [&TEXT];

#[derive(Hash)]
struct Echo(String);

impl Job for Echo {
    type Output = String;

    fn title(&self) -> String {
        self.0.clone()
    }

    fn budget(&self) -> u64 {
        0
    }

    fn run(&self, _: &mut Budget) -> String {
        assert!(self.0 != "job", "in a job");
        self.0.clone()
    }

    fn bytes(output: &String) -> usize {
        output.len()
    }
}

impl Plugin for Fragile {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        &[FOUND]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        vec![source.whole(&TEXT)]
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        assert!(file.text(db) != "check", "in a check");
        let echo = report.jobs.result(db, Echo(file.text(db).to_owned()));
        report
            .diagnostics
            .extend(echo.map(|echo| Diagnostic::new(FOUND, file.at(Span::default()), echo)));
    }
}

#[test]
fn a_panic_costs_one_answer() {
    let mut host = Host::new(&[&Fragile]);
    let file = host.db().file(&std::env::temp_dir().join("tacit-fixture/fragile.txt"));
    for (text, code, words) in [
        ("check", "internal-error", "in a check"),
        ("job", "internal-error", "in a job"),
        ("sound", "found", "sound"),
    ] {
        host.set_buffer(file, Buffer { text: text.into(), language_id: String::new(), tree: None });
        let found = host.check(&[file]);
        assert!(
            found.len() == 1 && found[0].code == code && found[0].message.contains(words),
            "{found:?}"
        );
    }
}
