//! The monitor's findings as JUnit XML.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Case;
use crate::analysis::monitor::Standing;

/// XML has no way to write these, even escaped.
fn writable(text: &str) -> String {
    text.replace(
        |it: char| it.is_control() && it != '\n' || matches!(it, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

/// What was not checked is skipped or, if the run is strict, a failure.
pub(super) fn report(spec: &str, cases: &[Case], is_strict: bool) -> anyhow::Result<String> {
    let element = |case: &Case| match case.standing {
        Standing::Passed => None,
        Standing::Unsure if !is_strict => Some("skipped"),
        _ => Some("failure"),
    };
    let count = |name| cases.iter().filter(|case| element(case) == Some(name)).count().to_string();
    let totals = [
        ("name", writable(spec)),
        ("tests", cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", "0".to_owned()),
        ("skipped", count("skipped")),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    let write_case = |xml: &mut Writer<Vec<u8>>, case: &Case| {
        let testcase = xml
            .create_element("testcase")
            .with_attributes([("name", &*writable(&case.name)), ("classname", case.kind)]);
        let Some(name) = element(case) else { return testcase.write_empty().map(drop) };
        let detail = |xml: &mut Writer<Vec<u8>>| {
            let message = writable(&case.summary.replace('\n', ". "));
            let detail = xml.create_element(name).with_attribute(("message", &*message));
            detail
                .write_text_content(BytesText::new(&writable(&case.examples.join("\n"))))
                .map(drop)
        };
        testcase.write_inner_content(detail).map(drop)
    };

    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals().take(4)).write_inner_content(
        |xml| {
            let suite = xml.create_element("testsuite").with_attributes(totals());
            suite
                .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, case)))
                .map(drop)
        },
    )?;
    Ok(String::from_utf8(xml.into_inner())? + "\n")
}
