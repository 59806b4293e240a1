//! Random sessions of a user and a machine, which may have one fault.

use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::coverage::{Habit, MAX_SESSION_STEPS, STOP_CHANCE, habits};
use super::observer::Vocabulary;
use crate::model::{InputId, Interval, Machine, OutputId, StateId, Time, User};

/// How far above its low end a duration may be if its interval has no high one.
const OPEN_WIDTH: Time = Time(100 * Time::MILLISECOND.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Defect {
    Output(OutputId),
    NextState(StateId),
    Time(Interval),
}

/// A transition, and what is wrong with it.
pub type Mutation = (usize, Defect);

#[derive(Clone, Copy, Debug)]
pub struct Taken {
    pub transition: usize,
    pub input: InputId,
    pub output: OutputId,
    pub duration: Time,
}

type Habits = Vec<(InputId, Habit)>;

pub struct Simulator<'a> {
    pub machine: &'a Machine,
    /// The user's first state, and for each state its inputs. `None` is the uniform user.
    user: Option<(usize, Vec<Habits>)>,
    /// For each state, the transitions for each input.
    choices: Vec<Vec<Range<usize>>>,
    by_input: FxHashMap<(StateId, InputId), Range<usize>>,
}

impl<'a> Simulator<'a> {
    pub fn new(machine: &'a Machine, user: Option<&User>) -> Self {
        let user = user.map(|user| {
            let mut by_state: Vec<_> = user.moves.iter().map(|_| Vec::new()).collect();
            for ((state, input), habit) in habits(machine, user) {
                by_state[state].push((input, habit));
            }
            by_state.iter_mut().for_each(|habits| habits.sort_by_key(|(input, _)| *input));
            (user.initial, by_state)
        });
        let choices: Vec<Vec<_>> =
            (0..machine.states.count()).map(|state| machine.choices(state).collect()).collect();
        let keyed = choices.iter().enumerate().flat_map(|(state, choices)| {
            choices
                .iter()
                .map(move |choice| ((state, machine.label_of(choice.start).input), choice.clone()))
        });
        Self { machine, user, by_input: keyed.collect(), choices }
    }

    /// The names of the machine, so that its numbers are those of observed steps.
    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary { inputs: self.machine.inputs.clone(), outputs: self.machine.outputs.clone() }
    }

    /// The inputs that the user may pick in a pair of states, and that the machine accepts.
    fn options(
        &self,
        user: usize,
        state: StateId,
    ) -> impl Iterator<Item = (&Habit, &Range<usize>)> {
        let habits = self.user.iter().flat_map(move |(_, by_state)| &by_state[user]);
        habits.filter_map(move |(input, habit)| Some((habit, self.by_input.get(&(state, *input))?)))
    }

    /// The chance that a session has a step.
    pub fn chance_of_any(&self) -> f64 {
        match &self.user {
            Some((initial, _)) => {
                self.options(*initial, self.machine.initial).map(|(it, _)| it.chance).sum()
            }
            None if self.choices[self.machine.initial].is_empty() => 0.0,
            None => 1.0 - STOP_CHANCE,
        }
    }

    /// One session with at least one step, since a log shows no others.
    pub fn session(
        &self,
        mutation: Option<Mutation>,
        random: &mut Rng,
        mut visit: impl FnMut(Taken),
    ) {
        let (mut user, mut state) =
            (self.user.as_ref().map_or(0, |user| user.0), self.machine.initial);
        for length in 0..MAX_SESSION_STEPS {
            let mut roll = random.f64() * if length == 0 { self.chance_of_any() } else { 1.0 };
            let (habit, choice) = if self.user.is_some() {
                let picked = self.options(user, state).find(|(habit, _)| {
                    roll -= habit.chance;
                    roll < 0.0
                });
                picked.unzip()
            } else {
                (None, random.choice(&self.choices[state]).filter(|_| roll < 1.0 - STOP_CHANCE))
            };
            let Some(transition) = choice.map(|choice| random.usize(choice.clone())) else {
                return;
            };
            let label = self.machine.label_of(transition);
            let (mut output, mut durations) = (label.output, label.durations());
            state = self.machine.transitions[transition].to();
            match mutation.filter(|(faulty, _)| *faulty == transition) {
                Some((_, Defect::Output(wrong))) => output = wrong,
                Some((_, Defect::NextState(wrong))) => state = wrong,
                Some((_, Defect::Time(wrong))) => durations = wrong,
                None => {}
            }
            visit(Taken {
                transition,
                input: label.input,
                output,
                duration: duration_in(durations, random),
            });
            match habit.map(|habit| habit.after(output)) {
                Some(Some(next)) => user = next,
                Some(None) => return,
                None => {}
            }
        }
    }
}

/// Evenly spread, in steps of a microsecond where the interval is wide enough for that.
fn duration_in(interval: Interval, random: &mut Rng) -> Time {
    let width = if interval.high == Time::INFINITE { OPEN_WIDTH } else { interval.width() };
    let step = if width.0 >= 100_000 { 1000 } else { 1 };
    interval.low + Time(step * random.u64(0..=width.0 / step))
}
