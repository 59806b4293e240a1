//! What a command is about: a spec, a DOT machine or a bare log, with its machine, logs and user.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tacit_engine::command::{named_data, named_file};
use tacit_engine::{
    Db, Diagnostic, File, Host, ProgressBar, Report, Severity, Shared, codes as shared, wording,
};
use tacit_records::Source;

use crate::codes;
use crate::model::{LogFormat, Machine};
use crate::present::check_spec;
use crate::queries::{Scope, System, Target, log_of};
use crate::reading::{Log, Progress};
use crate::studies::{Learning, Study};
use crate::syntax::dot::dot_file;
use crate::syntax::{DOT, Placed, TFSM, UserSyntax};

#[derive(clap::Args)]
pub(super) struct Choice {
    /// A .tfsm spec or a DOT machine; for `suggest` and `learn user` also a log
    pub(super) spec: PathBuf,
    /// The machine, if the spec has several
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// The `log` block to use [default: all of the machine's, or for LOG the first one's options]
    #[arg(long, value_name = "NAME")]
    log: Option<String>,
}

/// A spec or machine with these errors keeps a command from doing its job.
#[derive(Debug)]
pub(super) struct Broken(pub(super) Vec<Diagnostic>);

impl std::fmt::Display for Broken {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the spec has errors")
    }
}

pub(super) struct Subject<'a> {
    choice: &'a Choice,
    pub(super) file: File,
    pub(super) is_dot: bool,
    pub(super) system: System,
    pub(super) machine: Option<Shared<Machine>>,
}

/// Any file that is not named as a spec or a machine is taken for a log.
pub(super) fn is_log(path: &Path) -> bool {
    !TFSM.has_extension_of(path) && !DOT.has_extension_of(path)
}

/// The machine in a DOT file.
pub(super) fn dot_machine(db: &dyn Db, file: File) -> anyhow::Result<Shared<Machine>> {
    let dot = dot_file(db, file);
    let problems = dot.problems.iter().map(|problem| problem.diagnostic(file, 0));
    let errors: Vec<_> = shared::invalid_encoding(db, file).into_iter().chain(problems).collect();
    match &dot.machine {
        Some(text) if errors.is_empty() => Ok(text.model.clone()),
        _ => bail!(Broken(errors)),
    }
}

/// Runs something that reads logs, with a progress bar.
pub(super) fn reading<T>(
    title: &'static str,
    read: impl FnOnce(&mut Progress<'_>) -> Result<T, tacit_records::Error>,
) -> anyhow::Result<T> {
    let mut bar = ProgressBar::new(title);
    Ok(read(&mut |done, total| {
        bar.show_bytes(done, total);
        true
    })?)
}

pub(super) fn study<S: Study>(study: &S, logs: &[Log]) -> anyhow::Result<S::Output> {
    reading(S::TITLE, |progress| study.run(logs, progress))
}

/// The logs that a user named.
pub(super) fn named_log(format: &Shared<LogFormat>, paths: &[PathBuf]) -> anyhow::Result<Log> {
    if paths.iter().any(|path| path == Path::new("-")) {
        ensure!(paths.len() == 1, "`-` is standard input, and must be the only log");
        return Ok(Log { format: format.clone(), sources: vec![Source::StandardInput] });
    }
    let stamps: Vec<_> = paths.iter().map(|path| named_data(path)).collect::<Result<_, _>>()?;
    Ok(log_of(format, Path::new(""), stamps.iter()))
}

impl Choice {
    pub(super) fn open(&self, host: &Host) -> anyhow::Result<Subject<'_>> {
        let db = host.db();
        ensure!(!is_log(&self.spec), "`{}` is not a .tfsm, .dot or .gv file", self.spec.display());
        let file = named_file(db, &self.spec)?;
        if crate::is_dot(db, file) {
            let machine = Some(dot_machine(db, file)?);
            return Ok(Subject { choice: self, file, is_dot: true, system: None, machine });
        }
        // Settings hide none of these. A violation does not make a spec broken.
        let mut report = Report::default();
        check_spec(db, file, &mut report);
        report.diagnostics.retain(|it| {
            it.severity == Severity::Error && it.code != codes::INVARIANT_VIOLATED.name
        });
        ensure!(report.diagnostics.is_empty(), Broken(report.diagnostics));

        let scope = Scope::of(db, file);
        let system = self.system(&scope)?;
        let machine = scope.whole_machine(system);
        ensure!(
            machine.is_some() == system.is_some(),
            "the machine has an error; `tacit check` shows it"
        );
        Ok(Subject { choice: self, file, is_dot: false, system, machine })
    }

    fn system(&self, scope: &Scope<'_>) -> anyhow::Result<System> {
        let spec = self.spec.display();
        let names =
            || wording::list(scope.machines.iter().map(|it| wording::name(it.name())), "or");
        match (&self.machine, scope.machines.len()) {
            (None, 0) => Ok(None),
            (None, 1) => Ok(Some(0)),
            (None, _) => bail!("`{spec}` has several machines; choose {} with --machine", names()),
            (Some(_), 0) => bail!("`{spec}` has no machine"),
            (Some(name), _) => match scope.find(name) {
                None => bail!("`{spec}` has no machine `{name}`; choose {}", names()),
                found => Ok(found),
            },
        }
    }
}

