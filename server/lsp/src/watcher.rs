//! Watches the folders of the files that the engine has read. Not every client can.

use std::collections::BTreeSet;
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
    followed_links: usize,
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
        let (folders, followed_files, followed_links, followed_listings) = Default::default();
        Self {
            watcher: watcher.ok(),
            report,
            folders,
            followed_files,
            followed_links,
            followed_listings,
        }
    }

    /// Starts to watch the files that have been read since the last call.
    pub(crate) fn follow(&mut self, host: &Host) {
        let files = host.files_from(self.followed_files);
        self.followed_files += files.len();
        // In this order, a folder comes before those inside it.
        let folders = BTreeSet::from_iter(files.iter().map(|file| file.folder(host.db())));
        folders.into_iter().for_each(|folder| self.watch(folder));
        for folder in host.link_folders_from(self.followed_links) {
            self.followed_links += 1;
            self.watch(&folder);
            (self.report)(vec![folder.join("*")]);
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
        let (files, links) = (host.files_from(0), host.link_folders_from(0));
        let folders = files.iter().map(|file| file.folder(host.db()));
        for folder in folders.chain(links.iter().map(PathBuf::as_path)).filter(|it| is_affected(it))
        {
            self.watch(folder);
        }
    }

    /// With the folders up to one that is watched already, since only its parent is told that a folder has moved.
    fn watch(&mut self, folder: &Path) {
        let watched = folder.ancestors().skip(1).position(|above| self.folders.contains(above));
        let between = Vec::from_iter(folder.ancestors().take(1 + watched.unwrap_or(0)));
        between.into_iter().rev().for_each(|folder| self.watch_one(folder));
    }

    /// A folder that does not exist yet is watched for from the nearest one that does.
    fn watch_one(&mut self, folder: &Path) {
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
