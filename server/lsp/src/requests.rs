//! Answers requests, or keeps them waiting for a job.

use std::time::Instant;

use tacit_engine::jobs::Jobs;
use tacit_engine::{Diagnostic, Lens};
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use crate::actions::ActionsQuestion;
use crate::documents::Document;
use crate::features::Subject;
use crate::outbox::Outbox;
use crate::to_proto::Converter;

pub(crate) type Reply<T> = oneshot::Sender<Result<T>>;

pub(crate) struct Request {
    uri: Uri,
    question: Question,
}

enum Question {
    Actions(ActionsQuestion, Reply<CodeActionResponse>),
    Lenses(Reply<Vec<CodeLens>>),
    LensEdit(String, Reply<Option<WorkspaceEdit>>),
    /// It is tried on each turn, adding the jobs that it waits for, until it says that it is done.
    Patient(Box<Attempt>),
}

type Attempt = dyn FnMut(Converter<'_>, &mut Jobs) -> bool + Send;

/// When an answer that rests on unfinished jobs is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// The jobs still run, for the next time, until the document changes.
    AtOnce,
    AfterJobs,
}

impl Request {
    pub(crate) fn actions(params: CodeActionParams, reply: Reply<CodeActionResponse>) -> Self {
        let question = ActionsQuestion::new(params.range, params.context.only);
        Self { uri: params.text_document.uri, question: Question::Actions(question, reply) }
    }

    pub(crate) fn lenses(uri: Uri, reply: Reply<Vec<CodeLens>>) -> Self {
        Self { uri, question: Question::Lenses(reply) }
    }

    pub(crate) fn lens_edit(uri: Uri, title: String, reply: Reply<Option<WorkspaceEdit>>) -> Self {
        Self { uri, question: Question::LensEdit(title, reply) }
    }

    /// The answer is `None` if the document is not open.
    pub(crate) fn plain<T: Send + 'static>(
        uri: Uri,
        timing: Timing,
        mut answer: impl FnMut(Subject<'_>, &mut Jobs) -> Option<T> + Send + 'static,
        reply: Reply<Option<T>>,
    ) -> Self {
        let (mut reply, mut first_version) = (Some(reply), None);
        Self::patient(uri.clone(), move |converter, jobs| {
            let open = converter.documents.iter().find(|open| open.uri == uri);
            let version = open.map(|document| document.version);
            let has_changed = *first_version.get_or_insert(version) != version;
            if reply.as_ref().map_or(has_changed, Reply::is_closed) {
                return true;
            }
            let mut own_jobs = Jobs::default();
            let answer =
                open.and_then(|it| answer(Subject { converter, file: it.file }, &mut own_jobs));
            jobs.extend(&own_jobs);
            if let Some(reply) =
                reply.take_if(|_| timing == Timing::AtOnce || !own_jobs.is_pending())
            {
                reply.send(Ok(answer)).ok();
            }
            !own_jobs.is_pending()
        })
    }

    /// Returns whether that has dealt with it, with no need of diagnostics, lenses or jobs.
    pub(crate) fn try_alone(&mut self, converter: Converter<'_>) -> bool {
        let Question::Patient(attempt) = &mut self.question else { return false };
        attempt(converter, &mut Jobs::default())
    }

    pub(crate) fn patient(
        uri: Uri,
        attempt: impl FnMut(Converter<'_>, &mut Jobs) -> bool + Send + 'static,
    ) -> Self {
        Self { uri, question: Question::Patient(Box::new(attempt)) }
    }

    /// When it must be answered even if no job has finished.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        match &self.question {
            Question::Actions(question, _) => question.deadline,
            _ => None,
        }
    }

    fn is_cancelled(&self) -> bool {
        match &self.question {
            Question::Actions(_, reply) => reply.is_closed(),
            Question::Lenses(reply) => reply.is_closed(),
            Question::LensEdit(_, reply) => reply.is_closed(),
            Question::Patient(_) => false,
        }
    }

    pub(crate) fn wants_assistance_with(&self, document: &Document) -> bool {
        let wants_refactorings = matches!(&self.question, Question::Actions(question, _) if question.wants(&CodeActionKind::REFACTOR));
        self.is_about_lenses_of(document) || self.uri == document.uri && wants_refactorings
    }

    fn is_about_lenses_of(&self, document: &Document) -> bool {
        self.uri == document.uri
            && matches!(self.question, Question::Lenses(_) | Question::LensEdit(..))
    }
}

