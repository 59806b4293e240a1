//! Turns mathematics into loops over finite sets, which the evaluator and the Java writer share.
//!
//! What comes out has no `Exists`, `Comprehension` or infinite set: each has become `Any`,
//! `Gather`, `Let` and tests, or else a `Fail` at the place that cannot be evaluated.

mod bounds;
mod membership;
mod plan;
mod sources;

use rustc_hash::FxHashMap;

pub use plan::{Order, Plan};

use crate::model::{Arrow, Op, Slot, Symbol, System, Term, Trouble, Type, with_stack};

/// Nested quantifiers and definitions can multiply the planning, so one term gets this much.
const FUEL: usize = 20_000_000;

pub struct Solver {
    /// The system's, and then those made here.
    pub symbols: Vec<Symbol>,
    constant_count: usize,
    sizes: Vec<usize>,
    /// The constants that are replaced wherever they are used.
    pub definitions: FxHashMap<Slot, Term>,
    /// By address. Keeping the term keeps its address taken.
    infinite: FxHashMap<usize, (Term, bool)>,
    fuel: usize,
}

impl Solver {
    pub fn new(system: &System, sizes: &[usize]) -> Self {
        Self {
            symbols: system.symbols.clone(),
            constant_count: system.constant_count,
            sizes: sizes.to_vec(),
            definitions: FxHashMap::default(),
            infinite: FxHashMap::default(),
            fuel: FUEL,
        }
    }

    /// Has a constant replaced by a value, in which earlier definitions are already expanded.
    pub fn define(&mut self, slot: Slot, value: &Term) {
        for earlier in self.definitions.values_mut().filter(|term| term.free.contains(&slot)) {
            *earlier = earlier.substituted(&|own| (own == slot).then(|| value.clone()));
        }
        self.definitions.insert(slot, value.clone());
    }

    pub fn expand(&self, term: &Term) -> Term {
        term.substituted(&|slot| self.definitions.get(&slot).cloned())
    }

    /// A term of the model, ready to evaluate.
    pub fn solve(&mut self, term: &Term) -> Term {
        self.fuel = FUEL;
        self.lower(&self.expand(term))
    }

    /// How to find the values of some unknowns that satisfy predicates of the model.
    pub fn search(&mut self, unknowns: &[Term], predicates: &[Term], order: Order) -> Plan {
        self.fuel = FUEL;
        let predicates: Vec<_> = predicates.iter().map(|term| self.expand(term)).collect();
        self.plan(unknowns, &predicates, order)
    }

    fn burn(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        self.fuel > 0
    }

    fn fresh(&mut self, ty: &Type, at: &Term) -> Term {
        let symbol = Symbol { name: "each".into(), ty: ty.clone(), site: at.site };
        let term = symbol.term(self.symbols.len());
        self.symbols.push(symbol);
        term
    }

    /// A value of a type, with a new binder for each part that is not a pair.
    fn pattern(&mut self, ty: &Type, at: &Term, binders: &mut Vec<Term>) -> Term {
        if let Type::Pair(first, second) = ty {
            let first = self.pattern(first, at, binders);
            return at.make(Op::Pair, [&first, &self.pattern(second, at, binders)]);
        }
        binders.push(self.fresh(ty, at));
        binders[binders.len() - 1].clone()
    }

    /// `∃x·predicate(x)`.
    fn some(&mut self, ty: &Type, at: &Term, predicate: impl FnOnce(&Term) -> Term) -> Term {
        let mut binders = Vec::new();
        let value = self.pattern(ty, at, &mut binders);
        Term::exists(&binders, predicate(&value))
    }

    fn as_comprehension(&mut self, set: &Term) -> Term {
        if set.op == Op::Comprehension {
            return set.clone();
        }
        let mut binders = Vec::new();
        let element = self.pattern(set.ty.element(), set, &mut binders);
        Term::comprehension(&binders, set.make(Op::In, [&element, set]), element, set.site)
    }

    /// Whether a set cannot be listed. It may still be finite in ways that are not seen here.
    pub fn is_infinite(&mut self, set: &Term) -> bool {
        if !set.is_symbolic {
            return false;
        }
        if let Some(&(_, known)) = self.infinite.get(&set.address()) {
            return known;
        }
        let has_infinite_part = with_stack(|| set.args.iter().any(|arg| self.is_infinite(arg)));
        let is_infinite = match set.op {
            Op::Universe | Op::From => true,
            Op::Product | Op::Powerset | Op::Relations(_) => has_infinite_part,
            op if op != Op::Comprehension && !has_infinite_part => false,
            _ => {
                let set = self.as_comprehension(set);
                self.plan(set.binders(), &set.args[..1], Order::Written).is_clipped
            }
        };
        self.infinite.insert(set.address(), (set.clone(), is_infinite));
        is_infinite
    }

    fn is_surely_infinite(&mut self, set: &Term) -> bool {
        match set.op {
            Op::Universe | Op::From => set.is_symbolic,
            Op::Union | Op::Powerset => set.args.iter().any(|arg| self.is_surely_infinite(arg)),
            Op::Difference => {
                self.is_surely_infinite(&set.args[0]) && !self.is_infinite(&set.args[1])
            }
            _ => false,
        }
    }

