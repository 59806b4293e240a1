//! Concrete runs of paths, chosen to make telling tests.

use tacit_engine::jobs::{Budget, Exhausted};

use super::{Frontier, Outcome, Runner, Stage, Trail};
use crate::analysis::animator::Animator;
use crate::analysis::value::Value;
use crate::model::{Path, Slot};

/// How many valuations of the constants are compared for one path.
const CANDIDATES: usize = 256;

pub struct Examples {
    pub animator: Animator,
    /// One for each path.
    pub examples: Vec<Example>,
}

pub struct Example {
    pub constants: Vec<(Slot, Value)>,
    /// The initialisation, then each step.
    pub taken: Vec<Taken>,
}

pub struct Taken {
    pub arguments: Vec<Value>,
    /// The machine's own, afterwards.
    pub variables: Vec<Value>,
}

impl Examples {
    /// Fails with the index of a path that was not seen to run.
    pub fn find(stage: &Stage, paths: &[Path], budget: &mut Budget) -> Result<Self, usize> {
        let mut runner = Runner::new(stage, budget);
        let (mut examples, mut last) = (Vec::new(), None);
        for (index, path) in paths.iter().enumerate() {
            let Outcome::Found(mut best) =
                runner.first_trail(path, &mut Frontier::default(), budget)
            else {
                return Err(index);
            };
            // Running out here only leaves a duller test.
            let share = 4 * (paths.len() - index) as u64;
            budget
                .with_share(share, |budget| runner.improve(stage, path, last, &mut best, budget))
                .ok();
            last = Some(best.0);
            examples.push(runner.example(path, best, budget).map_err(|Exhausted| index)?);
        }
        Ok(Self { animator: runner.animator, examples })
    }
}

impl Runner {
    /// A fault shows where a variable changes, and above all one that is asserted.
    fn interest(&self, stage: &Stage, path: &[usize], trail: &Trail) -> usize {
        let start = self.states.get(trail[0].0);
        let steps = path.iter().zip(trail.windows(2)).map(|(&step, pair)| {
            let state = self.states.get(pair[1].0);
            let asserted = stage.steps[step].asserted.iter();
            self.changes(pair[0].0, pair[1].0)
                + 4 * asserted.filter(|&it| state[1 + it] != start[1 + it]).count()
        });
        steps.sum()
    }

    /// Tests are easier to compare if they share constants, so the `last` test's win a tie.
    fn improve(
        &mut self,
        stage: &Stage,
        path: &[usize],
        last: Option<usize>,
        best: &mut (usize, Trail),
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let others = best.0 + 1..self.valuation_count();
        for valuation in
            last.into_iter().chain(others.clone().step_by(others.len() / CANDIDATES + 1))
        {
            if let Some(trail) =
                self.find_trail(path, valuation, &mut Frontier::default(), budget)?
                && self.interest(stage, path, &trail) + usize::from(Some(valuation) == last)
                    > self.interest(stage, path, &best.1)
            {
                *best = (valuation, trail);
            }
        }
        Ok(())
    }

    fn example(
        &mut self,
        path: &[usize],
        (valuation, trail): (usize, Trail),
        budget: &mut Budget,
    ) -> Result<Example, Exhausted> {
        let mut from = self.origin(valuation);
        let mut taken = Vec::new();
        for (step, (state, index)) in
            [None].into_iter().chain(path.iter().copied().map(Some)).zip(trail)
        {
            let moves = self.moves(step, from, budget)?;
            let variables = 0..self.animator.system.own_variable_count;
            taken.push(Taken {
                arguments: self.animator.arguments(self.event(step), &moves[index].arguments),
                variables: variables
                    .map(|it| self.animator.variable(self.states.get(state), it))
                    .collect(),
            });
            from = state;
        }
        Ok(Example { constants: self.animator.constants(valuation), taken })
    }
}
