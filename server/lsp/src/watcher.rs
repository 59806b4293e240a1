//! Watches the folders of the files that the engine has read. Not every client can.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;
use tacit_engine::{Host, Listing, command};

pub(crate) struct Watcher {
    watcher: Option<RecommendedWatcher>,
    report: Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>,
    folders: FxHashSet<PathBuf>,
    followed_files: usize,
    followed_listings: usize,
}

impl Watcher {
    pub(crate) fn new(report: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Self {
        let report = Arc::new(report);
        let report_event = report.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                report_event(event.paths);
            }
        });
        let watcher = watcher
            .inspect_err(|error| command::note(format!("tacit: cannot watch files: {error}")));
        let (folders, followed_files, followed_listings) = Default::default();
        Self { watcher: watcher.ok(), report, folders, followed_files, followed_listings }
    }

    /// Starts to watch the files that have been read since the last call.
    pub(crate) fn follow(&mut self, host: &Host) {
        let files = host.files_from(self.followed_files);
        self.followed_files += files.len();
        for file in &files {
            self.watch(file.folder(host.db()));
        }
        // They may have changed between the read and the watch.
        if !files.is_empty() {
            (self.report)(files.iter().map(|file| file.path(host.db()).to_owned()).collect());
        }
        for listing in host.listings_from(self.followed_listings) {
            self.followed_listings += 1;
            self.follow_listing(host, listing);
            self.report_inside(host, listing);
        }
    }

    /// Watches a listing's folders, some of which may be new.
    pub(crate) fn follow_listing(&mut self, host: &Host, listing: Listing) {
        let watched = self.folders.len();
        listing.now(host.db()).folders.iter().for_each(|folder| self.watch(folder));
        if self.folders.len() > watched {
            self.report_inside(host, listing);
        }
    }

    /// Has a listing looked at again, without making its folders seem replaced.
    fn report_inside(&self, host: &Host, listing: Listing) {
        (self.report)(
            listing.now(host.db()).folders.iter().map(|folder| folder.join("*")).collect(),
        );
    }

    /// Watches anew the folders at or below changed paths, which may have come or been replaced.
    pub(crate) fn notice(&mut self, host: &Host, changed: &[PathBuf]) {
        let changed: FxHashSet<&Path> = changed.iter().map(PathBuf::as_path).collect();
        let is_affected = |folder: &Path| folder.ancestors().any(|above| changed.contains(above));
        self.folders.retain(|folder| !is_affected(folder));
        for file in host.files_from(0) {
            if is_affected(file.folder(host.db())) {
                self.watch(file.folder(host.db()));
            }
        }
    }

    /// A folder that does not exist yet is watched for from the nearest one that does.
    fn watch(&mut self, folder: &Path) {
        let Some(watcher) = &mut self.watcher else { return };
        // A nearer one may appear just before the watch begins, and would raise no event.
        while let Some(existing) = folder.ancestors().find(|above| above.is_dir())
            && self.folders.insert(existing.to_owned())
        {
            if let Err(error) = watcher.watch(existing, RecursiveMode::NonRecursive) {
                command::note(format!("tacit: cannot watch `{}`: {error}", existing.display()));
            }
        }
    }
}
