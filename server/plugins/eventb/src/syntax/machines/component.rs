//! One machine or context, parsed alone so that a mistake in it costs no other.

use rossi::ParseError;
use tacit_engine::{Span, codes};

use super::event_names::{second_initialisation, with_plain_labels};
use super::outline::{Attributes, Heading};
use super::{Document, Place, Problem};

/// Of one formula in a row, with no comma between. Parsing takes more than linear time in them.
const MAX_OPERATORS: usize = 2000;

pub(super) struct Component {
    pub name: String,
    pub is_machine: bool,
    pub place: Place,
    pub needs: Vec<(String, Place)>,
    pub tree: Option<rossi::Component>,
    /// The index of a problem that keeps it from being used.
    pub error: Option<usize>,
    layout: Layout,
}

/// How the parser's spans lie in the document.
enum Layout {
    /// They count from this offset.
    Text(usize),
    /// They count from the start of each formula, after its entities are decoded.
    Xml(Attributes, std::sync::Arc<str>),
}

impl Component {
    pub fn all_in(document: &Document, index: usize, problems: &mut Vec<Problem>) -> Vec<Self> {
        let text = &document.text;
        let at = |span| Place { document: index, span };
        if document.is_prob_export() {
            let message = "this is a ProB export, which Tacit cannot read\n\
                Use the Rodin files that it was made from, or the model as text.";
            let start = text.len() - text.trim_start().len();
            let place = at(Span::new(start, start + "package".len()));
            problems.push(Problem {
                code: crate::codes::PROB_EXPORT,
                place,
                message: message.into(),
            });
            return Vec::new();
        }
        let (mut parts, mended) = (
            Vec::new(),
            document.is_xml().then(|| Document {
                text: with_plain_labels(text).into(),
                name: document.name.clone(),
            }),
        );
        if let Some(document) = &mended {
            let (heading, attributes) = document.xml_outline();
            parts.push((
                heading,
                Layout::Xml(attributes, document.text.clone()),
                &document.text[..],
            ));
        } else {
            let mut headings = document.headings();
            if headings.is_empty() && !rossi::comments::mask_comments(text).trim().is_empty() {
                headings.push(Heading::default());
            }
            let ends: Vec<_> =
                headings.iter().skip(1).map(|it| it.start).chain([text.len()]).collect();
            for (heading, end) in headings.into_iter().zip(ends) {
                let start = heading.start;
                parts.push((heading, Layout::Text(start), &text[start..end]));
            }
        }
        let components = parts.into_iter().map(|(heading, layout, text)| {
            let Heading { name, is_machine, span, needs, .. } = heading;
            let needs = needs.into_iter().map(|(name, span)| (name, at(span))).collect();
            let mut component =
                Self { name, is_machine, place: at(span), needs, tree: None, error: None, layout };
            match component.parse(text) {
                Ok(tree) => component.tree = Some(tree),
                Err(problem) => {
                    component.error = Some(problems.len());
                    problems.push(problem);
                }
            }
            component
        });
        components.collect()
    }

    fn parse(&self, text: &str) -> Result<rossi::Component, Problem> {
        let start = if let Layout::Text(start) = self.layout { start } else { 0 };
        let at = |span: Span| Place { span: span.shifted(start), ..self.place };
        if let Some(span) = overlong_formula(text) {
            let message =
                format!("this formula is over the limit of {MAX_OPERATORS} operators in a row");
            return Err(Problem { code: codes::LIMIT_EXCEEDED, place: at(span), message });
        }
        if let Some(span) = second_initialisation(text, matches!(self.layout, Layout::Xml(..))) {
            let message = "there is already an initialisation\nJoin the two, or give this event another name.".into();
            return Err(Problem { code: codes::DUPLICATE_NAME, place: at(span), message });
        }
        let parsed = match self.layout {
            Layout::Text(_) => rossi::parse(text),
            Layout::Xml(..) => rossi::parse_xml(text),
        };
        let mut tree = parsed.map_err(|error| {
            let is_limit = matches!(error, ParseError::NestingTooDeep { .. });
            let code = if is_limit { codes::LIMIT_EXCEEDED } else { codes::SYNTAX };
            let place = match (&self.layout, &error) {
                (Layout::Text(_), _) => at(error_span(&error, text)),
                (Layout::Xml(attributes, _), ParseError::MalformedAttribute { value, .. }) => {
                    let is_it = |span: &Span| {
                        quick_xml::escape::unescape(&text[span.range()])
                            .is_ok_and(|it| it == *value)
                    };
                    attributes.values().copied().filter(is_it).min().map_or(self.place, at)
                }
                _ => self.place,
            };
            Problem { code, place, message: error_message(&error) }
        })?;
        // Rodin names a component after its file.
        match &mut tree {
            rossi::Component::Context(context) => context.name.clone_from(&self.name),
            rossi::Component::Machine(machine) => machine.name.clone_from(&self.name),
        }
        Ok(tree)
    }

