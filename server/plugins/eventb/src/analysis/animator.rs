//! Fires a machine's events, one state at a time.

use std::ops::ControlFlow;

use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};

use super::solver::Solver;
use super::value::Value;
use super::vm::{Address, Fault, Half, Stop, Vm, Word};
use super::{Extent, Unsatisfiable};
use crate::model::{Bounds, Event, Site, Slot, System, Term, Trouble, Type};

#[derive(Clone, Copy, Debug, Hash)]
pub struct Limits {
    pub valuations: usize,
    pub states: usize,
    pub bytes: usize,
}

/// What a verdict rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assumptions {
    /// Of the carrier sets that could have another.
    pub sizes: Vec<(String, usize)>,
    pub integers: (i64, i64),
    /// The names for which only those integers were tried.
    pub unbounded: Vec<String>,
}

/// A term that had no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mishap {
    pub trouble: Trouble,
    pub site: Site,
    pub argument: Option<Value>,
}

/// A state is the index of a valuation of the constants, and then a half for each variable.
pub struct Animator {
    pub system: Shared<System>,
    pub extents: Vec<Extent>,
    pub solver: Solver,
    pub unsatisfiable: Option<Unsatisfiable>,
    pub has_all_valuations: bool,
    /// Whether a firing that rests on a guess is made. If not, it is [`Trouble::Guessed`].
    pub trusts_guesses: bool,
    /// The constants that are not replaced by definitions.
    pub open_constants: Vec<Slot>,
    /// Each has a value for each open constant.
    pub(super) valuations: Vec<Box<[Word]>>,
    /// Those not yet taken, each once.
    pub(super) faults: Vec<Fault>,
    pub(super) vm: Vm,
    state: Vec<Half>,
    next: Vec<Half>,
}

/// A compiled event.
pub struct Routine {
    start: Address,
    site: Site,
    parameters: Vec<Slot>,
    targets: Vec<usize>,
    /// See [`Solver::abstract_steps`].
    abstract_starts: Vec<Address>,
    abstract_targets: Vec<usize>,
}

/// Is given the arguments and the next state of each firing, and says whether to go on.
pub trait Visit: FnMut(&[Word], &[Half]) -> ControlFlow<()> {}
impl<T: FnMut(&[Word], &[Half]) -> ControlFlow<()>> Visit for T {}

impl Animator {
    pub(super) fn without_constants(
        system: &Shared<System>,
        bounds: &Bounds,
        extents: &[Extent],
        limits: Limits,
    ) -> Self {
        let sizes: Vec<_> = extents.iter().map(|extent| extent.size).collect();
        let mut solver = Solver::new(system, &sizes);
        for (index, &member) in extents.iter().flat_map(|it| it.members.iter().enumerate()) {
            let element = Term::constant(index as i64, system.symbols[member].ty.clone());
            solver.definitions.insert(member, element);
        }
        Self {
            system: system.clone(),
            extents: extents.to_vec(),
            solver,
            unsatisfiable: None,
            has_all_valuations: false,
            trusts_guesses: false,
            open_constants: Vec::new(),
            valuations: Vec::new(),
            faults: Vec::new(),
            vm: Vm::new(system, &sizes, bounds.integers, limits.bytes),
            state: vec![-1; 1 + system.variable_count],
            next: Vec::new(),
        }
    }

    /// The halves in a state.
    pub fn width(&self) -> usize {
        self.state.len()
    }

    /// Where the initialisation starts from, under one valuation.
    pub fn origin(&self, valuation: usize) -> Vec<Half> {
        let mut origin = vec![0; self.width()];
        origin[0] = valuation as Half;
        origin
    }

    /// Compiles an event for the machine's own variables alone.
    pub fn compile(&mut self, event: &Event) -> Routine {
        let firings = self.solver.firings(&self.system, event);
        Routine {
            start: self.vm.compile(&firings),
            site: event.site,
            parameters: event.parameters.iter().filter_map(Term::slot).collect(),
            targets: event.targets().collect(),
            abstract_starts: Vec::new(),
            abstract_targets: Vec::new(),
        }
    }

    /// Compiles an event so that it moves the dropped variables too.
    pub fn compile_with_abstraction(&mut self, event: &Event) -> Routine {
        let mut routine = self.compile(event);
        if let Some(abstraction) = &event.abstraction {
            let steps = self.solver.abstract_steps(&self.system, abstraction);
            routine.abstract_starts = steps.iter().map(|step| self.vm.compile(step)).collect();
            routine.abstract_targets.clone_from(&abstraction.targets);
        }
        routine
    }

