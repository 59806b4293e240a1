//! Sequence charts in mscgen, Z.120, Mermaid, PlantUML and LTSA, and `.hmsc` graphs that wire them up.
//!
//! Data flows one way: [`syntax`] lowers every notation to the one [`model`], [`analysis`] searches
//! it, [`queries`] memoises that, and [`present`] puts it in words, with edits from [`write`].

mod analysis;
mod codes;
mod editing;
mod model;
mod present;
mod queries;
mod syntax;
mod write;

use tacit_engine::ide::Editing;
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::Offer;
use tacit_engine::{
    Action, BudgetSetting, Code, Db, File, Language, Lens, OptionSetting, Plugin, Region, Report,
    Source, Span,
};

pub struct Charts;

impl Plugin for Charts {
    fn languages(&self) -> &'static [&'static Language] {
        &syntax::LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        codes::ALL
    }

    fn budgets(&self) -> &'static [BudgetSetting] {
        &[queries::SCENARIO_BUDGET]
    }

    fn options(&self) -> &'static [OptionSetting] {
        &[queries::CHANNELS]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        let passages = syntax::passages(source);
        // A document's own comments may hold `allow` too.
        let host = syntax::host_of(source).filter(|_| !passages.is_empty());
        let regions =
            passages.iter().map(|it| Region { language: it.notation.language(), span: it.span });
        regions.chain(host.map(|host| source.whole(host))).collect()
    }

    fn parts(&self, db: &dyn Db, file: File) -> Vec<File> {
        queries::chart_files(db, file)
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        present::check(db, file, report);
    }

    fn lenses(&self, db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
        editing::lenses(db, file, jobs)
    }

    fn editing(&self) -> Option<&'static dyn Editing> {
        Some(&Self)
    }

    fn pictures<'db>(&self, db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
        present::pictures(db, file, jobs)
    }

    fn dear_fixes(&self, db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<Action> {
        present::repairs(db, file.at(span), jobs)
    }
}
