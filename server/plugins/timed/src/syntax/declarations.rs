//! Lowers one piece of a `.tfsm` file, which may be half typed.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tacit_engine::syntax::{Fragment, ItemList, Piece, code_characters, find_in_code};
use tacit_engine::{Shared, Span};
use tree_sitter::Node;

use super::block::Body;
use super::invariant::{DeadlineSyntax, InvariantSyntax, deadline, invariant};
use super::log::{LogSyntax, log};
use super::lowering::{Lowering, Named, Problem};
use super::machine::{MachineBody, MachineLines, MachineSyntax, machine, syntax_errors};
use super::user::{UserSyntax, user};
use super::{COMMENT_MARKERS, GRAMMAR};
use crate::model::Invariant;

const KEYWORDS: &[&str] = &["invariant", "machine", "import", "deadline", "user", "log"];

pub(super) static DECLARATIONS: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: KEYWORDS,
    begins_item: begins_declaration,
    context: ("", ""),
};

/// Blocks up to and with their `{`.
static HEADERS: ItemList = ItemList { context: ("", "}"), ..DECLARATIONS };

/// By the name of each machine.
pub(super) type MachineVersions = FxHashMap<Box<str>, MachineLines>;

pub(super) enum Declaration {
    Import(Arc<Named>),
    Machine(Arc<MachineSyntax>),
    Invariant(Arc<InvariantSyntax>),
    Deadline(Arc<DeadlineSyntax>),
    User(Arc<UserSyntax>),
    Log(Arc<LogSyntax>),
}

/// What one piece of text holds: as a rule, one declaration.
#[derive(Default)]
pub(super) struct Lowered {
    pub(super) declarations: SmallVec<(Span, Declaration), 1>,
    pub(super) problems: Vec<Problem>,
    pub(super) may_lack_machines: bool,
}

/// The keyword that a text opens with, unless what follows shows it to be a name.
fn keyword(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    KEYWORDS.iter().copied().find(|keyword| {
        let Some(rest) = text.strip_prefix(keyword) else { return false };
        let is_whole_word = !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        is_whole_word && !rest.trim_start().starts_with(['-', '↦', '/', ',', ':', '@', '}'])
    })
}

fn begins_declaration(line: &str) -> bool {
    keyword(line).is_some_and(|keyword| {
        // Indented, `user COLUMN` is an option of a log, and a lone keyword may be the first
        // letters of a state's name.
        line.starts_with(keyword)
            || if keyword == "user" { line.contains('{') } else { line.trim() != keyword }
    })
}

/// `root` is of the whole file.
pub(super) fn lower(
    root: Node<'_>,
    text: &str,
    piece: Piece<'_>,
    machines: &mut MachineVersions,
) -> Lowered {
    let mut reader =
        Reader { text, origin: piece.span().start(), machines, lowered: Lowered::default() };
    let mut rest = Some(piece);
    while let Some(piece) = rest.take() {
        if let Piece::Doubtful(span) = piece
            && let Some(block) = Block::at(text, span)
        {
            reader.add_damaged_block(root, &block);
            rest = block.remainder.map(Piece::Doubtful);
        } else {
            reader.add_piece(piece);
        }
    }
    reader.lowered
}

/// If a piece is a damaged machine, the syntax errors of its lines.
pub(super) fn errors_in_machine(
    root: Node<'_>,
    text: &str,
    piece: Piece<'_>,
    machines: &mut MachineVersions,
) -> Option<Vec<Problem>> {
    let Piece::Doubtful(span) = piece else { return None };
    let (block, mut name) = (Block::at(text, span)?, None);
    HEADERS.reparse(text, block.header, &mut |node, fragment| {
        let lowering = &mut Lowering { fragment, problems: &mut Vec::new() };
        name = (node.kind() == "machine").then(|| lowering.subject(node).name.text);
    });
    Some(syntax_errors(
        &block.body(root, Fragment::whole(text)),
        machines.entry(name?).or_default(),
    ))
}

/// Reads what follows the colon of an invariant. `None` if it has a mistake.
pub fn invariant_from(body: &str) -> Option<Shared<Invariant>> {
    let (text, mut model) = (format!("invariant it: {body}"), None);
    let error = DECLARATIONS.reparse(&text, Span::new(0, text.len()), &mut |node, fragment| {
        model = invariant(&mut Lowering { fragment, problems: &mut Vec::new() }, node)
            .and_then(|it| it.model);
    });
    model.filter(|_| error.is_none())
}

