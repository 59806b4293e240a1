//! The findings that are particular to rules files.

use tacit_engine::Code;

pub const RULE_STALE: Code = Code::warning("rule-stale");
pub const MISSING_CUT: Code = Code::error("missing-cut");
pub const MISSING_OBSERVATIONS: Code = Code::warning("missing-observations");
pub const INVALID_RULES: Code = Code::error("invalid-rules");

pub const ALL: &[Code] = &[RULE_STALE, MISSING_CUT, MISSING_OBSERVATIONS, INVALID_RULES];
