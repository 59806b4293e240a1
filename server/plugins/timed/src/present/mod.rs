//! Results in words, at their places in the text.

mod declarations;
mod fixes;
mod machines;
mod naming;
mod new_spec;
mod suggestions;
mod verdicts;
mod witness;

use tacit_engine::{Db, File, Report, codes};

pub use fixes::tighten;
pub use machines::check_dot;
pub use naming::Namer;
pub use new_spec::{create_spec, new_spec};
pub use suggestions::{appending, insertions, lenses, percent, user_in_words};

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
