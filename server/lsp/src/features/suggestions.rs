//! Mined statements with their figures, for a panel or a picker.

use serde_json::{Value, json};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Suggestion, Suggestions};
use tower_lsp_server::ls_types::{Command, WorkspaceEdit};

use super::Subject;
use crate::capabilities::INSERT;

pub(crate) fn suggestions(subject: Subject<'_>, jobs: &mut Jobs) -> Option<Value> {
    let uri = subject.converter.uri(subject.file)?;
    let convert = |Suggestions { subject, basis, coverage, items }| {
        let mut running = coverage.unwrap_or_default();
        let item = |Suggestion { statement, gain, insertion }| {
            running = f64::min(running + gain, 1.0);
            let command = Command::new(
                insertion.title,
                INSERT.to_owned(),
                Some(vec![json!(uri), json!(subject), json!(statement)]),
            );
            json!({ "statement": statement, "gain": gain, "coverage": running, "command": command })
        };
        let items: Vec<_> = items.into_iter().map(item).collect();
        json!({ "subject": subject, "basis": basis, "coverage": coverage, "items": items })
    };
    Some(
        tacit_engine::suggestions(subject.converter.db, subject.file, jobs)
            .into_iter()
            .map(convert)
            .collect(),
    )
}

/// The edit for the text as it is now, if the statement is still suggested.
pub(crate) fn insertion(
    subject: Subject<'_>,
    about: &str,
    statement: &str,
    jobs: &mut Jobs,
) -> Option<WorkspaceEdit> {
    let all = tacit_engine::suggestions(subject.converter.db, subject.file, jobs);
    let mut items = all.iter().filter(|it| it.subject == about).flat_map(|it| &it.items);
    subject.converter.edit(&items.find(|it| it.statement == statement)?.insertion.change)
}
