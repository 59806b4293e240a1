//! Typed formulas to terms.

use rossi::formula::tag::{
    AssocExprOp, AssocPredOp, AtomicOp, BinaryExprOp, BinaryPredOp, LiteralPredOp, QuantExprOp,
    QuantPredOp, RelationalOp, UnaryExprOp,
};
use rossi::formula::{self, BoundIdentDecl};
use rossi::{Expression, ExpressionKind, Predicate, PredicateKind};
use rustc_hash::FxHashMap;

use super::component::Component;
use super::{Place, Problem};
use crate::codes;
use crate::model::{Arrow, Carrier, Op, Site, Symbol, Term, Trouble, Type};

pub(super) type Lowered<T = Term> = Result<T, Problem>;

/// The names of a system, as far as it has been lowered.
pub(super) struct Names<'a> {
    pub carriers: Vec<Carrier>,
    pub symbols: Vec<Symbol>,
    pub places: &'a mut Vec<Place>,
    /// Carrier sets, constants, and variables with and without a prime.
    pub globals: FxHashMap<String, Term>,
}

impl Names<'_> {
    pub fn site(&mut self, place: Place) -> Site {
        self.places.push(place);
        Site(self.places.len() - 1)
    }

    pub fn declare(&mut self, name: &str, ty: Type, site: Site) -> Term {
        self.symbols.push(Symbol { name: name.into(), ty, site });
        self.symbols[self.symbols.len() - 1].term(self.symbols.len() - 1)
    }

    pub fn ty(&self, ty: Option<&formula::Type>, site: Site) -> Lowered<Type> {
        Ok(match ty {
            Some(formula::Type::Bool) => Type::Bool,
            Some(formula::Type::Int) => Type::Int,
            Some(formula::Type::Given(name)) => match self.globals.get(name) {
                Some(set) if set.op == Op::Universe => set.ty.element().clone(),
                _ => {
                    return Err(
                        self.refusal(site, &format!("the machine must see the set `{name}`"))
                    );
                }
            },
            Some(formula::Type::Pow(element)) => self.ty(Some(element), site)?.set(),
            Some(formula::Type::Prod(a, b)) => {
                self.ty(Some(a), site)?.pair(&self.ty(Some(b), site)?)
            }
            _ => return Err(self.refusal(site, "the type of this is not one of plain Event-B")),
        })
    }

    pub fn refusal(&self, site: Site, message: &str) -> Problem {
        Problem { code: codes::INVALID_MODEL, place: self.places[site.0], message: message.into() }
    }
}

/// Lowers the formulas of one clause.
pub(super) struct Formulas<'a, 'b> {
    pub names: &'a mut Names<'b>,
    pub component: &'a Component,
    pub event: &'a str,
    pub label: &'a str,
    pub parameters: &'a [(String, Term)],
    /// The innermost last.
    pub bound: Vec<Term>,
}

impl Formulas<'_, '_> {
    pub fn site(&mut self, span: Option<rossi::ast::Span>) -> Site {
        self.names.site(self.component.locate(self.event, self.label, span))
    }

    fn with_binders<T>(
        &mut self,
        declarations: &[BoundIdentDecl],
        site: Site,
        body: impl FnOnce(&mut Self, &[Term]) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = self.bound.len();
        for declaration in declarations {
            let ty = self.names.ty(declaration.ty(), site)?;
            self.bound.push(self.names.declare(declaration.name(), ty, site));
        }
        let binders = self.bound[outer..].to_vec();
        let result = body(self, &binders);
        self.bound.truncate(outer);
        result
    }

