//! PlantUML's sequence diagrams.

mod arrow;
mod constants;
mod mentions;
mod preprocess;
mod sketch;
mod statement;

use tacit_engine::{Db, File, Span};

use self::arrow::{ArrowLine, EDGES};
use self::preprocess::{Line, own_lines, preprocess};
pub use self::sketch::without_styling;
use self::statement::{Statement, is_sequence_diagram, statements};
use super::canvas::Canvas;
use super::lines::{excerpt, first_word};
use super::{Anchor, Arrow, Body, ChartFile, Diagram, Notation};
use crate::codes;
use crate::model::{Kind, Message, Side};

/// What stands between a `@startuml` and its `@enduml`.
struct Section {
    name: Option<Box<str>>,
    header: Span,
    body: Span,
    is_closed: bool,
}

/// A block in a document may leave out `@startuml`.
fn sections(text: &str, span: Span) -> Vec<Section> {
    let (mut sections, mut has_any_start) = (Vec::<Section>::new(), false);
    for (line, at) in own_lines(text, span).filter(|(line, _)| line.starts_with('@')) {
        let (word, rest) = first_word(&line[1..]);
        let is_boundary = word.starts_with("start") || word.starts_with("end");
        if let Some(open) =
            sections.last_mut().filter(|it| is_boundary && it.body.end() == span.end())
        {
            (open.body, open.is_closed) =
                (Span::new(open.body.start(), at.start()), word.starts_with("end"));
        }
        has_any_start |= word.starts_with("start");
        if word == "startuml" {
            let name = rest.trim().trim_start_matches("(id=").trim_matches([')', '"']);
            let name = (!name.is_empty()).then_some(name.into());
            sections.push(Section {
                name,
                header: at,
                body: Span::new(at.end(), span.end()),
                is_closed: false,
            });
        }
    }
    let first = own_lines(text, span).next().filter(|_| !has_any_start);
    sections.extend(first.map(|(_, header)| Section {
        name: None,
        header,
        body: span,
        is_closed: true,
    }));
    sections
}

/// With an `!include`, only reading that can tell.
pub(super) fn may_hold_sequence_diagram(text: &str, span: Span) -> bool {
    sections(text, span).iter().any(|section| {
        let preprocessed = preprocess(None, text, section.body);
        let statements = statements(&preprocessed);
        let has_only_includes = statements.iter().all(|it| matches!(it.1, Statement::Styling));
        preprocessed.has_macros && has_only_includes || is_sequence_diagram(&statements)
    })
}

pub(super) fn read(db: &dyn Db, file: File, text: &str, span: Span, out: &mut ChartFile) {
    for Section { name, header, body, is_closed } in sections(text, span) {
        let preprocessed = preprocess(Some((db, file)), text, body);
        let statements = statements(&preprocessed);
        if !is_sequence_diagram(&statements) {
            continue;
        }
        let mut reader = Reader::new(file, preprocessed.has_macros);
        for (span, problem) in &preprocessed.left_out {
            reader.canvas.report(
                codes::UNSUPPORTED,
                *span,
                format!("{problem}\nThe diagram is checked without it."),
            );
        }
        let mentions = mentions::mentions(text, body, &statements);
        for (line, statement) in statements {
            sketch::add(&mut reader.canvas, line, &statement, &preprocessed.lines);
            reader.statement(line, statement);
        }
        let mut canvas = reader.canvas;
        // PlantUML draws these all the same, so they are no error.
        while let Some((keyword, span)) = canvas.abandon() {
            canvas.unsupported(
                span,
                &format!("this `{keyword}` has no `end`, so what it covers is not known"),
            );
        }
        if !is_closed {
            canvas.error(header, "expected an `@enduml` for this `@startuml`");
        }
        canvas.roster.transient.extend(EDGES.map(Box::from));
        let chart = Body::Chart(canvas.finish(&mut out.diagnostics));
        out.diagrams.push(Diagram {
            name,
            mentions,
            ..Diagram::new(Notation::PlantUml, header.cover(body), header, chart)
        });
    }
}

struct Reader {
    canvas: Canvas,
    has_macros: bool,
    /// The sender and the receiver of the last message.
    last: Option<[Box<str>; 2]>,
    /// The same for each message that activated its receiver, to be answered by a `return`.
    calls: Vec<[Box<str>; 2]>,
    activates_by_itself: bool,
    /// A `create` that must stay right before the next message.
    preamble: Option<Span>,
    /// Whether no line with a meaning of its own has come since the last message.
    is_after_message: bool,
    reported_condition: Option<Span>,
}

impl Reader {
    fn new(file: File, has_macros: bool) -> Self {
        let (last, calls, activates_by_itself, preamble, is_after_message, reported_condition) =
            Default::default();
        Self {
            canvas: Canvas::new(file),
            has_macros,
            last,
            calls,
            activates_by_itself,
            preamble,
            is_after_message,
            reported_condition,
        }
    }

    fn unsupported(&mut self, span: Span, problem: &str) {
        let item = self.canvas.unsupported(span, problem);
        self.canvas.block.push(item);
    }

