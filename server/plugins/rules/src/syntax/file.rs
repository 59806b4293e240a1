//! A rules file as it is written. Every name keeps its span.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

use clap::ValueEnum;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tacit_engine::syntax::{Fragment, ItemList, Piece, Reuse, find_in_code, named_children};
use tacit_engine::{Db, Diagnostic, File, Span, codes as shared, names, wording};
use tree_sitter::Node;

use super::{GRAMMAR, RULES, print};
use crate::codes;
use crate::model::{Criteria, Expectation, Rule, Schema};

const MAX_SALVAGED_LINES: usize = 200;

static DECLARATIONS: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["observations", "threshold", "rule"],
    begins_item: begins_declaration,
    context: ("", ""),
};

static SETTINGS: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["selection", "cut", "amount", "mode", "threshold"],
    begins_item: |_| true,
    context: ("observations _ {\n", "}"),
};

pub fn begins_declaration(line: &str) -> bool {
    let line = line.trim_start();
    let opens_rule = |rest: &str| rest.trim_start().starts_with('{') || rest.trim().is_empty();
    line.strip_prefix("expect").is_some_and(opens_rule) || line.starts_with("observations ")
}

#[derive(Clone, Debug)]
pub struct Named {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct RulesFile {
    pub block: Option<Block>,
    pub schema: Schema,
    pub criteria: Criteria,
    pub rules: Vec<Written>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Block {
    pub name: Named,
    pub span: Span,
    pub paths: Vec<Named>,
    /// The columns and items that its lines name.
    pub mentions: Vec<Named>,
    /// With its braces.
    pub body: Option<Span>,
    /// Whether it has no syntax error.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Written {
    /// With its items in the order in which they are written.
    pub expectation: Arc<Expectation>,
    pub span: Span,
    /// One for each of [`Rule::items`], from the start of the rule.
    item_spans: Arc<[Span]>,
}

impl Written {
    pub fn items(&self) -> impl Iterator<Item = (&String, Span)> {
        self.expectation
            .rule
            .items()
            .zip(self.item_spans.iter().map(|span| span.shifted(self.span.start())))
    }
}

/// For each declaration of the file's last version, the sound rule that it was, if it was one.
#[salsa::tracked(no_eq)]
fn last_rules(_db: &dyn Db, _file: File) -> Mutex<Reuse<Option<Written>>> {
    Mutex::default()
}

#[salsa::tracked(no_eq)]
pub fn rules_file(db: &dyn Db, file: File) -> RulesFile {
    let (text, tree) = (file.text(db), GRAMMAR.tree(db, file));
    let (mut written, mut said) = (RulesFile::default(), FxHashMap::default());
    let sound_rule = |piece: Piece<'_>| {
        let mut own = RulesFile::default();
        let error = DECLARATIONS.lower(piece, text, &mut |node, fragment| {
            Lowering { file, fragment, written: &mut own, said: &mut FxHashMap::default() }
                .declaration(node);
        });
        own.rules.pop().filter(|rule| {
            rule.span == piece.span() && error.is_none() && own.diagnostics.is_empty()
        })
    };
    let (root, all) = (tree.root_node(), Span::new(0, text.len()));
    for (span, rule) in
        last_rules(db, file).lock().update(&DECLARATIONS, root, text, all, sound_rule)
    {
        if let Some(rule) = rule {
            written.rules.push(Written { span, ..rule.clone() });
            continue;
        }
        let error = DECLARATIONS.reparse(text, span, &mut |node, fragment| {
            Lowering { file, fragment, written: &mut written, said: &mut said }.declaration(node);
        });
        if error.is_some()
            && written.block.is_none()
            && text[span.range()].starts_with("observations")
        {
            salvage_block(file, text, span, &mut written, &mut said);
        }
        written.diagnostics.extend(error.map(|error| error.diagnostic(file)));
    }
    written
}

/// Keeps the sound lines of a block that is being typed in, so that its data stays at hand.
fn salvage_block(
    file: File,
    text: &str,
    span: Span,
    written: &mut RulesFile,
    said: &mut FxHashMap<String, Span>,
) {
    let brace = find_in_code(&text[span.range()], '{', RULES.comment_markers);
    let Some(mut start) = brace.map(|at| span.start() + at + 1) else { return };
    let mut mentions = Vec::new();
    let mut lower = |node: Node<'_>, fragment: Fragment<'_>| {
        let mut lowering = Lowering { file, fragment, written, said };
        if node.kind() == "observations" {
            lowering.observations(node)
        } else {
            lowering.setting(node, &mut mentions)
        }
    };
    DECLARATIONS.reparse(text, Span::new(span.start(), start - 1), &mut lower);
    for line in text[start..span.end()].split_inclusive('\n').take(MAX_SALVAGED_LINES) {
        SETTINGS.reparse(text, Span::new(start, start + line.len()), &mut lower);
        start += line.len();
    }
    if let Some(block) = &mut written.block {
        (block.span, block.mentions, block.is_whole) = (span, mentions, false);
    }
}

struct Lowering<'a> {
    file: File,
    fragment: Fragment<'a>,
    written: &'a mut RulesFile,
    /// The settings that may be there only once.
    said: &'a mut FxHashMap<String, Span>,
}

