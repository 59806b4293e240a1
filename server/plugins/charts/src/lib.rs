//! Sequence charts and their implied scenarios: mscgen and Xù, and `.hmsc` graphs that wire them up.
//!
//! Data flows one way: [`syntax`] lowers every notation to the one [`model`], [`analysis`] searches
//! it, [`queries`] memoises that, and [`present`] puts it in words.

mod analysis;
mod codes;
mod model;
mod present;
mod queries;
mod syntax;

use tacit_engine::{BudgetSetting, Code, Db, File, Language, Plugin, Region, Report, Source};

use crate::syntax::{HMSC, MSCGEN};

pub struct Charts;

static LANGUAGES: [&Language; 2] = [&HMSC, &MSCGEN];

fn language_of(source: Source<'_>) -> Option<&'static Language> {
    // Other notations use `.msc` too.
    let is_mscgen = || source.is_named_as(&MSCGEN) && syntax::mscgen::opens_chart(source.text);
    if source.is_named_as(&HMSC) { Some(&HMSC) } else { is_mscgen().then_some(&MSCGEN) }
}

impl Plugin for Charts {
    fn languages(&self) -> &'static [&'static Language] {
        &LANGUAGES
    }

    fn codes(&self) -> &'static [Code] {
        codes::ALL
    }

    fn budgets(&self) -> &'static [BudgetSetting] {
        &[queries::SCENARIO_BUDGET]
    }

    fn claim(&self, source: Source<'_>) -> Vec<Region> {
        language_of(source).map(|language| source.whole(language)).into_iter().collect()
    }

    fn parts(&self, db: &dyn Db, file: File) -> Vec<File> {
        queries::chart_files(db, file)
    }

    fn check(&self, db: &dyn Db, file: File, report: &mut Report) {
        report.diagnostics.extend(tacit_engine::codes::invalid_encoding(db, file));
        if language_of(Source::of(db, file)) == Some(&HMSC) {
            present::check_graph(db, file, report);
        } else {
            present::check_chart(db, file, report);
        }
    }
}
