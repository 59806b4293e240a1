//! Implied endings, and runs that a `forbid` block rules out.

use serde_json::json;
use tacit_engine::{Diagnostic, File, Severity, codes as shared, wording};

use super::RAISE_BUDGET;
use super::teller::{Teller, arrow_line};
use crate::analysis::{Ending, Search};
use crate::codes;
use crate::model::{Expected, Item, Message, Step, items_in};
use crate::syntax::Forbid;

fn advice(ran_out: bool) -> String {
    match ran_out {
        true => format!("The search ran out of budget: {RAISE_BUDGET}."),
        false => "Participants can drift so far apart here that longer runs could not be told from one another.".to_owned(),
    }
}

pub(super) fn ending(teller: &Teller<'_>, search: &Search<Ending>) -> Option<Diagnostic> {
    let Ending { trace, left_out } = match *search {
        Search::Found(ref ending) => ending,
        Search::Absent => return None,
        Search::Undecided { depth, ran_out } => {
            let length = wording::count(depth, teller.unit());
            let message = format!(
                "undecided: there may be an implied ending of {length} or more\n{}",
                advice(ran_out)
            );
            let undecided = Diagnostic::new(shared::UNDECIDED, teller.system.subject(), message);
            return Some(
                undecided.with_severity(Severity::Hint).with_data(json!({ "depth": depth })),
            );
        }
    };
    let missing = left_out.map_or(String::new(), |site| format!(" without {}", teller.label(site)));
    let run = match &trace[..] {
        [] => "Each participant can take a path on which it has nothing to do, so nothing need happen at all.".to_owned(),
        trace => format!("After this, each participant has done its whole part of some path:\n{}", teller.run(trace)),
    };
    let message = format!(
        "everyone can stop{missing}, though no path of the charts ends so\n{run}\n\
         If the run must go on, add a message that tells whoever is next. If it may end there, draw that."
    );
    let place = left_out.or(trace.last().map(|step| step.site));
    let location = place.map_or(teller.system.subject(), |site| teller.at(site));
    Some(
        Diagnostic::new(codes::IMPLIED_ENDING, location, message)
            .with_data(teller.witness(trace.iter().copied())),
    )
}

pub(super) fn forbidden(
    teller: &Teller<'_>,
    file: File,
    forbid: &Forbid,
    search: &Search<Vec<Step>>,
) -> Option<Diagnostic> {
    let (location, name) = (file.at(forbid.name.span), wording::name(&forbid.name.text));
    match *search {
        Search::Absent => None,
        Search::Found(ref run) => {
            let how = match &run[..] {
                [] => "It names no message, so every run matches it.".to_owned(),
                run => format!(
                    "Each participant follows the charts, and together they can do this:\n{}\n\
                     Add a message that makes them wait, or take the run out of the charts if they show it.",
                    teller.run(run)
                ),
            };
            let message = format!("the forbidden scenario {name} can happen\n{how}");
            Some(
                Diagnostic::new(codes::FORBIDDEN_SCENARIO, location, message)
                    .with_data(teller.witness(run.iter().copied())),
            )
        }
        Search::Undecided { depth, ran_out } => {
            let length = wording::count(depth, teller.unit());
            let message = format!(
                "undecided: {name} may happen in a run of {length} or more\n{}",
                advice(ran_out)
            );
            Some(
                Diagnostic::new(shared::UNDECIDED, location, message)
                    .with_data(json!({ "depth": depth })),
            )
        }
    }
}

/// A misspelt message would make a block pass for ever.
pub(super) fn undrawn_messages(
    teller: &Teller<'_>,
    file: File,
    forbid: &Forbid,
) -> Vec<Diagnostic> {
    let charts = &teller.system.model.charts;
    if charts.iter().flat_map(|chart| items_in(&chart.body)).any(|item| *item == Item::Unknown) {
        return Vec::new();
    }
    let drawn = || charts.iter().flat_map(|chart| &chart.messages);
    let undrawn = |(line, &span): (&Expected, _)| {
        let Expected::Message(message @ Message { from, to, label, .. }, _) = line else {
            return None;
        };
        let between = || drawn().filter(|it| it.from == *from && it.to == *to).map(|it| &*it.label);
        if between().any(|drawn| drawn == &**label) {
            return None;
        }
        let nearest = tacit_engine::names::nearest(label, between());
        let advice =
            nearest.map_or(String::new(), |nearest| format!("\nDid you mean `{nearest}`?"));
        let problem =
            format!("no chart has `{}`, so this block matches no run{advice}", arrow_line(message));
        Some(
            Diagnostic::new(shared::UNKNOWN_NAME, file.at(span), problem)
                .with_severity(Severity::Warning),
        )
    };
    forbid.pattern.iter().zip(&forbid.spans).filter_map(undrawn).collect()
}
