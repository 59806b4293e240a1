//! Whether the paths of scenarios can run, and with which values.

mod blame;
mod example;
mod outlook;
mod runner;

use rustc_hash::FxHashSet;
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted, Job};

pub use blame::{Cause, Stuck};
pub use example::{Example, Examples, Taken};
pub use outlook::next_events;
pub(super) use runner::{Outcome, Runner};

use super::Unsatisfiable;
use super::animator::{Assumptions, Mishap};
use crate::model::{Bounds, Path, Step, System};

/// A machine, and steps that name its events.
#[derive(Clone, Debug, Hash)]
pub struct Stage {
    pub system: Shared<System>,
    pub bounds: Bounds,
    pub steps: Vec<Step>,
    pub budget: u64,
}

#[derive(Clone, Debug, Hash)]
pub struct Satisfy {
    pub stage: Stage,
    pub paths: Vec<Path>,
}

#[derive(Debug)]
pub struct Verdicts {
    /// One for each path.
    pub verdicts: Vec<Verdict>,
    pub unsatisfiable: Option<Unsatisfiable>,
    pub assumptions: Assumptions,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Runs,
    Stuck(Box<Stuck>),
    /// With what could not be evaluated, if that is why.
    Undecided(Option<Mishap>),
}

/// A state, and the index of the move that led to it.
type Trail = Vec<(usize, usize)>;

/// The states in which the most steps of a path have been taken. The initialisation is one.
#[derive(Default)]
struct Frontier {
    taken: usize,
    states: Vec<usize>,
}

impl Runner {
    /// Depth first, from the initialisation under one valuation.
    fn find_trail(
        &mut self,
        path: &[usize],
        valuation: usize,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Option<Trail>, Exhausted> {
        let mut seen = FxHashSet::default();
        let origin = self.origin(valuation);
        let mut stack = vec![(self.moves(None, origin, budget)?, 0)];
        while let Some((moves, tried)) = stack.last_mut() {
            let Some(state) = moves.get(*tried).map(|it| it.state) else {
                stack.pop();
                continue;
            };
            *tried += 1;
            budget.spend(10)?;
            let taken = stack.len();
            if taken > path.len() {
                return Ok(Some(
                    stack.iter().map(|(moves, it)| (moves[it - 1].state, it - 1)).collect(),
                ));
            }
            if !seen.insert((taken, state)) {
                continue;
            }
            if taken > frontier.taken {
                *frontier = Frontier { taken, states: Vec::new() };
            }
            if taken == frontier.taken {
                frontier.states.push(state);
            }
            stack.push((self.moves(Some(path[taken - 1]), state, budget)?, 0));
        }
        Ok(None)
    }

    /// The first valuation under which a path runs, and how it does.
    fn first_trail(
        &mut self,
        path: &[usize],
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Outcome<(usize, Trail)> {
        self.widening(|runner| {
            *frontier = Frontier::default();
            for valuation in 0..runner.valuation_count() {
                if let Some(trail) = runner.find_trail(path, valuation, frontier, budget)? {
                    return Ok(Some((valuation, trail)));
                }
            }
            Ok(None)
        })
    }
}

impl Job for Satisfy {
    type Output = Verdicts;

    fn title(&self) -> String {
        "Running scenarios".into()
    }

    fn budget(&self) -> u64 {
        self.stage.budget
    }

    fn run(&self, budget: &mut Budget) -> Verdicts {
        let mut runner = Runner::new(&self.stage, budget);
        let mut last_stuck: Option<(&[usize], Verdict)> = None;
        let verdicts = self.paths.iter().map(|path| {
            if let Some((_, verdict)) = last_stuck.as_ref().filter(|it| path.starts_with(it.0)) {
                return verdict.clone();
            }
            let mut frontier = Frontier::default();
            match budget.with_share(2, |budget| runner.first_trail(path, &mut frontier, budget)) {
                Outcome::Found(_) => Verdict::Runs,
                Outcome::Undecided(mishap) => Verdict::Undecided(mishap),
                Outcome::Impossible => {
                    let stuck =
                        budget.with_share(2, |budget| runner.blame(path, &frontier, budget));
                    last_stuck
                        .insert((&path[..frontier.taken], Verdict::Stuck(stuck.into())))
                        .1
                        .clone()
                }
            }
        });
        Verdicts {
            verdicts: verdicts.collect(),
            unsatisfiable: runner.animator.unsatisfiable,
            assumptions: runner.animator.assumptions(),
        }
    }

    fn bytes(found: &Verdicts) -> usize {
        256 * (1 + found.verdicts.len())
    }
}
