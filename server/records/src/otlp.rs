//! OpenTelemetry traces in JSON: a row for each server span or, in a file with none, each root span.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;

use crate::json::{Cursor, plain};
use crate::row::{Fields, RowWriter, Visit};
use crate::window::Window;
use crate::{Halt, Sorter};

pub(crate) const TOP_KEYS: [&str; 3] = ["resourceSpans", "resource_spans", "batches"];
/// Exports of other signals, which a collector may write to the same file.
pub(crate) const OTHER_TOP_KEYS: [&str; 4] =
    ["resourceMetrics", "resource_metrics", "resourceLogs", "resource_logs"];
/// What every file has, even if no span is among its first exports.
pub(crate) const COLUMNS: [&str; 5] = ["session", "input", "output", "duration", "time"];
const SCOPE_KEYS: [&str; 3] = ["scopeSpans", "scope_spans", "instrumentationLibrarySpans"];
const STATUS_KEYS: [&str; 4] = [
    "http.response.status_code",
    "http.status_code",
    "rpc.response.status_code",
    "rpc.grpc.status_code",
];
/// No UTF-8 text holds this byte.
const CELL_END: u8 = 0xff;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Span<'a> {
    #[serde(borrow, default, alias = "trace_id")]
    trace_id: Cow<'a, str>,
    #[serde(borrow, alias = "parent_span_id")]
    parent_span_id: Option<&'a RawValue>,
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    kind: Option<&'a RawValue>,
    #[serde(borrow, alias = "start_time_unix_nano")]
    start_time_unix_nano: &'a RawValue,
    #[serde(borrow, alias = "end_time_unix_nano")]
    end_time_unix_nano: Option<&'a RawValue>,
    #[serde(borrow)]
    attributes: Option<Vec<Attribute<'a>>>,
    #[serde(borrow)]
    status: Option<Status<'a>>,
}

#[derive(Deserialize)]
struct Status<'a> {
    #[serde(borrow)]
    code: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow)]
    attributes: Option<Vec<Attribute<'a>>>,
}

#[derive(Deserialize)]
struct Attribute<'a> {
    #[serde(borrow)]
    key: Cow<'a, str>,
    /// One entry, whose key names its type.
    #[serde(borrow)]
    value: Option<BTreeMap<&'a str, &'a RawValue>>,
}

fn pairs<'a>(
    attributes: &'a Option<Vec<Attribute<'a>>>,
) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
    let all = attributes.iter().flatten();
    all.filter_map(|it| Some((&*it.key, plain(it.value.as_ref()?.values().next()?))))
}

struct Reader<'a> {
    fields: &'a mut Fields,
    resource: Vec<(String, String)>,
    /// Exporters write spans as they end, so they are put in the order in which they began.
    spans: Sorter,
    has_server_span: bool,
    /// Whether it only looks for a server span, and stops at the first.
    is_probing: bool,
}

pub(crate) fn has_server_span(window: &mut Window) -> bool {
    let fields = &mut Fields::default();
    let mut reader = Reader { is_probing: true, ..Reader::new(fields) };
    // A fault is reported when the rows are read.
    _ = reader.exports(window);
    reader.has_server_span
}

/// `has_server_span` says that one is known of already, so that no root span stands in.
pub(crate) fn read(
    window: &mut Window,
    fields: &mut Fields,
    has_server_span: bool,
    visit: &mut Visit<'_>,
) -> Result<(), Halt> {
    let mut reader = Reader { has_server_span, ..Reader::new(fields) };
    reader.exports(window)?;
    let mut writer = RowWriter::default();
    reader.spans.drain(|_, record| {
        let (line, cells) = record.split_first_chunk().expect("a record begins with its line");
        visit(writer.row(u64::from_le_bytes(*line), cells.split(|&byte| byte == CELL_END)))
    })?
}

impl<'a> Reader<'a> {
    fn new(fields: &'a mut Fields) -> Self {
        let (resource, spans) = Default::default();
        Self { fields, resource, spans, has_server_span: false, is_probing: false }
    }

    fn exports(&mut self, window: &mut Window) -> Result<(), Halt> {
        let mut cursor = Cursor(window);
        while let Some(byte) = cursor.peek()? {
            if byte == b'[' {
                cursor.array(|cursor| self.export(cursor))?;
            } else {
                self.export(&mut cursor)?;
            }
        }
        Ok(())
    }

