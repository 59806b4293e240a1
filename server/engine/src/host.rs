//! The one owner of the database: every change to an input goes through here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use salsa::Setter;

use crate::db::Database;
use crate::file::{self, Contents};
use crate::file_path;
use crate::ide::{Support, supported};
use crate::jobs::{Finished, Jobs};
use crate::links::is_touched;
use crate::plugin::Claims;
use crate::syntax::Grammar;
use crate::{Buffer, Db, Diagnostic, File, Listed, Listing, Plugin, Source, check, project};

pub struct Host {
    db: Database,
}

impl Host {
    pub fn new(plugins: &'static [&'static dyn Plugin]) -> Self {
        Self { db: Database::new(plugins, None) }
    }

    #[cfg(feature = "testing")]
    pub(crate) fn observed(
        plugins: &'static [&'static dyn Plugin],
        hook: crate::db::EventHook,
    ) -> Self {
        Self { db: Database::new(plugins, Some(hook)) }
    }

    pub fn db(&self) -> &dyn Db {
        &self.db
    }

    /// The grammar by which a document store should keep a tree of this text.
    pub fn grammar_for(&self, source: Source<'_>) -> Option<&'static Grammar> {
        let mut regions = Claims::on(source, self.db.plugins()).regions.into_iter().map(|it| it.1);
        regions.find(|region| region.span.range() == (0..source.text.len()))?.language.grammar
    }

    pub fn set_buffer(&mut self, file: File, buffer: Buffer) {
        file.set_contents(&mut self.db).to(Contents::Open(buffer));
    }

    pub fn close_buffer(&mut self, file: File) {
        let saved = file::read(file.path(&self.db));
        file.set_contents(&mut self.db).to(Contents::Saved(saved));
    }

    /// Takes note that a file, or a folder with all that is in it, may have changed on disk.
    /// Returns the files that have.
    pub fn reload(&mut self, paths: &[PathBuf]) -> Vec<File> {
        let paths: FxHashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let mut changed = Vec::new();
        for file in self.files_from(0) {
            let path = file.path(&self.db);
            let Contents::Saved(old) = file.contents(&self.db) else { continue };
            if !path.ancestors().any(|ancestor| paths.contains(ancestor)) {
                continue;
            }
            let new = file::read(path);
            if new != *old {
                file.set_contents(&mut self.db).to(Contents::Saved(new));
                changed.push(file);
            }
        }
        changed
    }

    /// Takes note that links may have come, gone or been pointed elsewhere at or below some paths.
    /// Returns whether a path now means another file.
    pub fn relink(&mut self, paths: &[PathBuf]) -> bool {
        let changed: FxHashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let mut files = self.db.files.lock();
        let touches_links = files
            .link_folders
            .iter()
            .any(|folder| paths.iter().any(|path| is_touched(folder, path)));
        let before = files.by_spelling.len();
        files.by_spelling.retain(|spelling, file| {
            let path = file.path(&self.db);
            let was_missing = matches!(file.contents(&self.db), Contents::Saved(Err(_)));
            let is_doubtful = touches_links && (spelling != path || was_missing)
                || path.ancestors().any(|above| changed.contains(above));
            !is_doubtful || file_path(spelling) == *path
        });
        let has_changed = files.by_spelling.len() < before;
        drop(files);
        if has_changed {
            let workspace = self.db.workspace();
            let relinks = workspace.relinks(&self.db) + 1;
            workspace.set_relinks(&mut self.db).to(relinks);
        }
        has_changed
    }

    /// The folders of the links that files were reached through, skipping the first `count`.
    pub fn link_folders_from(&self, count: usize) -> Vec<PathBuf> {
        self.db.files.lock().link_folders.iter().skip(count).cloned().collect()
    }

    /// The files that have been asked for, in that order, skipping the first `count`.
    pub fn files_from(&self, count: usize) -> Vec<File> {
        self.db.files.lock().all[count..].to_vec()
    }

    /// The listings that have been asked for, in that order, skipping the first `count`.
    pub fn listings_from(&self, count: usize) -> Vec<Listing> {
        self.db.files.lock().listings.values().skip(count).copied().collect()
    }

    /// Those that changes to these files or folders may have put out of date.
    pub fn listings_changed_by(&self, paths: &[PathBuf]) -> Vec<Listing> {
        let mut listings = self.listings_from(0);
        listings.retain(|it| paths.iter().any(|path| it.now(&self.db).may_be_changed_by(path)));
        listings
    }

    /// Looks at the disk again. Returns whether anything has changed.
    pub fn relist(&mut self, listing: Listing) -> bool {
        let now = Listed::of(listing.folder(&self.db), listing.pattern(&self.db));
        let has_changed = now != *listing.now(&self.db);
        if has_changed {
            let before = listing.set_now(&mut self.db).to(now);
            listing.set_before(&mut self.db).to(before);
        }
        has_changed
    }

    /// Takes note of files of the project. Returns whether any that may wire up others was new.
    pub fn discover(&mut self, paths: &[PathBuf]) -> bool {
        let (workspace, languages) =
            (self.db.workspace(), supported(self.db.plugins(), Support::Editing));
        let known = workspace.known_paths(&self.db);
        let is_new = |path: &&PathBuf| {
            languages.iter().any(|it| it.has_extension_of(path)) && !known.contains(*path)
        };
        if paths.iter().any(|path| is_new(&path)) {
            let all = known.iter().chain(paths.iter().filter(is_new)).cloned().collect();
            workspace.set_known_paths(&mut self.db).to(all);
        }

        let known = workspace.wiring_files(&self.db);
        let paths = paths.iter().filter(|path| project::may_wire_files(&self.db, path));
        let mut files: Vec<_> = paths.map(|path| self.db.file(path)).collect();
        files.extend(known);
        files.sort_by_key(|file| file.path(&self.db));
        files.dedup();
        let has_grown = files.len() > known.len();
        if has_grown {
            workspace.set_wiring_files(&mut self.db).to(files);
        }
        has_grown
    }

    /// Looks beside and just above some files for those that wire them up.
    pub fn discover_around(&mut self, files: &[File]) {
        let folders = files.iter().map(|file| file.folder(&self.db));
        let folders: BTreeSet<_> = folders.flat_map(project::neighbouring_folders).collect();
        let mut paths: Vec<_> = folders.into_iter().flat_map(project::entries_of).collect();
        paths.extend(files.iter().map(|file| file.path(&self.db).to_owned()));
        self.discover(&paths);
    }

    /// Hands in results. Old ones that `in_use` does not name are dropped when memory is short.
    pub fn finish_jobs(&mut self, finished: Vec<Finished>, in_use: &Jobs) {
        let workspace = self.db.workspace();
        let results = workspace.job_results(&self.db).with(finished, in_use);
        workspace.set_job_results(&mut self.db).to(results);
    }

    /// Asks again and again, running the jobs that the answer waits for, until none is left.
    /// Fails if one of them panicked.
    pub fn settle<T>(&mut self, ask: impl Fn(&dyn Db, &mut Jobs) -> T) -> anyhow::Result<T> {
        match self.drain(ask) {
            (answer, jobs) if jobs.failures().is_empty() => Ok(answer),
            (_, jobs) => anyhow::bail!("Tacit failed: {}; please report it", jobs.failures()[0]),
        }
    }

    fn drain<T>(&mut self, ask: impl Fn(&dyn Db, &mut Jobs) -> T) -> (T, Jobs) {
        loop {
            let mut jobs = Jobs::default();
            let answer = ask(&self.db, &mut jobs);
            if !jobs.is_pending() {
                return (answer, jobs);
            }
            let finished = jobs.pending().par_iter().map(|job| job.run_to_end()).collect();
            self.finish_jobs(finished, &jobs);
        }
    }

    /// The final findings for some files.
    pub fn check(&mut self, files: &[File]) -> Vec<Diagnostic> {
        self.discover_around(files);
        files.par_iter().for_each_with(self.db.clone(), |db, &file| {
            check::report(db, file);
        });
        let (diagnostics, _) = self.drain(|db, jobs| {
            let findings = check::findings(db, files);
            jobs.extend(&findings.jobs);
            findings.diagnostics.into_iter().cloned().collect()
        });
        diagnostics
    }
}
