mod graphs;
mod reading;
mod sequences;

use proptest::prelude::*;

use self::reading::Svg;
use crate::graph::Shape;
use crate::words::Font;
use crate::{Drawing, Figure, Graph, Label, Mark};

const MARKS: [Mark; 8] = [
    Mark::Faint,
    Mark::Plain,
    Mark::Full,
    Mark::Partial,
    Mark::Empty,
    Mark::Trace,
    Mark::Cause,
    Mark::Fault,
];

fn label() -> impl Strategy<Value = Label> {
    let text = prop_oneof![
        6 => "[a-z]{1,8}",
        2 => "[a-zA-Z<>&\"' /\n漢字😀é\u{301}שלום\u{202e}\u{0}\u{1b}\u{fffe}]{0,12}",
        1 => "[a-zW ]{0,300}",
        1 => any::<String>(),
    ];
    let mark = prop_oneof![3 => Just(Mark::Plain), 1 => prop::sample::select(&MARKS[..])];
    (text, mark, prop::option::weighted(0.2, "[0-9]{1,3}")).prop_map(|(text, mark, badge)| Label {
        badge,
        mark,
        ..Label::new(text)
    })
}

fn with_one_node(text: &str) -> Drawing {
    let mut graph = Graph::default();
    graph.add(Shape::Card, Label::new(text).at(7));
    Drawing { title: text.to_owned(), ..Drawing::of(Figure::Graph(graph)) }
}

#[test]
fn markup_stays_text() {
    let text = r#"<script a="1">&amp;]]>"#;
    assert_eq!(Svg::read(&with_one_node(text).svg()).words(), [text, text]);
}

#[test]
fn control_characters_are_shown_and_not_obeyed() {
    let drawing = with_one_node("a\u{0}\u{1b}[2J\u{202e}b\u{ffff}");
    assert_eq!(Svg::read(&drawing.svg()).words()[0], "a␀␛[2J\u{fffd}b\u{fffd}");
    assert_eq!(drawing.text(), "a␀␛[2J\u{fffd}b\u{fffd}\n\na␀␛[2J\u{fffd}b\u{fffd}\n");
}

#[test]
fn an_arrow_between_right_to_left_names_keeps_its_direction() {
    assert_eq!(Svg::read(&with_one_node("אב → גד").svg()).words()[0], "אב \u{200e}→ גד");
}

#[test]
fn a_huge_label_is_cut_and_has_a_tooltip() {
    let svg = with_one_node(&"long ".repeat(1_000_000)).svg();
    assert!(svg.len() < 16_000 && svg.contains("<title>long long"), "{}", svg.len());
    assert!(Svg::read(&svg).words().last().unwrap().ends_with('…'));
}

#[test]
fn lines_break_between_words_and_never_inside_an_emoji() {
    assert_eq!(Font::Terminal.wrap("one two three\nfour", 8.0, 9), ["one two", "three", "four"]);
    assert_eq!(Font::Terminal.wrap("👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧", 4.0, 9), ["👩‍👩‍👧👩‍👩‍👧", "👩‍👩‍👧"]);
    assert_eq!(Font::Terminal.wrap("one two three four", 8.0, 2), ["one two", "three f…"]);
}

#[test]
fn every_colour_is_defined_for_each_theme() {
    let style = &*crate::theme::STYLE;
    assert!(!style.contains(['$', '&', '<']), "{style}");
    for used in style.split("var(--tacit-").skip(1).map(|rest| rest.split(')').next().unwrap()) {
        assert!(style.matches(&format!("--tacit-{used}:")).count() >= 4, "{used}");
    }
}

#[test]
fn marks_differ_in_more_than_colour() {
    let pens: std::collections::HashSet<_> = MARKS.map(|mark| mark.pen().to_string()).into();
    assert_eq!(pens.len(), MARKS.len());
}
