//! Merges the rows that start and complete a step. Steps keep the order in which they began.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::analysis::observer::Observed;
use crate::model::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Whole,
    Start,
    Complete,
    Abort,
}

const WORDS: [(Option<Phase>, &[&str]); 5] = [
    (
        Some(Phase::Complete),
        &["complete", "completed", "end", "ended", "finish", "finished", "stop"],
    ),
    (Some(Phase::Start), &["start", "started", "begin"]),
    (Some(Phase::Whole), &["unknown"]),
    (Some(Phase::Abort), &["ate_abort", "pi_abort", "abort", "aborted"]),
    (
        None,
        &[
            "schedule",
            "assign",
            "reassign",
            "suspend",
            "resume",
            "withdraw",
            "autoskip",
            "manualskip",
        ],
    ),
];

impl Phase {
    pub(super) const ALL: [Self; 4] = [Self::Whole, Self::Start, Self::Complete, Self::Abort];

    /// `None` for a stage that neither starts nor ends a step.
    #[inline]
    pub(super) fn of(cell: &[u8]) -> Result<Option<Self>, &'static str> {
        if cell.is_empty() {
            return Ok(Some(Self::Whole));
        }
        let is_it =
            |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell));
        let known = WORDS.iter().find(|(_, words)| is_it(words));
        known.map(|(phase, _)| *phase).ok_or("is neither `start` nor `complete`")
    }
}

/// The steps of one session that wait, for their own end or behind one that does.
#[derive(Default)]
pub(super) struct Underway {
    /// Each with the row that it has had, or as [`Phase::Whole`] if it needs no other.
    steps: VecDeque<(Observed, Phase)>,
    /// How many steps have left.
    passed: usize,
    /// For each input, the steps that have had only this row, the earliest first.
    halves: FxHashMap<(u32, bool), VecDeque<usize>>,
    started: usize,
}

impl Underway {
    /// Whether a step has started and not ended.
    pub(super) fn is_busy(&self) -> bool {
        self.started > 0
    }

    pub(super) fn add(&mut self, row: Observed, phase: Phase) {
        let is_start = phase == Phase::Start;
        let partner = if phase == Phase::Whole { None } else { self.partner(&row, is_start) };
        match partner {
            Some(index) => {
                let (step, state) = &mut self.steps[index];
                let (start, end) = if is_start { (row, *step) } else { (*step, row) };
                let elapsed =
                    start.time.zip(end.time).map(|(start, end)| Time(end.abs_diff(start)));
                // A zero on a start only says that no time has passed yet.
                let stated = end.duration.or(start.duration.filter(|it| it.0 > 0));
                let duration = stated.or(elapsed).filter(|_| phase != Phase::Abort);
                (*step, *state) =
                    (Observed { output: end.output, duration, ..start }, Phase::Whole);
                self.started -= usize::from(!is_start);
            }
            None if phase == Phase::Abort => {}
            None => {
                if is_start || phase == Phase::Complete && row.time.is_some() {
                    let halves = self.halves.entry((row.input, is_start)).or_default();
                    halves.push_back(self.passed + self.steps.len());
                }
                self.started += usize::from(is_start);
                self.steps.push_back((row, phase));
            }
        }
    }

    /// A start may also follow its own end, if both have the same time.
    fn partner(&mut self, row: &Observed, is_start: bool) -> Option<usize> {
        let halves = self.halves.get_mut(&(row.input, !is_start))?;
        std::iter::from_fn(|| halves.pop_front())
            .filter_map(|number| number.checked_sub(self.passed))
            .find(|&index| !is_start || self.steps[index].0.time == row.time)
    }

    /// The next step that can change no more, after a row with this time. With no row, any step.
    pub(super) fn next(&mut self, after: Option<&Observed>) -> Option<Observed> {
        let &(mut step, phase) = self.steps.front()?;
        match (phase, after) {
            (Phase::Start, Some(_)) => return None,
            (Phase::Complete, Some(row)) if row.time.is_some() && row.time == step.time => {
                return None;
            }
            (Phase::Start, None) => (step.output, step.duration) = (None, None),
            (Phase::Complete, _) => {
                let halves = self.halves.get_mut(&(step.input, false));
                halves.and_then(|halves| halves.pop_front_if(|number| *number == self.passed));
            }
            _ => {}
        }
        self.steps.pop_front();
        self.passed += 1;
        Some(step)
    }
}
