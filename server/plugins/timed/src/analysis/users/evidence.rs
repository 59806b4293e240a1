//! How often users did what, in each state of a model.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use tacit_engine::Shared;

use crate::analysis::coverage::MAX_SESSION_STEPS;
use crate::model::{Names, User, UserBlock, UserMove};

/// How many returns to the first state must go on for them to tell its chance of stopping.
const LEAST_RETURNS: f64 = 30.0;
/// A line that is no longer taken goes once its chance is below this, and its evidence is gone.
const FAINT: f64 = 0.01;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub(super) states: Names,
    pub(super) initial: usize,
    pub(super) habits: Vec<Habit>,
    pub sessions: u64,
    /// Of those, how many began in the initial state.
    pub(super) starts: u64,
    /// How many could not be followed to their end, because the machine lacks one of their inputs.
    pub lost: u64,
    /// The first such input.
    pub first_refused: Option<Box<str>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Habit {
    pub(super) stops: f64,
    /// The inputs that the machine lacks here. A model cannot have them, so to it they are stops.
    pub(super) refused: IndexMap<Box<str>, f64, FxBuildHasher>,
    /// By input.
    pub(super) picks: IndexMap<Box<str>, Pick, FxBuildHasher>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pick {
    pub(super) count: f64,
    /// In the model that was followed.
    pub(super) old_chance: f64,
    pub(super) targets: Vec<Target>,
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    /// `None` is any that no other target has.
    pub(super) output: Option<Box<str>>,
    pub(super) to: usize,
    pub(super) count: f64,
    pub(super) is_old: bool,
}

impl Habit {
    pub(super) fn moves(&self) -> f64 {
        self.picks.values().map(|pick| pick.count).sum()
    }

    pub(super) fn refusals(&self) -> f64 {
        self.refused.values().sum()
    }

    pub(super) fn old_chance_of_moving(&self) -> f64 {
        self.picks.values().map(|pick| pick.old_chance).sum::<f64>().min(1.0)
    }
}

impl Evidence {
    pub(super) fn starting_in(name: &str) -> Self {
        let mut evidence = Self::default();
        evidence.state(name);
        evidence
    }

    /// The states and lines of a model, with nothing counted yet.
    pub(super) fn shaped_like(block: &UserBlock) -> Self {
        let mut evidence = Self { initial: block.model.initial, ..Self::default() };
        for (name, moves) in block.states.iter().zip(&block.model.moves) {
            let state = evidence.state(name);
            for UserMove { input, output, chance, to } in moves {
                let pick = evidence.habits[state].picks.entry(input.clone()).or_default();
                pick.old_chance = *chance;
                if pick.targets.iter().all(|target| target.output != *output) {
                    pick.targets.push(Target {
                        output: output.clone(),
                        to: *to,
                        count: 0.0,
                        is_old: true,
                    });
                }
            }
        }
        evidence
    }

    pub(super) fn state(&mut self, name: &str) -> usize {
        let state = self.states.add(name);
        self.habits.resize_with(self.states.count(), Habit::default);
        state
    }

    /// Whether any step was counted for a line.
    pub fn has_moves(&self) -> bool {
        self.habits.iter().any(|habit| habit.moves() > 0.0)
    }

    /// A log cannot show the sessions that stopped before their first step. Where users often come
    /// back to the first state and go on, how often they stop then tells how many there were.
    fn unseen_sessions(&self) -> f64 {
        let first = &self.habits[self.initial];
        let returns = first.moves() + first.refusals() - self.starts as f64;
        let is_telling = returns >= LEAST_RETURNS && 3.0 * returns >= first.stops;
        if is_telling { self.starts as f64 * first.stops / returns } else { 0.0 }
    }

    /// How often a session of the old model is in each state, given that it has a step. A model
    /// does not say how likely an output is, so that is taken from the new counts.
    fn old_visits(&self) -> Vec<f64> {
        let (mut visits, mut now) = (vec![0.0; self.habits.len()], vec![0.0; self.habits.len()]);
        now[self.initial] = 1.0 / self.habits[self.initial].old_chance_of_moving().max(1e-9);
        for _ in 0..MAX_SESSION_STEPS {
            let mut next = vec![0.0; now.len()];
            for (state, &here) in now.iter().enumerate().filter(|(_, here)| **here > 1e-12) {
                visits[state] += here;
                for pick in self.habits[state].picks.values() {
                    let old = || pick.targets.iter().filter(|target| target.is_old);
                    let total: f64 = old().map(|target| target.count + 1.0).sum();
                    old().for_each(|it| {
                        next[it.to] += here * pick.old_chance * (it.count + 1.0) / total
                    });
                }
            }
            now = next;
        }
        visits
    }

    /// The model for these counts alone.
    pub fn learnt(&self) -> UserBlock {
        self.adapted(0.0)
    }

    /// The model for these counts and for the one that was followed, which counts as so many
    /// sessions.
    pub fn adapted(&self, old_sessions: f64) -> UserBlock {
        let old_visits =
            if old_sessions > 0.0 { self.old_visits() } else { vec![0.0; self.habits.len()] };
        let mut order = IndexSet::<usize>::from([self.initial]);
        let mut moves = Vec::new();
        while let Some(&state) = order.get_index(moves.len()) {
            let habit = &self.habits[state];
            let stops = habit.stops
                + habit.refusals()
                + if state == self.initial { self.unseen_sessions() } else { 0.0 };
            let new = habit.moves() + stops;
            // A state that neither side has visited keeps its chances.
            let old = if new == 0.0 {
                (old_sessions * old_visits[state]).max(1e-9)
            } else {
                old_sessions * old_visits[state]
            };
            let mut picks = Vec::new();
            for (input, pick) in &habit.picks {
                let count = pick.count + old * pick.old_chance;
                let chance = count / (new + old);
                let has_faded =
                    chance < FAINT && (count < 0.5 && new > 0.0 || chance < pick.old_chance / 10.0);
                if pick.count > 0.0 || count > 0.0 && !has_faded {
                    picks.push((input, pick, count));
                }
            }
            picks.sort_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(b.0)));
            let counts: Vec<_> = picks.iter().map(|(_, _, count)| *count).collect();
            let chances = rounded(&counts, stops + old * (1.0 - habit.old_chance_of_moving()));
            let mut lines = Vec::new();
            for ((input, pick, _), chance) in picks.into_iter().zip(chances) {
                let mut targets: Vec<_> = pick.targets.iter().collect();
                targets.sort_by_key(|target| (target.output.is_none(), &target.output));
                lines.extend(targets.into_iter().map(|Target { output, to, .. }| UserMove {
                    input: input.clone(),
                    output: output.clone(),
                    chance,
                    to: order.insert_full(*to).0,
                }));
            }
            moves.push(lines);
        }
        UserBlock {
            model: Shared::new(User { initial: 0, moves }),
            states: order.into_iter().map(|state| self.states[state].into()).collect(),
            weight: Some(self.sessions + old_sessions.round() as u64),
        }
    }
}

/// Shares with four decimals, or as many as the least needs, whose sum is the rounded sum.
fn rounded(counts: &[f64], stops: f64) -> Vec<f64> {
    let total = counts.iter().sum::<f64>() + stops;
    let least = counts.iter().fold(total, |least, count| least.min(*count)) / total;
    let scale = 10_f64.powf((10.0 / least).log10().ceil().clamp(4.0, 12.0));
    let exact: Vec<_> = counts.iter().map(|count| count / total * scale).collect();
    let mut units: Vec<_> = exact.iter().map(|exact| exact.floor()).collect();
    let mut order = Vec::from_iter(0..counts.len());
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    let spare = exact.iter().sum::<f64>().round() - units.iter().sum::<f64>();
    order.into_iter().take(spare as usize).for_each(|index| units[index] += 1.0);
    units.into_iter().map(|units| units / scale).collect()
}
