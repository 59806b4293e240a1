//! Which diagram of which file a graph means.

use rustc_hash::FxHashSet;
use tacit_engine::{Db, Diagnostic, File, ReadError, codes as shared, names, owners, wording};

use crate::codes;
use crate::syntax::{Body, Content, Diagram, GraphNode, Named, Notation, chart_file};

pub fn importing_nodes(db: &dyn Db, file: File) -> impl Iterator<Item = (&GraphNode, &Named)> {
    let nodes = chart_file(db, file).diagrams.iter().flat_map(|diagram| match &diagram.body {
        Body::Graph(graph) => &graph.nodes[..],
        Body::Chart(_) => &[],
    });
    nodes.filter_map(|node| match &node.content {
        Content::File(path) => Some((node, path)),
        _ => None,
    })
}

/// The files that a graph takes charts from.
pub fn chart_files(db: &dyn Db, graph: File) -> Vec<File> {
    importing_nodes(db, graph).map(|(_, path)| target(db, graph, path).0).collect()
}

/// The file, and what follows a `#` that is no part of its name.
pub fn target<'a>(db: &dyn Db, graph: File, path: &'a Named) -> (File, Option<&'a str>) {
    let whole = graph.resolve(db, &path.text);
    match path.text.rsplit_once('#') {
        Some((path, fragment)) if whole.read_error(db) == Some(&ReadError::Missing) => {
            (graph.resolve(db, path), Some(fragment))
        }
        _ => (whole, None),
    }
}

/// The file and the index of the diagram, or what is wrong, unless the file itself says that.
pub fn pick(
    db: &dyn Db,
    graph: File,
    name: &str,
    path: &Named,
) -> Result<(File, usize), Option<Box<Diagnostic>>> {
    let (location, (file, fragment)) = (graph.at(path.span), target(db, graph, path));
    if let Some(problem) = shared::unusable_import(db, location, file) {
        return Err(Some(problem.into()));
    }
    let diagrams = &chart_file(db, file).diagrams;
    if diagrams.iter().all(|diagram| diagram.notation == Notation::Hmsc) {
        let message = format!(
            "`{}` holds no sequence chart that a graph can use\nRuns are checked only up to it.",
            file.name(db)
        );
        let is_silent = !diagrams.is_empty() || chart_file(db, file).diagnostics.is_empty();
        return Err(
            is_silent.then(|| Diagnostic::new(codes::UNSUPPORTED, location, message).into())
        );
    }
    let whole: Vec<_> = (0..diagrams.len()).filter(|&index| !diagrams[index].is_part).collect();
    let named = diagrams.iter().position(|it| it.name.as_deref() == Some(fragment.unwrap_or(name)));
    let numbered = match fragment {
        Some(fragment) => fragment.parse().ok().and_then(|it: usize| whole.get(it.checked_sub(1)?)),
        None => whole.first().filter(|_| whole.len() == 1),
    };
    named.or(numbered.copied()).map(|index| (file, index)).ok_or_else(|| {
        let known = (1..).zip(&whole).map(|(number, &index)| match &diagrams[index].name {
            Some(name) => format!("`#{name}`"),
            None => format!("`#{number}`"),
        });
        let problem = match fragment {
            Some(fragment) => format!("has no diagram {}", names::quote(fragment)),
            None => format!("has {}", wording::count(whole.len(), "diagram")),
        };
        let message = format!(
            "`{}` {problem}\nEnd the path with {}.",
            file.name(db),
            wording::list(known, "or")
        );
        Some(Diagnostic::new(shared::BROKEN_IMPORT, location, message).into())
    })
}

/// The diagrams that a graph takes from other files.
#[salsa::tracked]
pub fn imported(db: &dyn Db, graph: File) -> FxHashSet<(File, usize)> {
    importing_nodes(db, graph)
        .filter_map(|(node, path)| pick(db, graph, &node.name.text, path).ok())
        .collect()
}

/// The diagrams of a file that nothing wires up, with their indices.
pub fn standing_alone(db: &dyn Db, file: File) -> impl Iterator<Item = (usize, &Diagram)> {
    let is_wired = move |index| {
        owners(db, file).iter().any(|&graph| imported(db, graph).contains(&(file, index)))
    };
    let diagrams = chart_file(db, file).diagrams.iter().enumerate();
    diagrams.filter(move |(index, diagram)| !diagram.is_part && !is_wired(*index))
}
