//! A checked machine, with all that it sees and refines, to a system.

use indexmap::IndexMap;
use rossi::{AssignmentKind, LabeledPredicate, NamedElement};
use rossi_build::sc_model::{ActionDecl, CheckedContext, EventDecl, MachineRecord, ScModel};

use super::component::Component;
use super::formula::{Formulas, Lowered, Names};
use super::{Place, Problem};
use crate::codes;
use crate::model::{
    Action, Carrier, Clause, Effect, Event, Invariant, Op, Site, System, Term, Type,
};

const INITIALISATION: &str = "INITIALISATION";

/// One machine of a refinement chain.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub component: &'a Component,
    pub tree: &'a rossi::Machine,
    pub record: &'a MachineRecord,
}

pub(super) struct Lowering<'a> {
    pub names: Names<'a>,
    /// The machine itself first.
    pub levels: Vec<Level<'a>>,
    pub variables: Vec<&'a str>,
}

pub(super) type Parameters = Vec<(String, Term)>;

pub(super) fn lower(
    name: &str,
    components: &IndexMap<String, Component>,
    checked: &ScModel,
    places: &mut Vec<Place>,
) -> Lowered<System> {
    let level = |name: &str| {
        let component = components.get(name)?;
        let Some(rossi::Component::Machine(tree)) = &component.tree else { return None };
        Some(Level { component, tree, record: &checked.machines.get(name)?.record })
    };
    let parent = |child: &Level<'_>| level(&child.record.refines.as_ref()?.parent_name);
    let levels: Vec<_> = std::iter::successors(level(name), parent).collect();
    let place = components[name].place;
    if levels.is_empty() {
        return Err(Problem {
            code: codes::INVALID_MODEL,
            place,
            message: "this is not a machine".into(),
        });
    }
    let mut contexts = IndexMap::new();
    for level in levels.iter().rev() {
        let seen = checked.seen_contexts(&checked.machines[&level.record.name]);
        contexts.extend(seen.into_iter().map(|it| (it.name(), (it, &components[it.name()]))));
    }

    let names =
        Names { carriers: Vec::new(), symbols: Vec::new(), places, globals: Default::default() };
    let mut lowering = Lowering { names, levels, variables: Vec::new() };
    let site = lowering.names.site(place);
    for (context, component) in contexts.values() {
        lowering.declare_constants(context, component)?;
    }
    let constant_count = lowering.names.symbols.len();
    let own_variable_count = lowering.declare_variables()?;

    let mut axioms = Vec::new();
    for (context, component) in contexts.values() {
        let Some(rossi::Component::Context(tree)) = &component.tree else { continue };
        for axiom in context.record.axioms.iter().filter(|axiom| !axiom.is_theorem) {
            let written = tree.axioms.get(axiom.source_index);
            axioms.push(
                lowering
                    .formulas(component, "", &axiom.label, &[])
                    .clause(written, &axiom.typed)?,
            );
        }
    }
    let mut invariants = Vec::new();
    for level in lowering.levels.clone().into_iter().rev() {
        for invariant in &level.record.invariants {
            let mut formulas = lowering.formulas(level.component, "", &invariant.label, &[]);
            let clause = formulas
                .clause(level.tree.invariants.get(invariant.source_index), &invariant.typed)?;
            invariants.push(Invariant { clause, is_theorem: invariant.is_theorem });
        }
    }
    let record = lowering.levels[0].record;
    let mut events =
        record.events.iter().map(|it| lowering.event(it)).collect::<Lowered<Vec<_>>>()?;
    let initialisation = match events.iter().position(|event| event.name == INITIALISATION) {
        Some(index) => events.remove(index),
        None if lowering.variables.is_empty() => {
            Event { name: INITIALISATION.into(), site, ..Event::default() }
        }
        None => return Err(lowering.names.refusal(site, "this machine has no INITIALISATION")),
    };
    Ok(System {
        name: name.into(),
        site,
        ancestors: lowering.levels[1..].iter().map(|level| level.record.name.clone()).collect(),
        constant_count,
        variable_count: lowering.variables.len(),
        own_variable_count,
        carriers: lowering.names.carriers,
        symbols: lowering.names.symbols,
        axioms,
        invariants,
        initialisation,
        events,
    })
}

/// Those of some declarations that are written in a list, in its order.
fn as_written<'a, T>(
    written: &'a [NamedElement],
    declared: &'a [T],
    name: fn(&T) -> &str,
) -> impl Iterator<Item = (&'a NamedElement, &'a T)> {
    let by_name: rustc_hash::FxHashMap<_, _> = declared.iter().map(|it| (name(it), it)).collect();
    written.iter().filter_map(move |element| Some((element, *by_name.get(&element.name[..])?)))
}

