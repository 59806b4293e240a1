use std::collections::BTreeSet;

use fastrand::Rng;
use proptest::prelude::*;
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Job};
use tacit_engine::testing::property_config;

use super::formulas::Formulas;
use super::machines::{CONTEXT, Graph, names_in, random_machine, system};
use super::{evaluate, holds};
use crate::analysis::animator::{Animator, Limits};
use crate::analysis::explore::Explore;
use crate::analysis::refine::Refine;
use crate::analysis::runs::{Satisfy, Stage, Verdict};
use crate::model::{Bounds, Role, Step, System};

const LIMITS: Limits = Limits { valuations: 10, states: 10_000, bytes: 1 << 28 };

fn budget() -> Budget {
    Budget::new(u64::MAX)
}

/// With a step for each event.
fn stage(system: &Shared<System>) -> Stage {
    let steps = (0..system.events.len()).map(|event| Step { event, ..Step::default() }).collect();
    Stage { system: system.clone(), bounds: Bounds::default(), steps, budget: u64::MAX }
}

proptest! {
    #![proptest_config(property_config(1500))]

    #[test]
    fn operators_agree_with_their_twins(seed: u64, kind in prop::sample::select(&['P', 'I', 'S', 'R', 'F', 'A', 'N', 'M'][..])) {
        let formula = Formulas { random: Rng::with_seed(seed), names: Vec::new() }.pick(kind, 3);
        let formula = if kind == 'P' { format!("bool({formula})") } else { formula };
        let system = system(&format!("{CONTEXT}machine M sees C invariants @f {formula} = {formula} end"));
        let term = &system.invariants[0].clause.predicate.args[0];
        let Some(expected) = evaluate(term, &names_in(&system, &[])) else { return Ok(()) };

        let mut animator = Animator::new(&system, &Bounds::default(), LIMITS, &mut budget());
        let start = animator.compile_term(term);
        animator.load(&animator.origin(0));
        // The second time, it comes from the caches.
        for _ in 0..2 {
            let found = animator.evaluate(start, &mut budget()).unwrap();
            let found = found.map(|word| animator.value(word, &term.ty));
            prop_assert_eq!(found.as_ref(), Some(&expected), "{}\n{:?}", formula, animator.faults);
        }
        prop_assert!(!animator.vm.has_guessed, "{}", formula);
    }
}

proptest! {
    #![proptest_config(property_config(150))]

    #[test]
    fn exploring_agrees_with_brute_force(seed: u64) {
        let text = random_machine(seed);
        let system = system(&text);
        let Some(Graph { initial, states }) = Graph::of(&system) else { return Ok(()) };
        let mut violations = Vec::new();
        for (index, invariant) in system.invariants.iter().enumerate() {
            let verdicts = states.iter().map(|(state, it)| Some((holds(&invariant.clause.predicate, &names_in(&system, state))?, it.0)));
            let Some(verdicts) = verdicts.collect::<Option<Vec<_>>>() else { return Ok(()) };
            violations.extend(verdicts.iter().filter(|it| !it.0).map(|it| (index, it.1)).min());
        }
        let transitions = initial.len() + states.values().flat_map(|it| &it.1).map(Vec::len).sum::<usize>();
        let deadlock = states.values().filter(|it| it.1.iter().all(Vec::is_empty)).map(|it| it.0).min();
        let dead: Vec<_> = (0..4).filter(|&event| states.values().all(|it| it.1[event].is_empty())).collect();

        let found = Explore { system, bounds: Bounds::default(), limits: LIMITS, budget: 0 }.run(&mut budget());
        prop_assert!(found.is_complete() && found.mishaps.is_empty(), "{}\n{:?}", text, found);
        prop_assert_eq!((found.states, found.transitions), (states.len(), transitions), "{}", text);
        let lengths: Vec<_> = found.violations.iter().map(|(index, it)| (*index, it.firings.len())).collect();
        prop_assert_eq!(lengths, violations, "{}", text);
        prop_assert_eq!(found.deadlock.map(|it| it.firings.len()), deadlock, "{}", text);
        prop_assert_eq!(found.dead_events, dead, "{}", text);
    }

    #[test]
    fn a_path_is_stuck_where_brute_force_is(seed: u64, paths in prop::collection::vec(prop::collection::vec(0..4usize, 0..6), 8)) {
        let text = random_machine(seed);
        let system = system(&text);
        let Some(graph) = Graph::of(&system) else { return Ok(()) };
        let found = Satisfy { stage: stage(&system), paths: paths.clone() }.run(&mut budget());
        for (path, verdict) in paths.iter().zip(found.verdicts) {
            let length = match verdict {
                Verdict::Runs => Some(path.len()),
                Verdict::Stuck(stuck) => stuck.position,
                Verdict::Undecided(_) => None,
            };
            prop_assert_eq!(length, Some(graph.run_length(path)), "{}\n{:?}", text, path);
        }
    }

    /// Events 0 and 1 refine the one abstract event, and 2 and 3 are new.
    #[test]
    fn refining_keeps_just_the_branches_that_can_run(seed: u64) {
        let text = random_machine(seed);
        let system = system(&text);
        let Some(graph) = Graph::of(&system) else { return Ok(()) };
        let after = |starts: Vec<_>, event: usize| {
            let (mut seen, mut pending) = (BTreeSet::new(), starts);
            while let Some(state) = pending.pop() {
                if seen.insert(Vec::clone(&state)) {
                    pending.extend(graph.states[&state].1[2..].concat());
                }
            }
            seen.iter().flat_map(|state| graph.states[state].1[event].clone()).collect::<Vec<_>>()
        };
        let branches = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter();
        let expected = branches.filter(|it| !after(after(graph.initial.clone(), it[0]), it[1]).is_empty());
        let expected: BTreeSet<_> = expected.map(Vec::from).collect();

        let (roles, refinements) = (vec![Role::Internal; 4], vec![vec![0, 1]]);
        let job = Refine { stage: stage(&system), roles, refinements, new_steps: vec![2, 3], paths: vec![vec![0, 0]] };
        let paths = &job.run(&mut budget())[0].paths;
        prop_assert!(paths.iter().all(|path| graph.run_length(path) == path.len()), "{}", text);
        let found = paths.iter().map(|path| path.iter().copied().filter(|&step| step < 2).collect());
        prop_assert_eq!(found.collect::<BTreeSet<Vec<_>>>(), expected, "{}", text);
    }
}