    pub fn expressions(&mut self, expressions: &[Expression]) -> Lowered<Vec<Term>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    pub fn predicate(&mut self, predicate: &Predicate) -> Lowered {
        let site = self.site(predicate.span());
        Ok(match predicate.kind() {
            PredicateKind::Literal(op) => Term::truth(*op == LiteralPredOp::BTrue),
            PredicateKind::Relational { op, left, right } => {
                relation(*op, &self.expression(left)?, &self.expression(right)?, site)
            }
            PredicateKind::Binary { op, left, right } => {
                let (left, right) = (self.predicate(left)?, self.predicate(right)?);
                match op {
                    BinaryPredOp::LImp => Term::join(Op::Or, [left.negated(), right]),
                    BinaryPredOp::LEqv => Term::of(Op::Equal, [left, right], site),
                }
            }
            PredicateKind::Associative { op, children } => {
                let operands: Lowered<Vec<_>> =
                    children.iter().map(|it| self.predicate(it)).collect();
                Term::join(if *op == AssocPredOp::LAnd { Op::And } else { Op::Or }, operands?)
            }
            PredicateKind::Not(inner) => self.predicate(inner)?.negated(),
            PredicateKind::Quantified { op, decls, pred } => {
                self.with_binders(decls, site, |this, binders| {
                    let body = this.predicate(pred)?;
                    Ok(match op {
                        QuantPredOp::Exists => Term::exists(binders, body),
                        QuantPredOp::Forall => Term::exists(binders, body.negated()).negated(),
                    })
                })?
            }
            PredicateKind::Simple(set) => Term::of(Op::Finite, [self.expression(set)?], site),
            PredicateKind::Multiple(sets) => {
                let mut sets = self.expressions(sets)?;
                sets.extend((sets.len() == 1).then(|| Term::empty(&sets[0].ty)));
                Term::of(Op::Partition, sets, site)
            }
            _ => return Err(self.names.refusal(site, "this predicate is not plain Event-B")),
        })
    }

    pub fn expression(&mut self, expression: &Expression) -> Lowered {
        let site = self.site(expression.span());
        let ty = self.names.ty(expression.ty(), site)?;
        Ok(match expression.kind() {
            ExpressionKind::FreeIdentifier(name) => {
                let parameter = self.parameters.iter().find(|(own, _)| own == name).map(|it| &it.1);
                let Some(term) = parameter.or_else(|| self.names.globals.get(name)) else {
                    return Err(self
                        .names
                        .refusal(site, &format!("the machine does not see `{name}`")));
                };
                Term::new(term.op, [], ty, site)
            }
            ExpressionKind::BoundIdentifier(index) => {
                self.bound[self.bound.len() - 1 - *index as usize].clone()
            }
            ExpressionKind::IntegerLiteral(value) => {
                let op = i64::try_from(value).map_or(Op::Fail(Trouble::Overflow), Op::Literal);
                Term::new(op, [], ty, site)
            }
            ExpressionKind::SetExtension(elements) => {
                Term::new(Op::SetOf, self.expressions(elements)?, ty, site)
            }
            ExpressionKind::Atomic(op) => self.atom(*op, ty, site),
            ExpressionKind::Bool(predicate) => self.predicate(predicate)?,
            ExpressionKind::Binary { op, left, right } => {
                binary(*op, self.expression(left)?, self.expression(right)?, site)
            }
            ExpressionKind::Associative { op, children } => {
                let mut operands = self.expressions(children)?;
                if *op == AssocExprOp::BComp {
                    operands.reverse();
                }
                let op = match op {
                    AssocExprOp::BUnion => Op::Union,
                    AssocExprOp::BInter => Op::Intersection,
                    AssocExprOp::BComp | AssocExprOp::FComp => Op::Compose,
                    AssocExprOp::Ovr => Op::Override,
                    AssocExprOp::Plus => Op::Add,
                    AssocExprOp::Mul => Op::Multiply,
                };
                let joined = operands.into_iter().reduce(|a, b| Term::of(op, [a, b], site));
                joined.expect("an operator has operands")
            }
            ExpressionKind::Unary { op, child } => unary(*op, self.expression(child)?, site),
            ExpressionKind::Quantified { op, decls, pred, expr, .. } => {
                let set = self.with_binders(decls, site, |this, binders| {
                    Ok(Term::comprehension(
                        binders,
                        this.predicate(pred)?,
                        this.expression(expr)?,
                        site,
                    ))
                })?;
                match op {
                    QuantExprOp::CSet => set,
                    QuantExprOp::QUnion => set.make(Op::UnionAll, [&set]),
                    QuantExprOp::QInter => set.make(Op::IntersectionAll, [&set]),
                }
            }
            ExpressionKind::Ascription { expr, .. } => self.expression(expr)?,
            ExpressionKind::Extended { .. } => {
                return Err(self.names.refusal(site, "this operator is not plain Event-B"));
            }
        })
    }

