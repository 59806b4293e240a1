//! Finds sizes for the carrier sets, and values for the constants, that satisfy the axioms.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};

use super::Extent;
use super::animator::{Animator, Limits};
use super::solver::Order;
use super::vm::{Stop, Word};
use crate::model::{Bounds, Op, Site, System, Term, Type};

/// How many more elements a deferred set is given before the axioms are given up on.
const MAX_GROWTH: usize = 12;
/// For all that is tried once the first sizes have failed.
const RETRY_BUDGET: u64 = 200_000_000;

/// No values of the constants were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsatisfiable {
    /// The first axiom that cannot hold together with those before it, if that was found.
    pub axiom: Option<usize>,
}

impl Animator {
    pub fn new(
        system: &Shared<System>,
        bounds: &Bounds,
        limits: Limits,
        budget: &mut Budget,
    ) -> Self {
        let attempt = |extents: &[Extent], axioms: usize, limits: Limits, budget: &mut Budget| {
            let mut animator = Self::without_constants(system, bounds, extents, limits);
            animator.has_all_valuations = animator.find_valuations(axioms, limits, budget).is_ok();
            animator
        };
        let carriers = 0..system.carriers.len();
        let extents: Vec<_> = carriers.map(|carrier| Extent::of(system, carrier, bounds)).collect();
        let axioms = system.axioms.len();
        let mut first = budget.with_share(2, |budget| attempt(&extents, axioms, limits, budget));
        if !first.valuations.is_empty() || !first.has_all_valuations || !first.faults.is_empty() {
            return first;
        }

        let mut left = RETRY_BUDGET;
        let mut is_satisfiable = |extents: &[Extent], axioms: usize, budget: &mut Budget| {
            // Each try is charged in full, which keeps this cancellable and its cost bounded.
            let share = (RETRY_BUDGET / 40).min(left);
            let limits = Limits { valuations: 1, ..limits };
            let tried = attempt(extents, axioms, limits, &mut Budget::new(share));
            let cost = if tried.has_all_valuations { share / 16 } else { share };
            left -= cost;
            let is_known = tried.has_all_valuations || !tried.valuations.is_empty();
            let is_known = budget.spend(cost as usize / 16).is_ok() && is_known;
            is_known.then_some(!tried.valuations.is_empty())
        };
        let is_free = |&carrier: &usize| {
            !extents[carrier].is_forced
                && !bounds.sizes.contains_key(&system.carriers[carrier].name)
        };
        let free: Vec<_> = (0..extents.len()).filter(is_free).collect();
        let mut others = other_sizes(&extents, &free);
        if let Some(mut found) = others.find(|it| is_satisfiable(it, axioms, budget) == Some(true))
        {
            for &carrier in &free {
                while found[carrier].size > extents[carrier].size {
                    let mut smaller = found.clone();
                    smaller[carrier].size -= 1;
                    if is_satisfiable(&smaller, axioms, budget) != Some(true) {
                        break;
                    }
                    found = smaller;
                }
            }
            return budget.with_share(2, |budget| attempt(&found, axioms, limits, budget));
        }
        let mut prefixes = (0..axioms).rev().map(|it| (it, is_satisfiable(&extents, it, budget)));
        let longest = prefixes.find(|(_, verdict)| *verdict != Some(false));
        let axiom = longest.and_then(|(count, verdict)| verdict.map(|_| count));
        first.unsatisfiable = Some(Unsatisfiable { axiom });
        first
    }

    /// Looks for valuations that satisfy the first few axioms.
    fn find_valuations(
        &mut self,
        axioms: usize,
        limits: Limits,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let system = self.system.clone();
        let facts = system.axioms[..axioms].iter().flat_map(|axiom| axiom.predicate.conjuncts());
        let mut facts: Vec<_> = facts.cloned().collect();
        facts.retain(|fact| !self.take_as_definition(fact));

        let constants = (0..system.constant_count).map(|slot| system.term(slot));
        let constants: Vec<_> = constants.collect();
        let is_open = |it: &&Term| self.solver.expand(it).op == it.op;
        let unknowns: Vec<_> = constants.iter().filter(is_open).cloned().collect();
        facts.extend(symmetry_breakers(&unknowns, &self.extents));

        // Solving each group alone keeps a hard one from being solved again for every other's sake.
        let facts = facts.iter().map(|fact| self.solver.expand(fact)).collect();
        let groups = independent_groups(unknowns, facts);
        self.open_constants = groups.iter().flat_map(|it| &it.0).filter_map(Term::slot).collect();
        let most = limits.valuations.min(limits.bytes / (128 + 32 * self.open_constants.len()));
        let (mut valuations, mut result) = (vec![Box::<[Word]>::default()], Ok(()));
        for (unknowns, facts) in groups {
            let mut own = Vec::new();
            let search =
                |budget: &mut Budget| self.solve_group(unknowns, &facts, most, &mut own, budget);
            let is_whole = budget.with_share(2, search).is_ok();
            if own.is_empty() {
                return if is_whole { Ok(()) } else { Err(Exhausted) };
            }
            if !is_whole || valuations.len().saturating_mul(own.len()) > most {
                result = Err(Exhausted);
            }
            let joined = valuations
                .iter()
                .flat_map(|a| own.iter().map(move |b| [&a[..], b].concat().into()));
            valuations = joined.take(most).collect();
        }
        self.valuations = valuations;
        result
    }

