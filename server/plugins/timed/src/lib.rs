//! Timed machines and invariants: `.tfsm` specs and DOT machines.
//!
//! Data flows one way: [`syntax`] lowers text to the [`model`], [`analysis`] judges models,
//! [`queries`] memoises that, and [`present`], [`editing`] and [`commands`] put it in words. Logs
//! come in through [`reading`], which [`studies`] connect to analyses.

mod analysis;
mod codes;
mod commands;
mod editing;
mod model;
mod present;
mod queries;
mod reading;
mod studies;
mod syntax;

use tacit_engine::command::Outcome;
use tacit_engine::ide::Editing;
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::Offer;
use tacit_engine::{
    Action, BudgetSetting, Code, Db, Diagnostic, File, Host, Language, Lens, Plugin, Region,
    Report, Source, Span, Suggestions,
};

use crate::syntax::{DOT, TFSM};

pub struct Timed;

static LANGUAGES: [&Language; 2] = [&TFSM, &DOT];

fn is_dot(db: &dyn Db, file: File) -> bool {
    Source::of(db, file).language_among(&LANGUAGES) == Some(&DOT)
}

impl Plugin for Timed {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        codes::ALL
    }

    fn budgets(&self) -> &'static [BudgetSetting] {
        &[queries::VERDICT_BUDGET, queries::MINING_BUDGET]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        source
            .language_among(&LANGUAGES)
            .map(|language| source.whole(language))
            .into_iter()
            .collect()
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        if is_dot(db, file) {
            present::check_dot(db, file, report);
        } else {
            present::check_spec(db, file, report);
            present::check_logs(db, file, report);
        }
    }

    fn syntax_errors(&self, db: &dyn Db, file: File) -> Vec<Diagnostic> {
        syntax::errors_in_machines(db, file).iter().map(|error| error.diagnostic(file, 0)).collect()
    }

    fn actions(&self, db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<Action> {
        if is_dot(db, file) {
            return present::create_spec(db, file, jobs).into_iter().collect();
        }
        let tighten = present::tighten(db, file, span, jobs);
        let mut mined: Vec<_> =
            self.suggestions(db, file, jobs).into_iter().flat_map(|it| it.items).collect();
        // Best first over all the machines. Gains that differ only by rounding keep their order.
        mined.sort_by_key(|it| std::cmp::Reverse((it.gain * 1e5).round() as u32));
        tighten.into_iter().chain(mined.into_iter().map(|it| it.insertion)).collect()
    }

    fn lenses(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
        if is_dot(db, file) {
            return Vec::new();
        }
        [present::lenses(db, file, jobs), present::log_lenses(db, file, jobs)].concat()
    }

    fn suggestions(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Suggestions> {
        if is_dot(db, file) {
            return Vec::new();
        }
        let mut all = present::suggestions(db, file, jobs);
        all.extend(present::log_suggestions(db, file, jobs));
        all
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
