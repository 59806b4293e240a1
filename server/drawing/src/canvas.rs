//! SVG elements, and the area that they cover.

use std::fmt::{self, Display, Write};

use crate::words::{Font, one_line, safe, with_true_arrows};
use crate::{Label, Mark};

pub(crate) const LINE_HEIGHT: f32 = 16.0;
pub(crate) const HEAD_LENGTH: f32 = 8.0;

pub(crate) type Point = [f32; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) left: f32,
    pub(crate) top: f32,
    pub(crate) right: f32,
    pub(crate) bottom: f32,
}

impl Area {
    pub(crate) fn new([left, top]: Point, [width, height]: Point) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn width(self) -> f32 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub(crate) fn cover(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

/// To a tenth of a pixel.
pub(crate) struct Number(pub(crate) f32);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let (sign, tenths) = (if tenths < 0 { "-" } else { "" }, tenths.abs());
        match tenths % 10 {
            0 => write!(formatter, "{sign}{}", tenths / 10),
            last => write!(formatter, "{sign}{}.{last}", tenths / 10),
        }
    }
}

pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) width: f32,
    pub(crate) dashes: Option<&'static str>,
}

impl Pen {
    pub(crate) const THIN: Self = Self { width: 1.0, dashes: None };
    pub(crate) const DASHED: Self = Self { width: 1.0, dashes: Some("5 4") };
}

impl Display for Pen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.width != 1.0 {
            write!(formatter, r#" stroke-width="{}""#, Number(self.width))?;
        }
        self.dashes.map_or(Ok(()), |dashes| write!(formatter, r#" stroke-dasharray="{dashes}""#))
    }
}

impl Mark {
    fn class(self) -> &'static str {
        match self {
            Self::Faint => "faint",
            Self::Plain => "plain",
            Self::Full => "full",
            Self::Partial => "partial",
            Self::Empty => "empty",
            Self::Trace => "trace",
            Self::Cause => "cause",
            Self::Fault => "fault",
        }
    }

    pub(crate) fn pen(self) -> Pen {
        let (width, dashes) = match self {
            Self::Faint => (1.0, None),
            Self::Plain => (1.2, None),
            Self::Full => (1.6, None),
            Self::Partial => (1.6, Some("9 4")),
            Self::Empty => (1.6, Some("3 3")),
            Self::Trace => (2.2, None),
            Self::Cause => (2.0, Some("10 3 2 3")),
            Self::Fault => (3.0, None),
        };
        Pen { width, dashes }
    }

    /// Tells the shades apart where labels share a line.
    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Full => "✓ ",
            Self::Partial => "◐ ",
            Self::Empty => "✗ ",
            _ => "",
        }
    }

    fn font(self) -> Font {
        if self == Self::Fault { Font::Bold } else { Font::Regular }
    }
}

/// A label broken into lines.
#[derive(Clone)]
pub(crate) struct Block<'a> {
    pub(crate) label: &'a Label,
    lines: Vec<String>,
    font: Font,
    badge: Option<String>,
    /// Of the lines after the first.
    indent: f32,
    pub(crate) width: f32,
    pub(crate) height: f32,
}

impl<'a> Block<'a> {
    pub(crate) fn new(label: &'a Label, room: f32, max_lines: usize) -> Self {
        Self::in_font(label, label.mark.font(), room, max_lines)
    }

    pub(crate) fn in_font(label: &'a Label, font: Font, room: f32, max_lines: usize) -> Self {
        let lines = font.wrap(&label.text, room, max_lines);
        let badge = label
            .badge
            .as_ref()
            .map(|badge| label.mark.sign().to_owned() + &Font::Regular.shorten(badge, 90.0));
        let width = font.widest(&lines) + badge.as_ref().map_or(0.0, |it| badge_width(it) + 5.0);
        let height = LINE_HEIGHT * lines.len().max(usize::from(badge.is_some())) as f32;
        Self { label, lines, font, badge, indent: 0.0, width, height }
    }

