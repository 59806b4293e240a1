//! Drops malformed messages, because the transport library stops reading at the first one.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tower_lsp_server::jsonrpc::{Request, Response};

const PIPE_BYTES: usize = 1 << 16;

pub(crate) fn well_formed_messages(
    input: impl AsyncRead + Send + Unpin + 'static,
) -> impl AsyncRead {
    let (reader, writer) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(forward(BufReader::with_capacity(PIPE_BYTES, input), writer));
    reader
}

async fn forward(
    mut input: BufReader<impl AsyncRead + Unpin>,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(length) = content_length(&mut input).await? {
        let mut body = Vec::new();
        (&mut input).take(length).read_to_end(&mut body).await?;
        let body = String::from_utf8_lossy(&body);
        match serde_json::from_str::<Request>(&body) {
            Err(error) if serde_json::from_str::<Response>(&body).is_err() => {
                eprintln!("tacit: ignored a malformed message: {error}");
            }
            _ => {
                let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
                output.write_all(message.as_bytes()).await?;
            }
        }
    }
    Ok(())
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
