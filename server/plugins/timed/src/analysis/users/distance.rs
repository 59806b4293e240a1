//! How far apart two groups of users are in what they do next.

use indexmap::IndexSet;

use super::evidence::{Evidence, Habit};
use crate::model::UserBlock;

/// A model is stale beyond this distance, and beyond what chance alone could add.
const STALE: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct Distance {
    /// The total variation between the chances of the next input or a stop, averaged over visits.
    pub mean: f64,
    /// What sampling alone would be expected to give.
    noise: f64,
    pub largest: Option<Shift>,
}

/// The change that adds most to a distance.
#[derive(Clone, Debug)]
pub struct Shift {
    pub state: Box<str>,
    /// `None` is stopping.
    pub input: Option<Box<str>>,
    pub old: f64,
    pub new: f64,
}

#[derive(Default)]
struct Sum {
    distance: Distance,
    weight: f64,
    largest: f64,
}

impl Sum {
    /// `chances` are old and new, and `variance` is that of their difference over `p (1 - p)`.
    fn add<'a>(
        &mut self,
        state: &str,
        weight: f64,
        variance: f64,
        chances: impl Iterator<Item = (Option<&'a str>, f64, f64)>,
    ) {
        self.weight += weight;
        for (input, old, new) in chances {
            let (part, mean) = (weight * (old - new).abs() / 2.0, (old + new) / 2.0);
            self.distance.mean += part;
            self.distance.noise +=
                weight * (mean * (1.0 - mean).max(0.0) * variance / std::f64::consts::TAU).sqrt();
            if part > self.largest + 1e-12 {
                self.largest = part;
                self.distance.largest =
                    Some(Shift { state: state.into(), input: input.map(Box::from), old, new });
            }
        }
    }

    fn finish(self) -> Distance {
        let (Distance { mean, noise, largest }, weight) = (self.distance, self.weight.max(1e-12));
        Distance { mean: mean / weight, noise: noise / weight, largest }
    }
}

fn visits(habit: &Habit) -> f64 {
    habit.moves() + habit.refusals() + habit.stops
}

impl Distance {
    pub fn is_stale(&self) -> bool {
        self.mean > STALE + 2.0 * self.noise
    }

    /// Over the states that both have visited. That one side never reaches a state shows before it.
    pub fn between(old: &Evidence, new: &Evidence) -> Self {
        let [all_old, all_new] = [old, new].map(|it| it.habits.iter().map(visits).sum::<f64>());
        let mut sum = Sum::default();
        for (state, before) in old.states.iter().zip(&old.habits) {
            let Some(after) = new.states.find(state).map(|state| &new.habits[state]) else {
                continue;
            };
            let (old_visits, new_visits) = (visits(before), visits(after));
            if old_visits == 0.0 || new_visits == 0.0 {
                continue;
            }
            let count = |habit: &Habit, input: &str| {
                habit.picks.get(input).map_or(0.0, |pick| pick.count)
                    + habit.refused.get(input).unwrap_or(&0.0)
            };
            let inputs = [before, after].map(|it| it.picks.keys().chain(it.refused.keys()));
            let inputs: IndexSet<_> = inputs.into_iter().flatten().collect();
            let counts = inputs
                .into_iter()
                .map(|input| (Some(&**input), count(before, input), count(after, input)));
            let counts = counts.chain([(None, before.stops, after.stops)]);
            let chances =
                counts.map(|(input, old, new)| (input, old / old_visits, new / new_visits));
            let weight = old_visits / all_old + new_visits / all_new;
            sum.add(state, weight, 1.0 / old_visits + 1.0 / new_visits, chances);
        }
        sum.finish()
    }

    /// From the model that was followed, over the states that it has.
    pub fn from_model(block: &UserBlock, evidence: &Evidence) -> Self {
        let mut sum = Sum::default();
        for (index, (state, habit)) in block.states.iter().zip(&evidence.habits).enumerate() {
            let (moving, mut stops) =
                (habit.old_chance_of_moving(), habit.stops + habit.refusals());
            // The model may expect sessions with no step, which no log shows.
            if index == evidence.initial && moving > 0.0 {
                let odds = (1.0 - moving) / moving;
                stops = (odds * habit.moves()).clamp(stops, stops + odds * evidence.starts as f64);
            }
            let all = habit.moves() + stops;
            if visits(habit) > 0.0 {
                let picks = habit
                    .picks
                    .iter()
                    .map(|(input, it)| (Some(&**input), it.old_chance, it.count / all));
                let chances = picks.chain([(None, 1.0 - moving, stops / all)]);
                sum.add(state, visits(habit), 1.0 / visits(habit), chances);
            }
        }
        sum.finish()
    }

    /// How much the old model may count, as a share of the new sessions, for the adapted one to be
    /// well clear of stale.
    pub fn tolerable_share(&self) -> f64 {
        STALE / 4.0 / self.mean.max(STALE)
    }
}