    /// Indents its later lines, so that they do not read as further labels.
    pub(crate) fn hanging(self) -> Self {
        let indent = if self.lines.len() > 1 && self.badge.is_none() { 12.0 } else { 0.0 };
        Self { indent, width: self.width + indent, ..self }
    }

    fn tooltip(&self) -> Option<&'a str> {
        let is_cut = self.lines.last().is_some_and(|line| line.ends_with('…'));
        (is_cut || self.label.detail.is_some()).then(|| self.label.in_full())
    }
}

fn badge_width(text: &str) -> f32 {
    (Font::Regular.width(text) * 0.9 + 7.0).max(15.0)
}

/// One piece of a path.
#[derive(Clone, Copy)]
pub(crate) enum Stretch {
    Line(Point),
    /// Two control points, and the end.
    Curve([Point; 3]),
}

#[derive(Default)]
pub(crate) struct Canvas {
    pub(crate) svg: String,
    /// `None` while nothing is drawn.
    pub(crate) area: Option<Area>,
}

impl Canvas {
    fn write(&mut self, element: fmt::Arguments<'_>) {
        self.svg.write_fmt(element).ok();
    }

    pub(crate) fn reserve(&mut self, area: Area) {
        self.area = Some(self.area.map_or(area, |own| own.cover(area)));
    }

    /// Puts another canvas on top of this one.
    pub(crate) fn append(&mut self, other: Self) {
        self.svg += &other.svg;
        other.area.into_iter().for_each(|area| self.reserve(area));
    }

    /// The same, with the other's top left corner at a point.
    pub(crate) fn place(&mut self, other: Self, corner: Point) {
        let Some(area) = other.area else { return };
        let [x, y] = [corner[0] - area.left, corner[1] - area.top].map(|it| Number(it.round()));
        self.write(format_args!("<g transform=\"translate({x} {y})\">\n{}</g>\n", other.svg));
        self.reserve(Area::new(corner, [area.width(), area.height()]));
    }

