//! The observations of a rules file, and what is worked out from them, as jobs.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Answer, Attempt, Budget, Exhausted, Job, Jobs};
use tacit_engine::{Db, File, Listed, Listing, Shared, Stamp};
use tacit_records::Error;

use crate::analysis::calibrated::{Calibrated, DEFAULT_FALSE_ALARMS, MAX_GIVEN};
use crate::analysis::classic::{Classic, Limits};
use crate::analysis::figures::figures;
use crate::analysis::{Mined, Stop};
use crate::model::{Criteria, Figures, Item, Method, Observations, Roles, Rule};
use crate::reading::{self, Follower, Plan, sources};
use crate::syntax::{RulesFile, rules_file};

/// How many rules an editor offers.
const SUGGESTIONS: usize = 10;
/// For the classic method in an editor, where a result may never be looked at.
const EDITOR_LIMITS: Limits =
    Limits { itemsets: 1_000_000, splits: 100_000_000, ..Limits::DEFAULT };

/// A file that two patterns match comes once.
pub fn distinct<'a>(stamps: impl Iterator<Item = &'a Stamp>) -> Vec<Stamp> {
    let mut seen = FxHashSet::default();
    stamps.filter(|stamp| seen.insert(&stamp.path)).cloned().collect()
}

/// Outlasts edits, and spares a job the reading of what another has read.
#[salsa::tracked(no_eq)]
fn follower(_db: &dyn Db, _file: File) -> Arc<Mutex<Follower>> {
    Arc::default()
}

struct Reading {
    stamps: Vec<Stamp>,
    plan: Plan,
    follower: Arc<Mutex<Follower>>,
}

impl Hash for Reading {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.stamps, &self.plan).hash(hasher);
    }
}

impl Job for Reading {
    type Output = Result<Shared<Observations>, Error>;

    fn title(&self) -> String {
        "Reading observations".to_owned()
    }

    fn budget(&self) -> u64 {
        u64::MAX
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        let progress = &mut |done, total| budget.report(done, total).is_ok();
        let observations = match self.plan.schema.window {
            Some(_) => self.follower.lock().catch_up(&self.stamps, &self.plan, progress),
            None => reading::read(&sources(&self.stamps), self.plan.clone(), progress),
        };
        observations.map(Shared::new)
    }

    fn bytes(output: &Self::Output) -> usize {
        output.as_ref().map_or(0, |observations| observations.bytes())
    }
}

/// A rules file with the observations that it names.
#[derive(Clone, Copy)]
pub struct Observed<'db> {
    pub file: File,
    pub written: &'db RulesFile,
    pub observations: &'db Shared<Observations>,
}

impl<'db> Observed<'db> {
    /// `None` if there are no files, or until they have been read. While they are read because they
    /// have changed, the last result stands.
    pub fn of(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Option<Result<Self, &'db Error>> {
        let written = rules_file(db, file);
        let listings = Vec::from_iter(
            written
                .block
                .as_ref()?
                .paths
                .iter()
                .map(|path| db.listing(file.folder(db), &path.text)),
        );
        let job = |version: &dyn Fn(Listing) -> &'db Listed| Reading {
            stamps: distinct(listings.iter().flat_map(|&listing| &version(listing).files)),
            plan: Plan { schema: written.schema.clone(), guesses: true, ..Plan::default() },
            follower: follower(db, file).clone(),
        };
        let now = Some(job(&|listing| listing.now(db))).filter(|job| !job.stamps.is_empty())?;
        let read = jobs
            .result(db, now)
            .or_else(|| jobs.earlier_result(db, &job(&|listing| listing.before(db))))?;
        Some(read.as_ref().map(|observations| Self { file, written, observations }))
    }

    fn rules(&self) -> Vec<Rule<Item>> {
        self.written
            .rules
            .iter()
            .map(|written| self.observations.resolve(&written.expectation.rule))
            .collect()
    }

    /// One for each rule, or none until a job has counted them.
    pub fn figures(&self, db: &dyn Db, jobs: &mut Jobs) -> Vec<Figures> {
        let job =
            Counting { observations: self.observations.clone(), rules: Shared::new(self.rules()) };
        let attempt = Attempt::new(job, Result::is_err);
        let (Answer::Final(figures) | Answer::SoFar(figures)) = attempt.answer(db, jobs);
        figures.clone().unwrap_or_default()
    }

    /// The best rules that the file lacks.
    pub fn suggestions(
        &self,
        db: &'db dyn Db,
        jobs: &mut Jobs,
    ) -> Option<&'db Result<Vec<Mined>, Stop>> {
        self.written.block.as_ref().filter(|block| block.is_whole)?;
        let mut known = self.rules();
        known.sort_unstable();
        let (roles, criteria) = (
            self.written.schema.roles.clone(),
            Criteria { threshold: None, ..self.written.criteria },
        );
        jobs.result(db, Mining { observations: self.observations.clone(), roles, criteria, known })
    }
}

#[derive(Clone, Hash)]
struct Counting {
    observations: Shared<Observations>,
    rules: Shared<Vec<Rule<Item>>>,
}

impl Job for Counting {
    type Output = Result<Vec<Figures>, Exhausted>;

    fn title(&self) -> String {
        "Checking rules".to_owned()
    }

    fn budget(&self) -> u64 {
        u64::MAX
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        figures(
            &self.observations.rows,
            self.observations.universe(),
            &Vec::from_iter(self.rules.iter()),
            budget,
        )
    }

    fn bytes(output: &Self::Output) -> usize {
        output.as_deref().map_or(0, size_of_val)
    }
}

#[derive(Hash)]
struct Mining {
    observations: Shared<Observations>,
    roles: Roles,
    criteria: Criteria,
    /// In order.
    known: Vec<Rule<Item>>,
}

impl Job for Mining {
    type Output = Result<Vec<Mined>, Stop>;

    fn title(&self) -> String {
        "Mining rules".to_owned()
    }

    fn budget(&self) -> u64 {
        u64::MAX
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        let Self { observations, criteria, known, .. } = self;
        let (budget, sides) = (Mutex::new(budget), &self.roles.sides(observations));
        let is_wanted = &|| budget.lock().report(0, 1).is_ok();
        if criteria.method == Method::Calibrated {
            let (false_alarms, max_given, top) = (DEFAULT_FALSE_ALARMS, MAX_GIVEN, SUGGESTIONS);
            let calibrated = Calibrated {
                observations,
                sides,
                criteria: *criteria,
                false_alarms,
                max_given,
                top,
                known,
                seed: 0,
                is_wanted,
            };
            return calibrated.suggest();
        }
        let (rows, thresholds, top) =
            (&observations.rows, criteria.thresholds(), Some(known.len() + SUGGESTIONS));
        let (_, tests) = Classic {
            rows,
            sides,
            thresholds,
            max_size: None,
            top,
            limits: EDITOR_LIMITS,
            is_wanted,
        }
        .mine()?;
        let is_new =
            |mined: &Mined| known.binary_search(&mined.expectation.rule.map(|&item| item)).is_err();
        Ok(tests.iter().filter(is_new).take(SUGGESTIONS).collect())
    }

    fn bytes(_: &Self::Output) -> usize {
        256 * SUGGESTIONS
    }
}
