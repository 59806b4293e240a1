//! Diagnostics as text, in the manner of rustc.

use std::io::Write;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use tacit_engine::wording::inert;
use tacit_engine::{
    Db, Diagnostic, File, Location, Severity, Unit, canonical_path, command, line_index,
};

/// In bytes. The renderer takes time in the length of a line, for each finding on it.
const MAX_QUOTED_LINE: usize = 4096;

/// Spells paths as the user did, or else from the current folder.
pub(crate) struct Paths {
    /// Canonical paths with their spellings.
    known: Vec<(PathBuf, PathBuf)>,
}

impl Paths {
    pub(crate) fn new(given: &[PathBuf]) -> Self {
        let folders = given.iter().filter_map(|path| path.parent());
        let spellings = given.iter().map(PathBuf::as_path).chain(folders).chain([Path::new(".")]);
        let spellings = spellings.filter(|spelling| !spelling.as_os_str().is_empty());
        Self { known: spellings.map(|path| (canonical_path(path), path.to_owned())).collect() }
    }

    pub(crate) fn of(&self, db: &dyn Db, file: File) -> String {
        let path = file.path(db);
        let spelt = self.known.iter().find_map(|(canonical, spelling)| {
            let below = path.strip_prefix(canonical).ok()?.components();
            let spelling = spelling.strip_prefix(".").unwrap_or(spelling);
            Some(spelling.components().chain(below).collect::<PathBuf>())
        });
        spelt.as_deref().unwrap_or(path).display().to_string()
    }

    /// For text, in which a name must not begin a line of its own.
    pub(crate) fn shown(&self, db: &dyn Db, file: File) -> String {
        self.of(db, file).replace(char::is_control, "\u{fffd}")
    }
}

pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    command::stream(std::io::stdout(), |stdout| stdout.write_all(text.as_bytes()))
}

/// For what comes from [`text`].
pub(crate) fn print_in_colour(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).or_else(command::stopped)
}

pub(crate) fn note_errors(db: &dyn Db, errors: &[Diagnostic], paths: &Paths) {
    anstream::stderr().write_all(text(db, errors, paths).as_bytes()).ok();
}

/// With colours, which the output stream strips unless it is a terminal.
pub(crate) fn text(db: &dyn Db, diagnostics: &[Diagnostic], paths: &Paths) -> String {
    let render = |found| Renderer::styled().render(&[group(db, found, paths)]) + "\n\n";
    // The renderer makes the controls of ASCII harmless, but not those beyond it.
    diagnostics
        .iter()
        .map(render)
        .collect::<String>()
        .replace(|it| ('\u{80}'..='\u{9f}').contains(&it), "\u{fffd}")
}

fn group<'a>(db: &'a dyn Db, diagnostic: &'a Diagnostic, paths: &Paths) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let (title, explanation) =
        diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));

    // Only the lines around each place are handed over: the renderer reads all that it is given.
    let snippet = |Location { file, span }, kind: AnnotationKind, label: Option<&'a str>| {
        let index = line_index(db, file);
        let first_line = index.line_of(span.start());
        let lines = index.line_span(first_line).cover(index.line_span(index.line_of(span.end())));
        let marked = span.start() - lines.start()..span.end() - lines.start();
        if [first_line, index.line_of(span.end())]
            .iter()
            .any(|&it| index.line_text(it).len() > MAX_QUOTED_LINE)
        {
            let column = index.position(span.start(), Unit::Character).column;
            return Origin::path(paths.shown(db, file))
                .line(first_line + 1)
                .char_column(column + 1)
                .into();
        }
        Element::from(
            Snippet::source(&file.text(db)[lines.range()])
                .path(paths.shown(db, file))
                .line_start(first_line + 1)
                .annotation(kind.span(marked).label(label)),
        )
    };
    let related = diagnostic.related.iter().filter(|to| to.location.as_data_line(db).is_none());
    let rows = diagnostic.related.iter().filter_map(|to| {
        let (path, line) = (paths.shown(db, to.location.file), to.location.as_data_line(db)?);
        Some(Level::NOTE.with_name("see").message(inert(&format!("{path}:{line}: {}", to.message))))
    });
    let fixes = diagnostic.fixes.iter();
    level
        .primary_title(title)
        .id(diagnostic.code)
        .element(snippet(diagnostic.location, AnnotationKind::Primary, None))
        .elements(
            related.map(|to| snippet(to.location, AnnotationKind::Context, Some(&to.message))),
        )
        .elements((!explanation.is_empty()).then(|| Level::NOTE.message(inert(explanation))))
        .elements(rows)
        .elements(fixes.map(|fix| Level::HELP.with_name("fix").message(inert(&fix.title))))
}
