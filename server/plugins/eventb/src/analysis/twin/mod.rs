//! A slow and obvious evaluator, and random models to compare the real one with it on.

mod formulas;
mod machines;
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use machines::system;

use super::value::Value;
use crate::model::{Arrow, Op, Slot, Term, Type};

/// Stands for `ℤ`. Random formulas keep the elements of their sets well within it.
const INTEGERS: std::ops::RangeInclusive<i64> = -6..=10;
const CARRIER_SIZE: usize = 3;

type Set = BTreeSet<Value>;
type Names = BTreeMap<Slot, Value>;

fn pair(a: &Value, b: &Value) -> Value {
    Value::Pair(Box::new((a.clone(), b.clone())))
}

fn element(index: usize) -> Value {
    Value::Element { index, name: ["a", "b", "c"][index].into() }
}

fn product(a: &Set, b: &Set) -> Set {
    a.iter().flat_map(|x| b.iter().map(move |y| pair(x, y))).collect()
}

fn subsets(set: &Set) -> Vec<Set> {
    let chosen = |bits: usize| set.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
    (0..1 << set.len()).map(|bits| chosen(bits).map(|(_, it)| it.clone()).collect()).collect()
}

fn values_of(ty: &Type) -> Set {
    match ty {
        Type::Bool => [false, true].map(Value::Bool).into(),
        Type::Int => INTEGERS.map(Value::Int).collect(),
        Type::Given(_) => (0..CARRIER_SIZE).map(element).collect(),
        Type::Pair(a, b) => product(&values_of(a), &values_of(b)),
        Type::Set(element) => subsets(&values_of(element)).into_iter().map(Value::Set).collect(),
    }
}

/// Every way to add values for some names.
fn assignments(unknowns: &[Term], names: &Names) -> Vec<Names> {
    let mut all = vec![names.clone()];
    for unknown in unknowns {
        let (slot, values) = (unknown.slot().unwrap(), values_of(&unknown.ty));
        let with = |names: &Names, value: &Value| {
            names.clone().into_iter().chain([(slot, value.clone())]).collect()
        };
        all = all.iter().flat_map(|names| values.iter().map(|value| with(names, value))).collect();
    }
    all
}

fn elements(value: &Value) -> &Set {
    let Value::Set(set) = value else { panic!("{value} is not a set") };
    set
}

fn halves(value: &Value) -> (&Value, &Value) {
    let Value::Pair(pair) = value else { panic!("{value} is not a pair") };
    (&pair.0, &pair.1)
}

fn is_among(relation: &Set, arrow: Arrow, from: &Set, to: &Set) -> bool {
    let (domain, range): (Set, Set) =
        relation.iter().map(halves).map(|(x, y)| (x.clone(), y.clone())).unzip();
    (!arrow.is_functional || domain.len() == relation.len())
        && (!arrow.is_injective || range.len() == relation.len())
        && (!arrow.is_total || domain == *from)
        && (!arrow.is_surjective || range == *to)
}

fn holds(term: &Term, names: &Names) -> Option<bool> {
    Some(evaluate(term, names)? == Value::Bool(true))
}

/// `None` if it is ill defined.
fn evaluate(term: &Term, names: &Names) -> Option<Value> {
    match term.op {
        Op::Slot(slot) => return Some(names[&slot].clone()),
        Op::Literal(word) if term.ty == Type::Int => return Some(Value::Int(word)),
        Op::Literal(word) => return values_of(&term.ty).into_iter().nth(word as usize),
        Op::And | Op::Or => {
            for operand in &term.args {
                if holds(operand, names)? == (term.op == Op::Or) {
                    return Some(Value::Bool(term.op == Op::Or));
                }
            }
            return Some(Value::Bool(term.op == Op::And));
        }
        Op::Exists | Op::Comprehension => {
            let mut found = Set::new();
            for names in assignments(term.binders(), names) {
                if holds(&term.args[0], &names)? {
                    found.insert(evaluate(&term.args[usize::from(term.op != Op::Exists)], &names)?);
                }
            }
            return Some(if term.op == Op::Exists {
                Value::Bool(!found.is_empty())
            } else {
                Value::Set(found)
            });
        }
        _ => {}
    }
    let args: Vec<_> = term.args.iter().map(|arg| evaluate(arg, names)).collect::<Option<_>>()?;
    operate(term, &args)
}

