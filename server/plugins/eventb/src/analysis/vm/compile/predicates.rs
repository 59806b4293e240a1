//! Predicates as jumps, and the doubts that their operands pass on.

use super::{Compiler, Label, add};
use crate::analysis::vm::{Instruction, Register, Word};
use crate::model::{Op, Term, with_stack};

/// The doubts of operands or rounds, any of which can decide a predicate. One that does rests on
/// its own guesses alone. If none does, the result rests on those of all.
#[derive(Clone, Copy)]
struct Cases {
    before: Register,
    earlier: Register,
}

impl Compiler<'_> {
    /// Jumps if a predicate's value is `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, term: &Term, when: bool, target: Label) {
        if self.memo_keys(term).is_some() {
            return self.branch_on_value(term, when, target);
        }
        let end = self.label();
        let (if_true, if_false) = if when { (target, end) } else { (end, target) };
        with_stack(|| match term.op {
            Op::Literal(word) if (word != 0) == when => self.emit(Instruction::Jump(target), term),
            Op::Literal(_) => {}
            Op::Not => self.branch(&term.args[0], !when, target),
            Op::And | Op::Or if term.is_clipped && !term.yields => {
                let decides = term.op == Op::Or;
                let (decided, otherwise) =
                    if decides { (if_true, if_false) } else { (if_false, if_true) };
                let cases = self.begin_cases(term);
                for operand in &term.args {
                    // Its being ill defined would rest on those before it.
                    if !operand.is_partial {
                        self.next_case(cases, term);
                    }
                    self.branch(operand, decides, decided);
                }
                self.end_cases(cases, term);
                self.emit(Instruction::Jump(otherwise), term);
            }
            Op::And | Op::Or => {
                let (last, others) = term.args.split_last().expect("it has operands");
                let decides = term.op == Op::Or;
                for operand in others {
                    self.branch(operand, decides, if decides { if_true } else { if_false });
                }
                self.branch(last, when, target);
            }
            Op::Equal | Op::Less | Op::AtMost | Op::In => {
                let (a, b) = self.operands(term);
                let instruction = match term.op {
                    Op::Equal => Instruction::Equal { when, a, b, target },
                    Op::Less => Instruction::Less { when, a, b, target },
                    Op::AtMost => Instruction::Less { when: !when, a: b, b: a, target },
                    _ => Instruction::In { when, element: a, set: b, target },
                };
                self.emit(instruction, term);
            }
            Op::Let => {
                let value = self.value(&term.args[0]);
                self.with_binder(term, value, |this| this.branch(&term.args[1], when, target));
            }
            Op::If => self.either(&term.args[0], |this, holds| {
                this.branch(&term.args[if holds { 1 } else { 2 }], when, target);
            }),
            Op::Any | Op::Defined | Op::Yield => {
                match term.op {
                    Op::Any => self.any(term, if_true),
                    Op::Defined => self.defined(term, if_true),
                    _ => {
                        let values = term.args.iter().map(|arg| self.value(arg)).collect();
                        let list = add(&mut self.vm.lists, values);
                        self.emit(Instruction::Yield { list }, term);
                    }
                }
                if !when {
                    self.emit(Instruction::Jump(if_false), term);
                }
            }
            _ => self.branch_on_value(term, when, target),
        });
        self.place(end);
    }

    fn branch_on_value(&mut self, term: &Term, when: bool, target: Label) {
        let (a, b) = (self.value(term), self.literal(0));
        self.emit(Instruction::Equal { when: !when, a, b, target }, term);
    }

    fn any(&mut self, term: &Term, if_true: Label) {
        let set = &term.args[0];
        let count_windows = |this: &mut Self| {
            let to = set.is_clipped.then(|| this.register())?;
            this.emit(Instruction::CountWindows { to }, set);
            Some(to)
        };
        let (before, cursor, after) = (count_windows(self), self.open(set), count_windows(self));
        let outer = self.resume;
        let cases = term.args[1].is_clipped.then(|| self.begin_cases(term));
        self.each(cursor, term, |this, element, next| {
            if let Some(cases) = cases {
                this.next_case(cases, term);
            }
            if term.yields {
                this.resume = next;
            }
            this.with_binder(term, element, |this| this.branch(&term.args[1], true, if_true));
        });
        self.resume = outer;
        if let Some(cases) = cases {
            self.end_cases(cases, term);
        }
        if let (Some(a), Some(b), Some(slot)) = (before, after, term.args[2].slot()) {
            let target = self.label();
            self.emit(Instruction::Equal { when: true, a, b, target }, term);
            self.emit(Instruction::Guess(slot as u32), term);
            // The values that were tried for a parameter are real ones.
            if !term.yields {
                let from = self.literal(term.site.0 as Word + 1);
                self.emit(Instruction::Move { to: self.vm.doubt, from }, term);
            }
            self.place(target);
        }
    }

    fn begin_cases(&mut self, term: &Term) -> Cases {
        let cases = Cases { before: self.register(), earlier: self.register() };
        for to in [cases.before, cases.earlier] {
            self.emit(Instruction::Move { to, from: self.vm.doubt }, term);
        }
        cases
    }

    fn next_case(&mut self, cases: Cases, term: &Term) {
        self.pass_doubt(self.vm.doubt, cases.earlier, term);
        self.emit(Instruction::Move { to: self.vm.doubt, from: cases.before }, term);
    }

    fn end_cases(&mut self, cases: Cases, term: &Term) {
        self.pass_doubt(cases.earlier, self.vm.doubt, term);
    }

    /// Copies a doubt, if there is one.
    fn pass_doubt(&mut self, from: Register, to: Register, term: &Term) {
        let (none, target) = (self.literal(0), self.label());
        self.emit(Instruction::Equal { when: true, a: from, b: none, target }, term);
        self.emit(Instruction::Move { to, from }, term);
        self.place(target);
    }

    fn defined(&mut self, term: &Term, if_true: Label) {
        let (handler, end, caught) = (self.label(), self.label(), add(&mut self.vm.caught, None));
        let outer = self.catch.replace((handler, caught));
        self.value(&term.args[0]);
        self.catch = outer;
        self.emit(Instruction::Jump(if_true), term);
        self.place(handler);
        self.branch(&term.args[1], false, end);
        self.emit(Instruction::Raise { caught }, term);
        self.place(end);
    }
}
