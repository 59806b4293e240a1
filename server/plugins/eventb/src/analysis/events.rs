//! Events as solved terms.

use super::solver::{Order, Solver};
use crate::model::{Abstraction, Effect, Event, Op, System, Term, Trouble};

impl Solver {
    /// Yields, for each way in which an event can fire, its arguments and then the new values of
    /// its targets.
    pub fn firings(&mut self, system: &System, event: &Event) -> Term {
        let targets = event.targets().map(|target| system.next(target));
        let yielded: Vec<_> = event.parameters.iter().cloned().chain(targets).collect();
        let mut term = Term::of(Op::Yield, yielded, event.site);
        // Innermost first, so that what is certain is worked out before any choice.
        for action in event.actions.iter().rev() {
            let Effect::SuchThat(predicate) = &action.effect else { continue };
            let unknowns: Vec<_> = action.targets.iter().map(|&it| system.next(it)).collect();
            let plan = self.search(&unknowns, std::slice::from_ref(predicate), Order::Written);
            term = self.nest(&plan, term);
            if !plan.is_clipped {
                let is_feasible = self.nest(&plan, Term::truth(true));
                let refusal =
                    Term::new(Op::Fail(Trouble::NoOutcome), [], term.ty.clone(), action.site);
                term = term.make(Op::If, [&is_feasible, &term, &refusal]);
            }
        }
        for action in event.actions.iter().rev() {
            let Effect::Values(values) = &action.effect else { continue };
            for (&target, value) in action.targets.iter().zip(values).rev() {
                term = value.make(Op::Let, [&self.solve(value), &term, &system.next(target)]);
            }
        }
        let plan = self.search(&event.parameters, &event.guard_terms(), Order::Written);
        self.nest(&plan, term)
    }

    /// Terms that yield the new values of the dropped variables. The first that yields any counts.
    ///
    /// Where the witnesses leave a choice, the machine refines its abstraction if some choice keeps
    /// the gluing invariants. So those choices come first, and any other shows a real violation.
    pub(super) fn abstract_steps(&mut self, system: &System, step: &Abstraction) -> Vec<Term> {
        let targets: Vec<_> = step.targets.iter().map(|&target| system.next(target)).collect();
        let unknowns = [&step.parameters[..], &targets].concat();
        let yielded = Term::of(Op::Yield, targets, system.site);
        let any = self.search(&unknowns, &step.constraints, Order::Free);
        if !any.has_choices() {
            return vec![self.nest(&any, yielded)];
        }
        let invariants = system.invariants.iter().filter(|invariant| !invariant.is_theorem);
        let gluing = invariants.map(|invariant| &invariant.clause.predicate).filter(|predicate| {
            system.variables_in(predicate).any(|variable| step.targets.contains(&variable))
        });
        let variables = system.variable_slots();
        let next = |slot| variables.contains(&slot).then(|| system.next(slot - variables.start));
        let mut wishes = [&step.guards[..], &step.constraints].concat();
        wishes.extend(gluing.map(|predicate| predicate.substituted(&next)));
        let best = self.search(&unknowns, &wishes, Order::Free);
        vec![self.nest(&best, yielded.clone()), self.nest(&any, yielded)]
    }
}
