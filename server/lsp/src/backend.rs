//! The protocol's handlers.
//!
//! They run concurrently, so each queues its event before its first `await`. That keeps edits in
//! order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tacit_engine::Plugin;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::capabilities::{ClientFeatures, RUN_LENS};
use crate::documents::path_of;
use crate::framing::Output;
use crate::outbox::Outbox;
use crate::requests::{Reply, Request};
use crate::session::{self, Event};

pub(crate) struct Backend {
    plugins: &'static [&'static dyn Plugin],
    client: Client,
    output: Output,
    events: OnceLock<Sender<Event>>,
    was_shut_down: Arc<AtomicBool>,
}

impl Backend {
    pub(crate) fn new(
        plugins: &'static [&'static dyn Plugin],
        client: Client,
        output: Output,
        was_shut_down: Arc<AtomicBool>,
    ) -> Self {
        Self { plugins, client, output, events: OnceLock::new(), was_shut_down }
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
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = ClientFeatures::new(&params.capabilities);
        let outbox = Outbox::new(self.client.clone(), self.output.clone(), features);
        let events = session::start(self.plugins, features, outbox);
        self.events.set(events.map_err(|_| Error::internal_error())?).ok();

        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let root = params.root_uri;
        match params.workspace_folders {
            Some(folders) => self.add_folders(folders.into_iter().map(|folder| folder.uri)),
            None => self.add_folders(root.into_iter()),
        }
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: features.server_capabilities(),
            server_info: Some(ServerInfo { name: "tacit".to_owned(), version }),
            ..Default::default()
        })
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

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let arguments = serde_json::from_value::<(Uri, String)>(params.arguments.into()).ok();
        let (uri, title) = arguments.filter(|_| params.command == RUN_LENS).ok_or_else(|| {
            Error::invalid_params(format!("expected `{RUN_LENS}` with a URI and a title"))
        })?;
        match self.ask(|reply| Request::lens_edit(uri, title, reply)).await? {
            Some(edit) => drop(self.client.apply_edit(edit).await?),
            None => {
                let message = "The file has changed since that was suggested. Try again.";
                self.client.show_message(MessageType::INFO, message).await;
            }
        }
        Ok(None)
    }
}