/// What is known of a document's lenses after a round of answers.
pub(crate) struct Lenses {
    was_asked: bool,
    /// `None` while they wait for a job, or if the document is not assisted.
    ready: Option<Vec<Lens>>,
}

impl Lenses {
    /// The jobs behind lenses and refactorings stay wanted once either has been asked for. Clients
    /// cancel and repeat their requests as the user types, and that must not restart a job.
    fn of(converter: Converter<'_>, document: &Document, was_asked: bool, jobs: &mut Jobs) -> Self {
        // A request may be older than the document, if that was opened again.
        if !document.is_assisted && !was_asked {
            return Self { was_asked, ready: None };
        }
        let mut own_jobs = Jobs::default();
        let lenses = tacit_engine::lenses(converter.db, document.file, &mut own_jobs);
        jobs.extend(&own_jobs);
        Self { was_asked, ready: (!own_jobs.is_pending()).then_some(lenses) }
    }

    /// Notes what is on screen, and tells the client if that has changed behind its back.
    pub(crate) fn record(self, document: &mut Document, outbox: &Outbox) {
        if self.was_asked {
            document.shown_lenses.get_or_insert_default();
        }
        let Some(lenses) = self.ready.filter(|_| document.shown_lenses.is_some()) else { return };
        let titles = Some(lenses.into_iter().map(|lens| lens.title).collect());
        if !self.was_asked && titles != document.shown_lenses {
            outbox.refresh_lenses();
        }
        document.shown_lenses = titles;
    }
}

/// Answers what can be answered, and returns the lenses of each open document.
pub(crate) fn answer(
    converter: Converter<'_>,
    diagnostics: &[&Diagnostic],
    waiting: &mut Vec<Request>,
    jobs: &mut Jobs,
) -> Vec<Lenses> {
    let lenses_of = |document| {
        let was_asked = waiting.iter().any(|request| request.is_about_lenses_of(document));
        Lenses::of(converter, document, was_asked, jobs)
    };
    let all_lenses: Vec<_> = converter.documents.iter().map(lenses_of).collect();

    for Request { uri, question } in std::mem::take(waiting) {
        let open = converter.documents.iter().zip(&all_lenses).find(|(open, _)| open.uri == uri);
        let lenses = open.map_or(Some(&[][..]), |(_, lenses)| lenses.ready.as_deref());
        let unanswered = match (question, lenses) {
            (Question::Actions(mut question, reply), _) => {
                let answer = match open {
                    Some((document, _)) => question.attempt(converter, document, diagnostics, jobs),
                    None => Some(Ok(Vec::new())),
                };
                match answer {
                    Some(answer) => send(reply, answer),
                    None => Some(Question::Actions(question, reply)),
                }
            }

            (Question::Patient(mut attempt), _) => {
                (!attempt(converter, jobs)).then_some(Question::Patient(attempt))
            }
            (Question::Lenses(reply), Some(lenses)) => {
                let convert = |lens| Some(converter.lens(open?.0, lens));
                send(reply, Ok(lenses.iter().filter_map(convert).collect()))
            }
            (Question::LensEdit(title, reply), Some(lenses)) => {
                let mut actions = lenses.iter().filter_map(|lens| lens.action.as_ref());
                let action = actions.find(|action| action.title == title);
                send(reply, Ok(action.and_then(|action| converter.edit(&action.change))))
            }
            (question, None) => Some(question),
        };
        let request = unanswered.map(|question| Request { uri, question });
        waiting.extend(request.filter(|request| !request.is_cancelled()));
    }
    all_lenses
}

fn send<T>(reply: Reply<T>, answer: Result<T>) -> Option<Question> {
    reply.send(answer).ok();
    None
}
