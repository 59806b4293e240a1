//! A machine with all that it sees and refines.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Op, Site, Slot, Term, Type};

#[derive(Clone, Debug, Hash)]
pub struct System {
    pub name: String,
    pub site: Site,
    /// The machines that it refines, nearest first.
    pub ancestors: Vec<String>,
    pub carriers: Vec<Carrier>,
    /// One for each slot: the constants, the variables, the variables after an event, the rest.
    pub symbols: Vec<Symbol>,
    pub constant_count: usize,
    /// The machine's own variables come first. Those that it has dropped follow, since gluing
    /// invariants speak of them.
    pub variable_count: usize,
    pub own_variable_count: usize,
    /// Without the theorems.
    pub axioms: Vec<Clause>,
    /// The most abstract first.
    pub invariants: Vec<Invariant>,
    pub initialisation: Event,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Hash)]
pub struct Carrier {
    pub name: String,
    pub site: Site,
}

#[derive(Clone, Debug, Hash)]
pub struct Symbol {
    pub name: String,
    pub ty: Type,
    pub site: Site,
}

/// A labelled predicate.
#[derive(Clone, Debug, Hash)]
pub struct Clause {
    pub label: String,
    pub site: Site,
    pub predicate: Term,
}

#[derive(Clone, Debug, Hash)]
pub struct Invariant {
    pub clause: Clause,
    pub is_theorem: bool,
}

/// With what it inherits through `extends`.
#[derive(Clone, Debug, Default, Hash)]
pub struct Event {
    pub name: String,
    pub site: Site,
    /// In the order written.
    pub parameters: Vec<Term>,
    /// Without the theorems.
    pub guards: Vec<Clause>,
    pub actions: Vec<Action>,
    /// For each of [`System::ancestors`], the events there that this one refines.
    pub refines: Vec<Vec<String>>,
    pub abstraction: Option<Abstraction>,
    /// For each of [`System::ancestors`] that has one. Empty if none of them needs a witness.
    pub origins: Vec<Origin>,
}

/// The event that another refines, in one machine.
#[derive(Clone, Debug, Hash)]
pub struct Origin {
    /// Those that the refinement keeps are its own terms.
    pub parameters: Vec<Term>,
    /// What the next machine down says of those that it drops.
    pub witnesses: Vec<Term>,
}

#[derive(Clone, Debug, Hash)]
pub struct Action {
    pub label: String,
    pub site: Site,
    /// Indices of variables.
    pub targets: Vec<usize>,
    pub effect: Effect,
}

#[derive(Clone, Debug, Hash)]
pub enum Effect {
    /// One for each target.
    Values(Vec<Term>),
    /// A predicate on the targets' next values.
    SuchThat(Term),
}

/// How the dropped variables move when an event fires.
#[derive(Clone, Debug, Hash)]
pub struct Abstraction {
    pub targets: Vec<usize>,
    /// The dropped parameters that their values depend on.
    pub parameters: Vec<Term>,
    /// Witnesses, then the abstract actions as predicates.
    pub constraints: Vec<Term>,
    /// The abstract guards on those parameters.
    pub guards: Vec<Term>,
}

/// What stands in for that which a model leaves open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// Of the carrier sets whose size the user has set.
    pub sizes: BTreeMap<String, usize>,
    /// Tried for an integer that nothing bounds.
    pub integers: (i64, i64),
}

impl Bounds {
    pub const MAX_SIZE: usize = 100_000;
}

impl Default for Bounds {
    fn default() -> Self {
        Self { sizes: BTreeMap::new(), integers: (-1, 3) }
    }
}

impl Symbol {
    pub fn term(&self, slot: Slot) -> Term {
        Term::new(Op::Slot(slot), [], self.ty.clone(), self.site)
    }
}

impl System {
    pub fn term(&self, slot: Slot) -> Term {
        self.symbols[slot].term(slot)
    }

    /// What a constant, variable or parameter is called.
    pub fn name_of(&self, term: &Term) -> &str {
        term.slot().map_or("", |slot| &self.symbols[slot].name)
    }

    pub fn variable_slots(&self) -> Range<Slot> {
        self.constant_count..self.constant_count + self.variable_count
    }

    pub fn variables(&self) -> &[Symbol] {
        &self.symbols[self.variable_slots()]
    }

    pub fn own_variables(&self) -> &[Symbol] {
        &self.variables()[..self.own_variable_count]
    }

    /// A variable's value after an event.
    pub fn next(&self, variable: usize) -> Term {
        self.term(self.variable_slots().end + variable)
    }

    /// What an event's witnesses demand before it fires, if dropped parameters of its origin at
    /// some level have values. `None` if they do not tell.
    pub fn witnessed(&self, event: &Event, level: usize, values: &[(Term, Term)]) -> Option<Term> {
        let origins = event.origins.get(..=level)?;
        let mut dropped = Vec::new();
        for parameter in origins.iter().flat_map(|it| &it.parameters) {
            if !event.parameters.contains(parameter) && !dropped.contains(parameter) {
                dropped.push(parameter.clone());
            }
        }
        let after = |slot: Slot| {
            let variable = slot.checked_sub(self.variable_slots().end)?;
            let own = self.own_variables().get(variable)?;
            let Some(action) = event.actions.iter().find(|it| it.targets.contains(&variable))
            else {
                return Some(own.term(self.constant_count + variable));
            };
            let Effect::Values(values) = &action.effect else { return None };
            Some(values[action.targets.iter().position(|&it| it == variable)?].clone())
        };
        let is_known = |&slot: &Slot| {
            slot < self.constant_count + self.own_variable_count
                || event.parameters.iter().chain(&dropped).any(|it| it.is(slot))
        };
        let witnesses =
            origins.iter().flat_map(|it| &it.witnesses).map(|it| it.substituted(&after));
        let witnesses = Term::all(witnesses.filter(|it| it.free.iter().all(is_known)));
        if !values.iter().any(|(parameter, _)| witnesses.mentions(parameter)) {
            return None;
        }
        let fixed = values.iter().map(|(it, value)| it.make(Op::Equal, [it, value]));
        let demand = Term::all(fixed.chain([witnesses]));
        dropped.retain(|parameter| demand.mentions(parameter));
        Some(Term::exists(&dropped, demand))
    }

    /// The indices of the variables that a term reads.
    pub fn variables_in<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = usize> + 'a {
        let slots = term.free.iter().filter(|slot| self.variable_slots().contains(slot));
        slots.map(|slot| slot - self.constant_count)
    }
}

impl Action {
    pub fn terms(&self) -> &[Term] {
        match &self.effect {
            Effect::Values(values) => values,
            Effect::SuchThat(predicate) => std::slice::from_ref(predicate),
        }
    }
}

impl Event {
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.actions.iter().flat_map(|action| action.targets.iter().copied())
    }

    pub fn guard_terms(&self) -> Vec<Term> {
        self.guards.iter().map(|guard| guard.predicate.clone()).collect()
    }
}
