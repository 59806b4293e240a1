//! The findings that are particular to timed specs.

use tacit_engine::Code;

pub const INVARIANT_VIOLATED: Code = Code::error("invariant-violated");
pub const INVARIANT_VACUOUS: Code = Code::warning("invariant-vacuous");
pub const NO_TIMING_DATA: Code = Code::hint("no-timing-data");
pub const NOTHING_TO_CHECK: Code = Code::hint("nothing-to-check");
pub const UNMATCHED_PATTERN: Code = Code::warning("unmatched-pattern");
pub const MISPLACED_STAR: Code = Code::error("misplaced-star");
pub const INVALID_TIME: Code = Code::error("invalid-time");
pub const INVALID_CHANCE: Code = Code::error("invalid-chance");
pub const AMBIGUOUS_MACHINE: Code = Code::error("ambiguous-machine");
pub const AMBIGUOUS_USER: Code = Code::error("ambiguous-user");
pub const INVALID_INITIAL_STATE: Code = Code::error("invalid-initial-state");
pub const INVALID_LABEL: Code = Code::error("invalid-label");
pub const UNREACHABLE_STATE: Code = Code::warning("unreachable-state");
pub const INCOMPLETE_MACHINE: Code = Code::hint("incomplete-machine");
pub const NONDETERMINISTIC_MACHINE: Code = Code::hint("nondeterministic-machine");
pub const LOG_VIOLATION: Code = Code::error("log-violation");
pub const NONCONFORMING_LOG: Code = Code::error("nonconforming-log");
pub const UNCHECKED_ON_LOGS: Code = Code::warning("unchecked-on-logs");
pub const DOUBTFUL_LOG: Code = Code::warning("doubtful-log");
pub const MISSING_LOG: Code = Code::warning("missing-log");
pub const USER_MODEL_STALE: Code = Code::warning("user-model-stale");

pub const ALL: &[Code] = &[
    INVARIANT_VIOLATED,
    INVARIANT_VACUOUS,
    NO_TIMING_DATA,
    NOTHING_TO_CHECK,
    UNMATCHED_PATTERN,
    MISPLACED_STAR,
    INVALID_TIME,
    INVALID_CHANCE,
    AMBIGUOUS_MACHINE,
    AMBIGUOUS_USER,
    INVALID_INITIAL_STATE,
    INVALID_LABEL,
    UNREACHABLE_STATE,
    INCOMPLETE_MACHINE,
    NONDETERMINISTIC_MACHINE,
    LOG_VIOLATION,
    NONCONFORMING_LOG,
    UNCHECKED_ON_LOGS,
    DOUBTFUL_LOG,
    MISSING_LOG,
    USER_MODEL_STALE,
];
