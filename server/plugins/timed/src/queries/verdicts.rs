//! One query for each invariant, and a job for any that is too dear to decide while typing.

use std::sync::Arc;

use tacit_engine::jobs::{Answer, Attempt, Budget, Job, Jobs};
use tacit_engine::{BudgetSetting, Db, File, Shared, names};

use super::Scope;
use crate::analysis::shape::{Shape, shape};
use crate::analysis::verdict::{Decision, Leg, Verdict, decide};
use crate::model::{Invariant, Machine, Mention, Pattern, Role};

pub const VERDICT_BUDGET: BudgetSetting = BudgetSetting { name: "verdict", default: 100_000_000 };

/// Keyed by content alone, so neither moving text nor renaming asks anything again.
#[salsa::interned]
struct Question<'db> {
    machine: Shared<Machine>,
    invariant: Shared<Invariant>,
    #[returns(copy)]
    budget: u64,
}

/// A pattern that nothing in the machine matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    /// Its place among the mentions that were checked.
    pub index: usize,
    pub pattern: Pattern,
    pub role: Role,
    pub is_exclusion: bool,
    pub nearest: Option<String>,
}

/// An invariant held against a machine.
#[derive(Debug)]
pub struct Check {
    pub unknown: Vec<Unknown>,
    pub invariant: Shared<Invariant>,
    /// `None` if an unknown name makes the question pointless.
    attempt: Option<Attempt<VerdictJob>>,
}

impl Check {
    /// `None` while a job works on it, or if it has an unknown name.
    pub fn decision<'a>(&'a self, db: &'a dyn Db, jobs: &mut Jobs) -> Option<&'a Decision> {
        match self.attempt.as_ref()?.answer(db, jobs) {
            Answer::SoFar(decision) if decision.verdict == Verdict::Undecided => None,
            Answer::SoFar(decision) | Answer::Final(decision) => Some(decision),
        }
    }
}

#[derive(Clone, Debug, Hash)]
struct VerdictJob {
    machine: Shared<Machine>,
    invariant: Shared<Invariant>,
    budget: u64,
}

impl Job for VerdictJob {
    type Output = Decision;

    fn title(&self) -> String {
        "Checking an invariant".to_owned()
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn run(&self, budget: &mut Budget) -> Decision {
        decide(&self.machine, &self.invariant, budget)
    }

    fn bytes(decision: &Decision) -> usize {
        match &decision.verdict {
            Verdict::Violated(violation, _) => violation.witness.steps().count() * size_of::<Leg>(),
            _ => 0,
        }
    }
}

/// One for each of a spec's invariants. `None` if it has a mistake or no machine.
///
/// Questions are made in here and nowhere else: salsa frees only what a query has interned.
#[salsa::tracked(no_eq)]
pub fn checks(db: &dyn Db, file: File) -> Vec<Option<Arc<Check>>> {
    let (scope, budget) = (Scope::of(db, file), VERDICT_BUDGET.value_for(db, file));
    let checks = scope.spec().invariants.iter().map(|syntax| {
        let machine = &scope.source(scope.resolve(&syntax.subject))?.text.model;
        let question = Question::new(db, machine, syntax.model.as_ref()?, budget);
        Some(invariant_check(db, question).clone())
    });
    let checks: Vec<_> = checks.collect();
    Attempt::try_together(checks.iter().flatten().filter_map(|check| check.attempt.as_ref()));
    checks
}

#[salsa::tracked(no_eq)]
fn invariant_check<'db>(db: &'db dyn Db, question: Question<'db>) -> Arc<Check> {
    let (machine, invariant) = (question.machine(db).clone(), question.invariant(db).clone());
    let unknown = unknown(&machine, invariant.mentions());
    let is_pointless = unknown.iter().any(|name| !name.is_exclusion);
    let job = VerdictJob { machine, invariant: invariant.clone(), budget: question.budget(db) };
    let attempt = (!is_pointless).then(|| Attempt::new(job, |decision| decision.ran_out));
    Arc::new(Check { unknown, invariant, attempt })
}

/// Text that nothing contains counts only in an exclusion. Anywhere else the verdict shows it.
pub fn unknown<'a>(machine: &Machine, mentions: impl Iterator<Item = Mention<'a>>) -> Vec<Unknown> {
    let check = |(index, Mention { pattern, role, is_exclusion }): (usize, Mention<'_>)| {
        let known = if role == Role::Input { &machine.inputs } else { &machine.outputs };
        let nearest = match pattern {
            Pattern::Name(name) if known.find(name).is_none() => names::nearest(name, known.iter()),
            Pattern::Containing(_)
                if is_exclusion && !known.iter().any(|it| pattern.matches(it)) =>
            {
                None
            }
            _ => return None,
        };
        let (pattern, nearest) = (pattern.clone(), nearest.map(str::to_owned));
        Some(Unknown { index, pattern, role, is_exclusion, nearest })
    };
    mentions.enumerate().filter_map(check).collect()
}

#[salsa::interned]
struct MachineKey<'db> {
    machine: Shared<Machine>,
}

pub fn machine_shape<'db>(db: &'db dyn Db, machine: &Shared<Machine>) -> &'db Shape {
    shape_of_machine(db, MachineKey::new(db, machine.clone()))
}

#[salsa::tracked]
fn shape_of_machine<'db>(db: &'db dyn Db, key: MachineKey<'db>) -> Shape {
    shape(key.machine(db))
}
