//! Results in words, at their places in the text.

mod graph;
mod scenario;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::Answer;
use tacit_engine::{
    Db, Diagnostic, File, Location, Report, Span, codes as shared, owners, wording,
};

use crate::model::{MAX_MESSAGES, MAX_PARTICIPANTS, System};
use crate::queries::DrawnSystem;
use crate::syntax::hmsc::graph_file;
use crate::syntax::mscgen::chart_file;

/// A chart stands alone unless a graph wires it up.
pub fn check_chart(db: &dyn Db, file: File, report: &mut Report) {
    let chart = chart_file(db, file);
    report.diagnostics.extend_from_slice(&chart.diagnostics);
    if owners(db, file).is_empty() {
        check_system(db, &DrawnSystem::of_chart(db, file), file.at(chart.header), report);
    }
}

pub fn check_graph(db: &dyn Db, file: File, report: &mut Report) {
    let graph = graph_file(db, file);
    report.diagnostics.extend_from_slice(&graph.diagnostics);
    graph::check(db, file, graph, &mut report.diagnostics);
    let first_step =
        graph.edges.iter().find_map(|(from, to)| to.as_ref().filter(|_| from.is_none()));
    let subject = file.at(first_step.map_or(Span::default(), |chart| chart.span));
    check_system(db, &DrawnSystem::of_graph(db, file), subject, report);
}

/// `subject` is where findings about the system as a whole go.
fn check_system(db: &dyn Db, system: &DrawnSystem<'_>, subject: Location, report: &mut Report) {
    if let Some(limit) = exceeded_limit(&system.model) {
        let message = format!("a system of charts may have at most {limit}");
        return report.diagnostics.push(Diagnostic::new(shared::LIMIT_EXCEEDED, subject, message));
    }
    let Answer::Final(scenarios) = system.scenarios(db, subject.file).answer(db, &mut report.jobs)
    else {
        return;
    };
    report
        .diagnostics
        .extend(scenarios.found.iter().map(|found| scenario::diagnostic(db, system, found)));
    report.diagnostics.extend(scenarios.undecided_beyond.map(|depth| {
        let other = if scenarios.found.is_empty() { "" } else { "other " };
        let advice = match scenarios.ran_out {
            true => "The search ran out of budget: simplify any `par` that is wide or holds a loop, or raise `scenarios` under `[budgets]` in tacit.toml.",
            false => "Participants can drift so far apart here that longer runs could not be told from one another.",
        };
        let message = format!(
            "undecided: there is no {other}implied scenario of up to {}, but there may be a longer one\n{advice}",
            wording::count(depth, "message")
        );
        Diagnostic::new(shared::UNDECIDED, subject, message).with_data(serde_json::json!({ "depth": depth }))
    }));
}

fn exceeded_limit(system: &System) -> Option<&'static str> {
    if system.charts.iter().map(|chart| chart.messages.len()).sum::<usize>() > MAX_MESSAGES {
        return Some("100,000 messages");
    }
    let messages = system.charts.iter().flat_map(|chart| &chart.messages);
    let participants: FxHashSet<_> = messages.flat_map(|message| message.participants()).collect();
    (participants.len() > MAX_PARTICIPANTS).then_some("256 participants")
}

#[cfg(test)]
mod tests;
