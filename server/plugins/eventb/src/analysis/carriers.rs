//! What the axioms say outright about the sizes of carrier sets.

use std::collections::BTreeSet;

use crate::model::{Bounds, Op, Slot, System, Term, Type};

const DEFAULT_SIZE: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: usize,
    /// The constants that are its elements, in order, if it is enumerated.
    pub members: Vec<Slot>,
    /// Whether the axioms allow no other size.
    pub is_forced: bool,
}

impl Extent {
    pub fn of(system: &System, carrier: usize, bounds: &Bounds) -> Self {
        let own = Self::from_axioms(system, carrier);
        match bounds.sizes.get(&system.carriers[carrier].name) {
            Some(&size) if size != own.size => Self::deferred(size),
            _ => own,
        }
    }

    pub fn deferred(size: usize) -> Self {
        Self { size, members: Vec::new(), is_forced: false }
    }

    fn from_axioms(system: &System, carrier: usize) -> Self {
        let facts = || system.axioms.iter().flat_map(|axiom| axiom.predicate.conjuncts());
        let is_set = |it: &Term| it.op == Op::Universe && *it.ty.element() == Type::Given(carrier);
        let is_card = |it: &Term| it.op == Op::Card && is_set(&it.args[0]);
        let number = |term: &Term| {
            let values = facts().flat_map(Term::equations).filter(|(own, _)| own.op == term.op);
            let defined = || term.slot().and(values.filter_map(|it| it.1.literal()).next());
            Some(term.literal().or_else(defined)?.clamp(0, Bounds::MAX_SIZE as i64) as usize)
        };
        let (mut least, mut most) = (1, usize::MAX);
        for fact in facts() {
            if let Some(members) = enumeration(fact, is_set) {
                let denials =
                    facts().filter(|it| it.op == Op::Not).flat_map(|it| it.args[0].equations());
                let unequal = denials.filter_map(|(a, b)| a.slot().zip(b.slot()));
                let unequal: BTreeSet<_> = unequal
                    .filter(|(a, b)| a != b && members.contains(a) && members.contains(b))
                    .collect();
                let size = members.len();
                let is_forced = fact.op == Op::Partition || unequal.len() == size * (size - 1);
                return Self { size, members, is_forced };
            }
            match (fact.op, &fact.args[..]) {
                (Op::Partition, [whole, parts @ ..]) if is_set(whole) => {
                    least = least.max(parts.iter().filter(|part| part.op == Op::SetOf).count());
                }
                (Op::Equal | Op::Less | Op::AtMost, [a, b]) => {
                    let gap = usize::from(fact.op == Op::Less);
                    let mut orders = vec![(a, b)];
                    orders.extend((fact.op == Op::Equal).then_some((b, a)));
                    for (small, large) in orders {
                        if is_card(large) {
                            least = number(small).map_or(least, |it| least.max(it + gap));
                        } else if is_card(small) {
                            most =
                                number(large).map_or(most, |it| most.min(it.saturating_sub(gap)));
                        }
                    }
                }
                _ => {}
            }
        }
        Self { is_forced: least == most, ..Self::deferred(DEFAULT_SIZE.min(most).max(least)) }
    }
}

/// The constants of `partition(S, {a}, {b})` or `S = {a, b}`.
fn enumeration(fact: &Term, is_set: impl Fn(&Term) -> bool) -> Option<Vec<Slot>> {
    let elements: Vec<_> = match (fact.op, &fact.args[..]) {
        (Op::Partition, [whole, parts @ ..]) if is_set(whole) => {
            let is_single = |part: &Term| part.op == Op::SetOf && part.args.len() == 1;
            parts
                .iter()
                .map(|part| is_single(part).then(|| &part.args[0]))
                .collect::<Option<_>>()?
        }
        _ => {
            fact.equations().find(|(a, b)| is_set(a) && b.op == Op::SetOf)?.1.args.iter().collect()
        }
    };
    let members: Vec<_> = elements.into_iter().map(Term::slot).collect::<Option<_>>()?;
    let distinct: BTreeSet<_> = members.iter().collect();
    (!members.is_empty() && distinct.len() == members.len()).then_some(members)
}
