//! `tacit render`.

use std::fmt::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use tacit_engine::command::{self, named_file};
use tacit_engine::picture::{self, Picture};
use tacit_engine::{
    Db, Diagnostic, File, Host, Listing, Severity, Span, canonical_path, codes, findings,
    line_index, names, wording,
};

use crate::{FAILED, PLUGINS, output};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A spec, a machine, a chart, a model or a scenario
    file: PathBuf,
    /// Where to write the picture; standard output if left out
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the file's pictures, with their ids and lines
    #[arg(long, conflicts_with_all = ["output", "id", "line", "format"])]
    list: bool,
    /// Draw the picture with this id, and not the first
    #[arg(long)]
    id: Option<String>,
    /// Draw what is on this line; a large picture is drawn around it
    #[arg(long)]
    line: Option<NonZeroUsize>,
    /// `text` if the output's name ends in `.txt`, and else `svg`
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Svg,
    Text,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let (mut host, format) = (Host::new(PLUGINS), format(arguments)?);
    let file = named_file(host.db(), &arguments.file)?;
    host.discover_around(&[file]);
    let broken = |found: &&&Diagnostic| {
        [codes::SYNTAX.name, codes::BROKEN_IMPORT.name].contains(&found.code)
    };
    let errors: Vec<_> = findings(host.db(), &[file])
        .diagnostics
        .iter()
        .filter(broken)
        .map(|&it| it.clone())
        .collect();
    if errors.iter().any(|found| found.severity == Severity::Error) {
        return Ok(fail(host.db(), &errors, &arguments.file, "has errors, so it is not drawn"));
    }
    if arguments.list {
        let list = host.settle(|db, jobs| list(db, file, &picture::list(db, file, jobs)))?;
        if list.is_empty() {
            return nothing_to_draw(&mut host, file, &arguments.file);
        }
        return output::print(&list).map(|()| ExitCode::SUCCESS);
    }

    let place = arguments.line.map(|line| line_span(host.db(), file, line.get())).transpose()?;
    let id = arguments.id.as_deref();
    if place.is_some() && id.is_none() {
        // What is on a line must not depend on which searches happen to be quick.
        host.settle(|db, jobs| drop(picture::list(db, file, jobs)))?;
    }
    let picture = host.settle(|db, jobs| picture::picture(db, file, id, place, jobs))?;
    let Some(Picture { id: drawn, drawing, choices, .. }) = picture else {
        return nothing_to_draw(&mut host, file, &arguments.file);
    };
    if let Some(id) = id.filter(|id| **id != drawn) {
        let advice = match names::nearest(id, choices.iter().map(|(id, _)| &**id)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`--list` shows those that it has".to_owned(),
        };
        bail!("`{}` has no picture `{id}`; {advice}", arguments.file.display());
    }
    let text = if format == Format::Svg { drawing.svg() } else { drawing.text() };
    match arguments.output.as_deref().filter(|path| *path != "-") {
        Some(path) => replace(&host, path, &text)
            .with_context(|| format!("cannot write `{}`", path.display()))?,
        None => output::print(&text)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn format(arguments: &Arguments) -> anyhow::Result<Format> {
    let extension = arguments.output.as_deref().and_then(Path::extension).unwrap_or_default();
    Ok(match (arguments.format, &*extension.to_string_lossy().to_ascii_lowercase()) {
        (Some(format), _) => format,
        (None, "txt") => Format::Text,
        (None, "svg" | "") => Format::Svg,
        (None, other) => bail!(
            "a picture is written as `.svg` or `.txt`, not as `.{other}`; to use that name all the same, give `--format`"
        ),
    })
}

fn list(db: &dyn Db, file: File, offers: &[picture::Offer<'_>]) -> String {
    let printable = |text: &str| text.replace(char::is_control, "\u{fffd}");
    let width = offers.iter().map(|offer| offer.id.chars().count()).max().unwrap_or(0).min(48);
    offers.iter().fold(String::new(), |mut list, offer| {
        let line = offer.spans.first().map(|span| line_index(db, file).line_of(span.start()) + 1);
        let line = line.map_or(String::new(), |line| format!(" (line {line})"));
        writeln!(list, "{:width$}  {}{line}", printable(&offer.id), printable(&offer.title)).ok();
        list
    })
}

/// Without the white space at its ends.
fn line_span(db: &dyn Db, file: File, line: usize) -> anyhow::Result<Span> {
    let index = line_index(db, file);
    let count = index.line_of(file.text(db).len().saturating_sub(1)) + 1;
    if line > count {
        bail!("there is no line {line}: the file has {}", wording::count(count, "line"));
    }
    let (start, text) = (index.line_span(line - 1).start(), index.line_text(line - 1).trim_end());
    Ok(Span::new(start + text.len() - text.trim_start().len(), start + text.len()))
}

/// Shows the errors that are the likely cause, if there are any.
fn nothing_to_draw(host: &mut Host, file: File, path: &Path) -> anyhow::Result<ExitCode> {
    let mut errors = host.check(&[file]);
    errors.retain(|found| found.severity == Severity::Error);
    Ok(fail(host.db(), &errors, path, "has nothing to draw"))
}

fn fail(db: &dyn Db, errors: &[Diagnostic], path: &Path, problem: &str) -> ExitCode {
    output::note_errors(db, errors, &output::Paths::new(&[]));
    command::note(format!("error: `{}` {problem}", path.display()));
    ExitCode::from(FAILED)
}

fn replace(host: &Host, path: &Path, text: &str) -> anyhow::Result<()> {
    let (db, path) = (host.db(), canonical_path(path));
    let was_read = |file: &File| canonical_path(file.path(db)) == path && !file.text(db).is_empty();
    let is_data = |listing: &Listing| listing.now(db).files.iter().any(|it| it.path == path);
    if host.files_from(0).iter().any(was_read) || host.listings_from(0).iter().any(is_data) {
        bail!("the picture is made from that file");
    }
    command::replace(&path, text.as_bytes())
}
