//! Each analysis as a job, first tried at once in a query that its model keys.

use tacit_engine::jobs::{Attempt, Budget, Job};
use tacit_engine::{BudgetSetting, Db, Shared};

use super::DrawnSystem;
use crate::analysis::{
    Check, Ending, Flaws, Insertion, RepairTask, Scenarios, Search, flaws, forbidden_run,
    implied_ending, implied_scenarios,
};
use crate::model::{Channels, Expected, Step, System};

pub const SCENARIO_BUDGET: BudgetSetting =
    BudgetSetting { name: "scenarios", default: 250_000_000 };

/// What all questions about a system share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    system: Shared<System>,
    channels: Channels,
    budget: u64,
}

impl<'db> DrawnSystem<'db> {
    fn question(&self, db: &'db dyn Db, checks: &[Check], pattern: &[Expected]) -> Question<'db> {
        let budget = SCENARIO_BUDGET.value_for(db, self.file);
        let subject = Subject { system: self.model.clone(), channels: self.channels, budget };
        Question::new(db, subject, checks.to_vec(), pattern.to_vec())
    }

    pub fn scenarios(&self, db: &'db dyn Db) -> &'db Attempt<ScenarioJob> {
        system_scenarios(db, self.question(db, &[], &[]))
    }

    pub fn ending(&self, db: &'db dyn Db) -> &'db Attempt<EndingJob> {
        system_ending(db, self.question(db, &[], &[]))
    }

    pub fn flaws(&self, db: &'db dyn Db) -> &'db Attempt<FlawJob> {
        system_flaws(db, self.question(db, &self.checks, &[]))
    }

    pub fn forbidden(&self, db: &'db dyn Db, pattern: &[Expected]) -> &'db Attempt<ForbidJob> {
        forbidden(db, self.question(db, &[], pattern))
    }
}

#[salsa::interned]
struct Question<'db> {
    subject: Subject,
    checks: Vec<Check>,
    pattern: Vec<Expected>,
}

#[salsa::tracked(no_eq)]
fn system_scenarios<'db>(db: &'db dyn Db, question: Question<'db>) -> Attempt<ScenarioJob> {
    Attempt::new(ScenarioJob(question.subject(db).clone()), |scenarios| scenarios.ran_out)
}

#[salsa::tracked(no_eq)]
fn system_ending<'db>(db: &'db dyn Db, question: Question<'db>) -> Attempt<EndingJob> {
    Attempt::new(EndingJob(question.subject(db).clone()), Search::ran_out)
}

#[salsa::tracked(no_eq)]
fn system_flaws<'db>(db: &'db dyn Db, question: Question<'db>) -> Attempt<FlawJob> {
    let job = FlawJob(question.subject(db).clone(), question.checks(db).clone());
    Attempt::new(job, |flaws| !flaws.unfinished.is_empty())
}

#[salsa::tracked(no_eq)]
fn forbidden<'db>(db: &'db dyn Db, question: Question<'db>) -> Attempt<ForbidJob> {
    let job = ForbidJob(question.subject(db).clone(), question.pattern(db).clone());
    Attempt::new(job, Search::ran_out)
}

#[derive(Clone, Debug, Hash)]
pub struct ScenarioJob(Subject);

impl Job for ScenarioJob {
    type Output = Scenarios;

    fn title(&self) -> String {
        "Searching for implied scenarios".to_owned()
    }

    fn budget(&self) -> u64 {
        self.0.budget
    }

    fn run(&self, budget: &mut Budget) -> Scenarios {
        implied_scenarios(&self.0.system, self.0.channels, budget)
    }

    fn bytes(scenarios: &Scenarios) -> usize {
        // A belief's steps are about as many again.
        scenarios.found.iter().map(|scenario| 2 * size_of_val(&*scenario.specified)).sum()
    }
}

#[derive(Clone, Debug, Hash)]
pub struct EndingJob(Subject);

impl Job for EndingJob {
    type Output = Search<Ending>;

    fn title(&self) -> String {
        "Searching for implied endings".to_owned()
    }

    /// A hint should not take as long as the warnings may.
    fn budget(&self) -> u64 {
        self.0.budget / 8
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        implied_ending(&self.0.system, self.0.channels, budget)
    }

    fn bytes(ending: &Self::Output) -> usize {
        if let Search::Found(ending) = ending { size_of_val(&*ending.trace) } else { 0 }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct FlawJob(Subject, Vec<Check>);

impl Job for FlawJob {
    type Output = Flaws;

    fn title(&self) -> String {
        "Checking sequence charts".to_owned()
    }

    fn budget(&self) -> u64 {
        self.0.budget
    }

    fn run(&self, budget: &mut Budget) -> Flaws {
        flaws(&self.0.system, &self.1, budget)
    }

    fn bytes(flaws: &Flaws) -> usize {
        2 * size_of_val(&*flaws.found)
    }
}

#[derive(Clone, Debug, Hash)]
pub struct ForbidJob(Subject, Vec<Expected>);

impl Job for ForbidJob {
    type Output = Search<Vec<Step>>;

    fn title(&self) -> String {
        "Searching for a forbidden scenario".to_owned()
    }

    fn budget(&self) -> u64 {
        self.0.budget
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        forbidden_run(&self.0.system, self.0.channels, &self.1, budget)
    }

    fn bytes(run: &Self::Output) -> usize {
        if let Search::Found(run) = run { size_of_val(&**run) } else { 0 }
    }
}

#[derive(Debug, Hash)]
pub struct RepairJob {
    pub task: RepairTask,
    pub budget: u64,
}

impl Job for RepairJob {
    type Output = Vec<Insertion>;

    fn title(&self) -> String {
        "Searching for a repair".to_owned()
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn run(&self, budget: &mut Budget) -> Self::Output {
        self.task.repairs(budget)
    }

    fn bytes(repairs: &Self::Output) -> usize {
        size_of_val(&**repairs)
    }
}
