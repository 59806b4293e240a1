//! Where the values of an unknown can come from, and roughly how many each place gives.

use rustc_hash::FxHashSet;

use super::bounds::isolate;
use super::{Order, Solver};
use crate::model::{Arrow, Op, Slot, Term, Trouble, Type, with_stack};

// Costs only rank sources, so these are guesses.
/// A set whose size is not known yet.
pub(super) const SOME: f64 = 8.0;
/// Above this, it is worth looking into disjunctions.
const MANY: f64 = 64.0;
/// For a source that a conjunct might narrow, once another unknown has a value.
const IMPATIENT: f64 = 500.0;
/// For a source that could hide an earlier conjunct's being ill defined.
const OUT_OF_TURN: f64 = 1e3;
const VAST: f64 = 1e5;
/// Leaving out integers comes last.
pub(super) const CLIPPED: f64 = 1e6;

#[derive(Clone)]
pub(super) struct Problem {
    pub unknowns: Vec<Term>,
    slots: FxHashSet<Slot>,
    /// The conjuncts that are still to be tested.
    pub pending: Vec<Term>,
    pub order: Order,
    pub has_clipped: bool,
}

pub(super) enum Source {
    Value(Term),
    Set(Term),
    /// The union of `known` with each of `rests`.
    Extensions {
        known: Term,
        rests: Term,
    },
}

pub(super) struct Candidate {
    pub unknown: Term,
    pub source: Source,
    pub cost: f64,
    /// Of the last pending conjunct that the source comes from.
    pub position: usize,
    /// Whether all its values satisfy that conjunct.
    pub is_exact: bool,
}

impl Problem {
    pub fn new(unknowns: &[Term], order: Order) -> Self {
        let slots = unknowns.iter().filter_map(Term::slot).collect();
        Self { unknowns: unknowns.to_vec(), slots, pending: Vec::new(), order, has_clipped: false }
    }

    pub fn add_unknowns(&mut self, unknowns: &[Term]) {
        self.slots.extend(unknowns.iter().filter_map(Term::slot));
        self.unknowns.extend_from_slice(unknowns);
    }

    pub fn settle(&mut self, unknown: &Term) {
        self.unknowns.retain(|other| other.op != unknown.op);
        self.slots.retain(|&slot| !unknown.is(slot));
    }

    pub fn is_unknown(&self, term: &Term) -> bool {
        term.slot().is_some_and(|slot| self.slots.contains(&slot))
    }

    pub fn is_ready(&self, term: &Term) -> bool {
        !term.free.iter().any(|slot| self.slots.contains(slot))
    }

    fn unknowns_in(&self, term: &Term) -> Vec<Term> {
        self.unknowns.iter().filter(|unknown| term.mentions(unknown)).cloned().collect()
    }

    /// Whether the conjuncts before a position let it be reached.
    pub fn reaches(&self, position: usize) -> Term {
        let earlier = Term::all(self.pending[..position].iter().cloned());
        match self.order {
            Order::Written => Term::exists(&self.unknowns_in(&earlier), earlier),
            Order::Free => Term::truth(false),
        }
    }

    /// Whether a conjunct will give an unknown its values, once others have theirs.
    fn awaits_others(&self, unknown: &Term) -> bool {
        self.pending.iter().any(|conjunct| {
            let is_given_by = |(own, other): (&Term, &Term)| {
                own.op == unknown.op && !other.mentions(unknown) && !self.is_ready(other)
            };
            match (conjunct.op, &conjunct.args[..]) {
                (Op::In | Op::Subset | Op::Less | Op::AtMost, [a, b]) => is_given_by((a, b)),
                _ => conjunct.equations().any(is_given_by),
            }
        })
    }
}

