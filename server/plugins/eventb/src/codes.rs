//! The findings that are particular to Event-B.

use tacit_engine::Code;

pub const INVARIANT_VIOLATED: Code = Code::error("invariant-violated");
pub const THEOREM_VIOLATED: Code = Code::warning("theorem-violated");
pub const DEADLOCK: Code = Code::warning("deadlock");
pub const ILL_DEFINED: Code = Code::error("ill-defined");
pub const DEAD_EVENT: Code = Code::warning("dead-event");
pub const CANNOT_EVALUATE: Code = Code::error("cannot-evaluate");
pub const AXIOMS_UNSATISFIED: Code = Code::warning("axioms-unsatisfied");
pub const INVALID_MODEL: Code = Code::error("invalid-model");
pub const INCOMPLETE_MODEL: Code = Code::warning("incomplete-model");
pub const PROB_EXPORT: Code = Code::warning("prob-export");
pub const SCENARIO_INFEASIBLE: Code = Code::error("scenario-infeasible");
pub const IO_UNIT: Code = Code::error("io-unit");
pub const INVALID_SCENARIO: Code = Code::error("invalid-scenario");

pub const ALL: &[Code] = &[
    INVARIANT_VIOLATED,
    THEOREM_VIOLATED,
    DEADLOCK,
    ILL_DEFINED,
    DEAD_EVENT,
    CANNOT_EVALUATE,
    AXIOMS_UNSATISFIED,
    INVALID_MODEL,
    INCOMPLETE_MODEL,
    PROB_EXPORT,
    SCENARIO_INFEASIBLE,
    IO_UNIT,
    INVALID_SCENARIO,
];
