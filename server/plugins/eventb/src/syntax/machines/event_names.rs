//! The names of events as they are written, for what the parser would drop or refuse.

use quick_xml::events::Event;
use tacit_engine::Span;

use super::outline::span_in;

/// The parser keeps only the last, in any letter case.
pub(super) fn second_initialisation(text: &str, is_xml: bool) -> Option<Span> {
    let code = if is_xml { text.into() } else { rossi::comments::mask_comments(text) };
    let names = match is_xml {
        true => in_xml(text, &[("event", "label")]),
        false => {
            let pairs = code.split_whitespace().zip(code.split_whitespace().skip(1));
            pairs
                .filter(|(word, _)| word.eq_ignore_ascii_case("event"))
                .map(|(_, name)| span_in(&code, name.as_bytes()))
                .collect()
        }
    };
    names
        .into_iter()
        .filter(|span| code[span.range()].trim().eq_ignore_ascii_case("initialisation"))
        .nth(1)
}

/// Rodin takes any text as an event's label, and the parser only a word. No offset moves.
pub(super) fn with_plain_labels(xml: &str) -> String {
    let mut mended = xml.to_owned();
    for span in in_xml(xml, &[("event", "label"), ("refinesEvent", "target")]) {
        let label = xml[span.range()].trim();
        let plain = label
            .replace(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && it != '-', "_");
        mended.replace_range(span_in(xml, label.as_bytes()).range(), &plain);
    }
    mended
}

/// The values of some attributes, each given with its element.
fn in_xml(text: &str, wanted: &[(&str, &str)]) -> Vec<Span> {
    let (mut reader, mut spans) = (quick_xml::Reader::from_str(text), Vec::new());
    loop {
        let element = match reader.read_event() {
            Ok(Event::Start(element) | Event::Empty(element)) => element,
            Ok(Event::Eof) | Err(_) => return spans,
            Ok(_) => continue,
        };
        for attribute in element.attributes().map_while(Result::ok) {
            let [kind, key] = [element.name().0, attribute.key.0]
                .map(|it| it.trim_start_matches("org.eventb.core."));
            spans.extend(
                wanted.contains(&(kind, key)).then(|| span_in(text, attribute.value.as_bytes())),
            );
        }
    }
}
