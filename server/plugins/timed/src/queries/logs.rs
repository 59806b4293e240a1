//! The logs and rules that belong to each machine, and studies of them as jobs.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Budget, Job, Jobs};
use tacit_engine::{Db, File, Listed, Listing, Shared, Span, Stamp};
use tacit_records::{Error, Source};

use super::{Resolution, Scope};
use crate::model::{LogFormat, Machine, Rule};
use crate::reading::Log;
use crate::studies::Study;
use crate::syntax::{LogSyntax, Placed, Subject, UserSyntax};

/// One of [`Scope::machines`], or `None` in a scope that has no machine.
pub type System = Option<usize>;

/// An invariant or a deadline of the spec itself.
pub struct DeclaredRule<'db> {
    pub name: &'db str,
    pub name_span: Span,
    pub span: Span,
    pub rule: &'db Rule,
}

impl<'db> Scope<'db> {
    pub fn systems(&self) -> impl Iterator<Item = System> + use<> {
        (0..self.machines.len()).map(Some).chain(self.machines.is_empty().then_some(None))
    }

    pub fn is_for(&self, subject: &Subject, system: System) -> bool {
        self.resolve(subject) == system.map_or(Resolution::NoMachine, Resolution::Machine)
    }

    /// `None` also while it has an error.
    pub fn whole_machine(&self, system: System) -> Option<Shared<Machine>> {
        let source = self.machines[system?].source.filter(|source| source.text.is_whole)?;
        Some(source.text.model.clone())
    }

    /// In the order of the file, without those that have a mistake.
    pub fn rules(&self, system: System) -> Vec<DeclaredRule<'db>> {
        let invariants =
            self.spec().invariants.iter().map(|it| (&it.subject, &it.rule, it.origin, it.span));
        let deadlines =
            self.spec().deadlines.iter().map(|it| (&it.subject, &it.rule, it.origin, it.span));
        let own = invariants.chain(deadlines).filter(|(subject, ..)| self.is_for(subject, system));
        let declared = own.filter_map(|(Subject { name, .. }, rule, origin, span)| {
            Some(DeclaredRule {
                name: &name.text,
                name_span: name.span.shifted(origin),
                span,
                rule: rule.as_ref()?,
            })
        });
        let mut rules: Vec<_> = declared.collect();
        rules.sort_by_key(|rule| rule.span);
        rules
    }

    pub fn logs(&self, db: &'db dyn Db, system: System) -> Vec<(File, &'db Placed<LogSyntax>)> {
        self.blocks(db, system, |spec| &spec.logs, |log| &log.subject)
    }

    pub fn users(&self, db: &'db dyn Db, system: System) -> Vec<(File, &'db Placed<UserSyntax>)> {
        self.blocks(db, system, |spec| &spec.users, |user| &user.subject)
    }

    /// A block is resolved in the scope of its own file or, if that has no machine, in this one.
    fn blocks<T>(
        &self,
        db: &'db dyn Db,
        system: System,
        list: fn(&crate::syntax::Spec) -> &Vec<Placed<T>>,
        subject: fn(&T) -> &Subject,
    ) -> Vec<(File, &'db Placed<T>)> {
        let wanted = system.map(|index| self.machines[index].name_location());
        let mut blocks = Vec::new();
        for &(file, spec) in self.specs.iter().filter(|(_, spec)| !list(spec).is_empty()) {
            let own = Scope::of(db, file);
            let belongs = |block: &&Placed<T>| match own.resolve(subject(block)) {
                Resolution::Machine(index) => Some(own.machines[index].name_location()) == wanted,
                Resolution::NoMachine => self.is_for(subject(block), system),
                _ => false,
            };
            blocks.extend(list(spec).iter().filter(belongs).map(|block| (file, block)));
        }
        blocks
    }
}

/// The files of each pattern are read in natural order, and one that two patterns match only once.
/// `folder` is how messages spell the patterns'.
pub fn log_of<'a>(
    format: &Shared<LogFormat>,
    folder: &Path,
    matches: impl Iterator<Item = &'a Vec<Stamp>>,
) -> Log {
    let stamps = matches.flat_map(|files| {
        let mut files = Vec::from_iter(files);
        files.sort_by_cached_key(|it| Vec::from_iter(it.spelling.iter().map(natural_key)));
        files
    });
    let mut seen = FxHashSet::default();
    let source = |stamp: &Stamp| {
        Source::File(stamp.path.clone(), folder.join(&stamp.spelling).display().to_string())
    };
    Log {
        format: format.clone(),
        sources: stamps.filter(|stamp| seen.insert(&stamp.path)).map(source).collect(),
    }
}

/// Puts `part9` before `part10`: a run of digits counts as one character, and then by its value.
fn natural_key(name: &OsStr) -> Vec<(u8, usize, Vec<u8>)> {
    let runs = name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let key = |run: &[u8]| {
        if !run[0].is_ascii_digit() {
            return (run[0], 0, Vec::new());
        }
        let digits = Vec::from_iter(run.iter().copied().skip_while(|&digit| digit == b'0'));
        (b'0', digits.len(), digits)
    };
    runs.map(key).collect()
}

/// The files of a system's logs, as the database knows them.
pub struct Listings(Vec<(Shared<LogFormat>, Vec<Listing>)>);

impl Listings {
    /// `None` if there are no files, or a `log` block has a mistake.
    pub fn of(db: &dyn Db, blocks: &[(File, &Placed<LogSyntax>)]) -> Option<Self> {
        let listed = |(file, log): &(File, &Placed<LogSyntax>)| {
            let listings = log.paths.iter().map(|path| db.listing(file.folder(db), &path.text));
            Some((log.format.clone()?, listings.collect::<Vec<_>>()))
        };
        let all: Vec<_> = blocks.iter().map(listed).collect::<Option<_>>()?;
        let has_files =
            all.iter().flat_map(|(_, listings)| listings).any(|it| !it.now(db).files.is_empty());
        has_files.then_some(Self(all))
    }

    fn job<'db, S>(&self, study: S, version: impl Fn(Listing) -> &'db Listed) -> LogJob<S> {
        let (mut logs, mut stamps) = (Vec::new(), Vec::new());
        for (format, listings) in &self.0 {
            let files = || listings.iter().map(|&listing| &version(listing).files);
            logs.push(log_of(format, Path::new(""), files()));
            stamps.extend(files().flatten().cloned());
        }
        LogJob { logs, stamps, study }
    }

    /// `None` until its job has run. While it runs because a log has changed, the last result stands.
    pub fn study<'db, S: Study>(
        &self,
        db: &'db dyn Db,
        study: S,
        jobs: &mut Jobs,
    ) -> Option<&'db Result<S::Output, Error>> {
        let now = jobs.result(db, self.job(study.clone(), |listing| listing.now(db)));
        now.or_else(|| jobs.earlier_result(db, &self.job(study, |listing| listing.before(db))))
    }
}

#[derive(Hash)]
struct LogJob<S> {
    logs: Vec<Log>,
    /// Only to tell versions apart.
    stamps: Vec<Stamp>,
    study: S,
}

impl<S: Study> Job for LogJob<S> {
    type Output = Result<S::Output, Error>;

    fn title(&self) -> String {
        S::TITLE.to_owned()
    }

    fn budget(&self) -> u64 {
        u64::MAX
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        self.study.run(&self.logs, &mut |done, total| budget.report(done, total).is_ok())
    }

    fn bytes(output: &Self::Output) -> usize {
        output.as_ref().map_or(0, S::bytes)
    }
}
