//! Whole messages on standard input and output, on the way to and from the transport library.
//!
//! The library shares the output with diagnostics that are already serialised.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use tacit_engine::command;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Notify;

use crate::repair::repaired;

pub(crate) const PIPE_BYTES: usize = 1 << 16;

fn header(body: &[u8]) -> String {
    format!("Content-Length: {}\r\n\r\n", body.len())
}

/// Takes the bodies of messages. `None` ends the output.
#[derive(Clone)]
pub(crate) struct Output(mpsc::Sender<Option<Vec<u8>>>);

impl Output {
    /// A thread of its own writes, so that a client that is slow to read holds up nothing.
    pub(crate) fn start() -> (Self, JoinHandle<io::Result<()>>) {
        let (sender, bodies) = mpsc::channel::<Option<Vec<u8>>>();
        let write = move || {
            let mut stdout = io::stdout().lock();
            bodies.into_iter().map_while(|body| body).try_for_each(|body| {
                stdout.write_all(header(&body).as_bytes())?;
                stdout.write_all(&body)?;
                stdout.flush()
            })
        };
        (Self(sender), std::thread::spawn(write))
    }

    pub(crate) fn send(&self, body: Vec<u8>) {
        self.0.send(Some(body)).ok();
    }

    /// Sends on what the library writes, and ends the output when that ends.
    pub(crate) async fn forward(self, messages: impl AsyncRead + Unpin, has_spoken: Arc<Notify>) {
        let mut messages = BufReader::new(messages);
        while let Ok(Some(body)) = next_body(&mut messages).await {
            self.send(body);
            has_spoken.notify_waiters();
        }
        self.0.send(None).ok();
    }
}

pub(crate) async fn forward_input(
    input: impl AsyncRead + Unpin,
    mut library: impl AsyncWrite + Unpin,
    has_spoken: Arc<Notify>,
) -> io::Result<()> {
    let mut input = BufReader::with_capacity(PIPE_BYTES, input);
    while let Some(body) = next_body(&mut input).await? {
        let report =
            |error: &_| command::note(format!("tacit: ignored a malformed message: {error}"));
        let Ok(message) = repaired(&body).inspect_err(report) else { continue };
        let (body, answered) = (message.to_string(), has_spoken.notified());
        library.write_all((header(body.as_bytes()) + &body).as_bytes()).await?;
        // The library drops whatever comes before its answer to this.
        if message["method"] == "initialize"
            && (message["id"].is_i64() || message["id"].is_string())
        {
            answered.await;
        }
    }
    Ok(())
}

async fn next_body(input: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Option<Vec<u8>>> {
    let Some(length) = content_length(input).await? else { return Ok(None) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).await?;
    Ok(Some(body))
}

/// Reads past the next headers that give a length. `None` at the end of the input.
async fn content_length(input: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Option<u64>> {
    let (mut length, mut line) = (None, Vec::new());
    while input.read_until(b'\n', &mut line).await? > 0 {
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if header.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
        line.clear();
    }
    Ok(None)
}