/// A `machine` or `user` with braces, found without the tree.
struct Block {
    /// Up to and with the `{`.
    header: Span,
    body: Span,
    is_closed: bool,
    /// What follows the `}`.
    remainder: Option<Span>,
}

impl Block {
    fn body<'a>(&self, root: Node<'a>, fragment: Fragment<'a>) -> Body<'a> {
        Body { root, fragment, within: self.body, is_closed: self.is_closed }
    }

    fn at(text: &str, span: Span) -> Option<Self> {
        let own = &text[span.range()];
        keyword(own).filter(|keyword| matches!(*keyword, "machine" | "user"))?;
        let find = |from: usize, mark| {
            Some(from + find_in_code(&text[from..span.end()], mark, COMMENT_MARKERS)?)
        };
        let body_start = find(span.start(), '{')? + 1;
        let close = find(body_start, '}');
        let rest = &text[close.map_or(span.end(), |at| at + 1)..span.end()];
        let next = code_characters(rest, COMMENT_MARKERS).find(|(_, it)| !it.is_whitespace());

        Some(Self {
            header: Span::new(span.start(), body_start),
            body: Span::new(body_start, close.unwrap_or(span.end())),
            is_closed: close.is_some(),
            remainder: close.filter(|_| next.is_some()).map(|at| Span::new(at + 1, span.end())),
        })
    }
}

struct Reader<'a> {
    text: &'a str,
    origin: usize,
    machines: &'a mut MachineVersions,
    lowered: Lowered,
}

impl Reader<'_> {
    fn add_piece(&mut self, piece: Piece<'_>) {
        let Self { text, origin, .. } = *self;
        let error = DECLARATIONS.lower(piece, text, &mut |node, fragment| {
            self.add(node, fragment.relative_to(origin), None);
        });
        if let Some(error) = error {
            let opening = keyword(&text[piece.span().range()]);
            self.lowered.may_lack_machines |= matches!(opening, None | Some("machine" | "import"));
            self.lowered.problems.push(error.relative_to(origin).into());
        }
    }

    /// Parses the header alone, then takes from the tree whatever entries are sound.
    fn add_damaged_block(&mut self, root: Node<'_>, block: &Block) {
        let Self { text, origin, .. } = *self;
        let body = block.body(root, Fragment::whole(text).relative_to(origin));
        let error = HEADERS.reparse(text, block.header, &mut |node, fragment| {
            self.add(node, fragment.relative_to(origin), Some(body));
        });
        self.lowered.may_lack_machines |= error.is_some();
        self.lowered.problems.extend(error.map(|error| error.relative_to(origin).into()));
    }

    /// `body` takes the place of the node's own.
    fn add<'t>(&mut self, node: Node<'t>, fragment: Fragment<'t>, body: Option<Body<'t>>) {
        let body = || body.unwrap_or_else(|| Body::of(node, fragment));
        let lowering = &mut Lowering { fragment, problems: &mut self.lowered.problems };
        let path = node.child_by_field_name("path").map(|path| lowering.path(path));
        let declaration = match node.kind() {
            "invariant" => invariant(lowering, node).map(|it| Declaration::Invariant(it.into())),
            "deadline" => deadline(lowering, node).map(|it| Declaration::Deadline(it.into())),
            "import" => path.map(|it| Declaration::Import(it.into())),
            "log" => Some(Declaration::Log(log(lowering, node).into())),
            "user" => Some(Declaration::User(
                user(lowering.subject(node), &body(), lowering.problems).into(),
            )),
            _ => {
                let name = lowering.subject(node).name;
                let syntax = match path {
                    Some(path) => MachineSyntax { name, body: MachineBody::From(path) },
                    None => {
                        let earlier = self.machines.entry(name.text.clone()).or_default();
                        machine(name, &body(), earlier, lowering.problems)
                    }
                };
                Some(Declaration::Machine(syntax.into()))
            }
        };
        self.lowered
            .declarations
            .extend(declaration.map(|declaration| (fragment.span(node), declaration)));
    }
}
