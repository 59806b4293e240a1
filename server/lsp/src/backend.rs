//! The protocol's handlers.
//!
//! They run concurrently, so each queues its event before its first `await`. That keeps edits in
//! order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tacit_engine::Plugin;
use tacit_engine::jobs::Jobs;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::capabilities::{ClientFeatures, INSERT, RUN_LENS};
use crate::documents::path_of;
use crate::features::{self, Subject, picture};
use crate::framing::Output;
use crate::lifetime;
use crate::outbox::Outbox;
use crate::requests::{Reply, Request, Timing};
use crate::session::{self, Event};

pub(crate) struct Backend {
    plugins: &'static [&'static dyn Plugin],
    client: Client,
    output: Output,
    events: OnceLock<Sender<Event>>,
    features: OnceLock<ClientFeatures>,
    registrations: OnceLock<Vec<Registration>>,
    was_shut_down: Arc<AtomicBool>,
}

impl Backend {
    pub(crate) fn new(
        plugins: &'static [&'static dyn Plugin],
        client: Client,
        output: Output,
        was_shut_down: Arc<AtomicBool>,
    ) -> Self {
        Self {
            plugins,
            client,
            output,
            events: OnceLock::new(),
            features: OnceLock::new(),
            registrations: OnceLock::new(),
            was_shut_down,
        }
    }

    fn queue(&self, event: Event) {
        if let Some(events) = self.events.get() {
            events.send(event).ok();
        }
    }

    fn add_folders(&self, uris: impl Iterator<Item = Uri>) {
        for folder in uris.filter_map(|uri| path_of(&uri)) {
            self.queue(Event::FolderAdded(folder));
        }
    }

    async fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.queue(Event::Asked(Box::new(request(reply))));
        answer.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    pub(crate) async fn picture(
        &self,
        params: picture::Params,
    ) -> Result<Option<picture::Response>> {
        picture::lay_out(self.ask(|reply| picture::request(params, reply)).await?).await
    }

    async fn about<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        answer: impl Fn(Subject<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_jobs(document.uri, Timing::AtOnce, move |subject, _| answer(subject)).await
    }

    async fn with_jobs<T: Send + 'static>(
        &self,
        uri: Uri,
        timing: Timing,
        answer: impl FnMut(Subject<'_>, &mut Jobs) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.ask(|reply| Request::plain(uri, timing, answer, reply)).await
    }

    pub(crate) async fn suggestions(&self, params: CodeLensParams) -> Result<Option<Value>> {
        self.with_jobs(params.text_document.uri, Timing::AfterJobs, features::suggestions).await
    }

    async fn at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        answer: impl Fn(Subject<'_>, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.about(text_document, move |subject| answer(subject, position)).await
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = *self.features.get_or_init(|| ClientFeatures::new(&params.capabilities));
        let outbox = Outbox::new(self.client.clone(), self.output.clone(), features);
        let events = session::start(self.plugins, features, outbox);
        self.events.set(events.map_err(|_| Error::internal_error())?).ok();

        params.process_id.into_iter().for_each(lifetime::follow_editor);
        self.registrations.set(features::registrations(self.plugins, &params.capabilities)).ok();

        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let root = params.root_uri;
        match params.workspace_folders {
            Some(folders) => self.add_folders(folders.into_iter().map(|folder| folder.uri)),
            None => self.add_folders(root.into_iter()),
        }
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: features::with_static_offers(
                features.server_capabilities(),
                &params.capabilities,
            ),
            server_info: Some(ServerInfo { name: "tacit".to_owned(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if let Some(registrations) = self.registrations.get().filter(|all| !all.is_empty()) {
            self.client.register_capability(registrations.clone()).await.ok();
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.queue(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.queue(Event::Changed(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.queue(Event::Closed(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| path_of(&change.uri));
        self.queue(Event::DiskChanged(paths.collect()));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.add_folders(params.event.added.into_iter().map(|folder| folder.uri));
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.ask(|reply| Request::actions(params, reply)).await.map(Some)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask(|reply| Request::lenses(params.text_document.uri, reply)).await.map(Some)
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.at(params.text_document_position_params, features::definitions).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.at(params.text_document_position, move |it, at| {
            features::references(it, at, params.context)
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, features::highlights).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.at(params, features::renamable).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.at(params.text_document_position, move |it, at| {
            features::rename(it, at, &params.new_name)
        })
        .await?
        .transpose()
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.at(params.text_document_position, features::completions).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        self.with_jobs(text_document.uri, Timing::AtOnce, move |it, jobs| {
            features::hover(it, position, jobs)
        })
        .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.with_jobs(params.text_document.uri, Timing::AfterJobs, move |it, jobs| {
            features::hints(it, params.range, jobs)
        })
        .await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        let (reply, answer) = oneshot::channel();
        self.queue(Event::AskedOfProject(Box::new(move |converter| {
            _ = reply.send(features::search(converter, &params.query))
        })));
        answer.await.map_err(|_| Error::internal_error())
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReportResult> {
        let (uri, client) = (params.text_document.uri, self.features.get());
        if client.is_some_and(|it| it.pulls_diagnostics) {
            self.queue(Event::Pulled(uri.clone()));
        }
        let timing = if client.is_some_and(|it| it.refreshes_diagnostics) {
            Timing::AtOnce
        } else {
            Timing::AfterJobs
        };
        let none = || DocumentDiagnosticReport::Full(Default::default()).into();
        Ok(self.with_jobs(uri, timing, features::diagnostics).await?.unwrap_or_else(none))
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.about(params.text_document, features::outline).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.about(params.text_document, features::links).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.about(params.text_document, features::folds).await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.about(params.text_document, move |it| features::selections(it, &params.positions))
            .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.about(params.text_document, features::tokens).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.about(params.text_document, features::formatting).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let arguments = Value::from(params.arguments);
        let invalid = |error: serde_json::Error| Error::invalid_params(error.to_string());
        let edit = match &*params.command {
            RUN_LENS => {
                let (uri, title) = serde_json::from_value(arguments).map_err(invalid)?;
                self.ask(|reply| Request::lens_edit(uri, title, reply)).await?
            }
            INSERT => {
                let (uri, about, statement): (_, String, String) =
                    serde_json::from_value(arguments).map_err(invalid)?;
                self.with_jobs(uri, Timing::AfterJobs, move |it, jobs| {
                    features::insertion(it, &about, &statement, jobs)
                })
                .await?
            }
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        match edit {
            Some(edit) => drop(self.client.apply_edit(edit).await?),
            None => {
                let message = "The file has changed since that was suggested. Try again.";
                self.client.show_message(MessageType::INFO, message).await;
            }
        }
        Ok(None)
    }
}