    /// The place of a name or a clause, or of a part of its formula.
    pub fn locate(&self, event: &str, label: &str, span: Option<rossi::ast::Span>) -> Place {
        let span = span.map(|span| Span::new(span.start, span.end));
        let found = match &self.layout {
            Layout::Text(start) => span.map(|span| span.shifted(*start)),
            Layout::Xml(attributes, text) => {
                attributes.get(&(event.into(), label.into())).map(|&whole| {
                    let raw = &text[whole.range()];
                    let is_inside =
                        |span: &Span| !raw.contains('&') && raw.get(span.range()).is_some();
                    span.filter(is_inside).map_or(whole, |span| span.shifted(whole.start()))
                })
            }
        };
        found.map_or(self.place, |span| Place { span, ..self.place })
    }

    pub fn place_of_finding(&self, found: &rossi_build::Diagnostic) -> Place {
        let mut path = found.origin.splitn(3, '.').skip(1);
        let (first, second) = (path.next().unwrap_or_default(), path.next().unwrap_or_default());
        let places = [self.locate(first, second, found.span), self.locate("", first, found.span)];
        places.into_iter().find(|place| *place != self.place).unwrap_or(self.place)
    }
}

fn overlong_formula(text: &str) -> Option<Span> {
    let mut count = 0;
    for (at, character) in rossi::comments::mask_comments(text).char_indices() {
        match character {
            '@' | ',' | '"' => count = 0,
            '(' | ')' | '{' | '}' | '_' | '=' | '.' => {}
            _ if character.is_alphanumeric() || character.is_whitespace() => {}
            _ if count == 3 * MAX_OPERATORS => {
                return Some(Span::new(at, at + character.len_utf8()));
            }
            // An operator in ASCII takes up to three characters.
            _ => count += if character.is_ascii() { 1 } else { 3 }.min(3 * MAX_OPERATORS - count),
        }
    }
    None
}

/// The word at which parsing failed.
fn error_span(error: &ParseError, text: &str) -> Span {
    let offset = |(line, column): (usize, usize)| {
        let start: usize =
            text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        start
            + text[start..]
                .chars()
                .take(column.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>()
    };
    let (start, end) = match error.span() {
        Some(span) => (span.start, span.end),
        None => error.position().map_or((0, 0), |position| (offset(position), 0)),
    };
    let start = text.floor_char_boundary(start.min(text.trim_end().len()));
    let word = text[start..].split(char::is_whitespace).next().unwrap_or_default();
    Span::new(start, text.floor_char_boundary(end.max(start + word.len())))
}

/// Without the parser's own line numbers, which count from the component, and its quotation.
fn error_message(error: &ParseError) -> String {
    let message = error.to_string();
    if let Some((_, expected)) = message.rsplit_once("= expected ") {
        let expected = expected.trim().replace(", or ", ", ").replace(" or ", ", ");
        let options = expected.split(", ");
        let options: Vec<_> =
            options.map(describe).collect::<indexmap::IndexSet<_>>().into_iter().collect();
        return format!("expected {}", tacit_engine::wording::list(options, "or"));
    }
    let message = message.trim_prefix("Pest parsing error: ");
    message.split(" at line ").next().unwrap_or_default().to_owned()
}

/// The parser names a token by itself, and anything else by a phrase.
fn describe(expected: &str) -> String {
    match expected {
        "EOI" => "the end of the file".into(),
        "identifier" => "a name".into(),
        phrase if phrase.contains(' ') => phrase.into(),
        token => format!("`{}`", token.to_ascii_lowercase()),
    }
}