    fn atom(&mut self, op: AtomicOp, ty: Type, site: Site) -> Term {
        use AtomicOp::*;
        match op {
            Integer | Bool => return Term::new(Op::Universe, [], ty, site),
            Natural | Natural1 => {
                return Term::of(Op::From, [Term::integer((op == Natural1).into())], site);
            }
            True | False => return Term::truth(op == True),
            EmptySet => return Term::empty(&ty),
            KPred | KSucc | KPrj1Gen | KPrj2Gen | KIdGen => {}
        }
        let x = self.names.declare("x", ty.element().sides().0.clone(), site);
        let image = match op {
            KPred => x.make(Op::Subtract, [&x, &Term::integer(1)]),
            KSucc => x.make(Op::Add, [&x, &Term::integer(1)]),
            KPrj1Gen => x.make(Op::First, [&x]),
            KPrj2Gen => x.make(Op::Second, [&x]),
            _ => x.clone(),
        };
        let maplet = x.make(Op::Pair, [&x, &image]);
        Term::comprehension(&[x], Term::truth(true), maplet, site)
    }
}

fn relation(op: RelationalOp, a: &Term, b: &Term, site: Site) -> Term {
    use RelationalOp::*;
    let of = |op, a: &Term, b: &Term| Term::of(op, [a.clone(), b.clone()], site);
    let positive = match op {
        Equal | NotEqual => of(Op::Equal, a, b),
        Lt => of(Op::Less, a, b),
        Le => of(Op::AtMost, a, b),
        Gt => of(Op::Less, b, a),
        Ge => of(Op::AtMost, b, a),
        In | NotIn => of(Op::In, a, b),
        SubsetEq | NotSubsetEq => of(Op::Subset, a, b),
        Subset | NotSubset => Term::all([of(Op::Subset, a, b), of(Op::Equal, a, b).negated()]),
    };
    if matches!(op, NotEqual | NotIn | NotSubset | NotSubsetEq) {
        positive.negated()
    } else {
        positive
    }
}

fn unary(op: UnaryExprOp, operand: Term, site: Site) -> Term {
    let of = |op| Term::of(op, [operand.clone()], site);
    match op {
        UnaryExprOp::KCard => of(Op::Card),
        UnaryExprOp::Pow => of(Op::Powerset),
        UnaryExprOp::Pow1 => {
            let only_empty = Term::of(Op::SetOf, [Term::empty(&operand.ty)], site);
            Term::of(Op::Difference, [of(Op::Powerset), only_empty], site)
        }
        UnaryExprOp::KUnion => of(Op::UnionAll),
        UnaryExprOp::KInter => of(Op::IntersectionAll),
        UnaryExprOp::KDom => of(Op::Domain),
        UnaryExprOp::KRan => of(Op::Range),
        UnaryExprOp::KMin => of(Op::Min),
        UnaryExprOp::KMax => of(Op::Max),
        UnaryExprOp::Converse => of(Op::Inverse),
        UnaryExprOp::UnMinus => match operand.literal().and_then(i64::checked_neg) {
            Some(value) => Term::integer(value),
            None => Term::of(Op::Subtract, [Term::integer(0), operand], site),
        },
    }
}

fn binary(op: BinaryExprOp, a: Term, b: Term, site: Site) -> Term {
    use BinaryExprOp::*;
    let own = match op {
        DomRes => return Term::of(Op::KeepDomain, [b, a], site),
        DomSub => return Term::of(Op::DropDomain, [b, a], site),
        Rel | TRel | SRel | STRel | PFun | TFun | PInj | TInj | PSur | TSur | TBij => {
            Op::Relations(Arrow {
                is_functional: !matches!(op, Rel | TRel | SRel | STRel),
                is_injective: matches!(op, PInj | TInj | TBij),
                is_total: matches!(op, TRel | STRel | TFun | TInj | TSur | TBij),
                is_surjective: matches!(op, SRel | STRel | PSur | TSur | TBij),
            })
        }
        Mapsto => Op::Pair,
        SetMinus => Op::Difference,
        CProd => Op::Product,
        DProd => Op::DirectProduct,
        PProd => Op::ParallelProduct,
        RanRes => Op::KeepRange,
        RanSub => Op::DropRange,
        UpTo => Op::Interval,
        Minus => Op::Subtract,
        Div => Op::Divide,
        Mod => Op::Modulo,
        Expn => Op::Power,
        FunImage => Op::Apply,
        RelImage => Op::Image,
    };
    Term::of(own, [a, b], site)
}
