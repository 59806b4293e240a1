//! The analysis thread: takes events in order, and keeps the editor up to date.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Finished, Jobs, Workers};
use tacit_engine::{File, Host, Listing, Plugin, files_under, findings, first_findings};
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use crate::capabilities::ClientFeatures;
use crate::documents::{Document, document_path};
use crate::outbox::Outbox;
use crate::publish::Publisher;
use crate::requests::{self, Request};
use crate::to_proto::{Converter, Uris};
use crate::watcher::Watcher;

const STACK_BYTES: usize = 16 << 20;
/// How long a change to a data file waits, since such files are written a piece at a time.
const DATA_PAUSE: Duration = Duration::from_millis(200);

pub(crate) enum Event {
    Opened(TextDocumentItem),
    Changed(DidChangeTextDocumentParams),
    Closed(Uri),
    Asked(Box<Request>),
    /// A question about no one document, which waits for nothing and replies by itself.
    AskedOfProject(Box<dyn FnOnce(Converter<'_>) + Send>),
    /// The client has begun to ask for a document's diagnostics, so they are no longer pushed.
    Pulled(Uri),
    FolderAdded(PathBuf),
    FolderScanned(Vec<PathBuf>),
    DiskChanged(Vec<PathBuf>),
    JobFinished(Finished),
}

pub(crate) fn start(
    plugins: &'static [&'static dyn Plugin],
    features: ClientFeatures,
    outbox: Outbox,
) -> std::io::Result<Sender<Event>> {
    let (sender, receiver) = channel();
    let (jobs, disk) = (sender.clone(), sender.clone());
    let session = Session {
        host: Host::new(plugins),
        features,
        documents: Vec::new(),
        first_folder: None,
        inbox: Inbox { sender: sender.clone(), receiver, queue: VecDeque::new() },
        outbox,
        publisher: Publisher::default(),
        watcher: Watcher::new(move |paths| drop(disk.send(Event::DiskChanged(paths)))),
        workers: Workers::new(move |finished| drop(jobs.send(Event::JobFinished(finished)))),
        wanted_jobs: Jobs::default(),
        finished_jobs: Vec::new(),
        waiting: Vec::new(),
        changed_files: FxHashSet::default(),
        doubtful_listings: FxHashSet::default(),
        relist_at: None,
        is_stale: false,
    };
    let thread = std::thread::Builder::new().name("analysis".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(|| session.run())?;
    Ok(sender)
}

struct Inbox {
    sender: Sender<Event>,
    receiver: Receiver<Event>,
    queue: VecDeque<Event>,
}

impl Inbox {
    fn wait(&mut self, deadline: Option<Instant>) {
        if self.queue.is_empty() {
            self.queue.extend(match deadline {
                Some(at) => self.receiver.recv_timeout(at.duration_since(Instant::now())).ok(),
                None => self.receiver.recv().ok(),
            });
        }
        self.queue.extend(self.receiver.try_iter());
    }

    /// Whether what has just been computed is already out of date.
    fn holds_an_edit(&mut self) -> bool {
        self.queue.extend(self.receiver.try_iter());
        self.queue.iter().any(|event| matches!(event, Event::Changed(_) | Event::Closed(_)))
    }
}

struct Session {
    host: Host,
    features: ClientFeatures,
    documents: Vec<Document>,
    first_folder: Option<PathBuf>,
    inbox: Inbox,
    outbox: Outbox,
    publisher: Publisher,
    watcher: Watcher,
    workers: Workers,
    wanted_jobs: Jobs,
    finished_jobs: Vec<Finished>,
    /// Requests that have not been answered yet.
    waiting: Vec<Request>,
    /// Those whose text has changed since diagnostics were last published.
    changed_files: FxHashSet<File>,
    /// Those that the disk may have put out of date.
    doubtful_listings: FxHashSet<Listing>,
    relist_at: Option<Instant>,
    is_stale: bool,
}

impl Session {
    fn run(mut self) {
        loop {
            let deadlines = self.waiting.iter().filter_map(Request::deadline);
            self.inbox.wait(deadlines.chain(self.relist_at).min());
            // A panic has been printed by now, and costs only the answers that were under way.
            if catch_unwind(AssertUnwindSafe(|| self.turn())).is_err() {
                self.waiting.clear();
            }
        }
    }

    fn turn(&mut self) {
        while let Some(event) = self.inbox.queue.pop_front() {
            // A request is about the text as it is now, so it goes before any later edit.
            let is_request = matches!(event, Event::Asked(_));
            self.handle(event);
            if is_request {
                break;
            }
        }
        if self.relist_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.relist();
        }
        if self.is_stale || !self.waiting.is_empty() {
            self.refresh();
        }
        self.watcher.follow(&self.host);
        // Running jobs finish first, or a file that keeps growing would never be read to its end.
        if !self.doubtful_listings.is_empty() && !self.wanted_jobs.is_pending() {
            self.relist_at.get_or_insert_with(|| Instant::now() + DATA_PAUSE);
        }
    }

    fn relist(&mut self) {
        for listing in std::mem::take(&mut self.doubtful_listings) {
            self.is_stale |= self.host.relist(listing);
            self.watcher.follow_listing(&self.host, listing);
        }
    }

    fn handle(&mut self, event: Event) {
        self.is_stale |= match event {
            Event::Opened(item) => {
                self.close(&item.uri);
                let folder = self.first_folder.clone().unwrap_or_default();
                let file = self.host.db().file(&document_path(&item.uri, &folder));
                self.host.discover_around(&[file]);
                self.documents.push(Document::new(item, file));
                true
            }
            Event::Changed(params) => self.change(&params),
            Event::Closed(uri) => self.close(&uri),
            Event::Asked(mut request) => {
                for document in &mut self.documents {
                    document.is_assisted |= request.wants_assistance_with(document);
                }
                if !request.try_alone(self.current()) {
                    self.waiting.push(*request);
                }
                false
            }
            Event::AskedOfProject(answer) => {
                answer(self.current());
                false
            }
            Event::Pulled(uri) => {
                let document = self.documents.iter_mut().find(|open| open.uri == uri);
                document.is_some_and(|it| !std::mem::replace(&mut it.is_pulled, true))
            }
            Event::FolderAdded(folder) => {
                self.first_folder.get_or_insert_with(|| folder.clone());
                let (plugins, sender) = (self.host.db().plugins(), self.inbox.sender.clone());
                std::thread::spawn(move || {
                    sender.send(Event::FolderScanned(files_under(plugins, &folder))).ok();
                });
                false
            }
            Event::FolderScanned(paths) => self.host.discover(&paths),
            Event::DiskChanged(paths) => {
                self.watcher.notice(&self.host, &paths);
                self.doubtful_listings.extend(self.host.listings_changed_by(&paths));
                let reloaded = self.host.reload(&paths);
                self.changed_files.extend(&reloaded);
                self.host.relink(&paths) | self.host.discover(&paths) | !reloaded.is_empty()
            }
            Event::JobFinished(finished) => {
                self.finished_jobs.push(finished);
                true
            }
        };
    }

    fn change(&mut self, params: &DidChangeTextDocumentParams) -> bool {
        let uri = &params.text_document.uri;
        let Some(document) = self.documents.iter_mut().find(|open| open.uri == *uri) else {
            return false;
        };
        document.version = params.text_document.version;
        for change in &params.content_changes {
            document.apply(change, self.features.unit);
        }
        true
    }

    fn close(&mut self, uri: &Uri) -> bool {
        let Some(index) = self.documents.iter().position(|open| open.uri == *uri) else {
            return false;
        };
        let file = self.documents.remove(index).file;
        self.host.close_buffer(file);
        self.changed_files.insert(file);
        true
    }

    /// Publishes first, then answers requests, then starts the jobs that either still waits for.
    fn refresh(&mut self) {
        self.hand_in_inputs();
        if self.publish_first_findings() && self.waiting.is_empty() && self.inbox.holds_an_edit() {
            return;
        }
        let files: Vec<_> = self.documents.iter().map(|document| document.file).collect();
        let found = findings(self.host.db(), &files);
        let mut jobs = found.jobs;

        let converter = Converter::new(self.host.db(), &self.documents, self.features);
        if self.is_stale && !self.inbox.holds_an_edit() {
            let changed = std::mem::take(&mut self.changed_files);
            self.publisher.publish(converter, &found.diagnostics, &changed, &self.outbox);
            self.is_stale = false;
        }

        let lenses = requests::answer(converter, &found.diagnostics, &mut self.waiting, &mut jobs);
        for (document, lenses) in self.documents.iter_mut().zip(lenses) {
            lenses.record(document, &self.outbox);
        }

        self.workers.want(&jobs);
        self.outbox.show_progress(self.workers.oldest());
        self.wanted_jobs = jobs;
    }

    /// Returns whether there were any.
    fn publish_first_findings(&mut self) -> bool {
        let converter = Converter::new(self.host.db(), &self.documents, self.features);
        let edited = self.documents.iter().filter(|it| self.changed_files.contains(&it.file));
        let found = edited
            .filter(|it| !it.is_pulled)
            .map(|it| (it, first_findings(self.host.db(), it.file)));
        let mut has_published = false;
        for (document, found) in found.filter(|(_, found)| !found.is_empty()) {
            let converted = found.iter().map(|it| converter.diagnostic(it, &mut Uris::default()));
            self.outbox.publish(&document.uri, Some(document.version), converted.collect());
            has_published = true;
        }
        has_published
    }

    /// With all edits so far.
    fn current(&mut self) -> Converter<'_> {
        self.hand_in_inputs();
        Converter::new(self.host.db(), &self.documents, self.features)
    }

    fn hand_in_inputs(&mut self) {
        for document in &mut self.documents {
            if document.hand_to(&mut self.host) {
                self.changed_files.insert(document.file);
            }
        }
        if !self.finished_jobs.is_empty() {
            self.host.finish_jobs(std::mem::take(&mut self.finished_jobs), &self.wanted_jobs);
        }
    }
}
