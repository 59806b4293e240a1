//! The operators of terms.

use super::Slot;

/// Predicates are terms of type `Bool`, so `⇔` is `Equal` and `bool(P)` is `P`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An integer, a truth value as 0 or 1, or the index of an element in its carrier set.
    Literal(i64),
    Slot(Slot),
    /// `ℤ`, `BOOL` or a carrier set.
    Universe,
    /// The integers from its argument upwards.
    From,
    Interval,
    SetOf,
    Pair,
    First,
    Second,

    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,

    Union,
    Intersection,
    Difference,
    Product,
    Powerset,
    Relations(Arrow),
    Card,
    Min,
    Max,
    UnionAll,
    IntersectionAll,

    Domain,
    Range,
    Inverse,
    Image,
    Apply,
    /// The four restrictions take the relation first.
    KeepDomain,
    DropDomain,
    KeepRange,
    DropRange,
    Override,
    /// Forwards, as `;`.
    Compose,
    DirectProduct,
    ParallelProduct,
    /// `[predicate, element, binders…]`
    Comprehension,

    Not,
    And,
    Or,
    Equal,
    Less,
    AtMost,
    In,
    Subset,
    Finite,
    IsFunction,
    /// `[whole, parts…]`
    Partition,
    /// `[predicate, binders…]`
    Exists,

    // Only the solver makes the rest.
    /// `[condition, then, else]`
    If,
    /// `[value, body, binder]`
    Let,
    /// `[set, predicate, binder]`: whether the predicate holds of some element.
    Any,
    /// `[set, sets, binder]`: the union of the sets over the elements.
    Gather,
    /// `[low, high]`: the integers that are tried for an unknown that lacks one bound or both,
    /// which is then `i64::MIN` or `i64::MAX`. If none of the usual ones is within the bound, a
    /// window that `slides` moves up to it.
    Window {
        slides: bool,
    },
    /// The elements of an infinite set that windows reach.
    Sample,
    /// `[value, reached]`: whether a value that is needed ahead of its turn is well defined. If it
    /// is not and `reached` holds, its turn would have come, and the fault stands.
    Defined,
    /// Hands its arguments to the caller, and is then false, so that the search goes on.
    Yield,
    Fail(Trouble),
}

/// What a set of relations demands of its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub is_functional: bool,
    pub is_injective: bool,
    pub is_total: bool,
    pub is_surjective: bool,
}

/// Why a term has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trouble {
    OutsideDomain,
    SeveralImages,
    DivisionByZero,
    InvalidModulo,
    InvalidPower,
    EmptySet,
    InfiniteCard,
    NoOutcome,
    NoAbstractStep,

    Overflow,
    InfiniteSet,
    TooLarge,
    TooIntricate,
    /// A quantifier decided a firing without having seen every integer.
    Guessed,
}

impl Trouble {
    /// Whether the model is at fault. If not, the term is beyond the evaluator.
    pub fn is_ill_defined(self) -> bool {
        self < Self::Overflow
    }
}

impl Op {
    /// The first of the arguments in which its binders count, and the first binder.
    pub fn scope(self) -> Option<(usize, usize)> {
        match self {
            Self::Exists => Some((0, 1)),
            Self::Comprehension => Some((0, 2)),
            Self::Let | Self::Any | Self::Gather => Some((1, 2)),
            _ => None,
        }
    }

    /// Whether membership in its result can be told from membership in its arguments.
    pub fn is_pointwise(self) -> bool {
        use Op::*;
        matches!(self, Union | Intersection | Difference | Override | Compose)
            || matches!(self, Domain | Range | Inverse | Image | DirectProduct | ParallelProduct)
            || matches!(self, KeepDomain | DropDomain | KeepRange | DropRange)
    }
}
