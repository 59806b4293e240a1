//! `tacit explain`: the manual's page for each code.

use std::collections::BTreeSet;

use anyhow::Context;
use include_dir::{Dir, include_dir};
use tacit_engine::{Diagnostic, Severity, names, wording};

static PAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../docs/codes");

pub(crate) fn page(code: &str) -> Option<&'static str> {
    PAGES.get_file(format!("{code}.md"))?.contents_utf8()
}

/// The paragraph below the title, on one line.
pub(crate) fn summary(page: &str) -> String {
    let lines = page.lines().skip(2).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

fn codes() -> BTreeSet<&'static str> {
    PAGES.files().filter_map(|file| file.path().file_stem()?.to_str()).collect()
}

pub(crate) fn text(code: Option<&str>) -> anyhow::Result<String> {
    let Some(code) = code.map(|code| code.trim().to_lowercase().replace('_', "-")) else {
        let width = codes().iter().map(|code| code.len()).max().unwrap_or_default();
        let line = |code| format!("{code:width$}  {}\n", summary(page(code).unwrap_or_default()));
        return Ok(codes().into_iter().map(line).collect());
    };
    page(&code).map(str::to_owned).with_context(|| {
        let advice = names::nearest(&code, codes())
            .map_or("`tacit explain` lists them.".to_owned(), |nearest| {
                format!("Did you mean `{nearest}`?")
            });
        format!("there is no code `{code}`\n{advice}")
    })
}

/// A line that tells of the pages for some findings.
pub(crate) fn pointer(diagnostics: &[Diagnostic]) -> String {
    let is_explained =
        |it: &&Diagnostic| it.severity >= Severity::Warning && page(it.code).is_some();
    let codes: BTreeSet<_> = diagnostics.iter().filter(is_explained).map(|it| it.code).collect();
    match codes.len() {
        0 => String::new(),
        _ => format!(
            "For more, run {}.\n",
            wording::list(codes.iter().map(|code| format!("`tacit explain {code}`")), "or")
        ),
    }
}
