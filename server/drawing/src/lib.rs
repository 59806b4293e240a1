//! Graphs and sequence diagrams, as SVG and as text for a terminal.
//!
//! It takes plain data, and knows no notation and no database. The SVG has one `<style>` element,
//! and no script, `style` attribute, id or outside reference, so it can be put in any page.

mod canvas;
pub mod graph;
mod page;
pub mod sequence;
#[cfg(test)]
mod tests;
mod theme;
mod words;

pub use self::graph::Graph;
pub use self::sequence::Sequence;

#[derive(Clone, Debug)]
pub struct Drawing {
    pub title: String,
    /// Sentences under the title.
    pub captions: Vec<String>,
    pub figure: Figure,
    /// A run through the figure, listed under it. As text, it takes the figure's place.
    pub steps: Vec<Label>,
    /// Whether the figure says all that the steps do, so that the SVG need not list them.
    pub figure_tells_steps: bool,
    /// What each mark means.
    pub legend: Vec<(Mark, String)>,
    /// Sentences at the foot, such as what was left out.
    pub footnotes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Figure {
    Graph(Graph),
    Sequence(Sequence),
}

impl Drawing {
    pub fn of(figure: Figure) -> Self {
        let (title, captions, steps, legend, footnotes) = Default::default();
        Self { title, captions, figure, steps, figure_tells_steps: false, legend, footnotes }
    }

    pub fn svg(&self) -> String {
        page::svg(self)
    }

    pub fn text(&self) -> String {
        page::text(self)
    }
}

/// From the least to the most eye-catching. Each differs from the rest in more than its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    /// Only there as context.
    Faint,
    #[default]
    Plain,
    /// A shade: all of it is accounted for.
    Full,
    /// A shade: some of it is.
    Partial,
    /// A shade: none of it is.
    Empty,
    /// Part of a run.
    Trace,
    /// It helps to explain a fault.
    Cause,
    Fault,
}

/// The words of one element, and how it stands out.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub text: String,
    /// A longer form, for a tooltip and for lists.
    pub detail: Option<String>,
    /// Such as a step's number.
    pub badge: Option<String>,
    pub mark: Mark,
    /// Written as `data-target`.
    pub target: Option<usize>,
}

impl Label {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    pub fn numbered(self, badge: impl ToString) -> Self {
        Self { badge: Some(badge.to_string()), ..self }
    }

    pub fn at(self, target: impl Into<Option<usize>>) -> Self {
        Self { target: target.into(), ..self }
    }

    fn in_full(&self) -> &str {
        self.detail.as_deref().unwrap_or(&self.text)
    }

    /// For text, which has neither colours nor badges.
    fn with_signs(&self, text: &str) -> String {
        let sign = match self.mark {
            Mark::Fault => "✗ ",
            Mark::Cause => "* ",
            _ => "",
        };
        let numbers = self.badge.iter().filter(|it| it.ends_with(|last: char| last.is_numeric()));
        let badge: String = numbers.map(|number| format!("{number}. ")).collect();
        format!("{sign}{badge}{text}")
    }
}
