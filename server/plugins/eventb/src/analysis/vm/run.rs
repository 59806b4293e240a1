//! The interpreter's loop.

use tacit_engine::jobs::{Budget, Exhausted};

use super::cursor::Cursor;
use super::operations::arithmetic;
use super::{Address, Fault, Instruction, MAX_SET, Stop, Vm, Word};
use crate::model::{Op, Trouble};

/// Work is charged when this much has been done, and at every stop.
const BATCH: usize = 4096;

impl Vm {
    /// Runs from an address, and leaves there the address from which to go on.
    pub fn run(&mut self, address: &mut Address, budget: &mut Budget) -> Result<Stop, Exhausted> {
        let (mut next, mut work) = (*address, 2);
        macro_rules! register {
            ($index:expr) => {
                self.registers[$index as usize]
            };
        }
        let stop = loop {
            let at = next as usize;
            next += 1;
            work += 1;
            let mut jump_if =
                |holds: bool, target: Address| next = if holds { target } else { next };
            let trouble = match self.code[at] {
                Instruction::Move { to, from } => {
                    register!(to) = register!(from);
                    continue;
                }
                Instruction::Scalar { op, to, a, b } => {
                    match self.scalar(self.operators[op as usize], register!(a), register!(b)) {
                        Ok(value) => {
                            register!(to) = value;
                            continue;
                        }
                        Err(trouble) => trouble,
                    }
                }
                Instruction::Combine { op, to, a, b } => {
                    let (a, b) = (register!(a), register!(b));
                    let known = self.results.get(op, a, b).map(Ok);
                    match known.unwrap_or_else(|| self.combine(op, a, b, &mut work)) {
                        Ok(value) => {
                            register!(to) = value;
                            self.charge_batch(&mut work, budget)?;
                            continue;
                        }
                        Err(trouble) => trouble,
                    }
                }
                Instruction::Apply { to, function, argument } => {
                    match self.values.apply(register!(function), register!(argument)) {
                        Ok(value) => {
                            register!(to) = value;
                            continue;
                        }
                        Err(trouble) => trouble,
                    }
                }
                Instruction::Jump(target) => {
                    next = target;
                    continue;
                }
                Instruction::Equal { when, a, b, target } => {
                    jump_if((register!(a) == register!(b)) == when, target);
                    continue;
                }
                Instruction::Less { when, a, b, target } => {
                    jump_if((register!(a) < register!(b)) == when, target);
                    continue;
                }
                Instruction::In { when, element, set, target } => {
                    let holds = self.values.sets.contains(register!(set), register!(element));
                    jump_if(holds == when, target);
                    continue;
                }
                Instruction::Open { op, cursor, a, b } => {
                    let opened = self.open(self.operators[op as usize], register!(a), register!(b));
                    self.cursors[cursor as usize] = opened;
                    continue;
                }
                Instruction::Next { cursor, to, done } => {
                    let cursor = &mut self.cursors[cursor as usize];
                    match cursor.next(&mut self.values, &mut self.scratch, &mut work) {
                        Some(element) => register!(to) = element,
                        None => next = done,
                    }
                    self.charge_batch(&mut work, budget)?;
                    continue;
                }
                Instruction::Clear { bag } => {
                    self.bags[bag as usize].clear();
                    continue;
                }
                Instruction::Put { bag, element } => {
                    let bag = &mut self.bags[bag as usize];
                    bag.push(register!(element));
                    if bag.len() <= MAX_SET {
                        continue;
                    }
                    Trouble::TooLarge
                }
                Instruction::PutAll { bag, set } => {
                    let elements = self.values.sets.elements(register!(set));
                    let bag = &mut self.bags[bag as usize];
                    bag.extend_from_slice(elements);
                    work += elements.len();
                    if bag.len() <= MAX_SET {
                        continue;
                    }
                    Trouble::TooLarge
                }
                Instruction::Collect { bag, to } => {
                    work += 8 + 2 * self.bags[bag as usize].len();
                    register!(to) = self.values.sets.collect(&mut self.bags[bag as usize]);
                    continue;
                }
                Instruction::Recall { memo, to, found } => {
                    let memo = &mut self.memos[memo as usize];
                    if let Some(value) = memo.recall(self.valuation, &self.registers) {
                        register!(to) = value;
                        next = found;
                    }
                    work += 2;
                    continue;
                }
                Instruction::Remember { memo, from } => {
                    let memo = &mut self.memos[memo as usize];
                    memo.remember(self.valuation, &self.registers, register!(from));
                    continue;
                }
                Instruction::CountWindows { to } => {
                    register!(to) = self.windows;
                    continue;
                }
                Instruction::Guess(slot) => {
                    self.has_guessed = true;
                    self.guessed.insert(slot as usize);
                    continue;
                }
                Instruction::Yield { list } => {
                    self.yielded.clear();
                    self.yielded.extend(self.lists[list as usize].iter().map(|&it| register!(it)));
                    break Stop::Yield;
                }
                Instruction::Return(value) => break Stop::Return(register!(value)),
                Instruction::Fail(trouble) => trouble,
                // The fault is filled in below.
                Instruction::Raise { .. } => Trouble::NoOutcome,
            };
            // Failing may have come after as much work as the largest set takes.
            work += if trouble == Trouble::TooLarge { MAX_SET } else { 20 };
            if let Some(fault) = self.fail(at, trouble, &mut next) {
                break Stop::Fault(fault);
            }
        };
        *address = next;
        self.charge(work, budget).map(|()| stop)
    }

