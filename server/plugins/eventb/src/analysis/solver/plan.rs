//! Orders the choices and tests that find all the values of some unknowns.

use super::Solver;
use super::membership::matched;
use super::sources::{Candidate, Problem, Source};
use crate::model::{Op, Term, Trouble, Type, with_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each predicate protects those after it from being ill defined, as in a guard.
    Written,
    /// Each test comes as early as it can, and fails if it is ill defined there.
    Free,
}

#[derive(Debug, Default)]
pub struct Plan {
    steps: Vec<Step>,
    /// Whether it may miss solutions, because some integer has no bounds.
    pub is_clipped: bool,
}

#[derive(Debug)]
enum Step {
    Test(Term),
    Bind { unknown: Term, value: Term },
    Each { unknown: Term, set: Term },
}

impl Plan {
    pub fn has_choices(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Each { .. }))
    }
}

impl Solver {
    pub(super) fn plan(&mut self, unknowns: &[Term], predicates: &[Term], order: Order) -> Plan {
        let mut problem = Problem::new(unknowns, order);
        for predicate in predicates {
            self.split(predicate, &mut problem);
        }
        let mut plan = Plan::default();
        loop {
            take_tests(&mut problem, &mut plan);
            let Some(unknown) = problem.unknowns.first() else { return plan };
            if !self.burn(problem.unknowns.len() + problem.pending.len()) {
                let refusal = unknown.make(Op::Equal, [unknown, unknown]);
                plan.steps.push(Step::Test(refusal.failing(Trouble::TooIntricate)));
                return plan;
            }
            let candidate = with_stack(|| self.cheapest(&problem));
            self.commit(candidate, &mut problem, &mut plan);
        }
    }

    /// Adds a predicate as the simplest conjuncts that can give values to unknowns.
    fn split(&mut self, predicate: &Term, problem: &mut Problem) {
        let parts = match (predicate.op, &predicate.args[..]) {
            (Op::And, conjuncts) => conjuncts.to_vec(),
            (Op::Literal(1), _) => Vec::new(),
            _ if problem.is_ready(predicate) || !self.burn(20) => {
                return problem.pending.push(predicate.clone());
            }
            (Op::Equal, [a, b]) if a.op == Op::Pair || b.op == Op::Pair => {
                let (pattern, value) = if a.op == Op::Pair { (a, b) } else { (b, a) };
                if problem.is_unknown(value) {
                    problem.pending.push(predicate.clone());
                }
                let parts = matched(pattern, value).into_iter();
                parts.map(|(part, value)| predicate.make(Op::Equal, [&part, &value])).collect()
            }
            (Op::In, [element, set]) => match self.split_membership(element, set, problem) {
                Some(simpler) => vec![simpler],
                None => return problem.pending.push(predicate.clone()),
            },
            (Op::Subset, [listed, set])
                if listed.op == Op::SetOf && set.is_symbolic && !predicate.is_partial =>
            {
                listed.args.iter().map(|element| predicate.make(Op::In, [element, set])).collect()
            }
            (Op::Partition, [whole, parts @ ..]) => {
                problem.pending.push(predicate.clone());
                partition_facts(whole, parts, problem)
            }
            _ => return problem.pending.push(predicate.clone()),
        };
        for part in &parts {
            with_stack(|| self.split(part, problem));
        }
    }

    fn split_membership(&mut self, it: &Term, set: &Term, problem: &mut Problem) -> Option<Term> {
        if problem.is_unknown(it) {
            if matches!(set.op, Op::Interval | Op::Relations(_)) {
                return None;
            }
            if set.is_symbolic && matches!(it.ty, Type::Pair(..)) {
                let mut parts = Vec::new();
                let pattern = self.pattern(&it.ty, it, &mut parts);
                problem.add_unknowns(&parts);
                let is_made = set.make(Op::Equal, [it, &pattern]);
                return Some(Term::all([is_made, set.make(Op::In, [&pattern, set])]));
            }
        }
        self.unfold(it, set)
    }