    fn lower(&mut self, term: &Term) -> Term {
        if !self.burn(20) {
            return term.failing(Trouble::TooIntricate);
        }
        with_stack(|| match (term.op, self.rewrite(term)) {
            (_, Some(simpler)) => self.lower(&simpler),
            (Op::Exists, _) => {
                let plan = self.plan(term.binders(), &term.args[..1], Order::Written);
                self.nest(&plan, Term::truth(true))
            }
            (Op::Sample, _) => self.list(&term.args[0]),
            _ if self.is_infinite(term) => term.failing(Trouble::InfiniteSet),
            _ if self.is_listed_by_search(term) => self.list(term),
            (Op::And | Op::Or, _) => {
                Term::join(term.op, term.args.iter().map(|arg| self.lower(arg)))
            }
            (Op::Not, _) => self.lower(&term.args[0]).negated(),
            _ => term.with_args(term.args.iter().map(|arg| self.lower(arg)).collect()),
        })
    }

    /// Whether a finite set is found by testing candidates, and not computed from its arguments.
    fn is_listed_by_search(&mut self, set: &Term) -> bool {
        use Op::*;
        match set.op {
            Comprehension => true,
            Relations(Arrow { is_functional, is_surjective, .. }) => {
                is_surjective || !is_functional
            }
            Intersection if set.args[0].is_symbolic != set.args[1].is_symbolic => true,
            Difference | KeepDomain | DropDomain | KeepRange | DropRange
                if !set.args[0].is_symbolic && set.args[1].is_symbolic =>
            {
                true
            }
            op => op.is_pointwise() && set.args.iter().any(|arg| self.is_infinite(arg)),
        }
    }

    fn list(&mut self, set: &Term) -> Term {
        let set = self.as_comprehension(set);
        let plan = self.plan(set.binders(), &set.args[..1], Order::Written);
        let element = self.lower(&set.args[1]);
        self.nest(&plan, set.make(Op::SetOf, [&element]))
    }

    /// The same value by other operators, where this one would need to list too much.
    fn rewrite(&mut self, term: &Term) -> Option<Term> {
        let [first, rest @ ..] = &term.args[..] else { return None };
        match term.op {
            Op::In => self.unfold(first, &rest[0]),
            Op::Subset => self.unfold_subset(term),
            Op::Equal if self.is_infinite(first) || self.is_infinite(&rest[0]) => {
                Some(Term::all(term.equations().map(|(a, b)| term.make(Op::Subset, [a, b]))))
            }
            Op::Partition => Some(partition(term)),
            Op::Finite if self.is_surely_infinite(first) => Some(Term::truth(false)),
            Op::Finite if self.is_infinite(first) => Some(term.failing(Trouble::InfiniteSet)),
            Op::Finite if first.is_partial => Some(term.make(Op::Equal, [first, first])),
            Op::Finite => Some(Term::truth(true)),
            Op::Card if self.is_surely_infinite(first) => Some(term.failing(Trouble::InfiniteCard)),
            Op::Card if first.op == Op::Interval => {
                let (low, high) = (&first.args[0], &first.args[1]);
                let gap = term.make(Op::Subtract, [high, low]);
                let count = term.make(Op::Add, [&gap, &Term::integer(1)]);
                let is_filled = term.make(Op::AtMost, [low, high]);
                Some(term.make(Op::If, [&is_filled, &count, &Term::integer(0)]))
            }
            Op::Min if first.op == Op::From => Some(first.args[0].clone()),
            Op::Apply => self.unfold_application(term),
            Op::IsFunction if membership::is_lambda(first) => Some(Term::truth(true)),
            Op::IsFunction if self.is_infinite(first) => {
                let (from, to) = first.ty.element().sides();
                let mut binders = Vec::new();
                let [x, y, z] = [from, to, to].map(|ty| self.pattern(ty, term, &mut binders));
                let maps = |to| term.make(Op::In, [&term.make(Op::Pair, [&x, to]), first]);
                let differ = term.make(Op::Equal, [&y, &z]).negated();
                Some(Term::exists(&binders, Term::all([maps(&y), maps(&z), differ])).negated())
            }
            _ => None,
        }
    }
}

fn partition(term: &Term) -> Term {
    let (whole, parts) = (&term.args[0], &term.args[1..]);
    let empty = Term::empty(&whole.ty);
    if parts.iter().all(|part| part.op == Op::SetOf && part.args.len() == 1) {
        let elements: Vec<_> = parts.iter().map(|part| part.args[0].clone()).collect();
        let (union, count) = (empty.with_args(elements), Term::integer(parts.len() as i64));
        let are_distinct = term.make(Op::Equal, [&term.make(Op::Card, [&union]), &count]);
        return Term::all([term.make(Op::Equal, [whole, &union]), are_distinct]);
    }
    let mut union = parts[0].clone();
    let mut conditions = Vec::new();
    for part in &parts[1..] {
        let shared = term.make(Op::Intersection, [&union, part]);
        conditions.push(term.make(Op::Equal, [&shared, &empty]));
        union = term.make(Op::Union, [&union, part]);
    }
    Term::all([term.make(Op::Equal, [whole, &union])].into_iter().chain(conditions))
}
