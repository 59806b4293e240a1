//! Mermaid's sequence diagrams.

use tacit_engine::ide::Standing;
use tacit_engine::{File, Span};

use super::canvas::{Canvas, Construct, in_order};
use super::lines::{Slice, excerpt, first_word, lines, past_placement};
use super::{Anchor, Arrow, Beside, Body, ChartFile, Diagram, Mentions, Notation, Stroke};
use crate::model::Message;

const HEADER: &str = "sequenceDiagram";

/// Each before any that it starts with.
const FORWARD_ARROWS: [&str; 18] = [
    "-->>", "-->", "--x", "--X", "--)", r"--|\", "--|/", r"--\\", "--//", "->>", "->", "-x", "-X",
    "-)", r"-|\", "-|/", r"-\\", "-//",
];
const REVERSE_ARROWS: [&str; 8] = ["/|--", r"\|--", "//--", r"\\--", "/|-", r"\|-", "//-", r"\\-"];
const TWO_WAY_ARROWS: [&str; 2] = ["<<-->>", "<<->>"];

/// The lines past the front matter, without comments and directives.
fn code_lines(text: &str, span: Span) -> impl Iterator<Item = Slice<'_>> {
    let mut lines = lines(text, span).peekable();
    if lines.next_if(|line| line.text == "---").is_some() {
        lines.find(|line| line.text == "---");
    }
    std::iter::from_fn(move || {
        loop {
            let mut line = lines.next()?;
            while line.text.starts_with("%%{") {
                let last =
                    std::iter::once(line).chain(&mut lines).find(|it| it.text.contains("}%%"))?;
                line = last.from(last.text.find("}%%")? + 3).trim();
            }
            if !line.text.is_empty() && !line.text.starts_with('%') {
                return Some(line);
            }
        }
    })
}

fn title_in_front_matter(text: &str, span: Span) -> Option<Box<str>> {
    let mut lines = lines(text, span).map(|line| line.text);
    lines.next().filter(|&line| line == "---")?;
    let title =
        lines.take_while(|&line| line != "---").find_map(|line| line.strip_prefix("title:"))?;
    Some(title.trim().trim_matches(['"', '\'']).into())
}

pub(super) fn opens_sequence_diagram(text: &str, span: Span) -> bool {
    code_lines(text, span).next().is_some_and(|line| first_word(line.text).0 == HEADER)
}

pub(super) fn read(file: File, text: &str, span: Span, out: &mut ChartFile) {
    let mut lines = code_lines(text, span);
    let Some(first) = lines.next() else { return };
    let mut reader = Reader {
        canvas: Canvas::new(file),
        title: title_in_front_matter(text, span),
        preamble: None,
        is_in_braces: false,
        mentions: Mentions::default(),
    };
    std::iter::once(first.from(HEADER.len())).chain(lines).for_each(|line| reader.line(line));
    while let Some((keyword, span)) = reader.canvas.abandon() {
        reader.canvas.error(span, format!("expected an `end` for this `{keyword}`"));
    }
    let body = Body::Chart(reader.canvas.finish(&mut out.diagnostics));
    let diagram = Diagram::new(Notation::Mermaid, span, first.to(HEADER.len()).span(), body);
    out.diagrams.push(Diagram { name: reader.title, mentions: reader.mentions, ..diagram });
}

struct Reader {
    canvas: Canvas,
    title: Option<Box<str>>,
    /// A `create` or `destroy` that must stay right before the next message.
    preamble: Option<Span>,
    /// Whether a description or a participant's data goes on from an earlier line.
    is_in_braces: bool,
    mentions: Mentions,
}

/// A statement ends at `;` or at a comment, but `#59;` and the like stand for characters.
fn statement_length(text: &str) -> usize {
    let mut from = 0;
    while let Some(at) = text[from..].find([';', '#']).map(|at| from + at) {
        match first_word(&text[at + 1..]) {
            (code, rest)
                if text[at..].starts_with('#') && !code.is_empty() && rest.starts_with(';') =>
            {
                from = at + code.len() + 2;
            }
            // As in `C#`, before the text of a message.
            ("", _)
                if text[at..].starts_with('#')
                    && text[..at].ends_with(char::is_alphanumeric)
                    && !text[..at].contains(':') =>
            {
                from = at + 1
            }
            _ => return at,
        }
    }
    text.len()
}