    pub(crate) fn group(
        &mut self,
        mark: Mark,
        target: Option<usize>,
        fill: impl FnOnce(&mut Self),
    ) {
        self.write(format_args!(r#"<g class="{}""#, mark.class()));
        target.into_iter().for_each(|it| self.write(format_args!(r#" data-target="{it}""#)));
        self.svg.push('>');
        fill(self);
        self.svg += "</g>\n";
    }

    /// The group of a label, with its tooltip.
    pub(crate) fn element(&mut self, block: &Block<'_>, fill: impl FnOnce(&mut Self)) {
        self.group(block.label.mark, block.label.target, |canvas| {
            if let Some(tooltip) = block.tooltip() {
                canvas.write(format_args!("<title>{}</title>", escape(&safe(tooltip))));
            }
            fill(canvas);
        });
    }

    pub(crate) fn rectangle(&mut self, class: &str, area: Area, radius: f32, pen: Pen) {
        let [x, y, width, height, radius] =
            [area.left, area.top, area.width(), area.height(), radius].map(Number);
        self.write(format_args!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"{pen}/>"#
        ));
        self.reserve(area);
    }

    pub(crate) fn disc(&mut self, class: &str, [x, y]: Point, radius: f32) {
        let area = Area::new([x - radius, y - radius], [2.0 * radius; 2]);
        self.rectangle(class, area, radius, Pen::THIN);
    }

    fn points(&mut self, command: char, points: &[Point]) {
        self.svg.push(command);
        for (index, &[x, y]) in points.iter().enumerate() {
            let gap = if index == 0 { "" } else { " " };
            self.write(format_args!("{gap}{} {}", Number(x), Number(y)));
            self.reserve(Area::new([x, y], [0.0; 2]));
        }
    }

    pub(crate) fn path(&mut self, class: &str, start: Point, stretches: &[Stretch], pen: Pen) {
        self.write(format_args!(r#"<path class="{class}" d=""#));
        self.points('M', &[start]);
        for stretch in stretches {
            match stretch {
                Stretch::Line(end) => self.points('L', &[*end]),
                Stretch::Curve(points) => self.points('C', points),
            }
        }
        self.write(format_args!("\"{pen}/>"));
    }

    pub(crate) fn lines(&mut self, class: &str, points: &[Point], pen: Pen) {
        let stretches: Vec<_> = points[1..].iter().copied().map(Stretch::Line).collect();
        self.path(class, points[0], &stretches, pen);
    }

    /// An arrowhead that comes from the direction of `from`. Returns the middle of its base.
    pub(crate) fn head(&mut self, from: Point, tip: Point, pen: Pen) -> Point {
        let length = (tip[0] - from[0]).hypot(tip[1] - from[1]).max(0.01);
        let [x, y] = [0, 1].map(|axis| (tip[axis] - from[axis]) / length);
        let (base, half) =
            ([tip[0] - x * HEAD_LENGTH, tip[1] - y * HEAD_LENGTH], 3.0 + pen.width / 1.6);
        let [left, right] = [half, -half].map(|side| [base[0] - y * side, base[1] + x * side]);
        self.lines("solid", &[left, tip, right], Pen::THIN);
        base
    }

    /// One line, by the top left corner of its room.
    pub(crate) fn text(&mut self, class: &str, corner: Point, font: Font, text: &str) {
        let font_class = match font {
            Font::Bold => "bold",
            Font::Title => "title",
            Font::Regular | Font::Terminal => "",
        };
        let [x, y] = [corner[0], corner[1] + 12.0].map(Number);
        self.write(format_args!(r#"<text x="{x}" y="{y}""#));
        self.end_text(format!("{class} {font_class}").trim(), text);
        self.reserve(Area::new(corner, [font.width(text), LINE_HEIGHT]));
    }

    /// One line, by the middle of its top.
    fn centred(&mut self, class: &str, [x, y]: Point, text: &str) {
        self.write(format_args!(
            r#"<text x="{}" y="{}" text-anchor="middle""#,
            Number(x),
            Number(y + 12.0)
        ));
        self.end_text(class, text);
    }

    fn end_text(&mut self, class: &str, text: &str) {
        if !class.is_empty() {
            self.write(format_args!(r#" class="{class}""#));
        }
        self.write(format_args!(">{}</text>", escape(&with_true_arrows(one_line(text)))));
    }

    /// Returns the room that it took.
    fn badge(&mut self, block: &Block<'_>, [x, y]: Point) -> f32 {
        let Some(badge) = &block.badge else { return 0.0 };
        let radius = if block.label.mark == Mark::Fault { 2.0 } else { 7.5 };
        let area = Area::new([x, y + 0.5], [badge_width(badge), 15.0]);
        self.rectangle("solid", area, radius, Pen::THIN);
        self.centred("badge", [x + area.width() / 2.0, y - 0.4], badge);
        area.width() + 5.0
    }

    /// Flush left. `class` is that of its lines.
    pub(crate) fn block(&mut self, class: &str, block: &Block<'_>, [x, y]: Point) {
        let x = x + self.badge(block, [x, y]);
        for (index, line) in block.lines.iter().enumerate() {
            let x = if index == 0 { x } else { x + block.indent };
            self.text(class, [x, y + LINE_HEIGHT * index as f32], block.font, line);
        }
    }

    /// By the middle of its top.
    pub(crate) fn centred_block(&mut self, class: &str, block: &Block<'_>, [x, y]: Point) {
        let corner = [x - block.width / 2.0, y];
        let x = x + self.badge(block, corner) / 2.0;
        let class = format!("{class}{}", if block.font == Font::Bold { " bold" } else { "" });
        for (index, line) in block.lines.iter().enumerate() {
            self.centred(class.trim(), [x, y + LINE_HEIGHT * index as f32], line);
        }
        self.reserve(Area::new(corner, [block.width, block.height]));
    }
}
