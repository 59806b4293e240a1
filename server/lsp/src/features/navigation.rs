//! Definitions, references, highlights and renaming.

use tacit_engine::ide::{self, Reach};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::Subject;

/// The protocol's code for a request that was understood, and refused.
const REQUEST_FAILED: i64 = -32803;

fn locations(
    subject: Subject<'_>,
    all: impl IntoIterator<Item = tacit_engine::Location>,
) -> Option<Vec<Location>> {
    let convert = |tacit_engine::Location { file, span }| {
        Some(Location::new(subject.converter.uri(file)?, subject.converter.range(file, span)))
    };
    Some(Vec::from_iter(all.into_iter().filter_map(convert))).filter(|all| !all.is_empty())
}

pub(crate) fn definitions(subject: Subject<'_>, at: Position) -> Option<GotoDefinitionResponse> {
    locations(subject, ide::definitions(subject.converter.db, subject.file, subject.offset(at)))
        .map(Into::into)
}

pub(crate) fn references(
    subject: Subject<'_>,
    at: Position,
    context: ReferenceContext,
) -> Option<Vec<Location>> {
    let mentions =
        ide::mentions_at(subject.converter.db, subject.file, subject.offset(at), Reach::Project)
            .into_iter();
    locations(subject, mentions.filter(|it| context.include_declaration || !it.1).map(|it| it.0))
}

pub(crate) fn highlights(subject: Subject<'_>, at: Position) -> Option<Vec<DocumentHighlight>> {
    let mentions =
        ide::mentions_at(subject.converter.db, subject.file, subject.offset(at), Reach::Visible)
            .into_iter();
    let highlights =
        mentions.filter(|it| it.0.file == subject.file).map(|(location, is_definition)| {
            DocumentHighlight {
                range: subject.range(location.span),
                kind: Some(if is_definition {
                    DocumentHighlightKind::WRITE
                } else {
                    DocumentHighlightKind::READ
                }),
            }
        });
    Some(Vec::from_iter(highlights)).filter(|all| !all.is_empty())
}

pub(crate) fn renamable(subject: Subject<'_>, at: Position) -> Option<PrepareRenameResponse> {
    let ide::Renamable { span, name } =
        ide::renamable(subject.converter.db, subject.file, subject.offset(at))?;
    Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: subject.range(span),
        placeholder: name,
    })
}

/// `None` where there is no name, so that another server may answer.
pub(crate) fn rename(
    subject: Subject<'_>,
    at: Position,
    name: &str,
) -> Option<Result<WorkspaceEdit>> {
    renamable(subject, at)?;
    let edits = ide::rename(subject.converter.db, subject.file, subject.offset(at), name);
    let refusal = |message: String| Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: message.into(),
        data: None,
    };
    edits
        .map(|edits| subject.converter.edits(edits.iter().map(|(file, edits)| (*file, &edits[..]))))
        .map_err(refusal)
        .transpose()
}