impl Source {
    /// What must be well defined for it to be used.
    pub fn partial_parts(&self) -> Vec<&Term> {
        let mut pending = match self {
            Self::Value(term) | Self::Set(term) => vec![term],
            Self::Extensions { known, rests } => vec![known, rests],
        };
        let mut parts = Vec::new();
        while let Some(term) = pending.pop() {
            match term.op {
                _ if !term.is_partial => {}
                Op::Interval | Op::Powerset | Op::Relations(_) => pending.extend(&term.args),
                _ => parts.push(term),
            }
        }
        parts
    }
}

impl Candidate {
    pub fn set(unknown: &Term, set: Term, cost: f64, position: usize) -> Self {
        let cost = if set.is_clipped { cost.max(CLIPPED) } else { cost.min(VAST) };
        Self { unknown: unknown.clone(), source: Source::Set(set), cost, position, is_exact: false }
    }
}

impl Solver {
    pub(super) fn cheapest(&mut self, problem: &Problem) -> Candidate {
        let barrier = match problem.order {
            Order::Written => problem.pending.iter().position(|conjunct| conjunct.is_partial),
            Order::Free => None,
        };
        let barrier = barrier.unwrap_or(usize::MAX);
        let in_turn = problem.pending.iter().enumerate().take_while(|(at, _)| *at <= barrier);
        for (position, conjunct) in in_turn {
            for (unknown, _) in conjunct.equations().filter(|(side, _)| problem.is_unknown(side)) {
                if let Some(candidate) = self.solution(unknown, position, problem) {
                    return candidate;
                }
            }
        }
        let candidates = problem.unknowns.iter().map(|unknown| {
            let mut candidate = self.cheapest_for(unknown, problem, barrier);
            if matches!(candidate.source, Source::Value(_)) || !problem.awaits_others(unknown) {
                return candidate;
            }
            candidate.cost += if candidate.cost >= VAST { 1e12 } else { IMPATIENT };
            candidate
        });
        candidates.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there is an unknown")
    }

    fn cheapest_for(&mut self, unknown: &Term, problem: &Problem, barrier: usize) -> Candidate {
        self.burn(problem.pending.len() / 8);
        let ty = &unknown.ty;
        let mut candidates = vec![match ty {
            Type::Int => self.between_bounds(unknown, problem),
            _ => Candidate::set(unknown, everything(ty, unknown), self.count(ty), 0),
        }];
        for position in
            (0..problem.pending.len()).filter(|&at| problem.pending[at].mentions(unknown))
        {
            candidates.extend(self.solution(unknown, position, problem));
            candidates.extend(self.members(unknown, position, problem));
        }
        let mut best = candidates
            .into_iter()
            .map(|it| {
                let is_late = it.position > barrier;
                Candidate { cost: it.cost + if is_late { OUT_OF_TURN } else { 0.0 }, ..it }
            })
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
            .expect("every type has values");
        if best.cost > MANY
            && let Some(cases) = with_stack(|| self.cases(unknown, problem, barrier))
            && cases.cost <= best.cost
        {
            best = cases;
        }
        best
    }

    /// From an equation.
    fn solution(
        &mut self,
        unknown: &Term,
        position: usize,
        problem: &Problem,
    ) -> Option<Candidate> {
        let mut sides = problem.pending[position].equations();
        let (value, effect) =
            sides.find_map(|(own, other)| isolate(unknown, own, other.clone()))?;
        (problem.is_ready(&value) && (problem.order == Order::Written || !self.is_infinite(&value)))
            .then(|| Candidate {
                unknown: unknown.clone(),
                source: Source::Value(value),
                cost: 0.0,
                position,
                is_exact: !effect.is_divided,
            })
    }

