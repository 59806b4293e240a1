//! The findings that are particular to sequence charts.

use tacit_engine::Code;

use crate::analysis::Check;

pub const IMPLIED_SCENARIO: Code = Code::warning("implied-scenario");
pub const IMPLIED_ENDING: Code = Code::hint("implied-ending");
pub const FORBIDDEN_SCENARIO: Code = Code::error("forbidden-scenario");
pub const UNMATCHED_MESSAGE: Code = Code::warning("unmatched-message");
pub const UNSUPPORTED: Code = Code::hint("unsupported");
pub const INVALID_GRAPH: Code = Code::error("invalid-graph");

pub const fn of(check: Check) -> Code {
    match check {
        Check::Unreachable => Code::warning("unreachable-chart"),
        Check::Deadlock => Code::warning("chart-deadlock"),
        Check::Livelock => Code::warning("chart-livelock"),
        Check::CausalCycle => Code::error("causal-cycle"),
        Check::Overtaking => Code::warning("overtaking"),
        Check::Crossing => Code::warning("crossing-messages"),
        Check::NonLocalChoice => Code::warning("non-local-choice"),
        Check::UnboundedChannel => Code::warning("unbounded-channel"),
        Check::Race => Code::warning("race"),
    }
}

pub const ALL: &[Code] = &[
    IMPLIED_SCENARIO,
    IMPLIED_ENDING,
    FORBIDDEN_SCENARIO,
    UNMATCHED_MESSAGE,
    UNSUPPORTED,
    INVALID_GRAPH,
    of(Check::Unreachable),
    of(Check::Deadlock),
    of(Check::Livelock),
    of(Check::CausalCycle),
    of(Check::Overtaking),
    of(Check::Crossing),
    of(Check::NonLocalChoice),
    of(Check::UnboundedChannel),
    of(Check::Race),
];
