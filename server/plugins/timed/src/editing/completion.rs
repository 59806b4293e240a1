//! What can be written at a cursor.

use indexmap::IndexSet;
use tacit_engine::ide::{self, Completion, Completions, Look, NameKind, Standing, keywords};
use tacit_engine::jobs::Budget;
use tacit_engine::syntax::{TokenKind, tokens};
use tacit_engine::{Db, File, Span, names};

use super::kindred::subject;
use super::kinds::{INPUT, OUTPUT, STATE, USER_STATE};
use super::table::table_of;
use crate::Timed;
use crate::analysis::verdict::outlook;
use crate::model::{Label, Machine, Names};
use crate::queries::Scope;
use crate::syntax::slots::{Kind, Reader, Slot};
use crate::syntax::{DOT, TFSM, invariant_from};

/// About a millisecond. Past it, names keep the order of the machine.
const OUTLOOK_BUDGET: u64 = 400_000;

const DECLARATIONS: [[&str; 3]; 7] = [
    ["invariant", "What an input must answer", "invariant ${1:name}: ${2:input} -> {${3:output}}"],
    [
        "machine",
        "States and transitions",
        "machine ${1:Name} {\n  initial ${2:Idle}\n  ${2:Idle} -> ${3:Busy}: ${4:input} / ${5:output}\n}",
    ],
    ["machine from", "A machine in a DOT file", "machine ${1:Name} from \"$2\""],
    [
        "deadline",
        "What must follow in time, in logs",
        "deadline ${1:name}: ${2:input} leads to ${3:input} within ${4:1s}",
    ],
    ["log", "Recorded sessions", "log ${1:Name} from \"$2\""],
    [
        "user",
        "How likely each input is",
        "user ${1:Name} {\n  initial ${2:arriving}\n  ${2:arriving} -> ${3:busy}: ${4:input} @ ${5:1}\n}",
    ],
    ["import", "The machines, users and logs of another spec", "import \"$1\""],
];

const LOG_OPTIONS: [[&str; 3]; 10] = [
    ["session", "The column that tells sessions apart", "session ${1:column}"],
    ["input", "The column of inputs", "input ${1:column}"],
    ["output", "The column of outputs", "output ${1:column}"],
    ["time", "The column of starting times", "time ${1:column}"],
    ["duration", "The column of durations, and their unit", "duration ${1:column} ${2:ms}"],
    ["user", "The column of users", "user ${1:column}"],
    ["lifecycle", "The column that pairs a step's start with its end", "lifecycle ${1:column}"],
    ["where", "Only the rows with a value", "where ${1:column} = ${2:value}"],
    ["timeout", "The silence that ends a session", "timeout ${1:30min}"],
    ["partial", "Sessions may have begun before the log", "partial"],
];

struct Cursor<'db> {
    db: &'db dyn Db,
    scope: ide::Scope,
    /// Where the declaration starts.
    start: usize,
    typed: Span,
    reader: Reader,
}

pub(super) fn completions(db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
    let typed = ide::typed_at(db, file, offset, TFSM.comment_markers)?;
    let (start, number) = table_of(db, file).declaration_at(typed.start());
    let mut code = tokens(file.text(db), Span::new(start, typed.start()))
        .filter(|it| it.kind != TokenKind::Comment)
        .peekable();
    let mut reader = Reader::default();
    while let Some(token) = code.next() {
        reader.take(token, code.peek().map(|next| next.kind));
    }
    let cursor = Cursor { db, scope: ide::Scope { file, number }, start, typed, reader };
    Some(Completions { span: typed, items: cursor.items() })
}