    #[inline]
    fn charge_batch(&self, work: &mut usize, budget: &mut Budget) -> Result<(), Exhausted> {
        if *work < BATCH { Ok(()) } else { self.charge(std::mem::take(work), budget) }
    }

    #[inline]
    fn charge(&self, work: usize, budget: &mut Budget) -> Result<(), Exhausted> {
        if self.is_full() { Err(Exhausted) } else { budget.spend(work) }
    }

    /// Sets where to go on, and gives the fault unless the code catches it.
    #[cold]
    fn fail(&mut self, at: usize, trouble: Trouble, next: &mut Address) -> Option<Fault> {
        let origin = &self.origins[at];
        let mut fault = Fault { trouble, site: origin.term.site, argument: None };
        match self.code[at] {
            Instruction::Raise { caught } => fault = self.caught[caught as usize].take()?,
            Instruction::Apply { argument, .. } => {
                let ty = origin.term.args[1].ty.clone();
                fault.argument = Some((self.registers[argument as usize], ty));
            }
            _ => {}
        }
        let catch = origin.catch.filter(|_| fault.trouble.is_ill_defined());
        *next = catch.map_or(origin.resume, |(handler, _)| handler);
        let Some((_, caught)) = catch else { return Some(fault) };
        self.caught[caught as usize] = Some(fault);
        None
    }

    #[inline]
    fn scalar(&mut self, op: Op, a: Word, b: Word) -> Result<Word, Trouble> {
        let values = &mut self.values;
        match op {
            Op::Pair => Ok(values.halves.pair(a, b)),
            Op::First => Ok(values.halves.first(a)),
            Op::Second => Ok(values.halves.second(a)),
            Op::Card => Ok(values.sets.elements(a).len() as Word),
            Op::Min => values.sets.elements(a).first().copied().ok_or(Trouble::EmptySet),
            Op::Max => values.sets.elements(a).last().copied().ok_or(Trouble::EmptySet),
            Op::SetOf => {
                self.scratch.clear();
                self.scratch.push(a);
                Ok(values.sets.collect(&mut self.scratch))
            }
            _ => arithmetic(op, a, b),
        }
    }

    #[inline(never)]
    fn combine(&mut self, op: u8, a: Word, b: Word, work: &mut usize) -> Result<Word, Trouble> {
        let result = self.values.combine(self.operators[op as usize], a, b, &mut self.scratch)?;
        let size = |set| self.values.sets.elements(set).len();
        *work += 10 + size(a) + size(b) + self.scratch.len();
        self.results.set(op, a, b, result);
        Ok(result)
    }

    #[inline]
    fn open(&mut self, op: Op, a: Word, b: Word) -> Cursor {
        match op {
            Op::Interval => Cursor::Integers(a..=b),
            Op::Powerset => Cursor::Subsets { set: a, digits: None },
            Op::Relations(arrow) => Cursor::Functions { from: a, to: b, arrow, images: None },
            Op::Window { slides } => {
                self.windows += 1;
                let (min, max) = self.integers;
                let width = max.saturating_sub(min);
                Cursor::Integers(match slides || self.is_probing {
                    true if a > max => a..=a.saturating_add(width),
                    true if b < min => b.saturating_sub(width)..=b,
                    _ => a.max(min)..=b.min(max),
                })
            }
            _ => Cursor::Elements { set: a, index: 0 },
        }
    }
}