fn label(written: &str) -> String {
    let written = written.trim_start_matches(':').trim_start();
    let mut tags = ["wrap:", "nowrap:"]
        .iter()
        .find_map(|it| written.strip_prefix(it))
        .unwrap_or(written)
        .split('<');
    let first = tags.next().unwrap_or_default().to_owned();
    let text = tags.fold(first, |text, part| match part.split_once('>') {
        Some((tag, rest)) if tag.trim_end_matches('/').trim_end().eq_ignore_ascii_case("br") => {
            text + " " + rest
        }
        _ => text + "<" + part,
    });
    let mut parts = text.split('#');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |label, part| {
        let (code, rest) = part.split_once(';').unwrap_or((part, ""));
        let number = if code.starts_with(|c: char| c.is_ascii_digit()) { "#" } else { "" };
        label + &html_escape::decode_html_entities(&format!("&{number}{code};")) + rest
    })
}

impl Reader {
    fn line(&mut self, mut rest: Slice<'_>) {
        loop {
            if self.is_in_braces {
                let Some(brace) = rest.text.find('}') else { return };
                self.is_in_braces = false;
                rest = rest.from(brace + 1).trim();
                if first_word(rest.text).0 == "as" {
                    rest = rest.from(statement_length(rest.text));
                }
            }
            rest = rest
                .from(
                    rest.text.len()
                        - rest
                            .text
                            .trim_start_matches(|it: char| it.is_whitespace() || it == ';')
                            .len(),
                )
                .trim();
            if rest.text.is_empty() || rest.text.starts_with(['#', '%']) {
                return;
            }
            rest = rest.from(self.statement(rest));
        }
    }

    /// Reads the first statement of a text, and gives its length.
    fn statement(&mut self, text: Slice<'_>) -> usize {
        let length = statement_length(text.text);
        let statement = text.to(length).trim();
        let (word, rest) = first_word(statement.text);
        let (keyword, span) = (word.to_ascii_lowercase(), statement.to(word.len()).span());
        let mut open = |construct| self.canvas.open(construct, &keyword, &label(rest), span);
        match &*keyword {
            "alt" | "opt" => open(Construct::Alt),
            "loop" => open(Construct::Loop),
            "par" | "par_over" => open(Construct::Par),
            "critical" => open(Construct::Critical),
            "break" => open(Construct::Break),
            "rect" | "box" => open(Construct::Plain),
            "else" => self.divide(&keyword, "alt", rest, span),
            "and" => self.divide(&keyword, "par", rest, span),
            "option" => self.divide(&keyword, "critical", rest, span),
            "end" => {
                if self.canvas.depth() == 0 {
                    self.canvas.error(span, "this `end` has no block to close");
                }
                self.canvas.close();
                return word.len();
            }
            "accdescr" if rest.trim_start().starts_with('{') => {
                self.is_in_braces = true;
                return word.len();
            }
            "acctitle" | "accdescr" if rest.trim_start().starts_with(':') => {
                return text.text.len();
            }
            "title" if rest.starts_with(|it: char| it.is_whitespace() || it == ':') => {
                self.title = Some(label(rest).trim().into())
            }
            "participant" | "actor" | "create" | "destroy" | "activate" | "deactivate" | "note"
                if starts_with_arrow(rest) =>
            {
                self.canvas.error(
                    span,
                    format!("`{word}` is a keyword, so Mermaid takes it for no participant"),
                );
            }
            "participant" | "actor" | "create" | "destroy" => {
                return self.participant(&keyword, statement).unwrap_or(length);
            }
            "note" | "link" | "links" | "properties" | "details"
                if rest.starts_with(char::is_whitespace) && !starts_with_arrow(rest) =>
            {
                let head = rest.split(':').next().unwrap_or_default();
                let names =
                    if keyword == "note" { past_placement(head).unwrap_or_default() } else { head };
                names.split(',').for_each(|name| self.mention(statement, name, Standing::Use));
                if head.contains("->") {
                    self.canvas.error(
                        span,
                        format!(
                            "`{word}` is a keyword, so Mermaid takes no name that begins with it"
                        ),
                    );
                } else if !rest.contains(':') {
                    self.canvas.error(
                        statement.span(),
                        format!("expected `:` and some text after this `{word}`"),
                    );
                }
                if let Some((place, text)) = rest.split_once(':').filter(|_| keyword == "note") {
                    let beside =
                        Beside::read(place, |it| Some(it.trim()).filter(|it| !it.is_empty()), None);
                    self.canvas.stroke(Stroke::Note(beside, label(text).into()), statement.span());
                }
            }
            "activate" | "deactivate" => self.mention(statement, rest, Standing::Use),
            "autonumber" => {}
            _ => self.message(statement),
        }
        length
    }

