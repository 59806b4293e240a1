//! XES: a row for each event. The attributes of its trace are the columns `case:KEY`.

use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::row::{Fields, RowWriter, Visit};
use crate::window::{MAX_RECORD_BYTES, Window};
use crate::{Halt, Row};

const MAX_DEPTH: usize = 200;
/// A trace's attributes may follow its events, so this many events wait for its end.
const MAX_WAITING: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Log,
    Trace,
    Event,
    Other,
}

struct Reader<'a, 'b> {
    fields: &'a mut Fields,
    visit: &'a mut Visit<'b>,
    writer: RowWriter,
    traces: u64,
    trace: Vec<(usize, String)>,
    /// The line and the cells of each.
    events: Vec<(u64, Vec<(usize, String)>)>,
}

pub(crate) fn read(
    window: &mut Window,
    fields: &mut Fields,
    visit: &mut Visit<'_>,
) -> Result<(), Halt> {
    let (writer, traces, trace, events) = Default::default();
    let mut reader = Reader { fields, visit, writer, traces, trace, events };
    let mut xml = quick_xml::Reader::from_reader(Feed { window, piece: 0 });
    let (mut buffer, mut open) = (Vec::new(), Vec::new());
    loop {
        buffer.clear();
        xml.get_mut().piece = 0;
        let line = xml.get_ref().window.line;
        match xml.read_event_into(&mut buffer).map_err(|error| invalid(line, error))? {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(Halt::at(line, "elements may be nested at most 200 deep"));
            }
            Event::Start(tag) => open.push(reader.enter(&tag, open.last().copied(), line)?),
            Event::Empty(tag) => {
                let element = reader.enter(&tag, open.last().copied(), line)?;
                reader.leave(element)?;
            }
            Event::End(_) => reader.leave(open.pop().unwrap_or(Element::Other))?,
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => {
                return Err(Halt::at(line - 1, "the XML ends too soon; the file may be cut short"));
            }
            _ => {}
        }
    }
}

fn invalid(line: u64, error: quick_xml::Error) -> Halt {
    match error {
        quick_xml::Error::Io(cause) => Halt::at(line, cause.to_string()),
        quick_xml::Error::Encoding(_) => {
            Halt::at(line, "this is not UTF-8; save the file as UTF-8")
        }
        _ => Halt::at(line, format!("this is not valid XML: {error}")),
    }
}

impl Reader<'_, '_> {
    fn enter(
        &mut self,
        tag: &BytesStart<'_>,
        parent: Option<Element>,
        line: u64,
    ) -> Result<Element, Halt> {
        let invalid = |error| invalid(line, error);
        match (parent, tag.local_name().into_inner()) {
            (None, "log") => return Ok(Element::Log),
            (None, name) => {
                return Err(Halt::at(
                    line,
                    format!("an XES log begins with `<log>`, not `<{name}>`"),
                ));
            }
            (Some(Element::Log), "trace") => {
                self.traces += 1;
                return Ok(Element::Trace);
            }
            (Some(Element::Log), "event") => {
                return Err(Halt::at(line, "this event is in no trace"));
            }
            (Some(Element::Trace), "event") => {
                self.events.push((line, Vec::new()));
                return Ok(Element::Event);
            }
            (Some(Element::Trace), _) => {
                let cell = self.attribute(tag, "case:").map_err(invalid)?;
                self.trace.extend(cell);
            }
            (Some(Element::Event), _) => {
                let cell = self.attribute(tag, "").map_err(invalid)?;
                self.events
                    .last_mut()
                    .into_iter()
                    .zip(cell)
                    .for_each(|(event, cell)| event.1.push(cell));
            }
            _ => {}
        }
        Ok(Element::Other)
    }

    /// Its column and value, if it is wanted.
    fn attribute(
        &mut self,
        tag: &BytesStart<'_>,
        prefix: &str,
    ) -> quick_xml::Result<Option<(usize, String)>> {
        let text_of = |name| {
            let attribute = tag.try_get_attribute(name)?;
            attribute.map(|it| it.normalized_value(XmlVersion::Implicit1_0)).transpose()
        };
        let Some(key) = text_of("key")? else { return Ok(None) };
        let name = if prefix.is_empty() { key } else { [prefix, &key].concat().into() };
        let Some(column) = self.fields.find(&name) else { return Ok(None) };
        Ok(text_of("value")?.map(|value| (column, value.into_owned())))
    }

    fn leave(&mut self, element: Element) -> Result<(), Halt> {
        if element == Element::Trace
            || element == Element::Event && self.events.len() >= MAX_WAITING
        {
            for (line, cells) in self.events.drain(..) {
                self.fields.clear();
                for (column, value) in self.trace.iter().chain(&cells) {
                    self.fields.set_at(*column, value);
                }
                (self.visit)(Row {
                    group: self.traces,
                    ..self.fields.row(line, &mut self.writer)
                })?;
            }
        }
        if element == Element::Trace {
            self.trace.clear();
        }
        Ok(())
    }
}

/// Counts lines, and keeps the parser from gathering a tag or a text without bound.
struct Feed<'a> {
    window: &'a mut Window,
    piece: usize,
}

impl BufRead for Feed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece > MAX_RECORD_BYTES {
            return Err(io::Error::other("a tag or a text is over the limit of 16 MiB"));
        }
        if self.window.view().is_empty()
            && let Err(Halt::Fault(_, cause)) = self.window.extend()
        {
            return Err(io::Error::other(cause));
        }
        Ok(self.window.view())
    }

    fn consume(&mut self, amount: usize) {
        self.piece += amount;
        self.window.skip(amount);
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