    pub fn compile_term(&mut self, term: &Term) -> Address {
        self.vm.compile(&self.solver.solve(term))
    }

    /// Makes a state the current one. Gives a [`mask`] of the variables that this changes.
    pub fn load(&mut self, state: &[Half]) -> u64 {
        let is_new_valuation = state[0] != self.state[0];
        if is_new_valuation {
            for (&slot, &word) in
                self.open_constants.iter().zip(&self.valuations[state[0] as usize])
            {
                self.vm.registers[slot] = word;
            }
            self.vm.valuation = Word::from(state[0]) + 1;
        }
        let mut changed = u64::from(is_new_valuation) * u64::MAX;
        let registers = &mut self.vm.registers[self.system.constant_count..];
        for (variable, (&new, &old)) in state[1..].iter().zip(&self.state[1..]).enumerate() {
            changed |= u64::from(new != old) * mask([variable]);
            registers[variable] = self.vm.values.halves.widen(new);
        }
        self.state.copy_from_slice(state);
        changed
    }

    /// The value of compiled term in the current state, or `None` after noting its fault.
    pub fn evaluate(
        &mut self,
        mut start: Address,
        budget: &mut Budget,
    ) -> Result<Option<Word>, Exhausted> {
        self.vm.set_doubt(None);
        match self.vm.run(&mut start, budget)? {
            Stop::Return(value) => return Ok(Some(value)),
            Stop::Fault(fault) => self.note(fault),
            Stop::Yield => {}
        }
        Ok(None)
    }

    /// Visits each way in which an event can fire in the current state.
    pub fn fire(
        &mut self,
        routine: &Routine,
        budget: &mut Budget,
        visit: &mut impl Visit,
    ) -> Result<ControlFlow<()>, Exhausted> {
        let mut address = routine.start;
        self.vm.set_doubt(None);
        loop {
            match self.vm.run(&mut address, budget)? {
                Stop::Return(_) => return Ok(ControlFlow::Continue(())),
                Stop::Fault(fault) if fault.trouble.is_ill_defined() && self.note_guess() => {}
                Stop::Fault(fault) => self.note(fault),
                Stop::Yield if self.note_guess() => {}
                Stop::Yield => {
                    budget.spend(20 + self.state.len())?;
                    self.next.clone_from(&self.state);
                    let count = routine.parameters.len();
                    self.take_yielded(count, &routine.targets);
                    let flow = match routine.abstract_starts.is_empty() {
                        true => visit(&self.vm.yielded[..count], &self.next),
                        false => {
                            let doubt = self.vm.doubt();
                            let flow = self.follow_abstractly(routine, budget, visit)?;
                            self.vm.set_doubt(doubt);
                            flow
                        }
                    };
                    if flow.is_break() {
                        return Ok(flow);
                    }
                }
            }
        }
    }

    fn take_yielded(&mut self, skipped: usize, targets: &[usize]) {
        for (&target, &word) in targets.iter().zip(&self.vm.yielded[skipped..]) {
            self.next[1 + target] = self.vm.values.halves.narrow(word);
        }
    }

