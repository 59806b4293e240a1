//! Diagnostics for a client that asks for them.

use serde_json::json;
use tacit_engine::findings;
use tacit_engine::jobs::Jobs;
use tower_lsp_server::ls_types::DocumentDiagnosticReportResult;

use super::Subject;
use crate::to_proto::Uris;

pub(crate) fn diagnostics(
    subject: Subject<'_>,
    jobs: &mut Jobs,
) -> Option<DocumentDiagnosticReportResult> {
    let (found, mut uris) = (findings(subject.converter.db, &[subject.file]), Uris::default());
    jobs.extend(&found.jobs);
    let own = found.diagnostics.iter().filter(|it| it.location.file == subject.file);
    let items: Vec<_> = own.map(|it| subject.converter.diagnostic(it, &mut uris)).collect();
    serde_json::from_value(json!({ "kind": "full", "items": items })).ok()
}
