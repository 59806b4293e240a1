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
    let text = String::from_utf8_lossy(body);
    let mut message: Value = serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_halves(&text)))?;
    Request::deserialize(&message)
        .map(drop)
        .or_else(|error| Response::deserialize(&message).map(drop).or(Err(error)))?;
    if message["method"] == "shutdown" {
        message["params"] = Value::Null;
    }
    escape_uris(&mut message);
    Ok(message)
}

/// JavaScript can hold half of a surrogate pair, and Rust cannot. What takes its place is as wide.
fn without_lone_halves(json: &str) -> String {
    let half = |text: &str| {
        u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok().map(|it| it & 0xfc00)
    };
    let (mut mended, mut at) = (json.to_owned(), 0);
    while let Some(gap) = json.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += gap;
        match half(&json[at..]) {
            Some(0xd800) if half(&json[at + 6..]) == Some(0xdc00) => at += 6,
            Some(0xd800 | 0xdc00) => mended.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    mended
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
