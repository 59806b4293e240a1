//! A `.tfsm` file as declarations. Only those whose text has changed are lowered again.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tacit_engine::jobs::Fingerprint;
use tacit_engine::syntax::{Fragment, ItemList, Piece, code_characters};
use tacit_engine::{Db, File, Span, codes};
use tree_sitter::Node;

use super::block::Body;
use super::invariant::{DeadlineSyntax, InvariantSyntax, deadline, invariant};
use super::lowering::{Lowering, Named, Problem, Subject};
use super::machine::{MachineBody, MachineSyntax, machine};
use super::user::{UserSyntax, user};
use super::{COMMENT_MARKERS, GRAMMAR};

const KEYWORDS: &[&str] = &["invariant", "machine", "import", "deadline", "user", "log"];

static DECLARATIONS: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: KEYWORDS,
    begins_item: begins_declaration,
    context: ("", ""),
};

#[derive(Debug, Default)]
pub struct Spec {
    pub imports: Vec<Placed<Named>>,
    pub machines: Vec<Placed<MachineSyntax>>,
    pub invariants: Vec<Placed<InvariantSyntax>>,
    pub deadlines: Vec<Placed<DeadlineSyntax>>,
    pub users: Vec<Placed<UserSyntax>>,
    pub logs: Vec<Placed<Subject>>,
    /// With spans that count from the start of the file.
    pub problems: Vec<Problem>,
    /// Whether a syntax error may have cost it a machine or an import.
    pub may_lack_machines: bool,
}

/// A declaration. The spans inside it count from `origin`, so that it can move without changing.
#[derive(Debug)]
pub struct Placed<T> {
    pub origin: usize,
    /// Counts from the start of the file.
    pub span: Span,
    syntax: Arc<T>,
}

impl<T> Placed<T> {
    /// A span inside the declaration, counted from the start of the file.
    pub fn place(&self, span: Span) -> Span {
        span.shifted(self.origin)
    }
}

impl<T> std::ops::Deref for Placed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.syntax
    }
}

#[derive(Clone)]
enum Declaration {
    Import(Arc<Named>),
    Machine(Arc<MachineSyntax>),
    Invariant(Arc<InvariantSyntax>),
    Deadline(Arc<DeadlineSyntax>),
    User(Arc<UserSyntax>),
    Log(Arc<Subject>),
}

/// What one piece of text holds: as a rule, one declaration.
#[derive(Clone, Default)]
struct Lowered {
    declarations: Vec<(Span, Declaration)>,
    problems: Vec<Problem>,
    may_lack_machines: bool,
}

/// The pieces of a file's last version, by their text. Lowering is a function of that text alone,
/// so no answer depends on what is in here.
#[salsa::tracked(no_eq)]
fn earlier_pieces(_db: &dyn Db, _file: File) -> Mutex<FxHashMap<Fingerprint, Arc<Lowered>>> {
    Mutex::default()
}

#[salsa::tracked(no_eq)]
pub fn spec(db: &dyn Db, file: File) -> Spec {
    let (text, tree) = (file.text(db), GRAMMAR.tree(db, file));
    let pieces = DECLARATIONS.pieces(tree.root_node(), text, Span::new(0, text.len()));
    let mut earlier = earlier_pieces(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    let mut current = FxHashMap::with_capacity_and_hasher(pieces.len(), Default::default());
    let mut spec = Spec::default();
    for piece in pieces {
        let key = Fingerprint::of_text(&text[piece.span().range()]);
        let lowered = current.entry(key).or_insert_with(|| {
            earlier.remove(&key).unwrap_or_else(|| Arc::new(lower(tree.root_node(), text, piece)))
        });
        spec.add(piece.span().start(), lowered);
    }
    *earlier = current;
    spec
}

impl Spec {
    fn add(&mut self, origin: usize, lowered: &Lowered) {
        fn push<T>(list: &mut Vec<Placed<T>>, origin: usize, span: Span, syntax: &Arc<T>) {
            list.push(Placed { origin, span: span.shifted(origin), syntax: syntax.clone() });
        }
        for &(span, ref declaration) in &lowered.declarations {
            match declaration {
                Declaration::Import(syntax) => push(&mut self.imports, origin, span, syntax),
                Declaration::Machine(syntax) => push(&mut self.machines, origin, span, syntax),
                Declaration::Invariant(syntax) => push(&mut self.invariants, origin, span, syntax),
                Declaration::Deadline(syntax) => push(&mut self.deadlines, origin, span, syntax),
                Declaration::User(syntax) => push(&mut self.users, origin, span, syntax),
                Declaration::Log(syntax) => push(&mut self.logs, origin, span, syntax),
            }
        }
        self.problems
            .extend(lowered.problems.iter().map(|problem| problem.clone().shifted(origin)));
        self.may_lack_machines |= lowered.may_lack_machines;
    }
}

/// The keyword that a text opens with, unless what follows shows it to be a name.
fn keyword(text: &str) -> Option<&'static str> {
    KEYWORDS.iter().copied().find(|keyword| {
        let Some(rest) = text.trim_start().strip_prefix(keyword) else { return false };
        let is_whole_word = !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        is_whole_word && !rest.trim_start().starts_with(['-', '↦', '/', ',', ':', '@', '}'])
    })
}

