//! Collects a chart as a reader comes across its messages and blocks.

use tacit_engine::{Code, Diagnostic, File, Shared, Span, codes as shared, names};

use super::{Arrow, Branch, ChartText, MAX_DEPTH, Roster, Sketch, Stroke};
use crate::codes;
use crate::model::{Block, Chart, Item, MAX_MESSAGES, Message, Side};

/// What a block of a notation means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Construct {
    /// One of its sections. With only one, that or nothing.
    Alt,
    Loop,
    Par,
    /// Its first section, and then one of the others or nothing.
    Critical,
    /// Optional. If it is taken, the chart ends after it.
    Break,
    /// The same, but inside a loop only that ends.
    LoopBreak,
    /// Just its contents.
    Plain,
    /// Its contents do not happen.
    Absent,
    Unanalysed,
}

struct Opened {
    construct: Construct,
    keyword: String,
    span: Span,
    outer_block: Block,
    outer_branch: Option<usize>,
    sections: Vec<Block>,
    /// Whether a `break` leaves it.
    is_left: bool,
}

pub(super) struct Canvas {
    file: File,
    pub(super) messages: Vec<Message>,
    pub(super) arrows: Vec<Arrow>,
    branches: Vec<Branch>,
    pub(super) roster: Roster,
    pub(super) sketch: Sketch,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The section that is being read.
    pub(super) block: Block,
    pub(super) branch: Option<usize>,
    open: Vec<Opened>,
}

impl Canvas {
    pub(super) fn new(file: File) -> Self {
        let (messages, arrows, branches, roster, diagnostics, block, branch, open) =
            Default::default();
        let sketch = Sketch::default();
        Self { file, messages, arrows, branches, roster, sketch, diagnostics, block, branch, open }
    }

