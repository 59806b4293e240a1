//! Verdicts as diagnostics.

use serde::Serialize;
use tacit_engine::{Db, Diagnostic, File, Report, Span, codes as shared, wording};

use super::declarations::unknown_name;
use super::{fixes, witness};
use crate::analysis::verdict::{Part, Tightest, Verdict, Violation};
use crate::codes;
use crate::model::{Element, Interval, Invariant, Time};
use crate::queries::{MachineSource, Resolution, Scope, checks};
use crate::syntax::{InvariantSyntax, Placed};

pub(super) fn check(db: &dyn Db, scope: &Scope<'_>, report: &mut Report) {
    let file = scope.file();
    for (syntax, check) in scope.spec().invariants.iter().zip(checks(db, file)) {
        let resolution = scope.resolve(&syntax.subject);
        let mut push =
            |found: Diagnostic| report.diagnostics.push(found.in_declaration(syntax.span));
        if resolution == Resolution::NoMachine && !scope.has_logs() {
            let message = "there is no machine or log to check this against\nDeclare one, or `import` a spec that does.";
            let name = file.at(syntax.place(syntax.subject.name.span));
            push(Diagnostic::new(codes::NOTHING_TO_CHECK, name, message));
        }
        let (Some(check), Some(source)) = (check, scope.source(resolution)) else { continue };
        // What a half-typed machine can do is real, but what it cannot do may be about to come.
        let is_whole = source.text.is_whole;
        for unknown in check.unknown.iter().filter(|_| is_whole) {
            let location = file.at(syntax.place(syntax.mentions[unknown.index]));
            push(unknown_name(scope, resolution, unknown, location));
        }
        if let Some(decision) = check.decision(db, &mut report.jobs)
            && (is_whole || matches!(decision.verdict, Verdict::Violated(..)))
        {
            let judged = Judged { file, syntax, invariant: &check.invariant, source };
            judged.diagnostic(&decision.verdict).into_iter().for_each(push);
        }
    }
}

#[derive(Serialize)]
struct Data<'a> {
    invariant: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    witness: Vec<witness::Entry<'a>>,
}

/// An invariant with its text and its machine.
#[derive(Clone, Copy)]
pub(super) struct Judged<'a> {
    pub(super) file: File,
    pub(super) syntax: &'a Placed<InvariantSyntax>,
    pub(super) invariant: &'a Invariant,
    pub(super) source: MachineSource<'a>,
}

impl Judged<'_> {
    fn diagnostic(self, verdict: &Verdict) -> Option<Diagnostic> {
        let invariant = &*self.syntax.subject.name.text;
        let diagnostic = match verdict {
            Verdict::Holds(_) => return None,
            Verdict::Violated(violation, tightest) => {
                let witness = witness::entries(&self.source.text.model, &violation.witness);
                return Some(
                    self.violated(violation, tightest).with_data(Data { invariant, witness }),
                );
            }
            Verdict::LacksTiming(part, transition) => {
                let message = format!(
                    "the machine cannot confirm this bound, because a transition on the way has no time\n\
                     The rest of {} holds. Give the transition a time, or leave the bound for logs.",
                    self.name()
                );
                self.at(codes::NO_TIMING_DATA, self.span_of(*part), message)
                    .with_related(self.source.transition(*transition), "this one has no time")
            }
            Verdict::Vacuous(element) => {
                let message = format!(
                    "{} is never checked: {}\nAs it stands, it could not catch any fault.",
                    self.name(),
                    self.mismatch(*element)
                );
                self.at(codes::INVARIANT_VACUOUS, self.syntax.elements[*element], message)
            }
            Verdict::Undecided => {
                let message = format!(
                    "{} is undecided: its search ran out of budget\nExact bounds on a `*` can be as hard \
                     as subset sum. Widen them, or raise `verdict` under `[budgets]` in tacit.toml.",
                    self.name()
                );
                self.at(shared::UNDECIDED, self.syntax.subject.name.span, message)
            }
        };
        Some(diagnostic.with_data(Data { invariant, witness: Vec::new() }))
    }

    fn name(self) -> String {
        wording::name(&self.syntax.subject.name.text)
    }

    fn at(self, code: tacit_engine::Code, span: Span, message: String) -> Diagnostic {
        Diagnostic::new(code, self.file.at(self.syntax.place(span)), message)
    }

    fn span_of(self, part: Part) -> Span {
        let bound = match part {
            Part::Outputs => None,
            Part::Last => self.syntax.last,
            Part::Total => self.syntax.total,
        };
        bound.unwrap_or(self.syntax.outputs)
    }

    fn mismatch(self, element: usize) -> String {
        let Invariant { is_anchored, premise, input, .. } = self.invariant;
        let place = match (element, is_anchored) {
            (0, false) => "anywhere in the machine",
            (0, true) => "at the start of a session",
            _ => "after what comes before it",
        };
        match premise.get(element) {
            Some(Element::Step(step)) => format!("`{step}` cannot happen {place}"),
            Some(star) => format!("no run of steps fits `{star}` {place}"),
            None => format!("`{input}` cannot come {place}"),
        }
    }

    fn violated(self, Violation { part, witness }: &Violation, tightest: &Tightest) -> Diagnostic {
        let machine = &self.source.text.model;
        let last = witness.steps().last().expect("a witness ends in the step that is checked");
        let label = machine.label_of(last.transition);
        let input = wording::name(&machine.inputs[label.input]);
        let fault = match part {
            Part::Outputs => {
                format!("{input} can answer {}", wording::name(&machine.outputs[label.output]))
            }
            Part::Last => format!("{input} can take {}", outside(last.time, self.invariant.last)),
            Part::Total => format!(
                "the whole match can take {}",
                outside(witness.total(), self.invariant.total)
            ),
        };
        let run = witness::in_words(machine, witness);
        let message = format!("{} does not hold: {fault}\n{run}", self.name());
        let mut diagnostic = self.at(codes::INVARIANT_VIOLATED, self.span_of(*part), message);
        diagnostic.related = witness::related(self.source, witness);
        diagnostic.fixes.extend(fixes::loosen(self, tightest));
        diagnostic
    }
}

pub(super) fn outside(time: Time, bound: Interval) -> String {
    let (side, limit) = if time < bound.low { ("less", bound.low) } else { ("more", bound.high) };
    format!("{}, which is {side} than {}", time.in_words(), limit.in_words())
}