impl Cursor<'_> {
    fn text(&self, span: Span) -> &str {
        &self.scope.file.text(self.db)[span.range()]
    }

    fn items(&self) -> Vec<Completion> {
        let Self { db, scope: ide::Scope { file, .. }, typed, reader, .. } = *self;
        match reader.expects {
            None => self.continuations(),
            Some(Slot::Path) => ide::paths(db, file, typed, |path| match reader.kind {
                Some(Kind::Import) => TFSM.has_extension_of(path),
                Some(Kind::Machine) => DOT.has_extension_of(path),
                _ => !TFSM.has_extension_of(path) && !DOT.has_extension_of(path),
            }),
            Some(Slot::Machine) => {
                let scope = Scope::of(db, file);
                scope
                    .machines
                    .iter()
                    .map(|it| Completion::new(names::spell(it.name()), Look::Namespace, ""))
                    .collect()
            }
            Some(Slot::State(_)) => self.states(),
            Some(Slot::Input(Standing::Use)) => {
                self.of_machine(&INPUT, |machine| &machine.inputs, |label| label.input)
            }
            Some(Slot::Output(Standing::Use)) => {
                self.of_machine(&OUTPUT, |machine| &machine.outputs, |label| label.output)
            }
            Some(Slot::Input(_)) => self.mentioned(self.scope, &INPUT),
            Some(Slot::Output(_)) => self.mentioned(self.scope, &OUTPUT),
            Some(Slot::Number) if reader.is_in_interval => keywords(["inf"]).collect(),
            Some(_) => Vec::new(),
        }
    }

    /// Where no name is due.
    fn continuations(&self) -> Vec<Completion> {
        let Reader { kind, is_in_body, last, is_after_star, .. } = self.reader;
        let before =
            self.text(Span::new(self.start, self.typed.start())).trim_end_matches([' ', '\t']);
        let is_on_new_line = before.is_empty() || before.ends_with(['\n', '\r']);
        let words: &[&str] = match (kind, is_in_body) {
            (Some(Kind::Machine), true) if is_on_new_line => {
                return self.entries(&["initial", "inputs", "outputs"]);
            }
            (Some(Kind::User), true) if is_on_new_line => {
                return self.entries(&["initial", "weight"]);
            }
            (Some(Kind::Log), true) => return Completion::snippets(&LOG_OPTIONS).collect(),
            _ if is_on_new_line => return Completion::snippets(&DECLARATIONS).collect(),
            (Some(Kind::Invariant), true) if is_after_star => &["except"],
            (Some(Kind::Deadline), true) => &["leads to", "within"],
            (_, true) | (None | Some(Kind::Import), _) => &[],
            _ if !matches!(last, Some(Slot::Title(_) | Slot::Machine)) => &[],
            (Some(Kind::Machine), _) => &["from"],
            (Some(Kind::User), _) => &["for"],
            (Some(Kind::Log), _) => &["from", "for"],
            (Some(Kind::Invariant | Kind::Deadline), _) => &["for", "in"],
        };
        keywords(words.iter().copied()).collect()
    }

    fn entries(&self, words: &[&str]) -> Vec<Completion> {
        let rest = if self.reader.kind == Some(Kind::User) { "@ ${4:1}" } else { "/ ${4:output}" };
        let line = Completion::snippet(
            "transition",
            "A whole line",
            &format!("${{1:From}} -> ${{2:To}}: ${{3:input}} {rest}"),
        );
        self.states().into_iter().chain(keywords(words.iter().copied())).chain([line]).collect()
    }

    fn states(&self) -> Vec<Completion> {
        match self.reader.kind {
            Some(Kind::User) => {
                self.mentioned(ide::Scope { number: self.start as u32, ..self.scope }, &USER_STATE)
            }
            _ => self.mentioned(self.scope, &STATE),
        }
    }

    fn mentioned(&self, scope: ide::Scope, kind: &NameKind) -> Vec<Completion> {
        let all = ide::names_in(self.db, &Timed, scope, kind, self.typed);
        all.iter().map(|name| Completion::new(names::spell(name), kind.look, "")).collect()
    }

    /// Those that the machine can have at this point of a rule come first.
    fn of_machine(
        &self,
        kind: &NameKind,
        all: fn(&Machine) -> &Names,
        of: fn(&Label) -> usize,
    ) -> Vec<Completion> {
        let scope = Scope::of(self.db, self.scope.file);
        let Some(source) = scope.source(scope.resolve(&subject(self.db, self.scope))) else {
            return self.mentioned(self.scope, kind);
        };
        let machine = &*source.text.model;
        let possible: Option<IndexSet<_>> =
            self.outlook(machine).map(|labels| labels.map(of).collect());
        let set =
            Span::new(self.reader.output_set.unwrap_or(self.typed.start()), self.typed.start());
        let listed: Vec<_> =
            tokens(self.scope.file.text(self.db), set).map(|it| names::unquote(it.text)).collect();

        let ids: IndexSet<_> =
            possible.iter().flatten().copied().chain(0..all(machine).count()).collect();
        let item = |id: usize| {
            let detail = possible
                .as_ref()
                .map_or("", |it| if it.contains(&id) { "possible here" } else { "never here" });
            Completion::new(names::spell(&all(machine)[id]), kind.look, detail)
        };
        ids.into_iter()
            .filter(|&id| !listed.iter().any(|it| *it == all(machine)[id]))
            .map(item)
            .collect()
    }

    fn outlook<'a>(
        &self,
        machine: &'a Machine,
    ) -> Option<impl Iterator<Item = &'a Label> + use<'a>> {
        let Reader { kind, premise, input, is_in_except, .. } = self.reader;
        let premise =
            if kind == Some(Kind::Invariant) && !is_in_except { self.text(premise) } else { "" };
        let probe =
            invariant_from(&format!("{premise}\n{} -> ?", input.map_or("?", |it| self.text(it))))?;
        let labels = outlook(machine, &probe, &mut Budget::new(OUTLOOK_BUDGET)).ok()?;
        Some(labels.into_iter().map(|label| &machine.labels[label]))
    }
}
