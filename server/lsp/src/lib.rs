//! The language server: documents, scheduling, and conversion to and from protocol types.
//!
//! Handlers only pass messages on, in the order in which they came, to one analysis thread that
//! owns the documents and the engine. This crate knows no notation.

mod actions;
mod backend;
mod capabilities;
mod documents;
mod features;
mod framing;
mod lifetime;
mod outbox;
mod publish;
mod repair;
mod requests;
mod session;
mod to_proto;
mod watcher;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tacit_engine::Plugin;
use tower_lsp_server::{LspService, Server};

use crate::backend::Backend;
use crate::framing::Output;

/// Requests that wait for a job each hold a place, and edits must never queue behind them.
const MAX_CONCURRENT_MESSAGES: usize = 1 << 16;

/// Serves one editor on standard input and output, until it says `exit` or goes away.
pub fn serve(plugins: &'static [&'static dyn Plugin]) -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let was_shut_down = Arc::<AtomicBool>::default();
    let (output, writer) = Output::start();
    runtime.block_on(async {
        let (service, socket) = LspService::build(|client| {
            Backend::new(plugins, client, output.clone(), was_shut_down.clone())
        })
        .custom_method("tacit/suggestions", Backend::suggestions)
        .custom_method(features::picture::METHOD, Backend::picture)
        .finish();
        let [(incoming, to_server), (outgoing, from_server)] =
            [(); 2].map(|()| tokio::io::duplex(framing::PIPE_BYTES));
        let has_spoken = Arc::<tokio::sync::Notify>::default();
        let input = framing::forward_input(tokio::io::stdin(), to_server, has_spoken.clone());
        let was_shut_down = was_shut_down.clone();
        tokio::spawn(async move {
            input.await.ok();
            tokio::time::sleep(lifetime::GRACE).await;
            std::process::exit((!was_shut_down.load(Ordering::Relaxed)).into());
        });

        let server =
            Server::new(incoming, from_server, socket).concurrency_level(MAX_CONCURRENT_MESSAGES);
        tokio::join!(server.serve(service), output.forward(outgoing, has_spoken));
    });
    writer.join().ok();
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    Ok(if was_shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
