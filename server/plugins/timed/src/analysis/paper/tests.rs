use std::collections::BTreeSet;

use proptest::prelude::*;
use tacit_engine::jobs::Budget;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::twins::models;
use crate::analysis::verdict::{Verdict, decide};
use crate::model::{Label, MachineBuilder, User, UserMove};

fn behaviours(machine: &Machine, user: Option<&User>) -> Behaviours {
    Behaviours::of_user(machine, user, 0, &mut Budget::new(u64::MAX)).unwrap()
}

/// Example 5 of "From data mining to user models in evolutionary databases".
#[test]
fn a_session_has_the_chance_of_its_inputs_and_then_of_stopping() {
    let mut builder = MachineBuilder::default();
    let (state, output) = (builder.states.add("s"), builder.outputs.add("y"));
    let [a, b] = ["a", "b"].map(|name| builder.inputs.add(name));
    [a, b]
        .into_iter()
        .for_each(|input| builder.add(state, Label { input, output, time: None }, state, ()));
    let machine = builder.finish(state).0;
    let line = |input: &str, chance, to| UserMove { input: input.into(), output: None, chance, to };
    let first = User { initial: 0, moves: vec![vec![line("a", 0.7, 0)]] };
    let moves = vec![
        vec![line("a", 0.5, 1), line("b", 0.4, 0)],
        vec![line("a", 0.5, 1), line("b", 0.4, 0)],
    ];
    let second = User { initial: 0, moves };

    for (user, inputs, expected) in [
        (&first, &[a][..], 0.21),
        (&first, &[a, a], 0.147),
        (&first, &[a, b], 0.0),
        (&second, &[a, b], 0.02),
    ] {
        let mut behaviours = behaviours(&machine, Some(user));
        behaviours.choose(inputs[..inputs.len() - 1].iter().copied());
        let shorter = behaviours.frequency();
        behaviours.choose(inputs.iter().copied());
        assert!((behaviours.frequency() - shorter - expected).abs() < 1e-12, "{inputs:?}");
    }
}

proptest! {
    #![proptest_config(property_config(40))]

    #[test]
    fn each_trace_gets_one_invariant_and_it_holds(machine in models::machine(), user in models::short_lived_user()) {
        let written = all_traces(&machine, &mut behaviours(&machine, Some(&user)), 3, usize::MAX).unwrap();
        let (mut paths, mut traces) = (Vec::from_iter(machine.reachable.ones().map(|it| (it, String::new()))), BTreeSet::new());
        for _ in 0..3 {
            for (state, trace) in std::mem::take(&mut paths) {
                for index in machine.leaving(state) {
                    let label = machine.label_of(index);
                    traces.insert(format!("{trace}{}", label.input));
                    paths.push((machine.transitions[index].to(), format!("{trace}{}{}", label.input, label.output)));
                }
            }
        }
        prop_assert_eq!(written.len(), traces.len());

        let frequent = frequent_traces(&machine, &mut behaviours(&machine, Some(&user)), 1.0, 50).unwrap();
        prop_assert!(frequent.is_sorted_by(|a, b| a.frequency <= b.frequency));
        for Written { invariant, .. } in written.iter().chain(&frequent) {
            let verdict = decide(&machine, invariant, &mut Budget::new(u64::MAX)).verdict;
            prop_assert!(matches!(verdict, Verdict::Holds(_) | Verdict::LacksTiming(..)), "{}: {:?}", invariant, verdict);
        }
    }
}