impl<'a> Level<'a> {
    fn written(self, event: &EventDecl) -> Option<&'a rossi::Event> {
        self.tree.events.iter().find(|written| written.name == event.label)
    }

    pub fn event(self, name: &str) -> Option<&'a EventDecl> {
        self.record.events.iter().find(|event| event.label == name).map(|event| &**event)
    }

    pub fn has_variable(self, name: &str) -> bool {
        self.tree.variables.iter().any(|variable| variable.name == name)
    }
}

impl<'a> Lowering<'a> {
    pub fn formulas<'b>(
        &'b mut self,
        component: &'b Component,
        event: &'b str,
        label: &'b str,
        parameters: &'b [(String, Term)],
    ) -> Formulas<'b, 'a> {
        Formulas { names: &mut self.names, component, event, label, parameters, bound: Vec::new() }
    }

    fn declare(
        &mut self,
        component: &Component,
        event: &str,
        name: &NamedElement,
        ty: &rossi_build::Type,
    ) -> Lowered {
        let site = self.names.site(component.locate(event, &name.name, name.span));
        Ok(self.names.declare(&name.name, self.names.ty(Some(ty), site)?, site))
    }

    fn declare_constants(
        &mut self,
        context: &CheckedContext,
        component: &Component,
    ) -> Lowered<()> {
        let Some(rossi::Component::Context(tree)) = &component.tree else { return Ok(()) };
        for set in &tree.sets {
            let site = self.names.site(component.locate("", &set.name, set.span));
            let ty = Type::Given(self.names.carriers.len()).set();
            self.names.globals.insert(set.name.clone(), Term::new(Op::Universe, [], ty, site));
            self.names.carriers.push(Carrier { name: set.name.clone(), site });
        }
        for (name, constant) in
            as_written(&tree.constants, &context.record.constants, |it| &it.name)
        {
            let term = self.declare(component, "", name, &constant.ty)?;
            self.names.globals.insert(name.name.clone(), term);
        }
        Ok(())
    }

    /// Gives the number of the machine's own.
    fn declare_variables(&mut self) -> Lowered<usize> {
        let (first, mut own_count) = (self.names.symbols.len(), None);
        for level in self.levels.clone() {
            for (name, variable) in
                as_written(&level.tree.variables, &level.record.variables, |it| &it.name)
            {
                if !self.variables.contains(&&name.name[..]) {
                    let term = self.declare(level.component, "", name, &variable.ty)?;
                    self.names.globals.insert(name.name.clone(), term);
                    self.variables.push(&name.name);
                }
            }
            own_count.get_or_insert(self.variables.len());
        }
        let variables = self.names.symbols[first..].to_vec();
        for variable in variables {
            let name = format!("{}'", variable.name);
            let next = self.names.declare(&name, variable.ty, variable.site);
            self.names.globals.insert(name, next);
        }
        Ok(own_count.unwrap_or_default())
    }

    /// An event and those that it extends, each with its machine, the most abstract first.
    fn extension(&self, depth: usize, event: &'a EventDecl) -> Vec<(Level<'a>, &'a EventDecl)> {
        let chain = std::iter::successors(Some(event), |event| event.inherited.as_deref());
        let mut chain: Vec<_> = self.levels[depth..].iter().copied().zip(chain).collect();
        chain.reverse();
        chain
    }

    /// An event's parameters. Those that a refinement has `kept` stay the same.
    pub fn parameters(
        &mut self,
        depth: usize,
        event: &'a EventDecl,
        kept: &Parameters,
    ) -> Lowered<Parameters> {
        let mut parameters = Parameters::new();
        for (level, event) in self.extension(depth, event) {
            let written = level.written(event).map_or(&[][..], |written| &written.parameters);
            for (name, parameter) in as_written(written, &event.parameters, |it| &it.name) {
                let term = match kept.iter().find(|(own, _)| *own == name.name) {
                    Some((_, term)) => term.clone(),
                    None => self.declare(level.component, &event.label, name, &parameter.ty)?,
                };
                if parameters.iter().all(|(own, _)| *own != name.name) {
                    parameters.push((name.name.clone(), term));
                }
            }
        }
        Ok(parameters)
    }

    pub fn guards(
        &mut self,
        depth: usize,
        event: &'a EventDecl,
        parameters: &Parameters,
    ) -> Lowered<Vec<Clause>> {
        let mut guards = Vec::new();
        for (level, event) in self.extension(depth, event) {
            for guard in event.guards.iter().filter(|guard| !guard.is_theorem) {
                let written = level.written(event).and_then(|it| it.guards.get(guard.source_index));
                let mut formulas =
                    self.formulas(level.component, &event.label, &guard.label, parameters);
                guards.push(formulas.clause(written, &guard.typed)?);
            }
        }
        Ok(guards)
    }

    pub fn actions(
        &mut self,
        depth: usize,
        event: &'a EventDecl,
        parameters: &Parameters,
    ) -> Lowered<Vec<Action>> {
        let (mut actions, mut assigned) = (Vec::new(), rustc_hash::FxHashSet::default());
        for (level, event) in self.extension(depth, event) {
            for declared in event.own_actions() {
                let Some(action) = self.action(level, &event.label, declared, parameters)? else {
                    continue;
                };
                // The checker makes up an action, with no text, for what is not initialised.
                let is_written = declared.typed.as_ref().is_some_and(|it| it.span().is_some());
                let again = action.targets.iter().find(|&&it| is_written && !assigned.insert(it));
                if let Some(&again) = again {
                    let message = format!(
                        "`{}` assigns `{}` twice\nIts actions happen at once, so join them into one. \
                         To change a function at two points, write `f ≔ f <+ {{a ↦ x, b ↦ y}}`.",
                        event.label, self.variables[again]
                    );
                    return Err(self.names.refusal(action.site, &message));
                }
                if event.label == INITIALISATION {
                    self.refuse_reading(&action)?;
                }
                actions.push(action);
            }
        }
        Ok(actions)
    }

    fn refuse_reading(&self, action: &Action) -> Lowered<()> {
        let is_read = |name: &&&str| {
            action.terms().iter().any(|term| term.mentions(&self.names.globals[**name]))
        };
        let Some(name) = self.variables.iter().find(is_read) else { return Ok(()) };
        let message = format!(
            "INITIALISATION reads `{name}`, which has no value yet\n\
             Its actions happen at once, so write the value out, or relate the new values in one `:∣`."
        );
        Err(self.names.refusal(action.site, &message))
    }

    fn action(
        &mut self,
        level: Level<'_>,
        event: &str,
        action: &ActionDecl,
        parameters: &Parameters,
    ) -> Lowered<Option<Action>> {
        let Some(assignment) = &action.typed else { return Ok(None) };
        let names = assignment.assigned_identifiers().iter().flat_map(|it| it.free_identifiers());
        let place = level.component.locate(event, &action.label, assignment.span());
        let site = self.names.site(place);
        let targets = names.map(|name| {
            self.variables.iter().position(|it| it == name).ok_or_else(|| {
                let is_parameter = parameters.iter().any(|(own, _)| own == name);
                let owner = if is_parameter { "is a parameter" } else { "belongs to a context" };
                let message = format!("`{name}` {owner}, and only a variable can be assigned");
                self.names.refusal(site, &message)
            })
        });
        let targets = targets.collect::<Lowered<Vec<_>>>()?;
        let next: Vec<_> = targets.iter().map(|&target| self.next(target)).collect();
        let mut formulas = self.formulas(level.component, event, &action.label, parameters);
        let effect = match assignment.kind() {
            AssignmentKind::BecomesEqualTo { values, .. } => {
                Effect::Values(formulas.expressions(values)?)
            }
            AssignmentKind::BecomesMemberOf { set, .. } => {
                let chosen = next.into_iter().reduce(|a, b| a.make(Op::Pair, [&a, &b]));
                let chosen = chosen
                    .ok_or_else(|| formulas.names.refusal(site, "this assigns no variable"))?;
                Effect::SuchThat(Term::of(Op::In, [chosen, formulas.expression(set)?], site))
            }
            AssignmentKind::BecomesSuchThat { pred, .. } => {
                formulas.bound = next;
                Effect::SuchThat(formulas.predicate(pred)?)
            }
        };
        Ok(Some(Action { label: action.label.clone(), site, targets, effect }))
    }

    pub fn next(&self, variable: usize) -> Term {
        self.names.globals[&format!("{}'", self.variables[variable])].clone()
    }

    fn event(&mut self, event: &'a EventDecl) -> Lowered<Event> {
        let level = self.levels[0];
        let span = match level.written(event) {
            Some(written) => written.name_span,
            None => level.tree.initialisation.as_ref().and_then(|it| it.name_span),
        };
        let site: Site = self.names.site(level.component.locate(&event.label, "", span));
        let parameters = self.parameters(0, event, &Parameters::new())?;
        Ok(Event {
            name: event.label.clone(),
            site,
            guards: self.guards(0, event, &parameters)?,
            actions: self.actions(0, event, &parameters)?,
            refines: self.refined_events(event),
            abstraction: self.abstraction(event, &parameters)?,
            origins: self.origins(event, &parameters),
            parameters: parameters.into_iter().map(|(_, term)| term).collect(),
        })
    }
}

impl Formulas<'_, '_> {
    fn clause(
        &mut self,
        written: Option<&LabeledPredicate>,
        predicate: &rossi::Predicate,
    ) -> Lowered<Clause> {
        let site = self.site(written.and_then(|it| it.span));
        Ok(Clause { label: self.label.into(), site, predicate: self.predicate(predicate)? })
    }
}
