//! A user and a machine moving together: a Markov chain over pairs of their states.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tacit_engine::jobs::{Budget, Exhausted};

use super::Outcomes;
use crate::model::{InputId, Machine, OutputId, StateId, User};

pub const MAX_SESSION_STEPS: usize = 1000;
/// Before each step of the uniform user.
pub const STOP_CHANCE: f64 = 0.05;
/// What keeping a move costs in units of budget, which thereby bounds memory too.
const MOVE_COST: usize = 64;
/// Of the outcomes, for each transition.
const SORTING_COST: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub transition: usize,
    pub label: usize,
    pub input: InputId,
    pub chance: f64,
    /// How many outcomes are admitted by this state's own outputs for the input and their hull.
    pub own: u32,
    /// `None` if the user has no answer to the output, which ends the session.
    pub next: Option<usize>,
}

/// A place is a pair of states, by its index.
pub struct Walk<'a> {
    pub machine: &'a Machine,
    pub outcomes: Outcomes,
    moves: Vec<Move>,
    /// For each place, its moves and the sum of their chances.
    places: Vec<(Range<usize>, f64)>,
    /// No session that has just moved is expected to make more steps than this, that one included.
    pub longest_rest: f64,
}

/// What a user does about one input in one state.
#[derive(Default)]
pub struct Habit {
    pub chance: f64,
    by_output: FxHashMap<OutputId, usize>,
    otherwise: Option<usize>,
}

impl Habit {
    /// The user's next state. `None` if there is no line for the output.
    pub fn after(&self, output: OutputId) -> Option<usize> {
        self.by_output.get(&output).copied().or(self.otherwise)
    }
}

/// By the user's state and the input.
pub fn habits(machine: &Machine, user: &User) -> FxHashMap<(usize, InputId), Habit> {
    let mut habits = FxHashMap::<_, Habit>::default();
    for (state, moves) in user.moves.iter().enumerate() {
        for line in moves {
            let Some(input) = machine.inputs.find(&line.input) else { continue };
            let habit = habits.entry((state, input)).or_default();
            habit.chance = line.chance;
            match &line.output {
                Some(name) => habit.by_output.extend(machine.outputs.find(name).zip(Some(line.to))),
                None => habit.otherwise = Some(line.to),
            }
        }
    }
    habits
}

impl<'a> Walk<'a> {
    pub const START: usize = 0;

    /// With no user, the uniform one.
    pub fn new(
        machine: &'a Machine,
        user: Option<&User>,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        budget.spend(machine.transitions.len() * SORTING_COST)?;
        let outcomes = Outcomes::new(machine);
        let habits = user.map(|user| habits(machine, user));
        let mut pairs = IndexSet::<(usize, StateId), FxBuildHasher>::default();
        pairs.insert((user.map_or(0, |user| user.initial), machine.initial));
        let (mut moves, mut places) = (Vec::new(), Vec::new());

        while let Some(&(user_state, state)) = pairs.get_index(places.len()) {
            let first = moves.len();
            let chance = (1.0 - STOP_CHANCE) / machine.choices(state).count() as f64;
            let uniform = Habit { chance, otherwise: Some(0), ..Habit::default() };
            for choice in machine.choices(state) {
                let input = machine.label_of(choice.start).input;
                let habit =
                    habits.as_ref().map_or(Some(&uniform), |all| all.get(&(user_state, input)));
                let Some(habit) = habit.filter(|habit| habit.chance > 0.0) else { continue };
                let labels = choice.clone().map(|transition| machine.label_of(transition));
                let own = Outcomes::tightest(labels)
                    .map_or(0, |(outputs, hull)| outcomes.count(input, &outputs, hull));
                for index in choice.clone() {
                    let transition = machine.transitions[index];
                    let user_next = habit.after(machine.label_of(index).output);
                    let next = user_next.map(|user| pairs.insert_full((user, transition.to())).0);
                    let (label, chance) = (transition.label(), habit.chance / choice.len() as f64);
                    moves.push(Move { transition: index, label, input, chance, own, next });
                }
            }
            budget.spend(machine.leaving(state).len() + (moves.len() - first) * MOVE_COST)?;
            let chance: f64 = moves[first..].iter().map(|step| step.chance).sum();
            places.push((first..moves.len(), chance.min(1.0)));
        }
        let most_eager = places.iter().map(|(_, chance)| *chance).fold(0.0, f64::max);
        let longest_rest = (1.0 / (1.0 - most_eager)).min(MAX_SESSION_STEPS as f64);
        Ok(Self { machine, outcomes, moves, places, longest_rest })
    }

    pub fn moves(&self, place: usize) -> &[Move] {
        &self.moves[self.places[place].0.clone()]
    }

    pub fn chance_of_moving(&self, place: usize) -> f64 {
        self.places[place].1
    }
}
