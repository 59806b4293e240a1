//! What the client can do, and what the server offers.

use tacit_engine::Unit;
use tower_lsp_server::ls_types::*;

/// Takes a document's URI and the title of the action that one of its lenses runs.
pub(crate) const RUN_LENS: &str = "tacit.runLens";
/// Takes a document's URI, and the subject and the statement of one of its suggestions.
pub(crate) const INSERT: &str = "tacit.insert";
/// The client's own, if it lists it. Takes a document's URI and a position.
pub(crate) const SHOW_PICTURE: &str = "tacit.showPicture";

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClientFeatures {
    pub(crate) unit: Unit,
    pub(crate) has_versioned_edits: bool,
    pub(crate) creates_files: bool,
    pub(crate) expands_snippets: bool,
    pub(crate) refreshes_lenses: bool,
    pub(crate) refreshes_hints: bool,
    pub(crate) pulls_diagnostics: bool,
    pub(crate) refreshes_diagnostics: bool,
    pub(crate) shows_progress: bool,
    pub(crate) shows_pictures: bool,
}

impl ClientFeatures {
    pub(crate) fn new(client: &ClientCapabilities) -> Self {
        let encodings = client.general.as_ref().and_then(|all| all.position_encodings.as_ref());
        let has_utf8 = encodings.is_some_and(|all| all.contains(&PositionEncodingKind::UTF8));
        let workspace = client.workspace.as_ref();
        let edits = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
        let operations = edits.and_then(|edits| edits.resource_operations.as_ref());
        let lenses = workspace.and_then(|workspace| workspace.code_lens.as_ref());
        let completion = client
            .text_document
            .as_ref()
            .and_then(|all| all.completion.as_ref()?.completion_item.as_ref());
        Self {
            expands_snippets: completion.and_then(|item| item.snippet_support) == Some(true),
            unit: if has_utf8 { Unit::Utf8 } else { Unit::Utf16 },
            has_versioned_edits: edits.and_then(|edits| edits.document_changes) == Some(true),
            creates_files: operations
                .is_some_and(|all| all.contains(&ResourceOperationKind::Create)),
            refreshes_lenses: lenses.and_then(|lenses| lenses.refresh_support) == Some(true),
            refreshes_hints: workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support)
                == Some(true),
            pulls_diagnostics: client
                .text_document
                .as_ref()
                .is_some_and(|all| all.diagnostic.is_some()),
            refreshes_diagnostics: workspace
                .and_then(|it| it.diagnostics.as_ref()?.refresh_support)
                == Some(true),
            shows_pictures: client
                .experimental
                .as_ref()
                .and_then(|it| it["commands"].as_array())
                .is_some_and(|all| all.contains(&SHOW_PICTURE.into())),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress)
                == Some(true),
        }
    }

    pub(crate) fn server_capabilities(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        ServerCapabilities {
            position_encoding: Some(match self.unit {
                Unit::Utf8 => PositionEncodingKind::UTF8,
                Unit::Utf16 => PositionEncodingKind::UTF16,
                Unit::Character => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![RUN_LENS.to_owned(), INSERT.to_owned()],
                ..Default::default()
            }),
            diagnostic_provider: Some(DiagnosticServerCapabilities::Options(DiagnosticOptions {
                identifier: Some("tacit".to_owned()),
                inter_file_dependencies: true,
                ..Default::default()
            })),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}
