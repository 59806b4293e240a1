//! A small editor that speaks the protocol over the server's standard streams.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only so that a hang fails a test. Nothing is timed against it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    messages: Receiver<Vec<u8>>,
    next_id: u64,
    is_utf8: bool,
    /// The text and version of each open document.
    documents: HashMap<String, (String, i64)>,
    /// The latest `publishDiagnostics` for each document.
    published: HashMap<String, Value>,
    /// The server's other notifications and requests.
    pub received: Vec<Value>,
}

fn read_message(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length:")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    Read::read_exact(output, &mut body).ok()?;
    Some(body)
}

impl Client {
    /// With no root folder and no capabilities.
    pub fn new() -> Self {
        Self::initialized_with(json!({ "rootUri": null, "capabilities": {} }))
    }

    pub fn initialized_with(params: Value) -> Self {
        let mut client = Self::uninitialized();
        client.is_utf8 =
            client.request("initialize", params)["capabilities"]["positionEncoding"] == "utf-8";
        client.notify("initialized", json!({}));
        client
    }

    pub fn uninitialized() -> Self {
        Self::of(Command::new(super::TACIT).args(["lsp", "--stdio"]))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        let (documents, published, received) = Default::default();
        Self { server, messages, next_id: 0, is_utf8: false, documents, published, received }
    }

    pub fn send_raw(&mut self, body: &[u8]) {
        let message = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&message).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_raw(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.send(json!({ "id": self.next_id, "method": method, "params": params }));
        self.next_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        let is_it = |message: &Value| message["id"] == id && message["method"].is_null();
        self.wait_until(|client| client.received.iter().any(is_it));
        self.received.remove(self.received.iter().position(is_it).unwrap())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    /// The clock stops when the answer has come, before it is parsed.
    pub fn timed_request(&mut self, method: &str, params: Value) -> (Value, Duration) {
        let (start, id) = (Instant::now(), self.ask(method, params));
        loop {
            let (body, time) = (self.next_body(), start.elapsed());
            self.handle(&body);
            if self.received.last().is_some_and(|it| it["id"] == id && it["method"].is_null()) {
                return (self.response(id)["result"].take(), time);
            }
        }
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            let body = self.next_body();
            self.handle(&body);
        }
    }

    /// The next message, unread, so that a benchmark can stop its clock first.
    pub fn next_body(&mut self) -> Vec<u8> {
        let body = self.messages.recv_timeout(PATIENCE);
        body.unwrap_or_else(|error| panic!("{error}; last published: {:?}", self.published))
    }