    /// From `∈` or `⊆`.
    fn members(&mut self, unknown: &Term, position: usize, problem: &Problem) -> Option<Candidate> {
        let conjunct = &problem.pending[position];
        let (Op::In | Op::Subset, [element, set]) = (conjunct.op, &conjunct.args[..]) else {
            return None;
        };
        if !problem.is_ready(set) || set.op == Op::Interval && conjunct.op == Op::In {
            return None;
        }
        let (is_itself, count) = (element.op == unknown.op, self.count(&unknown.ty));
        match (conjunct.op, set.op) {
            (Op::Subset, _) if is_itself => {
                let subsets = set.make(Op::Powerset, [&self.sample(set)]);
                let candidate = Candidate::set(unknown, subsets, count.min(VAST) / 2.0, position);
                Some(Candidate { is_exact: true, ..candidate })
            }
            (Op::Subset, _) if element.op == Op::SetOf && !set.is_symbolic => {
                let values =
                    element.args.iter().find_map(|it| project(unknown, it, set, problem))?;
                Some(Candidate::set(unknown, values, SOME.min(count - 0.5), position))
            }
            (Op::In, Op::Relations(arrow)) if is_itself => {
                Some(self.relations(unknown, arrow, position, problem))
            }
            (Op::In, _) if !set.is_symbolic => {
                let values = project(unknown, element, set, problem)?;
                let candidate = Candidate::set(unknown, values, SOME.min(count - 0.5), position);
                Some(Candidate { is_exact: is_itself, ..candidate })
            }
            _ => None,
        }
    }

    fn relations(&mut self, unknown: &Term, arrow: Arrow, at: usize, of: &Problem) -> Candidate {
        let set = &of.pending[at].args[1];
        let (from, to) = (self.sample(&set.args[0]), self.sample(&set.args[1]));
        let count = self.count(&unknown.ty).min(VAST);
        if arrow.is_total && from.is_clipped {
            // Only an infinite relation would do. Another conjunct may yet define one.
            return Candidate::set(unknown, set.failing(Trouble::InfiniteSet), VAST / 2.0, at);
        }
        if !arrow.is_functional {
            let subsets = set.make(Op::Powerset, [&set.make(Op::Product, [&from, &to])]);
            return Candidate::set(unknown, subsets, count / 2.0, at);
        }
        let op = Op::Relations(Arrow { is_surjective: false, ..arrow });
        let mut candidate = Candidate::set(unknown, set.make(op, [&from, &to]), count / 4.0, at);
        let mut points = Vec::new();
        for (position, conjunct) in of.pending.iter().enumerate() {
            let given = given_points(unknown, conjunct)
                .filter(|it| of.is_ready(it) && !self.is_infinite(it));
            if given.as_ref().is_some_and(|given| given.is_partial) {
                candidate.position = at.max(position);
            }
            points.extend(given);
        }
        if let Some(known) = points.into_iter().reduce(|a, b| set.make(Op::Union, [&a, &b])) {
            let open = set.make(Op::Difference, [&from, &set.make(Op::Domain, [&known])]);
            candidate.source = Source::Extensions { rests: set.make(op, [&open, &to]), known };
        }
        candidate
    }

    /// From `∃`, or from a disjunction each of whose cases bounds the unknown.
    fn cases(&mut self, unknown: &Term, problem: &Problem, barrier: usize) -> Option<Candidate> {
        let mut conditional = None;
        for (position, conjunct) in problem.pending.iter().enumerate() {
            let cases = match conjunct.op {
                _ if !conjunct.mentions(unknown) => continue,
                Op::Or => &conjunct.args[..],
                Op::Exists => std::slice::from_ref(conjunct),
                _ => continue,
            };
            let (ready, open): (Vec<_>, Vec<_>) = cases.iter().partition(|it| problem.is_ready(it));
            let values = open.iter().map(|case| self.values_in_case(unknown, case, problem));
            let Some(values) = values.collect::<Option<Vec<_>>>() else { continue };
            let values = values.into_iter().reduce(|a, b| conjunct.make(Op::Union, [&a, &b]))?;
            if ready.is_empty() {
                return Some(Candidate::set(unknown, values, 2.0 * SOME, position));
            }
            conditional.get_or_insert((
                position,
                Term::join(Op::Or, ready.into_iter().cloned()),
                values,
            ));
        }
        // Where a ready case holds, the values must come from the other conjuncts.
        let (position, is_met, values) = conditional?;
        let mut rest = problem.clone();
        rest.pending[position] = Term::truth(true);
        let other = self.cheapest_for(unknown, &rest, barrier);
        let Source::Set(otherwise) = &other.source else { return None };
        let set = is_met.make(Op::If, [&is_met, otherwise, &values]);
        Some(Candidate::set(unknown, set, other.cost * 0.9, position.max(other.position)))
    }

