//! A machine shaded by how much users take each transition, and how tightly it is checked.

use tacit_engine::picture::graph::MAX_NODES;
use tacit_engine::picture::{Drawing, Easel, Mark};
use tacit_engine::{Db, File};

use super::machine::{Look, NEIGHBOURHOOD, Portrait};
use crate::analysis::coverage::Traffic;
use crate::present::{percent, user_in_words};
use crate::queries::{MachineSource, MiningError, Scope, Target};

/// How near to all or nothing still counts as that: the precision of coverage itself.
const TOLERANCE: f64 = 0.005;

const LEGEND: [(Mark, &str); 4] = [
    (Mark::Full, "covered"),
    (Mark::Partial, "partly covered"),
    (Mark::Empty, "not covered"),
    (Mark::Faint, "rarely or never taken"),
];

/// `machine` is its index in the file's scope.
pub(super) fn draw(
    db: &dyn Db,
    file: File,
    machine: usize,
    easel: &mut Easel<'_>,
) -> Option<Drawing> {
    let scope = Scope::of(db, file);
    let source = scope.machines[machine].source?;
    let reason = match Target::with_logs(db, &scope, machine, easel.jobs) {
        Ok(target) => match target.traffic(db, easel.jobs)? {
            Ok(traffic) => return Some(shaded(source, &target, traffic, easel)),
            Err(_) => "Coverage is undecided: raise the “mining” budget in tacit.toml.",
        },
        Err(MiningError::Pending) => return None,
        Err(MiningError::Broken) => {
            "Coverage is unknown while the machine or its user has an error."
        }
    };
    let drawing = Portrait::around_focus(source, easel).draw(easel, |_| Look::default());
    Some(Drawing { captions: vec![reason.to_owned()], ..drawing })
}

fn shaded(
    source: MachineSource<'_>,
    target: &Target,
    traffic: &[Traffic],
    easel: &mut Easel<'_>,
) -> Drawing {
    let (machine, mut portrait) = (&*source.text.model, Portrait::around_focus(source, easel));
    if machine.states.count() > MAX_NODES {
        let share = |state| traffic[machine.leaving(state)].iter().map(|it| it.share).sum::<f64>();
        let mut states: Vec<_> = (0..machine.states.count()).map(|it| (share(it), it)).collect();
        states
            .select_nth_unstable_by(NEIGHBOURHOOD, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let busiest = states[..NEIGHBOURHOOD].iter().map(|(_, state)| *state);
        portrait.states = [machine.initial].into_iter().chain(busiest).collect();
        portrait.states.truncate(NEIGHBOURHOOD);
    }
    let look = |transition: usize| {
        let own = traffic[transition];
        let mark = match own.covered / own.share {
            _ if own.share == 0.0 => Mark::Faint,
            covered if covered >= 1.0 - TOLERANCE => Mark::Full,
            covered if covered <= TOLERANCE => Mark::Empty,
            _ => Mark::Partial,
        };
        Look { mark, badge: None, traffic: Some(own) }
    };
    let mut drawing = portrait.draw(easel, look);
    let coverage = percent(traffic.iter().fold(0.0, |sum, it| sum + it.covered).min(1.0));
    drawing.captions = vec![format!(
        "The invariants cover {coverage} of the steps of {}. Each transition has its share of those steps.",
        user_in_words(target)
    )];
    drawing.legend = LEGEND.map(|(mark, meaning)| (mark, meaning.to_owned())).into();
    drawing
}
