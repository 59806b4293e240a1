//! Diagnostics for programs: JSON, SARIF and GitHub's annotations.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tacit_engine::{Db, Diagnostic, Location, Severity, Unit, line_index};

use crate::explain;
use crate::output::Paths;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The line and the column of its start and of its end, from 1.
fn corners(db: &dyn Db, location @ Location { file, span }: Location) -> [usize; 4] {
    if let Some(line) = location.as_data_line(db) {
        return [line, 1, line, 1];
    }
    let [start, end] =
        [span.start(), span.end()].map(|at| line_index(db, file).position(at, Unit::Character));
    [start.line, start.column, end.line, end.column].map(|it| it + 1)
}

pub(crate) fn json(db: &dyn Db, diagnostics: &[Diagnostic], paths: &Paths) -> String {
    let convert = |diagnostic: &Diagnostic| {
        let [line, column, end_line, end_column] = corners(db, diagnostic.location);
        json!({
            "file": paths.of(db, diagnostic.location.file),
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "severity": diagnostic.severity.name(),
            "code": diagnostic.code,
            "message": diagnostic.message,
            "data": diagnostic.data.as_ref().map_or(json!({}), |data| data.to_value()),
        })
    };
    format!("{:#}\n", json!({ "diagnostics": diagnostics.iter().map(convert).collect::<Vec<_>>() }))
}

fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// In SARIF's text, brackets make a link, and braces a placeholder only where there are arguments.
fn sarif_message(text: &str) -> Value {
    json!({ "text": text.replace("](", "]\u{2060}(") })
}

pub(crate) fn sarif(db: &dyn Db, diagnostics: &[Diagnostic], paths: &Paths) -> String {
    let place = |location: Location| {
        let (path, [line, column, end_line, end_column]) =
            (paths.of(db, location.file), corners(db, location));
        let encoded = utf8_percent_encode(&with_slashes(&path), ESCAPED_IN_PATH).to_string();
        let uri = if Path::new(&path).is_absolute() {
            format!("file:///{}", encoded.trim_start_matches('/'))
        } else {
            encoded
        };
        let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
        json!({ "artifactLocation": { "uri": uri }, "region": region })
    };
    let codes = Vec::from_iter(BTreeSet::from_iter(diagnostics.iter().map(|it| it.code)));
    let rule = |code: &&str| {
        let page = explain::page(code).unwrap_or(code);
        json!({ "id": code, "shortDescription": { "text": explain::summary(page) }, "help": { "text": page, "markdown": page } })
    };
    let result = |diagnostic: &Diagnostic| {
        let related = diagnostic.related.iter().enumerate().map(|(id, it)| json!({ "id": id, "physicalLocation": place(it.location), "message": sarif_message(&it.message) }));
        json!({
            "ruleId": diagnostic.code,
            "ruleIndex": codes.binary_search(&diagnostic.code).unwrap_or_default(),
            "level": if diagnostic.severity >= Severity::Warning { diagnostic.severity.name() } else { "note" },
            "message": sarif_message(&diagnostic.message),
            "locations": [{ "physicalLocation": place(diagnostic.location) }],
            "relatedLocations": Vec::from_iter(related),
        })
    };
    let driver = json!({ "name": "tacit", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(codes.iter().map(rule)) });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": Vec::from_iter(diagnostics.iter().map(result)) });
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    format!("{:#}\n", json!({ "$schema": schema, "version": "2.1.0", "runs": [run] }))
}

pub(crate) fn github(db: &dyn Db, diagnostics: &[Diagnostic], paths: &Paths) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let annotation = |Diagnostic { code, severity, location, message, .. }: &Diagnostic| {
        let level = if *severity >= Severity::Warning { severity.name() } else { "notice" };
        let file = escape(&with_slashes(&paths.of(db, location.file)))
            .replace(':', "%3A")
            .replace(',', "%2C");
        let [line, column, end_line, end_column] = corners(db, *location);
        // GitHub takes columns only within one line.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            String::new()
        };
        format!(
            "::{level} file={file},line={line},endLine={end_line}{columns},title={code}::{}\n",
            escape(message)
        )
    };
    diagnostics.iter().map(annotation).collect()
}
