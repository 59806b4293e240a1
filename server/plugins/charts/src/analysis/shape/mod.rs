//! Checks of how charts are drawn and wired up. Unlike those of [`super::traces`], all are decidable.

mod boundedness;
mod choices;
mod flow;
mod graph;
mod order;
mod race;

use tacit_engine::jobs::Budget;

use self::flow::Flow;
use crate::model::{Site, Step, System};

/// From the cheapest to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    Unreachable,
    Deadlock,
    Livelock,
    CausalCycle,
    Overtaking,
    Crossing,
    NonLocalChoice,
    UnboundedChannel,
    Race,
}

impl Check {
    pub const ALL: [Self; 9] = [
        Self::Unreachable,
        Self::Deadlock,
        Self::Livelock,
        Self::CausalCycle,
        Self::Overtaking,
        Self::Crossing,
        Self::NonLocalChoice,
        Self::UnboundedChannel,
        Self::Race,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    Unreachable(usize),
    /// The charts from the start to the one that nothing follows.
    Deadlock(Vec<usize>),
    /// The charts of one round.
    Livelock(Vec<usize>),
    /// Each waits for the one before it, and the first for the last.
    CausalCycle(Vec<Step>),
    /// The first is received before the second, but not sent before it.
    Overtaking([Site; 2]),
    /// Each starts a branch of one choice.
    Crossing([Site; 2]),
    /// Two participants start a branch each with these, or nobody starts the other branch.
    NonLocalChoice(Site, Option<Site>),
    /// The messages of one round, from the one that can pile up.
    UnboundedChannel(Vec<Site>),
    /// The message can arrive before the step that is drawn right before it.
    Race(Site, Step),
}

impl Flaw {
    pub fn check(&self) -> Check {
        match self {
            Self::Unreachable(_) => Check::Unreachable,
            Self::Deadlock(_) => Check::Deadlock,
            Self::Livelock(_) => Check::Livelock,
            Self::CausalCycle(_) => Check::CausalCycle,
            Self::Overtaking(_) => Check::Overtaking,
            Self::Crossing(_) => Check::Crossing,
            Self::NonLocalChoice(..) => Check::NonLocalChoice,
            Self::UnboundedChannel(_) => Check::UnboundedChannel,
            Self::Race(..) => Check::Race,
        }
    }
}

#[derive(Debug, Default)]
pub struct Flaws {
    pub found: Vec<Flaw>,
    /// The checks that ran out of budget, and so may have missed some.
    pub unfinished: Vec<Check>,
}

/// The system must be within the limit on participants.
pub fn flaws(system: &System, checks: &[Check], budget: &mut Budget) -> Flaws {
    let (flow, mut flaws) = (Flow::new(system), Flaws::default());
    for (index, &check) in checks.iter().enumerate() {
        let out = &mut flaws.found;
        let share = if index + 1 == checks.len() { 1 } else { 2 };
        let outcome = budget.with_share(share, |budget| match check {
            Check::Unreachable | Check::Deadlock | Check::Livelock => {
                out.extend(graph::flaws(system, check));
                Ok(())
            }
            Check::CausalCycle => {
                out.extend(order::causal_cycles(system));
                Ok(())
            }
            Check::Overtaking => order::overtaking(system, out, budget),
            Check::Crossing => choices::crossing(&flow, out, budget),
            Check::NonLocalChoice => choices::non_local(&flow, out, budget),
            Check::UnboundedChannel => boundedness::unbounded_channels(&flow, out, budget),
            Check::Race => race::races(&flow, out, budget),
        });
        flaws.unfinished.extend(outcome.err().map(|_| check));
    }
    flaws
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin;
