//! A figure with its title, steps, legend and footnotes.

use crate::canvas::{Area, Block, Canvas, LINE_HEIGHT, Number, escape};
use crate::theme::{ROOT, STYLE};
use crate::words::{Font, one_line};
use crate::{Drawing, Figure, Mark, graph, sequence};

const MARGIN: f32 = 20.0;
/// The least and the most room for prose, which otherwise gets as much as the figure has.
const PROSE_WIDTHS: [f32; 2] = [440.0, 860.0];
const PROSE_COLUMNS: f32 = 100.0;
const MAX_PROSE_LINES: usize = 6;

struct Page {
    canvas: Canvas,
    /// Where the next thing goes.
    top: f32,
    room: f32,
}

impl Page {
    fn prose(&mut self, class: &str, font: Font, text: &str) {
        for line in font.wrap(text, self.room, MAX_PROSE_LINES) {
            self.canvas.text(class, [MARGIN, self.top], font, &line);
            self.top += if font == Font::Title { 22.0 } else { LINE_HEIGHT + 1.0 };
        }
    }

    fn legend(&mut self, legend: &[(Mark, String)]) {
        let mut left = MARGIN;
        for (mark, meaning) in legend {
            let meaning = mark.sign().to_owned() + &Font::Regular.shorten(meaning, self.room);
            let width = 38.0 + Font::Regular.width(&meaning);
            if left > MARGIN && left + width > MARGIN + self.room {
                (left, self.top) = (MARGIN, self.top + LINE_HEIGHT + 3.0);
            }
            let middle = self.top + LINE_HEIGHT / 2.0;
            self.canvas.group(*mark, None, |canvas| {
                canvas.lines("line", &[[left, middle], [left + 31.0, middle]], mark.pen());
            });
            self.canvas.text("muted", [left + 38.0, self.top], Font::Regular, &meaning);
            left += width + 20.0;
        }
        self.top += if legend.is_empty() { 0.0 } else { LINE_HEIGHT + 5.0 };
    }
}

pub(crate) fn svg(drawing: &Drawing) -> String {
    let (figure, key) = match &drawing.figure {
        Figure::Graph(graph) => graph::svg(graph),
        Figure::Sequence(sequence) => (sequence::svg(sequence), Vec::new()),
    };
    let size = figure.area.unwrap_or(Area::new([0.0; 2], [0.0; 2]));
    let room = size.width().clamp(PROSE_WIDTHS[0], PROSE_WIDTHS[1]);
    let mut page = Page { canvas: Canvas::default(), top: MARGIN, room };

    page.prose("", Font::Title, &drawing.title);
    drawing.captions.iter().for_each(|caption| page.prose("muted", Font::Regular, caption));
    page.canvas.svg.push('\n');
    page.canvas.place(figure, [MARGIN, page.top + 14.0]);
    page.top += size.height() + 32.0;
    let steps = if drawing.figure_tells_steps { &[] } else { &drawing.steps[..] };
    for step in steps {
        let block = Block::new(step, room.max(640.0), 3);
        let class = if step.mark == Mark::Fault { "tinted" } else { "" };
        page.canvas.element(&block, |canvas| canvas.block(class, &block, [MARGIN, page.top]));
        page.top += block.height + 4.0;
    }
    page.top += if steps.is_empty() { 0.0 } else { 10.0 };
    page.legend(&drawing.legend);
    key.iter().chain(&drawing.footnotes).for_each(|it| page.prose("muted", Font::Regular, it));

    let area = page.canvas.area.unwrap_or(size);
    let [width, height] = [area.right, area.bottom].map(|it| Number((it + MARGIN).ceil()));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"{ROOT}\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\">\n<style>\n{}</style>\n\
         <rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n{}</svg>\n",
        escape(&one_line(&drawing.title)),
        *STYLE,
        page.canvas.svg,
    )
}

pub(crate) fn text(drawing: &Drawing) -> String {
    let prose = |text: &String| Font::Terminal.wrap(text, PROSE_COLUMNS, MAX_PROSE_LINES);
    let head = std::iter::once(&drawing.title).chain(&drawing.captions).flat_map(prose).collect();
    let step = |step: &crate::Label| {
        let indent = if step.mark >= Mark::Cause { "" } else { "  " };
        let lines = crate::words::safe(&step.with_signs(step.in_full()));
        format!("{indent}{}", lines.replace('\n', "\n       "))
    };
    let body = match &drawing.figure {
        _ if !drawing.steps.is_empty() => drawing.steps.iter().map(step).collect(),
        Figure::Graph(graph) => graph::text(graph),
        Figure::Sequence(sequence) => sequence::text(sequence),
    };
    // They speak of the figure.
    let footnotes = drawing.footnotes.iter().filter(|_| drawing.steps.is_empty());
    let parts: [Vec<String>; 3] = [head, body, footnotes.flat_map(prose).collect()];
    let parts = parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n") + "\n");
    parts.collect::<Vec<_>>().join("\n")
}
