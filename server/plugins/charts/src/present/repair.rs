//! The offer to add a message that rules out an implied scenario.

use indexmap::IndexMap;
use tacit_engine::jobs::{Answer, Jobs};
use tacit_engine::{Action, Db, Location, findings, owners};

use super::teller::{Teller, arrow_line};
use crate::analysis::{Insertion, RepairTask, Scenario};
use crate::model::Site;
use crate::queries::{DrawnSystem, RepairJob, SCENARIO_BUDGET, standing_alone};
use crate::{codes, write};

/// One for each warning at a place, if there is any.
pub fn repairs(db: &dyn Db, Location { file, span }: Location, jobs: &mut Jobs) -> Vec<Action> {
    // Only a warning that is on show gets a repair, so this waits for no other check.
    let found = findings(db, &[file]);
    let warnings = found.diagnostics.iter().filter(|it| it.code == codes::IMPLIED_SCENARIO.name);
    let places: Vec<_> = warnings
        .map(|it| it.location)
        .filter(|it| it.file == file && it.span.touches(span))
        .collect();
    let mut actions = Vec::new();
    for &source in [file].iter().chain(owners(db, file)).filter(|_| !places.is_empty()) {
        for (index, _) in standing_alone(db, source) {
            let Some(system) = DrawnSystem::new(db, source, index, &mut Vec::new()) else {
                continue;
            };
            let Answer::Final(scenarios) = system.scenarios(db).answer(db, jobs) else { continue };
            let teller = Teller { db, system: &system };
            for scenario in
                scenarios.found.iter().filter(|it| places.contains(&teller.at(it.last().site)))
            {
                let task = task(&teller, scenario, &scenarios.found);
                let repairs = jobs
                    .result(db, RepairJob { task, budget: SCENARIO_BUDGET.value_for(db, source) });
                actions.extend(
                    repairs.into_iter().flatten().find_map(|repair| action(&teller, repair)),
                );
            }
        }
    }
    actions
}

fn task(teller: &Teller<'_>, scenario: &Scenario, all: &[Scenario]) -> RepairTask {
    let (system, mut arrows) = (teller.system, IndexMap::<_, Vec<_>>::new());
    for (chart, model) in system.model.charts.iter().enumerate() {
        for site in (0..model.messages.len()).map(|message| Site { chart, message }) {
            if system.arrow(site).anchor.is_some() {
                arrows.entry(teller.at(site)).or_default().push(site);
            }
        }
    }
    RepairTask {
        system: system.model.clone(),
        channels: system.channels,
        checks: system.checks.clone(),
        scenario: scenario.clone(),
        others: all.iter().filter(|&other| other != scenario).cloned().collect(),
        arrows: arrows.into_values().collect(),
    }
}

fn action(teller: &Teller<'_>, insertion: &Insertion) -> Option<Action> {
    let site = insertion.gap.sites[0];
    let (file, edits) = write::insertion(teller.db, teller.system, insertion)?;
    let side = if insertion.gap.is_after { "after" } else { "before" };
    let place = teller.named_place(site).map_or(String::new(), |place| format!(" in {place}"));
    let title = format!(
        "Repair by changing the protocol: add `{}` {side} {}{place}",
        arrow_line(&insertion.message),
        teller.label(site)
    );
    Some(Action::fix(title, file, edits))
}
