//! Any bytes as what an editor sends.

use serde_json::Value;
use tokio::sync::Notify;
use tower_lsp_server::jsonrpc::{Request, Response};

use crate::framing::forward_input;

/// What reaches the transport library. Panics unless that can read it all, since it stops at a fault.
pub(crate) fn passed_on(bytes: &[u8]) -> Vec<Value> {
    let (mut passed, has_spoken) = (Vec::new(), std::sync::Arc::<Notify>::default());
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    let server = has_spoken.clone();
    runtime.spawn(async move {
        loop {
            server.notify_waiters();
            tokio::task::yield_now().await;
        }
    });
    runtime.block_on(forward_input(bytes, &mut passed, has_spoken)).expect("memory cannot fail");

    let (mut rest, mut messages) = (str::from_utf8(&passed).expect("UTF-8"), Vec::new());
    while let Some(header) = rest.strip_prefix("Content-Length: ") {
        let (length, after) = header.split_once("\r\n\r\n").expect("an end to the header");
        let body;
        (body, rest) = after.split_at(length.parse().expect("a length"));
        assert!(
            serde_json::from_str::<Request>(body).is_ok()
                || serde_json::from_str::<Response>(body).is_ok(),
            "{body}"
        );
        messages.push(serde_json::from_str(body).expect("JSON"));
    }
    assert_eq!(rest, "");
    messages
}

#[test]
fn all_of_the_seed_is_passed_on() {
    let messages = passed_on(include_bytes!("seeds/editor.lsp"));
    assert_eq!(messages.len(), 5);
    assert_eq!(messages[1]["params"]["textDocument"]["uri"], "file:///a%20%5Bb%5D.tfsm");
}