    pub fn handle(&mut self, body: &[u8]) {
        let mut message: Value = serde_json::from_slice(body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = message["params"].take();
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params);
            return;
        }
        if message["method"] == "workspace/applyEdit" {
            self.apply(&message["params"]["edit"]);
            self.send(json!({ "id": message["id"], "result": { "applied": true } }));
        } else if !message["method"].is_null() && !message["id"].is_null() {
            self.send(json!({ "id": message["id"], "result": null }));
        }
        self.received.push(message);
    }

    pub fn open(&mut self, uri: &str, language: &str, text: &str) {
        self.documents.insert(uri.to_owned(), (text.to_owned(), 1));
        self.published.remove(uri);
        let document = json!({ "uri": uri, "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn text(&self, uri: &str) -> &str {
        &self.documents[uri].0
    }

    fn width(&self, text: &str) -> usize {
        if self.is_utf8 { text.len() } else { text.encode_utf16().count() }
    }

    pub fn position(&self, uri: &str, offset: usize) -> Value {
        let before = &self.text(uri)[..offset];
        let line = before.rsplit('\n').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": self.width(line) })
    }

    /// The bytes that a range of the protocol covers.
    pub fn bytes(&self, uri: &str, range: &Value) -> Range<usize> {
        let offset = |position: &Value| {
            let [line, column] =
                ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
            let start: usize = self.text(uri).split_inclusive('\n').take(line).map(str::len).sum();
            let rest = &self.text(uri)[start..];
            start
                + (0..=rest.len())
                    .find(|&end| rest.get(..end).is_some_and(|it| self.width(it) == column))
                    .unwrap()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// Edits the client's own copy, and returns the notification that would tell the server.
    pub fn prepare_edit(&mut self, uri: &str, bytes: Range<usize>, new: &str) -> Value {
        let range = json!({ "start": self.position(uri, bytes.start), "end": self.position(uri, bytes.end) });
        let (text, version) = self.documents.get_mut(uri).unwrap();
        text.replace_range(bytes, new);
        *version += 1;
        json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "range": range, "text": new }] })
    }

    pub fn edit(&mut self, uri: &str, bytes: Range<usize>, new: &str) {
        let params = self.prepare_edit(uri, bytes, new);
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, uri: &str, old: &str, new: &str) {
        let start = self.text(uri).find(old).unwrap();
        self.edit(uri, start..start + old.len(), new);
    }

    pub fn apply(&mut self, workspace_edit: &Value) {
        for (uri, edits) in workspace_edit["changes"].as_object().unwrap() {
            let edits = edits.as_array().unwrap().iter();
            let mut edits: Vec<_> =
                edits.map(|edit| (self.bytes(uri, &edit["range"]), &edit["newText"])).collect();
            edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
            edits.into_iter().for_each(|(bytes, new)| self.edit(uri, bytes, new.as_str().unwrap()));
        }
    }

    /// Whether diagnostics have come for the document as it is now.
    pub fn is_checked(&self, uri: &str) -> bool {
        let version = self.documents.get(uri).map(|(_, version)| *version);
        self.published
            .get(uri)
            .is_some_and(|params| version.is_none() || params["version"].as_i64() == version)
    }

    fn latest(&self, uri: &str) -> &[Value] {
        self.published[uri]["diagnostics"].as_array().unwrap()
    }

    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.wait_until(|client| client.is_checked(uri));
        self.latest(uri).to_vec()
    }

    /// Waits until a document's diagnostics have just these codes.
    pub fn expect_codes(&mut self, uri: &str, codes: &[&str]) -> Vec<Value> {
        self.expect(uri, &Vec::from_iter(codes.iter().map(|&code| code.into())), |it| {
            it["code"].clone()
        })
    }

    /// Waits until the gist of a document's diagnostics is as expected.
    pub fn expect(
        &mut self,
        uri: &str,
        expected: &[Value],
        gist: fn(&Value) -> Value,
    ) -> Vec<Value> {
        loop {
            let found =
                self.is_checked(uri).then(|| Vec::from_iter(self.latest(uri).iter().map(gist)));
            if found.as_deref() == Some(expected) {
                return self.latest(uri).to_vec();
            }
            let body = self.messages.recv_timeout(PATIENCE);
            self.handle(&body.unwrap_or_else(|error| {
                panic!("{error}: {uri} has {}, not {}", json!(found), json!(expected))
            }));
        }
    }

    /// Waits for the server to end.
    pub fn exit_code(&mut self) -> i32 {
        let end =
            std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected));
        self.server.wait().unwrap().code().unwrap()
    }

    pub fn actions(&mut self, uri: &str, marker: &str, only: Option<&str>) -> Vec<Value> {
        let at = self.position(uri, self.text(uri).find(marker).unwrap());
        let context = json!({ "diagnostics": [], "only": only.map(|kind| [kind]) });
        let params = json!({ "textDocument": { "uri": uri }, "range": { "start": at, "end": at }, "context": context });
        serde_json::from_value(self.request("textDocument/codeAction", params)).unwrap()
    }

    /// The command of each lens.
    pub fn lenses(&mut self, uri: &str) -> Vec<Value> {
        let lenses =
            self.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
        lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone()).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
