//! The operators on integers, sets and relations.

use super::values::{Half, MAX_SET, Values, Word, left, pack, right};
use crate::model::{Op, Trouble};

pub fn arithmetic(op: Op, a: Word, b: Word) -> Result<Word, Trouble> {
    let result = match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide if b == 0 => return Err(Trouble::DivisionByZero),
        Op::Divide => a.checked_div(b),
        Op::Modulo if a < 0 || b <= 0 => return Err(Trouble::InvalidModulo),
        Op::Modulo => Some(a % b),
        Op::Power if a < 0 || b < 0 => return Err(Trouble::InvalidPower),
        // Any larger exponent gives the same for 0 and 1, and overflows for the rest.
        Op::Power => a.checked_pow(b.min(64) as u32),
        _ => unreachable!("{op:?} is not arithmetic"),
    };
    result.ok_or(Trouble::Overflow)
}

/// The pairs of a relation that start with a value.
fn row(relation: &[Word], from: Half) -> &[Word] {
    let rest = &relation[relation.partition_point(|&pair| left(pair) < from)..];
    &rest[..rest.iter().take_while(|&&pair| left(pair) == from).count()]
}

impl Values {
    #[inline]
    pub fn apply(&mut self, function: Word, argument: Word) -> Result<Word, Trouble> {
        match row(self.sets.elements(function), self.halves.narrow(argument)) {
            [] => Err(Trouble::OutsideDomain),
            [pair] => Ok(self.halves.second(*pair)),
            _ => Err(Trouble::SeveralImages),
        }
    }

    /// An operator whose arguments are sets. One that takes a single set ignores `b`. `out` is
    /// working space, and is left with as many elements as were made.
    pub fn combine(
        &mut self,
        op: Op,
        a: Word,
        b: Word,
        out: &mut Vec<Word>,
    ) -> Result<Word, Trouble> {
        let Self { halves, sets } = self;
        let (own, other) = (sets.elements(a), sets.elements(b));
        let elements = || own.iter().copied();
        let has = |element: Word| other.binary_search(&element).is_ok();
        let fits = |count: usize| if count > MAX_SET { Err(Trouble::TooLarge) } else { Ok(()) };
        out.clear();
        match op {
            Op::Subset => return Ok(elements().all(has).into()),
            Op::IsFunction => return Ok(own.is_sorted_by(|&a, &b| left(a) < left(b)).into()),
            Op::Union => out.extend(own.iter().chain(other)),
            Op::Intersection => out.extend(elements().filter(|&it| has(it))),
            Op::Difference => out.extend(elements().filter(|&it| !has(it))),
            Op::UnionAll => {
                for set in elements() {
                    out.extend_from_slice(sets.elements(set));
                    fits(out.len() / 4)?;
                }
            }
            Op::IntersectionAll => {
                let (&first, rest) = own.split_first().ok_or(Trouble::EmptySet)?;
                let is_shared = |it: &&Word| rest.iter().all(|&set| sets.contains(set, **it));
                out.extend(sets.elements(first).iter().filter(is_shared));
            }
            Op::Domain => out.extend(elements().map(|pair| halves.first(pair))),
            Op::Range => out.extend(elements().map(|pair| halves.second(pair))),
            Op::Inverse => out.extend(elements().map(|pair| pack(right(pair), left(pair)))),
            Op::Image => {
                for &from in other {
                    let pairs = row(own, halves.narrow(from));
                    out.extend(pairs.iter().map(|&pair| halves.second(pair)));
                }
            }
            Op::KeepDomain | Op::DropDomain => {
                let keeps = op == Op::KeepDomain;
                out.extend(elements().filter(|&pair| has(halves.first(pair)) == keeps));
            }
            Op::KeepRange | Op::DropRange => {
                let keeps = op == Op::KeepRange;
                out.extend(elements().filter(|&pair| has(halves.second(pair)) == keeps));
            }
            Op::Override => {
                out.extend(elements().filter(|&pair| row(other, left(pair)).is_empty()));
                out.extend_from_slice(other);
            }
            Op::Compose => {
                for pair in elements() {
                    out.extend(
                        row(other, right(pair)).iter().map(|&on| pack(left(pair), right(on))),
                    );
                    fits(out.len() / 4)?;
                }
            }
            Op::DirectProduct => {
                for pair in elements() {
                    let pairs =
                        row(other, left(pair)).iter().map(|&it| pack(right(pair), right(it)));
                    out.extend(pairs.map(|to| pack(left(pair), halves.narrow(to))));
                    fits(out.len())?;
                }
            }
            Op::Product | Op::ParallelProduct => {
                fits(own.len().saturating_mul(other.len()))?;
                for x in elements() {
                    out.extend(other.iter().map(|&y| match op {
                        Op::Product => halves.pair(x, y),
                        _ => halves.pair(pack(left(x), left(y)), pack(right(x), right(y))),
                    }));
                }
            }
            _ => unreachable!("{op:?} does not take sets"),
        }
        let set = sets.collect(out);
        fits(out.len()).map(|()| set)
    }
}
