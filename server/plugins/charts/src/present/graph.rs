//! Mistakes in how a graph declares and wires up its charts.

use tacit_engine::{Db, Diagnostic, File, Location, codes as shared, names, wording};

use crate::codes;
use crate::queries::{chart_numbers, is_readable_chart};
use crate::syntax::hmsc::{ChartBody, GraphFile, Named};
use crate::syntax::mscgen::chart_file;

pub(super) fn check(db: &dyn Db, file: File, graph: &GraphFile, out: &mut Vec<Diagnostic>) {
    let numbers = chart_numbers(graph);
    for chart in &graph.charts {
        let (name, first) = (&chart.name, &graph.charts[numbers[&*chart.name.text]].name);
        if first.span != name.span {
            out.push(shared::duplicate_name(
                "a chart",
                &name.text,
                file.at(name.span),
                file.at(first.span),
            ));
        }
        if let ChartBody::From(path) = &chart.body {
            check_chart_file(db, file.at(path.span), file.resolve(db, &path.text), out);
        }
    }

    let uses = graph.edges.iter().flat_map(|(from, to)| from.iter().chain(to));
    let is_unknown = |name: &&Named| !graph.may_lack_charts && !numbers.contains_key(&*name.text);
    out.extend(uses.filter(is_unknown).map(|name| {
        let problem = format!("there is no chart called {}", wording::name(&name.text));
        let known = graph.charts.iter().map(|chart| &*chart.name.text).chain(["start", "end"]);
        shared::unknown_name(file.at(name.span), &problem, names::nearest(&name.text, known))
    }));

    let has_start = graph.edges.iter().any(|(from, _)| from.is_none());
    if let Some(first) = graph.charts.first().filter(|_| !has_start && !graph.has_syntax_error) {
        let advice = format!("Add a line such as `start -> {}`.", names::spell(&first.name.text));
        let message = format!("no chart follows `start`, so nothing is checked\n{advice}");
        out.push(Diagnostic::new(codes::INVALID_GRAPH, file.at(first.name.span), message));
    }
}

/// `path` is where the graph names the file.
fn check_chart_file(db: &dyn Db, path: Location, file: File, out: &mut Vec<Diagnostic>) {
    if let Some(problem) = shared::unusable_import(db, path, file) {
        return out.push(problem);
    }
    if !is_readable_chart(db, file) {
        let message = format!(
            "`{}` is not an mscgen or Xù chart\nRuns are checked only up to it.",
            file.name(db)
        );
        return out.push(Diagnostic::new(codes::UNSUPPORTED, path, message));
    }
    // They limit what is checked, so whoever looks only at the graph must see them too.
    out.extend_from_slice(&chart_file(db, file).diagnostics);
}
