use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::excerpt::Collector;
use crate::analysis::observer::{Observed, Observer, Scene, Vocabulary};
use crate::analysis::simulation::Simulator;
use crate::model::{Label, Machine, MachineBuilder, User, UserBlock, UserMove};

const INPUTS: [&str; 3] = ["a", "b", "c"];

/// For each state and input, a chance in tenths and a target.
type Table = Vec<[(u8, usize); 3]>;

fn user(table: &Table) -> User {
    let line = |(input, &(tenths, to)): (&str, &(u8, usize))| UserMove {
        input: input.into(),
        output: None,
        chance: f64::from(tenths) / 10.0,
        to,
    };
    User {
        initial: 0,
        moves: table.iter().map(|row| INPUTS.into_iter().zip(row).map(line).collect()).collect(),
    }
}

fn machine(table: &Table) -> Machine {
    let mut builder = MachineBuilder::default();
    let output = builder.outputs.add("ok");
    for (state, row) in table.iter().enumerate() {
        builder.states.add(&state.to_string());
        for (input, &(_, to)) in INPUTS.into_iter().zip(row) {
            let input = builder.inputs.add(input);
            builder.add(state, Label { input, output, time: None }, to, ());
        }
    }
    builder.finish(0).0
}

fn observe<O: Observer>(
    mut observer: O,
    table: &Table,
    sessions: usize,
    seed: u64,
) -> (O, Vocabulary) {
    let (machine, mut random) = (machine(table), fastrand::Rng::with_seed(seed));
    let simulator = Simulator::new(&machine, Some(&user(table)));
    let vocabulary = simulator.vocabulary();
    let scene = Scene { vocabulary: &vocabulary, key: b"" };
    for _ in 0..sessions {
        let mut session = observer.begin(false);
        simulator.session(None, &mut random, |step| {
            observer.step(&mut session, &step.observed(), scene)
        });
        observer.end(session, scene);
    }
    (observer, vocabulary)
}

/// The chance of each input after some others.
fn chances_after(user: &User, inputs: &[&str]) -> [f64; 3] {
    let line =
        |state: usize, input: &str| user.moves[state].iter().find(|line| *line.input == *input);
    let state = inputs.iter().try_fold(user.initial, |state, input| Some(line(state, input)?.to));
    INPUTS.map(|input| state.and_then(|state| line(state, input)).map_or(0.0, |line| line.chance))
}

