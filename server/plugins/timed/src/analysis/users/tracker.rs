//! Follows sessions through a user model and counts, adding the paths that it lacks.
//!
//! With a machine, a new state is named after the machine's. So learning on a machine's states is
//! following a model that has no lines yet.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::evidence::{Evidence, Target};
use crate::analysis::follower::{Follower, States};
use crate::analysis::observer::{Observed, Observer, Scene};
use crate::model::{Machine, UserBlock};

/// The user's state, unless a partial session has not told it yet, and the machine's.
type Place = (Option<usize>, States);

/// A step from a place.
struct Link {
    /// The state, pick and target that it counts for.
    line: Option<[usize; 3]>,
    /// `None` if the machine has no such move.
    next: Option<u32>,
    /// Then the user's state, if that is known, and the input's place among those refused there.
    refusal: Option<[usize; 2]>,
    count: u64,
}

pub struct Tracker<'a> {
    follower: Option<Follower<'a>>,
    evidence: Evidence,
    is_fresh: bool,
    /// For each input, where the model's lines lead, if all lead to one state. And where the first does.
    destinations: FxHashMap<Box<str>, (Option<usize>, usize)>,
    places: IndexSet<Place, FxBuildHasher>,
    links: FxHashMap<(u32, u32, Option<u32>), Link>,
}

impl<'a> Tracker<'a> {
    /// With neither a model nor a machine, a state is the input that came last.
    pub fn new(block: Option<&UserBlock>, machine: Option<&'a Machine>) -> Self {
        let first = machine.map_or("start", |machine| &machine.states[machine.initial]);
        let mut destinations = FxHashMap::default();
        for line in block.iter().flat_map(|block| block.model.moves.iter().flatten()) {
            let (only, _) =
                destinations.entry(line.input.clone()).or_insert((Some(line.to), line.to));
            *only = only.filter(|only| *only == line.to);
        }
        Self {
            follower: machine.map(Follower::new),
            evidence: block.map_or_else(|| Evidence::starting_in(first), Evidence::shaped_like),
            is_fresh: block.is_none(),
            destinations,
            places: IndexSet::default(),
            links: FxHashMap::default(),
        }
    }

    pub fn finish(mut self) -> Evidence {
        for Link { line, next, refusal, count } in self.links.into_values() {
            if let Some([state, pick, target]) = line {
                let pick = &mut self.evidence.habits[state].picks[pick];
                pick.count += count as f64;
                pick.targets[target].count += count as f64;
            }
            if let Some([state, input]) = refusal {
                self.evidence.habits[state].refused[input] += count as f64;
            }
            self.evidence.lost += if next.is_none() { count } else { 0 };
        }
        self.evidence
    }

    #[cold]
    fn link(&mut self, place: u32, step: &Observed, scene: Scene<'_>) -> Link {
        let (user, states) = self.places[place as usize].clone();
        let (mut next, mut forks, mut output) = (States::new(), false, scene.output(step));
        if let Some(follower) = &mut self.follower {
            let translated = follower.translate(step, scene.vocabulary);
            let possible = follower.after(&states, translated.input_alone());
            if possible.is_empty() {
                let input = scene.input(step);
                self.evidence.first_refused.get_or_insert_with(|| input.into());
                let refusal = user.map(|user| {
                    [user, self.evidence.habits[user].refused.insert_full(input.into(), 0.0).0]
                });
                return Link { line: None, next: None, refusal, count: 0 };
            }
            // A wrong output is the machine's fault, and says nothing against what the user did.
            next = follower.after(&states, translated.untimed());
            if next.is_empty() {
                (next, output) = (possible.clone(), None);
            }
            forks = next != possible;
        }
        let line = user.map(|user| self.line(user, scene.input(step), output, forks, &next));
        let user = match line {
            Some([state, pick, target]) => {
                Some(self.evidence.habits[state].picks[pick].targets[target].to)
            }
            None => self.recognise(scene.input(step), &next),
        };
        Link {
            line,
            next: Some(self.places.insert_full((user, next)).0 as u32),
            refusal: None,
            count: 0,
        }
    }

    /// `forks` says whether the output decides where the machine goes.
    fn line(
        &mut self,
        user: usize,
        input: &str,
        output: Option<&str>,
        forks: bool,
        next: &[u32],
    ) -> [usize; 3] {
        let entry = self.evidence.habits[user].picks.entry(input.into());
        let (pick, targets) = (entry.index(), &entry.or_default().targets);
        let own = targets.iter().position(|it| it.output.as_deref() == output);
        let otherwise = targets.iter().position(|it| it.output.is_none() && (it.is_old || !forks));
        let likeliest = targets.iter().position(|it| output.is_none() && it.is_old);
        let (count, has_others) = (targets.len(), !targets.is_empty());
        let target = own.or(otherwise).or(likeliest).unwrap_or_else(|| {
            let output = output.filter(|_| forks || has_others).map(Box::from);
            let to = self.new_destination(input, next);
            self.evidence.habits[user].picks[pick].targets.push(Target {
                output,
                to,
                count: 0.0,
                is_old: false,
            });
            count
        });
        [user, pick, target]
    }

    fn name_of(&self, states: &[u32]) -> Option<String> {
        let machine = self.follower.as_ref()?.machine;
        Some(
            states
                .iter()
                .map(|&state| &machine.states[state as usize])
                .collect::<Vec<_>>()
                .join("_or_"),
        )
    }

    fn new_destination(&mut self, input: &str, next: &[u32]) -> usize {
        match (self.name_of(next), self.destinations.get(input)) {
            (Some(name), _) => self.evidence.state(&name),
            (None, Some(&(_, first))) => first,
            (None, None) => self.evidence.state(&format!("after_{input}")),
        }
    }

    /// The user's state after a step of a partial session, if the step tells it.
    fn recognise(&mut self, input: &str, next: &[u32]) -> Option<usize> {
        if self.is_fresh {
            return (next.len() <= 1).then(|| self.new_destination(input, next));
        }
        let namesake = self.name_of(next).and_then(|name| self.evidence.states.find(&name));
        namesake.or_else(|| self.destinations.get(input)?.0)
    }
}

impl Observer for Tracker<'_> {
    /// Its place, while it can be followed.
    type Session = Option<u32>;

    fn begin(&mut self, is_partial: bool) -> Option<u32> {
        let states = self.follower.as_ref().map(|follower| follower.start(is_partial));
        self.evidence.sessions += 1;
        self.evidence.starts += u64::from(!is_partial);
        let place = ((!is_partial).then_some(self.evidence.initial), states.unwrap_or_default());
        Some(self.places.insert_full(place).0 as u32)
    }

    #[inline]
    fn step(&mut self, session: &mut Option<u32>, step: &Observed, scene: Scene<'_>) {
        let Some(place) = *session else { return };
        let key = (place, step.input, step.output);
        let link = match self.links.get_mut(&key) {
            Some(link) => link,
            None => {
                let link = self.link(place, step, scene);
                self.links.entry(key).or_insert(link)
            }
        };
        link.count += 1;
        *session = link.next;
    }

    fn end(&mut self, session: Option<u32>, _: Scene<'_>) {
        if let Some(user) = session.and_then(|place| self.places[place as usize].0) {
            self.evidence.habits[user].stops += 1.0;
        }
    }
}
