//! What can be written at a cursor.

use indexmap::IndexSet;
use tacit_engine::ide::{self, Completion, Completions, Editing, NameKind, Scope, keywords};
use tacit_engine::syntax::{Token, TokenKind, tokens};
use tacit_engine::{Db, File, Span, line_index, names};

use super::{messages_around, notation};
use crate::Charts;
use crate::model::Message;
use crate::syntax::hmsc::{Slot, slot_at};
use crate::syntax::table::{CHART, MESSAGE, NODE, PARTICIPANT, table};
use crate::syntax::{LANGUAGES, Notation};

const HMSC_DECLARATIONS: [[&str; 3]; 3] = [
    [
        "chart",
        "A chart, written out",
        "chart ${1:Name} {\n  ${2:Sender} -> ${3:Receiver}: ${4:message}\n}",
    ],
    ["chart from", "A chart in another file", "chart ${1:Name} from \"$2\""],
    [
        "forbid",
        "A run that must not happen",
        "forbid ${1:name} {\n  ${2:Sender} -> ${3:Receiver}: ${4:message}\n}",
    ],
];

const MSCGEN_STATEMENTS: [[&str; 3]; 6] = [
    ["message", "An arrow with a label", "${1:a} -> ${2:b} [label=\"${3:message}\"];"],
    ["alt", "One of several branches", "${1:a} alt ${2:b} {\n  $3\n  ---;\n  $4\n};"],
    ["opt", "This or nothing", "${1:a} opt ${2:b} {\n  $3\n};"],
    ["loop", "Any number of times", "${1:a} loop ${2:b} {\n  $3\n};"],
    ["par", "Branches with no order between them", "${1:a} par ${2:b} {\n  $3\n  ---;\n  $4\n};"],
    ["note", "Text, with no behaviour", "${1:a} note ${1:a} [label=\"${2:text}\"];"],
];

const MSCGEN_ATTRIBUTES: [&str; 7] =
    ["label", "url", "id", "arcskip", "linecolor", "textcolor", "textbgcolor"];

const Z120_STATEMENTS: [[&str; 3]; 9] = [
    ["out", "Send a message", "out ${1:message} to ${2:instance};"],
    ["in", "Receive a message", "in ${1:message} from ${2:instance};"],
    ["instance", "A participant and its events", "${1:Name}: instance;\n  $2\nendinstance;"],
    ["msc", "A chart", "msc ${1:Name};\n  $2\nendmsc;"],
    ["reference", "Another chart, in this place", "reference ${1:Chart};"],
    ["alt", "One of several branches", "all: alt begin;\n  $1\nalt;\n  $2\nalt end;"],
    ["opt", "This or nothing", "all: opt begin;\n  $1\nopt end;"],
    ["loop", "Any number of times", "all: loop <0, inf> begin;\n  $1\nloop end;"],
    ["concurrent", "Events in any order", "concurrent;\n  $1\nendconcurrent;"],
];

struct Cursor<'db> {
    db: &'db dyn Db,
    file: File,
    typed: Span,
    /// The tokens before it on its line, since the last `;`.
    before: Vec<Token<'db>>,
}

pub(super) fn completions(db: &dyn Db, file: File, offset: usize) -> Option<Completions> {
    // A file of Z.120 may have no diagram yet.
    let notation = notation(db, file).unwrap_or(Notation::Z120);
    let typed = ide::typed_at(db, file, offset, notation.language().comment_markers)?;
    let index = line_index(db, file);
    let line = Span::new(index.line_span(index.line_of(offset)).start(), typed.start());
    let mut before: Vec<_> = tokens(file.text(db), line).collect();
    before.drain(..before.iter().rposition(|it| it.text == ";").map_or(0, |at| at + 1));
    let cursor = Cursor { db, file, typed, before };
    let items = match notation {
        Notation::Hmsc => cursor.in_hmsc(),
        Notation::Mscgen => cursor.in_mscgen(),
        _ => cursor.in_z120(),
    };
    Some(Completions { span: typed, items })
}