    fn commit(&mut self, candidate: Candidate, problem: &mut Problem, plan: &mut Plan) {
        let Candidate { unknown, source, position, is_exact, .. } = candidate;
        if position > 0 {
            let reached = problem.reaches(position);
            let tests = source.partial_parts().into_iter();
            plan.steps
                .extend(tests.map(|part| Step::Test(part.make(Op::Defined, [part, &reached]))));
        }
        if is_exact {
            problem.pending.remove(position);
        }
        problem.settle(&unknown);
        match source {
            Source::Value(value) => plan.steps.push(Step::Bind { unknown, value }),
            Source::Set(set) => {
                plan.is_clipped |= set.is_clipped;
                plan.steps.push(Step::Each { unknown, set });
            }
            Source::Extensions { known, rests } => {
                plan.is_clipped |= rests.is_clipped;
                let rest = self.fresh(&unknown.ty, &unknown);
                let value = unknown.make(Op::Union, [&known, &rest]);
                plan.steps.push(Step::Each { unknown: rest, set: rests });
                plan.steps.push(Step::Bind { unknown, value });
            }
        }
        problem.has_clipped = plan.is_clipped;
    }

    /// Puts a solved term inside a plan's loops. A predicate then says whether it holds for some
    /// solution, and a set becomes the union over all of them.
    pub fn nest(&mut self, plan: &Plan, innermost: Term) -> Term {
        let is_set = innermost.ty.is_set();
        plan.steps.iter().rev().fold(innermost, |inner, step| match step {
            Step::Test(test) if is_set => {
                test.make(Op::If, [&self.lower(test), &inner, &Term::empty(&inner.ty)])
            }
            Step::Test(test) => Term::all([self.lower(test), inner]),
            Step::Bind { unknown, value } => {
                unknown.make(Op::Let, [&self.lower(value), &inner, unknown])
            }
            Step::Each { unknown, set } => {
                let op = if is_set { Op::Gather } else { Op::Any };
                unknown.make(op, [&self.lower(set), &inner, unknown])
            }
        })
    }
}

/// Moves to the plan the conjuncts whose turn has come.
fn take_tests(problem: &mut Problem, plan: &mut Plan) {
    let (mut is_early, mut is_blocked) = (false, false);
    for conjunct in std::mem::take(&mut problem.pending) {
        let is_risky = is_early && conjunct.is_partial;
        let must_wait = problem.order == Order::Written && (is_blocked || is_risky);
        if must_wait || !problem.is_ready(&conjunct) {
            is_early = true;
            is_blocked |= conjunct.is_partial;
            problem.pending.push(conjunct);
            continue;
        }
        if is_risky {
            plan.steps
                .push(Step::Test(conjunct.make(Op::Defined, [&conjunct, &Term::truth(false)])));
        }
        plan.steps.push(Step::Test(conjunct));
    }
}

/// What follows from a partition and can give values to its unknown members.
fn partition_facts(whole: &Term, parts: &[Term], problem: &Problem) -> Vec<Term> {
    let union_without = |skipped: usize| {
        let others = parts.iter().enumerate().filter(|(index, _)| *index != skipped);
        others
            .fold(Term::empty(&whole.ty), |union, (_, part)| whole.make(Op::Union, [&union, part]))
    };
    let mut facts = Vec::new();
    if problem.is_unknown(whole) {
        facts.push(whole.make(Op::Equal, [whole, &union_without(parts.len())]));
    }
    for (index, part) in parts.iter().enumerate() {
        if problem.is_unknown(part) {
            let rest = whole.make(Op::Difference, [whole, &union_without(index)]);
            facts.push(part.make(Op::Subset, [part, whole]));
            facts.push(part.make(Op::Equal, [part, &rest]));
        } else if part.op == Op::SetOf {
            facts.extend(part.args.iter().map(|element| part.make(Op::In, [element, whole])));
        }
    }
    facts
}