fn assert_close(found: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

fn learnt_on_machine(table: &Table, sessions: usize, seed: u64) -> UserBlock {
    observe(Tracker::new(None, Some(&machine(table))), table, sessions, seed).0.finish().learnt()
}

proptest! {
    #![proptest_config(property_config(12))]

    /// `a` leads round all the states, so that each is seen often.
    #[test]
    fn a_learnt_model_has_the_chances_that_made_the_sessions(rows in vec([(0..=2_u8, 0..3_usize), (0..=2_u8, 0..3_usize)], 3), seed: u64) {
        let table: Table = rows.iter().enumerate().map(|(state, [b, c])| [(5, (state + 1) % 3), *b, *c]).collect();
        let learnt = learnt_on_machine(&table, 40_000, seed);
        prop_assert_eq!(learnt.weight, Some(40_000));
        for inputs in [&[][..], &["a"], &["a", "a"]] {
            assert_close(chances_after(&learnt.model, inputs), chances_after(&user(&table), inputs), 0.025);
        }
        let evidence = observe(Tracker::new(Some(&learnt), None), &table, 2000, !seed).0.finish();
        prop_assert!(!Distance::from_model(&learnt, &evidence).is_stale());
    }
}

#[test]
fn merging_finds_states_that_the_last_input_does_not_tell() {
    let table = vec![[(10, 1), (0, 0), (0, 0)], [(6, 2), (3, 1), (0, 0)], [(1, 1), (2, 2), (5, 1)]];
    let (collector, vocabulary) = observe(Collector::new(MAX_MERGED_STEPS, 0), &table, 20_000, 1);
    let learnt = merge_states(&collector.finish(vocabulary), true).learnt();
    assert_eq!(learnt.states.len(), 3);
    for inputs in
        [&[][..], &["a"], &["a", "a"], &["a", "a", "b"], &["a", "a", "a"], &["a", "b", "a", "c"]]
    {
        assert_close(
            chances_after(&learnt.model, inputs),
            chances_after(&user(&table), inputs),
            0.01,
        );
    }
}

#[test]
fn merging_learns_from_one_long_session() {
    let table = vec![[(10, 1), (0, 0), (0, 0)], [(0, 0), (7, 1), (3, 0)]];
    let (collector, vocabulary) = observe(Collector::new(MAX_MERGED_STEPS, 0), &table, 1, 1);
    let learnt = merge_states(&collector.finish(vocabulary), true).learnt();
    assert_close(chances_after(&learnt.model, &["a", "b"]), [0.0, 0.7, 0.3], 0.06);
    assert_close(chances_after(&learnt.model, &["a", "c"]), [1.0, 0.0, 0.0], 0.06);
}

#[test]
fn a_long_log_is_sampled_in_whole_sessions() {
    let table = vec![[(10, 1), (0, 0), (0, 0)], [(0, 0), (10, 2), (0, 0)], [(0, 0); 3]];
    let (collector, vocabulary) = observe(Collector::new(1000, 0), &table, 10_000, 1);
    let excerpt = collector.finish(vocabulary);
    assert!((450..=1000).contains(&excerpt.steps.len()));
    assert!(
        excerpt.sessions.iter().all(|it| excerpt
            .steps_of(it)
            .iter()
            .map(|step| step.input)
            .eq([0, 1]))
    );
}

#[test]
fn old_evidence_evaporates() {
    let [old, new] = [[(10, 1), (0, 1), (0, 1)], [(0, 1), (10, 1), (0, 1)]]
        .map(|first| vec![first, [(0, 0); 3]]);
    let block = learnt_on_machine(&old, 100, 1);
    let evidence =
        observe(Tracker::new(Some(&block), Some(&machine(&new))), &new, 300, 2).0.finish();
    assert_eq!(chances_after(&evidence.adapted(100.0).model, &[]), [0.25, 0.75, 0.0]);
    assert_eq!(chances_after(&evidence.adapted(0.1).model, &[]), [0.0, 1.0, 0.0]);
    let distance = Distance::from_model(&block, &evidence);
    assert!(distance.is_stale() && distance.mean == 0.5);
}

/// Each user has so many sessions.
fn census(users: &[usize]) -> Census {
    let (mut census, scene) =
        (Census::of_everyone(), Scene { vocabulary: &Vocabulary::default(), key: b"" });
    for (user, &sessions) in (0..).zip(users) {
        for _ in 0..sessions {
            let mut visit = census.begin(false);
            census.step(&mut visit, &Observed { user: Some(user), ..Observed::default() }, scene);
            census.end(visit, scene);
        }
    }
    census
}

/// Definitions 5 and 6 of "From data mining to user models in evolutionary databases".
#[test]
fn correlation_compares_head_counts_under_the_old_cut_offs() {
    let old = census(&[9, 4, 3, 1, 1, 1, 1]);
    assert_eq!(old.compare(&old).correlation(), 0.0);
    let pyramids = old.compare(&census(&[9, 9, 10, 12, 20, 9, 8, 2]));
    assert_eq!(pyramids, Pyramids { old: [1, 2, 4], new: [6, 1, 1] });
    assert_eq!(pyramids.correlation(), (25.0 + 1.0 + 9.0) / (49.0 + 64.0));
    assert!(pyramids.conforms(0.69) && !pyramids.conforms(DEFAULT_CONFIDENCE));
}
