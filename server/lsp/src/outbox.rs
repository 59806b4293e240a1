//! What the server tells the client unasked. The analysis thread never waits for any of it.

use std::sync::Arc;
use std::time::Duration;

use tacit_engine::jobs::{Progress, Running};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{ProgressToken, PublishDiagnosticsParams};

use crate::capabilities::ClientFeatures;

/// How often progress is reported. A job that is done sooner is never mentioned.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

type ShownJob = Option<(String, Arc<Progress>)>;

pub(crate) struct Outbox {
    client: Client,
    features: ClientFeatures,
    runtime: Handle,
    diagnostics: mpsc::UnboundedSender<PublishDiagnosticsParams>,
    job: watch::Sender<ShownJob>,
}

impl Outbox {
    pub(crate) fn new(client: Client, features: ClientFeatures) -> Self {
        let (diagnostics, queue) = mpsc::unbounded_channel();
        tokio::spawn(publish_in_order(client.clone(), queue));
        let (job, jobs) = watch::channel(None);
        if features.shows_progress {
            tokio::spawn(report_progress(client.clone(), jobs));
        }
        Self { client, features, runtime: Handle::current(), diagnostics, job }
    }

    pub(crate) fn publish(&self, params: PublishDiagnosticsParams) {
        self.diagnostics.send(params).ok();
    }

    pub(crate) fn refresh_lenses(&self) {
        if self.features.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub(crate) fn show_progress(&self, running: Option<&Running>) {
        self.job.send_if_modified(|shown| {
            let old = shown.as_ref().map(|(_, progress)| Arc::as_ptr(progress));
            *shown = running.map(|running| (running.title.clone(), running.progress.clone()));
            old != running.map(|running| Arc::as_ptr(&running.progress))
        });
    }
}

async fn publish_in_order(
    client: Client,
    mut queue: mpsc::UnboundedReceiver<PublishDiagnosticsParams>,
) {
    while let Some(params) = queue.recv().await {
        client.publish_diagnostics(params.uri, params.diagnostics, params.version).await;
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