    pub(super) fn report(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, self.file.at(span), message));
    }

    /// A syntax error, past which no run is followed.
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(shared::SYNTAX, span, message);
        self.block.push(Item::Unknown);
    }

    /// Says that something is not analysed, and gives the item that stands for it.
    pub(super) fn unsupported(&mut self, span: Span, problem: &str) -> Item {
        self.report(
            codes::UNSUPPORTED,
            span,
            format!("{problem}\nRuns are checked only up to it."),
        );
        Item::Unknown
    }

    /// Says that only one end of a message is drawn, and gives the item that stands for it.
    pub(super) fn unmatched(&mut self, message: &Message, side: Side, span: Span) -> Item {
        let Message { from, to, label, .. } = message;
        let problem = match side {
            Side::Send => format!("`{from}` sends `{label}` to `{to}`, which does not receive it"),
            Side::Receive => {
                format!("`{to}` receives `{label}` from `{from}`, which does not send it")
            }
        };
        let advice = "Draw its other end, under the same name. Runs are checked only up to it.";
        self.report(codes::UNMATCHED_MESSAGE, span, format!("{problem}\n{advice}"));
        Item::Unknown
    }

    pub(super) fn too_deep(&mut self, span: Span) -> Item {
        self.report(
            shared::LIMIT_EXCEEDED,
            span,
            format!("blocks may be nested at most {MAX_DEPTH} deep"),
        );
        Item::Unknown
    }

    /// Lists a message, and gives the item for it.
    pub(super) fn number(&mut self, message: Message, arrow: Arrow) -> Item {
        if self.messages.len() > MAX_MESSAGES {
            // The system that holds this chart is refused, so more would only cost memory.
            return Item::Unknown;
        }
        self.messages.push(message);
        self.arrows.push(Arrow { branch: self.branch, ..arrow });
        Item::Message(self.messages.len() - 1)
    }

    pub(super) fn draw(&mut self, message: Message, arrow: Arrow) {
        let item = self.number(message, arrow);
        self.block.push(item);
    }

    /// Several messages in one statement, with no order between them.
    pub(super) fn draw_together(
        &mut self,
        messages: impl IntoIterator<Item = Message>,
        span: Span,
    ) {
        let arrow = Arrow { anchor: None, ..Arrow::at(span) };
        let branches =
            messages.into_iter().map(|it| vec![self.number(it, arrow.clone())]).collect();
        self.block.push(Item::Par(branches));
    }

    /// `kind` is what to call it, and `label` what the chart says of it.
    pub(super) fn enter_branch(&mut self, kind: &str, label: &str, span: Span) {
        let label = Message::new("", "", label.trim().trim_matches('"')).label;
        let label =
            if label.is_empty() { String::new() } else { format!(" {}", names::quote(&label)) };
        self.branch = Some(self.branches.len());
        self.branches.push(Branch { description: format!("the {kind}{label}"), span });
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// The keyword of the innermost block that is open.
    pub(super) fn keyword(&self) -> Option<&str> {
        self.open.last().map(|opened| opened.keyword.as_str())
    }

    pub(super) fn open(&mut self, construct: Construct, keyword: &str, label: &str, span: Span) {
        self.stroke(Stroke::Open(keyword.into(), label.trim().into()), span);
        let (outer_block, outer_branch) = (std::mem::take(&mut self.block), self.branch);
        match construct {
            Construct::Alt if keyword == "alt" => self.enter_branch("branch", label, span),
            Construct::Alt | Construct::Loop | Construct::Break | Construct::LoopBreak => {
                self.enter_branch(&format!("`{keyword}`"), label, span);
            }
            _ => {}
        }
        let (keyword, sections) = (keyword.to_owned(), Vec::new());
        self.open.push(Opened {
            construct,
            keyword,
            span,
            outer_block,
            outer_branch,
            sections,
            is_left: false,
        });
    }

    /// Starts the next section of the innermost block. If that has no meaning for sections, neither
    /// has the block.
    pub(super) fn divide(&mut self, label: &str, span: Span) {
        self.stroke(Stroke::Section(label.trim().into()), span);
        let Some(opened) = self.open.last_mut() else { return };
        opened.sections.push(std::mem::take(&mut self.block));
        match opened.construct {
            Construct::Alt | Construct::Critical => self.enter_branch("branch", label, span),
            Construct::Par | Construct::Absent => {}
            _ => opened.construct = Construct::Unanalysed,
        }
    }

    /// Closes the innermost block.
    pub(super) fn close(&mut self) {
        let Some((Opened { construct, keyword, span, is_left, mut sections, .. }, last)) =
            self.leave()
        else {
            return;
        };
        sections.push(last);
        let is_in_par = || self.open.iter().any(|opened| opened.construct == Construct::Par);
        let item = match construct {
            _ if self.open.len() > MAX_DEPTH => Item::Unknown,
            _ if self.open.len() == MAX_DEPTH => self.too_deep(span),
            Construct::Alt if sections.len() > 1 => Item::Choice(sections),
            Construct::Alt => Item::optional(sections.remove(0)),
            Construct::Loop if is_left => Item::Frame(vec![Item::Loop(sections.remove(0))]),
            Construct::Loop => Item::Loop(sections.remove(0)),
            Construct::Par => Item::Par(sections),
            Construct::Critical if sections.len() > 1 => {
                self.block.extend(sections.remove(0));
                sections.push(Block::new());
                Item::Choice(sections)
            }
            Construct::Critical | Construct::Plain => return self.block.extend(sections.remove(0)),
            Construct::Break | Construct::LoopBreak if !is_in_par() => {
                let mut loops =
                    self.open.iter_mut().rev().filter(|it| it.construct == Construct::Loop);
                if let Some(innermost) = loops.next().filter(|_| construct == Construct::LoopBreak)
                {
                    innermost.is_left = true;
                }
                sections[0].push(Item::Stop);
                Item::optional(sections.remove(0))
            }
            Construct::Absent => return,
            _ => self.unsupported(span, &format!("what `{keyword}` does here is not analysed")),
        };
        self.block.push(item);
    }

    /// Puts the innermost block down as not understood, and gives its keyword and where that is.
    pub(super) fn abandon(&mut self) -> Option<(String, Span)> {
        let (opened, _) = self.leave()?;
        self.block.push(Item::Unknown);
        Some((opened.keyword, opened.span))
    }

    fn leave(&mut self) -> Option<(Opened, Block)> {
        let mut opened = self.open.pop()?;
        self.stroke(Stroke::Close, opened.span);
        self.branch = opened.outer_branch;
        let last = std::mem::replace(&mut self.block, std::mem::take(&mut opened.outer_block));
        Some((opened, last))
    }

    /// No block may be open.
    pub(super) fn finish(self, diagnostics: &mut Vec<Diagnostic>) -> ChartText {
        let Self { messages, arrows, branches, roster, sketch, block: body, .. } = self;
        diagnostics.extend(self.diagnostics);
        ChartText { model: Shared::new(Chart { messages, body }), arrows, branches, roster, sketch }
    }
}

/// A line with a head at each end is one message, whichever way round it is written.
pub(super) fn in_order<T: Ord>(first: T, second: T) -> (T, T) {
    if second < first { (second, first) } else { (first, second) }
}
