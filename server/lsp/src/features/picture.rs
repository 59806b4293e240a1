//! The `tacit/picture` request. The analysis thread gathers the data, and another lays it out.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::{self, Picture};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{Location, Position, Range, TextDocumentIdentifier};

use crate::documents::path_of;
use crate::requests::{Reply, Request};
use crate::to_proto::Converter;

pub(crate) const METHOD: &str = "tacit/picture";

/// How many are sent as choices, besides the one that is shown.
const MAX_CHOICES: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params {
    text_document: TextDocumentIdentifier,
    position: Option<Position>,
    id: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Response {
    id: String,
    title: String,
    svg: String,
    text: String,
    targets: Vec<Location>,
    choices: Vec<Choice>,
}

#[derive(Serialize)]
struct Choice {
    id: String,
    title: String,
}

/// A picture, and its targets as they were in the text that it was made from.
pub(crate) type Gathered = Option<(Picture, Vec<Location>)>;

pub(crate) fn request(params: Params, reply: Reply<Gathered>) -> Request {
    let (uri, mut reply) = (params.text_document.uri.clone(), Some(reply));
    Request::patient(uri, move |converter, jobs| {
        let Some(open) = reply.take().filter(|reply| !reply.is_closed()) else { return true };
        let mut own_jobs = Jobs::default();
        let gathered = gather(converter, &params, &mut own_jobs);
        jobs.extend(&own_jobs);
        match gathered.is_none() && own_jobs.is_pending() {
            true => reply = Some(open),
            false => drop(open.send(Ok(gathered))),
        }
        reply.is_none()
    })
}

fn gather(converter: Converter<'_>, params: &Params, jobs: &mut Jobs) -> Gathered {
    let (db, uri) = (converter.db, &params.text_document.uri);
    // A preview may outlive its editor.
    let open = converter.documents.iter().find(|document| document.uri == *uri);
    let file = open.map(|document| document.file).or_else(|| Some(db.file(&path_of(uri)?)))?;
    let place = params.position.map(|at| converter.span(file, Range::new(at, at)));
    let picture = picture::picture(db, file, params.id.as_deref(), place, jobs)?;
    let mut uris = FxHashMap::default();
    let convert = |&tacit_engine::Location { file, span }| {
        let own = uris.entry(file).or_insert_with(|| converter.uri(file));
        Location::new(own.as_ref().unwrap_or(uri).clone(), converter.range(file, span))
    };
    let targets = picture.targets.iter().map(convert).collect();
    Some((picture, targets))
}

pub(crate) async fn lay_out(gathered: Gathered) -> Result<Option<Response>> {
    let draw = |(Picture { id, drawing, choices, .. }, targets)| {
        let choices = choices.into_iter().enumerate();
        let choices = choices.filter(|(index, choice)| *index < MAX_CHOICES || choice.0 == id);
        let choices = choices.map(|(_, (id, title))| Choice { id, title }).collect();
        let (svg, text) = (drawing.svg(), drawing.text());
        Response { id, title: drawing.title, svg, text, targets, choices }
    };
    let drawn = tokio::task::spawn_blocking(move || gathered.map(draw));
    drawn.await.map_err(|_| Error::internal_error())
}