impl Lowering<'_> {
    fn declaration(&mut self, node: Node<'_>) {
        match node.kind() {
            "rule" => self.rule(node),
            "observations" => self.observations(node),
            _ => self.setting(node, &mut Vec::new()),
        }
    }

    /// Of a name, a path or an item.
    fn named(&self, node: Node<'_>) -> Named {
        let whole = self.fragment.text(node);
        let text = if node.kind() != "item" {
            names::unquote(whole).into_owned()
        } else if whole.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"') {
            whole.to_owned()
        } else {
            Vec::from_iter(
                named_children(node).map(|part| names::unquote(self.fragment.text(part))),
            )
            .join("=")
        };
        Named { text, span: self.fragment.span(node) }
    }

    fn invalid(&mut self, node: Node<'_>, message: impl Display) {
        let location = self.file.at(self.fragment.span(node));
        self.written.diagnostics.push(Diagnostic::new(
            codes::INVALID_RULES,
            location,
            message.to_string(),
        ));
    }

    fn value<T: FromStr<Err: Display>>(&mut self, node: Node<'_>) -> Option<T> {
        self.fragment.text(node).parse().map_err(|cause| self.invalid(node, cause)).ok()
    }

    fn mode<T: ValueEnum>(&mut self, node: Node<'_>) -> Option<T> {
        let choices =
            T::value_variants().iter().map(|choice| format!("`{}`", print::word(choice.clone())));
        let mode = T::from_str(self.fragment.text(node), true);
        mode.map_err(|_| {
            self.invalid(node, format_args!("expected {}", wording::list(choices, "or")))
        })
        .ok()
    }

    fn is_first(&mut self, what: &str, node: Node<'_>) -> bool {
        let span = self.fragment.span(node);
        let first = *self.said.entry(what.to_lowercase()).or_insert(span);
        if first != span {
            let again = Diagnostic::new(
                shared::DUPLICATE_NAME,
                self.file.at(span),
                format!("a rules file can have only one `{what}`"),
            );
            self.written
                .diagnostics
                .push(again.with_related(self.file.at(first), "the first is here"));
        }
        first == span
    }

    fn rule(&mut self, node: Node<'_>) {
        let (mut sides, mut item_spans, mut weight) = (Vec::new(), Vec::new(), None);
        for part in named_children(node) {
            if part.kind() == "number" {
                weight = self.value(part);
                continue;
            }
            let items = named_children(part).map(|item| self.named(item));
            sides.push(Vec::from_iter(
                items.inspect(|item| item_spans.push(item.span)).map(|item| item.text),
            ));
        }
        let Ok([given, then]) = <[_; 2]>::try_from(sides) else { return };
        let rule =
            Rule { given, then, is_negative: node.child_by_field_name("negation").is_some() };
        let (expectation, span) =
            (Arc::new(Expectation { rule, weight }), self.fragment.span(node));
        let item_spans = item_spans
            .iter()
            .map(|item| Span::new(item.start() - span.start(), item.end() - span.start()))
            .collect();
        self.written.rules.push(Written { expectation, span, item_spans });
    }

    fn observations(&mut self, node: Node<'_>) {
        let mut parts = named_children(node);
        let Some(name) = parts.next().filter(|&name| self.is_first("observations", name)) else {
            return;
        };
        let span = self.fragment.span(node);
        let mut block = Block {
            name: self.named(name),
            span,
            paths: Vec::new(),
            mentions: Vec::new(),
            body: None,
            is_whole: true,
        };
        for part in parts {
            if part.kind() == "sources" {
                block.paths.extend(named_children(part).map(|path| self.named(path)));
            } else {
                block.body = Some(self.fragment.span(part));
                named_children(part).for_each(|line| self.setting(line, &mut block.mentions));
            }
        }
        self.written.block = Some(block);
    }

    fn setting(&mut self, node: Node<'_>, mentions: &mut Vec<Named>) {
        let (Some(keyword), Some(last)) = (node.child(0), named_children(node).last()) else {
            return;
        };
        let named = Vec::from_iter(
            named_children(node).filter(|it| it.kind() == "item").map(|it| self.named(it)),
        );
        let mut names = named.iter().map(|name| name.text.clone());
        mentions.extend_from_slice(&named);
        match keyword.kind() {
            "inputs" => self.written.schema.roles.inputs.extend(names),
            "outputs" => self.written.schema.roles.outputs.extend(names),
            "ignore" => self.written.schema.ignore.extend(names),
            "keep" => self.written.schema.keep.extend(names),
            "session" => self.written.schema.session.extend(names),
            "cut" => {
                let column =
                    names.next().filter(|column| self.is_first(&format!("cut {column}"), node));
                let cut = column.zip(self.value(last));
                self.written.schema.cuts.extend(cut);
            }
            once if !self.is_first(once, node) => {}
            "window" => {
                self.written.schema.window =
                    self.fragment.text(last).replace('_', "").parse::<NonZeroUsize>().ok();
                if self.written.schema.window.is_none() {
                    self.invalid(last, "expected a number of rows, from 1 up");
                }
            }
            "format" => self.written.schema.layout = self.mode(last),
            "method" => self.written.criteria.method = self.mode(last).unwrap_or_default(),
            "vote" => self.written.criteria.vote = self.mode(last),
            "support" => self.written.criteria.support = self.value(last),
            "confidence" => self.written.criteria.confidence = self.value(last),
            "leverage" => self.written.criteria.leverage = self.value(last),
            _ => self.written.criteria.threshold = self.value(last),
        }
    }
}