    fn statement(&mut self, line: &Line<'_>, statement: Statement<'_>) {
        use Statement::*;
        let (span, keyword) = (line.span, keyword_span(line));
        let is_attached = matches!(statement, Activate | Deactivate | Destroy(_) | Note);
        self.is_after_message &= is_attached;
        if self.is_after_message
            && let Some(Arrow { anchor: Some(Anchor::Statement(own)), .. }) =
                self.canvas.arrows.last_mut()
        {
            *own = own.cover(span);
        }
        match statement {
            Message(_) | Return(_) | Open(..) | Else(_) | End | Ref | Unreadable
                if let Some(condition) = line.condition =>
            {
                if self.reported_condition.replace(condition) != Some(condition) {
                    self.unsupported(
                        condition,
                        "the preprocessor's conditions and loops are not analysed",
                    );
                }
            }
            Message(arrow) => self.message(line, &arrow),
            Return(label) => match self.calls.pop().or(self.last.clone()) {
                Some([caller, callee]) => self.draw(
                    line,
                    &ArrowLine { from: &callee, to: vec![&caller], label, ..Default::default() },
                ),
                None => self.canvas.error(keyword, "this `return` has no message to answer"),
            },
            Activate => self.calls.extend(self.last.clone()),
            Deactivate => _ = self.calls.pop(),
            Autoactivate(is_on) => self.activates_by_itself = is_on,
            Create(name) | Destroy(name) => {
                self.canvas.roster.transient.push(name.into());
                self.preamble = self.preamble.or((!is_attached).then_some(span));
            }
            Open(construct, name, label) => self.canvas.open(construct, name, label, keyword),
            // Its block may have been opened under a condition.
            Else(_) | End if self.canvas.depth() == 0 && self.reported_condition.is_some() => {}
            Else(_) | End if self.canvas.depth() == 0 => {
                self.canvas
                    .error(keyword, format!("this `{}` is in no block", first_word(&line.text).0));
            }
            Else(label) => self.canvas.divide(label, keyword),
            End => self.canvas.close(),
            Ref => {
                self.unsupported(keyword, "the diagram that this `ref` stands for is not analysed")
            }
            Unclosed(closer) => {
                self.canvas.error(span, format!("expected `{closer}` to close this"))
            }
            Unreadable if self.has_macros && is_call(&line.text) => {
                self.unsupported(span, "macros are not analysed")
            }
            Unreadable if has_asciidoc(&line.text) => self.unsupported(
                span,
                "AsciiDoc's attributes, callouts and partial includes are not analysed",
            ),
            Unreadable => {
                let found = excerpt(&line.text);
                self.canvas.error(
                    span,
                    format!(
                        "expected a message such as `A -> B: text`, or a keyword, found {found}"
                    ),
                );
            }
            Note | Layout | Styling => {}
        }
    }

    fn message(&mut self, line: &Line<'_>, arrow: &ArrowLine<'_>) {
        self.draw(line, arrow);
        let by_itself = if arrow.is_dotted { "--" } else { "++" };
        let is_automatic =
            self.activates_by_itself && arrow.activation.is_empty() && !arrow.is_lost;
        for change in if is_automatic { by_itself } else { arrow.activation }.as_bytes().chunks(2) {
            match change {
                b"++" => self.calls.extend(self.last.clone()),
                b"--" => _ = self.calls.pop(),
                _ => self.canvas.roster.transient.push(arrow.to[0].into()),
            }
        }
    }

    fn draw(&mut self, line: &Line<'_>, arrow: &ArrowLine<'_>) {
        self.last = Some([arrow.from, arrow.to[0]].map(Box::from));
        let statement = self.preamble.take().unwrap_or(line.span).cover(line.span);
        self.is_after_message = !arrow.is_hidden;
        let kind = if arrow.is_lost { Kind::Lone(Side::Send) } else { Kind::Whole };
        let message = |to: &&str| {
            Message::new(arrow.from, to, &arrow.label.replace("\\n", " ")).with_kind(kind)
        };
        match &arrow.to[..] {
            _ if arrow.is_hidden => {}
            [to] => {
                let anchor = (!line.is_included).then_some(Anchor::Statement(statement));
                self.canvas.draw(message(to), Arrow { anchor, ..Arrow::at(line.span) });
            }
            several => self.canvas.draw_together(several.iter().map(message), line.span),
        }
    }
}

fn keyword_span(line: &Line<'_>) -> Span {
    let length = first_word(&line.text).0.len();
    if line.is_included || length == 0 {
        line.span
    } else {
        Span::new(line.span.start(), line.span.start() + length)
    }
}

fn has_asciidoc(line: &str) -> bool {
    let encloses = |open: char, close: char, is_inner: fn(char) -> bool| {
        line.split(open).skip(1).any(|rest| {
            rest.split_once(close).is_some_and(|(it, _)| !it.is_empty() && it.chars().all(is_inner))
        })
    };
    line.starts_with("include::")
        || encloses('{', '}', |it| it.is_alphanumeric() || "-_".contains(it))
        || encloses('<', '>', |it| it.is_ascii_digit())
}

fn is_call(line: &str) -> bool {
    let (word, rest) = first_word(line.trim_start_matches(['$', '%']));
    line.starts_with(['$', '%'])
        || !word.is_empty() && (rest.is_empty() || rest.trim_start().starts_with('('))
}