impl Cursor<'_> {
    fn item(&self, name: &str, kind: &NameKind, detail: &str) -> Completion {
        Completion::new(
            Charts.spell(self.db, self.file.at(self.typed), kind, name),
            kind.look,
            detail,
        )
    }

    fn names(&self, kind: &NameKind, number: u32) -> Vec<Completion> {
        let all =
            ide::names_in(self.db, &Charts, Scope { file: self.file, number }, kind, self.typed);
        all.iter().map(|name| self.item(name, kind, "")).collect()
    }

    /// Those that are already drawn between the two ends of an arrow come first.
    fn labels(&self, ends: &[Token<'_>]) -> Vec<Completion> {
        let ends: Vec<_> =
            ends.iter().filter(|it| it.is_name()).map(|it| names::unquote(it.text)).collect();
        let is_between = |it: &&Message| {
            ends.array_windows().any(|[from, to]| **from == *it.from && **to == *it.to)
        };
        let scope = Scope { file: self.file, number: 0 };
        let known = ide::names_in(self.db, &Charts, scope, &MESSAGE, self.typed);
        let near: IndexSet<_> = messages_around(self.db, scope)
            .filter(is_between)
            .map(|it| &*it.label)
            .filter(|it| known.contains(*it))
            .collect();
        let all: IndexSet<_> =
            near.iter().copied().chain(known.iter().map(String::as_str)).collect();
        all.iter()
            .map(|name| {
                self.item(
                    name,
                    &MESSAGE,
                    if near.contains(name) { "between these two" } else { "" },
                )
            })
            .collect()
    }

    fn in_hmsc(&self) -> Vec<Completion> {
        let with = |mut names: Vec<Completion>, words: &[&str]| {
            names.extend(keywords(words.iter().copied()));
            names
        };
        match slot_at(self.file.text(self.db), self.typed.start()) {
            (Slot::Source, _) => with(self.names(&CHART, 0), &["start"])
                .into_iter()
                .chain(Completion::snippets(&HMSC_DECLARATIONS))
                .collect(),
            (Slot::Target, _) => with(self.names(&CHART, 0), &["end"]),
            (Slot::Sender, true) => with(self.names(&PARTICIPANT, 0), &["...", "send", "receive"]),
            (Slot::Sender | Slot::Receiver, _) => self.names(&PARTICIPANT, 0),
            (Slot::Label, _) => self.labels(&self.before),
            (Slot::Keyword, _) => with(Vec::new(), &["from"]),
            (Slot::Path, _) => ide::paths(self.db, self.file, self.typed, |path| {
                LANGUAGES[1..].iter().any(|it| it.has_extension_of(path))
            }),
            (Slot::ChartTitle | Slot::ForbidTitle, _) => Vec::new(),
        }
    }

    fn in_mscgen(&self) -> Vec<Completion> {
        let bracket = self
            .before
            .iter()
            .rposition(|it| matches!(it.text, "[" | "]"))
            .filter(|&at| self.before[at].text == "[");
        match (bracket, &self.before[..]) {
            (Some(at), [.., key, sign])
                if sign.text == "=" && key.text.eq_ignore_ascii_case("label") =>
            {
                self.labels(&self.before[..at])
            }
            (Some(_), [.., last]) if matches!(last.text, "[" | ",") => {
                keywords(MSCGEN_ATTRIBUTES).collect()
            }
            (Some(_), _) => Vec::new(),
            (_, [] | [.., Token { kind: TokenKind::Mark('{'), .. }]) => self
                .names(&PARTICIPANT, 0)
                .into_iter()
                .chain(Completion::snippets(&MSCGEN_STATEMENTS))
                .collect(),
            (_, [only]) if only.is_name() => {
                keywords(["alt", "opt", "loop", "par", "note", "box"]).collect()
            }
            _ => self.names(&PARTICIPANT, 0),
        }
    }

    fn in_z120(&self) -> Vec<Completion> {
        let words: Vec<_> = self.before.iter().map(|it| it.text.to_ascii_lowercase()).collect();
        let has = |word: &str| words.iter().any(|it| it == word);
        match words.last().map_or("", String::as_str) {
            "" | ":" => Completion::snippets(&Z120_STATEMENTS)
                .chain(self.names(&PARTICIPANT, 0).into_iter().filter(|_| words.is_empty()))
                .collect(),
            "out" | "in" => self.names(&MESSAGE, 0),
            "to" | "from" => {
                self.names(&PARTICIPANT, 0).into_iter().chain(keywords(["env"])).collect()
            }
            "connect" | "," if has("connect") => {
                let charts = table(self.db, self.file)
                    .symbols
                    .sections
                    .iter()
                    .filter(|it| it.span.touches(self.typed));
                self.names(&NODE, charts.map(|it| it.span.start() as u32).max().unwrap_or_default())
            }
            "shared" | "create" | "," => self.names(&PARTICIPANT, 0),
            "reference" | "seq" | "alt" | "par" | "(" if has("reference") => self.names(&CHART, 0),
            _ if has("out") && !has("to") => keywords(["to"]).collect(),
            _ if has("in") && !has("from") => keywords(["from"]).collect(),
            _ => Vec::new(),
        }
    }
}
