//! What each word of a scenario file is for, going by the marks around it, and the table of its names.

use rustc_hash::FxHashSet;
use tacit_engine::ide::{Look, Mention, NameKind, Section, Standing, Symbols};
use tacit_engine::syntax::{Token, TokenKind, tokens};
use tacit_engine::{Db, File, Span, names};

use super::model_names::machine;

pub(super) static PROCESS: NameKind = NameKind { noun: "a process", look: Look::Function };
pub(super) static MACHINE: NameKind = NameKind { noun: "a machine", look: Look::Namespace };
pub(super) static EVENT: NameKind = NameKind { noun: "an event", look: Look::Property };
pub(super) static FIELD: NameKind =
    NameKind { noun: "a variable, a parameter or a constant", look: Look::Variable };
pub(super) static SET: NameKind = NameKind { noun: "a set", look: Look::Type };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Keyword,
    Title,
    Machine,
    Path,
    Set,
    /// In a list of inputs or outputs.
    Listed,
    /// An event or a process.
    Step,
    Chosen,
    Asserted,
    Value,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a> {
    /// What the next word is for, unless it begins a declaration.
    pub(super) expects: Option<Slot>,
    pub(super) last_step: Option<Token<'a>>,
    pub(super) open_groups: usize,
    last: Option<Slot>,
    /// How many brackets are open within a field.
    open_in_field: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn read(
        &mut self,
        text: &'a str,
        end: usize,
        mut visit: impl FnMut(Token<'a>, Option<Slot>, Option<Token<'a>>),
    ) {
        let mut code =
            tokens(text, Span::new(0, end)).filter(|it| it.kind != TokenKind::Comment).peekable();
        while let Some(token) = code.next() {
            let next = code.peek().copied();
            let slot =
                if token.is_name() { Some(self.word(token, next)) } else { self.mark(token) };
            visit(token, slot, next);
        }
    }

    fn word(&mut self, token: Token<'a>, next: Option<Token<'_>>) -> Slot {
        let slot = match self.expects.take() {
            Some(Slot::Set) => Slot::Set,
            _ if next.is_some_and(|it| it.text == "=") => {
                *self = Self::default();
                Slot::Title
            }
            Some(slot) => slot,
            None => {
                self.expects = match token.text {
                    "model" => Some(Slot::Machine),
                    "from" => Some(Slot::Path),
                    "size" | "type" => Some(Slot::Set),
                    "inputs" | "outputs" => Some(Slot::Listed),
                    "integers" => Some(Slot::Value),
                    _ => None,
                };
                Slot::Keyword
            }
        };
        self.last = Some(slot);
        self.last_step = (slot == Slot::Step).then_some(token).or(self.last_step);
        slot
    }

    fn mark(&mut self, token: Token<'_>) -> Option<Slot> {
        let is_field = matches!(self.expects, Some(Slot::Chosen | Slot::Asserted | Slot::Value));
        self.expects = match token.text {
            "(" | "{" => {
                *(if is_field { &mut self.open_in_field } else { &mut self.open_groups }) += 1;
                self.expects
            }
            ")" | "}" => {
                let open = if self.open_in_field > 0 {
                    &mut self.open_in_field
                } else {
                    &mut self.open_groups
                };
                *open = open.saturating_sub(1);
                None
            }
            "," => self.last,
            "?" => Some(Slot::Chosen),
            "!" => Some(Slot::Asserted),
            "∅" => None,
            "." | "‥" | "-" | "−" => Some(Slot::Value),
            _ if self.open_in_field > 0 || self.last == Some(Slot::Set) => Some(Slot::Value),
            _ => Some(Slot::Step),
        };
        None
    }
}

#[salsa::tracked(no_eq)]
pub(super) fn table_of(db: &dyn Db, file: File) -> Symbols {
    let (text, mut symbols, mut titles) = (file.text(db), Symbols::default(), FxHashSet::default());
    Reader::default().read(text, text.len(), |token, slot, _| {
        titles.extend((slot == Some(Slot::Title)).then_some(token.text))
    });
    let events: FxHashSet<_> = machine(db, file)
        .iter()
        .flat_map(|(_, _, system)| &system.events)
        .map(|it| &*it.name)
        .collect();

    let (mut title, mut is_after_arrow) = (None, false);
    Reader::default().read(text, text.len(), |token @ Token { span, .. }, slot, next| {
        let (name, is_arrow) =
            (names::unquote(token.text), |it: Token<'_>| matches!(it.text, "->" | "→"));
        // A process may be named after its main event, which is what arrows lead to.
        let is_event = events.contains(&*name)
            && (is_after_arrow
                || title == Some(token.text)
                || next.is_some_and(|it| is_arrow(it) || "?!.".contains(it.text)));
        let kind = match slot {
            Some(Slot::Title) => {
                symbols.sections.push(Section {
                    name: name.to_string(),
                    look: PROCESS.look,
                    span,
                    header: span,
                });
                title = Some(token.text);
                Some(&PROCESS)
            }
            Some(Slot::Keyword) => {
                title = None;
                None
            }
            Some(Slot::Path) => {
                symbols.links.push((span, file.folder(db).join(&*name)));
                None
            }
            Some(Slot::Step) if token.text == "SKIP" => None,
            Some(Slot::Step) if titles.contains(&*name) && !is_event => Some(&PROCESS),
            Some(Slot::Step | Slot::Listed) => Some(&EVENT),
            Some(Slot::Machine) => Some(&MACHINE),
            Some(Slot::Set) => Some(&SET),
            Some(Slot::Chosen | Slot::Asserted) => Some(&FIELD),
            Some(Slot::Value) if title.is_some() && name.starts_with(char::is_alphabetic) => {
                Some(&FIELD)
            }
            Some(Slot::Value) | None => None,
        };
        let standing =
            if slot == Some(Slot::Title) { Standing::Declaration } else { Standing::Use };
        symbols.mentions.extend(kind.map(|kind| Mention { span, kind, scope: 0, standing }));
        if let Some(section) = symbols.sections.last_mut().filter(|_| title.is_some()) {
            section.span = section.span.cover(span);
        }
        is_after_arrow = is_arrow(token);
    });
    symbols
}