    fn values_in_case(&mut self, unknown: &Term, case: &Term, problem: &Problem) -> Option<Term> {
        let binders = [&problem.unknowns_in(case), case.binders()].concat();
        let predicate = if case.op == Op::Exists { &case.args[0] } else { case };
        let values = Term::comprehension(&binders, predicate.clone(), unknown.clone(), case.site);
        (case.mentions(unknown) && !self.is_infinite(&values)).then_some(values)
    }

    fn sample(&mut self, set: &Term) -> Term {
        if self.is_infinite(set) { set.make(Op::Sample, [set]) } else { set.clone() }
    }

    /// How many values a type has.
    fn count(&self, ty: &Type) -> f64 {
        match ty {
            Type::Bool => 2.0,
            Type::Int => CLIPPED,
            Type::Given(carrier) => self.sizes[*carrier] as f64,
            Type::Pair(first, second) => self.count(first) * self.count(second),
            Type::Set(element) => self.count(element).exp2(),
        }
        .min(100.0 * CLIPPED)
    }
}

/// The values of a type, as far as windows reach.
fn everything(ty: &Type, at: &Term) -> Term {
    match ty {
        Type::Int => {
            let (low, high) = (Term::integer(i64::MIN), Term::integer(i64::MAX));
            at.make(Op::Window { slides: false }, [&low, &high])
        }
        Type::Bool | Type::Given(_) => Term::new(Op::Universe, [], ty.set(), at.site),
        Type::Pair(a, b) => at.make(Op::Product, [&everything(a, at), &everything(b, at)]),
        Type::Set(element) => at.make(Op::Powerset, [&everything(element, at)]),
    }
}

/// The values that an unknown can have if a pattern of pairs that holds it is in a set.
fn project(unknown: &Term, pattern: &Term, set: &Term, problem: &Problem) -> Option<Term> {
    if pattern.op == unknown.op {
        return Some(set.clone());
    }
    let (Op::Pair, [first, second]) = (pattern.op, &pattern.args[..]) else { return None };
    let side = |own: &Term, other: &Term, relation: Term| {
        let values = if problem.is_ready(other) && !other.is_partial {
            set.make(Op::Image, [&relation, &set.make(Op::SetOf, [other])])
        } else {
            set.make(Op::Range, [&relation])
        };
        project(unknown, own, &values, problem)
    };
    side(second, first, set.clone()).or_else(|| side(first, second, set.make(Op::Inverse, [set])))
}

/// The maplets that a conjunct demands of a function: `f(a) = b`, `a ↦ b ∈ f` or `∀x·P ⇒ f(x) = E`.
fn given_points(function: &Term, conjunct: &Term) -> Option<Term> {
    let maplet = |fact: &Term| {
        if fact.op == Op::In && fact.args[1].op == function.op {
            return Some(fact.args[0].clone());
        }
        let is_application = |side: &Term| side.op == Op::Apply && side.args[0].op == function.op;
        let (application, value) = fact.equations().find(|(side, _)| is_application(side))?;
        Some(fact.make(Op::Pair, [&application.args[1], value]))
    };
    let (Op::Not, [counterexample]) = (conjunct.op, &conjunct.args[..]) else {
        return Some(conjunct.make(Op::SetOf, [&maplet(conjunct)?]));
    };
    let conditions =
        (counterexample.op == Op::Exists).then(|| counterexample.args[0].conjuncts())?;
    let (denial, conditions) = conditions.split_last()?;
    let (condition, maplet) = (Term::all(conditions.iter().cloned()), maplet(&denial.negated())?);
    Some(Term::comprehension(counterexample.binders(), condition, maplet, conjunct.site))
}