impl Subject<'_> {
    pub(super) fn name(&self) -> std::path::Display<'_> {
        self.choice.spec.display()
    }

    /// `None` for a DOT machine.
    pub(super) fn scope<'db>(&self, db: &'db dyn Db) -> Option<Scope<'db>> {
        (!self.is_dot).then(|| Scope::of(db, self.file))
    }

    pub(super) fn needed_machine(&self) -> anyhow::Result<&Shared<Machine>> {
        self.machine
            .as_ref()
            .with_context(|| format!("`{}` has no machine, and this needs one", self.name()))
    }

    pub(super) fn machine_name<'db>(&self, db: &'db dyn Db) -> Option<&'db str> {
        Some(self.scope(db)?.machines[self.system?].name())
    }

    /// The spec's own logs, each with its patterns that match no file.
    fn declared_logs(&self, db: &dyn Db) -> anyhow::Result<Vec<(Log, Vec<PathBuf>)>> {
        let mut blocks = self.scope(db).map_or_default(|scope| scope.logs(db, self.system));
        if let Some(name) = &self.choice.log {
            blocks.retain(|(_, log)| *log.subject.name.text == **name);
            ensure!(!blocks.is_empty(), "`{}` has no log `{name}`", self.name());
        }
        let mut logs = Vec::new();
        for (file, block) in blocks {
            let below =
                pathdiff::diff_paths(file.folder(db), self.file.folder(db)).unwrap_or_default();
            let folder: PathBuf =
                self.choice.spec.with_file_name("").join(below).components().collect();
            let listed = |pattern: &str| &db.listing(file.folder(db), pattern).now(db).files;
            let patterns = || block.paths.iter().map(|path| &*path.text);
            let format =
                block.format.as_ref().context("a log has an error; `tacit check` shows it")?;
            let unmatched =
                patterns().filter(|it| listed(it).is_empty()).map(|it| folder.join(it)).collect();
            logs.push((log_of(format, &folder, patterns().map(listed)), unmatched));
        }
        Ok(logs)
    }

    /// How files that are named on the command line are read.
    pub(super) fn log_format(&self, db: &dyn Db) -> anyhow::Result<Shared<LogFormat>> {
        let first = self.declared_logs(db)?.into_iter().next();
        Ok(first.map_or_else(|| Shared::new(LogFormat::default()), |(log, _)| log.format))
    }

    /// The named files, or else the spec's own.
    pub(super) fn logs(&self, db: &dyn Db, named: &[PathBuf]) -> anyhow::Result<Vec<Log>> {
        if !named.is_empty() {
            return Ok(vec![named_log(&self.log_format(db)?, named)?]);
        }
        let (logs, unmatched): (Vec<_>, Vec<_>) = self.declared_logs(db)?.into_iter().unzip();
        ensure!(
            !logs.is_empty(),
            "there is no log to read: name one after `{}`, or give the spec a `log` block",
            self.name()
        );
        match unmatched.concat().first() {
            Some(pattern) => bail!("no log matches `{}`: there is no such file", pattern.display()),
            None => Ok(logs),
        }
    }

    /// The block of that name, or else the first.
    pub(super) fn user<'db>(
        &self,
        db: &'db dyn Db,
        name: Option<&str>,
    ) -> Option<(File, &'db Placed<UserSyntax>)> {
        let users = self.scope(db)?.users(db, self.system);
        users.into_iter().find(|(_, user)| name.is_none_or(|name| *user.subject.name.text == *name))
    }

    /// The one of that name, or else the first with a weight. A block with none was written by hand.
    pub(super) fn learnt_user<'db>(
        &self,
        db: &'db dyn Db,
        name: Option<&str>,
    ) -> Option<(File, &'db Placed<UserSyntax>)> {
        if name.is_some() {
            return self.user(db, name);
        }
        let mut users = self.scope(db)?.users(db, self.system).into_iter();
        users.find(|(_, user)| user.block.as_ref().is_some_and(|block| block.weight.is_some()))
    }

    /// The logs that stand for the users, unless a block does or there are none.
    pub(super) fn user_logs(
        &self,
        db: &dyn Db,
        user: Option<&str>,
        named: &[PathBuf],
    ) -> anyhow::Result<Option<Vec<Log>>> {
        ensure!(
            user.is_none() || named.is_empty(),
            "give either `--user` or logs to learn a user from"
        );
        if !named.is_empty() {
            return self.logs(db, named).map(Some);
        }
        let logs: Vec<_> = self.declared_logs(db)?.into_iter().map(|(log, _)| log).collect();
        let has_files = logs.iter().any(|log| !log.sources.is_empty());
        Ok((has_files && self.user(db, user).is_none()).then_some(logs))
    }

    /// The machine, its accepted invariants, and the user of that name or the first or the uniform one.
    pub(super) fn declared_target(
        &self,
        host: &mut Host,
        user: Option<&str>,
    ) -> anyhow::Result<Target> {
        let machine = self.needed_machine()?;
        if let Some(name) = user.filter(|_| self.user(host.db(), user).is_none()) {
            ensure!(!self.is_dot, "`--user` needs a spec; a DOT file has no users");
            bail!("the machine has no user `{name}`");
        }
        let Some(index) = self.system else {
            return Ok(Target::bare(host.db(), self.file, machine));
        };
        let target = host.settle(|db, jobs| {
            Target::in_scope(db, &Scope::of(db, self.file), index, user, jobs)
        })?;
        target.ok().context("the machine or its user has an error; `tacit check` shows it")
    }

    /// The same, with a user learnt from [`Subject::user_logs`] if there are any.
    pub(super) fn target(
        &self,
        host: &mut Host,
        user: Option<&str>,
        named: &[PathBuf],
    ) -> anyhow::Result<Target> {
        let mut target = self.declared_target(host, user)?;
        if let Some(logs) = self.user_logs(host.db(), user, named)? {
            target.follow(&study(&Learning { machine: self.machine.clone() }, &logs)?);
        }
        Ok(target)
    }
}
