//! Coverage and suggestions, as a job for each machine.

use std::hash::{Hash, Hasher};

use tacit_engine::jobs::{Budget, Exhausted, Job, Jobs};
use tacit_engine::{BudgetSetting, Db, File, Shared};

use super::{Listings, Resolution, Scope, checks};
use crate::analysis::mining::{Mined, Request, mine};
use crate::analysis::verdict::Verdict;
use crate::model::{Invariant, Machine, User};
use crate::studies::{Learning, Learnt};

pub const MINING_BUDGET: BudgetSetting = BudgetSetting { name: "mining", default: 10_000_000_000 };
pub const DEFAULT_REQUEST: Request = Request { top: 10, coverage: 1.0, seed: 0 };

/// A machine to mine from, who uses it, and what is already known to hold on it.
#[derive(Clone)]
pub struct Target {
    pub machine: Shared<Machine>,
    /// `None` is the uniform user.
    pub user: Option<Shared<User>>,
    pub origin: UserOrigin,
    pub(super) accepted: Vec<Shared<Invariant>>,
    pub(super) budget: u64,
}

#[derive(Clone, PartialEq, Eq)]
pub enum UserOrigin {
    Block(Box<str>),
    Logs,
    Uniform,
}

impl UserOrigin {
    /// As JSON gives it.
    pub fn name(&self) -> &str {
        match self {
            Self::Block(name) => name,
            Self::Logs => "learnt",
            Self::Uniform => "uniform",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MiningError {
    /// The machine or the user has a mistake.
    Broken,
    /// Another job has to finish first.
    Pending,
}

/// The machines that a spec declares or speaks of. If there are none, all those in scope.
pub fn targets(scope: &Scope<'_>) -> Vec<usize> {
    let mut is_target: Vec<_> = scope.machines.iter().map(|it| it.file == scope.file()).collect();
    for invariant in &scope.spec().invariants {
        if let Resolution::Machine(index) = scope.resolve(&invariant.subject) {
            is_target[index] = true;
        }
    }
    let has_targets = is_target.contains(&true);
    let is_named = |index: usize| scope.find(scope.machines[index].name()) == Some(index);
    (0..is_target.len())
        .filter(|&index| (is_target[index] || !has_targets) && is_named(index))
        .collect()
}

impl Target {
    /// A machine that no spec speaks of.
    pub fn bare(db: &dyn Db, file: File, machine: &Shared<Machine>) -> Self {
        let budget = MINING_BUDGET.value_for(db, file);
        Self {
            machine: machine.clone(),
            user: None,
            origin: UserOrigin::Uniform,
            accepted: Vec::new(),
            budget,
        }
    }

    /// One of [`Scope::machines`], with the user of that name or else its first.
    pub fn in_scope(
        db: &dyn Db,
        scope: &Scope<'_>,
        machine: usize,
        user: Option<&str>,
        jobs: &mut Jobs,
    ) -> Result<Self, MiningError> {
        let model = scope.whole_machine(Some(machine)).ok_or(MiningError::Broken)?;
        let mut target = Self::bare(db, scope.file(), &model);
        let mut users = scope.users(db, Some(machine)).into_iter().map(|(_, it)| it);
        if let Some(it) = users.find(|it| user.is_none_or(|name| *it.subject.name.text == *name)) {
            target.user = Some(it.block.as_ref().ok_or(MiningError::Broken)?.model.clone());
            target.origin = UserOrigin::Block(it.subject.name.text.clone());
        }

        let mut verdict_jobs = Jobs::default();
        for (syntax, check) in scope.spec().invariants.iter().zip(checks(db, scope.file())) {
            if let Some(check) = check
                && scope.resolve(&syntax.subject) == Resolution::Machine(machine)
                && let Some(decision) = check.decision(db, &mut verdict_jobs)
                && matches!(decision.verdict, Verdict::Holds(_))
            {
                target.accepted.push(check.invariant.clone());
            }
        }
        jobs.extend(&verdict_jobs);
        target.accepted.sort_unstable_by_key(Shared::fingerprint);
        target.accepted.dedup();
        if verdict_jobs.is_pending() { Err(MiningError::Pending) } else { Ok(target) }
    }

    /// The same for its first user or, if it has none, one learnt from its logs if they can be read.
    pub fn with_logs(
        db: &dyn Db,
        scope: &Scope<'_>,
        machine: usize,
        jobs: &mut Jobs,
    ) -> Result<Self, MiningError> {
        let mut target = Self::in_scope(db, scope, machine, None, jobs)?;
        if target.origin == UserOrigin::Uniform
            && let Some(listings) = Listings::of(db, &scope.logs(db, Some(machine)))
        {
            let learning = Learning { machine: Some(target.machine.clone()) };
            let learnt = listings.study(db, learning, jobs).ok_or(MiningError::Pending)?;
            learnt.iter().for_each(|learnt| target.follow(learnt));
        }
        Ok(target)
    }

    /// Takes a learnt user, unless the logs had no step for it.
    pub fn follow(&mut self, Learnt { block, .. }: &Learnt) {
        if !block.model.moves[block.model.initial].is_empty() {
            (self.user, self.origin) = (Some(block.model.clone()), UserOrigin::Logs);
        }
    }

    /// `None` until its job has run.
    pub fn mine<'db>(
        &self,
        db: &'db dyn Db,
        request: Request,
        jobs: &mut Jobs,
    ) -> Option<&'db Mining> {
        jobs.result(db, MiningJob { target: self.clone(), request })
    }
}

pub type Mining = Result<Mined, Exhausted>;

struct MiningJob {
    target: Target,
    request: Request,
}

/// Leaves out the user's name, so that renaming restarts nothing.
impl Hash for MiningJob {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { target: Target { machine, user, accepted, budget, .. }, request } = self;
        (machine, user, accepted, budget).hash(hasher);
        (request.top, request.coverage.to_bits(), request.seed).hash(hasher);
    }
}

impl Job for MiningJob {
    type Output = Mining;

    fn title(&self) -> String {
        "Mining invariants".to_owned()
    }

    fn budget(&self) -> u64 {
        self.target.budget
    }

    fn run(&self, budget: &mut Budget) -> Mining {
        let Target { machine, user, accepted, .. } = &self.target;
        let accepted: Vec<_> = accepted.iter().map(|invariant| &**invariant).collect();
        mine(machine, user.as_deref(), &accepted, self.request, budget)
    }

    fn bytes(mining: &Mining) -> usize {
        const BYTES_PER_SUGGESTION: usize = 1024;
        mining.as_ref().map_or(0, |mined| mined.suggestions.len() * BYTES_PER_SUGGESTION)
    }
}
