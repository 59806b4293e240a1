//! What the server tells the client unasked. The analysis thread never waits for any of it.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tacit_engine::jobs::{Progress, Running};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::timeout;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{ProgressToken, Uri};

use crate::capabilities::ClientFeatures;
use crate::framing::Output;
use crate::to_proto::WireDiagnostic;

/// How often progress is reported. A job that is done sooner is never mentioned.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

type ShownJob = Option<(String, Arc<Progress>)>;

#[derive(Serialize)]
struct Notification<Params> {
    jsonrpc: &'static str,
    method: &'static str,
    params: Params,
}

#[derive(Serialize)]
struct Published<'a> {
    uri: &'a Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    diagnostics: Vec<WireDiagnostic<'a>>,
}

pub(crate) struct Outbox {
    client: Client,
    features: ClientFeatures,
    runtime: Handle,
    output: Output,
    job: watch::Sender<ShownJob>,
    stale_hints: watch::Sender<()>,
}

impl Outbox {
    pub(crate) fn new(client: Client, output: Output, features: ClientFeatures) -> Self {
        let (job, jobs) = watch::channel(None);
        if features.shows_progress {
            tokio::spawn(report_progress(client.clone(), jobs));
        }
        let (stale_hints, changes) = watch::channel(());
        if features.refreshes_hints {
            tokio::spawn(refresh_hints(client.clone(), changes));
        }
        Self { client, output, features, runtime: Handle::current(), job, stale_hints }
    }

    /// Goes past the transport library, which would first copy it all into a tree of values.
    pub(crate) fn publish(
        &self,
        uri: &Uri,
        version: Option<i32>,
        diagnostics: Vec<WireDiagnostic<'_>>,
    ) {
        let method = "textDocument/publishDiagnostics";
        let notification = Notification {
            jsonrpc: "2.0",
            method,
            params: Published { uri, version, diagnostics },
        };
        if let Ok(body) = serde_json::to_vec(&notification) {
            self.output.send(body);
        }
    }

    pub(crate) fn refresh_lenses(&self) {
        if self.features.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub(crate) fn refresh_diagnostics(&self) {
        if self.features.refreshes_diagnostics {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.workspace_diagnostic_refresh().await });
        }
    }

    /// Hints may rest on other files. A run of calls makes one request, once it has ended.
    pub(crate) fn refresh_hints(&self) {
        self.stale_hints.send_replace(());
    }

    pub(crate) fn show_progress(&self, running: Option<&Running>) {
        self.job.send_if_modified(|shown| {
            let old = shown.as_ref().map(|(_, progress)| Arc::as_ptr(progress));
            *shown = running.map(|running| (running.title.clone(), running.progress.clone()));
            old != running.map(|running| Arc::as_ptr(&running.progress))
        });
    }
}

async fn refresh_hints(client: Client, mut changes: watch::Receiver<()>) {
    while changes.changed().await.is_ok() {
        while let Ok(Ok(())) = timeout(PROGRESS_INTERVAL, changes.changed()).await {}
        client.inlay_hint_refresh().await.ok();
    }
}

async fn report_progress(client: Client, mut jobs: watch::Receiver<ShownJob>) -> Option<()> {
    for number in 0_u64.. {
        let (title, progress) = jobs.wait_for(Option::is_some).await.ok()?.clone()?;
        if timeout(PROGRESS_INTERVAL, jobs.changed()).await.is_ok() {
            continue;
        }
        let token = ProgressToken::String(format!("tacit/job/{number}"));
        client.create_work_done_progress(token.clone()).await.ok()?;
        let shown = client.progress(token, title).with_percentage(progress.percent()).begin().await;
        while timeout(PROGRESS_INTERVAL, jobs.changed()).await.is_err() {
            shown.report(progress.percent()).await;
        }
        shown.finish().await;
    }
    None
}
