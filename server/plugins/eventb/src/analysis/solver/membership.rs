//! Tests on sets that are not listed.

use super::Solver;
use crate::model::{Arrow, Op, Term, Trouble};

impl Solver {
    /// `element ∈ set` in terms of the set's arguments, if the set is symbolic.
    pub(super) fn unfold(&mut self, element: &Term, set: &Term) -> Option<Term> {
        use Op::*;
        if set.op == Universe {
            // It must still be well defined.
            let itself = set.make(Equal, [element, element]);
            return Some(if element.is_partial { itself } else { Term::truth(true) });
        }
        if !set.is_symbolic {
            return None;
        }
        let has = |index: usize, element: &Term| set.make(In, [element, &set.args[index]]);
        let pair = |first: &Term, second: &Term| set.make(Pair, [first, second]);
        let halves = |pair: &Term| (set.make(First, [pair]), set.make(Second, [pair]));
        let sides = || set.args[0].ty.element().sides();
        let at_most = |low: &Term, high: &Term| set.make(AtMost, [low, high]);
        Some(match set.op {
            From => at_most(&set.args[0], element),
            Interval => Term::all([at_most(&set.args[0], element), at_most(element, &set.args[1])]),
            Union => Term::join(Or, [has(0, element), has(1, element)]),
            Intersection => Term::all([has(0, element), has(1, element)]),
            Difference => Term::all([has(0, element), has(1, element).negated()]),
            Powerset => set.make(Subset, [element, &set.args[0]]),
            Relations(arrow) => relation_test(element, arrow, set),
            Comprehension => comprehension_test(element, set),
            Domain => self.some(sides().1, set, |to| has(0, &pair(element, to))),
            Range => self.some(sides().0, set, |from| has(0, &pair(from, element))),
            Image => self.some(sides().0, set, |from| {
                Term::all([has(1, from), has(0, &pair(from, element))])
            }),
            op => {
                let (x, y) = halves(element);
                match op {
                    Product => Term::all([has(0, &x), has(1, &y)]),
                    Inverse => has(0, &pair(&y, &x)),
                    KeepDomain => Term::all([has(1, &x), has(0, element)]),
                    DropDomain => Term::all([has(0, element), has(1, &x).negated()]),
                    KeepRange => Term::all([has(1, &y), has(0, element)]),
                    DropRange => Term::all([has(0, element), has(1, &y).negated()]),
                    Override => {
                        let is_replaced = set.make(In, [&x, &set.make(Domain, [&set.args[1]])]);
                        let is_kept = Term::all([is_replaced.negated(), has(0, element)]);
                        Term::join(Or, [has(1, element), is_kept])
                    }
                    Compose => self.some(sides().1, set, |middle| {
                        Term::all([has(0, &pair(&x, middle)), has(1, &pair(middle, &y))])
                    }),
                    DirectProduct | ParallelProduct => {
                        let from = if op == DirectProduct { (x.clone(), x) } else { halves(&x) };
                        let to = halves(&y);
                        Term::all([has(0, &pair(&from.0, &to.0)), has(1, &pair(&from.1, &to.1))])
                    }
                    _ => unreachable!("{op:?} is not symbolic"),
                }
            }
        })
    }

    pub(super) fn unfold_subset(&mut self, term: &Term) -> Option<Term> {
        let (part, whole) = (&term.args[0], &term.args[1]);
        if whole.op == Op::Universe && !part.is_partial {
            return Some(Term::truth(true));
        }
        if part.op == Op::From && whole.op == Op::From {
            return Some(term.make(Op::AtMost, [&whole.args[0], &part.args[0]]));
        }
        if self.is_surely_infinite(part) && !self.is_infinite(whole) {
            return Some(Term::truth(false));
        }
        if !part.is_symbolic && !whole.is_symbolic {
            return None;
        }
        let stray = self.some(part.ty.element(), term, |element| {
            let is_in = |set| term.make(Op::In, [element, set]);
            Term::all([is_in(part), is_in(whole).negated()])
        });
        Some(stray.negated())
    }

    pub(super) fn unfold_application(&mut self, term: &Term) -> Option<Term> {
        let (function, argument) = (&term.args[0], &term.args[1]);
        if is_lambda(function) {
            let (condition, maplet) = (&function.args[0], &function.args[1]);
            let outside = term.failing(Trouble::OutsideDomain);
            let mut value = term.make(Op::If, [condition, &maplet.args[1], &outside]);
            // The argument may mention the binders, as in `f(f(x))`, so it is evaluated first.
            let whole = self.fresh(&argument.ty, term);
            for (binder, part) in matched(&maplet.args[0], &whole) {
                value = term.make(Op::Let, [&part, &value, &binder]);
            }
            return Some(term.make(Op::Let, [argument, &value, &whole]));
        }
        if !self.is_infinite(function) {
            return None;
        }
        let near = term.make(Op::KeepDomain, [function, &term.make(Op::SetOf, [argument])]);
        if self.is_infinite(&near) {
            return Some(term.failing(Trouble::InfiniteSet));
        }
        Some(term.make(Op::Apply, [&near, argument]))
    }
}

/// Each part of a pattern of pairs, with the part of a value that lies at the same place.
pub(super) fn matched(pattern: &Term, value: &Term) -> Vec<(Term, Term)> {
    if pattern.op != Op::Pair {
        return vec![(pattern.clone(), value.clone())];
    }
    let halves = [Op::First, Op::Second].map(|half| value.make(half, [value]));
    pattern.args.iter().zip(&halves).flat_map(|(part, half)| matched(part, half)).collect()
}

/// Whether it maps a pattern of all its binders, each once, to a value.
pub(super) fn is_lambda(set: &Term) -> bool {
    set.op == Op::Comprehension && set.args[1].op == Op::Pair && {
        let pattern = &set.args[1].args[0];
        let parts = matched(pattern, pattern);
        let is_part = |binder: &Term| parts.iter().any(|(part, _)| part.op == binder.op);
        parts.len() == set.binders().len() && set.binders().iter().all(is_part)
    }
}

fn comprehension_test(element: &Term, set: &Term) -> Term {
    let mut binders = set.binders().to_vec();
    let mut known = Vec::new();
    let mut conditions = vec![set.args[0].clone()];
    for (part, value) in matched(&set.args[1], element) {
        match binders.iter().position(|binder| binder.op == part.op) {
            Some(index) => known.push((binders.remove(index), value)),
            None => conditions.push(set.make(Op::Equal, [&part, &value])),
        }
    }
    let value_of = |slot| known.iter().find(|(binder, _)| binder.is(slot)).map(|it| it.1.clone());
    let test = Term::all(conditions).substituted(&value_of);
    if binders.is_empty() { test } else { Term::exists(&binders, test) }
}

fn relation_test(relation: &Term, arrow: Arrow, set: &Term) -> Term {
    let (from, to) = (&set.args[0], &set.args[1]);
    let of = |op| set.make(op, [relation]);
    let within = |part: &Term, whole: &Term| set.make(Op::Subset, [part, whole]);
    let tests = [
        Some(within(&of(Op::Domain), from)),
        Some(within(&of(Op::Range), to)),
        arrow.is_functional.then(|| of(Op::IsFunction)),
        arrow.is_injective.then(|| set.make(Op::IsFunction, [&of(Op::Inverse)])),
        arrow.is_total.then(|| within(from, &of(Op::Domain))),
        arrow.is_surjective.then(|| within(to, &of(Op::Range))),
    ];
    Term::all(tests.into_iter().flatten())
}