    fn follow_abstractly(
        &mut self,
        routine: &Routine,
        budget: &mut Budget,
        visit: &mut impl Visit,
    ) -> Result<ControlFlow<()>, Exhausted> {
        let arguments: smallvec::SmallVec<Word, 8> =
            self.vm.yielded[..routine.parameters.len()].into();
        for (&slot, &word) in routine.parameters.iter().zip(&arguments) {
            self.vm.registers[slot] = word;
        }
        let registers = &mut self.vm.registers[self.system.variable_slots().end..];
        for (register, &half) in registers.iter_mut().zip(&self.next[1..]) {
            *register = self.vm.values.halves.widen(half);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let mut failure =
            Fault { trouble: Trouble::NoAbstractStep, site: routine.site, argument: None };
        for (index, &start) in routine.abstract_starts.iter().enumerate() {
            let is_last = index + 1 == routine.abstract_starts.len();
            let mut address = start;
            self.vm.set_doubt(None);
            loop {
                match self.vm.run(&mut address, budget)? {
                    Stop::Return(_) => break,
                    Stop::Fault(fault) if fault.trouble.is_ill_defined() => failure = fault,
                    Stop::Fault(fault) => self.note(fault),
                    Stop::Yield if is_last && self.note_guess() => {}
                    Stop::Yield if is_last => {
                        self.take_yielded(0, &routine.abstract_targets);
                        return Ok(visit(&arguments, &self.next));
                    }
                    Stop::Yield => {
                        self.take_yielded(0, &routine.abstract_targets);
                        if seen.insert(self.next.clone())
                            && visit(&arguments, &self.next).is_break()
                        {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
            }
            if !seen.is_empty() {
                return Ok(ControlFlow::Continue(()));
            }
        }
        if self.faults.iter().all(|fault| fault.trouble.is_ill_defined()) {
            self.note(failure);
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Says whether what was just worked out rests on a guess that is not trusted.
    #[inline]
    pub(super) fn note_guess(&mut self) -> bool {
        let Some(site) = self.vm.doubt().filter(|_| !self.trusts_guesses) else { return false };
        self.note(Fault { trouble: Trouble::Guessed, site, argument: None });
        true
    }

    pub(super) fn note(&mut self, fault: Fault) {
        if !self.faults.iter().any(|it| (it.site, it.trouble) == (fault.site, fault.trouble)) {
            self.faults.push(fault);
        }
    }

    pub(super) fn mishap(&self, Fault { trouble, site, argument }: &Fault) -> Mishap {
        let argument = argument.as_ref().map(|(word, ty)| self.value(*word, ty));
        Mishap { trouble: *trouble, site: *site, argument }
    }

    pub fn assumptions(&self) -> Assumptions {
        let carriers = self.system.carriers.iter().zip(&self.extents);
        let open = carriers.filter(|(_, extent)| !extent.is_forced);
        let names = self.vm.guessed.iter().filter_map(|&slot| {
            let name = &self.solver.symbols[slot].name;
            (slot < self.system.symbols.len()).then(|| name.clone())
        });
        let mut unbounded: Vec<_> = names.collect();
        unbounded.sort();
        unbounded.dedup();
        if self.vm.guessed.last().is_some_and(|&slot| slot >= self.system.symbols.len()) {
            unbounded.push(Assumptions::UNNAMED.into());
        }
        Assumptions {
            sizes: open.map(|(carrier, extent)| (carrier.name.clone(), extent.size)).collect(),
            integers: self.vm.integers,
            unbounded,
        }
    }

    pub fn value(&self, word: Word, ty: &Type) -> Value {
        let (halves, sets) = (&self.vm.values.halves, &self.vm.values.sets);
        match ty {
            Type::Bool => Value::Bool(word != 0),
            Type::Int => Value::Int(word),
            Type::Given(carrier) => {
                let index = word as usize;
                let name = match self.extents[*carrier].members.get(index) {
                    Some(&member) => self.system.symbols[member].name.clone(),
                    None => format!("{}{}", self.system.carriers[*carrier].name, index + 1),
                };
                Value::Element { index, name }
            }
            Type::Pair(first, second) => {
                let first = self.value(halves.first(word), first);
                Value::Pair(Box::new((first, self.value(halves.second(word), second))))
            }
            Type::Set(element) => {
                Value::Set(sets.elements(word).iter().map(|&it| self.value(it, element)).collect())
            }
        }
    }

    pub fn arguments(&self, event: &Event, words: &[Word]) -> Vec<Value> {
        event.parameters.iter().zip(words).map(|(it, &word)| self.value(word, &it.ty)).collect()
    }

    pub fn variable(&self, state: &[Half], variable: usize) -> Value {
        let word = self.vm.values.halves.widen(state[1 + variable]);
        self.value(word, &self.system.variables()[variable].ty)
    }

    /// The values of the open constants.
    pub fn constants(&self, valuation: usize) -> Vec<(Slot, Value)> {
        let words = self.open_constants.iter().zip(&self.valuations[valuation]);
        words
            .map(|(&slot, &word)| (slot, self.value(word, &self.system.symbols[slot].ty)))
            .collect()
    }
}

impl Assumptions {
    /// Stands for unknowns that the model gives no name.
    pub const UNNAMED: &str = "…";
}

/// A bit for each of some variables. Past 63 they share bits, and the last is the constants'.
pub fn mask(variables: impl IntoIterator<Item = usize>) -> u64 {
    variables.into_iter().fold(0, |mask, variable| mask | 1 << (variable % 63))
}

/// The bit of a [`mask`] that only a change of constants sets.
pub const CONSTANTS: u64 = 1 << 63;
