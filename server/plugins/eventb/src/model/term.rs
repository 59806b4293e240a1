//! Typed expressions and predicates.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Op, Trouble};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    /// The index of a carrier set.
    Given(usize),
    Set(Arc<Type>),
    Pair(Arc<Type>, Arc<Type>),
}

impl Type {
    pub fn set(&self) -> Self {
        Self::Set(Arc::new(self.clone()))
    }

    pub fn pair(&self, second: &Self) -> Self {
        Self::Pair(Arc::new(self.clone()), Arc::new(second.clone()))
    }

    pub fn element(&self) -> &Self {
        let Self::Set(element) = self else { unreachable!("{self:?} is not a set") };
        element
    }

    pub fn sides(&self) -> (&Self, &Self) {
        let Self::Pair(first, second) = self else { unreachable!("{self:?} is not a pair") };
        (first, second)
    }

    fn involves(&self, carrier: usize) -> bool {
        match self {
            Self::Bool | Self::Int => false,
            Self::Given(own) => *own == carrier,
            Self::Set(element) => element.involves(carrier),
            Self::Pair(a, b) => a.involves(carrier) || b.involves(carrier),
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Set(_))
    }
}

/// The index of a constant, variable, parameter or bound name.
pub type Slot = usize;

/// Stands for a place in the text. The syntax layer knows which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term(Arc<Node>);

#[derive(Debug, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Term>,
    pub ty: Type,
    pub site: Site,
    /// In order.
    pub free: SmallVec<Slot, 4>,
    /// Whether it can be ill defined.
    pub is_partial: bool,
    /// Whether it may leave out integers.
    pub is_clipped: bool,
    /// Whether it is a set that is better tested for membership than listed.
    pub is_symbolic: bool,
    pub yields: bool,
    /// The count of its nodes, a shared one as often as it is used.
    pub size: usize,
}

