//! JSON objects as rows: one to a line, or laid out in any way, perhaps in an array.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Halt;
use crate::row::{Fields, RowWriter, Visit};
use crate::window::Window;

/// Objects below this depth lend no columns.
const MAX_DEPTH: usize = 16;

pub(crate) fn read(
    window: &mut Window,
    fields: &mut Fields,
    visit: &mut Visit<'_>,
) -> Result<(), Halt> {
    let (mut cursor, mut writer, mut path) = (Cursor(window), RowWriter::default(), String::new());
    let mut is_in_array = false;
    while let Some(byte) = cursor.peek()? {
        match (byte, is_in_array) {
            (b'[', false) | (b']', true) => is_in_array = !is_in_array,
            (b',', _) => {}
            (b'{', _) => {
                let line = cursor.0.line;
                cursor.value(|text| {
                    fields.clear();
                    path.clear();
                    flatten(text, Members { fields, path: &mut path, depth: 0 })
                })?;
                visit(fields.row(line, &mut writer))?;
                continue;
            }
            _ => return Err(Halt::at(cursor.0.line, "expected a JSON object")),
        }
        cursor.0.advance(1, 0);
    }
    if is_in_array { Err(cursor.cut_short()) } else { Ok(()) }
}

fn flatten(text: &str, members: Members<'_>) -> serde_json::Result<()> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.deserialize_map(members)?;
    deserializer.end()
}

/// A string without its quotes, nothing for `null`, and anything else as it is written.
pub(crate) fn plain(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        text if !text.starts_with('"') => text.into(),
        text if !text.bytes().any(|byte| byte == b'\\') => text[1..text.len() - 1].into(),
        text => serde_json::from_str::<String>(text).map_or(text.into(), Cow::Owned),
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Hands the members of an object to `fields`, under dotted paths.
struct Members<'a> {
    fields: &'a mut Fields,
    path: &'a mut String,
    depth: usize,
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { fields, path, depth } = self;
        let prefix = path.len();
        while let Some(Key(key)) = map.next_key()? {
            path.truncate(prefix);
            path.push_str(&key);
            let value: &RawValue = map.next_value()?;
            if !value.get().starts_with('{') {
                fields
                    .find(path)
                    .into_iter()
                    .for_each(|column| fields.set_at(column, &plain(value)));
            } else if depth < MAX_DEPTH && fields.wants_below(path) {
                path.push('.');
                flatten(value.get(), Members { fields, path, depth: depth + 1 })
                    .map_err(serde::de::Error::custom)?;
            }
        }
        Ok(())
    }
}

/// Walks the outer levels of JSON, so that only the values inside need to fit in memory.
pub(crate) struct Cursor<'a>(pub(crate) &'a mut Window);

impl Cursor<'_> {
    fn cut_short(&self) -> Halt {
        Halt::at(self.0.line, "the JSON ends too soon; the file may be cut short")
    }

    /// The next byte that is not white space.
    pub(crate) fn peek(&mut self) -> Result<Option<u8>, Halt> {
        loop {
            let view = self.0.view();
            match *view {
                [next @ b'!'..=b'~', ..] => return Ok(Some(next)),
                [b'\n', b'{', ..] => {
                    self.0.advance(1, 1);
                    continue;
                }
                _ => {}
            }
            let rest = view.trim_ascii_start();
            let next = rest.first().copied();
            self.0.skip(view.len() - rest.len());
            if next.is_some() || !self.0.extend()? {
                return Ok(next);
            }
        }
    }

    fn eat(&mut self, wanted: u8) -> Result<bool, Halt> {
        let is_there = self.peek()?.ok_or_else(|| self.cut_short())? == wanted;
        self.0.advance(usize::from(is_there), 0);
        Ok(is_there)
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Halt> {
        let cause = || format!("this is not valid JSON here: expected `{}`", char::from(wanted));
        if self.eat(wanted)? { Ok(()) } else { Err(Halt::at(self.0.line, cause())) }
    }

    /// Passes over the next value. `parse` may first be tried on text that is no value.
    pub(crate) fn value<T>(
        &mut self,
        mut parse: impl FnMut(&str) -> serde_json::Result<T>,
    ) -> Result<T, Halt> {
        self.peek()?;
        // Most objects are a short line of their own, and then one pass is enough.
        let view = self.0.view();
        if let Some(end) = memchr::memchr2(b'\n', b'\r', &view[..view.len().min(4096)])
            && view[..end].ends_with(b"}")
            && let Some(value) = str::from_utf8(&view[..end]).ok().and_then(|text| parse(text).ok())
        {
            self.0.advance(end, 0);
            return Ok(value);
        }
        let length = self.measure()?;
        let text = str::from_utf8(&self.0.view()[..length]);
        let text =
            text.map_err(|_| Halt::at(self.0.line, "this is not UTF-8; save the file as UTF-8"))?;
        let value = parse(text).map_err(|error| self.invalid(&error))?;
        self.0.skip(length);
        Ok(value)
    }

    fn measure(&mut self) -> Result<usize, Halt> {
        loop {
            let mut values =
                serde_json::Deserializer::from_slice(self.0.view()).into_iter::<IgnoredAny>();
            let (first, length) = (values.next(), values.byte_offset());
            match first {
                // A number may go on beyond the window.
                Some(Ok(_)) if length < self.0.view().len() => return Ok(length),
                Some(Err(error)) if !error.is_eof() && !self.breaks_off() => {
                    return Err(self.invalid(&error));
                }
                _ if self.0.extend()? => {}
                _ => return Err(self.cut_short()),
            }
        }
    }

    /// Whether the value's only fault is the line break that ends what is in view.
    fn breaks_off(&self) -> bool {
        let value = serde_json::from_slice::<IgnoredAny>(self.0.view().trim_ascii_end());
        value.is_err_and(|error| error.is_eof())
    }

    fn invalid(&self, error: &serde_json::Error) -> Halt {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = if cause.starts_with("control character") {
            "a string has a line break or a control character in it; the record may be cut short"
        } else {
            cause
        };
        Halt::at(self.0.line, format!("this record is not valid JSON: {cause}"))
    }

    pub(crate) fn skip_value(&mut self) -> Result<(), Halt> {
        self.peek()?;
        self.measure().map(|length| self.0.skip(length))
    }

    fn list(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        if self.peek()? == Some(b'n') {
            return self.skip_value();
        }
        self.expect(open)?;
        let mut is_first = true;
        while !self.eat(close)? {
            if !std::mem::take(&mut is_first) {
                self.expect(b',')?;
            }
            self.peek()?;
            item(self)?;
        }
        Ok(())
    }

    /// `item` must pass over one value. `null` counts as empty.
    pub(crate) fn array(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.list(*b"[]", item)
    }

    /// `member` is given a key, and must pass over its value.
    pub(crate) fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.list(*b"{}", |cursor| {
            let key: String = cursor.value(|text| serde_json::from_str(text))?;
            cursor.expect(b':')?;
            member(cursor, &key)
        })
    }
}