    fn mention(&mut self, statement: Slice<'_>, name: &str, standing: Standing) {
        self.mentions
            .participants
            .extend(statement.span_of(name.trim()).map(|span| (span, standing)));
    }

    fn divide(&mut self, keyword: &str, opener: &str, text: &str, span: Span) {
        match self.canvas.keyword() {
            Some(open) if open.starts_with(opener) => self.canvas.divide(&label(text), span),
            Some(open) => self.canvas.error(
                span,
                format!("`{keyword}` belongs in `{opener}`, but the innermost block is `{open}`"),
            ),
            None => self
                .canvas
                .error(span, format!("`{keyword}` belongs in `{opener}`, but no block is open")),
        }
    }

    /// Gives where its data starts, if it has any.
    fn participant(&mut self, keyword: &str, statement: Slice<'_>) -> Option<usize> {
        let rest = statement.text[keyword.len()..].trim_start();
        let rest = if keyword == "create" { first_word(rest).1.trim_start() } else { rest };
        let is_as =
            |it: &[u8]| matches!(it, [b' ' | b'\t', b'a' | b'A', b's' | b'S', b' ' | b'\t']);
        let alias = rest.as_bytes().windows(4).position(is_as);
        let name = rest[..alias.unwrap_or(rest.len())].split("@{").next()?.trim();
        if name.is_empty() {
            self.canvas
                .error(statement.span(), format!("expected a name after `{}`", statement.text));
        }
        self.mention(
            statement,
            name,
            if keyword == "destroy" { Standing::Use } else { Standing::Declaration },
        );
        if keyword != "destroy" && !name.is_empty() {
            let shown = alias.map_or(name.to_owned(), |at| label(&rest[at + " as ".len()..]));
            self.canvas.stroke(Stroke::Member(name.into(), shown.into()), statement.span());
        }
        if matches!(keyword, "create" | "destroy") {
            self.canvas.roster.transient.push(name.into());
            self.preamble.get_or_insert(statement.span());
        }
        self.is_in_braces = rest[name.len()..].trim_start().starts_with("@{");
        statement.text.find("@{").filter(|_| self.is_in_braces)
    }

    fn message(&mut self, statement: Slice<'_>) {
        let (head, text) = statement.text.split_once(':').unzip();
        let head = head.unwrap_or(statement.text);
        let Some((at, arrow)) =
            head.char_indices().find_map(|(at, _)| Some((at, arrow_at(&head[at..])?)))
        else {
            let problem = format!(
                "expected a message such as `A->>B: text`, or a keyword, found {}",
                excerpt(statement.text)
            );
            return self.canvas.error(statement.span(), problem);
        };
        let right = head[at + arrow.len()..].trim_start();
        let right = right.trim_prefix(['+', '-']);
        let [left, right] =
            [head[..at].trim().trim_end_matches("()"), right.trim().trim_start_matches("()")]
                .map(str::trim);
        let is_name = |name: &str| !name.is_empty() && !name.contains(['<', '>', '+', ',']);
        for name in [left, right].into_iter().filter(|name| is_name(name)) {
            self.mention(statement, name, Standing::Introduction);
        }
        let problem = match text {
            _ if !is_name(left) => format!("expected a participant before `{arrow}`"),
            _ if !is_name(right) => format!("expected a participant after `{arrow}`"),
            None => format!("expected `:` and the message's text after {}", excerpt(right)),
            Some(text) => {
                let (from, to) = match arrow {
                    _ if TWO_WAY_ARROWS.contains(&arrow) => in_order(left, right),
                    _ if REVERSE_ARROWS.contains(&arrow) => (right, left),
                    _ => (left, right),
                };
                self.mentions.labels.extend(statement.span_of(text.trim()));
                self.canvas.style(arrow.contains("--"), TWO_WAY_ARROWS.contains(&arrow));
                let span = statement.span();
                let anchor =
                    Some(Anchor::Statement(self.preamble.take().unwrap_or(span).cover(span)));
                return self.canvas.draw(
                    Message::new(from, to, &label(text)),
                    Arrow { anchor, ..Arrow::at(span) },
                );
            }
        };
        self.canvas.error(statement.span(), problem);
    }
}

fn arrow_at(text: &str) -> Option<&'static str> {
    let arrows = FORWARD_ARROWS.into_iter().chain(REVERSE_ARROWS).chain(TWO_WAY_ARROWS);
    arrows
        .take_while(|_| text.starts_with(['-', '/', '\\', '<']))
        .find(|arrow| text.starts_with(arrow))
}

fn starts_with_arrow(text: &str) -> bool {
    arrow_at(text.trim_start()).is_some()
}
