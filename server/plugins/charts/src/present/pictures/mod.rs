//! Pictures of charts, of the graphs that wire them up, and of findings.

mod chart;
mod findings;
mod graph;
mod outline;
mod run;
mod stage;

use tacit_engine::jobs::Jobs;
use tacit_engine::picture::Offer;
use tacit_engine::{Db, File};

use crate::syntax::{Body, ChartFile, Content, chart_file};

/// Graphs come first, then charts, then findings.
pub fn pictures<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    let charts = chart_file(db, file);
    let (mut offers, mut graphs, mut unnamed) = (Vec::new(), Vec::new(), 0);
    for (diagram, name) in charts.diagrams.iter().zip(names(charts)) {
        match &diagram.body {
            Body::Graph(text) => {
                let (id, title) = match name {
                    Some(name) => (format!("graph:{name}"), format!("Chart graph {name}")),
                    None => ("graph".to_owned(), format!("Chart graph of {}", file.name(db))),
                };
                let offer =
                    Offer::new(id, title, move |easel| Some(graph::written(file, text, easel)));
                graphs.push((diagram.is_part, offer.of([diagram.span])));
            }
            // What only collects other charts.
            Body::Chart(text)
                if text.model.messages.is_empty() && name.is_none() && diagram.is_part => {}
            Body::Chart(text) => {
                unnamed += usize::from(name.is_none());
                let id = format!("chart:{}", name.map_or(unnamed.to_string(), str::to_owned));
                let title = match text.sketch.title.as_deref().or(name) {
                    Some(title) => title.to_owned(),
                    None if charts.diagrams.len() == 1 => file.name(db),
                    None => format!("Chart {unnamed} of {}", file.name(db)),
                };
                let offer = Offer::new(id, title, move |easel| {
                    Some(chart::draw(file, diagram, text, easel))
                });
                offers.push(offer.of([diagram.span]));
            }
        }
    }
    graphs.sort_by_key(|(is_part, _)| *is_part);
    let graphs = graphs.into_iter().map(|(_, offer)| offer);
    graphs.chain(offers).chain(findings::offers(db, file, jobs)).collect()
}

/// For each diagram, its own name, or else what a graph of the file calls it.
fn names(charts: &ChartFile) -> Vec<Option<&str>> {
    let mut names: Vec<_> = charts.diagrams.iter().map(|diagram| diagram.name.as_deref()).collect();
    for diagram in &charts.diagrams {
        let Body::Graph(graph) = &diagram.body else { continue };
        for node in &graph.nodes {
            if let Content::Diagram(index) = node.content {
                names[index].get_or_insert(&node.name.text);
            }
        }
    }
    names
}