fn operate(term: &Term, args: &[Value]) -> Option<Value> {
    use Op::*;
    let int =
        |at: usize| if let Value::Int(value) = args[at] { value } else { panic!("not an integer") };
    let set = |at: usize| elements(&args[at]);
    let pairs = |at: usize| set(at).iter().map(halves);
    let both = || pairs(0).flat_map(|first| pairs(1).map(move |second| (first, second)));
    let kept = |keeps: &dyn Fn(&Value, &Value) -> bool| -> Set {
        pairs(0).filter(|(x, y)| keeps(x, y)).map(|(x, y)| pair(x, y)).collect()
    };
    let elements: Set = match term.op {
        Not => return Some(Value::Bool(args[0] == Value::Bool(false))),
        Equal => return Some(Value::Bool(args[0] == args[1])),
        Less => return Some(Value::Bool(int(0) < int(1))),
        AtMost => return Some(Value::Bool(int(0) <= int(1))),
        In => return Some(Value::Bool(set(1).contains(&args[0]))),
        Subset => return Some(Value::Bool(set(0).is_subset(set(1)))),
        Finite => return Some(Value::Bool(true)),
        Partition => {
            let all: Vec<_> = args[1..].iter().flat_map(elements).cloned().collect();
            return Some(Value::Bool(all.len() == set(0).len() && Set::from_iter(all) == *set(0)));
        }
        Add => return Some(Value::Int(int(0) + int(1))),
        Subtract => return Some(Value::Int(int(0) - int(1))),
        Multiply => return Some(Value::Int(int(0) * int(1))),
        Divide => return int(0).checked_div(int(1)).map(Value::Int),
        Modulo => return (int(0) >= 0 && int(1) > 0).then(|| Value::Int(int(0) % int(1))),
        Power => {
            return (int(0) >= 0 && int(1) >= 0).then(|| Value::Int(int(0).pow(int(1) as u32)));
        }
        Card => return Some(Value::Int(set(0).len() as i64)),
        Min => return set(0).first().cloned(),
        Max => return set(0).last().cloned(),
        Pair => return Some(pair(&args[0], &args[1])),
        First => return Some(halves(&args[0]).0.clone()),
        Second => return Some(halves(&args[0]).1.clone()),
        Apply => {
            let images: Vec<_> = pairs(0).filter(|(x, _)| **x == args[1]).collect();
            return (images.len() == 1).then(|| images[0].1.clone());
        }

        Universe => values_of(term.ty.element()),
        From => (int(0)..=*INTEGERS.end()).map(Value::Int).collect(),
        Interval => (int(0)..=int(1)).map(Value::Int).collect(),
        SetOf => args.iter().cloned().collect(),
        Union => set(0) | set(1),
        Intersection => set(0) & set(1),
        Difference => set(0) - set(1),
        Product => product(set(0), set(1)),
        Powerset => subsets(set(0)).into_iter().map(Value::Set).collect(),
        Relations(arrow) => {
            let all = subsets(&product(set(0), set(1))).into_iter();
            all.filter(|it| is_among(it, arrow, set(0), set(1))).map(Value::Set).collect()
        }
        UnionAll => set(0).iter().flat_map(elements).cloned().collect(),
        IntersectionAll => set(0).iter().map(|it| elements(it).clone()).reduce(|a, b| &a & &b)?,
        Domain => pairs(0).map(|(x, _)| x.clone()).collect(),
        Range => pairs(0).map(|(_, y)| y.clone()).collect(),
        Inverse => pairs(0).map(|(x, y)| pair(y, x)).collect(),
        Image => pairs(0).filter(|(x, _)| set(1).contains(x)).map(|(_, y)| y.clone()).collect(),
        KeepDomain => kept(&|x, _| set(1).contains(x)),
        DropDomain => kept(&|x, _| !set(1).contains(x)),
        KeepRange => kept(&|_, y| set(1).contains(y)),
        DropRange => kept(&|_, y| !set(1).contains(y)),
        Override => &kept(&|x, _| pairs(1).all(|(own, _)| own != x)) | set(1),
        Compose => both().filter(|(p, q)| p.1 == q.0).map(|(p, q)| pair(p.0, q.1)).collect(),
        DirectProduct => {
            both().filter(|(p, q)| p.0 == q.0).map(|(p, q)| pair(p.0, &pair(p.1, q.1))).collect()
        }
        ParallelProduct => both().map(|(p, q)| pair(&pair(p.0, q.0), &pair(p.1, q.1))).collect(),
        op => panic!("no model has {op:?}"),
    };
    Some(Value::Set(elements))
}
