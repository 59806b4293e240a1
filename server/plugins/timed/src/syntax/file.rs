//! A `.tfsm` file as lists of declarations. Only those whose text has changed are lowered again.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use tacit_engine::syntax::Reuse;
use tacit_engine::{Db, File, Span, codes};

use super::GRAMMAR;
use super::declarations::{
    DECLARATIONS, Declaration, Lowered, MachineVersions, errors_in_machine, lower,
};
use super::invariant::{DeadlineSyntax, InvariantSyntax};
use super::log::LogSyntax;
use super::lowering::{Named, Problem};
use super::machine::MachineSyntax;
use super::machine_text::{first_excess, too_many_transitions};
use super::user::UserSyntax;

const MAX_INVARIANTS: usize = 100_000;

#[derive(Debug, Default)]
pub struct Spec {
    pub imports: Vec<Placed<Named>>,
    pub machines: Vec<Placed<MachineSyntax>>,
    pub invariants: Vec<Placed<InvariantSyntax>>,
    pub deadlines: Vec<Placed<DeadlineSyntax>>,
    pub users: Vec<Placed<UserSyntax>>,
    pub logs: Vec<Placed<LogSyntax>>,
    /// Where each declaration starts, even one that is half typed.
    pub starts: Vec<usize>,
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

/// The pieces of a file's last version. Lowering is a function of a piece's text
/// alone, so no answer depends on what is in here.
#[salsa::tracked(no_eq)]
fn earlier_pieces(_db: &dyn Db, _file: File) -> Mutex<(Reuse<Lowered>, MachineVersions)> {
    Mutex::default()
}

#[salsa::tracked(no_eq)]
pub fn spec(db: &dyn Db, file: File) -> Spec {
    if let Some(span) = first_excess(file.text(db)) {
        return Spec {
            problems: vec![too_many_transitions(span)],
            may_lack_machines: true,
            ..Spec::default()
        };
    }
    let (text, tree) = (file.text(db), GRAMMAR.tree(db, file));
    let (root, all) = (tree.root_node(), Span::new(0, text.len()));

    let mut earlier = earlier_pieces(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    let (declarations, machines) = &mut *earlier;
    let mut spec = Spec::default();
    let lower_piece = |piece| lower(root, text, piece, machines);
    for (span, lowered) in declarations.update(&DECLARATIONS, root, text, all, lower_piece) {
        spec.add(span.start(), lowered);
    }
    if let Some(excess) = spec.invariants.get(MAX_INVARIANTS) {
        let message = "a spec may have at most 100,000 invariants";
        spec.problems.push(Problem::new(codes::LIMIT_EXCEEDED, excess.span, message));
        spec.invariants.clear();
    }
    let names: FxHashSet<_> = spec.machines.iter().map(|machine| &machine.name.text).collect();
    machines.retain(|name, _| names.contains(name));
    spec
}

/// The syntax errors between the braces of machines, without the work of building those.
pub fn errors_in_machines(db: &dyn Db, file: File) -> Vec<Problem> {
    let (text, tree) = (file.text(db), GRAMMAR.tree(db, file));
    let mut earlier = earlier_pieces(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    let pieces = DECLARATIONS.pieces(tree.root_node(), text, Span::new(0, text.len()));
    let errors = |piece| errors_in_machine(tree.root_node(), text, piece, &mut earlier.1);
    pieces.into_iter().filter_map(errors).flatten().collect()
}

impl Spec {
    fn add(&mut self, origin: usize, lowered: &Lowered) {
        fn push<T>(list: &mut Vec<Placed<T>>, origin: usize, span: Span, syntax: &Arc<T>) {
            list.push(Placed { origin, span: span.shifted(origin), syntax: syntax.clone() });
        }
        self.starts.push(origin);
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
