//! Event-B: exploring machines, scenarios that follow refinement, and Java with its tests.
//!
//! Data flows one way: [`syntax`] lowers text to the [`model`], [`analysis`] judges models,
//! [`queries`] memoises that, and [`present`], [`java`] and [`commands`] put it in words.

mod analysis;
mod codes;
mod commands;
mod editing;
mod java;
mod model;
mod present;
mod queries;
mod syntax;

use tacit_engine::command::Outcome;
use tacit_engine::ide::Editing;
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::Offer;
use tacit_engine::{
    Action, BudgetSetting, Code, Db, File, Host, Language, Lens, Plugin, Region, Report, Source,
    Span,
};

use crate::syntax::{EVENT_B, RODIN, SCENARIO};

pub struct EventB;

static LANGUAGES: [&Language; 3] = [&EVENT_B, &RODIN, &SCENARIO];

fn is_scenario(db: &dyn Db, file: File) -> bool {
    Source::of(db, file).language_among(&LANGUAGES) == Some(&SCENARIO)
}

impl Plugin for EventB {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        codes::ALL
    }

    fn budgets(&self) -> &'static [BudgetSetting] {
        &[queries::ANIMATION_BUDGET]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        source
            .language_among(&LANGUAGES)
            .map(|language| source.whole(language))
            .into_iter()
            .collect()
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        report.diagnostics.extend(tacit_engine::codes::invalid_encoding(db, file));
        if is_scenario(db, file) {
            present::check_scenarios(db, file, report);
        } else {
            present::check_machines(db, file, report);
        }
    }

    fn actions(&self, db: &dyn Db, file: File, _: Span, jobs: &mut Jobs) -> Vec<Action> {
        if is_scenario(db, file) { present::actions(db, file, jobs) } else { Vec::new() }
    }

    fn lenses(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
        if is_scenario(db, file) {
            present::scenario_lenses(db, file, jobs)
        } else {
            present::machine_lenses(db, file, jobs)
        }
    }

    fn editing(&self) -> Option<&'static dyn Editing> {
        Some(&Self)
    }

    fn pictures<'db>(&self, db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
        present::pictures(db, file, jobs)
    }

    fn commands(&self) -> Vec<clap::Command> {
        commands::all()
    }

    fn run(
        &self,
        host: &mut Host,
        name: &str,
        arguments: &clap::ArgMatches,
    ) -> anyhow::Result<Outcome> {
        commands::run(host, name, arguments)
    }
}
