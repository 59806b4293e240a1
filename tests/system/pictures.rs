//! Pictures, on the command line and over the protocol.

mod command;
mod contents;
mod corpus;
mod request;

use quick_xml::events::Event;

use crate::support::Project;

/// The lines of text in an SVG, which must be well formed.
fn words(svg: &str) -> Vec<String> {
    let (mut reader, mut words, mut depth) = (quick_xml::Reader::from_str(svg), Vec::new(), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) => {
                depth += 1;
                if element.name().as_ref() == "text" {
                    let raw = svg[reader.buffer_position() as usize..].split('<').next().unwrap();
                    words.push(quick_xml::escape::unescape(raw).unwrap().into_owned());
                }
            }
            Event::End(_) => depth -= 1,
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(svg.starts_with("<svg ") && depth == 0, "{svg}");
    words
}

#[track_caller]
fn render(project: &Project, arguments: &[&str]) -> String {
    let run = project.run(&[&["render"], arguments].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout
}

fn ids(list: &str) -> Vec<&str> {
    list.lines().map(|line| line.split("  ").next().unwrap()).collect()
}
