//! Times here are a few nanoseconds, so that a twin can try every duration.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, prop_oneof};

use crate::model::*;

pub const INPUTS: [&str; 3] = ["a", "b", "ab"];
pub const OUTPUTS: [&str; 3] = ["x", "y", "xy"];

fn interval(most: u64) -> impl Strategy<Value = Interval> + Clone {
    let width = prop_oneof![4 => Just(0), 4 => 0..=most, 1 => Just(u64::MAX)];
    (0..=most, width)
        .prop_map(|(low, width)| Interval { low: Time(low), high: Time(low) + Time(width) })
}

fn bound(most: u64, weight: u32) -> impl Strategy<Value = Interval> + Clone {
    let from_zero = (0..=2 * most).prop_map(|high| Interval { high: Time(high), ..Interval::ANY });
    prop_oneof![6 => Just(Interval::ANY), 2 * weight => interval(most), weight => from_zero]
}

pub fn machine() -> impl Strategy<Value = Machine> {
    let share_timed = prop_oneof![3 => Just(0.999), 2 => Just(0.8), 1 => Just(0.001)];
    (1..=5_usize, share_timed, any::<bool>()).prop_flat_map(|(states, timed, is_exact)| {
        // Exact times leave gaps between the durations of paths, which is the hard case.
        let time = interval(5)
            .prop_map(move |time| if is_exact { Interval::exactly(time.low) } else { time });
        let transition =
            (0..states, 0..3_usize, 0..3_usize, option::weighted(timed, time), 0..states);
        vec(transition, 1..=3 * states + 1).prop_map(move |transitions| {
            let mut builder = MachineBuilder::default();
            for state in 0..states {
                builder.states.add(&format!("s{state}"));
            }
            for (input, output) in INPUTS.into_iter().zip(OUTPUTS) {
                builder.inputs.add(input);
                builder.outputs.add(output);
            }
            for &(from, input, output, time, to) in &transitions {
                builder.add(from, Label { input, output, time }, to, ());
            }
            builder.finish(transitions[0].0).0
        })
    })
}

fn pattern(names: [&'static str; 3]) -> impl Strategy<Value = Pattern> + Clone {
    prop_oneof![
        2 => Just(Pattern::Any),
        4 => (0..3_usize).prop_map(move |index| Pattern::Name(names[index].into())),
        1 => (0..2_usize).prop_map(move |index| Pattern::Containing(names[index].into())),
    ]
}

fn outputs() -> impl Strategy<Value = Outputs> + Clone {
    let set = (prop::bool::weighted(0.2), vec(pattern(OUTPUTS), 1..=2));
    prop_oneof![
        Just(Outputs::any()),
        set.prop_map(|(is_negated, patterns)| Outputs { is_negated, patterns })
    ]
}

pub fn step() -> impl Strategy<Value = Step> + Clone {
    (pattern(INPUTS), outputs(), bound(3, 1)).prop_map(|(input, outputs, time)| Step {
        input,
        outputs,
        time,
    })
}

pub fn invariant() -> impl Strategy<Value = Invariant> {
    let star = (option::of(vec(step(), 0..=2)), bound(12, 4));
    let element = prop_oneof![
        step().prop_map(Element::Step),
        star.prop_map(|(except, time)| Element::Star { except, time }),
    ];
    let parts = (
        prop::bool::weighted(0.4),
        vec(element, 0..=4),
        pattern(INPUTS),
        outputs(),
        bound(4, 1),
        bound(14, 3),
    );
    parts.prop_map(|(is_anchored, mut premise, input, outputs, last, total)| {
        premise.dedup_by(|a, b| matches!((a, b), (Element::Star { .. }, Element::Star { .. })));
        let mut invariant = Invariant { is_anchored, premise, input, outputs, last, total };
        for index in 0..invariant.premise.len() {
            let precedes_any = invariant.input_after(index) == Some(&Pattern::Any);
            if let (Element::Star { except, .. }, true) =
                (&mut invariant.premise[index], precedes_any)
            {
                except.get_or_insert_default();
            }
        }
        invariant
    })
}

/// A user whose moves all lead to a later state, so that sessions can be listed.
pub fn short_lived_user() -> impl Strategy<Value = User> {
    const STATES: usize = 6;
    let habit =
        (0..=3_u8, option::weighted(0.8, 1..=2_usize), option::of((0..3_usize, 1..=2_usize)));
    vec([habit.clone(), habit.clone(), habit], STATES - 1).prop_map(|states| {
        let mut moves = vec![Vec::new(); STATES];
        for (state, habits) in states.into_iter().enumerate() {
            for (input, (ninths, otherwise, listed)) in habits.into_iter().enumerate() {
                let lines = otherwise.map(|skip| (None, skip)).into_iter();
                let lines =
                    lines.chain(listed.map(|(output, skip)| (Some(OUTPUTS[output].into()), skip)));
                moves[state].extend(lines.map(|(output, skip)| UserMove {
                    input: INPUTS[input].into(),
                    output,
                    chance: f64::from(ninths) / 9.0,
                    to: (state + skip).min(STATES - 1),
                }));
            }
        }
        User { initial: 0, moves }
    })
}
