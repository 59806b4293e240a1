use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::twins::coverage::by_listing;
use crate::analysis::twins::models;
use crate::analysis::twins::verdict::checks;
use crate::model::{Element, Step};

const REQUEST: Request = Request { top: 4, coverage: 1.0, seed: 0 };

/// Every invariant with a premise of at most one step, and its tightest conclusion.
fn short_invariants(machine: &Machine) -> Vec<Invariant> {
    let name = |name: &str| Pattern::Name(name.into());
    let step = |(input, output)| Step { outputs: Outputs::of([output]), ..Step::with_input(input) };
    let outputs = || machine.outputs.iter().map(name).chain([Pattern::Any]);
    let steps =
        machine.inputs.iter().flat_map(|input| outputs().map(move |output| (name(input), output)));
    let premises = steps.map(|it| vec![Element::Step(step(it))]).chain([Vec::new()]);
    let mut all = Vec::new();
    for (premise, is_anchored) in premises.flat_map(|it| [(it.clone(), false), (it, true)]) {
        for input in machine.inputs.iter().map(name) {
            let (premise, outputs, any) = (premise.clone(), Outputs::any(), Interval::ANY);
            let draft = Invariant { is_anchored, premise, input, outputs, last: any, total: any };
            all.extend(
                with_tightest_conclusion(machine, draft, &mut Budget::new(u64::MAX)).unwrap(),
            );
        }
    }
    all
}

proptest! {
    #![proptest_config(property_config(60))]

    #[test]
    fn suggestions_hold_and_gain_what_they_say(machine in models::machine(), user in models::short_lived_user()) {
        let mined = mine(&machine, Some(&user), &[], REQUEST, &mut Budget::new(u64::MAX)).unwrap();
        let coverage_of = |invariants: &[Invariant]| by_listing(&machine, &user, invariants).0;
        let best_short = short_invariants(&machine).into_iter().map(|it| coverage_of(&[it])).fold(0.0, f64::max);
        prop_assert!(mined.suggestions.first().map_or(0.0, |it| it.gain) > best_short - 0.01);

        let (mut taken, mut coverage, mut last_gain) = (Vec::new(), 0.0, 1.0);
        for Suggestion { invariant, gain, coverage: claimed } in mined.suggestions {
            let (checks, _) = checks(&machine, &invariant, Some(Interval::ANY));
            let labels = || checks.iter().map(|check| machine.label_of(check.transition));
            prop_assert!(labels().all(|label| invariant.outputs.matches(&machine.outputs[label.output])));
            prop_assert_eq!(labels().map(|label| label.durations()).reduce(Interval::hull), Some(invariant.last));

            taken.push(invariant);
            let before = std::mem::replace(&mut coverage, coverage_of(&taken));
            prop_assert!((coverage - claimed).abs() < 1e-3 && (coverage - before - gain).abs() < 1e-3);
            prop_assert!(gain <= last_gain + 1e-6);
            last_gain = gain;
        }
    }
}
