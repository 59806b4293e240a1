//! Solved terms to instructions.

mod predicates;

use super::caches::Memo;
use super::cursor::Cursor;
use super::{Address, Instruction, Origin, Register, Vm, Word};
use crate::model::{Op, Slot, Term, Type, with_stack};

/// A loop with more free names than this would seldom see the same values twice.
const MAX_MEMO_KEYS: usize = 6;

/// Stands for an address until it is known.
type Label = Address;

struct Compiler<'a> {
    vm: &'a mut Vm,
    labels: Vec<Address>,
    /// The registers of the binders in scope. Any other slot is its own register.
    scope: Vec<(Slot, Register)>,
    catch: Option<(Label, u32)>,
    resume: Label,
    /// How many keys the innermost memo around this point has.
    memo_keys: usize,
}

impl Vm {
    /// Adds code that returns a term's value.
    pub fn compile(&mut self, term: &Term) -> Address {
        let start = self.code.len();
        let mut compiler = Compiler {
            vm: self,
            labels: vec![0],
            scope: Vec::new(),
            catch: None,
            resume: 0,
            memo_keys: usize::MAX,
        };
        if term.yields {
            compiler.branch(term, false, 0);
        } else {
            let value = compiler.value(term);
            compiler.emit(Instruction::Return(value), term);
        }
        compiler.place(0);
        let nothing = compiler.literal(0);
        compiler.emit(Instruction::Return(nothing), term);
        compiler.link(start);
        start as Address
    }
}

/// Adds an item to a table, and gives its index.
fn add<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

