//! Results in words, at their places in the text.

mod blocks;
mod declarations;
mod fixes;
mod logs;
mod machines;
mod naming;
mod new_spec;
mod pictures;
mod suggestions;
mod verdicts;
mod witness;

use tacit_engine::{Db, File, Report, codes};

pub use blocks::{log_text, machine_text, rewriting_user, transition_text, user_text};
pub use fixes::tighten;
pub use logs::{anchor, check_logs, log_counts, log_lenses, log_suggestions, words};
pub use machines::check_dot;
pub use naming::Namer;
pub use new_spec::{block_name, create_spec, new_spec, portable};
pub use pictures::pictures;
pub use suggestions::{appending, lenses, percent, suggestions, user_in_words};

use crate::queries::Scope;

pub fn check_spec(db: &dyn Db, file: File, report: &mut Report) {
    let scope = Scope::of(db, file);
    let diagnostics = &mut report.diagnostics;
    diagnostics.extend(codes::invalid_encoding(db, file));
    diagnostics.extend(scope.spec().problems.iter().map(|problem| problem.diagnostic(file, 0)));
    declarations::check(db, &scope, diagnostics);
    machines::check_declared(db, &scope, diagnostics);
    verdicts::check(db, &scope, report);
}

#[cfg(test)]
mod tests;