/// Makes room for one more level of a recursion whose depth the model decides.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 8 << 20, work)
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.size > 64 {
            with_stack(|| self.args.clear());
        }
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        with_stack(|| (self.op, &self.args, &self.ty, self.site).hash(hasher));
    }
}

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Term {
    pub fn new(op: Op, args: impl Into<Vec<Self>>, ty: Type, site: Site) -> Self {
        use Op::*;
        let args = args.into();
        let (scope, binders) = op.scope().unwrap_or((args.len(), args.len()));
        let mut free = SmallVec::<usize, 4>::new();
        for (index, arg) in args[..binders].iter().enumerate() {
            let is_bound = |slot| index >= scope && args[binders..].iter().any(|b| b.is(slot));
            free.extend(arg.free.iter().copied().filter(|&slot| !is_bound(slot)));
        }
        free.extend(if let Slot(slot) = op { Some(slot) } else { None });
        free.sort_unstable();
        free.dedup();

        let any = |has: fn(&Node) -> bool| args.iter().any(|arg| has(arg));
        let is_partial = match op {
            Apply | Power | IntersectionAll | Fail(_) => true,
            Divide | Modulo => op == Modulo || args[1].literal().is_none_or(|divisor| divisor == 0),
            Min | Max => args[0].op != SetOf || args[0].args.is_empty(),
            _ => false,
        };
        let is_symbolic = match op {
            From | Interval | Product | Powerset | Relations(_) | Comprehension => true,
            Universe => *ty.element() == Type::Int,
            _ => op.is_pointwise() && any(|arg| arg.is_symbolic),
        };
        Self(Arc::new(Node {
            is_partial: is_partial || any(|arg| arg.is_partial),
            is_clipped: matches!(op, Window { .. } | Sample) || any(|arg| arg.is_clipped),
            yields: op == Yield || any(|arg| arg.yields),
            size: args.iter().fold(1, |size, arg| size.saturating_add(arg.size)),
            is_symbolic,
            free,
            op,
            args,
            ty,
            site,
        }))
    }

    /// A term whose type follows from its operator and arguments.
    pub fn of(op: Op, args: impl Into<Vec<Self>>, site: Site) -> Self {
        use Op::*;
        let args = args.into();
        let sides = |index: usize| args[index].ty.element().sides();
        let ty = match op {
            Pair => args[0].ty.pair(&args[1].ty),
            First | Second if args[0].op == Pair => {
                return args[0].args[usize::from(op == Second)].clone();
            }
            First => args[0].ty.sides().0.clone(),
            Second => args[0].ty.sides().1.clone(),
            Add | Subtract | Multiply | Divide | Modulo | Power | Card | Min | Max => Type::Int,
            From | Interval | Window { .. } => Type::Int.set(),
            SetOf | Powerset => args[0].ty.set(),
            Product => args[0].ty.element().pair(args[1].ty.element()).set(),
            Relations(_) => args[0].ty.element().pair(args[1].ty.element()).set().set(),
            UnionAll | IntersectionAll => args[0].ty.element().clone(),
            Domain => sides(0).0.set(),
            Range | Image => sides(0).1.set(),
            Apply => sides(0).1.clone(),
            Inverse => sides(0).1.pair(sides(0).0).set(),
            Compose => sides(0).0.pair(sides(1).1).set(),
            DirectProduct => sides(0).0.pair(&sides(0).1.pair(sides(1).1)).set(),
            ParallelProduct => sides(0).0.pair(sides(1).0).pair(&sides(0).1.pair(sides(1).1)).set(),
            Comprehension => args[1].ty.set(),
            If | Let | Gather => args[1].ty.clone(),
            Union | Intersection | Difference | Override | Sample => args[0].ty.clone(),
            KeepDomain | DropDomain | KeepRange | DropRange => args[0].ty.clone(),
            Not | And | Or | Equal | Less | AtMost | In | Subset | Finite | IsFunction => {
                Type::Bool
            }
            Partition | Exists | Any | Defined | Yield => Type::Bool,
            Literal(_) | Slot(_) | Universe | Fail(_) => unreachable!("{op:?} needs a type"),
        };
        Self::new(op, args, ty, site)
    }

    /// A term that is blamed on the same place as this one.
    pub fn make<const N: usize>(&self, op: Op, args: [&Self; N]) -> Self {
        Self::of(op, args.map(Self::clone), self.site)
    }

    pub fn with_args(&self, args: Vec<Self>) -> Self {
        Self::new(self.op, args, self.ty.clone(), self.site)
    }

    pub fn constant(value: i64, ty: Type) -> Self {
        Self::new(Op::Literal(value), [], ty, Site::default())
    }

    pub fn integer(value: i64) -> Self {
        Self::constant(value, Type::Int)
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(value.into(), Type::Bool)
    }

    pub fn empty(ty: &Type) -> Self {
        Self::new(Op::SetOf, [], ty.clone(), Site::default())
    }

    /// Stands in for this term when it cannot have a value.
    pub fn failing(&self, trouble: Trouble) -> Self {
        Self::new(Op::Fail(trouble), [], self.ty.clone(), self.site)
    }

    /// `And` or `Or`, flat and without operands that change nothing.
    pub fn join(op: Op, operands: impl IntoIterator<Item = Self>) -> Self {
        let neutral = op == Op::And;
        let mut flat = Vec::new();
        for operand in operands {
            match operand.op {
                own if own == op => flat.extend_from_slice(&operand.args),
                Op::Literal(value) if value == i64::from(neutral) => {}
                _ => flat.push(operand),
            }
        }
        match flat.first() {
            None => Self::truth(neutral),
            Some(only) if flat.len() == 1 => only.clone(),
            Some(first) => Self::of(op, flat.clone(), first.site),
        }
    }

    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Op::And, operands)
    }

    pub fn exists(binders: &[Self], predicate: Self) -> Self {
        let site = predicate.site;
        Self::of(Op::Exists, [&[predicate], binders].concat(), site)
    }

    pub fn comprehension(binders: &[Self], predicate: Self, element: Self, site: Site) -> Self {
        Self::of(Op::Comprehension, [&[predicate, element], binders].concat(), site)
    }

    /// The opposite, which is well defined in the same cases.
    pub fn negated(&self) -> Self {
        let negated = || self.args.iter().map(|arg| with_stack(|| arg.negated()));
        match self.op {
            Op::Literal(value) => Self::truth(value == 0),
            Op::Not => self.args[0].clone(),
            Op::And => Self::join(Op::Or, negated()),
            Op::Or => Self::join(Op::And, negated()),
            Op::Less => self.make(Op::AtMost, [&self.args[1], &self.args[0]]),
            Op::AtMost => self.make(Op::Less, [&self.args[1], &self.args[0]]),
            _ => self.make(Op::Not, [self]),
        }
    }

    pub fn conjuncts(&self) -> &[Self] {
        if self.op == Op::And { &self.args } else { std::slice::from_ref(self) }
    }

    pub fn literal(&self) -> Option<i64> {
        if let Op::Literal(value) = self.op { Some(value) } else { None }
    }

    pub fn slot(&self) -> Option<Slot> {
        if let Op::Slot(slot) = self.op { Some(slot) } else { None }
    }

    pub fn is(&self, slot: Slot) -> bool {
        self.op == Op::Slot(slot)
    }

    /// Whether a name is free in it.
    pub fn mentions(&self, name: &Self) -> bool {
        name.slot().is_some_and(|slot| self.free.binary_search(&slot).is_ok())
    }

    /// Whether a carrier set is in the type of some part of it.
    pub fn involves(&self, carrier: usize) -> bool {
        self.ty.involves(carrier) || with_stack(|| self.args.iter().any(|it| it.involves(carrier)))
    }

    pub fn binders(&self) -> &[Self] {
        self.op.scope().map_or(&[], |(_, first)| &self.args[first..])
    }

    /// The two sides of an equation, each way round.
    pub fn equations(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let sides = (self.op == Op::Equal).then(|| (&self.args[0], &self.args[1]));
        sides.into_iter().flat_map(|(left, right)| [(left, right), (right, left)])
    }

    /// Replaces free names.
    pub fn substituted(&self, value_of: &dyn Fn(Slot) -> Option<Self>) -> Self {
        if let Op::Slot(slot) = self.op {
            return value_of(slot).unwrap_or_else(|| self.clone());
        }
        if self.free.iter().all(|&slot| value_of(slot).is_none()) {
            return self.clone();
        }
        let is_bound = |slot| self.binders().iter().any(|binder| binder.is(slot));
        let inner = |slot| if is_bound(slot) { None } else { value_of(slot) };
        let scope = self.op.scope().map_or(usize::MAX, |(scope, _)| scope);
        let args = self.args.iter().enumerate().map(|(index, arg)| {
            with_stack(|| arg.substituted(if index < scope { value_of } else { &inner }))
        });
        self.with_args(args.collect())
    }

    /// Tells it from every other term that is alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }
}
