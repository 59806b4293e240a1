//! Follows an event up its refinement chain.

use rossi_build::sc_model::EventDecl;

use super::formula::Lowered;
use super::system::{Lowering, Parameters};
use crate::model::{Abstraction, Effect, Op, Origin, Term};

impl<'a> Lowering<'a> {
    pub fn refined_events(&self, event: &EventDecl) -> Vec<Vec<String>> {
        let mut names = vec![event.label.clone()];
        let concrete = &self.levels[..self.levels.len() - 1];
        let refined = concrete.iter().map(|level| {
            let events = names.iter().filter_map(|name| level.event(name));
            names = events.flat_map(|it| &it.refines).map(|it| it.abstract_label.clone()).collect();
            names.sort();
            names.dedup();
            names.clone()
        });
        refined.collect()
    }

    pub fn origins(&mut self, event: &'a EventDecl, own: &Parameters) -> Vec<Origin> {
        let mut chain = vec![event];
        for level in &self.levels[1..] {
            // Events that are merged have the same parameters.
            let refined = chain[chain.len() - 1].refines.first();
            let Some(refined) = refined.and_then(|it| level.event(&it.abstract_label)) else {
                break;
            };
            chain.push(refined);
        }
        if chain.iter().all(|event| event.witnesses.is_empty()) {
            return Vec::new();
        }
        let (mut origins, mut kept) = (Vec::new(), own.clone());
        for (depth, pair) in chain.windows(2).enumerate() {
            let Ok(parameters) = self.parameters(depth + 1, pair[1], &kept) else { break };
            let (both, component) =
                ([&kept[..], &parameters].concat(), self.levels[depth].component);
            let witnesses = pair[0].witnesses.iter().filter_map(|it| {
                self.formulas(component, &pair[0].label, &it.label, &both).predicate(&it.typed).ok()
            });
            origins.push(Origin {
                witnesses: witnesses.collect(),
                parameters: parameters.iter().map(|(_, term)| term.clone()).collect(),
            });
            kept = parameters;
        }
        origins
    }

    /// `None` if the event moves no variable that has been dropped.
    pub fn abstraction(
        &mut self,
        mut event: &'a EventDecl,
        own: &Parameters,
    ) -> Lowered<Option<Abstraction>> {
        let is_kept = |name: &&str| self.levels[0].has_variable(name);
        if self.variables.iter().all(is_kept) {
            return Ok(None);
        }
        let (mut witnesses, mut guards, mut effects) = (Vec::new(), Vec::new(), Vec::new());
        let (mut targets, mut dropped) = (Vec::new(), Vec::new());
        let mut parameters = own.clone();
        for depth in 1..self.levels.len() {
            let (concrete, level) = (self.levels[depth - 1], self.levels[depth]);
            // Events that are merged have the same actions.
            let refined = event.refines.first().and_then(|it| level.event(&it.abstract_label));
            let Some(refined) = refined else { break };
            let abstract_parameters = self.parameters(depth, refined, &parameters)?;
            let is_new = |it: &&(String, Term)| !parameters.contains(it);
            dropped.extend(abstract_parameters.iter().filter(is_new).map(|it| it.1.clone()));

            let both = [&parameters[..], &abstract_parameters].concat();
            for witness in &event.witnesses {
                let mut formulas =
                    self.formulas(concrete.component, &event.label, &witness.label, &both);
                witnesses.push(formulas.predicate(&witness.typed)?);
            }
            if event.refines.len() == 1 {
                let clauses = self.guards(depth, refined, &abstract_parameters)?;
                guards.extend(clauses.into_iter().map(|clause| clause.predicate));
            }
            for action in self.actions(depth, refined, &abstract_parameters)? {
                let is_dropped = |target: &usize| !concrete.has_variable(self.variables[*target]);
                targets.extend(action.targets.iter().copied().filter(is_dropped));
                match action.effect {
                    Effect::Values(values) => {
                        let pairs = action.targets.iter().zip(values).filter(|it| is_dropped(it.0));
                        effects.extend(
                            pairs.map(|(&to, it)| it.make(Op::Equal, [&self.next(to), &it])),
                        );
                    }
                    Effect::SuchThat(it) if action.targets.iter().any(is_dropped) => {
                        effects.push(it)
                    }
                    Effect::SuchThat(_) => {}
                }
            }
            (event, parameters) = (refined, abstract_parameters);
        }
        if targets.is_empty() {
            return Ok(None);
        }

        // Keeps only what bears on the targets, directly or through dropped parameters.
        let mut wanted: Vec<_> = targets.iter().map(|&target| self.next(target)).collect();
        let bears_on = |wanted: &[Term], term: &Term| wanted.iter().any(|it| term.mentions(it));
        while let Some(index) = dropped.iter().position(|parameter| {
            let mut all = witnesses.iter().chain(&guards).chain(&effects);
            all.any(|term| term.mentions(parameter) && bears_on(&wanted, term))
        }) {
            wanted.push(dropped.remove(index));
        }
        witnesses.retain(|witness| bears_on(&wanted, witness));
        guards.retain(|guard| bears_on(&wanted, guard));
        let parameters = wanted.split_off(targets.len());
        Ok(Some(Abstraction {
            targets,
            parameters,
            constraints: [witnesses, effects].concat(),
            guards,
        }))
    }
}