fn begins_declaration(line: &str) -> bool {
    match keyword(line) {
        // An indented `user COLUMN` is an option of a log.
        Some("user") => line.starts_with("user") || line.contains('{'),
        other => other.is_some(),
    }
}

fn lower(root: Node<'_>, text: &str, piece: Piece<'_>) -> Lowered {
    let mut lowered = Lowered::default();
    let origin = piece.span().start();
    let mut rest = vec![piece];
    while let Some(piece) = rest.pop() {
        let block = match piece {
            Piece::Doubtful(span) => Block::at(text, span),
            Piece::Sound(_) => None,
        };
        match block {
            Some(block) => {
                lowered.add_damaged_block(root, text, &block, origin);
                rest.extend(block.remainder.map(Piece::Doubtful));
            }
            None => lowered.add_piece(text, piece, origin),
        }
    }
    lowered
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
    fn at(text: &str, span: Span) -> Option<Self> {
        let own = &text[span.range()];
        keyword(own).filter(|keyword| matches!(*keyword, "machine" | "user"))?;
        let mut code = code_characters(own, COMMENT_MARKERS).map(|(at, c)| (span.start() + at, c));
        let body_start = code.find(|&(_, character)| character == '{')?.0 + 1;
        let close = code.find(|&(_, character)| character == '}').map(|(at, _)| at);
        let next = code.find(|(_, character)| !character.is_whitespace());
        Some(Self {
            header: Span::new(span.start(), body_start),
            body: Span::new(body_start, close.unwrap_or(span.end())),
            is_closed: close.is_some(),
            remainder: close.filter(|_| next.is_some()).map(|at| Span::new(at + 1, span.end())),
        })
    }
}

impl Lowered {
    fn add_piece(&mut self, text: &str, piece: Piece<'_>, origin: usize) {
        let error = DECLARATIONS.lower(piece, text, &mut |node, fragment| {
            let fragment = fragment.relative_to(origin);
            self.add(node, fragment, &Body::Sound(node, fragment));
        });
        if let Some(error) = error {
            let opening = keyword(&text[piece.span().range()]);
            self.may_lack_machines |= matches!(opening, None | Some("machine" | "import"));
            self.problems.push(error.relative_to(origin).into());
        }
    }

    /// Parses the header alone, then takes from the tree whatever entries are sound.
    fn add_damaged_block(&mut self, root: Node<'_>, text: &str, block: &Block, origin: usize) {
        let body = Body::Damaged { root, text, within: block.body, origin };
        let headers = ItemList { context: ("", "}"), ..DECLARATIONS };
        let known_problems = self.problems.len();
        let error = headers.reparse(text, block.header, &mut |node, fragment| {
            self.add(node, fragment.relative_to(origin), &body);
        });
        self.may_lack_machines |= error.is_some();
        self.problems.extend(error.map(|error| error.relative_to(origin).into()));
        let has_error = self.problems[known_problems..].iter().any(|it| it.code == codes::SYNTAX);
        if !block.is_closed && !has_error {
            let brace = Span::new(block.header.end() - 1 - origin, block.header.end() - origin);
            self.problems.push(Problem::new(codes::SYNTAX, brace, "expected `}` to close this"));
        }
    }

    fn add(&mut self, node: Node<'_>, fragment: Fragment<'_>, body: &Body<'_>) {
        let lowering = &mut Lowering { fragment, problems: &mut self.problems };
        let declaration = match node.kind() {
            "invariant" => invariant(lowering, node).map(|it| Declaration::Invariant(it.into())),
            "deadline" => deadline(lowering, node).map(|it| Declaration::Deadline(it.into())),
            "import" => lowering.named_field(node, "path").map(|it| Declaration::Import(it.into())),
            "log" => Some(Declaration::Log(lowering.subject(node).into())),
            "user" => Some(Declaration::User(
                user(lowering.subject(node), body, lowering.problems).into(),
            )),
            _ => {
                let name = lowering.subject(node).name;
                let syntax = match lowering.named_field(node, "path") {
                    Some(path) => MachineSyntax { name, body: MachineBody::From(path) },
                    None => machine(name, body, lowering.problems),
                };
                Some(Declaration::Machine(syntax.into()))
            }
        };
        self.declarations.extend(declaration.map(|declaration| (fragment.span(node), declaration)));
    }
}
