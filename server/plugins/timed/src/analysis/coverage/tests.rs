use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::twins::coverage::{by_listing, by_simulation};
use crate::analysis::twins::models;
use crate::analysis::verdict::{Verdict, decide};
use crate::model::{
    Element, Interval, Label, Machine, MachineBuilder, Outputs, Pattern, Step, Time, User, UserMove,
};

fn unlimited() -> Budget {
    Budget::new(u64::MAX)
}

/// The invariant itself if it holds, or else with the tightest conclusion that does.
fn made_to_hold(machine: &Machine, invariant: Invariant) -> Option<Invariant> {
    let open = Invariant {
        outputs: Outputs::any(),
        last: Interval::ANY,
        total: Interval::ANY,
        ..invariant.clone()
    };
    let verdict = |invariant| decide(machine, invariant, &mut unlimited()).verdict;
    match (verdict(&invariant), verdict(&open)) {
        (Verdict::Holds(_), _) => Some(invariant),
        (_, Verdict::Holds(tightest)) => {
            let outputs = Outputs::of(
                tightest.outputs.iter().map(|&id| Pattern::Name(machine.outputs[id].into())),
            );
            Some(Invariant { outputs, last: tightest.last?, ..open })
        }
        _ => None,
    }
}

fn measured(
    machine: &Machine,
    user: Option<&User>,
    accepted: &[Invariant],
    offered: &[Invariant],
) -> Profile {
    let walk = Walk::new(machine, user, &mut unlimited()).unwrap();
    profile(&walk, &Vec::from_iter(accepted), &Vec::from_iter(offered), 0, &mut unlimited())
        .unwrap()
}

proptest! {
    #![proptest_config(property_config(500))]

    #[test]
    fn the_traffic_of_transitions_adds_up_to_the_coverage(
        machine in models::machine(),
        user in models::short_lived_user(),
        invariants in vec(models::invariant(), 0..20),
    ) {
        let invariants: Vec<_> = invariants.into_iter().filter_map(|it| made_to_hold(&machine, it)).collect();
        let walk = Walk::new(&machine, Some(&user), &mut unlimited()).unwrap();
        let traffic = traffic(&walk, &Vec::from_iter(&invariants), 0, &mut unlimited()).unwrap();
        let [shares, covered] = traffic.iter().fold([0.0; 2], |sum, it| [sum[0] + it.share, sum[1] + it.covered]);
        prop_assert!((covered - by_listing(&machine, &user, &invariants).0).abs() < 1e-4);
        prop_assert!(shares == 0.0 || (shares - 1.0).abs() < 1e-9);
        prop_assert!(traffic.iter().all(|it| it.covered <= it.share + 1e-9));
    }

    #[test]
    fn coverage_and_gains_agree_with_listing_every_session(
        machine in models::machine(),
        user in models::short_lived_user(),
        invariants in vec(models::invariant(), 0..40),
    ) {
        let invariants: Vec<_> = invariants.into_iter().filter_map(|it| made_to_hold(&machine, it)).collect();
        let (accepted, offered) = invariants.split_at(invariants.len().saturating_sub(2));
        let mut profile = measured(&machine, Some(&user), accepted, offered);
        let (mut coverage, sessions) = by_listing(&machine, &user, accepted);
        prop_assert!((profile.coverage() - coverage).abs() < 1e-3, "{} {}", profile.coverage(), coverage);
        prop_assert!((profile.sessions - sessions).abs() < 1e-3, "{} {}", profile.sessions, sessions);
        for offer in 0..offered.len() {
            let (with_it, _) = by_listing(&machine, &user, &invariants[..=accepted.len() + offer]);
            prop_assert!((profile.gain(offer) - (with_it - coverage)).abs() < 1e-3);
            profile.accept(offer);
            coverage = with_it;
        }
    }
}

fn name(text: impl ToString) -> Pattern {
    Pattern::Name(text.to_string().into())
}

fn random_machine(states: usize, inputs: usize) -> Machine {
    let (mut builder, mut random) = (MachineBuilder::default(), fastrand::Rng::with_seed(3));
    for state in 0..states {
        builder.states.add(&state.to_string());
        for input in 0..inputs {
            let (input, output) = (
                builder.inputs.add(&input.to_string()),
                builder.outputs.add(&random.u8(..4).to_string()),
            );
            let time = Some(Interval::exactly(Time(random.u64(1..3))));
            builder.add(state, Label { input, output, time }, random.usize(..states), ());
        }
    }
    builder.finish(0).0
}

fn about(input: Pattern, premise: Vec<Element>) -> Invariant {
    Invariant {
        is_anchored: false,
        premise,
        input,
        outputs: Outputs::any(),
        last: Interval::ANY,
        total: Interval::ANY,
    }
}

#[test]
fn sampled_coverage_is_within_half_a_point() {
    let machine = random_machine(6, 8);
    // Each remembers another part of the past, so that sessions are too varied to follow exactly.
    let remembering = |input: u64| {
        let star = Element::Star {
            except: None,
            time: Interval { low: Time(input % 3), high: Time(6 + input) },
        };
        let premise = vec![Element::Step(Step::with_input(name((input + 3) % 8))), star];
        made_to_hold(&machine, about(name(input), premise))
    };
    let invariants: Vec<_> = (0..8).filter_map(remembering).collect();
    let coverage = measured(&machine, None, &invariants, &[]).coverage();
    assert!((coverage - by_simulation(&machine, &invariants, 6000)).abs() < 0.005, "{coverage}");
    assert_eq!(coverage, measured(&machine, None, &invariants, &[]).coverage());
}

#[test]
fn sessions_end_after_a_thousand_steps() {
    let machine = random_machine(1, 1);
    let user = User {
        initial: 0,
        moves: vec![vec![UserMove { input: "0".into(), output: None, chance: 1.0, to: 0 }]],
    };
    let first = Invariant { is_anchored: true, ..about(name(0), Vec::new()) };
    let profile = measured(&machine, Some(&user), &[first], &[]);
    assert!((profile.coverage() - 0.001).abs() < 1e-12 && profile.sessions == 0.0);
}

#[test]
fn an_empty_session_counts_as_checked() {
    let profile = measured(&random_machine(2, 2), None, &[], &[]);
    assert!(profile.coverage() == 0.0 && (profile.sessions - 0.05).abs() < 1e-9);
}
