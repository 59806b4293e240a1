//! The findings that are particular to sequence charts.

use tacit_engine::Code;

pub const IMPLIED_SCENARIO: Code = Code::warning("implied-scenario");
pub const UNSUPPORTED: Code = Code::hint("unsupported");
pub const INVALID_GRAPH: Code = Code::error("invalid-graph");

pub const ALL: &[Code] = &[IMPLIED_SCENARIO, UNSUPPORTED, INVALID_GRAPH];
