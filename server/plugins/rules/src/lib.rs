//! Plausibility tests: association rules mined from observations, and new rows judged by them.
//!
//! Data flows one way: [`syntax`] and [`reading`] make the [`model`], [`analysis`] works on models,
//! [`queries`] runs that as jobs, and [`present`], [`editing`] and [`commands`] put it in words.

mod analysis;
mod codes;
mod commands;
mod editing;
mod model;
mod present;
mod queries;
mod reading;
mod syntax;

use tacit_engine::command::Outcome;
use tacit_engine::ide::Editing;
use tacit_engine::jobs::Jobs;
use tacit_engine::{
    Action, Code, Db, File, Host, Language, Lens, Plugin, Region, Report, Source, Span, Suggestions,
};

use crate::syntax::RULES;

pub struct Rules;

static LANGUAGES: [&Language; 1] = [&RULES];

impl Plugin for Rules {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        codes::ALL
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        Vec::from_iter(source.is_named_as(&RULES).then(|| source.whole(&RULES)))
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        present::check(db, file, report);
    }

    fn actions(&self, db: &dyn Db, file: File, _: Span, jobs: &mut Jobs) -> Vec<Action> {
        present::actions(db, file, jobs)
    }

    fn lenses(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
        present::lenses(db, file, jobs)
    }

    fn suggestions(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Suggestions> {
        Vec::from_iter(present::suggestions(db, file, jobs))
    }

    fn editing(&self) -> Option<&'static dyn Editing> {
        Some(&Rules)
    }

    fn commands(&self) -> Vec<clap::Command> {
        vec![commands::command()]
    }

    fn run(
        &self,
        host: &mut Host,
        _: &str,
        arguments: &clap::ArgMatches,
    ) -> anyhow::Result<Outcome> {
        commands::run(host, arguments)
    }
}
