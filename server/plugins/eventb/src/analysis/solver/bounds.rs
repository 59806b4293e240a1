//! The bounds that comparisons put on an unknown integer.

use super::Solver;
use super::sources::{CLIPPED, Candidate, Problem, SOME};
use crate::model::{Op, Term, with_stack};

/// How many other unknowns a bound is followed through.
const MAX_DETOURS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Low,
    High,
}

impl End {
    fn flipped_if(self, is_flipped: bool) -> Self {
        if (self == Self::Low) == is_flipped { Self::High } else { Self::Low }
    }
}

impl Solver {
    pub(super) fn between_bounds(&mut self, unknown: &Term, problem: &Problem) -> Candidate {
        let mut position = 0;
        let [low, high] = [(End::Low, Op::Max), (End::High, Op::Min)].map(|(end, tightest)| {
            let mut found = bounds(unknown, end, problem, MAX_DETOURS);
            // Past the first, one that may be ill defined is left for its turn as a test.
            if found.iter().any(|(_, bound)| !bound.is_partial) {
                let first = found[0].0;
                found.retain(|(at, bound)| !bound.is_partial || *at == first);
            }
            position = found.iter().fold(position, |last, (at, _)| last.max(*at));
            let mut found: Vec<_> = found.into_iter().map(|(_, bound)| bound).collect();
            if found.len() < 2 {
                return found.pop();
            }
            Some(unknown.make(tightest, [&Term::of(Op::SetOf, found, unknown.site)]))
        });
        if let (Some(low), Some(high)) = (&low, &high) {
            let width = low.literal().zip(high.literal()).map(|(a, b)| b as f64 - a as f64 + 1.0);
            let interval = unknown.make(Op::Interval, [low, high]);
            return Candidate::set(unknown, interval, width.unwrap_or(3.0 * SOME), position);
        }
        // Following the state, or an integer that was itself only tried, would never end.
        let is_fixed = |&slot: &usize| slot < self.constant_count && !problem.has_clipped;
        let slides = low.iter().chain(&high).all(|bound| bound.free.iter().all(is_fixed));
        let low = low.unwrap_or_else(|| Term::integer(i64::MIN));
        let high = high.unwrap_or_else(|| Term::integer(i64::MAX));
        Candidate::set(
            unknown,
            unknown.make(Op::Window { slides }, [&low, &high]),
            CLIPPED,
            position,
        )
    }
}

/// Ready terms that bound an unknown at one end, each with the position of its conjunct.
fn bounds(unknown: &Term, end: End, problem: &Problem, detours: usize) -> Vec<(usize, Term)> {
    let mut found = Vec::new();
    let conjuncts = problem.pending.iter().enumerate();
    for (position, conjunct) in conjuncts.filter(|(_, conjunct)| conjunct.mentions(unknown)) {
        for (small, large, gap) in comparisons(conjunct) {
            for (own, other, own_end) in [(small, large, End::High), (large, small, End::Low)] {
                let Some((bound, effect)) = isolate(unknown, own, other.clone()) else {
                    continue;
                };
                if own_end.flipped_if(effect.is_negated) == end
                    && let Some(bound) = extreme(&bound, end, problem, detours)
                {
                    // A quotient lies between the two whole numbers around the exact one, so it leaves no gap.
                    let gap = if effect.is_divided { 0 } else { gap };
                    found
                        .push((position, shifted(bound, if end == End::Low { gap } else { -gap })));
                }
            }
        }
    }
    found
}

/// Each `(a, b, gap)` for which a conjunct says `a + gap ≤ b`.
fn comparisons(conjunct: &Term) -> Vec<(&Term, &Term, i64)> {
    match (conjunct.op, &conjunct.args[..]) {
        (Op::Less, [a, b]) => vec![(a, b, 1)],
        (Op::AtMost, [a, b]) => vec![(a, b, 0)],
        (Op::Equal, [a, b]) => vec![(a, b, 0), (b, a, 0)],
        (Op::In, [it, set]) if set.op == Op::Interval => {
            vec![(&set.args[0], it, 0), (it, &set.args[1], 0)]
        }
        _ => Vec::new(),
    }
}

/// A ready term that is at least as far towards one end as a term can be.
fn extreme(term: &Term, end: End, problem: &Problem, detours: usize) -> Option<Term> {
    match term.op {
        _ if problem.is_ready(term) => Some(term.clone()),
        Op::Slot(_) => {
            let found = bounds(term, end, problem, detours.checked_sub(1)?);
            found.into_iter().map(|(_, bound)| bound).find(|bound| !bound.is_partial)
        }
        Op::Add | Op::Subtract => {
            let first = with_stack(|| extreme(&term.args[0], end, problem, detours))?;
            let end = end.flipped_if(term.op == Op::Subtract);
            Some(term.with_args(vec![first, extreme(&term.args[1], end, problem, detours)?]))
        }
        Op::Divide if term.args[1].literal().is_some_and(|divisor| divisor > 0) => {
            let dividend = with_stack(|| extreme(&term.args[0], end, problem, detours))?;
            Some(term.with_args(vec![dividend, term.args[1].clone()]))
        }
        _ => None,
    }
}

fn shifted(bound: Term, by: i64) -> Term {
    match bound.literal().and_then(|value| value.checked_add(by)) {
        Some(value) => Term::integer(value),
        None if by == 0 => bound,
        None => bound.make(Op::Add, [&bound, &Term::integer(by)]),
    }
}

/// What isolating an unknown did to the two sides.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    is_negated: bool,
    /// The value is then the only one that can do, but it may not.
    pub is_divided: bool,
}

/// Solves `own = other` for an unknown that is once in a linear term.
pub(super) fn isolate(unknown: &Term, own: &Term, other: Term) -> Option<(Term, Effect)> {
    if other.mentions(unknown) {
        return None;
    }
    if own.op == unknown.op {
        return Some((other, Effect { is_negated: false, is_divided: false }));
    }
    let [left, right] = &own.args[..] else { return None };
    let is_left = left.mentions(unknown);
    let (inner, rest) = if is_left { (left, right) } else { (right, left) };
    let (undone, is_negated) = match own.op {
        Op::Add => (own.make(Op::Subtract, [&other, rest]), false),
        Op::Subtract if is_left => (own.make(Op::Add, [&other, rest]), false),
        Op::Subtract => (own.make(Op::Subtract, [rest, &other]), true),
        Op::Multiply if rest.literal()? != 0 => {
            (own.make(Op::Divide, [&other, rest]), rest.literal()? < 0)
        }
        _ => return None,
    };
    let (value, inner_effect) = with_stack(|| isolate(unknown, inner, undone))?;
    let is_divided = own.op == Op::Multiply || inner_effect.is_divided;
    Some((value, Effect { is_negated: is_negated != inner_effect.is_negated, is_divided }))
}