    fn export(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Halt> {
        cursor.object(|cursor, key| {
            if TOP_KEYS.contains(&key) {
                cursor.array(|it| self.resource(it))
            } else {
                cursor.skip_value()
            }
        })
    }

    fn resource(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Halt> {
        self.resource.clear();
        let mut has_spans = false;
        cursor.object(|cursor, key| match key {
            "resource" => {
                cursor.value(|text| {
                    if let Some(Resource { attributes }) = serde_json::from_str(text)? {
                        self.resource = pairs(&attributes).map(|(key, it)| (key.into(), it.into())).collect();
                    }
                    Ok(())
                })?;
                let is_wanted = |key: &&String| *key == "session.id" || self.fields.names.contains(key);
                match self.resource.iter().map(|(key, _)| key).filter(|_| has_spans).find(is_wanted) {
                    Some(key) => {
                        let cause = format!("`{key}` comes after the spans that it is for\nWrite `resource` before them, as `jq --sort-keys` does.");
                        Err(Halt::at(cursor.0.line, cause))
                    }
                    None => Ok(()),
                }
            }
            _ if SCOPE_KEYS.contains(&key) => cursor.array(|cursor| {
                has_spans = true;
                cursor.object(|cursor, key| {
                    if key == "spans" {
                        cursor.array(|it| self.span(it))
                    } else {
                        cursor.skip_value()
                    }
                })
            }),
            _ => cursor.skip_value(),
        })
    }

    fn span(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Halt> {
        let mut record = cursor.0.line.to_le_bytes().to_vec();
        let Some(start) = cursor.value(|text| self.fill(&serde_json::from_str(text)?))? else {
            return Ok(());
        };
        if self.is_probing {
            return if self.has_server_span { Err(Halt::Enough) } else { Ok(()) };
        }
        record.extend(self.fields.cells.join(&CELL_END));
        Ok(self.spans.push(start, &record)?)
    }

    /// Gives the span's start, if it is wanted.
    fn fill(&mut self, span: &Span<'_>) -> serde_json::Result<Option<i64>> {
        let is_server =
            matches!(span.kind.map(plain).as_deref(), Some("2" | "2.0" | "SPAN_KIND_SERVER"));
        if is_server && !std::mem::replace(&mut self.has_server_span, true) {
            self.spans = Sorter::default();
        }
        let is_root =
            span.parent_span_id.is_none_or(|id| plain(id).bytes().all(|digit| digit == b'0'));
        if !is_server && (self.has_server_span || !is_root) && !self.fields.is_surveying {
            return Ok(None);
        }
        let nanoseconds = |value: &RawValue| {
            let fault =
                |_| serde_json::Error::custom(format!("{value} is not a time in nanoseconds"));
            plain(value).parse::<i64>().map_err(fault)
        };
        let start = nanoseconds(span.start_time_unix_nano)?;
        let end = span.end_time_unix_nano.map(nanoseconds).transpose()?.filter(|&end| end != 0);
        let inherited = self.resource.iter().map(|(key, value)| (&**key, Cow::from(value)));
        let attributes: Vec<_> = inherited.chain(pairs(&span.attributes)).collect();
        let first_of = |keys: &[&str]| {
            keys.iter()
                .find_map(|wanted| Some(&*attributes.iter().rfind(|(key, _)| key == wanted)?.1))
        };
        let code = span.status.as_ref().and_then(|status| status.code).map(plain);
        let status = match code.as_deref() {
            Some("1" | "1.0" | "STATUS_CODE_OK") => "OK",
            Some("2" | "2.0" | "STATUS_CODE_ERROR") => "ERROR",
            _ => "UNSET",
        };

        self.fields.clear();
        let duration = end.map(|end| format!("{}ns", end.saturating_sub(start)));
        let own = [
            ("session", Some(first_of(&["session.id"]).unwrap_or(&span.trace_id))),
            ("input", Some(&span.name)),
            ("output", Some(first_of(&STATUS_KEYS).unwrap_or(status))),
            ("duration", duration.as_deref()),
            ("time", Some(&format!("{start}ns"))),
            ("user", first_of(&["user.id", "enduser.id"])),
            ("name", Some(&span.name)),
            ("traceId", Some(&span.trace_id)),
            ("status", Some(status)),
        ];
        attributes.iter().for_each(|(key, value)| self.fields.set(key, value));
        for (name, value) in own {
            value.into_iter().for_each(|value| self.fields.set(name, value));
        }
        Ok(Some(start))
    }
}
