//! Solved terms as Java expressions.

use super::naming::{Dialect, Scope, quoted};
use crate::analysis::animator::Animator;
use crate::model::{Op, Slot, Term, Type, with_stack};

pub struct Expressions<'a> {
    pub animator: &'a mut Animator,
    pub dialect: Dialect<'a>,
    pub integers: (i64, i64),
    pub scope: Scope,
    /// The innermost last.
    pub locals: Vec<(Slot, String)>,
    /// Whether a quantifier around this point would throw if this one were false.
    pub is_guarded: bool,
}

impl Expressions<'_> {
    /// A term of the model.
    pub fn translate(&mut self, term: &Term) -> String {
        let solved = self.animator.solver.solve(term);
        self.write(&solved)
    }

    /// The same, in brackets if an operator beside it could pull it apart.
    pub fn translate_operand(&mut self, term: &Term) -> String {
        let solved = self.animator.solver.solve(term);
        if solved.op == Op::And { self.write(&solved) } else { self.operand(&solved) }
    }

    /// Brings a name into scope.
    pub fn declare(&mut self, name: &Term) -> String {
        let slot = name.slot().expect("a name is a slot");
        let own = &self.animator.solver.symbols[slot].name;
        let local =
            self.scope.take(&own.strip_suffix('\'').map_or(own.clone(), |it| format!("next_{it}")));
        self.locals.push((slot, local.clone()));
        local
    }

    /// Takes out of scope all but the first few names.
    pub fn forget(&mut self, kept: usize) {
        for (_, local) in self.locals.drain(kept..) {
            self.scope.release(&local);
        }
    }

    fn operand(&mut self, term: &Term) -> String {
        let text = self.write(term);
        if matches!(term.op, Op::And | Op::Or | Op::If) { format!("({text})") } else { text }
    }

    /// Finding no witness among the integers that are tried shows nothing, so the code throws.
    fn write(&mut self, term: &Term) -> String {
        let (outer, is_guess) = (self.is_guarded, term.op == Op::Any && term.args[0].is_clipped);
        self.is_guarded = is_guess || outer && matches!(term.op, Op::And | Op::Any | Op::Let);
        let text = self.write_operator(term);
        self.is_guarded = outer;
        match is_guess && !outer {
            true => format!(
                "({text} || Sets.<Boolean>undefined(\"a quantifier needs integers that were not tried\"))"
            ),
            false => text,
        }
    }

    fn write_operator(&mut self, term: &Term) -> String {
        use Op::*;
        let (args, dialect) = (&term.args[..], self.dialect);
        with_stack(|| match term.op {
            Literal(word) => dialect.value(&self.animator.value(word, &term.ty), &term.ty),
            Slot(slot) => match self.locals.iter().rfind(|(own, _)| *own == slot) {
                Some((_, local)) => local.clone(),
                None if slot < self.animator.system.constant_count => {
                    format!("constants.{}", dialect.naming.fields[slot])
                }
                None => dialect.naming.fields[slot].clone(),
            },
            Universe => match term.ty.element() {
                Type::Given(carrier) => {
                    format!("constants.{}", dialect.naming.carriers[*carrier].field)
                }
                _ => "Sets.of(false, true)".into(),
            },
            SetOf => dialect.set(term.ty.element(), args.iter().map(|it| self.write(it))),
            Pair => dialect.pair(&term.ty, &self.write(&args[0]), &self.write(&args[1])),
            First => format!("{}.first", self.operand(&args[0])),
            Second => format!("{}.second", self.operand(&args[0])),
            Card => format!("((long) {}.size())", self.operand(&args[0])),
            In => format!("{}.contains({})", self.operand(&args[1]), self.write(&args[0])),
            Subset => format!("{}.containsAll({})", self.operand(&args[1]), self.write(&args[0])),
            Less => format!("{} < {}", self.operand(&args[0]), self.operand(&args[1])),
            AtMost => format!("{} <= {}", self.operand(&args[0]), self.operand(&args[1])),
            Equal => self.equation(term, true),
            Not if args[0].op == Equal => self.equation(&args[0], false),
            Not => format!("!{}", self.operand(&args[0])),
            And | Or => {
                let operands: Vec<_> = args.iter().map(|it| self.operand(it)).collect();
                operands.join(if term.op == And { " && " } else { " || " })
            }
            If => format!(
                "{} ? {} : {}",
                self.operand(&args[0]),
                self.operand(&args[1]),
                self.operand(&args[2])
            ),
            Let | Any | Gather => self.binding(term),
            Defined => format!("Sets.defined(() -> {})", self.write(&args[0])),
            Fail(trouble) => format!(
                "Sets.<{}>undefined({})",
                dialect.boxed(&term.ty),
                quoted(&format!("{trouble:?}"))
            ),
            Window { .. } => self.call(
                "Sets.window",
                args,
                &format!(", {}L, {}L", self.integers.0, self.integers.1),
            ),
            Relations(arrow) => self.call(
                "Sets.functions",
                args,
                &format!(", {}, {}", arrow.is_total, arrow.is_injective),
            ),
            op => self.call(method(op), args, ""),
        })
    }

    fn call(&mut self, method: &str, args: &[Term], more: &str) -> String {
        let args: Vec<_> = args.iter().map(|arg| self.write(arg)).collect();
        format!("{method}({}{more})", args.join(", "))
    }

    fn equation(&mut self, term: &Term, holds: bool) -> String {
        let not = |holds: bool| if holds { "" } else { "!" };
        if let Some((other, value)) =
            term.equations().find(|(_, it)| it.ty == Type::Bool && it.literal().is_some())
        {
            return format!(
                "{}{}",
                not(holds == (value.literal() == Some(1))),
                self.bracketed(other)
            );
        }
        if let Some((set, _)) =
            term.equations().find(|(_, it)| it.op == Op::SetOf && it.args.is_empty())
        {
            return format!("{}{}.isEmpty()", not(holds), self.operand(set));
        }
        // On two boxed numbers, `==` would compare the boxes.
        let is_primitive = |it: &Term| {
            it.ty == Type::Int
                && matches!(it.op, Op::Literal(_) | Op::Card | Op::Add | Op::Subtract)
        };
        if term.args.iter().any(is_primitive) {
            let operator = if holds { "==" } else { "!=" };
            return format!(
                "{} {operator} {}",
                self.operand(&term.args[0]),
                self.operand(&term.args[1])
            );
        }
        format!("{}{}", not(holds), self.call("Objects.equals", &term.args, ""))
    }

    fn bracketed(&mut self, term: &Term) -> String {
        if term.slot().is_some() { self.write(term) } else { format!("({})", self.write(term)) }
    }

    fn binding(&mut self, term: &Term) -> String {
        let (value, kept) = (self.write(&term.args[0]), self.locals.len());
        if term.op == Op::Gather
            && term.args[1].op == Op::SetOf
            && matches!(&term.args[1].args[..], [only] if only.op == term.args[2].op)
        {
            return if term.args[0].op == Op::If { format!("({value})") } else { value };
        }
        let (name, body) = (self.declare(&term.args[2]), self.write(&term.args[1]));
        self.forget(kept);
        let own = self.dialect.boxed(&term.args[2].ty);
        match term.op {
            Op::Any => format!("Sets.<{own}>any({value}, {name} -> {body})"),
            Op::Let => format!(
                "Sets.<{own}, {}>let({value}, {name} -> {body})",
                self.dialect.boxed(&term.ty)
            ),
            _ => format!(
                "Sets.<{own}, {}>gather({value}, {name} -> {body})",
                self.dialect.boxed(term.ty.element())
            ),
        }
    }
}