    fn solve_group(
        &mut self,
        unknowns: Vec<Term>,
        facts: &[Term],
        most: usize,
        found: &mut Vec<Box<[Word]>>,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let plan = self.solver.search(&unknowns, facts, Order::Free);
        let search = self.solver.nest(&plan, Term::of(Op::Yield, unknowns, Site::default()));
        let mut address = self.vm.compile(&search);
        loop {
            match self.vm.run(&mut address, budget)? {
                Stop::Return(_) => return Ok(()),
                Stop::Fault(fault) => self.note(fault),
                Stop::Yield if found.len() == most => return Err(Exhausted),
                Stop::Yield => found.push(self.vm.yielded.as_slice().into()),
            }
            budget.spend(100)?;
        }
    }

    /// A constant that equals a set too large to list is replaced by that set wherever it is used.
    fn take_as_definition(&mut self, fact: &Term) -> bool {
        if fact.op != Op::Equal || !fact.args[0].ty.is_set() {
            return false;
        }
        let fact = self.solver.expand(fact);
        for (name, value) in fact.equations().filter(|(name, value)| !value.mentions(name)) {
            let is_space = matches!(value.op, Op::Interval | Op::Powerset | Op::Relations(_));
            if let Some(slot) = name.slot()
                && (is_space || self.solver.is_infinite(value))
            {
                self.solver.define(slot, value);
                return true;
            }
        }
        false
    }
}

/// Splits unknowns, and the facts about them, so that no fact ties one group to another.
fn independent_groups(unknowns: Vec<Term>, facts: Vec<Term>) -> Vec<(Vec<Term>, Vec<Term>)> {
    // Each slot counts from 1, which leaves 0 for the facts that have no unknown.
    let node = |term: &Term| term.free.first().map_or(0, |slot| slot + 1);
    let mut ties = UnionFind::<usize>::new(1 + unknowns.iter().map(node).max().unwrap_or(0));
    for fact in &facts {
        for slot in &fact.free {
            ties.union(node(fact), slot + 1);
        }
    }
    let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for unknown in unknowns {
        groups.entry(ties.find(node(&unknown))).or_default().0.push(unknown);
    }
    for fact in facts {
        groups.entry(ties.find(node(&fact))).or_default().1.push(fact);
    }
    groups.into_values().collect()
}

/// Other sizes for the `free` carrier sets, the nearest first.
fn other_sizes<'a>(extents: &'a [Extent], free: &'a [usize]) -> impl Iterator<Item = Vec<Extent>> {
    let changes = (1..=MAX_GROWTH as isize).flat_map(|change| [change, -change]);
    changes.flat_map(move |change| {
        let together = (free.len() > 1 && change > 0).then_some(free);
        free.chunks(1).chain(together).filter_map(move |carriers| {
            let mut changed = extents.to_vec();
            // A set that lists its elements cannot have more.
            for &it in carriers.iter().filter(|&&it| change < 0 || extents[it].members.is_empty()) {
                let size = extents[it].size.checked_add_signed(change).filter(|&size| size > 0)?;
                changed[it] = Extent::deferred(size);
            }
            (changed != extents).then_some(changed)
        })
    })
}

/// A deferred set's elements are all alike, so each constant in it need only be tried as an
/// element that an earlier one is, or as the first that none is.
fn symmetry_breakers(constants: &[Term], extents: &[Extent]) -> Vec<Term> {
    let mut breakers = Vec::new();
    for carrier in (0..extents.len()).filter(|&carrier| extents[carrier].members.is_empty()) {
        let mut earlier = vec![Term::integer(-1)];
        for constant in constants.iter().filter(|it| it.ty == Type::Given(carrier)) {
            let last =
                constant.make(Op::Max, [&Term::of(Op::SetOf, earlier.clone(), constant.site)]);
            let next = constant.make(Op::Add, [&last, &Term::integer(1)]);
            breakers.push(constant.make(Op::AtMost, [constant, &next]));
            earlier.push(constant.clone());
        }
    }
    breakers
}
