//! Random machines, and their behaviour by brute force.

use std::collections::BTreeMap;

use fastrand::Rng;
use tacit_engine::Shared;

use super::formulas::Formulas;
use super::{Names, assignments, element, evaluate, holds};
use crate::analysis::value::Value;
use crate::model::{Effect, Event, System};
use crate::syntax::machines::{Document, Project, Sources};

pub const CONTEXT: &str =
    "context C sets S constants a b c axioms @s partition(S, {a}, {b}, {c}) end\n";

pub type State = Vec<Value>;

pub fn system(text: &str) -> Shared<System> {
    let documents = vec![Document { name: "model.eventb".into(), text: text.into() }];
    let project = Project::load(&Sources { documents, own: 1, ambiguous: Vec::new() });
    let system = project.machines.last().and_then(|machine| machine.system.clone().ok());
    system.unwrap_or_else(|| panic!("{text}\n{:?}", project.problems))
}

pub fn random_machine(seed: u64) -> String {
    const PARAMETERS: [(char, &str); 10] = [
        ('E', "% ∈ S"),
        ('E', "% ∈ $S"),
        ('E', "$E ↦ % ∈ $R"),
        ('S', "% ⊆ $S"),
        ('k', "% ∈ 0‥2"),
        ('k', "% ≥ $k ∧ % < 3"),
        ('k', "% = $k ∨ % = $k"),
        ('k', "{%, $k} ⊆ 0‥2"),
        ('k', "3 ∗ % > −2 ∧ 2 ∗ (% + 1) < 7"),
        ('k', "% ∗ (−2) ≤ 1 ∧ 4 − 2 ∗ % > −1"),
    ];
    const ACTIONS: [&[&str]; 3] = [
        &["e ≔ $E", "e :∈ $S ∪ {$E}", "e :∣ e' ≠ $E"],
        &["s ≔ $S", "s ≔ s ∪ {$E}", "s :∣ s' ⊆ $S", "s :∈ $F ∪ {s}"],
        &["n ≔ $k", "n ≔ (n + 2) mod 3", "n :∣ (n = 0 ⇒ n' = $k) ∧ (n ≠ 0 ⇒ n' ∈ 0‥1)"],
    ];
    let names = [('E', "e"), ('S', "s"), ('k', "n")].map(|(kind, name)| (kind, name.into()));
    let mut formulas = Formulas { random: Rng::with_seed(seed), names: names.into() };
    let mut text =
        format!("{CONTEXT}machine M sees C variables e s n invariants @t e ∈ S ∧ s ⊆ S ∧ n ∈ ℤ\n");
    text += &formulas.fill("@i $P ∨ $P @j n = 0 ∨ $P\n", 2);
    text += "events event INITIALISATION then @e e :∈ {a, b} @s s ≔ ∅ @n n ≔ 0 end\n";
    for event in 0..4 {
        formulas.names.truncate(3);
        let (mut parameters, mut guards) = (String::new(), Vec::new());
        for name in ["p", "q"].into_iter().take(formulas.random.usize(..3)) {
            let (kind, guard) = formulas.random.choice(PARAMETERS).unwrap();
            guards.push(format!("@{name} {}", formulas.fill(&guard.replace('%', name), 1)));
            parameters += &format!("{} {name}", if parameters.is_empty() { "any" } else { "" });
            formulas.names.push((kind, name.into()));
        }
        let guard =
            formulas.random.choice(["@g $P", "@g $P ∨ $P", "@g n ≠ $k", "@g $E ∉ s"]).unwrap();
        guards.push(formulas.fill(guard, 1));
        text += &format!("event v{event} {parameters} where {} then @skip skip", guards.join(" "));
        for (index, actions) in ACTIONS.iter().enumerate() {
            if formulas.random.bool() {
                let action = formulas.random.choice(*actions).unwrap();
                text += &format!(" @a{index} {}", formulas.fill(action, 1));
            }
        }
        text += " end\n";
    }
    text + "end\n"
}

pub fn names_in(system: &System, state: &[Value]) -> Names {
    (0..system.constant_count).map(element).chain(state.iter().cloned()).enumerate().collect()
}

/// One for each transition. `None` if something is ill defined.
pub fn successors(system: &System, event: &Event, state: &[Value]) -> Option<Vec<State>> {
    let guard = crate::model::Term::all(event.guard_terms());
    let mut found = Vec::new();
    for names in assignments(&event.parameters, &names_in(system, state)) {
        if !holds(&guard, &names)? {
            continue;
        }
        let mut states = vec![state.to_vec()];
        for action in &event.actions {
            let (target, mut values) = (action.targets[0], Vec::new());
            match &action.effect {
                Effect::Values(terms) => values.push(evaluate(&terms[0], &names)?),
                Effect::SuchThat(predicate) => {
                    for names in assignments(&[system.next(target)], &names) {
                        if holds(predicate, &names)? {
                            values.push(evaluate(&system.next(target), &names)?);
                        }
                    }
                }
            }
            let with = |state: &State, value: &Value| {
                [&state[..target], std::slice::from_ref(value), &state[target + 1..]].concat()
            };
            states = states
                .iter()
                .flat_map(|state| values.iter().map(|value| with(state, value)))
                .collect();
        }
        found.extend(states);
    }
    Some(found)
}

/// The reachable states, each with its distance from the start and its successors by each event.
pub struct Graph {
    pub initial: Vec<State>,
    pub states: BTreeMap<State, (usize, Vec<Vec<State>>)>,
}

impl Graph {
    pub fn of(system: &System) -> Option<Self> {
        let initial = successors(system, &system.initialisation, &vec![Value::Int(0); 3])?;
        let mut queue: std::collections::VecDeque<_> =
            initial.iter().map(|it| (it.clone(), 0)).collect();
        let mut states = BTreeMap::new();
        while let Some((state, distance)) = queue.pop_front() {
            if states.contains_key(&state) {
                continue;
            }
            let next: Vec<_> = system
                .events
                .iter()
                .map(|it| successors(system, it, &state))
                .collect::<Option<_>>()?;
            queue.extend(next.iter().flatten().map(|it| (it.clone(), distance + 1)));
            states.insert(state, (distance, next));
        }
        Some(Self { initial, states })
    }

    /// How many of some events can run in a row from the start.
    pub fn run_length(&self, events: &[usize]) -> usize {
        let mut current: std::collections::BTreeSet<_> = self.initial.iter().collect();
        let runs = |&&event: &&usize| {
            current = current.iter().flat_map(|&state| &self.states[state].1[event]).collect();
            !current.is_empty()
        };
        events.iter().take_while(runs).count()
    }
}
