//! A request for code actions, which waits a little for those that are dear.

use std::time::{Duration, Instant};

use serde_json::json;
use tacit_engine::jobs::Jobs;
use tacit_engine::{Diagnostic, picture};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use crate::capabilities::SHOW_PICTURE;
use crate::documents::Document;
use crate::to_proto::Converter;

/// How long a menu that already has a fix to show waits for refactorings.
const PATIENCE: Duration = Duration::from_millis(100);

pub(crate) struct ActionsQuestion {
    range: Range,
    only: Option<Vec<CodeActionKind>>,
    /// The version that `range` refers to, known from the first attempt on.
    version: Option<i32>,
    /// When it must be answered even if no job has finished.
    pub(crate) deadline: Option<Instant>,
}

impl ActionsQuestion {
    pub(crate) fn new(range: Range, only: Option<Vec<CodeActionKind>>) -> Self {
        Self { range, only, version: None, deadline: None }
    }

    pub(crate) fn wants(&self, kind: &CodeActionKind) -> bool {
        self.only
            .as_ref()
            .is_none_or(|only| only.contains(kind) || only.contains(&CodeActionKind::EMPTY))
    }

    pub(crate) fn attempt(
        &mut self,
        converter: Converter<'_>,
        document: &Document,
        diagnostics: &[&Diagnostic],
        jobs: &mut Jobs,
    ) -> Option<Result<CodeActionResponse>> {
        if *self.version.get_or_insert(document.version) != document.version {
            return Some(Err(Error::content_modified()));
        }
        let (file, span) = (document.file, converter.span(document.file, self.range));
        let mut own_jobs = Jobs::default();
        let wants_fixes = self.wants(&CodeActionKind::QUICKFIX);
        let dear_fixes =
            wants_fixes.then(|| tacit_engine::dear_fixes(converter.db, file, span, &mut own_jobs));
        jobs.extend(&own_jobs);
        if own_jobs.is_pending() {
            return None;
        }
        let fixes = tacit_engine::fixes_at(diagnostics.iter().copied(), file.at(span));
        let mut actions: Vec<_> =
            fixes.filter_map(|(fix, found)| converter.action(fix, Some(found))).collect();

        let others = tacit_engine::actions(converter.db, file, span, &mut own_jobs);
        actions.extend(
            dear_fixes
                .iter()
                .flatten()
                .chain(&others)
                .filter_map(|action| converter.action(action, None)),
        );
        let is_on_finding =
            diagnostics.iter().any(|it| it.location.file == file && it.location.span.touches(span));
        if converter.features.shows_pictures
            && is_on_finding
            && picture::shows_finding(converter.db, file, span)
        {
            let title = "Show it as a diagram".to_owned();
            let command = Command::new(
                title.clone(),
                SHOW_PICTURE.to_owned(),
                Some(vec![json!(document.uri), json!(self.range.start)]),
            );
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                command: Some(command),
                ..Default::default()
            });
        }
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| self.wants(kind)));

        if own_jobs.is_pending() && self.wants(&CodeActionKind::REFACTOR) {
            jobs.extend(&own_jobs);
            let now = Instant::now();
            if actions.is_empty() {
                self.deadline = None;
                return None;
            }
            if now < *self.deadline.get_or_insert(now + PATIENCE) {
                return None;
            }
        }
        Some(Ok(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }
}
