//! A quick look at a document: which components it has, and which they name.

use std::path::Path;

use quick_xml::events::Event;
use rustc_hash::FxHashMap;
use tacit_engine::Span;

use super::Document;
use crate::syntax::RODIN;

const SECTIONS: [&str; 11] = [
    "sets",
    "constants",
    "axioms",
    "theorems",
    "variables",
    "invariants",
    "variant",
    "events",
    "event",
    "end",
    "initialisation",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub is_machine: bool,
    pub span: Span,
    /// Where its text starts.
    pub start: usize,
    /// What it sees, refines or extends.
    pub needs: Vec<(String, Span)>,
}

/// Where things are in XML, by the label of their event, if any, and their own label or name.
pub(super) type Attributes = FxHashMap<(String, String), Span>;

impl Document {
    pub fn is_xml(&self) -> bool {
        RODIN.has_extension_of(Path::new(&self.name))
    }

    pub fn is_prob_export(&self) -> bool {
        self.text.trim_start().starts_with("package(")
    }

    pub fn headings(&self) -> Vec<Heading> {
        if self.is_xml() { vec![self.xml_outline().0] } else { text_headings(&self.text) }
    }

    pub(super) fn xml_outline(&self) -> (Heading, Attributes) {
        let path = Path::new(&self.name);
        let mut heading = Heading {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            is_machine: path.extension().is_some_and(|it| it.eq_ignore_ascii_case("bum")),
            ..Heading::default()
        };
        let (mut attributes, mut event) = (Attributes::default(), String::new());
        let mut reader = quick_xml::Reader::from_str(&self.text);
        let span_of = |part: &str| span_in(&self.text, part.as_bytes());
        loop {
            let (element, has_children) = match reader.read_event() {
                Ok(Event::Start(element)) => (element, true),
                Ok(Event::Empty(element)) => (element, false),
                Ok(Event::End(end)) if end.name().0 == "org.eventb.core.event" => {
                    event.clear();
                    continue;
                }
                Ok(Event::Eof) | Err(_) => return (heading, attributes),
                Ok(_) => continue,
            };
            let find = |keys: &[&str]| {
                let mut all = element.attributes().map_while(Result::ok);
                let is_wanted = |key: &str| {
                    keys.iter().any(|it| key.strip_prefix("org.eventb.core.") == Some(it))
                };
                let span = span_of(&all.find(|it| is_wanted(it.key.0))?.value);
                let raw = self.text.get(span.range())?;
                Some((quick_xml::escape::unescape(raw).unwrap_or(raw.into()).into_owned(), span))
            };
            match element.name().0.strip_prefix("org.eventb.core.").unwrap_or_default() {
                "machineFile" | "contextFile" => heading.span = span_of(element.name().0),
                "seesContext" | "refinesMachine" | "extendsContext" => {
                    heading.needs.extend(find(&["target"]));
                }
                kind => {
                    let Some((name, span)) = find(&["label", "identifier"]) else { continue };
                    let formula = find(&["predicate", "assignment", "expression"]);
                    let key = match kind {
                        "event" => (name.clone(), String::new()),
                        _ => (event.clone(), name.clone()),
                    };
                    // A label may be the same as a name. Its formula matters more.
                    match formula {
                        Some((_, span)) => drop(attributes.insert(key, span)),
                        None => drop(attributes.entry(key).or_insert(span)),
                    }
                    if kind == "event" && has_children {
                        event = name;
                    }
                }
            }
        }
    }
}

/// The span of a slice of a text.
pub(super) fn span_in(text: &str, slice: &[u8]) -> Span {
    text.as_bytes().subslice_range(slice).map_or_default(|range| Span::new(range.start, range.end))
}

fn text_headings(text: &str) -> Vec<Heading> {
    let code = rossi::comments::mask_comments(text);
    let mut words =
        code.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty());
    let mut headings = Vec::<Heading>::new();
    let (mut may_begin, mut is_listing, mut is_in_events) = (true, false, false);
    while let Some(word) = words.next() {
        let is = |keyword: &&str| word.eq_ignore_ascii_case(keyword);
        let span = span_in(&code, word.as_bytes());
        if may_begin && ["machine", "context"].iter().any(is) {
            let name = words.next().unwrap_or(&word[word.len()..]);
            headings.push(Heading {
                name: name.to_owned(),
                is_machine: is(&"machine"),
                span: span_in(&code, name.as_bytes()),
                start: if headings.is_empty() { 0 } else { span.start() },
                needs: Vec::new(),
            });
            (is_listing, is_in_events) = (false, false);
        } else if ["sees", "refines", "extends"].iter().any(is) {
            is_listing = !is_in_events;
        } else if SECTIONS.iter().any(is) {
            is_listing = false;
            is_in_events |= ["event", "events"].iter().any(is);
        } else if is_listing && let Some(heading) = headings.last_mut() {
            heading.needs.push((word.to_owned(), span));
        }
        may_begin = is(&"end") || headings.is_empty();
    }
    headings
}
