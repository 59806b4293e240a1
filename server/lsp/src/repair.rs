//! Makes incoming messages fit for the transport library. It stops reading at a malformed one, and
//! ignores some that real clients send.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Request, Response};

/// What a URI may not hold, though some clients leave it in paths.
const NOT_IN_URIS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'[').add(b']').add(b'^').add(b'|').add(b'{').add(b'}').add(b'`');

pub(crate) fn repaired(body: &[u8]) -> serde_json::Result<Value> {
    let mut message: Value = serde_json::from_str(&String::from_utf8_lossy(body))?;
    Request::deserialize(&message)
        .map(drop)
        .or_else(|error| Response::deserialize(&message).map(drop).or(Err(error)))?;
    if message["method"] == "shutdown" {
        message["params"] = Value::Null;
    }
    escape_uris(&mut message);
    Ok(message)
}

fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(escape_uris),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(uri) if key == "uri" || key == "rootUri" => {
                        *uri = utf8_percent_encode(uri, NOT_IN_URIS).to_string();
                    }
                    _ => escape_uris(field),
                }
            }
        }
        _ => {}
    }
}