impl Compiler<'_> {
    fn emit(&mut self, instruction: Instruction, term: &Term) {
        self.vm.code.push(instruction);
        self.vm.origins.push(Origin { term: term.clone(), catch: self.catch, resume: self.resume });
    }

    fn label(&mut self) -> Label {
        add(&mut self.labels, 0)
    }

    fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.vm.code.len() as Address;
    }

    fn link(&mut self, start: usize) {
        use Instruction::*;
        let resolve = |label: &mut Label| *label = self.labels[*label as usize];
        for instruction in &mut self.vm.code[start..] {
            if let Jump(target)
            | Equal { target, .. }
            | Less { target, .. }
            | In { target, .. }
            | Next { done: target, .. }
            | Recall { found: target, .. } = instruction
            {
                resolve(target);
            }
        }
        for origin in &mut self.vm.origins[start..] {
            resolve(&mut origin.resume);
            origin.catch.iter_mut().for_each(|(label, _)| resolve(label));
        }
    }

    fn register(&mut self) -> Register {
        add(&mut self.vm.registers, 0)
    }

    fn literal(&mut self, word: Word) -> Register {
        *self.vm.literals.entry(word).or_insert_with(|| add(&mut self.vm.registers, word))
    }

    fn operator(&mut self, op: Op) -> u8 {
        let known = self.vm.operators.iter().position(|&own| own == op);
        known.unwrap_or_else(|| add(&mut self.vm.operators, op) as usize) as u8
    }

    fn register_of(&self, slot: Slot) -> Register {
        self.scope.iter().rfind(|(own, _)| *own == slot).map_or(slot as Register, |it| it.1)
    }

    fn with_binder<T>(
        &mut self,
        term: &Term,
        at: Register,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope.push((term.args[2].slot().expect("a binder is a slot"), at));
        let result = with_stack(|| body(self));
        self.scope.pop();
        result
    }

    /// The registers by whose values a term is worth remembering, if it is.
    fn memo_keys(&self, term: &Term) -> Option<Vec<Register>> {
        if term.args.is_empty() || term.is_clipped || term.yields {
            return None;
        }
        let registers = term.free.iter().map(|&slot| self.register_of(slot));
        let keys: Vec<_> = registers.filter(|&it| it as usize >= self.vm.constant_count).collect();
        let is_dear = match keys.len() {
            0 => term.size > 3 || term.ty.is_set(),
            _ => matches!(term.op, Op::Any | Op::Gather) && keys.len() <= MAX_MEMO_KEYS,
        };
        (is_dear && keys.len() < self.memo_keys).then_some(keys)
    }

    fn value(&mut self, term: &Term) -> Register {
        let Some(keys) = self.memo_keys(term) else { return with_stack(|| self.compute(term)) };
        let outer = std::mem::replace(&mut self.memo_keys, keys.len());
        let (memo, to, found) =
            (add(&mut self.vm.memos, Memo::new(keys)), self.register(), self.label());
        self.emit(Instruction::Recall { memo, to, found }, term);
        let from = with_stack(|| self.compute(term));
        self.emit(Instruction::Remember { memo, from }, term);
        self.emit(Instruction::Move { to, from }, term);
        self.place(found);
        self.memo_keys = outer;
        to
    }

    fn operands(&mut self, term: &Term) -> (Register, Register) {
        let a = self.value(&term.args[0]);
        (a, if let Some(second) = term.args.get(1) { self.value(second) } else { self.literal(0) })
    }

    fn compute(&mut self, term: &Term) -> Register {
        use Op::*;
        match term.op {
            Literal(word) => return self.literal(word),
            Slot(slot) => return self.register_of(slot),
            SetOf if term.args.is_empty() => return self.literal(super::values::EMPTY),
            Universe => {
                let size =
                    if let Type::Given(set) = term.ty.element() { self.vm.sizes[*set] } else { 2 };
                let set = self.vm.values.sets.collect(&mut (0..size as Word).collect());
                return self.literal(set);
            }
            Let => {
                let value = self.value(&term.args[0]);
                return self.with_binder(term, value, |this| this.value(&term.args[1]));
            }
            _ => {}
        }
        let to = self.register();
        match term.op {
            Fail(trouble) => self.emit(Instruction::Fail(trouble), term),
            If => self.either(&term.args[0], |this, holds| {
                let from = this.value(&term.args[if holds { 1 } else { 2 }]);
                this.emit(Instruction::Move { to, from }, term);
            }),
            Not | And | Or | Equal | Less | AtMost | In | Any | Defined => {
                self.either(term, |this, holds| {
                    let from = this.literal(holds.into());
                    this.emit(Instruction::Move { to, from }, term);
                });
            }
            SetOf if term.args.len() == 1 => self.operate(term, to),
            SetOf | Gather | Interval | Window { .. } | Powerset | Relations(_) => {
                let bag = add(&mut self.vm.bags, Vec::new());
                self.emit(Instruction::Clear { bag }, term);
                self.fill(bag, term);
                self.emit(Instruction::Collect { bag, to }, term);
            }
            _ => self.operate(term, to),
        }
        to
    }

    fn operate(&mut self, term: &Term, to: Register) {
        use Op::*;
        let (op, (a, b)) = (self.operator(term.op), self.operands(term));
        let instruction = match term.op {
            Apply => Instruction::Apply { to, function: a, argument: b },
            Add | Subtract | Multiply | Divide | Modulo | Power => {
                Instruction::Scalar { op, to, a, b }
            }
            Pair | First | Second | Card | Min | Max | SetOf => {
                Instruction::Scalar { op, to, a, b }
            }
            _ => Instruction::Combine { op, to, a, b },
        };
        self.emit(instruction, term);
    }

    /// Emits what is done when a condition holds, and what when it does not.
    fn either(&mut self, condition: &Term, mut arm: impl FnMut(&mut Self, bool)) {
        let (otherwise, end) = (self.label(), self.label());
        self.branch(condition, false, otherwise);
        arm(self, true);
        self.emit(Instruction::Jump(end), condition);
        self.place(otherwise);
        arm(self, false);
        self.place(end);
    }

    /// Puts a set's elements in a bag, without making the sets that they come from.
    fn fill(&mut self, bag: u32, set: &Term) {
        with_stack(|| match set.op {
            Op::SetOf => {
                for element in &set.args {
                    let element = self.value(element);
                    self.emit(Instruction::Put { bag, element }, set);
                }
            }
            Op::If => self.either(&set.args[0], |this, holds| {
                this.fill(bag, &set.args[if holds { 1 } else { 2 }]);
            }),
            Op::Let => {
                let value = self.value(&set.args[0]);
                self.with_binder(set, value, |this| this.fill(bag, &set.args[1]));
            }
            Op::Gather => {
                let cursor = self.open(&set.args[0]);
                self.each(cursor, set, |this, element, _| {
                    this.with_binder(set, element, |this| this.fill(bag, &set.args[1]));
                });
            }
            Op::Interval | Op::Window { .. } | Op::Powerset | Op::Relations(_) => {
                let cursor = self.open(set);
                self.each(cursor, set, |this, element, _| {
                    this.emit(Instruction::Put { bag, element }, set);
                });
            }
            _ => {
                let value = self.value(set);
                self.emit(Instruction::PutAll { bag, set: value }, set);
            }
        });
    }

    fn open(&mut self, set: &Term) -> u32 {
        let (op, (a, b)) = match set.op {
            Op::Interval | Op::Window { .. } | Op::Powerset | Op::Relations(_) => {
                (set.op, self.operands(set))
            }
            _ => (Op::SetOf, (self.value(set), self.literal(0))),
        };
        let (op, cursor) = (self.operator(op), add(&mut self.vm.cursors, Cursor::Spent));
        self.emit(Instruction::Open { op, cursor, a, b }, set);
        cursor
    }

    /// A loop. Its body gets the element's register, and the label of the next round.
    fn each(&mut self, cursor: u32, term: &Term, body: impl FnOnce(&mut Self, Register, Label)) {
        let (to, next, done) = (self.register(), self.label(), self.label());
        self.place(next);
        self.emit(Instruction::Next { cursor, to, done }, term);
        body(self, to, next);
        self.emit(Instruction::Jump(next), term);
        self.place(done);
    }
}
