//! Reads an SVG back with an XML parser, and checks what must hold of every one.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::canvas::{Area, LINE_HEIGHT, Point};
use crate::words::Font;

const ELEMENTS: [&str; 7] = ["svg", "style", "g", "title", "rect", "path", "text"];
const ATTRIBUTES: &str = "xmlns class width height viewBox role aria-label transform data-target \
    x y rx d stroke-width stroke-dasharray text-anchor";

#[derive(Default)]
pub(super) struct Svg {
    /// Each with its class.
    pub(super) rectangles: Vec<(String, Area)>,
    /// Points all along each arrow.
    pub(super) lines: Vec<Vec<Point>>,
    /// Without those of badges.
    pub(super) texts: Vec<(String, Area)>,
    pub(super) targets: Vec<usize>,
}

pub(super) fn overlap(one: Area, other: Area) -> bool {
    const ROUNDING: f32 = 1.0;
    one.left.max(other.left) + ROUNDING < one.right.min(other.right)
        && one.top.max(other.top) + ROUNDING < one.bottom.min(other.bottom)
}

fn numbers(text: &str) -> Vec<f32> {
    let words = text.split(|it: char| !it.is_ascii_digit() && !".-".contains(it));
    words.filter(|word| !word.is_empty()).map(|word| word.parse().unwrap()).collect()
}

fn attributes(element: &BytesStart<'_>) -> HashMap<String, String> {
    assert!(ELEMENTS.contains(&element.name().as_ref()), "{element:?}");
    let all = element.attributes().map(Result::unwrap).map(|attribute| {
        let name = attribute.key.as_ref().to_owned();
        assert!(ATTRIBUTES.split(' ').any(|known| known == name), "{name}");
        (name, attribute.value.to_string())
    });
    all.collect()
}

fn points_along(path: &str, shift: Point) -> Vec<Point> {
    let mut points = Vec::<Point>::new();
    for stretch in path.split(['M', 'L', 'C']).skip(1).map(numbers) {
        let own = stretch.chunks(2).map(|it| [it[0] + shift[0], it[1] + shift[1]]);
        let controls: Vec<_> = points.last().copied().into_iter().chain(own).collect();
        points.extend((0..=24_u8).map(|step| {
            let (mut controls, share) = (controls.clone(), f32::from(step) / 24.0);
            while controls.len() > 1 {
                let between = |it: &[Point]| {
                    [0, 1].map(|axis| it[0][axis] + (it[1][axis] - it[0][axis]) * share)
                };
                controls = controls.windows(2).map(between).collect();
            }
            controls[0]
        }));
    }
    points
}

impl Svg {
    pub(super) fn read(source: &str) -> Self {
        let is_allowed = |it: char| it == '\n' || it >= ' ' && !"\u{fffe}\u{ffff}".contains(it);
        assert!(source.chars().all(is_allowed));
        assert_eq!(source.matches("<style>").count(), 1);
        let (mut reader, mut svg, mut shifts) =
            (Reader::from_str(source), Self::default(), vec![[0.0; 2]]);
        let mut view = Vec::new();
        loop {
            let (element, is_open) = match reader.read_event().unwrap() {
                Event::Start(element) => (element, true),
                Event::Empty(element) => (element, false),
                Event::End(_) => {
                    shifts.pop();
                    continue;
                }
                Event::Eof => break,
                _ => continue,
            };
            let (own, mut shift) = (attributes(&element), shifts[shifts.len() - 1]);
            let get = |name: &str| own.get(name).map_or("", String::as_str);
            let number = |name: &str| own.get(name).map_or(0.0, |it| it.parse::<f32>().unwrap());
            numbers(get("transform")).iter().zip(&mut shift).for_each(|(by, axis)| *axis += by);
            let corner = [number("x") + shift[0], number("y") + shift[1]];
            svg.targets.extend(get("data-target").parse::<usize>());
            match element.name().as_ref() {
                "svg" => view = numbers(get("viewBox")),
                "rect" => {
                    let area = Area::new(corner, [number("width"), number("height")]);
                    assert!(area.width() >= 0.0 && area.height() >= 0.0);
                    svg.rectangles.push((get("class").to_owned(), area));
                }
                "path" if get("class") == "line" => svg.lines.push(points_along(get("d"), shift)),
                "text" => {
                    let start = reader.buffer_position() as usize;
                    let raw = &source[start..start + source[start..].find('<').unwrap()];
                    let text = quick_xml::escape::unescape(raw).unwrap().into_owned();
                    let width =
                        if get("class").contains("bold") { Font::Bold } else { Font::Regular }
                            .width(&text);
                    let left =
                        corner[0] - if get("text-anchor").is_empty() { 0.0 } else { width / 2.0 };
                    let area = Area::new([left, corner[1] - 12.0], [width, LINE_HEIGHT]);
                    svg.texts.extend((get("class") != "badge").then_some((text, area)));
                }
                _ => {}
            }
            shifts.extend(is_open.then_some(shift));
        }
        assert_eq!(shifts.len(), 1, "an element is not closed");
        svg.check_inside([view[2], view[3]]);
        svg
    }

    fn check_inside(&self, [width, height]: Point) {
        let areas = self.rectangles.iter().chain(&self.texts).map(|(_, area)| area);
        let corners = areas.flat_map(|it| [[it.left, it.top], [it.right, it.bottom]]);
        for [x, y] in corners.chain(self.lines.iter().flatten().copied()) {
            assert!(
                (0.0..=width).contains(&x) && (0.0..=height).contains(&y),
                "{x}, {y} is outside"
            );
        }
    }

    pub(super) fn words(&self) -> Vec<&str> {
        self.texts.iter().map(|(text, _)| &**text).collect()
    }

    pub(super) fn cards(&self) -> Vec<Area> {
        self.rectangles.iter().filter(|(class, _)| class == "card").map(|(_, area)| *area).collect()
    }

    /// No two cards overlap, and no two texts.
    pub(super) fn check_apart(&self) {
        let cards = self.cards();
        for (index, card) in cards.iter().enumerate() {
            assert!(!cards[..index].iter().any(|other| overlap(*card, *other)), "{card:?}");
        }
        for (index, (text, area)) in self.texts.iter().enumerate() {
            let other = self.texts[..index].iter().find(|(_, other)| overlap(*area, *other));
            assert!(other.is_none(), "{text:?} at {area:?} overlaps {other:?}");
        }
    }
}