fn method(op: Op) -> &'static str {
    match op {
        Op::Add => "Math.addExact",
        Op::Subtract => "Math.subtractExact",
        Op::Multiply => "Math.multiplyExact",
        Op::Divide => "Sets.divide",
        Op::Modulo => "Sets.modulo",
        Op::Power => "Sets.power",
        Op::Min => "Collections.min",
        Op::Max => "Collections.max",
        Op::Interval => "Sets.interval",
        Op::Union => "Sets.union",
        Op::Intersection => "Sets.intersection",
        Op::Difference => "Sets.difference",
        Op::Product => "Sets.product",
        Op::Powerset => "Sets.powerset",
        Op::UnionAll => "Sets.unionAll",
        Op::IntersectionAll => "Sets.intersectionAll",
        Op::Domain => "Sets.domain",
        Op::Range => "Sets.range",
        Op::Inverse => "Sets.inverse",
        Op::Image => "Sets.image",
        Op::Apply => "Sets.apply",
        Op::KeepDomain => "Sets.keepDomain",
        Op::DropDomain => "Sets.dropDomain",
        Op::KeepRange => "Sets.keepRange",
        Op::DropRange => "Sets.dropRange",
        Op::Override => "Sets.override",
        Op::Compose => "Sets.compose",
        Op::DirectProduct => "Sets.directProduct",
        Op::ParallelProduct => "Sets.parallelProduct",
        Op::IsFunction => "Sets.isFunction",
        _ => unreachable!("solving leaves no {op:?}"),
    }
}
