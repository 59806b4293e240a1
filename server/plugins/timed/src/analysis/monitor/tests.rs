use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::Shared;
use tacit_engine::jobs::Budget;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::observer::{Place, Vocabulary};
use crate::analysis::simulation::Simulator;
use crate::analysis::twins::models::{self, INPUTS, OUTPUTS};
use crate::analysis::twins::monitor::{Row, can_make, checks, outcomes};
use crate::analysis::verdict::{Verdict, decide};
use crate::model::{Deadline, Share};

fn sessions(length: usize) -> impl Strategy<Value = Vec<Vec<Row>>> {
    let session = vec((0..3_usize, 0..3_usize, 0..5_u64, 0..4_u64), 0..length).prop_map(|rows| {
        let row = |time: &mut u64, (input, output, duration, gap): (usize, usize, u64, u64)| {
            *time += gap;
            Some(Row { input: INPUTS[input], output: OUTPUTS[output], duration, time: *time })
        };
        rows.into_iter().scan(0, row).collect()
    });
    vec(session, 1..4)
}

/// The sessions take turns. `blur` may hide what a step did.
fn watch(
    rules: &[Rule],
    machine: Option<&Machine>,
    sessions: &[Vec<Row>],
    mut blur: impl FnMut(Observed) -> Observed,
) -> Findings {
    let (mut monitor, mut vocabulary) = (Monitor::new(rules, machine), Vocabulary::default());
    // Their records are used again.
    for session in sessions.iter().filter(|_| machine.is_none()) {
        let mut watch = monitor.begin(false);
        for row in session.iter().rev() {
            let input = vocabulary.inputs.add(row.input) as u32;
            let step =
                Observed { input, duration: Some(Time(row.duration)), ..Observed::default() };
            monitor.step(&mut watch, &step, Scene { vocabulary: &vocabulary, key: b"" });
        }
        monitor.premises.end(watch.matches);
    }
    monitor.findings.tallies.fill(Tally::default());
    let mut watches: Vec<_> = sessions.iter().map(|_| Some(monitor.begin(false))).collect();
    for at in 0..=sessions.iter().map(Vec::len).max().unwrap() {
        for (session, watch) in sessions.iter().zip(&mut watches) {
            let Some(row) = session.get(at) else {
                watch
                    .take()
                    .into_iter()
                    .for_each(|it| monitor.end(it, Scene { vocabulary: &vocabulary, key: b"" }));
                continue;
            };
            let step = blur(Observed {
                input: vocabulary.inputs.add(row.input) as u32,
                output: Some(vocabulary.outputs.add(row.output) as u32),
                duration: Some(Time(row.duration)),
                time: Some(row.time as Moment),
                place: Place { file: 0, line: at as u64 },
                ..Observed::default()
            });
            monitor.step(
                watch.as_mut().unwrap(),
                &step,
                Scene { vocabulary: &vocabulary, key: b"" },
            );
        }
    }
    monitor.end_log(sessions.iter().flatten().map(|row| row.time as Moment).max());
    monitor.findings
}

fn counts(invariant: &Invariant, sessions: &[Vec<Row>]) -> (u64, u64) {
    let all: Vec<_> = sessions.iter().flat_map(|session| checks(invariant, session)).collect();
    (all.len() as u64, all.iter().filter(|is_violated| **is_violated).count() as u64)
}

proptest! {
    #![proptest_config(property_config(600))]

    /// With so many invariants, premises straddle the words of bits.
    #[test]
    fn invariants_agree_with_the_twin(invariants in vec(models::invariant(), 1..60), sessions in sessions(16)) {
        let rules: Vec<_> = invariants.iter().cloned().map(Rule::exact).collect();
        for (invariant, tally) in invariants.iter().zip(watch(&rules, None, &sessions, |step| step).tallies) {
            prop_assert_eq!((tally.checked, tally.violated), counts(invariant, &sessions), "{}", invariant);
        }
    }

    #[test]
    fn what_a_log_leaves_out_raises_no_false_alarm(invariants in vec(models::invariant(), 1..20), sessions in sessions(12), seed: u64) {
        let (rules, mut random) = (Vec::from_iter(invariants.iter().cloned().map(Rule::exact)), fastrand::Rng::with_seed(seed));
        let blur = |step: Observed| Observed {
            output: step.output.filter(|_| random.u8(..6) > 0),
            duration: step.duration.filter(|_| random.u8(..6) > 0),
            ..step
        };
        for (invariant, tally) in invariants.iter().zip(watch(&rules, None, &sessions, blur).tallies) {
            let (checked, violated) = counts(invariant, &sessions);
            prop_assert!(tally.violated <= violated && tally.checked + tally.unjudged <= checked, "{}", invariant);
        }
    }

    #[test]
    fn deadlines_agree_with_the_twin(trigger in models::step(), response in models::step(), within in 0..30_u64, sessions in sessions(300)) {
        let deadline = Deadline { trigger, response, within: Time(within) };
        let rules = [Rule { claim: Claim::Deadline(Shared::new(deadline.clone())), share: Share::ALL }];
        let Tally { checked, violated, late, pending, .. } = watch(&rules, None, &sessions, |step| step).tallies.remove(0);
        prop_assert_eq!([checked - violated, late, violated - late, pending], outcomes(&deadline, &sessions));
    }

    #[test]
    fn conformance_agrees_with_the_twin(machine in models::machine(), seed: u64) {
        let (simulator, mut random, mut session) = (Simulator::new(&machine, None), fastrand::Rng::with_seed(seed), Vec::new());
        simulator.session(None, &mut random, |step| {
            session.push(Row { input: INPUTS[step.input], output: OUTPUTS[step.output], duration: step.duration.0, time: 0 });
        });
        session.truncate(7);
        let at = random.usize(..session.len());
        (session[at].output, session[at].duration) = (OUTPUTS[random.usize(..3)], random.u64(..8));
        let first_impossible = (0..session.len()).find(|&at| !can_make(&machine, machine.initial, &session[..=at]));
        let findings = watch(&[], Some(&machine), &[session], |step| step);
        prop_assert_eq!(findings.departures.first().map(|it| it.place.line as usize), first_impossible);
    }

    #[test]
    fn a_run_of_a_machine_breaks_nothing_that_holds_on_it(machine in models::machine(), invariants in vec(models::invariant(), 30), seed: u64) {
        let holds = |it: &Invariant| matches!(decide(&machine, it, &mut Budget::new(1 << 24)).verdict, Verdict::Holds(_) | Verdict::Vacuous(_));
        let rules: Vec<_> = invariants.into_iter().filter(holds).map(Rule::exact).collect();
        let (simulator, mut random) = (Simulator::new(&machine, None), fastrand::Rng::with_seed(seed));
        let (mut monitor, vocabulary) = (Monitor::new(&rules, Some(&machine)), simulator.vocabulary());
        for _ in 0..30 {
            let mut watch = monitor.begin(false);
            simulator.session(None, &mut random, |step| monitor.step(&mut watch, &step.observed(), Scene { vocabulary: &vocabulary, key: b"" }));
        }
        prop_assert_eq!(monitor.findings.nonconforming, 0);
        prop_assert!(monitor.findings.tallies.iter().all(|tally| tally.violated == 0));
    }
}
