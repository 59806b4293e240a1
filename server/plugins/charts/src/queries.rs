//! Connects files to the analysis, so that it is run again only when a system's model changes.

use rustc_hash::FxHashMap;
use tacit_engine::jobs::{Attempt, Budget, Job};
use tacit_engine::{BudgetSetting, Db, File, Shared, Source};

use crate::analysis::{Scenarios, implied_scenarios};
use crate::model::{Chart, Site, System};
use crate::syntax::hmsc::{ChartBody, GraphFile, Named, graph_file};
use crate::syntax::mscgen::chart_file;
use crate::syntax::{ChartText, MSCGEN};

pub const SCENARIO_BUDGET: BudgetSetting =
    BudgetSetting { name: "scenarios", default: 400_000_000 };

/// A system, and where each of its charts is drawn.
pub struct DrawnSystem<'db> {
    pub model: Shared<System>,
    /// One for each of [`System::charts`], but for those that are unknown.
    pub charts: Vec<Option<DrawnChart<'db>>>,
}

#[derive(Clone, Copy)]
pub struct DrawnChart<'db> {
    /// `None` if it stands alone.
    pub name: Option<&'db str>,
    pub file: File,
    pub text: &'db ChartText,
}

/// The files that a graph takes charts from.
pub fn chart_files(db: &dyn Db, graph: File) -> Vec<File> {
    let paths = graph_file(db, graph).charts.iter().filter_map(|chart| match &chart.body {
        ChartBody::From(path) => Some(graph.resolve(db, &path.text)),
        ChartBody::Written(_) => None,
    });
    paths.collect()
}

/// Whether a file that a graph names is in a notation that can be read.
pub fn is_readable_chart(db: &dyn Db, file: File) -> bool {
    crate::language_of(Source::of(db, file)) == Some(&MSCGEN)
}

/// Each chart name with its first declaration.
pub fn chart_numbers(graph: &GraphFile) -> FxHashMap<&str, usize> {
    graph.charts.iter().enumerate().rev().map(|(index, chart)| (&*chart.name.text, index)).collect()
}

impl<'db> DrawnSystem<'db> {
    pub fn of_chart(db: &'db dyn Db, file: File) -> Self {
        let text = &chart_file(db, file).chart;
        let model = Shared::new(System::of_one(text.model.clone()));
        Self { model, charts: vec![Some(DrawnChart { name: None, file, text })] }
    }

    pub fn of_graph(db: &'db dyn Db, file: File) -> Self {
        let graph = graph_file(db, file);
        let drawn = graph.charts.iter().map(|chart| {
            let (file, text) = match &chart.body {
                ChartBody::Written(text) => (file, text),
                ChartBody::From(path) => {
                    let file = Some(file.resolve(db, &path.text))
                        .filter(|&it| is_readable_chart(db, it))?;
                    (file, &chart_file(db, file).chart)
                }
            };
            Some(DrawnChart { name: Some(&chart.name.text), file, text })
        });
        // The last stands for every name that is not declared.
        let charts: Vec<_> = drawn.chain([None]).collect();
        let unknown = Shared::new(Chart::unknown());
        let model =
            |chart: &Option<DrawnChart<'_>>| chart.map_or(&unknown, |it| &it.text.model).clone();
        let mut system = System {
            charts: charts.iter().map(model).collect(),
            starts: Vec::new(),
            successors: vec![Vec::new(); charts.len()],
        };
        let numbers = chart_numbers(graph);
        let number = |name: &Named| numbers.get(&*name.text).copied().unwrap_or(graph.charts.len());
        for (from, to) in &graph.edges {
            let targets = from
                .as_ref()
                .map_or(&mut system.starts, |from| &mut system.successors[number(from)]);
            targets.extend(to.as_ref().map(number));
        }
        for targets in system.successors.iter_mut().chain([&mut system.starts]) {
            targets.sort_unstable();
            targets.dedup();
        }
        Self { model: Shared::new(system), charts }
    }

    pub fn chart_of(&self, site: Site) -> DrawnChart<'db> {
        self.charts[site.chart].expect("an unknown chart has no messages")
    }

    /// `file` is the one whose settings count.
    pub fn scenarios(&self, db: &'db dyn Db, file: File) -> &'db Attempt<ScenarioJob> {
        let job =
            ScenarioJob { system: self.model.clone(), budget: SCENARIO_BUDGET.value_for(db, file) };
        system_scenarios(db, Question::new(db, job))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScenarioJob {
    system: Shared<System>,
    budget: u64,
}

impl Job for ScenarioJob {
    type Output = Scenarios;

    fn title(&self) -> String {
        "Searching for implied scenarios".to_owned()
    }

    fn budget(&self) -> u64 {
        self.budget
    }

    fn run(&self, budget: &mut Budget) -> Scenarios {
        implied_scenarios(&self.system, budget)
    }

    fn bytes(scenarios: &Scenarios) -> usize {
        // A belief's sites are about as many again.
        scenarios.found.iter().map(|scenario| 2 * size_of_val(&*scenario.specified)).sum()
    }
}

#[salsa::interned]
struct Question<'db> {
    job: ScenarioJob,
}

#[salsa::tracked(no_eq)]
fn system_scenarios<'db>(db: &'db dyn Db, question: Question<'db>) -> Attempt<ScenarioJob> {
    Attempt::new(question.job(db).clone(), |scenarios| scenarios.ran_out)
}
