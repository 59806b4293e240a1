//! The few levels of an XML document that a specification has, with their places in the text.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

/// Deeper elements are left out.
const MAX_DEPTH: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) start_tag: Span,
    /// `None` if it closes itself.
    pub(super) end_tag: Option<Span>,
    /// The name of each, and the span of its value.
    attributes: Vec<(&'a str, Span)>,
    children: Vec<Self>,
}

impl<'a> Element<'a> {
    pub(super) fn children(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn attribute(&self, name: &str) -> Option<Span> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
    }

    /// What stands between the tags of a child.
    pub(super) fn content_of(&self, name: &str) -> Option<Span> {
        let child = self.children(name).next()?;
        Some(Span::new(
            child.start_tag.end(),
            child.end_tag.map_or(child.start_tag.end(), Span::start),
        ))
    }

    fn new(text: &'a str, tag: &BytesStart<'_>, start_tag: Span) -> Result<Self, String> {
        let span_of = |part: &[u8]| {
            let range = text.as_bytes().subslice_range(part).unwrap_or_default();
            Span::new(range.start, range.end)
        };
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| error.to_string())?;
            attributes.push((
                &text[span_of(attribute.key.as_ref().as_ref()).range()],
                span_of(attribute.value.as_ref().as_ref()),
            ));
        }
        let name = &text[span_of(tag.name().as_ref().as_ref()).range()];
        Ok(Self { name, start_tag, attributes, ..Self::default() })
    }
}

/// Text with its references resolved and its ends trimmed.
pub(super) fn value(text: &str, span: Span) -> String {
    let written = text[span.range()].trim();
    let data = written.strip_circumfix("<![CDATA[", "]]>");
    data.map_or_else(|| html_escape::decode_html_entities(written).into_owned(), str::to_owned)
}

pub(super) fn root_name(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => {
                return Some(Element::new(text, &tag, Span::default()).ok()?.name.to_owned());
            }
            Event::Empty(_) | Event::Eof => return None,
            _ => {}
        }
    }
}

fn in_words(error: quick_xml::Error) -> String {
    match error {
        quick_xml::Error::Syntax(cause) => format!("{cause}\nThe file may be cut short."),
        other => other.to_string(),
    }
}

pub(super) fn parse(text: &str) -> Result<Element<'_>, SyntaxError> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<Element<'_>>::new());
    // The reader counts from after a byte-order mark.
    let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
    loop {
        let start = skipped + reader.buffer_position() as usize;
        let event = reader.read_event();
        let span =
            Span::new(start, text.floor_char_boundary(skipped + reader.buffer_position() as usize));
        let error = |message: String| SyntaxError { span, message };
        let closed = match event.map_err(|cause| error(in_words(cause)))? {
            Event::Start(tag) => {
                open.push(Element::new(text, &tag, span).map_err(error)?);
                continue;
            }
            Event::Empty(tag) => Element::new(text, &tag, span).map_err(error)?,
            Event::End(_) => Element { end_tag: Some(span), ..open.pop().unwrap_or_default() },
            Event::Eof => {
                let Element { name, start_tag: span, .. } = open.pop().unwrap_or_default();
                return Err(SyntaxError {
                    span,
                    message: format!("expected `</{name}>` to close this"),
                });
            }
            _ => continue,
        };
        let is_wanted = open.len() < MAX_DEPTH;
        match open.last_mut() {
            Some(parent) => parent.children.extend(is_wanted.then_some(closed)),
            None => return Ok(closed),
        }
    }
}
