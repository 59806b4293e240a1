//! Edits that fit an invariant's conclusion to what its machine does.

use tacit_engine::jobs::Jobs;
use tacit_engine::names::spell;
use tacit_engine::{Action, Db, File, Span, TextEdit, wording};

use super::verdicts::Judged;
use crate::analysis::verdict::{Tightest, Verdict};
use crate::model::{Interval, Outputs, Pattern};
use crate::queries::{Scope, checks};

/// Several edits, each with its part of one title.
#[derive(Default)]
struct Edits {
    edits: Vec<TextEdit>,
    phrases: Vec<String>,
}

impl Edits {
    fn add(&mut self, edit: TextEdit, phrase: String) {
        self.edits.push(edit);
        self.phrases.push(phrase);
    }

    fn into_fix(self, file: File, title: impl FnOnce(String) -> String) -> Option<Action> {
        let phrases = wording::list(&self.phrases, "and");
        (!self.edits.is_empty()).then(|| Action::fix(title(phrases), file, self.edits))
    }
}

/// Mends every part that fails. There is none for a `not` set, where it would bless the fault.
pub(super) fn loosen(judged: Judged<'_>, tightest: &Tightest) -> Option<Action> {
    let Judged { syntax, invariant, .. } = judged;
    let mut edits = Edits::default();
    let outputs = tightest.outputs.iter().map(|&output| &judged.source.text.model.outputs[output]);
    let missing: Vec<_> = outputs.filter(|output| !invariant.outputs.matches(output)).collect();
    if !missing.is_empty() {
        if invariant.outputs.is_negated {
            return None;
        }
        let separator = if invariant.outputs.patterns.is_empty() { "" } else { ", " };
        let list = missing.iter().map(|output| spell(output)).collect::<Vec<_>>().join(", ");
        let edit =
            TextEdit::insert(syntax.origin + syntax.outputs_end, format!("{separator}{list}"));
        let names = wording::list(missing.into_iter().map(wording::name), "and");
        edits.add(edit, format!("add {names} to the outputs"));
    }
    for (name, written, span, tightest) in bounds(judged, tightest) {
        if let Some(span) = span.filter(|_| !written.contains(tightest)) {
            let edit = TextEdit::replace(span, tightest.to_string());
            let verb = if written.intersection(tightest).is_some() { "widen" } else { "change" };
            edits.add(edit, format!("{verb} the {name} to {tightest}"));
        }
    }
    let capitalised = |title: String| title[..1].to_uppercase() + &title[1..];
    edits.into_fix(judged.file, capitalised).map(Action::preferred)
}

/// The bounds whose tightest value is known: a name, the written value and its place, and that value.
fn bounds(
    judged: Judged<'_>,
    tightest: &Tightest,
) -> Vec<(&'static str, Interval, Option<Span>, Interval)> {
    let Judged { syntax, invariant, .. } = judged;
    let both = [
        ("time", invariant.last, syntax.last, tightest.last),
        ("total", invariant.total, syntax.total, tightest.total),
    ];
    let known = both.into_iter().filter(|_| !syntax.has_share).filter_map(
        |(name, written, span, tightest)| {
            Some((name, written, span.map(|span| syntax.place(span)), tightest?))
        },
    );
    known.collect()
}

/// For the invariant at a place, if it holds and is looser than it need be.
pub fn tighten(db: &dyn Db, file: File, place: Span, jobs: &mut Jobs) -> Option<Action> {
    let scope = Scope::of(db, file);
    let mut invariants = scope.spec().invariants.iter().zip(checks(db, file));
    let (syntax, check) = invariants.find(|(syntax, _)| syntax.span.touches(place))?;
    let (check, source) = (check.as_ref()?, scope.source(scope.resolve(&syntax.subject))?);
    let decision = check.decision(db, jobs).filter(|_| source.text.is_whole)?;
    let Verdict::Holds(tightest) = &decision.verdict else { return None };
    let (invariant, outputs) = (&*check.invariant, &source.text.model.outputs);

    let mut edits = Edits::default();
    // A `not` set states an intent that a list of today's outputs would lose.
    let admitted = outputs.iter().filter(|output| invariant.outputs.matches(output)).count();
    if !invariant.outputs.is_negated && admitted > tightest.outputs.len() {
        let set = Outputs::of(tightest.outputs.iter().map(|&id| Pattern::Name(outputs[id].into())));
        let edit = TextEdit::replace(syntax.place(syntax.outputs), set.to_string());
        edits.add(edit, format!("the outputs to {set}"));
    }
    let judged = Judged { file, syntax, invariant, source };
    for (name, written, span, tightest) in bounds(judged, tightest) {
        // Only a step's own time can be known and not be written.
        let edit = match span {
            _ if written == tightest => continue,
            Some(span) => TextEdit::replace(span, tightest.to_string()),
            None => TextEdit::insert(syntax.place(syntax.outputs).end(), format!("/{tightest}")),
        };
        edits.add(edit, format!("the {name} to {tightest}"));
    }
    edits.into_fix(file, |phrases| format!("Tighten {phrases}"))
}
